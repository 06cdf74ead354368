//! One character's move in one step: a stride over its ground, the ride that the ground gives it, or a flight.

use glam::{DVec3, Vec3};
use rapier3d::control::CharacterCollision;

use super::collision::{CharacterQuery, GroundHit};
use super::coupling::{Coupling, SolvedMove};
use super::push::{CharacterPush, Kick};
use super::reactions::Surface;
use super::{Character, CharacterMoves, ClimbLimits, STRENGTH, share_of};
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, World, rotation_by};

/// The maximum acceleration from rubble underfoot, in m/s²: that of a friction of 0.5 on Earth.
const MAX_TRACTION: f64 = 4.9;
/// A stride that falls short by more than this fraction has met a wall.
const BLOCKED: f32 = 0.1;
/// A foot whose normal tilts by less than this sine stands squarely.
const MIN_TILT: f32 = 0.01;

#[derive(Clone, Copy)]
enum Obstacle {
    Nothing,
    Immovable,
    Character(BodyId),
    Dynamic(CharacterPush),
}

/// Where a stride ends, the ground there, and what it pushes.
struct Stride {
    at: Vec3,
    floor: Option<GroundHit>,
    pushed: Option<CharacterPush>,
    /// The body or the character that it presses against.
    against: Option<BodyId>,
    /// What it has met that is too steep or too high to climb.
    walls: Vec<Surface>,
}

impl RapierWorld {
    pub(super) fn move_character(
        &mut self,
        body: BodyId,
        character: &mut Character,
        moves: &mut CharacterMoves,
    ) {
        let (dt, from) = (self.dt as f32, self.state(body).position.as_vec3());
        let free = self.state(body).inertia.free.linear.as_vec3();
        (character.walk, character.drift) = (character.walk * free, character.drift * free);
        let mut around = CharacterQuery::new(self, body, character);
        let start = self.clear_of_others(&mut around, from);
        character.squeezers = around.squeezers;
        let ground = self.support(body, character, &around, start).filter(|_| free.y > 0.0);
        if let Some(hold) = self.hold_on(body, character, ground) {
            return moves.solved.push(self.hang(body, character, hold, ground));
        }
        self.let_go(body, character, ground);

        // On the ground a skid is a part of the stride, so it is kept out of the drift until that is over.
        let (around, mut given) = (CharacterQuery::new(self, body, character), character.drift);
        let [mut skid, mut sliding] =
            ground.map_or([Vec3::ZERO; 2], |on| self.take_skid(body, character, on));
        let is_gripped = ground.is_some_and(|ground| self.is_gripped(body, ground));
        if is_gripped {
            sliding = Vec3::ZERO;
        }
        // Rubble gets no reaction to a push, so pushing relative to it would accelerate it without limit.
        let is_on_rubble = ground.is_some_and(|ground| self.is_rubble(body, ground.body));
        let ride = ground
            .filter(|_| !is_on_rubble)
            .map_or(DVec3::ZERO, |ground| self.ground_velocity(ground).as_dvec3());
        let pace = character.walk + sliding;
        let Stride { mut at, mut floor, pushed, against, walls } =
            self.stride(&around, character.limits, ground, start, pace * dt, ride);
        let mut reactions: Vec<_> =
            walls.into_iter().map(|wall| self.stop_at(body, wall, character.walk, skid)).collect();
        if let Some(edge) = floor.filter(|&edge| self.runs_off(body, character, &around, edge, pace)) {
            if let Some(ground) = ground.filter(|_| !character.flying) {
                character.drift.y -= self.sinking_speed(body, character, ground);
            }
            (at.y, floor) = (start.y.max(edge.at.y), None);
        }
        let pushed_before = std::mem::replace(&mut character.pushes, against);
        let mut walked = (at - start).with_y(0.0) / dt;
        if pace.distance(walked) > BLOCKED * pace.length() {
            let wall = (pace - walked).normalize_or_zero();
            [skid, sliding] = [skid, sliding].map(|velocity| velocity - wall * velocity.dot(wall).max(0.0));
        }
        walked -= sliding;

        let was_flying = std::mem::replace(&mut character.flying, floor.is_none());
        let mut turn = 0.0;
        match floor {
            Some(floor) => (at, turn) = self.ride(body, character, &around, floor, at),
            None => (at, floor) = self.fly(body, character, &around, at, &mut reactions),
        }
        if let Some(floor) = floor.filter(|floor| !self.gives_way(floor.body)) {
            let (stopped, weight) = (character.drift.y - given.y, -self.fall_of(body).y as f32 * dt);
            let surface = Surface { body: floor.body, point: floor.point, normal: Vec3::Y };
            reactions.push((surface, stopped + weight, if was_flying { stopped } else { 0.0 }));
        }
        (character.drift, character.skid) = (character.drift + skid, character.skid + skid);
        if self.characters.len() > 1 && at != from {
            let clear = floor.map_or(around, |floor| around.without(floor.body)).clear_of_characters(at);
            (at, walked) = (clear, walked + (clear - at).with_y(0.0) / dt);
        }
        character.velocity = character.drift + walked;
        let foothold =
            floor.filter(|floor| self.gives_way(floor.body)).map(|floor| around.foothold(floor, at));

        for (surface, change, sudden) in reactions {
            self.react(body, surface, change, sudden);
        }
        let may_bounce = !is_on_rubble && pushed_before != character.pushes;
        if let Some(push) = pushed
            && let Some((impulse, bounces)) = self.push(body, ride, pace.as_dvec3(), push, may_bounce)
        {
            moves.kicks.extend(bounces.then_some(Kick { character: body, push, impulse }));
            if is_gripped {
                // Its feet pass the reaction on.
                given -= (push.direction * impulse / self.mass_of(body)).as_vec3() * free;
                self.wake(body);
            }
        }
        if turn.abs() > 1e-7 && self.target_rotation(body).is_none() {
            let spin = self.angular_velocity(body);
            let rotation = rotation_by(DVec3::Y * turn + spin * self.dt) * self.rotation(body);
            self.set_target_rotation(body, rotation, spin);
        }
        if let Some(floor) = foothold {
            let (coupling, velocity, kept) = match self.is_gripped(body, floor) {
                true => (Coupling::Gripping { skids: character.skid != Vec3::ZERO }, given, Vec3::ZERO),
                false => (Coupling::Resting, given * Vec3::Y, character.drift.with_y(0.0)),
            };
            let solved =
                SolvedMove { kept, walked, ..SolvedMove::new(body, coupling, Some(floor), velocity) };
            return moves.solved.push(self.stand(character, solved, at - from));
        }
        character.coupling = None;
        if at != from || character.velocity != self.state(body).motion.velocity.as_vec3() {
            // A locked coordinate is not even rounded.
            let to = DVec3::select(free.cmpgt(Vec3::ZERO), at.as_dvec3(), self.position(body));
            self.set_target_position(body, to, character.velocity.as_dvec3());
        }
    }

    /// The speed that a wall takes from it, and the part of that which was a skid. Once they touch, a walk only presses
    /// with the character's strength.
    fn stop_at(&self, body: BodyId, wall: Surface, walk: Vec3, skid: Vec3) -> (Surface, f32, f32) {
        let [mut walk, skid] = [walk, skid].map(|velocity| -velocity.dot(wall.normal));
        if self.touch(body, wall.body) {
            walk = walk.min((STRENGTH * self.dt) as f32);
        }
        (wall, walk + skid, skid + walk.min(0.0))
    }

    /// Whether a round foot leaves a ledge, because gravity cannot bend its path around the edge. At a horizontal speed
    /// v, an arc of radius r takes a downward acceleration of v²/(r cos³θ).
    fn runs_off(
        &self,
        body: BodyId,
        character: &Character,
        around: &CharacterQuery,
        edge: GroundHit,
        pace: Vec3,
    ) -> bool {
        if character.flying {
            // Once it is off, only a hit ends its flight.
            return pace.try_normalize().is_some_and(|ahead| around.is_ledge(edge, ahead));
        }
        let (outward, sine) = edge.normal.with_y(0.0).normalize_and_length();
        let (speed, cosine) = (pace.dot(outward), edge.normal.y);
        let fall = -self.fall_of(body).y as f32;
        sine > MIN_TILT
            && speed > 0.0
            && speed * speed > fall * around.foot_radius() * cosine * cosine * cosine
            && around.is_ledge(edge, outward)
    }

    /// How fast it is already going down around an edge. That is no faster than if it had fallen as far.
    fn sinking_speed(&self, body: BodyId, character: &Character, edge: GroundHit) -> f32 {
        let (tilt, cosine) = (edge.normal.with_y(0.0), edge.normal.y);
        let speed = (character.velocity - character.drift).dot(tilt) / cosine;
        let sunk = (edge.at - edge.point).dot(tilt) / (1.0 + cosine);
        speed.max(0.0).min((2.0 * -self.fall_of(body).y as f32 * sunk).max(0.0).sqrt())
    }

    /// Takes its skid out of its drift, and puts it through a step of forces and Coulomb friction. Returns the skid
    /// at the end of the step, and its mean.
    fn take_skid(&self, body: BodyId, character: &mut Character, ground: GroundHit) -> [Vec3; 2] {
        let mut before = std::mem::take(&mut character.skid);
        if character.flying {
            before = share_of(character.drift - self.ground_velocity(ground), before);
        }
        character.drift -= before;
        let pushed = before + (self.thrust_of(body) * self.dt).as_vec3().with_y(0.0);
        if pushed == Vec3::ZERO {
            return [Vec3::ZERO; 2];
        }
        let friction = match self.pair_with_ground(body, ground) {
            Some(index) => self.pairs.slot(index).pair().friction,
            None => self.settings(body).friction.min(self.settings(ground.body).friction),
        };
        let loss = (friction * -self.fall_of(body).y * self.dt) as f32;
        if pushed.length() <= loss {
            return [Vec3::ZERO, before * (0.5 * pushed.length() / loss)];
        }
        let after = pushed - pushed.normalize_or_zero() * loss;
        [after, before.midpoint(after)]
    }

    /// Moves by a horizontal stride, and keeps to the ground if there is any.
    fn stride(
        &self,
        around: &CharacterQuery,
        limits: ClimbLimits,
        ground: Option<GroundHit>,
        start: Vec3,
        by: Vec3,
        ride: DVec3,
    ) -> Stride {
        let mut walls = Vec::new();
        let (at, met) = self.slide_behind(around, ground, [start, by], ride, |met| {
            walls.extend((!around.is_gentle(met.hit.normal1)).then(|| surface_of(around, met)));
        });
        let (may_climb, pushed, against) = match met {
            Obstacle::Nothing => (false, None, None),
            Obstacle::Immovable => (true, None, None),
            Obstacle::Character(other) => (true, None, Some(other)),
            Obstacle::Dynamic(push) => (self.is_anchored(push.other), Some(push), Some(push.other)),
        };
        let Some(ground) = ground else { return Stride { at, floor: None, pushed, against, walls } };
        let stepped = may_climb.then(|| self.step_up(around, limits, ground, [start, at], by)).flatten();
        let pushed = pushed.filter(|push| stepped.is_none_or(|floor| floor.body != push.other));
        let floor = stepped.or_else(|| around.find_ground(at, limits.rise(by) + 4.0 * around.skin));
        // Standing still, it is left alone, so that it can fall asleep.
        let is_settled = |floor: &GroundHit| by == Vec3::ZERO && floor.at.distance(at) < around.skin / 8.0;
        let at = floor.filter(|floor| !is_settled(floor)).map_or(at, |floor| floor.at);
        walls.retain(|_| stepped.is_none_or(|floor| floor.at.y - start.y < around.skin / 8.0));
        Stride { at, floor, pushed, against, walls }
    }

    /// Goes along with its floor, except where the solver is to carry it. Returns where it ends, and its turn about y.
    fn ride(
        &self,
        body: BodyId,
        character: &mut Character,
        around: &CharacterQuery,
        floor: GroundHit,
        at: Vec3,
    ) -> (Vec3, f64) {
        let (dt, free) = (self.dt as f32, self.state(body).inertia.free);
        let (carried, turned) = self.coming_move(floor.body, at.as_dvec3());
        let turn = turned.y * free.angular.y;
        if self.is_gripped(body, floor) {
            return (at, turn);
        }
        let mut carried = (carried.as_vec3() + floor.belt * dt) * free.linear.as_vec3();
        if self.gives_way(floor.body) {
            carried = self.slip(body, floor, character.drift, carried / dt).with_y(0.0) * dt;
        }
        character.drift = carried / dt;
        let around = around.without(floor.body);
        match self.state(floor.body).is_dynamic() {
            true => (around.slide(at, carried, |_| {}), turn),
            false => (self.slide_behind(&around, None, [at, carried], DVec3::ZERO, |_| {}).0, turn),
        }
    }

    /// How far a drift gets towards a ground's velocity, `wanted`, in a step. Rubble shoots out from under a foot,
    /// and must not take it along.
    fn slip(&self, body: BodyId, ground: GroundHit, drift: Vec3, wanted: Vec3) -> Vec3 {
        match self.is_rubble(body, ground.body) {
            true => drift.with_y(0.0).move_towards(wanted.with_y(0.0), (MAX_TRACTION * self.dt) as f32),
            false => wanted,
        }
    }

    /// Where a move ends that keeps up with a dynamic body which is already getting out of its way. The move is made
    /// on top of the velocity `ride`.
    fn slide_behind(
        &self,
        around: &CharacterQuery,
        ground: Option<GroundHit>,
        [from, by]: [Vec3; 2],
        ride: DVec3,
        met: impl FnMut(&CharacterCollision),
    ) -> (Vec3, Obstacle) {
        let mut hits = Vec::new();
        let at = around.slide(from, by, |hit| hits.push(hit));
        hits.iter().for_each(met);
        let Some(push) = hits.iter().find_map(|hit| self.pushed_by(around, hit, ground)) else {
            let other =
                hits.iter().map(|hit| around.owner(hit.handle)).find(|&other| self.is_character(other));
            let wall = if hits.is_empty() { Obstacle::Nothing } else { Obstacle::Immovable };
            return (at, other.map_or(wall, Obstacle::Character));
        };
        let direction = push.direction.as_vec3();
        let yielded = self.speed_away(push, ride).max(0.0) as f32 * self.dt as f32;
        let short = (from + by - at).dot(direction).max(0.0);
        let at = around.without(push.other).slide(at, direction * short.min(yielded), |_| {});
        (at, Obstacle::Dynamic(push))
    }

    /// Tries a stride as up, along and down. It counts if it gets farther than `blocked`, on ground that is not too
    /// high. Loose bodies are pushed, not climbed.
    fn step_up(
        &self,
        around: &CharacterQuery,
        limits: ClimbLimits,
        ground: GroundHit,
        [start, blocked]: [Vec3; 2],
        stride: Vec3,
    ) -> Option<GroundHit> {
        let max = limits.rise(stride) + 1e-3;
        let lift = around.headroom(start, max);
        let along = around.slide(start + Vec3::Y * lift, stride, |_| {});
        let floor = around.find_ground(along, lift + max)?;
        let is_firm = floor.body == ground.body || self.is_anchored(floor.body);
        let is_farther = (floor.at - blocked).dot(stride) > 1e-3 * stride.length_squared();
        (is_firm && is_farther && floor.point.y - ground.point.y <= max).then_some(floor)
    }

    /// A step of free flight, which is exact: s = vt + ½at². A hit removes the velocity along its normal. Returns
    /// where it ends, and the ground that it has landed on.
    fn fly(
        &self,
        body: BodyId,
        character: &mut Character,
        around: &CharacterQuery,
        from: Vec3,
        reactions: &mut Vec<(Surface, f32, f32)>,
    ) -> (Vec3, Option<GroundHit>) {
        let (dt, before) = (self.dt as f32, character.drift);
        let free = self.state(body).inertia.free.linear.as_vec3();
        let velocity = before + self.fall_of(body).as_vec3() * dt;
        character.skid += self.thrust_of(body).as_vec3().with_y(0.0) * dt;
        let (mut slid, mut has_hit) = (velocity, false);
        let at = around.slide(
            from,
            (before + velocity) * (dt / 2.0),
            |met @ CharacterCollision { hit, handle, .. }| {
                // A surface that comes towards it sends it off at that speed, unless the surface gives way.
                let other = self.state(around.owner(handle));
                let surface = other.motion.velocity_at(hit.witness1.as_dvec3()).as_vec3().dot(hit.normal1);
                let least = if other.is_dynamic() { 0.0 } else { surface.max(0.0) };
                let lost = (slid.dot(hit.normal1) - least).min(0.0);
                slid -= hit.normal1 * lost;
                let weight = (before - velocity).dot(hit.normal1).max(0.0);
                reactions.push((surface_of(around, &met), -lost, -lost - weight));
                has_hit = true;
            },
        );
        let may_land = has_hit && velocity.y <= 0.0 && free.y > 0.0;
        let landing = may_land.then(|| around.find_ground(at, around.skin)).flatten();
        (character.drift, character.flying) = (slid, landing.is_none());
        if let Some(ground) = landing {
            let wanted = self.ground_velocity(ground) * free;
            character.skid = share_of(slid - wanted, character.skid);
            character.drift = self.slip(body, ground, before - character.skid, wanted) + character.skid;
        }
        (at, landing)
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

fn surface_of(around: &CharacterQuery, met: &CharacterCollision) -> Surface {
    Surface { body: around.owner(met.handle), point: met.hit.witness1, normal: met.hit.normal1 }
}
