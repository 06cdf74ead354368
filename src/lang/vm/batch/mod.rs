//! Batched execution: one function runs for many tasks at once, with one dispatch for each instruction (SIMT).
//!
//! Each task is a *lane*. At a branch the lanes part under masks, and those at the lowest address go first, so they
//! meet again where the branches do. A lane that meets an error, or anything else unusual, is dropped and left to the
//! scalar VM. The lanes that stay get the bits that the scalar VM would give. Nothing changes until the caller commits.

mod arithmetic;
mod captures;
mod column;
mod divergence;
mod run;

pub use captures::Captures;
pub use column::{Column, LANES, Mask, each_lane};

use self::captures::Stamps;
use super::{CallFrame, Site};
use crate::lang::heap::Heap;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Register;
use crate::lang::value::{FunctionId, Ref, Value, WordId};

/// A batch may spend this much fuel for each lane. Longer work gains little, and must reach the safepoints.
const FUEL_PER_LANE: i64 = 2048;
/// The most calls and back edges in one batch, as each costs as much for one lane as for all.
const MAX_TURNS: usize = 256;
const MAX_DEPTH: usize = 8;
const MAX_CAPTURES: usize = 32;

/// A call to a word in some lanes.
pub struct BatchCall<'a> {
    pub word: WordId,
    pub lanes: Mask,
    pub site: Site<'a>,
    /// The positional arguments, and then the options.
    pub operands: &'a [Register],
    pub positional: usize,
    registers: &'a [Box<Column>],
}

impl BatchCall<'_> {
    pub const MAX_OPERANDS: usize = 12;

    /// If it is a uniform number or vector, its array is filled too.
    #[inline(always)]
    pub fn operand(&self, index: usize) -> &Column {
        &self.registers[usize::from(self.operands[index])]
    }
}

/// What a batch runs in. A method that is given lanes gives back those in which it succeeded.
pub trait BatchEnvironment {
    fn heap(&mut self) -> &mut Heap;

    /// The slots of each lane's closure, and the heap that holds them.
    fn closures(&self) -> (&Heap, impl ExactSizeIterator<Item = Ref>);

    fn globals(&self) -> &[Option<Value>];

    /// Whether the code may store in `var`s and start actions.
    fn allows_effects(&self) -> bool;

    fn call(&mut self, call: &BatchCall, out: &mut Column) -> Mask;

    /// What `once` kept at this site.
    fn recall(&mut self, site: Site, lanes: Mask, out: &mut Column) -> Mask;

    /// Precedes the run of an action's function. The operand, if there is one, is the subject.
    fn begin_action(&mut self, call: &BatchCall, function: FunctionId) -> Mask;

    fn end_action(&mut self);
}

/// Scratch memory, which a clone does without.
#[derive(Debug, Default)]
pub struct BatchVm {
    /// The first holds the value of the function. They are boxed, since results are swapped into them.
    #[expect(clippy::vec_box)]
    registers: Vec<Box<Column>>,
    /// For a result, which is then swapped with its register, and for an immediate number.
    spares: Option<[Box<Column>; 2]>,
    stamps: Stamps,
    frames: Vec<CallFrame>,
}

impl Clone for BatchVm {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl BatchVm {
    /// Calls each lane's closure, all of one function, with no arguments. Gives the lanes that returned, and
    /// the fuel that they cost on average, which the caller pays for each lane that it uses.
    pub fn evaluate(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl BatchEnvironment,
        function: FunctionId,
        captures: &mut Captures,
    ) -> (Mask, i64) {
        let (heap, slots) = env.closures();
        let (code, count) = (&loaded.code[function], slots.len());
        let (fuel, budget) = (heap.meter.fuel(), FUEL_PER_LANE * count as i64);
        // Near a limit the scalar VM must run, to give the error its place.
        if fuel < budget || heap.meter.limits.call_depth <= MAX_DEPTH || code.captures.len() > MAX_CAPTURES {
            return (0, 0);
        }
        captures.gather(heap, slots, code.captures.len());
        env.heap().meter.set_fuel(budget);
        let closure = loaded.code.bare_closure(function);
        let lanes = run::run(self, loaded, env, closure, captures, count);
        let meter = &env.heap().meter;
        let left = meter.fuel();
        meter.set_fuel(fuel);
        if left < 0 || captures.are_aliased(&mut self.stamps) {
            return (0, 0);
        }
        (lanes, (budget - left) / count as i64)
    }

    /// The lanes, of some that returned, whose values count as true.
    pub fn true_lanes(&self, lanes: Mask) -> Mask {
        if lanes == 0 { 0 } else { self.registers[0].true_lanes(lanes) }
    }
}
