//! Making a recorded run again.

use crate::actuators::run::{Addition, Host};
use crate::runtime::prelude::*;

impl MotionRuntime {
    /// Makes the edits of `journal` that this runtime's own lacks, each at its step, and steps on to `to_step`,
    /// whose edits are made too. The runtime's own journal must be a prefix of `journal`.
    ///
    /// Reports are dropped, neither the loader nor a sensor is asked, and Ctrl-C waits until it is done.
    pub(in crate::runtime) fn replay(&mut self, journal: &Journal, to_step: u64) {
        self.replay_while(journal, |runtime| runtime.scene.clock().step < to_step);
    }

    /// As [`replay`](Self::replay), with a step for as long as `goes_on`.
    pub(in crate::runtime) fn replay_while(&mut self, journal: &Journal, goes_on: impl Fn(&Self) -> bool) {
        let interrupt = std::mem::take(&mut self.heap.meter.interrupt);
        self.replay_edits(journal);
        self.take_report();
        while goes_on(self) || self.has_edits_due(journal) {
            self.replay_step(journal);
        }
        self.heap.meter.interrupt = interrupt;
        self.wake_sinks();
    }

    /// Makes the next step tell each spin sink its speed again, after a jump in time.
    pub(in crate::runtime) fn wake_sinks(&mut self) {
        for sink in self.additions.names(Addition::SpinSink) {
            self.scene.actuators_mut().sink_changed(sink);
        }
    }

    /// Takes one step of a replay, and then makes the edits that came before the next.
    pub(in crate::runtime) fn replay_step(&mut self, journal: &Journal) -> Report {
        self.step_between_edits(journal);
        self.take_report()
    }

    /// The same for a host that is watching: spin sinks are told, and the report is left pending.
    pub(in crate::runtime) fn repeat_step(&mut self, journal: &Journal) {
        self.journal.is_watched = true;
        self.step_between_edits(journal);
        self.journal.is_watched = false;
    }

    fn step_between_edits(&mut self, journal: &Journal) {
        self.replay_edits(journal);
        // A `halt` among those edits had been reported before the step, or the journal would say otherwise.
        let had_halted = self.scene.set_halted(false);
        match self.due(journal) {
            Some(halted_step) => self.replay_entry(halted_step),
            None => self.replaying(Self::run_step),
        }
        self.scene.set_halted(had_halted || self.scene.is_halted());
        self.replay_edits(journal);
    }

    /// Makes the edits that are due, without a step. What comes of them is in the next report.
    pub(in crate::runtime) fn replay_edits(&mut self, journal: &Journal) {
        while let Some(entry) = self.due(journal).filter(|entry| !matches!(*entry.edit, Edit::HaltedStep {}))
        {
            self.replay_entry(entry);
        }
    }

    /// Makes the edits of a setup. Their order is lost, and one may need another: a source a point, or a point a
    /// source's body. So those that fail are tried again for as long as any succeeds.
    pub(in crate::runtime) fn replay_setup(&mut self, setup: &Journal) {
        let (runs, mut left): (Vec<_>, Vec<_>) =
            setup.entries().partition(|entry| matches!(*entry.edit, Edit::Run { .. }));
        let mut tried = 0;
        while left.len() != tried {
            tried = left.len();
            left.retain(|&entry| {
                let made = self.replaying(|runtime| runtime.apply(&entry.edit));
                made.map(|()| self.journal.push(entry.clone())).is_err()
            });
        }
        left.into_iter().chain(runs).for_each(|entry| self.replay_entry(entry));
    }

    /// After `replay_edits` or `replay_step`: whether a step that halts at its start is yet to come at this time.
    pub(in crate::runtime) fn has_edits_due(&self, journal: &Journal) -> bool {
        self.due(journal).is_some()
    }

    fn due<'j>(&self, journal: &'j Journal) -> Option<&'j Entry> {
        journal.get(self.journal.len()).filter(|entry| entry.time <= self.scene.clock().start)
    }

    fn replay_entry(&mut self, entry: &Entry) {
        if let Err(error) = self.replaying(|runtime| runtime.apply(&entry.edit)) {
            // A query's error went to the host that asked, and was none of the run's.
            let is_warning = matches!(*entry.edit, Edit::Eval(_) | Edit::Call { .. });
            for mut problem in error.problems().iter().cloned() {
                problem.is_warning |= is_warning;
                self.pending.add(problem);
            }
        }
        self.journal.push(entry.clone());
    }

    fn replaying<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.journal.is_replaying = true;
        let result = work(self);
        self.journal.is_replaying = false;
        if !self.journal.is_watched {
            self.scene.outbox_mut().finished.clear();
        }
        result
    }
}
