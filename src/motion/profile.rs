//! Profiles: a strength as a function of one number, such as a time or an angle. A step uses the exact mean over its
//! range, or counts the pulses in it, so nothing is lost to aliasing however short a feature is.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::curve::{Curve, Interpolation, Keyframes};
use super::error::{ParameterError, Result, finite, fraction, not_negative, positive};
use super::name_in;
use super::wave::{StoredWave, Wave, repeating_mean};

/// A strength for each value of a number x, such as a time or an angle. The default is the constant 1.
///
/// Means and counts are in closed form, so a range costs the same however many cycles it spans, and its
/// parts add up however it is cut. A constructor refuses any number that is not finite.
///
/// ```
/// use jounce::{Profile, Wave};
///
/// let blink = Profile::periodic(0.5, Wave::Square, Some(0.25), 0.0)?;
/// let burst = Profile::delayed(1.0, Profile::lasting(2.0, blink)?)?;
/// assert_eq!(burst.value(1.5), 1.0);
/// assert_eq!(burst.mean(1.0, 3.0), 0.25);
/// assert!(burst.is_done(3.0));
/// # Ok::<(), jounce::ParameterError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Profile(Formula);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Formula {
    Const(f64),
    For {
        duration: f64,
        #[serde(default, with = "Profile")]
        inner: Arc<Profile>,
    },
    Delay {
        after: f64,
        #[serde(default, with = "Profile")]
        inner: Arc<Profile>,
    },
    Periodic {
        period: f64,
        #[serde(default, with = "StoredWave")]
        shape: Wave,
        duty: Option<f64>,
        #[serde(default)]
        phase: f64,
    },
    Pulse {
        period: f64,
        count: Option<u64>,
    },
    Curve(Curve),
    Ramp {
        time: f64,
    },
}

impl Default for Profile {
    fn default() -> Self {
        Self(Formula::Const(1.0))
    }
}

/// For `#[serde(with = "Profile")]`. Serde's traits would make the stored form a promise to hosts.
impl Profile {
    pub(crate) fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: From<Self>>(stored: D) -> Result<T, D::Error> {
        Self::checked(Formula::deserialize(stored)?).map(T::from).map_err(de::Error::custom)
    }

    fn checked(kind: Formula) -> Result<Self> {
        match kind {
            Formula::Const(value) => Self::constant(value),
            Formula::For { duration, inner } => Self::lasting(duration, Arc::unwrap_or_clone(inner)),
            Formula::Delay { after, inner } => Self::delayed(after, Arc::unwrap_or_clone(inner)),
            Formula::Periodic { period, shape, duty, phase } => Self::periodic(period, shape, duty, phase),
            Formula::Pulse { period, count } => Self::pulse(period, count),
            Formula::Ramp { time } => Self::ramp(time),
            Formula::Curve(_) => Ok(Self(kind)),
        }
    }
}

impl Profile {
    /// How many profiles may lie one inside another. It bounds every recursion here.
    pub(crate) const MAX_DEPTH: usize = 32;

    /// Always `value`.
    ///
    /// # Errors
    /// If the value is not finite.
    pub fn constant(value: f64) -> Result<Self, ParameterError> {
        Ok(Self(Formula::Const(finite("const", value)?)))
    }

    /// `inner` for 0 ≤ x < `duration`, and otherwise 0.
    ///
    /// # Errors
    /// If the duration is negative, or profiles would nest more than 32 deep.
    pub fn lasting(duration: f64, inner: Self) -> Result<Self, ParameterError> {
        Ok(Self(Formula::For { duration: not_negative("duration", duration)?, inner: inner.nested()? }))
    }

    /// 0 until `after`, and then `inner` from its start.
    ///
    /// # Errors
    /// If `after` is negative, or profiles would nest more than 32 deep.
    pub fn delayed(after: f64, inner: Self) -> Result<Self, ParameterError> {
        Ok(Self(Formula::Delay { after: not_negative("after", after)?, inner: inner.nested()? }))
    }

    /// A wave that is `phase` cycles on at x = 0. The `duty` is from 0 to 1; by default it is 0.5 for a
    /// square or a half sine, and 1 for a triangle or a saw.
    ///
    /// # Errors
    /// If the period is not positive, or the duty is out of its range.
    pub fn periodic(period: f64, shape: Wave, duty: Option<f64>, phase: f64) -> Result<Self, ParameterError> {
        let period = positive("period", period)?;
        let duty = Some(fraction("duty", duty_of(shape, duty))?);
        Ok(Self(Formula::Periodic { period, shape, duty, phase: finite("phase", phase)? }))
    }

    /// Fires at x = 0 and after each `period`, `count` times or for ever.
    ///
    /// # Errors
    /// If the period is not positive.
    pub fn pulse(period: f64, count: Option<u64>) -> Result<Self, ParameterError> {
        Ok(Self(Formula::Pulse { period: positive("period", period)?, count }))
    }

    /// A curve through `[x, value]` keys, in rising order of x. Outside them it holds the end values,
    /// or if `looping` repeats what lies between the first and the last.
    ///
    /// # Errors
    /// If there is no key, or only one to loop, or the keys are out of order.
    pub fn curve(keys: Vec<[f64; 2]>, interp: Interpolation, looping: bool) -> Result<Self, ParameterError> {
        Ok(Self(Formula::Curve(Keyframes { keys: keys.into(), interp, looping }.try_into()?)))
    }

    /// x/`time`, kept within 0 and 1.
    ///
    /// # Errors
    /// If the time is not positive.
    pub fn ramp(time: f64) -> Result<Self, ParameterError> {
        Ok(Self(Formula::Ramp { time: positive("time", time)? }))
    }

    /// This profile, and those inside it.
    fn layers(&self) -> impl Iterator<Item = &Formula> {
        std::iter::successors(Some(&self.0), |kind| match kind {
            Formula::For { inner, .. } | Formula::Delay { inner, .. } => Some(&inner.0),
            _ => None,
        })
    }

    fn nested(self) -> Result<Arc<Self>> {
        if self.layers().count() >= Self::MAX_DEPTH {
            let reason = format!("nests more than {} profiles", Self::MAX_DEPTH);
            return Err(ParameterError::new("inner", reason));
        }
        Ok(Arc::new(self))
    }

    /// The strength at `x`. A pulse is 1 just where it fires. It is NaN if `x` is, as is a wave at infinity.
    pub fn value(&self, x: f64) -> f64 {
        match self.0 {
            _ if x.is_nan() => x,
            Formula::Const(value) => value,
            Formula::For { duration, ref inner } if (0.0..duration).contains(&x) => inner.value(x),
            Formula::Delay { after, ref inner } if x >= after => inner.value(x - after),
            Formula::For { .. } | Formula::Delay { .. } => 0.0,
            Formula::Periodic { period, shape, duty, phase } => {
                shape.at(x / period + phase, duty_of(shape, duty))
            }
            Formula::Pulse { period, count } => {
                let nearest = (x / period).round();
                f64::from((x / period - nearest).abs() <= ROUNDING * nearest && nearest < max_count(count))
            }
            Formula::Curve(ref curve) => curve.value(x),
            Formula::Ramp { time } => (x / time).clamp(0.0, 1.0),
        }
    }

    /// The exact mean between `x0` and `x1`, in either order; the value, if they are equal.
    /// Pulses take no time, so their mean is 0.
    pub fn mean(&self, x0: f64, x1: f64) -> f64 {
        if x0 == x1 {
            return self.value(x0);
        }
        let (x0, x1) = if x0 < x1 { (x0, x1) } else { (x1, x0) };
        // What the part of the range within `start..end` adds to the mean, given the mean of that part.
        let share = |start: f64, end: f64, mean: &dyn Fn(f64, f64) -> f64| {
            let (from, to) = (x0.max(start), x1.min(end));
            if from < to { mean(from, to) * ((to - from) / (x1 - x0)) } else { 0.0 }
        };
        match self.0 {
            Formula::Const(value) => value,
            Formula::For { duration, ref inner } => share(0.0, duration, &|from, to| inner.mean(from, to)),
            Formula::Delay { after, ref inner } => {
                share(after, f64::INFINITY, &|from, to| inner.mean(from - after, to - after))
            }
            Formula::Periodic { period, shape, duty, phase } => {
                let area = |from, to| shape.area(from, to, duty_of(shape, duty));
                repeating_mean(x0 / period + phase, x1 / period + phase, area)
                    .unwrap_or_else(|| self.value(x0))
            }
            Formula::Pulse { .. } => 0.0,
            Formula::Curve(ref curve) => curve.mean(x0, x1),
            Formula::Ramp { time } => {
                share(0.0, time, &|from, to| from.midpoint(to) / time)
                    + share(time, f64::INFINITY, &|_, _| 1.0)
            }
        }
    }

    /// Whether it has ended by `x`.
    pub fn is_done(&self, x: f64) -> bool {
        match self.0 {
            Formula::For { duration, .. } => x >= duration,
            // Rounded as in `count_before`, so that it is never done before its last pulse is counted.
            Formula::Delay { after, ref inner } if inner.ends_with_a_pulse() => {
                x >= after && inner.is_done(just_before(x) - after)
            }
            Formula::Delay { after, ref inner } => x >= after && inner.is_done(x - after),
            Formula::Pulse { count, .. } => count.is_some_and(|count| self.count_before(x) >= count as f64),
            Formula::Curve(ref curve) => curve.is_done(x),
            Formula::Const(_) | Formula::Periodic { .. } | Formula::Ramp { .. } => false,
        }
    }

    fn ends_with_a_pulse(&self) -> bool {
        let delayed = self.layers().find(|kind| !matches!(kind, Formula::Delay { .. }));
        matches!(delayed, Some(Formula::Pulse { .. }))
    }

    /// Whether it is a pulse, perhaps delayed or cut short.
    pub(crate) fn is_pulsed(&self) -> bool {
        self.layers().any(|kind| matches!(kind, Formula::Pulse { .. }))
    }

    /// How often it fires in [`x0`, `x1`). However a range is cut up, each firing is counted once.
    pub fn pulses(&self, x0: f64, x1: f64) -> u64 {
        if self.is_pulsed() { self.rises(x0, x1) } else { 0 }
    }

    /// How often it turns positive in [`x0`, `x1`), counted as [`pulses`](Self::pulses) are.
    /// Each pulse is a rise, and a constant has none.
    pub(crate) fn rises(&self, x0: f64, x1: f64) -> u64 {
        (self.count_before(x1) - self.count_before(x0)) as u64
    }

    /// The cycles made by `x`, if it is periodic, pulsed or looping. A new one starts at each whole number.
    pub(crate) fn cycles(&self, x: f64) -> Option<f64> {
        match self.0 {
            Formula::For { duration, ref inner } => inner.cycles(x.clamp(0.0, duration)),
            Formula::Delay { after, ref inner } => inner.cycles((x - after).max(0.0)),
            Formula::Periodic { period, phase, .. } => Some(x / period + phase),
            Formula::Pulse { period, count } => Some((x / period).clamp(0.0, max_count(count))),
            Formula::Curve(ref curve) => curve.cycles(x),
            Formula::Const(_) | Formula::Ramp { .. } => None,
        }
    }

    /// As a script would make it.
    pub(crate) fn written(&self, number: fn(f64) -> String) -> String {
        match self.0 {
            Formula::Const(value) => format!("(const {})", number(value)),
            Formula::For { duration, ref inner } => {
                format!("(lasting {} {})", number(duration), inner.written(number))
            }
            Formula::Delay { after, ref inner } => {
                format!("(delayed {} {})", number(after), inner.written(number))
            }
            Formula::Periodic { period, shape, duty, phase } => {
                let [period, duty, phase] = [period, duty_of(shape, duty), phase].map(number);
                let shape = name_in(&Wave::NAMES, shape);
                format!("(periodic {period} :shape :{shape} :duty {duty} :phase {phase})")
            }
            Formula::Pulse { period, count: None } => format!("(pulse {})", number(period)),
            Formula::Pulse { period, count: Some(count) } => {
                format!("(pulse {} :count {count})", number(period))
            }
            Formula::Curve(ref curve) => curve.written(number),
            Formula::Ramp { time } => format!("(ramp {})", number(time)),
        }
    }

    /// Roughly the bytes that it keeps alive.
    pub(crate) fn bytes(&self) -> usize {
        let keys = |kind: &Formula| if let Formula::Curve(curve) = kind { curve.len() } else { 0 };
        self.layers().map(|kind| size_of::<Self>() + keys(kind) * size_of::<[f64; 4]>()).sum()
    }

    /// The rises before `x`, from an arbitrary origin. It never falls as `x` grows, and every count is a
    /// difference of two of its values, which is why counts add up.
    fn count_before(&self, x: f64) -> f64 {
        let x = just_before(x);
        match self.0 {
            Formula::Const(_) => 0.0,
            Formula::For { duration, ref inner } => inner.count_from_start(x.min(duration)),
            Formula::Delay { after, ref inner } => inner.count_from_start(x - after),
            Formula::Periodic { shape, duty, .. } if !shape.rises(duty_of(shape, duty)) => 0.0,
            Formula::Periodic { period, phase, .. } => (x / period + phase).ceil(),
            Formula::Pulse { period, count } => (x / period).ceil().clamp(0.0, max_count(count)),
            Formula::Curve(ref curve) => curve.rises_before(x),
            Formula::Ramp { .. } => f64::from(x > 0.0),
        }
    }

    /// The rises in [0, `x`) if it is switched on at 0, which is itself a rise if it is up already.
    fn count_from_start(&self, x: f64) -> f64 {
        if x <= 0.0 {
            return 0.0;
        }
        let (before, up) = match self.0 {
            Formula::Const(value) => (0.0, value > 0.0),
            Formula::Periodic { shape, duty, phase, .. } => {
                (self.count_before(0.0), shape.is_up_through(phase, duty_of(shape, duty)))
            }
            Formula::Curve(ref curve) => (self.count_before(0.0), curve.is_up_through(0.0)),
            Formula::For { .. } | Formula::Delay { .. } | Formula::Pulse { .. } | Formula::Ramp { .. } => {
                (0.0, false)
            }
        };
        self.count_before(x) - before + f64::from(up)
    }
}

/// The relative error that a few roundings may leave in a place.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// `x`, less its rounding. 2.1/0.3 comes to just over 7, yet the pulse at 7 × 0.3 is not before 2.1.
fn just_before(x: f64) -> f64 {
    x * (1.0 - ROUNDING.copysign(x))
}

fn duty_of(shape: Wave, duty: Option<f64>) -> f64 {
    duty.unwrap_or(shape.default_duty())
}

fn max_count(count: Option<u64>) -> f64 {
    count.map_or(f64::INFINITY, |count| count as f64)
}
