//! A take: a run's journal, length and final hash, from which the run can be made again anywhere. Its file is JSON
//! that a person can edit. It holds every script and file that the run used, so a replay reads nothing else.

mod document;
#[cfg(test)]
mod tests;

use super::journal::KeptLimits;
use crate::runtime::prelude::*;

/// What a take calls this release.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// A recorded run: its scripts, the files that they read, and every edit and input with its time.
#[derive(Clone, Debug)]
pub struct Take {
    pub(in crate::runtime) journal: Journal,
    pub(in crate::runtime) length: Tick,
    pub(in crate::runtime) hash: Option<u64>,
    /// The release that wrote it, unless that is this one or the take does not say.
    pub(in crate::runtime) other_release: Option<String>,
}

impl Take {
    /// In seconds.
    pub fn length(&self) -> f64 {
        seconds(self.length)
    }

    /// The [`state_hash`](MotionRuntime::state_hash) at its end. A person who edits a take may leave it out.
    pub fn hash(&self) -> Option<u64> {
        self.hash
    }

    /// The names of the sources and files whose contents it holds.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.journal.embedded_files().into_iter()
    }

    /// The same run for passing on, with short names in place of absolute paths, which tell of their user's folders.
    #[must_use]
    pub fn without_absolute_paths(&self) -> Self {
        // A script may keep an error's message in a variable, and the hash covers those.
        let hash = self.hash.filter(|_| !self.journal.rewords_errors());
        Self { journal: self.journal.without_absolute_paths(), hash, ..self.clone() }
    }

    /// The same run under the limits that are `allowed` for those that it asks for.
    pub(crate) fn with_limits(&self, allowed: impl Fn(Limits) -> Limits) -> Self {
        let first = vec![Edit::Limits(KeptLimits(allowed(Limits::default())))];
        let journal = self.journal.rewritten(first, |edit| {
            if let Edit::Limits(KeptLimits(limits)) = edit {
                *limits = allowed(*limits);
            }
        });
        Self { journal, ..self.clone() }
    }
}

pub(crate) fn least_limits(a: Limits, b: Limits) -> Limits {
    Limits {
        instructions: a.instructions.min(b.instructions),
        memory: a.memory.min(b.memory),
        call_depth: a.call_depth.min(b.call_depth),
        nesting: a.nesting.min(b.nesting),
        file_size: a.file_size.min(b.file_size),
        tasks: a.tasks.min(b.tasks),
        bodies: a.bodies.min(b.bodies),
    }
}

impl MotionRuntime {
    /// The run so far, which [`load_take`](Self::load_take) and `jounce run` replay.
    ///
    /// # Errors
    /// If this runtime cannot [seek](Self::seek).
    pub fn take(&self) -> Result<Take, Error> {
        if !self.is_journalled() {
            return Err(Error::new(
                "a run with a host's world or target has no take",
                "what the host moves itself cannot be replayed",
            ));
        }
        let length = self.scene.clock().start;
        let journal = self.journal.without_unused_files();
        Ok(Take { journal, length, hash: Some(self.state_hash()), other_release: None })
    }

    /// A new runtime at the end of a take. The caller compares its hash with the take's.
    pub(in crate::runtime) fn replay_take(&self, take: &Take) -> Self {
        let mut runtime = self.blank();
        runtime.replay_while(&take.journal, |runtime| runtime.scene.clock().start < take.length);
        runtime
    }

    /// An empty scene for the same kind of world, with this one's words, kinds, targets, sinks and sensors.
    pub(in crate::runtime) fn blank(&self) -> Self {
        let mut runtime =
            Self { is_hosted: self.is_hosted, additions: self.additions.clone(), ..Self::new() };
        runtime.loaded.dictionary = self.loaded.dictionary.clone();
        runtime
    }
}
