//! The language: from text to running bytecode. It knows nothing of bodies or of time.

pub mod arg_type;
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
pub mod limits;
pub mod loaded_code;
mod op;

pub mod read;
pub mod signature;
pub mod source;
pub mod span_remap;
pub mod syntax;
pub mod tree;
pub mod units;
pub mod value;
pub mod vm;
pub mod word;
pub mod wording;
