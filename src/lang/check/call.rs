//! Calls to words: each argument against its declaration, then the result and the use of time.

use super::fact::{Fact, Identity, Measure, ValueKind, common_coordinate, first_reading};
use super::flow::{Tail, TimeUse};
use super::mismatch::Taker;
use super::reading::WalkPoint;
use super::walk::Walk;
use super::{CheckRule, arithmetic};
use crate::lang::arg_type::ReturnRule;
use crate::lang::loaded_code::NameRef;
use crate::lang::op::Operator;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, VarRef, WordCall};
use crate::lang::value::WordId;
use crate::lang::word::{Kind, Param, Passing, Word};

/// What the walk found in a call's arguments.
#[derive(Default)]
struct Arguments {
    /// Of the positional arguments, the subject apart.
    facts: Vec<Fact>,
    /// Of evaluating them.
    flow: TimeUse,
    /// Of the forms that the word runs: its body, or each branch.
    bodies: Vec<TimeUse>,
    /// The value of its body.
    value: Option<Fact>,
    /// The body that it reads, acts on or makes, if that is given.
    subject: Option<Identity>,
    /// Whether that body may be another each time.
    is_subject_computed: bool,
}

impl<'t> Walk<'t> {
    pub(super) fn word(&mut self, call: &'t WordCall, span: Span) -> (Fact, TimeUse) {
        let word = &self.loaded.dictionary[call.word];
        let start = self.readings.mark();
        let outer = self.domain;
        for rule in &word.checks {
            if let CheckRule::Before(check) = rule {
                check(self, Taker { word, option: None, span }, call);
            }
        }
        let arguments = match word.kind {
            Kind::Action => self.in_action(|walk| walk.arguments(word, call, span)),
            _ => self.arguments(word, call, span),
        };
        self.domain = outer;
        for rule in &word.checks {
            match rule {
                CheckRule::RunsEachStep => _ = self.readings.take_if_each_step(start),
                CheckRule::Bounds => self.readings.set_bounded(start, true),
                CheckRule::SetsData => self.set_data(&arguments.facts),
                CheckRule::Repeats => self.readings.sampled_since(start),
                _ => {}
            }
        }
        if word.kind == Kind::Random {
            self.readings.random_drawn(span);
        }
        let mut fact = self.result(word, call, &arguments, span);
        if self.is_following {
            fact = self.followed_result(word, &arguments, fact, start);
            if word.operator == Some(Operator::Apply)
                && let Some(result) = self.applied(&call.positional, &arguments.facts, span)
            {
                fact = Fact { reading: fact.reading, ..result };
            }
        }
        let mut flow = flow(word, &arguments, span);
        flow.exits |= arguments.bodies.iter().any(|body| body.exits);
        flow.load.take_if(|_| arguments.is_subject_computed);
        (fact, arguments.flow.then(flow))
    }

    /// A function of the standard library that completes the hidden sensor of its name, as `flow-at` does
    /// `flow-at*`, is checked as that sensor is declared.
    pub(super) fn standard_sensor(
        &mut self,
        callee: &Expr,
        args: &'t [Expr],
        facts: &[Fact],
        span: Span,
    ) -> Option<Fact> {
        let ExprKind::Get(VarRef::Global(id)) = callee.kind else { return None };
        let loaded = self.loaded;
        let declared = loaded.declaration(NameRef::Global(id)).filter(|word| word.kind == Kind::Sensor)?;
        let sensor = loaded.dictionary.find(&format!("{}*", declared.name))?;
        let word = &loaded.dictionary[sensor];
        for ((param, arg), fact) in word.params.iter().zip(args).zip(facts) {
            self.check_argument(Taker { word, option: None, span }, param.sort, arg, *fact);
        }
        let reading = self.readings.sensor(sensor, word, Identity::Unknown, span);
        Some(Fact { reading, ..arithmetic::result(word.gives, facts) })
    }

    /// The result of a word that has been passed as a value, and is called with these arguments.
    pub(super) fn result_as_value(&mut self, word: WordId, args: &[Fact]) -> Fact {
        let word = &self.loaded.dictionary[word];
        let args = if word.has_subject() { &[] } else { args };
        let known = word.checks.iter().find_map(|rule| match rule {
            CheckRule::Accesses(access) => self.access(*access, args),
            CheckRule::Gives(gives) => gives(self, args),
            _ => None,
        });
        known.unwrap_or_else(|| arithmetic::result(word.gives, args))
    }

    fn arguments(&mut self, word: &'t Word, call: &'t WordCall, span: Span) -> Arguments {
        let mut found = Arguments::default();
        let mut positional = &call.positional[..];
        let mut is_aligned = true;
        let subject_given = if word.checks.iter().any(|rule| matches!(rule, CheckRule::SetsData)) {
            Some(!positional.len().is_multiple_of(2))
        } else {
            word.subject_given(positional.len())
        };
        if subject_given != Some(false) {
            let first = &positional[0];
            let (fact, flow) = self.read_once(|walk| walk.expr(first));
            (found.flow, positional) = (flow, &positional[1..]);
            if subject_given.is_some() || !matches!(fact.shape, ValueKind::Number | ValueKind::Vector) {
                self.note_subject(first, fact, &mut found);
            }
            match (subject_given, fact.shape, word.param_at(0)) {
                (Some(true), ..) | (_, ValueKind::Name, _) => {}
                (_, ValueKind::Number | ValueKind::Vector, Some(param)) => {
                    self.check_argument(Taker { word, option: None, span }, param.sort, first, fact);
                    found.facts.push(fact);
                }
                // It may or may not be the subject, so no parameter is sure of its argument.
                _ => is_aligned = false,
            }
        }
        let outer = self.target;
        for arg in positional {
            let param = word.param_at(found.facts.len()).filter(|_| is_aligned);
            let fact = self.argument(Taker { word, option: None, span }, param, arg, &mut found);
            if found.facts.is_empty() && word.checks.iter().any(|rule| matches!(rule, CheckRule::SetsTarget))
            {
                self.note_subject(arg, fact, &mut found);
                self.target = self.identity(arg, fact);
            }
            found.facts.push(if is_aligned { fact } else { Fact::default() });
        }
        for (index, arg) in &call.options {
            let option = &word.options[*index];
            self.argument(Taker { word, option: Some(&option.name), span }, Some(option), arg, &mut found);
        }
        if let Some(body) = &call.body {
            let (value, flow) = self.expr(body);
            found.value = Some(value);
            found.bodies.push(flow);
        }
        self.target = outer;
        found
    }

    fn note_subject(&self, subject: &Expr, fact: Fact, found: &mut Arguments) {
        found.subject = Some(self.identity(subject, fact));
        found.is_subject_computed =
            !matches!(subject.kind, ExprKind::Constant(_) | ExprKind::Get(VarRef::Global(_)));
    }

    fn argument(
        &mut self,
        taker: Taker<'t>,
        param: Option<&Param>,
        arg: &'t Expr,
        found: &mut Arguments,
    ) -> Fact {
        let (passing, sort) =
            param.map_or((Passing::Value, Default::default()), |param| (param.passing, param.sort));
        let arg = match (passing, &arg.kind) {
            (Passing::Watched | Passing::Forms | Passing::Branches, ExprKind::Function(lambda)) => {
                &lambda.body
            }
            _ => arg,
        };
        let passes = taker.word.checks.iter().find_map(|rule| match rule {
            CheckRule::Passes(passes) if self.is_following => Some(passes),
            _ => None,
        });
        let (fact, flow) = match (passing, &arg.kind, passes) {
            _ if sort.is_test => self.test(arg),
            (Passing::Once, ..) => self.read_once(|walk| walk.expr(arg)),
            (_, ExprKind::Function(lambda), Some(passes)) => {
                let passed = passes(self, &found.facts);
                (self.function(lambda, passed, true), TimeUse::default())
            }
            _ => self.expr(arg),
        };
        self.check_argument(taker, sort, arg, fact);
        // The macros `on` and `over-angle` hand over their forms as a function.
        if let (Kind::StandingForm, ValueKind::Function(_, Some(warning))) = (taker.word.kind, fact.shape) {
            self.readings.called(warning);
        }
        match passing {
            Passing::Forms | Passing::Branches => found.bodies.push(flow),
            Passing::Watched => {}
            // An action's arguments cannot wait, whatever they call.
            _ if taker.word.kind == Kind::Action => {}
            _ => found.flow = found.flow.then(flow),
        }
        fact
    }

    fn result(&mut self, word: &Word, call: &WordCall, arguments: &Arguments, span: Span) -> Fact {
        let facts = &arguments.facts[..];
        let args = &call.positional[call.positional.len() - facts.len()..];
        let agreeing = arithmetic::agreeing(word.gives, facts.len());
        let taker = Taker { word, option: None, span };
        self.check_agreement(taker, args.iter().zip(facts.iter().copied()).take(agreeing));
        for rule in &word.checks {
            if let CheckRule::After(check) = rule {
                check(self, taker, call, facts);
            }
        }
        let reading = match word.kind {
            Kind::Sensor => {
                let subject = word.has_subject().then(|| arguments.subject.unwrap_or(self.target));
                let whole = word.checks.iter().find_map(|rule| match rule {
                    CheckRule::PartOf(whole) => self.loaded.dictionary.find(whole),
                    _ => None,
                });
                self.readings.sensor(whole.unwrap_or(call.word), word, subject.unwrap_or_default(), span)
            }
            Kind::Function => first_reading(facts),
            _ => None,
        };
        Fact { reading, ..arithmetic::result(word.gives, facts) }
    }

    /// Adds what only the second pass knows to the result of a call, whose arguments were walked since `start`.
    fn followed_result(&mut self, word: &Word, arguments: &Arguments, plain: Fact, start: WalkPoint) -> Fact {
        let (facts, reading) = (&arguments.facts[..], plain.reading);
        for rule in &word.checks {
            let known = match rule {
                CheckRule::Accesses(access) => {
                    self.access(*access, facts).map(|part| self.read_from(part, reading, start))
                }
                CheckRule::Gives(gives) => gives(self, facts).map(|fact| Fact { reading, ..fact }),
                CheckRule::GivesTarget => Some(Fact { identity: self.target, ..Fact::name() }),
                CheckRule::RunsInline => arguments.value.map(Fact::without_constant),
                CheckRule::WaitsForAll => arguments.value.map(Fact::stored),
                _ => None,
            };
            if let Some(fact) = known {
                return fact;
            }
        }
        let truth = match (word.operator, facts) {
            (Some(Operator::Part(index)), [vector]) => return plain.as_coordinate(*vector, index.into()),
            (Some(Operator::Not), [test]) => test.truth().map(|truth| !truth),
            (Some(Operator::Equal(wanted)), [a, b]) => {
                a.truth().and(b.truth()).map(|_| (a.shape == b.shape) == wanted)
            }
            _ => None,
        };
        // A word that makes a thing gives the thing that its subject names.
        let identity = arguments.subject.filter(|_| word.kind == Kind::Instant).unwrap_or_default();
        let along = match word.gives {
            ReturnRule::Same | ReturnRule::Product | ReturnRule::Direction => facts,
            ReturnRule::Quotient => &facts[..facts.len().min(2).saturating_sub(1)],
            ReturnRule::Like(index) => facts.get(index..=index).unwrap_or_default(),
            _ if word.checks.iter().any(|rule| matches!(rule, CheckRule::KeepsAxis)) => facts,
            _ => &[],
        };
        Fact {
            shape: truth.map_or(plain.shape, ValueKind::Truth),
            identity,
            source: common_coordinate(along),
            frame_depends_on_branch: along.iter().any(|fact| fact.frame_depends_on_branch),
            ..plain
        }
    }
}

fn flow(word: &Word, arguments: &Arguments, span: Span) -> TimeUse {
    let bodies = arguments.bodies.iter().copied();
    let scopes = bodies.clone().map(TimeUse::as_scope);
    let waiting = TimeUse { tail: Tail::Cleared, waits: true, ..TimeUse::default() };
    for rule in &word.checks {
        return match rule {
            CheckRule::RunsInline => bodies.fold(TimeUse::default(), TimeUse::then),
            CheckRule::WaitsForAll => scopes.fold(TimeUse::UNKNOWN, TimeUse::then),
            CheckRule::WaitsForAny => {
                TimeUse { load: None, ..scopes.reduce(TimeUse::either).unwrap_or(TimeUse::UNKNOWN) }
            }
            CheckRule::MayExit => TimeUse { exits: true, ..TimeUse::UNKNOWN },
            CheckRule::Adds => TimeUse { load: Some(span), ..TimeUse::action(span) },
            CheckRule::RunsEachStep => {
                TimeUse { load: bodies.filter_map(|body| body.load).next(), ..TimeUse::action(span) }
            }
            CheckRule::Delays => {
                let is_zero = matches!(arguments.facts[..], [Fact { measure: Measure::Bare(Some(0.0)), .. }]);
                TimeUse { waits: !is_zero, steps: arguments.facts.is_empty(), ..waiting }
            }
            _ => continue,
        };
    }
    match word.kind {
        Kind::Action | Kind::StandingForm => TimeUse::action(span),
        Kind::Waits => waiting,
        _ => TimeUse::default(),
    }
}
