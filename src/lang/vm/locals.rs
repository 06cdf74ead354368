//! Reading the locals of suspended code by name, from the compiler's debug information.

use std::sync::Arc;

use super::{CallFrame, Fiber};
use crate::lang::code::Capture;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::Address;
use crate::lang::source::Span;
use crate::lang::value::{Closure, Value, Variable};

/// Names with their values, in the order bound. A later one shadows an earlier one of its name.
pub type Locals = Vec<(Arc<str>, Value)>;

impl Fiber {
    /// For each call in progress, outermost first: the form that it has reached, and the locals in scope there.
    pub fn locals(&self, loaded: &LoadedCode, heap: &Heap) -> Vec<(Span, Locals)> {
        let of_frame = |&CallFrame { closure, pc, base }: &CallFrame| {
            let (address, registers) = (pc.checked_sub(1)?, self.registers.get(base as usize..)?);
            let span = *loaded.code[closure.function].spans.get(address as usize)?;
            Some((span, locals_at(loaded, heap, closure, address, registers)))
        };
        self.frames.iter().filter_map(of_frame).collect()
    }
}

/// The form of a function that is not running, and the locals from outside that it uses.
pub fn captured_locals(loaded: &LoadedCode, heap: &Heap, closure: Closure) -> (Span, Locals) {
    (loaded.code[closure.function].span, locals_at(loaded, heap, closure, 0, &[]))
}

fn locals_at(loaded: &LoadedCode, heap: &Heap, closure: Closure, at: Address, registers: &[Value]) -> Locals {
    let in_scope = loaded.code[closure.function].locals.iter().filter(|local| local.scope.contains(&at));
    let read = |place| {
        let stored = match place {
            Capture::Register(register) => registers.get(usize::from(register))?,
            Capture::Captured(index) => heap.slots(closure.slots).get(index as usize)?,
        };
        Some(if let Value::Variable(Variable::Cell(cell)) = *stored { *heap.cell(cell) } else { *stored })
    };
    in_scope.filter_map(|local| Some((local.name.clone(), read(local.place)?))).collect()
}
