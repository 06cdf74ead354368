//! The load-time check: dimensions, frames, and warnings about what is legal but seldom meant.
//!
//! It is an abstract interpretation: one walk over a resolved tree, which gives each expression a [`Fact`] about
//! its value and a summary of its control flow. Whatever is not certain is unknown, and unknown is never an error.
//! What is special about a word comes from the [`CheckRule`]s in its declaration.

mod arithmetic;
mod call;
mod fact;
mod flow;
mod mismatch;
mod reading;
mod walk;

pub use fact::{Fact, Measure};
pub use mismatch::{Taker, factor_hint};
pub use walk::Walk;

use super::diagnostic::Diagnostic;
use super::heap::Heap;
use super::loaded_code::LoadedCode;
use super::source::Span;
use super::tree::{Expr, Tree, WordCall};
use super::units::Dimension;

/// Checks the top-level forms of one source, in order.
pub struct Checker {
    side_by_side: bool,
    /// The form before this one, if it waits.
    waiting: Option<Span>,
}

impl Checker {
    /// `side_by_side` is false where top-level forms run in sequence or are typed one at a time.
    pub fn new(side_by_side: bool) -> Self {
        Self { side_by_side, waiting: None }
    }

    /// Also notes in `loaded` what is known about the names that the form defines.
    pub fn check(&mut self, tree: &Tree, loaded: &mut LoadedCode, heap: &Heap) -> Vec<Diagnostic> {
        let mut walk = Walk::new(tree, loaded, heap);
        let (_, flow) = walk.expr(&tree.root);
        let waiting = (self.side_by_side && flow.waits).then_some(tree.root.span);
        if let (Some(first), Some(second)) = (self.waiting, waiting) {
            walk.warn_side_by_side(first, second);
        }
        self.waiting = waiting;
        let defined = std::mem::take(&mut walk.defined);
        let recorded = std::mem::take(&mut walk.recorded);
        let diagnostics = walk.finish();
        loaded.recorded.extend(recorded);
        for (id, fact) in defined {
            loaded.global_mut(id).fact = fact;
        }
        diagnostics
    }
}

pub type MapCheck = fn(&mut Walk, &Expr);

/// What a word's declaration can tell the check, beyond the types of its arguments and its result.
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
