//! What the columns of a table hold, for the outputs that are made of numbers alone.

use std::io;

use super::plot::{Chart, Plot};
use super::table::{Column, Table};
use crate::runtime::Cell;

/// Why an output could not be made from a table.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("{message}: {hint}")]
    Columns { message: String, hint: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl TableError {
    pub(super) fn columns(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Columns { message: message.into(), hint: hint.into() }
    }
}

/// Of the numbers in a column.
#[derive(Clone, Copy)]
pub struct Summary {
    pub first: f64,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only CSS easings read it"))]
    pub last: f64,
    pub least: f64,
    pub most: f64,
}

/// Each column, with a summary if it has any number.
pub fn survey(table: &mut Table) -> io::Result<Vec<(Column, Option<Summary>)>> {
    let mut columns: Vec<_> = table.columns().into_iter().map(|column| (column, None::<Summary>)).collect();
    each_row(table, |row| {
        for ((_, summary), &last) in columns.iter_mut().zip(row) {
            let Some(last) = last else { continue };
            let Summary { first, least, most, .. } =
                summary.unwrap_or(Summary { first: last, last, least: last, most: last });
            *summary = Some(Summary { first, last, least: least.min(last), most: most.max(last) });
        }
    })?;
    Ok(columns)
}

/// Gives each row as finite numbers. A boolean is 0 or 1, and anything else is a gap.
pub fn each_row(table: &mut Table, mut take: impl FnMut(&[Option<f64>])) -> io::Result<()> {
    table.each_row(|cells| {
        take(&cells.iter().map(Cell::as_number).collect::<Vec<_>>());
        Ok(())
    })
}

impl Table {
    /// Plots the columns against time, as `--plot` does for a `.svg` file. A table with no numbers gives an error of
    /// the kind `InvalidData`.
    pub fn write_svg(&mut self, mut out: impl io::Write) -> io::Result<()> {
        out.write_all(&self.chart()?.drawing().svg()?)
    }

    /// The same plot as a PNG file.
    pub fn write_png(&mut self, mut out: impl io::Write) -> io::Result<()> {
        out.write_all(&self.chart()?.drawing().png()?)
    }

    fn chart(&mut self) -> io::Result<Chart> {
        Chart::of_table(self, None).map(|(chart, _)| chart).map_err(|error| match error {
            TableError::Io(error) => error,
            columns => io::Error::new(io::ErrorKind::InvalidData, columns.to_string()),
        })
    }
}

/// As in "`a`, `b`, `c` and 4 more".
pub fn listed(names: &[&str]) -> String {
    const MAX_SHOWN: usize = 5;
    let shown = names[..names.len().min(MAX_SHOWN)].join("`, `");
    match names.len().saturating_sub(MAX_SHOWN) {
        0 => format!("`{shown}`"),
        more => format!("`{shown}` and {more} more"),
    }
}
