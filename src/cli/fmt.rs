//! `jounce fmt`: lays scripts out in the standard style.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::failure::{Failure, Outcome};
use super::run::unwritable;
use super::setup::{ReadingLimits, Setup, is_standard_stream, unreadable};
use super::streams::{self, Results};
use super::{interrupt, report, scripts};
use crate::lang::compile::Findings;
use crate::lang::format::format;
use crate::output::Destination;
use crate::runtime::{Error, MotionRuntime, Problem};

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
        let is_fine = Script::read(path, &setup, &mut runtime).and_then(|script| match options.check {
            true => Ok(script.check()),
            false => script.write(path).map(|()| true),
        });
        if !is_fine.inspect_err(|error| report::show(error.problems())).unwrap_or(false) {
            outcome = Err(Failure::Reported);
        }
        if interrupt::is_set() {
            return Err(Failure::Interrupted);
        }
    }
    outcome
}

/// A built-in example or a pipe can be read as a script, but has no place to be written back to. Prose often
/// reads as one too.
fn find(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let found = scripts::find(paths)?;
    if found.is_empty() {
        return Err(Failure::usage("there are no scripts to format", "a script's name ends in `.jnc`"));
    }
    for path in paths.iter().filter(|path| !(is_standard_stream(path) || path.is_dir())) {
        let flaw = match path.extension() {
            _ if !path.is_file() => "it is not a file",
            Some(extension) if !extension.eq_ignore_ascii_case("jnc") => "its name is not a script's",
            _ => continue,
        };
        return Err(Failure::usage(
            format!("cannot format `{}`: {flaw}", path.display()),
            "name a `.jnc` file or a folder, or give `-` for standard input",
        ));
    }
    Ok(found)
}

struct Script {
    name: String,
    original: Vec<u8>,
    formatted: Vec<u8>,
}

impl Script {
    fn read(path: &Path, setup: &Setup, runtime: &mut MotionRuntime) -> Result<Self, Error> {
        let (name, original) = setup.read_bytes(runtime, path, unreadable)?;
        let text = runtime.decode(&name, &original)?;
        let source = runtime.new_source(&name, &text);
        let formatted = format(&source, setup.limits().nesting).map_err(|diagnostics| {
            let findings = Findings { diagnostics, sources: vec![source.clone()] };
            Error::from_problems(Problem::from_findings(findings, runtime.loaded_code()))
        })?;
        let formatted = encode_like(&original, &formatted.replace('\n', line_ending(&text)));
        Ok(Self { name, original, formatted })
    }

    fn changes(&self) -> bool {
        self.formatted != self.original
    }

    /// Whether it is formatted already. If not, it is named.
    fn check(&self) -> bool {
        if self.changes() {
            streams::print_data(&format!("{}\n", self.name));
        }
        !self.changes()
    }

    fn write(&self, path: &Path) -> Result<(), Error> {
        let fill = |out: &mut dyn Write| out.write_all(&self.formatted);
        let written = if is_standard_stream(path) {
            fill(&mut Results)
        } else if self.changes() {
            Destination::new(path).and_then(|destination| destination.write(fill))
        } else {
            Ok(())
        };
        written.map_err(|error| unwritable(path, &error))
    }
}

/// That of the first line. CR alone counts only in a text with no LF.
pub fn line_ending(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

/// The text in the encoding of `original`, and with its byte-order mark.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let Some((encoding, mark)) = Encoding::for_bom(original) else { return text.into() };
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.bytes());
    }
    bytes
}
