//! Keeping queries, which are calls of `eval` and `call`, out of the journal if they changed nothing. A host may
//! make one in every frame, and after a seek any edit would drop the rest of the run.

use std::any::Any;

use crate::runtime::prelude::*;

/// Enough of a runtime to tell afterwards whether a query has changed it.
pub struct QueryMark {
    changes: u64,
    harmless_changes: u64,
    symbols: u64,
    definitions: Arc<dyn Any>,
    streams: RngStream,
    events: usize,
    /// What to go back to if the query fails. `None` unless there is a future to keep.
    journal: Option<Journal>,
}

impl MotionRuntime {
    pub(in crate::runtime) fn before_query(&self, keeps_future: bool) -> QueryMark {
        QueryMark {
            changes: self.heap.changes,
            harmless_changes: self.scene.outbox().harmless_changes,
            symbols: self.heap.symbols_made,
            definitions: self.loaded.definitions(),
            streams: self.scene.streams().asked,
            events: self.pending.events.count(),
            journal: (keeps_future && !self.journal.is_replaying).then(|| self.journal.clone()),
        }
    }

    pub(in crate::runtime) fn note_query(
        &mut self,
        before: &QueryMark,
        has_failed: bool,
        edit: impl FnOnce(&mut Journal) -> Edit,
    ) {
        if self.is_unchanged(before, 0) {
            // It drew nothing from its stream, which the next query can have.
            self.scene.streams_mut().asked = before.streams;
        } else if !self.leaves_future(before, has_failed) {
            self.note(edit);
        }
        self.journal.results.forget_unnoted();
    }

    /// After a seek, rolls back a query that has failed, so that the later entries of the journal survive. Gives
    /// whether the state is unchanged, which it also is after one that has only read and printed.
    pub(in crate::runtime) fn leaves_future(&mut self, before: &QueryMark, has_failed: bool) -> bool {
        let Some(journal) = &before.journal else { return false };
        if self.is_unchanged(before, self.scene.outbox().harmless_changes - before.harmless_changes) {
            self.journal.results.forget_unnoted();
            self.scene.streams_mut().asked = before.streams;
            return true;
        }
        if has_failed {
            self.pending.events.truncate(before.events);
            self.revert_to(journal);
        }
        has_failed
    }

    /// Whether nothing has changed since the mark, but for so many prints and random draws.
    fn is_unchanged(&self, before: &QueryMark, harmless_changes: u64) -> bool {
        (self.heap.changes, self.heap.symbols_made) == (before.changes + harmless_changes, before.symbols)
            && Arc::ptr_eq(&self.loaded.definitions(), &before.definitions)
    }
}
