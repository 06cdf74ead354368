//! What the closures of a batch have captured. A `var` is a column like any other while the batch runs, and what is
//! stored in it reaches its cell only when the lane is committed.

use super::column::{Column, LANES, Mask};
use crate::lang::heap::Heap;
use crate::lang::value::{Ref, Value, Variable};

#[derive(Debug)]
struct Captured {
    values: Column,
    /// For a `var`, each lane's cell.
    cells: Vec<Ref>,
    /// The lanes that have stored in it.
    stored: Mask,
}

/// The caller keeps these from step to step, since all but the values of `var`s stay the same.
#[derive(Debug, Default)]
pub struct Captures {
    all: Vec<Captured>,
    count: usize,
    is_current: bool,
}

/// For each object of the heap, the last batch that stored in it.
#[derive(Debug, Default)]
pub(super) struct Stamps {
    by_object: Vec<u16>,
    latest: u16,
}

impl Captures {
    /// Call before they serve other closures.
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// Reads the `count` captures of each of some closures of one function.
    #[inline(never)]
    pub(super) fn gather(&mut self, heap: &Heap, closures: impl ExactSizeIterator<Item = Ref>, count: usize) {
        if !std::mem::replace(&mut self.is_current, true) {
            self.read_slots(heap, closures, count);
        }
        for Captured { values, cells, stored } in &mut self.all[..count] {
            *stored = 0;
            if !cells.is_empty() {
                values.gather(cells.iter().map(|cell| heap.cell(*cell)));
            }
        }
    }

    fn read_slots(&mut self, heap: &Heap, closures: impl ExactSizeIterator<Item = Ref>, count: usize) {
        self.count = count;
        if count == 0 {
            return;
        }
        if self.all.len() < count {
            self.all.reserve_exact(count - self.all.len());
            self.all.resize_with(count, || Captured {
                values: Column::default(),
                cells: Vec::new(),
                stored: 0,
            });
        }
        let mut rows: [&[Value]; LANES] = [&[]; LANES];
        let rows = &mut rows[..closures.len()];
        rows.iter_mut().zip(closures).for_each(|(row, slots)| *row = heap.slots(slots));
        for (index, Captured { values, cells, .. }) in self.all[..count].iter_mut().enumerate() {
            cells.clear();
            if let Value::Variable(Variable::Cell(first)) = rows[0][index] {
                let cell = |row: &&[Value]| {
                    if let Value::Variable(Variable::Cell(cell)) = row[index] { cell } else { first }
                };
                cells.extend(rows.iter().map(cell));
            } else {
                values.gather(rows.iter().map(|row| &row[index]));
            }
        }
    }

    pub(super) fn values(&self, index: u32) -> &Column {
        &self.all[index as usize].values
    }

    /// The column to store in.
    pub(super) fn store(&mut self, index: u32, lanes: Mask) -> &mut Column {
        let captured = &mut self.all[index as usize];
        captured.stored |= lanes;
        &mut captured.values
    }

    /// Whether a cell that has been stored in is captured twice. One lane would then have had to see another's store.
    pub(super) fn are_aliased(&self, stamps: &mut Stamps) -> bool {
        let all = &self.all[..self.count];
        if all.iter().all(|captured| captured.stored == 0) {
            return false;
        }
        // Cells that were made in turn tend to lie in order.
        let mut variables = all.iter().filter(|captured| !captured.cells.is_empty());
        if let (Some(only), None) = (variables.next(), variables.next())
            && only
                .cells
                .iter()
                .zip(&only.cells[1..])
                .fold(true, |is_rising, (a, b)| is_rising & (a.index() < b.index()))
        {
            return false;
        }
        stamps.latest = stamps.latest.checked_add(1).unwrap_or_else(|| {
            stamps.by_object.clear();
            1
        });
        let cells = |is_stored| {
            all.iter().filter(move |captured| (captured.stored != 0) == is_stored).map(|it| &it.cells)
        };
        for cells in cells(true) {
            for cell in cells {
                if stamps.by_object.len() <= cell.index() {
                    stamps.by_object.resize(cell.index() + 1, 0);
                }
                if std::mem::replace(&mut stamps.by_object[cell.index()], stamps.latest) == stamps.latest {
                    return true;
                }
            }
        }
        cells(false)
            .any(|cells| cells.iter().any(|cell| stamps.by_object.get(cell.index()) == Some(&stamps.latest)))
    }

    /// Makes the stores of some lanes that returned.
    pub fn commit(&self, heap: &mut Heap, lanes: Mask) {
        for Captured { values, cells, stored } in &self.all[..self.count] {
            values.scatter(
                stored & lanes,
                #[inline(always)]
                |lane, value| heap.set_cell(cells[lane], value),
            );
        }
    }
}
