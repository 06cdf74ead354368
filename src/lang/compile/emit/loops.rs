//! `recur`: a loop's back edge, and the superinstruction for counted loops.

use super::builder::Loop;
use super::operators::{Arithmetic, Operator, number};
use super::{Codegen, To};
use crate::lang::op::{Op, Register};
use crate::lang::tree::{Expr, ExprKind, VarRef};

impl Codegen<'_> {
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
        (is_stepped && a == counter && limit != counter).then_some(Op::Count {
            counter,
            limit,
            stays,
            step,
            cost: 0,
            target,
        })
    }
}
