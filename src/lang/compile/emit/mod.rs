//! Code generation: from the syntax tree to bytecode, in one pass.
//!
//! Registers are allocated as a stack: an expression's value goes in a register that its parent has just
//! allocated, and its temporaries are freed when it ends.

mod builder;
mod calls;
mod control;
mod operators;

use std::sync::Arc;

use builder::FunctionBuilder;

use crate::lang::code::{Capture, Function, Rest};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::fast_paths;
use crate::lang::heap::Heap;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::{Op, Register};
use crate::lang::source::{Source, Span};
use crate::lang::tree::{Expr, ExprKind, Lambda, Local, LocalId, Tree, VarRef};
use crate::lang::value::{Closure, FunctionId, Value, Variable};

/// The code must not be run if there is an error.
pub fn emit(
    loaded: &mut LoadedCode,
    heap: &mut Heap,
    source: &Arc<Source>,
    tree: &Tree,
    is_stdlib: bool,
) -> (Closure, Option<Diagnostic>) {
    let mut emitter = Codegen {
        loaded,
        heap,
        locals: &tree.locals,
        is_stdlib,
        current: FunctionBuilder::default(),
        enclosing: Vec::new(),
        finished: Vec::new(),
        too_large: None,
    };
    let function = match &tree.root.kind {
        ExprKind::Function(lambda) if tree.is_function => emitter.lambda(lambda, tree.root.span),
        _ => emitter.function(Function::default(), tree.root.span, |this| this.expr(&tree.root, To::Caller)),
    };
    let Codegen { finished, too_large, .. } = emitter;
    let error = too_large.map(|span| {
        Diagnostic::error(span, "this holds more than 250 names and values at once")
            .hint("split it into functions, or keep the values in a vector or a map")
    });
    (Closure { function, slots: loaded.code.install(heap, source, finished) }, error)
}

struct Codegen<'a> {
    loaded: &'a mut LoadedCode,
    heap: &'a mut Heap,
    locals: &'a [Local],
    is_stdlib: bool,
    current: FunctionBuilder,
    enclosing: Vec<FunctionBuilder>,
    finished: Vec<(FunctionId, Function)>,
    too_large: Option<Span>,
}

/// Where an expression's value goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum To {
    Register(Register),
    Caller,
    Nowhere,
}

impl Codegen<'_> {
    fn function(&mut self, header: Function, span: Span, body: impl FnOnce(&mut Self)) -> FunctionId {
        self.enclosing.push(std::mem::take(&mut self.current));
        body(self);
        let builder = std::mem::replace(&mut self.current, self.enclosing.pop().unwrap_or_default());
        if builder.is_too_large() {
            self.too_large.get_or_insert(span);
        }
        let id = self.loaded.code.reserve();
        let locals = if self.is_stdlib { Box::default() } else { builder.named_locals(self.locals) };
        let header = Function { span, is_stdlib: self.is_stdlib, locals, ..header };
        self.finished.push((id, builder.finish(header, &self.loaded.dictionary)));
        id
    }

    fn lambda(&mut self, lambda: &Lambda, span: Span) -> FunctionId {
        let rest = lambda.has_rest.then_some(if lambda.is_macro { Rest::List } else { Rest::Vector });
        let params = lambda.params.len() - usize::from(lambda.has_rest);
        let header = Function { name: lambda.name.clone(), params, rest, ..Function::default() };
        self.function(header, span, |this| {
            this.clause(&lambda.params, lambda.itself, &lambda.body, span);
            for (params, body) in &lambda.overloads {
                this.current.begin_overload(params.len());
                this.clause(params, lambda.itself, body, span);
            }
        })
    }

    fn clause(&mut self, params: &[LocalId], itself: Option<LocalId>, body: &Expr, span: Span) {
        for local in params.iter().chain(&itself) {
            let to = self.current.allocate();
            self.current.bind(*local, to);
            if Some(*local) == itself {
                self.current.push(Op::Itself { to }, span);
            }
        }
        self.expr(body, To::Caller);
        self.current.end_bindings(0);
    }

    fn expr(&mut self, expr: &Expr, to: To) {
        let (in_use, bindings, span) = (self.current.in_use, self.current.bindings_in_scope(), expr.span);
        match (&expr.kind, to) {
            (ExprKind::Block(parts), _) => self.block(parts, span, to),
            (ExprKind::If(arms, otherwise), _) => self.conditional(arms, otherwise, to),
            (ExprKind::And(parts), _) => self.short_circuit(parts, false, span, to),
            (ExprKind::Or(parts), _) => self.short_circuit(parts, true, span, to),
            (ExprKind::Loop(locals, body), _) => {
                self.current.begin_loop(locals, span);
                self.expr(body, to);
                self.current.loops.pop();
            }
            (ExprKind::Recur(values), _) => self.recur(values),
            (ExprKind::Constant(_) | ExprKind::Number(..), To::Nowhere) => {}
            (_, To::Register(to)) => self.value(expr, to),
            (_, To::Nowhere) => drop(self.operand(expr)),
            (_, To::Caller) => {
                let from = self.tail_call(expr).unwrap_or_else(|| self.operand(expr));
                self.current.push(Op::Return { from }, span);
            }
        }
        self.current.in_use = in_use;
        self.current.end_bindings(bindings);
    }

    /// The register in which an expression's value will be: a local's own, or a new one.
    fn operand(&mut self, expr: &Expr) -> Register {
        self.own_register(expr).unwrap_or_else(|| self.fresh(expr))
    }

    fn own_register(&self, expr: &Expr) -> Option<Register> {
        match expr.kind {
            // A variable is copied, since a later operand might set it.
            ExprKind::Get(VarRef::Local(local)) if !self.locals[local.0 as usize].is_variable => {
                self.current.register_of(local)
            }
            _ => None,
        }
    }

    fn fresh(&mut self, expr: &Expr) -> Register {
        let register = self.current.allocate();
        self.expr(expr, To::Register(register));
        register
    }

    fn constant(&mut self, value: Value, to: Register, span: Span) {
        let op = match value {
            Value::Nil => Op::Nil { to, count: 1 },
            Value::Num(n) => Op::Number { to, n },
            _ => Op::Constant { to, index: self.current.constant(value) },
        };
        self.current.push(op, span);
    }

    fn literal(&mut self, value: Value, span: Span, to: To) {
        self.expr(&Expr { kind: ExprKind::Constant(value), span }, to);
    }

    /// The value of a literal, or of a vector of them.
    fn known(&mut self, expr: &Expr) -> Option<Value> {
        let atom = |expr: &Expr| match expr.kind {
            ExprKind::Constant(value) => Some(value),
            ExprKind::Number(value, _) => Some(Value::Num(value)),
            _ => None,
        };
        match &expr.kind {
            ExprKind::Vector(items) => {
                Some(self.heap.vector(&items.iter().map(atom).collect::<Option<Vec<_>>>()?))
            }
            _ => atom(expr),
        }
    }

    fn value(&mut self, expr: &Expr, to: Register) {
        let span = expr.span;
        if let Some(value) = self.known(expr) {
            return self.constant(value, to, span);
        }
        match &expr.kind {
            ExprKind::Get(place) => self.get(*place, to, span),
            ExprKind::Set(place, value) => {
                self.expr(value, To::Register(to));
                self.set(*place, to, span);
            }
            ExprKind::Variable(VarRef::Global(id)) => {
                self.constant(Value::Variable(Variable::Global(*id)), to, span)
            }
            ExprKind::Variable(VarRef::Local(local)) => self.storage(*local, to, span),
            ExprKind::Define(id, value) => {
                self.expr(value, To::Register(to));
                self.set(VarRef::Global(*id), to, span);
                self.constant(Value::Nil, to, span);
            }
            ExprKind::Function(lambda) => {
                let function = self.lambda(lambda, span);
                self.current.push(Op::Closure { to, function }, span);
            }
            ExprKind::Once(value) => {
                let recall = self.current.push(Op::Recall { to, target: 0 }, span);
                self.expr(value, To::Register(to));
                self.current.push(Op::Remember { from: to, recall }, span);
                self.current.patch_jumps([recall]);
            }
            ExprKind::Word(call) if self.operator(expr, call, to) || self.fast_call(call, to, span) => {}
            ExprKind::Call(callee, arguments) if self.field(callee, arguments, to, span) => {}
            _ => self.on_top(to, span, |this, top| this.compound(expr, top)),
        }
    }

    /// Runs `work` with the topmost register, and leaves its value in `to`.
    fn on_top(&mut self, to: Register, span: Span, work: impl FnOnce(&mut Self, Register)) {
        let top = if usize::from(to) + 1 == self.current.in_use { to } else { self.current.allocate() };
        work(self, top);
        if top != to {
            self.current.push(Op::Move { to, from: top }, span);
        }
    }

    fn block(&mut self, parts: &[Expr], span: Span, to: To) {
        for (index, part) in parts.iter().enumerate() {
            match &part.kind {
                ExprKind::Let(local, value) if let Some(register) = self.alias(*local, value, parts) => {
                    self.current.bind(*local, register)
                }
                ExprKind::Let(local, value) => {
                    let at = self.fresh(value);
                    self.current.bind(*local, at);
                    if self.is_in_cell(*local) {
                        self.current.push(Op::NewCell { at }, part.span);
                    }
                }
                _ if index + 1 == parts.len() => return self.expr(part, to),
                _ => self.expr(part, To::Nowhere),
            }
        }
        self.literal(Value::Nil, span, to);
    }

    /// Copy propagation: a local that never changes can share the register of another that it is bound to.
    fn alias(&self, local: LocalId, value: &Expr, block: &[Expr]) -> Option<Register> {
        let is_recurred = matches!(&block.last()?.kind, ExprKind::Loop(locals, _) if locals.contains(&local));
        let changes = is_recurred || self.locals[local.0 as usize].is_variable;
        self.own_register(value).filter(|_| !changes && fast_paths::are_on())
    }

    /// Closures copy what they capture, so a variable that they share needs a cell.
    fn is_in_cell(&self, local: LocalId) -> bool {
        let Local { is_variable, is_shared, .. } = self.locals[local.0 as usize];
        is_variable && is_shared
    }

    /// Copies what a local's register holds: its value, or its cell.
    fn storage(&mut self, local: LocalId, to: Register, span: Span) {
        let op = match self.current.resolve_upvalue(&mut self.enclosing, local) {
            Capture::Register(from) => Op::Move { to, from },
            Capture::Captured(index) => Op::Capture { to, index },
        };
        self.current.push(op, span);
    }

    fn get(&mut self, place: VarRef, to: Register, span: Span) {
        let op = match place {
            VarRef::Global(id) => Op::Global { to, id },
            VarRef::Local(local) if !self.is_in_cell(local) => return self.storage(local, to, span),
            VarRef::Local(local) => match self.current.resolve_upvalue(&mut self.enclosing, local) {
                Capture::Register(cell) => Op::Load { to, cell },
                Capture::Captured(index) => Op::LoadCaptured { to, index },
            },
        };
        self.current.push(op, span);
    }

    fn set(&mut self, place: VarRef, from: Register, span: Span) {
        let op = match place {
            VarRef::Global(id) => Op::SetGlobal { from, id },
            VarRef::Local(local) => match self.current.resolve_upvalue(&mut self.enclosing, local) {
                Capture::Register(cell) if self.is_in_cell(local) => Op::Store { cell, from },
                Capture::Register(to) => Op::Move { to, from },
                Capture::Captured(index) => Op::StoreCaptured { index, from },
            },
        };
        self.current.push(op, span);
    }
}
