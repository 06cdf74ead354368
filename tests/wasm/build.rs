//! Builds the examples and their data into the module, which has no file system.

use std::path::Path;
use std::{env, fs, io};

const EXAMPLES: &str = "../../examples";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={EXAMPLES}");
    let mut entries = String::new();
    for entry in fs::read_dir(fs::canonicalize(EXAMPLES)?)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            entries += &format!("({:?}, include_bytes!({:?})),", entry.file_name(), entry.path());
        }
    }
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo sets OUT_DIR"))?;
    fs::write(Path::new(&folder).join("files.rs"), format!("&[{entries}]"))
}
