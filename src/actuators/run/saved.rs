//! The state of an actuator that any release can restore from saved bytes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Actuators;
use super::actuator::Actuator;
use super::ramp::SpeedRamp;
use crate::physics::Shaft;
use crate::schedule::{Clock, ticks};

/// Saved bytes hold these as serde writes them, so their names are a promise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedActuator {
    on: bool,
    command: f64,
    time: f64,
    work: f64,
    fired: u64,
    /// A spin's angle and speed.
    spin: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    activation: Option<f64>,
}

pub type SavedActuators = BTreeMap<String, SavedActuator>;

impl Actuators {
    /// Those of the actuators that exist, and those that still wait for theirs.
    pub fn saved_states(&self, clock: &Clock) -> SavedActuators {
        let existing = self.definitions().filter_map(|definition| {
            let state = self.state(&definition.name, clock)?;
            // JSON has only finite numbers, and a host's world may give others.
            let finite = |number: f64| if number.is_finite() { number } else { 0.0 };
            let spin = state.spin.map(|spin| [spin.angle, spin.speed].map(finite));
            let [command, time, work] = [state.command, state.time, state.work].map(finite);
            let (on, fired) = (state.on, state.fired);
            let activation =
                Some(finite(self.get(&definition.name)?.activation)).filter(|state| *state != 0.0);
            let saved = SavedActuator { on, command, time, work, fired, spin, activation };
            Some((definition.name.to_string(), saved))
        });
        self.unclaimed.clone().into_iter().chain(existing).collect()
    }
}

impl Actuator {
    pub(super) fn inherit(&mut self, saved: SavedActuator, clock: &Clock) {
        let setting = &mut self.control.setting;
        (setting.on, setting.command, setting.ran) = (saved.on, saved.command, ticks(saved.time));
        (self.work, self.fired) = (saved.work, saved.fired);
        self.activation = saved.activation.unwrap_or(0.0);
        if let Some([angle, speed]) = saved.spin {
            let turning = &mut self.turning;
            turning.ramp = SpeedRamp { since: clock.now, start: Shaft { angle, speed }, goal: speed };
            (turning.state.angle, turning.state.speed) = (angle, speed);
            (turning.has_begun, turning.has_jumped) = (true, true);
        }
    }
}
