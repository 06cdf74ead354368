//! Sets.

use super::items;
use crate::words::prelude::*;

/// The instructions that looking for one item is worth, and removing one.
const ONE_LOOKUP: usize = 8;
const ONE_REMOVAL: usize = 32;

words! { hash_set, set, disj, set_union, intersection, difference, is_subset }

/// A set of the values, as `#{…}` makes. Like every set, it keeps the order in which its items were added. Called with
/// a value, a set gives it back if it has it, and otherwise `nil`.
/// > (hash-set :b :a :b) ;=> #{:b :a}
#[word]
fn hash_set(heap: &mut Heap, x: Rest) -> Result<Value> {
    heap.set(x.values)
}

/// A set of the items of `coll`.
/// > (set [3 1 3]) ;=> #{3 1}
#[word]
fn set(heap: &mut Heap, coll: Arg) -> Result<Value> {
    match coll.value {
        Value::Set(_) => Ok(coll.value),
        _ => items(heap, coll).and_then(|items| heap.set(&items)),
    }
}

/// A set without the values.
/// > (disj #{1 2 3} 2) ;=> #{1 3}
#[word]
fn disj(heap: &mut Heap, #[arg(set_or_nil(arg))] set: Value, x: Rest) -> Result<Value> {
    without(heap, set, x.values)
}

/// A set of the items that are in any of the sets. `nil` counts as an empty one.
/// > (union #{1 2} #{2 3}) ;=> #{1 2 3}
#[word("union")]
fn set_union(heap: &mut Heap, mut set: Rest) -> Result<Value> {
    let mut all = set.next().try_map(set_or_nil)?.unwrap_or_default();
    for other in set {
        set_or_nil(other)?;
        all = match all {
            Value::Set(at) => items(heap, other).and_then(|items| heap.with_members(at, &items))?,
            _ => other.value,
        };
    }
    if all.is_nil() { heap.set(&[]) } else { Ok(all) }
}

/// A set of the items of the first set that are in all the others.
/// > (intersection #{1 2 3} #{3 2 5}) ;=> #{2 3}
#[word]
fn intersection(heap: &mut Heap, #[arg(set_or_nil(arg))] set: Value, mut other: Rest) -> Result<Value> {
    other.try_fold(set, |set, other| filtered(heap, set, set_or_nil(other)?, true))
}

/// A set of the items of the first set that are in none of the others.
/// > (difference #{1 2 3} #{2}) ;=> #{1 3}
#[word]
fn difference(heap: &mut Heap, #[arg(set_or_nil(arg))] set: Value, mut other: Rest) -> Result<Value> {
    other.try_fold(set, |set, other| {
        // Taking a few from a large set need not copy it.
        match size(heap, set_or_nil(other)?) < size(heap, set) / 8 {
            true => items(heap, other).and_then(|items| without(heap, set, &items)),
            false => filtered(heap, set, other.value, false),
        }
    })
}

/// Whether every item of the set `a` is in the set `b`.
/// > (subset? #{1} #{1 2}) ;=> true
#[word("subset?")]
fn is_subset(
    heap: &Heap,
    #[arg(set_or_nil(arg))] a: Value,
    #[arg(set_or_nil(arg))] b: Value,
) -> Result<bool> {
    for item in heap.members(a).into_iter().flatten() {
        heap.meter.charge(ONE_LOOKUP)?;
        if heap.get(b, item)?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn set_or_nil(arg: Arg) -> Result<Value> {
    match arg.value {
        Value::Set(_) | Value::Nil => Ok(arg.value),
        _ => Err(arg.mismatch("a set").hint("write one as in `#{1 2}`, or make one with `(set coll)`")),
    }
}

fn size(heap: &Heap, set: Value) -> usize {
    heap.member_count(set).unwrap_or(0)
}

fn without(heap: &mut Heap, set: Value, items: &[Value]) -> Result<Value> {
    items
        .iter()
        .try_fold(set, |set, item| heap.afford(ONE_REMOVAL).and_then(|()| heap.without_member(set, *item)))
}

/// The items of `set` that are in `other`, or else those that are not.
fn filtered(heap: &mut Heap, set: Value, other: Value, keeps_shared: bool) -> Result<Value> {
    heap.meter.charge(ONE_LOOKUP * size(heap, set))?;
    let mut kept = Vec::new();
    for item in heap.members(set).into_iter().flatten() {
        if heap.get(other, item)?.is_some() == keeps_shared {
            kept.push(item);
        }
    }
    heap.set(&kept)
}
