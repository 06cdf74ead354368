//! The description of a coupling: a weighted sum of joints' coordinates, or the length of a rope, which is itself a
//! coordinate. Gears, belts, differentials, pulleys, mimic joints and tendons are all couplings.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::invalid::{self, InvalidField, MAX_DISTANCE, Violation};
use super::{BodyId, JointDof, JointId, JointSpring};

/// The range of a weight's size, within which its square is still far from the ends of `f64`.
const WEIGHTS: (f64, f64) = (1e-9, 1e9);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CouplingSettings {
    pub sum: CoupledSum,
    pub law: CouplingLaw,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CoupledSum {
    /// Hinges and sliders, each with the weight of its angle or travel.
    Joints(Vec<(JointId, f64)>),
    /// The straight legs between two or more points. The last leg counts `ratio` times.
    Rope { path: Vec<RopePoint>, ratio: f64 },
}

/// An end of a rope, or a sheave that it runs over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RopePoint {
    /// `None` for the world.
    pub body: Option<BodyId>,
    /// In the world's frame, as the bodies lie when the rope is made.
    pub at: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CouplingLaw {
    /// The sum stays at this value. `None` is the value that it has when the coupling is made.
    Held(Option<f64>),
    /// The sum moves as a joint's coordinate does.
    Free { limits: Option<[f64; 2]>, friction: f64, spring: JointSpring },
}

impl CoupledSum {
    pub fn joints(&self) -> &[(JointId, f64)] {
        match self {
            Self::Joints(terms) => terms,
            Self::Rope { .. } => &[],
        }
    }

    pub fn path(&self) -> &[RopePoint] {
        match self {
            Self::Joints(_) => &[],
            Self::Rope { path, .. } => path,
        }
    }

    /// The weight of each leg of a rope.
    pub fn leg_weights(&self) -> impl Iterator<Item = f64> + use<> {
        let (legs, ratio) = match self {
            Self::Joints(_) => (0, 1.0),
            Self::Rope { path, ratio } => (path.len().saturating_sub(1), *ratio),
        };
        (1..=legs).map(move |leg| if leg == legs { ratio } else { 1.0 })
    }

    /// A rope's length through the points as they were given.
    pub fn given_length(&self) -> f64 {
        let legs = self.path().windows(2).zip(self.leg_weights());
        legs.map(|(ends, weight)| weight * ends[0].at.distance(ends[1].at)).sum()
    }

    /// Gives each joint one term, and drops those that have no weight.
    pub fn simplify(&mut self) {
        if let Self::Joints(terms) = self {
            let mut merged = indexmap::IndexMap::<JointId, f64, rustc_hash::FxBuildHasher>::default();
            terms.iter().for_each(|&(joint, weight)| *merged.entry(joint).or_default() += weight);
            *terms = merged.into_iter().filter(|&(_, weight)| weight != 0.0).collect();
        }
    }
}

impl CouplingLaw {
    /// That of a rope, which only pulls.
    pub fn at_most(length: f64) -> Self {
        Self::within([f64::NEG_INFINITY, length])
    }

    pub fn within(limits: [f64; 2]) -> Self {
        Self::Free { limits: Some(limits), friction: 0.0, spring: JointSpring::default() }
    }

    /// The range of the sum. Both ends are the value of one that is held.
    pub fn range(&self) -> [f64; 2] {
        match *self {
            Self::Held(value) => [value.unwrap_or_default(); 2],
            Self::Free { limits, .. } => limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]),
        }
    }
}

impl CouplingSettings {
    /// The word that makes such a coupling.
    pub fn kind_name(&self) -> &'static str {
        match (&self.sum, self.law) {
            (CoupledSum::Rope { .. }, _) => "pulley",
            (CoupledSum::Joints(terms), CouplingLaw::Held(_)) if terms.len() == 2 => "gear",
            (CoupledSum::Joints(_), _) => "couple",
        }
    }

    pub(super) fn check(&self) -> Result<(), InvalidField> {
        match &self.sum {
            CoupledSum::Joints(terms) if terms.is_empty() => {
                return Err(Violation::NotPositive(0.0).of("number of weights"));
            }
            CoupledSum::Joints(terms) => {
                for (_, weight) in terms {
                    invalid::positive("weight", weight.abs(), WEIGHTS.0, WEIGHTS.1)?;
                }
            }
            CoupledSum::Rope { path, ratio } => {
                invalid::positive("number of points", path.len() as f64, 2.0, f64::INFINITY)?;
                path.iter().try_for_each(|point| invalid::place("over", point.at))?;
                invalid::positive("ratio", *ratio, 1e-3, 1e3)?;
                if self.law.range()[1].is_finite() && self.law != CouplingLaw::Held(None) {
                    invalid::positive("length", self.law.range()[1], 0.0, 1e3 * MAX_DISTANCE)?;
                }
            }
        }
        match self.law {
            CouplingLaw::Held(value) => invalid::number("value", value.unwrap_or_default()),
            CouplingLaw::Free { limits, friction, spring } => {
                JointDof { limits, friction, spring, ..JointDof::new(DVec3::X) }.check("value")
            }
        }
    }
}
