//! Everything that could be typed at the cursor: names, options or the names of bodies. Each editor narrows the list
//! down by its own idea of a match.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cursor::Cursor;
use super::names::Referent;
use super::{locals, usage};
use crate::lang::form::{Form, FormKind};
use crate::lang::loaded_code::GlobalKind;
use crate::lang::read::{Token, TokenKind};
use crate::lang::word::Kind;

/// The words whose strings are never a body's name.
const TAKERS_OF_TEXT: [&str; 10] =
    ["use", "test", "defn", "defn-", "defmacro", "print", "println", "format", "throw", "record"];

/// Something that could be typed at a place in a script.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// What to insert.
    pub text: String,
    /// What it names.
    pub kind: CompletionKind,
    /// A signature, or a few words.
    pub detail: String,
    /// Its documentation, in Markdown.
    pub doc: String,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompletionKind {
    /// A local, or a global that can change.
    Variable,
    /// A constant or a parameter.
    Value,
    /// A function, a sensor or an action.
    Function,
    /// A special form or a macro.
    Syntax,
    /// An option of the call around the cursor.
    Option,
    /// A body. Its text is escaped for a string, and has no quotes.
    Body,
}

impl Cursor<'_> {
    /// The bytes that a completion replaces, and the completions, the likeliest first.
    pub fn completions(&self) -> (Range<usize>, Vec<Completion>) {
        let typed = self.token.map_or(self.offset, |token| token.range().start)..self.offset;
        let (replaced, mut offers) = match self.token.map(|token| (token.kind, token)) {
            None => (typed, options(self).into_iter().chain(names(self)).collect()),
            Some((TokenKind::Symbol, _)) => (typed, names(self)),
            Some((TokenKind::Keyword, _)) => (typed, options(self)),
            Some((TokenKind::Str | TokenKind::UnclosedString, token))
                if let Some(inside) = inside(self, token) =>
            {
                // The whole string is replaced, so it must be the start of the name and not other text.
                let (start, mut offers) = (self.text[inside.clone()].to_lowercase(), bodies(self));
                offers.retain(|offer| offer.text.to_lowercase().starts_with(&start));
                (inside, offers)
            }
            _ => (typed, Vec::new()),
        };
        let mut seen = BTreeSet::new();
        offers.retain(|offer| seen.insert(offer.text.clone()));
        (replaced, offers)
    }
}

/// The innermost first, since it shadows the others of its name.
fn names(cursor: &Cursor) -> Vec<Completion> {
    let loaded = &cursor.known.loaded;
    let is_being_typed = |span| cursor.atom.is_some_and(|atom| atom.span == span);
    let locals = locals::in_scope(cursor).into_iter().rev().filter(|local| !is_being_typed(local.span));
    let outer = |name: String| Some(named(Referent::find(loaded, &name)?, name));
    let locals = locals.map(|local| named(Referent::Local(local), local.name.to_owned()));
    locals.chain(cursor.known.global_names().into_iter().filter_map(outer)).collect()
}

fn named(referent: Referent, text: String) -> Completion {
    let kind = match referent {
        Referent::Local(_) => CompletionKind::Variable,
        Referent::UserGlobal(global) => match global.kind {
            GlobalKind::Constant | GlobalKind::Parameter => CompletionKind::Value,
            GlobalKind::Variable => CompletionKind::Variable,
            GlobalKind::Function => CompletionKind::Function,
            GlobalKind::Macro => CompletionKind::Syntax,
        },
        Referent::BuiltIn(word) => match word.kind {
            Kind::Constant => CompletionKind::Value,
            Kind::Syntax | Kind::Waits | Kind::StandingForm => CompletionKind::Syntax,
            _ => CompletionKind::Function,
        },
    };
    let word = referent.declaration();
    let signature = word.filter(|word| word.kind != Kind::Constant).map(|word| word.signature());
    let doc = word.map(|word| word.doc.to_string()).unwrap_or_default();
    Completion { text, kind, detail: signature.unwrap_or_else(|| referent.kind()), doc }
}

/// The options that the call still lacks, or none if the cursor is at an option's value.
fn options(cursor: &Cursor) -> Vec<Completion> {
    let Some(call) = cursor.around.last().and_then(|around| cursor.call(around)) else { return Vec::new() };
    let (all, before) = (usage::options(call.word), call.around.items[..call.around.index].last());
    if before.is_some_and(|before| before.keyword().is_some() && all.contains(&before.to_string())) {
        return Vec::new();
    }
    let others = || call.around.items.iter().filter(|item| Some(*item) != cursor.atom);
    let is_given = |option: &str| others().any(|item| item.keyword() == option.strip_prefix(':'));
    let offer = |text: String| Completion {
        kind: CompletionKind::Option,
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
            || cursor.known.creation(around.form).is_some() && around.index == 1
    });
    let holds_cursor = (inside.start..=inside.end).contains(&cursor.offset);
    (holds_cursor && !is_prose && !cursor.text[inside.clone()].contains('\n')).then_some(inside)
}

fn bodies(cursor: &Cursor) -> Vec<Completion> {
    let written = cursor.creations().into_iter().map(|creation| (creation.name, creation.maker));
    let live = cursor.known.bodies.iter().map(|name| (name.as_str(), "body"));
    let offer = |(name, maker): (&str, &str)| {
        let quoted = Form { kind: FormKind::Str(name.into()), span: Default::default() }.to_string();
        let text = quoted[1..quoted.len() - 1].to_owned();
        Completion { text, kind: CompletionKind::Body, detail: maker.to_owned(), doc: String::new() }
    };
    written.chain(live).map(offer).collect()
}
