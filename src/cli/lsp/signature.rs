//! The signature of the call that is being typed, with the argument at the cursor marked.

use lsp_types::{ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation};

use super::arguments::Argument;
use super::client::Client;
use super::cursor::Cursor;
use super::names::Call;
use super::text::units;
use crate::cli::doc::usage::{Role, Slot, Usage, usages};

pub fn at(cursor: &Cursor, client: &Client) -> Option<SignatureHelp> {
    let call = cursor.around.iter().rev().find_map(|around| cursor.call(around))?;
    let (usages, argument) = (usages(call.word), Argument::at_cursor(&call));
    let argument = argument.as_ref();
    let chosen = argument.and_then(|argument| usages.iter().position(|usage| argument.fits(&usage.slots)));
    let chosen = chosen.unwrap_or(0);
    let slots = &usages.get(chosen)?.slots;
    let active = argument.and_then(|argument| argument.slot(slots));
    let signature = |usage: &Usage| SignatureInformation {
        label: usage.text.clone(),
        documentation: client.signature_format.documentation(&call.word.doc),
        // Told of parameters but not of the active one, an editor marks the first.
        parameters: active.and(argument).map(|argument| parameters(&call, usage, argument, client)),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: usages.iter().map(signature).collect(),
        active_signature: Some(chosen as u32),
        active_parameter: active.map(|index| index as u32),
    })
}

fn parameters(call: &Call, usage: &Usage, argument: &Argument, client: &Client) -> Vec<ParameterInformation> {
    let parameter = |slot: &Slot| {
        let label = match client.takes_label_offsets {
            true => ParameterLabel::LabelOffsets(
                [slot.range.start, slot.range.end].map(|at| units(&usage.text[..at])),
            ),
            false => ParameterLabel::Simple(usage.text[slot.range.clone()].to_owned()),
        };
        let meaning = match (slot.role, argument) {
            (Role::Options, Argument::Option(name)) => call.meaning_of(name),
            _ => call.meaning_of(slot.form.to_string().trim_end_matches(['?', '…'])),
        };
        let documentation = meaning.and_then(|meaning| client.signature_format.documentation(&meaning));
        ParameterInformation { label, documentation }
    };
    usage.slots.iter().map(parameter).collect()
}
