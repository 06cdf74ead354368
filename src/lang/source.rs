//! Source texts, and spans in them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Names one loaded text. Loading a file again gives it a new id, so old spans stay valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId(pub u32);

impl SourceId {
    /// Shared by all data files. A fault in one carries its own copy of the text.
    pub const DATA: Self = Self(u32::MAX);
}

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.source == inner.source && self.start <= inner.start && inner.end <= self.end
    }
}

/// A named text whose lines end in `\n`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub id: SourceId,
    pub name: Arc<str>,
    pub text: Arc<str>,
}

impl Source {
    /// Drops a byte-order mark, and turns CRLF and CR into LF.
    pub fn new(id: SourceId, name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { id, name: name.into(), text: text.replace("\r\n", "\n").replace('\r', "\n").into() }
    }

    /// The line and the column of a byte offset, both from 1. Columns count characters.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}
