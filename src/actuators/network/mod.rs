//! Replication of actuators' commands, with input delay. Each command is stamped with a future shared time, so
//! that all peers apply the same ones in the same order. Nothing here does I/O, so a cloned scene cannot.

mod queue;
pub mod wire;

use std::collections::{BTreeSet, VecDeque};
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

pub use queue::{DropReason, Queue};

use crate::lang::fault::{Fault, Result};
use crate::physics::{ActiveWorld, BodyId};
use crate::schedule::{Tick, ticks};

/// The seconds from giving a command to its taking effect, unless the host says otherwise.
const DEFAULT_DELAY: f64 = 0.15;

/// What a command does to its actuator.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ControlOp {
    Command(f64),
    Switch(bool),
    Fire,
}

/// A command's identity, and its position in the total order that all peers agree on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp {
    /// The shared time at which it takes effect.
    pub time: Tick,
    pub sender: u64,
    pub sequence: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StampedCommand {
    pub stamp: Stamp,
    pub actuator: String,
    pub order: ControlOp,
}

/// The clock offset: how far the shared time is ahead of the scene's.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Offset(i64);

impl Offset {
    pub fn between(scene: Tick, shared: Tick) -> Self {
        Self(shared.wrapping_sub(scene).cast_signed())
    }

    pub fn shared(self, scene: Tick) -> Tick {
        scene.saturating_add_signed(self.0)
    }

    /// A time before the scene began is its start.
    pub fn scene(self, shared: Tick) -> Tick {
        shared.saturating_add_signed(self.0.saturating_neg())
    }
}

/// One peer's side of a link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Peer {
    pub id: u64,
    pub offset: Offset,
    pub delay: Tick,
    pub queue: Queue,
    /// Its own commands that have yet to be handed to the transport.
    pub outgoing: Vec<StampedCommand>,
    /// For the first events in the queue, whether the host fed them in. Only those can be a player's doing.
    pub fed_events: VecDeque<bool>,
    issued: u64,
    /// The time of its last command. A shorter delay or a clock set back must not let the next overtake it.
    latest: Tick,
}

impl Default for Peer {
    fn default() -> Self {
        let (offset, queue, outgoing, fed_events) = Default::default();
        Self { id: 0, offset, delay: ticks(DEFAULT_DELAY), queue, outgoing, fed_events, issued: 0, latest: 0 }
    }
}

impl Peer {
    /// Stamps a command for every peer, this one included. `now` is the scene's time.
    pub fn issue(&mut self, actuator: &str, order: ControlOp, now: Tick) -> Result<()> {
        if actuator.len() > wire::MAX_NAME_BYTES {
            return Err(Fault::new(format!("the name {actuator:?} is too long for the link"))
                .hint(format!("use at most {} bytes", wire::MAX_NAME_BYTES)));
        }
        let now = self.offset.shared(now);
        let time = now.saturating_add(self.delay).max(self.latest);
        let stamp = Stamp { time, sender: self.id, sequence: self.issued };
        let command = StampedCommand { stamp, actuator: actuator.into(), order };
        self.queue.add(command.clone(), now).map_err(|reason| {
            Fault::new(format!("the command for {actuator:?} cannot be sent: {reason}")).hint(reason.hint())
        })?;
        (self.issued, self.latest) = (self.issued + 1, time);
        self.outgoing.push(command);
        Ok(())
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for number in [self.id, self.offset.0.cast_unsigned(), self.delay, self.issued] {
            hasher.write(&number.to_le_bytes());
        }
        self.queue.pending().for_each(|command| hasher.write(&wire::encode(command)));
    }
}

/// Network authority: which bodies this peer may apply loads to.
///
/// By name, so that it covers a host's targets, and bodies that have yet to be made. At first all are owned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ownership {
    are_others_foreign: bool,
    exceptions: BTreeSet<String>,
}

impl Ownership {
    pub fn set_all(&mut self, is_owned: bool) {
        *self = Self { are_others_foreign: !is_owned, exceptions: BTreeSet::new() };
    }

    pub fn set(&mut self, name: &str, is_owned: bool) {
        match is_owned == self.are_others_foreign {
            true => self.exceptions.insert(name.into()),
            false => self.exceptions.remove(name),
        };
    }

    pub fn owns(&self, name: &str) -> bool {
        self.exceptions.contains(name) == self.are_others_foreign
    }

    pub fn owns_all(&self) -> bool {
        self.exceptions.is_empty() && !self.are_others_foreign
    }

    #[inline]
    pub fn owns_body(&self, world: &ActiveWorld, body: BodyId) -> bool {
        if self.exceptions.is_empty() { !self.are_others_foreign } else { self.owns(world.name(body)) }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        hasher.write(&[self.are_others_foreign.into()]);
        for name in &self.exceptions {
            hasher.write(name.as_bytes());
            hasher.write(&[0xff]);
        }
    }
}
