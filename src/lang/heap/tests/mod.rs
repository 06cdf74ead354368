mod collector;
mod models;
mod values;

use super::{GcProgress, Heap};
use crate::lang::value::Value;

fn number(value: usize) -> Value {
    Value::Num(value as f64)
}

fn numbers(range: std::ops::Range<usize>) -> Vec<Value> {
    range.map(number).collect()
}

/// A whole cycle.
fn collect(heap: &mut Heap, roots: &[Value]) {
    heap.begin_collection();
    roots.iter().for_each(|root| heap.mark(*root));
    finish(heap);
}

fn finish(heap: &mut Heap) {
    while heap.collect_some() != GcProgress::Done {}
}
