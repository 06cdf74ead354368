//! Maps, and changing a collection by key.

use super::access::path;
use super::{as_index, lookup, outside};
use crate::words::maths::whole;
use crate::words::prelude::*;

/// The instructions that one change by key is worth.
const ONE_CHANGE: usize = 32;

pub fn declare(words: &mut Chapter) {
    words.pure(
        function("hash-map")
            .rest("keys-and-values", ArgType::ANY)
            .usage("(hash-map key value…)")
            .doc("A map of each key to the value after it. Like every map, it keeps the order of its keys.")
            .example("(hash-map :a 1 :b 2)\n;=> {:a 1, :b 2}"),
        |heap, args| check_pairs(args, 0).and_then(|()| heap.map(args.values())),
    );
    words.pure(
        function("assoc")
            .param("coll", ArgType::ANY)
            .param("key", ArgType::ANY)
            .param("value", ArgType::ANY)
            .rest("more", ArgType::ANY)
            .usage("(assoc coll key value…)")
            .doc(
                "A map with each key set to the value after it; `nil` counts as an empty map. \
                 For a vector or a list the keys are indices, and the one just past the end adds an item.",
            )
            .example("(assoc {:a 1} :b 2 :a 3)\n;=> {:a 3, :b 2}"),
        assoc,
    );
    words.pure(
        function("assoc-in")
            .param("coll", ArgType::ANY)
            .param("path", ArgType::ANY)
            .param("value", ArgType::ANY)
            .doc("As `assoc`, through nested collections, with each key of `path` in turn. Missing levels become maps.")
            .example("(assoc-in {} [:leg :mass] 2)\n;=> {:leg {:mass 2}}"),
        assoc_in,
    );
    // These read without a value and write with one, so that their errors name the word that the user wrote.
    let updating = |name| {
        function(name)
            .param("coll", ArgType::ANY)
            .param("key", ArgType::ANY)
            .optional("value", ArgType::ANY)
            .hidden()
    };
    words.pure(updating("update*").usage("(update coll key f x…)"), |heap, args| match *args.values() {
        [_, _, value] => with_key(heap, args.at(0), args.at(1), value),
        _ => Ok(lookup(heap, args.at(0), args.at(1).value)?.unwrap_or_default()),
    });
    words.pure(updating("update-in*").usage("(update-in coll path f x…)"), |heap, args| {
        match args.values() {
            [_, _, _] => assoc_in(heap, args),
            _ => super::access::get_in(heap, args),
        }
    });
    let of_map = |name| function(name).param("map", ArgType::ANY);
    words.pure(
        of_map("dissoc")
            .rest("key", ArgType::ANY)
            .doc("A map without the keys.")
            .example("(dissoc {:a 1 :b 2} :a)\n;=> {:b 2}"),
        |heap, args| {
            args.rest(1).try_fold(map_or_nil(args.at(0))?, |map, key| {
                heap.afford(ONE_CHANGE)?;
                heap.dissoc(map, key.value)
            })
        },
    );
    words.pure(
        of_map("keys")
            .doc("A vector of a map's keys, oldest first.")
            .example("(keys {:b 1 :a 2})\n;=> [:b :a]"),
        |heap, args| column(heap, args.at(0), |(key, _)| key),
    );
    words.pure(
        of_map("vals")
            .doc("A vector of a map's values, in the order of `keys`.")
            .example("(vals {:b 1 :a 2})\n;=> [1 2]"),
        |heap, args| column(heap, args.at(0), |(_, value)| value),
    );
    words.pure(
        function("merge")
            .rest("map", ArgType::ANY)
            .doc("One map with the entries of all. Where keys are equal, the last value wins. `nil` adds nothing.")
            .example("(merge {:a 1 :b 2} nil {:b 3})\n;=> {:a 1, :b 3}"),
        merge,
    );
}

fn map_or_nil(arg: Arg) -> Result<Value> {
    match arg.value {
        Value::Map(_) | Value::Nil => Ok(arg.value),
        _ => Err(arg.mismatch("a map")),
    }
}

/// Checks that the arguments from `start` on are keys and values in turn.
fn check_pairs(args: &Args, start: usize) -> Result<()> {
    match args.rest(start).last() {
        Some(key) if args.rest(start).len() % 2 == 1 => {
            Err(key.error("this key has no value").hint(format!("it is written `{}`", args.word.signature())))
        }
        _ => Ok(()),
    }
}

fn assoc(heap: &mut Heap, args: &Args) -> Result<Value> {
    check_pairs(args, 1)?;
    let mut coll = args.at(0);
    for index in (1..args.values().len()).step_by(2) {
        coll = coll.part(with_key(heap, coll, args.at(index), args.at(index + 1).value)?);
    }
    Ok(coll.value)
}

fn with_key(heap: &mut Heap, coll: Arg, key: Arg, value: Value) -> Result<Value> {
    heap.afford(ONE_CHANGE)?;
    if let Value::Map(_) | Value::Nil = coll.value {
        return heap.assoc(coll.value, key.value, value);
    }
    let length = heap.length(coll.value).ok_or_else(|| coll.mismatch("a map, a vector or a list"))?;
    if key.value.number().is_none() {
        return Err(key
            .error("an index must be a number")
            .found(key.value)
            .hint("only a map takes other keys"));
    }
    match as_index(whole(key)?.into()) {
        Some(index) if index < length => Ok(heap.set_nth(coll.value, index, value)),
        Some(index) if index == length => Ok(heap.push_back(coll.value, &[value])),
        _ => {
            Err(outside(heap, key, coll.value).hint(format!("indices start at 0, and {length} adds an item")))
        }
    }
}

fn assoc_in(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (mut inner, mut levels) = (args.at(0), Vec::new());
    for key in path(heap, args.at(1))? {
        if let Some((_, Arg { value: outer_key, .. })) = levels.last()
            && !matches!(inner.value, Value::Map(_) | Value::Nil)
            && heap.length(inner.value).is_none()
        {
            let (key, noun) = (heap.brief(*outer_key), heap.noun(inner.value));
            return Err(args
                .at(1)
                .error(format!(
                    "`{}` cannot go into the value of `{key}`, which is {noun}",
                    args.word.shown_name()
                ))
                .hint("a path leads through maps, vectors and lists"));
        }
        levels.push((inner, args.at(1).part(key)));
        inner = inner.part(lookup(heap, inner, key)?.unwrap_or_default());
    }
    levels.into_iter().try_rfold(args.at(2).value, |value, (coll, key)| with_key(heap, coll, key, value))
}

fn column(heap: &mut Heap, arg: Arg, pick: fn((Value, Value)) -> Value) -> Result<Value> {
    let map = map_or_nil(arg)?;
    heap.afford(heap.entry_count(map).unwrap_or(0))?;
    let column: Vec<Value> = heap.entries(map).into_iter().flatten().map(pick).collect();
    Ok(heap.vector(&column))
}

fn merge(heap: &mut Heap, args: &Args) -> Result<Value> {
    args.rest(0).try_for_each(|arg| map_or_nil(arg).map(drop))?;
    match args.values().iter().position(|value| !value.is_nil()) {
        Some(first) => with_entries(heap, args.at(first).value, args.rest(first + 1)),
        None => Ok(Value::Nil),
    }
}

/// Adds `[key value]` pairs, and the entries of maps.
pub fn with_entries<'a>(
    heap: &mut Heap,
    map: Value,
    additions: impl Iterator<Item = Arg<'a>>,
) -> Result<Value> {
    let mut flat = Vec::new();
    for arg in additions {
        let count = heap.entry_count(arg.value).unwrap_or(1);
        heap.reserve(size_of::<Value>() * (flat.len() + 2 * count))?;
        heap.meter.charge(2 * count)?;
        if let Some(entries) = heap.entries(arg.value) {
            flat.extend(entries.flat_map(<[Value; 2]>::from));
        } else if let Some(pair) = heap.items(arg.value).filter(|items| items.len() == 2) {
            flat.extend(pair);
        } else if !arg.value.is_nil() {
            return Err(arg
                .error(format!("{} cannot add {} to a map", arg.taker(), heap.noun(arg.value)))
                .hint("a map takes `[key value]` pairs and other maps"));
        }
    }
    heap.assoc_all(map, &flat)
}
