//! A table as JSON: an array with an object for each row, one to a line.

use std::io::{self, BufWriter, Write};

use super::table::{Column, RowSink};
use crate::lang::heap::format_number;
use crate::runtime::Cell;

pub struct Json<W: Write> {
    out: BufWriter<W>,
    /// Quoted.
    keys: Vec<String>,
    has_rows: bool,
}

impl<W: Write> Json<W> {
    pub fn new(out: W) -> Self {
        Self { out: BufWriter::new(out), keys: Vec::new(), has_rows: false }
    }
}

impl<W: Write> RowSink for Json<W> {
    fn begin(&mut self, columns: &[Column]) -> io::Result<()> {
        self.widen(columns)?;
        self.out.write_all(b"[")
    }

    fn widen(&mut self, columns: &[Column]) -> io::Result<bool> {
        self.keys =
            columns.iter().map(|column| serde_json::to_string(&column.name)).collect::<Result<_, _>>()?;
        Ok(true)
    }

    fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let is_first = !std::mem::replace(&mut self.has_rows, true);
        self.out.write_all(if is_first { b"\n{" } else { b",\n{" })?;
        for (index, (key, cell)) in self.keys.iter().zip(cells).enumerate() {
            write!(self.out, "{}{key}:", if index == 0 { "" } else { "," })?;
            match cell {
                Cell::Number(number) if number.is_finite() => write!(self.out, "{}", format_number(*number))?,
                // JSON has no infinity and no NaN.
                Cell::Empty | Cell::Number(_) => self.out.write_all(b"null")?,
                Cell::Bool(truth) => write!(self.out, "{truth}")?,
                Cell::Text(text) => serde_json::to_writer(&mut self.out, text)?,
            }
        }
        self.out.write_all(b"}")
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn end(&mut self) -> io::Result<()> {
        self.out.write_all(b"\n]\n")?;
        self.flush()
    }
}
