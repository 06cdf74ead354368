//! A generational arena of named things. A slot is reused once its thing is removed, but with a new generation, so a
//! stale key finds nothing.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::invalid::{InvalidField, Violation};

/// An index and a generation.
pub type Key = (u32, u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotEntry<T> {
    pub name: Arc<str>,
    /// Whether the name was given, and not made up.
    pub named: bool,
    /// Counts up in the order made.
    pub serial: u64,
    pub item: T,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct TableSlot<T> {
    generation: u32,
    entry: Option<SlotEntry<T>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlotTable<T> {
    slots: Vec<TableSlot<T>>,
    free: Vec<u32>,
    by_name: FxHashMap<Arc<str>, Key>,
    made: u64,
}

impl<T> Default for SlotTable<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), by_name: FxHashMap::default(), made: 0 }
    }
}

impl<T> SlotTable<T> {
    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    /// One more than the highest index ever used.
    pub fn slot_count(&self) -> u32 {
        self.slots.len() as u32
    }

    pub fn find(&self, name: &str) -> Option<Key> {
        self.by_name.get(name).copied()
    }

    pub fn check_free(&self, name: Option<&str>) -> Result<(), InvalidField> {
        match name.and_then(|name| self.find(name)) {
            Some(_) => Err(Violation::NameTaken.of("name")),
            None => Ok(()),
        }
    }

    /// Adds an item under a free name, or with none under one such as `kind-3`.
    pub fn insert(&mut self, name: Option<&str>, kind: &str, item: T) -> Key {
        self.made += 1;
        let named = name.is_some();
        let name: Arc<str> = match name {
            Some(name) => name.into(),
            None => loop {
                let name = format!("{kind}-{}", self.made);
                if self.find(&name).is_none() {
                    break name.into();
                }
                self.made += 1;
            },
        };
        let index = self.free.pop().unwrap_or_else(|| {
            push_sparingly(&mut self.slots, TableSlot { generation: 0, entry: None });
            self.slot_count() - 1
        });
        let slot = &mut self.slots[index as usize];
        self.by_name.insert(name.clone(), (index, slot.generation));
        slot.entry = Some(SlotEntry { name, named, serial: self.made, item });
        (index, slot.generation)
    }

    /// Gives the newest entry a serial from another series, and leaves the one that it had to the next.
    pub fn renumber(&mut self, key: Key, serial: u64) {
        if let Some(former) = self.get_mut(key).map(|entry| std::mem::replace(&mut entry.serial, serial)) {
            self.made -= u64::from(former == self.made);
        }
    }

    pub fn remove(&mut self, (index, generation): Key) -> Option<SlotEntry<T>> {
        let slot = self.slots.get_mut(index as usize).filter(|slot| slot.generation == generation)?;
        let entry = slot.entry.take()?;
        slot.generation += 1;
        // A slot that has run out of generations is retired.
        if slot.generation < u32::MAX {
            self.free.push(index);
        }
        self.by_name.remove(&entry.name);
        Some(entry)
    }

    pub fn get(&self, (index, generation): Key) -> Option<&SlotEntry<T>> {
        self.slots.get(index as usize).filter(|slot| slot.generation == generation)?.entry.as_ref()
    }

    pub fn get_mut(&mut self, (index, generation): Key) -> Option<&mut SlotEntry<T>> {
        self.slots.get_mut(index as usize).filter(|slot| slot.generation == generation)?.entry.as_mut()
    }

    /// The key of what is in a slot now.
    pub fn key_at(&self, index: u32) -> Option<Key> {
        let slot = &self.slots[index as usize];
        slot.entry.as_ref().map(|_| (index, slot.generation))
    }

    /// In the order of the slots.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &SlotEntry<T>)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(index, slot)| Some(((index, slot.generation), slot.entry.as_ref()?)))
    }

    /// Every key, in the order made.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys: Vec<Key> = (0..self.slot_count()).filter_map(|index| self.key_at(index)).collect();
        keys.sort_by_key(|&key| self.get(key).map(|entry| entry.serial));
        keys
    }
}

/// The capacity to add to a full table that may hold an entry for every body or task.
/// Doubling would leave up to half of a large one unused.
pub fn growth(length: usize) -> usize {
    length / 16 + 4
}

/// `Vec::push`, with that growth.
pub fn push_sparingly<T>(table: &mut Vec<T>, entry: T) {
    if table.len() == table.capacity() {
        table.reserve_exact(growth(table.len()));
    }
    table.push(entry);
}
