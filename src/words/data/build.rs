//! Making collections, and adding to them.

use std::iter::once;

use super::{count, items, maps, sequence};
use crate::words::prelude::*;

/// The instructions that adding one item counts for: it copies a leaf of the trie.
const ONE_ADDITION: usize = 16;

words! { list, vector, to_vector, range, cons, conj, into, concat }

/// A list of the values.
/// > (list 1 :a) ;=> (1 :a)
#[word]
fn list(heap: &mut Heap, x: Rest) -> Result<Value> {
    heap.afford(x.values.len()).map(|()| heap.list(x.values))
}

/// A vector of the values.
/// > (vector 1 :a) ;=> [1 :a]
#[word]
fn vector(heap: &mut Heap, x: Rest) -> Result<Value> {
    heap.afford(x.values.len()).map(|()| heap.vector(x.values))
}

/// A vector of the items of `coll`.
/// > (vec {:a 1 :b 2}) ;=> [[:a 1] [:b 2]]
#[word("vec", check = Accesses(Access::Whole))]
fn to_vector(heap: &mut Heap, coll: Arg) -> Result<Value> {
    sequence(heap, coll).map(|items| heap.as_vector(items))
}

/// The numbers from `start` (0) up to, but not including, `end`, in steps of `step` (1).
/// > (range 0 1 0.25) ;=> [0 0.25 0.5 0.75]
#[word(usage("(range start? end step?)"))]
fn range(
    heap: &mut Heap,
    start: Finite,
    end: Option<Finite>,
    #[arg(nonzero_step(arg), or = 1.0)] step: f64,
) -> Result<Value> {
    let (start, end) = end.map_or((0.0, start), |end| (start, end));
    // Multiplying keeps errors from adding up. What only rounding keeps short of `end` is left out:
    // 3 × 0.3 is a hair below 0.9.
    let steps = (end - start) / step;
    let length = (steps * (1.0 - 4.0 * f64::EPSILON)).ceil() as usize;
    heap.afford(length)?;
    let number = |index: usize| start + index as f64 * step;
    let is_inside = |index: &usize| if step > 0.0 { number(*index) < end } else { number(*index) > end };
    let length = (0..length).rfind(is_inside).map_or(0, |last| last + 1);
    Ok(heap.vector_from(length, |index| Value::Num(number(index))))
}

fn nonzero_step(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        0.0 => Err(arg.error("`range` cannot step by zero").hint("it would never reach its end")),
        step => Ok(step),
    }
}

/// `coll` with `x` in front. A list or `nil` gives a list, and any other collection a vector.
/// > (cons 0 [1 2]) ;=> [0 1 2]
#[word(check = Accesses(Access::Prepended))]
fn cons(heap: &mut Heap, x: Value, coll: Arg) -> Result<Value> {
    heap.afford(ONE_ADDITION)?;
    let rest = if coll.value.is_nil() { heap.list(&[]) } else { sequence(heap, coll)? };
    Ok(heap.push_front(rest, x))
}

/// `coll` with each `x` added: at the end of a vector or a set, or at the front of a list or `nil`. A map takes
/// `[key value]` pairs and other maps.
/// > (conj [1 2] 3 4) ;=> [1 2 3 4]
#[word(check = Accesses(Access::Extended))]
#[inline(always)]
fn conj(heap: &mut Heap, coll: Arg, x: Rest) -> Result<Value> {
    match coll.value {
        Value::Map(_) => maps::with_entries(heap, coll.value, x),
        _ => with_items(heap, coll, x.values),
    }
}

/// `to` with each item of `from` added, as by `conj`.
/// > (into {} [[:a 1] [:b 2]]) ;=> {:a 1, :b 2}
#[word(check = Accesses(Access::Concatenated))]
fn into(heap: &mut Heap, to: Arg, from: Arg) -> Result<Value> {
    if let (Value::Map(_), Value::Map(_)) = (to.value, from.value) {
        return maps::with_entries(heap, to.value, once(from));
    }
    let items = items(heap, from)?;
    match to.value {
        Value::Map(_) => maps::with_entries(heap, to.value, items.into_iter().map(|item| from.part(item))),
        _ => with_items(heap, to, &items),
    }
}

#[inline(always)]
fn with_items(heap: &mut Heap, coll: Arg, new: &[Value]) -> Result<Value> {
    match coll.value {
        Value::Vector(_) | Value::Vec3(_) => {
            heap.afford(ONE_ADDITION + 2 * new.len())?;
            Ok(heap.push_back(coll.value, new))
        }
        Value::Nil | Value::List(_) if new.is_empty() => Ok(coll.value),
        Value::Nil => {
            heap.afford(new.len())?;
            Ok(heap.list(&new.iter().rev().copied().collect::<Vec<_>>()))
        }
        Value::List(_) => {
            heap.afford(ONE_ADDITION * new.len())?;
            Ok(new.iter().fold(coll.value, |list, item| heap.push_front(list, *item)))
        }
        Value::Set(set) => heap.with_members(set, new),
        Value::Str(_) => {
            Err(coll.mismatch("a vector, a list, a map or a set").hint("to join strings, use `str`"))
        }
        _ => Err(coll.mismatch("a vector, a list, a map or a set")),
    }
}

/// A vector of the items of each collection in turn.
/// > (concat [1] nil '(2 3) [4]) ;=> [1 2 3 4]
#[word(check = Accesses(Access::Concatenated))]
fn concat(heap: &mut Heap, mut coll: Rest) -> Result<Value> {
    let Some(first) = coll.next() else { return Ok(heap.vector(&[])) };
    // The first collection is shared, not copied, so that adding to a long one is cheap.
    let start = sequence(heap, first)?;
    let added =
        coll.clone().try_fold(0_usize, |sum, arg| count(heap, arg).map(|more| sum.saturating_add(more)))?;
    heap.afford(added.saturating_mul(2).saturating_add(ONE_ADDITION))?;
    let mut more = Vec::with_capacity(added);
    for arg in coll {
        more.append(&mut items(heap, arg)?);
    }
    Ok(heap.push_back(heap.as_vector(start), &more))
}
