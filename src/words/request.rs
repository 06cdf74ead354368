//! What a word can ask of the scheduler. The task is suspended until that is done.

use crate::lang::value::{Closure, Ref, Value};
use crate::physics::BodyId;
use crate::scene::Subject;
use crate::schedule::{ProgramRef, ScopeKind, StandingForm, Tick};

#[derive(Debug)]
pub enum Request {
    /// Go on with this value, once what has been removed is cut.
    Continue(Value),
    /// The word waits, but is over already with this value.
    Skip(Value),
    /// Wait in a new scope, which may have a timer.
    Wait(ScopeKind, Option<Tick>),
    /// The same, and run the word's forms in it.
    Enter(ScopeKind, Option<Tick>),
    Bind(BodyId),
    Start(Option<Subject>, Closure),
    Stand(StandingForm),
    Defer(Closure),
    /// With the program's name, if it has one.
    Spawn(Closure, Option<Ref>),
    Stop(ProgramRef),
    Halt,
    Imagine(Closure),
}
