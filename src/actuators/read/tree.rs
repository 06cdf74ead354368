//! Raw data, before validation, with the location of each part.

use crate::actuators::{FramedVector, PlainData, VectorFrame};
use crate::lang::fault::ArgSlot;
use crate::lang::heap::format_number;
use crate::lang::source::Span;
use crate::motion::Profile;

/// Reading recurses, and no rig needs a tenth of this.
pub const MAX_RIG_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub struct RawNode {
    pub content: RawValue,
    pub place: RawSpan,
}

#[derive(Clone, Debug)]
pub enum RawValue {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    Keyword(String),
    List(Vec<RawNode>),
    /// In the order written, duplicates included.
    Map(Vec<RawEntry>),
    Profile(Profile),
    /// Something that is not data, by its noun.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct RawEntry {
    pub key: String,
    pub key_place: RawSpan,
    pub value: RawNode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RawSpan {
    Nowhere,
    File(Span),
    Argument(ArgSlot),
}

impl RawValue {
    /// `{:frame frame :v vector}`
    pub fn marked(FramedVector { frame, vector }: &FramedVector, place: RawSpan) -> Self {
        let node = |content| RawNode { content, place };
        let entry = |key: &str, content| RawEntry { key: key.into(), key_place: place, value: node(content) };
        let frame = match frame {
            VectorFrame::Body => Self::Keyword("body".into()),
            VectorFrame::World => Self::Keyword("world".into()),
            VectorFrame::Of(name) => Self::Text(name.clone()),
        };
        let parts = vector.to_array().map(|part| node(Self::Number(part)));
        Self::Map(vec![entry("frame", frame), entry("v", Self::List(parts.into()))])
    }

    /// A string, or a keyword's name.
    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Keyword(text) => Some(text),
            _ => None,
        }
    }

    /// To end "but this is …".
    pub fn describe(&self, is_json: bool) -> String {
        match self {
            Self::Nil => if is_json { "null" } else { "nil" }.into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => format_number(*number),
            Self::Text(text) => format!("{:?}", shortened(text)),
            Self::Keyword(name) => format!("`:{}`", shortened(name)),
            Self::List(items) if items.is_empty() => "an empty list".into(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => if is_json { "an object" } else { "a map" }.into(),
            Self::Profile(_) => "a profile".into(),
            Self::Other(noun) => noun.clone(),
        }
    }

    /// `None` if any part of it is not data.
    pub fn to_data(&self) -> Option<PlainData> {
        Some(match self {
            Self::Nil => PlainData::Nil,
            Self::Bool(value) => PlainData::Bool(*value),
            Self::Number(number) => PlainData::Number(*number),
            Self::Text(text) => PlainData::Text(text.clone()),
            Self::Keyword(name) => PlainData::Keyword(name.clone()),
            Self::List(items) => {
                PlainData::List(items.iter().map(|item| item.content.to_data()).collect::<Option<_>>()?)
            }
            Self::Map(entries) => {
                let entry = |entry: &RawEntry| Some((entry.key.clone(), entry.value.content.to_data()?));
                PlainData::Map(entries.iter().map(entry).collect::<Option<_>>()?)
            }
            Self::Profile(_) | Self::Other(_) => return None,
        })
    }
}

/// Cut down to fit in a message.
pub fn shortened(text: &str) -> String {
    let mut shown: String =
        text.chars().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    shown.extend(text.chars().nth(60).map(|_| '…'));
    shown
}
