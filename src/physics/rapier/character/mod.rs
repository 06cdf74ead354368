//! The character controller. A character is a kinematic body that moves by collide-and-slide: it falls, walks, climbs
//! steps, rides what it stands on and pushes what it meets. Before each step [`moves`] finds its move by shape casts,
//! and that becomes its pose target.
//!
//! A kinematic body has infinite mass, which is wrong for one that stands on a seesaw or hangs from a rope. In such a
//! step [`coupling`] lends it to the solver as a dynamic body, with the [`contact`]s of a character. [`joints`]
//! decides which joints hold it. [`overlaps`] gets it out of other bodies, and [`reactions`] has the impulses of those
//! that stop it.

mod collision;
pub mod contact;
mod coupling;
mod joints;
mod moves;
mod overlaps;
mod push;
mod reactions;

use std::collections::BTreeMap;
use std::hash::Hasher;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use self::collision::{CharacterQuery, GroundHit};
use self::coupling::{Coupling, SolvedMove};
use self::overlaps::Squeezers;
pub use self::push::Kick;
pub use self::reactions::Reactions;
use super::RapierWorld;
use crate::physics::{BodyId, BodyKind, MAX_SPEED, World};

/// The gap that a character keeps around itself, as a fraction of its height, and its bounds in metres.
const SKIN: (f32, f32, f32) = (0.0025, 5e-4, 8e-3);
/// How far ahead of a character what it pushes may run, and still count as touched.
pub const PUSHING_GAP: f64 = 0.02;
/// The hardest that a character pushes or pulls, in newtons for each of its kilograms: its weight on Earth.
const STRENGTH: f64 = 9.81;
/// A longer stride than this, in metres, climbs no higher. One that has been blasted along must not hop over a wall.
const MAX_CLIMBING_STRIDE: f32 = 1.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ClimbLimits {
    pub step: f64,
    /// In radians, below a right angle.
    pub slope: f64,
}

impl ClimbLimits {
    /// The most that the ground may rise or fall over a stride: by a step, or by the steepest slope.
    fn rise(self, stride: Vec3) -> f32 {
        (self.step as f32).max(stride.length().min(MAX_CLIMBING_STRIDE) * libm::tanf(self.slope as f32))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Character {
    limits: ClimbLimits,
    /// The sum of its walks for the coming step.
    walk: Vec3,
    /// The part of its velocity that it keeps without walking: its ground's, or that of its flight.
    drift: Vec3,
    /// The horizontal part of its drift that forces and impulses gave it. On the ground, only friction ends that.
    skid: Vec3,
    /// The velocity that the last step left it with. Any other has been given to it since.
    velocity: Vec3,
    /// Whether it has left the ground, and not yet landed.
    flying: bool,
    /// What it pushed in the last step.
    pushes: Option<BodyId>,
    /// How the solver moved it in the last step, if it did.
    coupling: Option<Coupling>,
    squeezers: Squeezers,
}

pub(super) type Characters = BTreeMap<BodyId, Character>;

/// What the characters' moves leave for the later stages of a step.
#[derive(Default)]
pub(super) struct CharacterMoves {
    pub kicks: Vec<Kick>,
    solved: Vec<SolvedMove>,
}

impl RapierWorld {
    /// `body` is kinematic, and has one convex shape.
    pub fn make_character(&mut self, body: BodyId, limits: ClimbLimits) {
        let height = self.shapes(body)[0].collider.compute_local_aabb().extents().y;
        self.state_mut(body).skin = (height * SKIN.0).clamp(SKIN.1, SKIN.2).into();
        let (walk, drift, skid, velocity, pushes, coupling, squeezers) = Default::default();
        let character =
            Character { limits, walk, drift, skid, velocity, flying: true, pushes, coupling, squeezers };
        self.characters.insert(body, character);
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
        let rise = (f64::from(ground) + speed) * self.state(body).inertia.free.linear.y;
        self.set_velocities(body, self.velocity(body).with_y(rise), self.angular_velocity(body));
    }

    /// Gives a kinematic body an impulse, if it is a character. Returns the velocity that it is to have.
    pub(super) fn throw_character(&mut self, body: BodyId, impulse: DVec3) -> DVec3 {
        let Some(mut character) = self.character(body) else { return self.velocity(body) };
        let change = impulse * self.state(body).inertia.free.linear / self.mass_of(body);
        let velocity = self.velocity(body) + change;
        character.drift += change.as_vec3();
        character.skid += change.as_vec3().with_y(0.0);
        character.flying |= change.y > 0.0;
        self.characters.insert(body, Character { velocity: velocity.as_vec3(), ..character });
        velocity
    }

    pub fn is_grounded(&self, body: BodyId) -> bool {
        self.ground_of(body).is_some()
    }

    /// A character's state, with any velocity that it has been given since the last step.
    fn character(&self, body: BodyId) -> Option<Character> {
        let (mut character, velocity) =
            (*self.characters.get(&body)?, self.state(body).motion.velocity.as_vec3());
        for axis in (0..3).filter(|&axis| velocity[axis] != character.velocity[axis]) {
            (character.drift[axis], character.skid[axis]) = (velocity[axis], 0.0);
            character.flying = true;
        }
        Some(character)
    }

    fn ground_of(&self, body: BodyId) -> Option<GroundHit> {
        let character = self.character(body)?;
        let mut around = CharacterQuery::new(self, body, &character);
        let at = self.clear_of_others(&mut around, self.state(body).position.as_vec3());
        self.support(body, &character, &around, at)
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
        self.state(ground.body).motion.velocity_at(ground.point.as_dvec3()).as_vec3() + ground.belt
    }

    /// The acceleration that scripts' forces give it in the current step, or else in the last.
    fn thrust_of(&self, body: BodyId) -> DVec3 {
        let (load, inertia) = (&self.state(body).load, &self.state(body).inertia);
        (load.ramp.mean + load.pulses + load.correction(1.0)).linear * inertia.free.linear / inertia.mass
    }

    /// Its acceleration in free flight.
    fn fall_of(&self, body: BodyId) -> DVec3 {
        let state = self.state(body);
        self.gravity * state.gravity_scale * state.inertia.free.linear + self.thrust_of(body)
    }

    /// Plans each character's move in the coming step, once the scripts' loads have been gathered.
    pub(super) fn move_characters(&mut self) -> CharacterMoves {
        let mut moves = CharacterMoves::default();
        let mut next = self.characters.keys().next().copied();
        while let Some(body) = next {
            next = self.characters.range(body..).nth(1).map(|(&body, _)| body);
            let Some(mut character) = self.contains(body).then(|| self.character(body)).flatten() else {
                self.characters.remove(&body);
                continue;
            };
            let is_free = self.kind(body) == BodyKind::Kinematic && self.target_position(body).is_none();
            let coming = self.velocity(body) + self.fall_of(body) * self.dt;
            if !is_free {
                // Something else moves it, and it goes on from there when that lets go.
                (character.velocity, character.flying) = (Vec3::INFINITY, true);
                (character.pushes, character.coupling) = (None, None);
            } else if coming.length() > MAX_SPEED {
                // That freezes it as a runaway, before a shape cast is asked to go so far.
                self.set_velocities(body, coming, DVec3::ZERO);
            } else {
                self.move_character(body, &mut character, &mut moves);
            }
            self.characters.insert(body, Character { walk: Vec3::ZERO, ..character });
        }
        moves
    }
}

/// As much of `part` as there is in `whole`: from none of it to all.
fn share_of(whole: Vec3, part: Vec3) -> Vec3 {
    let direction = part.normalize_or_zero();
    direction * whole.dot(direction).max(0.0).min(part.length())
}
