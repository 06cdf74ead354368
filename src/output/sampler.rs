//! Turning a scene's records, or else its bodies' positions, into cells.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::spool::SlotCell;
use super::table::Column;
use crate::lang::units::Dimension;
use crate::runtime::{BodyKind, Cell, MotionRuntime, Record, RecordId};

const TIME_SLOT: usize = 0;

/// The most bodies made after the first row that get columns. Every row has a cell for every column, so bodies
/// that come and go would make a table grow as the square of the time.
pub const MAX_LATE_BODIES: usize = 100;

#[derive(Default)]
pub struct Sampler {
    /// By name, and by how many others of that name were running when it started.
    series: IndexMap<(String, usize), RecordColumns, FxBuildHasher>,
    /// The series that each running record fills.
    running: BTreeMap<RecordId, usize>,
    /// By the body's name.
    positions: IndexMap<String, RecordColumns, FxBuildHasher>,
    /// How many bodies had columns in the first row.
    first_bodies: Option<usize>,
    pub has_skipped_bodies: bool,
    pub last_slot: usize,
    /// The one record to read, if not all of them.
    pub only: Option<RecordId>,
}

/// The columns of one record, each with its slot.
struct RecordColumns {
    dimension: Option<Dimension>,
    parts: BTreeMap<ColumnPart, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ColumnPart {
    Whole,
    Axis(usize),
    Index(usize),
}

impl Sampler {
    pub fn has_records(&self) -> bool {
        !self.series.is_empty()
    }

    /// Adds the cells that are not empty, in the order of their slots.
    pub fn sample(&mut self, runtime: &MotionRuntime, cells: &mut Vec<SlotCell>) {
        cells.push(SlotCell(TIME_SLOT, Cell::Number(runtime.time())));
        let is_wanted = |record: &Record| self.only.is_none_or(|only| only == record.id);
        let records: Vec<Record> = runtime.records().filter(is_wanted).collect();
        self.follow(&records);
        for record in &records {
            let series = &mut self.series[self.running[&record.id]];
            match record.numbers() {
                Some(numbers) => {
                    let has_axes = numbers.len() <= 3 || record.is_rotation();
                    series.add_parts(&numbers, has_axes, &mut self.last_slot, cells);
                }
                None => series.add(ColumnPart::Whole, record.cell(), &mut self.last_slot, cells),
            }
        }
        if !self.has_records() {
            self.sample_positions(runtime, cells);
        }
        cells.sort_by_key(|SlotCell(slot, _)| *slot);
    }

    /// A record that starts carries on the columns of one of its name that has ended.
    fn follow(&mut self, records: &[Record]) {
        let is_known = |record: &Record| self.running.contains_key(&record.id);
        if records.len() == self.running.len() && records.iter().all(is_known) {
            return;
        }
        let going_on = |record: &Record| Some((record.id, *self.running.get(&record.id)?));
        self.running = records.iter().filter_map(going_on).collect();
        let taken: FxHashSet<usize> = self.running.values().copied().collect();
        let mut next_twins: FxHashMap<&str, usize> = FxHashMap::default();
        for record in records {
            while !self.running.contains_key(&record.id) {
                let twin = next_twins.entry(record.name).or_default();
                let entry = self.series.entry((record.name.to_owned(), *twin));
                *twin += 1;
                if !taken.contains(&entry.index()) {
                    self.running.insert(record.id, entry.index());
                    entry.or_insert_with(|| RecordColumns::new(record.dimension));
                }
            }
        }
    }

    fn sample_positions(&mut self, runtime: &MotionRuntime, cells: &mut Vec<SlotCell>) {
        for body in runtime.bodies().filter(|body| body.is_named() && body.kind() != BodyKind::Fixed) {
            let name = body.name();
            let is_full =
                self.first_bodies.is_some_and(|first| self.positions.len() >= first + MAX_LATE_BODIES);
            let index = match self.positions.get_index_of(name) {
                Some(index) => index,
                None if is_full => {
                    self.has_skipped_bodies = true;
                    continue;
                }
                None => {
                    self.positions.insert_full(name.to_owned(), RecordColumns::new(Some(Dimension::LENGTH))).0
                }
            };
            self.positions[index].add_parts(&body.pose().position, true, &mut self.last_slot, cells);
        }
        self.first_bodies.get_or_insert(self.positions.len());
    }

    pub fn columns(&self) -> Vec<Column> {
        let all: Vec<(&str, &RecordColumns)> = match self.has_records() {
            true => self.series.iter().map(|((name, _), series)| (name.as_str(), series)).collect(),
            false => self.positions.iter().map(|(name, series)| (name.as_str(), series)).collect(),
        };
        let mut columns =
            vec![Column { name: "t".into(), dimension: Some(Dimension::TIME), slot: TIME_SLOT }];
        let mut taken = FxHashSet::from_iter(["t".to_owned()]);
        let mut last_twins: FxHashMap<&str, usize> = FxHashMap::default();
        for (name, series) in all {
            let twin = last_twins.entry(name).or_default();
            let free = loop {
                *twin += 1;
                let own =
                    series.columns(&if *twin == 1 { name.to_owned() } else { format!("{name}#{twin}") });
                if own.iter().all(|column| !taken.contains(&column.name)) {
                    break own;
                }
            };
            taken.extend(free.iter().map(|column| column.name.clone()));
            columns.extend(free);
        }
        columns
    }
}

impl RecordColumns {
    fn new(dimension: Option<Dimension>) -> Self {
        Self { dimension, parts: BTreeMap::new() }
    }

    fn add(&mut self, part: ColumnPart, cell: Cell, last_slot: &mut usize, cells: &mut Vec<SlotCell>) {
        if cell != Cell::Empty {
            let slot = self.parts.entry(part).or_insert_with(|| {
                *last_slot += 1;
                *last_slot
            });
            cells.push(SlotCell(*slot, cell));
        }
    }

    fn add_parts(
        &mut self,
        numbers: &[f64],
        has_axes: bool,
        last_slot: &mut usize,
        cells: &mut Vec<SlotCell>,
    ) {
        let part = if has_axes { ColumnPart::Axis } else { ColumnPart::Index };
        for (index, number) in numbers.iter().enumerate() {
            self.add(part(index), Cell::Number(*number), last_slot, cells);
        }
    }

    fn columns(&self, name: &str) -> Vec<Column> {
        let column = |part: ColumnPart, slot: usize| {
            let name = match part {
                ColumnPart::Whole => name.to_owned(),
                ColumnPart::Axis(axis) => format!("{name}.{}", ["x", "y", "z", "w"][axis]),
                ColumnPart::Index(index) => format!("{name}.{index}"),
            };
            Column { name, dimension: self.dimension, slot }
        };
        match self.parts.is_empty() {
            // It has only ever been `nil`, so no row has a cell for it.
            true => vec![column(ColumnPart::Whole, usize::MAX)],
            false => self.parts.iter().map(|(part, slot)| column(*part, *slot)).collect(),
        }
    }
}
