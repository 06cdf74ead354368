//! Text that a person can edit in JSON.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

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
