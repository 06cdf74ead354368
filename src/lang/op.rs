//! The bytecode: the instruction set of the register VM.

use serde::{Deserialize, Serialize};

use super::value::{FunctionId, GlobalId, Name, WordId};
use super::word::Dictionary;

/// One of a function's 256 registers. So few that the VM needs no bounds check to reach one.
pub type Register = u8;

/// An index into a function's instructions.
pub type Address = u32;

/// The most operands of an [`Op::FastCall`].
pub const MAX_FAST_OPERANDS: usize = 3;

/// In the names of instructions, `N` stands for an immediate number, and `K` for one of the
/// function's constants.
///
/// A call finds its arguments in the topmost registers in use, and leaves its value in the first of them.
/// So when a task is suspended, the registers below that one are all that it needs to keep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Op {
    Move { to: Register, from: Register },
    Number { to: Register, n: f64 },
    Constant { to: Register, index: u32 },
    Nil { to: Register, count: u8 },
    Global { to: Register, id: GlobalId },
    SetGlobal { from: Register, id: GlobalId },
    Capture { to: Register, index: u32 },
    /// The running closure.
    Itself { to: Register },
    /// Replaces a value with a new cell that holds it: a boxed `var`, which closures can share.
    NewCell { at: Register },
    Load { to: Register, cell: Register },
    Store { cell: Register, from: Register },
    /// `Load` and `Store` for a cell that the closure has captured.
    LoadCaptured { to: Register, index: u32 },
    StoreCaptured { index: u32, from: Register },

    Add { to: Register, a: Register, b: Register },
    AddN { to: Register, a: Register, n: f64 },
    NAdd { to: Register, n: f64, b: Register },
    Sub { to: Register, a: Register, b: Register },
    SubN { to: Register, a: Register, n: f64 },
    NSub { to: Register, n: f64, b: Register },
    Mul { to: Register, a: Register, b: Register },
    MulN { to: Register, a: Register, n: f64 },
    NMul { to: Register, n: f64, b: Register },
    Div { to: Register, a: Register, b: Register },
    DivN { to: Register, a: Register, n: f64 },
    NDiv { to: Register, n: f64, b: Register },
    /// `x`, `y` or `z` of a vector.
    Part { to: Register, from: Register, index: u8 },
    /// An item of a sequence, at a literal index or at one in a register.
    Item { to: Register, from: Register, index: u32 },
    Nth { to: Register, from: Register, index: Register },
    /// `(:key map)`.
    Field { to: Register, from: Register, key: Name },

    Jump { target: Address },
    /// Jumps if the value's truth is `when`.
    Test { value: Register, when: bool, target: Address },
    /// Jumps if the ordering of the two numbers is among `orders`.
    Compare { a: Register, b: Register, orders: Orderings, target: Address },
    CompareN { a: Register, n: f64, orders: Orderings, target: Address },
    Equal { a: Register, b: Register, when: bool, target: Address },
    EqualK { a: Register, k: u32, when: bool, target: Address },
    /// Only this and `Count` jump backwards, and so they pay fuel for the instructions that they repeat.
    Loop { target: Address },
    /// A superinstruction. If the loop continues, it does the work of the counter's `AddN`, the `Loop` and the
    /// `Compare` that the loop starts with. Otherwise it falls through to them.
    Count { counter: Register, limit: Register, stays: Orderings, step: f32, cost: u32, target: Address },

    Call { callee: Register, count: u8 },
    /// Always followed by a `Return`, for the callees that cannot take over the frame.
    TailCall { callee: Register, count: u8 },
    /// A call whose last argument is spread.
    Apply { callee: Register, count: u8, is_tail: bool },
    Return { from: Register },
    Closure { to: Register, function: FunctionId },
    Vector { to: Register, first: Register, count: u8 },
    Map { to: Register, first: Register, count: u8 },

    /// If the word opens a scope, a `Jump` follows, which is taken when the scope ends.
    Word { word: WordId, first: Register, positional: u8, options: u8, is_leaf: bool },
    FastCall(FastCall),
    /// Starts an action, whose subject, if it is given one, is in `at`. The function ends by calling the word.
    Start { word: WordId, at: Register, has_subject: bool, function: FunctionId },
    /// Opens a scope whose `Jump` is taken with an error that reaches it.
    Catch { at: Register },
    /// Opens a scope that calls the function in `at` when it ends.
    Finally { at: Register },
    /// The forms of the innermost scope are done, and their value is in `at`.
    Leave { at: Register },
    /// For `once`: jumps with the value that `Remember` cached for this instruction, if there is one.
    Recall { to: Register, target: Address },
    Remember { from: Register, recall: Address },
}

const _: () = assert!(size_of::<Op>() == 16);

/// A call to a leaf word with no options. Its arguments stay in whatever registers hold them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FastCall {
    pub word: WordId,
    pub to: Register,
    pub count: u8,
    pub operands: [Register; MAX_FAST_OPERANDS],
}

impl Op {
    /// Where it puts its result, if that can be any register, even one of its operands.
    #[rustfmt::skip]
    pub fn result(&mut self) -> Option<&mut Register> {
        use Op::*;
        match self {
            Add { to, .. } | AddN { to, .. } | NAdd { to, .. } | Sub { to, .. } | SubN { to, .. } | NSub { to, .. }
            | Mul { to, .. } | MulN { to, .. } | NMul { to, .. } | Div { to, .. } | DivN { to, .. } | NDiv { to, .. }
            | Item { to, .. } | Nth { to, .. } | Field { to, .. } | FastCall(self::FastCall { to, .. }) => Some(to),
            _ => None,
        }
    }

    /// Whether it computes the same in each call of one closure, if the instructions before it do and no lookup goes
    /// to a handle, which the heap notes.
    #[rustfmt::skip]
    pub fn is_invariant(&self, dictionary: &Dictionary) -> bool {
        use Op::*;
        match *self {
            Move { .. } | Number { .. } | Constant { .. } | Capture { .. } | Vector { .. } | Part { .. }
            | Item { .. } | Nth { .. } | Field { .. }
            | Add { .. } | AddN { .. } | NAdd { .. } | Sub { .. } | SubN { .. } | NSub { .. }
            | Mul { .. } | MulN { .. } | NMul { .. } | Div { .. } | DivN { .. } | NDiv { .. } => true,
            FastCall(call) => dictionary[call.word].is_pure(),
            _ => false,
        }
    }

    /// Whether it can run in a batch, which never waits and has no effect that cannot be held back.
    #[rustfmt::skip]
    pub fn is_batchable(&self, dictionary: &Dictionary) -> bool {
        use Op::*;
        match *self {
            Word { word, .. } | Start { word, .. } => dictionary[word].is_batchable,
            FastCall(call) => dictionary[call.word].is_batchable,
            SetGlobal { .. } | Apply { .. } | Closure { .. } | Map { .. } | Catch { .. } | Finally { .. }
            | Leave { .. } => false,
            _ => true,
        }
    }
}

/// A comparison, as the set of orderings for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Orderings(u8);

impl Orderings {
    /// Marks `<` and its complement.
    const IS_LESS: u8 = 0b1_0000;

    pub const LESS: Self = Self(Self::IS_LESS | 0b0010);
    pub const AT_MOST: Self = Self(0b1010);
    pub const GREATER: Self = Self(0b0100);
    pub const AT_LEAST: Self = Self(0b1100);

    /// Bit 0 is for NaN, bit 1 for less, bit 2 for greater and bit 3 for equal.
    #[inline(always)]
    pub fn holds(self, a: f64, b: f64) -> bool {
        let bit = u8::from(a <= b) | u8::from(a >= b) << 1;
        self.0 >> bit & 1 == 1
    }

    /// The same for a single pair. Most tests are `<`, which is quicker by itself.
    #[inline(always)]
    pub fn holds_for_one(self, a: f64, b: f64) -> bool {
        if self.0 & Self::IS_LESS != 0 {
            return (a < b) != self.is_negated();
        }
        std::hint::cold_path();
        self.holds(a, b)
    }

    pub fn complement(self) -> Self {
        Self(self.0 ^ 0b1111)
    }

    /// No comparison holds for NaN, so a set that includes it stands for a comparison that fails.
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The instruction that the compiler emits in place of a call to a word, if the word's declaration names one.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    Arithmetic(Arithmetic),
    /// Adds or subtracts 1.
    Step(Arithmetic),
    /// A part of a vector.
    Part(u8),
    /// An item of a sequence.
    Nth,
    Compare(Orderings),
    /// With false, the opposite.
    Equal(bool),
    Not,
    Apply,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}
