//! `--inputs`: a table of input actions against time, as people and spreadsheets save it.

mod cells;
mod header;
mod rows;
mod table;

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::report;
use super::setup::Setup;
use crate::lang::compile::Findings;
use crate::lang::diagnostic::{Diagnostic, nearest};
use crate::lang::source::Source;
use crate::runtime::introspection::loosely;
use crate::runtime::{Error, MotionRuntime, Problem};
use header::Column;
use table::Table;

/// How the files of spreadsheets begin: those that are zip archives, and the older ones.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// A file whose rows a scene is playing.
pub struct InputFile {
    source: Arc<Source>,
    columns: Vec<Column>,
}

impl InputFile {
    /// Reads the file, and gives its rows to a scene in which no script has run.
    pub fn play(path: &Path, setup: &Setup, runtime: &mut MotionRuntime) -> Result<Self, Error> {
        let (name, bytes) = setup.read_bytes(runtime, path, unreadable)?;
        let (file, warnings) = Self::of_bytes(&name, &bytes, runtime)?;
        report::show(&warnings);
        Ok(file)
    }

    pub fn of_bytes(
        name: &str,
        bytes: &[u8],
        runtime: &mut MotionRuntime,
    ) -> Result<(Self, Vec<Problem>), Error> {
        if WORKBOOKS.iter().any(|start| bytes.starts_with(start)) {
            return Err(Error::new(
                format!("`{name}` is a workbook or an archive, not text"),
                "save the sheet as CSV",
            ));
        }
        let text = runtime.decode(name, bytes)?;
        let source = runtime.new_source(name, &text);
        let Table { columns, notes, track } = table::read(&source)
            .map_err(|mistakes| Error::from_problems(problems(&source, mistakes, runtime)))?;
        let warning = |note: &Column| {
            Diagnostic::warning(note.span, "this column holds only words, and sets no input")
                .hint("an input takes numbers, or `true` and `false`")
        };
        let warnings = problems(&source, notes.iter().map(warning).collect(), runtime);
        runtime.play(track);
        Ok((Self { source, columns }, warnings))
    }

    /// A warning for each column that the run has had no use for.
    pub fn unread(&self, runtime: &MotionRuntime) -> Vec<Problem> {
        let used = || runtime.inputs_read();
        let loose: Vec<String> = used().map(loosely).collect();
        let warning = |column: &Column| {
            let hint = match nearest(&column.input, used()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => {
                    "name a column as the script names the input, in `input`, `pressed` or a binding".into()
                }
            };
            Diagnostic::warning(
                column.span,
                format!("nothing in this run has read the input `{}`", column.input),
            )
            .hint(hint)
        };
        let unread = self.columns.iter().filter(|column| !loose.contains(&column.input));
        problems(&self.source, unread.take(table::MAX_MISTAKES).map(warning).collect(), runtime)
    }
}

fn problems(source: &Arc<Source>, diagnostics: Vec<Diagnostic>, runtime: &MotionRuntime) -> Vec<Problem> {
    Problem::from_findings(Findings { diagnostics, sources: vec![source.clone()] }, runtime.loaded_code())
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".into(),
        io::ErrorKind::IsADirectory => "it is a folder".into(),
        _ => error.to_string(),
    };
    Error::new(format!("cannot read `{name}`: {cause}"), "`--inputs` takes a CSV file")
}
