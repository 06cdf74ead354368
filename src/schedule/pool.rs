//! A slab allocator with typed ids.

use std::marker::PhantomData;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::physics::push_sparingly;

const IN_USE: &str = "the id is of an entry that has not been removed";

/// Four bytes, even as an `Option`. The id of a removed entry is used again.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const FIRST: Self = Self(NonZeroU32::MIN, PhantomData);

    /// No entry has it.
    pub const NONE: Self = Self(NonZeroU32::MAX, PhantomData);

    pub fn from_index(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index), PhantomData)
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0.get() - 1
    }

    pub fn cast<U>(self) -> Id<U> {
        Id(self.0, PhantomData)
    }
}

// Deriving these would ask the same of `T`.
impl<T> Copy for Id<T> {}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> std::fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "#{}", self.index())
    }
}

/// The `slab` crate's would forget the order of its vacancies when saved, and then give other ids than a replay.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool<T> {
    slots: Vec<Option<T>>,
    vacant: Vec<u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new() }
    }
}

impl<T> Pool<T> {
    #[inline(always)]
    pub fn insert(&mut self, entry: T) -> Id<T> {
        let index = self.vacant.pop().unwrap_or_else(|| {
            push_sparingly(&mut self.slots, None);
            self.slots.len() as u32 - 1
        });
        // A vacant slot holds nothing to drop.
        std::mem::forget(self.slots[index as usize].replace(entry));
        Id::from_index(index)
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id<T>) -> T {
        self.vacant.push(id.index());
        self.slots[id.index() as usize].take().expect(IN_USE)
    }

    #[inline(always)]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.slots.get(id.index() as usize)?.as_ref()
    }

    /// In no order that a result may depend on.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((Id::from_index(index), slot.as_ref()?)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }
}

impl<T> std::ops::Index<Id<T>> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect(IN_USE)
    }
}

impl<T> std::ops::IndexMut<Id<T>> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.slots[id.index() as usize].as_mut().expect(IN_USE)
    }
}
