//! The running state of one actuator.

use std::hash::Hasher;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::blade::BladeState;
use super::control::ActuatorControl;
use super::node::Blocker;
use super::shafts::ShaftState;
use super::sweep::{self, CarryOver, ProfileSweep, StepOutput};
use super::work::AppliedLoad;
use crate::actuators::{ActuatorType, Definition, Over};
use crate::physics::{BodyId, hash_numbers};
use crate::schedule::Clock;

/// What can be read of an actuator. Loads are those of the last step, in the world's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub on: bool,
    pub command: f64,
    pub time: f64,
    pub phase: f64,
    pub output: Output,
    pub work: f64,
    pub fired: u64,
    pub done: bool,
    pub error: Option<String>,
    pub spin: Option<SpinState>,
}

/// What an actuator did in the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// The mean of the profile times the command.
    pub value: f64,
    pub force: DVec3,
    pub torque: DVec3,
    pub at: DVec3,
    pub power: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpinState {
    pub speed: f64,
    pub angle: f64,
    pub stalled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Actuator {
    pub definition: Arc<Definition>,
    /// The definition's, to be shared with the ledger.
    pub name: Arc<str>,
    /// Its node, if that is a body without a name, and so can never return.
    pub carrier: Option<BodyId>,
    pub control: ActuatorControl,
    /// What `fire` has asked of an impulse since the last step.
    pub shots: StepOutput,
    /// Whether its profile starts afresh in the coming step.
    pub restarts: bool,
    /// Whether it has been told anything since the last step.
    pub is_fresh: bool,
    /// The angle or phase at which its x is 0, once it has been fired.
    pub origin: Option<f64>,
    /// Where the last step left its x. `None` while that cannot be read.
    pub x: Option<f64>,
    /// How its phase moved in the last step, for those that follow it.
    pub phases: Option<ProfileSweep>,
    pub ledger: CarryOver,
    pub turning: ShaftState,
    pub blade: BladeState,
    /// The state of a model's actuator that integrates or filters its control.
    pub activation: f64,
    /// The load whose work has yet to be measured.
    pub applied: Option<AppliedLoad>,
    pub output: Output,
    pub work: f64,
    pub fired: u64,
    pub is_done: bool,
    pub blocker: Option<Blocker>,
}

impl Actuator {
    pub fn new(definition: Definition, carrier: Option<BodyId>, clock: &Clock) -> Self {
        Self {
            name: definition.name.as_str().into(),
            carrier,
            control: ActuatorControl::new(definition.on, definition.command, clock),
            shots: StepOutput::default(),
            restarts: false,
            is_fresh: true,
            origin: None,
            x: None,
            phases: None,
            ledger: CarryOver::default(),
            turning: ShaftState::new(&definition.kind, clock.now),
            blade: BladeState::default(),
            activation: 0.0,
            applied: None,
            output: Output::default(),
            work: 0.0,
            fired: 0,
            is_done: false,
            blocker: None,
            definition: Arc::new(definition),
        }
    }

    pub fn state(&self, clock: &Clock) -> State {
        let (setting, time) = (self.control.setting, self.control.time(clock));
        let x = if self.definition.over == Over::Time { time } else { self.x.unwrap_or(0.0) };
        State {
            on: setting.on,
            command: setting.command,
            time,
            phase: sweep::phase(&self.definition, x),
            output: self.output,
            work: self.work,
            fired: self.fired,
            done: self.is_done,
            error: self.blocker.as_ref().map(|blocker| blocker.message.clone()),
            spin: matches!(self.definition.kind, ActuatorType::Spin(_)).then_some(self.turning.state),
        }
    }

    /// Whether it will move something, even if all is still and nobody tells it anything more.
    pub fn will_act(&self, clock: &Clock, leader_runs: impl FnOnce(&str) -> bool) -> bool {
        let (definition, setting) = (&*self.definition, self.control.setting);
        if self.blocker.is_some() && !self.is_fresh {
            return false;
        } else if self.shots.firings > 0.0 || self.turning.state.speed != 0.0 && !setting.on {
            return true;
        } else if matches!(definition.kind, ActuatorType::General(_)) && setting.on && self.is_fresh {
            // Its bias may pull at any command.
            return true;
        } else if matches!(definition.kind, ActuatorType::Blade(_))
            && !self.is_fresh
            && !self.blade.is_in_flow
        {
            return false;
        }
        let is_impulse = matches!(definition.kind, ActuatorType::Impulse(_));
        let is_over =
            |x| if is_impulse { sweep::is_done(definition, x) } else { sweep::has_run_out(definition, x) };
        let is_acting = self.is_fresh || self.output.value != 0.0;
        (setting.on && setting.command != 0.0 && (definition.has_profile || !is_impulse))
            && match &definition.over {
                Over::Time => !is_over(self.control.time(clock)),
                Over::Angle { .. } => is_acting,
                Over::Phase(leader) => is_acting || (!self.x.is_some_and(is_over) && leader_runs(leader)),
                Over::Sensor(_) => is_acting || !self.is_done,
            }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher, clock: &Clock) {
        let State { on, command, time, phase, work, fired, spin, .. } = self.state(clock);
        let SpinState { speed, angle, stalled } = spin.unwrap_or_default();
        hasher.write(self.definition.name.as_bytes());
        hasher.write(&[on.into(), stalled.into()]);
        hasher.write(&fired.to_le_bytes());
        let (shots, owed) = (self.shots.strength, self.ledger.owed);
        hash_numbers(hasher, [command, time, phase, work, speed, angle, shots, owed.level, owed.strength]);
        hash_numbers(hasher, Some(self.activation).filter(|activation| *activation != 0.0));
    }
}
