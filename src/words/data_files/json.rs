//! JSON as a script's values.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::mistake;
use crate::actuators::read::json::{Purpose, memory_to_parse, parse};
use crate::actuators::read::{RawEntry, RawNode, RawSpan, RawValue};
use crate::lang::csv::cells::shown;
use crate::lang::source::Source;
use crate::words::prelude::*;

pub fn read(heap: &mut Heap, source: &Source) -> Result<Value> {
    heap.reserve(memory_to_parse(&source.text))?;
    let tree = parse(source, Purpose::Data).map_err(|error| at(error.place, error.message, &error.hint))?;
    convert(heap, &tree)
}

fn at(place: RawSpan, message: impl Into<String>, hint: &str) -> Fault {
    match place {
        RawSpan::File(span) => mistake(span, message, hint),
        RawSpan::Argument(_) | RawSpan::Nowhere => Fault::new(message).hint(hint),
    }
}

/// The parser has bounded the depth.
fn convert(heap: &mut Heap, node: &RawNode) -> Result<Value> {
    Ok(match &node.content {
        RawValue::Bool(truth) => Value::Bool(*truth),
        RawValue::Number(number) if number.is_finite() => Value::Num(*number),
        RawValue::Number(_) => {
            return Err(at(node.place, "this is too large for a number", "the largest is about 1.8e308"));
        }
        RawValue::Text(text) => heap.string(text),
        RawValue::List(items) => {
            heap.afford(items.len())?;
            let items = items.iter().map(|item| convert(heap, item)).collect::<Result<Vec<_>>>()?;
            heap.vector(&items)
        }
        RawValue::Map(entries) => {
            heap.afford(2 * entries.len())?;
            let (mut keys, mut keys_and_values) = (BTreeSet::new(), Vec::new());
            for RawEntry { key, key_place, value } in entries {
                // The reader normalises a script's keywords in the same way.
                let key: String = key.nfc().collect();
                if !keys.insert(key.clone()) {
                    let message = format!("this object has the key `{}` twice", shown(&key));
                    return Err(at(*key_place, message, "remove or rename one of them"));
                }
                keys_and_values.extend([heap.keyword(&key), convert(heap, value)?]);
            }
            heap.map(&keys_and_values)?
        }
        RawValue::Nil | RawValue::Keyword(_) | RawValue::Profile(_) | RawValue::Other(_) => Value::Nil,
    })
}
