//! How the motors and servos on one shaft become one speed to hold.

use serde::{Deserialize, Serialize};

use super::{Approach, Axis, LARGEST, Load};

/// A servo closes its error at this rate, in 1/s.
const SERVO_RATE: f64 = 20.0;
/// The part of its strength that a servo counts on for braking; the rest is for gravity and the like.
const BRAKING: f64 = 0.5;

/// What a shaft is to do in one step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SetPoint {
    pub speed: f64,
    pub gain: f64,
    pub max_effort: f64,
    /// What the speed of a servo's spring at the end of the step exceeds its mean speed by.
    pub lead: f64,
}

impl SetPoint {
    /// The newest load holds for its share of the step, and each older one for what is left.
    ///
    /// `inertia` is `None` for a shaft that nothing resists. `speed` is the shaft's, with the last step's lead.
    pub fn blend(
        loads: impl DoubleEndedIterator<Item = (Load, f64)>,
        angle: impl Fn(Axis) -> f64,
        inertia: impl Fn() -> Option<f64>,
        speed: f64,
        dt: f64,
    ) -> Self {
        let (mut set, mut left) = (Self::default(), 1.0);
        for (load, share) in loads.rev() {
            let share = share.min(left);
            if share < 1e-12 {
                continue;
            }
            let (speed, gain, max_effort) = match load {
                Load::Motor { speed, gain, max_effort, .. } => (speed, gain, max_effort),
                Load::Servo { axis, goal, max_speed, max_effort, approach } => {
                    let error = goal - angle(axis);
                    let (free, end) = approach_speeds(approach, error, speed, dt);
                    // The greatest speed from which it can stop in time: v² = 2·a·d.
                    let stoppable =
                        max_effort.is_finite().then(&inertia).flatten().map_or(f64::INFINITY, |inertia| {
                            (2.0 * BRAKING * max_effort / inertia * error.abs()).sqrt()
                        });
                    let speed = free.signum() * free.abs().min(max_speed).min(stoppable);
                    set.lead += if speed == free { share * (end - free) } else { 0.0 };
                    (speed, f64::INFINITY, max_effort)
                }
                Load::Wrench { .. } | Load::JointEffort { .. } => continue,
            };
            set.speed += share * speed;
            set.gain += share * gain;
            set.max_effort += share * max_effort;
            left -= share;
        }
        Self { speed: (set.speed / (1.0 - left).max(1e-12)).clamp(-LARGEST, LARGEST), ..set }
    }

    /// Whether it has any strength. Solvers take a gain of zero for an infinite one.
    pub fn is_engaged(&self) -> bool {
        self.gain > 1e-12 && self.max_effort > 0.0
    }
}

/// The mean and the final speed of a shaft that is `error` short of its goal, over a step of `dt`.
fn approach_speeds(approach: Option<Approach>, error: f64, speed: f64, dt: f64) -> (f64, f64) {
    const PIECES: u32 = 16;
    let Some(Approach { omega, ratio }) = approach else {
        let mean = -error * libm::expm1(-SERVO_RATE * dt) / dt;
        return (mean, mean);
    };
    // The midpoint rule on e′ = −v, v′ = ω²e − 2ζωv, which keeps an undamped spring's energy:
    // the mean speed m over a piece h solves m = v + (h/2)(ω²(e − hm/2) − 2ζωm).
    let (omega, ratio, h) = (f64::from(omega), f64::from(ratio), dt / f64::from(PIECES));
    let (mut left, mut speed) = (error, speed);
    for _ in 0..PIECES {
        let mean = (speed + h / 2.0 * omega * omega * left) / (1.0 + h * omega * (ratio + h * omega / 4.0));
        left -= h * mean;
        speed = 2.0 * mean - speed;
    }
    ((error - left) / dt, speed)
}
