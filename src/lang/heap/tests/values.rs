//! Comparing, hashing and printing.

use glam::DQuat;

use super::{Heap, Value, number, numbers};
use crate::lang::heap::{Opaque, format_number};
use crate::lang::units::Unit;
use crate::lang::value::{Handle, HandleKind, Written};

#[derive(Debug)]
struct Ball(f64);

impl Opaque for Ball {
    fn noun(&self) -> &'static str {
        "a shape"
    }

    fn show(&self) -> String {
        format!("(ball {})", self.0)
    }
}

fn handle(heap: &mut Heap, id: u64, name: &str) -> Value {
    Value::Handle(Handle { kind: HandleKind(0), id, name: heap.new_string(name) })
}

fn two_seconds() -> Value {
    Value::Written(Written { value: 2.0, unit: Unit::from_suffix("s"), span: Default::default() })
}

/// The values of a group are equal, and differ from those of every other group.
fn groups(heap: &mut Heap) -> Vec<Vec<Value>> {
    let entries = numbers(0..40);
    let reversed: Vec<Value> = entries.chunks(2).rev().flatten().copied().collect();
    let shrunk =
        (2..20).fold(heap.map(&entries).unwrap(), |map, key| heap.dissoc(map, number(2 * key)).unwrap());
    let turn = DQuat::from_rotation_y(1.0);
    vec![
        vec![Value::Nil],
        vec![false.into()],
        vec![0.0.into(), (-0.0).into()],
        vec![number(2), two_seconds()],
        vec![heap.keyword("Ball")],
        vec![heap.string("Ball"), heap.string("Ball"), handle(heap, 1, "Ball")],
        vec![heap.list(&[]), heap.vector(&[])],
        vec![
            heap.list(&numbers(0..3)),
            heap.vector(&numbers(0..3)),
            heap.vector(&[(-0.0).into(), number(1), two_seconds()]),
        ],
        vec![heap.list(&entries), heap.vector(&entries)],
        vec![heap.map(&[]).unwrap()],
        vec![heap.map(&entries).unwrap(), heap.map(&reversed).unwrap()],
        vec![heap.map(&entries[..4]).unwrap(), shrunk],
        vec![heap.rotation(turn), heap.rotation(-turn)],
        vec![heap.object(Ball(1.0)), heap.object(Ball(1.0))],
        vec![heap.object(Ball(2.0))],
    ]
}

#[test]
fn values_are_equal_and_hash_alike_exactly_when_they_should() {
    let mut heap = Heap::default();
    let all: Vec<(usize, Value)> = (groups(&mut heap).into_iter().enumerate())
        .flat_map(|(group, values)| values.into_iter().map(move |value| (group, value)))
        .collect();
    for (group, a) in &all {
        for (other, b) in &all {
            let hash_alike = heap.hash_at(a, 0).unwrap() == heap.hash_at(b, 0).unwrap();
            assert_eq!([heap.equal(*a, *b).unwrap(), hash_alike], [group == other; 2], "{a:?} and {b:?}");
        }
    }
}

#[test]
fn a_hash_does_not_depend_on_where_things_are_kept() {
    let hashes = |heap: &mut Heap| -> Vec<u64> {
        groups(heap).iter().flatten().map(|value| heap.hash_at(value, 0).unwrap()).collect()
    };
    let mut used = Heap::default();
    used.keyword("other");
    used.string("other");
    assert_eq!(hashes(&mut used), hashes(&mut Heap::default()));
}

#[test]
fn handles_of_one_name_differ_by_id() {
    let mut heap = Heap::default();
    let (old, new) = (handle(&mut heap, 1, "Ball"), handle(&mut heap, 2, "Ball"));
    assert!(!heap.equal(old, new).unwrap());
}

#[test]
fn fields_are_found_in_small_and_large_maps() {
    let mut heap = Heap::default();
    let names: Vec<String> = (0..12).map(|index| format!("f{index}")).collect();
    let fields: Vec<_> = names.iter().map(String::as_str).zip(numbers(0..12)).collect();
    let record = heap.record(&fields);
    let large = heap.assoc(record, Value::Nil, Value::Nil).unwrap();
    heap.keyword("absent");
    for map in [record, large] {
        assert_eq!(heap.field(map, "f11").and_then(|value| value.number()), Some(11.0));
        assert!(heap.field(map, "absent").is_none() && heap.field(map, "unknown").is_none());
    }
}

#[test]
fn numbers_print_short_and_read_back() {
    let cases = [
        (3.0, "3"),
        (-0.0, "0"),
        (0.1 + 0.2, "0.30000000000000004"),
        (1e15, "1000000000000000"),
        (1e300, "1e300"),
        (-2.5e-7, "-2.5e-7"),
        (f64::INFINITY, "inf"),
        (f64::NEG_INFINITY, "-inf"),
        (f64::NAN, "NaN"),
    ];
    for (number, text) in cases {
        assert_eq!(format_number(number), text);
    }
}

#[test]
fn values_print_as_source_or_for_people() {
    let mut heap = Heap::default();
    let items =
        [heap.string("a\"\n\u{1}é"), handle(&mut heap, 0, "Ball"), two_seconds(), heap.object(Ball(0.1))];
    let (list, turn) = (heap.list(&items), heap.rotation(-DQuat::IDENTITY));
    let map = heap.record(&[("a", list), ("b", turn)]);
    assert_eq!(heap.print(map).unwrap(), r#"{:a ("a\"\n\u0001é" "Ball" 2s (ball 0.1)), :b (rot [1 0 0] 0)}"#);
    assert_eq!(heap.display(list).unwrap(), "(a\"\n\u{1}é Ball 2 (ball 0.1))");
    assert_eq!(
        [list, items[1], items[3]].map(|value| heap.noun(value)),
        ["a list of 4 items", "a body", "a shape"]
    );
    assert_eq!(heap.downcast::<Ball>(items[3]).map(|ball| ball.0), Some(0.1));
}

/// The errors, if any, of comparing, hashing and printing two equal values.
fn walk(heap: &Heap, [a, b]: [Value; 2]) -> [Option<String>; 3] {
    let walks: [&dyn Fn() -> Option<_>; 3] =
        [&|| heap.equal(a, b).err(), &|| heap.hash_at(&a, 0).err(), &|| heap.print(a).err()];
    walks.map(|walk| {
        heap.meter.refill();
        walk().map(|fault| fault.message.clone())
    })
}

#[test]
fn nesting_is_bounded_in_items_keys_and_values() {
    let wrappers: [fn(&mut Heap, Value) -> Value; 3] = [
        |heap, inner| heap.list(&[inner]),
        |heap, inner| heap.map(&[inner, Value::Nil]).unwrap(),
        |heap, inner| heap.map(&[Value::Nil, inner]).unwrap(),
    ];
    for wrap in wrappers {
        let mut heap = Heap::default();
        let deepest = [(); 2].map(|()| (0..500).fold(Value::Nil, |inner, _| wrap(&mut heap, inner)));
        assert_eq!(walk(&heap, deepest), [None, None, None]);
        let too_deep = deepest.map(|inner| wrap(&mut heap, inner));
        for error in walk(&heap, too_deep) {
            assert_eq!(error.unwrap(), "this passes the limit of 500 levels of nesting");
        }
        assert!(heap.brief(too_deep[0]).ends_with('…'));
    }
}

#[test]
fn data_that_doubles_at_each_level_meets_a_limit() {
    let mut heap = Heap::default();
    let huge = [(); 2].map(|()| (0..100).fold(Value::Nil, |inner, _| heap.list(&[inner, inner])));
    heap.meter.limits.instructions = 100_000;
    for error in walk(&heap, huge) {
        assert_eq!(error.unwrap(), "this passes the limit of 100,000 instructions in one step");
    }
    assert_eq!(heap.brief(huge[0]), "(".repeat(60) + "…");

    heap.meter.set_fuel(i64::MAX);
    heap.meter.limits.memory = 64 << 10;
    assert_eq!(heap.print(huge[0]).unwrap_err().message, "this passes the limit of 64 KiB of script memory");
}
