//! Reading actions in batches. They are grouped by function from all over the starting order, and their results are
//! discarded if anything changes before their turns.

use std::mem::take;
use std::ops::Range;

use super::MIN_LANES;
use crate::lang::value::FunctionId;
use crate::lang::vm::{LANES, each_lane};
use crate::runtime::prelude::*;
use crate::scene::StateOwner;
use crate::words::{Lane, LaneKind};

#[derive(Debug, Default)]
pub struct ActionGroups {
    /// By function.
    all: Vec<ActionGroup>,
    /// The functions whose groups have been used in this step.
    open: Vec<FunctionId>,
}

/// Actions of one function that wait to be read together.
#[derive(Debug, Default)]
struct ActionGroup {
    lanes: Vec<Lane>,
    state: GroupState,
    /// Whether one acts on a body other than its target, which may then be gone.
    has_other_subjects: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum GroupState {
    #[default]
    Unused,
    Gathering,
    /// Its function is not worth batching in this step.
    Refused,
}

impl ActionGroups {
    #[inline(always)]
    fn of(&mut self, cx: &Cx, function: FunctionId) -> &mut ActionGroup {
        if self.all.get(function.index()).is_none_or(|group| group.state == GroupState::Unused) {
            self.open(function, cx.loaded.code[function].is_batchable);
        }
        &mut self.all[function.index()]
    }

    #[cold]
    fn open(&mut self, function: FunctionId, is_batchable: bool) {
        self.all.resize_with(self.all.len().max(function.index() + 1), ActionGroup::default);
        self.all[function.index()].state =
            if is_batchable { GroupState::Gathering } else { GroupState::Refused };
        self.open.push(function);
    }

    /// Sorts stale actions into groups until one is full, and adds their number to `stale`.
    #[inline(never)]
    fn fill(
        &mut self,
        cx: &Cx,
        places: &mut Range<usize>,
        may_have_orphans: bool,
        stale: &mut usize,
    ) -> Option<FunctionId> {
        let (actions, clock) = (cx.scene.actions(), cx.scene.clock());
        let (mut ahead, mut count) = (actions.order[places.clone()].iter(), *stale);
        let full = loop {
            let Some(id) = ahead.next() else { break None };
            let Some((id, action)) = id.map(|id| (id, &actions.pool[id])) else { continue };
            let Some(scope) = action.scope.filter(|_| action.stale_at <= clock.step) else { continue };
            count += 1;
            let (Closure { function, slots }, target) = (action.arguments, action.target);
            let group = self.of(cx, function);
            let is_unusual = action.started > clock.start || may_have_orphans && action.is_orphan(&*cx.world);
            if group.state == GroupState::Refused || is_unusual {
                continue;
            }
            group.has_other_subjects |= !action.is_on_target;
            group.lanes.push(Lane { slots, scope, target, owner: id.cast(), first_action: None });
            if group.lanes.len() == LANES {
                break Some(function);
            }
        };
        (places.start, *stale) = (places.end - ahead.len(), count);
        full
    }
}

impl Executor<'_> {
    /// Reads what actions it can before their turn. Reading changes nothing, so the order does not matter, as
    /// long as [`Self::unread_actions`] follows any change. Gives whether none is left to read.
    pub(in crate::runtime::executor) fn read_actions_ahead(&mut self, may_have_orphans: bool) -> bool {
        self.scratch.batches.read_ahead.clear();
        if self.cx.scene.actions().stale_at > self.cx.scene.clock().step {
            return true;
        }
        let mut groups = take(&mut self.scratch.batches.groups);
        let (mut places, mut unread) = (0..self.cx.scene.actions().order.len(), 0);
        while let Some(function) = groups.fill(&self.cx, &mut places, may_have_orphans, &mut unread) {
            unread -= self.read_group(function, &mut groups.all[function.index()]);
        }
        for function in groups.open.drain(..) {
            let group = &mut groups.all[function.index()];
            if group.lanes.len() >= MIN_LANES {
                unread -= self.read_group(function, group);
            }
            group.lanes.clear();
            (group.state, group.has_other_subjects) = (GroupState::Unused, false);
        }
        self.scratch.batches.groups = groups;
        unread == 0
    }

    /// Empties a group, and gives the number of its actions that it read.
    #[inline(never)]
    fn read_group(&mut self, function: FunctionId, group: &mut ActionGroup) -> usize {
        let (mut lanes, count) = (self.scratch.batches.lanes.take().unwrap_or_default(), group.lanes.len());
        lanes.fill(LaneKind::Action, |all| {
            all[..count].copy_from_slice(&group.lanes);
            (count, !take(&mut group.has_other_subjects))
        });
        let reading = self.cx.scene.clock().step + 1;
        let (done, fuel) = self.evaluate(&mut lanes, function, reading);
        lanes.rewind(&mut self.cx, !done, reading);
        self.spend(fuel, done);
        for lane in each_lane(!done).take_while(|lane| *lane < count) {
            self.cx.scene.actions_mut().invalidate(group.lanes[lane].owner.cast());
        }
        let read_ahead = &mut self.scratch.batches.read_ahead;
        match done.count_ones() as usize {
            read if read == count => read_ahead.extend(group.lanes.iter().map(|lane| lane.owner.cast())),
            read => {
                read_ahead.extend(each_lane(done).map(|lane| group.lanes[lane].owner.cast()));
                if 2 * read < count {
                    group.state = GroupState::Refused;
                }
            }
        }
        group.lanes.clear();
        self.scratch.batches.lanes = Some(lanes);
        done.count_ones() as usize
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
