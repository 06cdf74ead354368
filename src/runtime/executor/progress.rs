//! How far a step has come. It is data, so that a copy made while a task runs can finish the step.

use std::ops::Range;

use crate::lang::value::Name;
use crate::schedule::Turn;

/// A turn is removed from here before it is taken, so that a copy made during it does not take it again.
#[derive(Clone, Debug, Default)]
pub struct StepProgress {
    pub stage: StepStage,
    /// The stage's events, watchers, actions or records that have yet to be visited.
    pub items: Range<usize>,
    /// The timers to ring or the listeners to tell, the next last.
    pub due: Vec<Turn>,
    /// The type of the event that is being delivered.
    pub event: Option<Name>,
    /// The actions that have yet to be checked for the loss of their bodies.
    pub orphans: Range<usize>,
    /// Whether reading the actions has woken a task.
    pub has_woken: bool,
}

/// The parts of a step in which tasks may run, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepStage {
    #[default]
    Between,
    Launches,
    Events,
    Watchers,
    Timers,
    Actions,
    Removals,
    Records,
}
