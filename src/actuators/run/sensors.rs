//! The numbers that scripts supply for profiles to be read over.

use serde::{Deserialize, Serialize};

use super::Actuators;
use crate::lang::value::{Closure, Value};
use crate::physics::{BodyId, Key};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sensor {
    pub code: Closure,
    pub target: Option<BodyId>,
    /// What it gave in this step, unless it failed.
    pub reading: Option<f64>,
    /// Whether its failure has been reported.
    pub is_failing: bool,
}

impl Actuators {
    /// The name must be free.
    pub fn add_sensor(&mut self, name: &str, code: Closure, target: Option<BodyId>) -> Key {
        self.sensors.insert(Some(name), "sensor", Sensor { code, target, reading: None, is_failing: false })
    }

    pub fn trace(&self, keep: &mut dyn FnMut(Value)) {
        let keys = (0..self.sensors.slot_count()).filter_map(|index| self.sensors.key_at(index));
        keys.filter_map(|key| self.sensors.get(key)).for_each(|entry| keep(Value::Function(entry.item.code)));
    }
}
