//! Control flow in time: whether a form waits, and whether it can end.
//!
//! An action lasts as long as its scope, so a scope whose last form is an action never ends by itself: it *holds*,
//! and the action is said to *trail*. The forms after such a scope are unreachable, which is worth a warning.

use serde::{Deserialize, Serialize};

use super::CheckRule;
use super::walk::Walk;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind};
use crate::lang::value::Value;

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
    /// The loop that certainly keeps it from ending.
    pub endless: Option<Span>,
    /// An action that adds to others, and trails on some path.
    pub load: Option<Span>,
    /// Whether some path through it may leave by an error or a cut.
    pub exits: bool,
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
    pub const UNKNOWN: Self = Self {
        tail: Tail::Cleared,
        waits: false,
        steps: false,
        hold: None,
        endless: None,
        load: None,
        exits: false,
    };

    pub fn action(span: Span) -> Self {
        Self { tail: Tail::Action(span), ..Self::default() }
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            tail: if next.tail == Tail::Unchanged { self.tail } else { next.tail },
            waits: self.waits || next.waits,
            steps: self.steps || next.steps,
            hold: self.hold.or(next.hold),
            endless: self.endless.or(next.endless),
            load: if next.tail == Tail::Cleared { next.load } else { self.load.or(next.load) },
            exits: self.exits || next.exits,
        }
    }

    pub fn either(self, other: Self) -> Self {
        let tail = match (self.tail, other.tail) {
            (Tail::Cleared, _) | (_, Tail::Cleared) => Tail::Cleared,
            (Tail::Action(_), Tail::Action(_)) => self.tail,
            _ => Tail::Unchanged,
        };
        let (hold, endless) = (other.hold.and(self.hold), other.endless.and(self.endless));
        Self { tail, hold, endless, load: self.load.or(other.load), ..self.then(other) }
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
        let [hold, endless, load] = [self.hold, self.endless, self.load].map(|place| place.map(|_| call));
        Self { tail, hold, endless, load, ..self }
    }
}

/// Whether every path through the body of a loop starts it again.
pub fn always_recurs(body: &Expr) -> bool {
    match &body.kind {
        ExprKind::Recur(_) => true,
        ExprKind::Block(parts) => parts.last().is_some_and(always_recurs),
        ExprKind::If(arms, otherwise) => match &arms[..] {
            [(Expr { kind: ExprKind::Constant(Value::Bool(true)), .. }, result), ..] => always_recurs(result),
            _ => arms.iter().all(|(_, result)| always_recurs(result)) && always_recurs(otherwise),
        },
        _ => false,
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
        // A caller that passes a function which holds is choosing to stop there.
        if !self.calls.is_inside_one() {
            self.report(warning.label("holds"));
        }
        true
    }

    /// Warns if the loop around a form that never ends was to go on `after` it. Gives whether it did.
    pub fn warn_blocked_loop(&mut self, endless: Span, after: &[Expr]) -> bool {
        // An endless loop around it is the way to start again when a body is removed.
        let is_blocked = after.iter().any(|expr| matches!(expr.kind, ExprKind::Recur(_)))
            && self.loops.last().is_some_and(|(_, is_endless)| !is_endless);
        if is_blocked {
            let message = "this never ends, so the loop around it does not get past its first turn";
            let hint = format!("to go on while it runs, write `(spawn {})`", self.quote(endless));
            self.report(Diagnostic::warning(endless, message).hint(hint));
        }
        is_blocked
    }

    /// Whether a top-level form is one such as `after`, a macro that puts a delay before its forms. It says when they
    /// start, so no one expects it to wait for the form before it.
    pub fn is_scheduled(&self, form: &Expr) -> bool {
        let ExprKind::Word(scope) = &form.kind else { return false };
        let Some(Expr { kind: ExprKind::Block(parts), .. }) = &scope.body else { return false };
        let Some(Expr { kind: ExprKind::Word(first), span }) = parts.first() else { return false };
        let mut rules = self.loaded.dictionary[first.word].checks.iter();
        *span == form.span && rules.any(|rule| matches!(rule, CheckRule::Delays))
    }

    pub fn warn_side_by_side(&mut self, first: Span, second: Span) {
        let message = "this runs side by side with the form before it, not after it";
        let warning = Diagnostic::warning(second, message).related(first, "starts at the same time").hint(
            "put both in one `(seq …)` to run them in turn, or each in `(program \"name\" …)` to say so",
        );
        self.report(warning);
    }
}
