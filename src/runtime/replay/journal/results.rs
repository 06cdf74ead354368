//! The results of a host's impure words.
//!
//! Those of one step or edit are noted together, just ahead of it, and its replay takes them in order. An entry serves
//! only what comes next, so one that is left at the end of a journal, where a seek has forked it, does no harm.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use super::Text;
use crate::lang::args::Args;
use crate::runtime::Value;
use crate::runtime::prelude::*;

/// A word's name, and what came of one call.
pub(crate) type WordResult = (Text, WordOutcome);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum WordOutcome {
    Value(Data),
    Error(WordError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WordError {
    pub message: String,
    pub hint: Option<String>,
    /// The index of the argument that is to blame, if one is.
    pub argument: Option<usize>,
}

impl WordError {
    pub fn to_fault(&self, args: &Args) -> Fault {
        let mut fault = Fault::new(self.message.clone());
        fault.hint.clone_from(&self.hint);
        match self.argument.and_then(|index| args.optional(index)) {
            Some(arg) => arg.blame(fault),
            None => fault,
        }
    }
}

/// The results that belong to the step or edit in progress. Each pair has those of scripts and then those of added
/// records, which a take leaves out.
#[derive(Clone, Debug, Default)]
pub struct PendingResults {
    unnoted: [Vec<WordResult>; 2],
    /// For a replay: the entries that hold them, and how many it has taken.
    recorded: [Option<Arc<Edit>>; 2],
    taken: [usize; 2],
    /// Whether words are called even in a replay, since it only sets a scene up again.
    pub(super) is_live: bool,
}

impl PendingResults {
    /// Call with each entry that joins the journal.
    pub(super) fn learn(&mut self, edit: &Arc<Edit>) {
        let index = match **edit {
            Edit::Results(_) => 0,
            Edit::ObservedResults(_) => 1,
            _ => return self.forget_recorded(),
        };
        (self.recorded[index], self.taken[index]) = (Some(edit.clone()), 0);
    }

    pub(super) fn forget_recorded(&mut self) {
        self.recorded = [None, None];
    }

    /// Call after work that leaves no entry in the journal.
    pub(super) fn forget_unnoted(&mut self) {
        self.unnoted = Default::default();
    }
}

/// Stands between scripts and the host's impure words for one run of the executor.
pub struct ResultLog<'a> {
    journal: &'a Journal,
    is_kept: bool,
    new: RefCell<[Vec<WordResult>; 2]>,
    taken: [Cell<usize>; 2],
}

/// What a [`ResultLog`] has added and taken.
pub struct LoggedResults([Vec<WordResult>; 2], [usize; 2]);

impl<'a> ResultLog<'a> {
    pub(in crate::runtime) fn new(journal: &'a Journal, is_kept: bool) -> Self {
        Self { journal, is_kept, new: RefCell::default(), taken: journal.results.taken.map(Cell::new) }
    }

    /// What `call` gives, or in a replay what it gave.
    pub(in crate::runtime) fn result(
        &self,
        word: &Text,
        is_observed: bool,
        args: &Args,
        call: impl FnOnce() -> Result<Value, WordError>,
    ) -> Result<Cow<'a, Value>, Fault> {
        let index = usize::from(is_observed);
        if self.journal.is_replaying && !self.journal.results.is_live {
            return self.recorded(word, index, args).map(Cow::Borrowed);
        }
        let result = call();
        if self.is_kept && !self.journal.is_replaying {
            let outcome = result.clone().map(Data).map_or_else(WordOutcome::Error, WordOutcome::Value);
            self.new.borrow_mut()[index].push((word.clone(), outcome));
        }
        result.map(Cow::Owned).map_err(|error| error.to_fault(args))
    }

    fn recorded(&self, word: &str, index: usize, args: &Args) -> Result<&'a Value, Fault> {
        let next = match self.journal.results.recorded[index].as_deref() {
            Some(Edit::Results(all) | Edit::ObservedResults(all)) => all.get(self.taken[index].get()),
            _ => None,
        };
        let Some((_, outcome)) = next.filter(|(name, _)| **name == *word) else {
            return Err(Fault::new(format!("the recorded run did not call `{word}` here"))
                .hint("a replay takes the results of a host's words from the run, which went otherwise"));
        };
        self.taken[index].update(|taken| taken + 1);
        match outcome {
            WordOutcome::Value(Data(value)) => Ok(value),
            WordOutcome::Error(error) => Err(error.to_fault(args)),
        }
    }

    pub(in crate::runtime) fn finish(self) -> LoggedResults {
        LoggedResults(self.new.into_inner(), self.taken.map(Cell::into_inner))
    }
}

impl MotionRuntime {
    pub(in crate::runtime) fn keep_results(&mut self, LoggedResults(new, taken): LoggedResults) {
        let pending = &mut self.journal.results;
        pending.taken = taken;
        pending.unnoted.iter_mut().zip(new).for_each(|(unnoted, new)| unnoted.extend(new));
    }

    /// Records the results of the work that began at `time`.
    pub(super) fn note_results(&mut self, time: Tick) {
        let [of_scripts, of_records] = std::mem::take(&mut self.journal.results.unnoted);
        if !of_scripts.is_empty() {
            self.note_at(time, |_| Edit::Results(of_scripts.into()));
        }
        if !of_records.is_empty() {
            self.note_at(time, |_| Edit::ObservedResults(of_records.into()));
        }
    }
}
