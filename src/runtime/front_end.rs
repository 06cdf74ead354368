//! What the command line needs of a runtime beyond its public API.
//!
//! These needs are too particular to promise to every host. Each is kept narrow, so that a command still knows
//! nothing of how a scene, a heap or a journal is laid out.

use std::time::Duration;

use super::ProgramHandle;
use super::prelude::*;
use super::programs::Returned;
pub(crate) use crate::lang::heap::format_number;
use crate::lang::profiler::Account;
use crate::lang::value::Value as ScriptValue;
pub(crate) use crate::schedule::{MAX_RATE, MAX_SEED, Tick, seconds, ticks};

impl Returned {
    pub fn is_nil(self) -> bool {
        matches!(self.0, ScriptValue::Nil)
    }
}

impl ProgramHandle {
    /// Whether it is among the first so many programs that its runtime has made.
    pub(crate) fn is_among_first(self, count: u32) -> bool {
        self.0.serial <= count
    }
}

/// What a profile's time was spent on.
pub(crate) enum Spender {
    Stage(&'static str),
    Form(Place),
}

impl MotionRuntime {
    /// Times each form and each stage of a step from now on.
    pub(crate) fn start_profile(&mut self) {
        self.scratch.vm.profiler = Some(Box::default());
    }

    /// Ends the profile, and gives its times, the longest first.
    pub(crate) fn finish_profile(&mut self) -> Vec<(Spender, Duration)> {
        let totals = self.scratch.vm.profiler.take().unwrap_or_default().totals;
        let entry = |(account, (time, source)): (Account, (Duration, Option<Arc<Source>>))| match account {
            Account::Stage(name) => Some((Spender::Stage(name), time)),
            Account::Form(span) => Some((Spender::Form(Place::in_source(source?, span)), time)),
        };
        let mut times: Vec<_> = totals.into_iter().filter_map(entry).collect();
        times.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
        times
    }

    /// The scene time on the integer clock, for comparisons that must be exact.
    pub(crate) fn time_in_ticks(&self) -> Tick {
        self.scene.clock().start
    }

    /// Sets the run's [length](Self::length), whatever scripts say.
    pub(crate) fn override_length(&mut self, seconds: Option<f64>) {
        self.scene.overrides_mut().length = seconds;
    }

    /// The time of the last row of the table of inputs that is playing.
    pub(crate) fn input_table_end(&self) -> f64 {
        seconds(self.scene.inputs().end())
    }

    /// Starts the forms of a text as one program. What they define is global.
    pub(crate) fn start_sequence(&mut self, name: &str, text: &str) -> Result<Vec<ProgramHandle>, Error> {
        self.start_forms(name, text, &Mode::Sequence, Owner::HOST, None)
    }

    /// A value cut short, as errors show it.
    pub(crate) fn brief(&self, value: Returned) -> String {
        self.heap.brief(value.0)
    }

    pub(crate) fn programs_made(&self) -> u32 {
        self.scene.schedule().programs_made
    }

    /// Whether the next report will hold an error.
    pub(crate) fn has_failed(&self) -> bool {
        !self.pending.errors.is_empty()
    }

    /// Whether the host wants whatever is running to stop.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.heap.meter.poll_interrupt().is_err()
    }

    /// Whether a `param` has been given a value from outside.
    pub(crate) fn is_param_set(&self, name: &str) -> bool {
        self.scene.variables().params.contains_key(name)
    }

    pub(crate) fn is_seed_set(&self) -> bool {
        self.scene.overrides().seed.is_some()
    }

    /// The sources and files that the run has read or asked for.
    pub(crate) fn files_read(&self) -> impl Iterator<Item = &str> {
        self.journal.entries().flat_map(|entry| entry.edit.file_names())
    }

    /// Begins to replay a take in an empty scene. Unlike `load_take`, it trusts the take's limits, and the caller
    /// says when it ends.
    pub(crate) fn begin_replay(&mut self, take: &Take) {
        self.journal = Journal::default();
        self.replay_edits(&take.journal);
    }

    /// The next step of that replay.
    pub(crate) fn step_replay(&mut self, take: &Take) -> super::Report {
        self.replay_step(&take.journal)
    }

    /// Whether that replay has yet to take a step that halts at this very time.
    pub(crate) fn is_replay_due(&self, take: &Take) -> bool {
        self.has_edits_due(&take.journal)
    }

    /// Leaves some edits out of the journal, which during a replay must stay a prefix of the take's.
    pub(crate) fn unrecorded<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let journal = self.journal.clone();
        let result = edit(self);
        self.journal = journal;
        result
    }
}

impl Take {
    /// Ends it no later than this. The hash of a take that is cut short is not known.
    pub(crate) fn truncate(&mut self, end: Tick) {
        if self.length > end {
            (self.length, self.hash) = (end, None);
        }
    }

    pub(crate) fn end(&self) -> Tick {
        self.length
    }

    /// The release that wrote it, unless that is this one or the take does not say.
    pub(crate) fn other_release(&self) -> Option<&str> {
        self.other_release.as_deref()
    }

    /// The limits that its run was given.
    pub(crate) fn limits(&self) -> impl Iterator<Item = crate::Limits> {
        self.journal.entries().filter_map(|entry| match &*entry.edit {
            Edit::Limits(limits) => Some(limits.0),
            _ => None,
        })
    }

    /// Whether its run would have ended if a script had failed to start.
    pub(crate) fn must_start(&self) -> bool {
        let mut opening = self.journal.entries().filter(|entry| entry.time == 0);
        opening.any(|entry| matches!(*entry.edit, Edit::Load { keep_going: false, .. }))
    }
}
