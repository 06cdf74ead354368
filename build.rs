//! Lists the scenes in `examples/` and their data, which are built into the binary, and hashes the code, so that
//! saved bytes can tell whether this release wrote them.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "stdlib"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=JOUNCE_CODE_HASH={:016x}", hasher.finish());
    list_examples()
}

fn hash_tree(path: &Path, hasher: &mut impl Hasher) -> io::Result<()> {
    if path.is_file() {
        // Git may check text out with either ending of line.
        hasher.write(&fs::read(path)?.into_iter().filter(|byte| *byte != b'\r').collect::<Vec<_>>());
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_tree(path, hasher))
}

fn list_examples() -> io::Result<()> {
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
