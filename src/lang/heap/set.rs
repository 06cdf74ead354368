//! Persistent sets, which keep the order of insertion. Each is stored as a map of its items to themselves, and so
//! a lookup gives the item.

use super::Heap;
use crate::lang::fault::Result;
use crate::lang::value::{Ref, Value};

impl Heap {
    /// Of equal items, the first decides the position.
    pub fn set(&mut self, items: &[Value]) -> Result<Value> {
        self.afford(2 * items.len())?;
        self.map(&doubled(items)).map(as_set)
    }

    pub fn member_count(&self, set: Value) -> Option<usize> {
        self.entry_count(as_map(set)?)
    }

    /// In the order of insertion.
    pub fn members(&self, set: Value) -> Option<impl Iterator<Item = Value>> {
        Some(self.entries(as_map(set)?)?.map(|(item, _)| item))
    }

    pub fn with_members(&mut self, set: Ref, items: &[Value]) -> Result<Value> {
        self.afford(2 * items.len())?;
        self.assoc_all(Value::Map(set), &doubled(items)).map(as_set)
    }

    pub fn without_member(&mut self, set: Value, item: Value) -> Result<Value> {
        as_map(set).map_or(Ok(set), |map| self.dissoc(map, item).map(as_set))
    }
}

fn doubled(items: &[Value]) -> Vec<Value> {
    items.iter().flat_map(|&item| [item, item]).collect()
}

fn as_map(set: Value) -> Option<Value> {
    if let Value::Set(at) = set { Some(Value::Map(at)) } else { None }
}

fn as_set(map: Value) -> Value {
    if let Value::Map(at) = map { Value::Set(at) } else { map }
}
