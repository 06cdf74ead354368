//! From a script's values to the tree of data that the rig validator reads, and from its errors to one fault.

use std::sync::Arc;

use crate::actuators::read::{self, Content, DEEPEST, Entry, FieldError, Node, Place, Scale, Style};
use crate::lang::fault::Call;
use crate::lang::source::{Source, Span};
use crate::motion::Profile;
use crate::words::prelude::*;

/// What reading one part of a definition costs, in instructions.
const WORK_PER_NODE: usize = 20;

/// A profile from its data form.
pub fn profile_from_data(heap: &Heap, arg: Arg, scale: Scale) -> Result<Profile> {
    let tree = tree(heap, arg.value, Place::Argument(arg.slot()), 0)?;
    read::profile(&tree, Style::Script, scale).map_err(|found| fault(found, None))
}

/// A call's first argument under its key, its map of further fields and its options, as one map.
pub fn fields(heap: &Heap, call: &Args, (key, first): (&str, Arg), more: Option<Arg>) -> Result<Node> {
    let entry = |key: &str, arg: Arg| {
        let place = Place::Argument(arg.slot());
        Ok(Entry { key: key.into(), key_place: place, value: tree(heap, arg.value, place, 1)? })
    };
    let mut entries = vec![entry(key, first)?];
    if let Some(more) = more.filter(|more| !more.value.is_nil()) {
        match tree(heap, more.value, Place::Argument(more.slot()), 0)?.content {
            Content::Map(more) => entries.extend(more),
            _ => return Err(more.mismatch("options, or a map of them, after the name")),
        }
    }
    for (name, arg) in call.given_options() {
        entries.push(entry(name, arg)?);
    }
    Ok(Node { content: Content::Map(entries), place: Place::Nowhere })
}

pub fn tree(heap: &Heap, value: Value, place: Place, depth: usize) -> Result<Node> {
    if depth > DEEPEST {
        return Err(fault(vec![FieldError::too_deep(place)], None));
    }
    heap.meter.charge(WORK_PER_NODE)?;
    let content = match value {
        Value::Nil => Content::Nil,
        Value::Bool(value) => Content::Bool(value),
        Value::Keyword(name) => Content::Keyword(heap.name(name).into()),
        _ if let Some(number) = value.number() => Content::Number(number),
        _ if let Some(text) = heap.text(value) => {
            heap.meter.charge(text.len())?;
            Content::Text(text.into())
        }
        _ if let Some(items) = heap.items(value) => {
            Content::List(items.map(|item| tree(heap, item, place, depth + 1)).collect::<Result<_>>()?)
        }
        _ if let Some(entries) = heap.entries(value) => {
            let entries = entries.map(|(key, value)| {
                let name = tree(heap, key, place, depth + 1)?.content.word().map(str::to_owned);
                let key = name.unwrap_or_else(|| heap.brief(key));
                Ok(Entry { key, key_place: place, value: tree(heap, value, place, depth + 1)? })
            });
            Content::Map(entries.collect::<Result<_>>()?)
        }
        _ if let Some(profile) = heap.downcast::<Profile>(value) => Content::Profile(profile.clone()),
        _ if let Some(marked) = frames::as_marked(heap, value) => Content::marked(&marked, place),
        _ => Content::Other(heap.noun(value)),
    };
    Ok(Node { content, place })
}

/// One error, which a host sees as each of the mistakes. A file comes with the call that loaded it.
pub fn fault(mistakes: Vec<FieldError>, file: Option<(&Arc<Source>, Span)>) -> Fault {
    let part = |FieldError { place, message, hint }| {
        let mut part = Fault::new(message).hint(hint);
        match (place, file) {
            (Place::Argument(slot), _) => part.blame = Some(slot),
            (Place::File(span), Some((file, call))) => {
                (part.span, part.file) = (Some(span), Some(file.clone()));
                part.calls.push(Call { name: "load-actuators".into(), span: call, times: 1 });
            }
            _ => {}
        }
        part
    };
    let mut parts: Vec<Fault> = mistakes.into_iter().map(part).collect();
    if parts.len() == 1 && file.is_none() {
        return parts.remove(0);
    }
    let messages = parts.iter().map(|part| &*part.message).collect::<Vec<_>>().join("; ");
    let count = if parts.len() == 1 { "a mistake".into() } else { format!("{} mistakes", parts.len()) };
    let within = file.map(|(file, _)| format!(" in `{}`", file.name)).unwrap_or_default();
    let mut whole = Fault::new(format!("{count}{within}: {messages}"));
    whole.parts = parts;
    whole
}
