//! Profiles, as values that can be called.

use std::any::Any;

use super::definitions::profile_from_data;
use super::prelude::*;
use super::shapes::{each, pair};
use super::springs::refused;
use crate::actuators::read::Scale;
use crate::lang::heap::{Opaque, format_number};
use crate::lang::units::Dimension;
use crate::lang::word::PureFn;
use crate::motion::{Interpolation, ParameterError, Profile, Wave};

/// A stretch of x. Angles are left out: over an angle x counts cycles, so radians would be silently wrong.
const STRETCH: ArgType =
    ArgType::of(&[Dimension::TIME, Dimension::RATIO, Dimension::LENGTH, Dimension::SPEED]);

impl Opaque for Profile {
    fn noun(&self) -> &'static str {
        "a profile"
    }

    fn show(&self) -> String {
        self.written(format_number)
    }

    fn equals(&self, other: &dyn Opaque) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn size(&self) -> usize {
        self.bytes()
    }

    fn call(&self, x: f64) -> Option<f64> {
        Some(self.value(x))
    }
}

pub(crate) fn as_profile(heap: &Heap, value: Value) -> Option<&Profile> {
    heap.downcast(value)
}

/// A profile, or its data form.
fn profile(heap: &Heap, arg: Arg) -> Result<Profile> {
    as_profile(heap, arg.value).cloned().map_or_else(|| profile_from_data(heap, arg, Scale::Open), Ok)
}

fn made(heap: &mut Heap, args: &Args, profile: Result<Profile, ParameterError>) -> Result<Value> {
    let profile = profile.map_err(|error| refused(args, &error))?;
    heap.reserve(profile.bytes())?;
    Ok(heap.object(profile))
}

/// Runs a constructor, whose arguments are named as the fields of the data `form` are. Quantities in quotes go
/// by way of that form. An angle has no length until an actuator reads it, so with one the data is the result.
fn construct(heap: &mut Heap, args: &Args, form: &str, plain: PureFn) -> Result<Value> {
    let refusal = match plain(heap, args) {
        Err(fault) if fault.can_be_caught() => fault,
        made => return made,
    };
    let given = args.word.params.iter().zip(args.values()).map(|(param, value)| (&*param.name, *value));
    let options =
        args.word.options.iter().filter_map(|option| Some((&*option.name, args.option(&option.name)?.value)));
    let fields = heap.record(&given.chain(options).collect::<Vec<_>>());
    let data = args.at(0).part(heap.record(&[(form, fields)]));
    match (profile_from_data(heap, data, Scale::Open), profile_from_data(heap, data, Scale::Any)) {
        (Ok(profile), _) => made(heap, args, Ok(profile)),
        (_, Ok(_)) => Ok(data.value),
        (_, Err(fault)) if matches!(args.at(0).value, Value::Str(_)) => Err(fault),
        _ => Err(refusal),
    }
}

fn inner(heap: &Heap, args: &Args) -> Result<Profile> {
    args.optional(1).map_or_else(|| Ok(Profile::default()), |arg| profile(heap, arg))
}

fn periodic(heap: &mut Heap, args: &Args) -> Result<Value> {
    let shape = args.read("shape", |arg| arg.choice(heap, &Wave::NAMES))?.unwrap_or_default();
    let (duty, phase) = (args.read("duty", Arg::finite)?, args.read("phase", Arg::finite)?);
    made(heap, args, Profile::periodic(args.at(0).finite()?, shape, duty, phase.unwrap_or(0.0)))
}

fn pulse(heap: &mut Heap, args: &Args) -> Result<Value> {
    let count = args.read("count", Arg::count)?.map(|count| count as u64);
    made(heap, args, Profile::pulse(args.at(0).finite()?, count))
}

fn curve(heap: &mut Heap, args: &Args) -> Result<Value> {
    let expected = "keys such as `[[0 0] [1 0.5]]`, each of two numbers";
    let keys = each(heap, args.at(0), expected, |key| pair(heap, key, expected))?;
    let interp = args.read("interp", |arg| arg.choice(heap, &Interpolation::NAMES))?.unwrap_or_default();
    let looping = args.read("loop", Arg::boolean)?.unwrap_or(false);
    made(heap, args, Profile::curve(keys, interp, looping))
}

fn wave(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (shape, u) = (args.at(0).choice(heap, &Wave::NAMES)?, args.at(1).finite()?);
    let duty = args.optional(2).map(Arg::finite).transpose()?;
    let cycle = Profile::periodic(1.0, shape, duty, 0.0).map_err(|error| refused(args, &error))?;
    Ok(Value::Num(cycle.value(u)))
}

pub(super) fn declare(words: &mut Chapter) {
    declare_constructors(words);
    words.pure(
        function("profile")
            .param("data", ArgType::ANY)
            .doc("The profile that `data` describes, in the form that JSON has. A profile is itself.")
            .example("((profile {:for {:duration 1s :inner {:const 0.5}}}) 0.2s)\n;=> 0.5"),
        |heap, args| made(heap, args, Ok(profile(heap, args.at(0))?)),
    );
    words.pure(
        function("wave")
            .param("shape", ArgType::ANY)
            .param("u", ArgType::RATIO)
            .optional("duty", ArgType::RATIO)
            .gives(ReturnRule::Number)
            .doc(
                "A wave's value after `u` cycles. `:sine` is sin 2πu. The others fill the first `duty` of each cycle \
                 and are then 0: `:square` and `:half-sine` by default half of it, `:triangle` and `:saw` all.",
            )
            .example("(wave :saw 0.25 0.5)\n;=> 0.5"),
        wave,
    );
    words.pure(
        function("profile-done?")
            .param("p", ArgType::ANY)
            .param("x", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether a profile has ended by `x`.")
            .example("(profile-done? (lasting 2s) 3s)\n;=> true"),
        |heap, args| Ok(Value::Bool(profile(heap, args.at(0))?.is_done(args.at(1).finite()?))),
    );
    words.pure(
        function("pulses")
            .param("p", ArgType::ANY)
            .param("x0", ArgType::ANY)
            .param("x1", ArgType::ANY)
            .gives(ReturnRule::Number)
            .doc(
                "How often a pulse profile fires from `x0` up to, but not at, `x1`. However a range is cut up, each \
                 firing is counted once.",
            )
            .example("(pulses (pulse 0.25s) 0s 1s)\n;=> 4"),
        |heap, args| {
            let count = profile(heap, args.at(0))?.pulses(args.at(1).finite()?, args.at(2).finite()?);
            Ok(Value::Num(count as f64))
        },
    );
}

fn declare_constructors(words: &mut Chapter) {
    words.pure(
        function("const")
            .optional("c", ArgType::RATIO)
            .doc("The profile that is always `c`, by default 1. Any profile can be called with a number x.")
            .example("((const 0.5) 7)\n;=> 0.5"),
        |heap, args| made(heap, args, Profile::constant(args.optional(0).map_or(Ok(1.0), Arg::finite)?)),
    );
    words.pure(
        function("lasting")
            .param("duration", STRETCH)
            .optional("inner", ArgType::ANY)
            .doc("The profile that is `inner`, by default 1, from 0 up to `duration`, and otherwise 0.")
            .example("(map (lasting 2s) [-1 0 1 2])\n;=> [0 1 1 0]"),
        |heap, args| {
            construct(heap, args, "for", |heap, args| {
                made(heap, args, Profile::lasting(args.at(0).finite()?, inner(heap, args)?))
            })
        },
    );
    words.pure(
        function("delayed")
            .param("after", STRETCH)
            .optional("inner", ArgType::ANY)
            .doc("The profile that is 0 until `after`, and then `inner`, by default 1, from its start.")
            .example("(map (delayed 1s (ramp 2s)) [0 2 3])\n;=> [0 0.5 1]"),
        |heap, args| {
            construct(heap, args, "delay", |heap, args| {
                made(heap, args, Profile::delayed(args.at(0).finite()?, inner(heap, args)?))
            })
        },
    );
    words.pure(
        function("periodic")
            .param("period", STRETCH)
            .option(
                "shape",
                ArgType::ANY,
                "`:square`, the default, `:sine`, `:half-sine`, `:triangle` or `:saw`.",
            )
            .option(
                "duty",
                ArgType::RATIO,
                "The part of each cycle that the shape fills. By default as for `wave`.",
            )
            .option("phase", ArgType::RATIO, "The cycles already made at x = 0. By default none.")
            .doc("The profile that repeats a `wave`.")
            .example("(map (periodic 2s :duty 0.25) [0 0.5 2])\n;=> [1 0 1]"),
        |heap, args| construct(heap, args, "periodic", periodic),
    );
    words.pure(
        function("pulse")
            .param("period", STRETCH)
            .option("count", ArgType::RATIO, "How many times it fires. By default there is no end.")
            .doc("The profile that fires at 0 and after each `period`. Its value is 1 just there, and elsewhere 0.")
            .example("(pulses (pulse 1s :count 3) 0s 10s)\n;=> 3"),
        |heap, args| construct(heap, args, "pulse", pulse),
    );
    words.pure(
        function("curve")
            .param("keys", ArgType::ANY)
            .option("interp", ArgType::ANY, "`:step`, `:linear`, the default, or `:smooth`.")
            .option("loop", ArgType::TEST, "Whether it repeats from its first key to its last. By default it does not.")
            .doc("The profile through `[x value]` keys, in rising order of x. Outside them it has the end values.")
            .example("(map (curve [[0 0] [2 1]]) [-1 1 3])\n;=> [0 0.5 1]"),
        |heap, args| construct(heap, args, "curve", curve),
    );
    words.pure(
        function("ramp")
            .param("time", STRETCH)
            .doc("The profile that rises evenly from 0 at 0 to 1 at `time`, and stays there.")
            .example("(map (ramp 4s) [1 5])\n;=> [0.25 1]"),
        |heap, args| {
            construct(heap, args, "ramp", |heap, args| made(heap, args, Profile::ramp(args.at(0).finite()?)))
        },
    );
}
