//! Persistent maps, which keep the order of insertion.
//!
//! A small map is one leaf of keys and values in turn. A large one is a persistent vector of them, indexed by a
//! HAMT. Removal leaves a tombstone, and the map is rebuilt once half of its entries are tombstones.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Heap;
use super::hamt::Posting;
use super::object::Object;
use super::recycle::contents;
use crate::lang::fault::Result;
use crate::lang::value::{Name, Ref, Value, Variable};

/// The most entries that are searched one by one.
const MAX_SMALL: usize = 8;

/// The key of a removed entry. No script can make it.
const TOMBSTONE: Value = Value::Variable(Variable::Cell(Ref::NONE));

fn is_tombstone(key: &Value) -> bool {
    matches!(key, Value::Variable(Variable::Cell(Ref::NONE)))
}

/// The fuel that indexing one entry costs.
const INDEX_COST: usize = 16;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LargeMap {
    /// Items are only ever added in pairs, so a key and its value share a leaf.
    pub entries: Ref,
    pub index: Ref,
    count: u32,
    tombstones: u32,
    /// How many tombstones come before the first entry. Walks skip them, so that a map can serve as a queue.
    leading: u32,
}

impl Heap {
    /// From keys and values in turn. Of two equal keys, the first decides the position and the last the value.
    pub fn map(&mut self, keys_and_values: &[Value]) -> Result<Value> {
        self.new_map(keys_and_values).map(Value::Map)
    }

    fn new_map(&mut self, keys_and_values: &[Value]) -> Result<Ref> {
        let (entries, _) = keys_and_values.as_chunks::<2>();
        if entries.len() <= MAX_SMALL { self.new_small(entries) } else { self.new_large(entries) }
    }

    /// A map of a few keywords, all different, which are given without their colons.
    pub fn record(&mut self, fields: &[(&str, Value)]) -> Value {
        let mut items = self.recycler.values.take(2 * fields.len());
        for (entry, &(name, value)) in contents(&mut items).as_chunks_mut().0.iter_mut().zip(fields) {
            *entry = [self.keyword(name), value];
        }
        Value::Map(self.allocate(Object::Leaf(items)))
    }

    pub fn entry_count(&self, map: Value) -> Option<usize> {
        let Value::Map(at) = map else { return None };
        Some(self.table(at).map_or_else(|| self.leaf(at).len() / 2, |table| table.count as usize))
    }

    /// In the order of insertion.
    pub fn entries(&self, map: Value) -> Option<impl Iterator<Item = (Value, Value)>> {
        let Value::Map(at) = map else { return None };
        let (stored, mut next) =
            self.table(at).map_or((at, 0), |table| (table.entries, 2 * table.leading as usize));
        let mut run: &[Value] = &[];
        let all = std::iter::from_fn(move || {
            if run.is_empty() {
                run = self.run_from(stored, next);
                next += run.len();
            }
            run.split_off(..2).map(|entry| (entry[0], entry[1]))
        });
        Some(all.filter(|(key, _)| !is_tombstone(key)))
    }

    /// The entries of a map that is stored as one leaf, which are quicker to walk so.
    #[inline]
    pub fn small_entries(&self, map: Value) -> Option<&[[Value; 2]]> {
        let Value::Map(at) = map else { return None };
        if let Object::Leaf(items) = self.at(at) { Some(items.as_chunks().0) } else { None }
    }

    /// `None` if the key is missing, or `map` is neither a map nor a set, and has none attached.
    #[inline]
    pub fn get(&self, map: Value, key: Value) -> Result<Option<Value>> {
        let map = if map.is_name() { self.attached_to(map).unwrap_or_default() } else { map };
        let (Value::Map(at) | Value::Set(at)) = map else { return Ok(None) };
        self.get_at(at, &key, 0)
    }

    /// The value of a keyword, which is given without its colon. It costs no fuel.
    pub fn field(&self, map: Value, keyword: &str) -> Option<Value> {
        self.value_of(&map, self.find_name(keyword)?).copied()
    }

    /// The same for a name that is interned.
    #[inline(always)]
    pub fn value_of(&self, map: &Value, name: Name) -> Option<&Value> {
        let (Value::Map(at) | Value::Set(at)) = *map else { return None };
        match self.at(at) {
            Object::Leaf(items) => {
                let is_it = |[key, _]: &&[Value; 2]| matches!(*key, Value::Keyword(key) if key == name);
                items.as_chunks().0.iter().find(is_it).map(|[_, value]| value)
            }
            _ => self.value_in_large(at, name),
        }
    }

    #[inline(never)]
    fn value_in_large(&self, at: Ref, name: Name) -> Option<&Value> {
        let table = self.table(at)?;
        let mut entries =
            self.postings_in(table, self.hash_keyword(name) as u32).map(|at| self.entry(table, at));
        entries.find(|entry| matches!(entry[0], Value::Keyword(key) if key == name)).map(|entry| &entry[1])
    }

    /// A map that starts with this entry, and goes on with the others of `map`, which may be `nil`.
    pub fn with_first_field(&mut self, map: Value, name: Name, value: Value) -> Result<Value> {
        let first = [Value::Keyword(name), value];
        match map {
            Value::Map(at)
                if self.small_entries(map).is_some_and(|entries| entries.len() < MAX_SMALL)
                    && self.value_of(&map, name).is_none() =>
            {
                Ok(Value::Map(self.spliced_leaf(at, 0..0, &first)))
            }
            Value::Map(_) => {
                let entries = self.entries(map).into_iter().flatten();
                let others = entries.filter(|(key, _)| !matches!(key, Value::Keyword(key) if *key == name));
                let items: Vec<Value> =
                    first.into_iter().chain(others.flat_map(<[Value; 2]>::from)).collect();
                self.map(&items)
            }
            _ => Ok(Value::Map(self.new_leaf(&first))),
        }
    }

    /// Any value but a map is taken for an empty one.
    #[inline(always)]
    pub fn assoc(&mut self, map: Value, key: Value, value: Value) -> Result<Value> {
        let Value::Map(at) = map else { return self.map(&[key, value]) };
        self.assoc_at(at, key, value).map(Value::Map)
    }

    fn assoc_at(&mut self, at: Ref, key: Value, value: Value) -> Result<Ref> {
        let Some(table) = self.table(at) else {
            let end = self.leaf(at).len();
            return match self.find_small(self.leaf(at), &key, 0)? {
                Some(index) => Ok(self.spliced_leaf(at, index + 1..index + 2, &[value])),
                None if end < 2 * MAX_SMALL => Ok(self.spliced_leaf(at, end..end, &[key, value])),
                None => self.rebuilt(Value::Map(at), &[key, value]),
            };
        };
        let hash = self.hash_at(&key, 0)? as u32;
        let table = match self.find_large(table, &key, hash, 0)? {
            Some((posting, _)) => LargeMap {
                entries: self.replaced(table.entries, 2 * posting.position as usize + 1, &[value]),
                ..table
            },
            None => {
                let posting = Posting { hash, position: table.count + table.tombstones };
                let entries = self.appended(table.entries, &[key, value]);
                let index = self.add_posting(table.index, posting);
                LargeMap { entries, index, count: table.count + 1, ..table }
            }
        };
        Ok(self.allocate(Object::LargeMap(table)))
    }

    /// As `assoc` for each key and value in turn.
    pub fn assoc_all(&mut self, mut map: Value, keys_and_values: &[Value]) -> Result<Value> {
        // Each `assoc` leaves a path of garbage, so beyond a few it is cheaper to start afresh.
        if keys_and_values.len() > 2 + self.entry_count(map).unwrap_or(0) / 4 {
            return self.rebuilt(map, keys_and_values).map(Value::Map);
        }
        for &[key, value] in keys_and_values.as_chunks().0 {
            self.afford(INDEX_COST)?;
            map = self.assoc(map, key, value)?;
        }
        Ok(map)
    }

    /// Any value but a map is given back as it is.
    pub fn dissoc(&mut self, map: Value, key: Value) -> Result<Value> {
        let Value::Map(at) = map else { return Ok(map) };
        let Some(table) = self.table(at) else {
            let found = self.find_small(self.leaf(at), &key, 0)?;
            return Ok(found.map_or(map, |index| Value::Map(self.spliced_leaf(at, index..index + 2, &[]))));
        };
        let Some((posting, _)) = self.find_large(table, &key, self.hash_at(&key, 0)? as u32, 0)? else {
            return Ok(map);
        };
        let entries = self.replaced(table.entries, 2 * posting.position as usize, &[TOMBSTONE, Value::Nil]);
        let is_removed =
            |position: &u32| self.run_from(entries, 2 * *position as usize).first().is_some_and(is_tombstone);
        let skipped = (table.leading..table.count + table.tombstones).take_while(is_removed).count();
        self.meter.charge(skipped)?;
        let table = LargeMap {
            entries,
            index: self.without_posting(table.index, 0, posting),
            count: table.count - 1,
            tombstones: table.tombstones + 1,
            leading: table.leading + skipped as u32,
        };
        let smaller = Value::Map(self.allocate(Object::LargeMap(table)));
        if table.tombstones > table.count { self.rebuilt(smaller, &[]).map(Value::Map) } else { Ok(smaller) }
    }

    #[inline]
    pub(super) fn get_at(&self, at: Ref, key: &Value, depth: usize) -> Result<Option<Value>> {
        let Some(table) = self.table(at) else {
            let items = self.leaf(at);
            return Ok(self.find_small(items, key, depth)?.map(|index| items[index + 1]));
        };
        let found = self.find_large(table, key, self.hash_at(key, depth)? as u32, depth)?;
        Ok(found.map(|(_, value)| *value))
    }

    #[inline]
    fn table(&self, at: Ref) -> Option<LargeMap> {
        match self.at(at) {
            Object::LargeMap(table) => Some(*table),
            _ => None,
        }
    }

    /// Leaves out those that only a later version of the map has reached.
    #[inline(always)]
    fn postings_in(&self, table: LargeMap, hash: u32) -> impl Iterator<Item = Posting> {
        self.postings(table.index, hash)
            .filter(move |posting| posting.position < table.count + table.tombstones)
    }

    /// Starts with the key and its value.
    fn entry(&self, table: LargeMap, posting: Posting) -> &[Value] {
        self.run_from(table.entries, 2 * posting.position as usize)
    }

    /// The index of the key among keys and values in turn.
    #[inline]
    fn find_small(&self, items: &[Value], key: &Value, depth: usize) -> Result<Option<usize>> {
        let (entries, _) = items.as_chunks::<2>();
        if let Value::Keyword(name) = key {
            let found =
                entries.iter().position(|[held, _]| matches!(held, Value::Keyword(held) if held == name));
            return Ok(found.map(|position| 2 * position));
        }
        for (position, [held, _]) in entries.iter().enumerate() {
            if self.equal_at(held, key, depth)? {
                return Ok(Some(2 * position));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn find_large(
        &self,
        table: LargeMap,
        key: &Value,
        hash: u32,
        depth: usize,
    ) -> Result<Option<(Posting, &Value)>> {
        for posting in self.postings_in(table, hash) {
            self.meter.charge(4)?;
            let entry = self.entry(table, posting);
            if self.equal_at(&entry[0], key, depth)? {
                return Ok(Some((posting, &entry[1])));
            }
        }
        Ok(None)
    }

    fn rebuilt(&mut self, map: Value, more: &[Value]) -> Result<Ref> {
        self.afford(2 * self.entry_count(map).unwrap_or(0) + more.len())?;
        let old = self.entries(map).into_iter().flatten().flat_map(<[Value; 2]>::from);
        let items: Vec<Value> = old.chain(more.iter().copied()).collect();
        self.new_map(&items)
    }

    fn new_small(&mut self, entries: &[[Value; 2]]) -> Result<Ref> {
        let is_new_keyword = |(index, [key, _]): (usize, &[Value; 2])| match *key {
            Value::Keyword(name) => !entries[..index]
                .iter()
                .any(|[held, _]| matches!(*held, Value::Keyword(held) if held == name)),
            _ => false,
        };
        if entries.iter().enumerate().all(is_new_keyword) {
            return Ok(self.new_leaf(entries.as_flattened()));
        }
        let (mut items, mut end) = ([Value::Nil; 2 * MAX_SMALL], 0);
        for entry in entries {
            match self.find_small(&items[..end], &entry[0], 0)? {
                Some(index) => items[index + 1] = entry[1],
                None => {
                    items[end..end + 2].copy_from_slice(entry);
                    end += 2;
                }
            }
        }
        Ok(self.new_leaf(&items[..end]))
    }

    fn new_large(&mut self, entries: &[[Value; 2]]) -> Result<Ref> {
        // A key, a value, and at most as much again in the index.
        self.afford(3 * entries.len())?;
        self.meter.charge(INDEX_COST * entries.len())?;
        let mut kept: Vec<[Value; 2]> = Vec::with_capacity(entries.len());
        let mut postings = BTreeSet::<Posting>::new();
        'entries: for &[key, value] in entries {
            let hash = self.hash_at(&key, 0)? as u32;
            for rival in postings.range(Posting { hash, position: 0 }..=Posting { hash, position: u32::MAX })
            {
                self.meter.charge(4)?;
                let [held, held_value] = &mut kept[rival.position as usize];
                if self.equal_at(held, &key, 0)? {
                    *held_value = value;
                    continue 'entries;
                }
            }
            postings.insert(Posting { hash, position: kept.len() as u32 });
            kept.push([key, value]);
        }
        let table = LargeMap {
            entries: self.new_sequence(kept.as_flattened()),
            index: self.new_root(&Vec::from_iter(postings)),
            count: kept.len() as u32,
            tombstones: 0,
            leading: 0,
        };
        Ok(self.allocate(Object::LargeMap(table)))
    }
}
