//! A run's data, as rows under columns that have names and units. A record can start at any time, so the columns
//! are known only at the end. Until then a row is kept sparse, as cells with the numbers of their slots, and is
//! arranged under the columns when it is read.

use std::io::{self, Cursor, Read, Seek, Write};

use super::rows::{Csv, Json, RowSink};
use super::sampler::Sampler;
use super::spool::{SlotCell, Spool};
use crate::lang::units::Dimension;
use crate::runtime::{Cell, MotionRuntime};

/// A column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// No other column of the table has it. The parts of a vector `v` are `v.x`, `v.y` and `v.z`, and a rotation
    /// also has `v.w`.
    pub name: String,
    /// Known where the load-time check knows it.
    pub(super) dimension: Option<Dimension>,
    /// Its place in a row as sampled, which is in the order first seen.
    pub(super) slot: usize,
}

impl Column {
    /// The SI unit of its numbers, such as `m/s`. It is empty if there is none, or it is not known.
    pub fn unit(&self) -> String {
        self.dimension.map(Dimension::si_suffix).unwrap_or_default()
    }
}

/// A run's data: the time `t`, and then its `record`s, or with none the positions of the named bodies that can move.
///
/// Every error of its methods is one of its storage, or of the writer that they are given.
pub struct Table {
    sampler: Sampler,
    spool: Spool,
    /// The cells of the latest row that are not empty, each with its slot.
    latest: Vec<SlotCell>,
}

impl Default for Table {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Table").field("rows", &self.row_count()).finish_non_exhaustive()
    }
}

impl Table {
    /// An empty table, which keeps its rows in memory.
    pub fn new() -> Self {
        Self::with_storage(Cursor::new(Vec::new()))
    }

    /// An empty table that keeps its rows in an empty file, so that memory does not grow with their number.
    pub fn with_storage(file: impl Read + Write + Seek + Send + 'static) -> Self {
        Self { sampler: Sampler::default(), spool: Spool::new(Box::new(file)), latest: Vec::new() }
    }

    /// Adds a row for the scene as it is now.
    pub fn add_row(&mut self, runtime: &MotionRuntime) -> io::Result<()> {
        self.sample(runtime);
        self.keep_latest()
    }

    /// How many rows have been added.
    pub fn row_count(&self) -> u64 {
        self.spool.rows
    }

    /// Those that there have been so far. A record that starts later adds its own.
    pub fn columns(&self) -> Vec<Column> {
        self.sampler.columns()
    }

    /// Gives each row in turn, with a cell for each column.
    pub fn each_row(&mut self, mut take: impl FnMut(&[Cell]) -> io::Result<()>) -> io::Result<()> {
        let columns = self.columns();
        self.spool.replay(|cells| take(&arranged(cells, &columns)))
    }

    /// Writes what `--csv` does.
    pub fn write_csv(&mut self, out: impl Write) -> io::Result<()> {
        self.write(&mut Csv::new(out))
    }

    /// Writes what `--json` does: an array with an object for each row.
    pub fn write_json(&mut self, out: impl Write) -> io::Result<()> {
        self.write(&mut Json::new(out))
    }

    fn write(&mut self, sink: &mut dyn RowSink) -> io::Result<()> {
        self.replay(sink).and_then(|()| sink.end())
    }

    /// Begins `sink`, and gives it every row that has been kept. It is left open for more.
    pub(crate) fn replay(&mut self, sink: &mut dyn RowSink) -> io::Result<()> {
        sink.begin(&self.columns())?;
        self.each_row(|cells| sink.row(cells))
    }

    /// Reads a row, without keeping it.
    pub(crate) fn sample(&mut self, runtime: &MotionRuntime) {
        self.latest.clear();
        self.sampler.sample(runtime, &mut self.latest);
    }

    pub(crate) fn keep_latest(&mut self) -> io::Result<()> {
        self.spool.push(&self.latest)
    }
}

/// For the command line, which streams rows as they come.
#[cfg(feature = "cli")]
impl Table {
    /// A short run's rows stay in memory, and a long one's go to a nameless file in `folder`.
    pub(crate) fn in_folder(folder: &std::path::Path) -> Self {
        Self::with_storage(tempfile::SpooledTempFile::new_in(1 << 20, folder))
    }

    /// With the columns of one record alone.
    pub(crate) fn only(mut self, record: crate::runtime::RecordId) -> Self {
        self.sampler.only = Some(record);
        self
    }

    /// It grows whenever a column begins.
    pub(crate) fn slots(&self) -> usize {
        self.sampler.last_slot
    }

    /// Whether a record has been seen, and so has taken the place of the bodies' positions. Records end with a
    /// `halt`, and so have no value for the step in which a script halts.
    pub fn has_records(&self) -> bool {
        self.sampler.has_records()
    }

    /// What to tell the user, if some named bodies have no columns.
    pub(crate) fn note(&self) -> Option<String> {
        use super::sampler::MAX_LATE_BODIES;
        (self.sampler.has_skipped_bodies && !self.has_records()).then(|| {
            format!(
                "only the first {MAX_LATE_BODIES} bodies made after the start have columns; \
                 choose your own with `--record`"
            )
        })
    }

    /// The latest row, under columns that [`Table::columns`] gave at any time.
    pub(crate) fn latest(&self, columns: &[Column]) -> Vec<Cell> {
        arranged(&self.latest, columns)
    }
}

fn arranged(cells: &[SlotCell], columns: &[Column]) -> Vec<Cell> {
    let find = |column: &Column| cells.binary_search_by_key(&column.slot, |SlotCell(slot, _)| *slot).ok();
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
        let (mut runtime, mut table) = (MotionRuntime::new(), Table::new());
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
