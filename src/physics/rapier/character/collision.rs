//! A character's collision queries: where it can slide to, and what ground it can stand on.

use glam::Vec3;
use rapier3d::control::{CharacterCollision, CharacterLength, KinematicCharacterController};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{Ray, ShapeCastHit, ShapeCastOptions};
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, QueryPipeline, Shape};

use super::overlaps::Squeezers;
use super::{Character, ClimbLimits};
use crate::physics::BodyId;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::broad_phase::owner;
use crate::physics::rapier::workarounds::parallel_rounds::{ParallelRounds, contact};

/// A surface whose normal has less y than this is a wall, not ground.
const MIN_GROUND_RISE: f32 = 0.01;
/// So that a slope of just the steepest angle is climbed, whatever the rounding.
const SLOPE_MARGIN: f32 = 1e-3;
/// A one-way body stops a character only where its normal has at least this cosine with its direction.
const ONE_WAY_COSINE: f32 = 0.5;
/// A surface whose normal has less than this along a character's free axes is not in its way.
const MIN_FREE_NORMAL: f32 = 0.05;
/// The maximum number of surfaces that a character with locked axes slides along in one move.
const MAX_SLIDES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct GroundHit {
    pub body: BodyId,
    /// The character's origin.
    pub at: Vec3,
    /// The point of contact.
    pub point: Vec3,
    /// Out of the ground. On an edge, it is the foot's own.
    pub normal: Vec3,
    /// The broad phase's index of the shape that it stands on.
    pub part: u32,
    /// The velocity at which the surface slides over its body there, as a conveyor's belt does.
    pub belt: Vec3,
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
    pub skin: f32,
    /// 1 for each axis along which it may move, and 0 for each that is locked.
    free: Vec3,
    ignored: [Option<BodyId>; 2],
    pub squeezers: Squeezers,
}

impl<'a> CharacterQuery<'a> {
    pub fn new(world: &'a RapierWorld, body: BodyId, character: &Character) -> Self {
        let (shape, state) = (&world.shapes(body)[0], world.state(body));
        let pose = Pose::from_parts(Vec3::ZERO, state.motion.rotation.as_quat()) * shape.pose();
        Self {
            world,
            body,
            limits: character.limits,
            shape: &*shape.collider,
            pose,
            skin: state.skin as f32,
            free: state.inertia.free.linear.as_vec3(),
            ignored: [None; 2],
            squeezers: character.squeezers,
        }
    }

    pub fn with_squeezers(self, squeezers: Squeezers) -> Self {
        Self { squeezers, ..self }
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
            let is_ignored = |other| self.ignored.contains(&other) || self.squeezers.contains(&other);
            let meets = |other| !is_ignored(Some(other)) && self.world.may_collide(self.body, other);
            !skipped.contains(&handle) && meets(self.owner(handle))
        };
        let filter = QueryFilter::default().exclude_sensors().predicate(&is_obstacle);
        ask(&QueryPipeline { dispatcher: &ParallelRounds, ..self.world.broad_phase.query(filter) })
    }

    /// Whether a shape lets the character through, if their normal out of that shape is `normal`. A one-way body
    /// does, unless the character is on its solid side and not already within it.
    fn lets_through(&self, handle: ColliderHandle, normal: Vec3, at: Vec3) -> bool {
        let body = self.owner(handle);
        let Some(direction) = self.world.settings(body).one_way else { return false };
        let (state, collider) = (self.world.state(body), self.world.broad_phase.collider(handle));
        // A platform that rises moves into a character that has yet to land on it.
        let risen = (2.0 * state.surface_speed() * self.world.dt) as f32;
        normal.dot((state.motion.rotation * direction).as_vec3()) < ONE_WAY_COSINE
            || contact(collider.position(), collider.shape(), &self.pose_at(at), self.shape, 0.0)
                .is_some_and(|found| found.dist < -(self.skin + risen))
    }

    /// Whether it is on its way out of a one-way body, along `normal`.
    fn is_coming_out(&self, body: BodyId, normal: Vec3) -> bool {
        let [own, other] = [self.body, body].map(|body| self.world.state(body).motion.velocity.as_vec3());
        self.world.settings(body).one_way.is_some() && (own - other).dot(normal) > 0.0
    }

    /// The first shape in the way that is not `skipped`. The normal is its part along the free axes, made a unit.
    fn cast(
        &self,
        from: Vec3,
        direction: Vec3,
        [reach, gap]: [f32; 2],
        skipped: &mut Vec<ColliderHandle>,
    ) -> Option<(ColliderHandle, ShapeCastHit)> {
        let options = ShapeCastOptions {
            max_time_of_impact: reach,
            target_distance: gap,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let pose = self.pose_at(from);
        loop {
            let (handle, hit) =
                self.query(skipped, |query| query.cast_shape(&pose, direction, self.shape, options))?;
            let normal = hit.normal1 * self.free;
            if normal.length() > MIN_FREE_NORMAL && !self.lets_through(handle, hit.normal1, from) {
                let normal1 = if self.free == Vec3::ONE { normal } else { normal.normalize() };
                return Some((handle, ShapeCastHit { normal1, ..hit }));
            }
            skipped.push(handle);
        }
    }

    pub fn is_gentle(&self, normal: Vec3) -> bool {
        normal.y >= libm::cosf(self.limits.slope as f32 + SLOPE_MARGIN)
    }

    /// Where a move ends, sliding along what it meets.
    pub fn slide(&self, from: Vec3, by: Vec3, met: impl FnMut(CharacterCollision)) -> Vec3 {
        if by.length() < 2e-5 {
            return from + by * self.free;
        } else if self.free != Vec3::ONE {
            return self.slide_with_locks(from, by * self.free, met);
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
        let (mut skipped, mut hits) = (Vec::new(), Vec::new());
        loop {
            let moved = self.query(&skipped, |query| {
                controller.move_shape(dt, query, self.shape, &pose, by, |hit| hits.push(hit))
            });
            let Some(passed) = hits.iter().find(|met| self.lets_through(met.handle, met.hit.normal1, from))
            else {
                hits.into_iter().for_each(met);
                return from + moved.translation;
            };
            skipped.push(passed.handle);
            hits.clear();
        }
    }

    /// Rapier's controller knows no locks, and would slide around an obstacle along a locked axis.
    fn slide_with_locks(&self, from: Vec3, by: Vec3, mut met: impl FnMut(CharacterCollision)) -> Vec3 {
        let (mut at, mut left, mut skipped) = (from, by, Vec::new());
        for _ in 0..MAX_SLIDES {
            let (direction, length) = left.normalize_and_length();
            if length < 1e-5 {
                break;
            }
            let Some((handle, hit)) = self.cast(at, direction, [length, self.skin], &mut skipped) else {
                return at + left;
            };
            (at, left) = (at + direction * hit.time_of_impact, left - direction * hit.time_of_impact);
            let (character_pos, translation_applied) = (self.pose_at(at), at - from);
            met(CharacterCollision {
                handle,
                character_pos,
                translation_applied,
                translation_remaining: left,
                hit,
            });

            let normal = hit.normal1;
            left -= normal * left.dot(normal).min(0.0);
            // It does not walk up what is too steep, nor slip down what it can stand on.
            let is_stopped = match self.is_gentle(normal) {
                true => left.y < 0.0 && by.with_y(0.0).dot(normal) <= 0.0,
                false => left.y > 0.0 && by.y <= 0.0 && normal.y >= 0.0,
            };
            if is_stopped {
                let level = normal.cross(Vec3::Y).normalize_or_zero();
                left = level * left.dot(level);
            }
            left = (left + normal * (self.skin / 50.0)) * self.free;
        }
        at
    }

    /// The first thing straight above (`sign` 1) or below (−1), passing over walls that it only brushes.
    fn sweep(&self, from: Vec3, sign: f32, reach: f32) -> Option<(ColliderHandle, ShapeCastHit)> {
        let mut walls = Vec::new();
        loop {
            let (handle, hit) = self.cast(from, Vec3::Y * sign, [reach, 0.75 * self.skin], &mut walls)?;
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
        let tread = || self.tread(handle.into_raw_parts().0, hit.witness1, hit.normal1);
        let drop = hit.time_of_impact - 0.25 * self.skin / hit.normal1.y.max(0.5);
        let (body, part) = (self.owner(handle), handle.into_raw_parts().0);
        let mut belt =
            (self.world.state(body).motion.rotation * self.world.settings(body).surface_velocity).as_vec3();
        if belt != Vec3::ZERO {
            belt = belt.reject_from_normalized(tread().unwrap_or(hit.normal1));
        }
        let floor = GroundHit {
            body,
            at: from - Vec3::Y * drop,
            point: hit.witness1,
            normal: hit.normal1,
            part,
            belt,
        };
        (self.is_gentle(hit.normal1) || tread().is_some_and(|normal| self.is_gentle(normal))).then_some(floor)
    }

    /// The normal of the surface just behind a point of contact. On an edge, that is what counts.
    fn tread(&self, part: u32, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let inward = -normal.with_y(0.0).normalize_or_zero();
        let ray = Ray::new(point + (inward + Vec3::Y * 4.0) * self.skin, -Vec3::Y);
        let collider = self.world.broad_phase.collider_of(part);
        let found =
            collider.shape().cast_ray_and_get_normal(collider.position(), &ray, 8.0 * self.skin, true);
        found.filter(|found| found.time_of_impact > 0.0).map(|found| found.normal)
    }

    pub fn foot_radius(&self) -> f32 {
        self.shape.compute_aabb(&self.pose).half_extents().with_y(0.0).max_element()
    }

    /// Whether there is no step or slope to follow down within a foot's length beyond a point of contact. It looks with
    /// rays, since a shape cast that grazes the side of a ledge can report a hit.
    pub fn is_ledge(&self, ground: GroundHit, outward: Vec3) -> bool {
        let foot = self.foot_radius();
        let leads_on = |distance: f32| {
            let depth = self.limits.rise(outward * distance) + 4.0 * self.skin;
            let ray = Ray::new(ground.point + outward * distance + Vec3::Y * depth, -Vec3::Y);
            let found = self.query(&[], |query| query.cast_ray_and_get_normal(&ray, 2.0 * depth, true));
            found.is_some_and(|(_, hit)| hit.time_of_impact == 0.0 || self.is_gentle(hit.normal))
        };
        ![4.0 * self.skin, foot / 2.0, foot].into_iter().any(leads_on)
    }

    /// The ground, with the point at which it bears the weight of a character `at`: straight under the centre of
    /// mass, unless that is beyond its edge. A cast finds any corner of a flat foot.
    pub fn foothold(&self, ground: GroundHit, at: Vec3) -> GroundHit {
        let (state, collider) =
            (self.world.state(self.body), self.world.broad_phase.collider_of(ground.part));
        let center = at + (state.motion.center - state.position).as_vec3();
        let aside = (center - ground.point).with_y(0.0).length();
        let reach = center.y - ground.point.y + aside * libm::tanf(self.limits.slope as f32) + self.skin;
        let drop = collider.shape().cast_ray(collider.position(), &Ray::new(center, -Vec3::Y), reach, true);
        GroundHit { point: drop.map_or(ground.point, |drop| center - Vec3::Y * drop), ..ground }
    }

    /// The nearest place that is clear of where the characters that have moved before it are going. Each slides
    /// against the others as they were, so two that meet would both take the room between them.
    pub fn clear_of_characters(&self, at: Vec3) -> Vec3 {
        let (world, pose) = (self.world, self.pose_at(at));
        let bounds = self.shape.compute_aabb(&pose).loosened(world.state(self.body).reach as f32);
        let mut back = Vec3::ZERO;
        self.query(&[], |query| {
            for (handle, collider) in query.intersect_aabb_conservative(bounds) {
                let other = self.owner(handle);
                if let Some(to) = world.target_position(other).filter(|_| world.is_character(other))
                    && let travel = Pose::from_translation((to - world.state(other).position).as_vec3())
                    && let there = travel * *collider.position()
                    && let Some(found) = contact(&there, collider.shape(), &pose, self.shape, self.skin)
                    && found.dist < 0.9 * self.skin
                    && !self.lets_through(handle, found.normal1, at)
                {
                    back += found.normal1.with_y(0.0) * (self.skin - found.dist);
                }
            }
        });
        self.slide(at, back, |_| {})
    }

    /// Each shape within half a skin of it that is in its way, with the normal out of that shape and the gap. Dynamic
    /// bodies give way themselves. `push` says how far to move before the next is measured.
    pub fn visit_overlaps(&self, mut at: Vec3, mut push: impl FnMut(BodyId, Vec3, f32) -> Vec3) -> Vec3 {
        let bounds = self.shape.compute_aabb(&self.pose_at(at)).loosened(self.skin);
        self.query(&[], |query| {
            for (handle, collider) in query.intersect_aabb_conservative(bounds) {
                let (other, pose) = (self.owner(handle), self.pose_at(at));
                if !self.world.state(other).is_dynamic()
                    && let Some(found) =
                        contact(collider.position(), collider.shape(), &pose, self.shape, self.skin)
                    && found.dist < self.skin / 2.0
                    && !self.lets_through(handle, found.normal1, at)
                    && !self.is_coming_out(other, found.normal1)
                {
                    at += push(other, found.normal1 * self.free, found.dist);
                }
            }
        });
        at
    }
}
