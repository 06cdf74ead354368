//! Drives whose effort depends on their joint's position and speed, such as a proportional-derivative (PD) servo, and
//! the log of the efforts that depend on neither.

use serde::{Deserialize, Serialize};

use super::{JointId, Load, Shaft};

/// The effort `bias − stiffness·q − damping·q̇` on a joint at q, clamped to `bounds`. The solver integrates it
/// implicitly, so it is stable at any gain. Neither gain may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DriveLaw {
    pub bias: f64,
    pub stiffness: f64,
    pub damping: f64,
    pub bounds: [f64; 2],
}

impl DriveLaw {
    /// The load that applies it to a hinge or a slider.
    pub fn on(self, joint: JointId) -> Load {
        match self.stiffness > 0.0 || self.damping > 0.0 {
            true => Load::Law { joint, law: self },
            false => Load::JointEffort { joint, effort: self.clamp(self.bias) },
        }
    }

    fn clamp(&self, effort: f64) -> f64 {
        effort.max(self.bounds[0]).min(self.bounds[1])
    }

    /// Several laws on one joint as one, each for its share of the step. The sum has only one pair of bounds, so a law
    /// that is saturated as the step begins counts as a constant, unless it is alone.
    pub fn sum(laws: impl Iterator<Item = (Self, f64)> + Clone, shaft: Shaft) -> Self {
        let is_alone = laws.clone().count() == 1;
        laws.fold(Self::default(), |sum, (mut law, share)| {
            let wanted = law.bias - law.stiffness * shaft.angle - law.damping * shaft.speed;
            let bias = law.clamp(wanted);
            if !is_alone && bias != wanted {
                law = Self { bias, bounds: [bias; 2], ..Self::default() };
            }
            Self {
                bias: sum.bias + share * law.bias,
                stiffness: sum.stiffness + share * law.stiffness,
                damping: sum.damping + share * law.damping,
                bounds: [0, 1].map(|end| sum.bounds[end] + share * law.bounds[end]),
            }
        })
    }

    /// The law as a damper about another speed: that speed, and the damper's coefficient. The spring is taken where
    /// the joint will be `lead` seconds after it is at `position`.
    pub fn as_damper(&self, position: f64, lead: f64) -> (f64, f64) {
        // With no gains left the bounds are equal, and any coefficient will do.
        let resistance = (self.damping + self.stiffness * lead).max(1e-12);
        ((self.bias - self.stiffness * position) / resistance, resistance)
    }
}

/// The plain efforts on each joint, in the coming step and in the last.
#[derive(Clone, Serialize, Deserialize)]
pub struct EffortLog<K> {
    coming: Vec<(K, f64)>,
    /// Sorted by joint.
    last: Vec<(K, f64)>,
}

impl<K> Default for EffortLog<K> {
    fn default() -> Self {
        Self { coming: Vec::new(), last: Vec::new() }
    }
}

impl<K: Copy + Ord> EffortLog<K> {
    #[inline]
    pub fn note(&mut self, joint: K, effort: f64) {
        self.coming.push((joint, effort));
    }

    pub fn finish_step(&mut self) {
        std::mem::swap(&mut self.coming, &mut self.last);
        self.coming.clear();
        self.last.sort_by_key(|(joint, _)| *joint);
    }

    pub fn last(&self, joint: K) -> f64 {
        let first = self.last.partition_point(|(other, _)| *other < joint);
        self.last[first..]
            .iter()
            .take_while(|(other, _)| *other == joint)
            .fold(0.0, |sum, (_, part)| sum + part)
    }
}
