//! `--inputs`: a table of input actions against time, as people and spreadsheets save it. The delimiter, the decimal
//! mark and any title are worked out from the file, and a number with two readings is an error, never a guess.

mod header;
mod table;

use std::path::Path;
use std::sync::Arc;

use super::report;
use super::setup::{Setup, cannot_read};
use crate::lang::csv::is_workbook;
use crate::lang::diagnostic::{Diagnostic, nearest};
use crate::lang::source::Source;
use crate::runtime::introspection::normalize_name;
use crate::runtime::{Error, MotionRuntime, Problem};
use header::InputColumn;
use table::InputTable;

/// A file whose rows a scene is playing.
pub struct InputFile {
    source: Arc<Source>,
    columns: Vec<InputColumn>,
}

impl InputFile {
    /// Reads the file, if one is given, and gives its rows to a scene in which no script has run.
    pub fn play(
        path: Option<&Path>,
        setup: &Setup,
        runtime: &mut MotionRuntime,
    ) -> Result<Option<Self>, Error> {
        let Some(path) = path else { return Ok(None) };
        let unreadable =
            |name: &str, error: &_| Error::new(cannot_read(name, error), "`--inputs` takes a CSV file");
        let (name, bytes) = setup.read_bytes(runtime, path, unreadable)?;
        let (file, warnings) = Self::of_bytes(&name, &bytes, runtime)?;
        report::show(&warnings);
        Ok(Some(file))
    }

    pub fn of_bytes(
        name: &str,
        bytes: &[u8],
        runtime: &mut MotionRuntime,
    ) -> Result<(Self, Vec<Problem>), Error> {
        if is_workbook(bytes) {
            return Err(Error::new(
                format!("`{name}` is a workbook or an archive, not text"),
                "save the sheet as CSV",
            ));
        }
        let text = runtime.decode(name, bytes)?;
        let source = runtime.new_source(name, &text);
        let InputTable { columns, notes, track, .. } = table::read(&source)
            .map_err(|errors| Error::from_problems(runtime.problems_in(&source, errors)))?;
        let warning = |note: &InputColumn| {
            Diagnostic::warning(note.span, "this column holds only words, and sets no input")
                .hint("an input takes numbers, or `true` and `false`")
        };
        let warnings = runtime.problems_in(&source, notes.iter().map(warning).collect());
        runtime.play(track);
        Ok((Self { source, columns }, warnings))
    }

    /// A warning for each column that the run has had no use for.
    pub fn unread(&self, runtime: &MotionRuntime) -> Vec<Problem> {
        let used = || runtime.inputs_read();
        let loose: Vec<String> = used().map(normalize_name).collect();
        let warning = |column: &InputColumn| {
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
        runtime.problems_in(&self.source, unread.take(table::MAX_ERRORS).map(warning).collect())
    }
}
