//! Chance, which follows the scene's seed.

use crate::words::prelude::*;

words! { random, rand_int, noise }

/// A number drawn evenly from `lo` up to, but not including, `hi`. `(random hi)` starts at 0, and `(random)` goes
/// from 0 to 1. It follows the scene's seed, and each program has its own stream.
/// > (<= 2 (random 2 5) 5) ;=> true
#[word(Random, gives = Number, usage("(random lo? hi?)"), check = Alias("rand"))]
fn random(cx: &mut Cx, lo: Option<Finite>, hi: Option<Finite>) -> f64 {
    let (low, high) = lo.zip(hi).unwrap_or((0.0, lo.unwrap_or(1.0)));
    // Halved, so that the width of the range cannot overflow.
    let drawn = 2.0 * (low / 2.0 + (high / 2.0 - low / 2.0) * cx.random());
    // Rounding can reach the end that is left out.
    if drawn == high { low } else { drawn }
}

/// A whole number drawn evenly from 0 up to, but not including, `n`. It draws as `random` does.
/// > (<= 1 (inc (rand-int 6)) 6) ;=> true
#[word(Random, gives = Number)]
fn rand_int(cx: &mut Cx, #[arg(RATIO, arg.positive().and_then(|_| whole(arg)))] n: f64) -> f64 {
    index_below(cx, n)
}

/// `count` is a whole number above zero.
pub fn index_below(cx: &mut Cx, count: f64) -> f64 {
    // The draw is at most 1 - 2⁻⁵³, so the product never rounds up to `count`.
    (count * cx.random()).floor()
}

/// A smooth curve that wanders between -1 and 1, and takes a new course each time `t` grows by about 1. It depends
/// only on `t` and the scene's seed: add an offset to `t` for another curve.
/// > (body "Leaf" (ball 5cm))
/// > (during 1s (force "Leaf" [(noise (* 3 (time))) 0 0]))
#[word(uniform, gives = Number)]
fn noise(cx: &Cx, t: Finite) -> f64 {
    spline_noise(cx.seed(), t)
}

/// A uniform cubic B-spline through random knots at the whole numbers. Its weights are positive and
/// sum to one, so it stays within the knots' range, and its acceleration is continuous.
pub fn spline_noise(seed: u64, t: f64) -> f64 {
    let knot = |offset: i64| {
        let bits = mix(mix(0, seed), (t.floor() as i64).wrapping_add(offset) as u64);
        (bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    };
    let outer = |u: f64| u * u * u / 6.0;
    let inner = |u: f64| (4.0 + u * u * (3.0 * u - 6.0)) / 6.0;
    let u = t - t.floor();
    outer(1.0 - u) * knot(-1) + inner(u) * knot(0) + inner(1.0 - u) * knot(1) + outer(u) * knot(2)
}
