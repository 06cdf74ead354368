//! The state of words that remember, such as `pid`, `smooth` and `once`.
//!
//! State is kept by call site and chain of calls, as hooks are in a user-interface library, so a script needs no
//! variable for it. It is freed with the action, scope or sensor that made the call.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ActionId;
use crate::lang::value::Value;
use crate::physics::Key;
use crate::schedule::ScopeId;

/// What owns a call's state, and frees it when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum StateOwner {
    Action(ActionId),
    Scope(ScopeId),
    Sensor(Key),
}

/// The state of one call to a word with memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallState {
    pub time: f64,
    pub step: f64,
    pub input: Vec<f64>,
    pub state: Vec<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemoryCell {
    pub once: Option<Value>,
    pub remembered: Option<CallState>,
}

/// A place in the code, reached through one chain of calls. In a loop it is reached several times in each
/// reading, and each time has a cell of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct CallSiteState {
    cells: Vec<MemoryCell>,
    reading: u64,
    times_reached: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memories {
    sites: BTreeMap<StateOwner, FxHashMap<u64, CallSiteState>>,
    cell_count: usize,
}

impl Memories {
    /// The next cell of a call site. `reading` tells one evaluation of the owner's code from the next.
    pub fn next_cell(&mut self, owner: StateOwner, site: u64, reading: u64) -> &mut MemoryCell {
        let site = self.sites.entry(owner).or_default().entry(site).or_default();
        if std::mem::replace(&mut site.reading, reading) != reading {
            site.times_reached = 0;
        }
        site.times_reached += 1;
        if site.cells.len() < site.times_reached {
            site.cells.push(MemoryCell::default());
            self.cell_count += 1;
        }
        &mut site.cells[site.times_reached - 1]
    }

    /// The cell that a site was given last.
    pub fn last_cell(&mut self, owner: StateOwner, site: u64) -> Option<&mut MemoryCell> {
        let site = self.sites.get_mut(&owner)?.get_mut(&site)?;
        site.cells.get_mut(site.times_reached.checked_sub(1)?)
    }

    #[inline]
    pub fn forget(&mut self, owner: StateOwner) {
        if self.cell_count > 0
            && let Some(sites) = self.sites.remove(&owner)
        {
            self.cell_count -= sites.values().map(|site| site.cells.len()).sum::<usize>();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.cell_count * size_of::<MemoryCell>()
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        let cells = self.sites.values().flat_map(|sites| sites.values()).flat_map(|site| &site.cells);
        cells.filter_map(|cell| cell.once).for_each(keep);
    }
}
