//! A profile that interpolates keyframes. The integral up to each key is precomputed, so the mean over any range
//! takes two binary searches.

use std::sync::Arc;

use libm::{asin, sin};
use serde::{Deserialize, Serialize};

use super::error::{ParameterError, Result, finite};
use super::name_in;
use super::wave::{repeating_mean, split};

/// How a [curve](super::Profile::curve) goes from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds each key's value until the next key.
    Step,
    /// In a straight line.
    #[default]
    Linear,
    /// By the smoothstep 3w² − 2w³, which is flat at each key.
    Smooth,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Interpolation", rename_all = "kebab-case")]
enum StoredInterpolation {
    Step,
    Linear,
    Smooth,
}

impl Interpolation {
    /// Each one, by the name that scripts and JSON give it.
    pub(crate) const NAMES: [(&str, Self); 3] =
        [("step", Self::Step), ("linear", Self::Linear), ("smooth", Self::Smooth)];

    /// The value at `x`, between two keys.
    fn between(self, [x0, v0]: [f64; 2], [x1, v1]: [f64; 2], x: f64) -> f64 {
        let w = (x - x0) / (x1 - x0);
        match self {
            Self::Step => v0,
            Self::Linear => v0 + (v1 - v0) * w,
            Self::Smooth => v0 + (v1 - v0) * w * w * (3.0 - 2.0 * w),
        }
    }

    /// The integral from `from` to `to`, between two keys. Simpson's rule is exact up to cubics.
    fn area(self, left: [f64; 2], right: [f64; 2], from: f64, to: f64) -> f64 {
        let at = |x| self.between(left, right, x);
        let middle = at(from.midpoint(to));
        (to - from) * (middle + ((at(from) - middle) + (at(to) - middle)) / 6.0)
    }

    /// Where it leaves zero, between a key that is not positive and one that is.
    fn crossing(self, [x0, v0]: [f64; 2], [x1, v1]: [f64; 2]) -> f64 {
        let level = v0 / (v0 - v1);
        match self {
            Self::Step => x1,
            _ if v0 == 0.0 => x0,
            Self::Linear => x0 + (x1 - x0) * level,
            // With w = ½ − sin θ, the smoothstep is (1 − sin 3θ)/2.
            Self::Smooth => x0 + (x1 - x0) * (0.5 - sin(asin(1.0 - 2.0 * level) / 3.0)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Keyframes", into = "Keyframes")]
pub(super) struct Curve {
    frames: Keyframes,
    /// The integral from the first key to each key.
    areas: Arc<[f64]>,
    /// Its rising edges, in order, in one pass through the keys.
    rises: Arc<[f64]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keyframes {
    pub keys: Arc<[[f64; 2]]>,
    #[serde(default, with = "StoredInterpolation")]
    pub interp: Interpolation,
    #[serde(default, rename = "loop")]
    pub looping: bool,
}

impl From<Curve> for Keyframes {
    fn from(curve: Curve) -> Self {
        curve.frames
    }
}

impl TryFrom<Keyframes> for Curve {
    type Error = ParameterError;

    fn try_from(frames: Keyframes) -> Result<Self> {
        let Keyframes { ref keys, interp, looping } = frames;
        let refuse = |reason: &str| Err(ParameterError::new("keys", reason));
        match keys.len() {
            0 => return refuse("must hold at least one key"),
            1 if looping => return refuse("must hold at least two keys to loop"),
            _ => {}
        }
        keys.as_flattened().iter().try_for_each(|&number| finite("keys", number).map(drop))?;

        let (mut area, mut areas, mut rises) = (0.0, vec![0.0], Vec::new());
        // A stepped loop starts again just as it reaches its last key, so it never has that value.
        let seen = keys.len() - usize::from(looping && interp == Interpolation::Step);
        if looping && keys[seen - 1][1] <= 0.0 && keys[0][1] > 0.0 {
            rises.push(keys[0][0]);
        }
        for (index, &[left, right]) in keys.array_windows().enumerate() {
            if right[0] <= left[0] {
                let reason = format!("must be in rising order of x, but {} follows {}", right[0], left[0]);
                return refuse(&reason);
            }
            area += interp.area(left, right, left[0], right[0]);
            areas.push(area);
            if index + 1 < seen && left[1] <= 0.0 && right[1] > 0.0 {
                rises.push(interp.crossing(left, right));
            }
        }
        if !area.is_finite() || !(keys[keys.len() - 1][0] - keys[0][0]).is_finite() {
            return refuse("are too large to compute with");
        }
        Ok(Self { frames, areas: areas.into(), rises: rises.into() })
    }
}

impl Curve {
    pub fn len(&self) -> usize {
        self.frames.keys.len()
    }

    pub fn written(&self, number: fn(f64) -> String) -> String {
        let Keyframes { ref keys, interp, looping } = self.frames;
        let keys: Vec<_> = keys.iter().map(|key| format!("[{}]", key.map(number).join(" "))).collect();
        let interp = name_in(&Interpolation::NAMES, interp);
        format!("(curve [{}] :interp :{interp} :loop {looping})", keys.join(" "))
    }

    fn first(&self) -> [f64; 2] {
        self.frames.keys[0]
    }

    fn last(&self) -> [f64; 2] {
        self.frames.keys[self.len() - 1]
    }

    fn span(&self) -> f64 {
        self.last()[0] - self.first()[0]
    }

    pub fn cycles(&self, x: f64) -> Option<f64> {
        self.frames.looping.then(|| (x - self.first()[0]) / self.span())
    }

    /// The whole loops before `x`, and the x within the keys that it wraps to.
    fn unwind(&self, x: f64) -> (f64, f64) {
        match self.cycles(x).map(split) {
            None | Some((0.0, _)) => (0.0, x),
            Some((loops, part)) => (loops, self.place(part).min(self.last()[0].next_down())),
        }
    }

    fn place(&self, part: f64) -> f64 {
        self.first()[0] + part * self.span()
    }

    /// How many keys are at or before `x`.
    fn passed(&self, x: f64) -> usize {
        self.frames.keys.partition_point(|key| key[0] <= x)
    }

    pub fn value(&self, x: f64) -> f64 {
        let (x, Keyframes { keys, interp, .. }) = (self.unwind(x).1, &self.frames);
        match self.passed(x) {
            0 => self.first()[1],
            passed if passed == keys.len() => self.last()[1],
            passed => interp.between(keys[passed - 1], keys[passed], x),
        }
    }

    pub fn is_done(&self, x: f64) -> bool {
        !self.frames.looping && x > self.last()[0]
    }

    /// The mean from `x0` up to `x1`.
    pub fn mean(&self, x0: f64, x1: f64) -> f64 {
        let Some((u0, u1)) = self.cycles(x0).zip(self.cycles(x1)) else {
            return self.area(x0, x1) / (x1 - x0);
        };
        let area = |from: f64, to: f64| {
            // `place` rounds, so the mean is taken over the range that it gives.
            let (x0, x1) = (self.place(from), self.place(to));
            (to - from) * if x0 < x1 { self.area(x0, x1) / (x1 - x0) } else { self.value(x0) }
        };
        repeating_mean(u0, u1, area).unwrap_or_else(|| self.value(x0))
    }

    /// The integral from `x0` up to `x1`, as if it did not loop.
    fn area(&self, x0: f64, x1: f64) -> f64 {
        let Keyframes { keys, interp, .. } = &self.frames;
        let piece = |passed, from: f64, to: f64| match passed {
            0 => (to - from) * self.first()[1],
            _ if passed == keys.len() => (to - from) * self.last()[1],
            _ => interp.area(keys[passed - 1], keys[passed], from, to),
        };
        let (first, last) = (self.passed(x0), self.passed(x1));
        if first >= last {
            return piece(first, x0, x1);
        }
        let whole = self.areas[last - 1] - self.areas[first];
        piece(first, x0, keys[first][0]) + whole + piece(last, keys[last - 1][0], x1)
    }

    /// The rises before `x`, counted from the first key.
    pub fn rises_before(&self, x: f64) -> f64 {
        let (loops, x) = self.unwind(x);
        loops * self.rises.len() as f64 + self.rises.partition_point(|&rise| rise < x) as f64
    }

    /// Whether it is positive on both sides of `x`, with no rise there.
    pub fn is_up_through(&self, x: f64) -> bool {
        let place = self.unwind(x).1;
        let next = self.rises.partition_point(|&rise| rise < place);
        self.value(x) > 0.0 && self.rises.get(next) != Some(&place)
    }
}
