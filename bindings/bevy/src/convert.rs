//! Between Jounce's arrays of `f64` and Bevy's types.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;
use jounce::Pose;

pub(crate) fn vector(array: [f64; 3]) -> Vec3 {
    DVec3::from_array(array).as_vec3()
}

pub(crate) fn array(vector: Vec3) -> [f64; 3] {
    vector.as_dvec3().to_array()
}

pub(crate) fn quat(array: [f64; 4]) -> Quat {
    DQuat::from_array(array).as_quat()
}

pub(crate) fn quat_array(quat: Quat) -> [f64; 4] {
    quat.as_dquat().normalize().to_array()
}

pub(crate) fn transform(pose: Pose) -> Transform {
    Transform::from_translation(vector(pose.position)).with_rotation(quat(pose.rotation))
}

/// Jounce knows an entity by its bits, which no later entity has.
pub(crate) fn entity(key: u64) -> Entity {
    Entity::try_from_bits(key).unwrap_or(Entity::PLACEHOLDER)
}
