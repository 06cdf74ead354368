//! `:seek`, `:rewind` and `:reset`, and keeping the session's own records in step with the scene's time.

use super::Outcome;
use super::console::seconds;
use super::programs::ProgramNumbers;
use super::session::Repl;
use crate::cli::interrupt;
use crate::runtime::Error;
use crate::viewer::HISTORY;

/// The counts of programs and of edits so far, kept after a seek into the past. An edit there discards the steps
/// that came later, and the REPL's own lists are then cut back to these counts.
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

    /// The files' programs start again, and typed ones do not.
    pub fn reset(&mut self) -> Outcome {
        let mut runtime = self.setup.runtime()?;
        self.build_log.rebuild(&mut runtime, |outcome, report, is_latest_load| {
            if interrupt::is_set() || interrupt::is_terminated() {
                return Err(Error::new("the reset was interrupted", "the scene is as it was before"));
            }
            if is_latest_load {
                self.console.print(report.output());
            }
            self.console.problems(report.errors());
            outcome.unwrap_or_else(|error| self.console.error(&error));
            Ok(())
        })?;
        runtime.keep_history(HISTORY);
        (self.runtime, self.numbering, self.playback, self.fork) =
            (runtime, ProgramNumbers::default(), None, None);
        self.prompt.resume();
        self.tell_of_scene("back at 0 s");
        self.pause_at_breakpoint();
        Ok(())
    }
}
