//! The stage after actions: sensors are read, and actuators act.

use super::Executor;
use crate::actuators::ActuatorEvent;
use crate::lang::diagnostic::Severity;
use crate::lang::fault::{Fault, FaultKind};
use crate::lang::value::Value;
use crate::physics::Key;
use crate::scene::StateOwner;
use crate::schedule::{Owner, Permissions, QueuedEvent};
use crate::words::{CallContext, Memory, Thing, remove_thing};

impl Executor<'_> {
    #[inline]
    pub(super) fn run_actuators(&mut self) {
        if self.cx.scene.actuators().is_unused() {
            return;
        }
        for index in 0..self.cx.scene.actuators().sensors.slot_count() {
            if let Some(key) = self.cx.scene.actuators().sensors.key_at(index) {
                self.read_sensor(key);
            }
        }
        let scene = &mut *self.cx.scene;
        scene.run_actuators(&mut self.cx.world, self.cx.host);
        self.cx.here = CallContext { time: scene.clock().start, ..CallContext::default() };
        for (key, blocker) in std::mem::take(&mut scene.actuators_mut().unreported) {
            let name = self.cx.scene.actuators().name(key).unwrap_or_default();
            let mut fault = Fault::new(format!("the actuator {name:?} cannot act: {}", blocker.message));
            fault.hint = blocker.hint.map(Into::into);
            self.blame_maker(Thing::Actuator(key), fault);
        }
    }

    /// Call after the world's step, and before the clock moves on.
    #[inline]
    pub(super) fn measure_actuators(&mut self) {
        let (scene, heap) = (&mut *self.cx.scene, &mut *self.cx.heap);
        if scene.actuators().is_unused() {
            return;
        }
        scene.measure_actuators(&mut self.cx.world);
        for index in 0..scene.actuators().occurrences().len() {
            let occurrence = &scene.actuators().occurrences()[index];
            let kind = heap.intern(match occurrence.event {
                ActuatorEvent::Start => "start",
                ActuatorEvent::Stop => "stop",
                ActuatorEvent::Done => "done",
                ActuatorEvent::Stroke => "stroke",
                ActuatorEvent::Stall => "stall",
            });
            let actuator = Thing::Actuator(occurrence.key).handle(heap, &occurrence.actuator);
            let map = heap.record(&[("type", Value::Keyword(kind)), ("actuator", actuator)]);
            scene.schedule_mut().events.queue.push_back(QueuedEvent::Map(kind, map));
        }
    }

    /// Takes away all that some owners made.
    pub fn remove_owned(&mut self, is_chosen: impl Fn(Owner) -> bool) {
        for (kind, id) in self.cx.scene.provenance().owned_by(is_chosen) {
            remove_thing(&mut self.cx, kind, id);
        }
        self.notice_removals();
    }

    /// A sensor that fails is reported once, and tried again in each step, as its body may come back.
    fn read_sensor(&mut self, key: Key) {
        let Some(sensor) = self.cx.scene.actuators().sensors.get(key).map(|entry| &entry.item) else {
            return;
        };
        let (code, target, was_failing) = (sensor.code, sensor.target(&*self.cx.world), sensor.is_failing);
        let clock = self.schedule().clock;
        let memory = Some(Memory { owner: StateOwner::Sensor(key), reading: clock.step + 1, salt: 0 });
        let here =
            CallContext { scope: None, target, time: clock.start, permissions: Permissions::Reading, memory };
        let reading = self.read(here, code).and_then(|value| {
            value.number().ok_or_else(|| {
                Fault::new("a sensor must give a number")
                    .hint("take one part of a vector with `x`, `y` or `z`")
            })
        });
        if let Some(entry) = self.cx.scene.actuators_mut().sensors.get_mut(key) {
            (entry.item.reading, entry.item.is_failing) = (reading.as_ref().ok().copied(), reading.is_err());
        }
        match reading {
            Err(fault) if matches!(fault.kind, FaultKind::Limit) => {
                self.blame_maker(Thing::Sensor(key), fault);
                let (kind, id) = Thing::Sensor(key).key();
                remove_thing(&mut self.cx, kind, id);
                self.has_passed_a_limit = true;
                self.refuel_after_overrun();
            }
            Err(fault) if !was_failing && !matches!(fault.kind, FaultKind::TargetGone) => {
                self.blame_maker(Thing::Sensor(key), fault);
            }
            _ => {}
        }
    }

    /// Reports a fault at the form that made a thing, unless the fault already has a place in the user's code.
    pub(super) fn blame_maker(&mut self, thing: Thing, mut fault: Fault) {
        let ((kind, id), loaded) = (thing.key(), self.cx.loaded);
        let made_at = self.cx.scene.provenance().birth(kind, id).map(|birth| birth.span);
        fault.span = fault.span.into_iter().chain(made_at).find(|span| loaded.is_users(*span));
        self.cx.report(Severity::Error, fault);
    }
}
