//! Destructuring: vectors and maps in the place of a name.

use super::{Resolved, Resolver, expr};
use crate::lang::form::{Form, FormKind};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, LocalId, VarRef};

/// The parts of `[a b & more :as all]`.
#[derive(Clone, Copy)]
pub struct VectorPattern<'f> {
    pub items: &'f [Form],
    pub rest: Option<&'f Form>,
    pub whole: Option<&'f Form>,
}

pub fn get(local: LocalId, span: Span) -> Expr {
    expr(span, ExprKind::Get(VarRef::Local(local)))
}

pub fn number(value: usize, span: Span) -> Expr {
    expr(span, ExprKind::Number(value as f64, None))
}

/// The value that follows a keyword in a map pattern.
pub fn entry<'f>(entries: &'f [Form], keyword: &str) -> Option<&'f Form> {
    entries.as_chunks().0.iter().find(|[key, _]| key.keyword() == Some(keyword)).map(|[_, value]| value)
}

impl Resolver<'_, '_> {
    /// A new local of this name.
    pub(super) fn local_for(&mut self, name: &Form) -> LocalId {
        let local = self.temporary();
        self.destructure(name, local, &mut Vec::new());
        local
    }

    /// Binds the names in `pattern` to the parts of the value in `whole`.
    pub(super) fn destructure(
        &mut self,
        pattern: &Form,
        whole: LocalId,
        parts: &mut Vec<Expr>,
    ) -> Resolved<()> {
        match &pattern.kind {
            FormKind::Symbol(name, origin) => {
                self.name_local(whole, name, *origin);
                Some(())
            }
            FormKind::Vector(items) => {
                let split = self.vector_pattern(items)?;
                self.destructure_vector(split, whole, pattern.span, parts);
                Some(())
            }
            FormKind::Map(entries) => self.destructure_map(entries, whole, pattern.span, parts),
            _ => self.fail(
                pattern.span,
                "this cannot be bound to a value",
                "use a name, `[a b]` or `{:keys [a b]}`",
            ),
        }
    }

    pub(super) fn bind_pattern(&mut self, pattern: &Form, value: Expr, parts: &mut Vec<Expr>) -> LocalId {
        let local = self.temporary();
        parts.push(expr(pattern.span, ExprKind::Let(local, Box::new(value))));
        self.destructure(pattern, local, parts);
        local
    }

    pub(super) fn vector_pattern<'f>(&mut self, mut items: &'f [Form]) -> Resolved<VectorPattern<'f>> {
        let is_ampersand = |form: &Form| form.symbol() == Some("&");
        let mut take = |is_marker: &dyn Fn(&Form) -> bool| match items {
            [before @ .., marker, last] if is_marker(marker) => {
                items = before;
                Some(last)
            }
            _ => None,
        };
        let (whole, rest) = (take(&|form| form.keyword() == Some("as")), take(&is_ampersand));
        match items.iter().find(|form| is_ampersand(form)) {
            Some(stray) => {
                self.fail(stray.span, "`&` must be followed by one name", "write it as in `[a b & more]`")
            }
            None => Some(VectorPattern { items, rest, whole }),
        }
    }

    /// Returns the local of each item, and of the rest.
    pub(super) fn destructure_vector(
        &mut self,
        pattern: VectorPattern,
        whole: LocalId,
        span: Span,
        parts: &mut Vec<Expr>,
    ) -> Vec<LocalId> {
        let items = pattern.items.iter().map(|item| (item, "pattern-item"));
        let mut locals = Vec::new();
        for (index, (item, word)) in items.chain(pattern.rest.map(|rest| (rest, "pattern-rest"))).enumerate()
        {
            let value = self.primitive(word, vec![get(whole, span), number(index, span)], span);
            locals.push(self.bind_pattern(item, value, parts));
        }
        if let Some(name) = pattern.whole {
            self.bind_pattern(name, get(whole, span), parts);
        }
        locals
    }

    fn destructure_map(
        &mut self,
        entries: &[Form],
        whole: LocalId,
        span: Span,
        parts: &mut Vec<Expr>,
    ) -> Resolved<()> {
        let (map, value) = (self.temporary(), self.primitive("pattern-map", vec![get(whole, span)], span));
        parts.push(expr(span, ExprKind::Let(map, Box::new(value))));
        let mut fields = Vec::new();
        for [left, right] in entries.as_chunks().0 {
            match (left.keyword(), &right.kind) {
                (Some("keys"), FormKind::Vector(names))
                    if names.iter().all(|name| name.symbol().is_some()) =>
                {
                    let keyword = |name: &Form| FormKind::Keyword(name.symbol().unwrap_or_default().into());
                    fields.extend(
                        names.iter().map(|name| (name, Form { kind: keyword(name), span: name.span })),
                    );
                }
                (Some("as"), _) => drop(self.bind_pattern(right, get(map, span), parts)),
                (Some("or"), FormKind::Map(_)) => {}
                (None, _) => fields.push((left, right.clone())),
                _ => {
                    let hint = "it is written `{:keys [a b] :or {b 1} :as all}`, or `{name :key}`";
                    return self.fail(left.span, "this is not part of a map pattern", hint);
                }
            }
        }
        let defaults = match entry(entries, "or").map(|form| &form.kind) {
            Some(FormKind::Map(defaults)) => defaults.as_chunks().0,
            _ => &[],
        };
        let names =
            |pattern: &Form, name: &Form| name.symbol().is_some() && pattern.symbol() == name.symbol();
        for (pattern, key) in &fields {
            let read = |this: &mut Self, word| {
                let key = this.inside(key);
                this.primitive(word, vec![get(map, span), key], pattern.span)
            };
            let mut value = read(self, "pattern-field");
            if let Some([_, default]) = defaults.iter().find(|[name, _]| names(pattern, name)) {
                let arm = (read(self, "pattern-has"), value);
                value = expr(pattern.span, ExprKind::If(vec![arm], Box::new(self.inside(default))));
            }
            self.bind_pattern(pattern, value, parts);
        }
        match defaults.iter().find(|[name, _]| !fields.iter().any(|(pattern, _)| names(pattern, name))) {
            Some([name, _]) => {
                self.fail(name.span, "this default is for no name of the pattern", "add the name to `:keys`")
            }
            None => Some(()),
        }
    }
}
