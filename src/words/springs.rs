//! Springs, as values that can be sampled and stepped.

use super::numeric::Numeric;
use super::prelude::*;
use crate::lang::heap::{Opaque, format_number};
use crate::lang::units::Dimension;
use crate::motion::{ParameterError, Spring, SpringState};

/// The instructions that the search for a settle time counts for.
pub(super) const SETTLING_WORK: usize = 1000;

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

pub(crate) fn spring(heap: &Heap, arg: Arg) -> Result<Spring> {
    let refuse = || arg.mismatch("a spring").hint("make one with (spring :response 0.5s :ratio 0.8)");
    heap.downcast(arg.value).copied().ok_or_else(refuse)
}

/// A constructor's refusal, pointed at the option or the argument that has the field's name.
pub(super) fn refused(args: &Args, error: &ParameterError) -> Fault {
    let (word, field) = (args.word, error.field());
    let fault = match word.option_index(field).and_then(|_| args.option(field)) {
        Some(option) => option.error(format!("`:{field}` {}", error.reason())),
        None => {
            let index = word.params.iter().position(|param| param.name == field).unwrap_or(0);
            let name = word.params.get(index).map_or(field, |param| &param.name);
            args.at(index).error(format!("`{name}` of `{}` {}", word.shown_name(), error.reason()))
        }
    };
    fault.hint(format!("it is written `{}`", word.signature()))
}

fn check_one_set(args: &Args) -> Result<()> {
    let given =
        || args.word.options.iter().filter_map(|option| Some((&*option.name, args.option(&option.name)?)));
    for (index, (name, arg)) in given().enumerate() {
        let clashes = |other: &&str| !SETS.iter().any(|set| set.contains(&name) && set.contains(other));
        if let Some(other) = given().take(index).map(|(other, _)| other).find(clashes) {
            return Err(arg
                .error(format!("a spring cannot have both `:{other}` and `:{name}`"))
                .hint(SETS_HINT));
        }
    }
    Ok(())
}

fn make(heap: &mut Heap, args: &Args) -> Result<Value> {
    check_one_set(args)?;
    let number = |name| args.read(name, Arg::finite);
    let usual = Spring::default();
    let ratio = number("ratio")?.unwrap_or(usual.ratio());
    let physical = (number("stiffness")?, number("damping")?, number("mass")?);
    let perceived = (number("duration")?, number("bounce")?);
    let made = if physical != (None, None, None) {
        let (Some(stiffness), Some(damping), mass) = physical else {
            let missing = if physical.0.is_none() { "stiffness" } else { "damping" };
            return Err(Fault::new(format!("this spring needs `:{missing}` too")).hint(SETS_HINT));
        };
        Spring::from_stiffness(stiffness, damping, mass.unwrap_or(1.0))
    } else if perceived != (None, None) {
        Spring::from_duration(perceived.0.unwrap_or(usual.response()), perceived.1.unwrap_or(0.0))
    } else if let Some(response) = number("response")? {
        Spring::from_response(response, ratio)
    } else if let Some(frequency) = number("frequency")? {
        Spring::from_frequency(frequency, ratio)
    } else {
        Spring::from_omega(number("omega")?.unwrap_or(usual.omega0()), ratio)
    };
    Ok(heap.object(made.map_err(|error| refused(args, &error).hint(SETS_HINT))?))
}

/// A finite number or vector, with the shape of `like`.
fn coordinates(heap: &Heap, arg: Arg, like: Option<&Numeric>) -> Result<Numeric> {
    let parts = Numeric::read(heap, arg)?;
    parts.iter().try_for_each(|&part| arg.part(Value::Num(part)).finite().map(drop))?;
    let hint = "the position, the velocities and the target are all numbers, or all vectors of one length";
    like.map_or(Ok(()), |like| like.check_shape(&parts, arg).map_err(|fault| fault.hint(hint)))?;
    Ok(parts)
}

/// The arguments `s x v target`.
fn in_flight(heap: &Heap, args: &Args) -> Result<(Spring, [Numeric; 3])> {
    let spring = spring(heap, args.at(0))?;
    let x = coordinates(heap, args.at(1), None)?;
    let v = coordinates(heap, args.at(2), Some(&x))?;
    let target = coordinates(heap, args.at(3), Some(&x))?;
    Ok((spring, [x, v, target]))
}

fn step(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (spring, [mut x, mut v, target]) = in_flight(heap, args)?;
    let dt = args.at(4).non_negative()?;
    let drift = args.read("target-velocity", |arg| coordinates(heap, arg, Some(&x)))?;
    for i in 0..x.len() {
        let state = SpringState { position: x[i], velocity: v[i] };
        let next = spring.step_moving(state, target[i], drift.as_ref().map_or(0.0, |u| u[i]), dt);
        (x[i], v[i]) = (next.position, next.velocity);
    }
    let state = [x.into_value(heap), v.into_value(heap)];
    Ok(heap.vector(&state))
}

/// The arguments `s x v target tolerance`. However long the vectors are, the motion stays in the plane
/// of the offset and the velocity, so the state is given in that plane, with the target at its origin.
fn settling(heap: &Heap, args: &Args) -> Result<(Spring, SpringState<[f64; 2]>, f64)> {
    let (spring, [x, v, target]) = in_flight(heap, args)?;
    let offset = x.zip(&target, |x, target| x - target);
    let distance = offset.length();
    let direction = offset.map(|part| if distance > 0.0 { part / distance } else { 0.0 });
    let along = v.dot(&direction);
    let across = v.zip(&direction, |v, direction| v - along * direction).length();
    let state = SpringState { position: [distance, 0.0], velocity: [along, across] };
    Ok((spring, state, args.at(4).positive()?))
}

fn info(heap: &mut Heap, args: &Args) -> Result<Value> {
    let spring = spring(heap, args.at(0))?;
    let fields = [
        ("stiffness", spring.stiffness()),
        ("damping", spring.damping()),
        ("mass", spring.mass()),
        ("response", spring.response()),
        ("ratio", spring.ratio()),
        ("omega0", spring.omega0()),
        ("omega-d", spring.omega_d()),
        ("overshoot", spring.overshoot()),
        ("settling-duration", spring.settling_duration()),
    ];
    Ok(heap.record(&fields.map(|(name, number)| (name, Value::Num(number)))))
}

fn of_state(name: &'static str) -> Word {
    ["s", "x", "v", "target"].into_iter().fold(function(name), |word, param| word.param(param, ArgType::ANY))
}

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        function("spring")
            .option("response", ArgType::TIME, "The period that it would have undamped. By default 0.35 s.")
            .option("ratio", ArgType::RATIO, "The damping ratio: under 1 it overshoots. By default 0.85.")
            .option("stiffness", ArgType::of(&[Dimension::STIFFNESS]), "In N/m. It needs `:damping`.")
            .option("damping", ArgType::of(&[Dimension::DAMPING]), "In N·s/m. It needs `:stiffness`.")
            .option("mass", ArgType::MASS, "The mass on the stiffness and the damping. By default 1 kg.")
            .option("omega", ArgType::ANGULAR_SPEED, "In place of `:response`, the undamped rate in rad/s.")
            .option("frequency", ArgType::FREQUENCY, "In place of `:response`, the undamped rate in hertz.")
            .option("duration", ArgType::TIME, "The response, to go with `:bounce`. By default 0.35 s.")
            .option(
                "bounce",
                ArgType::RATIO,
                "Above -1 and at most 1. By default 0, which is critical damping.",
            )
            .doc(
                "A damped spring, from one set of options. Called with a time, it gives the position of a \
                 move from rest at 0 to 1.",
            )
            .example("(round ((spring :response 1s :ratio 0) 0.5s))\n;=> 2"),
        make,
    );
    words.pure(
        function("spring-velocity")
            .param("s", ArgType::ANY)
            .param("t", ArgType::TIME)
            .gives(ReturnRule::Number)
            .doc("The velocity at time `t` of a spring's move from rest at 0 to 1.")
            .example("(round (spring-velocity (spring :omega 10 :ratio 0) (/ pi 20)))\n;=> 10"),
        |heap, args| Ok(Value::Num(spring(heap, args.at(0))?.velocity(args.at(1).finite()?))),
    );
    words.pure(
        of_state("spring-step")
            .param("dt", ArgType::TIME)
            .option(
                "target-velocity",
                ArgType::ANY,
                "How the target moves on from `target`. By default it is still.",
            )
            .doc("The position and velocity `[x v]` after `dt`, exact for any `dt`, for numbers or vectors.")
            .example("(map round (spring-step (spring) 0 0 5 10s))\n;=> [5 0]"),
        step,
    );
    words.pure(
        function("spring-propagator")
            .param("s", ArgType::ANY)
            .param("dt", ArgType::TIME)
            .doc("The 2×2 matrix, by rows, that advances `[(- x target) v]` by `dt`.")
            .example("(spring-propagator (spring) 0s)\n;=> [[1 0] [0 1]]"),
        |heap, args| {
            let matrix = spring(heap, args.at(0))?.propagator(args.at(1).non_negative()?);
            let rows = matrix.map(|row| heap.vector(&row.map(Value::Num)));
            Ok(heap.vector(&rows))
        },
    );
    words.pure(
        of_state("spring-settled?")
            .param("tolerance", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether `x` is within `tolerance` of the target, and `v` is at most `tolerance` times ω₀.")
            .example("(spring-settled? (spring) 0.9995 0 1 0.001)\n;=> true"),
        |heap, args| {
            let (spring, state, tolerance) = settling(heap, args)?;
            Ok(Value::Bool(spring.is_settled(state, [0.0; 2], tolerance)))
        },
    );
    words.pure(
        of_state("spring-settle-time")
            .param("tolerance", ArgType::ANY)
            .gives(ReturnRule::Quantity(ArgType::TIME))
            .doc("The time after which a spring is settled for good, about 0.1 % late; `inf` if it is undamped.")
            .example("(< 0.51s (spring-settle-time (spring :ratio 1) 0 0 1 0.001) 0.52s)\n;=> true"),
        |heap, args| {
            let (spring, state, tolerance) = settling(heap, args)?;
            heap.meter.charge(SETTLING_WORK)?;
            Ok(Value::Num(spring.settle_time(state, [0.0; 2], tolerance)))
        },
    );
    words.pure(
        function("spring-info")
            .param("s", ArgType::ANY)
            .doc(
                "A map of `:stiffness`, `:damping`, `:mass`, `:response`, `:ratio`, `:omega0`, `:omega-d`, \
                 `:overshoot` and `:settling-duration`. The last is the customary estimate, and not a bound.",
            )
            .example("(:ratio (spring-info (spring :stiffness 100 :damping 10)))\n;=> 0.5"),
        info,
    );
}
