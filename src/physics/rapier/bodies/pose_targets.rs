//! Driving a body to a target pose. A kinematic body is given the velocities that take it there in one step, so that
//! its contacts see it move. A dynamic body is pulled there by a `PoseSpring`, which is a PD controller.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::rigid::{rotation_by, turn_of};
use crate::physics::rapier::RapierWorld;
use crate::physics::{AngularState, BodyId, BodyKind, LinearState, ScenePlane, StillPin, World};

/// Where a kinematic body is to be when the coming step ends, and how fast it is then to go on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct PoseTarget {
    position: Option<(DVec3, DVec3)>,
    rotation: Option<(DQuat, DVec3)>,
    /// Its velocity before the step.
    before: DVec3,
}

pub(in crate::physics::rapier) type PoseTargets = BTreeMap<BodyId, PoseTarget>;

impl RapierWorld {
    /// What moves the body now. A runaway is fixed, whatever its settings say.
    pub fn kind(&self, body: BodyId) -> BodyKind {
        self.state(body).kind
    }

    /// Whether every awake body is nearly still. A loaded body never sleeps, nor does what touches it.
    pub fn is_calm(&self) -> bool {
        let mut states = self.awake.iter().filter(|&&body| self.contains(body)).map(|&body| self.state(body));
        states.all(|state| state.surface_speed() < 2e-3 && state.acceleration.length() < 0.05)
            && self.softs.are_calm()
    }

    /// Takes a kinematic body's origin to `position` in the coming step, and leaves it with `velocity`.
    pub fn set_target_position(&mut self, body: BodyId, mut position: DVec3, velocity: DVec3) {
        if let Some(axis) = self.plane_of(body).map(ScenePlane::normal_axis) {
            position[axis] = self.position(body)[axis];
        }
        self.pose_targets.entry(body).or_default().position = Some((position, velocity));
    }

    /// Turns a kinematic body about its origin to `rotation` in the coming step, and leaves it with `spin`.
    pub fn set_target_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        let from = self.rotation(body);
        let rotation =
            self.plane_of(body).map_or(rotation, |plane| plane.twist(rotation * from.conjugate()) * from);
        self.pose_targets.entry(body).or_default().rotation = Some((rotation, spin));
    }

    pub(in crate::physics::rapier) fn target_position(&self, body: BodyId) -> Option<DVec3> {
        Some(self.pose_targets.get(&body)?.position?.0)
    }

    pub(in crate::physics::rapier) fn target_rotation(&self, body: BodyId) -> Option<DQuat> {
        Some(self.pose_targets.get(&body)?.rotation?.0)
    }

    pub(in crate::physics::rapier) fn target_spin(&self, body: BodyId) -> Option<DVec3> {
        Some(self.pose_targets.get(&body)?.rotation?.1)
    }

    /// How far a point that goes with a body will move in the coming step, and the body's turn.
    pub(in crate::physics::rapier) fn coming_move(&self, body: BodyId, point: DVec3) -> (DVec3, DVec3) {
        let turn = self.target_rotation(body).map_or(self.angular_velocity(body) * self.dt, |to| {
            turn_of(to * self.rotation(body).conjugate(), DVec3::ZERO)
        });
        let pivot = if self.pose_targets.contains_key(&body) {
            self.position(body)
        } else {
            self.center_of_mass(body)
        };
        let travel = self.target_position(body).map_or(self.velocity(body) * self.dt, |to| to - pivot);
        (travel + (rotation_by(turn) * (point - pivot) - (point - pivot)), turn)
    }

    fn weight(&self, body: BodyId) -> DVec3 {
        self.gravity * self.settings(body).gravity_scale * self.mass_of(body)
    }

    pub(in crate::physics::rapier) fn linear_state(&self, body: BodyId) -> LinearState {
        LinearState {
            mass: self.mass_of(body),
            weight: self.weight(body),
            damping: self.settings(body).damping,
            velocity: self.velocity(body),
            origin_velocity: self.state(body).motion.velocity_at(self.position(body)),
            free: self.state(body).inertia.free.linear,
        }
    }

    pub(in crate::physics::rapier) fn angular_state(&self, body: BodyId) -> AngularState {
        let hinge = self.own_joint(body).map(|joint| self.joint(joint)).filter(|joint| {
            joint.settings.kind.is_hinge()
                && joint.settings.other.is_none_or(|other| !self.state(other).is_dynamic())
        });
        let pin = hinge.map(|joint| {
            let [pin, _] = self.frames(joint);
            StillPin {
                axis: pin.axis(),
                arm: self.center_of_mass(body) - pin.origin,
                moment: self.moment_about(body, pin.axis()) + joint.settings.kind.armature(),
                mass: self.mass_of(body),
                weight: self.weight(body),
            }
        });
        AngularState {
            inertia: self.local_inertia(body),
            rotation: self.rotation(body),
            damping: self.settings(body).angular_damping,
            spin: self.angular_velocity(body),
            free: self.state(body).inertia.free.angular,
            pin,
        }
    }

    /// Gives each kinematic body the velocities that take it to its target, which are what its contacts feel.
    pub(in crate::physics::rapier) fn launch_towards_targets(&mut self) {
        let (mut targets, dt) = (std::mem::take(&mut self.pose_targets), self.dt);
        targets.retain(|&body, _| self.contains(body) && self.kind(body) == BodyKind::Kinematic);
        for (&body, target) in &mut targets {
            let (from, velocity, spin) =
                (self.rotation(body), self.velocity(body), self.angular_velocity(body));
            let turn =
                target.rotation.map_or(spin * dt, |(to, _)| turn_of(to * from.conjugate(), DVec3::ZERO));
            let (position, _) =
                *target.position.get_or_insert((self.position(body) + velocity * dt, velocity));
            let (rotation, _) = *target.rotation.get_or_insert((rotation_by(turn) * from, spin));
            target.before = velocity;
            let center = self.state(body).local_center;
            let travel = position - self.position(body) + rotation * center - from * center;
            self.set_velocities(body, travel / dt, turn / dt);
        }
        self.pose_targets = targets;
    }

    /// Snaps each kinematic body to its target, which removes the step's rounding errors.
    pub(in crate::physics::rapier) fn land_on_targets(&mut self) {
        while let Some((body, target)) = self.pose_targets.pop_first() {
            if let (Some((position, velocity)), Some((rotation, spin))) = (target.position, target.rotation)
                && self.kind(body) == BodyKind::Kinematic
            {
                self.put_at(body, position, rotation.normalize(), DVec3::ZERO);
                self.set_velocities(body, velocity, spin);
                self.state_mut(body).acceleration = (velocity - target.before) / self.dt;
            }
        }
    }
}
