//! The part of a body that steps and sensors read, kept densely beside Rapier's.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3, Quat, Vec3};
use rapier3d::prelude::{Pose, RigidBody, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::balance::Pace;
use crate::physics::{BodyId, BodyKind};

/// How far ahead Rapier finds contacts by itself, in metres.
pub(super) const SIGHT: f32 = 0.02;
/// The speed, in m/s, that trembling may give a body's surface.
const TREMBLE: f32 = 0.05;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Motion {
    /// The body in this slot, or `None` once it is removed.
    pub id: Option<BodyId>,
    pub handle: RigidBodyHandle,
    pub kind: BodyKind,
    pub position: Vec3,
    pub rotation: Quat,
    pub center: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub acceleration: Vec3,
    /// The sums of the loads for the coming step.
    pub force: DVec3,
    pub torque: DVec3,
    pub work: f64,
    pub power: f64,
    /// The sum of every small turn that it has made, as rotation vectors in its own frame.
    pub turned_local: DVec3,
    /// The same in the world's frame.
    pub turned_world: DVec3,
    /// The last step in which Rapier moved it.
    pub moved_at: u64,
    /// How it moved as that step began, and as it ended.
    pub stride: [Pace; 2],
    /// The last step after which it lost a joint, or a body that it touched.
    pub let_go_at: Option<u64>,
    /// The travel in one step above which it looks ahead for collisions.
    pub safe_travel: f32,
    /// How far it looks ahead now.
    pub lookahead: f32,
    /// The distance from its centre of mass to its farthest point.
    pub reach: f32,
    /// The gap that it keeps from other bodies, if it is a character.
    pub skin: f32,
    /// How many bodies it touches.
    pub contacts: u32,
    pub substeps: Substeps,
    pub jointed: bool,
    /// Whether a joint holds some of its locks.
    pub pinned: bool,
    /// Whether Rapier has been told to find its contacts anew in every step.
    pub turning: bool,
    /// Whether it floats, with no flow upon it.
    pub becalmed: bool,
    /// Whether it is in the world's list of the same name.
    pub awake: bool,
    pub loaded: bool,
    pub placed: bool,
}

/// How finely a body's step is cut.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Substeps {
    /// The count in force.
    pub count: u32,
    /// What Rapier has been told to add to the world's count.
    pub extra: u32,
    /// What has been asked for the coming step.
    pub wanted: f32,
    /// How many times its constraints must be solved in the coming step, over all substeps.
    pub wanted_passes: f32,
    /// The passes that Rapier has been told to add to each substep.
    pub extra_passes: u32,
    /// The multiple of the world's count that the masses of its mechanism need.
    pub for_masses: f32,
}

impl Motion {
    pub fn new(id: BodyId, handle: RigidBodyHandle) -> Self {
        Self {
            id: Some(id),
            handle,
            kind: BodyKind::Dynamic,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            center: Vec3::ZERO,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            force: DVec3::ZERO,
            torque: DVec3::ZERO,
            work: 0.0,
            power: 0.0,
            turned_local: DVec3::ZERO,
            turned_world: DVec3::ZERO,
            moved_at: 0,
            stride: Default::default(),
            let_go_at: None,
            safe_travel: f32::INFINITY,
            lookahead: 0.0,
            reach: 0.0,
            skin: 0.0,
            contacts: 0,
            substeps: Substeps::default(),
            jointed: false,
            pinned: false,
            turning: false,
            becalmed: false,
            awake: false,
            loaded: false,
            placed: false,
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position, self.rotation)
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// Whether it is dynamic, and no joint holds it.
    pub fn is_loose(&self) -> bool {
        self.is_dynamic() && !self.jointed && !self.pinned
    }

    /// Whether it takes along what it holds or touches, and nothing pushes it back.
    #[inline]
    pub fn is_carrier(&self) -> bool {
        self.kind == BodyKind::Kinematic && (self.velocity, self.spin) != (Vec3::ZERO, Vec3::ZERO)
    }

    /// Whether it is fixed and holds something. Rapier sweeps fast bodies against it with no regard for joints.
    pub fn is_mount(&self) -> bool {
        self.jointed && self.kind == BodyKind::Fixed
    }

    /// Whether it turns enough to matter to what it carries. A loose body that only trembles does not.
    #[inline]
    pub fn turns(&self) -> bool {
        let least = if self.jointed || !self.is_dynamic() { 0.0 } else { TREMBLE };
        self.spin.length() * self.reach > least
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity.as_dvec3() + self.spin.as_dvec3().cross(point - self.center.as_dvec3())
    }

    /// An upper bound on the speed of any of its points.
    pub fn surface_speed(&self) -> f32 {
        self.velocity.length() + self.spin.length() * self.reach
    }

    /// Takes on the state of Rapier's body, and gives the rotation vector by which it has turned.
    /// Two poses leave the number of whole turns open, which `expected` settles.
    pub fn follow(&mut self, body: &RigidBody, expected: Vec3) -> DVec3 {
        let mut turn = DVec3::ZERO;
        if *body.rotation() != self.rotation || expected.length_squared() > 1.0 {
            let before = self.rotation.as_dquat();
            turn = turn_of(body.rotation().as_dquat() * before.conjugate(), expected.as_dvec3());
            self.turned_world += turn;
            self.turned_local += before.normalize().conjugate() * turn;
            self.rotation = *body.rotation();
        }
        self.position = body.translation();
        self.center = body.center_of_mass();
        self.velocity = body.linvel();
        self.spin = body.angvel();
        turn
    }
}

/// The rotation vector of `change` that is nearest to `expected`.
pub fn turn_of(change: DQuat, expected: DVec3) -> DVec3 {
    let size = expected.length();
    if size > 1.0 {
        let axis = expected / size;
        return axis * nearest_branch(2.0 * libm::atan2(change.xyz().dot(axis), change.w), size);
    }
    let change = if change.w < 0.0 { -change } else { change };
    let sine = change.xyz().length();
    if sine == 0.0 { DVec3::ZERO } else { change.xyz() * (2.0 * libm::atan2(sine, change.w) / sine) }
}

/// `angle` plus the whole turns that bring it nearest to `near`.
pub(super) fn nearest_branch(angle: f64, near: f64) -> f64 {
    angle + TAU * ((near - angle) / TAU).round()
}

/// The rotation by the length of `turn` about its direction.
pub fn rotation_by(turn: DVec3) -> DQuat {
    let (sine, cosine) = libm::sincos(turn.length() / 2.0);
    let part = turn.normalize_or_zero() * sine;
    DQuat::from_xyzw(part.x, part.y, part.z, cosine)
}
