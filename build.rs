//! Lists the scenes in `examples/` and their data, and the viewer's page, which are built into the binary, and
//! hashes the code, so that saved bytes can tell whether this release wrote them.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "stdlib"] {
        println!("cargo::rerun-if-changed={folder}");
        hash_tree(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=JOUNCE_CODE_HASH={:016x}", hasher.finish());
    list_examples()?;
    list_page()
}

fn hash_tree(path: &Path, hasher: &mut impl Hasher) -> io::Result<()> {
    for file in files_under(path)? {
        // Git may check text out with either ending of line.
        hasher.write(&fs::read(file)?.into_iter().filter(|byte| *byte != b'\r').collect::<Vec<_>>());
    }
    Ok(())
}

fn files_under(path: &Path) -> io::Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths.iter().map(|path| files_under(path)).collect::<io::Result<Vec<_>>>()?.concat())
}

fn list_page() -> io::Result<()> {
    const FOLDER: &str = "src/viewer/page/";
    let mut entries = String::new();
    for file in files_under(Path::new(FOLDER))? {
        if file.extension().is_some_and(|extension| ["html", "css", "js"].iter().any(|own| extension == *own))
        {
            let path = file.to_string_lossy().replace('\\', "/");
            let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#);
            entries += &format!("({:?}, {text}),", &path[FOLDER.len()..]);
        }
    }
    generate("page.rs", &entries)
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
    generate("example_data.rs", &rigs)?;
    generate("examples.rs", &entries)
}

/// Writes an array for `include!`.
fn generate(file: &str, entries: &str) -> io::Result<()> {
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo sets OUT_DIR"))?;
    fs::write(Path::new(&folder).join(file), format!("[{entries}]"))
}
