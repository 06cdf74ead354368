//! `jounce examples`: the scenes that are built into the binary.

use std::path::Path;

use super::failure::{CommandError, Outcome};
use super::streams::print;
use crate::lang::diagnostic::nearest;

macro_rules! example {
    ($name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $name, ".jnc")))
    };
}

/// The name and text of each, as `build.rs` lists them.
const EXAMPLES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/examples.rs"));

macro_rules! data {
    ($file:literal) => {
        ($file, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $file)))
    };
}

/// The files that examples read, each with its text.
const DATA: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/example_data.rs"));

/// The text of an example's data file.
pub fn data(file: &str) -> Option<&'static str> {
    DATA.iter().find(|(name, _)| *name == file).map(|(_, text)| *text)
}

pub fn run(name: Option<&str>) -> Outcome {
    if let Some(name) = name {
        let unknown = || CommandError::usage(format!("there is no example `{name}`"), hint(name));
        let example = find(name.strip_suffix(".jnc").unwrap_or(name));
        print(example.map(|(_, text)| text).or_else(|| data(name)).ok_or_else(unknown)?);
        return Ok(());
    }
    let width = EXAMPLES.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, text) in EXAMPLES {
        let first_comment = text.lines().find(|line| line.starts_with(';')).unwrap_or_default();
        print(&format!("{name:width$}  {}\n", first_comment.trim_start_matches(';').trim()));
    }
    Ok(())
}

fn find(name: &str) -> Option<(&'static str, &'static str)> {
    EXAMPLES.iter().copied().find(|(own, _)| *own == name)
}

/// The name and text of the example that a path names, unless a file has it.
pub fn standing_in_for(path: &Path) -> Option<(&'static str, &'static str)> {
    find(path.to_str()?).filter(|_| !path.is_file())
}

/// For a name that is neither a file's nor an example's.
pub fn hint(name: &str) -> String {
    let stem = name.strip_suffix(".jnc").unwrap_or(name);
    let names = EXAMPLES.iter().map(|(name, _)| *name);
    match find(stem).map(|(name, _)| name).or_else(|| nearest(stem, names)) {
        Some(near) => format!("did you mean the built-in example `{near}`?"),
        None => "`jounce examples` lists the built-in examples".into(),
    }
}
