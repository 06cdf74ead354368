//! A jitter buffer: commands in the order of their stamps, deduplicated, in bounded memory.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Stamp, StampedCommand};
use crate::schedule::{Tick, ticks};

/// How many commands may wait, and how many are remembered once they have taken effect.
const CAPACITY: usize = 4096;

/// How far ahead a command may lie, in seconds.
const MAX_LEAD: f64 = 60.0;

/// Why a packet or its command is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum DropReason {
    #[error("it is not one of Jounce's")]
    Foreign,
    #[error("it is of another version of the format")]
    Version,
    #[error("it is longer than any command")]
    Huge,
    #[error("it is damaged")]
    Damaged,
    #[error("its time is more than {MAX_LEAD} s ahead")]
    Early,
    #[error("it is older than the {CAPACITY} commands that are remembered")]
    Forgotten,
    #[error("{CAPACITY} commands are pending already")]
    Full,
    #[error("another command has the same time, sender and sequence")]
    Clash,
}

impl DropReason {
    pub fn hint(self) -> &'static str {
        match self {
            Self::Foreign | Self::Huge | Self::Damaged => {
                "`receive` must give just what a peer's `send` was given, one packet at a time"
            }
            Self::Version => "run the same version of Jounce on every peer",
            Self::Early | Self::Forgotten => "check that the peers agree on the shared time",
            Self::Full => "send fewer commands, or shorten the delay",
            Self::Clash => "give each peer an id of its own",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    pending: BTreeMap<Stamp, StampedCommand>,
    past: BTreeMap<Stamp, StampedCommand>,
    /// The latest that was forgotten. Up to there, a duplicate cannot be told from a new command.
    horizon: Option<Stamp>,
}

impl Queue {
    /// Whether a command would be added at the shared time `now`. A duplicate would not, and is no fault.
    pub fn admits(&self, command: &StampedCommand, now: Tick) -> Result<bool, DropReason> {
        let stamp = &command.stamp;
        match self.pending.get(stamp).or_else(|| self.past.get(stamp)) {
            Some(known) if known == command => Ok(false),
            Some(_) => Err(DropReason::Clash),
            None if Some(*stamp) <= self.horizon => Err(DropReason::Forgotten),
            None if stamp.time.saturating_sub(now) > ticks(MAX_LEAD) => Err(DropReason::Early),
            None if self.pending.len() >= CAPACITY => Err(DropReason::Full),
            None => Ok(true),
        }
    }

    pub fn add(&mut self, command: StampedCommand, now: Tick) -> Result<(), DropReason> {
        if self.admits(&command, now)? {
            self.pending.insert(command.stamp, command);
        }
        Ok(())
    }

    /// The first pending command, if its time is before this one. Hand it to [`Self::remember`] afterwards.
    pub fn take_before(&mut self, time: Tick) -> Option<StampedCommand> {
        self.pending.first_entry().filter(|first| first.key().time < time).map(|first| first.remove())
    }

    pub fn remember(&mut self, command: StampedCommand) {
        self.past.insert(command.stamp, command);
        if self.past.len() > CAPACITY {
            self.horizon = self.horizon.max(self.past.pop_first().map(|(stamp, _)| stamp));
        }
    }

    pub fn pending(&self) -> impl ExactSizeIterator<Item = &StampedCommand> {
        self.pending.values()
    }

    /// The commands for an actuator that have taken effect, from a stamp on.
    pub fn past<'a>(&'a self, actuator: &'a str, from: Stamp) -> impl Iterator<Item = &'a StampedCommand> {
        self.past.range(from..).map(|(_, command)| command).filter(move |past| past.actuator == actuator)
    }
}
