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
    /// Velocities that a script has set, which hold until it sets others or a move stops the body.
    pub(super) velocity: Vec3,
    pub(super) angular_velocity: Vec3,
    /// The sum of this step's walks.
    pub(super) walk: Vec3,
    /// The pose at the start of this step, and the velocities that led to it.
    pub(super) last_pose: Option<(Vec3, Quat)>,
    pub(super) measured: [Vec3; 2],
    /// The parts of its pose that a script has decided in this step, if a physics engine moves an ancestor.
    #[cfg(feature = "rapier")]
    placed: Option<(Option<Vec3>, Option<Quat>)>,
}

impl Motion {
    /// A velocity that has been set follows the target's, since the step in which a move ends has a target too.
    pub(super) fn aim_position(&mut self, position: Vec3, velocity: Vec3) {
        self.next_position = Some((position, velocity));
        if self.velocity != Vec3::ZERO {
            self.velocity = velocity;
        }
    }

    pub(super) fn aim_rotation(&mut self, rotation: Quat, velocity: Vec3) {
        self.next_rotation = Some((rotation, velocity));
        if self.angular_velocity != Vec3::ZERO {
            self.angular_velocity = velocity;
        }
    }

    /// Drops the velocities that scripts have set, which the game has no way to change.
    pub(crate) fn halt(&mut self) {
        (self.velocity, self.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
    }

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
        #[cfg(feature = "rapier")]
        let is_carried = hierarchy::lineage(world, entity).any(|it| world.get::<Simulated>(it).is_some());
        let Some(mut motion) = world.get_mut::<Motion>(entity) else { continue };
        #[cfg(feature = "rapier")]
        if is_carried {
            motion.placed = Some((motion.next_position.map(|it| it.0), motion.next_rotation.map(|it| it.0)));
        }
        let (position, rotation) = motion.take_target(pose, dt);
        hierarchy::set_pose(world, entity, position, rotation);
    }
}

/// Runs after Rapier's step, which has taken its bodies' children away from where scripts sent them.
#[cfg(feature = "rapier")]
pub(super) fn place_children_again(world: &mut World, bodies: &mut Bare<'static>) {
    let placed = bodies.iter(world).filter(|(_, motion)| motion.placed.is_some());
    let mut placed: Vec<Entity> = placed.map(|(entity, _)| entity).collect();
    placed.sort_by_cached_key(|entity| hierarchy::chain(world, *entity).count());
    for entity in placed {
        let target = world.get_mut::<Motion>(entity).and_then(|mut motion| motion.placed.take());
        let (position, rotation) = target.unwrap_or_default();
        hierarchy::set_pose(world, entity, position, rotation);
    }
}
