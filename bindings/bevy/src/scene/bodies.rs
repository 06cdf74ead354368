//! The entities of a scene's rigid bodies and media.

use std::collections::BTreeMap;
use std::mem::take;

use bevy::prelude::*;
use jounce::{Appearance, MotionRuntime, Shape};

use super::ScenePart;
use crate::convert::transform;
use crate::draw;

const WATER: [f64; 3] = [0.25, 0.55, 0.8];

/// A body's poses at the last two fixed steps.
#[derive(Component)]
pub(crate) struct Samples([Transform; 2]);

#[derive(Default)]
pub(super) struct Bodies {
    /// By the body's id.
    entities: BTreeMap<u64, Entity>,
    media: Vec<(String, Shape)>,
    media_entities: Vec<Entity>,
}

impl Bodies {
    pub fn entity(&self, id: u64) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Only a reload changes a body's shapes, which are costly to read.
    pub fn sync(&mut self, world: &mut World, root: Entity, runtime: &MotionRuntime, is_reloaded: bool) {
        let mut gone = take(&mut self.entities);
        for body in runtime.bodies() {
            let (known, pose) = (gone.remove(&body.id()), transform(body.interpolated_pose()));
            let entity = known.unwrap_or_else(|| {
                let name = Name::new(body.name().to_owned());
                world.spawn((name, pose, Samples([pose; 2]), ScenePart, ChildOf(root))).id()
            });
            if known.is_none() || is_reloaded {
                draw::set_shapes(world, entity, &body.drawn_shapes());
            }
            draw::set_appearance(world, entity, body.appearance());
            if let Some(mut samples) = world.get_mut::<Samples>(entity) {
                samples.0 = [samples.0[1], pose];
            }
            self.entities.insert(body.id(), entity);
        }
        despawn(world, gone.into_values());
        self.sync_media(world, root, runtime);
    }

    fn sync_media(&mut self, world: &mut World, root: Entity, runtime: &MotionRuntime) {
        let media: Vec<_> = runtime.media().map(|(name, shape)| (name.to_owned(), shape)).collect();
        if media == self.media {
            return;
        }
        despawn(world, self.media_entities.drain(..));
        for (name, shape) in &media {
            let entity =
                world.spawn((Name::new(name.clone()), Transform::IDENTITY, ScenePart, ChildOf(root))).id();
            draw::set_shapes(world, entity, std::slice::from_ref(shape));
            draw::set_appearance(world, entity, Appearance::new(Some(WATER), 0.4, [1.0; 3]));
            self.media_entities.push(entity);
        }
        self.media = media;
    }
}

/// The game may have despawned some already.
pub(super) fn despawn(world: &mut World, entities: impl Iterator<Item = Entity>) {
    for entity in entities {
        world.try_despawn(entity).ok();
    }
}

pub(crate) fn interpolate_bodies(time: Res<Time<Fixed>>, mut bodies: Query<(&Samples, &mut Transform)>) {
    let part = time.overstep_fraction();
    for (Samples([from, to]), mut transform) in &mut bodies {
        // A body at rest keeps its exact pose, so that it does not count as changed.
        let (translation, rotation) = if from == to {
            (to.translation, to.rotation)
        } else {
            (from.translation.lerp(to.translation, part), from.rotation.slerp(to.rotation, part))
        };
        transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
    }
}
