//! Conditionals, as jumping code: a test becomes branches, without ever making `true` or `false`.

use super::operators::{Operator, argument_spans, number};
use super::{Codegen, To};
use crate::lang::op::{Address, Op};
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind};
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
        let mut stops = Vec::new();
        for part in others {
            self.expr(part, To::Register(value));
            stops.push(self.current.push(Op::Test { value, when: stops_at, target: 0 }, part.span));
        }
        self.expr(last, to);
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

    fn comparison(&mut self, test: &Expr, when: bool) -> Option<Address> {
        let ExprKind::Word(call) = &test.kind else { return None };
        let (orders, when) = match self.operator_of(call)? {
            Operator::Compare(orders) => (Some(if when { orders } else { orders.complement() }), when),
            Operator::Equal(is_equal) => (None, when == is_equal),
            _ => return None,
        };
        let (a, right, target) = (self.operand(&call.positional[0]), &call.positional[1], 0);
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
}
