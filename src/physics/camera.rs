//! The description of a camera, and the mathematics of aiming one. A camera looks along its own +z, with +y up, so
//! the rotation that `look-at` gives points it.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::BodyId;
use crate::motion::Spring;

/// A change of direction above this, in radians, is a cut, and not a pan.
pub const MAX_PAN: f64 = 0.35;
/// The sines of two angles from the vertical, 10° and 20°. Within the first a camera keeps its heading, and beyond the
/// second it keeps the horizon level.
const POLE: [f64; 2] = [0.173, 0.342];
/// How far it may roll for each radian that it pans. A level pan at 20° from the vertical takes 2.75.
const ROLL_PER_PAN: f64 = 3.0;
/// How fast it rolls besides, in rad/s, to become level again.
const ROLL_SPEED: f64 = FRAC_PI_2;

/// A point in the world, or one that goes with a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum TrackedPoint {
    Fixed(DVec3),
    /// At an offset from a body's origin, along the world's axes.
    Beside(BodyId, DVec3),
    /// In a body's frame.
    Within(BodyId, DVec3),
}

impl TrackedPoint {
    pub fn body(self) -> Option<BodyId> {
        match self {
            Self::Fixed(_) => None,
            Self::Beside(body, _) | Self::Within(body, _) => Some(body),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraSettings {
    /// The vertical field of view, in radians.
    pub fov: f64,
    /// A unit vector.
    pub up: DVec3,
    pub look_at: Option<TrackedPoint>,
    /// Where it keeps itself.
    pub follow: Option<TrackedPoint>,
    /// Smooths both of those.
    pub spring: Option<Spring>,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self { fov: 40f64.to_radians(), up: DVec3::Y, look_at: None, follow: None, spring: None }
    }
}

impl CameraSettings {
    pub const MIN_FOV: f64 = 0.1f64.to_radians();
    pub const MAX_FOV: f64 = 170f64.to_radians();
}

/// A camera's rotation as renderers and glTF have it, which look along -z.
pub fn view_rotation(rotation: DQuat) -> DQuat {
    rotation * DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0)
}

/// The heading of a new camera that looks straight down, which has -z at the top of its picture and +x on the right.
pub fn first_heading() -> DQuat {
    DQuat::from_rotation_y(PI)
}

/// The rotation that looks along the unit vector `forward` with a level horizon. Looking along `up` there is no
/// horizon, and it keeps the heading of `former`.
pub fn level_aim(former: DQuat, forward: DVec3, up: DVec3) -> DQuat {
    let sides = [up.cross(forward), (former * DVec3::X).reject_from_normalized(forward)];
    let side = sides.into_iter().find(|side| side.length() > 1e-6);
    basis(side.unwrap_or_else(|| forward.any_orthonormal_vector()), forward)
}

/// The same, `dt` after it had the rotation `former`.
///
/// A level camera spins ever faster as its aim nears the vertical, and flips as it passes (gimbal lock). So this one
/// turns by the shortest arc, which is parallel transport, and then rolls towards level by a bounded angle.
pub fn panned_aim(former: DQuat, forward: DVec3, up: DVec3, dt: f64) -> DQuat {
    let before = (former * DVec3::Z).normalize();
    let pan = libm::atan2(before.cross(forward).length(), before.dot(forward));
    if pan > MAX_PAN {
        return level_aim(former, forward, up);
    }
    let (side, level) = (DQuat::from_rotation_arc(before, forward) * former * DVec3::X, up.cross(forward));
    let roll = libm::atan2(side.cross(level).dot(forward), side.dot(level));
    let share = ((level.length() - POLE[0]) / (POLE[1] - POLE[0])).clamp(0.0, 1.0);
    let max_roll = share * (ROLL_PER_PAN * pan + ROLL_SPEED * dt);
    basis(DQuat::from_axis_angle(forward, roll.clamp(-max_roll, max_roll)) * side, forward)
}

fn basis(side: DVec3, forward: DVec3) -> DQuat {
    let top = forward.cross(side).normalize();
    DQuat::from_mat3(&DMat3::from_cols(top.cross(forward), top, forward)).normalize()
}
