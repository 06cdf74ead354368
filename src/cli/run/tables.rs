//! `--csv` and `--json`: when a row is taken, and where the rows go.

use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;

use super::drive::Watcher;
use super::inputs::Inputs;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::setup::is_standard_stream;
use crate::cli::{quantities, streams};
use crate::output::{Column, Csv, Destination, Json, RowSink, Table};
use crate::runtime::{Error, MotionRuntime, Report};
use crate::schedule::{Tick, ticks};

/// A reader of standard output cannot wait for a long run to end, so after this many rows the columns are
/// taken to be known. A run of the default length has fewer.
const ROWS_HELD_BACK: u64 = 10_000;

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
#[group(skip)]
#[command(group = clap::ArgGroup::new("table").multiple(true))]
pub struct Flags {
    /// Write the records, or else the named moving bodies' positions, as CSV (`-` for standard output)
    #[arg(long, value_name = "FILE", group = "table")]
    csv: Option<PathBuf>,
    /// The same as JSON
    #[arg(long, value_name = "FILE", group = "table")]
    json: Option<PathBuf>,
    /// Add a column: EXPR or NAME=EXPR, such as 'v=(speed "Ball")' (repeatable)
    #[arg(long = "record", value_name = "EXPR", requires = "table")]
    records: Vec<String>,
    /// The time between rows [default: one step]
    #[arg(long, value_name = "TIME", value_parser = quantities::period, allow_hyphen_values = true, requires = "table")]
    every: Option<f64>,
}

impl Flags {
    /// Each `--record`, as its column's name and its expression.
    pub fn records(&self) -> impl Iterator<Item = (&str, &str)> {
        self.records.iter().map(|text| column_of(text))
    }
}

/// The name and the expression that a `--record` gives.
pub fn column_of(record: &str) -> (&str, &str) {
    let is_name =
        |name: &str| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || "([{\"".contains(c));
    match record.split_once('=') {
        Some((name, expr)) if is_name(name) && !expr.is_empty() => (name, expr),
        _ => (record.trim(), record),
    }
}

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Json,
}

impl Format {
    fn sink<'a>(self, out: impl Write + 'a) -> Box<dyn RowSink + 'a> {
        match self {
            Self::Csv => Box::new(Csv::new(out)),
            Self::Json => Box::new(Json::new(out)),
        }
    }
}

struct File {
    /// As the user wrote it.
    path: PathBuf,
    destination: Destination,
    format: Format,
}

/// A table on standard output.
struct Pipe {
    sink: Box<dyn RowSink>,
    /// Set once the header has been written.
    columns: Option<Vec<Column>>,
}

pub struct Tables {
    table: Table,
    files: Vec<File>,
    pipe: Option<Pipe>,
    is_realtime: bool,
    period: Tick,
    next_row: Tick,
    failure: Option<io::Error>,
}

impl Tables {
    /// Fails now, and not after the run, if a file cannot be written.
    pub fn new(flags: &Flags, is_realtime: bool) -> Outcome<Self> {
        let (mut files, mut pipe) = (Vec::<File>::new(), None);
        for (path, format) in [(&flags.csv, Format::Csv), (&flags.json, Format::Json)] {
            let Some(path) = path.clone() else { continue };
            let shared = || shared(&path);
            if is_standard_stream(&path) {
                let earlier = pipe.replace(Pipe { sink: format.sink(streams::Results), columns: None });
                earlier.map_or(Ok(()), |_| Err(shared()))?;
                continue;
            }
            if path.extension().is_some_and(|extension| extension == "jnc") {
                let message = format!("`{}` is a script's name, and not an output's", path.display());
                return Err(Failure::usage(
                    message,
                    "name the output first, as in `--csv data.csv scene.jnc`",
                ));
            }
            let destination = Destination::new(&path).map_err(|error| unwritable(&path, &error))?;
            if destination.folder().is_some() && files.iter().any(|file| file.destination == destination) {
                return Err(shared());
            }
            files.push(File { path, destination, format });
        }
        let folder = files.iter().find_map(|file| file.destination.folder());
        let table = Table::new(&folder.map_or_else(std::env::temp_dir, Path::to_owned));
        let period = flags.every.map_or(1, ticks).max(1);
        Ok(Self { table, files, pipe, is_realtime, period, next_row: 0, failure: None })
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn has_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// Whether a table goes to this file, or for `None` to standard output.
    pub fn writes_to(&self, destination: Option<&Destination>) -> bool {
        destination.map_or(self.has_pipe(), |other| {
            other.folder().is_some() && self.files.iter().any(|file| file.destination == *other)
        })
    }

    pub fn spare(&self, inputs: &Inputs) -> Outcome {
        let Some(file) = self.files.iter().find(|file| inputs.would_lose_to(&file.destination)) else {
            return Ok(());
        };
        let message = format!("cannot write `{}`: the run reads it", file.path.display());
        Err(Failure::usage(message, "give the output another name"))
    }

    /// Writes the files, and ends the table on standard output. Gives the columns that came too late for that.
    pub fn write(&mut self) -> Result<Vec<String>, Error> {
        if let Some(error) = self.failure.take() {
            return Err(unkept(&error));
        }
        let mut missed = Vec::new();
        if let Some(Pipe { sink, columns }) = &mut self.pipe {
            let replayed = if columns.is_none() { self.table.replay(&mut **sink) } else { Ok(()) };
            replayed.and_then(|()| sink.end()).map_err(|error| unkept(&error))?;
            let is_missed = |column: &Column| columns.as_ref().is_some_and(|shown| !shown.contains(column));
            missed.extend(self.table.columns().into_iter().filter(is_missed).map(|column| column.name));
        }
        // One file's failure is no reason to lose the other.
        let mut problems = Vec::new();
        for File { path, destination, format } in &self.files {
            let written = destination.write(|out| {
                let mut sink = format.sink(out);
                self.table.replay(&mut *sink).and_then(|()| sink.end())
            });
            written.unwrap_or_else(|error| problems.extend_from_slice(unwritable(path, &error).problems()));
        }
        if problems.is_empty() { Ok(missed) } else { Err(Error::from_problems(problems)) }
    }

    fn take_row(&mut self, runtime: &MotionRuntime) -> io::Result<()> {
        self.table.sample(runtime);
        if self.has_files() || self.pipe.as_ref().is_some_and(|pipe| pipe.columns.is_none()) {
            self.table.keep_latest()?;
        }
        let Some(Pipe { sink, columns }) = &mut self.pipe else { return Ok(()) };
        match columns {
            Some(columns) => sink.row(&self.table.latest(columns))?,
            None if self.is_realtime || self.table.rows_kept() >= ROWS_HELD_BACK => {
                *columns = Some(self.table.columns());
                self.table.replay(&mut **sink)?;
            }
            None => {}
        }
        if self.is_realtime { sink.flush() } else { Ok(()) }
    }
}

impl Watcher for Tables {
    fn see(&mut self, runtime: &MotionRuntime, report: &Report) -> ControlFlow<()> {
        let now = runtime.scene.schedule.clock.start;
        // Halting cuts the records before they are read for the step.
        let has_lost_records = report.has_halted && self.table.has_records();
        if (self.has_files() || self.has_pipe()) && now >= self.next_row && !has_lost_records {
            self.next_row = (now / self.period + 1).saturating_mul(self.period);
            self.failure = self.take_row(runtime).err();
        }
        if self.failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

pub fn shared(path: &Path) -> Failure {
    Failure::usage(format!("two outputs go to `{}`", path.display()), "give each a file of its own")
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    let (cause, hint) = match error.kind() {
        ErrorKind::NotFound => ("its folder does not exist".into(), "make the folder, or choose another"),
        ErrorKind::IsADirectory => ("it is a folder".into(), "name a file in it"),
        _ => (error.to_string(), "check the path, its permissions and the space left"),
    };
    Error::new(format!("cannot write `{}`: {cause}", path.display()), hint)
}

fn unkept(error: &io::Error) -> Error {
    Error::new(
        format!("cannot keep the run's rows on disk: {error}"),
        "make room, or take fewer with `--every`",
    )
}
