//! Loads described as data, and the bindings that drive them.

pub mod bindings;
mod definition;
pub mod network;
pub mod read;
pub mod run;

pub use definition::*;
