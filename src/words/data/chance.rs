//! Choosing and ordering items at random.

use super::{count, item, items};
use crate::words::maths::random::index_below;
use crate::words::prelude::*;

words! { rand_nth, shuffle }

/// One of the items, each as likely as any other. It draws as `random` does.
/// > (contains? #{:left :right} (rand-nth [:left :right])) ;=> true
#[word(Random, check = Accesses(Access::AnyItem))]
fn rand_nth(cx: &mut Cx, coll: Arg) -> Result<Option<Value>> {
    let length = count(cx.heap, coll)?;
    if length == 0 {
        return Err(coll
            .error("`rand-nth` has nothing to choose from")
            .hint("test the collection first, with `empty?` or `not-empty`"));
    }
    let index = index_below(cx, length as f64) as usize;
    item(cx.heap, coll, index)
}

/// A vector of the items in a random order, each order as likely as any other. It draws as `random` does.
/// > (sort (shuffle [1 2 3])) ;=> [1 2 3]
#[word(Random, check = Accesses(Access::Selection))]
fn shuffle(cx: &mut Cx, coll: Arg) -> Result<Vec<Value>> {
    let mut items = items(cx.heap, coll)?;
    cx.heap.meter.charge(4 * items.len())?;
    // The Fisher–Yates shuffle.
    for last in (1..items.len()).rev() {
        items.swap(last, index_below(cx, (last + 1) as f64) as usize);
    }
    Ok(items)
}
