//! Signature help: the ways to call the word whose call is being typed, and which of its slots the argument at the
//! cursor fills, in a call that may lack the rest.

use std::mem::discriminant;

use super::cursor::Cursor;
use super::names::EnclosingCall;
use super::usage::{self, SlotRole, Usage, UsageSlot, usages};
use crate::lang::form::{Form, FormKind};

pub struct SignatureHelp<'a> {
    pub call: EnclosingCall<'a>,
    argument: Option<CursorArgument<'a>>,
    pub usages: Vec<Usage>,
    /// The index of the first usage that has room for the arguments, or else 0.
    pub active_usage: usize,
    /// The index of the cursor's slot in that usage.
    pub active_slot: Option<usize>,
}

impl<'a> Cursor<'a> {
    /// For the innermost call to a known word.
    pub fn signature_help(&self) -> Option<SignatureHelp<'a>> {
        let call = self.around.iter().rev().find_map(|around| self.call(around))?;
        let (usages, argument) = (usages(call.word), CursorArgument::at_cursor(&call));
        let fits = |usage: &Usage| argument.as_ref().is_some_and(|argument| argument.fits(&usage.slots));
        let active_usage = usages.iter().position(fits).unwrap_or(0);
        let slots = &usages.get(active_usage)?.slots;
        let active_slot = argument.as_ref().and_then(|argument| argument.slot(slots));
        Some(SignatureHelp { call, argument, usages, active_usage, active_slot })
    }
}

impl SignatureHelp<'_> {
    /// What a slot takes. For the slot that stands for all options, that is what the option at the cursor takes.
    pub fn meaning_of(&self, slot: &UsageSlot) -> Option<String> {
        match (slot.role, &self.argument) {
            (SlotRole::Options, Some(CursorArgument::Option(name))) => self.call.meaning_of(name),
            _ => self.call.meaning_of(slot.form.to_string().trim_end_matches(['?', '…'])),
        }
    }
}

enum CursorArgument<'a> {
    /// The cursor is at this option's keyword, or at its value. The name has its colon.
    Option(String),
    /// The cursor's index among the positional arguments, and all of those. The cursor's is `None` if not yet typed.
    Positional(usize, Vec<Option<&'a Form>>),
}

impl<'a> CursorArgument<'a> {
    /// Nothing if the cursor is at the call's head.
    fn at_cursor(call: &EnclosingCall<'a>) -> Option<Self> {
        let (at, options) = (call.around.index.checked_sub(1)?, usage::options(call.word));
        let mut arguments: Vec<_> = call.around.items[1..].iter().map(Some).collect();
        if !call.around.is_at_item {
            arguments.insert(at, None);
        }
        let (mut positional, mut place, mut index) = (Vec::new(), 0, 0);
        while let Some(&argument) = arguments.get(index) {
            let keyword = argument.filter(|form| form.keyword().is_some()).map(Form::to_string);
            match keyword.filter(|keyword| options.contains(keyword)) {
                Some(option) if (index..index + 2).contains(&at) => return Some(Self::Option(option)),
                Some(_) => index += 1,
                None => {
                    place += usize::from(index < at);
                    positional.push(argument);
                }
            }
            index += 1;
        }
        Some(Self::Positional(place, positional))
    }

    fn slot(&self, slots: &[UsageSlot]) -> Option<usize> {
        match self {
            Self::Option(name) => slots.iter().position(|slot| {
                slot.role == SlotRole::Options || slot.form.keyword() == name.strip_prefix(':')
            }),
            Self::Positional(place, all) => positional_slot(slots, *place, all),
        }
    }

    /// Whether the slots have room for all the arguments.
    fn fits(&self, slots: &[UsageSlot]) -> bool {
        match self {
            Self::Option(_) => self.slot(slots).is_some(),
            Self::Positional(_, all) => positional_slot(slots, all.len() - 1, all).is_some(),
        }
    }
}

fn positional_slot(slots: &[UsageSlot], place: usize, arguments: &[Option<&Form>]) -> Option<usize> {
    let mut taken = 0;
    for (index, slot) in slots.iter().enumerate() {
        let takes = match slot.role {
            SlotRole::Rest => return Some(index),
            SlotRole::Required => true,
            SlotRole::Optional => is_given(slot, &slots[index + 1..], &arguments[taken..]),
            SlotRole::Option | SlotRole::Options => false,
        };
        if takes && taken == place {
            return Some(index);
        }
        taken += usize::from(takes);
    }
    None
}

/// Whether an optional slot takes the first of these arguments: judged by its type, or else by their number.
fn is_given(slot: &UsageSlot, later: &[UsageSlot], arguments: &[Option<&Form>]) -> bool {
    let count = |role| later.iter().filter(|slot| slot.role == role).count();
    let is_spare = count(SlotRole::Rest) == 0 && arguments.len() > count(SlotRole::Required);
    let Some(argument) = arguments[0] else { return is_spare };
    // The reader turns an unclosed string into a symbol.
    let is_string =
        argument.string().is_some() || argument.symbol().is_some_and(|text| text.starts_with('"'));
    match (slot.form.symbol(), &argument.kind) {
        (None, kind) => discriminant(kind) == discriminant(&slot.form.kind),
        (Some("b?" | "name?" | "shaft?" | "doc?"), _) if is_string => true,
        (Some("filter?"), FormKind::Map(_)) => true,
        (Some("b?"), FormKind::Number(..) | FormKind::Vector(_)) => false,
        (Some("name?"), FormKind::Symbol(..)) => arguments.len() > 1 || is_spare,
        _ => is_spare,
    }
}
