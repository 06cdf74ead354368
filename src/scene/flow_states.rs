//! The part of each flow that changes with time or calls script. The rest of it is in the physics.

use std::collections::BTreeMap;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use super::ActionId;
use crate::lang::value::{Closure, Value};
use crate::physics::Key;
use crate::schedule::{NEVER, Tick};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FlowState {
    pub is_on: bool,
    /// The fraction by which the speed varies.
    pub gust: f64,
    /// With the scene's seed, chooses the gusts. It follows from the flow's name.
    pub identity: u64,
    pub field: Option<Closure>,
    /// Whether the field's failure has been reported.
    pub has_failed: bool,
    pub multiplier: GainRamp,
}

/// A linear ramp. It is a function of time, so it does not depend on the step rate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GainRamp {
    from: f64,
    to: f64,
    start: Tick,
    length: Tick,
    /// When its action ended.
    stop: Tick,
    action: Option<ActionId>,
}

impl GainRamp {
    pub const ONE: Self = Self { from: 1.0, to: 1.0, start: 0, length: 0, stop: 0, action: None };

    pub fn at(&self, time: Tick) -> f64 {
        match time.min(self.stop).saturating_sub(self.start) {
            elapsed if elapsed >= self.length => self.to,
            elapsed => self.from + (self.to - self.from) * (elapsed as f64 / self.length as f64),
        }
    }

    /// Starts a new ramp from the value at `start`, replacing any other action's.
    pub fn aim(&mut self, action: ActionId, to: f64, start: Tick, length: Tick) {
        *self = Self { from: self.at(start), to, start, length, stop: NEVER, action: Some(action) };
    }
}

/// By the flow's key in the physics.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FlowStates {
    pub sources: BTreeMap<Key, FlowState>,
}

impl FlowStates {
    /// Leaves the multiplier where it is at `time`, unless a newer action has taken it over.
    pub fn release(&mut self, flow: Key, action: ActionId, time: Tick) {
        if let Some(FlowState { multiplier, .. }) = self.sources.get_mut(&flow)
            && multiplier.action == Some(action)
        {
            (multiplier.stop, multiplier.action) = (time, None);
        }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher, time: Tick) {
        for source in self.sources.values() {
            hasher.write(&[source.is_on.into(), source.field.is_some().into()]);
            for number in [source.gust, source.multiplier.at(time)] {
                hasher.write(&(number + 0.0).to_le_bytes());
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.sources.len() * (size_of::<FlowState>() + size_of::<crate::physics::Flow>())
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        self.sources.values().filter_map(|source| source.field).map(Value::Function).for_each(keep);
    }
}
