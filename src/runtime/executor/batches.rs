//! Batched evaluation of actions, tests and `each-step` handlers.
//!
//! Thousands of tasks often run the same function on different bodies. Their calls are evaluated together, a lane for
//! each (see `lang/vm/batch`). That happens ahead of their turns, so it is speculative. Actions are grouped from all
//! over the starting order, and their results are discarded if anything changes before their turns. Watchers must be
//! neighbours, and their results are used up to the first lane that needs the scalar VM.

use std::mem::take;
use std::ops::Range;

use super::SCHEDULING;
use crate::lang::value::FunctionId;
use crate::lang::vm::{BatchVm, LANES, Mask};
use crate::runtime::prelude::*;
use crate::scene::{ActionId, ActionStart, Effect, Scene, StateOwner};
use crate::schedule::{Schedule, Turn};
use crate::words::{BatchCx, BatchLanes, Lane, Memory};

/// Fewer lanes than this are quicker one at a time.
const MIN_LANES: usize = 8;

/// A clone does without it, but for the actions that have been read ahead.
#[derive(Debug, Default)]
pub struct BatchScratch {
    vm: BatchVm,
    lanes: Option<Box<BatchLanes>>,
    /// By function.
    groups: Vec<ActionGroup>,
    /// The functions whose groups have been used in this step.
    open: Vec<FunctionId>,
    /// The actions that were read before their turns.
    read_ahead: Vec<ActionId>,
}

impl Clone for BatchScratch {
    fn clone(&self) -> Self {
        Self { read_ahead: self.read_ahead.clone(), ..Self::default() }
    }
}

/// Actions of one function that wait to be read together.
#[derive(Debug, Default)]
struct ActionGroup {
    actions: Vec<ActionId>,
    state: GroupState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum GroupState {
    #[default]
    Unused,
    Gathering,
    /// Its function is not worth batching in this step.
    Refused,
}

/// How many of the watchers in a batch have had their turns.
pub enum BatchOutcome {
    Whole,
    Most,
    Few,
}

impl Executor<'_> {
    /// Runs the lanes that have been gathered. Gives those that returned, and the fuel for each.
    fn evaluate(
        &mut self,
        lanes: &mut BatchLanes,
        function: FunctionId,
        reading: u64,
        is_handler: bool,
    ) -> (Mask, i64) {
        let memory = Some(Memory { owner: lanes.owners[0], reading, salt: 0 });
        let (time, permissions) = (self.cx.scene.clock().start, Permissions::Reading);
        self.cx.here = CallContext { scope: None, target: None, time, permissions, memory };
        let (loaded, owner) = (self.cx.loaded, lanes.owners[0]);
        let form = |this: &Self| match owner {
            StateOwner::Action(id) => Some(this.cx.scene.actions().pool[id].span),
            _ => Some(loaded.code[function].span),
        };
        self.in_form(form, |this| {
            this.scratch.batches.vm.evaluate(
                loaded,
                &mut BatchCx { cx: &mut this.cx, lanes, is_handler },
                function,
            )
        })
    }

    fn spend(&mut self, fuel: i64, lanes: Mask) {
        let meter = &self.cx.heap.meter;
        meter.set_fuel(meter.fuel() - fuel * i64::from(lanes.count_ones()));
    }

    /// Reads what actions it can before their turn. Reading changes nothing, so the order does not matter, as
    /// long as [`Self::unread_actions`] follows any change. Gives whether none is left to read.
    pub(super) fn read_actions_ahead(&mut self, may_have_orphans: bool) -> bool {
        self.scratch.batches.read_ahead.clear();
        if self.cx.scene.actions().stale_at > self.cx.scene.clock().step {
            return true;
        }
        let (mut groups, mut open) =
            (take(&mut self.scratch.batches.groups), take(&mut self.scratch.batches.open));
        let (mut places, mut unread) = (0..self.cx.scene.actions().order.len(), 0);
        while let Some(function) =
            self.fill_a_group(&mut places, (&mut groups, &mut open), may_have_orphans, &mut unread)
        {
            unread -= self.read_group(function, &mut groups[function.index()]);
        }
        for function in open.drain(..) {
            let group = &mut groups[function.index()];
            if group.actions.len() >= MIN_LANES {
                unread -= self.read_group(function, group);
            }
            group.actions.clear();
            group.state = GroupState::Unused;
        }
        (self.scratch.batches.groups, self.scratch.batches.open) = (groups, open);
        unread == 0
    }

    /// Sorts stale actions into groups until one is full, and counts them.
    #[inline(never)]
    fn fill_a_group(
        &self,
        places: &mut Range<usize>,
        (groups, open): (&mut Vec<ActionGroup>, &mut Vec<FunctionId>),
        may_have_orphans: bool,
        stale: &mut usize,
    ) -> Option<FunctionId> {
        let (actions, clock) = (self.cx.scene.actions(), self.cx.scene.clock());
        let (mut ahead, mut count) = (actions.order[places.clone()].iter(), *stale);
        let full = loop {
            let Some(id) = ahead.next() else { break None };
            let Some((id, action)) = id.map(|id| (id, &actions.pool[id])) else { continue };
            if action.stale_at > clock.step || action.scope.is_none() {
                continue;
            }
            count += 1;
            let function = action.arguments.function;
            if groups.get(function.index()).is_none_or(|group| group.state == GroupState::Unused) {
                self.open_group(function, groups, open);
            }
            let Some(group) =
                groups.get_mut(function.index()).filter(|group| group.state == GroupState::Gathering)
            else {
                continue;
            };
            if action.started > clock.start || may_have_orphans && action.is_orphan(&*self.cx.world) {
                continue;
            }
            group.actions.push(id);
            if group.actions.len() == LANES {
                break Some(function);
            }
        };
        (places.start, *stale) = (places.end - ahead.len(), count);
        full
    }

    #[cold]
    fn open_group(&self, function: FunctionId, groups: &mut Vec<ActionGroup>, open: &mut Vec<FunctionId>) {
        groups.resize_with(groups.len().max(function.index() + 1), ActionGroup::default);
        let is_batchable = self.cx.loaded.code[function].is_batchable;
        groups[function.index()].state =
            if is_batchable { GroupState::Gathering } else { GroupState::Refused };
        open.push(function);
    }

    /// Empties a group, and gives the number of its actions that it read.
    #[inline(never)]
    fn read_group(&mut self, function: FunctionId, group: &mut ActionGroup) -> usize {
        let (mut lanes, next_step) =
            (self.scratch.batches.lanes.take().unwrap_or_default(), self.cx.scene.clock().step + 1);
        gather_actions(&mut lanes, &self.cx, function, &group.actions);
        let (done, fuel) = self.evaluate(&mut lanes, function, next_step, false);
        lanes.rewind(&mut self.cx, !done, next_step);
        self.spend(fuel, done);
        let pool = &mut self.cx.scene.actions_mut().pool;
        let mut results = (0..LANES).zip(&lanes.actions[0].loads);
        let gathered = group.actions.len();
        group.actions.retain(|id| {
            let Some((_, load)) = results.next().filter(|(lane, _)| done >> lane & 1 == 1) else {
                return false;
            };
            let action = &mut pool[*id];
            (action.effect, action.stale_at) = (Effect::Load(*load), next_step);
            true
        });
        if 2 * group.actions.len() < gathered {
            group.state = GroupState::Refused;
        }
        self.scratch.batches.read_ahead.append(&mut group.actions);
        self.scratch.batches.lanes = Some(lanes);
        done.count_ones() as usize
    }

    /// Discards the speculative results beyond the present turn, as the scene may be about to change.
    pub(super) fn unread_actions(&mut self) {
        let (cx, next_turn) = (&mut self.cx, self.scratch.progress.items.start);
        let reading = cx.scene.clock().step + 1;
        for id in self.scratch.batches.read_ahead.drain(..) {
            if cx.scene.actions().pool[id].place() >= next_turn {
                let function = cx.scene.actions_mut().invalidate(id).arguments.function;
                cx.heap.meter.set_fuel(cx.heap.meter.fuel() + cx.loaded.code[function].ops.len() as i64);
                cx.scene.memories_mut().rewind(StateOwner::Action(id), reading);
            }
        }
    }

    /// Takes the turns of the next watchers together, while they are of one kind and one function. A test has its turn
    /// so only if nothing follows from it.
    pub(super) fn watch_in_batch(&mut self) -> BatchOutcome {
        if self.scratch.progress.items.len() < MIN_LANES || self.has_imagined() {
            return BatchOutcome::Few;
        }
        let mut lanes = self.scratch.batches.lanes.take().unwrap_or_default();
        let taken = match self.gather_watchers(&mut lanes).filter(|_| lanes.count >= MIN_LANES) {
            Some((function, Watched::Handlers, _)) => self.run_handlers(&mut lanes, function),
            Some((function, Watched::Tests, holding)) => self.read_tests(&mut lanes, function, holding),
            None => 0,
        };
        self.scratch.progress.items.start += taken;
        let gathered = self.scratch.batches.lanes.insert(lanes).count;
        match taken {
            0 => BatchOutcome::Few,
            _ if taken == gathered => BatchOutcome::Whole,
            _ if 2 * taken >= gathered => BatchOutcome::Most,
            _ => BatchOutcome::Few,
        }
    }

    /// Gives their function, their kind, and the lanes whose tests held when they were last read.
    fn gather_watchers(&self, lanes: &mut BatchLanes) -> Option<(FunctionId, Watched, Mask)> {
        let (schedule, progress) = (self.cx.scene.schedule(), &self.scratch.progress);
        let mut watchers = &schedule.watchers()[progress.items.clone()];
        watchers = &watchers[..watchers.len().min(LANES)];
        if let Some(timer) = progress.due.last() {
            watchers = &watchers[..watchers.partition_point(|watcher| watcher.is_in_earlier_program(timer))];
        }
        lanes.clear();
        let first = &schedule.live(watchers.first()?.scope)?.kind;
        let (code, kind) = match first.standing() {
            Some(&StandingForm::EachStep(forms)) => (forms, Watched::Handlers),
            _ => (first.test()?, Watched::Tests),
        };
        if !self.cx.loaded.code[code.function].is_batchable {
            return None;
        }
        let holding = match kind {
            Watched::Handlers => {
                self.gather_handlers(lanes, watchers, code.function);
                0
            }
            Watched::Tests => gather_tests(lanes, schedule, watchers, code.function),
        };
        Some((code.function, kind, holding))
    }

    #[inline(never)]
    fn gather_handlers(&self, lanes: &mut BatchLanes, watchers: &[Turn], function: FunctionId) {
        let scene = &*self.cx.scene;
        let has_no_orphans = !scene.actions().may_have_orphans && scene.removed().is_empty();
        for watcher in watchers {
            let Some(scope) = scene.schedule().live(watcher.scope) else { break };
            let Some(&StandingForm::EachStep(forms)) = scope.kind.standing() else { break };
            let Some((pass, last)) = self.renewable_pass(scope).filter(|_| forms.function == function) else {
                break;
            };
            let (target, owner) = (scope.target, StateOwner::Scope(watcher.scope.id));
            let has_live_target = has_no_orphans && last.is_some_and(|action| action.acts_on(target));
            lanes.push(Lane { slots: forms.slots, target, has_live_target, scope: pass, owner });
        }
    }

    /// Gives how many of the first tests are as they were.
    fn read_tests(&mut self, lanes: &mut BatchLanes, function: FunctionId, holding: Mask) -> usize {
        let reading = self.schedule().serial();
        let (done, fuel) = self.evaluate(lanes, function, reading, false);
        let unchanged = prefix(done & !(self.scratch.batches.vm.true_lanes(done) ^ holding));
        lanes.rewind(&mut self.cx, !unchanged, reading);
        self.spend(fuel, unchanged);
        unchanged.count_ones() as usize
    }

    /// Gives how many of the first handlers it has run.
    #[inline(never)]
    fn run_handlers(&mut self, lanes: &mut BatchLanes, function: FunctionId) -> usize {
        let (clock, limits) = (self.cx.scene.clock(), &self.cx.heap.meter.limits);
        if self.cx.scene.schedule().task_count() > limits.tasks {
            return 0;
        }
        let (done, fuel) = self.evaluate(lanes, function, clock.step + 1, true);
        let done = prefix(done);
        lanes.rewind(&mut self.cx, !done, clock.step + 1);
        let actions = &lanes.actions[..lanes.action_count];
        self.spend(fuel + SCHEDULING as i64, done);
        actions.iter().for_each(|action| self.spend(SCHEDULING as i64, done & action.lanes));
        self.scratch.batches.vm.commit(self.cx.heap, done);
        self.cx.heap.changes += 1;

        commit_loads(self.cx.scene, lanes, done.count_ones() as usize);
        done.count_ones() as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Watched {
    Tests,
    Handlers,
}

/// Renews the passes of the first `count` lanes, with the loads that they started.
#[inline(never)]
fn commit_loads(scene: &mut Scene, lanes: &BatchLanes, count: usize) {
    let (actions, now) = (&lanes.actions[..lanes.action_count], scene.clock().now);
    for lane in 0..count.min(LANES) {
        let mut pass = scene.overwrite_pass(lanes.scopes[lane]);
        for action in actions {
            if action.lanes >> lane & 1 == 1 {
                let start = ActionStart {
                    arguments: action.code,
                    subject: Some(action.subjects[lane]),
                    target: lanes.targets[lane],
                    span: action.span,
                    started: now,
                    // The next pass takes its place, so it is never read again.
                    stale_at: u64::MAX,
                    is_sampled: true,
                };
                pass.start(start).effect = Effect::Load(action.loads[lane]);
            }
        }
        pass.finish();
    }
}

#[inline(never)]
fn gather_actions(lanes: &mut BatchLanes, cx: &Cx, function: FunctionId, ids: &[ActionId]) {
    lanes.clear();
    lanes.add_action(&cx.loaded.code, function, Span::default(), Mask::MAX);
    let (pool, mut started) = (&cx.scene.actions().pool, take(&mut lanes.actions));
    for (&id, subject) in ids.iter().zip(&mut started[0].subjects) {
        let action = &pool[id];
        let (Some(scope), Some(own)) = (action.scope, action.subject) else {
            unreachable!("a running load has a subject")
        };
        let (slots, target, owner) = (action.arguments.slots, action.target, StateOwner::Action(id));
        lanes.push(Lane { slots, target, has_live_target: action.acts_on(target), scope, owner });
        *subject = own;
    }
    lanes.actions = started;
}

/// Gives the lanes whose tests held when they were last read.
#[inline(never)]
fn gather_tests(
    lanes: &mut BatchLanes,
    schedule: &Schedule,
    watchers: &[Turn],
    function: FunctionId,
) -> Mask {
    let mut holding = 0;
    for &Turn { scope: watcher, .. } in watchers {
        let Some(scope) = schedule.live(watcher) else { break };
        let Some(test) = scope.kind.test().filter(|test| test.function == function) else { break };
        holding |= Mask::from(scope.kind.standing().is_some() && scope.has_children()) << lanes.count;
        let (target, owner) = (scope.target, StateOwner::Scope(watcher.id));
        lanes.push(Lane { slots: test.slots, target, has_live_target: false, scope: watcher.id, owner });
    }
    holding
}

/// The lanes below the first that is missing.
fn prefix(lanes: Mask) -> Mask {
    lanes & !lanes.wrapping_add(1)
}
