//! Running scripts on the bodies of a host's own physics engine.
//!
//! A host lends its [`HostWorld`] for one call at a time, and that trait tells only the present state. `adapter` presents
//! it to words as a `World`, and this module keeps what needs a past: turns, work, contacts and who is in each zone.

mod adapter;
mod body_registry;
mod catching_up;
mod control;
mod derived_sensors;
mod exchange;
mod making;
mod motors;
mod moving;
mod setting;
mod space;
mod step;
mod touches;
mod world;

pub use body_registry::BodyRegistry;
pub use exchange::{Hinge, Hit, Motor, Ray, Region, Solid, Touch};
pub use setting::{NewBody, Setting};
pub use step::{CallKind, Hosted};
pub use world::HostWorld;
