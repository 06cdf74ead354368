//! What a slot of the heap can hold.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use glam::DQuat;
use serde::{Deserialize, Serialize};
// Unlike the standard one, it can tell that it is not shared without an atomic write.
use triomphe::Arc as Shared;

use super::Heap;
use super::hamt::HamtLink;
use super::map::LargeMap;
use super::sequence::Deque;
use super::trie::Children;
use crate::lang::value::{Handle, Ref, Value, Variable};

/// A value of a type that a word defines. It holds no script values, so it is never traced.
pub trait Opaque: Any + Debug + Send + Sync {
    /// As in "a shape".
    fn noun(&self) -> &'static str;

    /// As it is printed: `(ball 0.1)`.
    fn show(&self) -> String;

    /// Equal objects must show alike, since they are hashed by what they show.
    fn equals(&self, other: &dyn Opaque) -> bool {
        self.noun() == other.noun() && self.show() == other.show()
    }

    /// In bytes, for the memory limit.
    fn size(&self) -> usize {
        64
    }

    /// Whether scripts make one in every step, so that its memory is worth keeping for the next.
    fn is_short_lived(&self) -> bool {
        false
    }

    /// Its value at `x`, if it can be called as a function of one number.
    fn call(&self, _x: f64) -> Option<f64> {
        None
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Object {
    Free {
        next: Option<Ref>,
    },
    Str {
        text: Arc<str>,
        hint: u64,
    },
    Slots {
        #[serde(with = "as_sequence")]
        values: Shared<[Value]>,
        keeps: Option<Ref>,
    },
    Cell(Value),
    Rotation(Shared<DQuat>),
    Opaque {
        #[serde(skip, default = "absent")]
        object: Arc<dyn Opaque>,
        size: usize,
    },
    /// A short sequence, a piece of a long one, or a small map's keys and values in turn.
    Leaf(#[serde(with = "as_sequence")] Shared<[Value]>),
    /// A long sequence.
    Deque(Deque),
    /// An inner node of a long sequence's radix trie.
    Branch(Shared<Children>),
    /// A large map.
    LargeMap(LargeMap),
    /// A node of a large map's HAMT.
    Index {
        bitmap: u32,
        /// In a root whose nodes may change in place, the number of positions that it covers. Otherwise 0.
        covered: u32,
        #[serde(with = "as_sequence")]
        links: Shared<[HamtLink]>,
    },
}

const _: () = assert!(size_of::<Object>() == 32);

mod as_sequence {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        items.serialize(serializer)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<super::Shared<[T]>, D::Error> {
        Vec::deserialize(deserializer).map(Into::into)
    }
}

impl Object {
    /// In bytes, the slot included.
    #[inline(always)]
    pub fn size(&self) -> usize {
        /// A reference count, and the allocator's own header and rounding.
        const BLOCK: usize = 32;
        let outside = match self {
            Self::Free { .. } | Self::Cell(_) | Self::Deque(_) | Self::LargeMap(_) => 0,
            Self::Str { text, .. } => BLOCK + text.len(),
            Self::Slots { values, .. } | Self::Leaf(values) => BLOCK + size_of_val(&**values),
            Self::Rotation(_) => BLOCK + size_of::<DQuat>(),
            Self::Opaque { size, .. } => BLOCK + size,
            Self::Branch(_) => BLOCK + size_of::<Children>(),
            Self::Index { links, .. } => BLOCK + size_of_val(&**links),
        };
        size_of::<Self>() + outside
    }

    /// Visits the objects that this one refers to. Some of the refs may be [`Ref::NONE`].
    #[inline]
    pub fn trace(&self, mut visit: impl FnMut(Ref)) {
        match self {
            Self::Free { .. } | Self::Str { .. } | Self::Rotation(_) | Self::Opaque { .. } => {}
            Self::Slots { values, keeps } => values.iter().filter_map(referent).chain(*keeps).for_each(visit),
            Self::Cell(value) => referent(value).into_iter().for_each(visit),
            Self::Leaf(values) => values.iter().filter_map(referent).for_each(visit),
            Self::Deque(deque) => deque.parts().into_iter().for_each(visit),
            Self::Branch(children) => children.iter().copied().for_each(visit),
            Self::LargeMap(table) => [table.entries, table.index].into_iter().for_each(visit),
            Self::Index { links, .. } => {
                for link in links.iter() {
                    if let HamtLink::Node(node) = link {
                        visit(*node);
                    }
                }
            }
        }
    }

    /// A live value always refers to an object of its own kind, unless a root went unmarked.
    #[cold]
    pub fn is_not(&self, expected: &str) -> ! {
        unreachable!("expected {expected} in the heap, but found {self:?}")
    }
}

/// The object that a value keeps alive.
#[inline]
pub fn referent(value: &Value) -> Option<Ref> {
    match *value {
        Value::Str(at)
        | Value::List(at)
        | Value::Vector(at)
        | Value::Map(at)
        | Value::Set(at)
        | Value::Rotation(at)
        | Value::Object(at)
        | Value::Handle(Handle { name: at, .. })
        | Value::Variable(Variable::Cell(at)) => Some(at),
        Value::Function(closure) => Some(closure.slots),
        Value::Nil
        | Value::Bool(_)
        | Value::Num(_)
        | Value::Vec3(_)
        | Value::Keyword(_)
        | Value::Symbol(_)
        | Value::Written(_)
        | Value::Word(_)
        | Value::Variable(Variable::Global(_)) => None,
    }
}

impl Ref {
    /// No object, where an `Option` would double the size.
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(in crate::lang) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The placeholder for an opaque object in a deserialised heap. Only the words know those types, and restore them.
#[derive(Debug)]
struct Absent;

impl Opaque for Absent {
    fn noun(&self) -> &'static str {
        "nothing"
    }

    fn show(&self) -> String {
        "nil".into()
    }
}

fn absent() -> Arc<dyn Opaque> {
    Arc::new(Absent)
}

impl Heap {
    pub fn opaques(&self) -> impl Iterator<Item = &dyn Opaque> {
        self.objects.iter().filter_map(|slot| match slot {
            Object::Opaque { object, .. } => Some(&**object),
            _ => None,
        })
    }

    /// In the order of [`Heap::opaques`].
    pub fn opaques_mut(&mut self) -> impl Iterator<Item = &mut Arc<dyn Opaque>> {
        self.objects.iter_mut().filter_map(|slot| match slot {
            Object::Opaque { object, .. } => Some(object),
            _ => None,
        })
    }
}
