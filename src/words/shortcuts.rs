//! The plain cases of the words that most steps are spent in. The VM tries these before the word itself,
//! which must give the same, and which sees to every other case and every error.

use super::Cx;
use crate::lang::value::Value;
use crate::physics::{Load, fits};
use crate::scene::Effect;

pub const POSITION: u8 = 0;
pub const HEIGHT: u8 = 1;
pub const VELOCITY: u8 = 2;
pub const SPEED: u8 = 3;
pub const FORCE: u8 = 4;

impl Cx<'_> {
    #[inline(always)]
    pub(super) fn take_shortcut(&mut self, slot: u8, value: &mut Value) -> Option<()> {
        match slot {
            POSITION => *value = Value::Vec3(self.world.try_position(self.here.target?)?),
            HEIGHT => *value = Value::Num(self.world.try_position(self.here.target?)?.y),
            VELOCITY => *value = Value::Vec3(self.world.try_velocity(self.here.target?)?),
            SPEED => *value = Value::Num(self.world.try_velocity(self.here.target?)?.length()),
            FORCE => {
                let Value::Vec3(force) = *value else { return None };
                let action = &mut self.scene.actions.pool[self.action.filter(|_| fits(force))?];
                action.effect = Effect::Load(Load::Wrench { force, torque: Default::default() });
                // A plain force does not turn with its body, so steady arguments give a steady load.
                if self.library.code[action.arguments.function].is_steady {
                    action.stale_at = u64::MAX;
                }
            }
            _ => return None,
        }
        Some(())
    }
}
