//! The bodies of a host's world: their names, their keys, and the dense ids that the runtime uses.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::physics::{BodyId, SlotTable};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BodyRegistry {
    keys: SlotTable<u64>,
    by_key: FxHashMap<u64, BodyId>,
    /// Bodies whose removal the schedule has yet to learn of.
    pub departed: Vec<BodyId>,
    /// Bodies that have been added since the world was last lent.
    pub arrived: Vec<BodyId>,
}

impl BodyRegistry {
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    pub fn find(&self, name: &str) -> Option<BodyId> {
        self.keys.find(name).map(BodyId::from_key)
    }

    pub fn find_key(&self, key: u64) -> Option<BodyId> {
        self.by_key.get(&key).copied()
    }

    #[inline]
    pub fn key(&self, body: BodyId) -> Option<u64> {
        self.keys.get(body.key()).map(|entry| entry.item)
    }

    #[inline]
    pub fn name(&self, body: BodyId) -> Option<&str> {
        self.keys.get(body.key()).map(|entry| &*entry.name)
    }

    /// Whether its name was given. `None` if it has gone.
    pub fn is_named(&self, body: BodyId) -> Option<bool> {
        self.keys.get(body.key()).map(|entry| entry.named)
    }

    /// In the order added.
    pub fn bodies(&self) -> Vec<BodyId> {
        self.keys.keys().into_iter().map(BodyId::from_key).collect()
    }

    /// The name and the key must both be free.
    pub fn add(&mut self, name: &str, key: u64) {
        let body = self.reserve(Some(name));
        self.bind(body, key);
        self.arrived.push(body);
    }

    /// Gives an id to a body that is about to be made, under a free name or with none under one such as `body-3`.
    /// [`bind`](Self::bind) or [`release`](Self::release) must follow at once.
    pub fn reserve(&mut self, name: Option<&str>) -> BodyId {
        BodyId::from_key(self.keys.insert(name, "body", 0))
    }

    /// The key must be free.
    pub fn bind(&mut self, body: BodyId, key: u64) {
        self.keys.get_mut(body.key()).into_iter().for_each(|entry| entry.item = key);
        self.by_key.insert(key, body);
    }

    pub fn release(&mut self, body: BodyId) {
        self.keys.remove(body.key());
    }

    pub fn remove(&mut self, body: BodyId) {
        if self.forget(body) {
            self.departed.push(body);
        }
    }

    /// Removes a body that the schedule knows to be going. Gives whether it was there.
    pub fn forget(&mut self, body: BodyId) -> bool {
        self.keys.remove(body.key()).and_then(|entry| self.by_key.remove(&entry.item)).is_some()
    }

    /// Removes the bodies whose keys fail a test.
    #[inline]
    pub fn retain(&mut self, exists: impl Fn(u64) -> bool) {
        for index in 0..self.keys.slot_count() {
            if let Some(body) = self.keys.key_at(index).map(BodyId::from_key)
                && self.key(body).is_some_and(|key| !exists(key))
            {
                self.remove(body);
            }
        }
    }
}
