//! What a program that embeds Jounce sees: values, its own words, its own world, and frames.

mod actuators;
mod adapter;
mod asking;
mod bindings;
mod bodies;
mod catching_up;
mod events;
mod exchange;
mod frames;
mod gauges;
mod inputs;
mod lending;
mod link;
#[cfg(test)]
mod link_tests;
mod motors;
mod quantity;
mod rigs;
mod roster;
mod script;
mod space;
mod touches;
mod value;
mod words;
mod world;

pub use actuators::{
    ActuatorKind, ActuatorState, Additions, ForceTarget, KindForce, KindStep, NodeState, SpinSink,
};
pub use bodies::{Body, Pose};
pub use events::Event;
pub use exchange::{Hinge, Hit, Motor, Ray, Region, Solid, Touch};
pub use frames::Frames;
pub use lending::Hosted;
pub use link::{Link, LinkChange, Port, Transport};
pub use quantity::Quantity;
pub use rigs::{parse_quantity, validate_profile};
#[cfg(feature = "cli")]
pub use script::check_keyword;
pub use script::{Script, check_name};
pub use value::{DEEPEST, Exporter, Value};
pub use words::{HostFunction, HostWord};
pub use world::HostWorld;
