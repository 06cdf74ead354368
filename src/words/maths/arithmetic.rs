//! Arithmetic and comparison. The VM has its own paths for the commonest cases, which must agree.

use std::iter::once;

use super::{rotations, scalar};
use crate::lang::op::{Arithmetic, Orderings};
use crate::words::prelude::*;

words! { add, subtract, multiply, divide, inc, dec, equal, not_equal, below, at_most, above, at_least, not }

/// The sum of numbers, or of vectors of one length.
/// > (+ [1 2 3] [0 10 0]) ;=> [1 12 3]
#[word("+", gives = Same, operator(Operator::Arithmetic(Arithmetic::Add)))]
fn add(heap: &Heap, mut x: Rest) -> Result<Numeric> {
    let Some(first) = x.next() else { return Ok(Numeric::Number(0.0)) };
    fold(heap, Numeric::from_arg(heap, first)?, x, |a, b| a + b)
}

/// `x` less each `y`, for numbers or vectors of one length. With no `y`, the negative of `x`.
/// > (- 10 1 2) ;=> 7
#[word("-", gives = Same, operator(Operator::Arithmetic(Arithmetic::Subtract)))]
fn subtract(heap: &Heap, x: Numeric, y: Rest) -> Result<Numeric> {
    if y.values.is_empty() { Ok(x.map(|part| -part)) } else { fold(heap, x, y, |a, b| a - b) }
}

/// Combines the operands from the left, part by part.
fn fold(heap: &Heap, mut result: Numeric, rest: Rest, combine: impl Fn(f64, f64) -> f64) -> Result<Numeric> {
    for arg in rest {
        let operand = Numeric::from_arg(heap, arg)?;
        result.check_shape(&operand, arg)?;
        result = result.zip(&operand, &combine);
    }
    Ok(result)
}

/// The product. A number scales a vector, and two vectors multiply part by part. The product of rotations turns by
/// the last one first.
/// > (* 2 [1 0 -1]) ;=> [2 0 -2]
#[word("*", gives = Product, operator(Operator::Arithmetic(Arithmetic::Multiply)))]
fn multiply(heap: &mut Heap, x: Rest) -> Result<Value> {
    if x.values.iter().any(|value| matches!(value, Value::Rotation(_))) {
        return rotations::product(heap, x);
    }
    let mut product = Numeric::Number(1.0);
    for arg in x {
        heap.meter.charge(product.len())?;
        product = match (product, Numeric::from_arg(heap, arg)?) {
            (Numeric::Number(scale), other) | (other, Numeric::Number(scale)) => {
                other.map(|part| part * scale)
            }
            (product, factor) => {
                product.check_shape(&factor, arg)?;
                product.zip(&factor, |a, b| a * b)
            }
        };
    }
    Ok(product.into_value(heap))
}

/// `x` divided by each `y`. A vector is divided by a number, or part by part by a vector. With no `y`, one over `x`.
/// Dividing by zero gives `inf`, or NaN if `x` is zero too.
/// > (/ [2 4 6] 2) ;=> [1 2 3]
#[word("/", gives = Quotient, operator(Operator::Arithmetic(Arithmetic::Divide)))]
fn divide(heap: &Heap, x: Arg, mut y: Rest) -> Result<Numeric> {
    match y.values {
        [] => quotient(heap, Numeric::Number(1.0), x),
        _ => y.try_fold(Numeric::from_arg(heap, x)?, |dividend, arg| quotient(heap, dividend, arg)),
    }
}

#[inline]
fn quotient(heap: &Heap, dividend: Numeric, arg: Arg) -> Result<Numeric> {
    heap.meter.charge(dividend.len())?;
    match Numeric::from_arg(heap, arg)? {
        Numeric::Number(divisor) => Ok(dividend.map(|part| part / divisor)),
        _ if dividend.is_number() => Err(arg
            .error("`/` cannot divide a number by a vector")
            .hint("divide by its `length`, or part by part as in `(/ [1 1 1] v)`")),
        divisor => dividend.check_shape(&divisor, arg).map(|()| dividend.zip(&divisor, |a, b| a / b)),
    }
}

/// One more than `x`.
/// > (inc 1) ;=> 2
#[word(gives = Like(0), operator(Operator::Step(Arithmetic::Add)))]
fn inc(x: f64) -> f64 {
    x + 1.0
}

/// One less than `x`.
/// > (dec 1) ;=> 0
#[word(gives = Like(0), operator(Operator::Step(Arithmetic::Subtract)))]
fn dec(x: f64) -> f64 {
    x - 1.0
}

/// Whether all the values are equal. Collections compare by what they hold: a list equals a vector of the same items,
/// and the order of a map does not matter. A handle equals its name.
/// > (= {:a 1 :b [2]} {:b [2] :a 1}) ;=> true
#[word("=", gives = Comparison, operator(Operator::Equal(true)))]
fn equal(heap: &Heap, x: Value, y: Rest) -> Result<bool> {
    for (&a, &b) in once(&x).chain(y.values).zip(y.values) {
        if !heap.equal(a, b)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether any of the values differ.
/// > (not= 1 2) ;=> true
#[word("not=", gives = Comparison, operator(Operator::Equal(false)))]
fn not_equal(heap: &Heap, x: Value, y: Rest) -> Result<bool> {
    Ok(!equal(heap, x, y)?)
}

/// Whether each number is below the next.
/// > (< 1 2 3) ;=> true
#[word("<", gives = Comparison, operator(Operator::Compare(Orderings::LESS)))]
fn below(x: Arg, y: Rest) -> Result<bool> {
    in_order(x, y, f64::lt)
}

/// Whether each number is at most the next.
/// > (<= 1 1 2) ;=> true
#[word("<=", gives = Comparison, operator(Operator::Compare(Orderings::AT_MOST)))]
fn at_most(x: Arg, y: Rest) -> Result<bool> {
    in_order(x, y, f64::le)
}

/// Whether each number is above the next.
/// > (> 3 2 2) ;=> false
#[word(">", gives = Comparison, operator(Operator::Compare(Orderings::GREATER)))]
fn above(x: Arg, y: Rest) -> Result<bool> {
    in_order(x, y, f64::gt)
}

/// Whether each number is at least the next.
/// > (>= 3 2 2) ;=> true
#[word(">=", gives = Comparison, operator(Operator::Compare(Orderings::AT_LEAST)))]
fn at_least(x: Arg, y: Rest) -> Result<bool> {
    in_order(x, y, f64::ge)
}

#[inline(always)]
fn in_order<'a>(first: Arg<'a>, rest: Rest<'a>, holds: fn(&f64, &f64) -> bool) -> Result<bool> {
    let number = |arg| scalar(arg, "compare its `length`, or one part such as `(y v)`");
    let (mut previous, mut all_hold) = (number(first)?, true);
    for arg in rest {
        let next = number(arg)?;
        all_hold &= holds(&previous, &next);
        previous = next;
    }
    Ok(all_hold)
}

/// Whether `x` is `nil` or `false`. Every other value counts as true, even zero.
/// > (not nil) ;=> true
#[word(operator(Operator::Not))]
fn not(#[arg(test)] x: Value) -> bool {
    !x.is_true()
}
