//! Implicit integration of the drag on a body's blades.
//!
//! A large blade on a light body would stop it in much less than a step, so an explicit force would overshoot and
//! diverge. The forces are therefore taken at the velocity with which the step will end (backward Euler).

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::Screw;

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
    fn force(&self, Screw { linear, angular }: Screw) -> DVec3 {
        -(self.resistance * (self.velocity + linear + angular.cross(self.arm)))
    }
}

/// What is remembered of a body from one step to the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Prediction {
    /// The velocities, about its centre of mass, that the plates alone would have left it with.
    twist: Screw,
    /// What all else had added in the step before.
    drift: Screw,
}

impl Prediction {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let parts = [self.twist.linear, self.twist.angular, self.drift.linear, self.drift.angular];
        parts.into_iter().flat_map(|part| part.to_array())
    }
}

/// The force on each of a body's plates. `response` takes a force and a torque to the change of `twist` that
/// they make in a step.
///
/// The step changes the twist by what the plates do, and by a drift from all else. Without the drift, a plate
/// that a joint or a steady load holds to its speed would give too little. It is taken from the last two steps,
/// as far as they agree, so that a single impact is not extrapolated.
pub(super) fn forces<'a>(
    plates: impl Iterator<Item = &'a Plate> + Clone,
    response: [DMat3; 2],
    twist: Screw,
    last: Option<Prediction>,
) -> (impl Fn(&Plate) -> DVec3, Prediction) {
    let drift = last.map_or(Screw::default(), |last| twist - last.twist);
    let mut steady = last.map_or(drift, |last| agreed(drift, last.drift));
    let mut own = change(plates.clone(), response, steady);
    // Drag must never add energy, whatever the prediction.
    if plates.clone().map(|plate| plate.force(own + steady).dot(plate.velocity)).sum::<f64>() > 0.0 {
        steady = Screw::default();
        own = change(plates, response, steady);
    }
    (move |plate: &Plate| plate.force(own + steady), Prediction { twist: twist + own, drift })
}

/// The change x that the plates make to the twist, beside a drift.
///
/// A plate's velocity changes by J·x, where J = [1 S] and S·ω = ω × arm. So the plates' wrench is w − R·x,
/// where w is that at x = 0, and R = ΣJᵀCJ. With the response W, x = W(w − R·x), or (1 + WR)·x = W·w.
/// That is solved in blocks of three: [a b; c d]·x = [p; q].
fn change<'a>(plates: impl Iterator<Item = &'a Plate>, [travel, turn]: [DMat3; 2], drift: Screw) -> Screw {
    let [mut a, mut b, mut c, mut d] = [DMat3::IDENTITY, DMat3::ZERO, DMat3::ZERO, DMat3::IDENTITY];
    let [mut p, mut q] = [DVec3::ZERO; 2];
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
    Screw { linear: inverse * (p - b * angular), angular }
}

/// The part of `latest` that `earlier` confirms.
fn agreed(latest: Screw, earlier: Screw) -> Screw {
    let part = |latest: DVec3, earlier: DVec3| {
        let direction = latest.normalize_or_zero();
        direction * earlier.dot(direction).min(latest.length()).max(0.0)
    };
    Screw { linear: part(latest.linear, earlier.linear), angular: part(latest.angular, earlier.angular) }
}
