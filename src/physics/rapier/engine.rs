//! Rapier's own state, made cloneable and storable.

use rapier3d::parry::query::{DefaultQueryDispatcher, QueryDispatcher};
use rapier3d::prelude::{PhysicsWorld, Real, RigidBodyBuilder, RigidBodyHandle};
use serde::{Deserialize, Deserializer, Serialize};

use super::footing::Footing;
use crate::physics::FASTEST;

/// The part of the smallest body's reach by which two bodies may move before their contact is found anew.
const STALE: Real = 0.05;

#[derive(Serialize, Deserialize)]
pub(super) struct Engine {
    #[serde(deserialize_with = "with_footing")]
    pub world: PhysicsWorld,
    /// The fixed body to which joints to the world are attached.
    pub anchor: RigidBodyHandle,
}

fn mend_contacts(world: &mut PhysicsWorld) {
    world.narrow_phase.set_query_dispatcher(Footing.chain(DefaultQueryDispatcher));
}

/// Rapier does not store its dispatcher.
fn with_footing<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PhysicsWorld, D::Error> {
    let mut world = PhysicsWorld::deserialize(deserializer)?;
    mend_contacts(&mut world);
    Ok(world)
}

impl Default for Engine {
    fn default() -> Self {
        let mut world = PhysicsWorld::new();
        mend_contacts(&mut world);
        // A body that reaches this cap is reported as a runaway, so no speed is ever capped silently.
        world.integration_parameters.normalized_max_linear_velocity = 2.0 * FASTEST as Real;
        super::workarounds::contact_clustering::disable(&mut world.integration_parameters);
        let anchor = world.insert_body(RigidBodyBuilder::fixed());
        Self { world, anchor }
    }
}

impl Engine {
    /// Rapier reuses a contact, with its normal, until its bodies have moved by 5 cm. A small body would strike
    /// what it ought to pass, and roll on beyond an edge. Call with each dynamic body's reach.
    pub fn keep_contacts_fresh_for(&mut self, reach: Real) {
        let distance = &mut self.world.integration_parameters.normalized_contact_recycle_distance;
        *distance = distance.min(STALE * reach);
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
