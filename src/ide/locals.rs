//! The local names that are in scope at the cursor.
//!
//! They are found from the forms as written. The compiler gives up on a call that lacks an argument, and the
//! call that is being typed nearly always does.

use super::cursor::{Cursor, Enclosing};
use crate::lang::form::{Form, FormKind};
use crate::lang::source::Span;

#[derive(Clone, Copy)]
pub struct LocalName<'a> {
    pub name: &'a str,
    pub span: Span,
    /// The word that binds it.
    pub binder: &'a str,
}

/// Innermost last. A name counts as in scope at the place that binds it.
pub fn in_scope<'a>(cursor: &Cursor<'a>) -> Vec<LocalName<'a>> {
    let mut locals = Vec::new();
    for around in cursor.around.iter().skip_while(|around| around.form.head() == Some("do")) {
        let binder = around.form.head().unwrap_or_default();
        patterns(cursor, binder, around).into_iter().for_each(|pattern| bind(pattern, binder, &mut locals));
        let variables = around.items[..around.index].iter().filter(|form| form.head() == Some("var"));
        variables.filter_map(|form| form.list()?.get(1)).for_each(|name| bind(name, "var", &mut locals));
    }
    locals
}

/// What a call binds for the item that the cursor is at.
fn patterns<'a>(cursor: &Cursor, binder: &str, around: &Enclosing<'a>) -> Vec<&'a Form> {
    let reached = &around.items[..around.index + usize::from(around.is_at_item)];
    let first_vector = reached.iter().find(|form| form.vector().is_some());
    match (binder, reached.get(1)) {
        ("if-let", _) if around.index > 2 => Vec::new(),
        (
            "let" | "loop" | "if-let" | "when-let" | "dotimes" | "doseq" | "for" | "par-each",
            Some(bindings),
        ) => paired(cursor, bindings),
        ("fn" | "defn" | "defn-" | "defmacro", Some(name)) => {
            let itself = Some(name).filter(|name| binder == "fn" && name.symbol().is_some());
            let of_one_arity =
                || reached.get(around.index)?.list()?.first().filter(|form| form.vector().is_some());
            itself.into_iter().chain(first_vector.or_else(of_one_arity)).collect()
        }
        ("letfn", Some(functions)) => {
            let all = functions.vector().unwrap_or_default();
            let part = |function: &'a Form, index: usize| function.list()?.get(index);
            let params = cursor.index_in(functions).and_then(|at| part(all.get(at)?, 1));
            all.iter().filter_map(|function| part(function, 0)).chain(params).collect()
        }
        ("catch", Some(name)) => vec![name],
        ("on", _) => first_vector.into_iter().collect(),
        _ => Vec::new(),
    }
}

/// In `[a 1 b 2]`, a name is bound once its value has ended.
fn paired<'a>(cursor: &Cursor, bindings: &'a Form) -> Vec<&'a Form> {
    let (at, mut patterns) = (cursor.index_in(bindings).unwrap_or(usize::MAX), Vec::new());
    for (pair, index) in bindings.vector().unwrap_or_default().chunks(2).zip((0..=at).step_by(2)) {
        match pair {
            [key, inner] if key.keyword() == Some("let") => patterns.extend(paired(cursor, inner)),
            [pattern, ..] if at != index + 1 => patterns.push(pattern),
            _ => {}
        }
    }
    patterns
}

fn bind<'a>(pattern: &'a Form, binder: &'a str, locals: &mut Vec<LocalName<'a>>) {
    match &pattern.kind {
        FormKind::Symbol(name, _) if &**name != "&" => {
            locals.push(LocalName { name, span: pattern.span, binder })
        }
        FormKind::Vector(items) => items.iter().for_each(|item| bind(item, binder, locals)),
        FormKind::Map(entries) => {
            for [left, right] in entries.as_chunks().0 {
                bind(
                    if matches!(left.keyword(), Some("keys" | "as")) { right } else { left },
                    binder,
                    locals,
                );
            }
        }
        _ => {}
    }
}
