//! Free lists of the small blocks that dead objects leave. A script that makes the same garbage in every step then
//! never reaches the allocator.

use std::any::Any;
use std::sync::Arc;

use glam::DQuat;

use super::hamt::HamtLink;
use super::object::{Object, Opaque};
use super::trie::Children;
use crate::lang::value::Value;

/// The most that the lists hold, and the largest object that they take, in bytes.
const MAX_BYTES: usize = 8 << 20;
const MAX_OBJECT: usize = 640;

/// No part of the heap's state: a clone starts with none.
#[derive(Debug, Default)]
pub struct Recycler {
    pub values: Slices<Value>,
    pub links: Slices<HamtLink>,
    pub branches: Blocks<Children>,
    pub rotations: Blocks<DQuat>,
    opaques: Vec<Arc<dyn Opaque>>,
    /// The bytes that the lists may still take.
    room: usize,
}

impl Clone for Recycler {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A list for each length.
#[derive(Debug)]
pub struct Slices<T>(Vec<Vec<Arc<[T]>>>);

#[derive(Debug)]
pub struct Blocks<T>(Vec<Arc<T>>);

// Deriving these would ask the same of `T`.
impl<T> Default for Slices<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

const UNSHARED: &str = "only a block that nothing shares is kept";

/// For an item or two, a call to `memcpy` would cost more than the copy.
#[inline(always)]
fn overwrite<T: Copy>(to: &mut [T], from: &[T]) {
    match (to, from) {
        ([], _) => {}
        ([to], [from]) => *to = *from,
        ([a, b], [first, second]) => (*a, *b) = (*first, *second),
        (to, from) => to.copy_from_slice(from),
    }
}

impl<T: Copy> Slices<T> {
    /// A slice of any values, to be overwritten.
    #[inline]
    pub fn any(&mut self, length: usize, filler: T) -> Arc<[T]> {
        self.0
            .get_mut(length)
            .and_then(Vec::pop)
            .unwrap_or_else(|| std::iter::repeat_n(filler, length).collect())
    }

    #[inline(always)]
    pub fn copy(&mut self, items: &[T]) -> Arc<[T]> {
        match self.0.get_mut(items.len()).and_then(Vec::pop) {
            Some(mut block) => {
                overwrite(Arc::get_mut(&mut block).expect(UNSHARED), items);
                block
            }
            // An empty slice needs no allocation.
            None if items.is_empty() => Arc::default(),
            None => items.into(),
        }
    }

    /// A copy of `items` in which `new` takes the place of `range`.
    #[inline]
    pub fn spliced(&mut self, items: &[T], range: std::ops::Range<usize>, new: &[T]) -> Arc<[T]> {
        let length = items.len() - range.len() + new.len();
        let Some(&filler) = items.first().or(new.first()).filter(|_| length > 0) else {
            return Arc::default();
        };
        let mut block = self.any(length, filler);
        let (before, rest) = Arc::get_mut(&mut block).expect(UNSHARED).split_at_mut(range.start);
        let (middle, after) = rest.split_at_mut(new.len());
        overwrite(before, &items[..range.start]);
        overwrite(middle, new);
        overwrite(after, &items[range.end..]);
        block
    }

    #[inline(always)]
    fn keep(&mut self, block: Arc<[T]>) {
        match self.0.get_mut(block.len()) {
            _ if Arc::strong_count(&block) > 1 || block.is_empty() => {}
            Some(list) => list.push(block),
            None => self.add_list(block),
        }
    }

    #[cold]
    fn add_list(&mut self, block: Arc<[T]>) {
        self.0.resize_with(block.len(), Vec::new);
        self.0.push(vec![block]);
    }

    fn bytes(&self) -> usize {
        self.0.iter().enumerate().map(|(length, list)| list.len() * length * size_of::<T>()).sum()
    }
}

impl<T> Blocks<T> {
    #[inline]
    pub fn holding(&mut self, value: T) -> Arc<T> {
        let Some(mut block) = self.0.pop() else { return Arc::new(value) };
        *Arc::get_mut(&mut block).expect(UNSHARED) = value;
        block
    }

    fn keep(&mut self, block: Arc<T>) {
        if Arc::strong_count(&block) == 1 {
            self.0.push(block);
        }
    }

    fn bytes(&self) -> usize {
        self.0.len() * size_of::<T>()
    }
}

impl Recycler {
    pub fn opaque<T: Opaque>(&mut self, object: T) -> Arc<dyn Opaque> {
        let Some(mut block) = self.opaques.pop_if(|block| (&**block as &dyn Any).is::<T>()) else {
            return Arc::new(object);
        };
        let held: &mut dyn Any = Arc::get_mut(&mut block).expect(UNSHARED);
        *held.downcast_mut().expect("its type has been checked") = object;
        block
    }

    /// Call before each sweep. Lists that a whole cycle has left half full are of sizes that are no longer wanted.
    pub fn prepare(&mut self) {
        let slices = self.values.bytes() + self.links.bytes();
        let bytes = slices + self.branches.bytes() + self.rotations.bytes() + 64 * self.opaques.len();
        match bytes > MAX_BYTES / 2 {
            true => *self = Self { room: MAX_BYTES, ..Self::default() },
            false => self.room = MAX_BYTES - bytes,
        }
    }

    /// Keeps a dead object's block, unless a snapshot shares it. Gives the object's size.
    #[inline(always)]
    pub fn take_in(&mut self, object: Object) -> usize {
        let size = object.size();
        let mut has_room =
            || size <= MAX_OBJECT && self.room.checked_sub(size).inspect(|left| self.room = *left).is_some();
        match object {
            Object::Leaf(values) | Object::Slots { values, .. } => {
                if has_room() {
                    self.values.keep(values)
                }
            }
            Object::Index { links, .. } => {
                if has_room() {
                    self.links.keep(links)
                }
            }
            Object::Branch(children) => {
                if has_room() {
                    self.branches.keep(children)
                }
            }
            Object::Rotation(rotation) => {
                if has_room() {
                    self.rotations.keep(rotation)
                }
            }
            Object::Opaque { object, .. } => {
                if object.is_short_lived() && Arc::strong_count(&object) == 1 && has_room() {
                    self.opaques.push(object);
                }
            }
            Object::Str { text, .. } => drop(text),
            // Forgetting spares the call that would find that these own nothing.
            plain @ (Object::Free { .. } | Object::Cell(_) | Object::Deque(_) | Object::LargeMap(_)) => {
                std::mem::forget(plain)
            }
        }
        size
    }
}
