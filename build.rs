//! Lists the examples and the viewer's page, which are built into the binary. It also hashes whatever decides the
//! layout and the meaning of a snapshot, so that saved bytes can tell whether this build can read theirs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What only reads a runtime's state. All else counts, so that a new layer cannot be forgotten.
const FRONT_ENDS: [&str; 7] =
    ["src/cli", "src/ide", "src/output", "src/viewer", "src/lang/format", "src/lib.rs", "src/main.rs"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_code(&mut hasher)?;
    hash_versions(&mut hasher);
    println!("cargo::rustc-env=JOUNCE_CODE_HASH={:016x}", hasher.finish());
    list_examples()?;
    list_page()
}

fn hash_code(hasher: &mut impl Hasher) -> io::Result<()> {
    // In a published package the macros are a dependency, and their folder is missing.
    for folder in ["src", "stdlib", "macros/src"].map(Path::new).into_iter().filter(|folder| folder.exists())
    {
        println!("cargo::rerun-if-changed={}", folder.display());
        for file in files_under(folder)?.iter().filter(|file| decides_snapshots(file)) {
            // Git may check text out with either line ending.
            hasher.write(&fs::read(file)?.into_iter().filter(|byte| *byte != b'\r').collect::<Vec<_>>());
        }
    }
    Ok(())
}

fn decides_snapshots(file: &Path) -> bool {
    let is_test = file.with_extension("").iter().any(|name| name.to_string_lossy().ends_with("tests"));
    !is_test && !FRONT_ENDS.iter().any(|front_end| file.starts_with(front_end))
}

/// A snapshot holds types of Rapier's, Parry's and glam's. Cargo does not tell a build script their versions, so they
/// come from the lockfile of the workspace that is being built, or else from this package's own.
fn hash_versions(hasher: &mut impl Hasher) {
    let [out, package] =
        ["OUT_DIR", "CARGO_MANIFEST_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap_or_default()));
    for path in out.ancestors().chain(package.ancestors()).map(|folder| folder.join("Cargo.lock")) {
        let lockfile = fs::read_to_string(&path).unwrap_or_default().replace('\r', "");
        let chains = [&["rapier3d"][..], &["rapier3d", "parry3d"], &["rapier3d", "glamx"], &["glam"]];
        let versions = chains.map(|chain| locked_version(&lockfile, chain));
        if versions[0].is_some() {
            println!("cargo::rerun-if-changed={}", path.display());
            return versions.hash(hasher);
        }
    }
}

/// The version at the end of a chain of dependencies from this package. A lockfile may hold several versions of a
/// crate, and a dependency then has its version after its name.
fn locked_version<'a>(lockfile: &'a str, chain: &[&str]) -> Option<&'a str> {
    let package = |id: &str| {
        let (name, version) = id.split_once(' ').unwrap_or((id, ""));
        let head = format!("\nname = \"{name}\"\nversion = \"{version}");
        lockfile.split("[[package]]").find(|entry| entry.starts_with(&head))
    };
    let mut entry = package(env!("CARGO_PKG_NAME"))?;
    for name in chain {
        let mut dependencies = entry.lines().filter_map(|line| line.strip_prefix(" \"")?.strip_suffix("\","));
        entry = package(dependencies.find(|id| id.split(' ').next() == Some(name))?)?;
    }
    entry.lines().find(|line| line.starts_with("version"))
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
    const DATA: [&str; 11] = ["json", "urdf", "xml", "obj", "mtl", "stl", "dae", "gltf", "glb", "bin", "png"];
    let (mut names, mut data) = (Vec::new(), Vec::new());
    for entry in fs::read_dir("examples").into_iter().flatten() {
        let file = entry?.file_name().to_string_lossy().into_owned();
        match file.rsplit_once('.') {
            Some((name, "jnc")) => names.push(name.to_owned()),
            Some((_, extension)) if DATA.contains(&extension) => data.push(file),
            _ => {}
        }
    }
    names.sort();
    data.sort();
    let data: String = data.iter().map(|name| format!("data!({name:?}),")).collect();
    let entries: String = names.iter().map(|name| format!("example!({name:?}),")).collect();
    generate("example_data.rs", &data)?;
    generate("examples.rs", &entries)
}

/// Writes an array for `include!`.
fn generate(file: &str, entries: &str) -> io::Result<()> {
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo sets OUT_DIR"))?;
    fs::write(Path::new(&folder).join(file), format!("[{entries}]"))
}
