//! Jounce is a Lisp for saying how things move.
#![allow(dead_code, unused_imports)]

mod lang;
mod physics;
mod runtime;
mod scene;
mod schedule;
mod words;

pub use lang::limits::Limits;
#[doc(hidden)]
pub use runtime::Harness;
pub use runtime::{Error, MotionRuntime, Place, Problem, ProgramHandle, Report, RunOptions};
