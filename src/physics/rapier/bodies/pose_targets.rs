//! Driving a body to a target pose. A kinematic body is given the velocities that take it there in one step, so that
//! its contacts see it move. A dynamic body is pulled there by a [`PoseSpring`], which is a PD controller.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::rigid::{rotation_by, turn_of};
use crate::physics::rapier::RapierWorld;
use crate::physics::{Appearance, BodyId, BodyKind, Load, ScenePlane, World};

/// The maximum phase, in radians, that a spring advances in one step. A faster one would alias, so it goes straight
/// to its target, which is the mean of its motion.
const MAX_PHASE_PER_STEP: f64 = 1.5;

/// Where a kinematic body is to be when the coming step ends, and how fast it is then to go on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct PoseTarget {
    position: Option<(DVec3, DVec3)>,
    rotation: Option<(DQuat, DVec3)>,
    /// Its velocity before the step.
    before: DVec3,
}

pub(in crate::physics::rapier) type PoseTargets = BTreeMap<BodyId, PoseTarget>;

/// A spring between a dynamic body and a target that may move. Its vectors are all linear or all angular.
#[derive(Clone, Copy, Debug)]
pub struct PoseSpring {
    /// From the target to the body.
    pub error: DVec3,
    pub target_velocity: DVec3,
    pub target_acceleration: DVec3,
    /// The natural frequency, in rad/s.
    pub omega: f64,
    pub ratio: f64,
    /// The greatest force or torque. It may be infinite.
    pub max_effort: f64,
}

impl PoseSpring {
    /// A force k·e read once a step gains energy. So the gains are chosen to give the stepped body the
    /// spring's own poles p and q, and with them its frequency and decay, however stiff it is.
    ///
    /// A change of velocity Δv = −k₁e − k₂v, spread evenly over a step h, moves the body by h(v + Δv/2). That map has
    /// trace 2 − hk₁/2 − k₂ and determinant 1 − k₂ + hk₁/2. Setting them to p + q and pq gives hk₁ = (1 − p)(1 − q) and
    /// k₂ = 1 − pq + hk₁/2.
    fn acceleration(&self, velocity: DVec3, h: f64) -> DVec3 {
        let (turn, ratio) = (self.omega * h, self.ratio);
        let swing = turn * (1.0 - ratio * ratio).max(0.0).sqrt();
        let decay = if swing > MAX_PHASE_PER_STEP { f64::INFINITY } else { ratio * turn };
        let stiffness = if ratio < 1.0 {
            let (lost, sine) = (libm::expm1(-decay), libm::sin(swing / 2.0));
            lost * lost + 4.0 * (1.0 + lost) * sine * sine
        } else {
            let spread = ratio + (ratio - 1.0).sqrt() * (ratio + 1.0).sqrt();
            libm::expm1(-turn * spread) * libm::expm1(-turn / spread)
        };

        let damping = stiffness / 2.0 - libm::expm1(-2.0 * decay);
        self.target_acceleration
            - (self.error * (stiffness / h) + (velocity - self.target_velocity) * damping) / h
    }

    /// `support` and as much of `drive` as the cap leaves room for, so that a weak spring does not drop its body to
    /// hurry it sideways. The fraction s of the drive solves |support + s·drive| = the cap.
    fn capped(&self, support: DVec3, drive: DVec3) -> DVec3 {
        let room = self.max_effort * self.max_effort - support.length_squared();
        if (support + drive).length() <= self.max_effort || room <= 0.0 {
            return (support + drive).clamp_length_max(self.max_effort);
        }
        let (along, size) = (support.dot(drive), drive.length_squared());
        support + drive * (((along * along + size * room).sqrt() - along) / size)
    }
}

impl RapierWorld {
    /// What moves the body now. A runaway is fixed, whatever its settings say.
    pub fn kind(&self, body: BodyId) -> BodyKind {
        self.state(body).kind
    }

    /// The caller keeps each field in its range.
    pub fn set_appearance(&mut self, body: BodyId, appearance: Appearance) {
        self.body_mut(body).settings.appearance = appearance;
    }

    /// Whether every awake body is nearly still. A loaded body never sleeps, nor does what touches it.
    pub fn is_calm(&self) -> bool {
        let mut states = self.awake.iter().filter(|&&body| self.contains(body)).map(|&body| self.state(body));
        states.all(|state| state.surface_speed() < 2e-3 && state.acceleration.length() < 0.05)
            && self.softs.are_calm()
    }

    /// Takes a kinematic body's origin to `position` in the coming step, and leaves it with `velocity`.
    pub fn set_target_position(&mut self, body: BodyId, mut position: DVec3, velocity: DVec3) {
        if let Some(axis) = self.plane.map(ScenePlane::normal_axis) {
            position[axis] = self.position(body)[axis];
        }
        self.pose_targets.entry(body).or_default().position = Some((position, velocity));
    }

    /// Turns a kinematic body about its origin to `rotation` in the coming step, and leaves it with `spin`.
    pub fn set_target_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        let from = self.rotation(body);
        let rotation = self.plane.map_or(rotation, |plane| plane.twist(rotation * from.conjugate()) * from);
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

    /// The force that pulls a body's origin over a step of `dt`, whatever its mass, weight and damping.
    pub fn spring_force(&self, body: BodyId, spring: &PoseSpring, dt: f64) -> Load {
        let (mass, free) = (self.mass_of(body), self.state(body).inertia.free.linear);
        let velocity = self.state(body).motion.velocity_at(self.position(body));
        let support = self.velocity(body) * self.settings(body).damping * mass - self.weight(body);
        let drive = spring.acceleration(velocity, dt) * mass;
        Load::force(spring.capped(support * free, drive * free))
    }

    /// The torque that turns a body, by Euler's equation: τ = Iα + ω × Iω.
    pub fn spring_torque(&self, body: BodyId, spring: &PoseSpring, dt: f64) -> Load {
        let (rotation, spin) = (self.rotation(body), self.angular_velocity(body));
        let free = self.state(body).inertia.free.angular;
        let inertia = |vector: DVec3| rotation * (self.local_inertia(body) * (rotation.conjugate() * vector));
        let acceleration = spring.acceleration(spin, dt) * free;
        let momentum = inertia(spin);
        let mut support = momentum * self.settings(body).angular_damping + spin.cross(momentum);
        let mut drive = inertia(acceleration);
        // On a hinge that stands still it turns about the pin, and its weight has a moment about that.
        if let Some(joint) = self.own_joint(body).map(|joint| self.joint(joint))
            && joint.settings.kind.is_hinge()
            && joint.settings.other.is_none_or(|other| !self.state(other).is_dynamic())
        {
            let [pin, _] = self.frames(joint);
            let (axis, lever) = (pin.axis(), pin.axis().cross(self.center_of_mass(body) - pin.origin));
            let moment = self.moment_about(body, axis) + self.mass_of(body) * lever.length_squared();
            support = axis * (support.dot(axis) - lever.dot(self.weight(body)));
            drive = axis * (moment * acceleration.dot(axis));
        }
        Load::torque(spring.capped(support * free, drive * free))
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
