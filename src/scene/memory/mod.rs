//! The state of words that remember, such as `pid`, `smooth` and `once`.
//!
//! State is kept by call site and chain of calls, as hooks are in a user-interface library, so a script needs no
//! variable for it. It is freed with the action, scope or sensor that made the call.

mod keyed;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::keyed::KeyedSite;
use super::ActionId;
use crate::lang::fault::{Fault, Result};
use crate::lang::source::Span;
use crate::lang::value::Value;
use crate::lang::wording::counted;
use crate::physics::{Key, push_sparingly};
use crate::schedule::{ScopeId, Tick};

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

    #[inline(always)]
    fn flipped(&mut self) -> &mut Self {
        self.is_flipped = !self.is_flipped;
        self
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

/// A site that calls a word with memory more than once in a reading, with no key. If it then skips a call, each later
/// one gets its neighbour's cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct UnkeyedLoop {
    /// Its index among its owner's.
    site: usize,
    word: String,
    span: Span,
    /// The last reading that has finished, the calls that it made, and those of the one before.
    reading: Option<u64>,
    calls: usize,
    calls_before: usize,
}

/// An owner's first few call sites are searched one by one.
const MAX_SEARCHED: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct OwnerState {
    sites: Vec<CallSiteState>,
    rare: Option<Box<RareState>>,
}

/// What few owners need. It is kept apart so that the others stay small.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct RareState {
    /// The indices of the later sites.
    later: FxHashMap<u64, usize>,
    loops: Vec<UnkeyedLoop>,
    keyed: Vec<KeyedSite>,
}

impl OwnerState {
    #[inline(always)]
    fn find(&self, key: u64) -> Option<usize> {
        let early = self.sites.iter().take(MAX_SEARCHED).position(|site| site.key == key);
        early.or_else(|| self.rare.as_ref()?.later.get(&key).copied())
    }

    #[cold]
    fn add(&mut self, key: u64) -> usize {
        let index = self.sites.len();
        if index >= MAX_SEARCHED {
            self.rare.get_or_insert_default().later.insert(key, index);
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
    loop_count: usize,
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

    #[inline(always)]
    fn state_in(owners: &mut [Vec<OwnerState>; 3], owner: StateOwner) -> &mut OwnerState {
        let (table, index) = owner.place();
        let owners = &mut owners[table];
        if owners.len() <= index {
            owners.resize_with(index + 1, OwnerState::default);
        }
        &mut owners[index]
    }

    /// What the next `once` of a call site has kept.
    pub fn recall(&mut self, owner: StateOwner, site: u64, reading: u64) -> Option<Value> {
        self.next_cell(owner, site, reading, || Ok(None)).ok()?.once
    }

    /// The next cell of a call site. `reading` tells one evaluation of the owner's code from the next. When the site
    /// first turns out to be in a loop, `caller` gives the word and its place, if skipping a call is to be an error.
    #[inline(always)]
    pub fn next_cell(
        &mut self,
        owner: StateOwner,
        site: u64,
        reading: u64,
        caller: impl FnOnce() -> Result<Option<(String, Span)>>,
    ) -> Result<&mut MemoryCell> {
        let state = Self::state_in(&mut self.owners, owner);
        let index = state.find(site).unwrap_or_else(|| state.add(site));
        let site = &mut state.sites[index];
        let reached = if site.reading == reading { site.times_reached } else { 0 };
        if site.cells.len() <= reached {
            std::hint::cold_path();
            if reached == 1
                && let Some((word, span)) = caller()?
            {
                let found = UnkeyedLoop { site: index, word, span, reading: None, calls: 0, calls_before: 0 };
                state.rare.get_or_insert_default().loops.push(found);
                self.loop_count += 1;
            }
            push_sparingly(&mut site.cells, MemoryCell::default());
            self.cell_count += 1;
        }
        (site.reading, site.times_reached) = (reading, reached + 1);
        Ok(site.cells[reached].flipped())
    }

    /// The cell of a call site for the hash of a key, unless this reading has had it already.
    pub fn keyed_cell(
        &mut self,
        owner: StateOwner,
        (site, key): (u64, u64),
        reading: u64,
        time: Tick,
    ) -> Option<&mut MemoryCell> {
        let keyed = &mut Self::state_in(&mut self.owners, owner).rare.get_or_insert_default().keyed;
        let index = keyed.iter().position(|keyed| keyed.site == site).unwrap_or_else(|| {
            push_sparingly(keyed, KeyedSite::new(site, time));
            keyed.len() - 1
        });
        keyed[index].cell(key, reading, time, &mut self.cell_count)
    }

    /// Without any, [`Self::finish_reading`] does nothing.
    #[inline(always)]
    pub fn has_loops(&self) -> bool {
        self.loop_count > 0
    }

    /// Call after a reading of the owner's code. It fails if an unkeyed loop has made fewer calls than in the last
    /// reading, but some.
    #[inline(always)]
    pub fn finish_reading(&mut self, owner: StateOwner, reading: u64) -> Result<()> {
        if self.has_loops() { self.count_calls(owner, reading) } else { Ok(()) }
    }

    #[inline(never)]
    fn count_calls(&mut self, owner: StateOwner, reading: u64) -> Result<()> {
        let Some(OwnerState { sites, rare: Some(rare) }) = self.of(owner) else { return Ok(()) };
        for each in &mut rare.loops {
            let site = &sites[each.site];
            let calls = if site.reading == reading { site.times_reached } else { 0 };
            (each.reading, each.calls, each.calls_before) = (Some(reading), calls, each.calls);
        }
        let short = rare.loops.iter().find(|each| (1..each.calls_before).contains(&each.calls));
        let Some(UnkeyedLoop { word, span, calls, calls_before, .. }) = short else { return Ok(()) };
        let calls = counted(*calls, "call");
        let mut fault = Fault::new(format!(
            "this loop makes {calls} to `{word}`, but made {calls_before} in the step before, so one may get another's memory"
        ));
        fault.span = Some(*span);
        Err(fault.hint(format!("say whose memory each call is, as in `({word} … :key wheel)`")))
    }

    /// The cell that a site was given last.
    pub fn last_cell(&mut self, owner: StateOwner, site: u64) -> Option<&mut MemoryCell> {
        let state = self.of(owner)?;
        let site = state.find(site).map(|index| &mut state.sites[index])?;
        site.cells.get_mut(site.times_reached.checked_sub(1)?)
    }

    /// Undoes a reading of the owner's code, so that it can be made again.
    pub fn rewind(&mut self, owner: StateOwner, reading: u64) {
        let Some(OwnerState { sites, rare }) = self.of(owner) else { return };
        for site in sites.iter_mut().filter(|site| site.reading == reading) {
            let reached = std::mem::take(&mut site.times_reached);
            site.cells[..reached].iter_mut().for_each(|cell| cell.is_flipped = !cell.is_flipped);
        }
        let Some(rare) = rare else { return };
        for each in rare.loops.iter_mut().filter(|each| each.reading == Some(reading)) {
            (each.reading, each.calls) = (None, each.calls_before);
        }
        rare.keyed.iter_mut().for_each(|site| site.rewind(reading));
    }

    #[inline]
    pub fn forget(&mut self, owner: StateOwner) {
        let state = self.of(owner).filter(|state| !state.sites.is_empty() || state.rare.is_some());
        let Some(OwnerState { sites, rare }) = state.map(std::mem::take) else { return };
        self.cell_count -= sites.iter().map(|site| site.cells.len()).sum::<usize>();
        if let Some(rare) = rare {
            self.cell_count -= rare.keyed.iter().map(KeyedSite::cell_count).sum::<usize>();
            self.loop_count -= rare.loops.len();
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
