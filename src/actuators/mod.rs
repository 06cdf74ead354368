//! Actuators are forces, motors and the like, declared as data. Bindings connect inputs and events to their
//! commands. `read` validates both, `run` and `bindings` hold their state, and `network` replicates commands.

pub mod bindings;
mod definition;
pub mod network;
pub mod read;
pub mod run;

pub use definition::*;
