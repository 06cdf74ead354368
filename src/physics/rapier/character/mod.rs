//! The character controller. A character is a kinematic body that moves by collide-and-slide: it falls, walks, climbs
//! steps, rides what it stands on and pushes what it meets. Before each step its move is found by shape casts, and
//! becomes its pose target.

mod collision;
mod push;

use std::collections::BTreeMap;
use std::hash::Hasher;

use glam::{DVec3, Vec3};
use rapier3d::control::CharacterCollision;
use serde::{Deserialize, Serialize};

use self::collision::{CharacterQuery, GroundHit};
use self::push::CharacterPush;
pub use self::push::Kick;
use super::RapierWorld;
use crate::physics::{BodyId, BodyKind, World, rotation_by};

/// The gap that a character keeps around itself, as a fraction of its height, and its bounds in metres.
const SKIN: (f32, f32, f32) = (0.0025, 5e-4, 8e-3);
/// How far ahead of a character what it pushes may run, and still count as touched.
pub const PUSHING_GAP: f64 = 0.02;
/// The maximum acceleration from rubble underfoot, in m/s²: that of a friction of 0.5 on Earth.
const MAX_TRACTION: f64 = 4.9;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ClimbLimits {
    pub step: f64,
    /// In radians, below a right angle.
    pub slope: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Character {
    limits: ClimbLimits,
    /// The sum of its walks for the coming step.
    walk: Vec3,
    /// The part of its velocity that it keeps without walking: its ground's, or that of its flight.
    drift: Vec3,
    /// The velocity that the last step left it with. Any other has been given to it since.
    velocity: Vec3,
    /// Whether it has left the ground, and not yet landed.
    flying: bool,
    /// What it pushed in the last step.
    pushes: Option<BodyId>,
}

#[derive(Clone, Copy)]
enum Obstacle {
    Nothing,
    Immovable,
    Dynamic(CharacterPush),
}

pub(super) type Characters = BTreeMap<BodyId, Character>;

impl RapierWorld {
    /// `body` is kinematic, and has one convex shape.
    pub fn make_character(&mut self, body: BodyId, limits: ClimbLimits) {
        let height = self.shapes(body)[0].collider.compute_local_aabb().extents().y;
        self.state_mut(body).skin = (height * SKIN.0).clamp(SKIN.1, SKIN.2).into();
        let (walk, drift, velocity) = Default::default();
        self.characters.insert(body, Character { limits, walk, drift, velocity, flying: true, pushes: None });
    }

    pub fn is_character(&self, body: BodyId) -> bool {
        self.characters.contains_key(&body)
    }

    /// The gap within which two bodies touch because one is a character. What it pushes can run ahead of it.
    #[inline]
    pub(super) fn skin_between(&self, a: BodyId, b: BodyId) -> f64 {
        let skin = self.state(a).skin.max(self.state(b).skin);
        let pushes = |body, other| self.characters.get(&body).is_some_and(|own| own.pushes == Some(other));
        if skin > 0.0 && (pushes(a, b) || pushes(b, a)) { PUSHING_GAP } else { 1.5 * skin }
    }

    pub fn hash_characters(&self, hasher: &mut dyn Hasher) {
        for character in self.characters.values() {
            character.drift.to_array().iter().for_each(|part| hasher.write(&(part + 0.0).to_le_bytes()));
            hasher.write(&[character.flying.into()]);
        }
    }

    /// Adds a horizontal velocity to a character's walk in the coming step.
    pub fn walk(&mut self, body: BodyId, velocity: DVec3) {
        if let Some(character) = self.characters.get_mut(&body) {
            character.walk += velocity.as_vec3();
        }
    }

    /// Sends a character up at `speed`, over that of its ground if it has any.
    pub fn jump(&mut self, body: BodyId, speed: f64) {
        let ground = self.ground_of(body).map_or(0.0, |ground| self.ground_velocity(ground).y);
        let velocity = self.velocity(body).with_y(f64::from(ground) + speed);
        self.set_velocities(body, velocity, self.angular_velocity(body));
    }

    pub fn is_grounded(&self, body: BodyId) -> bool {
        self.ground_of(body).is_some()
    }

    /// A character's state, with any velocity that it has been given since the last step.
    fn character(&self, body: BodyId) -> Option<Character> {
        let (mut character, velocity) =
            (*self.characters.get(&body)?, self.state(body).motion.velocity.as_vec3());
        for axis in (0..3).filter(|&axis| velocity[axis] != character.velocity[axis]) {
            character.drift[axis] = velocity[axis];
            character.flying = true;
        }
        Some(character)
    }

    fn ground_of(&self, body: BodyId) -> Option<GroundHit> {
        let character = self.character(body)?;
        let around = CharacterQuery::new(self, body, character.limits);
        self.support(body, &character, &around, around.clear_of_others(self.state(body).position.as_vec3()))
    }

    /// What a character stands on, unless it is rising from it.
    fn support(
        &self,
        body: BodyId,
        character: &Character,
        around: &CharacterQuery,
        at: Vec3,
    ) -> Option<GroundHit> {
        // A ground that is not kinematic never goes quite where its velocity said.
        let skin = self.state(body).skin as f32;
        let ground = around.find_ground(at, if character.flying { skin } else { 4.0 * skin })?;
        let rises = character.flying && character.drift.y > self.ground_velocity(ground).y + 1e-3;
        (!rises && self.fall_of(body).y <= 0.0).then_some(ground)
    }

    fn ground_velocity(&self, ground: GroundHit) -> Vec3 {
        self.state(ground.body).motion.velocity_at(ground.point.as_dvec3()).as_vec3()
    }

    /// How far a drift gets towards `wanted` in a step, on a dynamic body that is smaller and lighter than the
    /// character; `None` on any other. Such a body shoots out from under a foot, and must not take it along.
    fn slip(&self, body: BodyId, ground: GroundHit, drift: Vec3, wanted: Vec3) -> Option<Vec3> {
        let under = self.state(ground.body);
        let is_rubble = under.is_dynamic()
            && under.reach < self.state(body).reach
            && self.mass_of(ground.body) < self.mass_of(body);
        is_rubble.then(|| drift.move_towards(wanted, (MAX_TRACTION * self.dt) as f32))
    }

    fn fall_of(&self, body: BodyId) -> Vec3 {
        (self.gravity * self.settings(body).gravity_scale).as_vec3()
    }

    /// Sets each character's pose target for the coming step.
    pub(super) fn move_characters(&mut self) -> Vec<Kick> {
        let mut kicks = Vec::new();
        let mut next = self.characters.keys().next().copied();
        while let Some(body) = next {
            next = self.characters.range(body..).nth(1).map(|(&body, _)| body);
            let Some(mut character) = self.contains(body).then(|| self.character(body)).flatten() else {
                self.characters.remove(&body);
                continue;
            };
            if self.kind(body) == BodyKind::Kinematic && self.target_position(body).is_none() {
                kicks.extend(self.move_character(body, &mut character));
            } else {
                // Something else moves it, and it goes on from there when that lets go.
                (character.velocity, character.flying, character.pushes) = (Vec3::INFINITY, true, None);
            }
            self.characters.insert(body, Character { walk: Vec3::ZERO, ..character });
        }
        kicks
    }

    fn move_character(&mut self, body: BodyId, character: &mut Character) -> Option<Kick> {
        let (dt, from, skin) =
            (self.dt as f32, self.state(body).position.as_vec3(), self.state(body).skin as f32);
        let around = CharacterQuery::new(self, body, character.limits);
        let start = around.clear_of_others(from);
        let ground = self.support(body, character, &around, start);

        let stride = character.walk * dt;
        // A dynamic ground gets no reaction, so pushing relative to it would accelerate it without limit.
        let is_on_dynamic = ground.is_some_and(|ground| self.state(ground.body).is_dynamic());
        let ride = ground
            .filter(|_| !is_on_dynamic)
            .map_or(DVec3::ZERO, |ground| self.ground_velocity(ground).as_dvec3());
        let (mut at, met) = self.slide_behind(&around, ground, start, stride, ride);
        let pushed = if let Obstacle::Dynamic(push) = met { Some(push) } else { None };
        let pushed_before = std::mem::replace(&mut character.pushes, pushed.map(|push| push.other));
        let mut floor = None;
        if let Some(ground) = ground {
            let is_hindered = matches!(met, Obstacle::Immovable);
            let stepped = is_hindered.then(|| self.step_up(&around, character, ground, start, at)).flatten();
            floor = stepped.or_else(|| around.find_ground(at, rise(character.limits, stride) + 4.0 * skin));
            // Standing still, it is left alone, so that it can fall asleep.
            let is_settled = |floor: &GroundHit| stride == Vec3::ZERO && floor.at.distance(at) < skin / 8.0;
            at = floor.filter(|floor| !is_settled(floor)).map_or(at, |floor| floor.at);
        }
        let walked = (at - start).with_y(0.0) / dt;

        character.flying = floor.is_none();
        let mut turn = 0.0;
        if let Some(floor) = floor {
            let (carried, turned) = self.coming_move(floor.body, at.as_dvec3());
            let carried = match self.slip(body, floor, character.drift, carried.as_vec3() / dt) {
                Some(slipping) => slipping * dt,
                None => carried.as_vec3(),
            };
            let around = around.without(floor.body);
            at = if self.state(floor.body).is_dynamic() {
                around.slide(at, carried, |_| {})
            } else {
                self.slide_behind(&around, None, at, carried, DVec3::ZERO).0
            };
            (character.drift, turn) = (carried / dt, turned.y);
        } else {
            at = self.fly(body, character, &around, at);
        }
        character.velocity = character.drift + walked;

        let walk = character.walk.as_dvec3();
        let may_bounce = !is_on_dynamic && pushed_before != character.pushes;
        let kick = pushed.and_then(|push| self.push(body, ride, walk, push, may_bounce));
        if at != from || character.velocity != self.state(body).motion.velocity.as_vec3() {
            self.set_target_position(body, at.as_dvec3(), character.velocity.as_dvec3());
        }
        if turn.abs() > 1e-7 && self.target_rotation(body).is_none() {
            let spin = self.angular_velocity(body);
            let rotation = rotation_by(DVec3::Y * turn + spin * self.dt) * self.rotation(body);
            self.set_target_rotation(body, rotation, spin);
        }
        kick
    }

    /// Where a move ends that keeps up with a dynamic body which is already getting out of its way. The move is made
    /// on top of the velocity `ride`.
    fn slide_behind(
        &self,
        around: &CharacterQuery,
        ground: Option<GroundHit>,
        from: Vec3,
        by: Vec3,
        ride: DVec3,
    ) -> (Vec3, Obstacle) {
        let mut hits = Vec::new();
        let at = around.slide(from, by, |hit| hits.push(hit));
        let Some(push) = hits.iter().find_map(|hit| self.pushed_by(around, hit, ground)) else {
            return (at, if hits.is_empty() { Obstacle::Nothing } else { Obstacle::Immovable });
        };
        let direction = push.direction.as_vec3();
        let yielded = self.speed_away(push, ride).max(0.0) as f32 * self.dt as f32;
        let short = (from + by - at).dot(direction).max(0.0);
        let at = around.without(push.other).slide(at, direction * short.min(yielded), |_| {});
        (at, Obstacle::Dynamic(push))
    }

    /// Tries a stride as up, along and down. It counts if it gets farther than `blocked`, on ground that is not too
    /// high. Dynamic bodies are pushed, not climbed.
    fn step_up(
        &self,
        around: &CharacterQuery,
        character: &Character,
        ground: GroundHit,
        start: Vec3,
        blocked: Vec3,
    ) -> Option<GroundHit> {
        let stride = character.walk * self.dt as f32;
        let max = rise(character.limits, stride) + 1e-3;
        let lift = around.headroom(start, max);
        let along = around.slide(start + Vec3::Y * lift, stride, |_| {});
        let floor = around.find_ground(along, lift + max)?;
        let is_firm = floor.body == ground.body || !self.state(floor.body).is_dynamic();
        let is_farther = (floor.at - blocked).dot(stride) > 1e-3 * stride.length_squared();
        (is_firm && is_farther && floor.point.y - ground.point.y <= max).then_some(floor)
    }

    /// A step of free flight, which is exact: s = vt + ½gt². A hit removes the velocity along its normal.
    fn fly(&self, body: BodyId, character: &mut Character, around: &CharacterQuery, from: Vec3) -> Vec3 {
        let (dt, before) = (self.dt as f32, character.drift);
        let mut velocity = before + self.fall_of(body) * dt;
        let (mut slid, mut has_hit) = (velocity, false);
        let at = around.slide(
            from,
            (before + velocity) * (dt / 2.0),
            |CharacterCollision { hit, handle, .. }| {
                // A surface that comes towards it sends it off at that speed, unless the surface gives way.
                let other = self.state(around.owner(handle));
                let surface = other.motion.velocity_at(hit.witness1.as_dvec3()).as_vec3().dot(hit.normal1);
                let least = if other.is_dynamic() { 0.0 } else { surface.max(0.0) };
                slid -= hit.normal1 * (slid.dot(hit.normal1) - least).min(0.0);
                has_hit = true;
            },
        );
        if has_hit {
            let landing = around.find_ground(at, self.state(body).skin as f32).filter(|_| velocity.y <= 0.0);
            character.flying = landing.is_none();
            velocity = landing.map_or(slid, |ground| {
                let wanted = self.ground_velocity(ground);
                self.slip(body, ground, before.with_y(0.0), wanted).unwrap_or(wanted)
            });
        }
        character.drift = velocity;
        at
    }

    /// The dynamic body that a stride has met. It is pushed at the height of its centre of mass, so as not to
    /// tip it.
    fn pushed_by(
        &self,
        around: &CharacterQuery,
        met: &CharacterCollision,
        ground: Option<GroundHit>,
    ) -> Option<CharacterPush> {
        let is_pushable = |&other: &BodyId| {
            self.state(other).is_dynamic() && ground.is_none_or(|ground| ground.body != other)
        };
        let other = Some(around.owner(met.handle)).filter(is_pushable)?;
        let direction = -met.hit.normal1.with_y(0.0).as_dvec3();
        let point = met.hit.witness1.with_y(self.state(other).motion.center.y as f32).as_dvec3();
        (direction.length() > 0.1).then(|| CharacterPush { other, point, direction: direction.normalize() })
    }
}

/// The most that the ground may rise or fall over a stride: by a step, or by the steepest slope.
fn rise(limits: ClimbLimits, stride: Vec3) -> f32 {
    (limits.step as f32).max(stride.length() * libm::tanf(limits.slope as f32))
}
