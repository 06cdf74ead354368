//! A word's result, from its declaration and what is known of its arguments.

use super::fact::{Fact, Measure, Shape};
use crate::lang::sort::{Frame, Gives};
use crate::lang::units::Dimension;

/// How many of the first arguments must have one dimension.
pub fn agreeing(gives: Gives, count: usize) -> usize {
    match gives {
        Gives::Same | Gives::Comparison => count,
        Gives::Between => count.min(2),
        _ => 0,
    }
}

/// `args` are without the subject. The result's reading is left to the caller.
pub fn result(gives: Gives, args: &[Fact]) -> Fact {
    let arg = |index: usize| args.get(index).copied().unwrap_or_default();
    let first = arg(0);
    let from_first = |rule: &dyn Fn(Dimension) -> Option<Dimension>| open(first.dimension().and_then(rule));
    match gives {
        Gives::Unknown | Gives::Truth | Gives::Comparison => Fact::default(),
        Gives::Number => Fact::number(Measure::Unknown),
        Gives::Quantity(sort) => Fact::of_sort(sort),
        Gives::Same | Gives::Between => sum(&args[..agreeing(gives, args.len())]),
        Gives::Like(index) => Fact { measure: worked_out(arg(index).measure), ..arg(index) },
        Gives::Marked => Fact { shape: Shape::Vector, frame: None, ..first },
        Gives::Turned(frame) => Fact { shape: Shape::Vector, frame: Some(frame), ..first },
        Gives::Size => Fact::number(worked_out(first.measure)),
        Gives::Direction => Fact { shape: Shape::Vector, measure: Measure::Unknown, ..first },
        Gives::Product => product(args, Dimension::times),
        Gives::Quotient if args.len() == 1 => Fact { measure: from_first(&|x| x.raised_to(-1.0)), ..first },
        Gives::Quotient => product(args, Dimension::over),
        Gives::ScalarProduct => Fact::number(product(args, Dimension::times).measure),
        Gives::SquareRoot => Fact::number(from_first(&|x| x.raised_to(0.5))),
        Gives::Power => match arg(1).measure {
            Measure::Bare(Some(exponent)) => Fact::number(from_first(&|x| x.raised_to(exponent))),
            _ => Fact::number(Measure::Unknown),
        },
        Gives::Derivative => Fact { measure: from_first(&|x| x.over(Dimension::TIME)), ..first },
        Gives::Integral => Fact { measure: from_first(&|x| x.times(Dimension::TIME)), ..first },
    }
}

fn open(dimension: Option<Dimension>) -> Measure {
    dimension.map_or(Measure::Unknown, Measure::UpToAngle)
}

/// The same dimension, but no longer the number that was written.
fn worked_out(measure: Measure) -> Measure {
    if matches!(measure, Measure::Bare(_)) { Measure::Bare(None) } else { measure }
}

fn sum(args: &[Fact]) -> Fact {
    let shape = shape(args);
    // With a plain goal, `(force (- goal (position)))` is the usual way to write a spring of
    // stiffness one. So a vector takes a dimension only from terms that all have it.
    let is_open = shape == Shape::Vector && args.iter().any(|arg| arg.dimension().is_none());
    let agreed = args.iter().try_fold(Measure::Bare(None), |all, arg| all.agree(arg.measure));
    Fact {
        shape,
        measure: agreed.filter(|_| !is_open).unwrap_or_default(),
        frame: frame(args),
        reading: None,
    }
}

fn product(args: &[Fact], combine: fn(Dimension, Dimension) -> Option<Dimension>) -> Fact {
    let dimension = args.iter().map(Fact::dimension).reduce(|all, next| combine(all?, next?)).flatten();
    let measure = open(dimension.map(Dimension::without_angle));
    Fact { shape: shape(args), measure, frame: frame(args), reading: None }
}

fn shape(args: &[Fact]) -> Shape {
    if args.iter().any(|arg| arg.shape == Shape::Vector) {
        Shape::Vector
    } else if args.iter().all(|arg| arg.shape == Shape::Number) {
        Shape::Number
    } else {
        Shape::Unknown
    }
}

/// The frame of the arguments that have one, if they agree.
fn frame(args: &[Fact]) -> Option<Frame> {
    let mut frames = args.iter().filter_map(|arg| arg.frame);
    frames.next().filter(|first| frames.all(|frame| frame == *first))
}
