//! The language: from text to running bytecode. It knows nothing of bodies or of time.

pub mod diagnostic;
pub mod form;
pub mod read;
pub mod source;
pub mod units;
