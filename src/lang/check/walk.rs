//! The walk over a tree: binding, branching and looping. Calls to words are in `call`, and to functions in
//! `functions`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::collections::ContentsTable;
use super::fact::{Fact, Identity, ValueKind};
use super::flow::{TimeUse, always_recurs};
use super::functions::Calls;
use super::reading::Readings;
use super::variables::Variables;
use super::{CheckRule, Declared, MAX_ROUNDS, Taker};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::{GlobalKind, LoadedCode};
use crate::lang::portable_hash::PortableHasher;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, LocalId, Tree, VarRef};
use crate::lang::units::Dimension;
use crate::lang::value::{GlobalId, Value};

pub struct Walk<'t> {
    pub loaded: &'t LoadedCode,
    pub heap: &'t Heap,
    /// What the profiles in the enclosing data are functions of, if a [`CheckRule`] has said.
    pub domain: Option<Dimension>,
    /// The dimension of each recorded column, by the place of its call.
    pub recorded: Vec<(Span, Dimension)>,
    /// Added to in the first pass, and whole in the second.
    pub declared: Declared,
    /// Whether this is the second pass.
    pub is_following: bool,
    /// What is known of the globals that have been defined, variables apart.
    pub(super) defined: FxHashMap<GlobalId, Fact>,
    pub(super) readings: Readings,
    pub(super) variables: Variables,
    pub(super) contents: ContentsTable,
    pub(super) calls: Calls<'t>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// The tree of the code being walked, and whether its functions may be followed.
    pub(super) tree: Option<&'t Tree>,
    pub(super) is_shallow: bool,
    pub(super) target: Identity,
    /// The enclosing loops: the locals of each, and whether it always starts again.
    pub(super) loops: Vec<(&'t [LocalId], bool)>,
    pub(super) depth: usize,
    pub(super) deepest: usize,
    pub(super) expressions: usize,
}

impl<'t> Walk<'t> {
    pub(super) fn new(
        loaded: &'t LoadedCode,
        heap: &'t Heap,
        declared: Declared,
        is_following: bool,
    ) -> Self {
        Self {
            loaded,
            heap,
            domain: None,
            recorded: Vec::new(),
            declared,
            is_following,
            defined: FxHashMap::default(),
            readings: Readings::default(),
            variables: Variables::default(),
            contents: ContentsTable::default(),
            calls: Calls::default(),
            diagnostics: Vec::new(),
            tree: None,
            is_shallow: false,
            target: Identity::TARGET,
            loops: Vec::new(),
            depth: 0,
            deepest: 0,
            expressions: 0,
        }
    }

    pub(super) fn top_form(&mut self, tree: &'t Tree, is_shallow: bool) -> TimeUse {
        (self.tree, self.is_shallow) = (Some(tree), is_shallow);
        let (start, reported, closures) =
            (self.readings.mark(), self.diagnostics.len(), self.calls.closure_count());
        let outer = self.variables.enter(None);
        let own = self.variables.current;
        let mut flow = self.expr(&tree.root).1;
        for _ in 1..MAX_ROUNDS {
            if std::mem::take(&mut self.variables.environments[own].is_unsettled) {
                self.diagnostics.truncate(reported);
                self.readings.rewind(start);
                flow = self.expr(&tree.root).1;
            }
        }
        self.variables.leave(outer, self.calls.closure_count() > closures);
        flow
    }

    /// Whether the second pass is at a form where it is written, and not in a call that it follows. Only then, and in
    /// the first pass, may the strings of the tree be read.
    pub fn is_reviewing(&self) -> bool {
        self.is_following && !self.calls.is_inside_one()
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Takes what has been found: in the order of the text, and once for each place, however often a macro copied it.
    pub(super) fn findings(&mut self) -> Vec<Diagnostic> {
        self.report_pending_warnings();
        let (mut findings, mut seen) = (std::mem::take(&mut self.diagnostics), FxHashSet::default());
        findings.retain(|found| seen.insert((found.span, found.severity as u8)));
        findings.sort_by_key(|found| found.span);
        findings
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
                self.variables.place(id).filter(|value| expr.span.contains(*value)).unwrap_or(expr.span)
            }
            _ => expr.span,
        }
    }

    /// Two expressions with the same text are taken to give the same body.
    pub(super) fn identity(&self, expr: &Expr, fact: Fact) -> Identity {
        const MAX_BYTES: usize = 64;

        match (fact.identity, fact.shape) {
            (Identity::Unknown, ValueKind::Unknown | ValueKind::Name) if self.is_following => {
                let text = self.loaded.text(expr.span);
                Identity::Written(PortableHasher::hash_one(&text[..text.floor_char_boundary(MAX_BYTES)]))
            }
            (identity, _) => identity,
        }
    }

    pub(super) fn expr(&mut self, expr: &'t Expr) -> (Fact, TimeUse) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        self.expressions += 1;
        self.calls.fuel = self.calls.fuel.saturating_sub(self.calls.is_inside_one().into());
        let result = self.by_kind(expr);
        self.depth -= 1;
        result
    }

    fn by_kind(&mut self, expr: &'t Expr) -> (Fact, TimeUse) {
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Number(..) | ExprKind::Get(_) | ExprKind::Variable(_) => {
                (self.leaf(expr), TimeUse::default())
            }
            ExprKind::Set(name, value) => self.set(*name, value),
            ExprKind::Define(id, value) => self.define(*id, value),
            ExprKind::Let(id, value) => self.bind(*id, value),
            ExprKind::Block(parts) => self.block(parts, Self::expr),
            ExprKind::If(arms, otherwise) => self.branches(arms, otherwise),
            ExprKind::And(parts) => self.short_circuit(parts, false, Self::expr),
            ExprKind::Or(parts) => self.short_circuit(parts, true, Self::expr),
            ExprKind::Loop(locals, body) => self.repeat(locals, body, expr.span),
            ExprKind::Recur(parts) => self.recur(parts),
            ExprKind::Map(parts) => self.map(expr, parts),
            ExprKind::Function(lambda) => (self.function(lambda, None, false), TimeUse::default()),
            ExprKind::Call(callee, args) => self.call(callee, args, expr.span),
            ExprKind::Word(call) => self.word(call, expr.span),
            ExprKind::Vector(items) => self.vector(items),
            ExprKind::Catch(body, _, handler) => self.catch(body, handler),
            ExprKind::Finally(body, cleanup) => self.finally(body, cleanup),
            ExprKind::Once(value) => self.once(value),
        }
    }

    fn leaf(&mut self, expr: &Expr) -> Fact {
        let fact = match expr.kind {
            ExprKind::Get(name) => self.read(name),
            // The word that takes the variable will set it to other values of the same kind.
            ExprKind::Variable(name) => {
                self.assign(name, self.value_of(name));
                Fact::default()
            }
            _ => self.known(expr),
        };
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
        Fact::of_shape(match expr.kind {
            ExprKind::Number(value, unit) => return Fact::literal(value, unit),
            ExprKind::Get(name) => return self.value_of(name),
            ExprKind::Constant(value) if value.is_name() => ValueKind::Name,
            ExprKind::Constant(Value::Vec3(_) | Value::Vector(_)) => ValueKind::Vector,
            _ if !self.is_following => ValueKind::Unknown,
            ExprKind::Constant(Value::Nil) => ValueKind::Nil,
            ExprKind::Constant(Value::Bool(truth)) => ValueKind::Truth(truth),
            ExprKind::Constant(Value::Keyword(name)) => ValueKind::Keyword(name),
            ExprKind::Constant(Value::Word(word)) => ValueKind::Word(word),
            _ => ValueKind::Unknown,
        })
    }

    /// The name of a literal keyword.
    pub fn keyword(&self, expr: &Expr) -> Option<&'t str> {
        let ExprKind::Constant(Value::Keyword(name)) = expr.kind else { return None };
        Some(self.heap.name(name))
    }

    /// The name of a value that the second pass knows to be one keyword.
    pub fn keyword_in(&self, fact: Fact) -> Option<&'t str> {
        if let ValueKind::Keyword(name) = fact.shape { Some(self.heap.name(name)) } else { None }
    }

    /// The text of a literal string, if that may be read: see [`is_reviewing`](Self::is_reviewing).
    pub fn string(&self, expr: &Expr) -> Option<&'t str> {
        let ExprKind::Constant(Value::Str(text)) = expr.kind else { return None };
        (!self.calls.is_inside_one()).then(|| self.heap.str(text))
    }

    /// Walks an expression whose value is taken as true or false.
    pub(super) fn test(&mut self, expr: &'t Expr) -> (Fact, TimeUse) {
        self.depth += 1;
        let (fact, flow) = match &expr.kind {
            ExprKind::And(parts) => self.short_circuit(parts, false, Self::test),
            ExprKind::Or(parts) => self.short_circuit(parts, true, Self::test),
            ExprKind::Block(parts) => self.block(parts, Self::test),
            _ => {
                let (fact, flow) = self.expr(expr);
                self.check_test(expr, fact);
                (fact, flow)
            }
        };
        self.depth -= 1;
        if let (ExprKind::Word(call), false) = (&expr.kind, flow.waits) {
            let word = &self.loaded.dictionary[call.word];
            for rule in &word.checks {
                if let CheckRule::AsTest(check) = rule {
                    check(self, Taker { word, option: None, span: expr.span }, call);
                }
            }
        }
        (fact, flow)
    }

    pub(super) fn each(&mut self, parts: &'t [Expr]) -> (Vec<Fact>, TimeUse) {
        let (mut facts, mut all) = (Vec::with_capacity(parts.len()), TimeUse::default());
        for part in parts {
            let (fact, flow) = self.expr(part);
            facts.push(fact);
            all = all.then(flow);
        }
        (facts, all)
    }

    /// A fact that only the second pass may know.
    fn if_following(&self, fact: Fact) -> Fact {
        if self.is_following { fact } else { Fact::default() }
    }

    fn map(&mut self, map: &Expr, parts: &'t [Expr]) -> (Fact, TimeUse) {
        let (outer, loaded) = (self.domain, self.loaded);
        loaded.dictionary.map_checks().iter().for_each(|check| check(self, map));
        let (facts, flow) = self.each(parts);
        self.domain = outer;
        (if self.is_following { self.map_of(&facts) } else { Fact::default() }, flow)
    }

    fn vector(&mut self, items: &'t [Expr]) -> (Fact, TimeUse) {
        let (facts, flow) = self.each(items);
        let vector = Fact::vector(&facts);
        (if self.is_following { self.with_items(vector, &facts) } else { vector }, flow)
    }

    fn set(&mut self, name: VarRef, value: &'t Expr) -> (Fact, TimeUse) {
        let (fact, flow) = self.expr(value);
        self.assign(name, fact);
        (fact, flow)
    }

    /// A variable may be set to anything later, so the first pass knows nothing of it.
    fn define(&mut self, id: GlobalId, value: &'t Expr) -> (Fact, TimeUse) {
        if !self.is_following {
            self.defined.insert(id, Fact::default());
        }
        let (fact, flow) = self.expr(value);
        if self.loaded.global(id).kind == GlobalKind::Variable {
            self.assign(VarRef::Global(id), fact);
        } else if !self.calls.is_inside_one() {
            self.defined.insert(id, Fact { reading: None, identity: self.identity(value, fact), ..fact });
        }
        (Fact::default(), flow)
    }

    fn bind(&mut self, id: LocalId, value: &'t Expr) -> (Fact, TimeUse) {
        let (fact, flow) = self.expr(value);
        let place = Some(self.place(value));
        if self.tree.is_some_and(|tree| !tree.locals[id.0 as usize].is_variable) {
            self.bind_local(id, Fact { identity: self.identity(value, fact), ..fact }, place);
        } else if self.is_following {
            self.bind_local(id, Fact { measure: fact.measure.computed(), ..fact }, place);
        }
        (Fact::default(), flow)
    }

    fn block(&mut self, parts: &'t [Expr], walk_last: Step<'t>) -> (Fact, TimeUse) {
        let (mut last, mut all) = (Fact::default(), TimeUse::default());
        for (index, part) in parts.iter().enumerate() {
            let after = &parts[index + 1..];
            let (fact, mut flow) = if after.is_empty() { walk_last(self, part) } else { self.expr(part) };
            // One warning is enough for each hold.
            flow.hold.take_if(|hold| self.warn_unreachable(*hold, after));
            flow.endless
                .take_if(|endless| self.warn_blocked_loop(*endless, &after[after.len().max(1) - 1..]));
            (last, all) = (fact, all.then(flow));
        }
        (last, all)
    }

    /// Whether a test is true, if the arguments of the call being followed decide it. The branch that they rule out
    /// may be meant for other kinds of argument.
    fn decided(&self, test: Fact) -> Option<bool> {
        test.truth().filter(|_| self.calls.is_inside_one())
    }

    /// Walks a branch. If it is ruled out, the values that it would get are meant for another, and need not fit.
    fn branch(&mut self, branch: &'t Expr, is_ruled_out: bool) -> (Fact, TimeUse) {
        let reported = self.diagnostics.len();
        let outcome = self.expr(branch);
        if is_ruled_out {
            self.diagnostics.extract_if(reported.., |found| found.is_error()).for_each(drop);
        }
        outcome
    }

    fn branches(&mut self, arms: &'t [(Expr, Expr)], mut otherwise: &'t Expr) -> (Fact, TimeUse) {
        let (mut tests, mut reading) = (TimeUse::default(), None);
        let mut outcomes = Vec::with_capacity(arms.len());
        let mut is_taken = false;
        for (test, result) in arms {
            let (fact, mut flow) = self.test(test);
            // A switch such as `(def debug false)` is there to be changed.
            let is_switch = matches!(test.kind, ExprKind::Constant(_) | ExprKind::Get(VarRef::Global(_)));
            let truth = fact.truth().filter(|_| !is_switch);
            flow.endless.take_if(|endless| self.warn_blocked_loop(*endless, std::slice::from_ref(result)));
            (tests, reading) = (tests.then(flow), reading.or(fact.reading));
            match self.decided(fact) {
                Some(false) => {}
                Some(true) => {
                    otherwise = result;
                    break;
                }
                None => {
                    let (fact, flow) = self.branch(result, is_taken || truth == Some(false));
                    is_taken |= truth == Some(true);
                    outcomes.push((fact, tests.then(flow)));
                }
            }
        }
        let (fact, flow) = self.branch(otherwise, is_taken);
        let either = |(last, after): (Fact, TimeUse), (arm, flow): (Fact, TimeUse)| {
            let mut fact = self.join(arm, last);
            fact.frame_depends_on_branch |=
                fact.has_two_frames && arm.frame.is_some() && last.frame.is_some();
            (fact, flow.either(after))
        };
        let (fact, flow) = outcomes.into_iter().rfold((fact, tests.then(flow)), either);
        // A body is meant to be chosen once, whatever the choice depended on.
        (Fact { reading: fact.reading.or(reading.filter(|_| fact.shape != ValueKind::Name)), ..fact }, flow)
    }

    /// `and`, which stops at a false part, or `or`, which stops at a true one.
    fn short_circuit(&mut self, parts: &'t [Expr], stops_at: bool, walk: Step<'t>) -> (Fact, TimeUse) {
        let (mut value, mut reading, mut all) =
            (Fact::of_shape(ValueKind::Nothing), None, TimeUse::default());
        for (index, part) in parts.iter().enumerate() {
            let (fact, flow) = walk(self, part);
            reading = reading.or(fact.reading);
            // `doseq` has its body as the last part of an `and`.
            let endless = flow.endless.filter(|_| !stops_at);
            all = all.then(if index == 0 {
                flow
            } else {
                TimeUse { endless, ..flow.either(TimeUse::default()) }
            });
            let is_last = index + 1 == parts.len() || self.decided(fact) == Some(stops_at);
            if is_last || fact.truth() != Some(!stops_at) {
                value =
                    self.join(value, if is_last || stops_at { fact } else { Fact::of_shape(ValueKind::Nil) });
            }
            if is_last {
                break;
            }
        }
        (Fact { reading, ..self.if_following(value) }, all)
    }

    fn repeat(&mut self, locals: &'t [LocalId], body: &'t Expr, span: Span) -> (Fact, TimeUse) {
        for id in locals {
            let first = self.if_following(self.value_of(VarRef::Local(*id)));
            self.bind_local(*id, Fact { measure: first.measure.computed(), ..first }, None);
        }
        let (start, is_endless) = (self.readings.mark(), always_recurs(body));
        self.loops.push((locals, is_endless));
        let (fact, mut flow) = self.expr(body);
        self.loops.pop();
        self.readings.end_pass(start, is_endless);
        if flow.steps {
            self.readings.sampled_since(start);
        }
        if is_endless && flow.waits && !flow.exits {
            flow.endless = Some(span);
        }
        (self.if_following(fact), flow)
    }

    fn recur(&mut self, parts: &'t [Expr]) -> (Fact, TimeUse) {
        let (facts, flow) = self.each(parts);
        let locals = self.loops.last().map_or(&[][..], |(locals, _)| locals);
        for ((id, part), fact) in locals.iter().zip(parts).zip(facts) {
            if !matches!(part.kind, ExprKind::Get(VarRef::Local(same)) if same == *id) {
                self.assign(VarRef::Local(*id), fact);
            }
        }
        (self.if_following(Fact::of_shape(ValueKind::Nothing)), flow)
    }

    fn catch(&mut self, body: &'t Expr, handler: &'t Expr) -> (Fact, TimeUse) {
        let (tried, flow) = self.expr(body);
        let (caught, handling) = self.expr(handler);
        (self.join(tried, caught), flow.either(handling))
    }

    fn finally(&mut self, body: &'t Expr, cleanup: &'t Expr) -> (Fact, TimeUse) {
        let result = self.expr(body);
        self.expr(cleanup);
        result
    }

    fn once(&mut self, value: &'t Expr) -> (Fact, TimeUse) {
        let (fact, flow) = self.read_once(|walk| walk.expr(value));
        (Fact { reading: None, ..fact }, flow)
    }
}

/// [`Walk::expr`] or [`Walk::test`].
type Step<'t> = fn(&mut Walk<'t>, &'t Expr) -> (Fact, TimeUse);
