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
pub mod models;
pub mod movers;
mod outbox;
pub mod provenance;
mod removed_bodies;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use actions::{Action, ActionId, ActionStart, Actions, Effect, JointGoals, Subject};
pub use influences::{Influence, InfluenceSource, Ledgers};
pub use memory::{Memories, MemoryCell, StateOwner};
pub use outbox::{Breakpoint, Emitted, FaultReport, Outbox};
pub use provenance::{Origin, Provenance};

use self::{
    emitters::Emitters,
    flow_states::FlowStates,
    form_effects::FormEffects,
    inputs::Inputs,
    models::Models,
    movers::{MoverContext, Movers},
    removed_bodies::RemovedBodies,
};
use crate::actuators::BindingSource;
use crate::actuators::bindings::{Binding, BindingId, Bindings};
use crate::actuators::run::{Actuators, Host};
use crate::lang::code::BundleId;
use crate::lang::heap::Heap;
use crate::lang::value::{GlobalId, Ref, Value};
use crate::physics::{ActiveWorld, BodyId};
use crate::schedule::{Cleanup, Clock, Owner, RngStream, Schedule};

/// Each subsystem owns its state, and is lent through a pair of accessors. What spans several is a method here.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    schedule: Schedule,
    actions: Actions,
    actuators: Actuators,
    ledgers: Ledgers,
    memories: Memories,
    emitters: Emitters,
    models: Models,
    movers: Movers,
    flow_states: FlowStates,
    variables: Variables,
    inputs: Inputs,
    bindings: Bindings,
    provenance: Provenance,
    form_effects: FormEffects,
    outbox: Outbox,
    streams: RootStreams,
    settings: Settings,
    overrides: Settings,
    deferred: Vec<(Owner, Cleanup)>,
    files: BTreeMap<String, Arc<[u8]>>,
    /// Each body's name as a string in the heap, by the body's index. It outlives the body.
    body_names: Vec<Option<(BodyId, Ref)>>,
    removed: Vec<BodyId>,
    removed_bodies: RemovedBodies,
    is_halted: bool,
    /// Code that nothing reaches. The runtime discards it when no script is running.
    dead_code: BTreeSet<BundleId>,
}

macro_rules! accessors {
    ($($(#[$doc:meta])* $field:ident: $type:ty => $get_mut:ident $(, $get:ident)?;)*) => {
        impl Scene {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $get_mut(&mut self) -> &mut $type { &mut self.$field }
            $(#[inline(always)] pub fn $get(&self) -> &$type { &self.$field })?
        )*}
    };
}

accessors! {
    schedule: Schedule => schedule_mut, schedule;
    actions: Actions => actions_mut, actions;
    actuators: Actuators => actuators_mut, actuators;
    ledgers: Ledgers => ledgers_mut, ledgers;
    memories: Memories => memories_mut, memories;
    emitters: Emitters => emitters_mut, emitters;
    models: Models => models_mut, models;
    flow_states: FlowStates => flow_states_mut, flow_states;
    variables: Variables => variables_mut, variables;
    inputs: Inputs => inputs_mut, inputs;
    bindings: Bindings => bindings_mut, bindings;
    provenance: Provenance => provenance_mut, provenance;
    form_effects: FormEffects => form_effects_mut, form_effects;
    outbox: Outbox => outbox_mut, outbox;
    streams: RootStreams => streams_mut, streams;
    /// What scripts have set with `scene`.
    settings: Settings => settings_mut;
    /// What the user or the host has set, which no script can change.
    overrides: Settings => overrides_mut, overrides;
    /// Top-level `defer`s, in the order made.
    deferred: Vec<(Owner, Cleanup)> => deferred_mut, deferred;
    /// The files that words have read, by path.
    files: BTreeMap<String, Arc<[u8]>> => files_mut, files;
    /// Bodies whose removal the schedule has yet to learn of.
    removed: Vec<BodyId> => removed_mut, removed;
    removed_bodies: RemovedBodies => removed_bodies_mut, removed_bodies;
}

/// The values of top-level names, and the other values that the collector must keep.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variables {
    pub globals: Vec<Option<Value>>,
    /// The saved values of variables that have yet to be defined, by source and name.
    pub unclaimed: BTreeMap<(Arc<str>, Arc<str>), Value>,
    /// The saved data of bodies, which takes the place of what restarted programs set as they start.
    pub unclaimed_data: BTreeMap<BodyId, Value>,
    /// Values for `param`s, by name.
    pub params: IndexMap<String, Value, FxBuildHasher>,
    /// The `:range` of each `param` that has one.
    pub param_ranges: BTreeMap<String, [f64; 2]>,
    /// Values that the runtime holds between steps.
    pub kept: Vec<Value>,
}

impl Variables {
    /// `None` until its definition has run.
    pub fn global(&self, id: GlobalId) -> Option<Value> {
        *self.globals.get(id.0 as usize)?
    }
}

/// The random streams that belong to no program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RootStreams {
    /// For code that runs after its program has gone.
    pub spare: RngStream,
    /// The parents of the streams of what a host runs, and of what it only asks. They are apart so that
    /// asking changes no later run.
    pub run: RngStream,
    pub asked: RngStream,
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
        let streams = RootStreams { run: RngStream::new(1), asked: RngStream::new(2), ..Default::default() };
        let variables = Variables { globals: globals.to_vec(), ..Default::default() };
        Self { variables, streams, ..Self::default() }
    }

    pub fn clock(&self) -> Clock {
        self.schedule.clock
    }

    /// Lends the actuators, with the clock that times whatever they are told.
    pub fn with_actuators<T>(&mut self, tell: impl FnOnce(&mut Actuators, &Clock) -> T) -> T {
        tell(&mut self.actuators, &self.schedule.clock)
    }

    /// Hands the world the actuators' loads for the coming step.
    pub fn run_actuators(&mut self, world: &mut ActiveWorld, host: &dyn Host) {
        self.actuators.act(world, host, &self.schedule.clock, &mut self.ledgers.actuators);
    }

    pub fn measure_actuators(&mut self, world: &mut ActiveWorld) {
        self.actuators.measure(world, &self.schedule.clock, &mut self.ledgers.actuators);
    }

    /// The movers, and what they move.
    pub fn movers_in<'a>(
        &'a mut self,
        heap: &'a mut Heap,
        world: ActiveWorld<'a>,
    ) -> (&'a mut Movers, MoverContext<'a>) {
        let (globals, clock) = (&mut self.variables.globals, self.schedule.clock);
        let (actions, ledger, ownership) =
            (&self.actions, &mut self.ledgers.actions, &self.actuators.ownership);
        (&mut self.movers, MoverContext { actions, ledger, heap, globals, world, ownership, clock })
    }

    pub fn binding_with_actuators(
        &mut self,
        id: BindingId,
    ) -> Option<(&mut Binding, &mut Actuators, &Clock)> {
        Some((self.bindings.get_mut(id)?, &mut self.actuators, &self.schedule.clock))
    }

    /// Reads the input that a binding follows, which counts as a use of its name.
    pub fn input_of(&mut self, id: BindingId) -> Option<inputs::Input> {
        let BindingSource::Action { name, .. } = self.bindings.get(id)?.definition.source.as_ref()? else {
            return None;
        };
        Some(self.inputs.get(name))
    }

    /// Forgets the files that no form has asked for.
    pub fn forget_unused_files(&mut self) {
        self.files.retain(|path, _| self.form_effects.forms.values().any(|form| form.files.contains(path)));
    }

    pub fn movers(&self) -> &Movers {
        &self.movers
    }

    pub fn is_halted(&self) -> bool {
        self.is_halted
    }

    /// Gives whether it was halted before.
    pub fn set_halted(&mut self, is_halted: bool) -> bool {
        std::mem::replace(&mut self.is_halted, is_halted)
    }

    pub fn pop_dead_code(&mut self) -> Option<BundleId> {
        self.dead_code.pop_first()
    }

    pub fn seed(&self) -> u64 {
        self.overrides.seed.or(self.settings.seed).unwrap_or(0)
    }

    pub fn length(&self) -> Option<f64> {
        self.overrides.length.or(self.settings.length)
    }

    /// The name of a body that a script has had a handle to, even if it has just been removed.
    pub fn body_name(&self, body: BodyId) -> Option<Ref> {
        let (known, name) = (*self.body_names.get(body.index as usize)?)?;
        if known == body { Some(name) } else { self.removed_bodies.recent_name(body) }
    }

    /// The names that [`body_name`](Self::body_name) knows.
    pub fn body_names(&self) -> impl Iterator<Item = Ref> {
        self.body_names.iter().flatten().map(|(_, name)| *name)
    }

    pub fn set_body_name(&mut self, body: BodyId, name: Ref) {
        let index = body.index as usize;
        self.body_names.resize(self.body_names.len().max(index + 1), None);
        self.body_names[index] = Some((body, name));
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
            + self.removed_bodies.bytes()
            + self.outbox.output.len()
    }

    /// Passes every value that the scene holds.
    pub fn trace(&self, keep: &mut impl FnMut(Value)) {
        self.schedule.trace(keep);
        self.actions.trace(keep);
        self.actuators.trace(keep);
        self.memories.trace(keep);
        self.movers.trace(keep);
        self.flow_states.trace(keep);
        self.outbox.trace(keep);
        self.removed_bodies.trace(keep);
        let Variables { globals, params, kept, unclaimed, unclaimed_data, .. } = &self.variables;
        let emitted = self.emitters.running.values().map(|emitter| &emitter.settings.data);
        let data = unclaimed_data.values().chain(self.form_effects.declared_data.values()).chain(emitted);
        let values =
            globals.iter().flatten().chain(params.values()).chain(kept).chain(unclaimed.values()).copied();
        let code = self.deferred.iter().map(|(_, cleanup)| Value::Function(cleanup.code));
        let names = self.body_names.iter().flatten().map(|(_, name)| Value::Str(*name));
        values.chain(data.copied()).chain(code).chain(names).for_each(keep);
    }
}
