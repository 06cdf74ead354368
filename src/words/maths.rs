//! Functions of numbers. They use `libm`, which gives the same bits on every platform.

use std::f64::consts::PI;

use super::numeric::Numeric;
use super::prelude::*;
use crate::lang::heap::format_number;
use crate::lang::read::unit_meant;
use crate::lang::units::Unit;

pub(super) fn declare(words: &mut Chapter) {
    words.constant("pi", PI, "Half a turn, in radians.");
    words.constant("inf", f64::INFINITY, "Infinity, which is above every other number.");
    declare_ranges(words);
    declare_rounding(words);
    declare_powers(words);
    declare_trigonometry(words);
    declare_tests(words);
    words.pure(
        function("in-unit")
            .param("x", ArgType::ANY)
            .param("unit", ArgType::ANY)
            .doc("A number or a vector as a count of `unit`, for display. The unit is a suffix as a keyword.")
            .example("(in-unit 0.25turn :deg)\n;=> 90"),
        in_unit,
    );
}

fn of_one(name: &'static str, gives: ReturnRule) -> Word {
    function(name).param("x", ArgType::ANY).gives(gives)
}

fn of_two(name: &'static str, [first, second]: [&'static str; 2], gives: ReturnRule) -> Word {
    function(name).param(first, ArgType::ANY).param(second, ArgType::ANY).gives(gives)
}

fn unary<T: Into<Value>>(args: &Args, function: impl Fn(f64) -> T) -> Result<Value> {
    Ok(function(args.at(0).number()?).into())
}

fn binary(args: &Args, function: impl Fn(f64, f64) -> f64) -> Result<Value> {
    Ok(function(args.at(0).number()?, args.at(1).number()?).into())
}

fn declare_ranges(words: &mut Chapter) {
    words.pure(
        of_one("abs", ReturnRule::Like(0))
            .doc("A number without its sign, or a vector with each part so.")
            .example("(abs [-1 2 -3])\n;=> [1 2 3]"),
        |heap, args| Ok(Numeric::read(heap, args.at(0))?.map(f64::abs).into_value(heap)),
    );
    words.pure(
        of_one("sign", ReturnRule::Number)
            .doc("-1, 0 or 1, as `x` is below, at or above zero.")
            .example("(sign -0.2)\n;=> -1"),
        |_, args| unary(args, |x| if x == 0.0 { 0.0 } else { x.signum() }),
    );
    words.pure(
        of_one("min", ReturnRule::Same)
            .rest("y", ArgType::ANY)
            .doc("The least number.")
            .example("(min 3 1 2)\n;=> 1"),
        |_, args| extreme(args, f64::lt),
    );
    words.pure(
        of_one("max", ReturnRule::Same)
            .rest("y", ArgType::ANY)
            .doc("The greatest number.")
            .example("(max 3 1 2)\n;=> 3"),
        |_, args| extreme(args, f64::gt),
    );
    words.pure(
        of_one("clamp", ReturnRule::Same)
            .param("lo", ArgType::ANY)
            .param("hi", ArgType::ANY)
            .doc("The number `x`, kept between `lo` and `hi`. For a vector, see `clamp-length`.")
            .example("(clamp 12 0 10)\n;=> 10"),
        clamp,
    );
    words.pure(
        of_two("lerp", ["a", "b"], ReturnRule::Between)
            .param("t", ArgType::ANY)
            .doc("The number or vector that is `a` when `t` is 0 and `b` when it is 1. It goes on beyond both.")
            .example("(lerp [0 0 0] [4 8 0] 25%)\n;=> [1 2 0]"),
        lerp,
    );
}

fn declare_rounding(words: &mut Chapter) {
    words.pure(
        of_one("floor", ReturnRule::Like(0)).doc("`x` rounded down.").example("(floor -1.5)\n;=> -2"),
        |_, args| unary(args, f64::floor),
    );
    words.pure(
        of_one("ceil", ReturnRule::Like(0)).doc("`x` rounded up.").example("(ceil 1.2)\n;=> 2"),
        |_, args| unary(args, f64::ceil),
    );
    words.pure(
        of_one("round", ReturnRule::Like(0))
            .doc("The whole number nearest to `x`. A half rounds up, so -2.5 gives -2.")
            .example("(round 2.5)\n;=> 3"),
        |_, args| unary(args, |x| if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() }),
    );
    words.pure(
        of_two("mod", ["x", "d"], ReturnRule::Same)
            .doc("`x` wrapped into the range from zero up to `d`. The result has the sign of `d`.")
            .example("(mod -1 4)\n;=> 3"),
        |_, args| binary(args, modulo),
    );
    words.pure(
        of_two("rem", ["x", "d"], ReturnRule::Same)
            .doc("What is left of `x` after `quot`. The result has the sign of `x`.")
            .example("(rem -7 2)\n;=> -1"),
        |_, args| binary(args, libm::fmod),
    );
    words.pure(
        of_two("quot", ["x", "d"], ReturnRule::Number)
            .doc("`x` divided by `d`, rounded towards zero.")
            .example("(quot -7 2)\n;=> -3"),
        |_, args| binary(args, quotient),
    );
}

fn declare_powers(words: &mut Chapter) {
    words.pure(
        of_one("sqrt", ReturnRule::SquareRoot)
            .doc("The square root; NaN below zero.")
            .example("(sqrt 9)\n;=> 3"),
        |_, args| unary(args, f64::sqrt),
    );
    words.pure(
        of_two("pow", ["x", "n"], ReturnRule::Power)
            .doc("`x` to the power `n`.")
            .example("(pow 2 10)\n;=> 1024"),
        |_, args| binary(args, libm::pow),
    );
    words.pure(
        of_one("exp", ReturnRule::Number).doc("e to the power `x`.").example("(exp 0)\n;=> 1"),
        |_, args| unary(args, libm::exp),
    );
    words.pure(
        of_one("log", ReturnRule::Number)
            .doc("The natural logarithm; NaN below zero.")
            .example("(log 1)\n;=> 0"),
        |_, args| unary(args, libm::log),
    );
}

/// The angle that `sin` takes is not checked, since `(sin (time))` is a usual way to make a wave.
fn declare_trigonometry(words: &mut Chapter) {
    let of_angle = |name| function(name).param("angle", ArgType::ANY).gives(ReturnRule::Number);
    words.pure(of_angle("sin").doc("The sine.").example("(sin 90deg)\n;=> 1"), |_, args| {
        unary(args, libm::sin)
    });
    words.pure(of_angle("cos").doc("The cosine.").example("(cos pi)\n;=> -1"), |_, args| {
        unary(args, libm::cos)
    });
    words.pure(of_angle("tan").doc("The tangent.").example("(tan 0)\n;=> 0"), |_, args| {
        unary(args, libm::tan)
    });

    let angle = ReturnRule::Quantity(ArgType::ANGLE);
    words.pure(
        of_one("asin", angle)
            .doc("The angle from -90° to 90° whose sine is `x`.")
            .example("(in-unit (asin 1) :deg)\n;=> 90"),
        |_, args| unary(args, libm::asin),
    );
    words.pure(
        of_one("acos", angle)
            .doc("The angle from 0° to 180° whose cosine is `x`.")
            .example("(in-unit (acos -1) :deg)\n;=> 180"),
        |_, args| unary(args, libm::acos),
    );
    words.pure(
        of_one("atan", angle)
            .doc("The angle from -90° to 90° whose tangent is `x`.")
            .example("(in-unit (atan 1) :deg)\n;=> 45"),
        |_, args| unary(args, libm::atan),
    );
    words.pure(
        of_two("atan2", ["y", "x"], angle)
            .doc("The angle from the x axis to the point (`x`, `y`), from -180° to 180°.")
            .example("(in-unit (atan2 1 -1) :deg)\n;=> 135"),
        |_, args| binary(args, libm::atan2),
    );
}

fn declare_tests(words: &mut Chapter) {
    let test = |name| of_one(name, ReturnRule::Truth);
    words.pure(test("zero?").doc("Whether a number is zero.").example("(zero? 0)\n;=> true"), |_, args| {
        unary(args, |x| x == 0.0)
    });
    words.pure(
        test("pos?").doc("Whether a number is above zero.").example("(pos? 0)\n;=> false"),
        |_, args| unary(args, |x| x > 0.0),
    );
    words.pure(
        test("neg?").doc("Whether a number is below zero.").example("(neg? -1)\n;=> true"),
        |_, args| unary(args, |x| x < 0.0),
    );
    words.pure(
        test("even?").doc("Whether a whole number is even.").example("(even? 4)\n;=> true"),
        |_, args| Ok((whole(args.at(0))? % 2.0 == 0.0).into()),
    );
    words.pure(
        test("odd?").doc("Whether a whole number is odd.").example("(odd? -3)\n;=> true"),
        |_, args| Ok((whole(args.at(0))? % 2.0 != 0.0).into()),
    );
}

/// A whole number of either sign.
pub(super) fn whole(arg: Arg) -> Result<f64> {
    let number = arg.number()?;
    if number.fract() == 0.0 {
        return Ok(number);
    }
    Err(arg
        .out_of_range("a whole number", format_number(number))
        .hint("`round` or `floor` makes a number whole"))
}

/// A NaN wins, so that it is not hidden from whatever would refuse it.
fn extreme(args: &Args, beats: fn(&f64, &f64) -> bool) -> Result<Value> {
    let mut best = args.at(0).number()?;
    for arg in args.rest(1) {
        let next = arg.number()?;
        if next.is_nan() || beats(&next, &best) {
            best = next;
        }
    }
    Ok(best.into())
}

fn clamp(_: &mut Heap, args: &Args) -> Result<Value> {
    if let Value::Vec3(_) = args.at(0).value {
        return Err(args.at(0).mismatch("a number").hint("for a vector, use `(clamp-length v most)`"));
    }
    let (x, low, high) = (args.at(0).number()?, args.at(1).number()?, args.at(2).number()?);
    if low <= high {
        return Ok(x.clamp(low, high).into());
    }
    let [low, high] = [low, high].map(format_number);
    Err(Fault::new(format!("`clamp` takes the lower bound first, but the bounds are {low} and {high}"))
        .hint("it is written `(clamp x lo hi)`"))
}

fn lerp(heap: &mut Heap, args: &Args) -> Result<Value> {
    if let Value::Rotation(_) = args.at(0).value {
        return Err(args.at(0).mismatch("a number or a vector").hint("for rotations, use `slerp`"));
    }
    let (from, to) = (Numeric::read(heap, args.at(0))?, Numeric::read(heap, args.at(1))?);
    from.check_shape(&to, args.at(1))?;
    let t = args.at(2).number()?;
    // The formula alone could miss `b` by a rounding error.
    Ok(if t == 1.0 { to } else { from.zip(&to, |a, b| a + (b - a) * t) }.into_value(heap))
}

fn modulo(x: f64, divisor: f64) -> f64 {
    let remainder = libm::fmod(x, divisor);
    if remainder == 0.0 || (remainder < 0.0) == (divisor < 0.0) {
        return remainder;
    }
    // Just below zero, the sum rounds to the divisor, which is outside the range.
    if remainder + divisor == divisor { 0.0 } else { remainder + divisor }
}

/// Agrees with `rem`, which truncating a rounded `x / divisor` would not always do.
fn quotient(x: f64, divisor: f64) -> f64 {
    let remainder = libm::fmod(x, divisor);
    if remainder.is_nan() { x / divisor } else { ((x - remainder) / divisor).round() }
}

fn in_unit(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (quantity, arg) = (Numeric::read(heap, args.at(0))?, args.at(1));
    let Value::Keyword(name) = arg.value else {
        return Err(arg.mismatch("a unit as a keyword").hint("write it as in `(in-unit x :deg)`"));
    };
    let suffix = heap.name(name);
    let Some(unit) = Unit::from_suffix(suffix) else {
        let hint = match unit_meant(suffix).map(Unit::suffix) {
            Some(near) => format!("did you mean `:{near}`?"),
            None => "use a suffix that numbers take, such as `:deg`, `:rpm` or `:km/h`".to_owned(),
        };
        return Err(arg.error(format!("unknown unit `:{suffix}`")).hint(hint));
    };
    // Finding the roundest answer prints and parses each number.
    heap.meter.charge(100 * quantity.len())?;
    Ok(quantity.map(|part| unit.convert_from_si(part)).into_value(heap))
}
