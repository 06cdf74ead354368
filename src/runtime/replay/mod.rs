//! Making a run again.
//!
//! A run is a deterministic function of what came into it from outside, which the `journal` records. A `take` is
//! that journal as a file. `history` seeks by restoring one of its `snapshots` and replaying the journal from there, and
//! `saved` bytes hold both a snapshot and a take, so that any release can open them.

pub(super) mod history;
pub(crate) mod journal;
pub(super) mod saved;
mod snapshots;
pub(crate) mod take;
