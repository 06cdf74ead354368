//! The public API, as far as it is a thin layer over the scene. Each file adds the methods of one topic to
//! `MotionRuntime`, and turns the crate's inner types into plain ones that can be promised for good. A method that
//! changes the scene ends by noting its edit in the journal.

mod actuators;
mod bodies;
mod body_data;
mod compiled_scene;
mod definitions;
mod eval;
mod events;
mod examples;
mod frames;
mod host_function;
mod impure_words;
mod link;
#[cfg(test)]
mod link_tests;
mod param_setting;
mod render_data;
mod rigs;
mod script;
mod value;
mod words;

pub use actuators::{
    ActuatorKind, ActuatorState, Additions, ForceTarget, KindForce, KindStep, NodeState, SpinSink,
};
pub use bodies::{Body, BodyKind, Influence, Pose, pose};
pub use compiled_scene::CompiledScene;
pub use events::Event;
pub use events::SentEvents;
pub use examples::Example;
pub use frames::FrameClock;
pub use host_function::{HostFunction, StatefulFunction};
pub use impure_words::{ImpureCalls, LentState};
pub use link::{Link, LinkChange, Port, Transport};
pub use param_setting::ParamSetting;
pub use render_data::{AlphaMode, TextureWrap, colliding_shapes, drawn_shapes};
pub use render_data::{Appearance, Camera, Geometry, Joint, Material, Mesh, Shape, SoftBody, Texture};
pub use rigs::{parse_quantity, validate_profile};
#[cfg(feature = "viewer")]
pub use script::check_keyword;
pub use script::{Script, check_name};
pub use value::{Exporter, MAX_VALUE_DEPTH, Value};
pub use words::{HostWord, Quantity};
