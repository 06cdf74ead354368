//! Looking into a collection.

use super::{as_index, count, is_collection, item, items, lookup, not_a_collection, outside};
use crate::words::prelude::*;

words! { item_count, is_empty, not_empty, first, second, last, nth, get, get_in, contains }

/// The number of items in a collection: a vector, a list, a map, a set, a string or `nil`. A map's items are `[key value]`
/// pairs, and a string's are strings of one character.
/// > (count {:a 1 :b 2}) ;=> 2
#[word("count", gives = Number)]
fn item_count(heap: &Heap, coll: Arg) -> Result<f64> {
    Ok(count(heap, coll)? as f64)
}

/// Whether `coll` has no items.
/// > (empty? nil) ;=> true
#[word("empty?")]
fn is_empty(heap: &Heap, coll: Arg) -> Result<bool> {
    match coll.value {
        Value::Str(string) => Ok(heap.str(string).is_empty()),
        _ => Ok(count(heap, coll)? == 0),
    }
}

/// `coll`, or `nil` if it has no items.
/// > (not-empty []) ;=> nil
#[word]
fn not_empty(heap: &Heap, coll: Arg) -> Result<Value> {
    Ok(if is_empty(heap, coll)? { Value::Nil } else { coll.value })
}

/// The first item, or `nil` if there is none.
/// > (first [:a :b]) ;=> :a
#[word(check = Accesses(Access::Item(0)))]
fn first(heap: &mut Heap, coll: Arg) -> Result<Option<Value>> {
    item(heap, coll, 0)
}

/// The second item, or `nil` if there is none.
/// > (second [:a :b]) ;=> :b
#[word(check = Accesses(Access::Item(1)))]
fn second(heap: &mut Heap, coll: Arg) -> Result<Option<Value>> {
    item(heap, coll, 1)
}

/// The last item, or `nil` if there is none.
/// > (last [1 2 3]) ;=> 3
#[word(check = Accesses(Access::Last))]
fn last(heap: &mut Heap, coll: Arg) -> Result<Option<Value>> {
    item(heap, coll, count(heap, coll)?.saturating_sub(1))
}

/// The item at `index`, counting from 0. If there is none, it gives `default`, or else is an error.
/// > (nth [:a :b :c] 2) ;=> :c
#[word(operator(Operator::Nth), check = Accesses(Access::Keyed))]
fn nth(heap: &mut Heap, coll: Arg, index: Arg, default: Option<Value>) -> Result<Option<Value>> {
    check_collection(coll)?;
    let position = as_index(whole(index)?.into()).unwrap_or(usize::MAX);
    match item(heap, coll, position)?.or(default) {
        None if !coll.value.is_nil() => Err(outside(heap, index, coll.value)
            .hint("indices start at 0; `get` gives nil for one that is missing")),
        found => Ok(found),
    }
}

/// The value of `key` in a map, that item of a set, or the item at that index. If there is none, `default` or `nil`.
/// > (get {:a 1} :b 0) ;=> 0
#[word(check = Accesses(Access::Keyed), check = Before(crate::words::checks::labels::check_get))]
#[inline(always)]
fn get(heap: &mut Heap, coll: Arg, key: Value, default: Option<Value>) -> Result<Option<Value>> {
    Ok(lookup(heap, coll, key)?.or(default))
}

/// As `get`, through nested collections, with each key of `path` in turn.
/// > (get-in {:legs [{:mass 2}]} [:legs 0 :mass]) ;=> 2
#[word(check = Accesses(Access::Path))]
pub fn get_in(heap: &mut Heap, mut coll: Arg, path: Arg, default: Option<Value>) -> Result<Option<Value>> {
    for key in path_keys(heap, path)? {
        match lookup(heap, coll, key)? {
            Some(value) => coll = coll.part(value),
            None => return Ok(default),
        }
    }
    Ok(Some(coll.value))
}

/// Whether a map or a set has `key`, or another collection has that index. To look for an item there, use `some`.
/// > (contains? {:a nil} :a) ;=> true
#[word("contains?")]
#[inline(always)]
fn contains(heap: &mut Heap, coll: Arg, key: Value) -> Result<bool> {
    check_collection(coll)?;
    Ok(lookup(heap, coll, key)?.is_some())
}

#[inline(always)]
fn check_collection(coll: Arg) -> Result<()> {
    if is_collection(coll.value) { Ok(()) } else { Err(not_a_collection(&coll.taker(), coll)) }
}

pub fn path_keys(heap: &mut Heap, arg: Arg) -> Result<Vec<Value>> {
    if heap.length(arg.value).is_none() && !arg.value.is_nil() {
        return Err(arg.mismatch("a vector of keys").hint("write the path as in `[:legs 0 :mass]`"));
    }
    items(heap, arg)
}
