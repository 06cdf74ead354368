//! Events that wait for the next step, and who listens for them.

use std::collections::{BTreeSet, VecDeque};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{ScopeId, ScopeRef};
use crate::lang::value::{Name, Value};
use crate::physics::{BodyId, Contact};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Event {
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
}

impl Listener {
    pub fn new(kind: Name, filter: Value, own: Option<Value>, body: Option<&str>) -> Self {
        Self { kind, filter, own, body: body.map_or(0, key) }
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        keep(self.filter);
        self.own.into_iter().for_each(keep);
    }
}

/// Bodies are indexed by name, since a filter may name one that is yet to be made. Names that collide
/// only cost a look at the filter.
fn key(name: &str) -> u64 {
    FxBuildHasher.hash_one(name) | 1
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Events {
    pub queue: VecDeque<Event>,
    listeners: BTreeSet<(Name, u64, ScopeRef)>,
}

impl Events {
    pub(super) fn listen(&mut self, listener: &Listener, scope: ScopeRef) {
        self.listeners.insert((listener.kind, listener.body, scope));
    }

    pub(super) fn ignore(&mut self, listener: &Listener, scope: ScopeRef) {
        self.listeners.remove(&(listener.kind, listener.body, scope));
    }

    fn between(&self, kind: Name, low: u64, high: u64) -> impl Iterator<Item = ScopeRef> {
        let at = |body, serial| (kind, body, ScopeRef { serial, id: ScopeId::FIRST });
        self.listeners.range(at(low, 0)..at(high, u64::MAX)).map(|(_, _, scope)| *scope)
    }

    /// Those who might want an event about these bodies: with none, all who listen for its kind.
    pub fn listeners(&self, kind: Name, bodies: [Option<&str>; 2]) -> impl Iterator<Item = ScopeRef> {
        let [first, second] = bodies.map(|name| name.map(key));
        let general = self.between(kind, 0, if first.is_some() { 0 } else { u64::MAX });
        let keys = first.into_iter().chain(second.filter(|_| second != first));
        general.chain(keys.flat_map(move |key| self.between(kind, key, key)))
    }

    pub(super) fn bytes(&self) -> usize {
        self.queue.len() * size_of::<Event>() + self.listeners.len() * (size_of::<Listener>() + 48)
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        for event in &self.queue {
            if let Event::Map(_, map) = event {
                keep(*map);
            }
        }
    }
}
