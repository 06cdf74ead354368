//! The values that scripts compute with.
//!
//! Numbers and vectors of three are held inline, so that arithmetic on them never allocates. Anything larger is
//! an index into the garbage-collected heap, and anything in the world is a [`Handle`].

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::form::SyntaxContext;
use super::source::Span;
use super::units::Unit;

/// A value is 32 bytes and `Copy`. Whatever is larger lives in the heap, behind a [`Ref`].
#[derive(Clone, Copy, Debug, Default)]
// A narrower tag would leave odd bytes beside it, and make each copy several misaligned moves.
#[derive(Serialize, Deserialize)]
#[repr(u64)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Num(f64),
    /// Every vector of exactly three numbers takes this form.
    Vec3(DVec3),
    Keyword(Name),
    Symbol(Symbol),
    /// A number as a macro sees it. It counts as a number, and keeps its unit for the expansion.
    Written(Written),
    Str(Ref),
    List(Ref),
    Vector(Ref),
    Map(Ref),
    /// Stored as a map of each item to itself.
    Set(Ref),
    Rotation(Ref),
    /// A value of a type that a word defines, such as a shape.
    Object(Ref),
    Function(Closure),
    Word(WordId),
    Handle(Handle),
    /// A `var` itself, not its value. Only closures and words that set variables hold one.
    Variable(Variable),
}

const _: () = assert!(size_of::<Value>() == 32 && size_of::<Option<Value>>() == 32);

/// An object's place in the heap. It never affects order, printing or a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ref(pub(super) u32);

/// An interned name. Its order is that of interning, so it is good only for indexing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(pub(super) u32);

/// Symbols are equal when their names are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    pub origin: SyntaxContext,
    /// Empty unless the user wrote the symbol in a macro's arguments.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Written {
    pub value: f64,
    pub unit: Option<Unit>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub(super) u32);

impl FunctionId {
    /// Small and dense, so that it can index a table.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Closure {
    pub function: FunctionId,
    /// The captured values. Reaching them also keeps the function's code and constants alive.
    pub slots: Ref,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WordId(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GlobalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Variable {
    Cell(Ref),
    Global(GlobalId),
}

/// Stands for something outside the language. It equals its name, and hashes as its name does.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Handle {
    pub kind: HandleKind,
    pub id: u64,
    /// A string.
    pub name: Ref,
}

/// What sort of thing a handle stands for. The numbers are the embedder's, and the language only compares them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HandleKind(pub u8);

/// The embedder implements this for [`HandleKind`], so that messages can name its things.
pub trait HandleNouns {
    fn noun_of(kind: HandleKind) -> &'static str;
}

impl HandleKind {
    pub fn noun(self) -> &'static str {
        Self::noun_of(self)
    }
}

impl Value {
    #[inline(always)]
    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    #[inline(always)]
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    #[inline(always)]
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Num(value) | Self::Written(Written { value, .. }) => Some(*value),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn small_count(&self) -> Option<usize> {
        let Self::Num(number) = *self else { return None };
        small_count(number).map(|count| count as usize)
    }

    /// Whether this could name something: a string or a handle.
    pub fn is_name(&self) -> bool {
        matches!(self, Self::Str(_) | Self::Handle(_))
    }
}

/// A number as a `u32`, if it is exactly one. This is the quick test for an index, as `fract` calls the maths library.
#[inline(always)]
pub fn small_count(number: f64) -> Option<u32> {
    // Adding 2⁵² leaves a small whole number in the lowest bits.
    let count = (number + 4_503_599_627_370_496.0).to_bits() as u32;
    (f64::from(count) == number).then_some(count)
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Num(value)
    }
}

impl From<DVec3> for Value {
    fn from(value: DVec3) -> Self {
        Self::Vec3(value)
    }
}
