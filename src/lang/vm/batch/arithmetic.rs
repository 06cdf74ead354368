//! Arithmetic and comparison on whole columns. The loops run over all lanes, since that is quicker than to skip some.

use super::column::{Column, LANES, Mask};
use crate::lang::op::{Arithmetic, Orderings};
use crate::lang::value::Value;

/// Gives the lanes whose types are those of the first.
pub fn combine(
    operation: Arithmetic,
    [a, b]: [&Column; 2],
    out: &mut Column,
    lanes: Mask,
    count: usize,
) -> Mask {
    use Arithmetic::{Add, Divide, Multiply, Subtract};
    let first = lanes & lanes.wrapping_neg();
    let (a_is_number, b_is_number) = (a.number_lanes() & first != 0, b.number_lanes() & first != 0);
    let of_type =
        |column: &Column, is_number| if is_number { column.number_lanes() } else { column.vector_lanes() };
    let lanes = lanes & of_type(a, a_is_number) & of_type(b, b_is_number);
    let is_uniform = a.uniform().is_some() && b.uniform().is_some();
    let count = if is_uniform { 1 } else { count };
    let operands = Operands { a, b, a_is_number, b_is_number, count };
    match operation {
        Add | Subtract if a_is_number != b_is_number => return 0,
        Divide if a_is_number && !b_is_number => return 0,
        Add => operands.apply(out, |a, b| a + b),
        Subtract => operands.apply(out, |a, b| a - b),
        Multiply => operands.apply(out, |a, b| a * b),
        Divide => operands.apply(out, |a, b| a / b),
    }
    match (a_is_number && b_is_number, is_uniform) {
        (true, true) => out.fill(Value::Num(out.numbers[0])),
        (true, false) => out.set_types(lanes, 0),
        (false, true) => out.fill(Value::Vec3(out.vectors[0].into())),
        (false, false) => out.set_types(0, lanes),
    }
    lanes
}

struct Operands<'c> {
    a: &'c Column,
    b: &'c Column,
    a_is_number: bool,
    b_is_number: bool,
    count: usize,
}

impl Operands<'_> {
    #[inline(always)]
    fn apply(&self, out: &mut Column, op: impl Fn(f64, f64) -> f64 + Copy) {
        let (Self { a, b, .. }, count) = (self, self.count.min(LANES));
        let vectors = &mut out.vectors[..count];
        match (self.a_is_number, self.b_is_number) {
            (true, true) => zip(&mut out.numbers[..count], &a.numbers, &b.numbers, op),
            (false, false) => {
                zip(vectors.as_flattened_mut(), a.vectors.as_flattened(), b.vectors.as_flattened(), op)
            }
            (false, true) => scale(vectors, a, b, op),
            (true, false) => scale(vectors, b, a, |part, number| op(number, part)),
        }
    }
}

#[inline(always)]
fn zip(out: &mut [f64], a: &[f64], b: &[f64], op: impl Fn(f64, f64) -> f64) {
    out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = op(*a, *b));
}

/// Combines each part of a vector with a number.
#[inline(always)]
fn scale(out: &mut [[f64; 3]], vectors: &Column, numbers: &Column, op: impl Fn(f64, f64) -> f64) {
    if let Some(Value::Num(number)) = numbers.uniform() {
        let parts = out.as_flattened_mut().iter_mut().zip(vectors.vectors.as_flattened());
        return parts.for_each(|(out, part)| *out = op(*part, number));
    }
    for ((out, [x, y, z]), number) in out.iter_mut().zip(&vectors.vectors).zip(&numbers.numbers) {
        *out = [op(*x, *number), op(*y, *number), op(*z, *number)];
    }
}

/// One part of each vector.
pub fn part(from: &Column, index: usize, out: &mut Column, lanes: Mask, count: usize) -> Mask {
    let lanes = lanes & from.vector_lanes();
    if let Some(Value::Vec3(vector)) = from.uniform() {
        out.fill(Value::Num(vector[index]));
        return lanes;
    }
    let index = index.min(2);
    out.numbers[..count].iter_mut().zip(&from.vectors).for_each(|(out, vector)| *out = vector[index]);
    out.set_types(lanes, 0);
    lanes
}

/// Vectors from their parts.
pub fn vectors([x, y, z]: [&Column; 3], out: &mut Column, lanes: Mask, count: usize) -> Mask {
    let lanes = lanes & x.number_lanes() & y.number_lanes() & z.number_lanes();
    let vector = |lane: usize| [x.numbers[lane], y.numbers[lane], z.numbers[lane]];
    if [x, y, z].iter().all(|part| part.uniform().is_some()) {
        out.fill(Value::Vec3(vector(0).into()));
    } else {
        out.vectors[..count].iter_mut().enumerate().for_each(|(lane, out)| *out = vector(lane));
        out.set_types(0, lanes);
    }
    lanes
}

/// The lanes in which a comparison of numbers holds.
pub fn compare(orders: Orderings, [a, b]: [&Column; 2], count: usize) -> Mask {
    let pairs = a.numbers[..count].iter().zip(&b.numbers[..count]).rev();
    let lanes_where = |holds: fn(f64, f64) -> bool| {
        pairs.clone().fold(0, |mask, (a, b)| 2 * mask + Mask::from(holds(*a, *b)))
    };
    let flip = if orders.is_negated() { Mask::MAX } else { 0 };
    flip ^ match if orders.is_negated() { orders.complement() } else { orders } {
        Orderings::LESS => lanes_where(|a, b| a < b),
        Orderings::AT_MOST => lanes_where(|a, b| a <= b),
        Orderings::GREATER => lanes_where(|a, b| a > b),
        _ => lanes_where(|a, b| a >= b),
    }
}
