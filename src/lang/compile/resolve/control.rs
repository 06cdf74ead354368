//! The special forms that choose, repeat, bind and catch.

use super::{CallForm, Position, RecurTarget, Resolved, Resolver, expr, nil};
use crate::lang::form::Form;
use crate::lang::signature::wrong_count;
use crate::lang::tree::{Expr, ExprKind, LocalId};

impl Resolver<'_, '_> {
    pub(super) fn special_form(&mut self, call: CallForm) -> Resolved {
        let (span, position) = (call.form.span, call.position);
        let dictionary = &self.compiler.loaded.dictionary;
        let arity = dictionary[dictionary.find(call.name)?].arity();
        if !arity.contains(&call.args.len()) {
            return self.misuse(call, span, wrong_count(&format!("`{}`", call.name), arity, call.args.len()));
        }
        let kind = match (call.name, call.args) {
            ("do", forms) => return Some(self.block(forms, span, position)),
            ("if", [test, then, otherwise @ ..]) => {
                let arm = (self.inside(test), self.at(then, position.result()));
                let otherwise = otherwise.first().map_or(nil(span), |form| self.at(form, position.result()));
                ExprKind::If(vec![arm], Box::new(otherwise))
            }
            ("cond", _) => self.cond(call)?,
            ("and", forms) => ExprKind::And(self.operands(forms, position)),
            ("or", forms) => ExprKind::Or(self.operands(forms, position)),
            ("let", [_, body @ ..]) => {
                return self.scoped(|this| {
                    let (parts, _) = this.bindings(call)?;
                    Some(this.block_after(parts, body, span, position.result()))
                });
            }
            ("loop", _) => self.scoped(|this| this.loop_form(call))?,
            ("recur", _) => self.recur(call)?,
            ("set!", [name, value]) => {
                ExprKind::Set(self.variable(name, "set!")?, Box::new(self.inside(value)))
            }
            ("once", [form]) => ExprKind::Once(Box::new(self.inside(form))),
            ("breakpoint", _) => return Some(self.breakpoint(span)),
            ("try", _) => return self.try_form(call),
            ("catch" | "finally", _) => {
                let hint = "it is written `(try forms… (catch e forms…) (finally forms…))`";
                return self.fail(span, format!("`{}` belongs at the end of a `try`", call.name), hint);
            }
            ("fn", _) => return self.fn_form(call),
            ("quote", [form]) => return self.quote(form),
            ("quasiquote", [form]) => return self.quasiquote(form, 1),
            ("unquote" | "unquote-splicing", _) => {
                return self.fail(span, "`~` belongs inside a quasi-quote", "write it as in `(+ 1 ~x)");
            }
            _ => return self.definition(call),
        };
        Some(expr(span, kind))
    }

    fn operands(&mut self, forms: &[Form], position: Position) -> Vec<Expr> {
        let position_of = |index| if index + 1 == forms.len() { position.result() } else { Position::INSIDE };
        forms.iter().enumerate().map(|(index, form)| self.at(form, position_of(index))).collect()
    }

    fn cond(&mut self, call: CallForm) -> Resolved<ExprKind> {
        let (pairs, odd) = call.args.as_chunks();
        if let [test] = odd {
            return self.misuse(call, test.span, "this test of a `cond` has no result");
        }
        let mut arms = Vec::new();
        for [test, result] in pairs {
            arms.push((self.inside(test), self.at(result, call.position.result())));
        }
        let has_default = pairs.last().is_some_and(|[test, _]| test.keyword().is_some());
        let otherwise = arms.pop_if(|_| has_default).map_or(nil(call.form.span), |(_, result)| result);
        Some(ExprKind::If(arms, Box::new(otherwise)))
    }

    /// Binds the names of a `let` or a `loop`. Also returns the local that holds each whole value.
    fn bindings(&mut self, call: CallForm) -> Resolved<(Vec<Expr>, Vec<LocalId>)> {
        let vector = &call.args[0];
        let Some((pairs, odd)) = vector.vector().map(<[Form]>::as_chunks) else {
            let message = format!("`{}` takes a vector of names and values", call.name);
            return self.misuse(call, vector.span, message);
        };
        if let [name] = odd {
            return self.misuse(call, name.span, "this name has no value");
        }
        let (mut parts, mut wholes) = (Vec::new(), Vec::new());
        for [pattern, value] in pairs {
            let value = self.inside(value);
            wholes.push(self.bind_pattern(pattern, value, &mut parts));
        }
        Some((parts, wholes))
    }

    fn loop_form(&mut self, call: CallForm) -> Resolved<ExprKind> {
        let (mut parts, locals) = self.scoped(|this| this.bindings(call))?;
        // Patterns are destructured again in each iteration.
        let mut again = Vec::new();
        for (pair, local) in call.args[0].vector()?.chunks(2).zip(&locals) {
            self.destructure(&pair[0], *local, &mut again);
        }
        parts.push(self.loop_body(locals, again, &call.args[1..], call.form));
        Some(ExprKind::Block(parts))
    }

    /// A body to which `recur` gives new values of `locals`.
    pub(super) fn loop_body(
        &mut self,
        locals: Vec<LocalId>,
        parts: Vec<Expr>,
        forms: &[Form],
        whole: &Form,
    ) -> Expr {
        let outer = self.recur.replace(RecurTarget { values: locals.len(), is_used: false });
        let body = self.block_after(parts, forms, whole.span, Position::TAIL);
        match std::mem::replace(&mut self.recur, outer) {
            Some(RecurTarget { is_used: true, .. }) => {
                expr(whole.span, ExprKind::Loop(locals, Box::new(body)))
            }
            _ => body,
        }
    }

    fn recur(&mut self, call: CallForm) -> Resolved<ExprKind> {
        let span = call.form.span;
        let Some(target) = self.recur.as_mut().filter(|_| call.position.is_tail) else {
            let hint = "it cannot leave a scope or a `try`, and nothing may use its value";
            return self.fail(span, "`recur` must be the last thing that a `loop` or a function does", hint);
        };
        target.is_used = true;
        if let values = target.values
            && values != call.args.len()
        {
            let hint = "give one value for each name of the `loop` or function";
            return self.fail(span, wrong_count("this `recur`", values..=values, call.args.len()), hint);
        }
        Some(ExprKind::Recur(self.all(call.args)))
    }

    fn try_form(&mut self, call: CallForm) -> Resolved {
        let (span, mut forms) = (call.form.span, call.args);
        let mut clause = |head| {
            let (last, rest) = forms.split_last().filter(|(last, _)| last.head() == Some(head))?;
            forms = rest;
            Some((&last.list()?[1..], last.span))
        };
        let (cleanup, handler) = (clause("finally"), clause("catch"));
        let mut body = self.block(forms, span, Position::INSIDE);
        if let Some((handler, span)) = handler {
            let Some((pattern, forms)) =
                handler.split_first().filter(|(pattern, _)| pattern.list().is_none())
            else {
                return self.misuse(call, span, "`catch` takes a name for the error");
            };
            body = self.scoped(|this| {
                let (caught, mut parts) = (this.temporary(), Vec::new());
                this.destructure(pattern, caught, &mut parts);
                let handler = this.block_after(parts, forms, span, Position::INSIDE);
                expr(call.form.span, ExprKind::Catch(Box::new(body), caught, Box::new(handler)))
            });
        }
        if let Some((forms, cleanup_span)) = cleanup {
            body = expr(span, ExprKind::Finally(Box::new(body), Box::new(self.thunk(forms, cleanup_span))));
        }
        Some(body)
    }
}
