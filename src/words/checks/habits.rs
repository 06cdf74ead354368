//! Forms that mean one thing in Clojure and another here, and so would give a wrong value in silence.

use crate::lang::tree::{Expr, ExprKind};
use crate::words::prelude::*;

/// Finds a `seq`, or the one in each pass of a `repeat`, whose only form does nothing but give a value.
pub fn check_scope(walk: &mut Walk, taker: Taker, call: &WordCall, _: &[Fact]) {
    let Some(form) = only_form(walk, call) else { return };
    let may_be_collection = matches!(form.kind, ExprKind::Get(_) | ExprKind::Vector(_) | ExprKind::Map(_));
    match walk.written_head(taker.span) {
        Some("seq") if may_be_collection && is_inert(walk, form) => warn_of_seq(walk, taker, form),
        Some("repeat") if is_inert(walk, form) => {
            let message = "`repeat` runs its forms again and again, and gives no collection";
            let hint =
                format!("for a vector of `n` items, write `(for [_ (range n)] {})`", walk.quote(form.span));
            walk.report(Diagnostic::warning(taker.span, message).hint(hint));
        }
        _ => {}
    }
}

pub fn check_scope_as_test(walk: &mut Walk, taker: Taker, call: &WordCall) {
    if let (Some(form), Some("seq")) = (only_form(walk, call), walk.written_head(taker.span)) {
        warn_of_seq(walk, taker, form);
    }
}

fn warn_of_seq(walk: &mut Walk, taker: Taker, form: &Expr) {
    let message = "`seq` runs forms in turn, so it gives an empty collection as it is, which counts as true";
    let hint = format!("write `(not-empty {})`", walk.quote(form.span));
    walk.report(Diagnostic::warning(taker.span, message).hint(hint));
}

fn only_form<'e>(walk: &Walk, call: &'e WordCall) -> Option<&'e Expr> {
    match &call.body.as_ref()?.kind {
        // A scope with no forms has a `nil` of its own span.
        ExprKind::Block(forms) if walk.is_reviewing() && forms.len() == 1 => {
            forms.first().filter(|form| call.body.as_ref().is_some_and(|body| body.span != form.span))
        }
        _ => None,
    }
}

/// Whether a form neither waits nor changes anything.
fn is_inert(walk: &Walk, form: &Expr) -> bool {
    match &form.kind {
        ExprKind::Constant(_) | ExprKind::Number(..) | ExprKind::Get(_) => true,
        ExprKind::Vector(parts) | ExprKind::Map(parts) => parts.iter().all(|part| is_inert(walk, part)),
        ExprKind::Word(call) => {
            let word = &walk.loaded.dictionary[call.word];
            let only_gives = |rule: &CheckRule| matches!(rule, CheckRule::Accesses(_) | CheckRule::KeepsAxis);
            let is_plain = word.is_pure()
                && word.operator != Some(Operator::Apply)
                && word.checks.iter().all(only_gives);
            (is_plain || word.kind == Kind::Random) && call.positional.iter().all(|part| is_inert(walk, part))
        }
        _ => false,
    }
}
