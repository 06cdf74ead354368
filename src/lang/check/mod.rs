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
mod rule;
mod walk;

pub use fact::{Fact, Measure};
pub use mismatch::{Taker, factor_hint};
pub use rule::{CheckRule, MapCheck};
pub use walk::Walk;

use super::diagnostic::Diagnostic;
use super::heap::Heap;
use super::loaded_code::LoadedCode;
use super::source::Span;
use super::tree::Tree;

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

    /// Also notes in `library` what is known about the names that the form defines.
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
