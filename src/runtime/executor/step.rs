//! One fixed step.
//!
//! The stages run in order: new programs start, events are delivered, tests and timers wake their tasks, actions are
//! evaluated, the world moves, and records are read. Time within the step is exact, so a timer may fire between two
//! steps of the physics.

use std::ops::Range;

use super::batches::BatchOutcome;
use super::profile::{ACTUATORS, PHYSICS};
use crate::lang::value::Name;
use crate::runtime::prelude::*;
use crate::runtime::world_events;
use crate::schedule::Turn;

/// The most watchers that take their turns one at a time before a batch is tried again.
const MAX_BACKOFF: usize = 64;

impl Executor<'_> {
    pub fn step(&mut self) {
        self.cx.keep_loads_for_why();
        let step = self.schedule().clock.step;
        self.cx.scene.removed_bodies_mut().begin_step(step);
        self.scratch.progress.stage = StepStage::Launches;
        self.finish_step();
    }

    /// Goes on from wherever the step has come to.
    pub(super) fn finish_step(&mut self) {
        while self.scratch.progress.stage != StepStage::Between && !self.has_imagined() {
            let (stage, items) = self.finish_stage();
            (self.scratch.progress.stage, self.scratch.progress.items) = (stage, 0..items);
        }
    }

    /// Finishes the present stage. Gives the next, and the number of its items.
    fn finish_stage(&mut self) -> (StepStage, usize) {
        match self.scratch.progress.stage {
            StepStage::Between => (StepStage::Between, 0),
            StepStage::Launches => {
                self.launch_waiting(false);
                self.catch_up_with_link();
                self.run_bindings();
                // Events that are sent meanwhile wait for the next step.
                (StepStage::Events, self.schedule().events.queue.len())
            }
            StepStage::Events => {
                self.deliver_events();
                self.queue_timers();
                (StepStage::Watchers, self.schedule().prepare_watchers())
            }
            StepStage::Watchers => {
                self.start_of_step();
                self.cx.scene.actions_mut().finish_rotation();
                (StepStage::Timers, 0)
            }
            StepStage::Timers => {
                self.rest_of_step();
                (StepStage::Actions, self.cx.scene.actions().order.len())
            }
            StepStage::Actions => {
                self.read_actions();
                let clock = self.schedule().clock;
                if std::mem::take(&mut self.scratch.progress.has_woken) {
                    // An action that fails or loses its body wakes a task, which may wait and act in this step too.
                    (StepStage::Timers, 0)
                } else if self.cx.scene.is_halted() && clock.now == clock.start {
                    // A run that halts at a step's start ends with the world as it was then.
                    (StepStage::Between, 0)
                } else {
                    self.step_world();
                    (StepStage::Removals, 0)
                }
            }
            StepStage::Removals => {
                self.notice_removals();
                self.publish_bindings();
                self.cx.scene.feed_from_track();
                (StepStage::Records, self.schedule().prepare_records())
            }
            StepStage::Records => {
                self.read_records();
                (StepStage::Between, 0)
            }
        }
    }

    fn step_world(&mut self) {
        self.apply_actions();
        self.prepare_flows();
        let end = self.schedule().clock.end;
        self.obey_link(end);
        self.on_account(ACTUATORS, Self::run_actuators);
        let dt = self.cx.dt();
        self.on_account(PHYSICS, |this| this.cx.world.step(dt, &mut this.scratch.report));
        self.on_account(ACTUATORS, Self::measure_actuators);
        self.cx.scene.ledgers_mut().finish_step(dt);
        self.schedule().clock.advance();
        self.cx.here = CallContext { time: self.schedule().clock.now, ..Default::default() };
        world_events::take_in(&mut self.cx, &self.scratch.report);
    }

    /// Watchers, and the timers that fall on the step's first tick, take their turns in one order.
    fn start_of_step(&mut self) {
        // After a batch that gains nothing, the next is put off for twice as long each time.
        let (mut singly, mut backoff) = (0, 1);
        loop {
            while singly == 0 {
                match self.watch_in_batch() {
                    BatchOutcome::Whole => backoff = 1,
                    BatchOutcome::Most => (singly, backoff) = (1, 1),
                    BatchOutcome::Few => (singly, backoff) = (backoff, (2 * backoff).min(MAX_BACKOFF)),
                }
            }
            let Some(index) = self.scratch.progress.items.clone().next() else { return };
            singly -= 1;
            let watcher = self.schedule().watchers()[index];
            while self.scratch.progress.due.last().is_some_and(|timer| self.is_ahead(timer, &watcher)) {
                self.fire_next_timer();
            }
            self.scratch.progress.items.start += 1;
            if self.schedule().live(watcher.scope).is_some() {
                self.watch(watcher.scope.id);
                self.drain();
            }
        }
    }

    /// Whether a timer fires before a watcher is checked. In one scope the test comes before the timeout.
    fn is_ahead(&self, timer: &Turn, watcher: &Turn) -> bool {
        let schedule = self.cx.scene.schedule();
        schedule.live(timer.scope).is_none()
            || (schedule.live(watcher.scope).is_some() && schedule.comes_before(timer, watcher))
    }

    fn rest_of_step(&mut self) {
        loop {
            while !self.scratch.progress.due.is_empty() {
                self.fire_next_timer();
            }
            self.end_orphans();
            let at = self.schedule().next_timer();
            if at >= self.schedule().clock.end {
                return;
            }
            self.obey_link(at + 1);
            let before = std::mem::replace(&mut self.schedule().clock.now, at);
            self.queue_timers();
            // The timer of a scope that has ended does not move the clock.
            if self.scratch.progress.due.is_empty() {
                self.schedule().clock.now = before;
            }
        }
    }

    /// Ends the actions on removed bodies before the clock moves, so that what they held goes on at that time.
    pub(super) fn end_orphans(&mut self) {
        loop {
            while let Some(index) = self.scratch.progress.orphans.next() {
                let Some(id) = self.cx.scene.actions().order[index] else { continue };
                let action = &self.cx.scene.actions().pool[id];
                if let Some(scope) = action.scope.filter(|_| action.is_orphan(&*self.cx.world)) {
                    self.abort_action(id, scope, None);
                }
            }
            if !std::mem::take(&mut self.has_orphans) {
                return;
            }
            self.scratch.progress.orphans = 0..self.cx.scene.actions().order.len();
        }
    }

    fn queue_timers(&mut self) {
        let due = &mut self.scratch.progress.due;
        self.cx.scene.schedule_mut().take_due(due);
        due.reverse();
    }

    fn fire_next_timer(&mut self) {
        if let Some(timer) = self.scratch.progress.due.pop()
            && self.schedule().live(timer.scope).is_some()
        {
            self.fire_timer(timer.scope.id);
            self.drain();
        }
    }

    fn read_records(&mut self) {
        while let Some(index) = self.scratch.progress.items.next() {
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

/// How far a step has come. It is data, so that a copy made while a task runs can finish the step.
/// A turn is removed from here before it is taken, so that a copy made during it does not take it again.
#[derive(Clone, Debug, Default)]
pub struct StepProgress {
    pub stage: StepStage,
    /// The stage's events, watchers, actions or records that have yet to be visited.
    pub items: Range<usize>,
    /// The timers to ring or the listeners to tell, the next last.
    pub due: Vec<Turn>,
    /// The type of the event that is being delivered.
    pub event: Option<Name>,
    /// The actions that have yet to be checked for the loss of their bodies.
    pub orphans: Range<usize>,
    /// Whether reading the actions has woken a task.
    pub has_woken: bool,
}

/// The parts of a step in which tasks may run, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepStage {
    #[default]
    Between,
    Launches,
    Events,
    Watchers,
    Timers,
    Actions,
    Removals,
    Records,
}
