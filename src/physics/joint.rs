//! The description of a joint. All that depends on its kind is here and in `rapier/joints/equations.rs`. The matches
//! in both are exhaustive, so the compiler lists what a new [`JointKind`] must define.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::invalid::{self, InvalidField, MAX_DISTANCE, Violation};
use super::{BodyId, Screw};

/// A joint between two bodies. Points and axes are in the world's frame, as the bodies lie when joined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointSettings {
    pub kind: JointKind,
    pub body: BodyId,
    /// `None` for the world.
    pub other: Option<BodyId>,
    /// The anchor on `body`.
    pub at: DVec3,
    /// The force above which it breaks.
    pub strength: Option<f64>,
    pub collide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    Hinge(JointDof),
    Slider(JointDof),
    Weld,
    Ball,
    BallLimits(BallLimits),
    Generic(FreeAxes),
    Tether { anchor: DVec3, length: f64 },
    Spring { anchor: DVec3, spring: JointSpring },
}

/// The single degree of freedom (DOF) of a hinge (revolute joint) or a slider (prismatic joint).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointDof {
    pub axis: DVec3,
    /// The angle or travel that it reads when made.
    pub start: f64,
    pub limits: Option<[f64; 2]>,
    /// Dry friction, as a torque or a force.
    pub friction: f64,
    /// Inertia that moves with the angle or travel alone, as a moment or a mass.
    pub armature: f64,
    pub spring: JointSpring,
    /// The limits of a drive that is given none of its own. Each may be infinite.
    pub max_effort: f64,
    pub max_speed: f64,
}

/// All that may hinder a ball joint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BallLimits {
    /// A unit vector that turns with the body.
    pub axis: DVec3,
    /// The middle of the cone: a unit vector that turns with the other body.
    pub toward: DVec3,
    /// The greatest angle between the two.
    pub cone: Option<f64>,
    /// How far the body may turn about its axis.
    pub twist: Option<[f64; 2]>,
    /// About every axis.
    pub armature: f64,
    /// It is slack where `axis` lies along `toward` with no twist, so its `rest` is 0.
    pub spring: JointSpring,
}

/// The axes of a frame along and about which a joint lets its body move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FreeAxes {
    pub rotation: DQuat,
    /// Along x, y and z, and then about them.
    pub free: [bool; 6],
}

impl FreeAxes {
    /// The indices of the axes about which it turns.
    pub fn turning(&self) -> impl Iterator<Item = usize> + use<> {
        let free = self.free;
        (0..3).filter(move |axis| free[3 + axis])
    }

    /// The motion that each freedom gives a point, from which the joint's frame lies at `arm`, turned by `rotation`.
    pub(super) fn twists(self, rotation: DQuat, arm: DVec3) -> impl Iterator<Item = Screw> {
        (0..6).filter(move |&index| self.free[index]).map(move |index| {
            let axis = rotation * DVec3::AXES[index % 3];
            match index {
                0..3 => Screw { linear: axis, angular: DVec3::ZERO },
                _ => Screw { linear: arm.cross(axis), angular: axis },
            }
        })
    }

    /// The joint with these freedoms: one of the common kinds, if it can be.
    pub fn joint(self) -> JointKind {
        let dof = |index: usize| JointDof::new(self.rotation * DVec3::AXES[index % 3]);
        let mut free = (0..6).filter(|&index| self.free[index]);
        match (free.next(), free.count()) {
            (None, _) => JointKind::Weld,
            (Some(index @ 0..3), 0) => JointKind::Slider(dof(index)),
            (Some(index), 0) => JointKind::Hinge(dof(index)),
            (Some(3), 2) => JointKind::Ball,
            _ => JointKind::Generic(self),
        }
    }
}

/// A spring and a damper in parallel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointSpring {
    pub stiffness: f64,
    pub damping: f64,
    /// The angle, travel or length at which it does not pull.
    pub rest: f64,
}

/// What a joint exerts on the body that it names first, in the world's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JointLoad {
    pub force: DVec3,
    /// About the point where the joint holds the body.
    pub torque: DVec3,
}

impl JointDof {
    /// Unhindered motion about or along `axis`.
    pub fn new(axis: DVec3) -> Self {
        Self {
            axis,
            start: 0.0,
            limits: None,
            friction: 0.0,
            armature: 0.0,
            spring: JointSpring::default(),
            max_effort: f64::INFINITY,
            max_speed: f64::INFINITY,
        }
    }

    pub(super) fn check(&self, start_field: &'static str) -> Result<(), InvalidField> {
        invalid::direction("axis", self.axis)?;
        invalid::number(start_field, self.start)?;
        match self.limits {
            Some([low, high]) if low.is_nan() || high.is_nan() => {
                return Err(Violation::NotANumber.of("limits"));
            }
            Some([low, high]) if low > high => return Err(Violation::InvertedLimits.of("limits")),
            // Either limit may be infinite, but only on its own side.
            Some([low, high]) => invalid::number("limits", low.max(0.0) + high.min(0.0))?,
            None => {}
        }
        invalid::not_negative("friction", self.friction)?;
        check_armature(self.armature)?;
        invalid::number("rest", self.spring.rest)?;
        self.spring.check()
    }
}

/// The solver divides by it, so it has the range of a moment of inertia.
fn check_armature(armature: f64) -> Result<(), InvalidField> {
    invalid::not_negative("armature", armature)?;
    if armature == 0.0 { Ok(()) } else { invalid::positive("armature", armature, 1e-18, 1e18) }
}

impl JointSpring {
    pub(super) fn acts(&self) -> bool {
        self.stiffness > 0.0 || self.damping > 0.0
    }

    fn check(&self) -> Result<(), InvalidField> {
        invalid::not_negative("stiffness", self.stiffness)?;
        invalid::not_negative("damping", self.damping)
    }
}

impl JointKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hinge(_) => "hinge",
            Self::Slider(_) => "slider",
            Self::Weld => "weld",
            Self::Ball | Self::BallLimits(_) => "ball-joint",
            Self::Generic(_) => "joint",
            Self::Tether { .. } => "tether",
            Self::Spring { .. } => "spring-joint",
        }
    }

    /// The degree of freedom that motors drive and sensors read, if it has exactly one.
    pub fn dof(&self) -> Option<&JointDof> {
        match self {
            Self::Hinge(dof) | Self::Slider(dof) => Some(dof),
            Self::Weld | Self::Ball | Self::BallLimits(_) | Self::Generic(_) => None,
            Self::Tether { .. } | Self::Spring { .. } => None,
        }
    }

    /// What it leaves free, in its own frame, whose x is a hinge's or a slider's axis.
    pub(super) fn free_axes(&self) -> FreeAxes {
        let only = |free: &[usize]| std::array::from_fn(|index| free.contains(&index));
        let free = match self {
            Self::Hinge(_) => only(&[3]),
            Self::Slider(_) => only(&[0]),
            Self::Weld => [false; 6],
            Self::Ball | Self::BallLimits(_) => only(&[3, 4, 5]),
            Self::Generic(axes) => axes.free,
            Self::Tether { .. } | Self::Spring { .. } => [true; 6],
        };
        FreeAxes { rotation: DQuat::IDENTITY, free }
    }

    pub fn armature(&self) -> f64 {
        match self {
            Self::Hinge(dof) | Self::Slider(dof) => dof.armature,
            Self::BallLimits(ball) => ball.armature,
            Self::Weld | Self::Ball | Self::Generic(_) | Self::Tether { .. } | Self::Spring { .. } => 0.0,
        }
    }

    pub(super) fn spring(&self) -> JointSpring {
        match self {
            Self::Spring { spring, .. } => *spring,
            Self::Hinge(dof) | Self::Slider(dof) => dof.spring,
            Self::BallLimits(ball) => ball.spring,
            Self::Weld | Self::Ball | Self::Generic(_) | Self::Tether { .. } => JointSpring::default(),
        }
    }

    /// Whether that degree of freedom is an angle.
    pub fn is_hinge(&self) -> bool {
        match self {
            Self::Hinge(_) => true,
            Self::Slider(_) | Self::Weld | Self::Ball | Self::BallLimits(_) => false,
            Self::Generic(_) | Self::Tether { .. } | Self::Spring { .. } => false,
        }
    }

    /// The anchor on the other body of a distance joint. Any other joint has one anchor for both bodies.
    pub(super) fn anchor(&self) -> Option<DVec3> {
        match self {
            Self::Tether { anchor, .. } | Self::Spring { anchor, .. } => Some(*anchor),
            Self::Hinge(_) | Self::Slider(_) | Self::Weld | Self::Ball | Self::BallLimits(_) => None,
            Self::Generic(_) => None,
        }
    }

    /// Without the settings that a reload can change while the joint keeps its frames.
    pub(super) fn geometry(self) -> Self {
        let bare = |JointDof { axis, start, .. }| JointDof { start, ..JointDof::new(axis) };
        match self {
            Self::Hinge(dof) => Self::Hinge(bare(dof)),
            Self::Slider(dof) => Self::Slider(bare(dof)),
            Self::BallLimits(ball) => Self::BallLimits(BallLimits {
                cone: None,
                twist: None,
                armature: 0.0,
                spring: JointSpring::default(),
                ..ball
            }),
            Self::Weld | Self::Ball | Self::Generic(_) => self,
            Self::Tether { anchor, .. } => Self::Tether { anchor, length: 0.0 },
            Self::Spring { anchor, .. } => Self::Spring { anchor, spring: JointSpring::default() },
        }
    }
}

impl JointSettings {
    pub(super) fn check(&self) -> Result<(), InvalidField> {
        if self.other == Some(self.body) {
            return Err(Violation::JoinedToItself.of("to"));
        }
        invalid::place("at", self.at)?;
        invalid::place("anchor", self.kind.anchor().unwrap_or_default())?;
        invalid::positive("break", self.strength.unwrap_or(1.0), 0.0, f64::INFINITY)?;
        match &self.kind {
            JointKind::Hinge(dof) => dof.check("angle"),
            JointKind::Slider(dof) => dof.check("travel"),
            JointKind::Weld | JointKind::Ball => Ok(()),
            JointKind::BallLimits(ball) => check_armature(ball.armature).and(ball.spring.check()),
            JointKind::Generic(axes) => invalid::rotation("rotation", axes.rotation),
            JointKind::Tether { length, .. } => invalid::positive("length", *length, 0.0, MAX_DISTANCE),
            JointKind::Spring { spring, .. } => {
                invalid::not_negative("length", spring.rest)?;
                spring.check()
            }
        }
    }
}
