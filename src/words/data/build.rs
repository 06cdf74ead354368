//! Making collections, and adding to them.

use super::{count, items, maps, sequence};
use crate::words::prelude::*;

pub fn declare(words: &mut Chapter) {
    words.pure(
        function("list")
            .rest("x", ArgType::ANY)
            .doc("A list of the values.")
            .example("(list 1 :a)\n;=> (1 :a)"),
        |heap, args| heap.afford(args.values().len()).map(|()| heap.list(args.values())),
    );
    words.pure(
        function("vector")
            .rest("x", ArgType::ANY)
            .doc("A vector of the values.")
            .example("(vector 1 :a)\n;=> [1 :a]"),
        |heap, args| heap.afford(args.values().len()).map(|()| heap.vector(args.values())),
    );
    words.pure(
        function("vec")
            .param("coll", ArgType::ANY)
            .doc("A vector of the items of `coll`.")
            .example("(vec {:a 1 :b 2})\n;=> [[:a 1] [:b 2]]"),
        |heap, args| sequence(heap, args.at(0)).map(|items| heap.as_vector(items)),
    );
    words.pure(
        function("range")
            .param("start", ArgType::ANY)
            .optional("end", ArgType::ANY)
            .optional("step", ArgType::ANY)
            .usage("(range start? end step?)")
            .doc("The numbers from `start` (0) up to, but not including, `end`, in steps of `step` (1).")
            .example("(range 0 1 0.25)\n;=> [0 0.25 0.5 0.75]"),
        range,
    );
    words.pure(
        function("cons")
            .param("x", ArgType::ANY)
            .param("coll", ArgType::ANY)
            .doc("`coll` with `x` in front. A list or `nil` gives a list, and any other collection a vector.")
            .example("(cons 0 [1 2])\n;=> [0 1 2]"),
        cons,
    );
    words.pure(
        function("conj")
            .param("coll", ArgType::ANY)
            .rest("x", ArgType::ANY)
            .doc(
                "`coll` with each `x` added: at the end of a vector, or at the front of a list or `nil`. \
                 A map takes `[key value]` pairs and other maps.",
            )
            .example("(conj [1 2] 3 4)\n;=> [1 2 3 4]"),
        conj,
    );
    words.pure(
        function("into")
            .param("to", ArgType::ANY)
            .param("from", ArgType::ANY)
            .doc("`to` with each item of `from` added, as by `conj`.")
            .example("(into {} [[:a 1] [:b 2]])\n;=> {:a 1, :b 2}"),
        into,
    );
    words.pure(
        function("concat")
            .rest("coll", ArgType::ANY)
            .doc("A vector of the items of each collection in turn.")
            .example("(concat [1] nil '(2 3) [4])\n;=> [1 2 3 4]"),
        concat,
    );
}

fn range(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (start, end) = match args.optional(1) {
        Some(end) => (args.at(0).finite()?, end),
        None => (0.0, args.at(0)),
    };
    let (end, step) = (end.finite()?, args.optional(2).map_or(Ok(1.0), Arg::finite)?);
    if step == 0.0 {
        return Err(args.at(2).error("`range` cannot step by zero").hint("it would never reach its end"));
    }
    // Multiplying keeps errors from adding up. What only rounding keeps short of `end` is left out:
    // 3 × 0.3 is a hair below 0.9.
    let steps = (end - start) / step;
    let length = (steps * (1.0 - 4.0 * f64::EPSILON)).ceil() as usize;
    heap.afford(length)?;
    let numbers = (0..length).map(|index| start + index as f64 * step);
    let numbers = numbers.take_while(|number| if step > 0.0 { *number < end } else { *number > end });
    Ok(heap.vector(&numbers.map(Value::Num).collect::<Vec<_>>()))
}

/// The instructions that copying a leaf is worth.
const ONE_ADDITION: usize = 16;

fn cons(heap: &mut Heap, args: &Args) -> Result<Value> {
    heap.afford(ONE_ADDITION)?;
    let rest = if args.at(1).value.is_nil() { heap.list(&[]) } else { sequence(heap, args.at(1))? };
    Ok(heap.push_front(rest, args.at(0).value))
}

fn conj(heap: &mut Heap, args: &Args) -> Result<Value> {
    match args.at(0).value {
        map @ Value::Map(_) => maps::with_entries(heap, map, args.rest(1)),
        _ => with_items(heap, args.at(0), &args.values()[1..]),
    }
}

fn into(heap: &mut Heap, args: &Args) -> Result<Value> {
    let (to, from) = (args.at(0), args.at(1));
    if let (Value::Map(_), Value::Map(_)) = (to.value, from.value) {
        return maps::with_entries(heap, to.value, args.rest(1));
    }
    let items = items(heap, from)?;
    match to.value {
        Value::Map(_) => maps::with_entries(heap, to.value, items.into_iter().map(|item| from.part(item))),
        _ => with_items(heap, to, &items),
    }
}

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
        Value::Str(_) => Err(coll.mismatch("a vector, a list or a map").hint("to join strings, use `str`")),
        _ => Err(coll.mismatch("a vector, a list or a map")),
    }
}

fn concat(heap: &mut Heap, args: &Args) -> Result<Value> {
    let Some(first) = args.optional(0) else { return Ok(heap.vector(&[])) };
    // The first collection is shared, not copied, so that adding to a long one is cheap.
    let start = sequence(heap, first)?;
    let added =
        args.rest(1).try_fold(0_usize, |sum, arg| Ok::<_, Fault>(sum.saturating_add(count(heap, arg)?)))?;
    heap.afford(added.saturating_mul(2).saturating_add(ONE_ADDITION))?;
    let mut more = Vec::with_capacity(added);
    for arg in args.rest(1) {
        more.append(&mut items(heap, arg)?);
    }
    Ok(heap.push_back(heap.as_vector(start), &more))
}
