//! A scene's bindings, which map inputs, zones and events to actuators' commands.
//!
//! They are edge-triggered: a binding commands only when something changes. So several can share an actuator,
//! and a script's own `command` stands until the next change.

mod binding;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use binding::Transition;
pub use binding::{Binding, BindingBlocker, BindingInput, BindingOutput};

use super::{Animate, BindingDefinition, BindingSource, PlainData};
use crate::lang::source::Span;
use crate::schedule::EntryKey;

/// Rises with each binding that is made, and is never used again.
pub type BindingId = u64;

/// About what a binding takes, with its definition and its places in the indices.
const BINDING_BYTES: usize = 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bindings {
    all: BTreeMap<BindingId, Binding>,
    by_name: BTreeMap<Arc<str>, BindingId>,
    by_actuator: Groups,
    by_action: Groups,
    /// By the type of event, and by one entry that they ask of it.
    by_event: BTreeMap<String, BTreeSet<(EntryKey, BindingId)>>,
    pub channels: Channels,
    made: u64,
    changes: u64,
}

/// A multimap from names to bindings, in the order made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Groups(BTreeMap<String, BTreeSet<BindingId>>);

impl Groups {
    fn insert(&mut self, name: &str, id: BindingId) {
        self.0.entry(name.into()).or_default().insert(id);
    }

    fn remove(&mut self, name: &str, id: BindingId) {
        if self.0.get_mut(name).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.0.remove(name);
        }
    }

    fn get(&self, name: &str) -> impl Iterator<Item = BindingId> + use<'_> {
        self.0.get(name).into_iter().flatten().copied()
    }

    fn next(&self, name: &str, after: BindingId) -> Option<BindingId> {
        self.0.get(name)?.range(after + 1..).next().copied()
    }
}

/// The type of event that a binding listens for, and one entry that it asks of it.
fn awaited(definition: &BindingDefinition) -> Option<(&str, EntryKey)> {
    let key_of = |(field, value): &(String, PlainData)| match value {
        _ if !EntryKey::may_index(field) => None,
        PlainData::Number(number) => Some(EntryKey::number(field, *number)),
        PlainData::Text(name) | PlainData::Keyword(name) => EntryKey::name(field, name),
        _ => None,
    };
    let (kind, key) = match definition.source.as_ref()? {
        BindingSource::Action { .. } => return None,
        BindingSource::Interactable { name, .. } => ("use", EntryKey::name("name", name)),
        // A body that crosses within one step is never seen inside.
        BindingSource::Zone { name, .. } => ("enter", EntryKey::name("zone", name)),
        BindingSource::Event { kind, filter, .. } => (&**kind, filter.iter().find_map(key_of)),
    };
    Some((kind, key.unwrap_or(EntryKey::ANY)))
}

impl Bindings {
    /// Comes before every binding, for the methods that go through them while they change.
    pub const START: BindingId = 0;

    /// The caller has removed any other of its name.
    pub fn add(&mut self, definition: BindingDefinition, span: Span) -> BindingId {
        self.made += 1;
        let id = self.made;
        let mut spare_names =
            (id..).map(|number| format!("binding#{number}")).filter(|name| self.find(name).is_none());
        let name: Arc<str> =
            definition.name.clone().or_else(|| spare_names.next()).unwrap_or_default().into();
        self.by_name.insert(name.clone(), id);
        self.by_actuator.insert(&definition.actuator, id);
        if let Some(BindingSource::Action { name, .. }) = &definition.source {
            self.by_action.insert(name, id);
        }
        if let Some((kind, key)) = awaited(&definition) {
            self.by_event.entry(kind.into()).or_default().insert((key, id));
        }
        let definition = Arc::new(definition);
        self.all.insert(
            id,
            Binding {
                name,
                definition,
                span,
                active: None,
                changed: 0,
                presses: None,
                has_actuator: false,
                lacks_zone: false,
                blocker: None,
            },
        );
        id
    }

    /// Its actuator keeps the command that it has.
    pub fn remove(&mut self, id: BindingId) {
        let Some(Binding { name, definition, .. }) = self.all.remove(&id) else { return };
        self.by_name.remove(&name);
        self.by_actuator.remove(&definition.actuator, id);
        if let Some(BindingSource::Action { name, .. }) = &definition.source {
            self.by_action.remove(name, id);
        }
        if let Some((kind, key)) = awaited(&definition)
            && self.by_event.get_mut(kind).is_some_and(|ids| ids.remove(&(key, id)) && ids.is_empty())
        {
            self.by_event.remove(kind);
        }
        for animate in &definition.animate {
            if let Animate::Channel { entity, param, .. } = animate {
                self.channels.withdraw(entity, param, id);
            }
        }
    }

    pub fn are_listening(&self) -> bool {
        !self.by_event.is_empty()
    }

    pub fn listen_for(&self, kind: &str) -> bool {
        self.by_event.contains_key(kind)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn find(&self, name: &str) -> Option<BindingId> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, id: BindingId) -> Option<&Binding> {
        self.all.get(&id)
    }

    pub fn get_mut(&mut self, id: BindingId) -> Option<&mut Binding> {
        self.all.get_mut(&id)
    }

    /// In the order made.
    pub fn iter(&self) -> impl Iterator<Item = (BindingId, &Binding)> {
        self.all.iter().map(|(id, binding)| (*id, binding))
    }

    pub fn next(&self, after: BindingId) -> Option<BindingId> {
        self.all.range(after + 1..).next().map(|(id, _)| *id)
    }

    /// Those that may want an event of this type with these entries, in the order made.
    pub fn listeners(&self, kind: &str, entries: Vec<EntryKey>) -> Vec<BindingId> {
        let Some(all) = self.by_event.get(kind) else { return Vec::new() };
        let keys = entries.into_iter().chain([EntryKey::ANY]);
        let mut ids: Vec<_> =
            keys.flat_map(|key| all.range((key, 0)..=(key, BindingId::MAX))).map(|(_, id)| *id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn next_of_action(&self, action: &str, after: BindingId) -> Option<BindingId> {
        self.by_action.next(action, after)
    }

    pub fn of_actuator(&self, actuator: &str) -> impl Iterator<Item = &Binding> {
        self.by_actuator.get(actuator).filter_map(|id| self.get(id))
    }

    /// Those of an actuator that were given no name.
    pub fn nameless_of(&self, actuator: &str) -> impl Iterator<Item = BindingId> {
        let is_nameless =
            |id: &BindingId| self.get(*id).is_some_and(|binding| binding.definition.name.is_none());
        self.by_actuator.get(actuator).filter(is_nameless)
    }

    pub fn next_of_actuator(&self, actuator: &str, after: BindingId) -> Option<BindingId> {
        self.by_actuator.next(actuator, after)
    }

    pub fn signal(&mut self, id: BindingId, signal: BindingInput) -> Option<BindingOutput> {
        let binding = self.all.get_mut(&id)?;
        match binding.take(signal)? {
            Transition::Output(order) => return Some(order),
            Transition::Changed => {
                self.changes += 1;
                binding.changed = self.changes;
            }
            // Otherwise a stop button would do nothing against the start button beside it.
            Transition::SwitchedOff => {
                for other in self.by_actuator.get(&binding.definition.actuator) {
                    if let Some(other) = self.all.get_mut(&other).filter(|other| other.latches()) {
                        other.active = None;
                    }
                }
            }
        }
        self.resolved_command(id)
    }

    /// Another peer has commanded an actuator. Its toggles follow, so that any player's next use flips them.
    pub fn follow_remote_command(&mut self, actuator: &str, command: f64) {
        for id in self.by_actuator.get(actuator) {
            if let Some(binding) = self.all.get_mut(&id).filter(|binding| binding.latches()) {
                binding.active = Some(command).filter(|command| *command == binding.definition.value);
            }
        }
    }

    /// The command of the actuator's active binding that changed last, or with none this one's rest.
    pub fn resolved_command(&self, id: BindingId) -> Option<BindingOutput> {
        let binding = self.get(id)?;
        let rest = binding.rest()?;
        let siblings = self.of_actuator(&binding.definition.actuator);
        let latest = siblings.filter(|other| other.active.is_some()).max_by_key(|other| other.changed);
        Some(BindingOutput::Command(latest.and_then(|latest| latest.active).unwrap_or(rest)))
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        self.all.values().for_each(|binding| binding.hash_state(hasher));
    }

    pub fn bytes(&self) -> usize {
        self.all.len() * BINDING_BYTES
    }
}

/// The numbers that bindings publish for a host's animation.
///
/// By entity and then by parameter, each with the binding that wrote it last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Channels(BTreeMap<String, BTreeMap<String, (f64, BindingId)>>);

impl Channels {
    pub fn get(&self, entity: &str, param: &str) -> Option<f64> {
        Some(self.0.get(entity)?.get(param)?.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.0.iter().flat_map(|(entity, params)| {
            params.iter().map(|(param, (value, _))| (&**entity, &**param, *value))
        })
    }

    pub fn write(&mut self, entity: &str, param: &str, value: f64, writer: BindingId) {
        match self.0.get_mut(entity).and_then(|params| params.get_mut(param)) {
            Some(channel) => *channel = (value, writer),
            None => _ = self.0.entry(entity.into()).or_default().insert(param.into(), (value, writer)),
        }
    }

    /// Takes a channel away, unless another binding writes it.
    fn withdraw(&mut self, entity: &str, param: &str, writer: BindingId) {
        let Some(params) = self.0.get_mut(entity) else { return };
        if params.get(param).is_some_and(|(_, last)| *last == writer) {
            params.remove(param);
        }
        if params.is_empty() {
            self.0.remove(entity);
        }
    }
}
