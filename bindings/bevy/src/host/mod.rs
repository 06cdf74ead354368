//! The game's entities as a [`HostWorld`].
//!
//! `entities.rs` is a world of bare transforms. `rapier/` lies over it, and answers for what Rapier simulates.

mod entities;
mod hierarchy;
mod motion;
mod points;
#[cfg(feature = "rapier")]
pub(crate) mod rapier;

use bevy::prelude::*;
use jounce::HostWorld;

use self::entities::Entities;
pub(crate) use self::motion::{Motion, measure_motion, move_transforms};

pub(crate) fn lend<T>(world: &mut World, work: impl FnOnce(&mut dyn HostWorld) -> T) -> T {
    #[cfg(feature = "rapier")]
    if let Some(context) = rapier::default_context(world) {
        return work(&mut rapier::Physics::new(Entities::new(world), context));
    }
    work(&mut Entities::new(world))
}
