//! An actuator's switch, command and running time, to the tick.

use serde::{Deserialize, Serialize};

use crate::schedule::{Clock, Tick, seconds};

/// What has been in force since a tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Setting {
    pub since: Tick,
    /// The running time then. It stands still while the actuator is off.
    pub ran: Tick,
    pub on: bool,
    pub command: f64,
}

impl Setting {
    pub fn moved_to(self, at: Tick) -> Self {
        let since = at.max(self.since);
        Self { since, ran: self.ran + if self.on { since - self.since } else { 0 }, ..self }
    }
}

/// A part of a step in which one setting held.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stretch {
    pub setting: Setting,
    pub until: Tick,
    /// Where it begins and ends, as parts of the step.
    pub parts: [f64; 2],
    /// The profile's mean times the command, once that is known.
    pub level: f64,
    /// The part of it that lies before the profile has run out.
    pub live: f64,
}

impl Stretch {
    pub fn share(&self) -> f64 {
        self.parts[1] - self.parts[0]
    }

    /// The running time at its two ends.
    pub fn times(&self) -> [f64; 2] {
        [self.setting.ran, self.setting.moved_to(self.until).ran].map(seconds)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Control {
    pub setting: Setting,
    /// The parts of this step that are over.
    pub stretches: Vec<Stretch>,
}

impl Control {
    pub fn new(on: bool, command: f64, clock: &Clock) -> Self {
        Self { setting: Setting { since: clock.now, ran: 0, on, command }, stretches: Vec::new() }
    }

    /// The running time in seconds.
    pub fn time(&self, clock: &Clock) -> f64 {
        seconds(self.setting.moved_to(clock.now).ran)
    }

    /// The setting from now on, to be changed.
    pub fn change(&mut self, clock: &Clock) -> &mut Setting {
        self.close(clock, clock.now);
        self.setting = self.setting.moved_to(clock.now);
        &mut self.setting
    }

    /// Lists the stretch that the present setting has covered in this step, up to a tick.
    pub fn close(&mut self, clock: &Clock, until: Tick) {
        let setting = self.setting.moved_to(clock.start);
        if until > setting.since {
            let parts = [setting.since, until].map(|at| clock.share(clock.start, at));
            self.stretches.push(Stretch { setting, until, parts, level: 0.0, live: 0.0 });
        }
    }
}
