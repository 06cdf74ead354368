//! What the closures of a batch have captured. A `var` is a column like any other while the batch runs, and what is
//! stored in it reaches its cell only when the lane is committed.

use std::hint::cold_path;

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

#[derive(Debug, Default)]
pub struct Captures {
    all: Vec<Captured>,
    count: usize,
    /// For each object of the heap, the last batch that stored in it.
    stamps: Vec<u16>,
    stamp: u16,
}

impl Captures {
    /// Reads the `count` captures of each of some closures of one function.
    #[inline(never)]
    pub fn gather(&mut self, heap: &Heap, closures: impl ExactSizeIterator<Item = Ref>, count: usize) {
        self.count = count;
        if count == 0 {
            return;
        }
        if self.all.len() < count {
            self.all.resize_with(count, || Captured {
                values: Column::default(),
                cells: Vec::new(),
                stored: 0,
            });
        }
        let mut rows: [&[Value]; LANES] = [&[]; LANES];
        let rows = &mut rows[..closures.len()];
        rows.iter_mut().zip(closures).for_each(|(row, slots)| *row = heap.slots(slots));
        for (index, Captured { values, cells, stored }) in self.all[..count].iter_mut().enumerate() {
            *stored = 0;
            cells.clear();
            if let Value::Variable(Variable::Cell(first)) = rows[0][index] {
                let cell = |row: &&[Value]| {
                    if let Value::Variable(Variable::Cell(cell)) = row[index] {
                        cell
                    } else {
                        cold_path();
                        first
                    }
                };
                cells.extend(rows.iter().map(cell));
                values.gather(cells.iter().map(|cell| heap.cell(*cell)));
            } else {
                values.gather(rows.iter().map(|row| &row[index]));
            }
        }
    }

    pub fn values(&self, index: u32) -> &Column {
        &self.all[index as usize].values
    }

    /// The column to store in.
    pub fn store(&mut self, index: u32, lanes: Mask) -> &mut Column {
        let captured = &mut self.all[index as usize];
        captured.stored |= lanes;
        &mut captured.values
    }

    /// Whether a cell that has been stored in is captured twice. One lane would then have had to see another's store.
    pub fn are_aliased(&mut self) -> bool {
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
        self.stamp = self.stamp.checked_add(1).unwrap_or_else(|| {
            self.stamps.clear();
            1
        });
        let cells = |is_stored| {
            all.iter().filter(move |captured| (captured.stored != 0) == is_stored).map(|it| &it.cells)
        };
        for cells in cells(true) {
            for cell in cells {
                if self.stamps.len() <= cell.index() {
                    self.stamps.resize(cell.index() + 1, 0);
                }
                if std::mem::replace(&mut self.stamps[cell.index()], self.stamp) == self.stamp {
                    return true;
                }
            }
        }
        cells(false).any(|cells| cells.iter().any(|cell| self.stamps.get(cell.index()) == Some(&self.stamp)))
    }

    /// Writes these lanes' stores to their cells.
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
