//! The state of words that remember, such as `pid`, `smooth` and `once`.
//!
//! State is kept by call site and chain of calls, as hooks are in a user-interface library, so a script needs no
//! variable for it. It is freed with the action, scope or sensor that made the call.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ActionId;
use crate::lang::value::Value;
use crate::physics::{Key, push_sparingly};
use crate::schedule::ScopeId;

/// What owns a call's state, and frees it when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StateOwner {
    Action(ActionId),
    Scope(ScopeId),
    Sensor(Key),
}

/// The state of one call to `once` or to a word with memory.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemoryCell {
    pub once: Option<Value>,
    /// Calls write to each in turn, so a speculative one is undone by going back to the other.
    buffers: [Vec<f64>; 2],
    is_flipped: bool,
}

impl MemoryCell {
    /// What the word kept when it was last called, which is nothing at first, and where to write what it keeps now.
    #[inline(always)]
    pub fn before_and_after(&mut self) -> (&[f64], &mut Vec<f64>) {
        let [first, second] = &mut self.buffers;
        if self.is_flipped { (first, second) } else { (second, first) }
    }
}

/// A place in the code, reached through one chain of calls. In a loop it is reached several times in each
/// reading, and each time has a cell of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct CallSiteState {
    key: u64,
    reading: u64,
    times_reached: usize,
    cells: Vec<MemoryCell>,
}

/// An owner's first few call sites are searched one by one.
const MAX_SEARCHED: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct OwnerState {
    sites: Vec<CallSiteState>,
    /// The indices of the later ones.
    later: Option<Box<FxHashMap<u64, usize>>>,
}

impl OwnerState {
    #[inline(always)]
    fn find(&self, key: u64) -> Option<usize> {
        let early = self.sites.iter().take(MAX_SEARCHED).position(|site| site.key == key);
        early.or_else(|| self.later.as_ref()?.get(&key).copied())
    }

    #[cold]
    fn add(&mut self, key: u64) -> usize {
        let index = self.sites.len();
        if index >= MAX_SEARCHED {
            self.later.get_or_insert_default().insert(key, index);
        }
        push_sparingly(
            &mut self.sites,
            CallSiteState { key, reading: 0, times_reached: 0, cells: Vec::new() },
        );
        index
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memories {
    /// For actions, scopes and sensors, by index.
    owners: [Vec<OwnerState>; 3],
    cell_count: usize,
}

impl StateOwner {
    /// Its table, and its index there.
    #[inline(always)]
    fn place(self) -> (usize, usize) {
        match self {
            Self::Action(id) => (0, id.index() as usize),
            Self::Scope(id) => (1, id.index() as usize),
            Self::Sensor((index, _)) => (2, index as usize),
        }
    }
}

impl Memories {
    #[inline(always)]
    fn of(&mut self, owner: StateOwner) -> Option<&mut OwnerState> {
        let (table, index) = owner.place();
        self.owners[table].get_mut(index)
    }

    /// The next cell of a call site. `reading` tells one evaluation of the owner's code from the next.
    #[inline(always)]
    pub fn next_cell(&mut self, owner: StateOwner, site: u64, reading: u64) -> &mut MemoryCell {
        let (table, index) = owner.place();
        let owners = &mut self.owners[table];
        if owners.len() <= index {
            owners.resize_with(index + 1, OwnerState::default);
        }
        let state = &mut owners[index];
        let site = state.find(site).unwrap_or_else(|| state.add(site));
        let site = &mut state.sites[site];
        let reached =
            if std::mem::replace(&mut site.reading, reading) == reading { site.times_reached } else { 0 };
        site.times_reached = reached + 1;
        if site.cells.len() <= reached {
            std::hint::cold_path();
            push_sparingly(&mut site.cells, MemoryCell::default());
            self.cell_count += 1;
        }
        let cell = &mut site.cells[reached];
        cell.is_flipped = !cell.is_flipped;
        cell
    }

    /// The cell that a site was given last.
    pub fn last_cell(&mut self, owner: StateOwner, site: u64) -> Option<&mut MemoryCell> {
        let state = self.of(owner)?;
        let site = state.find(site).map(|index| &mut state.sites[index])?;
        site.cells.get_mut(site.times_reached.checked_sub(1)?)
    }

    /// Undoes a reading of the owner's code, so that it can be made again.
    pub fn rewind(&mut self, owner: StateOwner, reading: u64) {
        for site in self
            .of(owner)
            .into_iter()
            .flat_map(|state| &mut state.sites)
            .filter(|site| site.reading == reading)
        {
            let reached = std::mem::take(&mut site.times_reached);
            site.cells[..reached].iter_mut().for_each(|cell| cell.is_flipped = !cell.is_flipped);
        }
    }

    #[inline]
    pub fn forget(&mut self, owner: StateOwner) {
        if let Some(state) = self.of(owner).filter(|state| !state.sites.is_empty()).map(std::mem::take) {
            self.cell_count -= state.sites.iter().map(|site| site.cells.len()).sum::<usize>();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.cell_count * size_of::<MemoryCell>()
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        let cells = self.owners.iter().flatten().flat_map(|state| &state.sites).flat_map(|site| &site.cells);
        cells.filter_map(|cell| cell.once).for_each(keep);
    }
}
