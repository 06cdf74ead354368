use super::{GcProgress, Heap, Value, collect, finish, number, numbers};
use crate::lang::value::{Closure, FunctionId, Handle, HandleKind, Ref, Variable};

#[test]
fn garbage_is_freed_even_in_a_ring_and_its_slots_are_reused() {
    let mut heap = Heap::default();
    let cell = heap.new_cell(Value::Nil);
    let ring = heap.vector(&[Value::Variable(Variable::Cell(cell))]);
    heap.set_cell(cell, &ring);
    collect(&mut heap, &[]);
    assert_eq!(heap.bytes(), 0);
    heap.string("a");
    heap.string("b");
    assert_eq!(heap.objects.len(), 2);
}

#[test]
fn closures_handles_and_cells_keep_what_they_refer_to() {
    let mut heap = Heap::default();
    let (name, kept, dropped) =
        (heap.new_string("Ball"), heap.new_string("kept"), heap.new_string("dropped"));
    let cell = heap.new_cell(Value::Handle(Handle { kind: HandleKind(0), id: 0, name }));
    let slots = heap.new_slots(&[Value::Variable(Variable::Cell(cell))], Some(kept));
    heap.begin_collection();
    heap.mark(Value::Function(Closure { function: FunctionId(0), slots }));
    assert_eq!(heap.collect_some(), GcProgress::Marked);
    assert_eq!(
        [slots, cell, name, kept, dropped].map(|at| heap.is_marked(at)),
        [true, true, true, true, false]
    );
    finish(&mut heap);
    assert_eq!(heap.text(*heap.cell(cell)), Some("Ball"));
}

#[test]
fn a_value_taken_out_of_a_cell_during_marking_survives() {
    let mut heap = Heap::default();
    let text = heap.string("still here");
    let cell = heap.new_cell(text);
    heap.begin_collection();
    heap.mark(Value::Variable(Variable::Cell(cell)));
    heap.set_cell(cell, &Value::Nil);
    finish(&mut heap);
    assert_eq!(heap.text(text), Some("still here"));
}

#[test]
fn stale_roots_are_harmless() {
    let mut heap = Heap::default();
    let stale = [heap.vector(&numbers(0..2)), heap.string("gone"), Value::Map(Ref(1_000))];
    collect(&mut heap, &[]);
    let cell = heap.new_cell(number(7));
    collect(&mut heap, &stale);
    assert_eq!(heap.cell(cell).number(), Some(7.0));
    collect(&mut heap, &[]);
    assert_eq!(heap.bytes(), 0);
}

#[test]
fn deep_data_is_collected_cloned_and_dropped_without_recursion() {
    let mut heap = Heap::default();
    let deep = (0..100_000).fold(Value::Nil, |inner, _| heap.list(&[inner]));
    let before = heap.bytes();
    collect(&mut heap, &[deep]);
    assert_eq!(heap.clone().bytes(), before);
}

#[test]
fn a_clone_is_independent() {
    let mut heap = Heap::default();
    let cell = heap.new_cell(number(1));
    let clone = heap.clone();
    heap.set_cell(cell, &number(2));
    heap.intern("later");
    collect(&mut heap, &[]);
    assert_eq!((clone.cell(cell).number(), clone.find_name("later")), (Some(1.0), None));
}

/// Makes a little garbage in each step, beside 2 MB that lives. Returns the most memory in use, and
/// the fewest steps that a cycle took.
fn churn(limit: usize) -> (usize, usize) {
    let mut heap = Heap::default();
    heap.meter.limits.memory = limit;
    let (live, garbage) = (heap.vector(&numbers(0..55_000)), numbers(0..200));
    let (mut peak, mut cycles) = (0, Vec::new());
    for _ in 0..1_500 {
        heap.vector(&garbage);
        peak = peak.max(heap.bytes());
        if heap.wants_collection() {
            heap.begin_collection();
            heap.mark(live);
            cycles.push(0);
        }
        if heap.is_collecting() {
            heap.collect_some();
            *cycles.last_mut().unwrap() += 1;
        }
    }
    cycles.pop();
    (peak, cycles.into_iter().min().unwrap())
}

#[test]
fn a_cycle_is_spread_over_many_steps_and_keeps_up() {
    let (peak, steps) = churn(1 << 30);
    assert!(peak < 6_000_000 && steps > 50, "{peak} bytes, {steps} steps");
}

#[test]
fn garbage_alone_does_not_reach_the_memory_limit() {
    assert!(churn(2_500_000).0 < 2_500_000);
}

#[test]
fn names_count_towards_memory_and_pressure_lasts_one_cycle() {
    let mut heap = Heap::default();
    heap.add_pressure(2 << 20);
    assert!(heap.wants_collection());
    collect(&mut heap, &[]);
    assert!(!heap.wants_collection());

    heap.meter.limits.memory = 1000;
    assert!(heap.reserve(0).is_ok());
    heap.intern(&"n".repeat(1000));
    assert_eq!(heap.reserve(0).unwrap_err().message, "this passes the limit of 1,000 bytes of script memory");
}
