//! The numbers that scripts supply for profiles to be read over.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Actuators;
use crate::lang::value::{Closure, Value};
use crate::physics::{BodyId, Key, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sensor {
    pub code: Closure,
    target: Option<BodyId>,
    /// The name that its target was given, if any.
    target_name: Option<Arc<str>>,
    /// What it gave in this step, unless it failed.
    pub reading: Option<f64>,
    /// Whether its failure has been reported.
    pub is_failing: bool,
}

impl Sensor {
    pub fn new(code: Closure, target: Option<BodyId>, world: &dyn World) -> Self {
        let named = target.filter(|body| world.contains(*body) && world.is_named(*body));
        let target_name = named.map(|body| world.name(body).into());
        Self { code, target, target_name, reading: None, is_failing: false }
    }

    /// Once its target is gone, a body of the same name takes its place, as with an actuator's node.
    pub fn target(&self, world: &dyn World) -> Option<BodyId> {
        let namesake = || world.find(self.target_name.as_deref()?);
        self.target.map(|body| if world.contains(body) { body } else { namesake().unwrap_or(body) })
    }

    fn carrier(&self) -> Option<BodyId> {
        self.target.filter(|_| self.target_name.is_none())
    }
}

impl Actuators {
    /// The name must be free.
    pub fn add_sensor(&mut self, name: &str, sensor: Sensor) -> Key {
        let carrier = sensor.carrier();
        let key = self.sensors.insert(Some(name), "sensor", sensor);
        self.carried_sensors.note(carrier, key);
        key
    }

    /// The sensors whose target was a body that has been removed, if it had no name.
    pub fn sensors_left_by(&mut self, body: BodyId) -> Vec<Key> {
        self.carried_sensors.take(body, &self.sensors, Sensor::carrier)
    }

    pub fn trace(&self, keep: &mut dyn FnMut(Value)) {
        self.sensors.iter().for_each(|(_, entry)| keep(Value::Function(entry.item.code)));
    }
}
