//! Rapier's own state, made cloneable.

use rapier3d::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use rapier3d::prelude::{NarrowPhase, PhysicsWorld, Real, RigidBodyBuilder, RigidBodyHandle};

use super::footing::Footing;
use crate::physics::FASTEST;

pub(super) struct Engine {
    pub world: PhysicsWorld,
    /// The fixed body to which joints to the world are attached.
    pub anchor: RigidBodyHandle,
}

impl Default for Engine {
    fn default() -> Self {
        let mut world = PhysicsWorld::new();
        world.narrow_phase = NarrowPhase::with_query_dispatcher(Footing.chain(DefaultQueryDispatcher));
        // A body that reaches this cap is reported as a runaway, so no speed is ever capped silently.
        world.integration_parameters.normalized_max_linear_velocity = 2.0 * FASTEST as Real;
        let anchor = world.insert_body(RigidBodyBuilder::fixed());
        Self { world, anchor }
    }
}

impl Clone for Engine {
    /// The pipelines hold only workspace, which the next step rebuilds.
    fn clone(&self) -> Self {
        let world = PhysicsWorld {
            gravity: self.world.gravity,
            integration_parameters: self.world.integration_parameters,
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            multibody_joints: self.world.multibody_joints.clone(),
            soft_bodies: self.world.soft_bodies.clone(),
            ccd_solver: self.world.ccd_solver.clone(),
            physics_pipeline: Default::default(),
            collision_pipeline: Default::default(),
        };
        Self { world, anchor: self.anchor }
    }
}
