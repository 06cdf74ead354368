//! What can be made of a run's table.

use std::io::{self, Write};
use std::path::Path;

use super::output_file::{OutputFile, has_extension, unwritable};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::report::harmless;
use crate::cli::setup::is_standard_stream;
use crate::cli::streams;
use crate::output::plot::{Chart, Plot};
use crate::output::{Csv, Json, RowSink, Table, TableError, css};
use crate::runtime::Error;

pub enum TableFormat {
    Rows(Rows),
    /// Against the column of this name, or else the time.
    Plot(Picture, Option<String>),
    Css,
}

/// The formats that can be written a row at a time.
#[derive(Clone, Copy)]
pub enum Rows {
    Csv,
    Json,
}

#[derive(Clone, Copy)]
pub enum Picture {
    Svg,
    Png,
    Text,
}

impl TableFormat {
    /// Gives notes on what it has left out.
    pub fn write(&self, table: &mut Table, output_file: &OutputFile) -> Result<Vec<String>, Error> {
        let refusal = |unfit| match unfit {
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
            Self::Rows(rows) => {
                output_file.write(|out| table.write(&mut *rows.sink(out))).map(|()| Vec::new())
            }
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

impl Rows {
    pub fn sink<'a>(self, out: impl Write + 'a) -> Box<dyn RowSink + 'a> {
        match self {
            Self::Csv => Box::new(Csv::new(out)),
            Self::Json => Box::new(Json::new(out)),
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
