//! Jounce is a Lisp for saying how things move.
#![allow(dead_code, unused_imports)]

mod lang;
mod physics;

pub use lang::limits::Limits;
