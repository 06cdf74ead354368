//! The language: from text to running bytecode. It knows nothing of bodies or of time.

pub mod args;
pub mod check;
pub mod code;
pub mod compile;
pub mod diagnostic;
pub mod fast_paths;
pub mod fault;
pub mod form;
#[cfg(feature = "cli")]
pub mod format;
pub mod heap;
pub mod library;
pub mod limits;
pub mod moves;
mod op;
pub mod portable_hash;
pub mod primitives;
pub mod read;
mod signature;
pub mod sort;
pub mod source;
pub mod syntax;
pub mod tree;
pub mod units;
pub mod value;
pub mod vm;
pub mod word;
pub mod wording;
