//! Moves Bevy's entities by [Jounce](jounce) scripts.
//!
//! Add [`JouncePlugin`], and put a [`Script`] on an entity. All such scripts share the one runtime in [`Jounce`],
//! and move the game's own transforms and, with the feature `rapier`, its `bevy_rapier3d` bodies. A
//! [`JounceScene`] has a runtime and a physical world of its own, and shows its bodies as child entities.
//!
//! # Features
//!
//! - `rapier` lets scripts drive, sense and make `bevy_rapier3d`'s bodies.
//! - `pbr`, the default, gives each [`Paint`] a `StandardMaterial`. Without it the crate builds no renderer.

#![warn(missing_docs)]

mod asset;
mod bodies;
mod controls;
mod convert;
mod draw;
mod files;
mod host;
mod plugin;
mod report;
mod runtime;
mod scene;
mod script;
mod words;

pub use asset::ScriptAsset;
pub use bodies::{BodyName, BodyNames, ScriptBody};
pub use draw::Paint;
pub use jounce;
pub use plugin::{JouncePlugin, JounceSystems};
pub use report::{ScriptEvent, ScriptProblem};
pub use runtime::Jounce;
pub use scene::JounceScene;
pub use script::Script;
pub use words::AddScriptWord;

/// What most games need.
pub mod prelude {
    pub use jounce::{HostWord, Value};

    pub use crate::{
        AddScriptWord, BodyName, BodyNames, Jounce, JouncePlugin, JounceScene, JounceSystems, Paint, Script,
        ScriptAsset, ScriptBody, ScriptEvent, ScriptProblem,
    };
}

#[cfg(all(doctest, feature = "rapier"))]
#[doc = include_str!("../README.md")]
struct Readme;
