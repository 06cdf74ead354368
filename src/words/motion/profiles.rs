//! Profiles, as values that can be called.
//!
//! A profile is a function of some x. No parameter here takes an angle: over an angle x counts cycles, so radians
//! would be silently wrong.

use std::any::Any;

use crate::actuators::read::Domain;
use crate::motion::{Interpolation, ParameterError, Profile, Wave};
use crate::words::actuators::check::check_extent_argument;
use crate::words::actuators::data_tree::profile_from_data;
use crate::words::prelude::*;

/// A profile, unless a parameter is out of range.
type Checked = Result<Profile, ParameterError>;

words! { constant, lasting, delayed, periodic, pulse, curve, ramp, profile, wave, is_done, pulses }

/// The profile that is always `c`, by default 1. Any profile can be called with a number x.
/// > ((const 0.5) 7) ;=> 0.5
#[word("const")]
fn constant(#[arg(or = 1.0)] c: Ratio) -> Checked {
    Profile::constant(c)
}

/// The profile that is `inner`, by default 1, from 0 up to `duration`, and otherwise 0.
/// > (map (lasting 2s) [-1 0 1 2]) ;=> [0 1 1 0]
#[word(retry = as_data("for"), check = Before(check_extent_argument))]
fn lasting(duration: ProfileLength, inner: Option<Profile>) -> Checked {
    Profile::lasting(duration, inner.unwrap_or_default())
}

/// The profile that is 0 until `after`, and then `inner`, by default 1, from its start.
/// > (map (delayed 1s (ramp 2s)) [0 2 3]) ;=> [0 0.5 1]
#[word(retry = as_data("delay"), check = Before(check_extent_argument))]
fn delayed(after: ProfileLength, inner: Option<Profile>) -> Checked {
    Profile::delayed(after, inner.unwrap_or_default())
}

/// The profile that repeats a `wave`.
/// > (map (periodic 2s :duty 0.25) [0 0.5 2]) ;=> [1 0 1]
#[word(retry = as_data("periodic"), check = Before(check_extent_argument))]
fn periodic(
    period: ProfileLength,
    /// `:square`, the default, `:sine`, `:half-sine`, `:triangle` or `:saw`.
    #[option(arg.choice(heap, &Wave::NAMES), or = Wave::default())]
    shape: Wave,
    /// The part of each cycle that the shape fills. By default as for `wave`.
    #[option]
    duty: Option<Ratio>,
    /// The cycles already made at x = 0. By default none.
    #[option(or = 0.0)]
    phase: Ratio,
) -> Checked {
    Profile::periodic(period, shape, duty, phase)
}

/// The profile that fires at 0 and after each `period`. Its value is 1 just there, and elsewhere 0.
/// > (pulses (pulse 1s :count 3) 0s 10s) ;=> 3
#[word(retry = as_data("pulse"), check = Before(check_extent_argument))]
fn pulse(
    period: ProfileLength,
    /// How many times it fires. By default there is no end.
    #[option(RATIO)]
    count: Option<usize>,
) -> Checked {
    Profile::pulse(period, count.map(|count| count as u64))
}

/// The profile through `[x value]` keys, in rising order of x. Outside them it has the end values.
/// > (map (curve [[0 0] [2 1]]) [-1 1 3]) ;=> [0 0.5 1]
#[word(retry = as_data("curve"), check = Before(check_extent_argument))]
fn curve(
    #[arg(curve_keys(heap, arg))] keys: Vec<[f64; 2]>,
    /// `:step`, `:linear`, the default, or `:smooth`.
    #[option(arg.choice(heap, &Interpolation::NAMES), or = Interpolation::default())]
    interp: Interpolation,
    /// Whether it repeats from its first key to its last. By default it does not.
    #[option(test, or = false)]
    r#loop: bool,
) -> Checked {
    Profile::curve(keys, interp, r#loop)
}

fn curve_keys(heap: &Heap, arg: Arg) -> Result<Vec<[f64; 2]>> {
    let expected = "keys such as `[[0 0] [1 0.5]]`, each of two numbers";
    each(heap, arg, expected, |key| pair(heap, key, expected))
}

/// The profile that rises evenly from 0 at 0 to 1 at `time`, and stays there.
/// > (map (ramp 4s) [1 5]) ;=> [0.25 1]
#[word(retry = as_data("ramp"), check = Before(check_extent_argument))]
fn ramp(time: ProfileLength) -> Checked {
    Profile::ramp(time)
}

/// Tries a failed call to a constructor again as the data `{form {…}}`, whose fields are named as its arguments
/// are. That is how a quantity in quotes is read. An angle has no length until an actuator reads it, so with one
/// the data itself is the result.
fn as_data(form: &str) -> impl Fn(&mut Heap, &Args, Fault) -> Result<Value> {
    move |heap, call, fault| {
        let (true, Some((_, first))) = (fault.can_be_caught(), call.given_params().next()) else {
            return Err(fault);
        };
        let given = call.given_params().chain(call.given_options());
        let fields = heap.record(&given.map(|(name, arg)| (name, arg.value)).collect::<Vec<_>>());
        let data = first.part(heap.record(&[(form, fields)]));
        match (profile_from_data(heap, data, Domain::Open), profile_from_data(heap, data, Domain::Any)) {
            (Ok(profile), _) => profile.finish(heap, call),
            (_, Ok(_)) => Ok(data.value),
            (_, Err(in_data)) if matches!(first.value, Value::Str(_)) => Err(in_data),
            _ => Err(fault),
        }
    }
}

/// The profile that `data` describes, in the form that JSON has. A profile is itself.
/// > ((profile {:for {:duration 1s :inner {:const 0.5}}}) 0.2s) ;=> 0.5
#[word]
fn profile(data: Profile) -> Profile {
    data
}

/// A wave's value after `u` cycles. `:sine` is sin 2πu. The others fill the first `duty` of each cycle and are then
/// 0: `:square` and `:half-sine` by default half of it, `:triangle` and `:saw` all.
/// > (wave :saw 0.25 0.5) ;=> 0.5
#[word(gives = Number)]
fn wave(
    #[arg(arg.choice(heap, &Wave::NAMES))] shape: Wave,
    u: Ratio,
    duty: Option<Ratio>,
) -> Result<f64, ParameterError> {
    Ok(Profile::periodic(1.0, shape, duty, 0.0)?.value(u))
}

/// Whether a profile has ended by `x`.
/// > (profile-done? (lasting 2s) 3s) ;=> true
#[word("profile-done?")]
fn is_done(p: Profile, x: Finite) -> bool {
    p.is_done(x)
}

/// How often a pulse profile fires from `x0` up to, but not at, `x1`. However a range is cut up, each firing is
/// counted once.
/// > (pulses (pulse 0.25s) 0s 1s) ;=> 4
#[word(gives = Number)]
fn pulses(p: Profile, x0: Finite, x1: Finite) -> f64 {
    p.pulses(x0, x1) as f64
}

/// A profile, or its data form.
impl FromArg<'_> for Profile {
    fn from_arg(heap: &Heap, arg: Arg) -> Result<Self> {
        heap.downcast(arg.value).cloned().map_or_else(|| profile_from_data(heap, arg, Domain::Open), Ok)
    }
}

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
