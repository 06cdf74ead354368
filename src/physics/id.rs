//! Generational handles. The id of a removed thing never names another.

/// Names a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId {
    /// Small and dense, so that it can index a table.
    pub index: u32,
    pub generation: u32,
}

/// Names a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId {
    /// Small and dense, so that it can index a table.
    pub index: u32,
    pub generation: u32,
}

impl BodyId {
    pub(super) fn from_key((index, generation): (u32, u32)) -> Self {
        Self { index, generation }
    }

    pub(super) fn key(self) -> (u32, u32) {
        (self.index, self.generation)
    }
}

impl JointId {
    pub(super) fn from_key((index, generation): (u32, u32)) -> Self {
        Self { index, generation }
    }

    pub(super) fn key(self) -> (u32, u32) {
        (self.index, self.generation)
    }
}
