//! The narrow interface through which every load and sensor passes.

use glam::{DQuat, DVec3};

/// Names a body. The id of a removed body never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId {
    /// Small and dense, so that it can index a table.
    pub index: u32,
    pub generation: u32,
}

/// What an action asks of a body for one step. Vectors are in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// A force through the centre of mass, and a torque.
    Wrench { force: DVec3, torque: DVec3 },
}

/// How far a shaft has turned, unwrapped, and how fast it turns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shaft {
    pub angle: f64,
    pub speed: f64,
}

/// Two bodies that began to touch.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub body: BodyId,
    pub other: BodyId,
    pub point: DVec3,
    /// Points from `other` towards `body`: the way that `body` is pushed.
    pub normal: DVec3,
    pub impulse: f64,
}

/// What happened during a step. The caller keeps one and reuses its buffers.
#[derive(Clone, Debug, Default)]
pub struct StepReport {
    pub contacts: Vec<Contact>,
    pub separations: Vec<(BodyId, BodyId)>,
    /// Bodies that went away without the script's asking, as when a host removes one.
    pub removed: Vec<BodyId>,
}

/// A world of bodies. Callers check [`World::contains`] before they read or load a body.
pub trait World {
    fn find(&self, name: &str) -> Option<BodyId>;
    fn contains(&self, body: BodyId) -> bool;
    fn name(&self, body: BodyId) -> &str;
    fn has_tag(&self, body: BodyId, tag: &str) -> bool;
    /// Every body, in the order made.
    fn bodies(&self) -> Vec<BodyId>;

    fn position(&self, body: BodyId) -> DVec3;
    fn rotation(&self, body: BodyId) -> DQuat;
    fn velocity(&self, body: BodyId) -> DVec3;
    fn angular_velocity(&self, body: BodyId) -> DVec3;

    /// Applies `load` for `share`, 0 to 1, of the coming step. Calls come in starting order.
    fn apply(&mut self, body: BodyId, load: &Load, share: f64);
    /// Uses up the applied loads, and replaces the contents of `report`.
    fn step(&mut self, dt: f64, report: &mut StepReport);
    /// Whether nothing moves, so that a run with no programs left can end.
    fn is_still(&self) -> bool;
}
