//! Jounce is a Lisp for saying how things move. A script builds a physical world and
//! drives it, one fixed step at a time. This crate runs such scripts inside a Rust program.
//!
//! ```
//! use jounce::{MotionRuntime, RunOptions};
//!
//! let mut runtime = MotionRuntime::new();
//! runtime.set_source("scene", r#"(scene :gravity [0 0 0]) (body "Puck" (ball 10cm) :mass 2kg)"#)?;
//!
//! let push = "(during 1s (force [strength 0 0])) (println (round (speed)))";
//! let program = runtime.run(push, RunOptions::new().target("Puck").param("strength", 8.0))?;
//!
//! let mut output = String::new();
//! while runtime.is_running(program) {
//!     let report = runtime.step();
//!     assert!(report.errors().is_empty());
//!     output += report.output();
//! }
//! assert_eq!(output, "4\n");
//! # Ok::<(), jounce::Error>(())
//! ```
//!
//! [`MotionRuntime`] holds a scene and its scripts. It prints nothing: each step gives a [`Report`] of
//! what scripts printed, and of each [`Problem`] that they met. Scripts stay within its [`Limits`], and
//! read files only through a [loader](MotionRuntime::set_loader) that the host supplies.
//!
//! A front end draws each [`Body`], [`Joint`] and [`SoftBody`], keeps a run's data in a [`Table`], replays a
//! [`Take`], and runs a script's tests with a [`TestSuite`].
//!
//! # Features
//!
//! `cli` and `deterministic` are on by default. Each of the first four turns on the one before it.
//!
//! - `export` makes plots of a [`Table`], glTF files, and web pages that play a run.
//! - `viewer` is the live viewer's session, which opens no socket.
//! - `server` serves that session to a browser.
//! - `cli` builds the `jounce` command. A host can leave it out, and with it the crates for terminals.
//! - `ide`, which `cli` also turns on, gives an editor diagnostics, completion and hover.
//! - `deterministic` makes the physics give the same bits on every platform. It excludes Rapier's `simd8`.
//! - `parallel` solves separate groups of bodies at once, on the Rayon pool that it is called in, with the same
//!   results.

mod actuators;
#[cfg(feature = "cli")]
mod cli;
mod encoding;
#[cfg(feature = "ide")]
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the command line asks more of it")
)]
mod ide;
mod lang;
mod model;
mod motion;
mod output;
mod physics;
mod runtime;
mod scene;
mod schedule;
#[cfg(feature = "export")]
mod viewer;
mod words;
mod xml;

#[cfg(fuzzing)]
pub use cli::fuzzing;
#[cfg(feature = "cli")]
pub use cli::{SweepPlan, SweepRow, run_command};
#[cfg(feature = "ide")]
pub use ide::{Completion, CompletionKind, ScriptAnalysis};
pub use lang::limits::Limits;
pub use motion::{Easing, Interpolation, ParameterError, Profile, Spring, SpringState, Wave};
#[cfg(feature = "export")]
pub use output::Gltf;
pub use output::{Column, Table};
pub use physics::Unsupported;
pub use runtime::{Activity, ActivityState, Cell, Influence, Parameter, ProgramInfo};
pub use runtime::{ActuatorKind, ActuatorState, ForceTarget, KindForce, KindStep, NodeState, SpinSink};
pub use runtime::{AlphaMode, TextureWrap};
pub use runtime::{Appearance, BodyKind, Camera, Geometry, Joint, Material, Mesh, Shape, SoftBody, Texture};
pub use runtime::{
    Body, Event, HostFunction, HostWord, HostWorld, Pose, Quantity, Script, StatefulFunction, Value,
};
pub use runtime::{CompiledScene, Example, ParamSetting};
pub use runtime::{Error, MotionRuntime, Place, Problem, ProgramHandle, Report, RunOptions};
pub use runtime::{Hinge, Hit, Motor, NewBody, Ray, Region, Setting, Solid, Touch};
pub use runtime::{Link, Transport};
pub use runtime::{Restored, Snapshot};
pub use runtime::{Take, TestCase, TestSuite};
pub use runtime::{parse_quantity, validate_profile};
#[cfg(feature = "export")]
pub use viewer::HtmlPage;
#[cfg(feature = "viewer")]
pub use viewer::{LiveScene, PageMessage};

/// What this package's own tests need.
/// It is no promise: any release may change or remove it.
#[doc(hidden)]
pub mod internal {
    pub use crate::runtime::Harness;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../docs/network.md")]
struct Network;

#[cfg(doctest)]
#[doc = include_str!("../docs/host-world.md")]
struct HostsWorld;

#[cfg(doctest)]
#[doc = include_str!("../docs/saving.md")]
struct Saving;
