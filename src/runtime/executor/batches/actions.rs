//! Reading actions in batches. They are grouped by function from all over the starting order, and their results are
//! discarded if anything changes before their turns.

use std::mem::take;

use super::MIN_LANES;
use crate::lang::value::FunctionId;
use crate::lang::vm::{Captures, LANES, each_lane};
use crate::runtime::prelude::*;
use crate::scene::StateOwner;
use crate::words::{Lane, LaneKind};

#[derive(Debug, Default)]
pub struct ActionGroups {
    /// By function.
    all: Vec<ActionGroup>,
    /// The functions whose groups are in use, in order.
    used: Vec<FunctionId>,
    /// The step in which they were last read.
    pub read_in: Option<u64>,
}

/// The stale actions of one function, in starting order.
#[derive(Debug, Default)]
struct ActionGroup {
    lanes: Vec<Lane>,
    /// For each batch of them.
    captures: Vec<Captures>,
    state: GroupState,
    /// Whether one acts on a body other than its target, which may then be gone.
    has_other_subjects: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum GroupState {
    #[default]
    Unused,
    Gathering,
    /// It lacks an action that was not ready in this step, but may be in the next.
    Incomplete,
    /// It serves each step until one of its function's actions starts or ends.
    Kept,
}

impl ActionGroups {
    /// Keeps the groups that nothing has changed since the step before, and gathers the others anew.
    fn update(&mut self, cx: &mut Cx, may_have_orphans: bool) {
        let step = cx.scene.clock().step;
        let is_fresh = self.read_in.replace(step).is_some_and(|last| last + 1 == step) && !may_have_orphans;
        let mut has_changed = !is_fresh;
        for function in cx.scene.actions_mut().changes.drain() {
            has_changed = true;
            if let Some(group) =
                self.all.get_mut(function.index()).filter(|group| group.state == GroupState::Kept)
            {
                group.state = GroupState::Incomplete;
            }
        }
        self.used.retain(|function| {
            let group = &mut self.all[function.index()];
            let stays = is_fresh && group.state == GroupState::Kept;
            if !stays {
                group.clear();
                has_changed = true;
            }
            stays
        });
        if has_changed {
            self.gather(cx, may_have_orphans);
            self.used.sort_unstable_by_key(|function| function.index());
        }
    }

    #[inline(never)]
    fn gather(&mut self, cx: &Cx, may_have_orphans: bool) {
        let (actions, clock) = (cx.scene.actions(), cx.scene.clock());
        for id in actions.ids() {
            let action = &actions.pool[id];
            let Some(scope) = action.scope.filter(|_| !action.is_sampled && action.stale_at != u64::MAX)
            else {
                continue;
            };
            let (Closure { function, slots }, target) = (action.arguments, action.target);
            if self.all.get(function.index()).is_none_or(|group| group.state == GroupState::Unused) {
                self.open(function, cx.loaded.code[function].is_batchable);
            }
            let group = &mut self.all[function.index()];
            if group.state == GroupState::Kept {
                continue;
            }
            let is_ready = action.stale_at <= clock.step && action.started <= clock.start;
            if !is_ready || may_have_orphans && action.is_orphan(&*cx.world) {
                group.state = GroupState::Incomplete;
                continue;
            }
            group.has_other_subjects |= !action.is_on_target;
            group.lanes.push(Lane { slots, scope, target, owner: id.cast(), first_action: None });
        }
    }

    /// The group of a function that cannot run in a batch stays empty.
    #[cold]
    fn open(&mut self, function: FunctionId, is_batchable: bool) {
        self.all.resize_with(self.all.len().max(function.index() + 1), ActionGroup::default);
        self.all[function.index()].state =
            if is_batchable { GroupState::Gathering } else { GroupState::Kept };
        self.used.push(function);
    }
}

impl ActionGroup {
    fn clear(&mut self) {
        // One that has shrunk gives back its memory.
        self.lanes.shrink_to(2 * self.lanes.len() + LANES);
        self.captures.truncate(self.lanes.len() / LANES + 1);
        self.lanes.clear();
        self.captures.iter_mut().for_each(Captures::invalidate);
        (self.state, self.has_other_subjects) = (GroupState::Unused, false);
    }
}

impl Executor<'_> {
    /// Reads what actions it can before their turn. Reading changes nothing, so the order does not matter, as
    /// long as [`Self::unread_actions`] follows any change. Gives whether none is left to read.
    pub(in crate::runtime::executor) fn read_actions_ahead(&mut self, may_have_orphans: bool) -> bool {
        self.scratch.batches.read_ahead.clear();
        self.check_kept_lanes();
        let stale_count = self.cx.scene.actions().stale_count;
        if stale_count == 0 {
            self.cx.scene.actions_mut().changes.drain().for_each(drop);
            return true;
        }
        let mut groups = take(&mut self.scratch.batches.groups);
        groups.update(&mut self.cx, may_have_orphans);
        for &function in &groups.used {
            let group = &mut groups.all[function.index()];
            if group.state == GroupState::Gathering {
                group.state = GroupState::Kept;
            }
            for (index, lanes) in
                group.lanes.chunks(LANES).take_while(|lanes| lanes.len() >= MIN_LANES).enumerate()
            {
                if group.captures.len() == index {
                    group.captures.push(Captures::default());
                }
                let read =
                    self.read_batch(function, lanes, &mut group.captures[index], !group.has_other_subjects);
                // A function that mostly needs the scalar VM is not worth batching in this step.
                if 2 * read < lanes.len() {
                    break;
                }
            }
        }
        self.scratch.batches.groups = groups;
        self.scratch.batches.read_ahead.len() == stale_count
    }

    /// Gives the number of the actions that it read.
    #[inline(never)]
    fn read_batch(
        &mut self,
        function: FunctionId,
        actions: &[Lane],
        captures: &mut Captures,
        has_live_targets: bool,
    ) -> usize {
        let mut lanes = self.scratch.batches.lanes.take().unwrap_or_default();
        lanes.fill(LaneKind::Action, actions, has_live_targets);
        let reading = self.cx.scene.clock().step + 1;
        let (done, fuel) = self.evaluate(&mut lanes, function, captures, reading);
        lanes.rewind(&mut self.cx, !done, reading);
        self.scratch.batches.lanes = Some(lanes);
        self.spend(fuel, done);
        for lane in each_lane(!done).map_while(|lane| actions.get(lane)) {
            self.cx.scene.actions_mut().pool[lane.owner.cast()].stale_at = 0;
        }
        let (read, read_ahead) = (done.count_ones() as usize, &mut self.scratch.batches.read_ahead);
        match read == actions.len() {
            true => read_ahead.extend(actions.iter().map(|lane| lane.owner.cast())),
            false => read_ahead.extend(each_lane(done).map(|lane| actions[lane].owner.cast())),
        }
        read
    }

    /// Discards the speculative results beyond the present turn, as the scene may be about to change.
    pub(in crate::runtime::executor) fn unread_actions(&mut self) {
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
}
