//! What lasts for one of Rapier's steps. Rapier keeps forces, motors and velocities from step to step, so the game's
//! own are noted before scripts change them, and put back afterwards.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics as raw;
use bevy_rapier3d::rapier::math::Pose;

use crate::host::motion::{Motion, angular_velocity};

/// What is to be put back after the step.
pub(super) enum Override {
    Load { body: raw::RigidBodyHandle, force: Vec3, torque: Vec3 },
    Motor { joint: raw::ImpulseJointHandle, data: Box<raw::GenericJoint> },
    Velocity { body: raw::RigidBodyHandle, linear: Option<Vec3>, angular: Option<Vec3> },
}

/// Each with its context.
#[derive(Resource, Default)]
pub(super) struct Overrides(pub Vec<(Entity, Override)>);

pub(super) fn move_kinematic_bodies(
    mut bodies: Query<(&mut Motion, &RapierRigidBodyHandle, &RapierContextEntityLink)>,
    mut contexts: Query<&mut RapierRigidBodySet>,
    mut overrides: ResMut<Overrides>,
    time: Res<Time<Fixed>>,
) {
    let dt = time.delta_secs();
    for (mut motion, handle, link) in bodies.iter_mut().filter(|(motion, ..)| motion.is_moving()) {
        let Some(body) =
            contexts.get_mut(link.0).ok().and_then(|set| set.into_inner().bodies.get_mut(handle.0))
        else {
            continue;
        };
        let (linear, angular) =
            (motion.next_position.map(|next| next.1), motion.next_rotation.map(|next| next.1));
        // The game, or its character controller, may have sent the body somewhere already.
        let is_position_based = body.body_type() == raw::RigidBodyType::KinematicPositionBased;
        let from = *if is_position_based { body.next_position() } else { body.position() };
        let (position, rotation) = motion.take_target((from.translation, from.rotation), dt);
        let to = Pose::from_parts(position.unwrap_or(from.translation), rotation.unwrap_or(from.rotation));
        if is_position_based {
            body.set_next_kinematic_position(to);
        } else if body.is_kinematic() {
            let linear = position.map(|_| linear.unwrap_or(body.linvel()));
            overrides.0.push((link.0, Override::Velocity { body: handle.0, linear, angular }));
            if position.is_some() {
                body.set_linvel((to * body.local_center_of_mass() - body.center_of_mass()) / dt, true);
            }
            if rotation.is_some() {
                body.set_angvel(angular_velocity(from.rotation, to.rotation, dt), true);
            }
        }
    }
}

pub(super) fn restore(
    mut overrides: ResMut<Overrides>,
    mut contexts: Query<(&mut RapierRigidBodySet, &mut RapierContextJoints)>,
) {
    for (context, change) in overrides.0.drain(..).rev() {
        let Ok((mut set, mut joints)) = contexts.get_mut(context) else { continue };
        match change {
            Override::Load { body, force, torque } => {
                let Some(body) = set.bodies.get_mut(body) else { continue };
                body.reset_forces(false);
                body.reset_torques(false);
                body.add_force(force, false);
                body.add_torque(torque, false);
            }
            Override::Motor { joint, data } => {
                let Some(joint) = joints.impulse_joints.get_mut(joint, false) else { continue };
                (joint.data.motor_axes, joint.data.motors) = (data.motor_axes, data.motors);
            }
            Override::Velocity { body, linear, angular } => {
                let Some(body) = set.bodies.get_mut(body) else { continue };
                body.set_linvel(linear.unwrap_or(body.linvel()), false);
                body.set_angvel(angular.unwrap_or(body.angvel()), false);
            }
        }
    }
}

type ChildBody<'a> = (&'a mut Transform, &'a ChildOf, &'a RapierRigidBodyHandle, &'a RapierContextEntityLink);

/// `bevy_rapier3d` 0.36 turns a parent's scale in place of its child's position, and so misplaces the `Transform` of
/// each body whose parent is turned.
pub(super) fn correct_children(
    mut bodies: Query<ChildBody, Without<RigidBodyDisabled>>,
    parents: Query<&GlobalTransform>,
    contexts: Query<(&RapierRigidBodySet, &RapierConfiguration)>,
) {
    for (mut transform, child_of, handle, link) in &mut bodies {
        let (Ok(parent), Ok((set, configuration))) = (parents.get(child_of.parent()), contexts.get(link.0))
        else {
            continue;
        };
        let Some(body) = set.bodies.get(handle.0) else { continue };
        if configuration.physics_pipeline_active && parent.rotation().xyz() != Vec3::ZERO {
            let place = parent.affine().inverse().transform_point3(body.translation());
            if place.is_finite() {
                transform.translation = place;
            }
        }
    }
}

/// `bevy_rapier3d` sends itself these as bodies come and go, and never drops them.
pub(super) fn drop_read_messages(messages: Option<ResMut<Messages<MassModifiedEvent>>>) {
    if let Some(mut messages) = messages {
        messages.update();
    }
}
