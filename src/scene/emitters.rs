//! Running emitters, and when each particle's life ends.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{ActionId, Actions, Origin};
use crate::lang::value::Value;
use crate::physics::{BodyId, ParticleTemplate, World};
use crate::schedule::{Clock, RngStream, Tick, seconds, ticks};

/// An emitter's arguments, as they were last read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EmitterSettings {
    pub template: ParticleTemplate,
    /// Particles a second.
    pub rate: f64,
    /// The half-angle of its cone.
    pub spread: f64,
    pub life: Tick,
    /// Each particle's, or `nil`.
    pub data: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Emitter {
    pub settings: EmitterSettings,
    pub origin: Origin,
    pub stream: RngStream,
    /// How much of a particle is still missing: the next is emitted when the integral of the rate has grown by this.
    missing: f64,
    /// The part of this step that its action covers.
    covers: Range<Tick>,
    pub has_ended: bool,
}

impl Emitter {
    pub fn new(settings: EmitterSettings, origin: Origin, stream: RngStream) -> Self {
        Self { settings, origin, stream, missing: 0.0, covers: 0..0, has_ended: false }
    }

    pub fn with(self, settings: EmitterSettings) -> Self {
        Self { settings, ..self }
    }

    /// About how many particles are born in this much time.
    pub fn due_within(&self, time: Tick) -> usize {
        (self.settings.rate * seconds(time) - self.missing - 1e-6).ceil() as usize
    }

    /// When the next particle of this step is born. After `None` the step is used up.
    pub fn next_birth(&mut self) -> Option<Tick> {
        let (rate, Range { start, end }) = (self.settings.rate, self.covers.clone());
        let at = if rate > 0.0 { start.saturating_add(ticks(self.missing / rate)) } else { end };
        if at < end {
            self.missing += 1.0;
            return Some(at);
        }
        self.missing -= rate * seconds(end.saturating_sub(start));
        self.covers = 0..0;
        None
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Emitters {
    pub running: BTreeMap<ActionId, Emitter>,
    /// It may hold bodies that have been removed.
    deaths: BTreeSet<(Tick, BodyId)>,
}

impl Emitters {
    pub fn is_empty(&self) -> bool {
        self.running.is_empty() && self.deaths.is_empty()
    }

    /// Notes what each action covers of this step, before those that have ended are forgotten.
    pub fn cover(&mut self, actions: &Actions, clock: &Clock) {
        for (id, emitter) in &mut self.running {
            let action = &actions.pool[*id];
            emitter.covers = action.started.max(clock.start)..action.ended.min(clock.end);
            emitter.has_ended = action.scope.is_none();
        }
    }

    pub fn expire_at(&mut self, body: BodyId, at: Tick) {
        self.deaths.insert((at, body));
    }

    pub fn expiry_of(&self, body: BodyId) -> Option<Tick> {
        self.deaths.iter().find(|(_, doomed)| *doomed == body).map(|(at, _)| *at)
    }

    /// Removes from the list, and gives, a particle whose life ended before `now`.
    pub fn take_expired(&mut self, now: Tick) -> Option<BodyId> {
        self.deaths.first().filter(|(at, _)| *at < now)?;
        self.deaths.pop_first().map(|(_, body)| body)
    }

    /// Forgets the particles that were removed early, once they are the greater part.
    pub fn prune(&mut self, world: &dyn World) {
        if self.deaths.len() > 2 * world.body_count() {
            self.deaths.retain(|(_, body)| world.contains(*body));
        }
    }

    pub fn has_particles(&self, world: &dyn World) -> bool {
        self.deaths.iter().any(|(_, body)| world.contains(*body))
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for emitter in self.running.values() {
            hasher.write(&emitter.missing.to_le_bytes());
            hasher.write(&emitter.stream.draws.to_le_bytes());
        }
        self.deaths.iter().for_each(|(at, _)| hasher.write(&at.to_le_bytes()));
    }

    pub(super) fn bytes(&self) -> usize {
        self.running.len() * size_of::<Emitter>() + self.deaths.len() * size_of::<(Tick, BodyId)>()
    }
}
