//! Finds the header below any title, and with it the delimiter. Each of the first lines is split by each delimiter,
//! and the reading that looks most like a header wins. Its cells then name the time and the inputs, with their units.

use std::collections::BTreeMap;

use crate::lang::csv::DELIMITERS;
use crate::lang::csv::cells::{is_number, shown};
use crate::lang::csv::rows::{CsvRow, rows};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::{Source, Span};
use crate::lang::units::{Dimension, Unit};
use crate::runtime::introspection::normalize_name;

const TIME_NAMES: [&str; 4] = ["t", "time", "seconds", "timestamp"];

/// The header is among this many lines with text in them.
const MAX_TITLE_LINES: usize = 100;

pub struct CsvHeader<'a> {
    pub row: CsvRow<'a>,
    /// The index of the time's column.
    pub time: usize,
}

/// A column of an input, or of one part of a pair.
pub struct InputColumn {
    pub index: usize,
    /// The input's name, normalised by [`normalize_name`].
    pub input: String,
    /// 0 for `.x` and 1 for `.y`.
    pub part: Option<usize>,
    /// What its bare numbers are in.
    pub unit: Option<Unit>,
    pub span: Span,
}

/// `throttle (%)` and `t [ms]` give a name and a unit's suffix.
fn name_and_suffix(cell: &str) -> (String, Option<&str>) {
    // `--csv` puts an apostrophe before a name that a spreadsheet would run, and NumPy a `#` before a header.
    let cell = cell.strip_prefix(['\'', '#']).unwrap_or(cell);
    match cell.strip_suffix([')', ']']).and_then(|open| open.rsplit_once(['(', '['])) {
        Some((name, suffix)) if !name.is_empty() => (normalize_name(name), Some(suffix.trim())),
        _ => (normalize_name(cell), None),
    }
}

fn names_time(cell: &str) -> bool {
    TIME_NAMES.contains(&name_and_suffix(cell).0.as_str())
}

impl<'a> CsvHeader<'a> {
    /// The best sign of a header is a name for time with a number below it. Either alone will do.
    pub fn find(source: &'a Source) -> Result<Self, Diagnostic> {
        let lines = source.text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len()..*end, line))
        });
        let lines: Vec<_> = lines.filter(|(_, line)| !line.trim().is_empty()).take(MAX_TITLE_LINES).collect();
        let readings = lines
            .iter()
            .flat_map(|(range, _)| DELIMITERS.map(|delimiter| rows(source, range.clone(), delimiter).next()));
        let mut best: Option<(u8, Self)> = None;
        for row in readings.flatten().filter(|row| row.filled().count() > 1) {
            let Some((first, _)) = row.filled().next().filter(|(_, cell)| !is_number(cell)) else { continue };
            let named = row.filled().find(|(_, cell)| names_time(cell));
            let (is_named, time) = named.map_or((false, first), |(index, _)| (true, index));
            let has_number = row.rest().next().is_some_and(|below| is_number(below.cell(time)));
            let score = 2 * u8::from(is_named) + u8::from(has_number);
            if score > best.as_ref().map_or(0, |(best, _)| *best) {
                best = Some((score, Self { row, time }));
            }
        }
        best.map(|(_, header)| header).ok_or_else(|| {
            let (range, message) = match lines.first() {
                Some((range, line)) => (range.start..range.start + line.trim_end().len(), "this file has no header that names the time and an input"),
                None => (0..0, "this file is empty"),
            };
            Diagnostic::error(Span { source: source.id, start: range.start as u32, end: range.end as u32 }, message)
                .hint("begin with a row such as `t,throttle,jump`, with commas, semicolons or tabs between the names")
        })
    }

    /// Whether the first column has no name and cannot be the time, as when pandas or R numbers the rows.
    pub fn has_row_numbers(&self) -> bool {
        self.row.cell(0).is_empty() && names_time(self.row.cell(self.time))
    }

    fn unit(&self, index: usize) -> Result<Option<Unit>, Diagnostic> {
        let Some(suffix) = name_and_suffix(self.row.cell(index)).1 else { return Ok(None) };
        // Headers come in any case, and no two different units differ only in case.
        let unit = Unit::all().find(|unit| unit.suffix().eq_ignore_ascii_case(suffix));
        unit.map(Some).ok_or_else(|| {
            Diagnostic::error(self.row.span(index), format!("unknown unit `{}`", shown(suffix)))
                .hint("brackets after a name hold the unit of its column, such as `(ms)`, `(%)` or `(deg)`")
        })
    }

    pub fn time_unit(&self) -> Result<Option<Unit>, Diagnostic> {
        match self.unit(self.time)? {
            Some(unit) if unit.dimension() != Dimension::TIME => {
                let message =
                    format!("this column holds the time, but its unit is for {}", unit.dimension().noun());
                Err(Diagnostic::error(self.row.span(self.time), message).hint("use `s`, `ms` or `min`"))
            }
            unit => Ok(unit),
        }
    }

    pub fn columns(&self) -> Result<Vec<InputColumn>, Diagnostic> {
        let (mut columns, mut taken) = (Vec::new(), BTreeMap::new());
        for (index, cell) in self.row.filled().filter(|(index, _)| *index != self.time) {
            let name = name_and_suffix(cell).0;
            let (input, part) = match name.rsplit_once('.') {
                Some((input, "x")) => (input.to_owned(), Some(0)),
                Some((input, "y")) => (input.to_owned(), Some(1)),
                _ => (name, None),
            };
            let span = self.row.span(index);
            let parts: &mut [Option<Span>; 2] = taken.entry(input.clone()).or_default();
            let parts = &mut parts[part.map_or(0..2, |part| part..part + 1)];
            if let Some(first) = parts.iter().flatten().next() {
                return Err(Diagnostic::error(
                    span,
                    format!("the input `{}` already has a column", shown(&input)),
                )
                .related(*first, "first named here")
                .hint("give an input one column, or for a pair `name.x` and `name.y`"));
            }
            parts.fill(Some(span));
            columns.push(InputColumn { index, input, part, unit: self.unit(index)?, span });
        }
        Ok(columns)
    }
}
