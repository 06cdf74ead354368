//! The plain cases of the words that most steps are spent in. The VM tries these before the word itself,
//! which must give the same, and which sees to every other case and every error.

use super::Cx;
use crate::lang::value::Value;
use crate::physics::{Load, fits};

pub const POSITION: u8 = 0;
pub const HEIGHT: u8 = 1;
pub const VELOCITY: u8 = 2;
pub const SPEED: u8 = 3;
pub const FORCE: u8 = 4;

impl Cx<'_> {
    #[inline(always)]
    pub(super) fn take_shortcut(&mut self, slot: u8, value: &mut Value) -> Option<()> {
        *value = match (slot, &*value) {
            (POSITION, _) => Value::Vec3(self.world.try_position(self.here.target?)?),
            (HEIGHT, _) => Value::Num(self.world.try_position(self.here.target?)?.y),
            (VELOCITY, _) => Value::Vec3(self.world.try_velocity(self.here.target?)?),
            (SPEED, _) => Value::Num(self.world.try_velocity(self.here.target?)?.length()),
            (FORCE, &Value::Vec3(force)) if fits(force) => {
                self.scene.actions.pool[self.action?].load =
                    Load::Wrench { force, torque: Default::default() };
                return Some(());
            }
            _ => return None,
        };
        Some(())
    }
}
