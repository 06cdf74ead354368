//! Which entities scripts know as bodies, and by what names.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use jounce::MotionRuntime;

use crate::host::Motion;
use crate::report::publish_error;

/// Makes an entity a body that scripts can name, sense and move, until it is despawned or disabled.
///
/// An entity with a [`Script`](crate::Script) has one already, and so do Rapier's bodies and free colliders.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform)]
pub struct ScriptBody {
    /// For `tagged?`, and filters such as `"tag:player"`.
    pub tags: Vec<String>,
}

impl ScriptBody {
    /// A body with these tags.
    pub fn tagged(tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tags: tags.into_iter().map(Into::into).collect() }
    }
}

/// What scripts call a [`ScriptBody`]. The plugin adds it at the body's first step.
///
/// It is the entity's `Name` at that time, such as `Door`. If there is none, or another body has it, the entity's
/// id is added: `Door#12v0`, or `#12v0`.
#[derive(Component, Debug, Deref)]
#[component(immutable, on_insert = note_arrival, on_discard = note_departure)]
#[require(Motion)]
pub struct BodyName(pub(crate) String);

/// Finds the entity of a body that a script has named.
#[derive(Resource, Debug, Default)]
pub struct BodyNames {
    entities: HashMap<String, Entity>,
    /// Bodies that have gone, of which the runtime has yet to hear.
    pub(crate) departed: Vec<(Entity, String)>,
}

impl BodyNames {
    /// The entity with this [`BodyName`].
    pub fn entity(&self, name: &str) -> Option<Entity> {
        self.entities.get(name).copied()
    }
}

fn note_arrival(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(name) = world.get::<BodyName>(entity).map(|name| name.0.clone()) else { return };
    world.resource_mut::<BodyNames>().entities.insert(name, entity);
}

/// A hook misses nothing, while `RemovedComponents` forgets what goes in frames with no fixed step.
fn note_departure(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(name) = world.get::<BodyName>(entity).map(|name| name.0.clone()) else { return };
    let Some(mut names) = world.get_resource_mut::<BodyNames>() else { return };
    names.entities.remove(&name);
    names.departed.push((entity, name));
}

/// Tells the runtime of the bodies that have gone and come, in that order, so that a name can pass between them.
pub(crate) fn sync(world: &mut World, runtime: &mut MotionRuntime) {
    let mut names = world.resource_mut::<BodyNames>();
    for (_, name) in std::mem::take(&mut names.departed) {
        // A script may have removed the body itself, and made another of that name.
        if names.entity(&name).is_none() {
            runtime.remove_body(&name);
        }
    }
    for (entity, wanted) in world.run_system_cached(unnamed).unwrap_or_default() {
        let is_free = !wanted.is_empty() && world.resource::<BodyNames>().entity(&wanted).is_none();
        let name = if is_free { wanted } else { format!("{wanted}#{entity}") };
        match runtime.add_body(&name, entity.to_bits()) {
            Ok(()) => {
                world.entity_mut(entity).insert(BodyName(name));
            }
            Err(error) => {
                publish_error(world, &error, None);
                world.entity_mut(entity).remove::<ScriptBody>();
            }
        }
    }
}

type Unnamed = (With<ScriptBody>, Without<BodyName>);

/// In the order of their ids, which is that of spawning until ids are reused, and not that of their archetypes.
fn unnamed(bodies: Query<(Entity, Option<&Name>), Unnamed>) -> Vec<(Entity, String)> {
    let named = |(entity, name): (Entity, Option<&Name>)| (entity, name.map_or("", Name::as_str).to_owned());
    let mut found: Vec<_> = bodies.iter().map(named).collect();
    found.sort_unstable_by_key(|(entity, _)| entity.index_u32());
    found
}
