//! Calls to words: each argument against its declaration, then the result and the use of time.

use super::fact::{Fact, Measure, ValueKind, first_reading};
use super::flow::{Tail, TimeUse};
use super::mismatch::Taker;
use super::walk::Walk;
use super::{CheckRule, arithmetic};
use crate::lang::loaded_code::NameRef;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, VarRef, WordCall};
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
}

impl Walk<'_> {
    pub fn word(&mut self, call: &WordCall, span: Span) -> (Fact, TimeUse) {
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
                CheckRule::Repeats => self.readings.sampled_since(start),
                _ => {}
            }
        }
        if word.kind == Kind::Random {
            self.readings.random_drawn(span);
        }
        (self.result(word, call, &arguments.facts, span), arguments.flow.then(flow(word, &arguments, span)))
    }

    /// A function of the standard library that completes the hidden sensor of its name, as `flow-at` does
    /// `flow-at*`, is checked as that sensor is declared.
    pub fn standard_sensor(
        &mut self,
        callee: &Expr,
        args: &[Expr],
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
        let reading = self.readings.sensor(sensor, word, span);
        Some(Fact { reading, ..arithmetic::result(word.gives, facts) })
    }

    fn arguments(&mut self, word: &Word, call: &WordCall, span: Span) -> Arguments {
        let mut found = Arguments::default();
        let mut positional = &call.positional[..];
        let mut is_aligned = true;
        let subject_given = word.subject_given(positional.len());
        if subject_given != Some(false) {
            let first = &positional[0];
            let (fact, flow) = self.read_once(|walk| walk.expr(first));
            (found.flow, positional) = (flow, &positional[1..]);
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
        for arg in positional {
            let param = word.param_at(found.facts.len()).filter(|_| is_aligned);
            let fact = self.argument(Taker { word, option: None, span }, param, arg, &mut found);
            found.facts.push(if is_aligned { fact } else { Fact::default() });
        }
        for (index, arg) in &call.options {
            let option = &word.options[*index];
            self.argument(Taker { word, option: Some(&option.name), span }, Some(option), arg, &mut found);
        }
        if let Some(body) = &call.body {
            found.bodies.push(self.expr(body).1);
        }
        found
    }

    fn argument(&mut self, taker: Taker, param: Option<&Param>, arg: &Expr, found: &mut Arguments) -> Fact {
        let (passing, sort) =
            param.map_or((Passing::Value, Default::default()), |param| (param.passing, param.sort));
        let arg = match (passing, &arg.kind) {
            (Passing::Watched | Passing::Forms | Passing::Branches, ExprKind::Function(lambda)) => {
                &lambda.body
            }
            _ => arg,
        };
        let (fact, flow) = match passing {
            _ if sort.is_test => self.test(arg),
            Passing::Once => self.read_once(|walk| walk.expr(arg)),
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

    fn result(&mut self, word: &Word, call: &WordCall, facts: &[Fact], span: Span) -> Fact {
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
            Kind::Sensor => self.readings.sensor(call.word, word, span),
            Kind::Function => first_reading(facts),
            _ => None,
        };
        Fact { reading, ..arithmetic::result(word.gives, facts) }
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
            CheckRule::WaitsForAny => scopes.reduce(TimeUse::either).unwrap_or(TimeUse::UNKNOWN),
            CheckRule::MayExit => TimeUse::UNKNOWN,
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
