//! Turns the rows below the header into timed changes of inputs. A first pass learns which decimal mark the file uses
//! and which columns hold only words, and a second reads the values.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::header::{CsvHeader, InputColumn};
use crate::lang::csv::cells::{DecimalMarks, quantity, shown};
use crate::lang::csv::rows::CsvRow;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::{Source, Span};
use crate::lang::units::{Dimension, Unit};
use crate::runtime::front_end::format_number;
use crate::runtime::introspection::{InputChange, InputTrack, ticks};

/// One wrong column would otherwise give an error for every row.
pub const MAX_ERRORS: usize = 5;

pub fn read(source: &Source) -> Result<InputTable, Vec<Diagnostic>> {
    let header = CsvHeader::find(source).map_err(|error| vec![error])?;
    let mut table = InputTable::new(&header).map_err(|error| vec![error])?;
    let errors: Vec<_> =
        header.row.below().filter_map(|row| table.add_row(&row).err()).take(MAX_ERRORS).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    if table.latest.is_none() {
        let error = Diagnostic::error(header.row.span(header.time), "there are no rows below this header");
        return Err(vec![error.hint("add a row for each time at which an input changes")]);
    }
    Ok(table)
}

/// The rows that have been read so far.
pub struct InputTable {
    time: usize,
    time_unit: Option<Unit>,
    pub columns: Vec<InputColumn>,
    /// The columns of nothing but words, which set no input.
    pub notes: Vec<InputColumn>,
    /// By a cell's index: the indices of its column and of its input, unless it is the time or a note.
    places: BTreeMap<usize, Option<(usize, usize)>>,
    /// By column, once a unit has shown it.
    dimensions: Vec<Option<Dimension>>,
    marks: DecimalMarks,
    /// The time of the row above.
    latest: Option<(f64, Span)>,
    pub track: InputTrack,
}

impl InputTable {
    fn new(header: &CsvHeader) -> Result<Self, Diagnostic> {
        let (time_unit, columns) = (header.time_unit()?, header.columns()?);
        let (mut marks, mut is_all_prose) = (DecimalMarks::default(), BTreeMap::new());
        for row in header.row.below() {
            for (index, cell) in row.filled() {
                marks.notice(cell);
                *is_all_prose.entry(index).or_insert(true) &= is_prose(cell);
            }
        }
        let (notes, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| is_all_prose.get(&column.index) == Some(&true));
        let mut places: BTreeMap<_, _> =
            notes.iter().map(|note| note.index).chain([header.time]).map(|index| (index, None)).collect();
        if header.has_row_numbers() {
            places.insert(0, None);
        }
        let mut names = IndexSet::<&str, FxBuildHasher>::default();
        for (at, column) in columns.iter().enumerate() {
            places.insert(column.index, Some((at, names.insert_full(&column.input).0)));
        }
        Ok(Self {
            time: header.time,
            time_unit,
            places,
            dimensions: columns.iter().map(|column| column.unit.map(Unit::dimension)).collect(),
            marks,
            latest: None,
            track: InputTrack { names: names.into_iter().map(Into::into).collect(), ..InputTrack::default() },
            columns,
            notes,
        })
    }

    fn add_row(&mut self, row: &CsvRow) -> Result<(), Diagnostic> {
        if let Some((index, _)) = row.filled().find(|(index, _)| !self.places.contains_key(index)) {
            let hint = match row.delimiter {
                b',' => "name its column; decimal commas need semicolons or tabs between the cells",
                _ => "name its column, or take it out",
            };
            return Err(
                Diagnostic::error(row.span(index), "this cell has no name above it in the header").hint(hint)
            );
        }
        let time = ticks(self.time_of(row)?);
        // The parts of a pair change together, or it could seem to be released between them.
        let mut changes = BTreeMap::new();
        for (index, _) in row.filled() {
            let Some((column, input)) = self.places[&index] else { continue };
            let value = self.value(row, column)?;
            let change = changes.entry(input).or_insert(InputChange::Pair([None; 2]));
            match (change, self.columns[column].part) {
                (InputChange::Pair(parts), Some(part)) => parts[part] = Some(value),
                (change, _) => *change = InputChange::Number(value),
            }
        }
        self.track.changes.extend(changes.into_iter().map(|(input, change)| (time, input, change)));
        self.track.end = time;
        Ok(())
    }

    fn number(
        &self,
        row: &CsvRow,
        index: usize,
        unit: Option<Unit>,
    ) -> Result<Option<(f64, Option<Unit>)>, Diagnostic> {
        let cell = row.cell(index);
        let number = quantity(cell, unit);
        if number.is_some() && self.marks.is_ambiguous(cell, row.delimiter) {
            return Err(Diagnostic::error(
                row.span(index),
                format!("the mark in `{}` could be for decimals or for thousands", shown(cell)),
            )
            .hint("use one decimal mark throughout the file, and none for thousands"));
        }
        Ok(number)
    }

    fn time_of(&mut self, row: &CsvRow) -> Result<f64, Diagnostic> {
        let (cell, span) = (row.cell(self.time), row.span(self.time));
        let error = |message: String, hint| Diagnostic::error(span, message).hint(hint);
        let examples = "write the time since the start, such as `1.5`, `1.5s` or `250ms`";
        let time = match self.number(row, self.time, self.time_unit)? {
            _ if cell.is_empty() => return Err(error("this row has no time".into(), examples)),
            Some((time, unit)) if unit.is_none_or(|unit| unit.dimension() == Dimension::TIME) => time,
            _ => return Err(error(format!("`{}` is not a time", shown(cell)), examples)),
        };
        if time < 0.0 {
            return Err(error("a time cannot be negative".into(), examples));
        }
        match self.latest.replace((time, span)) {
            Some((latest, above)) if ticks(time) < ticks(latest) => {
                let message = format!(
                    "the times are out of order: {} s comes after {} s",
                    format_number(time),
                    format_number(latest)
                );
                Err(error(message, "sort the rows by time").related(above, "the time above"))
            }
            _ => Ok(time),
        }
    }

    fn value(&mut self, row: &CsvRow, column: usize) -> Result<f64, Diagnostic> {
        let InputColumn { index, unit, .. } = self.columns[column];
        let cell = row.cell(index);
        let Some((value, unit)) = self.number(row, index, unit)? else {
            return truth(cell).ok_or_else(|| {
                Diagnostic::error(row.span(index), format!("`{}` is not a number", shown(cell))).hint(
                    "write such as `0.5`, `50%`, `30deg` or `true`, with no mark for thousands; an empty cell changes nothing",
                )
            });
        };
        let Some(found) = unit.map(Unit::dimension) else { return Ok(value) };
        match *self.dimensions[column].get_or_insert(found) {
            known if known == found => Ok(value),
            known => Err(Diagnostic::error(
                row.span(index),
                format!("this is {}, but its column holds {}", found.noun(), known.noun()),
            )
            .hint("keep to one kind of unit in a column")),
        }
    }
}

/// A button's state in words.
fn truth(cell: &str) -> Option<f64> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let is_on = is_among(["true", "yes", "on"]);
    (is_on || is_among(["false", "no", "off"])).then_some(f64::from(is_on))
}

/// Whether a cell is words, rather than a value or an attempt at one.
fn is_prose(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && truth(cell).is_none() && cell.parse::<f64>().is_err()
}
