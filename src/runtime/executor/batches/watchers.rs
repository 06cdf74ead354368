//! Reading tests and running `each-step` handlers in batches. They must be neighbours in the order of turns, and their
//! results are used up to the first lane that needs the scalar VM.

use super::MIN_LANES;
use crate::lang::value::FunctionId;
use crate::lang::vm::{LANES, Mask};
use crate::runtime::executor::SCHEDULING;
use crate::runtime::prelude::*;
use crate::scene::{ActionStart, Effect, Scene, Subject};
use crate::schedule::{Schedule, Turn};
use crate::words::{BatchAction, BatchLanes, Lane, LaneKind};

/// How many of the watchers in a batch have had their turns.
pub enum BatchOutcome {
    Whole,
    Most,
    Few,
}

impl Executor<'_> {
    /// Takes the turns of the next watchers together, while they are of one kind and one function. A test has its turn
    /// so only if nothing follows from it.
    pub(in crate::runtime::executor) fn watch_in_batch(&mut self) -> BatchOutcome {
        if self.scratch.progress.items.len() < MIN_LANES || self.has_imagined() {
            return BatchOutcome::Few;
        }
        let mut lanes = self.scratch.batches.lanes.take().unwrap_or_default();
        let taken = match self.gather_watchers(&mut lanes).filter(|_| lanes.all().len() >= MIN_LANES) {
            Some((function, _)) if lanes.kind() == LaneKind::Handler => {
                self.run_handlers(&mut lanes, function)
            }
            Some((function, holding)) => self.read_tests(&mut lanes, function, holding),
            None => 0,
        };
        self.scratch.progress.items.start += taken;
        let gathered = self.scratch.batches.lanes.insert(lanes).all().len();
        match taken {
            0 => BatchOutcome::Few,
            _ if taken == gathered => BatchOutcome::Whole,
            _ if 2 * taken >= gathered => BatchOutcome::Most,
            _ => BatchOutcome::Few,
        }
    }

    /// Gives their function, and the lanes whose tests held when they were last read.
    fn gather_watchers(&self, lanes: &mut BatchLanes) -> Option<(FunctionId, Mask)> {
        let (scene, progress) = (&*self.cx.scene, &self.scratch.progress);
        let mut watchers = &scene.schedule().watchers()[progress.items.clone()];
        watchers = &watchers[..watchers.len().min(LANES)];
        if let Some(timer) = progress.due.last() {
            watchers = &watchers[..watchers.partition_point(|watcher| watcher.is_in_earlier_program(timer))];
        }
        let first = &scene.schedule().live(watchers.first()?.scope)?.kind;
        let (function, kind) = match first.standing() {
            Some(&StandingForm::EachStep(forms)) => (forms.function, LaneKind::Handler),
            _ => (first.test()?.function, LaneKind::Test),
        };
        if !self.cx.loaded.code[function].is_batchable {
            return None;
        }
        let mut holding = 0;
        lanes.fill(kind, |lanes| match kind {
            LaneKind::Handler => gather_handlers(lanes, scene, watchers, function),
            _ => (gather_tests(lanes, scene.schedule(), watchers, function, &mut holding), false),
        });
        Some((function, holding))
    }

    /// Gives how many of the first tests are as they were.
    fn read_tests(&mut self, lanes: &mut BatchLanes, function: FunctionId, holding: Mask) -> usize {
        let reading = self.schedule().serial();
        let (done, fuel) = self.evaluate(lanes, function, reading);
        let unchanged = prefix(done & !(self.scratch.batches.vm.true_lanes(done) ^ holding));
        lanes.rewind(&mut self.cx, !unchanged, reading);
        self.spend(fuel, unchanged);
        unchanged.count_ones() as usize
    }

    /// Gives how many of the first handlers it has run.
    fn run_handlers(&mut self, lanes: &mut BatchLanes, function: FunctionId) -> usize {
        let (reading, limits) = (self.cx.scene.clock().step + 1, &self.cx.heap.meter.limits);
        if self.cx.scene.schedule().task_count() > limits.tasks {
            return 0;
        }
        let (done, fuel) = self.evaluate(lanes, function, reading);
        let (done, count) = (prefix(done), done.trailing_ones() as usize);
        lanes.rewind(&mut self.cx, !done, reading);
        self.spend(fuel + SCHEDULING as i64, done);
        lanes.started().iter().for_each(|action| self.spend(SCHEDULING as i64, done & action.lanes));
        self.scratch.batches.vm.commit(self.cx.heap, done);
        self.cx.heap.changes += 1;
        commit_loads(self.cx.scene, &lanes.all()[..count], lanes.started());
        count
    }
}

/// Gives the number of lanes, and whether all their targets are known to exist.
#[inline(never)]
fn gather_handlers(
    lanes: &mut [Lane; LANES],
    scene: &Scene,
    watchers: &[Turn],
    function: FunctionId,
) -> (usize, bool) {
    // An action whose body has gone would have been ended.
    let mut has_live_targets = !scene.actions().may_have_orphans && scene.removed().is_empty();
    for (count, (lane, watcher)) in lanes.iter_mut().zip(watchers).enumerate() {
        let pass = scene.schedule().live(watcher.scope).and_then(|scope| scene.renewable_pass(scope));
        let Some(pass) = pass.filter(|pass| pass.forms.function == function) else {
            return (count, has_live_targets);
        };
        has_live_targets &= pass.first_action.is_some_and(|(_, action)| action.is_on_target);
        let (owner, first_action) = (watcher.scope.id.cast(), pass.first_action.map(|(id, _)| id));
        *lane = Lane { slots: pass.forms.slots, scope: pass.id, target: pass.target, owner, first_action };
    }
    (watchers.len(), has_live_targets)
}

/// Gives the number of lanes, and adds to `holding` those whose tests held when they were last read.
#[inline(never)]
fn gather_tests(
    lanes: &mut [Lane; LANES],
    schedule: &Schedule,
    watchers: &[Turn],
    function: FunctionId,
    holding: &mut Mask,
) -> usize {
    for (count, (lane, &Turn { scope: watcher, .. })) in lanes.iter_mut().zip(watchers).enumerate() {
        let Some(scope) = schedule.live(watcher) else { return count };
        let Some(test) = scope.kind.test().filter(|test| test.function == function) else { return count };
        if scope.kind.standing().is_some() && scope.has_children() {
            *holding |= 1 << count;
        }
        *lane = Lane {
            slots: test.slots,
            scope: watcher.id,
            target: scope.target,
            owner: watcher.id.cast(),
            first_action: None,
        };
    }
    watchers.len()
}

/// Renews the lanes' passes, with the loads that they started.
#[inline(never)]
fn commit_loads(scene: &mut Scene, lanes: &[Lane], actions: &[BatchAction]) {
    let now = scene.clock().now;
    for (index, lane) in (0..LANES).zip(lanes) {
        let mut pass = scene.overwrite_pass(lane.scope, lane.first_action);
        for action in actions {
            if action.lanes >> index & 1 == 1 {
                let start = ActionStart {
                    arguments: action.code,
                    subject: Some(Subject { body: action.bodies[index], joint: None }),
                    is_on_target: action.is_on_targets,
                    target: lane.target,
                    span: action.span,
                    started: now,
                    // The next pass takes its place, so it is never read again.
                    stale_at: u64::MAX,
                    is_sampled: true,
                };
                let started = pass.start(start);
                started.effect = Effect::Load(action.loads[index]);
            }
        }
        pass.finish();
    }
}

/// The lanes below the first that is missing.
fn prefix(lanes: Mask) -> Mask {
    lanes & !lanes.wrapping_add(1)
}
