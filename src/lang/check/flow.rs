//! Control flow in time: whether a form waits, and whether it can end.
//!
//! An action lasts as long as its scope, so a scope whose last form is an action never ends by itself: it *holds*,
//! and the action is said to *trail*. The forms after such a scope are unreachable, which is worth a warning.

use serde::{Deserialize, Serialize};

use super::walk::Walk;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind};

/// The default is a form that takes no time and starts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeUse {
    pub tail: Tail,
    /// Whether some path through it is known to let time pass.
    pub waits: bool,
    /// Whether some path waits for just one step, as a loop that steers does.
    pub steps: bool,
    /// The trailing action that certainly keeps it from ending.
    pub hold: Option<Span>,
}

/// What a form does to the question of whether its scope would hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tail {
    /// It waits for nothing, so an earlier action still trails.
    #[default]
    Unchanged,
    /// It certainly ends with this action trailing.
    Action(Span),
    /// It may wait, or leave by an error.
    Cleared,
}

impl TimeUse {
    /// For code that cannot be seen from here.
    pub const UNKNOWN: Self = Self { tail: Tail::Cleared, waits: false, steps: false, hold: None };

    pub fn action(span: Span) -> Self {
        Self { tail: Tail::Action(span), ..Self::default() }
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            tail: if next.tail == Tail::Unchanged { self.tail } else { next.tail },
            waits: self.waits || next.waits,
            steps: self.steps || next.steps,
            hold: self.hold.or(next.hold),
        }
    }

    pub fn either(self, other: Self) -> Self {
        let tail = match (self.tail, other.tail) {
            (Tail::Cleared, _) | (_, Tail::Cleared) => Tail::Cleared,
            (Tail::Action(_), Tail::Action(_)) => self.tail,
            _ => Tail::Unchanged,
        };
        Self { tail, hold: other.hold.and(self.hold), ..self.then(other) }
    }

    /// As a scope that ends when its forms do, and so holds on a trailing action.
    pub fn as_scope(self) -> Self {
        let trailing = match self.tail {
            Tail::Action(span) => Some(span),
            _ => None,
        };
        Self { tail: Tail::Cleared, hold: self.hold.or(trailing), ..self }
    }

    /// A function's flow as its caller sees it: all happens at the call.
    pub fn called_at(self, call: Span) -> Self {
        let tail = if matches!(self.tail, Tail::Action(_)) { Tail::Action(call) } else { self.tail };
        Self { tail, hold: self.hold.map(|_| call), ..self }
    }
}

impl Walk<'_> {
    /// Warns if anything that matters comes `after` a form that holds on the action at `hold`.
    /// Gives whether it did.
    pub fn warn_unreachable(&mut self, hold: Span, after: &[Expr]) -> bool {
        // A macro's own forms have the place of its whole call.
        let is_users = |expr: &&Expr| !expr.span.contains(hold);
        let action = self.quote(hold);
        let warning = if let Some(next) = after.iter().find(is_users) {
            Diagnostic::warning(hold, "this trailing action holds for good, so the forms after it never run")
                .related(next.span, "never reached")
                .hint(format!("give it a length, as in `(during 1s {action})`"))
        } else if after.iter().any(|expr| matches!(expr.kind, ExprKind::Recur(_))) {
            Diagnostic::warning(hold, "this trailing action holds for good, so the next pass never starts")
                .hint(format!("an action lasts without a loop; to repeat it, write `(during 1s {action})`"))
        } else {
            return false;
        };
        self.report(warning.label("holds"));
        true
    }

    pub fn warn_side_by_side(&mut self, first: Span, second: Span) {
        let message = "this runs side by side with the form before it, not after it";
        let warning = Diagnostic::warning(second, message).related(first, "starts at the same time").hint(
            "put both in one `(seq …)` to run them in turn, or each in `(program \"name\" …)` to say so",
        );
        self.report(warning);
    }
}
