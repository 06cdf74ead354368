//! Hashes that agree with equality, and are the same on every platform and in every run.

use std::hash::Hasher;

use super::Heap;
use crate::lang::fault::Result;
use crate::lang::value::{Handle, Name, Value, Written};

/// Keeps values of different types apart.
#[derive(Clone, Copy)]
enum Type {
    Nil = 1,
    Bool,
    Number,
    Text,
    Keyword,
    Symbol,
    Sequence,
    Map,
    Rotation,
    Object,
    /// Whatever is compared by identity, which must not show in a hash.
    Identity,
    Set,
}

/// SplitMix64's stride: 2⁶⁴ over the golden ratio.
const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Folds a word into a hash: each bit of either affects every bit.
#[inline]
pub fn mix(hash: u64, word: u64) -> u64 {
    scramble(hash.wrapping_add(1).wrapping_mul(STRIDE) ^ word)
}

/// The `index`-th output of the SplitMix64 generator that starts from `state`.
#[inline]
pub fn split_mix(state: u64, index: u64) -> u64 {
    scramble(state.wrapping_add(index.wrapping_add(1).wrapping_mul(STRIDE)))
}

/// SplitMix64's finaliser.
#[inline]
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub fn hash_text(text: &str) -> u64 {
    text.as_bytes().chunks(8).fold(mix(Type::Text as u64, text.len() as u64), |hash, bytes| {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        mix(hash, u64::from_le_bytes(word))
    })
}

fn hash_number(number: f64) -> u64 {
    // The bits of a NaN differ between platforms, and adding zero turns -0 into 0.
    mix(Type::Number as u64, if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() })
}

impl Heap {
    pub fn hash_value(&self, value: Value, hasher: &mut dyn Hasher) -> Result<()> {
        hasher.write(&self.hash_at(&value, 0)?.to_le_bytes());
        Ok(())
    }

    pub fn hash_of(&self, value: Value) -> Result<u64> {
        self.hash_at(&value, 0)
    }

    pub(super) fn hash_keyword(&self, name: Name) -> u64 {
        mix(Type::Keyword as u64, self.names[name.0 as usize])
    }

    #[inline]
    pub(super) fn hash_at(&self, value: &Value, depth: usize) -> Result<u64> {
        match value {
            Value::Num(number) => Ok(hash_number(*number)),
            Value::List(_) | Value::Vector(_) => self.hash_sequence(value, self.descend(depth)?),
            Value::Map(_) => self.hash_map(value, self.descend(depth)?),
            Value::Set(_) => self.hash_set(value, self.descend(depth)?),
            _ => self.hash_atom(value),
        }
    }

    fn hash_sequence(&self, sequence: &Value, depth: usize) -> Result<u64> {
        let mut hash = Type::Sequence as u64;
        let Some(items) = self.items(*sequence) else { return Ok(hash) };
        self.meter.charge(4 * items.len())?;
        for item in items {
            hash = mix(hash, self.hash_at(&item, depth)?);
        }
        Ok(hash)
    }

    /// A sum, so that the order of the entries does not matter.
    fn hash_map(&self, map: &Value, depth: usize) -> Result<u64> {
        let mut sum = Type::Map as u64;
        let Some(entries) = self.entries(*map) else { return Ok(sum) };
        for (key, value) in entries {
            self.meter.charge(8)?;
            sum = sum.wrapping_add(mix(self.hash_at(&key, depth)?, self.hash_at(&value, depth)?));
        }
        Ok(sum)
    }

    fn hash_set(&self, set: &Value, depth: usize) -> Result<u64> {
        let mut sum = Type::Set as u64;
        for item in self.members(*set).into_iter().flatten() {
            self.meter.charge(4)?;
            sum = sum.wrapping_add(mix(Type::Set as u64, self.hash_at(&item, depth)?));
        }
        Ok(sum)
    }

    fn hash_atom(&self, value: &Value) -> Result<u64> {
        Ok(match *value {
            Value::Nil => mix(Type::Nil as u64, 0),
            Value::Bool(value) => mix(Type::Bool as u64, value.into()),
            Value::Num(value) | Value::Written(Written { value, .. }) => hash_number(value),
            Value::Vec3(vector) => {
                vector.to_array().map(hash_number).into_iter().fold(Type::Sequence as u64, mix)
            }
            Value::Keyword(name) => self.hash_keyword(name),
            Value::Symbol(symbol) => mix(Type::Symbol as u64, self.names[symbol.name.0 as usize]),
            Value::Str(string) | Value::Handle(Handle { name: string, .. }) => {
                self.meter.charge(self.str(string).len() / 8)?;
                hash_text(self.str(string))
            }
            Value::Rotation(at) => {
                let parts = self.quaternion(at).to_array();
                let sign = parts.into_iter().find(|part| *part != 0.0).map_or(1.0, f64::signum);
                parts.map(|part| hash_number(part * sign)).into_iter().fold(Type::Rotation as u64, mix)
            }
            Value::Object(at) => {
                self.meter.charge(self.opaque(at).size())?;
                mix(Type::Object as u64, hash_text(&self.opaque(at).show()))
            }
            _ => mix(Type::Identity as u64, 0),
        })
    }
}
