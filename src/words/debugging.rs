//! The word behind `(breakpoint)`. It only leaves a note in the scene, and does so whoever runs it. Pausing is up to
//! the REPL or the viewer, between steps, so a run is the same whether or not it pauses.

use super::prelude::*;
use crate::scene::Breakpoint;
use crate::schedule::Owner;

words! { breakpoint }

/// `locals` are names, as keywords, and values in turn.
#[word("breakpoint*", hidden, has_effects, prints_in_macro(|_, _| Ok(String::new())))]
fn breakpoint(cx: &mut Cx, call: &Args, locals: Rest) {
    if let Some(first) = cx.scene.outbox_mut().breakpoint.as_mut().filter(|first| first.is_new) {
        first.later_hits += 1;
        return;
    }
    let named = |&[name, value]: &[Value; 2]| match name {
        Value::Keyword(name) => Some((cx.heap.name(name).into(), value)),
        _ => None,
    };
    let breakpoint = Breakpoint {
        span: call.site.span(),
        time: cx.here.time,
        program: cx.program().map(|id| cx.scene.schedule().program_reference(id)),
        target: cx.here.target.and_then(|body| cx.name_of(body)).map(str::to_owned),
        locals: locals.values.as_chunks().0.iter().filter_map(named).collect(),
        later_hits: 0,
        is_new: true,
    };
    cx.scene.outbox_mut().breakpoint = Some(breakpoint);
    // Later entries may use these locals, so the journal needs the entry that has left them.
    cx.heap.changes += u64::from(cx.owner() == Owner::PROMPT);
}
