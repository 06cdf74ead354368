//! The event queue, which is dispatched in the next step, and the index of listeners.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{ScopeId, ScopeRef};
use crate::lang::heap::Heap;
use crate::lang::portable_hash::PortableHasher;
use crate::lang::value::{Name, Value};
use crate::physics::{BodyId, Contact};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum QueuedEvent {
    /// With its `:type`.
    Map(Name, Value),
    // These are many, and seldom listened for, so their maps are made only when needed.
    Contact(Contact),
    Separation(BodyId, BodyId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listener {
    pub kind: Name,
    /// A map, or `nil`.
    pub filter: Value,
    /// The target, if events about other bodies are not to arrive.
    pub own: Option<Value>,
    /// The hash of the name of the only body that matters, or 0.
    body: u64,
    /// One of the entries that its filter asks for.
    entry: EntryKey,
}

impl Listener {
    pub fn new(kind: Name, filter: Value, own: Option<Value>, body: Option<&str>, entry: EntryKey) -> Self {
        Self { kind, filter, own, body: body.map_or(0, key), entry }
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        keep(self.filter);
        self.own.into_iter().for_each(keep);
    }
}

/// The hash of one entry of an event. Listeners are indexed by it, so an event meets only those that may want it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct EntryKey(u64);

impl EntryKey {
    /// For a listener that asks for no entry which can be indexed.
    pub const ANY: Self = Self(0);

    pub fn number(field: &str, number: f64) -> Self {
        Self(PortableHasher::hash_one((field, (number + 0.0).to_be_bytes())) | 1)
    }

    /// For a keyword, a string or the name of a handle. A tag stands for many names, and so has no key.
    pub fn name(field: &str, name: &str) -> Option<Self> {
        (!name.starts_with("tag:")).then(|| Self(PortableHasher::hash_one((field, name)) | 1))
    }

    /// Whether a filter may be indexed by this field. Contacts have these without being maps.
    pub fn may_index(field: &str) -> bool {
        !matches!(field, "type" | "body" | "impulse")
    }

    pub fn of(heap: &Heap, (field, value): (Value, Value)) -> Option<Self> {
        let spelling = |value: Value| {
            if let Value::Keyword(name) = value { Some(heap.name(name)) } else { heap.text(value) }
        };
        let field = spelling(field).filter(|field| Self::may_index(field))?;
        value
            .number()
            .map_or_else(|| Self::name(field, spelling(value)?), |number| Some(Self::number(field, number)))
    }
}

/// Bodies are indexed by name, since a filter may name one that is yet to be made. Names that collide
/// only cost a look at the filter.
fn key(name: &str) -> u64 {
    PortableHasher::hash_one(name) | 1
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Events {
    pub queue: VecDeque<QueuedEvent>,
    listeners: BTreeSet<(Name, EntryKey, u64, ScopeRef)>,
}

impl Events {
    pub(super) fn listen(&mut self, listener: &Listener, scope: ScopeRef) {
        self.listeners.insert((listener.kind, listener.entry, listener.body, scope));
    }

    pub(super) fn ignore(&mut self, listener: &Listener, scope: ScopeRef) {
        self.listeners.remove(&(listener.kind, listener.entry, listener.body, scope));
    }

    fn between(&self, kind: Name, [low, high]: [(EntryKey, u64); 2]) -> impl Iterator<Item = ScopeRef> {
        let at = |(entry, body), serial| (kind, entry, body, ScopeRef { serial, id: ScopeId::FIRST });
        self.listeners.range(at(low, 0)..at(high, u64::MAX)).map(|(.., scope)| *scope)
    }

    pub fn all_listeners(&self, kind: Name) -> impl Iterator<Item = ScopeRef> {
        self.between(kind, [(EntryKey::ANY, 0), (EntryKey(u64::MAX), u64::MAX)])
    }

    /// Whether any listener for this kind is indexed by an entry.
    pub fn are_filtered(&self, kind: Name) -> bool {
        self.between(kind, [(EntryKey(1), 0), (EntryKey(u64::MAX), u64::MAX)]).next().is_some()
    }

    /// Listeners indexed by `entry` that might want an event about these bodies: with none, all of them.
    pub fn listeners(
        &self,
        kind: Name,
        entry: EntryKey,
        bodies: [Option<&str>; 2],
    ) -> impl Iterator<Item = ScopeRef> {
        let [first, second] = bodies.map(|name| name.map(key));
        let general = self.between(kind, [(entry, 0), (entry, if first.is_some() { 0 } else { u64::MAX })]);
        let keys = first.into_iter().chain(second.filter(|_| second != first));
        general.chain(keys.flat_map(move |key| self.between(kind, [(entry, key); 2])))
    }

    pub(super) fn bytes(&self) -> usize {
        self.queue.len() * size_of::<QueuedEvent>() + self.listeners.len() * (size_of::<Listener>() + 48)
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        for event in &self.queue {
            if let QueuedEvent::Map(_, map) = event {
                keep(*map);
            }
        }
    }
}
