//! The state of a running scene, apart from the heap and the physics.
//!
//! It is all plain data, with no Rust stack, closure or pointer in it. So a clone of the scene, the heap and the
//! physics is an exact snapshot, and serialising them is a saved game.

mod actions;
mod collect;
pub mod emitters;
pub mod flow_states;
pub mod form_effects;
mod influences;
pub mod inputs;
mod memory;
pub mod movers;
mod outbox;
pub mod provenance;
pub mod unnamed;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use actions::{Action, ActionId, Actions, Effect, Subject};
pub use influences::InfluenceSource;
pub use influences::{Influence, Ledgers};
pub use memory::{CallState, Memories, StateOwner};
pub use outbox::{Emitted, FaultReport, Outbox};
pub use provenance::{Origin, Provenance};

use crate::actuators::bindings::Bindings;
use crate::actuators::run::Actuators;
use crate::lang::code::BundleId;
use crate::lang::value::{Ref, Value};
use crate::physics::BodyId;
use crate::schedule::{Cleanup, Owner, RngStream, Schedule};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    pub schedule: Schedule,
    pub actions: Actions,
    pub actuators: Actuators,
    pub ledgers: Ledgers,
    pub memories: Memories,
    pub emitters: emitters::Emitters,
    pub movers: movers::Movers,
    pub flow_states: flow_states::FlowStates,
    pub globals: Vec<Option<Value>>,
    /// The saved values of variables that have yet to be defined, by source and name.
    pub unclaimed: BTreeMap<(Arc<str>, Arc<str>), Value>,
    pub inputs: inputs::Inputs,
    pub bindings: Bindings,
    pub provenance: Provenance,
    pub form_effects: form_effects::FormEffects,
    pub outbox: Outbox,
    /// What scripts have set with `scene`.
    pub settings: Settings,
    /// What the user or the host has set, which no script can change.
    pub overrides: Settings,
    /// Values for `param`s, by name.
    pub params: IndexMap<String, Value, FxBuildHasher>,
    /// The `:range` of each `param` that has one.
    pub param_ranges: BTreeMap<String, [f64; 2]>,
    /// Top-level `defer`s, in the order made.
    pub deferred: Vec<(Owner, Cleanup)>,
    /// The files that words have read, by path.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// Each body's name as a string in the heap, by the body's index. It outlives the body.
    pub body_names: Vec<Option<(BodyId, Ref)>>,
    /// Bodies whose removal the schedule has yet to learn of.
    pub removed: Vec<BodyId>,
    /// For code that runs after its program has gone.
    pub spare_stream: RngStream,
    /// The parents of the streams of what a host runs, and of what it only asks. They are apart so that
    /// asking changes no later run.
    pub run_streams: RngStream,
    pub asked_streams: RngStream,
    /// Values that the runtime holds between steps.
    pub kept: Vec<Value>,
    /// How many checks have passed, so that a test that makes none can fail.
    pub checks: u64,
    pub is_halted: bool,
    /// Code that nothing reaches. The runtime discards it when no script is running.
    pub dead_code: BTreeSet<BundleId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub rate: Option<u32>,
    pub seed: Option<u64>,
    /// How long the run lasts, in seconds.
    pub length: Option<f64>,
}

impl Scene {
    pub fn new(globals: &[Option<Value>]) -> Self {
        let (run_streams, asked_streams) = (RngStream::new(1), RngStream::new(2));
        Self { globals: globals.to_vec(), run_streams, asked_streams, ..Self::default() }
    }

    pub fn seed(&self) -> u64 {
        self.overrides.seed.or(self.settings.seed).unwrap_or(0)
    }

    pub fn length(&self) -> Option<f64> {
        self.overrides.length.or(self.settings.length)
    }

    /// The name of a body that a script has had a handle to, even if it has been removed since.
    pub fn body_name(&self, body: BodyId) -> Option<Ref> {
        let (known, name) = (*self.body_names.get(body.index as usize)?)?;
        (known == body).then_some(name)
    }

    /// What counts towards the memory limit outside the heap.
    pub fn bytes(&self) -> usize {
        self.schedule.bytes()
            + self.actions.bytes()
            + self.actuators.bytes()
            + self.ledgers.bytes()
            + self.memories.bytes()
            + self.emitters.bytes()
            + self.movers.bytes()
            + self.flow_states.bytes()
            + self.inputs.bytes()
            + self.bindings.bytes()
            + self.outbox.output.len()
    }

    /// Passes every value that the scene holds.
    pub fn trace(&self, keep: &mut dyn FnMut(Value)) {
        self.schedule.trace(keep);
        self.actions.trace(keep);
        self.actuators.trace(keep);
        self.memories.trace(keep);
        self.movers.trace(keep);
        self.flow_states.trace(keep);
        self.outbox.trace(keep);
        let values = self.globals.iter().flatten().chain(self.params.values()).chain(&self.kept);
        let values = values.chain(self.unclaimed.values()).copied();
        let code = self.deferred.iter().map(|(_, cleanup)| Value::Function(cleanup.code));
        let names = self.body_names.iter().flatten().map(|(_, name)| Value::Str(*name));
        values.chain(code).chain(names).for_each(keep);
    }
}
