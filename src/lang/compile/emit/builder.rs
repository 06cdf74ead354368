//! One function while it is being emitted: its instructions, constants, registers and upvalues.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::lang::code::{CallSite, Capture, Function, NamedLocal};
use crate::lang::fast_paths;
use crate::lang::fault::ArgSlot;
use crate::lang::op::{Address, Op, Register};
use crate::lang::source::Span;
use crate::lang::tree::{Local, LocalId};
use crate::lang::value::{Value, WordId};
use crate::lang::word::Dictionary;

const MAX_REGISTERS: usize = 250;

#[derive(Default)]
pub struct FunctionBuilder {
    ops: Vec<Op>,
    spans: Vec<Span>,
    heights: Vec<u8>,
    overloads: Vec<(usize, Address)>,
    sites: Vec<CallSite>,
    constants: Vec<Value>,
    captures: Vec<Capture>,
    /// Where each local is, be it this function's or a captured one.
    locals: FxHashMap<LocalId, Capture>,
    /// Each binding of a local, with its register and the instructions in its scope.
    bindings: Vec<(LocalId, Register, Range<Address>)>,
    /// The indices of those whose scopes have yet to end.
    open_bindings: Vec<usize>,
    pub loops: Vec<Loop>,
    /// The height of the register stack. Lowering it frees the registers above.
    pub in_use: usize,
    max_in_use: usize,
    /// The address that jumps were last patched to.
    last_target: Address,
}

#[derive(Clone)]
pub struct Loop {
    pub start: Address,
    pub registers: Vec<Register>,
    pub span: Span,
}

impl FunctionBuilder {
    pub fn finish(self, header: Function, dictionary: &Dictionary) -> Function {
        let is_invariant = matches!(&*self.ops, [arguments @ .., _, Op::Return { .. }] if arguments.iter().all(|op| op.is_invariant(dictionary)));
        Function {
            is_invariant,
            is_batchable: fast_paths::are_on() && self.ops.iter().all(|op| op.is_batchable(dictionary)),
            ops: self.ops.into(),
            constants: self.constants.into(),
            captures: self.captures.into(),
            spans: self.spans.into(),
            heights: self.heights.into(),
            overloads: self.overloads.into(),
            sites: self.sites.into(),
            ..header
        }
    }

    pub fn push(&mut self, op: Op, span: Span) -> Address {
        self.ops.push(op);
        self.spans.push(span);
        self.heights.push(self.in_use.min(MAX_REGISTERS) as u8);
        self.ops.len() as Address - 1
    }

    pub fn next_address(&self) -> Address {
        self.ops.len() as Address
    }

    pub fn op_at(&self, address: Address) -> Option<Op> {
        self.ops.get(address as usize).copied()
    }

    /// Pushes an instruction that calls or inlines a word, with the spans of its arguments.
    pub fn push_call(
        &mut self,
        op: Op,
        span: Span,
        word: WordId,
        arguments: Vec<(ArgSlot, Span)>,
    ) -> Address {
        let address = self.push(op, span);
        self.sites.push(CallSite { address, word, arguments: arguments.into() });
        address
    }

    /// A forward jump, whose target [`Self::patch_jumps`] will set.
    pub fn jump(&mut self, span: Span) -> Address {
        self.push(Op::Jump { target: 0 }, span)
    }

    /// Backpatches jumps to the next instruction.
    pub fn patch_jumps(&mut self, jumps: impl IntoIterator<Item = Address>) {
        let here = self.next_address();
        for jump in jumps {
            if let Op::Jump { target }
            | Op::Test { target, .. }
            | Op::Compare { target, .. }
            | Op::CompareN { target, .. }
            | Op::Equal { target, .. }
            | Op::EqualK { target, .. }
            | Op::Recall { target, .. } = &mut self.ops[jump as usize]
            {
                (*target, self.last_target) = (here, here);
            }
        }
    }

    /// Peephole: retargets the last instruction to `new`, if it can be and is the only source of `old`.
    pub fn redirect(&mut self, old: Register, new: Register) -> bool {
        let is_only_source = fast_paths::are_on() && self.last_target as usize != self.ops.len();
        let result = self.ops.last_mut().and_then(Op::result);
        result.filter(|to| is_only_source && **to == old).map(|to| *to = new).is_some()
    }

    pub fn constant(&mut self, value: Value) -> u32 {
        self.constants.push(value);
        self.constants.len() as u32 - 1
    }

    /// When registers run out this gives nonsense, and the function is refused at its end.
    pub fn allocate(&mut self) -> Register {
        self.in_use += 1;
        self.max_in_use = self.max_in_use.max(self.in_use);
        (self.in_use - 1).min(MAX_REGISTERS) as Register
    }

    pub fn is_too_large(&self) -> bool {
        self.max_in_use > MAX_REGISTERS
    }

    pub fn bind(&mut self, local: LocalId, register: Register) {
        self.locals.insert(local, Capture::Register(register));
        self.open_bindings.push(self.bindings.len());
        self.bindings.push((local, register, self.next_address()..Address::MAX));
    }

    pub fn bindings_in_scope(&self) -> usize {
        self.open_bindings.len()
    }

    /// Ends the scopes of all bindings but the first `count`.
    pub fn end_bindings(&mut self, count: usize) {
        let end = self.next_address();
        for index in self.open_bindings.drain(count..) {
            self.bindings[index].2.end = end;
        }
    }

    /// The function's debug information, given the locals of its tree.
    pub fn named_locals(&self, all: &[Local]) -> Box<[NamedLocal]> {
        let is_captured = |(_, place): &(&LocalId, &Capture)| matches!(place, Capture::Captured(_));
        let mut captured: Vec<_> = self.locals.iter().filter(is_captured).collect();
        captured.sort_unstable_by_key(|(local, _)| local.0);
        let captured = captured.into_iter().map(|(local, place)| (*local, *place, 0..Address::MAX));
        let own =
            self.bindings.iter().map(|(local, at, scope)| (*local, Capture::Register(*at), scope.clone()));
        let named = |(local, place, scope): (LocalId, _, _)| {
            Some(NamedLocal { name: all[local.0 as usize].shown_name.clone()?, place, scope })
        };
        captured.chain(own).filter_map(named).collect()
    }

    pub fn register_of(&self, local: LocalId) -> Option<Register> {
        match self.locals.get(&local) {
            Some(Capture::Register(register)) => Some(*register),
            _ => None,
        }
    }

    /// Where a local is, after capturing it from the enclosing functions if it is theirs.
    pub fn resolve_upvalue(&mut self, enclosing: &mut [FunctionBuilder], local: LocalId) -> Capture {
        if let Some(place) = self.locals.get(&local) {
            return *place;
        }
        // Only a tree with errors in it, which never runs, can use a local that nothing binds.
        let Some((parent, enclosing)) = enclosing.split_last_mut() else { return Capture::Register(0) };
        self.captures.push(parent.resolve_upvalue(enclosing, local));
        *self.locals.entry(local).or_insert(Capture::Captured(self.captures.len() as u32 - 1))
    }

    /// The code that follows is for calls with this many arguments.
    pub fn begin_overload(&mut self, params: usize) {
        self.overloads.push((params, self.next_address()));
        self.in_use = 0;
    }

    pub fn begin_loop(&mut self, locals: &[LocalId], span: Span) {
        let registers = locals.iter().filter_map(|local| self.register_of(*local)).collect();
        self.loops.push(Loop { start: self.next_address(), registers, span });
    }
}
