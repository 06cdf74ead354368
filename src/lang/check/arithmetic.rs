//! A word's result, from its declaration and what is known of its arguments.

use super::fact::{Fact, Measure, ValueKind};
use crate::lang::arg_type::{Frame, ReturnRule};
use crate::lang::units::Dimension;

/// How many of the first arguments must have one dimension.
pub fn agreeing(gives: ReturnRule, count: usize) -> usize {
    match gives {
        ReturnRule::Same | ReturnRule::Comparison => count,
        ReturnRule::Between => count.min(2),
        _ => 0,
    }
}

/// `args` are without the subject. The result's reading is left to the caller.
pub fn result(gives: ReturnRule, args: &[Fact]) -> Fact {
    let arg = |index: usize| {
        let Fact { shape, measure, frame, .. } =
            args.get(index).copied().unwrap_or_default().without_constant();
        Fact { shape, measure, frame, ..Fact::default() }
    };
    let first = arg(0);
    let from_first = |rule: &dyn Fn(Dimension) -> Option<Dimension>| open(first.dimension().and_then(rule));
    match gives {
        ReturnRule::Unknown | ReturnRule::Truth | ReturnRule::Comparison => Fact::default(),
        ReturnRule::Number => Fact::number(Measure::Unknown),
        ReturnRule::Quantity(sort) => Fact::of_type(sort),
        ReturnRule::Same | ReturnRule::Between => sum(&args[..agreeing(gives, args.len())]),
        ReturnRule::Like(index) => Fact { measure: arg(index).measure.computed(), ..arg(index) },
        ReturnRule::Marked => Fact { shape: ValueKind::Vector, frame: None, ..first },
        ReturnRule::Turned(frame) => Fact { shape: ValueKind::Vector, frame: Some(frame), ..first },
        ReturnRule::Size => Fact::number(first.measure.computed()),
        ReturnRule::Direction => Fact { shape: ValueKind::Vector, measure: Measure::Unknown, ..first },
        ReturnRule::Product => product(args, Dimension::times),
        ReturnRule::Quotient if args.len() == 1 => {
            Fact { measure: from_first(&|x| x.raised_to(-1.0)), ..first }
        }
        ReturnRule::Quotient => product(args, Dimension::over),
        ReturnRule::ScalarProduct => Fact::number(product(args, Dimension::times).measure),
        ReturnRule::SquareRoot => Fact::number(from_first(&|x| x.raised_to(0.5))),
        ReturnRule::Power => match arg(1).measure {
            Measure::Bare(Some(exponent)) => Fact::number(from_first(&|x| x.raised_to(exponent))),
            _ => Fact::number(Measure::Unknown),
        },
        ReturnRule::Derivative => Fact { measure: from_first(&|x| x.over(Dimension::TIME)), ..first },
        ReturnRule::Integral => Fact { measure: from_first(&|x| x.times(Dimension::TIME)), ..first },
    }
}

fn open(dimension: Option<Dimension>) -> Measure {
    dimension.map_or(Measure::Unknown, Measure::UpToAngle)
}

fn sum(args: &[Fact]) -> Fact {
    let shape = shape(args);
    // With a plain goal, `(force (- goal (position)))` is the usual way to write a spring of
    // stiffness one. So a vector takes a dimension only from terms that all have it.
    let is_open = shape == ValueKind::Vector && args.iter().any(|arg| arg.dimension().is_none());
    let agreed = args.iter().try_fold(Measure::Bare(None), |all, arg| all.agree(arg.measure));
    let measure = agreed.filter(|_| !is_open).unwrap_or_default();
    Fact { shape, measure, frame: frame(args), ..Fact::default() }
}

fn product(args: &[Fact], combine: fn(Dimension, Dimension) -> Option<Dimension>) -> Fact {
    let dimension = args.iter().map(Fact::dimension).reduce(|all, next| combine(all?, next?)).flatten();
    let measure = open(dimension.map(Dimension::without_angle));
    Fact { shape: shape(args), measure, frame: frame(args), ..Fact::default() }
}

fn shape(args: &[Fact]) -> ValueKind {
    if args.iter().any(|arg| arg.shape == ValueKind::Vector) {
        ValueKind::Vector
    } else if args.iter().all(|arg| arg.shape == ValueKind::Number) {
        ValueKind::Number
    } else {
        ValueKind::Unknown
    }
}

/// The frame of the arguments that have one, if they agree.
fn frame(args: &[Fact]) -> Option<Frame> {
    let mut frames = args.iter().filter_map(|arg| arg.frame);
    frames.next().filter(|first| frames.all(|frame| frame == *first))
}
