//! What a joint is, as its maker describes it.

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
    /// Where it holds `body`.
    pub at: DVec3,
    /// The force above which it breaks.
    pub strength: Option<f64>,
    /// Whether its two bodies collide with each other.
    pub collide: bool,
}

/// What a joint leaves free.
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

/// The one way in which a hinge turns or a slider slides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointDof {
    pub axis: DVec3,
    /// The angle or travel that it reads when made.
    pub start: f64,
    pub limits: Option<[f64; 2]>,
    /// The torque or force that resists any motion.
    pub friction: f64,
    pub spring: JointSpring,
}

/// The limits of a ball joint.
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

/// A spring and a damper, side by side.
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
    #[cfg(test)]
    pub fn new(axis: DVec3) -> Self {
        Self { axis, start: 0.0, limits: None, friction: 0.0, spring: JointSpring::default() }
    }

    fn check(&self, start_field: &'static str) -> Result<(), InvalidField> {
        invalid::direction("axis", self.axis)?;
        invalid::number(start_field, self.start)?;
        match self.limits {
            Some([low, high]) if low.is_nan() || high.is_nan() => {
                return Err(Violation::NotANumber.of("limits"));
            }
            Some([low, high]) if low > high => return Err(Violation::InvertedLimits.of("limits")),
            // A side may be open, but neither may lie beyond all reach.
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

    /// That of a hinge or slider.
    pub fn freedom(&self) -> Option<&JointDof> {
        match self {
            Self::Hinge(freedom) | Self::Slider(freedom) => Some(freedom),
            _ => None,
        }
    }

    pub(super) fn spring(&self) -> JointSpring {
        match self {
            Self::Spring { spring, .. } => *spring,
            _ => self.freedom().map(|freedom| freedom.spring).unwrap_or_default(),
        }
    }

    pub fn is_hinge(&self) -> bool {
        matches!(self, Self::Hinge(_))
    }

    /// Where a tether or spring holds the other body.
    pub(super) fn anchor(&self) -> Option<DVec3> {
        match self {
            Self::Tether { anchor, .. } | Self::Spring { anchor, .. } => Some(*anchor),
            _ => None,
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
            JointKind::Hinge(freedom) => freedom.check("angle"),
            JointKind::Slider(freedom) => freedom.check("travel"),
            JointKind::Weld | JointKind::Ball | JointKind::BallLimits(_) => Ok(()),
            JointKind::Tether { length, .. } => invalid::positive("length", *length, 0.0, MAX_DISTANCE),
            JointKind::Spring { spring, .. } => {
                invalid::not_negative("length", spring.rest)?;
                spring.check()
            }
        }
    }
}
