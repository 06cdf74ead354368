//! A register VM: a bytecode interpreter whose whole state is plain data.
//!
//! Tasks are coroutines that take turns on one stack. A task that yields is copied out into a [`Fiber`], which
//! holds only its live registers. Words never call back into script: they suspend it, and whoever runs the VM
//! does what they asked.

mod batch;
mod call;
mod evaluate;
mod fast_loop;
mod fiber;
mod leaf_ops;
mod locals;
mod run;
mod trace;

use serde::{Deserialize, Serialize};

pub use batch::{BatchCall, BatchEnvironment, BatchVm, Captures, Column, LANES, Mask, each_lane};
pub use call::call_leaf;
pub use evaluate::caught_value;
pub use fiber::{Fiber, ResumePoint};
pub use locals::{Locals, captured_locals};
pub use trace::Site;

use super::args::{Arg, Args};
use super::fault::Result;
use super::heap::Heap;
use super::loaded_code::LoadedCode;
use super::op::{Address, FastCall};
use super::profiler::Profiler;
use super::source::Span;
use super::value::{Closure, FunctionId, GlobalId, Value, WordId};

/// The size of a function's register window.
pub const WINDOW: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct Vm {
    stack: Vec<Value>,
    frames: Vec<CallFrame>,
    /// Where on the stack the last exit left its value, and where the value that it waits for will go.
    awaited: usize,
    /// The VM pauses at a safepoint when less fuel than this is left.
    pause_below: i64,
    /// A loop whose last iteration had more fuel than this is not blamed for running out.
    blame_below: i64,
    /// The outermost loop seen since the fuel ran low, with its depth in calls.
    runaway: Option<(usize, Span)>,
    /// Temporary GC roots: values that only Rust holds while script runs.
    pinned: Vec<Value>,
    pub profiler: Option<Box<Profiler>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CallFrame {
    closure: Closure,
    /// The next instruction.
    pc: Address,
    /// The frame's first register. The one before it holds the callee, and then the result.
    base: u32,
}

/// Why the VM stopped. Where there is a value, [`Vm::result`] gives it.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Returned,
    /// A word has asked the environment for something.
    Suspended,
    /// A `try` with a `catch` begins.
    Catch,
    /// A `try` with a `finally` begins. The value is its function.
    Finally,
    /// The forms of the innermost scope are done.
    ScopeEnded,
}

/// What code runs in: a scene, or a stub while a macro expands.
pub trait Environment {
    fn heap(&mut self) -> &mut Heap;

    fn globals(&mut self) -> &mut [Option<Value>];

    /// The heap and the globals at once.
    fn readable(&self) -> (&Heap, &[Option<Value>]);

    /// The value of a global that has none yet, or the error.
    fn missing_global(&mut self, id: GlobalId) -> Result<Value>;

    /// Calls a word that is not pure. `None` suspends the caller.
    fn call(&mut self, word: WordId, args: &Args) -> Result<Option<Value>>;

    /// Calls a host's function that has effects.
    fn call_impure(&mut self, function: &dyn std::any::Any, args: &Args) -> Result<Value>;

    /// Calls a leaf word, and stores its value.
    fn fast_call(&mut self, call: &FastCall, registers: &mut [Value; WINDOW]) -> Result<()>;

    /// Asks for an action to start, which suspends the caller. [`Vm::close_over`] makes its function a closure.
    fn start(&mut self, word: WordId, subject: Option<Arg>, function: FunctionId) -> Result<()>;

    /// Closes a scope that a word opened during [`Vm::evaluate`].
    fn leave(&mut self) {}

    /// What `once` kept at this site.
    fn recall(&mut self, _site: Site) -> Option<Value> {
        None
    }

    fn remember(&mut self, _site: Site, _value: Value) {}

    /// The safepoint, reached every so many instructions: the time to collect garbage, or to be interrupted.
    fn pause(&mut self, vm: &Vm) -> Result<()>;

    /// Collects all garbage now, if that can be done. Returns whether it freed anything.
    fn reclaim(&mut self, _vm: &Vm) -> bool {
        false
    }
}

impl Vm {
    #[inline(always)]
    pub fn result(&self) -> &Value {
        &self.stack[self.awaited]
    }

    /// Where the suspended code wants its value. Other code may run before it is [supplied](Self::supply).
    #[inline(always)]
    pub fn awaited(&self) -> usize {
        self.awaited
    }

    #[inline(always)]
    pub fn supply(&mut self, awaited: usize, value: Value) {
        self.stack[awaited] = value;
    }

    #[inline(always)]
    pub fn site<'a>(&'a self, loaded: &'a LoadedCode) -> Site<'a> {
        Site { loaded, frames: &self.frames }
    }

    /// Call when the meter has been refilled.
    pub fn reset_fuel(&mut self, fuel: i64) {
        (self.runaway, self.blame_below) = (None, fuel / 2);
        self.plan_pause(fuel);
    }

    /// Near the end of the fuel it pauses in every loop, to learn which one to blame.
    fn plan_pause(&mut self, fuel: i64) {
        const SLICE: i64 = 1 << 16;
        self.pause_below = if fuel < 3 * SLICE { i64::MAX } else { fuel - SLICE };
    }

    /// The GC roots of the running code. They are conservative: some may be dead registers of earlier calls.
    pub fn roots(&self) -> impl Iterator<Item = Value> {
        let closures = self.frames.iter().map(|frame| Value::Function(frame.closure));
        self.stack[..self.top()].iter().chain(&self.pinned).copied().chain(closures)
    }

    pub fn bytes(&self) -> usize {
        self.top() * size_of::<Value>() + size_of_val(&*self.frames)
    }

    /// Frees the memory that a deep recursion took.
    pub fn shrink(&mut self) {
        if self.frames.is_empty() && self.stack.len() > 64 * WINDOW {
            (self.stack, self.frames) = (Vec::new(), Vec::new());
        }
    }

    fn top(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.base as usize + WINDOW)
    }
}
