//! `jounce fmt`: lays scripts out in the standard style. A file that changes is written in UTF-8, and keeps its
//! line endings.

use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::run::unwritable;
use super::setup::{ReadingLimits, Setup, find_scripts, is_standard_stream, unreadable};
use super::{interrupt, report, streams};
use crate::lang::format::format;
use crate::output::Destination;
use crate::runtime::{Error, MotionRuntime};

#[derive(Args)]
pub struct Options {
    /// Scripts or folders of them, to rewrite in place; `-` goes from standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing: name the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    limits: ReadingLimits,
}

pub fn run(options: &Options) -> Outcome {
    let setup = Setup::from(options.limits);
    let (mut runtime, paths) = (setup.runtime()?, find(&options.paths)?);
    let mut outcome = Ok(());
    for path in &paths {
        let is_fine = format_file(path, options.check, &setup, &mut runtime);
        if !is_fine.inspect_err(|error| report::show(error.problems())).unwrap_or(false) {
            outcome = Err(CommandError::Reported);
        }
        if interrupt::is_set() {
            return Err(CommandError::Interrupted);
        }
    }
    outcome
}

/// Refuses a built-in example or a pipe, which cannot be written back, and a file with another extension, since
/// prose often parses as a script.
fn find(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let found = find_scripts(paths)?;
    if found.is_empty() {
        return Err(CommandError::usage("there are no scripts to format", "a script's name ends in `.jnc`"));
    }
    for path in paths.iter().filter(|path| !(is_standard_stream(path) || path.is_dir())) {
        let flaw = match path.extension() {
            _ if !path.is_file() => "it is not a file",
            Some(extension) if !extension.eq_ignore_ascii_case("jnc") => "its name is not a script's",
            _ => continue,
        };
        return Err(CommandError::usage(
            format!("cannot format `{}`: {flaw}", path.display()),
            "name a `.jnc` file or a folder, or give `-` for standard input",
        ));
    }
    Ok(found)
}

/// Rewrites one script, or with `check` only prints its name if it would change. Gives whether it is now formatted.
fn format_file(path: &Path, check: bool, setup: &Setup, runtime: &mut MotionRuntime) -> Result<bool, Error> {
    let (name, bytes) = setup.read_bytes(runtime, path, unreadable)?;
    let original = runtime.decode(&name, &bytes)?;
    let source = runtime.new_source(&name, &original);
    let formatted = format(&source, setup.limits().nesting)
        .map_err(|errors| Error::from_problems(runtime.problems_in(&source, errors)))?
        .replace('\n', line_ending(&original));
    let changes = formatted != original;
    if check && changes {
        streams::print_data(&format!("{name}\n"));
        return Ok(false);
    } else if !check && is_standard_stream(path) {
        streams::print(&formatted);
    } else if changes {
        Destination::new(path)
            .and_then(|file| file.write(|out| out.write_all(formatted.as_bytes())))
            .map_err(|error| unwritable(path, &error))?;
    }
    Ok(true)
}

/// The ending of the first line. CR alone counts only in a text with no LF.
pub fn line_ending(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}
