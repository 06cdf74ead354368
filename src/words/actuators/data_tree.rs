//! From a script's values to the tree of data that the rig validator reads, and from its errors to one fault.

use crate::actuators::read::{
    self, Domain, FieldError, MAX_RIG_DEPTH, Notation, RawEntry, RawNode, RawSpan, RawValue,
};
use crate::lang::fault::TraceEntry;
use crate::lang::source::{Source, Span};
use crate::motion::Profile;
use crate::words::prelude::*;

/// What reading one part of a definition costs, in instructions.
const WORK_PER_NODE: usize = 20;

/// A profile from its data form.
pub fn profile_from_data(heap: &Heap, arg: Arg, scale: Domain) -> Result<Profile> {
    let tree = tree(heap, arg.value, RawSpan::Argument(arg.slot()), 0)?;
    read::profile(&tree, Notation::Script, scale).map_err(|found| fault(found, None))
}

/// A call's first argument under its key, its map of further fields and its options, as one map.
pub fn fields(heap: &Heap, call: &Args, (key, first): (&str, Arg), more: Option<Arg>) -> Result<RawNode> {
    let entry = |key: &str, arg: Arg| {
        let place = RawSpan::Argument(arg.slot());
        Ok(RawEntry { key: key.into(), key_place: place, value: tree(heap, arg.value, place, 1)? })
    };
    let mut entries = vec![entry(key, first)?];
    if let Some(more) = more.filter(|more| !more.value.is_nil()) {
        match tree(heap, more.value, RawSpan::Argument(more.slot()), 0)?.content {
            RawValue::Map(more) => entries.extend(more),
            _ => return Err(more.mismatch("options, or a map of them, after the name")),
        }
    }
    for (name, arg) in call.given_options() {
        entries.push(entry(name, arg)?);
    }
    Ok(RawNode { content: RawValue::Map(entries), place: RawSpan::Nowhere })
}

pub fn tree(heap: &Heap, value: Value, place: RawSpan, depth: usize) -> Result<RawNode> {
    if depth > MAX_RIG_DEPTH {
        return Err(fault(vec![FieldError::too_deep(place)], None));
    }
    heap.meter.charge(WORK_PER_NODE)?;
    let content = match value {
        Value::Nil => RawValue::Nil,
        Value::Bool(value) => RawValue::Bool(value),
        Value::Keyword(name) => RawValue::Keyword(heap.name(name).into()),
        _ if let Some(number) = value.number() => RawValue::Number(number),
        _ if let Some(text) = heap.text(value) => {
            heap.meter.charge(text.len())?;
            RawValue::Text(text.into())
        }
        _ if let Some(items) = heap.items(value) => {
            RawValue::List(items.map(|item| tree(heap, item, place, depth + 1)).collect::<Result<_>>()?)
        }
        _ if let Some(entries) = heap.entries(value) => {
            let entries = entries.map(|(key, value)| {
                let name = tree(heap, key, place, depth + 1)?.content.word().map(str::to_owned);
                let key = name.unwrap_or_else(|| heap.brief(key));
                Ok(RawEntry { key, key_place: place, value: tree(heap, value, place, depth + 1)? })
            });
            RawValue::Map(entries.collect::<Result<_>>()?)
        }
        _ if let Some(profile) = heap.downcast::<Profile>(value) => RawValue::Profile(profile.clone()),
        _ if let Some(marked) = frames::as_marked(heap, value) => RawValue::marked(&marked, place),
        _ => RawValue::Other(heap.noun(value)),
    };
    Ok(RawNode { content, place })
}

/// One error, which a host sees as each of the mistakes. A file comes with the call that loaded it.
pub fn fault(mistakes: Vec<FieldError>, file: Option<(&Arc<Source>, Span)>) -> Fault {
    let part = |FieldError { place, message, hint }| {
        let mut part = Fault::new(message).hint(hint);
        match (place, file) {
            (RawSpan::Argument(slot), _) => part.blame = Some(slot),
            (RawSpan::File(span), Some((file, call))) => {
                (part.span, part.file) = (Some(span), Some(file.clone()));
                part.calls.push(TraceEntry { name: "load-actuators".into(), span: call, times: 1 });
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
