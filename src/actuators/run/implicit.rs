//! Implicit integration of the drag on a body's blades.
//!
//! A large blade on a light body would stop it in much less than a step, so an explicit force would overshoot and
//! diverge. The forces are therefore taken at the velocity with which the step will end (backward Euler).

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// A linear part and an angular one, about the centre of mass.
type Twist = [DVec3; 2];

/// A plate whose force is −`resistance`·`velocity`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Plate {
    /// From the centre of mass.
    pub arm: DVec3,
    /// Through the fluid.
    pub velocity: DVec3,
    pub resistance: DMat3,
}

impl Plate {
    /// Its force, once the body's velocities have changed by this much.
    fn force(&self, [linear, angular]: Twist) -> DVec3 {
        -(self.resistance * (self.velocity + linear + angular.cross(self.arm)))
    }
}

/// What is remembered of a body from one step to the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Prediction {
    /// The velocities that the plates alone would have left it with.
    twist: Twist,
    /// What all else had added in the step before.
    drift: Twist,
}

impl Prediction {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.twist.iter().chain(&self.drift).flat_map(DVec3::to_array)
    }
}

/// The force on each of a body's plates. `response` takes a force and a torque to the change of `twist` that
/// they make in a step.
///
/// The step changes the twist by what the plates do, and by a drift from all else. Without the drift, a plate
/// that a joint or a steady load holds to its speed would give too little. It is taken from the last two steps,
/// as far as they agree, so that a blow is not expected to come again.
pub(super) fn forces<'a>(
    plates: impl Iterator<Item = &'a Plate> + Clone,
    response: [DMat3; 2],
    twist: Twist,
    last: Option<Prediction>,
) -> (impl Fn(&Plate) -> DVec3, Prediction) {
    let drift = last.map_or(Twist::default(), |last| [0, 1].map(|part| twist[part] - last.twist[part]));
    let mut steady = last.map_or(drift, |last| [0, 1].map(|part| agreed(drift[part], last.drift[part])));
    let mut own = change(plates.clone(), response, steady);
    // Drag must never add energy, whatever the prediction.
    if plates.clone().map(|plate| plate.force(sum(own, steady)).dot(plate.velocity)).sum::<f64>() > 0.0 {
        steady = Twist::default();
        own = change(plates, response, steady);
    }
    (move |plate: &Plate| plate.force(sum(own, steady)), Prediction { twist: sum(twist, own), drift })
}

/// The change x that the plates make to the twist, beside a drift.
///
/// A plate's velocity changes by J·x, where J = [1 S] and S·ω = ω × arm. So the plates' wrench is w − R·x,
/// where w is that at x = 0, and R = ΣJᵀCJ. With the response W, x = W(w − R·x), or (1 + WR)·x = W·w.
/// That is solved in blocks of three: [a b; c d]·x = [p; q].
fn change<'a>(plates: impl Iterator<Item = &'a Plate>, [travel, turn]: [DMat3; 2], drift: Twist) -> Twist {
    let [mut a, mut b, mut c, mut d] = [DMat3::IDENTITY, DMat3::ZERO, DMat3::ZERO, DMat3::IDENTITY];
    let [mut p, mut q] = Twist::default();
    for plate in plates {
        let [x, y, z] = DVec3::AXES.map(|axis| axis.cross(plate.arm));
        let swing = DMat3::from_cols(x, y, z);
        let (pushes, turns) = (travel * plate.resistance, turn * swing.transpose() * plate.resistance);
        (a, b, c, d) = (a + pushes, b + pushes * swing, c + turns, d + turns * swing);
        let force = plate.force(drift);
        (p, q) = (p + travel * force, q + turn * plate.arm.cross(force));
    }
    let inverse = a.inverse();
    let angular = (d - c * inverse * b).inverse() * (q - c * (inverse * p));
    [inverse * (p - b * angular), angular]
}

/// The part of `latest` that `earlier` confirms.
fn agreed(latest: DVec3, earlier: DVec3) -> DVec3 {
    let direction = latest.normalize_or_zero();
    direction * earlier.dot(direction).min(latest.length()).max(0.0)
}

fn sum(a: Twist, b: Twist) -> Twist {
    [a[0] + b[0], a[1] + b[1]]
}
