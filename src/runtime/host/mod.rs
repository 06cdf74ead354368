//! What a program that embeds Jounce sees: values, its own words, its own world, and frames.

mod actuators;
mod adapter;
mod asking;
mod bindings;
mod bodies;
mod events;
mod frames;
mod inputs;
mod lending;
mod link;
#[cfg(test)]
mod link_tests;
mod rigs;
mod roster;
mod script;
mod value;
mod words;
mod world;

pub use actuators::{
    ActuatorKind, ActuatorState, Additions, ForceTarget, KindForce, KindStep, NodeState, SpinSink,
};
pub use bodies::{Body, Pose};
pub use events::Event;
pub use frames::Frames;
pub use lending::Hosted;
pub use link::{Link, LinkChange, Port, Transport};
pub use rigs::{parse_quantity, validate_profile};
pub use script::{Script, check_name};
pub use value::{DEEPEST, Value};
pub use words::{HostFunction, HostWord, Quantity};
pub use world::HostWorld;
