//! Self-collision: which links of one model, and which of their shapes, may touch. The rules are MuJoCo's.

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
    /// Whether a contact within the model takes the greater of its two frictions.
    pub takes_greater_friction: bool,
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
}
