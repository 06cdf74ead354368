//! The reaction force and torque of a joint, which are the sum of its rows' impulses over the step.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::step::solver::Jacobian;
use crate::physics::{BodyId, JointId, JointLoad, Screw, World, Wrench};

/// Accumulates a joint's impulses on its named body through a step.
#[derive(Clone, Copy, Default)]
pub struct JointImpulses {
    /// The angular part is about the point where it holds that body.
    sum: Screw,
    /// The sums of the sizes of the two parts, inner step by inner step, and what has yet to be counted in those.
    sizes: [f64; 2],
    pending: Screw,
    /// Without its motor, on the other body and on the named one, each about its centre of mass.
    passive: [Screw; 2],
}

/// The means of those over the step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct MeanLoad {
    pub whole: JointLoad,
    passive: [Screw; 2],
}

impl JointImpulses {
    #[inline]
    pub fn add_passive(&mut self, jacobian: &Jacobian, impulse: f64) {
        for (side, impulse) in [(0, -impulse), (1, impulse)] {
            self.passive[side].linear += jacobian.linear * impulse;
            self.passive[side].angular += jacobian.angular[side] * impulse;
        }
    }

    pub fn passive(&self) -> [Screw; 2] {
        self.passive
    }

    pub fn add(&mut self, linear: DVec3, angular: DVec3, ends_inner_step: bool) {
        self.pending = self.pending + Screw { linear, angular };
        if ends_inner_step {
            let part = std::mem::take(&mut self.pending);
            self.sum = self.sum + part;
            self.sizes = [self.sizes[0] + part.linear.length(), self.sizes[1] + part.angular.length()];
        }
    }

    pub fn sum(&self) -> Screw {
        self.sum
    }

    /// A rough measure, with which to compare joints.
    pub fn size(&self) -> f64 {
        self.sizes[0] + self.sizes[1]
    }

    /// A load that turns with a fast shaft would cancel in a plain mean, so each part keeps its mean size.
    pub fn mean_over(&self, dt: f64) -> MeanLoad {
        let force = self.sum.linear.normalize_or_zero() * (self.sizes[0] / dt);
        let torque = self.sum.angular.normalize_or_zero() * (self.sizes[1] / dt);
        MeanLoad {
            whole: JointLoad { force, torque },
            passive: self.passive.map(|impulse| impulse * dt.recip()),
        }
    }
}

impl RapierWorld {
    /// What a joint exerted through the last step, with its limits, friction, spring and motor.
    pub fn joint_load(&self, id: JointId) -> JointLoad {
        self.joint(id).load.whole
    }

    /// The mean load of a joint on one of its bodies in the last step, without its motor's.
    pub(in crate::physics::rapier) fn joint_load_on(&self, id: JointId, body: BodyId) -> Wrench {
        let joint = self.joint(id);
        let side = usize::from(joint.settings.body == body);
        let (Screw { linear, angular }, frames) = (joint.load.passive[side], self.frames(joint));
        let at = frames[if joint.settings.kind.anchor().is_some() { side } else { 1 }].origin;
        Wrench { force: linear, torque: angular, arm: (at - self.center_of_mass(body)).as_vec3() }
    }

    /// The loads that push a joint's two bodies opposite ways, along or about its axis. One that is gone has none.
    pub fn effort_on_ends(&self, id: JointId, effort: f64) -> [Option<(BodyId, Wrench)>; 2] {
        if !self.contains_joint(id) {
            return [None; 2];
        }
        let joint = self.joint(id);
        let ([base, moving], settings) = (self.frames(joint), &joint.settings);
        let on = |body, effort: f64| match settings.kind.is_hinge() {
            true => (body, Wrench::new(DVec3::ZERO, base.axis() * effort)),
            false => (body, Wrench::at(base.axis() * effort, moving.origin - self.center_of_mass(body))),
        };
        [Some(on(settings.body, effort)), settings.other.map(|other| on(other, -effort))]
    }
}
