//! Self-collision: which links of one model, and which of their shapes, may touch, and with what friction. The rules are MuJoCo's.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Two shapes meet if the type of either shares a bit with the affinity of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContactMask {
    pub kind: u32,
    pub affinity: u32,
}

impl ContactMask {
    fn meets(self, other: Self) -> bool {
        self.kind & other.affinity != 0 || other.kind & self.affinity != 0
    }

    /// It meets whatever any of them does.
    pub fn union(masks: &[Self]) -> Self {
        let add =
            |all: Self, one: &Self| Self { kind: all.kind | one.kind, affinity: all.affinity | one.affinity };
        masks.iter().fold(Self::default(), add)
    }
}

/// How a shape's friction is combined with that of another in its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrictionRule {
    pub priority: i32,
    pub is_frictionless: bool,
}

/// A body's place in its model. It says nothing of bodies outside that model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkFilter {
    pub model: Arc<str>,
    pub link: usize,
    /// The first of the links that are welded together with it.
    pub cluster: usize,
    /// The cluster that its own is joined to, if the two are to pass through each other.
    pub parent: Option<usize>,
    /// Other links that it passes through, in ascending order.
    pub excluded: Vec<usize>,
    /// One for each of its shapes that collide, and their union.
    pub masks: Vec<ContactMask>,
    pub mask: ContactMask,
    /// One for each of those shapes, or none if they combine their friction as any shapes do.
    pub friction_rules: Vec<FrictionRule>,
}

impl LinkFilter {
    /// The one cluster of a model whose links never collide with each other.
    pub const INERT: usize = usize::MAX;

    /// Whether two links of one model pass through each other.
    pub fn passes(&self, other: &Self) -> bool {
        !self.mask.meets(other.mask)
            || self.cluster == other.cluster
            || self.parent == Some(other.cluster)
            || other.parent == Some(self.cluster)
            || self.excluded.binary_search(&other.link).is_ok()
    }

    /// Whether a shape of each may touch. `shapes` are their indices.
    pub fn shapes_meet(&self, other: &Self, shapes: [u32; 2]) -> bool {
        let masks = self.masks.get(shapes[0] as usize).zip(other.masks.get(shapes[1] as usize));
        masks.is_none_or(|(own, others)| own.meets(*others))
    }

    /// The friction between a shape of each, if they have rules for it. `frictions` are the shapes' own.
    pub fn friction(&self, other: &Self, shapes: [u32; 2], frictions: [f64; 2]) -> Option<f64> {
        let rules =
            [self.friction_rules.get(shapes[0] as usize)?, other.friction_rules.get(shapes[1] as usize)?];
        let (is_frictionless, friction) = match rules[0].priority.cmp(&rules[1].priority) {
            Ordering::Greater => (rules[0].is_frictionless, frictions[0]),
            Ordering::Less => (rules[1].is_frictionless, frictions[1]),
            Ordering::Equal => {
                (rules.iter().all(|rule| rule.is_frictionless), frictions[0].max(frictions[1]))
            }
        };
        Some(if is_frictionless { 0.0 } else { friction })
    }
}
