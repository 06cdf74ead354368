//! Springs, as values that can be sampled and stepped.

use crate::motion::{Spring, SpringState};
use crate::words::errors::IntoFault;
use crate::words::prelude::*;

/// The instructions that the search for a settle time counts for.
pub const SETTLING_WORK: usize = 1000;
/// The options that go together.
const SETS: [&[&str]; 5] = [
    &["response", "ratio"],
    &["stiffness", "damping", "mass"],
    &["omega", "ratio"],
    &["frequency", "ratio"],
    &["duration", "bounce"],
];
const SETS_HINT: &str = "give `:response`, `:omega` or `:frequency` with `:ratio`; or `:stiffness`, \
    `:damping` and `:mass`; or `:duration` and `:bounce`";

words! { spring, spring_velocity, spring_step, spring_propagator, is_settled, spring_settle_time, spring_info }

#[derive(Options)]
struct SpringOptions {
    /// The period that it would have undamped. By default 0.35 s.
    response: Option<Time>,
    /// The damping ratio: under 1 it overshoots. By default 0.85.
    ratio: Option<Ratio>,
    /// In N/m. It needs `:damping`.
    stiffness: Option<Stiffness>,
    /// In N·s/m. It needs `:stiffness`.
    damping: Option<Damping>,
    /// The mass on the stiffness and the damping. By default 1 kg.
    mass: Option<Mass>,
    /// In place of `:response`, the undamped rate in rad/s.
    #[arg(ANGULAR_SPEED, finite)]
    omega: Option<f64>,
    /// In place of `:response`, the undamped rate in hertz.
    frequency: Option<Frequency>,
    /// The response, to go with `:bounce`. By default 0.35 s.
    duration: Option<Time>,
    /// Above -1 and at most 1. By default 0, which is critical damping.
    bounce: Option<Ratio>,
}

/// A damped spring, from one set of options. Called with a time, it gives the position of a move from rest at 0 to 1.
/// > (round ((spring :response 1s :ratio 0) 0.5s)) ;=> 2
#[word]
fn spring(call: &Args, options: SpringOptions) -> Result<Spring> {
    check_one_set(call)?;
    let SpringOptions { response, ratio, stiffness, damping, mass, omega, frequency, duration, bounce } =
        options;
    let usual = Spring::default();
    let ratio = ratio.unwrap_or(usual.ratio());
    let made = if stiffness.or(damping).or(mass).is_some() {
        let (Some(stiffness), Some(damping)) = (stiffness, damping) else {
            let missing = if stiffness.is_none() { "stiffness" } else { "damping" };
            return Err(Fault::new(format!("this spring needs `:{missing}` too")).hint(SETS_HINT));
        };
        Spring::from_stiffness(stiffness, damping, mass.unwrap_or(1.0))
    } else if duration.or(bounce).is_some() {
        Spring::from_duration(duration.unwrap_or(usual.response()), bounce.unwrap_or(0.0))
    } else if let Some(response) = response {
        Spring::from_response(response, ratio)
    } else if let Some(frequency) = frequency {
        Spring::from_frequency(frequency, ratio)
    } else {
        Spring::from_omega(omega.unwrap_or(usual.omega0()), ratio)
    };
    made.map_err(|error| error.into_fault(call).hint(SETS_HINT))
}

fn check_one_set(call: &Args) -> Result<()> {
    for (index, (name, arg)) in call.given_options().enumerate() {
        let clashes = |other: &&str| !SETS.iter().any(|set| set.contains(&name) && set.contains(other));
        if let Some(other) = call.given_options().take(index).map(|(other, _)| other).find(clashes) {
            return Err(arg
                .error(format!("a spring cannot have both `:{other}` and `:{name}`"))
                .hint(SETS_HINT));
        }
    }
    Ok(())
}

/// The velocity at time `t` of a spring's move from rest at 0 to 1.
/// > (round (spring-velocity (spring :omega 10 :ratio 0) (/ pi 20))) ;=> 10
#[word(gives = Number)]
fn spring_velocity(s: Spring, t: Time) -> f64 {
    s.velocity(t)
}

/// The position and velocity `[x v]` after `dt`, exact for any `dt`, for numbers or vectors.
/// > (map round (spring-step (spring) 0 0 5 10s)) ;=> [5 0]
#[word]
fn spring_step(
    heap: &mut Heap,
    s: Spring,
    x: Arg,
    v: Arg,
    target: Arg,
    #[arg(TIME, non_negative)] dt: f64,
    /// How the target moves on from `target`. By default it is still.
    #[option]
    target_velocity: Option<Arg>,
) -> Result<Value> {
    let [mut x, mut v, target] = read_state(heap, x, v, target)?;
    let drift = target_velocity.try_map(|arg| coordinates(heap, arg, Some(&x)))?;
    for i in 0..x.len() {
        let state = SpringState { position: x[i], velocity: v[i] };
        let next = s.step_moving(state, target[i], drift.as_ref().map_or(0.0, |u| u[i]), dt);
        (x[i], v[i]) = (next.position, next.velocity);
    }
    let state = [x.into_value(heap), v.into_value(heap)];
    Ok(heap.vector(&state))
}

/// The 2×2 matrix, by rows, that advances `[(- x target) v]` by `dt`.
/// > (spring-propagator (spring) 0s) ;=> [[1 0] [0 1]]
#[word]
fn spring_propagator(heap: &mut Heap, s: Spring, #[arg(TIME, non_negative)] dt: f64) -> Value {
    let rows = s.propagator(dt).map(|row| heap.vector(&row.map(Value::Num)));
    heap.vector(&rows)
}

/// Whether `x` is within `tolerance` of the target, and `v` is at most `tolerance` times ω₀.
/// > (spring-settled? (spring) 0.9995 0 1 0.001) ;=> true
#[word("spring-settled?")]
fn is_settled(heap: &Heap, s: Spring, x: Arg, v: Arg, target: Arg, tolerance: Arg) -> Result<bool> {
    Ok(s.is_settled(in_plane(read_state(heap, x, v, target)?), [0.0; 2], tolerance.positive()?))
}

/// The time after which a spring is settled for good, about 0.1 % late; `inf` if it is undamped.
/// > (< 0.51s (spring-settle-time (spring :ratio 1) 0 0 1 0.001) 0.52s) ;=> true
#[word(gives(TIME))]
fn spring_settle_time(heap: &Heap, s: Spring, x: Arg, v: Arg, target: Arg, tolerance: Arg) -> Result<f64> {
    let (state, tolerance) = (in_plane(read_state(heap, x, v, target)?), tolerance.positive()?);
    heap.meter.charge(SETTLING_WORK)?;
    Ok(s.settle_time(state, [0.0; 2], tolerance))
}

/// A map of `:stiffness`, `:damping`, `:mass`, `:response`, `:ratio`, `:omega0`, `:omega-d`, `:overshoot` and
/// `:settling-duration`. The last is the customary estimate, and not a bound.
/// > (:ratio (spring-info (spring :stiffness 100 :damping 10))) ;=> 0.5
#[word]
fn spring_info(heap: &mut Heap, s: Spring) -> Value {
    let fields = [
        ("stiffness", s.stiffness()),
        ("damping", s.damping()),
        ("mass", s.mass()),
        ("response", s.response()),
        ("ratio", s.ratio()),
        ("omega0", s.omega0()),
        ("omega-d", s.omega_d()),
        ("overshoot", s.overshoot()),
        ("settling-duration", s.settling_duration()),
    ];
    heap.record(&fields.map(|(name, number)| (name, Value::Num(number))))
}

/// A finite number or vector, with the shape of `like`.
fn coordinates(heap: &Heap, arg: Arg, like: Option<&Numeric>) -> Result<Numeric> {
    let parts = Numeric::from_arg(heap, arg)?;
    parts.iter().try_for_each(|&part| arg.part(Value::Num(part)).finite().map(drop))?;
    let hint = "the position, the velocities and the target are all numbers, or all vectors of one length";
    like.map_or(Ok(()), |like| like.check_shape(&parts, arg).map_err(|fault| fault.hint(hint)))?;
    Ok(parts)
}

fn read_state(heap: &Heap, x: Arg, v: Arg, target: Arg) -> Result<[Numeric; 3]> {
    let x = coordinates(heap, x, None)?;
    let (v, target) = (coordinates(heap, v, Some(&x))?, coordinates(heap, target, Some(&x))?);
    Ok([x, v, target])
}

/// However long the vectors are, the motion stays in the plane of the offset and the velocity. This is the state
/// in that plane, with the target at its origin.
fn in_plane([x, v, target]: [Numeric; 3]) -> SpringState<[f64; 2]> {
    let offset = x.zip(&target, |x, target| x - target);
    let distance = offset.length();
    let direction = offset.map(|part| if distance > 0.0 { part / distance } else { 0.0 });
    let along = v.dot(&direction);
    let across = v.zip(&direction, |v, direction| v - along * direction).length();
    SpringState { position: [distance, 0.0], velocity: [along, across] }
}

impl Opaque for Spring {
    fn noun(&self) -> &'static str {
        "a spring"
    }

    fn show(&self) -> String {
        self.written(format_number)
    }

    fn call(&self, t: f64) -> Option<f64> {
        Some(self.value(t))
    }
}
