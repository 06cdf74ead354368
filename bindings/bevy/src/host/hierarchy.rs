//! Poses in the world's frame, from the chain of `Transform`s. `GlobalTransform` would be a frame old.

use bevy::prelude::*;

/// The entity, and then each ancestor.
pub(super) fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |entity| world.get::<ChildOf>(*entity).map(ChildOf::parent))
}

/// The entity's own transform, and then each ancestor's.
pub(super) fn chain(world: &World, entity: Entity) -> impl Iterator<Item = &Transform> {
    lineage(world, entity).map_while(|entity| world.get(entity))
}

pub(super) fn pose(world: &World, entity: Entity) -> (Vec3, Quat) {
    chain(world, entity).fold((Vec3::ZERO, Quat::IDENTITY), |(position, rotation), frame| {
        (frame.transform_point(position), frame.rotation * rotation)
    })
}

/// Sets either part of a pose, and leaves the other and the scale as they are.
pub(super) fn set_pose(world: &mut World, entity: Entity, position: Option<Vec3>, rotation: Option<Quat>) {
    let (mut position, mut rotation) = (position, rotation);
    for frame in chain(world, entity).skip(1).collect::<Vec<_>>().into_iter().rev() {
        let inverse = frame.rotation.inverse();
        position = position.map(|position| inverse * (position - frame.translation) / frame.scale);
        rotation = rotation.map(|rotation| inverse * rotation);
    }
    let Some(mut transform) = world.get_mut::<Transform>(entity) else { return };
    transform.set_if_neq(Transform {
        // No place in a parent of no size is anywhere else.
        translation: position.filter(|position| position.is_finite()).unwrap_or(transform.translation),
        rotation: rotation.map_or(transform.rotation, Quat::normalize),
        scale: transform.scale,
    });
}
