//! Takes back the energy that tumbling bodies gain by colliding.
//!
//! A contact has one lever and one inertia for its whole step, which a thin body soon turns away from. The error
//! is spin, and more spin makes a greater error, so that a box of bouncy rods would explode.

use glam::DVec3;

use super::RapierWorld;
use super::groups::{Group, gather, ties};
use crate::physics::BodyId;

/// A body that turns by fewer radians than this in a step is near enough to its levers.
const TUMBLE: f32 = 0.05;
/// A gain of less than this part may be true, since the work of a step is known only roughly.
const DOUBT: f64 = 0.02;

/// A body's kinetic energy in travel and in spin.
#[derive(Clone, Copy)]
struct Energy {
    travel: f64,
    spin: f64,
}

impl RapierWorld {
    /// Call when the step's bounces are finished.
    pub(super) fn take_back_surplus(&mut self) {
        let (mut found, mut all_ties) = (Group::default(), None);
        let touching = self.touches.keys().flat_map(|&(one, two)| [one, two]);
        let tumblers: Vec<_> = touching.filter(|&body| self.tumbles(body)).collect();
        for body in tumblers {
            let first = found.len();
            if found.insert(self.motion(body).handle) {
                let world = &self.engine.world;
                // A kinematic body that stands still now may have moved in the step.
                let ties = all_ties.get_or_insert_with(|| ties(world));
                gather(world, ties, &mut found, first, |rigid| !rigid.is_fixed());
                let group: Option<Vec<_>> =
                    found[first..].iter().map(|&handle| self.body_of(handle)).collect();
                self.settle_energy(&group.unwrap_or_default());
            }
        }
    }

    fn tumbles(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        motion.is_loose()
            && motion.stride.iter().any(|pace| pace.spin.length() * self.dt as f32 > TUMBLE)
            && self.rigid(body).gyroscopic_forces_enabled()
    }

    /// Whether only loads work on it. The work of motors, springs, broken joints and kinematic bodies is unknown.
    fn is_passive(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        let mut joints = self.engine.world.impulse_joints.attached_joints(motion.handle);
        motion.is_dynamic()
            && motion.let_go_at != Some(self.steps)
            && self.rigid(body).locked_axes() == self.own_locks(body)
            && joints.all(|(.., joint)| joint.data.motor_axes.is_empty())
    }

    /// A surplus comes first out of the spin that loose bodies have gained, and then out of all their motion.
    fn settle_energy(&mut self, group: &[BodyId]) {
        if !group.iter().all(|&body| self.is_passive(body)) {
            return;
        }
        let total =
            |end| group.iter().map(|&body| self.energy_at(body, end)).map(|e| e.travel + e.spin).sum();
        let [before, after]: [f64; 2] = [0, 1].map(total);
        let allowed = before + group.iter().map(|&body| self.most_work_on(body)).sum::<f64>();
        if !after.is_finite() || !allowed.is_finite() || after <= allowed * (1.0 + DOUBT) {
            return;
        }
        let loose: Vec<_> = group.iter().copied().filter(|&body| self.motion(body).is_loose()).collect();
        let sum = |of: &dyn Fn(BodyId) -> f64| loose.iter().map(|&body| of(body)).sum::<f64>();
        let [spun, spin] = [0, 1].map(|end| sum(&|body| self.energy_at(body, end).spin));
        let from_spin = (spin - spun).clamp(0.0, after - allowed);
        let drift = self.drift_of(&loose);
        let travel =
            sum(&|body| self.mass_of(body) * self.stride_of(body)[1].0.distance_squared(drift) / 2.0);
        let common = speed_left(spin - from_spin + travel, after - allowed - from_spin);
        let of_spin = speed_left(spin, from_spin) * common;
        for body in loose {
            let (velocity, spin) = self.stride_of(body)[1];
            self.amend_step(body, (drift.lerp(velocity, common), spin * of_spin));
        }
    }

    /// As the step began (0) or ended (1).
    fn energy_at(&self, body: BodyId, end: usize) -> Energy {
        let (motion, (velocity, spin)) = (self.motion(body), self.stride_of(body)[end]);
        let since = (motion.rotation * motion.stride[end].rotation.conjugate()).as_dquat();
        let travel = self.mass_of(body) * velocity.length_squared() / 2.0;
        Energy { travel, spin: self.moment_about(body, since * spin) / 2.0 }
    }

    /// The most that gravity and loads can have done in the step.
    fn most_work_on(&self, body: BodyId) -> f64 {
        let (rigid, [before, after]) = (self.rigid(body), self.stride_of(body));
        let weight = self.gravity * self.settings(body).gravity_scale * self.mass_of(body);
        let (force, torque) = (weight + rigid.user_force().as_dvec3(), rigid.user_torque().as_dvec3());
        let power = force.length() * before.0.length().max(after.0.length())
            + torque.length() * before.1.length().max(after.1.length());
        power * self.dt
    }

    /// The velocity that bodies share, which must stay for their momentum to. One alone has hit something held.
    fn drift_of(&self, bodies: &[BodyId]) -> DVec3 {
        if bodies.len() < 2 {
            return DVec3::ZERO;
        }
        let momentum: DVec3 = bodies.iter().map(|&body| self.stride_of(body)[1].0 * self.mass_of(body)).sum();
        momentum / bodies.iter().map(|&body| self.mass_of(body)).sum::<f64>()
    }
}

/// The part of its speed that a motion keeps when this much of its energy is taken.
fn speed_left(energy: f64, taken: f64) -> f64 {
    if energy > 0.0 { (1.0 - taken / energy).clamp(0.0, 1.0).sqrt() } else { 1.0 }
}
