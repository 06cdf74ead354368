//! The walk over a tree: binding, branching and functions. Calls to words are in `call`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fact::{Fact, ValueKind, first_reading};
use super::flow::TimeUse;
use super::reading::Readings;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::{GlobalKind, LoadedCode};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Lambda, LocalId, Tree, VarRef};
use crate::lang::units::Dimension;
use crate::lang::value::{GlobalId, Value};

pub struct Walk<'t> {
    pub loaded: &'t LoadedCode,
    pub heap: &'t Heap,
    pub readings: Readings,
    /// What the profiles in the enclosing data are functions of, if a [`CheckRule`](super::CheckRule) has said.
    pub domain: Option<Dimension>,
    /// What is known of the globals that this form defines.
    pub defined: FxHashMap<GlobalId, Fact>,
    /// The dimension of each recorded column, by the place of its call.
    pub recorded: Vec<(Span, Dimension)>,
    tree: &'t Tree,
    /// What is known of each local, and where its value was written.
    locals: Vec<(Fact, Option<Span>)>,
    diagnostics: Vec<Diagnostic>,
}

impl<'t> Walk<'t> {
    pub fn new(tree: &'t Tree, loaded: &'t LoadedCode, heap: &'t Heap) -> Self {
        let locals = vec![Default::default(); tree.locals.len()];
        Self {
            loaded,
            heap,
            readings: Readings::default(),
            domain: None,
            defined: FxHashMap::default(),
            recorded: Vec::new(),
            tree,
            locals,
            diagnostics: Vec::new(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// In the order of the text, and once for each place, however often a macro copied it.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.report_pending_warnings();
        let mut seen = FxHashSet::default();
        self.diagnostics.retain(|found| seen.insert((found.span, found.severity as u8)));
        self.diagnostics.sort_by_key(|found| found.span);
        self.diagnostics
    }

    /// The text at a place, cut down to fit in a message.
    pub fn quote(&self, span: Span) -> String {
        let text = self.loaded.text(span);
        if text.len() <= 48 && !text.contains('\n') {
            return text.into();
        }
        match self.written_head(span) {
            Some(head) => format!("({head} …)"),
            None => "…".into(),
        }
    }

    /// The name that the call at a place starts with.
    pub fn written_head(&self, span: Span) -> Option<&str> {
        let call = self.loaded.text(span).strip_prefix('(')?;
        call.split(|c: char| c.is_whitespace() || "()[]{}\"".contains(c))
            .next()
            .filter(|head| !head.is_empty())
    }

    /// Where the user wrote a value. A macro such as `expect` passes it on through a local.
    pub fn place(&self, expr: &Expr) -> Span {
        match expr.kind {
            ExprKind::Get(VarRef::Local(id)) => {
                self.locals[id.0 as usize].1.filter(|value| expr.span.contains(*value)).unwrap_or(expr.span)
            }
            _ => expr.span,
        }
    }

    pub fn expr(&mut self, expr: &Expr) -> (Fact, TimeUse) {
        let nothing = Fact::default();
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Number(..) | ExprKind::Get(_) | ExprKind::Variable(_) => {
                (self.leaf(expr), TimeUse::default())
            }
            ExprKind::Set(_, value) => self.expr(value),
            ExprKind::Define(id, value) => (nothing, self.define(*id, value)),
            ExprKind::Let(id, value) => (nothing, self.bind(*id, value)),
            ExprKind::Block(parts) => self.block(parts, Self::expr),
            ExprKind::If(arms, otherwise) => self.branches(arms, otherwise),
            ExprKind::And(parts) | ExprKind::Or(parts) => self.short_circuit(parts, Self::expr),
            ExprKind::Loop(locals, body) => (nothing, self.repeat(locals, body)),
            ExprKind::Recur(parts) => (nothing, self.each(parts).1),
            ExprKind::Map(parts) => (nothing, self.map(expr, parts)),
            ExprKind::Function(lambda) => (self.function(lambda), TimeUse::default()),
            ExprKind::Call(callee, args) => self.call(callee, args, expr.span),
            ExprKind::Word(call) => self.word(call, expr.span),
            ExprKind::Vector(items) => self.vector(items),
            ExprKind::Catch(body, _, handler) => self.catch(body, handler),
            ExprKind::Finally(body, cleanup) => self.finally(body, cleanup),
            ExprKind::Once(value) => self.once(value),
        }
    }

    fn leaf(&mut self, expr: &Expr) -> Fact {
        let fact = self.known(expr);
        // A macro that reads a sensor into a local of its own knows what it is doing.
        if let (ExprKind::Get(VarRef::Local(_)), Some(reading)) = (&expr.kind, fact.reading)
            && self.written_head(expr.span).is_none()
        {
            self.readings.local_used(expr.span, reading);
        }
        fact
    }

    /// What is known of a literal or a name. Of anything else, nothing.
    pub fn known(&self, expr: &Expr) -> Fact {
        match expr.kind {
            ExprKind::Number(value, unit) => Fact::literal(value, unit),
            ExprKind::Constant(value) if value.is_name() => Fact::of_shape(ValueKind::Name),
            ExprKind::Constant(Value::Vec3(_) | Value::Vector(_)) => Fact::of_shape(ValueKind::Vector),
            ExprKind::Get(VarRef::Global(id)) => {
                self.defined.get(&id).copied().unwrap_or(self.loaded.global(id).fact)
            }
            ExprKind::Get(VarRef::Local(id)) => self.locals[id.0 as usize].0,
            _ => Fact::default(),
        }
    }

    /// The name of a literal keyword.
    pub fn keyword(&self, expr: &Expr) -> Option<&'t str> {
        let ExprKind::Constant(Value::Keyword(name)) = expr.kind else { return None };
        Some(self.heap.name(name))
    }

    /// Walks an expression whose value is taken as true or false.
    pub fn test(&mut self, expr: &Expr) -> (Fact, TimeUse) {
        match &expr.kind {
            ExprKind::And(parts) | ExprKind::Or(parts) => self.short_circuit(parts, Self::test),
            ExprKind::Block(parts) => self.block(parts, Self::test),
            _ => {
                let (fact, flow) = self.expr(expr);
                self.check_test(expr, fact);
                (fact, flow)
            }
        }
    }

    fn each(&mut self, parts: &[Expr]) -> (Vec<Fact>, TimeUse) {
        let (mut facts, mut all) = (Vec::with_capacity(parts.len()), TimeUse::default());
        for part in parts {
            let (fact, flow) = self.expr(part);
            facts.push(fact);
            all = all.then(flow);
        }
        (facts, all)
    }

    fn map(&mut self, map: &Expr, parts: &[Expr]) -> TimeUse {
        let (outer, loaded) = (self.domain, self.loaded);
        loaded.dictionary.map_checks().iter().for_each(|check| check(self, map));
        let (_, flow) = self.each(parts);
        self.domain = outer;
        flow
    }

    fn vector(&mut self, items: &[Expr]) -> (Fact, TimeUse) {
        let (facts, flow) = self.each(items);
        (Fact::vector(&facts), flow)
    }

    /// A variable may be set to anything later, so nothing is known of it.
    fn define(&mut self, id: GlobalId, value: &Expr) -> TimeUse {
        self.defined.insert(id, Fact::default());
        let (fact, flow) = self.expr(value);
        if self.loaded.global(id).kind != GlobalKind::Variable {
            self.defined.insert(id, Fact { reading: None, ..fact });
        }
        flow
    }

    fn bind(&mut self, id: LocalId, value: &Expr) -> TimeUse {
        let (fact, flow) = self.expr(value);
        if !self.tree.locals[id.0 as usize].is_variable {
            self.locals[id.0 as usize] = (fact, Some(self.place(value)));
        }
        flow
    }

    fn block(&mut self, parts: &[Expr], walk_last: Step<'t>) -> (Fact, TimeUse) {
        let (mut last, mut all) = (Fact::default(), TimeUse::default());
        for (index, part) in parts.iter().enumerate() {
            let after = &parts[index + 1..];
            let (fact, mut flow) = if after.is_empty() { walk_last(self, part) } else { self.expr(part) };
            // One warning is enough for each hold.
            flow.hold.take_if(|hold| self.warn_unreachable(*hold, after));
            (last, all) = (fact, all.then(flow));
        }
        (last, all)
    }

    fn branches(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> (Fact, TimeUse) {
        let (mut tests, mut reading) = (TimeUse::default(), None);
        let mut outcomes = Vec::with_capacity(arms.len());
        for (test, result) in arms {
            let (fact, flow) = self.test(test);
            (tests, reading) = (tests.then(flow), reading.or(fact.reading));
            let (fact, flow) = self.expr(result);
            outcomes.push((fact, tests.then(flow)));
        }
        let (fact, flow) = self.expr(otherwise);
        let either =
            |last: (Fact, TimeUse), arm: (Fact, TimeUse)| (arm.0.either(last.0), arm.1.either(last.1));
        let (fact, flow) = outcomes.into_iter().rfold((fact, tests.then(flow)), either);
        (Fact { reading: fact.reading.or(reading), ..fact }, flow)
    }

    fn short_circuit(&mut self, parts: &[Expr], walk: Step<'t>) -> (Fact, TimeUse) {
        let (mut reading, mut all) = (None, TimeUse::default());
        for (index, part) in parts.iter().enumerate() {
            let (fact, flow) = walk(self, part);
            reading = reading.or(fact.reading);
            all = all.then(if index == 0 { flow } else { flow.either(TimeUse::default()) });
        }
        (Fact { reading, ..Fact::default() }, all)
    }

    fn repeat(&mut self, locals: &[LocalId], body: &Expr) -> TimeUse {
        for id in locals {
            self.locals[id.0 as usize] = Default::default();
        }
        let start = self.readings.mark();
        let (_, flow) = self.expr(body);
        if flow.steps {
            self.readings.sampled_since(start);
        }
        flow
    }

    fn function(&mut self, lambda: &Lambda) -> Fact {
        let start = self.readings.mark();
        let overloads: Vec<TimeUse> = lambda.overloads.iter().map(|(_, body)| self.expr(body).1).collect();
        let flow = overloads.into_iter().rfold(self.expr(&lambda.body).1, |later, flow| flow.either(later));
        Fact::of_shape(ValueKind::Function(flow, self.readings.take_if_each_step(start)))
    }

    fn call(&mut self, callee: &Expr, args: &[Expr], span: Span) -> (Fact, TimeUse) {
        let (function, before) = self.expr(callee);
        let (facts, during) = self.each(args);
        if let Some(fact) = self.standard_sensor(callee, args, &facts, span) {
            return (fact, before.then(during));
        }
        let call = match (function.shape, &callee.kind) {
            (ValueKind::Function(flow, warning), _) => {
                if let Some(warning) = warning {
                    self.readings.called(warning);
                }
                flow.called_at(span)
            }
            (_, ExprKind::Constant(Value::Keyword(_))) => TimeUse::default(),
            _ => TimeUse::UNKNOWN,
        };
        (Fact { reading: first_reading(&facts), ..Fact::default() }, before.then(during).then(call))
    }

    fn catch(&mut self, body: &Expr, handler: &Expr) -> (Fact, TimeUse) {
        let (tried, flow) = self.expr(body);
        let (caught, handling) = self.expr(handler);
        (tried.either(caught), flow.either(handling))
    }

    fn finally(&mut self, body: &Expr, cleanup: &Expr) -> (Fact, TimeUse) {
        let result = self.expr(body);
        self.expr(cleanup);
        result
    }

    fn once(&mut self, value: &Expr) -> (Fact, TimeUse) {
        let (fact, flow) = self.read_once(|walk| walk.expr(value));
        (Fact { reading: None, ..fact }, flow)
    }
}

/// [`Walk::expr`] or [`Walk::test`].
type Step<'t> = fn(&mut Walk<'t>, &Expr) -> (Fact, TimeUse);
