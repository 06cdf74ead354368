//! `:reset`: building the scene again at time 0.

use super::Outcome;
use super::programs::ProgramNumbers;
use super::session::Repl;
use crate::cli::interrupt;
use crate::cli::setup::HISTORY;
use crate::runtime::Error;

impl Repl<'_> {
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
        self.tell_of_scene("back at 0 s");
        Ok(())
    }
}
