//! The impulses between characters and the fixed or kinematic bodies that stop them. The solver sees no such contact,
//! so they are worked out from the velocity that the controller takes away.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::touches::ordered;
use crate::physics::{BodyId, Contact, StepReport};

/// A surface whose normal has less y than this stops a walk. Any other it may yet climb.
const WALL_RISE: f64 = 0.1;

/// A place at which a character meets a body. The normal is out of that body.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Surface {
    pub body: BodyId,
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reaction {
    character: BodyId,
    surface: Surface,
    impulse: f64,
    /// The part of the impulse that ends a flight or a skid. Weight and walking are left out, and so break nothing.
    impact: f64,
}

/// Those of the last step, for each pair of bodies, the lesser id first.
pub type Reactions = BTreeMap<(BodyId, BodyId), Reaction>;

impl RapierWorld {
    /// Notes that a surface has changed a character's velocity by `change`, of which `sudden` is an impact. Of two
    /// reactions between the same bodies, the greater counts.
    pub(super) fn react(&mut self, character: BodyId, surface: Surface, change: f32, sudden: f32) {
        if change <= 0.0 || self.state(surface.body).is_dynamic() {
            return;
        }
        let [impulse, impact] = [change, sudden].map(|speed| self.mass_of(character) * f64::from(speed));
        let reaction = Reaction { character, surface, impulse, impact };
        let known = self.traces.reactions.entry(ordered(character, surface.body)).or_insert(reaction);
        if impulse > known.impulse {
            *known = reaction;
        }
    }

    pub(in crate::physics::rapier) fn reaction_between(&self, a: BodyId, b: BodyId) -> f64 {
        self.traces.reactions.get(&ordered(a, b)).map_or(0.0, |reaction| reaction.impulse)
    }

    /// The impulse of a new contact between bodies that are not dynamic. A character touches what is within its skin,
    /// which may stop it only in the next step.
    pub(in crate::physics::rapier) fn first_reaction(&self, contact: &Contact) -> f64 {
        let [own, other] =
            [contact.body, contact.other].map(|body| self.state(body).motion.velocity_at(contact.point));
        let closing = (other - own).dot(contact.normal);
        let is_stopped = |body: &BodyId| {
            let is_wall = contact.normal.y.abs() < WALL_RISE;
            self.characters.get(body).is_some_and(|character| character.flying || is_wall)
        };
        let to_come = [contact.body, contact.other].into_iter().filter(is_stopped);
        to_come
            .map(|body| self.mass_of(body) * closing)
            .fold(self.reaction_between(contact.body, contact.other), f64::max)
    }

    pub(in crate::physics::rapier) fn note_character_impacts(&self, report: &mut StepReport) {
        for &Reaction { character, surface, impact, .. } in self.traces.reactions.values() {
            if impact > 0.0
                && [character, surface.body].iter().any(|&body| self.settings(body).fragile.is_some())
            {
                let (point, normal) = (surface.point.as_dvec3(), surface.normal.as_dvec3());
                report.impacts.push(Contact {
                    body: character,
                    other: surface.body,
                    point,
                    normal,
                    impulse: impact,
                });
            }
        }
    }
}
