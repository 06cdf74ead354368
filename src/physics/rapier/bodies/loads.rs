//! The loads that scripts put on a body.
//!
//! A script is read once in a step, but an action's argument is a continuous law. Holding each reading through its
//! step would make it half a step late, and a scripted spring would gain energy. So a law goes on changing through
//! the step as it did in the last, and the next reading corrects the velocity for what that got wrong. This is
//! Beeman's method, whose trajectory is that of velocity Verlet.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::{Screw, fits};

/// A change is smooth if it is this near to its extrapolation, as a fraction of the largest recent change.
const SMOOTH: f64 = 0.5;
/// A new law that loses more than this fraction of its value in one step is too stiff to extrapolate.
const STIFF: f64 = 0.3;

/// A law is undersampled if it is a spring with (ωh)² above the first of these, or a damper with ch/m above the
/// second, for [`STIFF_STEPS`] steps in a row.
const TOO_STIFF: [f64; 2] = [0.16, 1.0];
const STIFF_STEPS: u32 = 8;

/// A load that changes linearly through an interval.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LoadRamp {
    pub mean: Screw,
    /// From the start of the interval to its end.
    pub change: Screw,
}

impl LoadRamp {
    pub fn plus(&self, other: &Self) -> Self {
        Self { mean: self.mean + other.mean, change: self.change + other.change }
    }

    /// Its value at a fraction of the interval, from 0 to 1.
    #[inline]
    pub fn at(&self, part: f64) -> Screw {
        self.mean + self.change * (part - 0.5)
    }
}

/// A load that acts for a part of a step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pulse {
    pub load: Screw,
    /// When it begins and ends, as fractions of the step.
    pub during: [f64; 2],
}

impl Pulse {
    /// Its impulse in an inner step, split between the start and the end so that the body also moves as far as it
    /// should. Times are fractions of the step.
    pub fn kicks(&self, start: f64, length: f64) -> [Screw; 2] {
        let [from, to] = self.during.map(|time| ((time - start) / length).clamp(0.0, 1.0));
        let (impulse, middle) = (self.load * ((to - from) * length), from.midpoint(to));
        [impulse * (1.0 - middle), impulse * middle]
    }

    pub fn mean(&self) -> Screw {
        self.load * (self.during[1] - self.during[0])
    }
}

/// What scripts do to a body in one step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StepLoad {
    pub ramp: LoadRamp,
    /// The mean load by which the last step's extrapolation fell short.
    owed: Screw,
    pub pulses: Screw,
}

impl StepLoad {
    /// The impulse at the step's start that corrects the last step's extrapolation.
    #[inline]
    pub fn correction(&self, dt: f64) -> Screw {
        self.owed * dt
    }

    /// What extrapolating and correcting add to the mean of the loads as they were read.
    pub fn excess(&self) -> Screw {
        self.ramp.change * 0.5 + self.owed
    }
}

/// Accumulates one body's loads for the coming step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LoadAccumulator {
    /// Those that act for only a part of it. They stay until it ends.
    pub pulses: Vec<Pulse>,
    /// The sum of all the others, as they were read.
    pub sum: Screw,
    /// Made when the body first gets a continuous force law.
    laws: Option<Box<Laws>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Laws {
    /// The sum and the count of the laws that acted through the last step, and of those that continue.
    last: (Screw, u32),
    continued: (Screw, u32),
    /// The same of those that begin.
    begun: (Screw, u32),
    force: Trend,
    torque: Trend,
    /// The stiffness that the force last showed, as a multiple of [`TOO_STIFF`], and for how many steps it has.
    stiffness: (f64, u32),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Trend {
    /// The latest first. Only the first `known` are valid.
    changes: [DVec3; 2],
    known: u8,
    /// The change that the last step assumed, if it assumed one.
    assumed: Option<DVec3>,
    /// If the latest change passed for smooth though none like it came before, the multiple of it that has been added
    /// to the load, and otherwise zero.
    unconfirmed: f64,
    was_rough: bool,
    /// Whether every change that it remembers is zero, so that one more would alter nothing.
    is_steady: bool,
}

impl LoadAccumulator {
    #[inline]
    pub fn add_law(&mut self, load: Screw, is_new: bool) {
        self.sum = self.sum + load;
        let laws = self.laws.get_or_insert_default();
        let (sum, count) = if is_new { &mut laws.begun } else { &mut laws.continued };
        (*sum, *count) = (*sum + load, *count + 1);
    }

    /// Returns `true` once, when the force has shown itself to be a spring or a damper that is too stiff for the
    /// step. `changes` are those of the body's position and velocity in the last step. Call it before [`Self::take`].
    #[inline]
    pub fn proves_too_stiff(&mut self, changes: [DVec3; 2], mass: f64, dt: f64) -> bool {
        let Some(laws) = self.laws.as_mut().filter(|laws| laws.stiffness.1 < STIFF_STEPS) else {
            return false;
        };
        let response = (laws.continued.0.linear - laws.last.0.linear) * (dt / mass);
        let of = |change: DVec3, limit: f64| {
            let (against, size) = (-response.dot(change), change.length_squared());
            let is_too_stiff =
                against > limit * size && against * against > 0.8 * size * response.length_squared();
            is_too_stiff.then(|| against / (limit * size))
        };
        let (last, steps) = laws.stiffness;
        laws.stiffness = match of(changes[0], TOO_STIFF[0] / dt).or_else(|| of(changes[1], TOO_STIFF[1])) {
            // Noise shows another stiffness in every step.
            Some(now) => (now, if (now - last).abs() < 0.2 * now { steps + 1 } else { 1 }),
            None => (0.0, 0),
        };
        laws.stiffness.1 == STIFF_STEPS
    }

    /// Consumes the accumulated loads, and writes their total in place, since it is large. Returns `false`, and
    /// writes none, if they exceed what the physics can take.
    #[inline]
    pub fn take(&mut self, total: &mut StepLoad) -> bool {
        let sum = std::mem::take(&mut self.sum);
        let pulses = self.pulses.iter().fold(Screw::default(), |sum, pulse| sum + pulse.mean());
        let is_bearable = |load: Screw| fits(load.linear) && fits(load.angular);
        if !(is_bearable(sum) && (self.pulses.is_empty() || is_bearable(pulses))) {
            (self.laws, self.pulses, *total) = Default::default();
            return false;
        }
        let (change, owed) = match &mut self.laws {
            Some(laws) => laws.follow(),
            None => Default::default(),
        };
        let ramp = LoadRamp { mean: sum + change * 0.5, change };
        *total = StepLoad { ramp, owed, pulses };
        true
    }
}

impl Laws {
    /// The change to assume through the coming step, and the mean load by which the last step fell short.
    #[inline]
    fn follow(&mut self) -> (Screw, Screw) {
        let (continued, begun) = (std::mem::take(&mut self.continued), std::mem::take(&mut self.begun));
        let last = std::mem::replace(&mut self.last, (continued.0 + begun.0, continued.1 + begun.1));
        // Once a law has ended, the sums no longer tell how the others changed.
        if continued.1 != last.1 || last.1 == 0 {
            (self.force, self.torque) = Default::default();
            return Default::default();
        }
        let force = self.force.follow(last.0.linear, continued.0.linear);
        let torque = self.torque.follow(last.0.angular, continued.0.angular);
        if begun.1 > 0 {
            self.force.restart();
            self.torque.restart();
        }
        (Screw { linear: force.0, angular: torque.0 }, Screw { linear: force.1, angular: torque.1 })
    }
}

impl Trend {
    fn restart(&mut self) {
        (self.known, self.is_steady) = (0, false);
    }

    /// Most laws have no torque, or a force that never changes, and so need no extrapolating of it.
    #[inline]
    fn follow(&mut self, before: DVec3, now: DVec3) -> (DVec3, DVec3) {
        if self.is_steady && now == before { Default::default() } else { self.extrapolate(before, now) }
    }

    /// A jump, as when a key is pressed, takes effect when it is read and is not extrapolated. Nor is noise, or a
    /// law that is too fast for the step.
    #[inline]
    fn extrapolate(&mut self, before: DVec3, now: DVec3) -> (DVec3, DVec3) {
        let mut change = now - before;
        let refund = self.retract_jump(change);
        let [last, earlier] = self.changes;
        let expected = if self.known < 2 { last } else { 2.0 * last - earlier };
        let is_smooth = if self.known == 0 || (self.known == 1 && last != DVec3::ZERO) {
            change.dot(before) >= -STIFF * before.length_squared()
        } else {
            let largest = change.length_squared().max(last.length_squared()).max(earlier.length_squared());
            change.distance_squared(expected) <= SMOOTH * SMOOTH * largest
        };
        // Through a single jump, whatever else was changing goes on as it was.
        let is_single_jump = !is_smooth && !self.was_rough && self.known == 2;
        if is_single_jump && expected.length_squared() < change.length_squared() {
            change = expected;
        }
        let is_unconfirmed = is_smooth && (self.known == 0 || !is_like(last, change));
        (self.changes, self.known, self.was_rough) = ([change, last], (self.known + 1).min(2), !is_smooth);
        self.is_steady = self.changes == [DVec3::ZERO; 2] && self.known == 2 && is_smooth;

        let assumed = std::mem::replace(&mut self.assumed, (is_smooth || is_single_jump).then_some(change));
        let (change, owed, added) = match (self.assumed, assumed) {
            (Some(change), Some(assumed)) => (change, (change - assumed) / 3.0, 5.0 / 6.0),
            (Some(change), None) => (change, change / 2.0, 1.0),
            (None, _) => Default::default(),
        };
        self.unconfirmed = if is_unconfirmed { added } else { 0.0 };
        (change, owed + refund)
    }

    /// A change with none like it before or after was a jump, which a new law cannot tell from a slope until the
    /// next reading. This forgets it, and gives the mean load that undoes its extrapolation.
    #[inline]
    fn retract_jump(&mut self, change: DVec3) -> DVec3 {
        let jump = self.changes[0];
        if self.unconfirmed == 0.0 || is_like(change, jump) {
            return DVec3::ZERO;
        }
        let is_slope = change.length_squared() < SMOOTH * SMOOTH * jump.length_squared();
        let slope = if is_slope { change } else { DVec3::ZERO };
        (self.changes[0], self.assumed) = (slope, Some(slope));
        (slope - jump) * self.unconfirmed
    }
}

/// Whether a change goes at least half as far in the direction of another.
#[inline]
fn is_like(change: DVec3, other: DVec3) -> bool {
    change.dot(other) >= SMOOTH * other.length_squared()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each number's digits in base 4 are a history: hold, ramp, jump, or hold while another law begins.
    #[test]
    fn skipping_a_steady_trend_changes_no_bit() {
        let bits = |(change, owed): (DVec3, DVec3)| [change, owed].map(|v| v.to_array().map(f64::to_bits));
        let mut skips = 0;
        for history in 0..1 << 16 {
            let (mut quick, mut plain, mut before) = (Trend::default(), Trend::default(), DVec3::X);
            for event in (0..8).map(|step| history >> (2 * step) & 3) {
                let now = before + [DVec3::ZERO, DVec3::splat(0.01), DVec3::NEG_X, DVec3::ZERO][event];
                skips += usize::from(quick.is_steady && now == before);
                assert_eq!(bits(quick.follow(before, now)), bits(plain.extrapolate(before, now)));
                if event == 3 {
                    quick.restart();
                    plain.restart();
                }
                before = now;
            }
        }
        assert!(skips > 0);
    }
}
