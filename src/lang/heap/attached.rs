//! Maps that the embedder attaches to handles. Looking up a key in such a handle, or in its name, looks in its map.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Heap;
use crate::lang::value::{Handle, HandleKind, Name, Ref, Value};

type HandleKey = (HandleKind, u64);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Attachments {
    /// Each with its handle's name. They are roots of the collector until they are detached.
    maps: IndexMap<HandleKey, (Ref, Arc<str>), FxBuildHasher>,
    by_name: BTreeMap<Arc<str>, HandleKey>,
    /// The last maps of things that are gone, by the string that all of a thing's handles hold as their name. It is an
    /// ephemeron table: a map is traced only when its string is, so one that holds its own handle is still collected.
    former: IndexMap<Ref, Ref, FxBuildHasher>,
    was_read: Cell<bool>,
}

impl Attachments {
    pub fn roots(&self) -> impl Iterator<Item = Ref> {
        self.maps.values().map(|(map, _)| *map)
    }

    pub fn former(&self, name: Ref) -> Option<Ref> {
        self.former.get(&name).copied()
    }

    pub fn retain_former(&mut self, is_marked: impl Fn(Ref) -> bool) {
        self.former.retain(|name, _| is_marked(*name));
    }
}

impl Heap {
    /// Replaces what is attached to a handle of this name. Anything but a map with entries detaches it.
    pub fn attach(&mut self, key: HandleKey, name: &str, map: Value) {
        let (Value::Map(at), Some(1..)) = (map, self.entry_count(map)) else { return self.detach(key) };
        let Attachments { maps, by_name, .. } = &mut self.attachments;
        let entry = maps.entry(key).or_insert_with(|| {
            let name: Arc<str> = name.into();
            by_name.insert(name.clone(), key);
            (at, name)
        });
        entry.0 = at;
    }

    fn detach(&mut self, key: HandleKey) {
        let Attachments { maps, by_name, .. } = &mut self.attachments;
        // The name may have gone to a successor already.
        if let Some((_, name)) = maps.swap_remove(&key).filter(|(_, name)| by_name.get(name) == Some(&key)) {
            by_name.remove(&name);
        }
    }

    /// Detaches a map, but leaves it to be read through the handles that hold `name`, for as long as there are any.
    pub fn retire(&mut self, key: HandleKey, name: Option<Ref>) {
        if let (Some(name), Some(Value::Map(map))) = (name, self.attachment(key)) {
            self.attachments.former.insert(name, map);
        }
        self.detach(key);
    }

    pub fn attachment(&self, key: HandleKey) -> Option<Value> {
        self.attachments.maps.get(&key).map(|(map, _)| Value::Map(*map))
    }

    /// Each map with its handle's name, in the order of the names.
    pub fn attachments(&self) -> impl Iterator<Item = (&str, Value)> {
        self.attachments.by_name.iter().filter_map(|(name, key)| Some((&**name, self.attachment(*key)?)))
    }

    /// The map that a lookup in a handle, or in a string that names one, goes to.
    #[inline(never)]
    pub fn attached_to(&self, value: Value) -> Option<Value> {
        let key = match value {
            Value::Handle(Handle { kind, id, .. }) => Some((kind, id)),
            Value::Str(name) => self.attachments.by_name.get(self.str(name)).copied(),
            _ => return None,
        };
        self.attachments.was_read.set(true);
        self.attachment(key?).or_else(|| match value {
            Value::Handle(handle) => self.attachments.former(handle.name).map(Value::Map),
            _ => None,
        })
    }

    /// Whether a lookup has gone to a handle or a name since this was last asked. Unlike one in a map, it may give
    /// another value the next time.
    pub fn take_attachment_read(&self) -> bool {
        self.attachments.was_read.take()
    }

    /// What `(:name from)` gives.
    #[inline(always)]
    pub fn keyword_in(&self, from: &Value, name: Name) -> &Value {
        let found = match from {
            Value::Map(_) | Value::Set(_) => self.value_of(from, name),
            _ => self.attached_value(*from, name),
        };
        found.unwrap_or(&Value::Nil)
    }

    #[cold]
    #[inline(never)]
    fn attached_value(&self, from: Value, name: Name) -> Option<&Value> {
        self.value_of(&self.attached_to(from)?, name)
    }
}
