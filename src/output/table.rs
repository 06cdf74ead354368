//! A run's data, as rows under columns that have names and units.

use std::io;
use std::path::Path;

use super::sampler::{MAX_LATE_BODIES, Sampler};
use super::spool::Spool;
use crate::lang::heap::Heap;
use crate::lang::units::Dimension;
use crate::lang::value::Value;
use crate::runtime::MotionRuntime;
use crate::schedule::ScopeRef;

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// No other column of the table has it.
    pub name: String,
    /// Known where the load-time check knows it. Numbers are in SI.
    pub dimension: Option<Dimension>,
    /// Its place in a row as sampled, which is in the order first seen.
    pub(super) slot: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    /// The record was not running, or gave `nil`.
    #[default]
    Empty,
    Number(f64),
    Truth(bool),
    Text(String),
}

impl Cell {
    /// A value that passes a limit when printed is shown as errors show it.
    pub fn of(value: Value, heap: &Heap) -> Self {
        match value {
            Value::Nil => Self::Empty,
            Value::Bool(truth) => Self::Truth(truth),
            _ if let Some(number) = value.number() => Self::Number(number),
            _ => {
                heap.meter.refill();
                Self::Text(heap.display(value).unwrap_or_else(|_| heap.brief(value)))
            }
        }
    }

    /// For a plot: a finite number, or a truth as 0 or 1.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => number.is_finite().then_some(number),
            Self::Truth(truth) => Some(truth.into()),
            Self::Empty | Self::Text(_) => None,
        }
    }
}

/// Takes a table a row at a time: a file format, or a plot.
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
    fn end(&mut self) -> io::Result<()>;
}

/// Since a record can start at any time, the columns are known only when the run has ended. Until then the
/// rows wait on disk, so memory does not grow with their number.
pub struct Table {
    sampler: Sampler,
    spool: Spool,
    /// The cells of the latest row that are not empty, each with its slot.
    latest: Vec<(usize, Cell)>,
}

impl Table {
    /// The rows wait in a nameless file in `folder`.
    pub fn new(folder: &Path) -> Self {
        Self { sampler: Sampler::default(), spool: Spool::new(folder), latest: Vec::new() }
    }

    /// The same, but with the columns of one record alone.
    pub fn of_record(folder: &Path, record: ScopeRef) -> Self {
        Self { sampler: Sampler::of_record(record), ..Self::new(folder) }
    }

    /// Reads a row from the scene as it is now.
    pub fn sample(&mut self, runtime: &MotionRuntime) {
        self.latest.clear();
        self.sampler.sample(runtime, &mut self.latest);
    }

    /// Adds the latest row to those that [`Table::replay`] gives.
    pub fn keep_latest(&mut self) -> io::Result<()> {
        self.spool.push(&self.latest)
    }

    /// It grows whenever a column begins.
    pub fn slots(&self) -> usize {
        self.sampler.slots()
    }

    pub fn rows_kept(&self) -> u64 {
        self.spool.len()
    }

    /// Whether a record has been seen, and so has taken the place of the bodies' positions.
    pub fn has_records(&self) -> bool {
        self.sampler.has_records()
    }

    /// What to tell the user, if some named bodies have no columns.
    pub fn note(&self) -> Option<String> {
        self.sampler.leaves_out_bodies().then(|| {
            format!(
                "only the first {MAX_LATE_BODIES} bodies made after the start have columns; \
                 choose your own with `--record`"
            )
        })
    }

    /// Those that there have been so far.
    pub fn columns(&self) -> Vec<Column> {
        self.sampler.columns()
    }

    /// Begins `sink`, and gives it every row that has been kept. It is left open for more.
    pub fn replay(&mut self, sink: &mut dyn RowSink) -> io::Result<()> {
        let columns = self.columns();
        sink.begin(&columns)?;
        self.spool.replay(|cells| sink.row(&arranged(cells, &columns)))
    }

    /// The latest row, under columns that [`Table::columns`] gave at any time.
    pub fn latest(&self, columns: &[Column]) -> Vec<Cell> {
        arranged(&self.latest, columns)
    }
}

fn arranged(cells: &[(usize, Cell)], columns: &[Column]) -> Vec<Cell> {
    let find = |column: &Column| cells.binary_search_by_key(&column.slot, |(slot, _)| *slot).ok();
    columns
        .iter()
        .map(|column| find(column).map(|index| cells[index].1.clone()).unwrap_or_default())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_has_the_dimension_that_the_check_found() {
        let (mut runtime, mut table) = (MotionRuntime::new(), Table::new(&std::env::temp_dir()));
        runtime.set_source("a", r#"(body "B" (ball 1)) (record "h" (height "B")) (record "n" 1)"#).unwrap();
        runtime.observe("--record", "v", r#"(speed "B")"#).unwrap();
        table.sample(&runtime);
        let dimensions: Vec<_> = table.columns().iter().map(|column| column.dimension).collect();
        assert_eq!(
            dimensions,
            [Some(Dimension::TIME), Some(Dimension::LENGTH), None, Some(Dimension::SPEED)]
        );
    }
}
