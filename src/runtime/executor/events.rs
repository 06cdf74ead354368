//! Delivering events.
//!
//! An event that is sent in one step is delivered at the start of the next. Listeners are indexed by type, body and one
//! entry of their filter, so an event visits only those that may want it.

use super::Executor;
use crate::lang::fault::Result;
use crate::lang::value::{Name, Value};
use crate::physics::Contact;
use crate::schedule::{EntryKey, Job, OverlapPolicy, QueuedEvent, ScopeId, StandingForm, Turn};
use crate::words::passes_filter;

impl Executor<'_> {
    pub(super) fn deliver_events(&mut self) {
        loop {
            if let Some(kind) = self.scratch.progress.event {
                self.deliver_to_listeners(kind);
            }
            if self.scratch.progress.items.next().is_none() {
                return;
            }
            let event = self.schedule().events.queue[0];
            let peer = self.cx.scene.actuators_mut().peer.as_mut();
            let is_from_host = peer.and_then(|peer| peer.fed_events.pop_front()).unwrap_or(false);
            if self.cx.scene.bindings().are_listening() {
                self.tell_bindings(event, is_from_host);
            }
            self.scratch.progress.event = self.queue_listeners(event);
            if self.scratch.progress.event.is_none() {
                self.schedule().events.queue.pop_front();
            }
        }
    }

    /// Queues the listeners that may want an event. Gives its type, unless no script has ever named that.
    fn queue_listeners(&mut self, event: QueuedEvent) -> Option<Name> {
        let (cx, schedule) = (&self.cx, self.cx.scene.schedule());
        let (kind, bodies) = match event {
            QueuedEvent::Map(kind, map) => (
                Some(kind),
                [cx.heap.value_of(&map, cx.keys.body).and_then(|body| cx.heap.text(*body)), None],
            ),
            QueuedEvent::Contact(contact) => {
                (cx.heap.find_name("contact"), [contact.body, contact.other].map(|body| cx.name_of(body)))
            }
            QueuedEvent::Separation(body, other) => {
                (cx.heap.find_name("separate"), [body, other].map(|body| cx.name_of(body)))
            }
        };
        let keys = if schedule.events.are_filtered(kind?) { self.entry_keys(event) } else { Vec::new() };
        let listeners = &mut self.scratch.progress.due;
        for key in keys.into_iter().chain([EntryKey::ANY]) {
            schedule.events.visit_listeners(kind?, key, bodies, |id| {
                listeners.push(schedule.turn(schedule.reference(id)))
            });
        }
        schedule.sort(listeners);
        listeners.reverse();
        kind
    }

    /// The index keys of an event's entries. One about two bodies has the keys of both orders.
    pub(super) fn entry_keys(&self, event: QueuedEvent) -> Vec<EntryKey> {
        let cx = &self.cx;
        let mut keys: Vec<EntryKey> = match event {
            QueuedEvent::Map(_, map) => {
                let entries = cx.heap.entries(map).into_iter().flatten();
                entries.filter_map(|entry| EntryKey::of(cx.heap, entry)).collect()
            }
            QueuedEvent::Contact(Contact { body, other, .. }) | QueuedEvent::Separation(body, other) => {
                let key = |body| EntryKey::name("other", cx.name_of(body)?);
                [body, other].into_iter().filter_map(key).collect()
            }
        };
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Delivers the first event. It stays in the queue until every listener has had it, so that it is not collected.
    fn deliver_to_listeners(&mut self, kind: Name) {
        let event = self.schedule().events.queue[0];
        while let Some(Turn { scope, .. }) = self.scratch.progress.due.pop() {
            if self.schedule().live(scope).is_some() {
                match self.wanted(scope.id, kind, event) {
                    Ok(Some(map)) => self.deliver_to(scope.id, map),
                    Ok(None) => {}
                    Err(fault) => self.fail_watcher(scope.id, fault),
                }
                self.drain();
            }
        }
        self.scratch.progress.event = None;
        self.schedule().events.queue.pop_front();
    }

    /// The event as a map, if it passes the listener's filter. The two bodies of a contact are swapped if that makes it
    /// match.
    fn wanted(&mut self, id: ScopeId, kind: Name, event: QueuedEvent) -> Result<Option<Value>> {
        let Some(listener) = self.schedule().scopes[id].kind.listener() else { return Ok(None) };
        let (own, filter) = (listener.own, listener.filter);
        let sides: &[bool] = if matches!(event, QueuedEvent::Map(..)) { &[false] } else { &[false, true] };
        for is_turned in sides {
            let map = self.event_map(kind, event, *is_turned);
            if passes_filter(&self.cx, own, filter, map)? {
                return Ok(Some(map));
            }
        }
        Ok(None)
    }

    pub(super) fn event_map(&mut self, kind: Name, event: QueuedEvent, is_turned: bool) -> Value {
        let (pair, contact) = match event {
            QueuedEvent::Map(_, map) => return map,
            QueuedEvent::Contact(contact) => ([contact.body, contact.other], Some(contact)),
            QueuedEvent::Separation(body, other) => ([body, other], None),
        };
        let [first, second] = pair.map(|body| self.cx.body_handle(body));
        let (body, other) = if is_turned { (second, first) } else { (first, second) };
        let [kind, body, other] = [("type", Value::Keyword(kind)), ("body", body), ("other", other)];
        let Some(Contact { point, normal, impulse, .. }) = contact else {
            return self.cx.heap.record(&[kind, body, other]);
        };
        let normal = if is_turned { 0.0 - normal } else { normal };
        self.cx.heap.record(&[
            kind,
            body,
            other,
            ("point", point.into()),
            ("normal", normal.into()),
            ("impulse", impulse.into()),
        ])
    }

    fn deliver_to(&mut self, id: ScopeId, event: Value) {
        let schedule = self.schedule();
        match schedule.scopes[id].kind.standing() {
            Some(StandingForm::On { busy: OverlapPolicy::Ignore, .. })
                if schedule.children(id).next().is_some() => {}
            Some(StandingForm::On { busy: OverlapPolicy::Restart, .. }) => {
                self.replace_pass(id, Some(Some(event)))
            }
            Some(_) => schedule.agenda.push(Job::Pass(schedule.reference(id), Some(event))),
            None => self.end(id, Ok(event)),
        }
    }
}
