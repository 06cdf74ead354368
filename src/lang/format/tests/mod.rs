//! The formatter's tests: its style, and what holds for any text.

mod properties;
mod style;

use super::format;
use crate::lang::source::{Source, SourceId};

const NESTING: usize = 500;

fn source(text: &str) -> Source {
    Source::new(SourceId(0), "test", text)
}

#[track_caller]
fn formatted(text: &str) -> String {
    format(&source(text), NESTING).unwrap()
}
