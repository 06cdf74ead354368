//! The syntax errors of one source, gathered from each stage of reading.

use std::ops::Range;

use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::{Source, SourceId, Span};

/// More than this many errors means that the file is not Jounce at all.
const MAX_SHOWN: usize = 50;

pub struct Errors<'s> {
    pub text: &'s str,
    source: SourceId,
    errors: Vec<Diagnostic>,
    found: usize,
}

impl<'s> Errors<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self { text: &source.text, source: source.id, errors: Vec::new(), found: 0 }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { source: self.source, start: range.start as u32, end: range.end as u32 }
    }

    pub fn error(&mut self, range: Range<usize>, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Diagnostic::error(self.span(range), message).hint(hint));
    }

    /// Keeps the earliest errors in the text, and one more to mark where the rest begin.
    pub fn add(&mut self, error: Diagnostic) {
        self.found += 1;
        let place = self.errors.partition_point(|earlier| earlier.span.start <= error.span.start);
        self.errors.insert(place, error);
        self.errors.truncate(MAX_SHOWN + 1);
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        if self.found > MAX_SHOWN + 1 {
            let message = format!("{} more syntax errors from here on", self.found - MAX_SHOWN);
            self.errors[MAX_SHOWN] = Diagnostic::error(self.errors[MAX_SHOWN].span, message)
                .hint("fix those above first, and check that this is a Jounce file");
        }
        self.errors
    }
}

/// The start of a text, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    let mut shown: String = text.chars().take_while(|c| !c.is_control()).take(40).collect();
    if shown.len() < text.len() {
        shown.push('…');
    }
    shown
}
