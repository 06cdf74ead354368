//! Structural equality.

use super::Heap;
use crate::lang::fault::Result;
use crate::lang::value::{Ref, Value};

impl Heap {
    /// Lists equal vectors with the same items, maps and sets compare in any order, a handle equals its name,
    /// and a function equals only itself.
    #[inline]
    pub fn equal(&self, a: Value, b: Value) -> Result<bool> {
        self.equal_at(&a, &b, 0)
    }

    #[inline(always)]
    pub(super) fn equal_at(&self, a: &Value, b: &Value, depth: usize) -> Result<bool> {
        match (a, b) {
            (Value::Num(a), Value::Num(b)) => Ok(a == b),
            _ => self.equal_others(a, b, depth),
        }
    }

    fn equal_others(&self, a: &Value, b: &Value, depth: usize) -> Result<bool> {
        use Value::{List, Map, Set, Vec3, Vector};
        match (a, b) {
            (Vec3(a), Vec3(b)) => Ok(a == b),
            (List(a) | Vector(a), List(b) | Vector(b)) | (Map(a), Map(b)) | (Set(a), Set(b)) if a == b => {
                Ok(true)
            }
            (List(_) | Vector(_) | Vec3(_), List(_) | Vector(_) | Vec3(_)) => {
                self.equal_sequences(a, b, depth)
            }
            (Map(_), Map(b)) => self.equal_maps(a, *b, depth),
            (Set(_), Set(b)) => self.equal_sets(a, *b, depth),
            _ => self.equal_atoms(a, b),
        }
    }

    fn equal_atoms(&self, a: &Value, b: &Value) -> Result<bool> {
        Ok(match (*a, *b) {
            (Value::Nil, Value::Nil) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Num(_) | Value::Written(_), _) => a.number() == b.number(),
            (Value::Keyword(a), Value::Keyword(b)) => a == b,
            (Value::Symbol(a), Value::Symbol(b)) => a.name == b.name,
            (Value::Handle(a), Value::Handle(b)) => (a.kind, a.id) == (b.kind, b.id),
            (Value::Str(_) | Value::Handle(_), _) => {
                let (a, b) = (self.text(*a), self.text(*b));
                self.meter.charge(a.map_or(0, str::len).min(b.map_or(0, str::len)) / 32)?;
                a == b
            }
            // A quaternion and its negative are one rotation.
            (Value::Rotation(a), Value::Rotation(b)) => {
                let (a, b) = (self.quaternion(a), self.quaternion(b));
                a == b || a == -b
            }
            (Value::Object(a), Value::Object(b)) => {
                self.meter.charge(self.opaque(a).size())?;
                a == b || self.opaque(a).equals(self.opaque(b))
            }
            (Value::Function(a), Value::Function(b)) => a == b,
            (Value::Word(a), Value::Word(b)) => a == b,
            (Value::Variable(a), Value::Variable(b)) => a == b,
            _ => false,
        })
    }

    fn equal_sequences(&self, a: &Value, b: &Value, depth: usize) -> Result<bool> {
        let (Some(mut a), Some(mut b)) = (self.items(*a), self.items(*b)) else { return Ok(false) };
        if a.len() != b.len() {
            return Ok(false);
        }
        let depth = self.descend(depth)?;
        while let (Some(a), Some(b)) = (a.next(), b.next()) {
            self.meter.charge(4)?;
            if !self.equal_at(&a, &b, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equal_sets(&self, a: &Value, b: Ref, depth: usize) -> Result<bool> {
        if self.member_count(*a) != self.member_count(Value::Set(b)) {
            return Ok(false);
        }
        let depth = self.descend(depth)?;
        for item in self.members(*a).into_iter().flatten() {
            self.meter.charge(8)?;
            if self.get_at(b, &item, depth)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn equal_maps(&self, a: &Value, b: Ref, depth: usize) -> Result<bool> {
        let Some(entries) = self.entries(*a) else { return Ok(false) };
        if self.entry_count(*a) != self.entry_count(Value::Map(b)) {
            return Ok(false);
        }
        let depth = self.descend(depth)?;
        for (key, value) in entries {
            self.meter.charge(8)?;
            match self.get_at(b, &key, depth)? {
                Some(other) if self.equal_at(&value, &other, depth)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}
