//! One step: events, tasks, actions, and then the world.

use super::Executor;
use crate::runtime::world_events;
use crate::schedule::Turn;

impl Executor<'_> {
    pub fn step(&mut self) {
        self.launch_waiting(false);
        self.run_bindings();
        self.deliver_events();
        self.start_of_step();
        // An action that fails or loses its body wakes a task, which may wait and act in this step too.
        loop {
            self.rest_of_step();
            if !self.read_actions() {
                break;
            }
        }
        // A run that halts at a step's start ends with the world as it was then.
        if self.cx.scene.is_halted && self.schedule().clock.now == self.schedule().clock.start {
            return;
        }
        self.apply_actions();
        self.prepare_flows();
        self.run_actuators();
        let dt = self.cx.dt();
        self.cx.world.step(dt, &mut self.bench.report);
        self.measure_actuators();
        self.schedule().clock.advance();
        self.cx.here = crate::words::Here { time: self.schedule().clock.now, ..Default::default() };
        world_events::take_in(&mut self.cx, &self.bench.report);
        self.notice_removals();
        self.publish_bindings();
        self.cx.scene.feed_from_track();
        self.read_records();
    }

    /// Watchers, and the timers that fall on the step's first tick, take their turns in one order.
    fn start_of_step(&mut self) {
        let mut due = std::mem::take(&mut self.bench.due);
        self.schedule().take_due(&mut due);
        let mut timers = due.iter().peekable();
        for index in 0..self.schedule().line_up_watchers() {
            let watcher = self.schedule().watcher(index);
            while let Some(timer) = timers.next_if(|timer| self.is_ahead(timer, &watcher)) {
                self.ring_if_live(timer);
            }
            if self.schedule().live(watcher.scope).is_some() {
                self.watch(watcher.scope.id);
                self.drain();
            }
        }
        timers.for_each(|timer| self.ring_if_live(timer));
        self.bench.due = due;
    }

    /// On one scope the test comes before the timeout.
    fn is_ahead(&self, timer: &Turn, watcher: &Turn) -> bool {
        let schedule = &self.cx.scene.schedule;
        schedule.live(timer.scope).is_none()
            || (schedule.live(watcher.scope).is_some() && schedule.comes_before(timer, watcher))
    }

    fn rest_of_step(&mut self) {
        let mut due = std::mem::take(&mut self.bench.due);
        self.end_orphans();
        while let at = self.schedule().next_timer()
            && at < self.schedule().clock.end
        {
            let before = std::mem::replace(&mut self.schedule().clock.now, at);
            self.schedule().take_due(&mut due);
            // The timer of a scope that has ended does not move the clock.
            if due.is_empty() {
                self.schedule().clock.now = before;
            }
            due.iter().for_each(|timer| self.ring_if_live(timer));
            self.end_orphans();
        }
        self.bench.due = due;
    }

    /// Ends the actions on removed bodies before the clock moves, so that what they held goes on at that time.
    pub(super) fn end_orphans(&mut self) {
        while std::mem::take(&mut self.has_orphans) {
            for index in 0..self.cx.scene.actions.order.len() {
                let id = self.cx.scene.actions.order[index];
                let action = &self.cx.scene.actions.pool[id];
                if let Some(scope) = action.scope.filter(|_| action.is_orphan(self.cx.world)) {
                    self.abort_action(id, scope, None);
                }
            }
        }
    }

    fn ring_if_live(&mut self, timer: &Turn) {
        if self.schedule().live(timer.scope).is_some() {
            self.ring(timer.scope.id);
            self.drain();
        }
    }

    pub fn read_records(&mut self) {
        for index in 0..self.schedule().line_up_records() {
            let record = self.schedule().records()[index];
            if self.schedule().live(record).is_some()
                && let Err(fault) = self.read_record(record.id)
            {
                self.fail_watcher(record.id, fault);
                self.drain();
            }
        }
    }
}
