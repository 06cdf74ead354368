//! Deep-copying a value into the heap from a clone of it that has since diverged.

use std::mem::{Discriminant, discriminant};
use triomphe::Arc;

use rustc_hash::FxHashMap;

use super::Heap;
use super::object::{Object, referent};
use crate::lang::code::Code;
use crate::lang::fault::{Fault, Result};
use crate::lang::value::{Closure, Handle, Ref, Symbol, Value, Variable};

impl Heap {
    /// Rebuilds a value of `clone` here. This heap and `code` must be as they were when the clone was made.
    /// `check` may refuse a value that would mean nothing here: a handle, or a local `var`.
    pub fn adopt(
        &mut self,
        clone: &Self,
        code: &Code,
        value: Value,
        check: &dyn Fn(Value) -> Option<Fault>,
    ) -> Result<Value> {
        DeepCopy { heap: self, clone, code, check, done: FxHashMap::default() }.value(value, 0)
    }
}

struct DeepCopy<'a> {
    heap: &'a mut Heap,
    clone: &'a Heap,
    code: &'a Code,
    check: &'a dyn Fn(Value) -> Option<Fault>,
    /// A forwarding table, so that what is shared in the clone stays shared.
    done: FxHashMap<(Discriminant<Value>, Ref), Value>,
}

impl DeepCopy<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Result<Value> {
        let clone = self.clone;
        Ok(match value {
            Value::Handle(_) | Value::Variable(Variable::Cell(_))
                if let Some(fault) = (self.check)(value) =>
            {
                return Err(fault);
            }
            Value::Keyword(name) => self.heap.keyword(clone.name(name)),
            Value::Symbol(symbol) => {
                Value::Symbol(Symbol { name: self.heap.intern(clone.name(symbol.name)), ..symbol })
            }
            Value::Handle(handle) if self.is_shared_string(handle.name) => value,
            Value::Handle(handle) => {
                Value::Handle(Handle { name: self.heap.new_string(clone.str(handle.name)), ..handle })
            }
            Value::Function(closure) if self.is_older_than_clone(closure) => value,
            _ if let Some(at) = referent(&value) => match self.done.get(&(discriminant(&value), at)) {
                Some(done) => *done,
                None => {
                    let adopted = self.object(value, depth)?;
                    self.done.insert((discriminant(&value), at), adopted);
                    adopted
                }
            },
            _ => value,
        })
    }

    fn object(&mut self, value: Value, depth: usize) -> Result<Value> {
        let clone = self.clone;
        Ok(match value {
            Value::Str(at) => self.heap.string(clone.str(at)),
            Value::Rotation(at) => Value::Rotation(self.heap.allocate(clone.at(at).clone())),
            Value::Object(at) => Value::Object(self.heap.allocate(clone.at(at).clone())),
            Value::List(_) => {
                let items = self.all(clone.items(value).into_iter().flatten(), depth)?;
                self.heap.list(&items)
            }
            Value::Vector(_) => {
                let items = self.all(clone.items(value).into_iter().flatten(), depth)?;
                self.heap.vector(&items)
            }
            Value::Map(_) => {
                let entries = clone.entries(value).into_iter().flatten();
                let keys_and_values = self.all(entries.flat_map(<[Value; 2]>::from), depth)?;
                self.heap.map(&keys_and_values)?
            }
            Value::Set(_) => {
                let items = self.all(clone.members(value).into_iter().flatten(), depth)?;
                self.heap.set(&items)?
            }
            Value::Function(closure) => {
                let captures = self.all(clone.slots(closure.slots).iter().copied(), depth)?;
                let slots = self.heap.new_slots(&captures, self.code[closure.function].anchor);
                Value::Function(Closure { slots, ..closure })
            }
            _ => value,
        })
    }

    fn all(&mut self, values: impl Iterator<Item = Value>, depth: usize) -> Result<Vec<Value>> {
        let depth = self.heap.descend(depth)?;
        let values: Vec<Value> = values.map(|value| self.value(value, depth)).collect::<Result<_>>()?;
        self.heap.afford(values.len())?;
        Ok(values)
    }

    fn is_shared_string(&self, string: Ref) -> bool {
        matches!(
            (self.heap.objects.get(string.index()), self.clone.at(string)),
            (Some(Object::Str { text: own, .. }), Object::Str { text, .. }) if std::sync::Arc::ptr_eq(own, text)
        )
    }

    /// The clone may have used a slot again, but the contents of two heaps share memory only from before.
    fn is_older_than_clone(&self, Closure { function, slots }: Closure) -> bool {
        match (self.heap.objects.get(slots.index()), self.clone.at(slots)) {
            _ if self.code[function].anchor == Some(slots) => true,
            (Some(Object::Slots { values: own, .. }), Object::Slots { values, .. }) => {
                !values.is_empty() && Arc::ptr_eq(own, values)
            }
            _ => false,
        }
    }
}
