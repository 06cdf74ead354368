//! Filters and controllers: words that keep state at their call site from step to step.

use crate::words::context::Moment;
use crate::words::prelude::*;

words! { pid, smooth, integral, derivative }

#[derive(Options)]
struct PidOptions<'a> {
    /// The gain on the error. 0 by default.
    p: Option<Finite>,
    /// The gain on the error's integral. 0 by default.
    i: Option<Finite>,
    /// The gain on the error's rate of change. 0 by default.
    d: Option<Finite>,
    /// The greatest size of the result. None by default.
    #[arg(limit(arg), or = f64::INFINITY)]
    limit: f64,
    memory: MemoryOptions<'a>,
}

#[derive(Options)]
struct MemoryOptions<'a> {
    /// Whose memory this is, where a loop calls it for several. By default that goes by the order of the calls.
    key: Option<Arg<'a>>,
}

/// A controller for a number or a vector: the sum of the error, its integral and its rate of change, each times a
/// gain. It has no D term in its first step, and its integral does not wind up past the limit. Use it in an action's
/// argument, `each-step` or `record`.
/// > (bind (body (ball 10cm) :mass 1kg)
/// >   (during 5s (force (pid (- [0 2 0] (position)) :p 48 :i 64 :d 12 :limit 50N)))
/// >   (expect-near (height) 2m 1cm))
#[word(Memory)]
fn pid(cx: &mut Cx, call: &Args, error: Arg, options: PidOptions) -> Result<Value> {
    let (gains, most) = ([options.p, options.i, options.d], options.limit);
    if gains == [None; 3] {
        return Err(
            Fault::new("`pid` needs a gain").hint("give `:p`, `:i` or `:d`, as in `(pid error :p 10 :d 2)`")
        );
    }
    let [kp, ki, kd] = gains.map(|gain| gain.unwrap_or(0.0));
    // The state is the I term, gain included, so that a change of gain makes no jump.
    remember(
        cx,
        call,
        error,
        options.memory,
        #[inline(always)]
        |sample, stored| {
            let direct = sample.slope().zip(&sample.input, |slope, error| kp * error + kd * slope);
            // Not the trapezoid rule, which would let in half of an earlier error that the limit kept out.
            let growth = sample.input.clone().map(|error| ki * error * sample.elapsed);
            let share = share_within(&add(direct.clone(), stored), &growth, most);
            *stored = growth.zip(stored, |growth, stored| stored + share * growth).clamp_length(most);
            add(direct, stored).clamp_length(most)
        },
    )
}

/// Anti-windup.
///
/// The largest share s ≤ 1 of the growth g that takes the output u neither past the limit nor, if it
/// is past already, further out. With R = max(limit, |u|), it is the greater root of
/// |u + s g|² = R², that is of (g·g) s² + 2 (u·g) s − (R² − u·u) = 0.
#[inline(always)]
fn share_within(output: &Numeric, growth: &Numeric, most: f64) -> f64 {
    let (gg, ug) = (growth.dot(growth), output.dot(growth));
    let uu = output.dot(output);
    let room = (most * most - uu).max(0.0);
    // Well within the limit, the root is surely above 1.
    if gg == 0.0 || room > uu + 4.0 * gg && gg * room > 1e-290 {
        return 1.0;
    }
    std::hint::cold_path();
    (((ug * ug + gg * room).sqrt() - ug) / gg).min(1.0)
}

/// A number or a vector that starts at `x` and then lags behind it, closing 63% of the gap in each `t`. Use it in an
/// action's argument, `each-step` or `record`.
/// > (body "Ball" (ball 10cm))
/// > (during 1s (record "steady" (smooth (speed "Ball") 200ms)))
#[word(Memory, gives = Like(0))]
fn smooth(
    cx: &mut Cx,
    call: &Args,
    x: Arg,
    #[arg(TIME, non_negative)] t: f64,
    options: MemoryOptions,
) -> Result<Value> {
    // y′ = (x − y) / t, solved exactly for a steady x: after h, the gap is e^(−h/t) of what it was.
    remember(
        cx,
        call,
        x,
        options,
        #[inline(always)]
        |sample, output| {
            let left = if sample.is_first || t == 0.0 { 0.0 } else { libm::exp(-sample.elapsed / t) };
            *output = sample.input.clone().zip(output, |x, y| x + (y - x) * left);
            output.clone()
        },
    )
}

/// The integral over time of a number or a vector, from zero at the first call. Use it in an action's argument,
/// `each-step` or `record`.
/// > (body "Ball" (ball 10cm))
/// > (during 1s (record "path" (integral (speed "Ball"))))
#[word(Memory, gives = Integral)]
fn integral(cx: &mut Cx, call: &Args, x: Arg, options: MemoryOptions) -> Result<Value> {
    remember(
        cx,
        call,
        x,
        options,
        #[inline(always)]
        |sample, sum| {
            *sum = add(sample.area(), sum);
            sum.clone()
        },
    )
}

/// How fast a number or a vector has changed since the step before, and zero at the first call. Use it in an action's
/// argument, `each-step` or `record`.
/// > (body "Ball" (ball 10cm))
/// > (during 1s (record "gain" (derivative (speed "Ball"))))
#[word(Memory, gives = Derivative)]
fn derivative(cx: &mut Cx, call: &Args, x: Arg, options: MemoryOptions) -> Result<Value> {
    remember(
        cx,
        call,
        x,
        options,
        #[inline(always)]
        |sample, slope| {
            if sample.stepped > 0.0 {
                *slope = sample.slope();
            }
            slope.clone()
        },
    )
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
    #[inline(always)]
    fn slope(&self) -> Numeric {
        let per_second = if self.stepped > 0.0 { self.stepped.recip() } else { 0.0 };
        self.input.clone().zip(&self.previous, |now, before| (now - before) * per_second)
    }

    /// By the trapezoid rule, which is exact for an input that changes evenly.
    #[inline(always)]
    fn area(&self) -> Numeric {
        self.input.clone().zip(&self.previous, |now, before| now.midpoint(before) * self.elapsed)
    }
}

/// Reads the input, and lets `update` change the call site's state and give the result.
#[inline(always)]
fn remember(
    cx: &mut Cx,
    call: &Args,
    arg: Arg,
    MemoryOptions { key }: MemoryOptions,
    update: impl FnOnce(&Sample, &mut Numeric) -> Numeric,
) -> Result<Value> {
    // Each type gets its own copy of the code, with no loops in it.
    match Numeric::from_arg(cx.heap, arg)? {
        Numeric::Number(number) => advance(cx, call, arg, key, Numeric::Number(number), update),
        Numeric::Three(parts) => advance(cx, call, arg, key, Numeric::Three(parts), update),
        many => advance(cx, call, arg, key, many, update),
    }
}

/// A cell keeps the time, the step, the input and the state, in that order.
#[inline(always)]
fn advance(
    cx: &mut Cx,
    call: &Args,
    arg: Arg,
    key: Option<Arg>,
    input: Numeric,
    update: impl FnOnce(&Sample, &mut Numeric) -> Numeric,
) -> Result<Value> {
    // A NaN would stay in the state for good.
    for part in input.iter() {
        arg.part(Value::Num(*part)).finite()?;
    }
    let (Moment { time, dt, step, .. }, length) = (cx.moment(), input.len());

    let (before, after) = cx.memory(call, key)?.before_and_after();
    let (mut previous, mut state) = (input.clone(), input.clone().map(|_| 0.0));
    let (elapsed, stepped) = match before {
        [] => (0.0, 0.0),
        [last_time, last_step, kept @ ..] if kept.len() == 2 * length => {
            previous.copy_from_slice(&kept[..length]);
            state.copy_from_slice(&kept[length..]);
            (time - last_time, (step - last_step) * dt)
        }
        kept => {
            kept.clone_into(after);
            return Err(arg.coldly(|arg| changed_shape(arg, kept.len() / 2 - 1, input)));
        }
    };
    let sample = Sample { input, previous, elapsed, stepped, is_first: before.is_empty() };
    let result = update(&sample, &mut state);
    if after.len() != 2 + 2 * length {
        *after = vec![0.0; 2 + 2 * length];
    }
    let after = &mut after[..2 + 2 * length];
    after[..2].copy_from_slice(&[time, step]);
    after[2..][..length].copy_from_slice(&sample.input);
    after[2 + length..][..length].copy_from_slice(&state);
    Ok(result.into_value(cx.heap))
}

#[cold]
fn changed_shape(arg: Arg, length: usize, input: Numeric) -> Fault {
    let before = if length == 1 { Numeric::Number(0.0) } else { Numeric::Many(vec![0.0; length]) };
    arg.error(format!("{} was given {} before, but this is {}", arg.taker(), before.noun(), input.noun()))
        .hint("each call site has one state, so use a call of its own for each quantity")
}

#[inline(always)]
fn add(a: Numeric, b: &Numeric) -> Numeric {
    a.zip(b, |a, b| a + b)
}
