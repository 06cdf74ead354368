//! Control flow. Conditionals are jumping code: a test becomes branches, without ever making `true` or `false`.
//! `recur` is a loop's back edge, with a superinstruction for counted loops.

use super::builder::Loop;
use super::operators::{argument_spans, number};
use super::{Codegen, To};
use crate::lang::fast_paths;
use crate::lang::op::{Address, Arithmetic, Op, Operator, Orderings, Register};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, VarRef, WordCall};
use crate::lang::value::Value;

impl Codegen<'_> {
    pub(super) fn conditional(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, to: To) {
        let mut ends = Vec::new();
        for (test, result) in arms {
            let skips = self.jump_if(test, false);
            self.expr(result, to);
            if to != To::Caller {
                ends.push(self.current.jump(result.span));
            }
            self.current.patch_jumps(skips);
        }
        self.expr(otherwise, to);
        self.current.patch_jumps(ends);
    }

    /// `and` or `or`: returns the first value whose truth is `stops_at`, or else the last.
    pub(super) fn short_circuit(&mut self, parts: &[Expr], stops_at: bool, span: Span, to: To) {
        let Some((last, others)) = parts.split_last() else {
            return self.literal(if stops_at { Value::Nil } else { Value::Bool(true) }, span, to);
        };
        let value = if let To::Register(register) = to { register } else { self.current.allocate() };
        let (mut stops, mut decided) = (Vec::new(), Vec::new());
        for part in others {
            if self.is_comparison(part) {
                decided.extend(self.jump_if(part, stops_at));
                continue;
            }
            self.expr(part, To::Register(value));
            stops.push(self.current.push(Op::Test { value, when: stops_at, target: 0 }, part.span));
        }
        self.expr(last, to);
        if !decided.is_empty() {
            stops.extend((to != To::Caller).then(|| self.current.jump(span)));
            self.current.patch_jumps(decided);
            self.constant(Value::Bool(stops_at), value, span);
        }
        self.current.patch_jumps(stops);
        if to == To::Caller {
            self.current.push(Op::Return { from: value }, span);
        }
    }

    /// Returns the jumps that are taken if the test's truth is `when`.
    pub(super) fn jump_if(&mut self, test: &Expr, when: bool) -> Vec<Address> {
        let in_use = self.current.in_use;
        let jumps = match &test.kind {
            ExprKind::And(parts) => self.jump_if_combined(parts, false, when, test.span),
            ExprKind::Or(parts) => self.jump_if_combined(parts, true, when, test.span),
            ExprKind::Word(call) if self.operator_of(call) == Some(Operator::Not) => {
                self.jump_if(&call.positional[0], !when)
            }
            ExprKind::Word(call) if let Some(orders) = self.range_test(call) => {
                self.jump_if_in_range(call, orders, when, test.span)
            }
            _ => vec![self.comparison(test, when).unwrap_or_else(|| {
                let value = self.operand(test);
                self.current.push(Op::Test { value, when, target: 0 }, test.span)
            })],
        };
        self.current.in_use = in_use;
        jumps
    }

    fn jump_if_combined(&mut self, parts: &[Expr], stops_at: bool, when: bool, span: Span) -> Vec<Address> {
        let stops: Vec<Address> = parts.iter().flat_map(|part| self.jump_if(part, stops_at)).collect();
        if when == stops_at {
            return stops;
        }
        let through = self.current.jump(span);
        self.current.patch_jumps(stops);
        vec![through]
    }

    /// The comparison of a call such as `(< 0 x n)`, which starts with a literal number.
    fn range_test(&self, call: &WordCall) -> Option<Orderings> {
        match (self.loaded.dictionary[call.word].operator?, &call.positional[..]) {
            (Operator::Compare(orders), [low, _, _]) if fast_paths::are_on() => number(low).map(|_| orders),
            _ => None,
        }
    }

    /// The last two operands are compared first, since both must be numbers whatever the result.
    fn jump_if_in_range(
        &mut self,
        call: &WordCall,
        orders: Orderings,
        when: bool,
        span: Span,
    ) -> Vec<Address> {
        let registers: Vec<Register> = call.positional.iter().map(|operand| self.operand(operand)).collect();
        let [first, second] =
            [(1, orders.complement()), (0, if when { orders } else { orders.complement() })].map(
                |(at, orders)| {
                    let op = Op::Compare { a: registers[at], b: registers[at + 1], orders, target: 0 };
                    self.current.push_call(op, span, call.word, argument_spans(&call.positional[at..at + 2]))
                },
            );
        if !when {
            return vec![first, second];
        }
        self.current.patch_jumps([first]);
        vec![second]
    }

    /// Whether its value is that of a jump: `true` or `false`.
    fn is_comparison(&self, test: &Expr) -> bool {
        let ExprKind::Word(call) = &test.kind else { return false };
        let operator = self.operator_of(call);
        matches!(operator, Some(Operator::Compare(_) | Operator::Equal(_) | Operator::Not))
            || self.range_test(call).is_some()
    }

    fn comparison(&mut self, test: &Expr, when: bool) -> Option<Address> {
        let ExprKind::Word(call) = &test.kind else { return None };
        let (orders, when) = match self.operator_of(call)? {
            Operator::Compare(orders) => (Some(if when { orders } else { orders.complement() }), when),
            Operator::Equal(is_equal) => (None, when == is_equal),
            _ => return None,
        };
        // An instruction can hold only its second operand, and equality is the same either way round.
        let is_swapped = orders.is_none() && number(&call.positional[0]).is_some();
        let [left, right] = [is_swapped, !is_swapped].map(|index| &call.positional[usize::from(index)]);
        let (a, target) = (self.operand(left), 0);
        let op = match orders {
            Some(orders) if let Some(n) = number(right) => Op::CompareN { a, n, orders, target },
            Some(orders) => Op::Compare { a, b: self.operand(right), orders, target },
            None if let Some(value) = self.known(right) => {
                Op::EqualK { a, k: self.current.constant(value), when, target }
            }
            None => Op::Equal { a, b: self.operand(right), when, target },
        };
        Some(self.current.push_call(op, test.span, call.word, argument_spans(&call.positional)))
    }

    pub(super) fn recur(&mut self, values: &[Expr]) {
        let Some(target) = self.current.loops.last().cloned() else { return };
        let (mut moves, mut count) = (Vec::new(), None);
        for (value, &to) in values.iter().zip(&target.registers) {
            match self.count(&target, to, value) {
                // The loop's test has found the counter a number, so stepping it cannot fail, and can wait.
                Some(op) => count = Some((op, value, to)),
                None if self.is_held_in(value, to) => {}
                None => moves.push((to, self.fresh(value))),
            }
        }
        // No other value needs the old one after the last is worked out, so it can go straight to its place.
        moves.pop_if(|(to, from)| self.current.redirect(*from, *to));
        for (to, from) in moves {
            self.current.push(Op::Move { to, from }, target.span);
        }
        if let Some((mut op, value, counter)) = count {
            if let Op::Count { cost, .. } = &mut op {
                *cost = self.current.next_address() + 1 - target.start;
            }
            self.current.push(op, target.span);
            self.expr(value, To::Register(counter));
        }
        self.current.push(Op::Loop { target: target.start }, target.span);
    }

    fn is_held_in(&self, value: &Expr, register: Register) -> bool {
        matches!(value.kind, ExprKind::Get(VarRef::Local(local)) if self.current.register_of(local) == Some(register))
    }

    /// An [`Op::Count`], if the loop starts by comparing `counter`, and `value` adds a plain number to it.
    fn count(&self, target: &Loop, counter: Register, value: &Expr) -> Option<Op> {
        let Op::Compare { a, b: limit, orders, target: taken } = self.current.op_at(target.start)? else {
            return None;
        };
        // The test's jump has a target by now if this is in the branch that it leads to.
        let (stays, target) =
            if taken == 0 { (orders.complement(), target.start + 1) } else { (orders, taken) };
        let ExprKind::Word(call) = &value.kind else { return None };
        let (arithmetic, size) = match (self.operator_of(call)?, &call.positional[..]) {
            (Operator::Step(arithmetic), _) => (arithmetic, 1.0),
            (Operator::Arithmetic(arithmetic), [_, size]) => (arithmetic, number(size)?),
            _ => return None,
        };
        let step = match arithmetic {
            Arithmetic::Add => size as f32,
            Arithmetic::Subtract => -size as f32,
            Arithmetic::Multiply | Arithmetic::Divide => return None,
        };
        let is_stepped =
            self.own_register(&call.positional[0]) == Some(counter) && f64::from(step.abs()) == size.abs();
        let op = Op::Count { counter, limit, stays, step, cost: 0, target };
        (is_stepped && a == counter && limit != counter).then_some(op)
    }
}
