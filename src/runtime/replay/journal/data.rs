//! A host's values and texts as JSON that a person can edit, with nothing lost.

use std::ops::Deref;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::runtime::Value;
use crate::runtime::api::MAX_VALUE_DEPTH;

/// Readers of JSON bound its nesting, so a value is cut into parts of at most this depth.
const MAX_PART_DEPTH: usize = 24;

/// Any number, finite or not.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "Data", try_from = "Data")]
pub(crate) struct Number(pub f64);

impl From<Number> for Data {
    fn from(number: Number) -> Self {
        Self(Value::Number(number.0))
    }
}

impl TryFrom<Data> for Number {
    type Error = String;

    fn try_from(Data(value): Data) -> Result<Self, String> {
        match value {
            Value::Number(number) => Ok(Self(number)),
            other => Err(format!("expected a number, but this is `{other}`")),
        }
    }
}

/// A value of a type that JSON has is written directly, and any other with a tag, as in `{"keyword": "up"}`.
#[derive(Clone, Debug)]
pub(crate) struct Data(pub Value);

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut parts = Vec::new();
        let mut json = write(&self.0, 0, &mut parts);
        if !parts.is_empty() {
            parts.push(json);
            json = json!({ "parts": parts });
        }
        if out.is_human_readable() { json.serialize(out) } else { out.collect_str(&json) }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut json = match from.is_human_readable() {
            true => Json::deserialize(from)?,
            false => serde_json::from_str(&String::deserialize(from)?).map_err(D::Error::custom)?,
        };
        let mut parts = Vec::new();
        if let Some(Json::Array(given)) = json.get_mut("parts") {
            parts.extend(given.drain(..).map(Some));
            json = parts.pop().flatten().unwrap_or_default();
        }
        read(&json, 0, &mut parts).map(Self).map_err(D::Error::custom)
    }
}

fn write(value: &Value, depth: usize, parts: &mut Vec<Json>) -> Json {
    if depth == MAX_PART_DEPTH {
        let part = write(value, 0, parts);
        parts.push(part);
        return json!({ "part": parts.len() - 1 });
    }
    let mut inner = |value| write(value, depth + 1, parts);
    let tagged = |tag: &str, json: Json| Json::Object([(tag.to_owned(), json)].into_iter().collect());
    match value {
        Value::Nil => Json::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) if number.is_finite() => (*number).into(),
        Value::Number(number) => tagged("number", number.to_string().to_lowercase().into()),
        Value::String(text) => text.as_str().into(),
        Value::Keyword(name) => tagged("keyword", name.as_str().into()),
        Value::Symbol(name) => tagged("symbol", name.as_str().into()),
        Value::Opaque(text) => tagged("opaque", text.as_str().into()),
        Value::Rotation(parts) => tagged("rotation", parts[..].into()),
        Value::Vector(items) => items.iter().map(inner).collect(),
        Value::List(items) => tagged("list", items.iter().map(inner).collect()),
        Value::Set(items) => tagged("set", items.iter().map(inner).collect()),
        Value::Map(entries) => {
            tagged("map", entries.iter().map(|(key, value)| vec![inner(key), inner(value)]).collect())
        }
    }
}

/// Each part is used once, so none can hold itself.
fn read(json: &Json, depth: usize, parts: &mut [Option<Json>]) -> Result<Value, String> {
    if depth > MAX_VALUE_DEPTH {
        return Err(format!("a value can nest at most {MAX_VALUE_DEPTH} deep"));
    }
    let wrong = || format!("`{:.60}` is not a value", json.to_string());
    let mut all = |items: &[Json]| -> Result<Vec<Value>, String> {
        items.iter().map(|item| read(item, depth + 1, parts)).collect()
    };
    let (tag, content) = match json {
        Json::Null => return Ok(Value::Nil),
        Json::Bool(truth) => return Ok(Value::Bool(*truth)),
        Json::Number(number) => return number.as_f64().map(Value::Number).ok_or_else(wrong),
        Json::String(text) => return Ok(Value::String(text.clone())),
        Json::Array(items) => return all(items).map(Value::Vector),
        Json::Object(fields) => fields.iter().next().filter(|_| fields.len() == 1).ok_or_else(wrong)?,
    };
    match (tag.as_str(), content) {
        ("number", Json::String(text)) => text.parse().map(Value::Number).map_err(|_| wrong()),
        ("keyword", Json::String(name)) => Ok(Value::Keyword(name.clone())),
        ("symbol", Json::String(name)) => Ok(Value::Symbol(name.clone())),
        ("opaque", Json::String(text)) => Ok(Value::Opaque(text.clone())),
        ("rotation", _) => Deserialize::deserialize(content).map(Value::Rotation).map_err(|_| wrong()),
        ("list", Json::Array(items)) => all(items).map(Value::List),
        ("set", Json::Array(items)) => all(items).map(Value::Set),
        ("map", Json::Array(entries)) => {
            let entry = |entry: &Json| {
                let pair = all(entry.as_array().ok_or_else(wrong)?)?;
                <[Value; 2]>::try_from(pair).map(Into::into).map_err(|_| wrong())
            };
            entries.iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
        }
        ("part", _) => {
            let part = content.as_u64().and_then(|index| parts.get_mut(usize::try_from(index).ok()?)?.take());
            read(&part.filter(|part| part.get("part").is_none()).ok_or_else(wrong)?, depth, parts)
        }
        _ => Err(wrong()),
    }
}

/// In JSON, a string, or the array of its lines if it has several.
#[derive(Clone, Debug)]
pub(crate) struct Text(pub Arc<str>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or an array of strings with one for each line")]
enum StoredText {
    Whole(String),
    Lines(Vec<String>),
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match out.is_human_readable() && self.contains('\n') {
            true => out.collect_seq(self.split('\n')),
            false => out.serialize_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return Arc::deserialize(from).map(Self);
        }
        Ok(match StoredText::deserialize(from)? {
            StoredText::Whole(text) => Self(text.into()),
            StoredText::Lines(lines) => Self(lines.join("\n").into()),
        })
    }
}
