//! Splits a text into rows and cells. It uses the parser beneath the `csv` crate, which reads one field at a time,
//! and so shows where each cell is for an error to point at.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::lang::source::{Source, Span};

pub struct CsvRow<'a> {
    source: &'a Source,
    pub delimiter: u8,
    /// Each cell's value, and the bytes that it is written in. There is at least one.
    cells: Vec<(String, Range<usize>)>,
}

/// The rows in a range of the text, apart from blank ones.
pub fn rows(source: &Source, range: Range<usize>, delimiter: u8) -> impl Iterator<Item = CsvRow<'_>> {
    all_rows(source, range, delimiter).filter(|row| row.filled().next().is_some())
}

/// The same with the rows of empty cells. An empty line is still no row.
pub fn all_rows(source: &Source, range: Range<usize>, delimiter: u8) -> impl Iterator<Item = CsvRow<'_>> {
    let (text, mut at) = (&source.text[..range.end], range.start);
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    std::iter::from_fn(move || {
        let mut cells = Vec::new();
        loop {
            // The parser only sees a quote that is the first character of its field.
            let is_padding =
                |c: char| c.is_whitespace() && c != char::from(delimiter) && (c != '\n' || cells.is_empty());
            let start = text.len() - text[at..].trim_start_matches(is_padding).len();
            at = start;
            let (value, ends_row) = read_cell(&mut reader, text, &mut at)?;
            let written =
                text[start..at].strip_suffix([char::from(delimiter), '\n']).unwrap_or(&text[start..at]);
            cells.push((value, start..start + written.len()));
            if ends_row {
                return Some(CsvRow { source, delimiter, cells });
            }
        }
    })
}

/// The next cell's value, and whether it is the last of its row.
fn read_cell(reader: &mut Reader, text: &str, at: &mut usize) -> Option<(String, bool)> {
    let (mut value, mut buffer) = (Vec::new(), [0; 64]);
    loop {
        let (result, read, written) = reader.read_field(&text.as_bytes()[*at..], &mut buffer);
        *at += read;
        value.extend(&buffer[..written]);
        match result {
            ReadFieldResult::Field { record_end } => {
                return Some((String::from_utf8(value).ok()?, record_end));
            }
            ReadFieldResult::End => return None,
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
        }
    }
}

impl CsvRow<'_> {
    /// Without the spaces round it. Past the row's end it is empty.
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |(value, _)| value.trim())
    }

    /// The cells that are not empty, with their indices.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.cells.len()).map(|index| (index, self.cell(index))).filter(|(_, cell)| !cell.is_empty())
    }

    /// The number of cells, empty or not.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        self.filled().last().map_or(0, |(index, _)| index + 1)
    }

    /// The index of a cell whose opening quote has no partner, so that it has swallowed what follows.
    pub fn unclosed_quote(&self) -> Option<usize> {
        let is_open =
            |written: &str| written.starts_with('"') && !written.matches('"').count().is_multiple_of(2);
        self.cells.iter().position(|(_, bytes)| is_open(&self.source.text[bytes.clone()]))
    }

    /// The rows below this one.
    pub fn rest(&self) -> impl Iterator<Item = CsvRow<'_>> {
        rows(self.source, self.end()..self.source.text.len(), self.delimiter)
    }

    /// The same, apart from comments. A spreadsheet's `#N/A` or `####` is no comment.
    #[cfg(feature = "cli")]
    pub fn below(&self) -> impl Iterator<Item = CsvRow<'_>> {
        self.rest().filter(|row| !(row.cell(0) == "#" || row.cell(0).starts_with("# ")))
    }

    /// The place of a cell's first line, or of the row's end if there is no such cell.
    pub fn span(&self, index: usize) -> Span {
        let Range { start, end } =
            self.cells.get(index).map_or(self.end()..self.end(), |(_, bytes)| bytes.clone());
        let line = self.source.text[start..end].lines().next().unwrap_or_default().trim_end();
        Span { source: self.source.id, start: start as u32, end: (start + line.len()) as u32 }
    }

    /// Where it starts in the text.
    pub fn start(&self) -> usize {
        self.cells[0].1.start
    }

    pub fn end(&self) -> usize {
        self.cells[self.cells.len() - 1].1.end
    }
}
