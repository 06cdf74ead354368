//! Checks of events: filters that cannot match, handlers that never end, and what is known of an event's keys.

use super::labels::{USED, check_name};
use super::results::{BODY, CONTACT, Fields, IMPULSE, NORMAL, OTHER, POINT, record};
use crate::lang::check::{Host, is_one_slip};
use crate::lang::tree::{Expr, ExprKind};
use crate::words::prelude::*;

/// The kind of name that the types of the source's own events are declared as.
const EVENT: &str = "event";

/// The events that the world sends.
const WORLD_EVENTS: &[(&str, Fields)] = &[
    ("contact", CONTACT),
    ("separate", &[BODY, OTHER]),
    ("break", &[("joint", None), BODY, OTHER, ("force", Some(ArgType::FORCE))]),
    ("enter", &[("zone", None), BODY]),
    ("exit", &[("zone", None), BODY]),
    ("shatter", &[BODY, ("pieces", None), OTHER, POINT, NORMAL, IMPULSE]),
];

/// What other engines call them.
const ALIASES: &[(&str, &[&str])] = &[
    ("contact", &["collision", "collide", "collided", "collision-enter", "collision-start", "begin-contact"]),
    ("separate", &["separation", "collision-exit", "collision-end", "end-contact"]),
    ("enter", &["trigger-enter", "zone-enter", "body-entered"]),
    ("exit", &["trigger-exit", "zone-exit", "body-exited"]),
];

fn world_fields(event: &str) -> Option<Fields> {
    WORLD_EVENTS.iter().find(|(name, _)| *name == event).map(|(_, fields)| *fields)
}

fn entries(map: Option<&Expr>) -> &[[Expr; 2]] {
    match map.map(|map| &map.kind) {
        Some(ExprKind::Map(parts)) => parts.as_chunks().0,
        _ => &[],
    }
}

pub fn event_fields(walk: &mut Walk, args: &[Fact]) -> Option<Fact> {
    let event = *args.first()?;
    match walk.keyword_in(event).filter(|name| !walk.declared.has(EVENT, name)).and_then(world_fields) {
        Some(fields) => Some(record(walk, fields)),
        None => walk.receive(event),
    }
}

pub fn check_emit(walk: &mut Walk, _: Taker, call: &WordCall, args: &[Fact]) {
    let Some(event) = call.positional.first().map(|event| walk.keyword(event)) else { return };
    if !walk.is_following {
        return walk.declared.add(EVENT, event);
    }
    if let [event, data] = args {
        walk.send(*event, *data);
    }
    for [key, value] in entries(call.positional.get(1)) {
        if walk.keyword(key) == Some("type") && (event.is_none() || walk.keyword(value) != event) {
            let hint = format!("use another key, as in `{{:kind {}}}`", walk.quote(value.span));
            let message = "`emit` overwrites this `:type` with the type of the event";
            walk.report(Diagnostic::warning(key.span, message).hint(hint));
        }
    }
}

pub fn check_handler(walk: &mut Walk, taker: Taker, call: &WordCall, args: &[Fact]) {
    check_listener(walk, taker, call, args);
    // With `:busy` there is only one pass at a time.
    if let Some(load) = args.last().and_then(Fact::lasting_load).filter(|_| call.options.is_empty()) {
        let hint = format!(
            "give it a length, as in `(during 1s {})`, or give the `on` `:busy :restart` to keep only the latest",
            walk.quote(load)
        );
        let message = "each event starts this action again, and it never ends, so they pile up";
        walk.report(Diagnostic::warning(load, message).hint(hint));
    }
}

pub fn check_listener(walk: &mut Walk, _: Taker, call: &WordCall, _: &[Fact]) {
    let Some(written) = call.positional.first().filter(|_| walk.is_reviewing()) else { return };
    let Some(event) = walk.keyword(written).filter(|event| !walk.declared.has(EVENT, event)) else { return };
    let Some(fields) = world_fields(event) else { return check_type(walk, event, written) };
    // These are everyday words, which a host may well use for events of its own.
    let is_worlds = match event {
        "enter" | "exit" => walk.declared.has(USED, "zone"),
        "break" => walk.declared.host == Host::Absent,
        _ => true,
    };
    for [key, value] in entries(call.positional.get(1)).iter().filter(|_| is_worlds) {
        let Some(name) = walk.keyword(key).filter(|name| *name != "type") else { continue };
        match fields.iter().find(|(field, _)| *field == name) {
            Some((_, None)) => check_name(walk, value),
            Some(_) => {}
            None => {
                let keys: Vec<String> = fields.iter().map(|(field, _)| format!("`:{field}`")).collect();
                let meant = match name {
                    "with" | "against" | "tag" => Some(fields[1].0),
                    _ => nearest(name, fields.iter().map(|(field, _)| *field)),
                };
                let hint = meant.map(|meant| format!("did you mean `:{meant}`? ")).unwrap_or_default();
                let message =
                    format!("the event `:{event}` has no `:{name}`, so this filter matches nothing");
                let warning = Diagnostic::warning(key.span, message);
                walk.report(warning.hint(format!("{hint}its keys are {}", keys.join(", "))));
            }
        }
    }
}

/// A host may send events of any type, so this is only for scripts that run by themselves.
fn check_type(walk: &mut Walk, event: &str, written: &Expr) {
    if walk.declared.host != Host::Absent || walk.declared.is_computed(EVENT) {
        return;
    }
    let alias = ALIASES.iter().find(|(_, theirs)| theirs.contains(&event)).map(|(ours, _)| *ours);
    let world = alias.or_else(|| ["contact", "separate"].into_iter().find(|ours| is_one_slip(ours, event)));
    let meant = world.map(str::to_owned).or_else(|| walk.declared.meant(EVENT, event));
    if let Some(meant) = meant.filter(|_| !walk.may_be_written_elsewhere(&format!(":{event}"), written.span))
    {
        let warning = Diagnostic::warning(written.span, format!("nothing here sends the event `:{event}`"));
        walk.report(warning.hint(format!("did you mean `:{meant}`?")));
    }
}
