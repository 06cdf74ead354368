//! `jounce examples`: the scenes that are built into the binary.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::failure::{CommandError, Outcome};
use super::streams::{print, write_with};
use crate::runtime::Example;

pub fn run(name: Option<&str>) -> Outcome {
    if let Some(name) = name {
        let script = Example::named(name).map(|example| example.text().as_bytes());
        let bytes = script.or_else(|error| Example::file(name).ok_or(error))?;
        if str::from_utf8(bytes).is_err() && io::stdout().is_terminal() {
            let hint = format!("save it with `jounce examples {name} > {name}`");
            return Err(CommandError::usage(format!("`{name}` is not text"), hint));
        }
        write_with(|| io::stdout().write_all(bytes));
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
