//! Shafts that turn exactly as they are told, whatever is in their way.
//!
//! A dynamic body is turned by a motor of infinite strength, and passes through whatever cannot give way. Afterwards
//! it is put exactly at its angle, so that rounding errors never add up.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::{Axis, BodyId, Effort, JointId, Shaft, ShaftRef, World, rotation_by};

/// A shaft that is this near to its angle, in radians, and its speed, in rad/s, is left alone.
const NEAR: f64 = 1e-5;
/// A step may begin this far from its angle without the shaft's being put there first.
const MAX_START_ERROR: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShaftOverride {
    shaft: ShaftRef,
    /// The joint or the axis of the world that its motor turns.
    pub motor_axis: Axis,
    goal: Shaft,
}

impl RapierWorld {
    /// Makes a shaft turn from the angle `from` to that of `goal` in the coming step. Call
    /// [`Self::end_override`] after the step. The axis is a hinge or a vector.
    pub fn override_shaft(&mut self, shaft: ShaftRef, from: f64, goal: Shaft, dt: f64) -> ShaftOverride {
        let body = shaft.body;
        if (self.read_shaft(shaft).angle - from).abs() > MAX_START_ERROR {
            self.put_shaft(shaft, Shaft { angle: from, ..self.read_shaft(shaft) });
        }
        let (speed, motor_axis) = ((goal.angle - from) / dt, self.driven_axis(body, shaft.axis));
        // One that stands still may sleep.
        let moves = speed != 0.0 || self.read_shaft(shaft).speed.abs() > NEAR;
        if moves {
            self.mark_loaded(body);
        }
        if self.state(body).is_dynamic() {
            self.request_unstoppable(body, motor_axis, speed, goal.speed);
            if let Axis::World(axis) = motor_axis {
                for across in <[_; 2]>::from(axis.normalize().any_orthonormal_pair()) {
                    self.request_unstoppable(body, Axis::World(across), 0.0, 0.0);
                }
            }
        } else if moves {
            self.set_shaft_speed(shaft, speed, Some(dt));
        }
        ShaftOverride { shaft, motor_axis, goal }
    }

    /// Whether no contact can change how a body moves in this step.
    #[inline]
    pub(in crate::physics::rapier) fn is_immovable(&self, body: BodyId) -> bool {
        let is_overridden = |&id: &JointId| {
            self.drives.joint_motor(body, id).is_some_and(|motor| motor.is_unstoppable)
                && self.joint_settings(id).other.is_none_or(|other| !self.state(other).is_dynamic())
        };
        let state = self.state(body);
        !state.is_dynamic() || (state.jointed && self.joints_of(body).iter().any(is_overridden))
    }

    /// Snaps the shaft to its goal after the step, and returns the effort that it took.
    pub fn end_override(&mut self, ShaftOverride { shaft, motor_axis, goal }: ShaftOverride) -> Effort {
        let effort = self.motor_effort(shaft.body, motor_axis).unwrap_or_default();
        // A body that ran away has been frozen, and a hinge may have broken.
        if !self.is_fixed(shaft.body) && hinge_of(shaft).is_none_or(|hinge| self.contains_joint(hinge)) {
            let now = self.read_shaft(shaft);
            if goal.speed != 0.0 || (now.angle - goal.angle).abs() > NEAR || now.speed.abs() > NEAR {
                self.put_shaft(shaft, goal);
            }
        }
        effort
    }

    pub fn put_shaft(&mut self, shaft: ShaftRef, goal: Shaft) {
        let body = shaft.body;
        let (at, rotation, turn) = match hinge_of(shaft) {
            Some(id) => {
                let joint = self.joint(id);
                let ([base, _], own) = (self.frames(joint), joint.frames[1]);
                let start = joint.settings.kind.dof().map_or(0.0, |dof| dof.start);
                let rotation =
                    base.rotation * rotation_by(DVec3::X * (goal.angle - start)) * own.rotation.conjugate();
                let turn = base.axis() * (goal.angle - joint.memory.reading);
                (base.origin - rotation * own.origin, rotation, turn)
            }
            None => {
                let (center, axis) = self.line_of(shaft);
                let turn = axis * (goal.angle - self.read_shaft(shaft).angle);
                let by = rotation_by(turn);
                (center + by * (self.position(body) - center), by * self.rotation(body), turn)
            }
        };
        self.put_at(body, at, rotation.normalize(), turn);
        for index in 0..self.body(body).joints.len() {
            let id = self.body(body).joints[index];
            let near = if Some(id) == hinge_of(shaft) { goal.angle } else { self.joint(id).memory.reading };
            self.joint_mut(id).memory.reading = self.measure(self.joint(id), near);
        }
        self.set_shaft_speed(shaft, goal.speed, None);
    }

    /// With a `dt`, the centre of mass is sent along the chord of that step, and otherwise along the tangent.
    fn set_shaft_speed(&mut self, shaft: ShaftRef, speed: f64, dt: Option<f64>) {
        let (body, (pivot, axis)) = (shaft.body, self.line_of(shaft));
        let (mut velocity, mut spin) = (self.velocity(body), axis * speed);
        if let Some(hinge) = hinge_of(shaft) {
            let carrier =
                self.joint_settings(hinge).other.map(|other| self.state(other).motion).unwrap_or_default();
            spin += carrier.spin;
            let arm = self.center_of_mass(body) - pivot;
            velocity = carrier.velocity_at(pivot)
                + dt.map_or(spin.cross(arm), |dt| (rotation_by(spin * dt) * arm - arm) / dt);
        }
        self.set_velocities(body, velocity, spin);
    }

    /// A point on the line about which a shaft turns, and its direction.
    fn line_of(&self, ShaftRef { body, axis }: ShaftRef) -> (DVec3, DVec3) {
        let direction = match axis {
            Axis::Joint(hinge) if self.contains_joint(hinge) => {
                let [base, _] = self.frames(self.joint(hinge));
                return (base.origin, base.axis());
            }
            Axis::World(axis) => axis.as_dvec3(),
            Axis::Local(axis) => self.rotation(body) * axis.as_dvec3(),
            Axis::Own | Axis::Joint(_) => self.rotation(body) * DVec3::Z,
        };
        (self.center_of_mass(body), direction.normalize())
    }
}

fn hinge_of(shaft: ShaftRef) -> Option<JointId> {
    match shaft.axis {
        Axis::Joint(hinge) => Some(hinge),
        _ => None,
    }
}
