//! The state of a call site whose calls give a `:key`.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::MemoryCell;
use crate::schedule::{Tick, ticks};

/// A key is forgotten once its site has been called without it for longer than this, in seconds.
const MAX_UNUSED: f64 = 1.0;

/// The last reading in which something was used, and the times of that and of the use before.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct LastUse {
    reading: Option<u64>,
    time: Tick,
    time_before: Tick,
}

impl LastUse {
    fn new(time: Tick) -> Self {
        Self { reading: None, time, time_before: time }
    }

    /// Gives whether it is the first use in this reading.
    fn note(&mut self, reading: u64, time: Tick) -> bool {
        let is_first = self.reading != Some(reading);
        if is_first {
            *self = Self { reading: Some(reading), time, time_before: self.time };
        }
        is_first
    }

    /// Gives whether there was a use to undo.
    fn rewind(&mut self, reading: u64) -> bool {
        let was_used = self.reading == Some(reading);
        if was_used {
            *self = Self::new(self.time_before);
        }
        was_used
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KeyedSite {
    pub site: u64,
    last_use: LastUse,
    /// By the hash of the key.
    cells: FxHashMap<u64, (LastUse, MemoryCell)>,
    /// How many the last sweep left. The next comes when they have doubled, so that sweeps cost little for each key.
    swept_to: usize,
}

impl KeyedSite {
    pub fn new(site: u64, time: Tick) -> Self {
        Self { site, last_use: LastUse::new(time), cells: FxHashMap::default(), swept_to: 0 }
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// A key's cell, unless this reading has had it already. `count` follows the number of cells.
    pub fn cell(&mut self, key: u64, reading: u64, time: Tick, count: &mut usize) -> Option<&mut MemoryCell> {
        let is_first = self.last_use.note(reading, time);
        // Only earlier readings count, since this one may yet be undone.
        let oldest = self.last_use.time_before.saturating_sub(ticks(MAX_UNUSED));
        if is_first && self.cells.len() > 2 * self.swept_to {
            *count -= self.cells.len();
            self.cells.retain(|_, (last_use, _)| last_use.time >= oldest);
            self.swept_to = self.cells.len();
            *count += self.swept_to;
        }
        let (last_use, cell) = self.cells.entry(key).or_insert_with(|| {
            *count += 1;
            (LastUse::new(time), MemoryCell::default())
        });
        if last_use.time < oldest {
            *cell = MemoryCell::default();
        }
        last_use.note(reading, time).then(|| cell.flipped())
    }

    pub fn rewind(&mut self, reading: u64) {
        if self.last_use.rewind(reading) {
            for (last_use, cell) in self.cells.values_mut() {
                if last_use.rewind(reading) {
                    cell.flipped();
                }
            }
        }
    }
}
