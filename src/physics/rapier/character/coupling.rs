//! Two-way coupling of characters and dynamic bodies.
//!
//! To load a seesaw with a character's weight alone would leave out its inertia, and to feed its acceleration back a
//! step late is unstable on anything lighter than itself. So for a step in which it stands on a dynamic body, or a
//! joint holds it, it is a dynamic body of its island.
//!
//! One that stands is first put where its stride ends, so it still climbs steps and starts and stops at once. One
//! that is held has no stride: friction drives it, so what holds it can stop it.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::collision::GroundHit;
use super::contact::ContactModel;
use super::{Character, CharacterMoves, STRENGTH};
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, BodyKind, Screw, World};

/// The friction of feet that do not skid. It is enough to ride any platform, and to stop on landing.
const GRIP: f64 = 4.0;
/// The fraction of its strength with which a character that hangs from a joint swings itself.
const SWING: f64 = 0.25;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Coupling {
    /// It stands on a body that bears its weight, and moves horizontally by the controller.
    Resting,
    /// It stands on a body that also carries it, by friction.
    Gripping { skids: bool },
    /// A joint holds it, and if that `turns` it, it need not stay upright.
    Held { turns: bool },
}

/// A step that a character takes in the solver.
pub(super) struct SolvedMove {
    pub body: BodyId,
    pub coupling: Coupling,
    pub ground: Option<GroundHit>,
    /// The velocity with which the solver gets it.
    pub velocity: Vec3,
    /// The parts of its velocity that the solver does not see: of its drift, and of its stride.
    pub kept: Vec3,
    pub walked: Vec3,
    /// The walk of one that is held.
    pub pace: Vec3,
    pub is_kept_down: bool,
    /// Its velocity before the step, the spin that it is to have afterwards, and its own free axes.
    pub former: (DVec3, DVec3, Screw),
}

impl SolvedMove {
    pub fn new(body: BodyId, coupling: Coupling, ground: Option<GroundHit>, velocity: Vec3) -> Self {
        let (kept, walked, pace, is_kept_down, former) = Default::default();
        Self { body, coupling, ground, velocity, kept, walked, pace, is_kept_down, former }
    }
}

impl RapierWorld {
    /// Whether a load can move a ground. A character passes the load on to its own.
    pub(super) fn gives_way(&self, ground: BodyId) -> bool {
        self.state(ground).is_dynamic()
            || self.characters.get(&ground).is_some_and(|own| own.coupling.is_some())
    }

    /// Whether a ground is loose, and smaller and lighter than the character.
    pub(super) fn is_rubble(&self, body: BodyId, ground: BodyId) -> bool {
        let under = self.state(ground);
        under.is_dynamic()
            && !under.jointed
            && under.reach < self.state(body).reach
            && self.mass_of(ground) < self.mass_of(body)
    }

    pub(super) fn is_gripped(&self, body: BodyId, ground: GroundHit) -> bool {
        self.state(ground.body).is_dynamic() && !self.is_rubble(body, ground.body)
    }

    pub(super) fn pair_with_ground(&self, body: BodyId, ground: GroundHit) -> Option<u32> {
        let mut pairs = self.pairs.indices_of(body).iter().copied();
        pairs.find(|&index| self.pairs.slot(index).parts.contains(&ground.part))
    }

    /// Begins the step of a character that stands on what gives way, by moving it `shift` at once.
    pub(super) fn stand(&mut self, character: &mut Character, solved: SolvedMove, shift: Vec3) -> SolvedMove {
        let body = solved.body;
        if shift != Vec3::ZERO {
            self.put_at(body, self.position(body) + shift.as_dvec3(), self.rotation(body), DVec3::ZERO);
        }
        self.couple(character, solved, shift != Vec3::ZERO)
    }

    /// Begins the step of a character that a joint holds.
    pub(super) fn hang(
        &mut self,
        body: BodyId,
        character: &mut Character,
        hold: Coupling,
        ground: Option<GroundHit>,
    ) -> SolvedMove {
        let (velocity, pace) = (self.velocity(body).as_vec3(), character.walk);
        (character.skid, character.pushes) = (Vec3::ZERO, None);
        self.couple(
            character,
            SolvedMove { pace, ..SolvedMove::new(body, hold, ground, velocity) },
            pace != Vec3::ZERO,
        )
    }

    /// One that does nothing new is not woken, so that it can sleep with its island.
    fn couple(&mut self, character: &mut Character, solved: SolvedMove, is_active: bool) -> SolvedMove {
        let body = solved.body;
        if character.coupling.replace(solved.coupling) != Some(solved.coupling) || is_active {
            self.wake(body);
        }
        let spin = self.target_spin(body).unwrap_or(self.angular_velocity(body));
        SolvedMove { former: (self.velocity(body), spin, self.state(body).inertia.free), ..solved }
    }

    /// Makes dynamic the characters that the solver is to move. Fluids, which come before this, do not act on them.
    pub(in crate::physics::rapier) fn lend_characters(&mut self, moves: &CharacterMoves) {
        for &SolvedMove { body, coupling, velocity, pace, .. } in &moves.solved {
            let state = self.state_mut(body);
            if state.is_fixed() {
                continue;
            }
            (state.kind, state.is_lent, state.motion.velocity) =
                (BodyKind::Dynamic, true, velocity.as_dvec3());
            if coupling != (Coupling::Held { turns: true }) {
                state.inertia.free.angular = DVec3::ZERO;
            }
            if coupling == Coupling::Resting {
                state.inertia.free.linear *= DVec3::Y;
            }
            if pace != Vec3::ZERO && self.characters[&body].flying {
                let direction = pace.normalize_or_zero();
                let wanted = f64::from((pace - velocity).dot(direction)) / self.dt;
                let force = direction.as_dvec3() * wanted.clamp(0.0, SWING * STRENGTH) * self.mass_of(body);
                self.add_own_load(body, Screw { linear: force, angular: DVec3::ZERO });
            }
        }
    }

    /// Gives their pairs the contacts of a character, once the broad phase has found them.
    pub(in crate::physics::rapier) fn model_character_contacts(&mut self, moves: &CharacterMoves) {
        for &SolvedMove { body, coupling, ground, pace, .. } in &moves.solved {
            let skin = self.state(body).skin;
            for place in 0..self.pairs.indices_of(body).len() {
                let pair = self.pairs.slot_mut(self.pairs.indices_of(body)[place]).pair_mut();
                if matches!(coupling, Coupling::Held { .. }) && pair.character.is_none() {
                    pair.set_model(ContactModel::Skin { skin, pace: DVec3::ZERO }, None);
                }
            }
            let Some((ground, index)) = ground.and_then(|on| Some((on, self.pair_with_ground(body, on)?)))
            else {
                continue;
            };
            let slot = self.pairs.slot(index);
            let sign = if slot.bodies[1] == body { 1.0 } else { -1.0 };
            let anchors = slot.bodies.map(|end| {
                let motion = &self.state(end).motion;
                motion.rotation.conjugate() * (ground.point.as_dvec3() - motion.center)
            });
            let foot = ContactModel::Foot { anchors, normal: DVec3::Y * sign };
            let (model, friction) = match coupling {
                Coupling::Resting => (foot, 0.0),
                Coupling::Gripping { skids: true } => (foot, slot.pair().friction),
                Coupling::Gripping { skids: false } => (foot, GRIP),
                // A friction of 1 gives it the strength of its weight.
                Coupling::Held { .. } => {
                    let friction = libm::tan(self.characters[&body].limits.slope).max(1.0);
                    (ContactModel::Skin { skin, pace: pace.as_dvec3() * sign }, friction)
                }
            };
            self.pairs.slot_mut(index).pair_mut().set_model(model, Some(friction));
        }
    }

    /// Keeps a character on a ground that a script drives, as on a kinematic one. A motor can stop or drop a lift
    /// faster than anything falls, and its rider would be unable to jump until it had landed again.
    pub(in crate::physics::rapier) fn keep_riders_down(&mut self, moves: &mut CharacterMoves) {
        for solved in
            moves.solved.iter_mut().filter(|solved| !matches!(solved.coupling, Coupling::Held { .. }))
        {
            let body = solved.body;
            if let Some(ground) = solved.ground.filter(|ground| self.state(ground.body).loaded)
                && let Some(index) = self.pair_with_ground(body, ground)
                && self.state(body).is_dynamic()
            {
                let gap = std::mem::take(&mut self.pairs.slot_mut(index).pair_mut().gap);
                let at = self.position(body) - DVec3::Y * gap.min(self.state(body).reach).max(0.0);
                self.put_at(body, at, self.rotation(body), DVec3::ZERO);
                self.state_mut(body).motion.velocity.y = self.ground_velocity(ground).y.into();
                solved.is_kept_down = true;
            }
        }
    }

    /// Makes them kinematic again, with the velocities that the step has given them.
    pub(in crate::physics::rapier) fn take_back_characters(&mut self, moves: &CharacterMoves) {
        for &SolvedMove { body, coupling, ground, kept, walked, is_kept_down, former, .. } in &moves.solved {
            for place in 0..self.pairs.indices_of(body).len() {
                self.pairs.slot_mut(self.pairs.indices_of(body)[place]).pair_mut().clear_model();
            }
            let (state, (before, spin, free)) = (&mut self.states[body.index as usize], former);
            (state.is_lent, state.inertia.free) = (false, free);
            if state.is_fixed() {
                continue;
            }
            state.kind = BodyKind::Kinematic;
            let drift = state.motion.velocity.as_vec3() + kept;
            state.motion.velocity = (drift + walked).as_dvec3();
            if coupling != (Coupling::Held { turns: true }) {
                state.motion.spin = spin;
            }
            let mut character = Character { drift, velocity: drift + walked, ..self.characters[&body] };
            if state.moved_at == self.steps {
                if state.awake {
                    state.acceleration = (state.motion.velocity - before) / self.dt;
                }
                // Its boxes must reach across its skin, for its ground to find it while it sleeps.
                self.broad_phase.sweep(body, state, 0.0);
                self.broad_phase.update_tree();
                let pair = ground.and_then(|ground| self.pair_with_ground(body, ground));
                character.flying = !is_kept_down
                    && pair.is_none_or(|index| self.pairs.slot(index).pair().load.pressed <= 0.0);
            }
            if let (Coupling::Gripping { skids: true }, Some(ground)) = (coupling, ground) {
                character.skid = (drift - self.ground_velocity(ground)).with_y(0.0) * free.linear.as_vec3();
            }
            self.characters.insert(body, character);
        }
    }
}
