//! Reading tests and running `each-step` handlers in batches. They must be neighbours in the order of turns, and their
//! results are used up to the first lane that needs the scalar VM.

use std::hint::cold_path;
use std::mem::take;

use super::MIN_LANES;
use crate::lang::value::FunctionId;
use crate::lang::vm::{Captures, LANES, Mask};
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

/// The batches of handlers, in the order of their turns.
#[derive(Debug, Default)]
pub struct HandlerBatches {
    all: Vec<HandlerBatch>,
    /// The step in which the first `used` were gathered. The others are of the step before.
    pub step: Option<u64>,
    used: usize,
}

#[derive(Debug, Default)]
struct HandlerBatch {
    /// Those of the `each-step`s.
    serials: Vec<u64>,
    lanes: Vec<Lane>,
    captures: Captures,
}

impl HandlerBatches {
    /// What the next batch was in the step before, if there was one.
    fn next(&mut self, step: u64) -> &mut HandlerBatch {
        match self.step.replace(step) {
            Some(last) if last == step => {}
            Some(last) if last + 1 == step => self.all.truncate(take(&mut self.used)),
            _ => (self.all, self.used) = (Vec::new(), 0),
        }
        self.all.resize_with(self.all.len().max(self.used + 1), HandlerBatch::default);
        &mut self.all[self.used]
    }
}

impl HandlerBatch {
    /// Takes in the first watchers that run `function`. Gives whether all their targets are known to exist.
    #[inline(never)]
    fn gather(&mut self, scene: &Scene, watchers: &[Turn], function: FunctionId) -> bool {
        let (actions, clock) = (scene.actions(), scene.clock());
        // An action whose body has gone would have been ended.
        let mut has_live_targets = !actions.may_have_orphans && scene.removed().is_empty();
        let mut count = 0;
        // A lane holds if its pass is as a batch left it in the step before.
        for ((watcher, serial), lane) in watchers.iter().zip(&self.serials).zip(&self.lanes) {
            let Some(action) = lane.first_action.and_then(|id| actions.pool.get(id)) else { break };
            let is_as_left =
                action.is_batched && action.scope == Some(lane.scope) && action.started < clock.now;
            if watcher.scope.serial != *serial || !is_as_left {
                break;
            }
            (count, has_live_targets) = (count + 1, has_live_targets & action.is_on_target);
        }
        self.lanes.truncate(count);
        for watcher in &watchers[count..] {
            let pass = scene.schedule().live(watcher.scope).and_then(|scope| scene.renewable_pass(scope));
            let Some(pass) = pass.filter(|pass| pass.forms.function == function) else { break };
            has_live_targets &= pass.first_action.is_some_and(|(_, action)| action.is_on_target);
            let (owner, first_action) = (watcher.scope.id.cast(), pass.first_action.map(|(id, _)| id));
            self.lanes.push(Lane {
                slots: pass.forms.slots,
                scope: pass.id,
                target: pass.target,
                owner,
                first_action,
            });
        }
        let serials = watchers[..self.lanes.len()].iter().map(|watcher| watcher.scope.serial);
        if self.serials.len() != self.lanes.len()
            || !serials.clone().skip(count).eq(self.serials[count..].iter().copied())
        {
            self.serials.clear();
            self.serials.extend(serials);
            self.captures.invalidate();
        }
        has_live_targets
    }
}

impl Executor<'_> {
    /// Takes the turns of the next watchers together, while they are of one kind and one function. A test has its turn
    /// so only if nothing follows from it.
    pub(in crate::runtime::executor) fn watch_in_batch(&mut self) -> BatchOutcome {
        let Some((function, kind)) = self.batch_ahead() else { return BatchOutcome::Few };
        let mut lanes = self.scratch.batches.lanes.take().unwrap_or_default();
        let taken = match kind {
            LaneKind::Handler => self.run_handlers(&mut lanes, function),
            _ => self.read_tests(&mut lanes, function),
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

    /// The next watchers, as far as a batch could reach before a timer fires.
    fn watchers_ahead(&self) -> &[Turn] {
        let progress = &self.scratch.progress;
        let watchers = &self.cx.scene.schedule().watchers()[progress.items.clone()];
        let watchers = &watchers[..watchers.len().min(LANES)];
        let Some(timer) = progress.due.last() else { return watchers };
        &watchers[..watchers.partition_point(|watcher| watcher.is_in_earlier_program(timer))]
    }

    /// What the next watcher runs, if it may be the first of a batch.
    fn batch_ahead(&self) -> Option<(FunctionId, LaneKind)> {
        let watchers = self.watchers_ahead();
        let code = |watcher: &Turn| {
            let kind = &self.cx.scene.schedule().live(watcher.scope)?.kind;
            match kind.standing() {
                Some(&StandingForm::EachStep(forms)) => Some((forms.function, LaneKind::Handler)),
                _ => Some((kind.test()?.function, LaneKind::Test)),
            }
        };
        let last = code(watchers.get(MIN_LANES - 1)?)?;
        let is_batchable = self.cx.loaded.code[last.0].is_batchable && !self.has_imagined();
        code(&watchers[0]).filter(|first| is_batchable && *first == last)
    }

    /// Gives how many of the first tests are as they were.
    fn read_tests(&mut self, lanes: &mut BatchLanes, function: FunctionId) -> usize {
        let mut tests = [Lane::UNUSED; LANES];
        let (count, holding) =
            gather_tests(&mut tests, self.cx.scene.schedule(), self.watchers_ahead(), function);
        if count < MIN_LANES {
            return 0;
        }
        lanes.fill(LaneKind::Test, &tests[..count], false);
        let (reading, mut captures) = (self.schedule().serial(), take(&mut self.scratch.batches.captures));
        captures.invalidate();
        let (done, fuel) = self.evaluate(lanes, function, &mut captures, reading);
        self.scratch.batches.captures = captures;
        let unchanged = prefix(done & !(self.scratch.batches.vm.true_lanes(done) ^ holding));
        lanes.rewind(&mut self.cx, !unchanged, reading);
        self.spend(fuel, unchanged);
        unchanged.count_ones() as usize
    }

    /// Gives how many of the first handlers it has run.
    fn run_handlers(&mut self, lanes: &mut BatchLanes, function: FunctionId) -> usize {
        if self.cx.scene.schedule().task_count() > self.cx.heap.meter.limits.tasks {
            return 0;
        }
        self.check_kept_lanes();
        let (mut batches, step) = (take(&mut self.scratch.batches.handlers), self.cx.scene.clock().step);
        let (batch, mut count) = (batches.next(step), 0);
        let has_live_targets = batch.gather(self.cx.scene, self.watchers_ahead(), function);
        if batch.lanes.len() >= MIN_LANES {
            lanes.fill(LaneKind::Handler, &batch.lanes, has_live_targets);
            let (done, fuel) = self.evaluate(lanes, function, &mut batch.captures, step + 1);
            let done = prefix(done);
            count = done.count_ones() as usize;
            lanes.rewind(&mut self.cx, !done, step + 1);
            self.spend(fuel + SCHEDULING as i64, done);
            lanes.started().iter().for_each(|action| self.spend(SCHEDULING as i64, done & action.lanes));
            batch.captures.commit(self.cx.heap, done);
            self.cx.heap.changes += 1;
            commit_loads(self.cx.scene, &batch.lanes[..count], lanes.started());
        }
        batches.used += 1;
        self.scratch.batches.handlers = batches;
        count
    }
}

/// Gives the number of lanes, and those whose tests held when they were last read.
#[inline(never)]
fn gather_tests(
    lanes: &mut [Lane; LANES],
    schedule: &Schedule,
    watchers: &[Turn],
    function: FunctionId,
) -> (usize, Mask) {
    let mut holding = 0;
    for (count, (lane, &Turn { scope: watcher, .. })) in lanes.iter_mut().zip(watchers).enumerate() {
        let Some(scope) = schedule.live(watcher) else { return (count, holding) };
        let Some(test) = scope.kind.test().filter(|test| test.function == function) else {
            return (count, holding);
        };
        if scope.kind.standing().is_some() && scope.has_children() {
            holding |= 1 << count;
        }
        *lane = Lane {
            slots: test.slots,
            scope: watcher.id,
            target: scope.target,
            owner: watcher.id.cast(),
            first_action: None,
        };
    }
    (watchers.len(), holding)
}

/// Renews the lanes' passes, with the loads that they started.
#[inline(never)]
fn commit_loads(scene: &mut Scene, lanes: &[Lane], actions: &[BatchAction]) {
    let now = scene.clock().now;
    for (index, lane) in (0..LANES).zip(lanes) {
        let mut pass = scene.overwrite_pass(lane.scope, lane.first_action);
        for action in actions {
            if action.lanes >> index & 1 == 0 {
                continue;
            }
            if action.is_on_targets
                && let Some(repeated) = pass.repeat(action.code, action.span)
            {
                repeated.effect = Effect::Load(action.loads[index]);
                continue;
            }
            cold_path();
            let started = pass.start(ActionStart {
                arguments: action.code,
                subject: Some(Subject { body: action.bodies[index], joint: None }),
                target: lane.target,
                is_on_target: action.is_on_targets,
                span: action.span,
                started: now,
                is_sampled: true,
                is_batched: true,
            });
            started.effect = Effect::Load(action.loads[index]);
        }
        pass.finish();
    }
}

/// The lanes below the first that is missing.
fn prefix(lanes: Mask) -> Mask {
    lanes & !lanes.wrapping_add(1)
}
