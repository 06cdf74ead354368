//! Parses a word's signature, such as `(force b? f options…)`, into a slot for each argument. The signature is the
//! only place where a macro declares its arguments and options.

use std::ops::Range;

use crate::lang::form::{Form, FormKind};
use crate::lang::read::read;
use crate::lang::source::{Source, SourceId};
use crate::lang::word::Word;

/// Deeper than any pattern of parameters that is worth showing.
const MAX_PATTERN_DEPTH: usize = 16;

/// One way to call a word.
pub struct Usage {
    pub text: String,
    pub slots: Vec<UsageSlot>,
}

/// The place of an argument in a usage.
pub struct UsageSlot {
    pub role: SlotRole,
    /// For an option, its keyword.
    pub form: Form,
    /// Where it is in the usage's text.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotRole {
    Required,
    Optional,
    Rest,
    Option,
    /// Stands for all the options.
    Options,
}

/// One for each arity, and none for a constant.
pub fn usages(word: &Word) -> Vec<Usage> {
    let source = Source::new(SourceId::default(), "", &word.signature());
    let usage = |call: &Form| {
        let slots = slots(word, call.list()?.get(1..)?, call.span.range().start);
        Some(Usage { text: source.text[call.span.range()].to_owned(), slots })
    };
    read(&source, MAX_PATTERN_DEPTH).0.iter().filter_map(usage).collect()
}

/// The names of a word's options, each with its colon.
pub fn options(word: &Word) -> Vec<String> {
    let slots = usages(word).into_iter().flat_map(|usage| usage.slots);
    let written =
        slots.filter(|slot| slot.form.keyword().is_some_and(|name| word.option_index(name).is_none()));
    let declared = word.options.iter().map(|option| format!(":{}", option.name));
    declared.chain(written.map(|slot| slot.form.to_string())).collect()
}

fn slots(word: &Word, parts: &[Form], origin: usize) -> Vec<UsageSlot> {
    let (mut slots, mut parts) = (Vec::new(), parts.iter().peekable());
    while let Some(first) = parts.next() {
        // A signature that is made from the declaration shows no values for its options.
        let is_pair = first.symbol() == Some("&") || first.keyword().is_some() && word.usage.is_some();
        let second = parts.next_if(|_| is_pair);
        // In `[e]?` the reader makes the mark a form of its own.
        let mark = parts.next_if(|part| part.symbol() == Some("?"));
        let role = match (first.symbol(), second.map(|second| &second.kind)) {
            _ if first.keyword().is_some() => SlotRole::Option,
            (Some("options…"), _) | (Some("&"), Some(FormKind::Map(_))) => SlotRole::Options,
            (Some(name), _) if name == "&" || name.ends_with('…') => SlotRole::Rest,
            (name, _) if mark.is_some() || name.is_some_and(|name| name.ends_with('?')) => SlotRole::Optional,
            _ => SlotRole::Required,
        };
        let end = mark.or(second).unwrap_or(first).span.range().end;
        slots.push(UsageSlot {
            role,
            form: first.clone(),
            range: first.span.range().start - origin..end - origin,
        });
    }
    slots
}
