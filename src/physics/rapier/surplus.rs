//! Takes back the energy that tumbling bodies gain by colliding.
//!
//! A contact has one lever and one inertia for its whole step, which a thin body soon turns away from. The error
//! is spin, and more spin makes a greater error, so that a box of bouncy rods would explode.

use super::RapierWorld;
use super::carriers::{Group, gather, ties};
use crate::physics::BodyId;

/// A body that turns by fewer radians than this in a step is near enough to its levers.
const TUMBLE: f32 = 0.05;
/// A gain of less than this part may be true, since the work of a step is known only roughly.
const DOUBT: f64 = 0.02;

/// The kinetic energy of bodies that have touched each other in a step.
#[derive(Default)]
struct Account {
    /// What they began with, and the most that gravity and loads can have added.
    allowed: f64,
    /// What they end with: in the spin of loose bodies, and in all other motion.
    of_spin: f64,
    other: f64,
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
                gather(world, all_ties.get_or_insert_with(|| ties(world)), &mut found, first);
                let group: Option<Vec<_>> =
                    found[first..].iter().map(|&handle| self.body_of(handle)).collect();
                self.slow_spins(&group.unwrap_or_default());
            }
        }
    }

    fn tumbles(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        motion.is_loose()
            && motion.stride.iter().any(|pace| pace.spin.length() * self.dt as f32 > TUMBLE)
            && self.rigid(body).gyroscopic_forces_enabled()
    }

    /// Whether only loads work on it. What motors, joints' springs and kinematic bodies do is not known here.
    fn is_passive(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        let mut joints = self.engine.world.impulse_joints.attached_joints(motion.handle);
        motion.is_dynamic()
            && self.rigid(body).locked_axes() == self.own_locks(body)
            && joints.all(|(.., joint)| joint.data.motor_axes.is_empty())
    }

    fn slow_spins(&mut self, group: &[BodyId]) {
        if !group.iter().all(|&body| self.is_passive(body)) {
            return;
        }
        let Account { allowed, other, of_spin } = self.account_of(group);
        if of_spin > 0.0 && other + of_spin > allowed * (1.0 + DOUBT) {
            let part = ((allowed - other).max(0.0) / of_spin).sqrt();
            for &body in group {
                let (velocity, spin) = self.stride_of(body)[1];
                if self.motion(body).is_loose() {
                    self.amend_step(body, (velocity, spin * part));
                }
            }
        }
    }

    fn account_of(&self, group: &[BodyId]) -> Account {
        let mut account = Account::default();
        for &body in group {
            let (rigid, mass, [before, after]) = (self.rigid(body), self.mass_of(body), self.stride_of(body));
            let motion = self.motion(body);
            let spun = (motion.rotation * motion.stride[0].rotation.conjugate()).as_dquat() * before.1;
            let force =
                self.gravity * self.settings(body).gravity_scale * mass + rigid.user_force().as_dvec3();
            let torque = rigid.user_torque().as_dvec3();
            let power = force.length() * before.0.length().max(after.0.length())
                + torque.length() * before.1.length().max(after.1.length());
            account.allowed +=
                (mass * before.0.length_squared() + self.moment_about(body, spun)) / 2.0 + power * self.dt;
            account.other += mass * after.0.length_squared() / 2.0;
            let share = if motion.is_loose() { &mut account.of_spin } else { &mut account.other };
            *share += self.moment_about(body, after.1) / 2.0;
        }
        account
    }
}
