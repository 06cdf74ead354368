//! Blends the motors and servos on one shaft into one velocity set-point. A servo is a position controller whose
//! output is a speed, with feed-forward from its goal's motion. Jounce's own world and a host's both use this, so
//! they drive shafts alike.

use serde::{Deserialize, Serialize};

use super::{Approach, Axis, Load, MAX_LOAD};

/// A servo closes its error at this rate, in 1/s.
const SERVO_RATE: f64 = 20.0;
/// The fraction of its maximum effort that a servo counts on for braking; the rest is for gravity and the like.
const BRAKING: f64 = 0.5;

/// What a shaft is to do in one step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SetPoint {
    pub speed: f64,
    pub gain: f64,
    pub max_effort: f64,
    /// By how much the final speed of a servo's spring exceeds its mean speed over the step.
    lead: f64,
    /// How the newest servo's goal has moved.
    goal: Option<GoalHistory>,
    /// Where the spring of the newest servo with gains is slack.
    pub rest: Option<f64>,
}

/// A servo's last goal, and its changes in the last three steps, the latest first.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct GoalHistory {
    goal: f64,
    changes: [f64; 3],
}

/// The minmod limiter: the lesser in size of two numbers that have one sign, and otherwise zero.
fn minmod(a: f64, b: f64) -> f64 {
    if a * b <= 0.0 {
        0.0
    } else if a.abs() < b.abs() {
        a
    } else {
        b
    }
}

impl GoalHistory {
    fn then(last: Option<Self>, goal: f64) -> Self {
        let changes = last.map(|last| [goal - last.goal, last.changes[0], last.changes[1]]);
        Self { goal, changes: changes.unwrap_or_default() }
    }
}

/// How far a goal will move in the coming step, from its last three moves, the latest first. Only what two steps agree
/// on counts, so a jump does not.
pub(super) fn coming_change([last, before, earlier]: [f64; 3]) -> f64 {
    let growth = minmod(last - before, before - earlier);
    minmod(last, before + growth) + growth
}

/// `speed`, or if that is less, the greatest from which a shaft can stop within `error`: v² = 2·a·d.
fn stoppable(speed: f64, error: f64, max_effort: f64, inertia: impl Fn() -> Option<f64>) -> f64 {
    let most = max_effort
        .is_finite()
        .then(inertia)
        .flatten()
        .map_or(f64::INFINITY, |inertia| (2.0 * BRAKING * max_effort / inertia * error.abs()).sqrt());
    speed.signum() * speed.abs().min(most)
}

/// The speed at which a plain servo closes its error.
pub(super) fn closing_speed(error: f64, max_effort: f64, inertia: impl Fn() -> Option<f64>, dt: f64) -> f64 {
    stoppable(approach_speeds(None, error, 0.0, dt).0, error, max_effort, inertia)
}

impl SetPoint {
    /// The newest load holds for its share of the step, and each older one for what is left.
    ///
    /// `inertia` is `None` for a shaft that nothing resists. `speed` is the shaft's, and `last` the set-point of the
    /// step before.
    pub fn blend(
        loads: impl DoubleEndedIterator<Item = (Load, f64)>,
        angle: impl Fn(Axis) -> f64,
        inertia: impl Fn() -> Option<f64>,
        speed: f64,
        last: Option<&Self>,
        dt: f64,
    ) -> Self {
        let speed = speed + last.map_or(0.0, |last| last.lead);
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
                    // Feed-forward: it moves with its goal, and closes its error on top of that.
                    let mut following = 0.0;
                    if set.goal.is_none() {
                        let history = GoalHistory::then(last.and_then(|last| last.goal), goal);
                        following = coming_change(set.goal.insert(history).changes) / dt;
                    }
                    let (free, end) = approach_speeds(approach, error, speed - following, dt);
                    let speed = (following + stoppable(free, error, max_effort, &inertia))
                        .clamp(-max_speed, max_speed);
                    set.lead += if speed == following + free { share * (end - free) } else { 0.0 };
                    (speed, f64::INFINITY, max_effort)
                }
                Load::Pd { axis, goal, stiffness, damping, max_speed, max_effort } => {
                    let from = last.and_then(|last| last.rest).unwrap_or_else(|| angle(axis));
                    let rest = goal.max(from - max_speed * dt).min(from + max_speed * dt);
                    set.rest.get_or_insert(rest);
                    // By backward Euler, k(e − v·dt) − c·v is the effort of a damper about another speed.
                    let gain = damping + stiffness * dt;
                    (stiffness * (rest - angle(axis)) / gain.max(1e-12), gain, max_effort)
                }
                Load::Wrench { .. } | Load::JointEffort { .. } | Load::Law { .. } => continue,
            };
            set.speed += share * speed;
            set.gain += share * gain;
            set.max_effort += share * max_effort;
            left -= share;
        }
        Self { speed: (set.speed / (1.0 - left).max(1e-12)).clamp(-MAX_LOAD, MAX_LOAD), ..set }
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
