//! Quotes and quasi-quotes.

use super::{Resolved, Resolver, expr};
use crate::lang::compile::quoting::{Keep, Quoting};
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::loaded_code::STANDARD;
use crate::lang::tree::{Expr, ExprKind};

impl Resolver<'_, '_> {
    pub(super) fn quote(&mut self, form: &Form) -> Resolved {
        let keep = if self.is_in_macro { Keep::Units } else { Keep::Nothing };
        let data = Quoting::new(keep).data(self.compiler.heap, form);
        let value = data.map_err(|fault| self.compiler.report_fault(fault, form.span)).ok()?;
        Some(expr(form.span, ExprKind::Constant(value)))
    }

    /// `level` counts the quasi-quotes around the form that no `~` has undone.
    pub(super) fn quasiquote(&mut self, form: &Form, level: usize) -> Resolved {
        let (builder, items, level) = match (&form.kind, form.head()) {
            (FormKind::Symbol(name, origin), _) => {
                // Referential transparency: the name keeps this meaning, whatever the user defines later.
                let is_built_in = |meaning| self.compiler.loaded.built_in(name) == Some(meaning);
                let home = match self.meaning(name, *origin, true).is_some_and(is_built_in) {
                    true => STANDARD,
                    false => origin.home.unwrap_or(self.file.module),
                };
                let kind = FormKind::Symbol(name.clone(), SyntaxContext { home: Some(home), mark: 0 });
                return self.quote(&Form { kind, span: form.span });
            }
            (FormKind::List(items), Some("unquote")) if level == 1 && items.len() == 2 => {
                return Some(self.inside(&items[1]));
            }
            (FormKind::List(_), Some("unquote-splicing")) if level == 1 => {
                let hint = "use `~`, or add brackets";
                return self.fail(form.span, "`~@` has no list or vector to splice into", hint);
            }
            (FormKind::List(items), Some("unquote" | "unquote-splicing")) if level > 1 => {
                ("quasi-list", items, level - 1)
            }
            (FormKind::List(items), Some("quasiquote")) => ("quasi-list", items, level + 1),
            (FormKind::List(items), _) => ("quasi-list", items, level),
            (FormKind::Vector(items), _) => ("quasi-vector", items, level),
            (FormKind::Map(items), _) => ("quasi-map", items, level),
            (FormKind::Set(items), _) => ("quasi-set", items, level),
            _ => return self.quote(form),
        };
        let mut runs: Vec<Expr> = Vec::new();
        let mut run = Vec::new();
        for item in items.iter() {
            if let (Some("unquote-splicing"), Some([_, spliced]), 1) = (item.head(), item.list(), level) {
                runs.push(expr(form.span, ExprKind::Vector(std::mem::take(&mut run))));
                runs.push(self.inside(spliced));
            } else {
                run.push(self.quasiquote(item, level)?);
            }
        }
        runs.push(expr(form.span, ExprKind::Vector(run)));
        Some(self.primitive(builder, runs, form.span))
    }
}
