//! A take: a run's journal, length and final hash, as a file from which the run can be made again anywhere.

mod document;
mod layout;
mod reading;
#[cfg(test)]
mod tests;

use super::journal::Journal;
use crate::runtime::{Error, MotionRuntime};
use crate::schedule::Tick;

/// What a take calls this release.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Debug)]
pub(crate) struct Take {
    pub journal: Journal,
    pub length: Tick,
    /// A person who edits a take may leave it out.
    pub hash: Option<u64>,
    /// The release that wrote it, unless that is this one or the take does not say.
    pub other_release: Option<String>,
}

impl MotionRuntime {
    /// The run so far.
    pub(crate) fn take(&self) -> Result<Take, Error> {
        if !self.is_journalled() {
            return Err(Error::new(
                "a run with a host's world or target has no take",
                "what the host moves itself cannot be replayed",
            ));
        }
        let length = self.scene.schedule.clock.start;
        let journal = self.journal.without_unused_files();
        Ok(Take { journal, length, hash: Some(self.state_hash()), other_release: None })
    }

    /// A new runtime at the end of a take. The caller compares its hash with the take's.
    pub(crate) fn replay_take(&self, take: &Take) -> Self {
        let mut runtime = self.blank();
        runtime.replay_while(&take.journal, |runtime| runtime.scene.schedule.clock.start < take.length);
        runtime
    }

    /// An empty scene for the same kind of world, with this one's words, kinds, targets, sinks and sensors.
    pub(in crate::runtime) fn blank(&self) -> Self {
        let mut runtime =
            Self { is_hosted: self.is_hosted, additions: self.additions.clone(), ..Self::new() };
        runtime.library.dictionary = self.library.dictionary.clone();
        runtime
    }
}
