//! Copying values into a runtime's heap, and out of it.

use super::{MAX_VALUE_DEPTH, Value};
use crate::lang::fault::Result;
use crate::lang::value::{Symbol, Value as Inner};
use crate::runtime::prelude::*;

#[inline]
fn descend(heap: &Heap, depth: usize) -> Result<usize> {
    let limits = &heap.meter.limits;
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
        Value::Set(items) => import_all(heap, items.iter(), depth).and_then(|items| heap.set(&items))?,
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

/// Values that have left the heap, in two flat buffers. Making trees of them takes many allocations, and can wait until
/// someone looks.
#[derive(Clone, Debug, Default)]
pub struct FlatValues {
    /// In pre-order.
    nodes: Vec<FlatNode>,
    text: String,
}

/// Text and collections have their lengths here, and their contents after those before them.
#[derive(Clone, Copy, Debug)]
enum FlatNode {
    Nil,
    Bool(bool),
    Number(f64),
    String(usize),
    Keyword(usize),
    Symbol(usize),
    Opaque(usize),
    List(usize),
    Vector(usize),
    Map(usize),
    Set(usize),
    /// Four numbers follow.
    Rotation,
}

impl FlatValues {
    /// Makes room for so many small maps.
    pub fn reserve(&mut self, count: usize) {
        self.nodes.reserve(12 * count);
        self.text.reserve(48 * count);
    }

    /// The present end, to [truncate](Self::truncate) at.
    pub fn end(&self) -> [usize; 2] {
        [self.nodes.len(), self.text.len()]
    }

    pub fn truncate(&mut self, [nodes, text]: [usize; 2]) {
        self.nodes.truncate(nodes);
        self.text.truncate(text);
    }

    pub fn trees(&self) -> impl Iterator<Item = Value> {
        let mut reader = FlatReader { nodes: self.nodes.iter(), text: &self.text };
        std::iter::from_fn(move || (reader.nodes.len() > 0).then(|| reader.tree()))
    }
}

struct FlatReader<'a> {
    nodes: std::slice::Iter<'a, FlatNode>,
    text: &'a str,
}

impl FlatReader<'_> {
    fn tree(&mut self) -> Value {
        match self.nodes.next().copied().unwrap_or(FlatNode::Nil) {
            FlatNode::Nil => Value::Nil,
            FlatNode::Bool(value) => Value::Bool(value),
            FlatNode::Number(number) => Value::Number(number),
            FlatNode::String(length) => Value::String(self.text(length)),
            FlatNode::Keyword(length) => Value::Keyword(self.text(length)),
            FlatNode::Symbol(length) => Value::Symbol(self.text(length)),
            FlatNode::Opaque(length) => Value::Opaque(self.text(length)),
            FlatNode::List(count) => Value::List((0..count).map(|_| self.tree()).collect()),
            FlatNode::Vector(count) => Value::Vector((0..count).map(|_| self.tree()).collect()),
            FlatNode::Map(count) => Value::Map((0..count).map(|_| (self.tree(), self.tree())).collect()),
            FlatNode::Set(count) => Value::Set((0..count).map(|_| self.tree()).collect()),
            FlatNode::Rotation => {
                Value::Rotation(std::array::from_fn(|_| self.tree().try_into().unwrap_or_default()))
            }
        }
    }

    fn text(&mut self, length: usize) -> String {
        let text;
        (text, self.text) = self.text.split_at(length);
        text.to_owned()
    }
}

/// Counts the size of what it has copied as a tree, since a value that shares its parts may be far larger so.
pub struct Exporter<'h> {
    heap: &'h Heap,
    pub bytes: usize,
}

impl<'h> Exporter<'h> {
    pub fn new(heap: &'h Heap) -> Self {
        Self { heap, bytes: 0 }
    }

    pub fn export(&mut self, value: Inner) -> Result<Value> {
        let mut flat = FlatValues::default();
        self.flatten(value, &mut flat)?;
        Ok(flat.trees().next().unwrap_or_default())
    }

    /// Adds one value, or nothing if it fails.
    pub fn flatten(&mut self, value: Inner, flat: &mut FlatValues) -> Result<()> {
        let end = flat.end();
        self.flatten_at(value, flat, 0).inspect_err(|_| flat.truncate(end))
    }

    #[inline(always)]
    fn flatten_at(&mut self, value: Inner, flat: &mut FlatValues, depth: usize) -> Result<()> {
        let node = match value {
            Inner::Num(number) => FlatNode::Number(number),
            Inner::Keyword(name) => FlatNode::Keyword(self.text(self.heap.name(name), flat)?),
            Inner::Str(string) => FlatNode::String(self.text(self.heap.str(string), flat)?),
            Inner::Vec3(vector) => {
                descend(self.heap, depth).and_then(|_| self.spend(3 * size_of::<Value>()))?;
                let [x, y, z] = vector.to_array().map(FlatNode::Number);
                flat.nodes.extend_from_slice(&[FlatNode::Vector(3), x, y, z]);
                return Ok(());
            }
            _ => return self.flatten_other(value, flat, depth),
        };
        flat.nodes.push(node);
        Ok(())
    }

    fn flatten_other(&mut self, value: Inner, flat: &mut FlatValues, depth: usize) -> Result<()> {
        let heap = self.heap;
        let node = match value {
            Inner::Nil => FlatNode::Nil,
            Inner::Bool(value) => FlatNode::Bool(value),
            Inner::Num(_) | Inner::Written(_) => FlatNode::Number(value.number().unwrap_or_default()),
            Inner::Keyword(name) => FlatNode::Keyword(self.text(heap.name(name), flat)?),
            Inner::Symbol(symbol) => FlatNode::Symbol(self.text(heap.name(symbol.name), flat)?),
            Inner::Str(_) | Inner::Handle(_) => {
                FlatNode::String(self.text(heap.text(value).unwrap_or_default(), flat)?)
            }
            Inner::List(_) | Inner::Vec3(_) | Inner::Vector(_) => return self.items(value, flat, depth),
            Inner::Map(_) => return self.entries(value, flat, depth),
            Inner::Set(_) => return self.members(value, flat, depth),
            Inner::Rotation(_) => {
                let parts = heap.as_rotation(value).unwrap_or_default().to_array().map(FlatNode::Number);
                flat.nodes.extend([FlatNode::Rotation].into_iter().chain(parts));
                return Ok(());
            }
            Inner::Object(_) | Inner::Function(_) | Inner::Word(_) | Inner::Variable(_) => {
                FlatNode::Opaque(self.text(&heap.brief(value), flat)?)
            }
        };
        flat.nodes.push(node);
        Ok(())
    }

    #[inline]
    fn spend(&mut self, bytes: usize) -> Result<()> {
        let limits = &self.heap.meter.limits;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits.memory { Err(limits.passed(Limit::Memory)) } else { Ok(()) }
    }

    /// Gives its length.
    #[inline]
    fn text(&mut self, text: &str, flat: &mut FlatValues) -> Result<usize> {
        self.spend(text.len())?;
        flat.text.push_str(text);
        Ok(text.len())
    }

    fn items(&mut self, sequence: Inner, flat: &mut FlatValues, depth: usize) -> Result<()> {
        let (depth, count) = (descend(self.heap, depth)?, self.heap.length(sequence).unwrap_or(0));
        self.spend(count * size_of::<Value>())?;
        flat.nodes.push(if let Inner::List(_) = sequence {
            FlatNode::List(count)
        } else {
            FlatNode::Vector(count)
        });
        self.heap
            .items(sequence)
            .into_iter()
            .flatten()
            .try_for_each(|item| self.flatten_at(item, flat, depth))
    }

    fn members(&mut self, set: Inner, flat: &mut FlatValues, depth: usize) -> Result<()> {
        let (depth, count) = (descend(self.heap, depth)?, self.heap.member_count(set).unwrap_or(0));
        self.spend(count * size_of::<Value>())?;
        flat.nodes.push(FlatNode::Set(count));
        self.heap.members(set).into_iter().flatten().try_for_each(|item| self.flatten_at(item, flat, depth))
    }

    fn entries(&mut self, map: Inner, flat: &mut FlatValues, depth: usize) -> Result<()> {
        let (depth, count) = (descend(self.heap, depth)?, self.heap.entry_count(map).unwrap_or(0));
        self.spend(count * size_of::<(Value, Value)>())?;
        flat.nodes.push(FlatNode::Map(count));
        if let Some(entries) = self.heap.small_entries(map) {
            return entries.as_flattened().iter().try_for_each(|item| self.flatten_at(*item, flat, depth));
        }
        self.heap.entries(map).into_iter().flatten().try_for_each(|(key, value)| {
            self.flatten_at(key, flat, depth)?;
            self.flatten_at(value, flat, depth)
        })
    }
}
