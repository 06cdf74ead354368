//! Free lists of the small blocks that dead objects leave. A script that makes the same garbage in every step then
//! never reaches the allocator.
//!
//! A snapshot may still share a dead object's block. That is checked when the block is reused, so that the sweep need
//! not touch it.

use std::any::Any;

use glam::DQuat;
use triomphe::Arc;

use super::hamt::HamtLink;
use super::object::{Object, Opaque};
use super::trie::Children;
use crate::lang::value::Value;

/// The most that the lists hold, and the largest object that they take, in bytes.
const MAX_BYTES: usize = 8 << 20;
const MAX_OBJECT: usize = 640;
/// A list that is this long takes no blocks but those of the sweep, which are counted.
const MAX_SWAPPED: usize = 1024;
const PREFETCHED: usize = 16;

/// No part of the heap's state: a clone starts with none.
#[derive(Debug, Default)]
pub struct Recycler {
    pub values: Slices<Value>,
    pub links: Slices<HamtLink>,
    pub branches: Blocks<Children>,
    pub rotations: Blocks<DQuat>,
    opaques: Vec<std::sync::Arc<dyn Opaque>>,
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

impl<T: Copy + Default> Slices<T> {
    /// A slice that nothing shares, to be filled through [`contents`].
    #[inline(always)]
    pub fn take(&mut self, length: usize) -> Arc<[T]> {
        let list = self.0.get_mut(length).filter(|list| !list.is_empty());
        let block = list.and_then(|list| {
            if list.len().is_multiple_of(PREFETCHED) {
                prefetch(list);
            }
            list.pop()
        });
        match block {
            Some(block) if block.is_unique() => block,
            shared => Self::allocate(length, shared),
        }
    }

    #[inline(never)]
    fn allocate(length: usize, _shared: Option<Arc<[T]>>) -> Arc<[T]> {
        std::iter::repeat_n(T::default(), length).collect()
    }

    #[inline(always)]
    pub fn copy(&mut self, items: &[T]) -> Arc<[T]> {
        let mut block = self.take(items.len());
        overwrite(contents(&mut block), items);
        block
    }

    /// A copy of `items` in which `new` takes the place of `range`.
    #[inline]
    pub fn spliced(&mut self, items: &[T], range: std::ops::Range<usize>, new: &[T]) -> Arc<[T]> {
        let mut block = self.take(items.len() - range.len() + new.len());
        let (before, rest) = contents(&mut block).split_at_mut(range.start);
        let (middle, after) = rest.split_at_mut(new.len());
        overwrite(before, &items[..range.start]);
        overwrite(middle, new);
        overwrite(after, &items[range.end..]);
        block
    }

    /// Inserts items in a live object's block. The old block is the first to be used again, while it is in the cache.
    #[inline]
    pub fn insert(&mut self, block: &mut Arc<[T]>, index: usize, new: &[T]) {
        let longer = self.spliced(block, index..index, new);
        self.swap(block, longer);
    }

    #[inline]
    pub fn swap(&mut self, block: &mut Arc<[T]>, new: Arc<[T]>) {
        let old = std::mem::replace(block, new);
        if size_of_val(&*old) <= MAX_OBJECT
            && self.0.get(old.len()).is_none_or(|list| list.len() < MAX_SWAPPED)
        {
            self.keep(old);
        }
    }

    #[inline(always)]
    fn keep(&mut self, block: Arc<[T]>) {
        match self.0.get_mut(block.len()) {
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
        self.0.iter().enumerate().map(|(length, list)| list.len() * (32 + length * size_of::<T>())).sum()
    }
}

/// Reads the next few blocks of a list together, so that their cache misses overlap.
#[inline(never)]
fn prefetch<T>(list: &[Arc<[T]>]) {
    std::hint::black_box(list.iter().rev().take(PREFETCHED).map(Arc::count).sum::<usize>());
}

#[inline(always)]
pub fn contents<T>(block: &mut Arc<[T]>) -> &mut [T] {
    Arc::get_mut(block).expect("a block that has just been taken is not shared")
}

impl<T> Blocks<T> {
    #[inline]
    pub fn holding(&mut self, value: T) -> Arc<T> {
        if let Some(mut block) = self.0.pop()
            && let Some(held) = Arc::get_mut(&mut block)
        {
            *held = value;
            return block;
        }
        Arc::new(value)
    }

    fn bytes(&self) -> usize {
        self.0.len() * size_of::<T>()
    }
}

impl Recycler {
    pub fn opaque<T: Opaque>(&mut self, object: T) -> std::sync::Arc<dyn Opaque> {
        if let Some(mut block) = self.opaques.pop()
            && let Some(held) = std::sync::Arc::get_mut(&mut block)
            && let Some(held) = (held as &mut dyn Any).downcast_mut()
        {
            *held = object;
            return block;
        }
        std::sync::Arc::new(object)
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

    /// Keeps a dead object's block, if there is room. Gives the object's size.
    #[inline(always)]
    pub fn take_in(&mut self, object: Object) -> usize {
        let size = object.size();
        if size > MAX_OBJECT.min(self.room) {
            return size;
        }
        self.room -= size;
        match object {
            Object::Leaf(values) | Object::Slots { values, .. } => self.values.keep(values),
            Object::Index { links, .. } => self.links.keep(links),
            Object::Branch(children) => self.branches.0.push(children),
            Object::Rotation(rotation) => self.rotations.0.push(rotation),
            Object::Opaque { object, .. } => self.opaques.extend(object.is_short_lived().then_some(object)),
            Object::Str { text, .. } => drop(text),
            // Forgetting spares the call that would find that these own nothing.
            plain @ (Object::Free { .. } | Object::Cell(_) | Object::Deque(_) | Object::LargeMap(_)) => {
                std::mem::forget(plain)
            }
        }
        size
    }
}
