//! Bringing a body to a pose: a kinematic one by its velocities, and a dynamic one by force.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, Vec3};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::motion::{rotation_by, turn_of};
use crate::physics::{BodyId, BodyKind, Load, Look, World};

/// The most of a cycle, in radians, that a spring swings through in one step. Steps cannot show a faster
/// swing, so such a spring goes straight to its mark, which is the mean of its motion.
const FASTEST_SWING: f64 = 1.5;

/// Where a kinematic body is to be when the coming step ends, and how fast it is then to go on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Guide {
    position: Option<(DVec3, DVec3)>,
    rotation: Option<(DQuat, DVec3)>,
    /// Its velocity before the step.
    before: Vec3,
}

pub(super) type Guides = BTreeMap<BodyId, Guide>;

/// A spring between a dynamic body and a mark that may move. Its vectors are all linear or all angular.
#[derive(Clone, Copy, Debug)]
pub struct Pull {
    /// From the mark to the body.
    pub error: DVec3,
    pub mark_velocity: DVec3,
    pub mark_acceleration: DVec3,
    /// The natural frequency, in rad/s.
    pub omega: f64,
    pub ratio: f64,
    /// The greatest force or torque. It may be infinite.
    pub most: f64,
}

impl Pull {
    /// A force k·e read once a step gains energy. So the gains are chosen to give the stepped body the
    /// spring's own poles p and q, and with them its frequency and decay, however stiff it is.
    ///
    /// A change of velocity Δv = −k₁e − k₂v, spread over n substeps, moves the body by h(v + cΔv), with
    /// c = (n + 1)/2n. That map has trace 2 − chk₁ − k₂ and determinant 1 − k₂ + (1 − c)hk₁. Setting them to
    /// p + q and pq gives hk₁ = (1 − p)(1 − q) and k₂ = 1 − pq + (1 − c)hk₁.
    fn acceleration(&self, velocity: DVec3, h: f64, substeps: u32) -> DVec3 {
        let (turn, ratio) = (self.omega * h, self.ratio);
        let swing = turn * (1.0 - ratio * ratio).max(0.0).sqrt();
        let decay = if swing > FASTEST_SWING { f64::INFINITY } else { ratio * turn };
        let stiffness = if ratio < 1.0 {
            let (lost, sine) = (libm::expm1(-decay), libm::sin(swing / 2.0));
            lost * lost + 4.0 * (1.0 + lost) * sine * sine
        } else {
            let spread = ratio + (ratio - 1.0).sqrt() * (ratio + 1.0).sqrt();
            libm::expm1(-turn * spread) * libm::expm1(-turn / spread)
        };
        let late = f64::from(substeps - 1) / f64::from(2 * substeps);
        let damping = late * stiffness - libm::expm1(-2.0 * decay);
        self.mark_acceleration
            - (self.error * (stiffness / h) + (velocity - self.mark_velocity) * damping) / h
    }

    /// `support` and as much of `drive` as the cap leaves room for, so that a weak spring does not drop its
    /// body to hurry it sideways. The part s of the drive solves |support + s·drive| = most.
    fn capped(&self, support: DVec3, drive: DVec3) -> DVec3 {
        let room = self.most * self.most - support.length_squared();
        if (support + drive).length() <= self.most || room <= 0.0 {
            return (support + drive).clamp_length_max(self.most);
        }
        let (along, size) = (support.dot(drive), drive.length_squared());
        support + drive * (((along * along + size * room).sqrt() - along) / size)
    }
}

impl RapierWorld {
    /// What moves the body now. A runaway is fixed, whatever its settings say.
    pub fn kind(&self, body: BodyId) -> BodyKind {
        self.motion(body).kind
    }

    /// The caller keeps each part in its range.
    pub fn set_look(&mut self, body: BodyId, look: Look) {
        self.body_mut(body).settings.look = look;
    }

    /// Whether all that is awake is as good as still. A body under a load never sleeps, nor what touches it.
    pub fn is_calm(&self) -> bool {
        let mut motions =
            self.awake.iter().filter(|&&body| self.contains(body)).map(|&body| self.motion(body));
        motions.all(|motion| motion.surface_speed() < 2e-3 && motion.acceleration.length() < 0.05)
            && self.softs_are_calm()
    }

    /// Takes a kinematic body's origin to `position` in the coming step, and leaves it with `velocity`.
    pub fn guide_position(&mut self, body: BodyId, position: DVec3, velocity: DVec3) {
        self.guides.entry(body).or_default().position = Some((position, velocity));
    }

    /// Turns a kinematic body about its origin to `rotation` in the coming step, and leaves it with `spin`.
    pub fn guide_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        self.guides.entry(body).or_default().rotation = Some((rotation, spin));
    }

    pub(super) fn guided_position(&self, body: BodyId) -> Option<DVec3> {
        Some(self.guides.get(&body)?.position?.0)
    }

    pub(super) fn guided_rotation(&self, body: BodyId) -> Option<DQuat> {
        Some(self.guides.get(&body)?.rotation?.0)
    }

    /// How far a point that goes with a body will move in the coming step, and the body's turn.
    pub(super) fn coming_move(&self, body: BodyId, point: DVec3) -> (DVec3, DVec3) {
        let turn = self.guided_rotation(body).map_or(self.angular_velocity(body) * self.dt, |to| {
            turn_of(to * self.rotation(body).conjugate(), DVec3::ZERO)
        });
        let pivot =
            if self.guides.contains_key(&body) { self.position(body) } else { self.center_of_mass(body) };
        let travel = self.guided_position(body).map_or(self.velocity(body) * self.dt, |to| to - pivot);
        (travel + (rotation_by(turn) * (point - pivot) - (point - pivot)), turn)
    }

    /// 1 for each of three axes that is not locked: from 0 those of travel, and from 3 those of turning.
    fn freedom(&self, body: BodyId, first: usize) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| f64::from(!self.settings(body).locks[first + axis])))
    }

    fn weight(&self, body: BodyId) -> DVec3 {
        self.gravity * self.settings(body).gravity_scale * self.mass_of(body)
    }

    /// The force that pulls a body's origin over a step of `dt`, whatever its mass, weight and damping.
    pub fn pulling_force(&self, body: BodyId, pull: &Pull, dt: f64) -> Load {
        let (mass, free) = (self.mass_of(body), self.freedom(body, 0));
        let velocity = self.motion(body).velocity_at(self.position(body));
        let support = self.velocity(body) * self.settings(body).damping * mass - self.weight(body);
        let drive =
            pull.acceleration(velocity, dt, self.motion(body).coming_substeps(self.substeps, dt as f32))
                * mass;
        Load::force(pull.capped(support * free, drive * free))
    }

    /// The torque that turns a body, by Euler's equation: τ = Iα + ω × Iω.
    pub fn pulling_torque(&self, body: BodyId, pull: &Pull, dt: f64) -> Load {
        let (rotation, spin, free) =
            (self.rotation(body), self.angular_velocity(body), self.freedom(body, 3));
        let inertia = |vector: DVec3| rotation * (self.local_inertia(body) * (rotation.conjugate() * vector));
        let acceleration =
            pull.acceleration(spin, dt, self.motion(body).coming_substeps(self.substeps, dt as f32)) * free;
        let momentum = inertia(spin);
        let mut support = momentum * self.settings(body).angular_damping + spin.cross(momentum);
        let mut drive = inertia(acceleration);
        // On a hinge that stands still it turns about the pin, and its weight has a moment about that.
        if let Some(joint) = self.own_joint(body).map(|joint| self.joint(joint))
            && joint.settings.kind.is_hinge()
            && joint.settings.other.is_none_or(|other| !self.motion(other).is_dynamic())
        {
            let [pin, _] = self.frames(joint);
            let (axis, lever) = (pin.axis(), pin.axis().cross(self.center_of_mass(body) - pin.origin));
            let moment = self.moment_about(body, axis) + self.mass_of(body) * lever.length_squared();
            support = axis * (support.dot(axis) - lever.dot(self.weight(body)));
            drive = axis * (moment * acceleration.dot(axis));
        }
        Load::torque(pull.capped(support * free, drive * free))
    }

    /// Gives each guided body the velocities that take it to its pose, which are what its contacts feel.
    pub(super) fn launch_guided(&mut self) {
        let (mut guides, dt) = (std::mem::take(&mut self.guides), self.dt);
        guides.retain(|&body, _| self.contains(body) && self.kind(body) == BodyKind::Kinematic);
        for (&body, guide) in &mut guides {
            let (from, velocity, spin) =
                (self.rotation(body), self.velocity(body), self.angular_velocity(body));
            let turn =
                guide.rotation.map_or(spin * dt, |(to, _)| turn_of(to * from.conjugate(), DVec3::ZERO));
            let (position, _) =
                *guide.position.get_or_insert((self.position(body) + velocity * dt, velocity));
            let (rotation, _) = *guide.rotation.get_or_insert((rotation_by(turn) * from, spin));
            guide.before = velocity.as_vec3();
            let center = self.body(body).mass.local_com.as_dvec3();
            let travel = position - self.position(body) + rotation * center - from * center;
            self.set_velocities(body, travel / dt, turn / dt);
        }
        self.guides = guides;
    }

    /// Takes out the step's rounding errors.
    pub(super) fn land_guided(&mut self) {
        while let Some((body, guide)) = self.guides.pop_first() {
            if let (Some((position, velocity)), Some((rotation, spin))) = (guide.position, guide.rotation)
                && self.kind(body) == BodyKind::Kinematic
            {
                let pose = Pose::from_parts(position.as_vec3(), rotation.normalize().as_quat());
                self.rigid_mut(body).set_position(pose, true);
                self.show_to_queries(body);
                self.set_velocities(body, velocity, spin);
                self.motion_mut(body).acceleration = (velocity.as_vec3() - guide.before) / self.dt as f32;
            }
        }
    }

    /// Changes how a body moves, at once.
    pub fn set_velocities(&mut self, body: BodyId, velocity: DVec3, spin: DVec3) {
        self.rigid_mut(body).set_linvel(velocity.as_vec3(), true);
        self.rigid_mut(body).set_angvel(spin.as_vec3(), true);
        self.catch_up(body);
    }
}
