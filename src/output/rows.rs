//! A table's rows as CSV or JSON.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use super::table::Column;
use crate::lang::heap::format_number;
use crate::runtime::Cell;

/// A file format that is written a row at a time.
pub trait RowSink {
    /// The first column is the time.
    fn begin(&mut self, columns: &[Column]) -> io::Result<()>;

    /// Goes on under more columns, if the format can, and gives whether it does.
    fn widen(&mut self, _: &[Column]) -> io::Result<bool> {
        Ok(false)
    }

    /// A cell for each column.
    fn row(&mut self, cells: &[Cell]) -> io::Result<()>;

    /// Passes on whatever is held back, for a reader who is waiting.
    fn flush(&mut self) -> io::Result<()>;

    fn end(&mut self) -> io::Result<()> {
        self.flush()
    }
}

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
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// An array with an object for each row, one to a line.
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
