//! One binding, and what its source makes it do.

use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::actuators::{BindingDefinition, BindingSource, Response};
use crate::lang::source::Span;

/// What a binding learns of its source.
#[derive(Clone, Copy, Debug)]
pub enum BindingInput {
    /// The state of a source that has one. `presses` counts all the times that it has gone down.
    Level { value: f64, is_down: bool, presses: u64 },
    /// An event has come that it listens for.
    Event,
}

/// What a binding wants of its actuator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BindingOutput {
    Fire(u64),
    Command(f64),
}

/// What an input has done to a binding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Transition {
    Output(BindingOutput),
    /// It has become active or idle, or its command has changed.
    Changed,
    SwitchedOff,
}

/// Why a binding has no effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BindingBlocker {
    pub message: String,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    pub name: Arc<str>,
    pub definition: Arc<BindingDefinition>,
    pub span: Span,
    /// Its command, while it is active.
    pub(super) active: Option<f64>,
    /// Orders the changes of all bindings.
    pub(super) changed: u64,
    /// The presses that it has dealt with, once it has looked.
    pub(super) presses: Option<u64>,
    /// Whether its actuator was there when it last looked.
    pub has_actuator: bool,
    /// Whether what blocks it is that its zone is missing.
    pub lacks_zone: bool,
    pub blocker: Option<BindingBlocker>,
}

impl Binding {
    fn response(&self) -> Option<Response> {
        self.definition.source.as_ref().map(BindingSource::response)
    }

    /// Its command while it is idle, if its response has an idle state.
    pub(super) fn rest(&self) -> Option<f64> {
        match self.response()? {
            Response::Press | Response::Set => None,
            Response::Axis => Some(0.0),
            Response::Hold | Response::Toggle | Response::On | Response::Off => Some(self.definition.rest),
        }
    }

    /// Whether it stays active until it is told otherwise.
    pub(super) fn latches(&self) -> bool {
        matches!(self.response(), Some(Response::Toggle | Response::On))
    }

    pub(super) fn take(&mut self, signal: BindingInput) -> Option<Transition> {
        let (level, is_down, presses) = match signal {
            BindingInput::Event => (0.0, false, 1),
            // Presses from before it was made do not count.
            BindingInput::Level { value, is_down, presses } => {
                (value, is_down, presses - self.presses.replace(presses).unwrap_or(presses))
            }
        };
        let value = self.definition.value;
        let active = match self.response()? {
            Response::Press => {
                return (presses > 0).then_some(Transition::Output(BindingOutput::Fire(presses)));
            }
            Response::Set => return Some(Transition::Output(BindingOutput::Command(value))),
            Response::Off => return Some(Transition::SwitchedOff),
            Response::On => {
                self.active = Some(value);
                return Some(Transition::Changed);
            }
            // A press that is already over holds for one step.
            Response::Hold => (is_down || presses > 0).then_some(value),
            Response::Toggle => (self.active.is_some() != (presses % 2 == 1)).then_some(value),
            Response::Axis => (level != 0.0).then_some(level * value),
        };
        (std::mem::replace(&mut self.active, active) != active).then_some(Transition::Changed)
    }

    pub(super) fn hash_state(&self, hasher: &mut dyn Hasher) {
        hasher.write(self.name.as_bytes());
        hasher.write(&[0xff, u8::from(self.active.is_some())]);
        hasher.write(&self.active.unwrap_or(0.0).to_le_bytes());
        hasher.write(&self.changed.to_le_bytes());
    }
}
