//! Going from one value to another by degrees.

use crate::words::prelude::*;

words! { move_toward, smoothstep }

/// The number or vector `from`, moved straight towards `to` by at most `most`. It arrives exactly, and never passes.
/// For a steady rate, give it `(* rate (dt))` in each step.
/// > (move-toward [0 0 0] [30 40 0] 5) ;=> [3 4 0]
#[word(gives = Same)]
fn move_toward(from: Numeric, to: Located<Numeric>, #[arg(limit(arg))] most: f64) -> Result<Numeric> {
    from.check_shape(&to.value, to.arg)?;
    let gap = to.value.clone().zip(&from, |to, from| to - from);
    let distance = gap.length();
    Ok(match gap {
        _ if distance <= most => to.value,
        // Its sign serves even when the goal is infinitely far.
        Numeric::Number(gap) => from.map(|from| from + gap.signum() * most),
        _ => from.zip(&gap, |from, gap| from + gap / distance * most),
    })
}

/// 0 until `x` reaches `start`, 1 from `end` on, and between them the S-curve 3t² − 2t³. `start` may be the greater.
/// > (smoothstep 2m 6m 3m) ;=> 0.15625
#[word(gives = Number, check = After(check_one_dimension))]
fn smoothstep(start: Finite, end: Finite, x: f64) -> f64 {
    let t = if x == end { 1.0 } else { ((x - start) / (end - start)).clamp(0.0, 1.0) };
    t * t * (3.0 - 2.0 * t)
}

fn check_one_dimension(walk: &mut Walk, taker: Taker, call: &WordCall, facts: &[Fact]) {
    walk.check_agreement(taker, call.positional.iter().zip(facts.iter().copied()));
}
