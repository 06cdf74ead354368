//! Parts of a collection.

use super::{first_items, items, sequence};
use crate::words::maths::whole;
use crate::words::prelude::*;

pub fn declare(words: &mut Chapter) {
    words.pure(
        function("rest")
            .param("coll", ArgType::ANY)
            .doc("All but the first item. A list gives a list, and any other collection a vector.")
            .example("(rest [1 2 3])\n;=> [2 3]"),
        |heap, args| sequence(heap, args.at(0)).map(|items| heap.skip(items, 1)),
    );
    words.pure(
        function("butlast")
            .param("coll", ArgType::ANY)
            .doc("A vector of all but the last item.")
            .example("(butlast [1 2 3])\n;=> [1 2]"),
        |heap, args| {
            items(heap, args.at(0)).map(|items| heap.vector(&items[..items.len().saturating_sub(1)]))
        },
    );
    let counted = |name| function(name).param("n", ArgType::ANY).param("coll", ArgType::ANY);
    words.pure(
        counted("take")
            .doc("A vector of the first `n` items, or of all if there are fewer.")
            .example("(take 2 [:a :b :c])\n;=> [:a :b]"),
        |heap, args| first_items(heap, args.at(1), how_many(args.at(0))?).map(|items| heap.vector(&items)),
    );
    words.pure(
        counted("drop")
            .doc("A vector of all but the first `n` items.")
            .example("(drop 2 [:a :b :c])\n;=> [:c]"),
        |heap, args| {
            let (count, items) = (how_many(args.at(0))?, sequence(heap, args.at(1))?);
            Ok(heap.skip(heap.as_vector(items), count))
        },
    );
    words.pure(
        function("partition")
            .param("n", ArgType::ANY)
            .param("step", ArgType::ANY)
            .optional("coll", ArgType::ANY)
            .usage("(partition n step? coll)")
            .doc("Vectors of `n` items each, which start `step` (`n`) items apart. A short one at the end is left out.")
            .example("(partition 2 1 [:a :b :c])\n;=> [[:a :b] [:b :c]]"),
        partition,
    );
    words.pure(
        function("reverse")
            .param("coll", ArgType::ANY)
            .doc("A vector of the items, last first.")
            .example("(reverse [1 2 3])\n;=> [3 2 1]"),
        |heap, args| {
            let mut items = items(heap, args.at(0))?;
            items.reverse();
            Ok(heap.vector(&items))
        },
    );
}

/// Below zero counts as none, and `inf` as all.
fn how_many(arg: Arg) -> Result<usize> {
    Ok(if arg.number()?.is_infinite() { arg.number()? } else { whole(arg)? } as usize)
}

fn partition(heap: &mut Heap, args: &Args) -> Result<Value> {
    let at_least_one = |arg: Arg| arg.positive().and_then(|_| whole(arg)).map(|number| number as usize);
    let last = args.values().len() - 1;
    let (size, step) = (at_least_one(args.at(0))?, at_least_one(args.at(last - 1))?);
    let items = items(heap, args.at(last))?;
    let windows = items.windows(size).step_by(step);
    // Each group is an object, with a place of its own in the result.
    heap.afford(windows.len().saturating_mul(size.saturating_add(3)))?;
    let groups: Vec<Value> = windows.map(|group| heap.vector(group)).collect();
    Ok(heap.vector(&groups))
}
