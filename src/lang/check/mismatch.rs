//! Errors of dimension and of frame, each with the form to write instead.

use std::f64::consts::TAU;

use super::fact::{Fact, Measure, ValueKind};
use super::{CheckRule, Walk};
use crate::lang::arg_type::{ArgType, Frame};
use crate::lang::diagnostic::{Diagnostic, either};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind};
use crate::lang::units::{Dimension, Unit};
use crate::lang::word::Word;

/// The word or option that takes an argument, and the place of the call.
#[derive(Clone, Copy)]
pub struct Taker<'w> {
    pub word: &'w Word,
    pub option: Option<&'w str>,
    pub span: Span,
}

impl<'t> Walk<'t> {
    pub(super) fn check_argument(&mut self, taker: Taker<'t>, sort: ArgType, arg: &'t Expr, fact: Fact) {
        if (sort.dimensions.is_empty() && sort.frame.is_none())
            || self.leave_to_caller(taker, sort, arg, fact)
        {
            return;
        }
        if !sort.dimensions.is_empty() && !sort.dimensions.iter().any(|wanted| fact.measure.fits(*wanted)) {
            let wanted = sort.dimensions.iter().map(|wanted| wanted.noun());
            let message =
                format!("{} takes {}, but this is {}", self.name(taker), either(wanted), fact.measure.noun());
            let hint = self.dimension_hint(taker, sort.dimensions, arg, fact.measure);
            self.report(Diagnostic::error(self.place(arg), message).label(label(fact.measure)).hint(hint));
        } else if let Some(found) =
            fact.frame.filter(|found| sort.frame.is_some_and(|wanted| wanted != *found))
        {
            self.wrong_frame(taker, arg, found);
        } else if fact.frame_depends_on_branch && sort.frame.is_some() {
            let message = format!(
                "{} takes a vector in one frame, but this is in the world's or a body's, depending on a branch",
                self.name(taker)
            );
            let hint = "give every branch the same frame, with `to-local` or `to-world`";
            self.report(Diagnostic::error(self.place(arg), message).hint(hint));
        } else if sort.dimensions.contains(&Dimension::ANGLE) {
            self.check_bare_angle(arg, fact, sort.dimensions.contains(&Dimension::LENGTH));
        }
    }

    /// For the arguments of such words as `+` and `<`.
    pub fn check_agreement<'e>(
        &mut self,
        taker: Taker,
        args: impl Iterator<Item = (&'e Expr, Fact)> + Clone,
    ) {
        let mut agreed: Option<(Measure, &Expr)> = None;
        for (arg, fact) in args.clone().filter(|(_, fact)| fact.dimension().is_some()) {
            let (measure, first) = agreed.unwrap_or((fact.measure, arg));
            match measure.agree(fact.measure) {
                Some(both) => agreed = Some((both, first)),
                None => return self.disagreement(taker, (first, measure), (arg, fact.measure)),
            }
        }
        if matches!(agreed, Some((Measure::Exact(Dimension::ANGLE), _))) {
            for (arg, fact) in args {
                self.check_bare_angle(arg, fact, false);
            }
        }
    }

    /// A bare number is accepted anywhere, so `(if 0 …)` is left alone, as is a name for one. So is a number that
    /// only the second pass knows of, since that may also be `nil`.
    pub fn check_test(&mut self, test: &Expr, fact: Fact) {
        let is_quantity =
            fact.dimension().is_some() || fact.reading.is_some() || matches!(test.kind, ExprKind::Word(_));
        if fact.shape == ValueKind::Number && is_quantity && !self.is_following {
            let place = self.place(test);
            let error =
                Diagnostic::error(place, "a number is used as a test, and every number is true, even zero")
                    .label(label(fact.measure))
                    .hint(format!("compare it, as in `(> {} 0)`", self.quote(place)));
            self.report(error);
        }
    }

    fn check_bare_angle(&mut self, arg: &Expr, fact: Fact, may_be_length: bool) {
        if let ExprKind::Vector(items) = &arg.kind {
            for item in items {
                if let ExprKind::Number(value, unit) = item.kind {
                    self.check_bare_angle(item, Fact::literal(value, unit), may_be_length);
                }
            }
        }
        let Measure::Bare(Some(value)) = fact.measure else { return };
        if value.abs() > TAU && value.is_finite() {
            let message = format!("a bare {value} is in radians, which makes {:.1} turns", value.abs() / TAU);
            let or_length = if may_be_length { format!(" (on a slider, `{value}m`)") } else { String::new() };
            let hint = format!("write `{value}deg` for degrees, or `{value}rad` to say so{or_length}");
            self.report(Diagnostic::warning(self.place(arg), message).hint(hint));
        }
    }

    fn disagreement(&mut self, taker: Taker, first: (&Expr, Measure), second: (&Expr, Measure)) {
        let message = format!("{} cannot mix {} and {}", self.name(taker), first.1.noun(), second.1.noun());
        let hint = self.result_hint(first.0).unwrap_or_else(|| {
            self.dimension_hint(taker, first.1.dimension().as_slice(), second.0, second.1)
        });
        let error = Diagnostic::error(self.place(second.0), message).label(label(second.1)).hint(hint);
        self.report(error.related(self.place(first.0), label(first.1)));
    }

    fn wrong_frame(&mut self, taker: Taker, arg: &Expr, found: Frame) {
        let (wanted, found, mark) = match found {
            Frame::World => ("the body's", "the world's", "world"),
            Frame::Body => ("the world's", "a body's", "local"),
        };
        let place = self.place(arg);
        let message =
            format!("{} takes a vector in {wanted} frame, but this is in {found}", self.name(taker));
        let hint = format!("say which frame it is in: `({mark} {})`", self.quote(place));
        self.report(Diagnostic::error(place, message).label(format!("in {found} frame")).hint(hint));
    }

    fn dimension_hint(&self, taker: Taker, wanted: &[Dimension], arg: &Expr, found: Measure) -> String {
        use Dimension as D;
        let text = self.quote(self.place(arg));
        let takes = |dimension| wanted.contains(&dimension);
        let found = found.dimension().unwrap_or_default();
        let own = taker.word.checks.iter().find_map(|rule| match *rule {
            CheckRule::ArgumentHint(wrong, hint) if wrong == found && taker.option.is_none() => {
                Some(hint.into())
            }
            _ => None,
        });
        if let Some(hint) = self.result_hint(arg).or(own) {
            return hint;
        }
        match found {
            D::MASS if takes(D::FORCE) => format!("for its weight, write `(* {text} 9.81m/s2)`"),
            D::FREQUENCY if takes(D::TIME) => format!("for its period, write `(/ {text})`"),
            D::TIME if takes(D::FREQUENCY) => format!("for its frequency, write `(/ {text})`"),
            D::FREQUENCY if takes(D::ANGULAR_SPEED) => {
                format!("for turns a second, write `(* 1turn {text})`")
            }
            D::ANGLE if takes(D::ANGULAR_SPEED) => {
                format!("write a rate of turning, such as `60rpm`, or divide by a time: `(/ {text} 1s)`")
            }
            _ if text
                .trim_start_matches('[')
                .starts_with(|c: char| c.is_ascii_digit() || "+-−.".contains(c)) =>
            {
                suffix_hint(wanted)
            }
            _ => factor_hint(&text, found, wanted),
        }
    }

    /// The hint of the word that `arg` is written as a call to, if that word has one.
    fn result_hint(&self, arg: &Expr) -> Option<String> {
        let dictionary = &self.loaded.dictionary;
        let word = &dictionary[dictionary.find(self.written_head(self.place(arg))?)?];
        word.checks.iter().find_map(|rule| match *rule {
            CheckRule::ResultHint(hint) => Some(hint.into()),
            _ => None,
        })
    }

    /// Where a macro wrote the call, as `after` writes `wait`, the user knows only the macro.
    fn name(&self, taker: Taker) -> String {
        let name = taker.word.shown_name();
        match (taker.option, self.written_head(taker.span)) {
            (Some(option), _) => format!("`:{option}`"),
            (None, Some(head)) if !self.loaded.text(taker.span).contains(name) => format!("`{head}`"),
            _ => format!("`{name}`"),
        }
    }
}

/// Names the factor that would give a wanted dimension, if a common one does.
pub fn factor_hint(text: &str, found: Dimension, wanted: &[Dimension]) -> String {
    use Dimension as D;
    let fits = |result: Option<Dimension>| result.is_some_and(|result| wanted.contains(&result));
    for factor in [D::TIME, D::LENGTH, D::MASS, D::SPEED, D::ACCELERATION] {
        let (noun, unit) = (factor.noun(), factor.si_suffix());
        if fits(found.over(factor)) {
            return format!("divide it by {noun}, as in `(/ {text} 1{unit})`");
        } else if fits(found.times(factor)) {
            return format!("multiply it by {noun}, as in `(* {text} 1{unit})`");
        } else if fits(factor.over(found)) {
            return format!("divide {noun} by it, as in `(/ 1{unit} {text})`");
        }
    }
    let goal = wanted.first().map_or_else(|| "another quantity".into(), |wanted| wanted.noun());
    format!("work it out as {goal}; if its number is right as it is, `(* 1 {text})` is not checked")
}

fn suffix_hint(wanted: &[Dimension]) -> String {
    let units = Unit::all().filter(|unit| wanted.iter().any(|wanted| unit.dimension() == *wanted));
    let suffixes: Vec<String> = units.map(|unit| format!("`{}`", unit.suffix())).collect();
    match suffixes.is_empty() {
        true => "write it as a bare number, in SI".into(),
        false => format!("write it in {}, or as a bare number in SI", suffixes.join(", ")),
    }
}

/// The noun without its article.
fn label(measure: Measure) -> String {
    let noun = measure.noun();
    noun.split_once(' ').map_or(noun.as_str(), |(_, rest)| rest).into()
}
