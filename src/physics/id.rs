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
