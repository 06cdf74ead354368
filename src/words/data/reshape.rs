//! The items of collections, rearranged into one vector.

use super::{count, first_items, items, sequence};
use crate::words::prelude::*;

words! { distinct, flatten, interleave }

/// A vector of the items, without any that equals an earlier one.
/// > (distinct [3 1 3 2 1]) ;=> [3 1 2]
#[word]
fn distinct(heap: &mut Heap, coll: Arg) -> Result<Vec<Value>> {
    let set = items(heap, coll).and_then(|items| heap.set(&items))?;
    items(heap, coll.part(set))
}

/// A vector of the items, with each vector or list among them replaced by its own, at any depth. A position is a
/// vector too: to join collections of those, use `(apply concat colls)`.
/// > (flatten [1 [2 '(3)] {:a [4]}]) ;=> [1 2 3 {:a [4]}]
#[word]
fn flatten(heap: &mut Heap, coll: Arg) -> Result<Vec<Value>> {
    let whole = sequence(heap, coll)?;
    let (mut flat, mut open) = (Vec::new(), Vec::from_iter(heap.items(whole)));
    while let Some(innermost) = open.last_mut() {
        heap.meter.charge(4)?;
        match innermost.next() {
            None => _ = open.pop(),
            Some(item) if let Some(inner) = heap.items(item) => {
                heap.descend(open.len())?;
                open.push(inner);
            }
            Some(item) => {
                heap.reserve(size_of_val(&flat[..]))?;
                flat.push(item);
            }
        }
    }
    Ok(flat)
}

/// A vector of the first item of each collection, then the second of each, until the shortest ends.
/// > (interleave [:a :b :c] [1 2]) ;=> [:a 1 :b 2]
#[word]
fn interleave(heap: &mut Heap, coll: Rest) -> Result<Vec<Value>> {
    let counts: Vec<usize> = coll.clone().map(|arg| count(heap, arg)).collect::<Result<_>>()?;
    let length = counts.iter().copied().min().unwrap_or(0);
    heap.afford(length.saturating_mul(counts.len()))?;
    let columns: Vec<Vec<Value>> = coll.map(|arg| first_items(heap, arg, length)).collect::<Result<_>>()?;
    Ok((0..length).flat_map(|index| columns.iter().map(move |column| column[index])).collect())
}
