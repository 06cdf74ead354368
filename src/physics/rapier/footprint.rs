//! How much memory a clone of the world takes. A test compares this with the allocator's count.

use rapier3d::prelude::{Collider, ContactManifold, ContactPair, ImpulseJoint, RigidBody};

use super::RapierWorld;
use super::motion::Motion;

/// What is kept beside Rapier's own structures: names, tables, trees, graphs and contact points.
const BESIDE_BODY: usize = 1000;
const BESIDE_PAIR: usize = 160;
const BESIDE_JOINT: usize = 500;
const CONTACT_POINT: usize = 200;
/// With its share of the edges, the cells and the surface.
const SOFT_VERTEX: usize = 1500;

impl RapierWorld {
    /// Rapier does not serialise all that a soft body's contacts carry from step to step.
    pub fn is_stored_exactly(&self) -> bool {
        self.softs.is_empty()
    }

    /// An estimate. Shapes are shared with the original, and do not count.
    pub fn bytes_of_clone(&self) -> usize {
        let world = &self.engine.world;
        let manifold =
            |manifold: &ContactManifold| size_of_val(manifold) + manifold.points.len() * CONTACT_POINT;
        let pair = |pair: &ContactPair| {
            size_of_val(pair) + BESIDE_PAIR + pair.manifolds().iter().map(manifold).sum::<usize>()
        };
        // The slots of removed bodies are copied too.
        let bodies = self.motions.len().max(world.bodies.len());
        bodies * (size_of::<RigidBody>() + size_of::<Motion>() + BESIDE_BODY)
            + world.colliders.len().max(bodies) * size_of::<Collider>()
            + world.narrow_phase.contact_pairs().map(pair).sum::<usize>()
            + world.impulse_joints.len() * (size_of::<ImpulseJoint>() + BESIDE_JOINT)
            + self.vertex_count() * SOFT_VERTEX
    }
}
