//! A table as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use super::table::{Column, RowSink};
use crate::lang::heap::format_number;
use crate::runtime::Cell;

pub struct Csv<W: Write>(csv::Writer<W>);

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        Self(csv::Writer::from_writer(out))
    }
}

impl<W: Write> RowSink for Csv<W> {
    fn begin(&mut self, columns: &[Column]) -> io::Result<()> {
        Ok(self.0.write_record(columns.iter().map(|column| as_text(&column.name).into_owned()))?)
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        for cell in cells {
            let field = match cell {
                Cell::Empty => "".into(),
                Cell::Number(number) => format_number(*number).into(),
                Cell::Bool(truth) => truth.to_string().into(),
                Cell::Text(text) => as_text(text),
            };
            self.0.write_field(field.as_bytes())?;
        }
        Ok(self.0.write_record(None::<&[u8]>)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }

    fn end(&mut self) -> io::Result<()> {
        self.flush()
    }
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
