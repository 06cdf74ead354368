//! Making a run again.
//!
//! A run is a deterministic function of what came into it from outside, which the `journal` records. A `take` is
//! that journal as a file. `history` seeks by restoring one of its `snapshots` and replaying the journal from there, and
//! `saved` bytes hold both a snapshot and a take, so that any release can open them.

#[cfg(feature = "cli")]
pub(super) mod build_log;
pub(super) mod history;
pub(super) mod journal;
#[cfg(feature = "viewer")]
pub(super) mod redo;
pub(super) mod saved;
mod snapshots;
pub(super) mod take;
