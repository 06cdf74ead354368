//! All that could be typed at the cursor. The editor narrows it down, by its own idea of a match.

use std::collections::BTreeSet;
use std::ops::Range;

use lsp_types::{CompletionItem, CompletionItemKind, TextEdit};

use super::client::Client;
use super::cursor::Cursor;
use super::locals;
use super::names::Referent;
use crate::cli::doc::usage;
use crate::lang::form::{Form, FormKind};
use crate::lang::loaded_code::{GlobalKind, USER};
use crate::lang::read::{Token, TokenKind};
use crate::lang::word::Kind;

/// The words whose strings are no body's name.
const TAKERS_OF_TEXT: [&str; 9] =
    ["use", "test", "defn", "defmacro", "print", "println", "format", "throw", "record"];

struct Offer {
    text: String,
    kind: CompletionItemKind,
    detail: String,
    doc: String,
}

pub fn at(cursor: &Cursor, client: &Client) -> Vec<CompletionItem> {
    let typed = cursor.token.map_or(cursor.offset, |token| token.range().start)..cursor.offset;
    let (replaced, offers) = match cursor.token.map(|token| (token.kind, token)) {
        None => (typed, options(cursor).into_iter().chain(names(cursor)).collect()),
        Some((TokenKind::Symbol, _)) => (typed, names(cursor)),
        Some((TokenKind::Keyword, _)) => (typed, options(cursor)),
        Some((TokenKind::Str | TokenKind::UnclosedString, token))
            if let Some(inside) = inside(cursor, token) =>
        {
            // The whole string is replaced, so it must be the start of the name and not other text.
            let (start, mut offers) = (cursor.text[inside.clone()].to_lowercase(), bodies(cursor));
            offers.retain(|offer| offer.text.to_lowercase().starts_with(&start));
            (inside, offers)
        }
        _ => return Vec::new(),
    };
    let (range, mut seen) = (cursor.range(replaced), BTreeSet::new());
    let item = |(rank, offer): (usize, Offer)| CompletionItem {
        kind: Some(offer.kind),
        detail: Some(offer.detail),
        documentation: client.completion_format.documentation(&offer.doc),
        sort_text: Some(format!("{rank:06}")),
        text_edit: Some(TextEdit::new(range, offer.text.clone()).into()),
        label: offer.text,
        ..CompletionItem::default()
    };
    offers.into_iter().filter(|offer| seen.insert(offer.text.clone())).enumerate().map(item).collect()
}

/// The nearest first, as it hides the others of its name.
fn names(cursor: &Cursor) -> Vec<Offer> {
    let library = &cursor.analysis.library;
    let is_being_typed = |span| cursor.atom.is_some_and(|atom| atom.span == span);
    let locals = locals::in_scope(cursor).into_iter().rev().filter(|local| !is_being_typed(local.span));
    let outer = |name: String| Some(named(Referent::find(library, &name)?, name));
    let locals = locals.map(|local| named(Referent::Local(local), local.name.to_owned()));
    locals.chain(library.visible_names(USER).into_iter().filter_map(outer)).collect()
}

fn named(referent: Referent, text: String) -> Offer {
    let kind = match referent {
        Referent::Local(_) => CompletionItemKind::VARIABLE,
        Referent::Users(global) => match global.kind {
            GlobalKind::Constant | GlobalKind::Parameter => CompletionItemKind::VALUE,
            GlobalKind::Variable => CompletionItemKind::VARIABLE,
            GlobalKind::Function => CompletionItemKind::FUNCTION,
            GlobalKind::Macro => CompletionItemKind::KEYWORD,
        },
        Referent::BuiltIn(word) => match word.kind {
            Kind::Constant => CompletionItemKind::VALUE,
            Kind::Syntax | Kind::Waits | Kind::Standing => CompletionItemKind::KEYWORD,
            _ => CompletionItemKind::FUNCTION,
        },
    };
    let word = referent.declaration();
    let signature = word.filter(|word| word.kind != Kind::Constant).map(|word| word.signature());
    let doc = word.map(|word| word.doc.to_string()).unwrap_or_default();
    Offer { text, kind, detail: signature.unwrap_or_else(|| referent.kind()), doc }
}

/// Those that the call has not been given, unless the value of one is due.
fn options(cursor: &Cursor) -> Vec<Offer> {
    let Some(call) = cursor.around.last().and_then(|around| cursor.call(around)) else { return Vec::new() };
    let (all, before) = (usage::options(call.word), call.around.items[..call.around.index].last());
    if before.is_some_and(|before| before.keyword().is_some() && all.contains(&before.to_string())) {
        return Vec::new();
    }
    let others = || call.around.items.iter().filter(|item| Some(*item) != cursor.atom);
    let is_given = |option: &str| others().any(|item| item.keyword() == option.strip_prefix(':'));
    let offer = |text: String| Offer {
        kind: CompletionItemKind::PROPERTY,
        detail: format!("option of {}", call.word.name),
        doc: call.meaning_of(&text).unwrap_or_default(),
        text,
    };
    all.into_iter().filter(|option| !is_given(option)).map(offer).collect()
}

/// What a name would replace in a string. Nothing if the cursor is outside the quotes, or no name belongs there.
fn inside(cursor: &Cursor, string: Token) -> Option<Range<usize>> {
    let end = if string.kind == TokenKind::Str { string.range().end - 1 } else { cursor.offset };
    let inside = string.range().start + 1..end;
    let is_prose = cursor.around.last().is_some_and(|around| {
        around.form.head().is_some_and(|head| TAKERS_OF_TEXT.contains(&head))
            || matches!(around.items[..around.index].last().and_then(Form::keyword), Some("color" | "doc"))
            || cursor.analysis.made_by(around.form).is_some() && around.index == 1
    });
    let holds_cursor = (inside.start..=inside.end).contains(&cursor.offset);
    (holds_cursor && !is_prose && !cursor.text[inside.clone()].contains('\n')).then_some(inside)
}

fn bodies(cursor: &Cursor) -> Vec<Offer> {
    let offers = cursor.analysis.all_made().into_iter().map(|made| {
        let quoted = Form { kind: FormKind::Str(made.name.into()), span: made.span }.to_string();
        let text = quoted[1..quoted.len() - 1].to_owned();
        Offer { text, kind: CompletionItemKind::REFERENCE, detail: made.maker.to_owned(), doc: String::new() }
    });
    offers.collect()
}
