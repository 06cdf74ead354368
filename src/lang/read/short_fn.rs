//! `#(…)`, which reads as a `fn` whose parameters are `%`, `%2`, … and `%&`.
//!
//! The reader binds them, before any macro can move a form, so each `%` belongs to the `#(…)` that it is written in.

use super::report::{Errors, excerpt};
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::source::Span;

const MAX_PARAMS: usize = 20;

/// The items of the `fn`. Its head and its parameters have the span of the `#`.
pub fn expand(head: Form, body: &Form, report: &mut Errors) -> [Form; 3] {
    let mut used = UsedParams { count: 0, has_rest: false, report };
    let (body, span) = (used.visit(body), head.span);
    let rest = ["&", "%&"].into_iter().filter(|_| used.has_rest).map(|name| symbol(name, span));
    let params = (1..=used.count).map(|position| param(position, span)).chain(rest).collect();
    [head, Form { kind: FormKind::Vector(params), span }, body]
}

fn symbol(name: &str, span: Span) -> Form {
    Form { kind: FormKind::Symbol(name.into(), SyntaxContext::default()), span }
}

/// `%1` is another spelling of `%`.
fn param(position: usize, span: Span) -> Form {
    if position == 1 { symbol("%", span) } else { symbol(&format!("%{position}"), span) }
}

struct UsedParams<'r, 's> {
    count: usize,
    has_rest: bool,
    report: &'r mut Errors<'s>,
}

impl UsedParams<'_, '_> {
    /// Notes the parameters in a form, and gives it with one spelling for each.
    fn visit(&mut self, form: &Form) -> Form {
        let mut each = |items: &[Form]| items.iter().map(|item| self.visit(item)).collect();
        let kind = match &form.kind {
            FormKind::List(items) if items.first().is_some_and(is_short_fn_head) => {
                let hint = "its `%` could mean either: write one of the two as `(fn [x] …)`";
                self.report.error(items[0].span.range(), "a `#(…)` cannot be inside another", hint);
                return form.clone();
            }
            FormKind::List(items) => FormKind::List(each(items)),
            FormKind::Vector(items) => FormKind::Vector(each(items)),
            FormKind::Map(items) => FormKind::Map(each(items)),
            FormKind::Set(items) => FormKind::Set(each(items)),
            _ => return self.atom(form).unwrap_or_else(|| form.clone()),
        };
        Form { kind, span: form.span }
    }

    fn atom(&mut self, form: &Form) -> Option<Form> {
        let suffix = form.symbol()?.strip_prefix('%')?;
        self.has_rest |= suffix == "&";
        if !suffix.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let position = if suffix.is_empty() { 1 } else { suffix.parse().unwrap_or(usize::MAX) };
        if !(1..=MAX_PARAMS).contains(&position) {
            let message = format!("a `#(…)` has no parameter `%{}`", excerpt(suffix));
            let hint = format!("they go from `%1` to `%{MAX_PARAMS}`, and `%&` takes the rest");
            self.report.error(form.span.range(), message, hint);
            return None;
        }
        self.count = self.count.max(position);
        Some(param(position, form.span))
    }
}

fn is_short_fn_head(head: &Form) -> bool {
    matches!(&head.kind, FormKind::Symbol(name, SyntaxContext::BUILT_IN) if &**name == "fn")
}
