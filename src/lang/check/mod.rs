//! The load-time check: dimensions, frames, and warnings about what is legal but seldom meant.
//!
//! It is an abstract interpretation: a walk over a resolved tree, which gives each expression a [`Fact`] about
//! its value and a summary of its control flow. Whatever is not certain is unknown, and unknown is never an error.
//! What is special about a word comes from the [`CheckRule`]s in its declaration.
//!
//! A source is walked in two passes. The first takes each form as it is compiled, trusts only literals, constants
//! and words, and gives the errors. The second takes the whole source, and *follows* values through functions,
//! variables and collections. What it infers may hold on only some paths, so it gives only warnings. That also
//! means that it never keeps a stored take from opening.

mod arithmetic;
mod call;
mod collections;
mod declared;
mod fact;
mod flow;
mod functions;
mod mismatch;
mod reading;
mod variables;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use collections::Access;
pub use declared::{Declared, Host, is_one_slip};
pub use fact::{Fact, Measure};
pub use mismatch::{Taker, factor_hint};
pub use walk::Walk;

use super::diagnostic::{Diagnostic, Severity};
use super::heap::Heap;
use super::loaded_code::LoadedCode;
use super::source::Span;
use super::tree::{Expr, Tree, WordCall};
use super::units::Dimension;

/// How often forms are walked, at most, in search of a fixed point for their variables.
const MAX_ROUNDS: usize = 3;
/// The functions of a deeper tree are not followed, which bounds the stack that a call and a drop need.
const MAX_FOLLOWED_DEPTH: usize = 200;

/// What the second pass knows of a global, for the sources that are loaded after its own.
#[derive(Clone, Default)]
pub struct Followed {
    fact: Option<Fact>,
    /// The form that defines it as a function. The strings in it may have been collected.
    tree: Option<Arc<Tree>>,
}

impl Followed {
    /// For a function that this form defines.
    pub fn function(tree: &Arc<Tree>) -> Self {
        Self { fact: None, tree: Some(tree.clone()) }
    }
}

/// Checks the top-level forms of one source, in order.
pub struct Checker {
    /// Whether the forms are those of a file, and so run side by side.
    is_file: bool,
    /// The forms so far, each with whether it is shallow enough for its functions to be followed.
    forms: Vec<(Arc<Tree>, bool)>,
    expressions: usize,
    declared: Declared,
    errors: FxHashSet<Span>,
}

impl Checker {
    pub fn new(is_file: bool, host: Host) -> Self {
        let declared = Declared::new(is_file, host);
        Self { is_file, forms: Vec::new(), expressions: 0, declared, errors: FxHashSet::default() }
    }

    /// The first pass. It gives a form's errors, and notes in `loaded` what is known of the names that it defines.
    pub fn check(&mut self, tree: &Arc<Tree>, loaded: &mut LoadedCode, heap: &Heap) -> Vec<Diagnostic> {
        let mut walk = Walk::new(loaded, heap, std::mem::take(&mut self.declared), false);
        walk.top_form(tree, false);
        let is_shallow = walk.deepest <= MAX_FOLLOWED_DEPTH;
        let mut errors = walk.findings();
        errors.retain(Diagnostic::is_error);
        let Walk { defined, recorded, declared, expressions, .. } = walk;
        loaded.recorded.extend(recorded);
        for (id, fact) in defined {
            let is_kept = is_shallow && fact.is_function();
            let global = loaded.global_mut(id);
            global.fact = fact;
            global.followed = if is_kept { Followed::function(tree) } else { Followed::default() };
        }
        self.declared = declared;
        self.expressions += expressions;
        self.errors.extend(errors.iter().map(|error| error.span));
        self.forms.push((tree.clone(), is_shallow));
        errors
    }

    /// The second pass, over all the forms that the first has seen. It gives the warnings.
    pub fn follow(self, loaded: &mut LoadedCode, heap: &Heap) -> Vec<Diagnostic> {
        let mut walk = Walk::new(loaded, heap, self.declared, true);
        let mut warnings = Vec::new();
        for _ in 0..MAX_ROUNDS {
            walk.defined.clear();
            walk.calls.start_round(self.expressions);
            let mut waiting = None;
            for (tree, is_shallow) in &self.forms {
                let waits = walk.top_form(tree, *is_shallow).waits && !walk.is_scheduled(&tree.root);
                let this = (self.is_file && waits).then_some(tree.root.span);
                if let (Some(first), Some(second)) = (std::mem::replace(&mut waiting, this), this) {
                    walk.warn_side_by_side(first, second);
                }
            }
            warnings = walk.findings();
            if walk.variables.end_round() {
                break;
            }
        }
        for (id, fact) in walk.learned() {
            loaded.global_mut(id).followed.fact = Some(fact);
        }
        warnings.retain(|found| loaded.is_users(found.span) && !self.errors.contains(&found.span));
        warnings.into_iter().map(|found| Diagnostic { severity: Severity::Warning, ..found }).collect()
    }
}

pub type MapCheck = fn(&mut Walk, &Expr);

/// What a word's declaration can tell the check, beyond the types of its arguments and its result.
#[derive(Clone, Copy)]
pub enum CheckRule {
    /// A sensor whose value is not expected to change from step to step, or is usually chosen from once.
    Steady,
    /// A sensor that gives a part of what the sensor of this name does.
    PartOf(&'static str),
    /// Its forms are cut after a time.
    Bounds,
    /// Its forms run once in each step.
    RunsEachStep,
    /// Its forms run again and again, but not in each step.
    Repeats,
    /// An action that adds to others of its kind, and does not replace them.
    Adds,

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

    /// Its first argument is the target of its forms.
    SetsTarget,
    /// It gives the target.
    GivesTarget,
    /// Given a coordinate of a vector, it gives a number along the same axis.
    KeepsAxis,
    /// It takes keys and values in turn, and keeps them as a body's data.
    SetsData,
    /// It takes a collection apart, or adds to one.
    Accesses(Access),
    /// What the second pass knows of its result, from its positional arguments, if its `gives` cannot say it.
    Gives(fn(&mut Walk, &[Fact]) -> Option<Fact>),
    /// The same for the value that it passes to the function among its arguments, from the arguments before that.
    Passes(fn(&mut Walk, &[Fact]) -> Option<Fact>),

    /// The hint for a positional argument that wrongly has this dimension.
    ArgumentHint(Dimension, &'static str),
    /// The hint for a call with this wrong number of arguments.
    CountHint(usize, &'static str),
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
    /// Called for a call that is used as a test, and is not known to wait.
    AsTest(fn(&mut Walk, Taker, &WordCall)),
    /// As `Before`, for every map literal, since any may be data that is meant for this word.
    Maps(MapCheck),
    /// Called for whatever a keyword is looked up in, as by `(:hp b)`.
    Lookups(MapCheck),
}
