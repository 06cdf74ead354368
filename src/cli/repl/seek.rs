//! `:seek` and `:rewind`, and keeping the session's own records in step with the scene's time.

use super::Outcome;
use super::console::seconds;
use super::session::Repl;

/// The counts of programs and of edits at the present, while there is a future. If an edit drops that, the REPL's
/// own lists are cut back to these.
#[derive(Clone, Copy)]
pub struct Fork {
    programs_made: u32,
    edits: usize,
}

impl Repl<'_> {
    /// Beyond the latest step reached this is `:run`.
    pub fn seek(&mut self, time: f64) -> Outcome {
        self.notice_dropped_future();
        let (step, last) = (self.runtime.nearest_step(time), self.runtime.last_step());
        self.runtime.seek(step.min(last) as f64 * self.runtime.dt())?;
        self.playback = None;
        self.follow_future();
        if step > last {
            self.run_steps(step - last);
        } else if step < last {
            let [now, end] = [step, last].map(|step| seconds(step as f64 * self.runtime.dt()));
            self.console
                .note(format!("paused at {now}; the run to {end} repeats, unless you change something"));
        } else {
            self.tell_time();
        }
        Ok(())
    }

    /// Call after a seek, and after each step that repeats an earlier one.
    pub fn follow_future(&mut self) {
        let (programs_made, edits) = (self.runtime.programs_made(), self.runtime.edit_count());
        self.fork = self.runtime.has_future().then_some(Fork { programs_made, edits });
        self.numbering.watch_running(&self.runtime);
    }

    /// Call after an edit. It may have come in the middle of a `:plot`, whose end lay in the future.
    pub fn notice_dropped_future(&mut self) {
        if self.forget_dropped_future() {
            self.runtime.stop_observing();
        }
    }

    /// Forgets the programs and forms of a future that an edit has dropped, and gives whether one has.
    pub fn forget_dropped_future(&mut self) -> bool {
        let Some(fork) = self.fork.take_if(|_| !self.runtime.has_future()) else { return false };
        self.numbering.forget_after(fork.programs_made);
        self.build_log.forget_after(fork.edits);
        self.console.note(format!("what was run after {} is dropped", seconds(self.runtime.time())));
        true
    }
}
