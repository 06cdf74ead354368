//! The loads that scripts apply to bodies: wrenches, joint efforts, motors and servos. A *shaft* is whatever a motor
//! can drive: a hinge, a slider, or a body's rotation about an axis.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{BodyId, DriveLaw, JointId};

/// A force and a torque on one body, in the world's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wrench {
    pub force: DVec3,
    /// About the centre of mass.
    pub torque: DVec3,
    /// From the centre of mass to where the force acts. It is for drawing: `torque` includes its moment.
    pub arm: Vec3,
}

impl Wrench {
    pub fn new(force: DVec3, torque: DVec3) -> Self {
        Self { force, torque, arm: Vec3::ZERO }
    }

    pub fn at(force: DVec3, arm: DVec3) -> Self {
        Self { force, torque: arm.cross(force), arm: arm.as_vec3() }
    }

    #[inline]
    pub fn times(self, factor: f64) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor, ..self }
    }

    pub fn is_zero(&self) -> bool {
        self.force == DVec3::ZERO && self.torque == DVec3::ZERO
    }

    /// The sum acts between the two points, nearer to that of the greater force.
    pub fn plus(self, other: Self) -> Self {
        let (own, added) = (self.force.length(), other.force.length());
        let arm =
            if added > 0.0 { self.arm.lerp(other.arm, (added / (own + added)) as f32) } else { self.arm };
        Self { force: self.force + other.force, torque: self.torque + other.torque, arm }
    }
}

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
    pub ratio: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// A sample of a continuous force law, which acts through the whole step. A new one did not in the last step.
    Law { is_new: bool },
    /// A constant load that starts at `from` and lasts for `share`, both fractions of the step.
    Held { from: f64, share: f64 },
}

impl Timing {
    #[inline]
    pub fn share(self) -> f64 {
        match self {
            Self::Law { .. } => 1.0,
            Self::Held { share, .. } => share,
        }
    }
}

/// What an action asks of a body for one step. An *effort* is a torque, or on a slider a force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(u32)]
pub enum Load {
    /// The parts of a [`Wrench`], laid out so that the arm fills the room beside the tag.
    Wrench { arm: Vec3, force: DVec3, torque: DVec3 },
    /// An effort along a hinge or slider, with the reaction on its other body.
    JointEffort { joint: JointId, effort: f64 },
    /// Holds a speed, with an effort of `gain` times the error. `gain` and `max_effort` may be infinite.
    Motor { axis: Axis, speed: f64, gain: f64, max_effort: f64 },
    /// Holds an unwrapped angle or a travel. `max_speed` and `max_effort` may be infinite.
    Servo { approach: Option<Approach>, axis: Axis, goal: f64, max_speed: f64, max_effort: f64 },
    /// A servo with gains: a spring and a damper towards a set-point, which goes to `goal` at up to `max_speed`.
    Pd { axis: Axis, goal: f64, stiffness: f64, damping: f64, max_speed: f64, max_effort: f64 },
    /// The laws on a joint add up. Any of the three above replaces them.
    Law { joint: JointId, law: DriveLaw },
}

const _: () = assert!(size_of::<Load>() <= 64, "every running action holds a load");

impl Load {
    /// Through the centre of mass.
    #[inline]
    pub fn force(force: DVec3) -> Self {
        Wrench::new(force, DVec3::ZERO).into()
    }

    pub fn torque(torque: DVec3) -> Self {
        Wrench::new(DVec3::ZERO, torque).into()
    }
}

impl From<Wrench> for Load {
    #[inline]
    fn from(Wrench { force, torque, arm }: Wrench) -> Self {
        Self::Wrench { arm, force, torque }
    }
}

/// The largest number that the physics takes: its square must still be a finite `f32`.
pub const MAX_LOAD: f64 = 1e18;

/// Whether every component is finite and within [`MAX_LOAD`].
#[inline]
pub fn fits(v: DVec3) -> bool {
    // A sum costs one comparison, and settles all but the largest.
    v.abs().element_sum() <= MAX_LOAD || {
        std::hint::cold_path();
        v.abs().cmple(DVec3::splat(MAX_LOAD)).all()
    }
}
