//! The outputs that are made from records: when a row is taken, where the rows go, and in what format.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::drive::is_cut;
use super::output_file::{OutputFile, has_extension, unwritable, write_all};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::quantities;
use crate::cli::report::harmless;
use crate::cli::setup::is_standard_stream;
use crate::cli::streams::{self, Data};
use crate::output::plot::{Chart, Plot};
use crate::output::{Column, Csv, Json, RowSink, Table, TableError, css};
use crate::runtime::front_end::{Tick, ticks};
use crate::runtime::{Error, MotionRuntime, Report};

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
    /// Plot the same, as SVG or PNG by the file's extension (`-` to draw in the terminal)
    #[arg(long, value_name = "FILE", group = "table")]
    plot: Option<PathBuf>,
    /// The column along a plot's x axis [default: t]
    #[arg(long, value_name = "COLUMN", requires = "plot")]
    x: Option<String>,
    /// Write each column as a CSS `linear()` easing, with its duration
    #[arg(long, value_name = "FILE", group = "table")]
    css: Option<PathBuf>,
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

    fn formats(&self) -> Outcome<impl Iterator<Item = (&Path, TableFormat)>> {
        let picture = self.plot.as_deref().map(Picture::named).transpose()?;
        let formats = [
            self.csv.as_deref().zip(Some(TableFormat::Csv)),
            self.json.as_deref().zip(Some(TableFormat::Json)),
            self.plot.as_deref().zip(picture.map(|picture| TableFormat::Plot(picture, self.x.clone()))),
            self.css.as_deref().zip(Some(TableFormat::Css)),
        ];
        Ok(formats.into_iter().flatten())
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

/// Rows that flow to standard output.
struct StdoutTable {
    sink: Box<dyn RowSink>,
    /// Set once the header has been written.
    columns: Option<Vec<Column>>,
}

pub struct Tables {
    table: Table,
    /// Those that are written when the run has ended.
    outputs: Vec<(OutputFile, TableFormat)>,
    pipe: Option<StdoutTable>,
    is_realtime: bool,
    period: Tick,
    next_row: Tick,
    failure: Option<io::Error>,
}

impl Tables {
    /// Fails now, and not after the run, if a file cannot be written.
    pub fn new(flags: &Flags, is_realtime: bool, taken: &mut Vec<OutputFile>) -> Outcome<Self> {
        let (mut outputs, mut sink) = (Vec::new(), None::<Box<dyn RowSink>>);
        for (path, format) in flags.formats()? {
            let file = OutputFile::new(path, taken)?;
            match format {
                TableFormat::Csv if file.is_stdout() => sink = Some(Box::new(Csv::new(Data::new()))),
                TableFormat::Json if file.is_stdout() => sink = Some(Box::new(Json::new(Data::new()))),
                _ => outputs.push((file, format)),
            }
        }
        let pipe = sink.map(|sink| StdoutTable { sink, columns: None });
        let folder = outputs.iter().find_map(|(output_file, _)| output_file.destination.as_ref()?.folder());
        let table = Table::in_folder(&folder.map_or_else(std::env::temp_dir, Path::to_owned));
        let period = flags.every.map_or(1, ticks).max(1);
        Ok(Self { table, outputs, pipe, is_realtime, period, next_row: 0, failure: None })
    }

    /// Writes the outputs, and ends the table on standard output. Gives notes on what they leave out.
    pub fn write(&mut self) -> Result<Vec<String>, Error> {
        if let Some(error) = self.failure.take() {
            return Err(storage_error(&error));
        }
        let late = self.end_pipe().map_err(|error| storage_error(&error))?;
        let notes = write_all(self.outputs.iter().map(|(file, format)| format.write(&mut self.table, file)))?;
        Ok(late.into_iter().chain(self.table.note()).chain(notes).collect())
    }

    /// Gives a note of the columns that came too late for it.
    fn end_pipe(&mut self) -> io::Result<Option<String>> {
        let Some(StdoutTable { sink, columns }) = &mut self.pipe else { return Ok(None) };
        if columns.is_none() {
            self.table.replay(&mut **sink)?;
        }
        sink.end()?;
        let is_missed = |column: &Column| columns.as_ref().is_some_and(|shown| !shown.contains(column));
        let missed: Vec<_> =
            self.table.columns().into_iter().filter(is_missed).map(|column| column.name).collect();
        Ok((!missed.is_empty()).then(|| {
            let names = missed.join("`, `");
            format!("`{names}` began after the header was printed; write to a file to keep every column")
        }))
    }

    fn take_row(&mut self, runtime: &MotionRuntime) -> io::Result<()> {
        let slots = self.table.slots();
        self.table.sample(runtime);
        if !self.outputs.is_empty() || self.pipe.as_ref().is_some_and(|pipe| pipe.columns.is_none()) {
            self.table.keep_latest()?;
        }
        let Some(StdoutTable { sink, columns }) = &mut self.pipe else { return Ok(()) };
        match columns {
            Some(columns) => {
                if self.table.slots() > slots && sink.widen(&self.table.columns())? {
                    *columns = self.table.columns();
                }
                sink.row(&self.table.latest(columns))?;
            }
            None if self.is_realtime
                || self.table.row_count() == ROWS_HELD_BACK && !streams::is_output_a_file() =>
            {
                *columns = Some(self.table.columns());
                self.table.replay(&mut **sink)?;
            }
            None => {}
        }
        if self.is_realtime { sink.flush() } else { Ok(()) }
    }

    /// Takes a row if one is due. Gives false if it could not be kept.
    pub fn see(&mut self, runtime: &MotionRuntime, report: &Report) -> bool {
        let now = runtime.time_in_ticks();
        // Halting cuts the records before they are read for the step.
        let has_lost_records = report.has_halted && self.table.has_records() || is_cut(report);
        if (!self.outputs.is_empty() || self.pipe.is_some()) && now >= self.next_row && !has_lost_records {
            self.next_row = (now / self.period + 1).saturating_mul(self.period);
            self.failure = self.take_row(runtime).err();
        }
        self.failure.is_none()
    }
}

fn storage_error(error: &io::Error) -> Error {
    Error::new(
        format!("cannot keep the run's rows on disk: {error}"),
        "make room, or take fewer with `--every`",
    )
}

enum TableFormat {
    Csv,
    Json,
    /// Against the column of this name, or else the time.
    Plot(Picture, Option<String>),
    Css,
}

#[derive(Clone, Copy)]
pub enum Picture {
    Svg,
    Png,
    Text,
}

impl TableFormat {
    /// Gives notes on what it has left out.
    fn write(&self, table: &mut Table, output_file: &OutputFile) -> Result<Vec<String>, Error> {
        let refusal = |error| match error {
            TableError::Columns { message, hint } => {
                let file = output_file
                    .destination
                    .as_ref()
                    .map(|_| format!("cannot write `{}`: ", output_file.path.display()));
                Error::new(file.unwrap_or_default() + &harmless(&message), harmless(&hint))
            }
            TableError::Io(error) => unwritable(&output_file.path, &error),
        };
        match self {
            Self::Csv => output_file.write(|out| table.write_csv(out)).map(|()| Vec::new()),
            Self::Json => output_file.write(|out| table.write_json(out)).map(|()| Vec::new()),
            Self::Plot(picture, x) => {
                let (chart, notes) = Chart::of_table(table, x.as_deref()).map_err(refusal)?;
                picture.write(&chart, output_file).map(|()| notes)
            }
            Self::Css => {
                let (sheet, notes) = css(table).map_err(refusal)?;
                output_file.write(|out| out.write_all(sheet.as_bytes())).map(|()| notes)
            }
        }
    }
}

impl Picture {
    pub fn named(path: &Path) -> Outcome<Self> {
        match path {
            _ if is_standard_stream(path) => Ok(Self::Text),
            _ if has_extension(path, "svg") => Ok(Self::Svg),
            _ if has_extension(path, "png") => Ok(Self::Png),
            _ => Err(CommandError::usage(
                format!("`{}` does not say what kind of picture to draw", path.display()),
                "end its name in `.svg` or `.png`, or write `--plot -` to draw in the terminal",
            )),
        }
    }

    pub fn write(self, plot: &dyn Plot, output_file: &OutputFile) -> Result<(), Error> {
        match self {
            Self::Svg => output_file.write(|out| out.write_all(&plot.drawing().svg()?)),
            Self::Png => output_file.write(|out| out.write_all(&plot.drawing().png()?)),
            Self::Text => {
                streams::print(&chart_text(plot));
                Ok(())
            }
        }
    }
}

/// For standard output.
pub fn chart_text(chart: &dyn Plot) -> String {
    let width = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    chart.text(width.unwrap_or(80).min(500), streams::takes_colour(&io::stdout()))
}
