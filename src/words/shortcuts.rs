//! Fast paths for the plain cases of the words that most steps are spent in.
//!
//! The VM tries these before the word itself. The word must give the same, and handles every other case and every
//! error.

use super::prelude::*;
use crate::lang::vm::{BatchColumn, LANES, Mask};
use crate::physics::{Load, fits};

pub const POSITION: u8 = 0;
pub const HEIGHT: u8 = 1;
pub const VELOCITY: u8 = 2;
pub const SPEED: u8 = 3;
pub const FORCE: u8 = 4;

impl Cx<'_> {
    #[inline(always)]
    pub fn take_shortcut(&mut self, slot: u8, value: &mut Value) -> Option<()> {
        match slot {
            POSITION => *value = Value::Vec3(self.world.try_position(self.here.target?)?),
            HEIGHT => *value = Value::Num(self.world.try_position(self.here.target?)?.y),
            VELOCITY => *value = Value::Vec3(self.world.try_velocity(self.here.target?)?),
            SPEED => *value = Value::Num(self.world.try_velocity(self.here.target?)?.length()),
            FORCE => {
                let Value::Vec3(force) = *value else { return None };
                let action = &mut self.scene.actions_mut().pool[self.action.filter(|_| fits(force))?];
                action.effect = Effect::Load(Load::force(force));
                // A plain force does not turn with its body, so steady arguments give a steady load.
                if self.loaded.code[action.arguments.function].is_invariant {
                    action.stale_at = u64::MAX;
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// The same for a column, with a target for each lane. A force is left where it is, as the function's value.
pub fn take_shortcuts(world: &dyn World, slot: u8, targets: &[BodyId], column: &mut BatchColumn) -> Mask {
    let (count, mut found) = (targets.len(), [None; LANES]);
    match slot {
        POSITION | HEIGHT => world.try_positions(targets, &mut found),
        VELOCITY | SPEED => world.try_velocities(targets, &mut found),
        FORCE => return Mask::MAX,
        _ => return 0,
    }
    match slot {
        HEIGHT => column.set_numbers(count, |lane| Some(found[lane]?.y)),
        SPEED => column.set_numbers(count, |lane| Some(found[lane]?.length())),
        _ => column.set_vectors(count, |lane| found[lane]),
    }
}
