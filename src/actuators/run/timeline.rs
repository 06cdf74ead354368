//! A networked spin, as a function of the shared time and of its commands.
//!
//! Commands may arrive late or out of order. The spin is then rolled back to a checkpoint, and integrated again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::control::ControlSetting;
use super::ramp::SpeedRamp;
use super::sweep;
use crate::actuators::network::{ControlOp, Offset, Stamp};
use crate::actuators::{ActuatorType, Definition, Over, Spin};
use crate::physics::{MAX_SPEED, Shaft};
use crate::schedule::{Tick, seconds, ticks};

/// Beyond this many orders, the earliest are settled for good.
const MAX_ORDERS: usize = 4096;

/// Ramps that chase a profile have no closed form, so the profile is held over cells of this many seconds.
const CELL: f64 = 1.0 / 120.0;

/// The most cells that are walked at once. The rest of the way is taken at the profile's mean.
const MAX_CELLS: u32 = 1 << 21;

/// The seconds between checkpoints.
const CHECKPOINT_SPACING: f64 = 5.0;

/// A spin at the shared time `setting.since`, after all orders before that time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Checkpoint {
    setting: ControlSetting,
    ramp: SpeedRamp,
}

impl Checkpoint {
    fn time(&self) -> Tick {
        self.setting.since
    }

    fn follow(&mut self, definition: &Definition, orders: &BTreeMap<Stamp, ControlOp>, until: Tick) {
        let from = Stamp { time: self.time(), ..Stamp::default() };
        for (stamp, order) in orders.range(from..).take_while(|(stamp, _)| stamp.time < until) {
            self.turn(definition, stamp.time);
            obey(&mut self.setting, *order);
        }
        self.turn(definition, until);
    }

    fn turn(&mut self, definition: &Definition, until: Tick) {
        let Some(spin) = shared_spin(definition) else { return };
        let chases = definition.has_profile && self.setting.on && spin.ramp_up + spin.ramp_down > 0.0;
        let (cell, mut cells) = (ticks(CELL), 0);
        while let ControlSetting { since, ran, on, command } = self.setting
            && since < until
        {
            let (mut from, mut to) = (ran, ran + (until - since));
            if chases && cells < MAX_CELLS && !sweep::is_done(definition, seconds(ran - ran % cell)) {
                (from, to, cells) = (ran - ran % cell, ran - ran % cell + cell, cells + 1);
            }
            let mean = |offset: &f64| definition.profile.mean(seconds(from) - offset, seconds(to) - offset);
            let level = if on { command * definition.offsets.iter().map(mean).sum::<f64>() } else { 0.0 };
            if (spin.motor.speed * level).abs() <= MAX_SPEED {
                self.ramp.aim(spin, since, spin.motor.speed * level);
            }
            self.setting = self.setting.moved_to(until.min(since + (to - ran)));
        }
    }
}

fn obey(setting: &mut ControlSetting, order: ControlOp) {
    match order {
        ControlOp::Command(value) => setting.command = value,
        ControlOp::Switch(on) => setting.on = on,
        ControlOp::Fire => (setting.on, setting.ran) = (true, 0),
    }
}

/// The spin, if its angle depends on nothing but time and orders.
pub(super) fn shared_spin(definition: &Definition) -> Option<&Spin> {
    match &definition.kind {
        ActuatorType::Spin(spin) if !spin.is_jammable && definition.over == Over::Time => Some(spin),
        _ => None,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Timeline {
    pub offset: Offset,
    /// What no order can change any more.
    settled: Checkpoint,
    orders: BTreeMap<Stamp, ControlOp>,
    /// Two checkpoints, and then the last two states that were asked for: at a step's start and at its end.
    checkpoints: [Checkpoint; 4],
    /// How many orders were this peer's alone.
    noted: u64,
}

impl Timeline {
    /// A spin that has had this setting since the shared time 0.
    pub fn new(spin: &Spin, setting: ControlSetting, offset: Offset) -> Self {
        let start = Shaft { angle: spin.initial_angle.unwrap_or(0.0), speed: 0.0 };
        let ramp = SpeedRamp { since: 0, start, goal: 0.0 };
        let settled = Checkpoint { setting: ControlSetting { since: 0, ran: 0, ..setting }, ramp };
        Self { offset, settled, orders: BTreeMap::new(), checkpoints: [settled; 4], noted: 0 }
    }

    /// Adds an order that was given on this peer alone, at a time of the scene.
    pub fn note(&mut self, definition: &Definition, order: ControlOp, now: Tick) {
        self.noted += 1;
        let stamp = Stamp { time: self.offset.shared(now), sender: u64::MAX, sequence: self.noted };
        self.insert(definition, stamp, order);
    }

    /// Gives whether it is the last of all.
    pub fn insert(&mut self, definition: &Definition, stamp: Stamp, order: ControlOp) -> bool {
        if self.orders.len() >= MAX_ORDERS
            && let Some(time) = self.orders.keys().next().map(|first| first.time + 1)
        {
            self.settled.follow(definition, &self.orders, time);
            self.orders = self.orders.split_off(&Stamp { time, ..Stamp::default() });
            for moment in self.checkpoints.iter_mut().filter(|moment| moment.time() < time) {
                *moment = self.settled;
            }
        }
        let stamp = Stamp { time: stamp.time.max(self.settled.time()), ..stamp };
        self.go_back(stamp.time);
        self.orders.insert(stamp, order);
        self.orders.keys().next_back() == Some(&stamp)
    }

    /// The switch and the command after all orders.
    pub fn outcome(&self) -> ControlSetting {
        let mut setting = self.settled.setting;
        self.orders.values().for_each(|order| obey(&mut setting, *order));
        setting
    }

    /// The running time at a time of the scene, and how the shaft goes on from there.
    pub fn at(&mut self, definition: &Definition, now: Tick) -> (Tick, SpeedRamp) {
        let time = self.offset.shared(now);
        self.go_back(time);
        let [older, newer, previous, latest] = &mut self.checkpoints;
        if latest.time() < time {
            *previous = *latest;
        }
        if previous.time() >= newer.time() + ticks(CHECKPOINT_SPACING) {
            (*older, *newer) = (*newer, *previous);
        }
        latest.follow(definition, &self.orders, time);
        let start = shared_spin(definition).map(|spin| latest.ramp.at(spin, time)).unwrap_or_default();
        (latest.setting.ran, SpeedRamp { since: now, start, goal: latest.ramp.goal })
    }

    fn go_back(&mut self, time: Tick) {
        let mut sound = self.settled;
        for moment in &mut self.checkpoints {
            if moment.time() > time {
                *moment = sound;
            }
            sound = *moment;
        }
    }
}
