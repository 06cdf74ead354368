//! The instructions that allocate or change something, but need no call frame. The inner loop calls out to them, so
//! that its own code stays small.

use super::call::{call_leaf, call_value};
use super::{Environment, Site, Vm, WINDOW};
use crate::lang::code::{Capture, Function};
use crate::lang::fault::Result;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Op;
use crate::lang::value::{Closure, FunctionId, Ref, Value, Variable};

/// Returns false if the instruction needs the outer loop.
#[inline(never)]
pub(super) fn run_leaf_op(
    loaded: &LoadedCode,
    env: &mut impl Environment,
    op: &Op,
    slots: Ref,
    registers: &mut [Value; WINDOW],
) -> Result<bool> {
    let from = |first: u8, count: u8| usize::from(first)..usize::from(first) + usize::from(count);
    let (to, value) = match *op {
        Op::Nil { to, count } => {
            registers[from(to, count)].fill(Value::Nil);
            return Ok(true);
        }
        Op::SetGlobal { from, id } => {
            env.heap().changes += 1;
            env.globals()[id.0 as usize] = Some(registers[usize::from(from)]);
            return Ok(true);
        }
        Op::NewCell { at } => {
            (at, Value::Variable(Variable::Cell(env.heap().new_cell(registers[usize::from(at)]))))
        }
        Op::Closure { to, function } => (
            to,
            Value::Function(close_over(env.heap(), &loaded.code[function], function, slots, registers, None)),
        ),
        Op::Map { to, first, count } => (to, env.heap().map(&registers[from(first, count)])?),
        Op::Word { word, first, positional, options, .. } => {
            let (positional, options) =
                registers[from(first, positional + options)].split_at(positional.into());
            (first, call_leaf(loaded, env, word, positional, options)?)
        }
        Op::Call { callee, count } | Op::TailCall { callee, count } => match registers[usize::from(callee)] {
            Value::Function(_) => return Ok(false),
            Value::Word(word) if !loaded.dictionary[word].is_leaf => return Ok(false),
            called => {
                let value =
                    call_value(env, Site::nowhere(loaded), called, &registers[from(callee + 1, count)])?;
                (callee, value.unwrap_or_default())
            }
        },
        _ => return Ok(false),
    };
    registers[usize::from(to)] = value;
    Ok(true)
}

/// Makes a closure from the registers and the slots of the function around it. It takes over `spare`, the slots of a
/// closure that nothing will call again.
#[inline(always)]
fn close_over(
    heap: &mut Heap,
    function: &Function,
    id: FunctionId,
    enclosing: Ref,
    registers: &[Value],
    spare: Option<Ref>,
) -> Closure {
    let captured = |heap: &Heap, index: usize| match function.captures[index] {
        Capture::Register(register) => registers[usize::from(register)],
        Capture::Captured(index) => heap.slots(enclosing)[index as usize],
    };
    let slots = match (function.captures.len(), function.anchor, spare) {
        (count, anchor, Some(slots)) => {
            heap.refill_slots(slots, count, captured, anchor);
            slots
        }
        (0, Some(anchor), None) => anchor,
        (count, anchor, None) => heap.slots_from(count, captured, anchor),
    };
    Closure { function: id, slots }
}

impl Vm {
    /// The closure of the action that the running code is starting. `old` is one that nothing will call again.
    #[inline]
    pub fn close_over(
        &self,
        loaded: &LoadedCode,
        heap: &mut Heap,
        id: FunctionId,
        old: Option<Closure>,
    ) -> Closure {
        let frame = self.frames.last().expect("running code has a frame");
        let spare =
            old.filter(|old| Some(old.slots) != loaded.code[old.function].anchor).map(|old| old.slots);
        close_over(heap, &loaded.code[id], id, frame.closure.slots, &self.stack[frame.base as usize..], spare)
    }
}
