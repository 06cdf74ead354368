//! Collections, and tests of a value's type.
//!
//! Every word here takes any collection: a vector, a list, a map, a set, a string or `nil`. The words that call a function
//! are in `stdlib/sequences.jnc`, since the function may wait.

mod access;
mod build;
mod chance;
mod maps;
mod order;
mod reshape;
mod sets;
mod slices;
mod types;

use super::prelude::*;

words! { build, access, slices, reshape, maps, sets, order, chance, types, items_for }

/// As `vec`, but an error names `word`.
/// > (map inc nil) ;=> []
#[word(hidden, check = Accesses(Access::Whole))]
fn items_for(heap: &mut Heap, word: Arg, coll: Arg) -> Result<Value> {
    if is_collection(coll.value) {
        return sequence(heap, coll).map(|items| heap.as_vector(items));
    }
    Err(not_a_collection(&format!("`{}`", word.text(heap)?), coll))
}

#[inline(always)]
fn is_collection(value: Value) -> bool {
    use Value::{List, Map, Nil, Set, Str, Vec3, Vector};
    matches!(value, Nil | List(_) | Vector(_) | Vec3(_) | Map(_) | Set(_) | Str(_))
}

const BODY_HINT: &str = "a body's map is `(data b)`; change it with `set-data` or `update-data`";

fn is_body(value: Value) -> bool {
    matches!(value, Value::Handle(Handle { kind: HandleKind::Body, .. }))
}

#[cold]
fn not_a_collection(taker: &str, arg: Arg) -> Fault {
    arg.error(format!("{taker} takes a collection")).found(arg.value).hint(match arg.value {
        Value::Num(_) => "for the numbers below `n`, use `(range n)`",
        body if is_body(body) => BODY_HINT,
        _ => "a collection is a vector, a list, a map, a set, a string or nil",
    })
}

/// Any collection as a list or a vector, which costs nothing if it is one already.
#[inline(always)]
fn sequence(heap: &mut Heap, arg: Arg) -> Result<Value> {
    match arg.value {
        Value::List(_) | Value::Vector(_) | Value::Vec3(_) => Ok(arg.value),
        _ => items(heap, arg).map(|items| heap.vector(&items)),
    }
}

fn items(heap: &mut Heap, arg: Arg) -> Result<Vec<Value>> {
    first_items(heap, arg, usize::MAX)
}

fn first_items(heap: &mut Heap, arg: Arg, most: usize) -> Result<Vec<Value>> {
    heap.first_items(arg.value, most)?.ok_or_else(|| not_a_collection(&arg.taker(), arg))
}

/// The number of items in any collection.
#[inline(always)]
fn count(heap: &Heap, arg: Arg) -> Result<usize> {
    match arg.value {
        Value::Nil => Ok(0),
        Value::Str(string) => {
            heap.meter.charge(heap.str(string).len() / 16)?;
            Ok(heap.str(string).chars().count())
        }
        other => {
            let count =
                heap.length(other).or_else(|| heap.entry_count(other)).or_else(|| heap.member_count(other));
            count.ok_or_else(|| not_a_collection(&arg.taker(), arg))
        }
    }
}

/// The item at a position in any collection.
#[inline(always)]
fn item(heap: &mut Heap, arg: Arg, index: usize) -> Result<Option<Value>> {
    match arg.value {
        Value::List(_) | Value::Vector(_) | Value::Vec3(_) => Ok(heap.nth(arg.value, index)),
        _ => item_of_other(heap, arg, index),
    }
}

fn item_of_other(heap: &mut Heap, arg: Arg, index: usize) -> Result<Option<Value>> {
    match arg.value {
        Value::Nil => Ok(None),
        Value::Str(string) => {
            heap.meter.charge(index.min(heap.str(string).len()) / 8)?;
            Ok(heap.str(string).chars().nth(index).map(|c| heap.character(c)))
        }
        Value::Map(_) => {
            heap.meter.charge(index.min(count(heap, arg)?))?;
            let entry = heap.entries(arg.value).and_then(|mut entries| entries.nth(index));
            Ok(entry.map(|(key, value)| heap.vector(&[key, value])))
        }
        Value::Set(_) => {
            heap.meter.charge(index.min(count(heap, arg)?))?;
            Ok(heap.members(arg.value).and_then(|mut items| items.nth(index)))
        }
        _ => Err(not_a_collection(&arg.taker(), arg)),
    }
}

/// A key as a position, if it is a whole number that is not negative.
#[inline(always)]
fn as_index(key: Value) -> Option<usize> {
    let large = || key.number().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    key.small_count().or_else(|| large().map(|number| number as usize))
}

/// What `get` finds: the value of a map's key, a set's item, or the item at a position.
#[inline(always)]
fn lookup(heap: &mut Heap, arg: Arg, key: Value) -> Result<Option<Value>> {
    match arg.value {
        Value::Map(_) | Value::Set(_) => heap.get(arg.value, key),
        other if let Some(index) = as_index(key).filter(|_| is_collection(other)) => item(heap, arg, index),
        other => heap.get(other, key),
    }
}

/// "index 3 is outside a vector of 2 items"
#[cold]
fn outside(heap: &Heap, index: Arg, collection: Value) -> Fault {
    index.error(format!("index {} is outside {}", heap.brief(index.value), heap.noun(collection)))
}
