//! Looking into a collection.

use super::{as_index, count, is_collection, item, items, lookup, not_a_collection, outside};
use crate::words::maths::whole;
use crate::words::prelude::*;

pub fn declare(words: &mut Chapter) {
    let of_collection = |name| function(name).param("coll", ArgType::ANY);
    words.pure(
        of_collection("count")
            .gives(ReturnRule::Number)
            .doc(
                "The number of items in a collection: a vector, a list, a map, a string or `nil`. \
                 A map's items are `[key value]` pairs, and a string's are strings of one character.",
            )
            .example("(count {:a 1 :b 2})\n;=> 2"),
        |heap, args| Ok((count(heap, args.at(0))? as f64).into()),
    );
    words.pure(
        of_collection("empty?")
            .gives(ReturnRule::Truth)
            .doc("Whether `coll` has no items.")
            .example("(empty? nil)\n;=> true"),
        |heap, args| Ok(is_empty(heap, args.at(0))?.into()),
    );
    words.pure(
        of_collection("not-empty")
            .doc("`coll`, or `nil` if it has no items.")
            .example("(not-empty [])\n;=> nil"),
        |heap, args| Ok(if is_empty(heap, args.at(0))? { Value::Nil } else { args.at(0).value }),
    );
    words.pure(
        of_collection("first")
            .doc("The first item, or `nil` if there is none.")
            .example("(first [:a :b])\n;=> :a"),
        |heap, args| Ok(item(heap, args.at(0), 0)?.unwrap_or_default()),
    );
    words.pure(
        of_collection("second")
            .doc("The second item, or `nil` if there is none.")
            .example("(second [:a :b])\n;=> :b"),
        |heap, args| Ok(item(heap, args.at(0), 1)?.unwrap_or_default()),
    );
    words.pure(
        of_collection("last")
            .doc("The last item, or `nil` if there is none.")
            .example("(last [1 2 3])\n;=> 3"),
        |heap, args| {
            Ok(item(heap, args.at(0), count(heap, args.at(0))?.saturating_sub(1))?.unwrap_or_default())
        },
    );
    words.pure(
        of_collection("nth")
            .param("index", ArgType::ANY)
            .optional("default", ArgType::ANY)
            .doc("The item at `index`, counting from 0. If there is none, it gives `default`, or else is an error.")
            .example("(nth [:a :b :c] 2)\n;=> :c"),
        nth,
    );
    words.pure(
        of_collection("get")
            .param("key", ArgType::ANY)
            .optional("default", ArgType::ANY)
            .doc("The value of `key` in a map, or the item at that index. If there is none, `default` or `nil`.")
            .example("(get {:a 1} :b 0)\n;=> 0"),
        |heap, args| Ok(lookup(heap, args.at(0), args.at(1).value)?.unwrap_or(args.at(2).value)),
    );
    words.pure(
        of_collection("get-in")
            .param("path", ArgType::ANY)
            .optional("default", ArgType::ANY)
            .doc("As `get`, through nested collections, with each key of `path` in turn.")
            .example("(get-in {:legs [{:mass 2}]} [:legs 0 :mass])\n;=> 2"),
        get_in,
    );
    words.pure(
        of_collection("contains?")
            .param("key", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether a map has `key`, or another collection has that index. To look for an item, use `some`.")
            .example("(contains? {:a nil} :a)\n;=> true"),
        contains,
    );
}

fn is_empty(heap: &Heap, arg: Arg) -> Result<bool> {
    match arg.value {
        Value::Str(string) => Ok(heap.str(string).is_empty()),
        _ => Ok(count(heap, arg)? == 0),
    }
}

fn nth(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (coll, index) = (args.at(0), args.at(1));
    if !is_collection(coll.value) {
        return Err(not_a_collection(&coll.taker(), coll));
    }
    let position = as_index(whole(index)?.into()).unwrap_or(usize::MAX);
    match item(heap, coll, position)? {
        Some(item) => Ok(item),
        None if coll.value.is_nil() || args.optional(2).is_some() => Ok(args.at(2).value),
        None => Err(outside(heap, index, coll.value)
            .hint("indices start at 0; `get` gives nil for one that is missing")),
    }
}

pub fn get_in(heap: &mut Heap, args: &Args) -> Result<Value> {
    let mut inner = args.at(0);
    for key in path(heap, args.at(1))? {
        match lookup(heap, inner, key)? {
            Some(value) => inner = inner.part(value),
            None => return Ok(args.at(2).value),
        }
    }
    Ok(inner.value)
}

pub fn path(heap: &mut Heap, arg: Arg) -> Result<Vec<Value>> {
    if heap.length(arg.value).is_none() && !arg.value.is_nil() {
        return Err(arg.mismatch("a vector of keys").hint("write the path as in `[:legs 0 :mass]`"));
    }
    items(heap, arg)
}

fn contains(heap: &mut Heap, args: &Args) -> Result<Value> {
    let coll = args.at(0);
    if !is_collection(coll.value) {
        return Err(not_a_collection(&coll.taker(), coll));
    }
    Ok(lookup(heap, coll, args.at(1).value)?.is_some().into())
}
