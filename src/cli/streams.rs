//! Standard output and standard error. Unlike `println!`, nothing here panics when a pipe closes.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use super::report::{harmless, harmless_lines};
use crate::runtime::Error;

static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Standard output for data that holds scripts' text: a pipe or a file gets it exactly, and a terminal made harmless.
pub struct Data {
    /// On a terminal, the line that has yet to end, since a write may stop within a character.
    line: Option<Vec<u8>>,
}

impl Data {
    pub fn new() -> Self {
        Self { line: io::stdout().is_terminal().then(Vec::new) }
    }
}

impl Write for Data {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(line) = &mut self.line else {
            write_with(|| io::stdout().write_all(bytes));
            return Ok(bytes.len());
        };
        let (ended, rest) =
            bytes.split_at(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
        if !ended.is_empty() {
            line.extend(ended);
            print_data(&String::from_utf8_lossy(&std::mem::take(line)));
        }
        line.extend(rest);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        self.line.iter().for_each(|line| print_data(&String::from_utf8_lossy(line)));
    }
}

/// Writes whole characters as [`Data`] does.
pub fn print_data(text: &str) {
    if io::stdout().is_terminal() { print(&harmless_lines(text)) } else { print(text) }
}

/// Whether standard output has been sent to a file, and so has no reader who is waiting.
pub fn is_output_a_file() -> bool {
    std::path::Path::new("/dev/stdout").is_file()
}

/// Lets `write` use standard output unless that has already failed, and keeps its error for [`check_output`].
pub fn write_with(write: impl FnOnce() -> io::Result<()>) {
    if !is_output_closed()
        && let Err(error) = write().and_then(|()| io::stdout().flush())
    {
        OUTPUT_ERROR.get_or_init(|| error);
    }
}

/// Writes a result to standard output.
pub fn print(text: &str) {
    write_with(|| io::stdout().write_all(text.as_bytes()));
}

/// Writes a diagnostic to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes a remark on one line of standard error.
pub fn note(text: &str) {
    tell(&format!("note: {}\n", harmless(text)));
}

pub fn is_output_closed() -> bool {
    OUTPUT_ERROR.get().is_some()
}

/// A reader that has seen enough is no error, but a full disk is.
pub fn check_output() -> Result<(), Error> {
    match OUTPUT_ERROR.get() {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}"), "check where it is sent"))
        }
        _ => Ok(()),
    }
}

/// Whether a stream is a terminal that can do more than print lines.
pub fn is_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    is_screen(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

// ANSI styles, in the terminal's own palette, which suits its background.
pub const BOLD: &str = "1";
pub const DIM: &str = "2";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
pub const YELLOW: &str = "33";
pub const BLUE: &str = "34";
pub const MAGENTA: &str = "35";
pub const CYAN: &str = "36";

pub fn paint(text: &str, style: &str, colour: bool) -> String {
    if colour { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
}
