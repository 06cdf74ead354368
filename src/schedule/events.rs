//! The event queue, which is dispatched in the next step, and the index of listeners.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ScopeId;
use crate::lang::heap::Heap;
use crate::lang::portable_hash::PortableHasher;
use crate::lang::value::{Name, Value};
use crate::physics::{BodyId, Contact, push_sparingly};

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

    pub(super) fn trace(&self, keep: &mut impl FnMut(Value)) {
        keep(self.filter);
        self.own.into_iter().for_each(keep);
    }
}

/// The hash of one entry of an event. Listeners are indexed by it, so an event meets only those that may want it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

/// Names a list of listeners: their type, their entry, and their body's key, or 0 for none, or [`EVERY_BODY`].
type ListKey = (Name, EntryKey, u64);

/// For the list that holds a listener whatever its body. The keys of names are odd.
const EVERY_BODY: u64 = 2;

/// A listener's neighbours in one list.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Neighbours {
    previous: Option<ScopeId>,
    next: Option<ScopeId>,
}

/// How many listeners a type has, and how many of those are indexed by an entry.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct ListenerCount {
    all: usize,
    filtered: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Events {
    pub queue: VecDeque<QueuedEvent>,
    /// Each listener is in two linked lists, that of its body and that of every body, in no order that matters.
    heads: FxHashMap<ListKey, ScopeId>,
    /// By the index of the listener's scope.
    links: Vec<[Neighbours; 2]>,
    counts: FxHashMap<Name, ListenerCount>,
    listener_count: usize,
}

impl Listener {
    fn lists(&self) -> impl Iterator<Item = (usize, ListKey)> {
        [self.body, EVERY_BODY].map(|body| (self.kind, self.entry, body)).into_iter().enumerate()
    }
}

impl Events {
    fn link(&mut self, scope: ScopeId, list: usize) -> &mut Neighbours {
        &mut self.links[scope.index() as usize][list]
    }

    pub(super) fn listen(&mut self, listener: &Listener, scope: ScopeId) {
        while self.links.len() <= scope.index() as usize {
            push_sparingly(&mut self.links, Default::default());
        }
        for (list, key) in listener.lists() {
            let next = self.heads.insert(key, scope);
            *self.link(scope, list) = Neighbours { previous: None, next };
            if let Some(next) = next {
                self.link(next, list).previous = Some(scope);
            }
        }
        let count = self.counts.entry(listener.kind).or_default();
        (count.all, self.listener_count) = (count.all + 1, self.listener_count + 1);
        count.filtered += usize::from(listener.entry != EntryKey::ANY);
    }

    pub(super) fn ignore(&mut self, listener: &Listener, scope: ScopeId) {
        for (list, key) in listener.lists() {
            let Neighbours { previous, next } = *self.link(scope, list);
            if let Some(next) = next {
                self.link(next, list).previous = previous;
            }
            match (previous, next) {
                (Some(previous), _) => self.link(previous, list).next = next,
                (None, Some(next)) => drop(self.heads.insert(key, next)),
                (None, None) => drop(self.heads.remove(&key)),
            }
        }
        let count = self.counts.entry(listener.kind).or_default();
        (count.all, self.listener_count) = (count.all - 1, self.listener_count - 1);
        count.filtered -= usize::from(listener.entry != EntryKey::ANY);
    }

    pub fn is_listened_for(&self, kind: Name) -> bool {
        self.counts.get(&kind).is_some_and(|count| count.all > 0)
    }

    /// Whether any listener for this kind is indexed by an entry.
    pub fn are_filtered(&self, kind: Name) -> bool {
        self.counts.get(&kind).is_some_and(|count| count.filtered > 0)
    }

    /// Visits the listeners indexed by `entry` that might want an event about these bodies: with none, all of them.
    #[inline]
    pub fn visit_listeners(
        &self,
        kind: Name,
        entry: EntryKey,
        bodies: [Option<&str>; 2],
        mut visit: impl FnMut(ScopeId),
    ) {
        let [first, second] = bodies.map(|name| name.map(key));
        let lists = match first {
            Some(_) => [Some(0), first, second.filter(|_| second != first)],
            None => [Some(EVERY_BODY), None, second],
        };
        for body in lists.into_iter().flatten() {
            let mut next = self.heads.get(&(kind, entry, body)).copied();
            while let Some(scope) = next {
                visit(scope);
                next = self.links[scope.index() as usize][usize::from(body == EVERY_BODY)].next;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.queue.len() * size_of::<QueuedEvent>() + self.listener_count * (size_of::<Listener>() + 48)
    }

    pub(super) fn trace(&self, keep: &mut impl FnMut(Value)) {
        for event in &self.queue {
            if let QueuedEvent::Map(_, map) = event {
                keep(*map);
            }
        }
    }
}
