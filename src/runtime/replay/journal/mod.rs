//! The journal: all that has come into a runtime from outside, so that its run can be made again.
//!
//! A runtime is a function of its journal and of the number of steps taken.
//!
//! **Recording.** An entry point that changes a runtime ends with [`MotionRuntime::note`], once it has
//! succeeded. One that does its work through another entry point notes nothing itself. A new one needs a
//! variant of [`Edit`], and an arm in `apply.rs`. What scripts learn from the loader and from a host's sensors
//! is noted by `external.rs` when it differs from the last time, ahead of the edit or step that learnt it. So are
//! the results of a host's impure words, by `results.rs`.
//!
//! **Replaying.** [`MotionRuntime::replay`] brings a runtime whose journal is a prefix of another, as a
//! snapshot's is, up to a step of that other. Its journal is then that prefix which ends at the step, so going
//! on from there forks the history. [`MotionRuntime::replay_step`] takes one step, and gives its report.
//!
//! **Cost.** A clone shares everything. With a host's world or target nothing could be replayed, so only
//! the edits that still stand are kept: see `setup.rs` and [`MotionRuntime::is_journalled`].

mod apply;
mod data;
mod edit;
mod external;
mod queries;
mod reads;
mod replay;
mod results;
mod setup;
#[cfg(test)]
pub(in crate::runtime) mod tests;

pub(crate) use data::{Data, Number, Text};
pub(crate) use edit::{Edit, Given, InputTable, KeptLimits, LocalsOf, Resolution};
pub(crate) use external::{ExternalReader, FileContent};
pub(crate) use results::{ResultLog, WordError, WordResult};

use crate::runtime::prelude::*;
use crate::schedule::Clock;

/// Entries are kept in shared chunks of this size, so a clone that grows copies at most this many.
const CHUNK: usize = 256;

/// How many texts are remembered for sharing.
const MAX_TEXTS: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The start of the step before which it was made.
    pub time: Tick,
    pub edit: Arc<Edit>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Journal {
    /// Each has `CHUNK` entries.
    full: Arc<Vec<Arc<[Entry]>>>,
    latest: Arc<Vec<Entry>>,
    known: Arc<external::LastRead>,
    reads: Arc<reads::Reads>,
    pub(in crate::runtime) setup: setup::StandingEdits,
    #[serde(skip)]
    texts: Arc<BTreeSet<Arc<str>>>,
    #[serde(skip)]
    results: results::PendingResults,
    is_off: bool,
    /// While set, entry points note nothing, and files and sensors give what was recorded.
    #[serde(skip)]
    is_replaying: bool,
    /// Whether the host is stepping through the replay, and so gets its spin sinks' calls and programs' values again.
    #[serde(skip)]
    is_watched: bool,
}

impl Journal {
    pub fn is_replaying(&self) -> bool {
        self.is_replaying
    }

    pub fn is_off(&self) -> bool {
        self.is_off
    }

    pub fn len(&self) -> usize {
        self.full.len() * CHUNK + self.latest.len()
    }

    pub fn get(&self, index: usize) -> Option<&Entry> {
        match self.full.get(index / CHUNK) {
            Some(chunk) => chunk.get(index % CHUNK),
            None => self.latest.get(index - self.full.len() * CHUNK),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.full.iter().flat_map(|chunk| chunk.iter()).chain(self.latest.iter())
    }

    /// Entries must come in the order of time.
    pub fn push(&mut self, entry: Entry) {
        self.learn(&entry.edit);
        self.results.learn(&entry.edit);
        let latest = Arc::make_mut(&mut self.latest);
        latest.push(entry);
        if latest.len() == CHUNK {
            Arc::make_mut(&mut self.full).push(std::mem::take(latest).into());
        }
    }

    fn learn(&mut self, edit: &Edit) {
        external::LastRead::learn(&mut self.known, edit);
        self.setup.learn(edit);
    }

    /// It cannot be turned on again, since a journal with a gap could not be replayed.
    pub fn turn_off(&mut self) {
        (self.full, self.latest, self.is_off) = (Arc::default(), Arc::default(), true);
    }

    /// A text that is given again and again is kept once.
    pub fn share(&mut self, text: &str) -> Text {
        if let Some(known) = self.texts.get(text) {
            return Text(known.clone());
        }
        if self.texts.len() >= MAX_TEXTS {
            self.texts = Arc::default();
        }
        let text: Arc<str> = text.into();
        Arc::make_mut(&mut self.texts).insert(text.clone());
        Text(text)
    }
}

impl MotionRuntime {
    /// Stops, for good, the record of edits and inputs that otherwise grows for as long as they come. Without it
    /// [`seek`](Self::seek) is an error, and another release [restarts](crate::Restored::Restarted) a saved scene.
    pub fn stop_journal(&mut self) {
        self.journal.turn_off();
        self.history = Default::default();
    }

    /// Whether the journal tells the whole run. It does not once a host's world or target has had a part.
    pub(in crate::runtime) fn is_journalled(&self) -> bool {
        !(self.is_hosted || self.journal.is_off)
    }

    /// Records an edit that has just been made.
    pub(in crate::runtime) fn note(&mut self, edit: impl FnOnce(&mut Journal) -> Edit) {
        let now = self.scene.clock().start;
        self.note_results(now);
        self.note_at(now, edit);
    }

    fn note_at(&mut self, time: Tick, edit: impl FnOnce(&mut Journal) -> Edit) {
        if !self.journal.is_replaying {
            let edit = edit(&mut self.journal);
            match self.is_journalled() {
                true => self.journal.push(Entry { time, edit: Arc::new(edit) }),
                false => self.journal.learn(&edit),
            }
        }
    }

    /// Records what an [`ExternalReader`] has found, in work that began at `time`.
    pub(in crate::runtime) fn note_external(&mut self, time: Tick, findings: external::ExternalChanges) {
        reads::Reads::add(&mut self.journal.reads, findings.reads);
        findings.edits.into_iter().for_each(|edit| self.note_at(time, |_| edit));
    }

    /// Runs one step in the runtime's own world, and leaves its report pending.
    pub(in crate::runtime) fn run_step(&mut self) {
        let Clock { step, start, .. } = self.scene.clock();
        self.scene.outbox_mut().breakpoint = None;
        self.execute(None, |executor| executor.step());
        self.journal.results.forget_recorded();
        self.note_results(start);
        if self.scene.clock().step == step {
            self.note(|_| Edit::HaltedStep {});
        }
    }
}
