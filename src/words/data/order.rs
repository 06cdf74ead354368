//! The natural order of values, for `sort` and `sort-by`.

use std::cmp::Ordering;

use crate::words::prelude::*;

words! { sort_by_keys }

/// The items, in the natural order of their keys. Items with equal keys keep their order.
/// > (sort [2 1]) ;=> [1 2]
#[word(hidden, check = Accesses(Access::Selection))]
fn sort_by_keys(heap: &mut Heap, keys: Arg, items: Arg) -> Result<Vec<Value>> {
    let (keys, items) = (super::items(heap, keys)?, super::items(heap, items)?);
    let count = keys.len().min(items.len());
    heap.meter.charge(4 * count * count.max(1).ilog2() as usize)?;
    let order = merge_sort(count, |a, b| Ok(compare(heap, &keys[a], &keys[b], 0)?.is_lt()))?;
    Ok(order.into_iter().map(|index| items[index]).collect())
}

/// The indices below `count`, in order. The standard sorts cannot stop at a comparison that fails.
fn merge_sort(count: usize, is_before: impl Fn(usize, usize) -> Result<bool>) -> Result<Vec<usize>> {
    let (mut order, mut merged): (Vec<usize>, _) = ((0..count).collect(), Vec::with_capacity(count));
    let mut run = 1;
    while run < count {
        for pair in order.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                let side = if is_before(*b, *a)? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        run *= 2;
    }
    Ok(order)
}

/// `nil` comes first, NaN after every number, and a shorter sequence before a longer one.
fn compare(heap: &Heap, a: &Value, b: &Value, depth: usize) -> Result<Ordering> {
    if let (Some(a), Some(b)) = (a.number(), b.number()) {
        return Ok(a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())));
    }
    let (Some(mut a), Some(mut b)) = (heap.items(*a), heap.items(*b)) else {
        return compare_atoms(heap, *a, *b);
    };
    let depth = heap.descend(depth)?;
    let mut order = a.len().cmp(&b.len());
    while let (Ordering::Equal, Some(a), Some(b)) = (order, a.next(), b.next()) {
        heap.meter.charge(4)?;
        order = compare(heap, &a, &b, depth)?;
    }
    Ok(order)
}

fn compare_atoms(heap: &Heap, a: Value, b: Value) -> Result<Ordering> {
    let (a, b) = match (a, b) {
        (Value::Nil, _) | (_, Value::Nil) => return Ok(b.is_nil().cmp(&a.is_nil())),
        (Value::Bool(a), Value::Bool(b)) => return Ok(a.cmp(&b)),
        (Value::Keyword(a), Value::Keyword(b)) => (heap.name(a), heap.name(b)),
        (Value::Symbol(a), Value::Symbol(b)) => (heap.name(a.name), heap.name(b.name)),
        _ => heap.text(a).zip(heap.text(b)).ok_or_else(|| {
            Fault::new(format!("there is no order between {} and {}", heap.noun(b), heap.noun(a)))
                .hint("use `sort-by` with a function that gives a number or a string for each item")
        })?,
    };
    heap.meter.charge(a.len().min(b.len()) / 32)?;
    Ok(a.cmp(b))
}
