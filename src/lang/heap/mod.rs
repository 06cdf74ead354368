//! The garbage-collected heap: strings, persistent collections, closures' captures and the cells of `var`s.
//!
//! Objects sit in a slab, behind indices. Their contents are shared through `Arc`s, so a clone of the heap copies
//! none. No object owns another, so dropping never recurses.

mod adopt;
mod attached;
mod compare;
mod gc;
mod hamt;
mod hash;
mod map;
mod object;
mod print;
mod recycle;
mod sequence;
mod set;
#[cfg(test)]
mod tests;
mod trie;

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use glam::DQuat;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use self::attached::Attachments;
use self::gc::Collector;
pub use self::gc::GcProgress;
use self::hash::hash_text;
pub use self::hash::{mix, split_mix};
use self::object::Object;
pub use self::object::Opaque;
pub use self::print::format_number;
use self::recycle::{Recycler, contents};
use super::fault::{Fault, Result};
use super::limits::{Limit, Meter};
use super::value::{Handle, Name, Ref, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Heap {
    pub meter: Meter,
    /// How many symbols `gensym` has made.
    pub symbols_made: u64,
    /// Counts side effects. Code that leaves it unchanged has only read.
    pub changes: u64,
    objects: Vec<Object>,
    /// The head of the free list.
    free: Option<Ref>,
    names: Names,
    /// The size of all objects, dead or alive, and of the names.
    bytes: usize,
    name_bytes: usize,
    collector: Collector,
    attachments: Attachments,
    #[serde(skip)]
    recycler: Recycler,
}

impl Heap {
    #[inline(always)]
    fn allocate(&mut self, object: Object) -> Ref {
        // With nothing to drop in a panic, the object can stay in the processor's registers.
        let (size, object) = (object.size(), ManuallyDrop::new(object));
        let at = match self.free {
            Some(at) => at,
            None => self.grow(),
        };
        let slot = &mut self.objects[at.index()];
        let Object::Free { next } = *slot else { unreachable!("the free list holds only free slots") };
        // A free slot owns nothing, and this spares the call that would find that out.
        std::mem::forget(std::mem::replace(slot, ManuallyDrop::into_inner(object)));
        self.free = next;
        self.bytes += size;
        self.collector.note_allocation(at, size);
        at
    }

    #[inline]
    fn note_growth(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.collector.note_growth(bytes);
    }

    /// Adds a free slot.
    #[inline(never)]
    fn grow(&mut self) -> Ref {
        if self.objects.len() == self.objects.capacity() {
            self.objects.reserve_exact(self.objects.len() / 4 + 64);
        }
        self.objects.push(Object::Free { next: None });
        self.collector.note_slot();
        Ref(u32::try_from(self.objects.len() - 1).expect("memory runs out before indices do"))
    }

    #[inline(always)]
    fn at(&self, at: Ref) -> &Object {
        &self.objects[at.index()]
    }

    /// The memory in use, with whatever garbage has not been collected yet.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes + self.collector.pressure
    }

    /// The most that a clone keeps alive, with its free slots.
    pub fn bytes_of_clone(&self) -> usize {
        self.bytes.max(size_of_val(&*self.objects)) + self.objects.len()
    }

    /// Checks the memory limit, before something large is built.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if self.bytes.saturating_add(bytes) > self.meter.limits.memory {
            Err(self.out_of_memory())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn out_of_memory(&self) -> Fault {
        let limits = &self.meter.limits;
        limits.passed(if self.name_bytes > limits.memory / 2 { Limit::Names } else { Limit::Memory })
    }

    /// Checks the memory limit for a collection of `count` values, and pays for building it.
    #[inline]
    pub fn afford(&self, count: usize) -> Result<()> {
        // The trie adds about an eighth to its values.
        self.reserve(count.saturating_mul(size_of::<Value>() * 9 / 8))?;
        self.meter.charge(count)
    }

    /// The depth of the items of a collection at `depth`. Every walk into data passes through here.
    pub fn descend(&self, depth: usize) -> Result<usize> {
        self.meter.check_interrupt()?;
        let limits = &self.meter.limits;
        if depth < limits.nesting { Ok(depth + 1) } else { Err(limits.passed(Limit::Nesting)) }
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.find_name(text).unwrap_or_else(|| {
            let size = NAME_OVERHEAD + text.len();
            self.bytes += size;
            self.name_bytes += size;
            let (index, _) = Arc::make_mut(&mut self.names).insert_full(text.into(), hash_text(text));
            Name(index as u32)
        })
    }

    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names.get_index_of(text).map(|index| Name(index as u32))
    }

    #[inline]
    pub fn name(&self, name: Name) -> &str {
        self.names.get_index(name.0 as usize).map_or("", |(text, _)| text)
    }

    pub fn keyword(&mut self, text: &str) -> Value {
        Value::Keyword(self.intern(text))
    }

    pub fn new_string(&mut self, text: &str) -> Ref {
        self.allocate(Object::Str { text: text.into(), hint: u64::MAX })
    }

    pub fn string(&mut self, text: &str) -> Value {
        Value::Str(self.new_string(text))
    }

    #[inline]
    pub fn str(&self, string: Ref) -> &str {
        match self.at(string) {
            Object::Str { text, .. } => text,
            other => other.is_not("a string"),
        }
    }

    /// A string's text, or a handle's name.
    #[inline]
    pub fn text(&self, value: Value) -> Option<&str> {
        match value {
            Value::Str(string) | Value::Handle(Handle { name: string, .. }) => Some(self.str(string)),
            _ => None,
        }
    }

    /// An inline cache of what the string named when it was last looked up. It starts as `u64::MAX`.
    #[inline]
    pub fn hint(&self, string: Ref) -> u64 {
        match self.at(string) {
            Object::Str { hint, .. } => *hint,
            other => other.is_not("a string"),
        }
    }

    pub fn set_hint(&mut self, string: Ref, value: u64) {
        match &mut self.objects[string.index()] {
            Object::Str { hint, .. } => *hint = value,
            other => other.is_not("a string"),
        }
    }

    /// A closure's captures. They also keep `keeps` alive.
    pub fn new_slots(&mut self, values: &[Value], keeps: Option<Ref>) -> Ref {
        let values = self.recycler.values.copy(values);
        self.allocate(Object::Slots { values, keeps })
    }

    /// The same, with each value found by its index.
    #[inline]
    pub fn slots_from(
        &mut self,
        count: usize,
        value: impl Fn(&Self, usize) -> Value,
        keeps: Option<Ref>,
    ) -> Ref {
        let mut values = self.recycler.values.take(count);
        for (index, slot) in contents(&mut values).iter_mut().enumerate() {
            *slot = value(self, index);
        }
        self.allocate(Object::Slots { values, keeps })
    }

    /// Gives new captures to a closure that no script holds, as `slots_from` would make them.
    #[inline]
    pub fn refill_slots(
        &mut self,
        slots: Ref,
        count: usize,
        value: impl Fn(&Self, usize) -> Value,
        keeps: Option<Ref>,
    ) {
        let mut object = std::mem::replace(&mut self.objects[slots.index()], Object::Free { next: None });
        let Object::Slots { values, keeps: kept } = &mut object else { object.is_not("a closure's slots") };
        // The write barrier, as for a cell.
        values.iter().for_each(|old| self.collector.mark(old));
        self.collector.mark_object(std::mem::replace(kept, keeps));
        if values.len() != count || !values.is_unique() {
            let block = self.recycler.values.take(count);
            self.note_growth(size_of_val(&*block));
            self.bytes -= size_of_val(&**values);
            self.recycler.values.swap(values, block);
        }
        contents(values).iter_mut().enumerate().for_each(|(index, slot)| *slot = value(self, index));
        std::mem::forget(std::mem::replace(&mut self.objects[slots.index()], object));
    }

    #[inline(always)]
    pub fn slots(&self, slots: Ref) -> &[Value] {
        match self.at(slots) {
            Object::Slots { values, .. } => values,
            other => other.is_not("a closure's slots"),
        }
    }

    pub fn new_cell(&mut self, value: Value) -> Ref {
        self.allocate(Object::Cell(value))
    }

    #[inline(always)]
    pub fn cell(&self, cell: Ref) -> &Value {
        match self.at(cell) {
            Object::Cell(value) => value,
            other => other.is_not("a cell"),
        }
    }

    #[inline(always)]
    pub fn set_cell(&mut self, cell: Ref, value: &Value) {
        self.changes += 1;
        match &mut self.objects[cell.index()] {
            Object::Cell(held) => {
                // The write barrier (Yuasa's deletion barrier): what was reachable when the cycle began must be marked.
                self.collector.mark(held);
                *held = *value;
            }
            other => other.is_not("a cell"),
        }
    }

    pub fn rotation(&mut self, rotation: DQuat) -> Value {
        let block = self.recycler.rotations.holding(rotation);
        Value::Rotation(self.allocate(Object::Rotation(block)))
    }

    pub fn as_rotation(&self, value: Value) -> Option<DQuat> {
        let Value::Rotation(at) = value else { return None };
        Some(self.quaternion(at))
    }

    fn quaternion(&self, at: Ref) -> DQuat {
        match self.at(at) {
            Object::Rotation(rotation) => **rotation,
            other => other.is_not("a rotation"),
        }
    }

    pub fn object(&mut self, object: impl Opaque) -> Value {
        let (size, object) = (object.size(), self.recycler.opaque(object));
        Value::Object(self.allocate(Object::Opaque { object, size }))
    }

    pub fn opaque(&self, at: Ref) -> &dyn Opaque {
        match self.at(at) {
            Object::Opaque { object, .. } => &**object,
            other => other.is_not("an opaque object"),
        }
    }

    pub fn downcast<T: Opaque>(&self, value: Value) -> Option<&T> {
        let Value::Object(at) = value else { return None };
        (self.opaque(at) as &dyn Any).downcast_ref()
    }
}

/// The interned names of keywords and symbols, each with the hash of its text. They are never freed, so the memory
/// limit counts them all. Clones share the table until one of them adds a name.
type Names = Arc<IndexMap<Arc<str>, u64, FxBuildHasher>>;

/// The bytes that a name takes besides its text.
const NAME_OVERHEAD: usize = 80;
