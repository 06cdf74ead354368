//! The shapes of one cycle, and the mean of anything that repeats.

use std::f64::consts::{PI, TAU};

use libm::sin;
use serde::{Deserialize, Serialize};

/// The shape of each cycle of a [periodic profile](super::Profile::periodic).
///
/// All but the sine are 0 after the first `duty` of a cycle. Below, w runs from 0 to 1 in that part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wave {
    /// 1.
    #[default]
    Square,
    /// One whole sine in each cycle, whatever the duty.
    Sine,
    /// sin πw.
    HalfSine,
    /// 1 − |2w − 1|.
    Triangle,
    /// w.
    Saw,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Wave", rename_all = "kebab-case")]
pub(super) enum StoredWave {
    Square,
    Sine,
    HalfSine,
    Triangle,
    Saw,
}

impl Wave {
    /// Each shape, by the name that scripts and JSON give it.
    pub(crate) const NAMES: [(&str, Self); 5] = [
        ("square", Self::Square),
        ("sine", Self::Sine),
        ("half-sine", Self::HalfSine),
        ("triangle", Self::Triangle),
        ("saw", Self::Saw),
    ];

    pub(crate) fn default_duty(self) -> f64 {
        match self {
            Self::Square | Self::HalfSine => 0.5,
            Self::Sine | Self::Triangle | Self::Saw => 1.0,
        }
    }

    /// The value after `u` cycles.
    pub(crate) fn at(self, u: f64, duty: f64) -> f64 {
        let u = split(u).1;
        let w = u / duty;
        match self {
            _ if u.is_nan() => u,
            Self::Sine => sin(TAU * u),
            _ if u >= duty => 0.0,
            Self::Square => 1.0,
            Self::HalfSine => sin(PI * w),
            Self::Triangle => 1.0 - (2.0 * w - 1.0).abs(),
            Self::Saw => w,
        }
    }

    /// The integral from `from` to `to`, in that order within one cycle.
    ///
    /// A difference of antiderivatives would cancel over a short range. So a straight piece is its
    /// length times its middle value, and a sine uses cos a − cos b = 2 sin((a + b)/2) sin((b − a)/2).
    pub(super) fn area(self, from: f64, to: f64, duty: f64) -> f64 {
        let arches = |a: f64, b: f64, width: f64| {
            2.0 * width / PI * sin(PI * (a.midpoint(b) / width)) * sin(PI * ((b - a) / width) / 2.0)
        };
        let straight = |a: f64, b: f64| if a < b { (b - a) * self.at(a.midpoint(b), duty) } else { 0.0 };
        let end = to.min(duty);
        match self {
            Self::Sine if to - from == 1.0 => 0.0,
            Self::Sine => arches(from, to, 0.5),
            _ if from >= end => 0.0,
            Self::Square => end - from,
            Self::HalfSine => arches(from, end, duty),
            Self::Triangle => straight(from, end.min(duty / 2.0)) + straight(from.max(duty / 2.0), end),
            Self::Saw => straight(from, end),
        }
    }

    /// Whether it rises from zero, which it then does as each cycle starts.
    pub(super) fn rises(self, duty: f64) -> bool {
        self == Self::Sine || (duty > 0.0 && (self, duty) != (Self::Square, 1.0))
    }

    /// Whether it is positive on both sides of `u` cycles, with no rise there.
    pub(super) fn is_up_through(self, u: f64, duty: f64) -> bool {
        let u = split(u).1;
        u < if self == Self::Sine { 0.5 } else { duty } && (u > 0.0 || !self.rises(duty))
    }
}

/// Whole cycles, and the part of one that is left, in [0, 1).
pub(super) fn split(u: f64) -> (f64, f64) {
    let whole = u.floor();
    // Just under zero, the difference rounds up to 1.
    (whole, (u - whole).clamp(0.0, 1.0_f64.next_down()))
}

/// The mean from `u0` up to `u1` cycles, given the `area` between two parts of one cycle.
/// There is none if rounding leaves no room between them.
pub(super) fn repeating_mean(u0: f64, u1: f64, area: impl Fn(f64, f64) -> f64) -> Option<f64> {
    let ((first, from), (last, to)) = (split(u0), split(u1));
    if first == last {
        return (from < to).then(|| area(from, to) / (to - from));
    }
    let between = last - first - 1.0;
    if !between.is_finite() {
        return Some(area(0.0, 1.0));
    }
    Some((area(from, 1.0) + between * area(0.0, 1.0) + area(0.0, to)) / ((1.0 - from) + between + to))
}
