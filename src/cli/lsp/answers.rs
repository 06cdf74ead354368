//! The answers to an editor's requests, in the protocol's types.

use lsp_types::{
    CompletionItem, CompletionItemKind, Hover, HoverContents, Location, ParameterInformation, ParameterLabel,
    SignatureHelp, SignatureInformation, TextEdit,
};

use super::analysis::{Analysis, utf16_length};
use super::client::{Capabilities, content, documentation};
use super::workspace::OpenDocument;
use crate::ide::usage::{Usage, UsageSlot};
use crate::ide::{Completion, CompletionKind, Cursor, Referent};
use crate::lang::format::format;
use crate::lang::limits::Limits;

pub fn hover(analysis: &Analysis, cursor: &Cursor, client: &Capabilities) -> Option<Hover> {
    let contents = HoverContents::Markup(content(client.hover_markup, cursor.hover(client.hover_markup)?));
    Some(Hover { contents, range: Some(analysis.open_file().text.range(cursor.atom?.span.range())) })
}

pub fn completions(analysis: &Analysis, cursor: &Cursor, client: &Capabilities) -> Vec<CompletionItem> {
    let (replaced, offers) = cursor.completions();
    let range = analysis.open_file().text.range(replaced);
    let item = |(rank, offer): (usize, Completion)| CompletionItem {
        kind: Some(match offer.kind {
            CompletionKind::Variable => CompletionItemKind::VARIABLE,
            CompletionKind::Value => CompletionItemKind::VALUE,
            CompletionKind::Function => CompletionItemKind::FUNCTION,
            CompletionKind::Syntax => CompletionItemKind::KEYWORD,
            CompletionKind::Option => CompletionItemKind::PROPERTY,
            CompletionKind::Body => CompletionItemKind::REFERENCE,
        }),
        detail: Some(offer.detail),
        documentation: documentation(client.completion_markup, &offer.doc),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(range, offer.text.clone()).into()),
        label: offer.text,
        ..CompletionItem::default()
    };
    offers.into_iter().enumerate().map(item).collect()
}

pub fn signature_help(cursor: &Cursor, client: &Capabilities) -> Option<SignatureHelp> {
    let help = cursor.signature_help()?;
    let parameter = |text: &str, slot: &UsageSlot| ParameterInformation {
        label: match client.takes_label_offsets {
            true => ParameterLabel::LabelOffsets(
                [slot.range.start, slot.range.end].map(|at| utf16_length(&text[..at])),
            ),
            false => ParameterLabel::Simple(text[slot.range.clone()].to_owned()),
        },
        documentation: help
            .meaning_of(slot)
            .and_then(|meaning| documentation(client.signature_markup, &meaning)),
    };
    let signature = |Usage { text, slots }: &Usage| SignatureInformation {
        label: text.clone(),
        documentation: documentation(client.signature_markup, &help.call.word.doc),
        // An editor that is given parameters but no active one would mark the first.
        parameters: help.active_slot.map(|_| slots.iter().map(|slot| parameter(text, slot)).collect()),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: help.usages.iter().map(signature).collect(),
        active_signature: Some(help.active_usage as u32),
        active_parameter: help.active_slot.map(|index| index as u32),
    })
}

/// Where the name at the cursor is bound, where the used file is, or each place where the body is made.
pub fn definitions(analysis: &Analysis, cursor: &Cursor) -> Vec<Location> {
    let spans = match (cursor.atom.and_then(|atom| atom.string()), cursor.referent()) {
        (Some(name), _) => {
            let used =
                cursor.around.last().and_then(|around| analysis.used_by(analysis.open_file(), around.form));
            if let Some(file) = used {
                return vec![file.location(0..0)];
            }
            cursor.creations().iter().filter(|made| made.name == name).map(|made| made.span).collect()
        }
        (_, Some(Referent::Local(local))) => vec![local.span],
        (_, Some(Referent::UserGlobal(global))) => vec![global.span],
        _ => Vec::new(),
    };
    spans.into_iter().filter_map(|span| analysis.location(span)).collect()
}

/// The edit that `jounce fmt` would make. Nothing for a text with a syntax error, nor for one that may be out of
/// date, as that would undo typing. The editor keeps its line endings and its byte-order mark.
pub fn formatting(document: &OpenDocument, limits: Limits) -> Option<Vec<TextEdit>> {
    if document.may_be_stale {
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
