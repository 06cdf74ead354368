//! How a character pushes a dynamic body that it walks into. It stops short of the body, so the solver sees no
//! contact, and the impulse is worked out here from the effective mass at the point.

use glam::DVec3;

use super::STRENGTH;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::force_attribution::PushTrace;
use crate::physics::{BodyId, Screw, World, Wrench};

/// How long a kick pushes, in seconds, so that its strength does not depend on the step.
const KICK_TIME: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct CharacterPush {
    pub other: BodyId,
    pub point: DVec3,
    /// Horizontal, and away from the character.
    pub direction: DVec3,
}

/// A push from which the other body bounces. It may be far off by the end of the step.
pub struct Kick {
    pub character: BodyId,
    pub push: CharacterPush,
    pub impulse: f64,
}

impl RapierWorld {
    /// How fast the pushed point leaves a character whose ground moves at `ride`.
    pub(super) fn speed_away(&self, push: CharacterPush, ride: DVec3) -> f64 {
        (self.state(push.other).motion.velocity_at(push.point) - ride).dot(push.direction)
    }

    /// Adds the steady pushes to the step's loads, after the scripts' loads have been gathered.
    pub(in crate::physics::rapier) fn add_steady_pushes(&mut self) {
        for index in 0..self.traces.pushes.len() {
            let PushTrace { body, impulse, is_steady, .. } = self.traces.pushes[index];
            if is_steady {
                let impulse = Screw { linear: impulse.force, angular: impulse.torque };
                self.add_own_load(body, impulse * self.dt.recip());
            }
        }
    }

    /// Brings a point up to the speed of a walk, as far as the character's strength goes. Returns the size of the
    /// impulse, and whether the body bounces.
    pub(super) fn push(
        &mut self,
        character: BodyId,
        ride: DVec3,
        walk: DVec3,
        push: CharacterPush,
        may_bounce: bool,
    ) -> Option<(f64, bool)> {
        let CharacterPush { other, point, direction } = push;
        let oncoming = -self.speed_away(push, ride);
        let closing = walk.dot(direction) + oncoming;
        let inverse_mass = self.state(other).inverse_effective_mass(point, direction);
        if closing <= 0.0 || inverse_mass <= 0.0 {
            return None;
        }
        let restitution = self.restitution_between([character, other]);
        let bounces = may_bounce && restitution > 0.0;
        let mass = self.mass_of(character);
        // Repeated impulses would move a body that is too heavy to push.
        let time = if bounces && self.mass_of(other) < mass { KICK_TIME } else { self.dt };
        let strength = STRENGTH * mass * time;
        let size = if bounces {
            // To turn back a body's own speed takes no strength, since impacts do not move a character.
            let for_each_speed = (1.0 + restitution) / inverse_mass;
            (closing * for_each_speed).min(strength + oncoming.max(0.0) * for_each_speed)
        } else {
            (closing / inverse_mass).min(strength)
        };
        let impulse = direction * size;
        let impulse = Wrench::at(impulse, point - self.center_of_mass(other));
        // With all its strength it presses steadily. Impulses would rattle along what friction ought to hold.
        let is_steady = !bounces && size == strength;
        match is_steady {
            true => self.wake(other),
            false => self.impulse(other, impulse.force, impulse.torque).ok()?,
        }
        self.traces.pushes.push(PushTrace { body: other, character, impulse, is_steady });

        Some((size, bounces))
    }
}
