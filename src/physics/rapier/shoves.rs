//! What a character does to a loose body that it walks into. It stops short of it, so Rapier sees no blow.

use glam::DVec3;

use super::RapierWorld;
use crate::physics::{BodyId, World, Wrench};

/// The hardest that a character pushes, in newtons for each of its kilograms: its weight on Earth.
const PUSH: f64 = 9.81;
/// How long a kick pushes, in seconds, so that its strength does not depend on the step.
const KICK_TIME: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Shove {
    pub other: BodyId,
    pub point: DVec3,
    /// Level, and away from the character.
    pub direction: DVec3,
}

/// A shove from which the other body bounces. It may be far off by the end of the step.
pub(super) struct Kick {
    pub character: BodyId,
    pub shove: Shove,
    pub impulse: f64,
}

impl RapierWorld {
    /// How fast the shoved point leaves a character whose ground moves at `ride`.
    pub(super) fn speed_away(&self, shove: Shove, ride: DVec3) -> f64 {
        (self.motion(shove.other).velocity_at(shove.point) - ride).dot(shove.direction)
    }

    /// Brings a point up to the speed of a walk, as far as the character's strength goes.
    pub(super) fn shove(
        &mut self,
        character: BodyId,
        ride: DVec3,
        walk: DVec3,
        shove: Shove,
        may_bounce: bool,
    ) -> Option<Kick> {
        let Shove { other, point, direction } = shove;
        let oncoming = -self.speed_away(shove, ride);
        let closing = walk.dot(direction) + oncoming;
        let mobility = self.mobility(other, point, direction);
        if closing <= 0.0 || mobility <= 0.0 {
            return None;
        }
        let restitution = self.restitution_between([character, other]);
        let bounces = may_bounce && restitution > 0.0;
        let mass = self.mass_of(character);
        // Kick upon kick would move what is too heavy to push.
        let time = if bounces && self.mass_of(other) < mass { KICK_TIME } else { self.dt };
        let strength = PUSH * mass * time;
        let size = if bounces {
            // To turn back a body's own speed takes no strength, since blows do not move a character.
            let for_each_speed = (1.0 + restitution) / mobility;
            (closing * for_each_speed).min(strength + oncoming.max(0.0) * for_each_speed)
        } else {
            (closing / mobility).min(strength)
        };
        let impulse = direction * size;
        self.rigid_mut(other).apply_impulse_at_point(impulse.as_vec3(), point.as_vec3(), true);
        self.traces.shoves.push((other, character, Wrench::at(impulse, point - self.center_of_mass(other))));
        self.catch_up(other);
        bounces.then_some(Kick { character, shove, impulse: size })
    }
}
