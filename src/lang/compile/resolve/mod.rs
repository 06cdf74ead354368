//! Macro expansion and name resolution: from forms to a syntax tree.
//!
//! After an error it carries on with `nil` in that form's place, so that one pass finds them all.

mod calls;
mod control;
mod definitions;
mod functions;
mod names;
mod patterns;
mod quotes;
mod shadowing;

use std::sync::Arc;

use super::{Compiler, FileState, Mode};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::form::{Form, FormKind};
use crate::lang::limits::Limit;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Local, LocalId, Tree, WordCall};
use crate::lang::value::{GlobalId, Value};

/// A failure has been reported already, so it carries nothing.
type Resolved<T = Expr> = Option<T>;

pub struct Resolver<'r, 'a> {
    compiler: &'r mut Compiler<'a>,
    file: &'r mut FileState,
    locals: Vec<Local>,
    /// The locals in scope, innermost last.
    scope: Vec<LocalBinding>,
    /// How many functions enclose this form. An action's arguments count as one.
    function_depth: usize,
    /// The nearest `loop` or function.
    recur: Option<RecurTarget>,
    /// How many forms and expansions enclose this one.
    depth: usize,
    is_in_macro: bool,
    defines: Vec<GlobalId>,
    /// The span of the top-level form.
    top: Span,
}

struct LocalBinding {
    name: Arc<str>,
    mark: u32,
    local: LocalId,
    function_depth: usize,
}

#[derive(Clone, Copy)]
struct RecurTarget {
    values: usize,
    is_used: bool,
}

/// A form's syntactic position.
#[derive(Clone, Copy, Default)]
struct Position {
    /// At top level, perhaps inside `do`.
    is_top: bool,
    /// Directly in a body, so that it can bind a name for the forms after it.
    is_statement: bool,
    /// In tail position in the nearest `loop` or function.
    is_tail: bool,
}

impl Position {
    const INSIDE: Self = Self { is_top: false, is_statement: false, is_tail: false };
    const TAIL: Self = Self { is_tail: true, ..Self::INSIDE };

    /// For a part of this form that gives the form's value.
    fn result(self) -> Self {
        Self { is_tail: self.is_tail, ..Self::INSIDE }
    }
}

/// A list, split for the code that knows its head.
#[derive(Clone, Copy)]
struct CallForm<'f> {
    form: &'f Form,
    name: &'f str,
    args: &'f [Form],
    position: Position,
}

fn expr(span: Span, kind: ExprKind) -> Expr {
    Expr { kind, span }
}

fn nil(span: Span) -> Expr {
    expr(span, ExprKind::Constant(Value::Nil))
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub fn new(compiler: &'r mut Compiler<'a>, file: &'r mut FileState) -> Self {
        Self {
            compiler,
            file,
            locals: Vec::new(),
            scope: Vec::new(),
            function_depth: 0,
            recur: None,
            depth: 0,
            is_in_macro: false,
            defines: Vec::new(),
            top: Span::default(),
        }
    }

    /// Also returns the globals that the form defines.
    pub fn top_form(mut self, form: &Form) -> (Tree, Vec<GlobalId>) {
        self.top = form.span;
        let root = self.at(form, Position { is_top: true, ..Position::INSIDE });
        if let (Mode::File, ExprKind::Word(call)) = (&self.file.mode, &root.kind)
            && let word = &self.compiler.loaded.dictionary[call.word]
            && let Some(problem) = word.problem_at_top_level()
        {
            let name = &word.name;
            let hint = "top-level forms run side by side: put those that follow each other in `(seq …)`";
            let problem = problem(root.span, format!("a `{name}` at top level delays nothing")).hint(hint);
            self.compiler.report(problem);
        }
        (Tree { root, locals: self.locals, is_function: false }, self.defines)
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Resolved<T> {
        self.compiler.report(Diagnostic::error(span, message).hint(hint));
        None
    }

    /// Reports a malformed special form, with its usage as the hint.
    fn misuse<T>(&mut self, call: CallForm, span: Span, message: impl Into<String>) -> Resolved<T> {
        let dictionary = &self.compiler.loaded.dictionary;
        let usage = dictionary.find(call.name).map(|id| dictionary[id].signature()).unwrap_or_default();
        self.fail(span, message, format!("it is written `{usage}`"))
    }

    fn inside(&mut self, form: &Form) -> Expr {
        self.at(form, Position::INSIDE)
    }

    fn all(&mut self, forms: &[Form]) -> Vec<Expr> {
        forms.iter().map(|form| self.inside(form)).collect()
    }

    fn at(&mut self, form: &Form, position: Position) -> Expr {
        // A form and its expansion each count, so source at the limit may be made of macros.
        let limits = self.compiler.heap.meter.limits;
        if self.depth > 3 * limits.nesting {
            self.compiler.report_fault(limits.passed(Limit::Nesting), form.span);
            // A macro that calls itself twice would otherwise reach this depth for ever.
            self.compiler.heap.meter.set_fuel(-1);
            return nil(form.span);
        }
        self.depth += 1;
        let resolved = self.form(form, position);
        self.depth -= 1;
        resolved.unwrap_or_else(|| nil(form.span))
    }

    fn form(&mut self, form: &Form, position: Position) -> Resolved {
        let kind = match &form.kind {
            FormKind::Nil => ExprKind::Constant(Value::Nil),
            FormKind::Bool(value) => ExprKind::Constant(Value::Bool(*value)),
            FormKind::Number(value, unit) => ExprKind::Number(*value, *unit),
            FormKind::Str(text) => ExprKind::Constant(self.compiler.heap.string(text)),
            FormKind::Keyword(name) => ExprKind::Constant(self.compiler.heap.keyword(name)),
            FormKind::Symbol(name, origin) => self.value_of(name, *origin, form.span)?,
            FormKind::Vector(items) => ExprKind::Vector(self.all(items)),
            FormKind::Map(items) => ExprKind::Map(self.all(items)),
            FormKind::Set(items) => return self.set(items, form.span),
            FormKind::List(items) => match items.split_first() {
                Some((head, args)) => return self.call(form, head, args, position),
                None => ExprKind::Constant(self.compiler.heap.list(&[])),
            },
        };
        Some(expr(form.span, kind))
    }

    /// A set of literals is built once, since it is often a test that is made in every step.
    fn set(&mut self, items: &[Form], span: Span) -> Resolved {
        let items = self.all(items);
        let literal = |item: &Expr| match item.kind {
            ExprKind::Constant(value) => Some(value),
            ExprKind::Number(number, _) => Some(Value::Num(number)),
            _ => None,
        };
        let Some(values) = items.iter().map(literal).collect::<Option<Vec<_>>>() else {
            return Some(self.primitive("hash-set", items, span));
        };
        let set = self.compiler.heap.set(&values).map_err(|fault| self.compiler.report_fault(fault, span));
        Some(expr(span, ExprKind::Constant(set.ok()?)))
    }

    /// Resolves a body after `parts`, which may bind locals for it.
    fn block_after(&mut self, mut parts: Vec<Expr>, forms: &[Form], span: Span, position: Position) -> Expr {
        let outer = self.scope.len();
        for (index, form) in forms.iter().enumerate() {
            let is_tail = position.is_tail && index + 1 == forms.len();
            parts.push(self.at(form, Position { is_top: position.is_top, is_statement: true, is_tail }));
        }
        self.scope.truncate(outer);
        if forms.is_empty() {
            parts.push(nil(span));
        }
        expr(span, ExprKind::Block(parts))
    }

    fn block(&mut self, forms: &[Form], span: Span, position: Position) -> Expr {
        self.block_after(Vec::new(), forms, span, position)
    }

    /// Forgets the locals that `work` binds.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = work(self);
        self.scope.truncate(outer);
        result
    }

    /// A call to a word that the compiler relies on.
    fn primitive(&mut self, name: &str, positional: Vec<Expr>, span: Span) -> Expr {
        let word = self.compiler.loaded.dictionary.find(name).expect("the compiler's own words are declared");
        expr(span, ExprKind::Word(Box::new(WordCall { word, positional, options: Vec::new(), body: None })))
    }
}
