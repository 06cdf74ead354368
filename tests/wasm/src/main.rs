//! Checks the pinned hashes as a WebAssembly module. It cannot print, so it answers by its exit code: 0, or the
//! number of the first line that differs.

#[path = "../../api/hash_line.rs"]
mod hash_line;

use std::io;
use std::process::ExitCode;

const PINNED: &str = include_str!("../../data/hashes.txt");
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

fn read(name: &str) -> io::Result<Vec<u8>> {
    let (_, bytes) = FILES.iter().find(|(file, _)| *file == name).ok_or(io::ErrorKind::NotFound)?;
    Ok(bytes.to_vec())
}

fn holds(line: &str) -> bool {
    line.starts_with('#')
        || line.split_once(' ').is_some_and(|(example, _)| hash_line::hash_line(example, read) == line)
}

fn main() -> ExitCode {
    match PINNED.lines().position(|line| !holds(line)) {
        Some(index) => u8::try_from(index + 1).expect("the file is short").into(),
        None => ExitCode::SUCCESS,
    }
}
