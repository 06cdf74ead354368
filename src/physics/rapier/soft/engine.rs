//! The world of Rapier's in which soft bodies live, made cloneable and storable.

use rapier3d::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use rapier3d::prelude::{PhysicsWorld, Real};
use serde::{Deserialize, Deserializer, Serialize};

use crate::physics::MAX_SPEED;
use crate::physics::rapier::workarounds::ClothOnHeightfield;

#[derive(Serialize, Deserialize)]
pub struct SoftWorld {
    #[serde(deserialize_with = "with_dispatcher")]
    pub world: PhysicsWorld,
}

fn set_dispatcher(world: &mut PhysicsWorld) {
    world.narrow_phase.set_query_dispatcher(ClothOnHeightfield.chain(DefaultQueryDispatcher));
}

/// Rapier does not store its dispatcher.
fn with_dispatcher<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PhysicsWorld, D::Error> {
    let mut world = PhysicsWorld::deserialize(deserializer)?;
    set_dispatcher(&mut world);
    Ok(world)
}

impl Default for SoftWorld {
    fn default() -> Self {
        let mut world = PhysicsWorld::new();
        set_dispatcher(&mut world);
        // A body that reaches this cap is reported as a runaway, so no speed is ever capped silently.
        world.integration_parameters.normalized_max_linear_velocity = 2.0 * MAX_SPEED as Real;
        // A proxy's load is worked out from its motion, which Rapier's own sweeps and added substeps would upset.
        world.integration_parameters.max_ccd_substeps = 0;
        world.integration_parameters.soft_bodies.max_extra_substeps = 0;
        Self { world }
    }
}

impl Clone for SoftWorld {
    /// The pipelines hold only scratch buffers, which the next step rebuilds.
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
        Self { world }
    }
}
