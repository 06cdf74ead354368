//! `jounce examples`: the scenes that are built into the binary.

use std::path::Path;

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::streams::print;
use crate::lang::diagnostic::nearest;

#[derive(Args)]
pub struct Options {
    /// The example to print, or a data file that one reads
    name: Option<String>,
}

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! example {
    ($name:literal) => {
        Example {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", $name, ".jnc")),
        }
    };
}

/// Listed by `build.rs`.
const EXAMPLES: &[Example] = &include!(concat!(env!("OUT_DIR"), "/examples.rs"));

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

impl Example {
    /// Its first comment line.
    fn summary(&self) -> &str {
        let comment = self.text.lines().find(|line| line.starts_with(';'));
        comment.unwrap_or_default().trim_start_matches(';').trim()
    }
}

pub fn run(options: &Options) -> Outcome {
    if let Some(name) = &options.name {
        let unknown = || CommandError::usage(format!("there is no example `{name}`"), hint(name));
        let example = find(name.strip_suffix(".jnc").unwrap_or(name));
        print(example.map(|example| example.text).or_else(|| data(name)).ok_or_else(unknown)?);
        return Ok(());
    }
    let width = EXAMPLES.iter().map(|example| example.name.len()).max().unwrap_or(0);
    for example in EXAMPLES {
        print(&format!("{:width$}  {}\n", example.name, example.summary()));
    }
    Ok(())
}

fn find(name: &str) -> Option<&'static Example> {
    EXAMPLES.iter().find(|example| example.name == name)
}

/// The example of this name, unless a file has it.
pub fn standing_in_for(path: &Path) -> Option<&'static Example> {
    find(path.to_str()?).filter(|_| !path.is_file())
}

/// For a name that is neither a file's nor an example's.
pub fn hint(name: &str) -> String {
    let stem = name.strip_suffix(".jnc").unwrap_or(name);
    let names = EXAMPLES.iter().map(|example| example.name);
    match find(stem).map(|example| example.name).or_else(|| nearest(stem, names)) {
        Some(near) => format!("did you mean the built-in example `{near}`?"),
        None => "`jounce examples` lists the built-in examples".into(),
    }
}
