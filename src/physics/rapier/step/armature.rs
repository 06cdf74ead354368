//! Armature: inertia that belongs to a joint's coordinate, as that of a geared motor's rotor does. It adds ½·a·q̇² to
//! the kinetic energy, and so a to the diagonal of the joint-space inertia matrix.
//!
//! The rotor is a body of one dimension that is tied to the coordinate. An impulse λ on the joint takes its speed from
//! w to w − λ/a, so the tie is a row with the bias −w and the compliance 1/a. That is RATTLE for the bodies and rotors
//! together, and so keeps its order and its energy. Between inner steps w is the joint's own speed, and needs no state.
//!
//! A ball joint has a rotor, and a spring, about each axis of its frame in the other body.

use glam::DVec3;

use super::island::Island;
use super::joint_rows::{IslandJoint, RowRole};
use crate::physics::rapier::joints::equations::Equations;
use crate::physics::turn_of;

impl IslandJoint {
    /// The rows that it has beside those of its locks, its limits and its first coordinate.
    pub(super) fn rotor_roles(&self) -> impl Iterator<Item = RowRole> + use<> {
        let is_ball = self.equations.turn.is_some();
        let rotors = if self.armature > 0.0 { self.equations.axes().len() } else { 0 };
        let springs = if is_ball && self.spring.acts() { 3 } else { 0 };
        (0..rotors).map(RowRole::Armature).chain((0..springs).map(RowRole::BallSpring))
    }

    /// How far a row's coordinate moves in an inner step of `h`, which ends with the equations `later`.
    #[inline]
    pub(super) fn travel(&self, role: RowRole, later: &Equations, h: f64) -> f64 {
        let change = role.equation(later).value - role.equation(&self.equations).value;
        let (RowRole::Armature(axis) | RowRole::BallSpring(axis), Some(from), Some(to)) =
            (role, self.equations.turn, later.turn)
        else {
            return change;
        };
        // Rotors and dampers feel the angular velocity, which is not the rate of the rotation vector.
        let turned = turn_of(to * from.conjugate(), DVec3::ZERO)[axis];
        // At half a turn, the rotation vector jumps to its opposite.
        if role == RowRole::Armature(axis) || (change - turned).abs() > 1.0 {
            return turned;
        }
        let (stiffness, damping) = (self.spring.stiffness, self.spring.damping);
        let elastic = stiffness * h * if self.is_stiff(stiffness, damping, h) { 1.0 } else { 0.5 };
        turned + (change - turned) * elastic / (elastic + damping)
    }
}

impl Island {
    /// Counts the rotors in the island's mass and moment, by which penalties are sized. Their ratio stays as it is.
    pub(super) fn count_armature(&mut self) {
        let mut ratio = 0.0;
        for joint in self.joints.iter().filter(|joint| joint.armature > 0.0) {
            let is_angular = joint.equations.axes()[0].is_angular();
            ratio += joint.armature / if is_angular { self.moment } else { self.mass };
        }
        (self.mass, self.moment) = (self.mass * (1.0 + ratio), self.moment * (1.0 + ratio));
    }

    /// Notes the rotors' speeds as an inner step begins.
    pub(super) fn note_rotor_speeds(&mut self) {
        for joint in self.joints.iter_mut().filter(|joint| joint.armature > 0.0) {
            let motions = joint.bodies.map(|body| &self.bodies[body].before);
            for (speed, axis) in joint.rotor_speeds.iter_mut().zip(joint.equations.axes()) {
                *speed = axis.jacobian.speed(motions);
            }
        }
    }

    /// Makes the rotors meet an impact at the speeds that their joints have now.
    pub(super) fn ready_rotors_for_impact(&mut self) {
        for (meaning, row) in self.joint_rows.iter().zip(&mut self.problem.rows) {
            if let RowRole::Armature(_) = meaning.role {
                row.bias = -row.speed;
            }
        }
    }
}
