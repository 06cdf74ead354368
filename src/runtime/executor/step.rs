//! One step: events, tasks, actions, and then the world.

use super::Executor;
use super::progress::Stage;
use crate::runtime::world_events;
use crate::schedule::Turn;
use crate::words::CallContext;

impl Executor<'_> {
    pub fn step(&mut self) {
        self.cx.keep_loads_for_why();
        self.bench.progress.stage = Stage::Launches;
        self.finish_step();
    }

    /// Goes on from wherever the step has come to.
    pub(super) fn finish_step(&mut self) {
        while self.bench.progress.stage != Stage::Between && !self.has_imagined() {
            let (stage, items) = self.finish_stage();
            (self.bench.progress.stage, self.bench.progress.items) = (stage, 0..items);
        }
    }

    /// Gives the next stage, and the number of its items.
    fn finish_stage(&mut self) -> (Stage, usize) {
        match self.bench.progress.stage {
            Stage::Between => (Stage::Between, 0),
            Stage::Launches => {
                self.launch_waiting(false);
                self.catch_up_with_link();
                self.run_bindings();
                // Events that are sent meanwhile wait for the next step.
                (Stage::Events, self.schedule().events.queue.len())
            }
            Stage::Events => {
                self.deliver_events();
                self.line_up_timers();
                (Stage::Watchers, self.schedule().line_up_watchers())
            }
            Stage::Watchers => {
                self.start_of_step();
                (Stage::Timers, 0)
            }
            Stage::Timers => {
                self.rest_of_step();
                (Stage::Actions, self.cx.scene.actions.order.len())
            }
            Stage::Actions => {
                self.read_actions();
                let clock = self.schedule().clock;
                if std::mem::take(&mut self.bench.progress.has_woken) {
                    // An action that fails or loses its body wakes a task, which may wait and act in this step too.
                    (Stage::Timers, 0)
                } else if self.cx.scene.is_halted && clock.now == clock.start {
                    // A run that halts at a step's start ends with the world as it was then.
                    (Stage::Between, 0)
                } else {
                    self.step_world();
                    (Stage::Removals, 0)
                }
            }
            Stage::Removals => {
                self.notice_removals();
                self.publish_bindings();
                self.cx.scene.feed_from_track();
                (Stage::Records, self.schedule().line_up_records())
            }
            Stage::Records => {
                self.read_records();
                (Stage::Between, 0)
            }
        }
    }

    fn step_world(&mut self) {
        self.apply_actions();
        self.prepare_flows();
        let end = self.schedule().clock.end;
        self.obey_link(end);
        self.run_actuators();
        let dt = self.cx.dt();
        self.cx.world.step(dt, &mut self.bench.report);
        self.measure_actuators();
        self.cx.scene.ledgers.turn_page(dt);
        self.schedule().clock.advance();
        self.cx.here = CallContext { time: self.schedule().clock.now, ..Default::default() };
        world_events::take_in(&mut self.cx, &self.bench.report);
    }

    /// Watchers, and the timers that fall on the step's first tick, take their turns in one order.
    fn start_of_step(&mut self) {
        let mut singly = 0;
        loop {
            if singly == 0 {
                singly = self.pass_over_waiting();
            }
            let Some(index) = self.bench.progress.items.clone().next() else { return };
            singly = singly.saturating_sub(1);
            let watcher = self.schedule().watcher(index);
            while self.bench.progress.due.last().is_some_and(|timer| self.is_ahead(timer, &watcher)) {
                self.ring_next();
            }
            self.bench.progress.items.start += 1;
            if self.schedule().live(watcher.scope).is_some() {
                self.watch(watcher.scope.id);
                self.drain();
            }
        }
    }

    /// On one scope the test comes before the timeout.
    fn is_ahead(&self, timer: &Turn, watcher: &Turn) -> bool {
        let schedule = &self.cx.scene.schedule;
        schedule.live(timer.scope).is_none()
            || (schedule.live(watcher.scope).is_some() && schedule.comes_before(timer, watcher))
    }

    fn rest_of_step(&mut self) {
        loop {
            while !self.bench.progress.due.is_empty() {
                self.ring_next();
            }
            self.end_orphans();
            let at = self.schedule().next_timer();
            if at >= self.schedule().clock.end {
                return;
            }
            self.obey_link(at + 1);
            let before = std::mem::replace(&mut self.schedule().clock.now, at);
            self.line_up_timers();
            // The timer of a scope that has ended does not move the clock.
            if self.bench.progress.due.is_empty() {
                self.schedule().clock.now = before;
            }
        }
    }

    /// Ends the actions on removed bodies before the clock moves, so that what they held goes on at that time.
    pub(super) fn end_orphans(&mut self) {
        loop {
            while let Some(index) = self.bench.progress.orphans.next() {
                let id = self.cx.scene.actions.order[index];
                let action = &self.cx.scene.actions.pool[id];
                if let Some(scope) = action.scope.filter(|_| action.is_orphan(&*self.cx.world)) {
                    self.abort_action(id, scope, None);
                }
            }
            if !std::mem::take(&mut self.has_orphans) {
                return;
            }
            self.bench.progress.orphans = 0..self.cx.scene.actions.order.len();
        }
    }

    fn line_up_timers(&mut self) {
        let due = &mut self.bench.progress.due;
        self.cx.scene.schedule.take_due(due);
        due.reverse();
    }

    fn ring_next(&mut self) {
        if let Some(timer) = self.bench.progress.due.pop()
            && self.schedule().live(timer.scope).is_some()
        {
            self.ring(timer.scope.id);
            self.drain();
        }
    }

    fn read_records(&mut self) {
        while let Some(index) = self.bench.progress.items.next() {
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
