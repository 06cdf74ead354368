//! Any collection as a run of items: a vector, a list, a map, a string or `nil`.

use super::Heap;
use crate::lang::fault::Result;
use crate::lang::value::Value;

/// A new pair or string takes the room of this many values, and its place one more.
const NEW_OBJECT: usize = 5;

impl Heap {
    /// Up to `most` items, with room and time paid for a collection made of them. `None` if this is no collection.
    /// A map's items are `[key value]` pairs, and a string's are strings of one character.
    pub fn first_items(&mut self, collection: Value, most: usize) -> Result<Option<Vec<Value>>> {
        Ok(Some(match collection {
            Value::Nil => Vec::new(),
            Value::Str(string) => {
                let text = self.str(string);
                self.afford(NEW_OBJECT * text.chars().take(most).count())?;
                let characters: Vec<char> = text.chars().take(most).collect();
                characters.into_iter().map(|c| self.character(c)).collect()
            }
            Value::Map(_) => {
                self.afford(NEW_OBJECT * self.entry_count(collection).unwrap_or(0).min(most))?;
                let entries: Vec<_> = self.entries(collection).into_iter().flatten().take(most).collect();
                entries.into_iter().map(|(key, value)| self.vector(&[key, value])).collect()
            }
            other => {
                let Some(items) = self.items(other).map(|items| items.take(most)) else { return Ok(None) };
                self.afford(items.len())?;
                items.collect()
            }
        }))
    }

    pub fn character(&mut self, c: char) -> Value {
        self.string(c.encode_utf8(&mut [0; 4]))
    }
}
