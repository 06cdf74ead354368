//! Signature help: the ways to call the word whose call is being typed, and which argument the cursor is at.

use super::arguments::CursorArgument;
use super::cursor::Cursor;
use super::names::EnclosingCall;
use super::usage::{SlotRole, Usage, UsageSlot, usages};
use crate::lang::word::Word;

pub struct SignatureHelp<'a> {
    call: EnclosingCall<'a>,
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
    pub fn word(&self) -> &Word {
        self.call.word
    }

    /// What a slot takes. For the slot that stands for all options, that is what the option at the cursor takes.
    pub fn meaning_of(&self, slot: &UsageSlot) -> Option<String> {
        match (slot.role, &self.argument) {
            (SlotRole::Options, Some(CursorArgument::Option(name))) => self.call.meaning_of(name),
            _ => self.call.meaning_of(slot.form.to_string().trim_end_matches(['?', '…'])),
        }
    }
}
