//! What a host learns from a step.

use super::api::SentEvents;
use super::{Event, Problem};

/// What scripts have done since the last report.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) errors: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
    pub(crate) events: SentEvents,
    pub(crate) output: String,
    pub(crate) has_halted: bool,
    #[cfg(feature = "viewer")]
    pub(crate) has_reached_breakpoint: bool,
}

impl Report {
    /// The errors that nothing caught. Each has ended its program, and no other.
    pub fn errors(&self) -> &[Problem] {
        &self.errors
    }

    /// Warnings, whether found at load or while running.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// What scripts have printed.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// The events that scripts have sent with `emit`, in order.
    pub fn events(&self) -> &[Event] {
        self.events.all()
    }

    /// Whether a script has called `halt`, which stops every program.
    pub fn has_halted(&self) -> bool {
        self.has_halted
    }

    pub(crate) fn add(&mut self, problem: Problem) {
        if problem.is_warning { &mut self.warnings } else { &mut self.errors }.push(problem);
    }
}
