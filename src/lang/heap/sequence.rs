//! Persistent vectors, which also serve as lists. The two differ only in how they print and where `conj` adds.
//!
//! A short sequence is one leaf. A long one is a deque: a head leaf, a radix trie of full leaves and a tail leaf.
//! So a change at either end copies one small leaf, and reaches the trie only once a leaf is full.
//!
//! Appending to the newest version of a long sequence copies nothing: its tail grows in place, and older versions,
//! which know their own lengths, never look that far.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Heap;
use super::object::Object;
use super::trie::Trie;
use crate::lang::fault::Result;
use crate::lang::value::{Ref, Value};

/// The values in a full leaf.
const LEAF: usize = 16;

/// A new pair or string takes the room of this many values, and its slot in the result one more.
const NEW_OBJECT: usize = 5;

/// The trie's fields are flattened here so that the whole fits in a slot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Deque {
    head: Ref,
    /// [`Ref::NONE`] if it is empty.
    tail: Ref,
    root: Ref,
    origin: u32,
    leaves: u32,
    height: u8,
    /// Only the last `head_length` values of the head belong to the sequence.
    head_length: u8,
    /// And only the first `tail_length` of the tail.
    tail_length: u8,
}

impl Deque {
    fn of_leaf(head: Ref, length: usize) -> Self {
        let Trie { root, height, origin, count: leaves } = Trie::EMPTY;
        Self {
            head,
            tail: Ref::NONE,
            root,
            origin,
            leaves,
            height,
            head_length: length as u8,
            tail_length: 0,
        }
    }

    pub fn parts(&self) -> [Ref; 3] {
        [self.head, self.root, self.tail]
    }

    #[inline]
    fn trie(self) -> Trie {
        Trie { root: self.root, height: self.height, origin: self.origin, count: self.leaves }
    }

    fn with_trie(self, Trie { root, height, origin, count: leaves }: Trie) -> Self {
        Self { root, height, origin, leaves, ..self }
    }

    fn with_head(self, head: Ref, length: usize) -> Self {
        Self { head, head_length: length as u8, ..self }
    }

    fn with_tail(self, tail: Ref, length: usize) -> Self {
        Self { tail, tail_length: length as u8, ..self }
    }

    #[inline]
    fn length(self) -> usize {
        usize::from(self.head_length) + self.leaves as usize * LEAF + usize::from(self.tail_length)
    }

    /// Where the item of this index lies, which must be below the length.
    #[inline]
    fn locate(self, index: usize) -> ItemAt {
        match index.checked_sub(self.head_length.into()) {
            None => ItemAt::Head { from_end: usize::from(self.head_length) - index },
            Some(index) if index / LEAF < self.leaves as usize => {
                ItemAt::Trie { leaf: index / LEAF, offset: index % LEAF }
            }
            Some(index) => ItemAt::Tail { offset: index % LEAF },
        }
    }
}

enum ItemAt {
    Head { from_end: usize },
    Trie { leaf: usize, offset: usize },
    Tail { offset: usize },
}

/// Sequences as values. Those that make one from another keep its kind, and take any other value
/// for an empty vector.
impl Heap {
    #[inline(always)]
    pub fn vector(&mut self, items: &[Value]) -> Value {
        match *items {
            [Value::Num(x), Value::Num(y), Value::Num(z)] => Value::Vec3(DVec3::new(x, y, z)),
            _ => Value::Vector(self.new_sequence(items)),
        }
    }

    pub fn list(&mut self, items: &[Value]) -> Value {
        Value::List(self.new_sequence(items))
    }

    /// The length of a list or a vector.
    #[inline]
    pub fn length(&self, value: Value) -> Option<usize> {
        match value {
            Value::Vec3(_) => Some(3),
            Value::List(at) | Value::Vector(at) => Some(self.deque(at).length()),
            _ => None,
        }
    }

    #[inline]
    pub fn nth(&self, value: Value, index: usize) -> Option<Value> {
        match value {
            Value::Vec3(vector) => vector.to_array().get(index).copied().map(Value::Num),
            Value::List(at) | Value::Vector(at) => self.item(at, index).copied(),
            _ => None,
        }
    }

    /// An item of the list or the vector that is stored at `at`.
    #[inline(always)]
    pub fn item(&self, at: Ref, index: usize) -> Option<&Value> {
        match self.at(at) {
            Object::Leaf(items) => items.get(index),
            other => self.long_run_from(other, index).first(),
        }
    }

    pub fn items(&self, value: Value) -> Option<Items<'_>> {
        let length = self.length(value)?;
        Some(Items { heap: self, sequence: value, run: &[], index: 0, length })
    }

    /// A vector of `count` items, each found by its index.
    pub fn vector_from(&mut self, count: usize, item: impl Fn(usize) -> Value) -> Value {
        if count > LEAF {
            return self.vector(&(0..count).map(item).collect::<Vec<_>>());
        }
        let mut items = [Value::Nil; LEAF];
        (0..count).for_each(|index| items[index] = item(index));
        self.vector(&items[..count])
    }

    /// Without the first `count` items. This takes the same time however long the sequence is.
    pub fn skip(&mut self, sequence: Value, count: usize) -> Value {
        let left = self.length(sequence).unwrap_or(0).saturating_sub(count);
        match sequence {
            Value::List(_) | Value::Vector(_) | Value::Vec3(_) if count == 0 => sequence,
            Value::List(at) | Value::Vector(at) if left > 3 => {
                let rest = self.without_first(at, count);
                self.like(sequence, rest)
            }
            _ => {
                let item = |index| self.nth(sequence, count.saturating_add(index)).unwrap_or_default();
                let items: [Value; 3] = std::array::from_fn(item);
                if let Value::List(_) = sequence {
                    self.list(&items[..left])
                } else {
                    self.vector(&items[..left])
                }
            }
        }
    }

    pub fn push_front(&mut self, sequence: Value, item: Value) -> Value {
        let at = self.stored(sequence);
        let longer = self.prepended(at, item);
        self.like(sequence, longer)
    }

    #[inline(always)]
    pub fn push_back(&mut self, sequence: Value, items: &[Value]) -> Value {
        let at = self.stored(sequence);
        let longer = self.appended(at, items);
        self.like(sequence, longer)
    }

    /// With the item at `index` replaced. The index must be below the length.
    pub fn set_nth(&mut self, sequence: Value, index: usize, item: Value) -> Value {
        if let (Value::Vec3(mut vector), Value::Num(part)) = (sequence, item) {
            vector[index] = part;
            return Value::Vec3(vector);
        }
        let at = self.stored(sequence);
        let changed = self.replaced(at, index, &[item]);
        self.like(sequence, changed)
    }

    /// A list as a vector of the same items. Any other value is given back as it is.
    pub fn as_vector(&self, sequence: Value) -> Value {
        match sequence {
            Value::List(at) => self.like(Value::Vector(at), at),
            other => other,
        }
    }

    /// Up to `most` items, with room and time paid for a collection made of them. `None` if this is no collection.
    /// A map's items are `[key value]` pairs, and a string's are strings of one character.
    pub fn first_items(&mut self, collection: Value, most: usize) -> Result<Option<Vec<Value>>> {
        Ok(Some(match collection {
            Value::Nil => Vec::new(),
            Value::Str(string) => {
                let text = self.str(string);
                self.afford(NEW_OBJECT * text.chars().take(most).count())?;
                let characters: Vec<char> = text.chars().take(most).collect();
                characters.into_iter().map(|c| self.character(c)).collect()
            }
            Value::Map(_) => {
                self.afford(NEW_OBJECT * self.entry_count(collection).unwrap_or(0).min(most))?;
                let entries: Vec<_> = self.entries(collection).into_iter().flatten().take(most).collect();
                entries.into_iter().map(|(key, value)| self.vector(&[key, value])).collect()
            }
            Value::Set(_) => {
                self.afford(self.member_count(collection).unwrap_or(0).min(most))?;
                self.members(collection).into_iter().flatten().take(most).collect()
            }
            other => {
                let Some(items) = self.items(other).map(|items| items.take(most)) else { return Ok(None) };
                self.afford(items.len())?;
                items.collect()
            }
        }))
    }

    pub fn character(&mut self, c: char) -> Value {
        self.string(c.encode_utf8(&mut [0; 4]))
    }

    fn stored(&mut self, sequence: Value) -> Ref {
        match sequence {
            Value::List(at) | Value::Vector(at) => at,
            Value::Vec3(vector) => self.new_leaf(&vector.to_array().map(Value::Num)),
            _ => self.new_leaf(&[]),
        }
    }

    /// The sequence at `at`, as a value of the kind of `model`.
    fn like(&self, model: Value, at: Ref) -> Value {
        match (model, self.at(at)) {
            (Value::List(_), _) => Value::List(at),
            (_, Object::Leaf(items)) if let [Value::Num(x), Value::Num(y), Value::Num(z)] = **items => {
                Value::Vec3(DVec3::new(x, y, z))
            }
            _ => Value::Vector(at),
        }
    }
}

/// Sequences as objects. One of three items or fewer is always a single leaf.
impl Heap {
    #[inline]
    pub(super) fn new_leaf(&mut self, items: &[Value]) -> Ref {
        let items = self.recycler.values.copy(items);
        self.allocate(Object::Leaf(items))
    }

    #[inline]
    pub(super) fn leaf(&self, at: Ref) -> &[Value] {
        match self.at(at) {
            Object::Leaf(items) => items,
            other => other.is_not("a leaf"),
        }
    }

    /// A copy of a leaf in which `new` takes the place of `range`.
    pub(super) fn spliced_leaf(&mut self, leaf: Ref, range: std::ops::Range<usize>, new: &[Value]) -> Ref {
        let object = &self.objects[leaf.index()];
        let Object::Leaf(items) = object else { object.is_not("a leaf") };
        let items = self.recycler.values.spliced(items, range, new);
        self.allocate(Object::Leaf(items))
    }

    #[inline]
    fn deque(&self, at: Ref) -> Deque {
        match self.at(at) {
            Object::Leaf(items) => Deque::of_leaf(at, items.len()),
            Object::Deque(deque) => *deque,
            other => other.is_not("a sequence"),
        }
    }

    /// A sequence that is all in its head is stored as that leaf.
    #[inline(always)]
    fn new_deque(&mut self, deque: Deque) -> Ref {
        let length = deque.length();
        let is_leaf = length == usize::from(deque.head_length) && length == self.leaf(deque.head).len();
        if is_leaf { deque.head } else { self.allocate(Object::Deque(deque)) }
    }

    #[inline]
    pub(super) fn new_sequence(&mut self, items: &[Value]) -> Ref {
        if items.len() <= LEAF { self.new_leaf(items) } else { self.new_long_sequence(items) }
    }

    fn new_long_sequence(&mut self, items: &[Value]) -> Ref {
        let (head, rest) = items.split_at(LEAF);
        let (full, tail) = rest.as_chunks::<LEAF>();
        let leaves = full.iter().map(|items| self.new_leaf(items)).collect();
        let mut deque = Deque::of_leaf(self.new_leaf(head), LEAF).with_trie(Trie::build(self, leaves));
        if !tail.is_empty() {
            deque = deque.with_tail(self.new_leaf(tail), tail.len());
        }
        self.new_deque(deque)
    }

    /// The items from `index` to the end of the leaf that holds it.
    #[inline(always)]
    pub(super) fn run_from(&self, at: Ref, index: usize) -> &[Value] {
        match self.at(at) {
            Object::Leaf(items) => items.get(index..).unwrap_or_default(),
            other => self.long_run_from(other, index),
        }
    }

    fn long_run_from(&self, sequence: &Object, index: usize) -> &[Value] {
        match sequence {
            Object::Deque(deque) if index >= deque.length() => &[],
            Object::Deque(deque) => match deque.locate(index) {
                ItemAt::Head { from_end } => {
                    let head = self.leaf(deque.head);
                    &head[head.len() - from_end..]
                }
                ItemAt::Trie { leaf, offset } => &self.leaf(deque.trie().get(self, leaf))[offset..],
                ItemAt::Tail { offset } => &self.leaf(deque.tail)[offset..deque.tail_length.into()],
            },
            other => other.is_not("a sequence"),
        }
    }

    fn without_first(&mut self, at: Ref, count: usize) -> Ref {
        let deque = self.deque(at);
        let rest = match deque.locate(count) {
            ItemAt::Head { from_end } => deque.with_head(deque.head, from_end),
            ItemAt::Trie { leaf, offset } => {
                let head = deque.trie().get(self, leaf);
                deque.with_head(head, LEAF - offset).with_trie(deque.trie().skip(self, leaf + 1))
            }
            // A head must not grow, so it is a copy.
            ItemAt::Tail { offset } => {
                let (length, mut items) = (usize::from(deque.tail_length) - offset, [Value::Nil; LEAF]);
                items[..length].copy_from_slice(&self.leaf(deque.tail)[offset..][..length]);
                return self.new_leaf(&items[..length]);
            }
        };
        self.new_deque(rest)
    }

    fn prepended(&mut self, at: Ref, item: Value) -> Ref {
        let deque = self.deque(at);
        let kept = usize::from(deque.head_length);
        let longer = if kept < LEAF {
            let skipped = self.leaf(deque.head).len() - kept;
            deque.with_head(self.spliced_leaf(deque.head, 0..skipped, &[item]), kept + 1)
        } else {
            deque.with_trie(deque.trie().push_front(self, deque.head)).with_head(self.new_leaf(&[item]), 1)
        };
        self.new_deque(longer)
    }

    pub(super) fn appended(&mut self, at: Ref, mut items: &[Value]) -> Ref {
        if let Object::Leaf(old) = self.at(at)
            && old.len() + items.len() <= LEAF
        {
            return self.spliced_leaf(at, old.len()..old.len(), items);
        }
        let mut deque = self.deque(at);
        while !items.is_empty() {
            if usize::from(deque.tail_length) == LEAF {
                deque = deque.with_trie(deque.trie().push_back(self, deque.tail)).with_tail(Ref::NONE, 0);
            }
            let kept = usize::from(deque.tail_length);
            let (now, later) = items.split_at(items.len().min(LEAF - kept));
            let tail = if kept == 0 { self.new_leaf(now) } else { self.longer_tail(deque.tail, kept, now) };
            deque = deque.with_tail(tail, kept + now.len());
            items = later;
        }
        self.new_deque(deque)
    }

    /// The first `kept` items of a tail, and then `new`.
    fn longer_tail(&mut self, tail: Ref, kept: usize, new: &[Value]) -> Ref {
        match &mut self.objects[tail.index()] {
            Object::Leaf(items) if items.len() == kept => {
                self.recycler.values.insert(items, kept, new);
                self.note_growth(size_of_val(new));
                tail
            }
            _ => self.spliced_leaf(tail, kept..self.leaf(tail).len(), new),
        }
    }

    /// With `new` written over the items from `index` on, which must lie in one leaf.
    pub(super) fn replaced(&mut self, at: Ref, index: usize, new: &[Value]) -> Ref {
        let deque = self.deque(at);
        let write = |heap: &mut Self, leaf, offset| heap.spliced_leaf(leaf, offset..offset + new.len(), new);
        let changed = match deque.locate(index) {
            ItemAt::Head { from_end } => {
                let offset = self.leaf(deque.head).len() - from_end;
                Deque { head: write(self, deque.head, offset), ..deque }
            }
            ItemAt::Trie { leaf, offset } => {
                let written = write(self, deque.trie().get(self, leaf), offset);
                deque.with_trie(deque.trie().set(self, leaf, written))
            }
            ItemAt::Tail { offset } => Deque { tail: write(self, deque.tail, offset), ..deque },
        };
        self.new_deque(changed)
    }
}

#[derive(Clone)]
pub struct Items<'h> {
    heap: &'h Heap,
    sequence: Value,
    /// What is left of the current leaf.
    run: &'h [Value],
    index: usize,
    length: usize,
}

impl Iterator for Items<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        if self.index == self.length {
            return None;
        }
        let index = self.index;
        self.index += 1;
        if self.run.is_empty() {
            match self.sequence {
                Value::List(at) | Value::Vector(at) => self.run = self.heap.run_from(at, index),
                inline => return self.heap.nth(inline, index),
            }
        }
        self.run.split_off_first().copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.length - self.index, Some(self.length - self.index))
    }
}

impl ExactSizeIterator for Items<'_> {}
