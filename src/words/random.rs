//! Chance, which follows the scene's seed.

use super::prelude::*;
use crate::lang::heap::mix;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        Word::new(Kind::Random, "random")
            .optional("lo", ArgType::ANY)
            .optional("hi", ArgType::ANY)
            .usage("(random lo? hi?)")
            .gives(ReturnRule::Number)
            .doc(
                "A number drawn evenly from `lo` up to, but not including, `hi`. `(random hi)` starts at 0, \
                 and `(random)` goes from 0 to 1. It follows the scene's seed, and each program has its own stream.",
            )
            .example("(<= 2 (random 2 5) 5)\n;=> true"),
        random,
    );
    words.world(
        function("noise")
            .param("t", ArgType::ANY)
            .gives(ReturnRule::Number)
            .doc(
                "A smooth curve that wanders between -1 and 1, and takes a new course each time `t` grows by \
                 about 1. It depends only on `t` and the scene's seed: add an offset to `t` for another curve.",
            )
            .example("(body \"Leaf\" (ball 5cm))\n(during 1s (force \"Leaf\" [(noise (* 3 (time))) 0 0]))"),
        |cx, args| Ok(noise(cx.seed(), args.at(0).finite()?).into()),
    );
}

fn random(cx: &mut Cx, args: &Args) -> Result<Value> {
    let (low, high) = match args.values().len() {
        0 => (0.0, 1.0),
        1 => (0.0, args.at(0).finite()?),
        _ => (args.at(0).finite()?, args.at(1).finite()?),
    };
    let share = cx.random();
    // Halved, so that the width of the range cannot overflow.
    let drawn = 2.0 * (low / 2.0 + (high / 2.0 - low / 2.0) * share);
    // Rounding can reach the end that is left out.
    Ok(if drawn == high { low } else { drawn }.into())
}

/// A uniform cubic B-spline through random knots at the whole numbers. Its weights are positive and
/// sum to one, so it stays within the knots' range, and its acceleration is continuous.
pub(super) fn noise(seed: u64, t: f64) -> f64 {
    let knot = |offset: i64| {
        let bits = mix(mix(0, seed), (t.floor() as i64).wrapping_add(offset) as u64);
        (bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    };
    let outer = |u: f64| u * u * u / 6.0;
    let inner = |u: f64| (4.0 + u * u * (3.0 * u - 6.0)) / 6.0;
    let u = t - t.floor();
    outer(1.0 - u) * knot(-1) + inner(u) * knot(0) + inner(1.0 - u) * knot(1) + outer(u) * knot(2)
}
