//! The rows of a text, and the places of their cells.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use crate::lang::source::{Source, Span};

pub struct Row<'a> {
    source: &'a Source,
    range: Range<usize>,
    delimiter: u8,
    record: StringRecord,
}

/// The rows in a range of the text, apart from blank ones.
pub fn rows(source: &Source, range: Range<usize>, delimiter: u8) -> impl Iterator<Item = Row<'_>> {
    let (offset, text) = (range.start, &source.text[range]);
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let all = std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, StringRecord::new());
        // Text in memory, with rows of any length, gives the reader nothing to fail on.
        reader.read_record(&mut record).ok().filter(|has_read| *has_read)?;
        let written = text.get(start..reader.position().byte() as usize)?;
        let start = offset + start + written.len() - written.trim_start_matches('\n').len();
        Some(Row { source, range: start..start + written.trim_matches('\n').len(), delimiter, record })
    });
    all.filter(|row| row.filled().next().is_some())
}

impl Row<'_> {
    /// Without the spaces round it, or the quotes that those hid from the reader. Past the row's end it is empty.
    pub fn cell(&self, index: usize) -> &str {
        let cell = self.record.get(index).unwrap_or_default().trim();
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
    }

    /// The cells that are not empty, with their indices.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.record.len()).map(|index| (index, self.cell(index))).filter(|(_, cell)| !cell.is_empty())
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn next(&self) -> Option<Row<'_>> {
        self.rest().next()
    }

    /// The rows below this one, apart from comments. A spreadsheet's `#N/A` or `####` is no comment.
    pub fn below(&self) -> impl Iterator<Item = Row<'_>> {
        self.rest().filter(|row| !(row.cell(0) == "#" || row.cell(0).starts_with("# ")))
    }

    fn rest(&self) -> impl Iterator<Item = Row<'_>> {
        rows(self.source, self.range.end..self.source.text.len(), self.delimiter)
    }

    /// The place of a cell's first line, or of the row's end if there is no such cell.
    pub fn span(&self, index: usize) -> Span {
        let (text, mut is_quoted, mut start) =
            (&self.source.text[self.range.clone()], false, self.range.start);
        let mut cells = text.split(|c| {
            is_quoted ^= c == '"';
            c == char::from(self.delimiter) && !is_quoted
        });
        start += cells.by_ref().take(index).map(|cell| cell.len() + 1).sum::<usize>();
        let cell = cells.next().and_then(|cell| cell.lines().next()).unwrap_or_default();
        let start = (start + cell.len() - cell.trim_start().len()).min(self.range.end);
        Span { source: self.source.id, start: start as u32, end: (start + cell.trim().len()) as u32 }
    }
}
