//! A character's collision queries: where it can slide to, and what ground it can stand on.

use glam::Vec3;
use rapier3d::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{Ray, ShapeCastHit, ShapeCastOptions, contact};
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, QueryPipeline, Shape};

use super::ClimbLimits;
use crate::physics::BodyId;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::broad_phase::owner;

/// A surface whose normal has less y than this is a wall, not ground.
const MIN_GROUND_RISE: f32 = 0.01;
/// So that a slope of just the steepest angle is climbed, whatever the rounding.
const SLOPE_MARGIN: f32 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct GroundHit {
    pub body: BodyId,
    /// The character's origin.
    pub at: Vec3,
    /// The point of contact.
    pub point: Vec3,
}

/// Queries the world with one character's shape. Positions are those of the character's origin.
#[derive(Clone, Copy)]
pub(super) struct CharacterQuery<'a> {
    world: &'a RapierWorld,
    body: BodyId,
    limits: ClimbLimits,
    shape: &'a dyn Shape,
    /// The shape's pose when the origin is the world's.
    pose: Pose,
    skin: f32,
    ignored: [Option<BodyId>; 2],
}

impl<'a> CharacterQuery<'a> {
    pub fn new(world: &'a RapierWorld, body: BodyId, limits: ClimbLimits) -> Self {
        let (shape, state) = (&world.shapes(body)[0], world.state(body));
        let pose = Pose::from_parts(Vec3::ZERO, state.motion.rotation.as_quat()) * shape.pose();
        Self {
            world,
            body,
            limits,
            shape: &*shape.collider,
            pose,
            skin: state.skin as f32,
            ignored: [None; 2],
        }
    }

    /// Ignores a body. At most two can be ignored: a ground, and what is pushed along it.
    pub fn without(self, body: BodyId) -> Self {
        Self { ignored: [Some(body), self.ignored[0]], ..self }
    }

    fn pose_at(&self, at: Vec3) -> Pose {
        Pose::from_translation(at) * self.pose
    }

    pub fn owner(&self, handle: ColliderHandle) -> BodyId {
        owner(self.world.broad_phase.collider(handle))
    }

    fn query<T>(&self, skipped: &[ColliderHandle], ask: impl FnOnce(&QueryPipeline) -> T) -> T {
        let is_obstacle = |handle, _: &Collider| {
            let meets =
                |other| !self.ignored.contains(&Some(other)) && self.world.may_collide(self.body, other);
            !skipped.contains(&handle) && meets(self.owner(handle))
        };
        let filter = QueryFilter::default().exclude_sensors().predicate(&is_obstacle);
        ask(&self.world.broad_phase.query(filter))
    }

    /// Where a move ends, sliding along what it meets.
    pub fn slide(&self, from: Vec3, by: Vec3, met: impl FnMut(CharacterCollision)) -> Vec3 {
        if by.length() < 2e-5 {
            return from + by;
        }
        let slope = self.limits.slope as f32 + SLOPE_MARGIN;
        // Rapier's own stepping and snapping take the edge of a stair under a round foot for a wall.
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(self.skin),
            max_slope_climb_angle: slope,
            min_slope_slide_angle: slope,
            autostep: None,
            snap_to_ground: None,
            normal_nudge_factor: self.skin / 50.0,
            ..Default::default()
        };
        let (dt, pose) = (self.world.dt as f32, self.pose_at(from));
        from + self
            .query(&[], |query| controller.move_shape(dt, query, self.shape, &pose, by, met))
            .translation
    }

    /// The first thing straight above (`sign` 1) or below (−1), passing over walls that it only brushes.
    fn sweep(&self, from: Vec3, sign: f32, reach: f32) -> Option<(ColliderHandle, ShapeCastHit)> {
        let options = ShapeCastOptions {
            max_time_of_impact: reach,
            target_distance: 0.75 * self.skin,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (pose, mut walls) = (self.pose_at(from), Vec::new());
        loop {
            let (handle, hit) =
                self.query(&walls, |query| query.cast_shape(&pose, Vec3::Y * sign, self.shape, options))?;
            if -sign * hit.normal1.y > MIN_GROUND_RISE {
                return Some((handle, hit));
            }
            walls.push(handle);
        }
    }

    /// How far it can rise, up to `max`.
    pub fn headroom(&self, from: Vec3, max: f32) -> f32 {
        self.sweep(from, 1.0, max).map_or(max, |(_, hit)| (hit.time_of_impact - self.skin).max(0.0))
    }

    /// The ground no more than `reach` below, unless it is too steep.
    pub fn find_ground(&self, from: Vec3, reach: f32) -> Option<GroundHit> {
        let (handle, hit) = self.sweep(from, -1.0, reach + self.skin)?;
        self.stand_on(from, handle, &hit).or_else(|| {
            // At the foot of a steep slope, the slope can be met just before the floor.
            let aside = hit.normal1.with_y(0.0).normalize_or_zero() * 2.0 * self.skin;
            let (handle, floor) = self.sweep(from + aside, -1.0, hit.time_of_impact + self.skin / 2.0)?;
            self.stand_on(from, handle, &floor)
        })
    }

    /// The ground that a downward sweep has hit, unless it is too steep.
    fn stand_on(&self, from: Vec3, handle: ColliderHandle, hit: &ShapeCastHit) -> Option<GroundHit> {
        let is_gentle = |normal: Vec3| normal.y >= libm::cosf(self.limits.slope as f32 + SLOPE_MARGIN);
        // On an edge, the normal is the foot's own. The surface just behind the edge is what counts.
        let is_tread = || {
            let inward = -hit.normal1.with_y(0.0).normalize_or_zero();
            let ray = Ray::new(hit.witness1 + (inward + Vec3::Y * 4.0) * self.skin, -Vec3::Y);
            let collider = self.world.broad_phase.collider(handle);
            let found =
                collider.shape().cast_ray_and_get_normal(collider.position(), &ray, 8.0 * self.skin, true);
            found.is_some_and(|found| found.time_of_impact > 0.0 && is_gentle(found.normal))
        };
        let drop = hit.time_of_impact - 0.25 * self.skin / hit.normal1.y.max(0.5);
        let floor = GroundHit { body: self.owner(handle), at: from - Vec3::Y * drop, point: hit.witness1 };
        (is_gentle(hit.normal1) || is_tread()).then_some(floor)
    }

    /// Depenetration: the nearest place that is clear of what it was put in, or of what has moved into it. Dynamic
    /// bodies give way themselves.
    pub fn clear_of_others(&self, mut at: Vec3) -> Vec3 {
        let bounds = self.shape.compute_aabb(&self.pose_at(at)).loosened(self.skin);
        self.query(&[], |query| {
            for (handle, collider) in query.intersect_aabb_conservative(bounds) {
                if !self.world.state(self.owner(handle)).is_dynamic()
                    && let Ok(Some(found)) = contact(
                        collider.position(),
                        collider.shape(),
                        &self.pose_at(at),
                        self.shape,
                        self.skin,
                    )
                    && found.dist < self.skin / 2.0
                {
                    at += found.normal1 * (self.skin - found.dist);
                }
            }
        });
        at
    }
}
