//! The agenda: a trampoline for the work that remains at one instant.
//!
//! Starting or ending one task often means running others first. Each such step is a job on a stack, so
//! that the Rust stack stays flat however deep the script goes, and the collector can see every value.

use serde::{Deserialize, Serialize};

use super::{Launch, ProgramId, ProgramRef, ResumeToken, ScopeRef};
use crate::lang::fault::Fault;
use crate::lang::value::{Closure, Value};
use crate::physics::BodyId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Job {
    Resume(ResumeToken, Value),
    Launch(Box<Launch>),
    /// Starts a spawned program, which ends with its target if it is bound.
    Spawn {
        program: ProgramRef,
        code: Closure,
        target: Option<BodyId>,
        is_bound: bool,
    },
    /// Starts this branch of a `par` or `race`, and then the rest.
    Branch(ScopeRef, u32),
    /// Starts the forms of a standing form, with the event if there is one.
    Pass(ScopeRef, Option<Value>),
    /// Takes an angle window to this cell, through all the cells between.
    Cross(ScopeRef, i64),
    /// Cancels a scope, which ends with `nil`.
    Cancel(ScopeRef),
    Close(Closing),
}

/// A scope that has been removed, but whose cleanups have yet to run and whose outcome has yet to be delivered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Closing {
    /// The next to run is last.
    pub cleanups: Vec<Cleanup>,
    pub outcome: Result<Value, Unwind>,
    pub then: OnExit,
}

/// The forms of a `defer` or a `finally`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cleanup {
    pub code: Closure,
    /// `None` once it has outlived its program.
    pub program: Option<ProgramId>,
    pub target: Option<BodyId>,
}

/// Who receives a scope's value or error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum OnExit {
    /// The task that was inside it.
    Resume(ResumeToken),
    /// The same task, which also takes an error as its value.
    Catch(ResumeToken),
    /// The `par` or `race` of which it was this branch.
    Join(ScopeRef, u32),
    /// The scope above a pass or a standing form.
    Parent(ScopeRef),
    /// The job below, of whose cleanups it was one.
    Closing,
    /// Whoever asked for the program.
    Program(ProgramRef),
    Nobody,
}

/// An error that is propagating up through the scopes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unwind {
    pub fault: Fault,
    pub target: Option<BodyId>,
    /// Whether it has left the task in which it arose, so that the next task's calls belong in its trace.
    pub has_left_task: bool,
}

impl Closing {
    pub fn fail(&mut self, later: Unwind) {
        self.outcome = Err(match std::mem::replace(&mut self.outcome, Ok(Value::Nil)) {
            Ok(_) => later,
            Err(first) => Unwind { fault: first.fault.followed_by(later.fault), ..later },
        });
    }
}

impl Job {
    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        match self {
            Self::Resume(_, value) | Self::Pass(_, Some(value)) => keep(*value),
            Self::Launch(launch) => launch.trace(keep),
            Self::Spawn { code, .. } => keep(Value::Function(*code)),
            Self::Close(Closing { cleanups, outcome, .. }) => {
                keep(outcome.as_ref().map_or_else(|failure| failure.fault.thrown(), |value| *value));
                cleanups.iter().for_each(|cleanup| keep(Value::Function(cleanup.code)));
            }
            Self::Branch(..) | Self::Pass(_, None) | Self::Cross(..) | Self::Cancel(_) => {}
        }
    }
}
