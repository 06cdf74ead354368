//! An actuator's switch, command and running time, to the tick.

use serde::{Deserialize, Serialize};

use crate::schedule::{Clock, Tick, seconds};

/// The switch and the command, as they have been since a tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct ControlSetting {
    pub since: Tick,
    /// The running time then. It stands still while the actuator is off.
    pub ran: Tick,
    pub on: bool,
    pub command: f64,
}

impl ControlSetting {
    pub fn moved_to(self, at: Tick) -> Self {
        let since = at.max(self.since);
        Self { since, ran: self.ran + if self.on { since - self.since } else { 0 }, ..self }
    }
}

/// An interval of a step in which the setting did not change.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Segment {
    pub setting: ControlSetting,
    pub until: Tick,
    /// Where it begins and ends, as parts of the step.
    pub parts: [f64; 2],
    /// The profile's mean times the command, once that is known.
    pub level: f64,
    /// The part of it that lies before the profile has run out.
    pub live: f64,
}

impl Segment {
    pub fn share(&self) -> f64 {
        self.parts[1] - self.parts[0]
    }

    /// The running time at its two ends.
    pub fn times(&self) -> [f64; 2] {
        [self.setting.ran, self.setting.moved_to(self.until).ran].map(seconds)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ActuatorControl {
    pub setting: ControlSetting,
    /// The parts of this step that are over.
    pub segments: Vec<Segment>,
}

impl ActuatorControl {
    pub fn new(on: bool, command: f64, clock: &Clock) -> Self {
        Self { setting: ControlSetting { since: clock.now, ran: 0, on, command }, segments: Vec::new() }
    }

    /// The running time in seconds.
    pub fn time(&self, clock: &Clock) -> f64 {
        seconds(self.setting.moved_to(clock.now).ran)
    }

    /// The setting from now on, to be changed.
    pub fn change(&mut self, clock: &Clock) -> &mut ControlSetting {
        self.close(clock, clock.now);
        self.setting = self.setting.moved_to(clock.now);
        &mut self.setting
    }

    /// Lists the stretch that the present setting has covered in this step, up to a tick.
    pub fn close(&mut self, clock: &Clock, until: Tick) {
        let setting = self.setting.moved_to(clock.start);
        if until > setting.since {
            let parts = [setting.since, until].map(|at| clock.share(clock.start, at));
            self.segments.push(Segment { setting, until, parts, level: 0.0, live: 0.0 });
        }
    }
}
