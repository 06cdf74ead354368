//! Functions of numbers, vectors and rotations.
//!
//! A run must repeat bit for bit on every platform, so whatever IEEE 754 does not pin down comes from `libm`, and
//! never from the standard library.

mod arithmetic;
mod blending;
mod numeric;
pub mod random;
pub mod rotations;
pub mod vectors;

use std::f64::consts::{PI, TAU};

pub use numeric::Numeric;

use super::prelude::*;
use crate::lang::read::unit_meant;
use crate::lang::units::Unit;
use crate::lang::value::small_count;

pub fn declare(words: &mut Registry) {
    arithmetic::declare(words);
    words.constant("pi", PI, "Half a turn, in radians.");
    words.constant("inf", f64::INFINITY, "Infinity, which is above every other number.");
    words! {
        abs, sign, min, max, clamp, lerp, blending, floor, ceil, round, int, modulo, rem, quot, sqrt, pow, exp, log,
        sin, cos, tan, asin, acos, atan, atan2, wrap_angle, is_zero, is_positive, is_negative, is_even, is_odd,
        in_unit, random,
    }
    declare(words);
}

/// A number without its sign, or a vector with each part so.
/// > (abs [-1 2 -3]) ;=> [1 2 3]
#[word(gives = Like(0))]
fn abs(x: Numeric) -> Numeric {
    x.map(f64::abs)
}

/// -1, 0 or 1, as `x` is below, at or above zero.
/// > (sign -0.2) ;=> -1
#[word(gives = Number, check = KeepsAxis)]
fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

/// The least number.
/// > (min 3 1 2) ;=> 1
#[word(gives = Same)]
fn min(x: f64, y: Rest) -> Result<f64> {
    extreme(x, y, f64::lt)
}

/// The greatest number.
/// > (max 3 1 2) ;=> 3
#[word(gives = Same)]
fn max(x: f64, y: Rest) -> Result<f64> {
    extreme(x, y, f64::gt)
}

/// A NaN wins, so that it is not hidden from whatever would refuse it.
#[inline(always)]
fn extreme(first: f64, mut rest: Rest, beats: fn(&f64, &f64) -> bool) -> Result<f64> {
    rest.try_fold(first, |best, arg| {
        let next = arg.number()?;
        Ok(if next.is_nan() || beats(&next, &best) { next } else { best })
    })
}

/// The number `x`, kept between `lo` and `hi`. For a vector, see `clamp-length`.
/// > (clamp 12 0 10) ;=> 10
#[word(gives = Same)]
fn clamp(
    #[arg(scalar(arg, "for a vector, use `(clamp-length v most)`"))] x: f64,
    lo: f64,
    hi: f64,
) -> Result<f64> {
    if lo <= hi { Ok(x.clamp(lo, hi)) } else { Err(reversed_bounds(lo, hi)) }
}

#[cold]
fn reversed_bounds(lo: f64, hi: f64) -> Fault {
    let [lo, hi] = [lo, hi].map(format_number);
    Fault::new(format!("`clamp` takes the lower bound first, but the bounds are {lo} and {hi}"))
        .hint("it is written `(clamp x lo hi)`")
}

/// A number, with the hint to give for a vector in its place.
#[inline(always)]
fn scalar(arg: Arg, hint: &str) -> Result<f64> {
    match arg.value {
        Value::Vec3(_) => Err(arg.mismatch("a number").hint(hint)),
        _ => arg.number(),
    }
}

/// The number or vector that is `a` when `t` is 0 and `b` when it is 1. It goes on beyond both.
/// > (lerp [0 0 0] [4 8 0] 25%) ;=> [1 2 0]
#[word(gives = Between)]
fn lerp(#[arg(not_a_rotation(heap, arg))] a: Numeric, b: Located<Numeric>, t: f64) -> Result<Numeric> {
    a.check_shape(&b.value, b.arg)?;
    // The formula alone could miss `b` by a rounding error.
    Ok(if t == 1.0 { b.value } else { a.zip(&b.value, |a, b| a + (b - a) * t) })
}

#[inline(always)]
fn not_a_rotation(heap: &Heap, arg: Arg) -> Result<Numeric> {
    match arg.value {
        Value::Rotation(_) => Err(arg.mismatch("a number or a vector").hint("for rotations, use `slerp`")),
        _ => Numeric::from_arg(heap, arg),
    }
}

/// `x` rounded down.
/// > (floor -1.5) ;=> -2
#[word(gives = Like(0))]
fn floor(x: f64) -> f64 {
    x.floor()
}

/// `x` rounded up.
/// > (ceil 1.2) ;=> 2
#[word(gives = Like(0))]
fn ceil(x: f64) -> f64 {
    x.ceil()
}

/// The whole number nearest to `x`. A half rounds up, so -2.5 gives -2.
/// > (round 2.5) ;=> 3
#[word(gives = Like(0))]
fn round(x: f64) -> f64 {
    if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() }
}

/// `x` rounded towards zero.
/// > (int -2.7) ;=> -2
#[word(gives = Like(0))]
fn int(x: f64) -> f64 {
    // Adding zero turns -0 into 0.
    x.trunc() + 0.0
}

/// `x` wrapped into the range from zero up to `d`. The result has the sign of `d`.
/// > (mod -1 4) ;=> 3
#[word("mod", gives = Same)]
fn modulo(x: f64, d: f64) -> f64 {
    let remainder = self::remainder(x, d);
    if remainder == 0.0 || (remainder < 0.0) == (d < 0.0) {
        return remainder;
    }
    // Just below zero, the sum rounds to the divisor, which is outside the range.
    if remainder + d == d { 0.0 } else { remainder + d }
}

/// `fmod`, which for small whole numbers is one instruction of the processor's.
#[inline(always)]
fn remainder(x: f64, d: f64) -> f64 {
    match (small_count(x.abs()), small_count(d)) {
        (Some(size), Some(divisor @ 1..)) => f64::from(size % divisor).copysign(x),
        _ => libm::fmod(x, d),
    }
}

/// What is left of `x` after `quot`. The result has the sign of `x`.
/// > (rem -7 2) ;=> -1
#[word(gives = Same)]
fn rem(x: f64, d: f64) -> f64 {
    remainder(x, d)
}

/// `x` divided by `d`, rounded towards zero.
/// > (quot -7 2) ;=> -3
#[word(gives = Number)]
fn quot(x: f64, d: f64) -> f64 {
    if let (Some(size), Some(divisor @ 1..)) = (small_count(x), small_count(d))
        && size > 0
    {
        return f64::from(size / divisor);
    }
    // This agrees with `rem`, which truncating a rounded `x / d` would not always do.
    let remainder = self::remainder(x, d);
    match (x - remainder) / d {
        _ if remainder.is_nan() => x / d,
        whole if small_count(whole.abs()).is_some() => whole,
        near => near.round(),
    }
}

/// The square root; NaN below zero.
/// > (sqrt 9) ;=> 3
#[word(gives = SquareRoot)]
fn sqrt(x: f64) -> f64 {
    x.sqrt()
}

/// `x` to the power `n`.
/// > (pow 2 10) ;=> 1024
#[word(gives = Power)]
fn pow(x: f64, n: f64) -> f64 {
    libm::pow(x, n)
}

/// e to the power `x`.
/// > (exp 0) ;=> 1
#[word(gives = Number)]
fn exp(x: f64) -> f64 {
    libm::exp(x)
}

/// The natural logarithm; NaN below zero.
/// > (log 1) ;=> 0
#[word(gives = Number)]
fn log(x: f64) -> f64 {
    libm::log(x)
}

// These three do not declare an angle, since `(sin (time))` is a usual way to make a wave.

/// The sine.
/// > (sin 90deg) ;=> 1
#[word(gives = Number)]
fn sin(angle: f64) -> f64 {
    libm::sin(angle)
}

/// The cosine.
/// > (cos pi) ;=> -1
#[word(gives = Number)]
fn cos(angle: f64) -> f64 {
    libm::cos(angle)
}

/// The tangent.
/// > (tan 0) ;=> 0
#[word(gives = Number)]
fn tan(angle: f64) -> f64 {
    libm::tan(angle)
}

/// The angle from -90° to 90° whose sine is `x`.
/// > (in-unit (asin 1) :deg) ;=> 90
#[word(gives(ANGLE))]
fn asin(x: f64) -> f64 {
    libm::asin(x)
}

/// The angle from 0° to 180° whose cosine is `x`.
/// > (in-unit (acos -1) :deg) ;=> 180
#[word(gives(ANGLE))]
fn acos(x: f64) -> f64 {
    libm::acos(x)
}

/// The angle from -90° to 90° whose tangent is `x`.
/// > (in-unit (atan 1) :deg) ;=> 45
#[word(gives(ANGLE))]
fn atan(x: f64) -> f64 {
    libm::atan(x)
}

/// The angle from the x axis to the point (`x`, `y`), from -180° to 180°.
/// > (in-unit (atan2 1 -1) :deg) ;=> 135
#[word(gives(ANGLE))]
fn atan2(y: f64, x: f64) -> f64 {
    libm::atan2(y, x)
}

/// The same direction as an angle above -180° and up to 180°. `(wrap-angle (- goal now))` is the shorter turn from one
/// angle to another.
/// > (in-unit (wrap-angle 270deg) :deg) ;=> -90
#[word(gives(ANGLE))]
fn wrap_angle(angle: Angle) -> f64 {
    let wrapped = libm::remainder(angle, TAU);
    if wrapped == -PI { PI } else { wrapped }
}

/// Whether a number is zero.
/// > (zero? 0) ;=> true
#[word("zero?")]
fn is_zero(x: f64) -> bool {
    x == 0.0
}

/// Whether a number is above zero.
/// > (pos? 0) ;=> false
#[word("pos?")]
fn is_positive(x: f64) -> bool {
    x > 0.0
}

/// Whether a number is below zero.
/// > (neg? -1) ;=> true
#[word("neg?")]
fn is_negative(x: f64) -> bool {
    x < 0.0
}

/// Whether a whole number is even.
/// > (even? 4) ;=> true
#[word("even?")]
fn is_even(#[arg(whole(arg))] x: f64) -> bool {
    x % 2.0 == 0.0
}

/// Whether a whole number is odd.
/// > (odd? -3) ;=> true
#[word("odd?")]
fn is_odd(#[arg(whole(arg))] x: f64) -> bool {
    x % 2.0 != 0.0
}

/// A number or a vector as a count of `unit`, for display. The unit is a suffix as a keyword.
/// > (in-unit 0.25turn :deg) ;=> 90
#[word(check = After(check_conversion))]
fn in_unit(heap: &Heap, x: Numeric, unit: Unit) -> Result<Numeric> {
    // Finding the roundest answer prints and parses each number.
    heap.meter.charge(100 * x.len())?;
    Ok(x.map(|part| unit.convert_from_si(part)))
}

impl FromArg<'_> for Unit {
    fn from_arg(heap: &Heap, arg: Arg) -> Result<Self> {
        let Value::Keyword(name) = arg.value else {
            return Err(arg.mismatch("a unit as a keyword").hint("write it as in `(in-unit x :deg)`"));
        };
        let suffix = heap.name(name);
        Unit::from_suffix(suffix).ok_or_else(|| {
            let hint = match unit_meant(suffix).map(Unit::suffix) {
                Some(near) => format!("did you mean `:{near}`?"),
                None => "use a suffix that numbers take, such as `:deg`, `:rpm` or `:km/h`".to_owned(),
            };
            arg.error(format!("unknown unit `:{suffix}`")).hint(hint)
        })
    }
}

fn check_conversion(walk: &mut Walk, _: Taker, call: &WordCall, facts: &[Fact]) {
    if let ([quantity, unit], [fact, _]) = (&call.positional[..], facts)
        && let Some(unit) = walk.keyword(unit).and_then(Unit::from_suffix)
        && !fact.fits(unit.dimension())
    {
        let (suffix, wanted) = (unit.suffix(), unit.dimension().noun());
        let message = format!("`:{suffix}` is a unit of {wanted}, but this is {}", fact.measure.noun());
        let hint = "`in-unit` takes a quantity in SI, and a unit of the same dimension";
        walk.report(Diagnostic::error(walk.place(quantity), message).hint(hint));
    }
}
