//! Arithmetic and comparison. The VM has its own paths for the commonest cases, which must agree.

use super::numeric::Numeric;
use super::prelude::*;
use super::rotations;

pub(super) fn declare(words: &mut Chapter) {
    declare_operators(words);
    declare_comparisons(words);
}

fn declare_operators(words: &mut Chapter) {
    words.pure(
        function("+")
            .rest("x", ArgType::ANY)
            .gives(ReturnRule::Same)
            .doc("The sum of numbers, or of vectors of one length.")
            .example("(+ [1 2 3] [0 10 0])\n;=> [1 12 3]"),
        |heap, args| if args.values().is_empty() { Ok(0.0.into()) } else { fold(heap, args, |a, b| a + b) },
    );
    words.pure(
        function("-")
            .param("x", ArgType::ANY)
            .rest("y", ArgType::ANY)
            .gives(ReturnRule::Same)
            .doc("`x` less each `y`, for numbers or vectors of one length. With no `y`, the negative of `x`.")
            .example("(- 10 1 2)\n;=> 7"),
        |heap, args| match args.values() {
            [_] => Ok(Numeric::read(heap, args.at(0))?.map(|part| -part).into_value(heap)),
            _ => fold(heap, args, |a, b| a - b),
        },
    );
    words.pure(
        function("*")
            .rest("x", ArgType::ANY)
            .gives(ReturnRule::Product)
            .doc(
                "The product. A number scales a vector, and two vectors multiply part by part. \
                 The product of rotations turns by the last one first.",
            )
            .example("(* 2 [1 0 -1])\n;=> [2 0 -2]"),
        multiply,
    );
    words.pure(
        function("/")
            .param("x", ArgType::ANY)
            .rest("y", ArgType::ANY)
            .gives(ReturnRule::Quotient)
            .doc(
                "`x` divided by each `y`. A vector is divided by a number, or part by part by a vector. \
                 With no `y`, one over `x`. Dividing by zero gives `inf`, or NaN if `x` is zero too.",
            )
            .example("(/ [2 4 6] 2)\n;=> [1 2 3]"),
        divide,
    );
    let step = |name| function(name).param("x", ArgType::ANY).gives(ReturnRule::Like(0));
    words.pure(step("inc").doc("One more than `x`.").example("(inc 1)\n;=> 2"), |_, args| {
        Ok((args.at(0).number()? + 1.0).into())
    });
    words.pure(step("dec").doc("One less than `x`.").example("(dec 1)\n;=> 0"), |_, args| {
        Ok((args.at(0).number()? - 1.0).into())
    });
}

fn declare_comparisons(words: &mut Chapter) {
    let comparison =
        |name| function(name).param("x", ArgType::ANY).rest("y", ArgType::ANY).gives(ReturnRule::Comparison);
    words.pure(
        comparison("=")
            .doc(
                "Whether all the values are equal. Collections compare by what they hold: a list equals a \
                 vector of the same items, and the order of a map does not matter. A handle equals its name.",
            )
            .example("(= {:a 1 :b [2]} {:b [2] :a 1})\n;=> true"),
        |heap, args| Ok(all_equal(heap, args)?.into()),
    );
    words.pure(
        comparison("not=").doc("Whether any of the values differ.").example("(not= 1 2)\n;=> true"),
        |heap, args| Ok((!all_equal(heap, args)?).into()),
    );
    words.pure(
        comparison("<").doc("Whether each number is below the next.").example("(< 1 2 3)\n;=> true"),
        |_, args| in_order(args, f64::lt),
    );
    words.pure(
        comparison("<=").doc("Whether each number is at most the next.").example("(<= 1 1 2)\n;=> true"),
        |_, args| in_order(args, f64::le),
    );
    words.pure(
        comparison(">").doc("Whether each number is above the next.").example("(> 3 2 2)\n;=> false"),
        |_, args| in_order(args, f64::gt),
    );
    words.pure(
        comparison(">=").doc("Whether each number is at least the next.").example("(>= 3 2 2)\n;=> true"),
        |_, args| in_order(args, f64::ge),
    );
    words.pure(
        function("not")
            .param("x", ArgType::TEST)
            .gives(ReturnRule::Truth)
            .doc("Whether `x` is `nil` or `false`. Every other value counts as true, even zero.")
            .example("(not nil)\n;=> true"),
        |_, args| Ok((!args.at(0).value.is_true()).into()),
    );
}

/// Combines the arguments from the left, part by part.
fn fold(heap: &mut Heap, args: &Args, combine: impl Fn(f64, f64) -> f64) -> Result<Value> {
    let mut result = Numeric::read(heap, args.at(0))?;
    for arg in args.rest(1) {
        let operand = Numeric::read(heap, arg)?;
        result.check_shape(&operand, arg)?;
        result = result.zip(&operand, &combine);
    }
    Ok(result.into_value(heap))
}

fn multiply(heap: &mut Heap, args: &Args) -> Result<Value> {
    if args.values().iter().any(|value| matches!(value, Value::Rotation(_))) {
        return rotations::product(heap, args);
    }
    let mut product = Numeric::Number(1.0);
    for arg in args.rest(0) {
        heap.meter.charge(product.len())?;
        product = match (product, Numeric::read(heap, arg)?) {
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

fn divide(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (mut quotient, divisors) = match args.values() {
        [_] => (Numeric::Number(1.0), args.rest(0)),
        _ => (Numeric::read(heap, args.at(0))?, args.rest(1)),
    };
    for arg in divisors {
        heap.meter.charge(quotient.len())?;
        quotient = match Numeric::read(heap, arg)? {
            Numeric::Number(divisor) => quotient.map(|part| part / divisor),
            _ if quotient.is_number() => {
                return Err(arg
                    .error("`/` cannot divide a number by a vector")
                    .hint("divide by its `length`, or part by part as in `(/ [1 1 1] v)`"));
            }
            divisor => {
                quotient.check_shape(&divisor, arg)?;
                quotient.zip(&divisor, |a, b| a / b)
            }
        };
    }
    Ok(quotient.into_value(heap))
}

fn all_equal(heap: &Heap, args: &Args) -> Result<bool> {
    for pair in args.values().windows(2) {
        if !heap.equal(pair[0], pair[1])? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn in_order(args: &Args, holds: fn(&f64, &f64) -> bool) -> Result<Value> {
    let number = |arg: Arg| match arg.value {
        Value::Vec3(_) => {
            Err(arg.mismatch("a number").hint("compare its `length`, or one part such as `(y v)`"))
        }
        _ => arg.number(),
    };
    let (mut previous, mut all_hold) = (number(args.at(0))?, true);
    for arg in args.rest(1) {
        let next = number(arg)?;
        all_hold &= holds(&previous, &next);
        previous = next;
    }
    Ok(all_hold.into())
}
