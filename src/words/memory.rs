//! Words that keep state at their call site from step to step.

use super::numeric::Numeric;
use super::prelude::*;
use super::vectors::limit;
use crate::scene::CallState;

pub(super) fn declare(words: &mut Chapter) {
    let with_memory = |name, input| Word::new(Kind::Memory, name).param(input, ArgType::ANY);
    words.world(
        with_memory("pid", "error")
            .option("p", ArgType::ANY, "The gain on the error. 0 by default.")
            .option("i", ArgType::ANY, "The gain on the error's integral. 0 by default.")
            .option("d", ArgType::ANY, "The gain on the error's rate of change. 0 by default.")
            .option("limit", ArgType::ANY, "The greatest size of the result. None by default.")
            .doc(
                "A controller for a number or a vector: the sum of the error, its integral and its rate of \
                 change, each times a gain. It has no D term in its first step, and its integral does not wind \
                 up past the limit. Use it in an action's argument, `each-step` or `record`.",
            )
            .example(
                "(bind (body (ball 10cm) :mass 1kg)\n  \
                 (during 5s (force (pid (- [0 2 0] (position)) :p 48 :i 64 :d 12 :limit 50N)))\n  \
                 (expect-near (height) 2m 1cm))",
            ),
        pid,
    );
    words.world(
        with_memory("smooth", "x")
            .param("t", ArgType::TIME)
            .gives(ReturnRule::Like(0))
            .doc(
                "A number or a vector that starts at `x` and then lags behind it, closing 63% of the gap in \
                 each `t`. Use it in an action's argument, `each-step` or `record`.",
            )
            .example("(body \"Ball\" (ball 10cm))\n(during 1s (record \"steady\" (smooth (speed \"Ball\") 200ms)))"),
        smooth,
    );
    words.world(
        with_memory("integral", "x")
            .gives(ReturnRule::Integral)
            .doc(
                "The integral over time of a number or a vector, from zero at the first call. \
                 Use it in an action's argument, `each-step` or `record`.",
            )
            .example(
                "(body \"Ball\" (ball 10cm))\n(during 1s (record \"path\" (integral (speed \"Ball\"))))",
            ),
        integral,
    );
    words.world(
        with_memory("derivative", "x")
            .gives(ReturnRule::Derivative)
            .doc(
                "How fast a number or a vector has changed since the step before, and zero at the first call. \
                 Use it in an action's argument, `each-step` or `record`.",
            )
            .example("(body \"Ball\" (ball 10cm))\n(during 1s (record \"gain\" (derivative (speed \"Ball\"))))"),
        derivative,
    );
}

/// One call, beside the one before it.
struct Sample {
    input: Numeric,
    previous: Numeric,
    /// The time since the call before, which is zero for the first.
    elapsed: f64,
    /// The same in whole steps. Sensors change only between steps, so a slope is taken over this.
    stepped: f64,
    is_first: bool,
}

impl Sample {
    fn slope(&self) -> Numeric {
        let per_second = if self.stepped > 0.0 { self.stepped.recip() } else { 0.0 };
        self.input.clone().zip(&self.previous, |now, before| (now - before) * per_second)
    }

    /// By the trapezoid rule, which is exact for an input that changes evenly.
    fn area(&self) -> Numeric {
        self.input.clone().zip(&self.previous, |now, before| now.midpoint(before) * self.elapsed)
    }
}

/// Reads the first argument, and lets `update` change the call site's state and give the result.
fn remember(
    cx: &mut Cx,
    args: &Args,
    update: impl FnOnce(&Sample, &mut Numeric) -> Numeric,
) -> Result<Value> {
    let arg = args.at(0);
    let input = Numeric::read(cx.heap, arg)?;
    // A NaN would stay in the state for good.
    input.iter().try_for_each(|part| arg.part(Value::Num(*part)).finite().map(drop))?;
    let (time, dt) = (cx.now(), cx.dt());
    let step = (time / dt + 1e-6).floor();

    let memory = cx.memory(args)?;
    let is_first = memory.is_none();
    let kept = memory.get_or_insert_with(|| CallState {
        time,
        step,
        input: input.to_vec(),
        state: vec![0.0; input.len()],
    });
    if kept.input.len() != input.len() {
        let before = match kept.input[..] {
            [number] => Numeric::Number(number),
            _ => Numeric::Many(kept.input.clone()),
        };
        return Err(arg
            .error(format!(
                "{} was given {} before, but this is {}",
                arg.taker(),
                before.noun(),
                input.noun()
            ))
            .hint("each call site has one state, so use a call of its own for each quantity"));
    }
    let (mut previous, mut state) = (input.clone(), input.clone());
    previous.copy_from_slice(&kept.input);
    state.copy_from_slice(&kept.state);
    let sample =
        Sample { input, previous, elapsed: time - kept.time, stepped: (step - kept.step) * dt, is_first };

    let result = update(&sample, &mut state);
    (kept.time, kept.step) = (time, step);
    kept.input.copy_from_slice(&sample.input);
    kept.state.copy_from_slice(&state);
    Ok(result.into_value(cx.heap))
}

fn add(a: Numeric, b: &Numeric) -> Numeric {
    a.zip(b, |a, b| a + b)
}

fn integral(cx: &mut Cx, args: &Args) -> Result<Value> {
    remember(cx, args, |sample, sum| {
        *sum = add(sample.area(), sum);
        sum.clone()
    })
}

fn derivative(cx: &mut Cx, args: &Args) -> Result<Value> {
    remember(cx, args, |sample, slope| {
        if sample.stepped > 0.0 {
            *slope = sample.slope();
        }
        slope.clone()
    })
}

/// y′ = (x − y) / t, solved exactly for a steady x: after h, the gap is e^(−h/t) of what it was.
fn smooth(cx: &mut Cx, args: &Args) -> Result<Value> {
    let lag = args.at(1).non_negative()?;
    remember(cx, args, |sample, output| {
        let left = if sample.is_first || lag == 0.0 { 0.0 } else { libm::exp(-sample.elapsed / lag) };
        *output = sample.input.clone().zip(output, |x, y| x + (y - x) * left);
        output.clone()
    })
}

/// The state is the I term, gain included, so that a change of gain makes no jump.
fn pid(cx: &mut Cx, args: &Args) -> Result<Value> {
    let gains = [args.read("p", Arg::finite)?, args.read("i", Arg::finite)?, args.read("d", Arg::finite)?];
    if gains == [None; 3] {
        return Err(
            Fault::new("`pid` needs a gain").hint("give `:p`, `:i` or `:d`, as in `(pid error :p 10 :d 2)`")
        );
    }
    let [kp, ki, kd] = gains.map(|gain| gain.unwrap_or(0.0));
    let most = args.read("limit", limit)?.unwrap_or(f64::INFINITY);
    remember(cx, args, |sample, stored| {
        let direct = sample.slope().zip(&sample.input, |slope, error| kp * error + kd * slope);
        // Not the trapezoid rule, which would let in half of an earlier error that the limit kept out.
        let growth = sample.input.clone().map(|error| ki * error * sample.elapsed);
        let share = share_within(&add(direct.clone(), stored), &growth, most);
        *stored = growth.zip(stored, |growth, stored| stored + share * growth).clamp_length(most);
        add(direct, stored).clamp_length(most)
    })
}

/// The largest share s ≤ 1 of the growth g that takes the output u neither past the limit nor, if it
/// is past already, further out. With R = max(limit, |u|), it is the greater root of
/// |u + s g|² = R², that is of (g·g) s² + 2 (u·g) s − (R² − u·u) = 0.
fn share_within(output: &Numeric, growth: &Numeric, most: f64) -> f64 {
    let (gg, ug) = (growth.dot(growth), output.dot(growth));
    if gg == 0.0 {
        return 1.0;
    }
    let room = (most * most - output.dot(output)).max(0.0);
    (((ug * ug + gg * room).sqrt() - ug) / gg).min(1.0)
}
