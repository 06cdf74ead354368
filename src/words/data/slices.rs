//! Parts of a collection.

use super::{first_items, items, sequence};
use crate::words::prelude::*;

words! { rest, butlast, take, drop, partition, reverse }

/// All but the first item. A list gives a list, and any other collection a vector.
/// > (rest [1 2 3]) ;=> [2 3]
#[word(check = Accesses(Access::Rest))]
fn rest(heap: &mut Heap, coll: Arg) -> Result<Value> {
    sequence(heap, coll).map(|items| heap.skip(items, 1))
}

/// A vector of all but the last item.
/// > (butlast [1 2 3]) ;=> [1 2]
#[word(check = Accesses(Access::Selection))]
fn butlast(heap: &mut Heap, coll: Arg) -> Result<Value> {
    items(heap, coll).map(|items| heap.vector(&items[..items.len().saturating_sub(1)]))
}

/// A vector of the first `n` items, or of all if there are fewer.
/// > (take 2 [:a :b :c]) ;=> [:a :b]
#[word(check = Accesses(Access::Selection))]
fn take(heap: &mut Heap, #[arg(how_many(arg))] n: usize, coll: Arg) -> Result<Vec<Value>> {
    first_items(heap, coll, n)
}

/// A vector of all but the first `n` items.
/// > (drop 2 [:a :b :c]) ;=> [:c]
#[word(check = Accesses(Access::Selection))]
fn drop(heap: &mut Heap, #[arg(how_many(arg))] n: usize, coll: Arg) -> Result<Value> {
    sequence(heap, coll).map(|items| heap.skip(heap.as_vector(items), n))
}

/// Below zero counts as none, and `inf` as all.
fn how_many(arg: Arg) -> Result<usize> {
    Ok(if arg.number()?.is_infinite() { arg.number()? } else { whole(arg)? } as usize)
}

/// Vectors of `n` items each, which start `step` (`n`) items apart. A short one at the end is left out.
/// > (partition 2 1 [:a :b :c]) ;=> [[:a :b] [:b :c]]
#[word(usage("(partition n step? coll)"))]
fn partition(heap: &mut Heap, n: Arg, step: Arg, coll: Option<Arg>) -> Result<Vec<Value>> {
    let (step, coll) = coll.map_or((n, step), |coll| (step, coll));
    let at_least_one = |arg: Arg| arg.positive().and_then(|_| whole(arg)).map(|number| number as usize);
    let (size, step) = (at_least_one(n)?, at_least_one(step)?);
    let items = items(heap, coll)?;
    let windows = items.windows(size).step_by(step);
    // Each group is an object, with a place of its own in the result.
    heap.afford(windows.len().saturating_mul(size.saturating_add(3)))?;
    Ok(windows.map(|group| heap.vector(group)).collect())
}

/// A vector of the items, last first.
/// > (reverse [1 2 3]) ;=> [3 2 1]
#[word(check = Accesses(Access::Selection))]
fn reverse(heap: &mut Heap, coll: Arg) -> Result<Vec<Value>> {
    let mut items = items(heap, coll)?;
    items.reverse();
    Ok(items)
}
