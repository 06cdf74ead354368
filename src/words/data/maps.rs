//! Maps, and changing a collection by key.

use super::access::{get_in, path_keys};
use super::{BODY_HINT, as_index, count, first_items, is_body, items, lookup, outside};
use crate::words::prelude::*;

/// The instructions that one change by key is worth.
const ONE_CHANGE: usize = 32;

words! { hash_map, assoc, assoc_in, update, update_in, dissoc, keys, vals, merge, select_keys, zipmap, frequencies }

/// A map of each key to the value after it. Like every map, it keeps the order of its keys.
/// > (hash-map :a 1 :b 2) ;=> {:a 1, :b 2}
#[word(usage("(hash-map key value…)"))]
fn hash_map(heap: &mut Heap, keys_and_values: Rest) -> Result<Value> {
    check_pairs(&keys_and_values).and_then(|()| heap.map(keys_and_values.values))
}

/// A map with each key set to the value after it; `nil` counts as an empty map. For a vector or a list the keys are
/// indices, and the one just past the end adds an item.
/// > (assoc {:a 1} :b 2 :a 3) ;=> {:a 3, :b 2}
#[word(usage("(assoc coll key value…)"), check = Accesses(Access::Updated))]
#[inline(always)]
fn assoc(heap: &mut Heap, coll: Arg, key: Arg, value: Value, mut more: Rest) -> Result<Value> {
    check_pairs(&more)?;
    let mut changed = with_key(heap, coll, key, value)?;
    while let (Some(key), Some(value)) = (more.next(), more.next()) {
        changed = with_key(heap, coll.part(changed), key, value.value)?;
    }
    Ok(changed)
}

/// As `assoc`, through nested collections, with each key of `path` in turn. Missing levels become maps.
/// > (assoc-in {} [:leg :mass] 2) ;=> {:leg {:mass 2}}
#[word]
fn assoc_in(heap: &mut Heap, coll: Arg, path: Arg, value: Value) -> Result<Value> {
    let (mut inner, mut levels) = (coll, Vec::new());
    for key in path_keys(heap, path)? {
        if let Some((_, Arg { value: outer_key, .. })) = levels.last()
            && !matches!(inner.value, Value::Map(_) | Value::Nil)
            && heap.length(inner.value).is_none()
        {
            let (key, noun) = (heap.brief(*outer_key), heap.noun(inner.value));
            let message = format!("{} cannot go into the value of `{key}`, which is {noun}", path.taker());
            return Err(path.error(message).hint("a path leads through maps, vectors and lists"));
        }
        levels.push((inner, path.part(key)));
        inner = inner.part(lookup(heap, inner, key)?.unwrap_or_default());
    }
    levels.into_iter().try_rfold(value, |value, (coll, key)| with_key(heap, coll, key, value))
}

/// Reads without a value and writes with one, so that the errors of both name the word that the user wrote.
#[word("update*", hidden, usage("(update coll key f x…)"))]
fn update(heap: &mut Heap, coll: Arg, key: Arg, value: Option<Value>) -> Result<Option<Value>> {
    match value {
        Some(value) => with_key(heap, coll, key, value).map(Some),
        None if is_body(coll.value) => Err(not_a_map(coll, "a map, a vector or a list")),
        None => lookup(heap, coll, key.value),
    }
}

#[word("update-in*", hidden, usage("(update-in coll path f x…)"))]
fn update_in(heap: &mut Heap, coll: Arg, key: Arg, value: Option<Value>) -> Result<Option<Value>> {
    match value {
        Some(value) => assoc_in(heap, coll, key, value).map(Some),
        None => get_in(heap, coll, key, None),
    }
}

/// A map without the keys.
/// > (dissoc {:a 1 :b 2} :a) ;=> {:b 2}
#[word]
fn dissoc(heap: &mut Heap, #[arg(map_or_nil(arg))] map: Value, key: Rest) -> Result<Value> {
    key.values.iter().try_fold(map, |map, key| heap.afford(ONE_CHANGE).and_then(|()| heap.dissoc(map, *key)))
}

/// A vector of a map's keys, oldest first.
/// > (keys {:b 1 :a 2}) ;=> [:b :a]
#[word]
fn keys(heap: &mut Heap, map: Arg) -> Result<Value> {
    column(heap, map, |(key, _)| key)
}

/// A vector of a map's values, in the order of `keys`.
/// > (vals {:b 1 :a 2}) ;=> [1 2]
#[word]
fn vals(heap: &mut Heap, map: Arg) -> Result<Value> {
    column(heap, map, |(_, value)| value)
}

/// One map with the entries of all. Where keys are equal, the last value wins. `nil` adds nothing.
/// > (merge {:a 1 :b 2} nil {:b 3}) ;=> {:a 1, :b 3}
#[word(check = Accesses(Access::Merged))]
fn merge(heap: &mut Heap, mut map: Rest) -> Result<Option<Value>> {
    map.clone().try_for_each(|arg| map_or_nil(arg).map(drop))?;
    map.find(|arg| !arg.value.is_nil()).try_map(|first| with_entries(heap, first.value, map))
}

/// A map of those of the `keys` that `map` has, in the order of `keys`.
/// > (select-keys {:a 1 :b 2 :c 3} [:c :a :z]) ;=> {:c 3, :a 1}
#[word]
fn select_keys(heap: &mut Heap, #[arg(map_or_nil(arg))] map: Value, keys: Arg) -> Result<Value> {
    let mut kept = Vec::new();
    for key in items(heap, keys)? {
        kept.extend(heap.get(map, key)?.into_iter().flat_map(|value| [key, value]));
    }
    heap.map(&kept)
}

/// A map of each key to the value in the same position, until the shorter collection ends.
/// > (zipmap [:a :b] [1 2 3]) ;=> {:a 1, :b 2}
#[word]
fn zipmap(heap: &mut Heap, keys: Arg, values: Arg) -> Result<Value> {
    let length = count(heap, keys)?.min(count(heap, values)?);
    let entries = first_items(heap, keys, length)?.into_iter().zip(first_items(heap, values, length)?);
    heap.map(&entries.flat_map(<[Value; 2]>::from).collect::<Vec<_>>())
}

/// A map of each item to the number of times that it occurs.
/// > (frequencies [:a :b :a]) ;=> {:a 2, :b 1}
#[word]
fn frequencies(heap: &mut Heap, coll: Arg) -> Result<Value> {
    // Nothing is collected inside a word, so the counts are kept outside the heap until they are final.
    let items = items(heap, coll)?;
    let numbered = items.iter().zip(0_u32..).flat_map(|(&item, index)| [item, Value::Num(index.into())]);
    let last_places = heap.map(&numbered.collect::<Vec<_>>())?;
    let mut counts = vec![0.0; items.len()];
    let place = |index: Value| index.small_count().unwrap_or_default();
    for (index, &item) in items.iter().enumerate() {
        // NaN is not equal to itself, and so is never found.
        counts[heap.get(last_places, item)?.map_or(index, place)] += 1.0;
    }
    let entries = heap.entries(last_places).into_iter().flatten();
    let counted: Vec<Value> = entries.flat_map(|(item, index)| [item, counts[place(index)].into()]).collect();
    heap.map(&counted)
}

fn map_or_nil(arg: Arg) -> Result<Value> {
    match arg.value {
        Value::Map(_) | Value::Nil => Ok(arg.value),
        Value::Set(_) => Err(arg.mismatch("a map").hint("for a set there are `disj`, `union` and `vec`")),
        _ => Err(not_a_map(arg, "a map")),
    }
}

#[cold]
fn not_a_map(arg: Arg, expected: &str) -> Fault {
    let fault = arg.mismatch(expected);
    if is_body(arg.value) { fault.hint(BODY_HINT) } else { fault }
}

/// Checks that the arguments are keys and values in turn.
fn check_pairs(pairs: &Rest) -> Result<()> {
    match pairs.values.len().is_multiple_of(2) {
        false if let Some(key) = pairs.clone().last() => {
            Err(key.error("this key has no value").hint(key.usage()))
        }
        _ => Ok(()),
    }
}

#[inline(always)]
fn with_key(heap: &mut Heap, coll: Arg, key: Arg, value: Value) -> Result<Value> {
    heap.afford(ONE_CHANGE)?;
    if let Value::Map(_) | Value::Nil = coll.value {
        return heap.assoc(coll.value, key.value, value);
    }
    let length = heap.length(coll.value).ok_or_else(|| not_a_map(coll, "a map, a vector or a list"))?;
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

fn column(heap: &mut Heap, arg: Arg, pick: fn((Value, Value)) -> Value) -> Result<Value> {
    let map = map_or_nil(arg)?;
    heap.afford(heap.entry_count(map).unwrap_or(0))?;
    let column: Vec<Value> = heap.entries(map).into_iter().flatten().map(pick).collect();
    Ok(heap.vector(&column))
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
