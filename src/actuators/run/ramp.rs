//! A spin's angle and speed, in closed form from its last command.

use serde::{Deserialize, Serialize};

use crate::actuators::Spin;
use crate::physics::Shaft;
use crate::schedule::{Tick, seconds};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct SpeedRamp {
    /// When the goal was set, and how the shaft was then.
    pub since: Tick,
    pub start: Shaft,
    /// The speed that it is heading for.
    pub goal: f64,
}

impl SpeedRamp {
    /// Heads for another speed from a tick on.
    pub fn aim(&mut self, spin: &Spin, at: Tick, goal: f64) {
        if goal != self.goal {
            *self = Self { since: at, start: self.at(spin, at), goal };
        }
    }

    /// The speed changes evenly in each leg, so the angle gains the mean of its ends times the time.
    pub fn at(&self, spin: &Spin, at: Tick) -> Shaft {
        let (mut shaft, mut left) = (self.start, seconds(at.saturating_sub(self.since)));
        for (end, length) in self.legs(spin) {
            let time = left.min(length);
            let speed = if time == length { end } else { shaft.speed + (end - shaft.speed) * time / length };
            shaft = Shaft { angle: shaft.angle + time * (shaft.speed + speed) / 2.0, speed };
            if left < length {
                return shaft;
            }
            left -= length;
        }
        Shaft { angle: shaft.angle + left * self.goal, ..shaft }
    }

    /// The seconds that it takes to reach the goal.
    pub fn length(&self, spin: &Spin) -> f64 {
        self.legs(spin).iter().map(|(_, length)| length).sum()
    }

    /// Slowing down and then speeding up, each as the speed at its end and the time that it takes.
    fn legs(&self, spin: &Spin) -> [(f64, f64); 2] {
        let (from, to) = (self.start.speed, self.goal);
        let slowest = if from * to <= 0.0 { 0.0 } else { from.abs().min(to.abs()).copysign(to) };
        let time = |change: f64, ramp: f64| {
            if change == 0.0 { 0.0 } else { ramp * (change / spin.motor.speed).abs() }
        };
        [(slowest, time(from - slowest, spin.ramp_down)), (to, time(to - slowest, spin.ramp_up))]
    }
}
