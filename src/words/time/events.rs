//! Sending events, and waiting for them.

use crate::lang::value::Name;
use crate::scene::Emitted;
use crate::schedule::{EntryKey, Listener, OverlapPolicy, QueuedEvent, ScopeKind};
use crate::words::checks::events::{check_emit, check_handler, check_listener, event_fields};
use crate::words::prelude::*;

const OVERLAP_POLICIES: &[(&str, OverlapPolicy)] =
    &[("ignore", OverlapPolicy::Ignore), ("restart", OverlapPolicy::Restart)];

words! { emit, wait_for, on }

/// Sends an event: `map` with this `:type`. It is delivered at the next step's start.
/// > (spawn (after 1s (emit :goal {:by "Red"})))
/// > (:by (wait-for :goal)) ;=> "Red"
#[word(Instant, check = After(check_emit))]
fn emit(cx: &mut Cx, call: &Args, #[arg(event_type(arg))] r#type: Name, map: Option<Arg>) -> Result<()> {
    let given = optional_map(map)?;
    cx.heap.meter.charge(52 + 2 * cx.heap.entry_count(given).unwrap_or(0))?;
    let map = cx.heap.with_first_field(given, cx.keys.kind, Value::Keyword(r#type))?;
    send(cx, call, r#type, map);
    Ok(())
}

/// Queues an event for the next step, and tells the host of it.
pub fn send(cx: &mut Cx, call: &Args, kind: Name, map: Value) {
    cx.scene.schedule_mut().events.queue.push_back(QueuedEvent::Map(kind, map));
    cx.scene.outbox_mut().emitted.push(Emitted { map, time: cx.here.time, span: call.site.span() });
}

/// Waits for an event of this type that agrees with every entry of `filter`, and gives it. Bodies compare by name, or
/// by `"tag:player"`. Under a target, an event with a `:body` arrives only for that body, unless the filter names a
/// `:body` or a `:zone`.
/// > (ground)
/// > (bind (body (ball 10cm) :at [0 1 0])
/// >   (= (:other (wait-for :contact)) "ground")) ;=> true
#[word(Waits, check = NotAtTopLevel(Diagnostic::warning), check = After(check_listener), check = Gives(event_fields))]
fn wait_for(cx: &mut Cx, event: Arg, filter: Option<Arg>) -> Result<Request> {
    Ok(Request::Wait(ScopeKind::WaitFor(Box::new(listener(cx, event, filter)?)), None))
}

#[word("on*", StandingForm, hidden, check = After(check_handler), check = Passes(event_fields))]
fn on(
    cx: &mut Cx,
    event: Arg,
    filter: Arg,
    forms: Closure,
    #[option(arg.choice(heap, OVERLAP_POLICIES), or = OverlapPolicy::Overlap)] busy: OverlapPolicy,
) -> Result<Request> {
    Ok(Request::Stand(Box::new(StandingForm::On {
        forms,
        listener: listener(cx, event, Some(filter))?,
        busy,
    })))
}

fn event_type(arg: Arg) -> Result<Name> {
    match arg.value {
        Value::Keyword(name) => Ok(name),
        _ => Err(arg.mismatch("an event's type").hint("a type is a keyword, such as `:contact`")),
    }
}

fn optional_map(arg: Option<Arg>) -> Result<Value> {
    match arg {
        Some(arg) if !matches!(arg.value, Value::Map(_) | Value::Nil) => Err(arg.mismatch("a map")),
        _ => Ok(arg.map_or(Value::Nil, |arg| arg.value)),
    }
}

fn listener(cx: &mut Cx, kind: Arg, filter: Option<Arg>) -> Result<Listener> {
    let (kind, filter) = (event_type(kind)?, optional_map(filter)?);
    let named = cx.heap.value_of(&filter, cx.keys.body).copied();
    let is_open = named.is_some() || cx.heap.value_of(&filter, cx.keys.zone).is_some();
    let own = cx.here.target.filter(|_| !is_open).map(|body| cx.body_handle(body));
    let body = named.or(own).and_then(|body| cx.heap.text(body)).filter(|name| !name.starts_with("tag:"));
    // Listeners are indexed by one entry of their filter. Many tend to share a keyword, so that is the last choice.
    let entries = cx.heap.entries(filter).into_iter().flatten();
    let keys = entries
        .filter_map(|entry| Some((matches!(entry.1, Value::Keyword(_)), EntryKey::of(cx.heap, entry)?)));
    let entry = keys.min_by_key(|(is_keyword, _)| *is_keyword).map_or(EntryKey::ANY, |(_, key)| key);
    Ok(Listener::new(kind, filter, own, body, entry))
}

/// Whether a listener wants an event, given as a map.
pub fn passes_filter(cx: &Cx, own: Option<Value>, filter: Value, event: Value) -> Result<bool> {
    if let (Some(own), Some(body)) = (own, cx.heap.value_of(&event, cx.keys.body))
        && !cx.heap.equal(own, *body)?
    {
        return Ok(false);
    }
    for (key, wanted) in cx.heap.entries(filter).into_iter().flatten() {
        let found = cx.heap.get(event, key)?.unwrap_or_default();
        let tag = cx.heap.text(wanted).and_then(|text| text.strip_prefix("tag:"));
        if !tag.is_some_and(|tag| cx.is_tagged(found, tag)) && !cx.heap.equal(wanted, found)? {
            return Ok(false);
        }
    }
    Ok(true)
}
