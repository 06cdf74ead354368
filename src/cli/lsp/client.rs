//! What the editor has said that it can take.

use lsp_types::{MarkupContent, MarkupKind};
use serde_json::Value as Json;

#[derive(Default)]
pub struct Client {
    pub hover_format: Format,
    pub completion_format: Format,
    pub signature_format: Format,
    pub takes_label_offsets: bool,
    pub takes_related_places: bool,
    pub takes_nested_symbols: bool,
    pub watches_files: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Format {
    #[default]
    Plain,
    Markdown,
}

impl Client {
    /// Looks only at what it needs, so that nothing a later protocol adds to `initialize` can make it fail.
    pub fn new(initialize: &Json) -> Self {
        let find = |path: &str| initialize.pointer(&format!("/capabilities/{path}"));
        let has = |path| find(path).and_then(Json::as_bool).unwrap_or(false);
        // The editor lists its favourite first.
        let format = |path| match find(path).and_then(|formats| formats[0].as_str()) {
            Some("markdown") => Format::Markdown,
            _ => Format::Plain,
        };
        Self {
            hover_format: format("textDocument/hover/contentFormat"),
            completion_format: format("textDocument/completion/completionItem/documentationFormat"),
            signature_format: format("textDocument/signatureHelp/signatureInformation/documentationFormat"),
            takes_label_offsets: has(
                "textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            takes_related_places: has("textDocument/publishDiagnostics/relatedInformation"),
            takes_nested_symbols: has("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            watches_files: has("workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

impl Format {
    pub fn content(self, value: String) -> MarkupContent {
        let kind = match self {
            Self::Plain => MarkupKind::PlainText,
            Self::Markdown => MarkupKind::Markdown,
        };
        MarkupContent { kind, value }
    }

    /// Nothing for an empty text.
    pub fn documentation(self, text: &str) -> Option<lsp_types::Documentation> {
        (!text.is_empty()).then(|| match self {
            Self::Plain => lsp_types::Documentation::String(text.to_owned()),
            Self::Markdown => lsp_types::Documentation::MarkupContent(self.content(text.to_owned())),
        })
    }
}
