//! The bindings' part in a step: they follow their sources at its start, and publish at its end.

use crate::actuators::Animate;
use crate::actuators::bindings::{BindingId, BindingInput, Bindings};
use crate::lang::value::Value;
use crate::runtime::prelude::*;
use crate::scene::Emitted;
use crate::schedule::QueuedEvent;

impl Executor<'_> {
    #[inline]
    pub(super) fn run_bindings(&mut self) {
        let step = self.schedule().clock.step;
        self.cx.scene.inputs_mut().begin_step(step);
        if !self.cx.scene.bindings().is_empty() {
            self.each_binding(|cx, id| {
                cx.check_actuator(id);
                cx.follow_source(id, true);
                cx.check_zone(id);
            });
        }
    }

    /// Delivers an event to the bindings. One about two bodies counts once, even if it matches in both orders.
    pub(super) fn tell_bindings(&mut self, event: QueuedEvent, is_from_host: bool) {
        let kind = match event {
            QueuedEvent::Map(kind, _) => kind,
            QueuedEvent::Contact(_) => self.cx.heap.intern("contact"),
            QueuedEvent::Separation(..) => self.cx.heap.intern("separate"),
        };
        let sides: &[bool] = if matches!(event, QueuedEvent::Map(..)) { &[false] } else { &[false, true] };
        let (bindings, name) = (self.cx.scene.bindings(), self.cx.heap.name(kind));
        if !bindings.listen_for(name) {
            return;
        }
        for id in bindings.listeners(name, self.entry_keys(event)) {
            let is_wanted = sides.iter().any(|is_turned| {
                let map = self.event_map(kind, event, *is_turned);
                self.cx.binding_wants(id, map)
            });
            if is_wanted {
                self.leave_scopes();
                self.cx.signal_binding(id, BindingInput::Event, is_from_host);
            }
        }
    }

    /// Call once the clock has moved on.
    #[inline]
    pub(super) fn publish_bindings(&mut self) {
        if !self.cx.scene.bindings().is_empty() {
            self.each_binding(|cx, id| cx.write_channels(id));
            self.emit_triggers();
        }
    }

    fn each_binding(&mut self, work: impl Fn(&mut Cx, BindingId)) {
        self.leave_scopes();
        let mut id = Bindings::START;
        while let Some(next) = self.cx.scene.bindings().next(id) {
            id = next;
            work(&mut self.cx, id);
        }
    }

    /// Clears the current scope, so that a binding's warning is not blamed on the task that ran last.
    pub(super) fn leave_scopes(&mut self) {
        self.cx.here = CallContext { time: self.schedule().clock.now, ..CallContext::default() };
    }

    fn emit_triggers(&mut self) {
        let (scene, heap) = (&mut *self.cx.scene, &mut *self.cx.heap);
        let mut triggers = Vec::new();
        for occurrence in scene.actuators().occurrences() {
            for binding in scene.bindings().of_actuator(&occurrence.actuator) {
                for animate in &binding.definition.animate {
                    if let Animate::Trigger { entity, trigger, on } = animate
                        && *on == occurrence.event
                    {
                        let kind = heap.intern("trigger");
                        let fields = [
                            ("type", Value::Keyword(kind)),
                            ("entity", heap.string(entity)),
                            ("trigger", heap.string(trigger)),
                            ("actuator", Thing::Actuator(occurrence.key).handle(heap, &occurrence.actuator)),
                        ];
                        let (map, time) = (heap.record(&fields), scene.clock().now);
                        triggers.push((kind, Emitted { map, time, span: binding.span }));
                    }
                }
            }
        }
        let events = triggers.iter().map(|(kind, event)| QueuedEvent::Map(*kind, event.map));
        scene.schedule_mut().events.queue.extend(events);
        scene.outbox_mut().emitted.extend(triggers.iter().map(|(_, event)| event));
    }
}
