//! The edit that `jounce fmt` would make.

use lsp_types::TextEdit;

use super::workspace::Document;
use crate::lang::format::format;
use crate::lang::limits::Limits;

/// Nothing for a text with a syntax error, nor for one that may be out of date, as that would undo typing.
/// The editor keeps its line endings and its byte-order mark.
pub fn edits(document: &Document, limits: Limits) -> Option<Vec<TextEdit>> {
    if document.is_in_doubt {
        return None;
    }
    let source = &document.text.source;
    let formatted = format(source, limits.nesting).ok()?;
    if *formatted == *source.text {
        return Some(Vec::new());
    }
    let whole = document.text.range(0..source.text.len());
    Some(vec![TextEdit::new(whole, formatted.replace('\n', document.line_ending))])
}
