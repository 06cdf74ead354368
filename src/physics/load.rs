//! What actions ask of bodies, and the shafts that they drive.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{BodyId, JointId};

/// What a body turns about, or slides along.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Axis {
    /// The body's own joint, relative to the other body; without one, the body's z.
    Own,
    /// A hinge or slider that names the body first. Once it is gone, it reads zero and takes no load.
    Joint(JointId),
    /// A unit vector in the body's frame.
    Local(Vec3),
    /// A unit vector in the world's frame.
    World(Vec3),
}

/// Names a shaft, for [`World::shaft`](super::World::shaft).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaftRef {
    pub body: BodyId,
    pub axis: Axis,
}

/// How far a shaft has turned, unwrapped, and how fast it turns. A slider gives metres for radians.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shaft {
    pub angle: f64,
    pub speed: f64,
}

/// What it took to drive a shaft through a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// The torque, or on a slider the force.
    pub size: f64,
    pub work: f64,
}

/// The damped oscillator along which a servo approaches its goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approach {
    /// The natural frequency, in rad/s.
    pub omega: f32,
    /// The damping ratio.
    pub ratio: f32,
}

/// What an action asks of a body for one step. An *effort* is a torque, or on a slider a force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(u32)]
pub enum Load {
    /// A force through the centre of mass, and a torque, both in the world's frame.
    Wrench { force: DVec3, torque: DVec3 },
    /// An effort along a hinge or slider, with the reaction on its other body.
    JointEffort { joint: JointId, effort: f64 },
    /// Holds a speed, with an effort of `gain` times the error. `gain` and `max_effort` may be infinite.
    Motor { axis: Axis, speed: f64, gain: f64, max_effort: f64 },
    /// Holds an unwrapped angle or a travel. `max_speed` and `max_effort` may be infinite.
    Servo { approach: Option<Approach>, axis: Axis, goal: f64, max_speed: f64, max_effort: f64 },
}

const _: () = assert!(size_of::<Load>() <= 56, "every running action holds a load");

/// The largest number that the physics takes: its square must still be a finite `f32`.
pub const LARGEST: f64 = 1e18;

/// Whether every part of `v` is a number that the physics can take.
#[inline]
pub fn fits(v: DVec3) -> bool {
    v.x.abs() <= LARGEST && v.y.abs() <= LARGEST && v.z.abs() <= LARGEST
}
