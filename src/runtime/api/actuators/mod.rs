//! Actuators from the host's side: switching and commanding them between steps, and reading their state. A host can
//! also add its own kinds of actuator (`kinds`), and things of its own for them to act on (`additions`).

mod additions;
mod kinds;

pub use additions::{Additions, ForceTarget, SpinSink};
pub(super) use kinds::data_value;
pub use kinds::{ActuatorKind, KindForce, KindStep, NodeState};

use crate::runtime::prelude::*;

/// What `actuator-state` gives. Loads are those of the last step, in the world's frame.
///
/// What the host moves itself is seen only at the next step, so there power and work are a step behind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActuatorState {
    /// Whether it is switched on.
    pub on: bool,
    /// What its output is scaled by.
    pub command: f64,
    /// The seconds for which it has been on, since it was made or its profile was last started.
    pub time: f64,
    /// The mean of the profile times the command. For an impulse, the sum of the commands at its firings.
    pub value: f64,
    /// Cycles so far, of a periodic, pulsed or looping profile; otherwise the profile's x.
    pub phase: f64,
    /// In newtons. An impulse is spread over the step.
    pub force: [f64; 3],
    /// That of a torque, a motor or a spin, in newton metres.
    pub torque: [f64; 3],
    /// Where it acts.
    pub at: [f64; 3],
    /// In watts.
    pub power: f64,
    /// In joules, since it was made.
    pub work: f64,
    /// How many impulses it has given.
    pub fired: u64,
    /// Whether its profile has ended.
    pub done: bool,
    /// Why it could not act in the last step.
    pub error: Option<String>,
    /// A spin's speed, in rad/s.
    pub speed: Option<f64>,
    /// A spin's angle, counting every turn.
    pub angle: Option<f64>,
    /// Whether it is a spin that has stalled.
    pub stalled: bool,
}

impl MotionRuntime {
    /// The names of the actuators, in the order made.
    pub fn actuators(&self) -> impl Iterator<Item = &str> {
        self.scene.actuators().definitions().map(|definition| &*definition.name)
    }

    /// Whether there is an actuator of this name.
    pub fn has_actuator(&self, name: &str) -> bool {
        self.scene.actuators().find(name).is_some()
    }

    /// Takes an actuator away, and gives whether there was one.
    pub fn remove_actuator(&mut self, name: &str) -> bool {
        let Some(key) = self.scene.actuators().find(name) else { return false };
        self.scene.provenance_mut().forget(Thing::Actuator(key).key());
        self.scene.with_actuators(|all, clock| all.remove(key, clock));
        self.note(|_| Edit::RemoveActuator(name.into()));
        true
    }

    /// Switches an actuator on.
    ///
    /// # Errors
    /// If there is none of this name, or it is a spin that is not switchable.
    pub fn actuator_on(&mut self, name: &str) -> Result<(), Error> {
        self.scene.with_actuators(|all, clock| all.switch(name, true, clock)).map_err(Error::from_fault)?;
        self.note(|_| Edit::On(name.into()));
        Ok(())
    }

    /// Switches an actuator off.
    ///
    /// # Errors
    /// If there is none of this name, or it is a spin that is not switchable.
    pub fn actuator_off(&mut self, name: &str) -> Result<(), Error> {
        self.scene.with_actuators(|all, clock| all.switch(name, false, clock)).map_err(Error::from_fault)?;
        self.note(|_| Edit::Off(name.into()));
        Ok(())
    }

    /// Gives one impulse in the next step. Any other kind is switched on, and takes its profile from the start.
    ///
    /// # Errors
    /// If there is no actuator of this name, or it is a spin that is off and not switchable.
    pub fn fire(&mut self, name: &str) -> Result<(), Error> {
        self.scene.with_actuators(|all, clock| all.fire(name, clock)).map_err(Error::from_fault)?;
        self.note(|_| Edit::Fire(name.into()));
        Ok(())
    }

    /// Scales an actuator's output from the next step on.
    ///
    /// # Errors
    /// If there is none of this name, it is a spin that is not switchable, or the value is not finite.
    pub fn command(&mut self, name: &str, value: f64) -> Result<(), Error> {
        self.scene.with_actuators(|all, clock| all.command(name, value, clock)).map_err(Error::from_fault)?;
        self.note(|journal| Edit::Command { actuator: journal.share(name), value });
        Ok(())
    }

    /// The state of the actuator of this name.
    pub fn actuator_state(&self, name: &str) -> Option<ActuatorState> {
        let state = self.scene.actuators().state(name, &self.scene.clock())?;
        Some(ActuatorState {
            on: state.on,
            command: state.command,
            time: state.time,
            value: state.output.value,
            phase: state.phase,
            force: state.output.force.into(),
            torque: state.output.torque.into(),
            at: state.output.at.into(),
            power: state.output.power,
            work: state.work,
            fired: state.fired,
            done: state.done,
            error: state.error,
            speed: state.spin.map(|spin| spin.speed),
            angle: state.spin.map(|spin| spin.angle),
            stalled: state.spin.is_some_and(|spin| spin.stalled),
        })
    }
}
