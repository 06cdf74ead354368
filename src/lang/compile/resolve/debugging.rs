//! The two ends of a breakpoint: the form that hands over its locals, and the entries at a prompt that are given them.

use std::collections::BTreeSet;

use super::functions::{function, plain};
use super::names::Lookup;
use super::patterns::get;
use super::{Resolver, expr};
use crate::lang::compile::Mode;
use crate::lang::form::SyntaxContext;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Local, LocalId, Tree};

impl Resolver<'_, '_> {
    /// Passes the name and the value of each local in scope. Using them all makes a closure capture them all.
    pub(super) fn breakpoint(&mut self, span: Span) -> Expr {
        let shown = |local: LocalId| self.locals[local.0 as usize].shown_name.clone();
        let (mut names, mut seen): (Vec<_>, _) =
            (self.scope.iter().filter_map(|binding| shown(binding.local)).collect(), BTreeSet::new());
        names.retain(|name| seen.insert(name.clone()));
        let mut arguments = Vec::new();
        for name in names {
            if let Some(Lookup::Local(local)) = self.look_up(&name, SyntaxContext::default(), false) {
                arguments.extend([
                    expr(span, ExprKind::Constant(self.compiler.heap.keyword(&name))),
                    get(local, span),
                ]);
            }
        }
        self.primitive("breakpoint*", arguments, span)
    }

    /// They are the first locals of a top-level form.
    pub(super) fn is_given(&self, local: LocalId) -> bool {
        let Mode::PromptWith(names) = &self.file.mode else { return false };
        names
            .get(local.0 as usize)
            .is_some_and(|(name, _)| self.locals[local.0 as usize].shown_name.as_ref() == Some(name))
    }

    /// Whether a local is given, and is a value such as a number. The user did not write it around the form, so it
    /// does not hide a word that the form calls.
    pub(super) fn is_given_data(&self, local: LocalId) -> bool {
        let Mode::PromptWith(names) = &self.file.mode else { return false };
        self.is_given(local) && !names[local.0 as usize].1
    }

    /// Binds the names that a top-level form is given, if any.
    pub(super) fn bind_given(&mut self) -> Vec<LocalId> {
        let Mode::PromptWith(names) = &self.file.mode else { return Vec::new() };
        names.clone().iter().map(|(name, _)| self.bind(name, SyntaxContext::default())).collect()
    }
}

/// A top-level form that is given values takes them as arguments.
pub fn top_tree(root: Expr, locals: Vec<Local>, given: Vec<LocalId>) -> Tree {
    let (is_function, span) = (!given.is_empty(), root.span);
    Tree { root: if is_function { function(plain(given, root), span) } else { root }, locals, is_function }
}
