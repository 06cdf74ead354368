//! The game's own `bevy_rapier3d` bodies.
//!
//! Scripts run after the game's components have been copied into Rapier and before it steps, and work on Rapier's
//! own sets. So they see this step's state, and leave the game's `ExternalForce`s and joints as they are.

mod adapter;
mod characters;
mod queries;
mod settings;
mod setup;
mod shapes;
mod step;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::RigidBody as RawBody;

use super::entities::Entities;
use super::motion::{Simulated, place_children_again};
use crate::JounceSystems;
use crate::convert::entity;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<step::Overrides>()
        .add_observer(|removed: On<Remove, RapierRigidBodyHandle>, mut commands: Commands| {
            commands.entity(removed.entity).try_remove::<Simulated>();
        })
        .add_observer(characters::release)
        .add_systems(Startup, move |schedules: Res<Schedules>| setup::check_schedule(&schedules, schedule))
        .configure_sets(
            schedule,
            JounceSystems.after(PhysicsSet::SyncBackend).before(PhysicsSet::StepSimulation),
        )
        .add_systems(
            schedule,
            (
                characters::prepare.before(PhysicsSet::SyncBackend),
                (setup::check_timestep, setup::adopt).after(PhysicsSet::SyncBackend).before(JounceSystems),
                (step::move_kinematic_bodies, characters::walk)
                    .chain()
                    .after(JounceSystems)
                    .before(PhysicsSet::StepSimulation),
                step::restore.after(PhysicsSet::StepSimulation).before(PhysicsSet::Writeback),
                (step::drop_read_messages, step::correct_children, place_children_again)
                    .chain()
                    .after(PhysicsSet::Writeback),
            )
                .chain(),
        );
}

pub(super) fn default_context(world: &mut World) -> Option<Entity> {
    let find = |contexts: Query<Entity, With<DefaultRapierContext>>| contexts.single().ok();
    world.run_system_cached(find).ok().flatten()
}

/// Rapier's bodies, over the world of bare transforms.
pub(super) struct Physics<'w> {
    entities: Entities<'w>,
    /// The context of contacts, queries and new bodies.
    context: Entity,
}

impl<'w> Physics<'w> {
    pub fn new(entities: Entities<'w>, context: Entity) -> Self {
        Self { entities, context }
    }

    fn get<C: Component>(&self, key: u64) -> Option<&C> {
        self.entities.world().get(entity(key))
    }

    /// A component of the context that a body is in.
    fn of_context<C: Component>(&self, key: u64) -> Option<&C> {
        self.entities.world().get(self.get::<RapierContextEntityLink>(key)?.0)
    }

    fn body(&self, key: u64) -> Option<&RawBody> {
        self.of_context::<RapierRigidBodySet>(key)?.bodies.get(self.get::<RapierRigidBodyHandle>(key)?.0)
    }

    fn body_mut(&mut self, key: u64) -> Option<&mut RawBody> {
        let (context, handle) =
            (self.get::<RapierContextEntityLink>(key)?.0, self.get::<RapierRigidBodyHandle>(key)?.0);
        self.entities.world_mut().get_mut::<RapierRigidBodySet>(context)?.into_inner().bodies.get_mut(handle)
    }
}
