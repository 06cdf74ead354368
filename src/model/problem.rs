//! Errors and warnings, each with its place in a file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A file as it was read. Its lines end in `\n`.
pub struct Source {
    pub path: String,
    pub text: String,
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    /// In bytes of the text.
    pub range: Range<usize>,
}

impl Place {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text.bytes().take(self.range.start).filter(|&byte| byte == b'\n').count()
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.path, self.line())
    }
}

/// The message does not repeat the place.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub hint: String,
    pub place: Place,
}
