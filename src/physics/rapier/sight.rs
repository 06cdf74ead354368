//! Keeps Rapier's queries up to date. On its own it learns where a body is only in a step.

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

use super::RapierWorld;
use crate::physics::BodyId;

impl RapierWorld {
    /// Call after placing a body by hand. This is done at once, and not when a query comes, so that
    /// asking never changes a run.
    pub(super) fn show_to_queries(&mut self, body: BodyId) {
        show(&mut self.engine.world, self.motions[body.index as usize].handle);
    }
}

pub(super) fn show(world: &mut PhysicsWorld, body: RigidBodyHandle) {
    let rigid = &world.bodies[body];
    for &handle in rigid.colliders() {
        let collider = &mut world.colliders[handle];
        let within = collider.position_wrt_parent().copied().unwrap_or_default();
        collider.set_position(*rigid.position() * within);
        let bounds = collider.compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        world.broad_phase.set_aabb(&world.integration_parameters, handle, bounds);
    }
}
