//! Collections against `Vec` and `IndexMap`, with old versions kept and the collector running.

use indexmap::IndexMap;
use proptest::collection::vec;
use proptest::prelude::*;
use rustc_hash::FxBuildHasher;

use super::{Heap, Value, collect, number, numbers};
use crate::lang::seeded;
use crate::lang::value::{Handle, HandleKind};

/// Odd numbers become strings, which are lost if the collector misses them.
fn encode(heap: &mut Heap, item: usize) -> Value {
    if item % 2 == 1 { heap.string(&item.to_string()) } else { number(item) }
}

fn decode(heap: &Heap, value: Value) -> usize {
    value.number().map_or_else(|| heap.text(value).unwrap().parse().unwrap(), |number| number as usize)
}

/// One step of a collector that never rests.
fn collect_a_little(heap: &mut Heap, roots: impl Iterator<Item = Value>) {
    if !heap.is_collecting() {
        heap.begin_collection();
        roots.for_each(|root| heap.mark(root));
    }
    heap.collect_some();
}

/// Mostly small, so that sequences pass through every length near a leaf's.
fn size() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 0..5_usize, 2 => 0..40_usize, 1 => 0..700_usize]
}

fn check_sequence(heap: &Heap, sequence: Value, model: &[usize], is_list: bool) {
    let items: Vec<usize> = heap.items(sequence).unwrap().map(|item| decode(heap, item)).collect();
    assert_eq!(items, model);
    assert_eq!(heap.length(sequence), Some(model.len()));
    for index in (0..model.len() + 8).step_by(7) {
        assert_eq!(heap.nth(sequence, index).map(|item| decode(heap, item)), model.get(index).copied());
    }
    let is_three_numbers = model.len() == 3 && model.iter().all(|item| item % 2 == 0);
    assert_eq!(matches!(sequence, Value::List(_)), is_list);
    assert_eq!(matches!(sequence, Value::Vec3(_)), is_three_numbers && !is_list);
}

type Model = IndexMap<usize, usize, FxBuildHasher>;

fn check_map(heap: &mut Heap, map: Value, model: &Model) {
    let entries = heap.entries(map).unwrap().map(|(key, value)| (decode(heap, key), decode(heap, value)));
    assert_eq!(entries.collect::<Vec<_>>(), Vec::from_iter(model.clone()));
    assert_eq!(heap.entry_count(map), Some(model.len()));
    for key in (0..300).step_by(11).chain(model.keys().copied().step_by(5)) {
        let encoded = encode(heap, key);
        assert_eq!(
            heap.get(map, encoded).unwrap().map(|value| decode(heap, value)),
            model.get(&key).copied()
        );
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn sequences_behave_as_vec(is_list: bool, steps in vec((0..7, size(), 0..1000_usize), 60)) {
        let mut heap = Heap::default();
        let empty = if is_list { heap.list(&[]) } else { heap.vector(&[]) };
        let mut versions = vec![(empty, Vec::new())];
        for (operation, size, seed) in steps {
            let from = if seed % 5 == 0 { seed % versions.len() } else { versions.len() - 1 };
            let (mut sequence, mut model) = versions[from].clone();
            let fresh: Vec<usize> = (0..size).map(|index| seed + index * (seed % 3)).collect();
            let values: Vec<Value> = fresh.iter().map(|item| encode(&mut heap, *item)).collect();
            match operation {
                0 => {
                    sequence = values.iter().fold(sequence, |sequence, item| heap.push_front(sequence, *item));
                    model.splice(0..0, fresh.into_iter().rev());
                }
                1 | 2 => {
                    let batches = values.chunks(if operation == 1 { 1 } else { 1000 });
                    sequence = batches.fold(sequence, |sequence, items| heap.push_back(sequence, items));
                    model.extend(fresh);
                }
                3 | 4 => {
                    let count = if operation == 3 { size } else { model.len().saturating_sub(size) };
                    sequence = heap.skip(sequence, count);
                    model.drain(..count.min(model.len()));
                }
                5 if !model.is_empty() => {
                    let (index, item) = (seed % model.len(), encode(&mut heap, size));
                    sequence = heap.set_nth(sequence, index, item);
                    model[index] = size;
                }
                _ => (sequence, model) = (if is_list { heap.list(&values) } else { heap.vector(&values) }, fresh),
            }
            check_sequence(&heap, sequence, &model, is_list);
            versions.push((sequence, model));
            if versions.len() > 6 {
                versions.remove(seed % 6);
            }
            collect_a_little(&mut heap, versions.iter().map(|version| version.0));
        }
        for (sequence, model) in versions {
            check_sequence(&heap, sequence, &model, is_list);
        }
    }

    #[test]
    fn maps_behave_as_index_map(steps in vec((0..4, size(), 0..300_usize), 30)) {
        let mut heap = Heap::default();
        let mut versions = vec![(heap.map(&[]).unwrap(), Model::default())];
        for (operation, size, seed) in steps {
            let from = if seed % 5 == 0 { seed % versions.len() } else { versions.len() - 1 };
            let (mut map, mut model) = versions[from].clone();
            let entries: Vec<_> = (0..size / 2 + 1).map(|index| ((seed + 7 * index) % 300, index)).collect();
            let flat: Vec<Value> = entries.iter().flat_map(|(key, value)| [*key, *value]).map(|item| encode(&mut heap, item)).collect();
            match operation {
                0 => {
                    map = flat.chunks(2).fold(map, |map, entry| heap.assoc(map, entry[0], entry[1]).unwrap());
                    model.extend(entries);
                }
                1 => {
                    map = heap.assoc_all(map, &flat).unwrap();
                    model.extend(entries);
                }
                _ => {
                    let present = model.keys().copied().skip(seed % 3).take(size);
                    for key in present.chain([seed]).collect::<Vec<_>>() {
                        let encoded = encode(&mut heap, key);
                        map = heap.dissoc(map, encoded).unwrap();
                        model.shift_remove(&key);
                    }
                }
            }
            check_map(&mut heap, map, &model);
            versions.push((map, model));
            if versions.len() > 6 {
                versions.remove(seed % 6);
            }
            collect_a_little(&mut heap, versions.iter().map(|version| version.0));
        }
        for (map, model) in versions {
            check_map(&mut heap, map, &model);
        }
    }
}

#[test]
fn a_sequence_grows_at_both_ends_through_three_levels() {
    let mut heap = Heap::default();
    let mut sequence = heap.vector(&numbers(20_000..40_000));
    for index in 0..20_000 {
        sequence = heap.push_front(sequence, number(19_999 - index));
        sequence = heap.push_back(sequence, &[number(40_000 + index)]);
    }
    for skipped in [0, 1, 9_999, 20_000, 45_000, 59_990] {
        let rest = heap.skip(sequence, skipped);
        assert!(heap.items(rest).unwrap().map(|item| decode(&heap, item)).eq(skipped..60_000));
    }
}

#[test]
fn keys_whose_hashes_collide_stay_apart() {
    let mut heap = Heap::default();
    let name = heap.new_string("Twin");
    let twin = |id: usize| Value::Handle(Handle { kind: HandleKind(0), id: id as u64, name });
    let mut map = heap.map(&[]).unwrap();
    for id in 0..30 {
        map = heap.assoc(map, twin(id), number(id)).unwrap();
    }
    for id in (0..30).step_by(3) {
        map = heap.dissoc(map, twin(id)).unwrap();
    }
    for id in 0..30 {
        let found = heap.get(map, twin(id)).unwrap().map(|value| decode(&heap, value));
        assert_eq!(found, (id % 3 != 0).then_some(id));
    }
}

#[test]
fn a_change_to_a_large_collection_copies_little() {
    let mut heap = Heap::default();
    let (vector, map) = (heap.vector(&numbers(0..50_000)), heap.map(&numbers(0..50_000)).unwrap());
    let changes: [&dyn Fn(&mut Heap) -> Value; 7] = [
        &|heap| heap.push_back(vector, &[Value::Nil]),
        &|heap| heap.push_front(vector, Value::Nil),
        &|heap| heap.set_nth(vector, 25_000, Value::Nil),
        &|heap| heap.skip(vector, 12_345),
        &|heap| heap.assoc(map, number(1), Value::Nil).unwrap(),
        &|heap| heap.assoc(map, number(2_000), Value::Nil).unwrap(),
        &|heap| heap.dissoc(map, number(2_000)).unwrap(),
    ];
    for change in changes {
        let before = heap.bytes();
        change(&mut heap);
        assert!(heap.bytes() - before < 4096, "{} bytes", heap.bytes() - before);
    }
}

#[test]
fn a_queue_and_a_churning_map_keep_only_what_they_hold() {
    let mut heap = Heap::default();
    let (mut queue, mut map) = (heap.vector(&numbers(0..100)), heap.map(&numbers(0..100)).unwrap());
    collect(&mut heap, &[queue, map]);
    let at_first = heap.bytes();
    for index in 0..5_000 {
        queue = heap.push_back(queue, &[number(index)]);
        queue = heap.skip(queue, 1);
        map = heap.assoc(map, number(100 + 2 * index), Value::Nil).unwrap();
        map = heap.dissoc(map, number(2 * index)).unwrap();
    }
    collect(&mut heap, &[queue, map]);
    assert!(heap.bytes() < 2 * at_first, "{at_first} bytes grew to {}", heap.bytes());
}

#[test]
fn versions_that_grow_from_one_collection_never_see_each_others_items() {
    let mut heap = Heap::default();
    let (mut map, mut sequence) = (heap.map(&[]).unwrap(), heap.vector(&[]));
    let (mut model, mut versions) = (Model::default(), Vec::new());
    for key in 0..120 {
        // Each version grows three ways. Whichever is first grows in place, and for a while that is the trunk.
        for (index, branch) in [Some(key), None, Some(key + 150)]
            .into_iter()
            .enumerate()
            .cycle()
            .skip(if key < 60 { 1 } else { key })
            .take(3)
        {
            let (key, mut model) = (branch.unwrap_or(key), model.clone());
            let item = encode(&mut heap, key);
            model.insert(key, index);
            let value = encode(&mut heap, index);
            let grown = (heap.assoc(map, item, value).unwrap(), heap.push_back(sequence, &[item]));
            versions.push((grown, model, branch.is_none()));
        }
        let trunk = versions.iter().rfind(|(.., is_trunk)| *is_trunk).unwrap();
        ((map, sequence), model) = (trunk.0, trunk.1.clone());
        collect_a_little(&mut heap, versions.iter().flat_map(|((map, sequence), ..)| [*map, *sequence]));
    }
    for ((map, sequence), model, _) in versions {
        check_map(&mut heap, map, &model);
        check_sequence(&heap, sequence, &Vec::from_iter(model.keys().copied()), false);
    }
}
