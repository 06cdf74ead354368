//! Functions: their parameters, their arities, and what they declare about themselves.

use std::sync::Arc;

use super::patterns::{VectorPattern, entry, get, number};
use super::{CallForm, Position, Resolved, Resolver, expr};
use crate::lang::arg_type::ArgType;
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Lambda, LocalId, Tree};
use crate::lang::word::{Kind, Word};

/// One arity of a function.
pub struct Clause<'f> {
    written: &'f Form,
    params: VectorPattern<'f>,
    body: &'f [Form],
}

impl Clause<'_> {
    /// How many arguments it takes, or `None` if it takes any further ones.
    fn count(&self) -> Option<usize> {
        self.params.rest.is_none().then_some(self.params.items.len())
    }

    fn takes(&self, count: usize) -> bool {
        self.count().map_or(count >= self.params.items.len(), |exactly| count == exactly)
    }
}

impl Resolver<'_, '_> {
    fn in_function<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.recur.take();
        self.function_depth += 1;
        let result = self.scoped(work);
        self.function_depth -= 1;
        self.recur = outer;
        result
    }

    /// Forms as a function of no arguments.
    pub(super) fn thunk(&mut self, forms: &[Form], span: Span) -> Expr {
        let body = self.in_function(|this| this.block(forms, span, Position::INSIDE));
        function(plain(Vec::new(), body), span)
    }

    /// A whole text as the body of a function.
    pub fn function_body(mut self, params: &[String], forms: &[Form], span: Span) -> Tree {
        let lambda = self.in_function(|this| {
            let bind = |name: &String| this.bind(&name.as_str().into(), SyntaxContext::default());
            let params = params.iter().map(bind).collect();
            plain(params, this.block(forms, span, Position::INSIDE))
        });
        Tree { root: function(lambda, span), locals: self.locals, is_function: true }
    }

    pub(super) fn fn_form(&mut self, call: CallForm) -> Resolved {
        let (name, forms) = call.args.split_at(usize::from(call.args[0].symbol().is_some()));
        let clauses = self.clauses(call, forms)?;
        Some(self.lambda(call.form, name.first(), true, &clauses))
    }

    /// Reads `[params] forms…`, or several such in lists. The one with an `&` is put last.
    pub(super) fn clauses<'f>(&mut self, call: CallForm, forms: &'f [Form]) -> Resolved<Vec<Clause<'f>>> {
        let is_clause = |form: &Form| form.list().and_then(<[Form]>::first).and_then(Form::vector).is_some();
        let lists = match forms {
            [first, ..] if first.vector().is_some() => vec![forms],
            [_, ..] if forms.iter().all(is_clause) => forms.iter().filter_map(Form::list).collect(),
            _ => {
                let span = forms.first().map_or(call.form.span, |form| form.span);
                return self.misuse(call, span, format!("`{}` takes a vector of parameters here", call.name));
            }
        };
        let mut clauses: Vec<Clause> = Vec::new();
        for forms in lists {
            let clause = self.clause(forms)?;
            if clauses.iter().any(|earlier| earlier.count() == clause.count()) {
                let message = match clause.count() {
                    Some(_) => "an earlier form of this function takes as many arguments",
                    None => "an earlier form of this function has an `&` too",
                };
                return self.fail(clause.written.span, message, "join the two, or remove one");
            }
            clauses.push(clause);
        }
        clauses.sort_by_key(|clause| clause.count().is_none());
        Some(clauses)
    }

    fn clause<'f>(&mut self, forms: &'f [Form]) -> Resolved<Clause<'f>> {
        let (written, body) = forms.split_first()?;
        let params = self.vector_pattern(written.vector()?)?;
        if let Some(name) = params.whole {
            return self.fail(name.span, "parameters cannot have an `:as`", "use `[& all]`");
        }
        // Clojure would check these, and here they would be a value that nothing uses.
        if let [Form { kind: FormKind::Map(entries), span }, _, ..] = body
            && entry(entries, "pre").or(entry(entries, "post")).is_some()
        {
            let message = "a function cannot have `:pre` or `:post` conditions";
            return self.fail(*span, message, "check in its body, with `(expect test)`");
        }
        Some(Clause { written, params, body })
    }

    /// With `binds_name`, the function's name is a local inside it.
    pub(super) fn lambda(
        &mut self,
        whole: &Form,
        name: Option<&Form>,
        binds_name: bool,
        clauses: &[Clause],
    ) -> Expr {
        let shown: Option<Arc<str>> = name.and_then(Form::symbol).map(Arc::from);
        let lambda = self.in_function(|this| {
            let itself = name.filter(|_| binds_name).map(|name| this.local_for(name));
            let lambda = match clauses {
                [only] => {
                    let (params, body) = this.one_arity(only, whole);
                    Lambda { has_rest: only.params.rest.is_some(), ..plain(params, body) }
                }
                _ => this.several_arities(clauses, shown.as_deref().unwrap_or("fn"), whole),
            };
            Lambda { name: shown, itself, ..lambda }
        });
        function(lambda, whole.span)
    }

    fn one_arity(&mut self, clause: &Clause, whole: &Form) -> (Vec<LocalId>, Expr) {
        let patterns = clause.params.items.iter().chain(clause.params.rest);
        let params: Vec<LocalId> = patterns.map(|_| self.temporary()).collect();
        let body = self.clause_body(clause, params.clone(), whole);
        (params, body)
    }

    fn clause_body(&mut self, clause: &Clause, locals: Vec<LocalId>, whole: &Form) -> Expr {
        let mut parts = Vec::new();
        for (pattern, local) in clause.params.items.iter().chain(clause.params.rest).zip(&locals) {
            self.destructure(pattern, *local, &mut parts);
        }
        self.loop_body(locals, parts, clause.body, whole)
    }

    /// A call that fits no fixed arity has its arguments gathered, for the clause with an `&` or else for an error.
    fn several_arities(&mut self, clauses: &[Clause], name: &str, whole: &Form) -> Lambda {
        let (args, span) = (self.temporary(), whole.span);
        let (mut overloads, mut arms) = (Vec::new(), Vec::new());
        for clause in clauses {
            if clause.params.rest.is_none() {
                overloads.push(self.scoped(|this| this.one_arity(clause, whole)));
                continue;
            }
            let least = number(clause.params.items.len(), span);
            let fits = self.primitive("pattern-at-least", vec![get(args, span), least], span);
            let parts = self.scoped(|this| {
                let mut parts = Vec::new();
                let locals = this.destructure_vector(clause.params, args, span, &mut parts);
                parts.push(this.clause_body(clause, locals, whole));
                parts
            });
            arms.push((fits, expr(span, ExprKind::Block(parts))));
        }
        let name = expr(span, ExprKind::Constant(self.compiler.heap.string(name)));
        let otherwise = self.primitive("pattern-none", vec![get(args, span), name], span);
        let body = expr(span, ExprKind::If(arms, Box::new(otherwise)));
        Lambda { has_rest: true, overloads, ..plain(vec![args], body) }
    }
}

pub(super) fn function(lambda: Lambda, span: Span) -> Expr {
    expr(span, ExprKind::Function(Box::new(lambda)))
}

/// A function with no name and a fixed number of parameters.
pub(super) fn plain(params: Vec<LocalId>, body: Expr) -> Lambda {
    Lambda { name: None, itself: None, params, has_rest: false, is_macro: false, body, overloads: Vec::new() }
}

/// A function as a word would declare it, so that its calls are checked and `doc` can show it.
pub fn declaration(kind: Kind, name: &str, clauses: &[Clause]) -> Word {
    let usage = |clause: &Clause| {
        let params = clause.written.vector().unwrap_or_default().iter().map(|param| format!(" {param}"));
        format!("({name}{})", params.collect::<String>())
    };
    let mut word =
        Word::new(kind, name.to_owned()).usage(clauses.iter().map(usage).collect::<Vec<_>>().join(" or "));
    let counts = || clauses.iter().map(|clause| clause.params.items.len());
    let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    for index in 0..most {
        word = if index < least { word.param("x", ArgType::ANY) } else { word.optional("x", ArgType::ANY) };
    }
    word.gaps = (least..most).filter(|count| !clauses.iter().any(|clause| clause.takes(*count))).collect();
    match (clauses, clauses.iter().find_map(|clause| clause.params.rest)) {
        ([_], Some(rest)) if let Some(names) = option_names(rest) => {
            names.into_iter().fold(word, |word, name| word.option(name, ArgType::ANY, ""))
        }
        (_, Some(_)) => word.rest("more", ArgType::ANY),
        (_, None) => word,
    }
}

/// The options of `& {:keys […]}`, if it can see no others.
fn option_names(pattern: &Form) -> Option<Vec<String>> {
    let FormKind::Map(entries) = &pattern.kind else { return None };
    let is_closed = entries.iter().step_by(2).all(|key| matches!(key.keyword(), Some("keys" | "or")));
    let names = entry(entries, "keys").filter(|_| is_closed)?.vector()?;
    names.iter().map(|name| name.symbol().map(str::to_owned)).collect()
}
