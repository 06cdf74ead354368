//! A table as a script's values. A first pass learns the decimal mark and which columns hold numbers, and a second
//! reads the cells.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::layout::{self, Layout, is_comment};
use super::numbers::{Notation, Reading, is_numeric};
use super::{TableOptions, mistake};
use crate::lang::csv::DELIMITERS;
use crate::lang::csv::cells::{DecimalMarks, shown};
use crate::lang::csv::rows::{CsvRow, all_rows};
use crate::lang::source::{Source, Span};
use crate::lang::units::Unit;
use crate::words::prelude::*;

/// The most memory that a cell takes while its row is split.
const BYTES_PER_CELL: usize = 48;

/// What people and programs write among numbers for a value that is missing, in lower case.
const MISSING: [&str; 10] = ["na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "–", "—"];

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

#[derive(Clone, Default)]
struct Column {
    /// `None` unless a header names it.
    key: Option<Value>,
    /// What its bare numbers are in.
    unit: Option<Unit>,
    /// Its count of numbers, less its count of other values.
    numbers_ahead: i64,
    has_words: bool,
}

struct Table {
    columns: Vec<Column>,
    notation: Notation,
}

pub fn read(heap: &mut Heap, source: &Source, options: &TableOptions) -> Result<Value> {
    if source.text.trim().is_empty() {
        let start = Span { source: source.id, start: 0, end: 0 };
        return Err(mistake(start, "this file is empty", "a table with no rows still has its header"));
    }
    let is_delimiter = |byte: &u8| DELIMITERS.contains(byte) || options.delimiter == Some(*byte);
    heap.reserve(BYTES_PER_CELL * source.text.bytes().filter(is_delimiter).count())?;
    let rows = match layout::find(source, options)? {
        Layout::Header(header) => read_records(heap, &header, options.decimal)?,
        Layout::Grid { start, delimiter } => {
            let rows =
                || all_rows(source, start..source.text.len(), delimiter).filter(|row| !is_comment(row));
            Table::survey(Vec::new(), rows(), options.decimal, delimiter)?.read_grid(heap, rows())?
        }
    };
    heap.afford(rows.len())?;
    Ok(heap.vector(&rows))
}

/// A map for each row. An empty cell has no entry, so that a default can stand for it.
fn read_records(heap: &mut Heap, header: &CsvRow, decimal: Option<char>) -> Result<Vec<Value>> {
    check_quotes(header)?;
    // Files that were joined end to end repeat their header.
    let rows = || header.rest().filter(|row| !is_comment(row) && !row.filled().eq(header.filled()));
    let mut table = Table::survey(named_columns(heap, header)?, rows(), decimal, header.delimiter)?;
    let (mut rows, mut records) = (rows().peekable(), Vec::new());
    if let Some(units) = rows.next_if(|row| table.is_row_of_units(row)) {
        table.take_units(&units)?;
    }
    while let Some(row) = rows.next() {
        let mut keys_and_values = Vec::new();
        for (index, cell) in row.filled() {
            match table.columns[index].key {
                Some(key) => match table.value(heap, &row, index)? {
                    Value::Nil => {}
                    value => keys_and_values.extend([key, value]),
                },
                // pandas and R number the rows in a first column that has no name.
                None if index == 0 && cell.parse::<u64>().is_ok() => {}
                None => return Err(unnamed(&row, index)),
            }
        }
        if rows.peek().is_none() && is_row_of_totals(heap, &row, &keys_and_values, &records)? {
            break;
        }
        heap.afford(keys_and_values.len())?;
        heap.reserve(size_of_val(&*records))?;
        records.push(heap.map(&keys_and_values)?);
    }
    Ok(records)
}

/// Whether a row is labelled as a total, and one of its numbers is the sum of those above it.
fn is_row_of_totals(heap: &Heap, row: &CsvRow, keys_and_values: &[Value], above: &[Value]) -> Result<bool> {
    let is_label =
        |cell: &str| TOTALS.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')));
    if above.len() < 2 || !row.filled().next().is_some_and(|(_, cell)| is_label(cell)) {
        return Ok(false);
    }
    for [key, value] in keys_and_values.as_chunks().0 {
        let Some(total) = value.number() else { continue };
        heap.meter.charge(above.len())?;
        let part =
            |record: &Value| Ok(heap.get(*record, *key)?.and_then(|part| part.number()).unwrap_or(0.0));
        // A spreadsheet adds its numbers before it rounds them for saving.
        if (above.iter().map(part).sum::<Result<f64>>()? - total).abs() <= 1e-2 * total.abs() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn unnamed(row: &CsvRow, index: usize) -> Fault {
    let hint = match row.delimiter {
        b',' => "name its column, and put quotes round a cell with a comma in it; `:skip` passes over titles",
        _ => "name its column, or take it out; `:skip` passes over titles",
    };
    mistake(row.span(index), "this cell has no name above it in the header", hint)
}

fn check_quotes(row: &CsvRow) -> Result<()> {
    let hint = "close it; a quote inside a quoted cell is written twice";
    row.unclosed_quote().map_or(Ok(()), |at| Err(mistake(row.span(at), "this quote is never closed", hint)))
}

fn named_columns(heap: &mut Heap, header: &CsvRow) -> Result<Vec<Column>> {
    heap.afford(2 * header.extent())?;
    let (mut columns, mut names) = (vec![Column::default(); header.extent()], BTreeSet::new());
    for (index, cell) in header.filled() {
        let (name, unit) = name_and_unit(cell);
        columns[index] = Column { key: Some(heap.keyword(&name)), unit, ..Column::default() };
        if let Some(name) = names.replace(name) {
            let hint = "rename one; if this row is data and not a header, give `:header false`";
            return Err(mistake(
                header.span(index),
                format!("two columns are named `{}`", shown(&name)),
                hint,
            ));
        }
    }
    Ok(columns)
}

/// `Top Speed (km/h)` is `top-speed`, in km/h. Brackets that hold no unit become part of the name.
fn name_and_unit(cell: &str) -> (String, Option<Unit>) {
    // `--csv` puts an apostrophe before a name that a spreadsheet would run, and NumPy a `#` before a header.
    let cell = cell.strip_prefix(['\'', '#']).filter(|rest| !rest.is_empty()).unwrap_or(cell);
    let bracketed = cell.strip_suffix([')', ']']).and_then(|open| open.rsplit_once(['(', '[']));
    let with_unit = bracketed.and_then(|(name, suffix)| {
        let unit = unit_named(suffix)?;
        // `(min)` is as often a minimum.
        (!name.trim().is_empty() && unit.suffix() != "min").then_some((name, Some(unit)))
    });
    let (name, unit) = with_unit.unwrap_or((cell, None));
    let words = name.split(|c: char| c.is_whitespace() || "()[]".contains(c)).filter(|word| !word.is_empty());
    (words.collect::<Vec<_>>().join("-").to_lowercase().nfc().collect(), unit)
}

/// It may be in brackets, and in any case.
fn unit_named(text: &str) -> Option<Unit> {
    let suffix = text.trim_matches(['(', ')', '[', ']', ' ']);
    Unit::all().find(|unit| unit.suffix().eq_ignore_ascii_case(suffix))
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

fn truth(cell: &str) -> Option<bool> {
    [true, false].into_iter().find(|truth| cell.eq_ignore_ascii_case(if *truth { "true" } else { "false" }))
}

impl Table {
    fn survey<'a>(
        mut columns: Vec<Column>,
        rows: impl Iterator<Item = CsvRow<'a>>,
        decimal: Option<char>,
        delimiter: u8,
    ) -> Result<Self> {
        let mut marks = DecimalMarks::default();
        for row in rows {
            check_quotes(&row)?;
            columns.resize(columns.len().max(row.extent()), Column::default());
            for (index, cell) in row.filled().filter(|(_, cell)| !is_missing(cell)) {
                Notation::notice(&mut marks, cell);
                let (column, is_number) = (&mut columns[index], is_numeric(cell));
                column.numbers_ahead += if is_number { 1 } else { -1 };
                column.has_words |= !is_number && truth(cell).is_none();
            }
        }
        Ok(Self { columns, notation: Notation::new(decimal, &marks, delimiter) })
    }

    /// Whether a row has units or dashes above columns of numbers, and nothing else.
    fn is_row_of_units(&self, row: &CsvRow) -> bool {
        let is_over_numbers =
            |(index, cell): (usize, &str)| self.columns[index].numbers_ahead >= 0 && !is_numeric(cell);
        let cells = || row.filled().map(|(_, cell)| cell);
        row.filled().all(is_over_numbers)
            && (cells().any(|cell| unit_named(cell).is_some()) || cells().all(|cell| cell == "-"))
    }

    fn take_units(&mut self, row: &CsvRow) -> Result<()> {
        for (index, cell) in row.filled().filter(|(_, cell)| *cell != "-") {
            let hint = "a row of units holds such as `kg`, `m/s` or `deg`, and `-` for none";
            let unknown = || mistake(row.span(index), format!("unknown unit `{}`", shown(cell)), hint);
            self.columns[index].unit = Some(unit_named(cell).ok_or_else(unknown)?);
        }
        Ok(())
    }

    /// Rows of one length. Those of empty cells are kept, since a row's place has a meaning, but not at the end.
    fn read_grid<'a>(&self, heap: &mut Heap, rows: impl Iterator<Item = CsvRow<'a>>) -> Result<Vec<Value>> {
        let (mut grid, mut filled) = (Vec::new(), 0);
        for row in rows {
            heap.afford(self.columns.len())?;
            let cells = (0..self.columns.len()).map(|index| self.value(heap, &row, index));
            let cells = cells.collect::<Result<Vec<_>>>()?;
            grid.push(heap.vector(&cells));
            heap.reserve(size_of_val(&*grid))?;
            filled = if row.extent() > 0 { grid.len() } else { filled };
        }
        grid.truncate(filled);
        Ok(grid)
    }

    fn value(&self, heap: &mut Heap, row: &CsvRow, index: usize) -> Result<Value> {
        let (cell, column) = (row.cell(index), &self.columns[index]);
        let fail = |problem: &str, hint: String| {
            Err(mistake(row.span(index), format!("`{}` {problem}", shown(cell)), hint))
        };
        // Without a header a column need not be of one kind, as in a map of tiles.
        let holds_numbers = column.key.is_some() && column.numbers_ahead > 0;
        let may_be_missing = holds_numbers || (column.key.is_some() && !column.has_words);
        if cell.is_empty() || (may_be_missing && is_missing(cell)) {
            return Ok(Value::Nil);
        }
        match (self.notation.read(cell, column.unit), column.unit) {
            (Reading::Number(_, Some(own)), Some(unit)) if own.dimension() != unit.dimension() => fail(
                &format!("is {}, but its column holds {}", own.dimension().noun(), unit.dimension().noun()),
                "keep to one kind of unit in a column".into(),
            ),
            (Reading::Number(number, _), _) => Ok(Value::Num(number)),
            (Reading::Ambiguous, _) => fail(
                "has a mark that could be for decimals or for thousands",
                "say which is the decimal mark, with `:decimal \".\"` or `:decimal \",\"`".into(),
            ),
            (Reading::Text, _) if let Some(truth) = truth(cell) => Ok(Value::Bool(truth)),
            (Reading::Text, _)
                if holds_numbers && !is_numeric(cell) && !cell.starts_with(char::is_alphabetic) =>
            {
                fail(
                    "is not a number, as the rest of its column is",
                    "write such as `0.5`, `50%` or `30deg`, or leave the cell empty".into(),
                )
            }
            (Reading::Text, _) => Ok(heap.string(cell)),
        }
    }
}
