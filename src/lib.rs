//! Jounce is a Lisp for saying how things move.
#![allow(dead_code, unused_imports)]

#[cfg(feature = "cli")]
mod cli;
mod lang;
mod physics;
mod runtime;
mod scene;
mod schedule;
mod words;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line;
pub use lang::limits::Limits;
#[doc(hidden)]
pub use runtime::Harness;
pub use runtime::{Error, MotionRuntime, Place, Problem, ProgramHandle, Report, RunOptions};
