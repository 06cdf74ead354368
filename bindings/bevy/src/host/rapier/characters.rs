//! `walk` and `jump`, by collide-and-slide with the settings of the entity's `KinematicCharacterController`.
//!
//! Rapier's own way of carrying a character on a kinematic body cancels the nudge that frees it from the surface,
//! so it sticks to lifts. Here the controller sees only colliders, and the ground's motion is added afterwards.

use bevy::prelude::*;
use bevy_rapier3d::parry::query::DefaultQueryDispatcher;
use bevy_rapier3d::parry::shape::SharedShape;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::control::{CharacterCollision, KinematicCharacterController as RawController};
use bevy_rapier3d::rapier::dynamics::{RigidBodyHandle, RigidBodySet, RigidBodyType};
use bevy_rapier3d::rapier::geometry::{Collider as RawCollider, ColliderHandle};
use bevy_rapier3d::rapier::math::Pose;
use bevy_rapier3d::rapier::pipeline::{QueryFilter as RawFilter, QueryPipeline};

use crate::Script;
use crate::host::hierarchy;

/// How far below the controller's own gap a body still carries a character, in metres.
const CARRYING: f32 = 0.05;

/// A character that scripts move.
#[derive(Component, Default)]
pub(super) struct Walker {
    /// The sum of this step's walks.
    pub walk: Vec3,
    /// Its speed along the controller's `up`.
    pub rise: f32,
    pub is_grounded: bool,
    /// Whether the game, or a word such as `move-to`, moves it in this step, and so decides how it falls.
    pub is_steered: bool,
}

type Scripted = (With<Script>, With<KinematicCharacterController>, Without<Walker>);

/// Gives a character back to the game, so that it no longer falls by itself.
pub(super) fn release(removed: On<Remove, Script>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<Walker>();
}

/// Runs before Rapier takes the game's own translations.
pub(super) fn prepare(
    mut commands: Commands,
    new: Query<(Entity, &KinematicCharacterController), Scripted>,
    mut walkers: Query<(&mut Walker, &KinematicCharacterController)>,
) {
    for (entity, controller) in &new {
        commands.entity(entity).insert(Walker { is_steered: controller.translation.is_some(), ..default() });
    }
    for (mut walker, controller) in &mut walkers {
        walker.is_steered = controller.translation.is_some();
    }
}

type Character<'a> = (
    Entity,
    &'a mut Walker,
    &'a KinematicCharacterController,
    &'a RapierContextEntityLink,
    (Option<&'a RapierRigidBodyHandle>, Option<&'a RapierColliderHandle>),
);
type Context<'a> = (
    &'a RapierConfiguration,
    &'a RapierContextSimulation,
    &'a mut RapierRigidBodySet,
    &'a mut RapierContextColliders,
);

/// Runs once the other kinematic bodies know where they are going.
pub(super) fn walk(
    mut commands: Commands,
    mut characters: Query<Character>,
    mut contexts: Query<Context>,
    transforms: TransformHelper,
    time: Res<Time<Fixed>>,
) {
    let dt = time.delta_secs();
    for (entity, mut walker, controller, link, (handle, collider)) in &mut characters {
        let walk = std::mem::take(&mut walker.walk);
        let Ok((configuration, simulation, set, colliders)) = contexts.get_mut(link.0) else { continue };
        let (bodies, colliders) = (&mut set.into_inner().bodies, &mut colliders.into_inner().colliders);
        let (handle, collider) = (handle.map(|it| it.0), collider.map(|it| it.0));
        let body = handle.and_then(|handle| bodies.get(handle));
        let own = collider.and_then(|collider| colliders.get(collider));
        let Some((shape, offset)) = shape(controller, own) else { continue };
        if !configuration.physics_pipeline_active || body.is_some_and(|body| !body.is_kinematic()) {
            continue;
        }
        let origin = body.map_or_else(
            || {
                // Its `GlobalTransform` lacks what scripts have done in this step.
                let global = transforms.compute_global_transform(entity).unwrap_or_default();
                Pose::from_parts(global.translation(), global.rotation())
            },
            |body| {
                *if is_position_based(body.body_type()) { body.next_position() } else { body.position() }
            },
        );
        let filter = RawFilter {
            flags: controller.filter_flags | QueryFilterFlags::EXCLUDE_SENSORS,
            groups: controller.filter_groups.map(Into::into),
            exclude_collider: collider,
            exclude_rigid_body: handle,
            predicate: None,
        };
        let gravity = configuration.gravity * body.map_or(1.0, |body| body.gravity_scale());
        let mass = controller.custom_mass.or(body.map(|body| body.mass())).unwrap_or(0.0);
        let space =
            simulation.broad_phase.as_query_pipeline(&DefaultQueryDispatcher, bodies, colliders, filter);
        let mut sweep =
            Sweep { controller: raw(controller), space, shape, pose: origin * offset, hits: Vec::new(), dt };
        let end = origin.translation + sweep.step(&mut walker, walk, gravity);

        if controller.apply_impulse_to_dynamic_bodies {
            let Sweep { controller, shape, hits, .. } = sweep;
            let mut space = simulation.broad_phase.as_query_pipeline_mut(
                &DefaultQueryDispatcher,
                bodies,
                colliders,
                filter,
            );
            controller.solve_character_collision_impulses(dt, &mut space, &*shape, mass, &hits);
        }
        match handle.and_then(|handle| bodies.get_mut(handle)) {
            Some(body) if is_position_based(body.body_type()) => body.set_next_kinematic_translation(end),
            Some(body) => body.set_translation(end, true),
            None => {
                commands.queue(move |world: &mut World| hierarchy::set_pose(world, entity, Some(end), None))
            }
        }
    }
}

fn is_position_based(kind: RigidBodyType) -> bool {
    kind == RigidBodyType::KinematicPositionBased
}

/// What a character collides as, and where that is in its own frame.
fn shape(
    controller: &KinematicCharacterController,
    own: Option<&RawCollider>,
) -> Option<(SharedShape, Pose)> {
    match &controller.custom_shape {
        Some((shape, at, rotation)) => Some((shape.raw.clone(), Pose::from_parts(*at, *rotation))),
        None => own.map(|collider| (collider.shared_shape().clone(), Pose::IDENTITY)),
    }
}

fn raw(controller: &KinematicCharacterController) -> RawController {
    RawController {
        up: controller.up.normalize_or(Vec3::Y),
        offset: controller.offset,
        slide: controller.slide,
        autostep: controller.autostep,
        max_slope_climb_angle: controller.max_slope_climb_angle,
        min_slope_slide_angle: controller.min_slope_slide_angle,
        snap_to_ground: controller.snap_to_ground,
        normal_nudge_factor: controller.normal_nudge_factor,
    }
}

/// One character's move in one step.
struct Sweep<'a> {
    controller: RawController,
    space: QueryPipeline<'a>,
    shape: SharedShape,
    pose: Pose,
    hits: Vec<CharacterCollision>,
    dt: f32,
}

impl Sweep<'_> {
    /// Gives how far the character goes.
    fn step(&mut self, walker: &mut Walker, walk: Vec3, gravity: Vec3) -> Vec3 {
        let (up, start) = (self.controller.up, self.pose.translation);
        let falls = !walker.is_steered || walker.rise > 0.0;
        let rise = if falls { [walker.rise, walker.rise + gravity.dot(up) * self.dt] } else { [0.0; 2] };
        let climb = rise[0].midpoint(rise[1]) * self.dt;
        if walker.is_grounded && walk != Vec3::ZERO {
            // On level ground, Rapier can take a rounding error for slipping downhill, and drops the whole move.
            self.controller.min_slope_slide_angle = -1.0;
        }
        let is_near_ground = self.slide(walk * self.dt + up * climb, None);
        let hit_ceiling = climb > 0.0 && (self.pose.translation - start).dot(up) < climb / 2.0;
        walker.is_grounded = is_near_ground && rise[1] <= 0.0;
        walker.rise = if walker.is_grounded || hit_ceiling { 0.0 } else { rise[1] };
        self.controller.snap_to_ground = None;
        // Snapping can overshoot into a large box, and only a move of no length corrects a penetration.
        self.slide(Vec3::ZERO, None);
        if falls && let Some((ground, shift)) = self.ground_shift() {
            self.slide(shift, Some(ground));
        }
        self.pose.translation - start
    }

    /// Moves past all but one body, and gives whether that ends near the ground.
    fn slide(&mut self, shift: Vec3, ignored: Option<RigidBodyHandle>) -> bool {
        let (space, no_bodies) = (self.space, RigidBodySet::new());
        let is_solid = |handle: ColliderHandle, collider: &RawCollider| {
            space.filter.test(space.bodies, handle, collider)
                && (ignored.is_none() || collider.parent() != ignored)
        };
        let colliders =
            QueryPipeline { bodies: &no_bodies, filter: RawFilter::new().predicate(&is_solid), ..space };
        let moved = self
            .controller
            .move_shape(self.dt, &colliders, &*self.shape, &self.pose, shift, |hit| self.hits.push(hit));
        self.pose.translation += moved.translation;
        moved.grounded
    }

    /// The kinematic body underfoot, and how far it takes the character in this step.
    fn ground_shift(&self) -> Option<(RigidBodyHandle, Vec3)> {
        let up = self.controller.up;
        let gap = match self.controller.offset {
            CharacterLength::Absolute(gap) => gap,
            CharacterLength::Relative(part) => part * self.shape.compute_local_aabb().extents().dot(up.abs()),
        };
        let options = ShapeCastOptions::with_max_time_of_impact(gap + CARRYING);
        let (collider, _) = self.space.cast_shape(&self.pose, -up, &*self.shape, options)?;
        let handle = self.space.colliders.get(collider)?.parent()?;
        let (ground, point) =
            (self.space.bodies.get(handle).filter(|body| body.is_kinematic())?, self.pose.translation);
        let shift = if is_position_based(ground.body_type()) {
            *ground.next_position() * ground.position().inverse_transform_point(point) - point
        } else {
            ground.velocity_at_point(point) * self.dt
        };
        (ground.next_position() != ground.position() || ground.is_moving()).then_some((handle, shift))
    }
}
