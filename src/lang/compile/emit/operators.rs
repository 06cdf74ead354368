//! The calls whose operands can be in any registers: operators, lookups by keyword, and fast calls of leaf words.

use super::calls::MAX_OPERANDS;
use super::{Codegen, To};
use crate::lang::fast_paths;
use crate::lang::fault::ArgSlot;
use crate::lang::op::{Arithmetic, FastCall, MAX_FAST_OPERANDS, Op, Operator, Register};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, WordCall};
use crate::lang::value::{Name, Value, small_count};
use crate::lang::word::Kind;

#[derive(Clone, Copy)]
enum Operands {
    Registers(Register, Register),
    NumberLast(Register, f64),
    NumberFirst(f64, Register),
}

/// The value of a literal number, which an instruction can hold.
pub fn number(expr: &Expr) -> Option<f64> {
    match expr.kind {
        ExprKind::Number(number, _) | ExprKind::Constant(Value::Num(number)) => Some(number),
        _ => None,
    }
}

pub fn argument_spans(arguments: &[Expr]) -> Vec<(ArgSlot, Span)> {
    let spans = arguments.iter().map(|argument| argument.span);
    (0..).map(ArgSlot::Positional).zip(spans).collect()
}

/// The keyword, if a call is written `(:key map)`.
pub fn field_key(callee: &Expr, arguments: &[Expr]) -> Option<Name> {
    match (&callee.kind, arguments) {
        (ExprKind::Constant(Value::Keyword(key)), [_]) if fast_paths::are_on() => Some(*key),
        _ => None,
    }
}

impl Codegen<'_> {
    pub(super) fn operator_of(&self, call: &WordCall) -> Option<Operator> {
        self.loaded.dictionary[call.word].operator.filter(|operator| {
            match (operator, call.positional.len()) {
                (Operator::Apply, _) => true,
                (Operator::Arithmetic(_), 2..=MAX_OPERANDS)
                | (Operator::Compare(_) | Operator::Equal(_) | Operator::Nth, 2)
                | (Operator::Step(_) | Operator::Part(_) | Operator::Not, 1) => fast_paths::are_on(),
                _ => false,
            }
        })
    }

    /// Returns false if the call needs the word itself.
    pub(super) fn operator(&mut self, expr: &Expr, call: &WordCall, to: Register) -> bool {
        let (span, arguments) = (expr.span, &call.positional);
        let op = match self.operator_of(call) {
            None | Some(Operator::Apply) => return false,
            Some(Operator::Arithmetic(arithmetic)) => {
                self.fold(arithmetic, call, to, span);
                return true;
            }
            Some(Operator::Compare(_) | Operator::Equal(_) | Operator::Not) => {
                let failures = self.jump_if(expr, false);
                self.constant(Value::Bool(true), to, span);
                let end = self.current.jump(span);
                self.current.patch_jumps(failures);
                self.constant(Value::Bool(false), to, span);
                self.current.patch_jumps([end]);
                return true;
            }
            Some(Operator::Step(arithmetic)) => {
                instruction(arithmetic, to, Operands::NumberLast(self.first_operand(&arguments[0], to), 1.0))
            }
            Some(Operator::Nth) => {
                let from = self.first_operand(&arguments[0], to);
                match number(&arguments[1]).filter(|index| index.is_sign_positive()).and_then(small_count) {
                    Some(index) => Op::Item { to, from, index },
                    None => Op::Nth { to, from, index: self.operand(&arguments[1]) },
                }
            }
            Some(Operator::Part(index)) => {
                Op::Part { to, from: self.first_operand(&arguments[0], to), index }
            }
        };
        self.current.push_call(op, span, call.word, argument_spans(arguments));
        true
    }

    /// Returns false if the call is not a lookup.
    pub(super) fn field(&mut self, callee: &Expr, arguments: &[Expr], to: Register, span: Span) -> bool {
        let Some(key) = field_key(callee, arguments) else { return false };
        let from = self.first_operand(&arguments[0], to);
        self.current.push(Op::Field { to, from, key }, span);
        true
    }

    /// Returns false if the call needs consecutive registers.
    pub(super) fn fast_call(&mut self, call: &WordCall, to: Register, span: Span) -> bool {
        self.loaded.dictionary[call.word].kind != Kind::Action
            && self.fast_call_with(call, &call.positional, to, span)
    }

    /// The same for the call that ends an action's function, whose `arguments` leave out the subject.
    pub(super) fn fast_call_with(
        &mut self,
        call: &WordCall,
        arguments: &[Expr],
        to: Register,
        span: Span,
    ) -> bool {
        let is_plain = arguments.len() <= MAX_FAST_OPERANDS && call.options.is_empty();
        if !(is_plain && self.loaded.dictionary[call.word].is_leaf && fast_paths::are_on()) {
            return false;
        }
        let mut operands = [0; MAX_FAST_OPERANDS];
        for (index, argument) in arguments.iter().enumerate() {
            operands[index] =
                if index == 0 { self.first_operand(argument, to) } else { self.operand(argument) };
        }
        let op = Op::FastCall(FastCall { word: call.word, to, count: arguments.len() as u8, operands });
        self.current.push_call(op, span, call.word, argument_spans(arguments));
        true
    }

    /// Like `operand`, but works in the register that the result will overwrite.
    fn first_operand(&mut self, expr: &Expr, scratch: Register) -> Register {
        self.own_register(expr).unwrap_or_else(|| {
            self.expr(expr, To::Register(scratch));
            scratch
        })
    }

    /// `(+ a b c)` is `(+ (+ a b) c)`, except that all three are evaluated first, as for any call.
    fn fold(&mut self, arithmetic: Arithmetic, call: &WordCall, to: Register, span: Span) {
        let [first, second, others @ ..] = &call.positional[..] else { return };
        let in_use = self.current.in_use;
        let opening = match number(first) {
            Some(n) => Operands::NumberFirst(n, self.first_operand(second, to)),
            None => {
                let left = self.first_operand(first, to);
                self.operands(left, second)
            }
        };
        let later: Vec<_> =
            others.iter().map(|right| (self.operands(to, right), [span, right.span])).collect();
        for (operands, [left, right]) in [(opening, [first.span, second.span])].into_iter().chain(later) {
            let spans = vec![(ArgSlot::Positional(0), left), (ArgSlot::Positional(1), right)];
            self.current.push_call(instruction(arithmetic, to, operands), span, call.word, spans);
        }
        self.current.in_use = in_use;
    }

    fn operands(&mut self, left: Register, right: &Expr) -> Operands {
        match number(right) {
            Some(n) => Operands::NumberLast(left, n),
            None => Operands::Registers(left, self.operand(right)),
        }
    }
}

fn instruction(arithmetic: Arithmetic, to: Register, operands: Operands) -> Op {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    use Operands::{NumberFirst, NumberLast, Registers};
    match (arithmetic, operands) {
        (Add, Registers(a, b)) => Op::Add { to, a, b },
        (Add, NumberLast(a, n)) => Op::AddN { to, a, n },
        (Add, NumberFirst(n, b)) => Op::NAdd { to, n, b },
        (Subtract, Registers(a, b)) => Op::Sub { to, a, b },
        (Subtract, NumberLast(a, n)) => Op::SubN { to, a, n },
        (Subtract, NumberFirst(n, b)) => Op::NSub { to, n, b },
        (Multiply, Registers(a, b)) => Op::Mul { to, a, b },
        (Multiply, NumberLast(a, n)) => Op::MulN { to, a, n },
        (Multiply, NumberFirst(n, b)) => Op::NMul { to, n, b },
        (Divide, Registers(a, b)) => Op::Div { to, a, b },
        (Divide, NumberLast(a, n)) => Op::DivN { to, a, n },
        (Divide, NumberFirst(n, b)) => Op::NDiv { to, n, b },
    }
}
