//! Raw data, before validation, with the location of each part.

use crate::actuators::{Data, Frame, Marked};
use crate::lang::fault::Slot;
use crate::lang::heap::format_number;
use crate::lang::source::Span;
use crate::motion::Profile;

/// Reading recurses, and no rig needs a tenth of this.
pub const DEEPEST: usize = 100;

#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Content {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    Keyword(String),
    List(Vec<Node>),
    /// In the order written, duplicates included.
    Map(Vec<Entry>),
    Profile(Profile),
    /// Something that is not data, by its noun.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_place: Place,
    pub value: Node,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Nowhere,
    File(Span),
    Argument(Slot),
}

impl Content {
    /// `{:frame frame :v vector}`
    pub fn marked(Marked { frame, vector }: &Marked, place: Place) -> Self {
        let node = |content| Node { content, place };
        let entry = |key: &str, content| Entry { key: key.into(), key_place: place, value: node(content) };
        let frame = match frame {
            Frame::Body => Self::Keyword("body".into()),
            Frame::World => Self::Keyword("world".into()),
            Frame::Of(name) => Self::Text(name.clone()),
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
    pub fn to_data(&self) -> Option<Data> {
        Some(match self {
            Self::Nil => Data::Nil,
            Self::Bool(value) => Data::Bool(*value),
            Self::Number(number) => Data::Number(*number),
            Self::Text(text) => Data::Text(text.clone()),
            Self::Keyword(name) => Data::Keyword(name.clone()),
            Self::List(items) => {
                Data::List(items.iter().map(|item| item.content.to_data()).collect::<Option<_>>()?)
            }
            Self::Map(entries) => {
                let entry = |entry: &Entry| Some((entry.key.clone(), entry.value.content.to_data()?));
                Data::Map(entries.iter().map(entry).collect::<Option<_>>()?)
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
