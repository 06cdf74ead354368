//! Seeking in time. A runtime restores the nearest earlier snapshot, and replays its journal from there. What was
//! run beyond that point is kept as its *future*: later steps repeat it, until a new edit makes it invalid.

use super::snapshots::Snapshots;
use super::take::least_limits;
use crate::runtime::prelude::*;

const NEEDS_JOURNAL: &str =
    "it needs a run with no `HostWorld`, no `ForceTarget` and no call to `stop_journal`";

/// No part of a scene's state. A clone of a runtime shares it, and copies none of it.
#[derive(Clone, Default)]
pub(in crate::runtime) struct History {
    snapshots: Snapshots,
    future: Option<Future>,
}

/// What was run beyond the step that a seek has gone back to.
#[derive(Clone)]
struct Future {
    journal: Arc<Journal>,
    /// The latest step that was reached.
    end: u64,
    /// The length of the runtime's own journal after its last repeated step. If that has grown, a new edit was made.
    followed: usize,
}

impl MotionRuntime {
    /// Keeps snapshots within about this many bytes, which make [`seek`](Self::seek) quick. They are dense
    /// over the last minute, and the earliest is kept whatever its size. With 0, the default, none are kept.
    pub fn keep_history(&mut self, bytes: usize) {
        let (clock, end) = (self.scene.clock(), self.last_step());
        self.history.snapshots.set_budget(bytes, &clock, end);
    }

    /// Goes to the step nearest to a time, exactly as it was, with the programs and with the edits made at
    /// that step. What scripts print and send on the way is dropped.
    ///
    /// Steps from there repeat what was run, with the later edits and inputs, until a new edit drops that
    /// future. Beyond the latest step reached it runs as [`step`](Self::step) does, up to a `halt`, and what
    /// happens there is in the next report.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.keep_history(64 << 20);
    /// rt.set_source("scene", r#"(body "Ball" (ball 0.1))"#)?;
    /// rt.seek(2.0)?;
    /// let later = rt.state_hash();
    /// rt.seek(0.5)?;
    /// rt.seek(2.0)?;
    /// assert_eq!(rt.state_hash(), later);
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the time is negative or not finite, the journal has been [stopped](Self::stop_journal), or a
    /// [`HostWorld`](crate::HostWorld) or a [`ForceTarget`](crate::ForceTarget) has had a part in the run. Nothing
    /// has changed then.
    pub fn seek(&mut self, seconds: f64) -> Result<(), Error> {
        if !(seconds.is_finite() && seconds >= 0.0) {
            return Err(Error::new(
                format!("cannot seek to {seconds} s"),
                "give a finite time of zero or more",
            ));
        }
        if !self.is_journalled() {
            return Err(Error::new("cannot seek in a run that has no journal", NEEDS_JOURNAL));
        }
        let step = self.nearest_step(seconds);
        self.revisit(step.min(self.last_step()));
        while self.step_count() < step && !self.scene.is_halted() {
            self.receive_commands();
            self.take_next_step();
        }
        Ok(())
    }

    /// Replaces the scene with the start of a take. Steps and [seeks](Self::seek) then repeat its run, until an edit
    /// drops the rest. It reads no file, and runs within this runtime's limits, whatever it asks for.
    ///
    /// # Errors
    /// If this runtime cannot seek. Nothing has changed then.
    pub fn load_take(&mut self, take: &Take) -> Result<(), Error> {
        if !self.is_journalled() {
            return Err(Error::new("cannot replay a take in a run that has no journal", NEEDS_JOURNAL));
        }
        let journal = Arc::new(take.with_limits(|asked| least_limits(asked, self.limits())).journal);
        let mut start = self.blank();
        start.replay_edits(&journal);
        self.switch_to(start);
        self.follow(Future { journal, end: self.nearest_step(seconds(take.length)), followed: 0 });
        Ok(())
    }

    pub(crate) fn nearest_step(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.scene.clock().rate())).round() as u64
    }

    /// The latest step reached, in a future that still stands.
    pub(crate) fn last_step(&self) -> u64 {
        self.future().map_or(self.step_count(), |future| future.end)
    }

    /// Whether steps will repeat what was run before a seek.
    pub(crate) fn has_future(&self) -> bool {
        self.future().is_some()
    }

    /// A clone without the snapshots and the future, which it would otherwise keep in memory.
    pub(in crate::runtime) fn without_history(&self) -> Self {
        Self { history: History::default(), ..self.clone() }
    }

    /// Takes the next step, new or repeated, and leaves its report pending.
    pub(in crate::runtime) fn take_next_step(&mut self) {
        self.drop_outdated_future();
        self.keep_snapshot();
        match self.history.future.clone() {
            Some(future) => {
                self.repeat_step(&future.journal);
                self.follow(future);
            }
            None => self.run_step(),
        }
    }

    fn revisit(&mut self, step: u64) {
        self.drop_outdated_future();
        let now = self.step_count();
        if step == now {
            return;
        }
        let whole = || Future { journal: Arc::new(self.journal.clone()), end: now, followed: 0 };
        let future = self.history.future.clone().unwrap_or_else(whole);
        let unreported =
            (std::mem::take(&mut self.pending), std::mem::take(&mut self.scene.outbox_mut().output));
        if step < now || self.history.snapshots.step_before(step) > Some(now) {
            self.go_back_to(self.history.snapshots.before(step).unwrap_or_default());
        }
        // Snapshots that were thinned out are made again on the way, as the next seek is likely to be near.
        loop {
            let next = step.min(Snapshots::next_step(&self.scene.clock()));
            self.replay(&future.journal, next);
            self.follow(future.clone());
            if next == step {
                break;
            }
            self.keep_snapshot();
        }
        (self.pending, self.scene.outbox_mut().output) = unreported;
    }

    /// Undoes what has been done in this step since the runtime's journal was `journal`. Its errors and output
    /// are still reported.
    pub(in crate::runtime) fn revert_to(&mut self, journal: &Journal) {
        let step = self.step_count();
        let unreported =
            (std::mem::take(&mut self.pending), std::mem::take(&mut self.scene.outbox_mut().output));
        self.go_back_to(self.history.snapshots.before(step).unwrap_or_default());
        self.replay(journal, step);
        (self.pending, self.scene.outbox_mut().output) = unreported;
    }

    fn go_back_to(&mut self, mut past: Self) {
        past.loaded.dictionary = self.loaded.dictionary.clone();
        past.history = std::mem::take(&mut self.history);
        self.hand_over_to(past);
    }

    /// Replaces this runtime with one from another run, and keeps history within the same budget.
    pub(in crate::runtime) fn switch_to(&mut self, mut other: Self) {
        other.keep_history(self.history.snapshots.budget());
        if self.journal.is_off() {
            other.stop_journal();
        }
        self.hand_over_to(other);
        self.wake_sinks();
        self.reclaim_link();
    }

    /// Replaces this runtime, but keeps the host's loader, transport and additions, which no journal holds.
    fn hand_over_to(&mut self, other: Self) {
        let present = std::mem::replace(self, other);
        self.heap.meter.interrupt = present.heap.meter.interrupt;
        self.scene.overrides_mut().length = present.scene.overrides().length;
        (self.frames, self.port) = (present.frames.restarted(), present.port);
        (self.loader, self.additions) = (present.loader, present.additions);
    }

    fn future(&self) -> Option<&Future> {
        self.history.future.as_ref().filter(|future| future.followed == self.journal.len())
    }

    fn follow(&mut self, future: Future) {
        let is_ahead = self.step_count() < future.end;
        self.history.future = is_ahead.then(|| Future { followed: self.journal.len(), ..future });
    }

    fn drop_outdated_future(&mut self) {
        if self.history.future.is_some() && !self.has_future() {
            self.history.future = None;
            self.history.snapshots.drop_after(self.step_count());
        }
    }

    fn keep_snapshot(&mut self) {
        if self.history.snapshots.wants(&self.scene.clock()) && self.is_journalled() {
            let (snapshot, end) = (self.without_history(), self.last_step());
            self.history.snapshots.add(snapshot, end);
        }
    }
}
