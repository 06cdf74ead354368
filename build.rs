//! Lists the scenes in `examples/` and their data, which are built into the binary.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=examples");
    let (mut names, mut rigs) = (Vec::new(), Vec::new());
    for entry in fs::read_dir("examples").into_iter().flatten() {
        let file = entry?.file_name();
        names.extend(file.to_str().and_then(|file| file.strip_suffix(".jnc")).map(str::to_owned));
        rigs.extend(file.to_str().filter(|file| file.ends_with(".json")).map(str::to_owned));
    }
    names.sort();
    rigs.sort();
    let rigs: String = rigs.iter().map(|name| format!("data!({name:?}),")).collect();
    let entries: String = names.iter().map(|name| format!("example!({name:?}),")).collect();
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo sets OUT_DIR"))?;
    fs::write(Path::new(&folder).join("example_data.rs"), format!("[{rigs}]"))?;
    fs::write(Path::new(&folder).join("examples.rs"), format!("[{entries}]"))
}
