//! The language: from text to running bytecode. It knows nothing of bodies or of time.

pub mod diagnostic;
pub mod fault;
pub mod form;
pub mod heap;
pub mod limits;
pub mod read;
pub mod sort;
pub mod source;
pub mod tree;
pub mod units;
pub mod value;
