//! Scopes and tasks: the tree behind structured concurrency.
//!
//! Each program is one tree of scopes. A task is a path in it: it begins at a scope of its own, and each
//! waiting form that it is inside is a child of the one before. Branches and passes are child tasks of the form
//! that started them. So cancellation, which the manual calls cutting, is the removal of a subtree.

use serde::{Deserialize, Serialize};

use super::{AngleWindow, Id, Listener, ProgramId, Tick};
use crate::lang::units::Dimension;
use crate::lang::value::{Closure, Ref, Value};
use crate::lang::vm::{Fiber, ResumePoint};
use crate::physics::BodyId;

pub type ScopeId = Id<Scope>;
pub type TaskId = Id<Task>;

/// A generational reference to a scope, which may have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScopeRef {
    pub serial: u64,
    pub id: ScopeId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub serial: u64,
    pub started: Tick,
    pub program: ProgramId,
    pub target: Option<BodyId>,
    /// The task that began here or is inside.
    pub task: Option<TaskId>,
    /// Where that task resumes when this scope ends.
    pub resume_point: ResumePoint,
    pub parent: Option<ScopeId>,
    pub(super) last_child: Option<ScopeId>,
    pub(super) earlier: Option<ScopeId>,
    pub(super) later: Option<ScopeId>,
    /// The scene keeps the actions, and links each to the one before.
    pub last_action: Option<Id<()>>,
    /// Whether an action has started here since the last waiting form.
    pub has_trailing_action: bool,
    /// Whether its forms are done, and it lasts only for the sake of its actions.
    pub is_holding: bool,
    /// Whether it ends when its target is removed.
    pub(super) is_bound: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ScopeKind {
    // A task begins in each of these.
    Program,
    Branch(u32),
    Pass(Pass),
    Cleanup,

    // A task waits in these.
    Seq,
    /// `wait` or `during`, with its deadline.
    Timed(Tick),
    NextStep,
    Until(Closure),
    WaitFor(Box<Listener>),
    Join(Box<Join>),

    // These are not scopes to the user: actions inside them belong to the scope outside.
    Bind,
    Catch,
    Finally(Closure),

    // These are siblings of the task that made them.
    Defer(Closure),
    StandingForm(Box<StandingForm>),
}

/// A pass is one run of a standing form's body. This says what becomes of it when its forms are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pass {
    /// It ends, unless an action trails.
    Ends,
    /// It lasts until it is cancelled.
    Lasts,
    /// It lasts until the next step. It repeats its `each-step`'s forms, which spares a batch a cache miss.
    OneStep(Closure),
}

/// The fork-join state of a `par` or `race`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Join {
    /// Each branch's function, and then its value.
    pub branches: Vec<Value>,
    pub unfinished: usize,
    pub is_race: bool,
}

/// A handler that returns at once, and then runs on its trigger for as long as its scope lasts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StandingForm {
    EachStep(Closure),
    Every {
        forms: Closure,
        period: Tick,
    },
    Whenever {
        forms: Closure,
        test: Closure,
    },
    OverAngle {
        forms: Closure,
        window: AngleWindow,
    },
    On {
        forms: Closure,
        listener: Listener,
        busy: OverlapPolicy,
    },
    /// A function that is called in each step, and fails if it must.
    Always(Closure),
    Record {
        name: Ref,
        expr: Closure,
        dimension: Option<Dimension>,
        value: Value,
    },
}

/// What `on` does with an event while a pass is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OverlapPolicy {
    Overlap,
    Ignore,
    Restart,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub fiber: Fiber,
    pub innermost: ScopeId,
    /// Changes whenever the task is unwound or waits anew, which invalidates any job that would have resumed it.
    pub token: u64,
    pub permissions: Permissions,
    pub has_waited: bool,
}

/// Resumes a task, unless the wait that it was issued for has been cancelled.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResumeToken {
    pub task: TaskId,
    pub number: u64,
}

/// What the running code may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Permissions {
    #[default]
    Anything,
    /// In the `each-step` with this scope: anything but wait.
    OneStep(ScopeId),
    /// In `defer` or `finally`: only what takes no time.
    Instants,
    /// In an action's arguments, a test or a record: only read.
    Reading,
}

impl Scope {
    #[inline(always)]
    pub fn last_child(&self) -> Option<ScopeId> {
        self.last_child
    }

    #[inline(always)]
    pub fn has_children(&self) -> bool {
        self.last_child.is_some()
    }

    /// The body with which it ends.
    pub fn bound_body(&self) -> Option<BodyId> {
        self.target.filter(|_| self.is_bound)
    }
}

impl ScopeKind {
    pub fn begins_task(&self) -> bool {
        matches!(self, Self::Program | Self::Branch(_) | Self::Pass(_) | Self::Cleanup)
    }

    pub fn is_transparent(&self) -> bool {
        matches!(self, Self::Bind | Self::Catch | Self::Finally(_))
    }

    /// Whether a task is inside it, having entered from the parent.
    pub fn is_inline(&self) -> bool {
        !self.begins_task() && !matches!(self, Self::Defer(_) | Self::StandingForm(_))
    }

    /// The test of an `until` or a `whenever`.
    #[inline]
    pub fn test(&self) -> Option<Closure> {
        match (self, self.standing()) {
            (&Self::Until(test), _) | (_, Some(&StandingForm::Whenever { test, .. })) => Some(test),
            _ => None,
        }
    }

    /// What runs when it ends.
    pub fn cleanup(&self) -> Option<Closure> {
        if let Self::Defer(code) | Self::Finally(code) = *self { Some(code) } else { None }
    }

    pub fn standing(&self) -> Option<&StandingForm> {
        match self {
            Self::StandingForm(standing) => Some(standing),
            _ => None,
        }
    }

    pub fn standing_mut(&mut self) -> Option<&mut StandingForm> {
        match self {
            Self::StandingForm(standing) => Some(standing),
            _ => None,
        }
    }

    pub fn listener(&self) -> Option<&Listener> {
        match (self, self.standing()) {
            (Self::WaitFor(listener), _) => Some(listener),
            (_, Some(StandingForm::On { listener, .. })) => Some(listener),
            _ => None,
        }
    }

    /// Whether it is polled at the start of every step.
    pub fn is_watcher(&self) -> bool {
        use StandingForm::{Always, EachStep, OverAngle, Whenever};
        matches!(self, Self::NextStep | Self::Until(_))
            || matches!(self.standing(), Some(EachStep(_) | Whenever { .. } | OverAngle { .. } | Always(_)))
    }

    pub(super) fn trace(&self, keep: &mut impl FnMut(Value)) {
        if let Some(listener) = self.listener() {
            listener.trace(keep);
        }
        match self {
            Self::Until(code) | Self::Finally(code) | Self::Defer(code) => keep(Value::Function(*code)),
            Self::Join(join) => join.branches.iter().copied().for_each(keep),
            Self::StandingForm(standing) => {
                keep(Value::Function(standing.code()));
                match **standing {
                    StandingForm::Whenever { test, .. } => keep(Value::Function(test)),
                    StandingForm::Record { name, value, .. } => {
                        [Value::Str(name), value].into_iter().for_each(keep)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

impl StandingForm {
    /// Its forms, or its expression.
    pub fn code(&self) -> Closure {
        match *self {
            Self::EachStep(forms)
            | Self::Every { forms, .. }
            | Self::Whenever { forms, .. }
            | Self::OverAngle { forms, .. }
            | Self::On { forms, .. }
            | Self::Always(forms)
            | Self::Record { expr: forms, .. } => forms,
        }
    }

    /// Whether it only observes, and so is no reason for a run to last.
    pub fn is_passive(&self) -> bool {
        matches!(self, Self::Always(_) | Self::Record { .. })
    }
}
