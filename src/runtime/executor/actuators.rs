//! The stage after actions: commands from the network link take effect, sensors are read, and actuators act.

use crate::actuators::ActuatorEvent;
use crate::lang::value::Value;
use crate::runtime::prelude::*;
use crate::scene::StateOwner;
use crate::schedule::QueuedEvent;
use crate::words::Memory;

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

    /// Takes away all that some owners made, but for the bodies that a reload carries over.
    pub fn remove_owned(&mut self, is_chosen: impl Fn(Owner) -> bool) {
        for thing in self.cx.things_owned_by(is_chosen) {
            match thing {
                Thing::Body(body) if self.cx.scene.form_effects().carryover.bodies.contains_key(&body) => {}
                _ => self.cx.remove(thing),
            }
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
                self.cx.remove(Thing::Sensor(key));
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
        let made_at = self.cx.origin_of(thing).map(|origin| origin.span);
        fault.span = fault.span.into_iter().chain(made_at).find(|span| self.cx.loaded.is_users(*span));
        self.cx.report(Severity::Error, fault);
    }
}

impl Executor<'_> {
    /// What is late, or due just now, comes before all else in the step.
    #[inline]
    pub(super) fn catch_up_with_link(&mut self) {
        let clock = self.schedule().clock;
        self.obey_link(clock.start + 1);
        self.cx.scene.actuators_mut().keep_shared_time(&clock);
    }

    /// Carries out the commands that are due before a time.
    #[inline]
    pub(super) fn obey_link(&mut self, before: Tick) {
        if self.cx.scene.actuators().peer.is_some() {
            self.obey_commands(before);
        }
    }

    fn obey_commands(&mut self, before: Tick) {
        let (clock, mut first_fault, mut faults) = (self.schedule().clock, None, 0);
        while let Some(obeyed) = self.cx.scene.actuators_mut().obey_next(before, &clock) {
            if let Some(command) = obeyed.overheard {
                self.cx.scene.bindings_mut().follow_remote_command(&obeyed.actuator, command);
            }
            faults += usize::from(obeyed.fault.is_some());
            first_fault = first_fault.or(obeyed.fault);
        }
        if let Some(mut fault) = first_fault {
            let others = if faults > 1 { format!(" (and {} more)", faults - 1) } else { String::new() };
            fault.message = format!("a command from the link has no effect: {}{others}", fault.message);
            self.leave_scopes();
            self.cx.report(Severity::Warning, fault);
        }
    }
}
