//! `jounce examples`: the scenes that are built into the binary.

use std::path::Path;

use super::failure::Outcome;
use super::streams::print;
use crate::runtime::Example;

pub fn run(name: Option<&str>) -> Outcome {
    if let Some(name) = name {
        print(Example::named(name).map(Example::text).or_else(|error| Example::data(name).ok_or(error))?);
        return Ok(());
    }
    let width = Example::all().map(|example| example.name().len()).max().unwrap_or(0);
    for example in Example::all() {
        print(&format!("{:width$}  {}\n", example.name(), example.summary()));
    }
    Ok(())
}

/// The example that a path names, unless a file has that name.
pub fn standing_in_for(path: &Path) -> Option<Example> {
    Example::find(path.to_str()?).filter(|_| !path.is_file())
}
