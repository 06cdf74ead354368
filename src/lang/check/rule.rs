//! What a word's declaration can tell the load-time check, beyond the types of its arguments and its result.

use super::{Fact, Taker, Walk};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, WordCall};
use crate::lang::units::Dimension;

pub type MapCheck = fn(&mut Walk, &Expr);

#[derive(Clone, Copy)]
pub enum CheckRule {
    /// A sensor whose value is not expected to change from step to step.
    Steady,
    /// Its forms run once in each step.
    RunsEachStep,
    /// Its forms run again and again, but not in each step.
    Repeats,

    /// Its forms run as if they stood in its place.
    RunsInline,
    /// It ends when all its forms have ended.
    WaitsForAll,
    /// It ends when any of its forms ends.
    WaitsForAny,
    /// It waits for the time that it is given, or with none for one step.
    Delays,
    /// Control may not return from it.
    MayExit,

    /// The hint for a positional argument that wrongly has this dimension.
    ArgumentHint(Dimension, &'static str),
    /// The hint for when its result has the wrong dimension.
    ResultHint(&'static str),
    /// What other languages call it.
    Alias(&'static str),
    /// Alone at a file's top level it delays nothing, which is reported by this.
    NotAtTopLevel(fn(Span, String) -> Diagnostic),

    /// Called before a call's arguments are walked. It may set [`Walk::domain`] for them.
    Before(fn(&mut Walk, Taker, &WordCall)),
    /// Called afterwards, with what is known of the positional arguments.
    After(fn(&mut Walk, Taker, &WordCall, &[Fact])),
    /// As `Before`, for every map literal, since any may be data that is meant for this word.
    Maps(MapCheck),
}
