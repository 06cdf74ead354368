//! Kinematic motion: where scripts send a body in a step, and how fast a bare transform has moved.

use bevy::prelude::*;

use super::hierarchy;

/// Marks a rigid body of a physics engine, which moves it and knows its velocity.
#[derive(Component)]
pub(crate) struct Simulated;

#[derive(Component, Default)]
pub(crate) struct Motion {
    /// Where a script wants it when this step ends, and its velocity then.
    pub(super) next_position: Option<(Vec3, Vec3)>,
    pub(super) next_rotation: Option<(Quat, Vec3)>,
    /// Velocities that a script has set, which hold until it sets others or moves the body.
    pub(super) velocity: Vec3,
    pub(super) angular_velocity: Vec3,
    /// The sum of this step's walks.
    pub(super) walk: Vec3,
    /// The pose at the start of this step, and the velocities that led to it.
    pub(super) last_pose: Option<(Vec3, Quat)>,
    pub(super) measured: [Vec3; 2],
}

impl Motion {
    pub(super) fn is_moving(&self) -> bool {
        self.next_position.is_some()
            || self.next_rotation.is_some()
            || [self.velocity, self.angular_velocity, self.walk] != [Vec3::ZERO; 3]
    }

    /// The parts of the pose that are to change in a step that starts from this one.
    pub(super) fn take_target(
        &mut self,
        (position, rotation): (Vec3, Quat),
        dt: f32,
    ) -> (Option<Vec3>, Option<Quat>) {
        let (shift, turn) =
            ((self.velocity + std::mem::take(&mut self.walk)) * dt, self.angular_velocity * dt);
        let shifted = (shift != Vec3::ZERO).then(|| position + shift);
        let turned = (turn != Vec3::ZERO).then(|| (Quat::from_scaled_axis(turn) * rotation).normalize());
        (
            self.next_position.take().map(|next| next.0).or(shifted),
            self.next_rotation.take().map(|next| next.0).or(turned),
        )
    }
}

/// The angular velocity that leads from one rotation to another, the shorter way.
pub(super) fn angular_velocity(from: Quat, to: Quat, dt: f32) -> Vec3 {
    let turn = to * from.inverse();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis() / dt
}

type Bare<'a> = QueryState<(Entity, &'a Motion), Without<Simulated>>;

/// Finite differences give a velocity to what the game, or a parent, moves.
pub(crate) fn measure_motion(world: &mut World, bodies: &mut Bare<'static>) {
    let dt = world.resource::<Time<Fixed>>().delta_secs();
    let poses: Vec<_> =
        bodies.iter(world).map(|(entity, _)| (entity, hierarchy::pose(world, entity))).collect();
    for (entity, now) in poses {
        let Some(mut motion) = world.get_mut::<Motion>(entity) else { continue };
        let before = motion.last_pose.replace(now).unwrap_or(now);
        motion.measured = [(now.0 - before.0) / dt, angular_velocity(before.1, now.1, dt)];
    }
}

pub(crate) fn move_transforms(world: &mut World, bodies: &mut Bare<'static>) {
    let dt = world.resource::<Time<Fixed>>().delta_secs();
    let moving = bodies.iter(world).filter(|(_, motion)| motion.is_moving());
    let mut moving: Vec<Entity> = moving.map(|(entity, _)| entity).collect();
    // A child's place in its parent follows from where the parent ends up.
    moving.sort_by_cached_key(|entity| hierarchy::chain(world, *entity).count());
    for entity in moving {
        let pose = hierarchy::pose(world, entity);
        let Some(mut motion) = world.get_mut::<Motion>(entity) else { continue };
        let (position, rotation) = motion.take_target(pose, dt);
        hierarchy::set_pose(world, entity, position, rotation);
    }
}
