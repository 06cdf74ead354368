//! Calls to functions, the user's and the standard library's: a context-sensitive interprocedural analysis, with summaries.
//!
//! A function's body is walked with what is known of a call's arguments. The outcome is kept as a [`Summary`],
//! which serves every call that knows the same. A recursive call finds its summary unfinished, and learns nothing
//! from it. The summaries of one function, and the work on all of them, are limited in proportion to the source.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_ROUNDS;
use super::collections::Contents;
use super::fact::{Fact, Identity, Source, ValueKind, first_reading};
use super::flow::TimeUse;
use super::mismatch::Taker;
use super::reading::CallReadings;
use super::walk::Walk;
use crate::lang::arg_type::ArgType;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::op::Operator;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Lambda, LocalId, Tree};
use crate::lang::value::{GlobalId, Value};

const MAX_SUMMARIES: usize = 64;
/// For each summary.
const MAX_FINDINGS: usize = 4;
const MAX_USES: usize = 32;
const MAX_ARGUMENTS: usize = 64;
/// The expressions that may be walked in calls: for any source, for each expression of it, and at most.
const FUEL: [usize; 3] = [100_000, 16, 4_000_000];

#[derive(Default)]
pub struct Calls<'t> {
    closures: Vec<Closure<'t>>,
    /// By closure and arguments. `None` while the body is being walked.
    summaries: FxHashMap<(usize, Vec<Fact>), Option<Rc<Summary<'t>>>>,
    /// The calls being followed, outermost first: each one's environment, and the uses of its arguments so far.
    open: Vec<(usize, Vec<Use<'t>>)>,
    pub fuel: usize,
}

#[derive(Clone, Copy)]
struct Closure<'t> {
    tree: &'t Tree,
    lambda: &'t Lambda,
    environment: Option<usize>,
    summaries: usize,
}

/// One arity of a closure.
#[derive(Clone, Copy)]
struct Body<'t> {
    closure: usize,
    params: &'t [LocalId],
    expr: &'t Expr,
}

struct Summary<'t> {
    result: Fact,
    flow: TimeUse,
    readings: CallReadings,
    uses: Vec<Use<'t>>,
    /// The mistakes that only these arguments bring out.
    findings: Vec<Diagnostic>,
    /// The places of all its mistakes.
    places: FxHashSet<Span>,
}

/// An argument that reaches a word unchanged. It is checked at each call, where the user can correct it.
#[derive(Clone, Copy)]
struct Use<'t> {
    argument: u8,
    taker: Taker<'t>,
    sort: ArgType,
    inner: &'t Expr,
}

impl Calls<'_> {
    pub fn start_round(&mut self, expressions: usize) {
        let [least, each, most] = FUEL;
        self.fuel = expressions.saturating_mul(each).saturating_add(least).min(most);
        self.summaries.clear();
    }

    pub fn is_inside_one(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn closure_count(&self) -> usize {
        self.closures.len()
    }
}

impl<'t> Walk<'t> {
    /// Walks a function where it is written. Nothing is known of its arguments, unless a word has said what it passes.
    pub(super) fn function(&mut self, lambda: &'t Lambda, passed: Option<Fact>, is_handler: bool) -> Fact {
        let start = self.readings.mark();
        let arities = lambda.overloads.iter().map(|(params, body)| (params, body));
        let mut flows = Vec::new();
        for (params, body) in arities.chain([(&lambda.params, &lambda.body)]) {
            let facts = passed.into_iter().chain(std::iter::repeat(Fact::default()));
            params.iter().zip(facts).for_each(|(id, fact)| self.bind_local(*id, fact, None));
            flows.push(self.expr(body).1);
        }
        if is_handler {
            self.readings.end_pass(start, true);
        }
        let flow = flows.into_iter().reduce(TimeUse::either).unwrap_or_default();
        let fact = Fact::of_shape(ValueKind::Function(flow, self.readings.take_if_each_step(start)));
        match self.tree {
            Some(tree) if self.is_shallow => self.closure(fact, tree, lambda, Some(self.variables.current)),
            _ => fact,
        }
    }

    fn closure(
        &mut self,
        fact: Fact,
        tree: &'t Tree,
        lambda: &'t Lambda,
        environment: Option<usize>,
    ) -> Fact {
        self.calls.closures.push(Closure { tree, lambda, environment, summaries: 0 });
        self.with_contents(fact, Contents::Closure(self.calls.closures.len() - 1))
    }

    fn lambda_of(&self, function: Fact) -> Option<&'t Lambda> {
        let Contents::Closure(closure) = self.contents(function)? else { return None };
        Some(self.calls.closures[*closure].lambda)
    }

    /// Whether both are made by the same `fn` form.
    pub(super) fn is_same_function(&self, a: Fact, b: Fact) -> bool {
        self.lambda_of(a).zip(self.lambda_of(b)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    /// The result of `(apply f args… coll)`.
    pub(super) fn applied(&mut self, args: &'t [Expr], facts: &[Fact], span: Span) -> Option<Fact> {
        let ([function, given @ .., coll], [_, written @ .., last]) = (facts, args) else { return None };
        let wanted = self.lambda_of(*function).map_or(2, |lambda| lambda.params.len());
        let facts = [given, &self.spread(*coll, wanted.saturating_sub(given.len()).max(1))?].concat();
        if let ValueKind::Word(word) = function.shape {
            return Some(self.result_as_value(word, &facts));
        }
        let args: Vec<&Expr> = written.iter().chain(std::iter::repeat(last)).take(facts.len()).collect();
        Some(self.follow_call(*function, &args, &facts, span)?.0)
    }

    /// Learns the functions of the form that defines a global, which is further down or of another source.
    pub(super) fn find_functions(&mut self, wanted: GlobalId) {
        let loaded = self.loaded;
        let Some(tree) = loaded.global(wanted).followed.tree.as_deref() else { return };
        self.defined.insert(wanted, loaded.global(wanted).fact);
        let mut parts = vec![&tree.root];
        while let Some(part) = parts.pop() {
            match &part.kind {
                ExprKind::Block(more) => parts.extend(more.iter().rev()),
                ExprKind::Define(id, value) => {
                    let global = loaded.global(*id);
                    let is_latest =
                        global.followed.tree.as_deref().is_some_and(|own| std::ptr::eq(own, tree));
                    if let (ExprKind::Function(lambda), true) = (&value.kind, is_latest) {
                        // The first pass does not see the standard library.
                        let function =
                            Some(global.fact).filter(Fact::is_function).unwrap_or_else(unseen_function);
                        let fact = self.closure(function, tree, lambda, None);
                        self.defined.insert(*id, fact);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn call(&mut self, callee: &'t Expr, args: &'t [Expr], span: Span) -> (Fact, TimeUse) {
        let start = self.readings.mark();
        let (function, before) = self.expr(callee);
        let (facts, during) = self.each(args);
        let flow = before.then(during);
        if let Some(fact) = self.standard_sensor(callee, args, &facts, span) {
            return (fact, flow);
        }
        self.check_callee(callee, function, &facts);
        let unknown = Fact { reading: first_reading(&facts), ..Fact::default() };
        if let Some((fact, call)) = self.follow_call(function, &args.iter().collect::<Vec<_>>(), &facts, span)
        {
            return (fact, flow.then(call.called_at(span)));
        }
        match (function.shape, &callee.kind) {
            (ValueKind::Function(call, warning), _) => {
                warning.into_iter().for_each(|warning| self.readings.called(warning));
                (unknown, flow.then(call.called_at(span)))
            }
            (ValueKind::Word(word), _) => (
                Fact { reading: unknown.reading, ..self.result_as_value(word, &facts) },
                flow.then(TimeUse::UNKNOWN),
            ),
            (ValueKind::Keyword(_), _) | (_, ExprKind::Constant(Value::Keyword(_))) => {
                if let Some(from) = args.first() {
                    let loaded = self.loaded;
                    loaded.dictionary.lookup_checks().iter().for_each(|check| check(self, from));
                }
                let field =
                    facts.first().filter(|_| self.is_following).and_then(|map| self.part(*map, function));
                (field.map_or(unknown, |field| self.read_from(field, unknown.reading, start)), flow)
            }
            _ => (unknown, flow.then(TimeUse::UNKNOWN)),
        }
    }

    /// Finds a name such as `x` that hides a word, and is then called as if it did not.
    fn check_callee(&mut self, callee: &Expr, function: Fact, args: &[Fact]) {
        if !self.is_following || !matches!(callee.kind, ExprKind::Get(_)) {
            return;
        }
        let (loaded, name) = (self.loaded, self.loaded.text(callee.span));
        let is_coordinate = || {
            let word = loaded.dictionary.find(name).map(|id| &loaded.dictionary[id]);
            word.is_some_and(|word| matches!(word.operator, Some(Operator::Part(_))))
        };
        let is_wrong = match (function.shape, args) {
            (ValueKind::Number | ValueKind::Vector | ValueKind::Name, _) => {
                name.len() < 32 && loaded.built_in(name).is_some_and(|word| !loaded.is_hidden(word))
            }
            (ValueKind::Unknown, [arg]) => {
                arg.shape == ValueKind::Vector
                    && function.contents.is_none()
                    && name.len() == 1
                    && is_coordinate()
            }
            _ => false,
        };
        if is_wrong {
            let message =
                format!("`{name}` is your own value here, so this does not call the built-in `{name}`");
            let hint = format!("give your `{name}` another name, such as `my-{name}`");
            self.report(Diagnostic::warning(callee.span, message).hint(hint));
        }
    }

    fn follow_call(
        &mut self,
        function: Fact,
        args: &[&'t Expr],
        facts: &[Fact],
        span: Span,
    ) -> Option<(Fact, TimeUse)> {
        let Some(&Contents::Closure(closure)) = self.contents(function) else { return None };
        let lambda = self.calls.closures[closure].lambda;
        let (params, expr, fixed) =
            match lambda.overloads.iter().find(|(params, _)| params.len() == args.len()) {
                Some((params, body)) => (params, body, params.len()),
                None => (&lambda.params, &lambda.body, lambda.params.len() - usize::from(lambda.has_rest)),
            };
        if args.len() < fixed || args.len() > MAX_ARGUMENTS || (args.len() > fixed && !lambda.has_rest) {
            return None;
        }
        // Bodies are renamed by their places in the call, so that calls on different bodies share a summary.
        let bodies = args.iter().zip(facts).take(fixed).map(|(arg, fact)| self.identity(arg, *fact));
        let bodies: Vec<Identity> = std::iter::once(self.target).chain(bodies).collect();
        let passed = |(fact, body): (&Fact, &Identity)| Fact {
            identity: body.among(&bodies),
            reading: fact.reading.map(|reading| reading.passed(&bodies)),
            ..fact.stored()
        };
        let mut known: Vec<Fact> = facts.iter().zip(&bodies[1..]).map(passed).collect();
        if params.len() > fixed {
            known.push(self.rest_of(&facts[fixed..]));
        }
        let Some(summary) = self.summary(Body { closure, params, expr }, known)? else {
            return Some((Fact::of_shape(ValueKind::Nothing), TimeUse::UNKNOWN));
        };
        for used in summary.uses.iter().filter(|used| usize::from(used.argument) < fixed) {
            self.check_use(*used, args[usize::from(used.argument)], facts[usize::from(used.argument)]);
        }
        for found in summary.findings.iter().cloned() {
            self.report(if self.calls.is_inside_one() { found } else { found.related(span, "in this call") });
        }
        let places: Vec<Span> = args.iter().map(|arg| self.place(arg)).collect();
        let reading = self.readings.replay(&summary.readings, &places, facts, &bodies, span);
        // A function that waits and then reads is taking a measurement.
        let reading = reading.filter(|_| !summary.flow.waits);
        // Loops lose readings, and the standard library's functions are mostly loops over their arguments.
        let reading = if self.loaded.is_users(expr.span) { reading } else { first_reading(facts) };
        Some((Fact { reading, ..summary.result }, summary.flow))
    }

    fn check_use(&mut self, Use { taker, sort, inner, .. }: Use<'t>, arg: &'t Expr, fact: Fact) {
        if !self.loaded.is_users(arg.span) {
            return self.check_argument(taker, sort, inner, fact);
        }
        let reported = self.diagnostics.len();
        self.check_argument(taker, sort, arg, fact);
        if self.loaded.is_users(inner.span) {
            self.diagnostics[reported..]
                .iter_mut()
                .for_each(|found| found.related.push((inner.span, "used here".into())));
        }
    }

    /// A rest parameter, which holds either options or items.
    fn rest_of(&mut self, more: &[Fact]) -> Fact {
        match more.first().map(|first| first.shape) {
            Some(ValueKind::Keyword(_)) => self.map_of(more),
            _ => self.with_items(Fact::default(), more),
        }
    }

    /// Gives `None` if the call is not followed, and `Some(None)` if it is recursive.
    fn summary(&mut self, body: Body<'t>, args: Vec<Fact>) -> Option<Option<Rc<Summary<'t>>>> {
        let key = (body.closure, args);
        if let Some(summary) = self.calls.summaries.get(&key) {
            return Some(summary.clone());
        }
        let count = &mut self.calls.closures[body.closure].summaries;
        // Such a function as `map` is given another function by each call.
        let is_spent = *count >= MAX_SUMMARIES && self.loaded.is_users(body.expr.span);
        if is_spent || self.calls.fuel == 0 || self.depth >= self.heap.meter.limits.nesting {
            return None;
        }
        *count += 1;
        self.calls.summaries.insert(key.clone(), None);
        let mut summary = self.summarise(body, &key.1);
        if !summary.findings.is_empty() {
            // What is wrong whatever the arguments is reported where the function is written.
            let unknown = vec![Fact::default(); key.1.len()];
            let general = self.summary(body, unknown).flatten();
            summary
                .findings
                .retain(|found| general.as_ref().is_some_and(|all| !all.places.contains(&found.span)));
            summary.findings.truncate(MAX_FINDINGS);
        }
        let summary = Rc::new(summary);
        self.calls.summaries.insert(key, Some(summary.clone()));
        Some(Some(summary))
    }

    fn summarise(&mut self, body: Body<'t>, args: &[Fact]) -> Summary<'t> {
        let Closure { tree, lambda, environment, .. } = self.calls.closures[body.closure];
        let outer = (self.tree.replace(tree), self.is_shallow, self.target, self.domain.take());
        (self.is_shallow, self.target) = (true, Identity::TARGET);
        let (closures, reported) = (self.calls.closure_count(), self.diagnostics.len());
        let caller = self.variables.enter(environment);
        let own = self.variables.current;
        if let Some(itself) = lambda.itself {
            let function = self.with_contents(unseen_function(), Contents::Closure(body.closure));
            self.bind_local(itself, function, None);
        }
        let mut round = 0;
        let summary = loop {
            self.calls.open.push((own, Vec::new()));
            let (start, readings) = self.readings.enter_call(args);
            for (index, (id, reading)) in body.params.iter().zip(readings).enumerate() {
                let source = Some(Source::Argument(own as u32, index as u8));
                self.bind_local(*id, Fact { reading, source, ..args[index] }, None);
            }
            let (result, flow) = self.expr(body.expr);
            let readings = self.readings.leave_call(start, result.reading);
            let uses = self.calls.open.pop().map(|(_, uses)| uses).unwrap_or_default();
            let mut findings = self.diagnostics.split_off(reported);
            round += 1;
            if !std::mem::take(&mut self.variables.environments[own].is_unsettled) || round == MAX_ROUNDS {
                let mut places = FxHashSet::default();
                findings.retain(|found| self.loaded.is_users(found.span) && places.insert(found.span));
                // A bare number keeps its value, so that an angle in degrees is still noticed.
                let result = Fact { measure: result.measure, ..result.stored() };
                break Summary { result, flow, readings, uses, findings, places };
            }
        };
        self.variables.leave(caller, self.calls.closure_count() > closures);
        (self.tree, self.is_shallow, self.target, self.domain) = outer;
        summary
    }

    /// Leaves the check of a value to the call that passed it in, if there is one. Gives whether there is.
    pub(super) fn leave_to_caller(
        &mut self,
        taker: Taker<'t>,
        sort: ArgType,
        inner: &'t Expr,
        fact: Fact,
    ) -> bool {
        let Some(Source::Argument(environment, argument)) = fact.source else { return false };
        let Some((_, uses)) = self.calls.open.iter_mut().rfind(|(open, _)| *open == environment as usize)
        else {
            return false;
        };
        if uses.len() < MAX_USES && !uses.iter().any(|known| (known.argument, known.sort) == (argument, sort))
        {
            uses.push(Use { argument, taker, sort, inner });
        }
        true
    }
}

fn unseen_function() -> Fact {
    Fact::of_shape(ValueKind::Function(TimeUse::UNKNOWN, None))
}
