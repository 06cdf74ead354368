//! The editor's capabilities, from its `initialize` request.

use lsp_types::{Documentation, MarkupContent, MarkupKind};
use serde_json::Value as Json;

use crate::ide::docs::Markup;

#[derive(Default)]
pub struct Capabilities {
    pub hover_markup: Markup,
    pub completion_markup: Markup,
    pub signature_markup: Markup,
    pub takes_label_offsets: bool,
    pub takes_related_places: bool,
    pub takes_nested_symbols: bool,
    pub watches_files: bool,
}

impl Capabilities {
    /// Looks only at what it needs, so that nothing a later protocol adds to `initialize` can make it fail.
    pub fn new(initialize: &Json) -> Self {
        let find = |path: &str| initialize.pointer(&format!("/capabilities/{path}"));
        let has = |path| find(path).and_then(Json::as_bool).unwrap_or(false);
        // The editor lists its favourite first.
        let format = |path| match find(path).and_then(|formats| formats[0].as_str()) {
            Some("markdown") => Markup::Markdown,
            _ => Markup::Plain,
        };
        Self {
            hover_markup: format("textDocument/hover/contentFormat"),
            completion_markup: format("textDocument/completion/completionItem/documentationFormat"),
            signature_markup: format("textDocument/signatureHelp/signatureInformation/documentationFormat"),
            takes_label_offsets: has(
                "textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            takes_related_places: has("textDocument/publishDiagnostics/relatedInformation"),
            takes_nested_symbols: has("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            watches_files: has("workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

pub fn content(markup: Markup, value: String) -> MarkupContent {
    let kind = match markup {
        Markup::Plain => MarkupKind::PlainText,
        Markup::Markdown => MarkupKind::Markdown,
    };
    MarkupContent { kind, value }
}

/// Nothing for an empty text.
pub fn documentation(markup: Markup, text: &str) -> Option<Documentation> {
    (!text.is_empty()).then(|| match markup {
        Markup::Plain => Documentation::String(text.to_owned()),
        Markup::Markdown => Documentation::MarkupContent(content(markup, text.to_owned())),
    })
}
