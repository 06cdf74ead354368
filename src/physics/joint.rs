//! The description of a joint. All that depends on its kind is here and in `rapier/joints/equations.rs`. The matches
//! in both are exhaustive, so the compiler lists what a new [`JointKind`] must define.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::BodyId;
use super::invalid::{self, InvalidField, MAX_DISTANCE, Violation};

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
    pub spring: JointSpring,
    /// The limits of a drive that is given none of its own. Each may be infinite.
    pub max_effort: f64,
    pub max_speed: f64,
}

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
            spring: JointSpring::default(),
            max_effort: f64::INFINITY,
            max_speed: f64::INFINITY,
        }
    }

    fn check(&self, start_field: &'static str) -> Result<(), InvalidField> {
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
        invalid::number("rest", self.spring.rest)?;
        self.spring.check()
    }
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
            Self::Tether { .. } => "tether",
            Self::Spring { .. } => "spring-joint",
        }
    }

    /// The degree of freedom that motors drive and sensors read, if it has exactly one.
    pub fn dof(&self) -> Option<&JointDof> {
        match self {
            Self::Hinge(dof) | Self::Slider(dof) => Some(dof),
            Self::Weld | Self::Ball | Self::BallLimits(_) | Self::Tether { .. } | Self::Spring { .. } => None,
        }
    }

    pub(super) fn spring(&self) -> JointSpring {
        match self {
            Self::Spring { spring, .. } => *spring,
            Self::Hinge(dof) | Self::Slider(dof) => dof.spring,
            Self::Weld | Self::Ball | Self::BallLimits(_) | Self::Tether { .. } => JointSpring::default(),
        }
    }

    /// Whether that degree of freedom is an angle.
    pub fn is_hinge(&self) -> bool {
        match self {
            Self::Hinge(_) => true,
            Self::Slider(_) | Self::Weld | Self::Ball | Self::BallLimits(_) => false,
            Self::Tether { .. } | Self::Spring { .. } => false,
        }
    }

    /// The anchor on the other body of a distance joint. Any other joint has one anchor for both bodies.
    pub(super) fn anchor(&self) -> Option<DVec3> {
        match self {
            Self::Tether { anchor, .. } | Self::Spring { anchor, .. } => Some(*anchor),
            Self::Hinge(_) | Self::Slider(_) | Self::Weld | Self::Ball | Self::BallLimits(_) => None,
        }
    }

    /// Without the settings that a reload can change while the joint keeps its frames.
    pub(super) fn geometry(self) -> Self {
        let bare = |JointDof { axis, start, .. }| JointDof { start, ..JointDof::new(axis) };
        match self {
            Self::Hinge(dof) => Self::Hinge(bare(dof)),
            Self::Slider(dof) => Self::Slider(bare(dof)),
            Self::Weld | Self::Ball | Self::BallLimits(_) => self,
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
            JointKind::Weld | JointKind::Ball | JointKind::BallLimits(_) => Ok(()),
            JointKind::Tether { length, .. } => invalid::positive("length", *length, 0.0, MAX_DISTANCE),
            JointKind::Spring { spring, .. } => {
                invalid::not_negative("length", spring.rest)?;
                spring.check()
            }
        }
    }
}
