//! What a program that embeds Jounce sees: values, its own words, its own world, and frames.

mod actuators;
mod asking;
mod bindings;
mod bodies;
mod events;
mod frames;
mod inputs;
mod link;
#[cfg(test)]
mod link_tests;
mod quantity;
mod rigs;
mod script;
mod value;
mod words;

pub use actuators::{
    ActuatorKind, ActuatorState, Additions, ForceTarget, KindForce, KindStep, NodeState, SpinSink,
};
pub use bodies::{Body, Pose};
pub use events::Event;
pub use frames::Frames;
pub use link::{Link, LinkChange, Port, Transport};
pub use quantity::Quantity;
pub use rigs::{parse_quantity, validate_profile};
#[cfg(feature = "cli")]
pub use script::check_keyword;
pub use script::{Script, check_name};
pub use value::{DEEPEST, Exporter, Value};
pub use words::{HostFunction, HostWord};
