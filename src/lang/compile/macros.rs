//! Macro expansion. Macros run at load, with no world, and with globals of their own: a definition is evaluated
//! for them lazily, if one of them uses it. `quoting.rs` keeps expansions hygienic.

use std::sync::Arc;

use super::Compiler;
use super::quoting::{Keep, Quoting};
use crate::lang::args::{Arg, Args};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::form::Form;
use crate::lang::heap::Heap;
use crate::lang::limits::Limit;
use crate::lang::loaded_code::{GlobalKind, LoadedCode, NameRef, USER};
use crate::lang::op::FastCall;
use crate::lang::value::{Closure, FunctionId, GlobalId, Value, WordId};
use crate::lang::vm::{Environment, Vm, WINDOW, call_leaf};
use crate::lang::word::Word;

/// Each definition that is evaluated for the sake of another takes Rust's stack.
const MAX_LAZY_DEPTH: usize = 64;

/// The bytes that are shown of what one expansion prints.
const MAX_OUTPUT: usize = 4000;

#[derive(Default)]
pub struct MacroVm {
    vm: Vm,
    globals: Vec<Option<Value>>,
    /// What has been printed and not yet reported.
    output: String,
}

struct MacroEnvironment<'a> {
    loaded: &'a LoadedCode,
    heap: &'a mut Heap,
    globals: &'a mut Vec<Option<Value>>,
    output: &'a mut String,
    /// The globals being evaluated.
    needed: Vec<GlobalId>,
}

impl MacroVm {
    pub fn evaluate(
        &mut self,
        loaded: &LoadedCode,
        heap: &mut Heap,
        code: Closure,
        args: &[Value],
    ) -> Result<Value> {
        if self.globals.is_empty() {
            self.globals.extend_from_slice(loaded.standard_values());
            self.vm.reset_fuel(heap.meter.fuel());
        }
        self.globals.resize(loaded.global_count(), None);
        let (globals, output) = (&mut self.globals, &mut self.output);
        let mut environment = MacroEnvironment { loaded, heap, globals, output, needed: Vec::new() };
        self.vm.evaluate(loaded, &mut environment, code, args).copied()
    }

    /// Call when a global is defined again.
    pub fn forget(&mut self, id: GlobalId) {
        if let Some(value) = self.globals.get_mut(id.0 as usize) {
            *value = None;
        }
    }

    pub fn into_values(mut self, loaded: &LoadedCode) -> Arc<[Option<Value>]> {
        self.globals.resize(loaded.global_count(), None);
        self.globals.into()
    }
}

impl MacroEnvironment<'_> {
    fn needs_a_world(word: &Word) -> Fault {
        Fault::new(format!("a macro cannot use `{}`", word.shown_name()))
            .hint("macros run at load, before there is a world: quote the call, so that it runs later")
    }
}

impl Environment for MacroEnvironment<'_> {
    fn heap(&mut self) -> &mut Heap {
        self.heap
    }

    fn globals(&mut self) -> &mut [Option<Value>] {
        self.globals
    }

    fn readable(&self) -> (&Heap, &[Option<Value>]) {
        (self.heap, self.globals)
    }

    fn missing_global(&mut self, id: GlobalId) -> Result<Value> {
        let global = self.loaded.global(id);
        if let Some(code) =
            global.code.filter(|_| !self.needed.contains(&id) && self.needed.len() < MAX_LAZY_DEPTH)
        {
            self.needed.push(id);
            let mut vm = Vm::default();
            vm.reset_fuel(self.heap.meter.fuel());
            self.heap.meter.nested_vms += 1;
            let result = vm.evaluate(self.loaded, self, code, &[]);
            self.heap.meter.nested_vms -= 1;
            self.needed.pop();
            result?;
        }
        self.globals[id.0 as usize].ok_or_else(|| {
            Fault::new(format!("`{}` has no value yet when this macro runs", global.name))
                .hint("define it in a top-level form of its own, above the macro's first use")
        })
    }

    fn call(&mut self, _: WordId, args: &Args) -> Result<Option<Value>> {
        let text =
            args.word.text_in_macro.ok_or_else(|| Self::needs_a_world(args.word))?(self.heap, args.values())?;
        self.output.push_str(&text[..text.floor_char_boundary(MAX_OUTPUT.saturating_sub(self.output.len()))]);
        Ok(Some(Value::Nil))
    }

    fn call_impure(&mut self, _: &dyn std::any::Any, args: &Args) -> Result<Value> {
        Err(Self::needs_a_world(args.word))
    }

    fn fast_call(&mut self, call: &FastCall, registers: &mut [Value; WINDOW]) -> Result<()> {
        let operands = call.operands.map(|operand| registers[usize::from(operand)]);
        let value = call_leaf(self.loaded, self, call.word, &operands[..call.count.into()], &[])?;
        registers[usize::from(call.to)] = value;
        Ok(())
    }

    fn start(&mut self, word: WordId, _: Option<Arg>, _: FunctionId) -> Result<()> {
        Err(Self::needs_a_world(&self.loaded.dictionary[word]))
    }

    /// Nothing is collected during a load, since half-compiled code holds values too.
    fn pause(&mut self, vm: &Vm) -> Result<()> {
        self.heap.meter.poll_interrupt()?;
        self.heap.reserve(vm.bytes())
    }
}

impl Compiler<'_> {
    /// Returns nothing if an error has been reported, here or in the macro's definition.
    pub(super) fn expand(&mut self, id: GlobalId, call: &Form, args: &[Form]) -> Option<Form> {
        let global = self.loaded.global(id);
        let (code, name) = (global.code?, global.name.clone());
        self.expanded.insert(id);
        let mark = self.loaded.new_mark();
        let mut quoting = Quoting::new(Keep::UnitsAndSpans);
        let expansion = (args.iter().map(|arg| quoting.data(self.heap, arg)).collect::<Result<Vec<_>>>())
            .and_then(|args| self.macros.evaluate(self.loaded, self.heap, code, &args))
            .and_then(|value| quoting.form(self.heap, value, call.span, mark, 0));
        // A warning reaches the user even if the load then fails, and in an editor too.
        let output = std::mem::take(&mut self.macros.output);
        if !output.is_empty() {
            let lines = output.lines().collect::<Vec<_>>().join("; ");
            self.report(Diagnostic::warning(call.span, format!("the macro `{name}` printed: {lines}")));
        }
        let mut fault = match expansion {
            Ok(form) => return Some(form),
            Err(fault) => fault,
        };
        if matches!(fault.kind, FaultKind::Limit) && self.heap.meter.fuel() < 0 {
            let overrun = self.heap.meter.limits.passed(Limit::Expansion);
            fault.message.clone_from(&overrun.message);
            fault.hint.clone_from(&overrun.hint);
        }
        // A macro that throws is rejecting its call. Any other error is in its own code.
        let blamed = self.heap.field(fault.thrown(), "at").and_then(|at| quoting.span_of(at));
        let is_own = fault.thrown().is_nil() && !self.loaded.code[code.function].is_stdlib;
        if let Some(inside) = fault.span.replace(blamed.unwrap_or(call.span)).filter(|_| is_own) {
            fault = fault.related(inside, format!("in the macro `{name}`"));
        }
        self.report_fault(fault, call.span);
        None
    }
}

/// Expands a form for as long as it is a call to a macro.
pub fn macroexpand(heap: &mut Heap, loaded: &LoadedCode, mut form: Value) -> Result<Value> {
    // Inside a macro this recurses on Rust's stack, and on a WebAssembly engine's own, which cannot be measured.
    let is_stack_short = crate::lang::limits::remaining_stack().is_some_and(|bytes| bytes < 256 << 10);
    if is_stack_short || heap.meter.nested_vms >= heap.meter.limits.nesting {
        return Err(heap.meter.limits.passed(Limit::Nesting));
    }
    let mut macros = MacroVm::default();
    for _ in 0..heap.meter.limits.nesting {
        let (Value::List(_), Some(Value::Symbol(head))) = (form, heap.nth(form, 0)) else { return Ok(form) };
        let meaning = loaded.find(head.origin.home.unwrap_or(USER), heap.name(head.name));
        let Some(NameRef::Global(id)) = meaning else { return Ok(form) };
        let (GlobalKind::Macro, Some(code)) = (loaded.global(id).kind, loaded.global(id).code) else {
            return Ok(form);
        };
        let operands: Vec<Value> = heap.items(form).into_iter().flatten().skip(1).collect();
        heap.meter.nested_vms += 1;
        let expansion = macros.evaluate(loaded, heap, code, &operands);
        heap.meter.nested_vms -= 1;
        form = expansion.map_err(|mut fault| {
            fault.span = None;
            fault
        })?;
    }
    Err(heap.meter.limits.passed(Limit::Nesting))
}
