//! Calls, collection literals and scopes, whose operands go in consecutive registers at the top of the frame.

use super::operators::{argument_spans, field_key};
use super::{Codegen, To};
use crate::lang::code::Function;
use crate::lang::fast_paths;
use crate::lang::fault::ArgSlot;
use crate::lang::op::{Op, Operator, Register};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, WordCall};
use crate::lang::value::Value;
use crate::lang::word::Kind;

/// More parts than this are gathered in chunks, so that a long literal needs few registers.
pub const MAX_OPERANDS: usize = 32;

impl Codegen<'_> {
    /// Returns the register that holds the value, should the callee return to this function after all.
    pub(super) fn tail_call(&mut self, expr: &Expr) -> Option<Register> {
        let (callee, arguments, spreads) = self.as_call(expr)?;
        if !spreads && field_key(callee, arguments).is_some() {
            return None;
        }
        let top = self.current.allocate();
        self.call(callee, arguments, spreads, true, top, expr.span);
        Some(top)
    }

    /// The callee, the arguments, and whether the last is spread.
    fn as_call<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, &'e [Expr], bool)> {
        match &expr.kind {
            ExprKind::Call(callee, arguments) => Some((callee, arguments, false)),
            ExprKind::Word(call) if self.operator_of(call) == Some(Operator::Apply) => {
                call.positional.split_first().map(|(callee, arguments)| (callee, arguments, true))
            }
            _ => None,
        }
    }

    pub(super) fn compound(&mut self, expr: &Expr, top: Register) {
        let span = expr.span;
        if let Some((callee, arguments, spreads)) = self.as_call(expr) {
            return self.call(callee, arguments, spreads, false, top, span);
        }
        match &expr.kind {
            ExprKind::Word(call) if self.loaded.dictionary[call.word].kind == Kind::Action => {
                self.action(call, top, span);
            }
            ExprKind::Word(call) => self.word(call, &call.positional, top, span),
            ExprKind::Vector(items) => self.vector(items, top, span),
            ExprKind::Map(items) if items.len() <= MAX_OPERANDS => {
                let count = self.consecutive(items, top);
                self.current.push(Op::Map { to: top, first: top, count }, span);
            }
            ExprKind::Map(items) => {
                self.vector(items, top, span);
                self.primitive("quasi-map", top, 1, span);
            }
            ExprKind::Catch(body, caught, handler) => {
                self.current.push(Op::Catch { at: top }, span);
                let failure = self.current.jump(span);
                self.scope_body(body, top, span);
                let end = self.current.jump(span);
                self.current.patch_jumps([failure]);
                self.current.bind(*caught, top);
                let from = self.fresh(handler);
                self.current.push(Op::Move { to: top, from }, span);
                self.current.patch_jumps([end]);
            }
            ExprKind::Finally(body, cleanup) => {
                self.expr(cleanup, To::Register(top));
                self.current.push(Op::Finally { at: top }, span);
                self.scope(body, top, span);
            }
            // A `Let` outside a block binds nothing, and `expr` and `value` see to the rest.
            _ => self.constant(Value::Nil, top, span),
        }
    }

    /// Puts values in the registers from `first` on, which must be the topmost.
    fn consecutive(&mut self, values: &[Expr], first: Register) -> u8 {
        self.current.in_use = first.into();
        for value in values {
            self.fresh(value);
        }
        values.len() as u8
    }

    fn primitive(&mut self, name: &str, first: Register, positional: u8, span: Span) {
        let word = self.loaded.dictionary.find(name).expect("the compiler's own words are declared");
        self.current.push(Op::Word { word, first, positional, options: 0, is_leaf: false }, span);
    }

    fn vector(&mut self, items: &[Expr], top: Register, span: Span) {
        if items.len() <= MAX_OPERANDS {
            let count = self.consecutive(items, top);
            self.current.push(Op::Vector { to: top, first: top, count }, span);
        } else {
            self.current.in_use = top.into();
            let pieces = items.chunks(items.len().div_ceil(MAX_OPERANDS).max(MAX_OPERANDS));
            let count = pieces.len() as u8;
            for piece in pieces {
                let register = self.current.allocate();
                self.vector(piece, register, span);
            }
            self.primitive("quasi-vector", top, count, span);
        }
        self.current.in_use = usize::from(top) + 1;
    }

    fn call(
        &mut self,
        function: &Expr,
        arguments: &[Expr],
        spreads: bool,
        is_tail: bool,
        callee: Register,
        span: Span,
    ) {
        self.expr(function, To::Register(callee));
        let first = self.current.allocate();
        let op = if arguments.len() > MAX_OPERANDS && !spreads {
            self.vector(arguments, first, span);
            Op::Apply { callee, count: 1, is_tail }
        } else {
            match (self.consecutive(arguments, first), spreads, is_tail) {
                (count, true, _) => Op::Apply { callee, count, is_tail },
                (count, false, true) => Op::TailCall { callee, count },
                (count, false, false) => Op::Call { callee, count },
            }
        };
        self.current.push(op, span);
    }

    fn word(&mut self, call: &WordCall, arguments: &[Expr], first: Register, span: Span) {
        if arguments.len() > MAX_OPERANDS && call.options.is_empty() {
            let callee = Expr { kind: ExprKind::Constant(Value::Word(call.word)), span };
            return self.call(&callee, arguments, false, false, first, span);
        }
        let (positional, mut spans) = (self.consecutive(arguments, first), argument_spans(arguments));

        // Options lie in the order declared, but are evaluated in the order written.
        let options = call.options.iter().map(|(index, _)| index + 1).max().unwrap_or(0);
        let registers: Vec<Register> = (0..options).map(|_| self.current.allocate()).collect();
        if options > call.options.len() {
            self.current.push(Op::Nil { to: registers[0], count: options as u8 }, span);
        }
        for (index, value) in &call.options {
            self.expr(value, To::Register(registers[*index]));
            spans.push((ArgSlot::Option(*index), value.span));
        }
        let is_leaf = self.loaded.dictionary[call.word].is_leaf && fast_paths::are_on();
        let op = Op::Word { word: call.word, first, positional, options: options as u8, is_leaf };
        self.current.push_call(op, span, call.word, spans);
        if let Some(body) = &call.body {
            self.scope(body, first, span);
        }
    }

    /// What follows the instruction that opens a scope.
    fn scope(&mut self, body: &Expr, at: Register, span: Span) {
        let end = self.current.jump(span);
        self.scope_body(body, at, span);
        self.current.patch_jumps([end]);
    }

    fn scope_body(&mut self, body: &Expr, at: Register, span: Span) {
        self.current.in_use = usize::from(at) + 1;
        self.expr(body, To::Register(at));
        self.current.push(Op::Leave { at }, span);
    }

    fn action(&mut self, call: &WordCall, first: Register, span: Span) {
        let has_subject =
            self.loaded.dictionary[call.word].subject_given(call.positional.len()) == Some(true);
        let (subject, arguments) = call.positional.split_at(usize::from(has_subject));
        self.consecutive(subject, first);
        let function = self.function(Function::default(), span, |this| {
            let from = this.current.allocate();
            if !this.fast_call_with(call, arguments, from, span) {
                this.word(call, arguments, from, span);
            }
            this.current.push(Op::Return { from }, span);
        });
        self.current.in_use = usize::from(first) + 1;
        let op = Op::Start { word: call.word, at: first, has_subject, function };
        self.current.push_call(op, span, call.word, argument_spans(subject));
    }
}
