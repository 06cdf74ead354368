//! Leaving out the questions that changed nothing, which a host may ask in every frame.

use std::any::Any;
use std::sync::Arc;

use super::{Edit, Journal};
use crate::runtime::MotionRuntime;
use crate::schedule::Stream;

/// Enough of a runtime to tell afterwards whether a question has changed it.
pub struct Before {
    changes: u64,
    symbols: u64,
    definitions: Arc<dyn Any>,
    streams: Stream,
}

impl MotionRuntime {
    pub(in crate::runtime) fn before_question(&self) -> Before {
        Before {
            changes: self.heap.changes,
            symbols: self.heap.symbols_made,
            definitions: self.library.definitions(),
            streams: self.scene.asked_streams,
        }
    }

    pub(in crate::runtime) fn note_question(
        &mut self,
        before: &Before,
        edit: impl FnOnce(&mut Journal) -> Edit,
    ) {
        if self.is_as(before) {
            // It drew nothing from its stream, which the next question can have.
            self.scene.asked_streams = before.streams;
        } else {
            self.note(edit);
        }
    }

    /// Whether an entry has only looked at a past that a seek went back to, and so must spare the future.
    pub(in crate::runtime) fn has_only_looked_back(&self, before: &Before) -> bool {
        self.has_future() && !self.journal.is_replaying && self.is_as(before)
    }

    fn is_as(&self, before: &Before) -> bool {
        let after = self.before_question();
        (after.changes, after.symbols) == (before.changes, before.symbols)
            && Arc::ptr_eq(&after.definitions, &before.definitions)
    }
}
