//! Copying values into a runtime's heap, and out of it.

use super::{MAX_VALUE_DEPTH, Value};
use crate::lang::fault::Result;
use crate::lang::value::{Symbol, Value as Inner};
use crate::runtime::prelude::*;

fn descend(heap: &Heap, depth: usize) -> Result<usize> {
    let limits = heap.meter.limits;
    match depth {
        _ if depth >= limits.nesting => Err(limits.passed(Limit::Nesting)),
        MAX_VALUE_DEPTH.. => Err(Fault::new(format!(
            "a value for a host, or from one, can nest at most {MAX_VALUE_DEPTH} deep"
        ))
        .hint("use a flatter shape, such as a vector of items")),
        _ => Ok(depth + 1),
    }
}

/// The result is no root for the collector, so it is valid only until script next runs.
pub fn import(heap: &mut Heap, value: &Value) -> Result<Inner> {
    import_at(heap, value, 0)
}

fn import_at(heap: &mut Heap, value: &Value, depth: usize) -> Result<Inner> {
    if let Value::String(text) | Value::Keyword(text) | Value::Symbol(text) = value {
        heap.reserve(text.len())?;
    }
    Ok(match value {
        Value::Nil => Inner::Nil,
        Value::Bool(value) => Inner::Bool(*value),
        Value::Number(number) => Inner::Num(*number),
        Value::String(text) => heap.string(text),
        Value::Keyword(name) => heap.keyword(name),
        Value::Symbol(name) => Inner::Symbol(Symbol {
            name: heap.intern(name),
            origin: Default::default(),
            span: Default::default(),
        }),
        Value::List(items) => import_all(heap, items.iter(), depth).map(|items| heap.list(&items))?,
        Value::Vector(items) => import_all(heap, items.iter(), depth).map(|items| heap.vector(&items))?,
        Value::Map(entries) => {
            let items = import_all(heap, entries.iter().flat_map(|(key, value)| [key, value]), depth)?;
            heap.map(&items)?
        }
        Value::Rotation(parts) => {
            let rotation = DQuat::from_array(*parts);
            if !rotation.length().is_normal() {
                return Err(Fault::new(format!("{parts:?} is not a rotation"))
                    .hint("give a unit quaternion, in the order x, y, z, w"));
            }
            // One that came from a script goes back with the same bits.
            let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-12;
            heap.rotation(if is_unit { rotation } else { rotation.normalize() })
        }
        Value::Opaque(text) => {
            return Err(Fault::new(format!("`{text}` is not data, so it cannot go back to a script"))
                .hint("keep it in the script, under a name"));
        }
    })
}

fn import_all<'v>(
    heap: &mut Heap,
    items: impl Iterator<Item = &'v Value>,
    depth: usize,
) -> Result<Vec<Inner>> {
    let depth = descend(heap, depth)?;
    let items: Vec<Inner> = items.map(|item| import_at(heap, item, depth)).collect::<Result<_>>()?;
    heap.afford(items.len())?;
    Ok(items)
}

/// Counts what it has copied, since a value that shares its parts may be far larger as a tree.
pub struct Exporter<'h> {
    heap: &'h Heap,
    pub bytes: usize,
}

impl<'h> Exporter<'h> {
    pub fn new(heap: &'h Heap) -> Self {
        Self { heap, bytes: 0 }
    }

    pub fn export(&mut self, value: Inner) -> Result<Value> {
        self.export_at(value, 0)
    }

    fn export_at(&mut self, value: Inner, depth: usize) -> Result<Value> {
        let heap = self.heap;
        Ok(match value {
            Inner::Nil => Value::Nil,
            Inner::Bool(value) => Value::Bool(value),
            Inner::Num(number) => Value::Number(number),
            Inner::Written(written) => Value::Number(written.value),
            Inner::Keyword(name) => Value::Keyword(self.text(heap.name(name))?),
            Inner::Symbol(symbol) => Value::Symbol(self.text(heap.name(symbol.name))?),
            Inner::Str(_) | Inner::Handle(_) => {
                Value::String(self.text(heap.text(value).unwrap_or_default())?)
            }
            Inner::List(_) => Value::List(self.items(value, depth)?),
            Inner::Vec3(_) | Inner::Vector(_) => Value::Vector(self.items(value, depth)?),
            Inner::Map(_) => Value::Map(self.entries(value, depth)?),
            Inner::Rotation(_) => Value::Rotation(heap.as_rotation(value).unwrap_or_default().to_array()),
            Inner::Object(_) | Inner::Function(_) | Inner::Word(_) | Inner::Variable(_) => {
                Value::Opaque(self.text(&heap.brief(value))?)
            }
        })
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        let limits = self.heap.meter.limits;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits.memory { Err(limits.passed(Limit::Memory)) } else { Ok(()) }
    }

    fn text(&mut self, text: &str) -> Result<String> {
        self.spend(text.len()).map(|()| text.to_owned())
    }

    fn items(&mut self, sequence: Inner, depth: usize) -> Result<Vec<Value>> {
        let (depth, count) = (descend(self.heap, depth)?, self.heap.length(sequence).unwrap_or(0));
        self.spend(count * size_of::<Value>())?;
        let mut items = Vec::with_capacity(count);
        for item in self.heap.items(sequence).into_iter().flatten() {
            items.push(self.export_at(item, depth)?);
        }
        Ok(items)
    }

    fn entries(&mut self, map: Inner, depth: usize) -> Result<Vec<(Value, Value)>> {
        let (depth, count) = (descend(self.heap, depth)?, self.heap.entry_count(map).unwrap_or(0));
        self.spend(count * size_of::<(Value, Value)>())?;
        let mut entries = Vec::with_capacity(count);
        for (key, value) in self.heap.entries(map).into_iter().flatten() {
            entries.push((self.export_at(key, depth)?, self.export_at(value, depth)?));
        }
        Ok(entries)
    }
}
