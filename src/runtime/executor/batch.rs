//! Batched evaluation of actions and `until` tests.
//!
//! Thousands of tasks often run the same function on different bodies. Their calls are grouped by function and
//! evaluated together, a lane for each (see `lang/vm/batch.rs`). That happens ahead of their turns, so it is
//! speculative: if anything changes in the middle of a pass, the results are discarded.

use crate::lang::value::{FunctionId, Ref};
use crate::lang::vm::{Batch, BatchColumn, BatchVm, LANES, Mask};
use crate::physics::{Load, fits};
use crate::runtime::prelude::*;
use crate::scene::Effect;
use crate::words::take_shortcuts;

/// Fewer lanes than this are quicker one at a time.
const MIN_LANES: usize = 4;
/// How many functions' actions are gathered at once, for bodies that each have several.
const MAX_GROUPS: usize = 8;

/// Calls of one function that wait to be made together.
#[derive(Clone, Debug, Default)]
struct CallGroup {
    function: Option<FunctionId>,
    slots: Vec<Ref>,
    targets: Vec<BodyId>,
    /// For actions, their places in the starting order.
    places: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct BatchScratch {
    columns: BatchVm,
    groups: Vec<CallGroup>,
    /// A bit for each place whose action was read before its turn.
    read_ahead: Vec<u64>,
}

impl CallGroup {
    #[inline(always)]
    fn add(&mut self, code: Closure, target: Option<BodyId>) {
        self.function = Some(code.function);
        self.slots.push(code.slots);
        self.targets.push(target.unwrap_or(BodyId::NONE));
    }

    fn clear(&mut self) {
        self.function = None;
        self.slots.clear();
        self.targets.clear();
        self.places.clear();
    }

    /// Evaluates the group, and gives the results, the lanes that succeeded and the fuel for one call. When fuel is
    /// nearly out it declines, so that the ordinary VM gives the error its place.
    fn evaluate<'c>(&self, cx: &Cx, columns: &'c mut BatchVm) -> Option<(&'c BatchColumn, Mask, i64)> {
        let function = &cx.loaded.code[self.function.filter(|_| self.slots.len() >= MIN_LANES)?];
        let cost =
            Some(function.ops.len() as i64).filter(|cost| cx.heap.meter.fuel() > cost * LANES as i64)?;
        let batch =
            Batch { function, slots: &self.slots, heap: cx.heap, globals: &cx.scene.variables().globals };
        let (column, lanes) = columns
            .evaluate(&batch, |slot, column| take_shortcuts(&*cx.world, slot, &self.targets, column))?;
        Some((column, lanes, cost))
    }
}

impl Executor<'_> {
    /// Reads what actions it can before their turn. Reading changes nothing, so the order does not matter, as
    /// long as [`Self::unread_actions`] follows any change. Gives whether none is left to read.
    pub(super) fn read_actions_ahead(&mut self) -> bool {
        let BatchScratch { columns, groups, read_ahead } = &mut self.scratch.lanes;
        let (step, count) = (self.cx.scene.clock().step, self.cx.scene.actions().order.len());
        groups.resize_with(MAX_GROUPS, CallGroup::default);
        read_ahead.clear();
        read_ahead.resize(count.div_ceil(64), 0);
        let (mut unread, mut current) = (0, 0);
        for place in 0..count {
            let actions = self.cx.scene.actions();
            let action = &actions.pool[actions.order[place]];
            if action.stale_at > step || action.scope.is_none() {
                continue;
            }
            unread += 1;
            let (code, target) = (action.arguments, action.target);
            if groups[current].function != Some(code.function) {
                let find = |function| groups.iter().position(|group| group.function == function);
                let suits = self.cx.loaded.code[code.function].is_batchable;
                match suits.then(|| find(Some(code.function)).or_else(|| find(None))) {
                    Some(Some(group)) => current = group,
                    _ => continue,
                }
            }
            let group = &mut groups[current];
            group.add(code, target);
            group.places.push(place as u32);
            if group.places.len() == LANES {
                unread -= read_forces(&mut self.cx, columns, group, read_ahead);
            }
        }
        let last: usize =
            groups.iter_mut().map(|group| read_forces(&mut self.cx, columns, group, read_ahead)).sum();
        unread == last
    }

    /// Discards the speculative results beyond the present turn, as the scene may be about to change.
    pub(super) fn unread_actions(&mut self) {
        let (cx, read_ahead) = (&mut self.cx, &mut self.scratch.lanes.read_ahead);
        let turns_left = self.scratch.progress.items.start..64 * read_ahead.len();
        for place in turns_left.filter(|place| read_ahead[place / 64] >> (place % 64) & 1 == 1) {
            let actions = cx.scene.actions_mut();
            let action = &mut actions.pool[actions.order[place]];
            action.stale_at = 0;
            let refund = cx.loaded.code[action.arguments.function].ops.len() as i64;
            cx.heap.meter.set_fuel(cx.heap.meter.fuel() + refund);
        }
        read_ahead.clear();
    }

    /// Skips the next watchers while they are `until`s that share one test which is still false. Gives how many of
    /// those that follow should be evaluated one at a time.
    pub(super) fn skip_waiting(&mut self) -> usize {
        let (schedule, progress) = (self.cx.scene.schedule(), &mut self.scratch.progress);
        let BatchScratch { columns, groups, .. } = &mut self.scratch.lanes;
        groups.resize_with(MAX_GROUPS, CallGroup::default);
        let (group, timer) = (&mut groups[0], progress.due.last());
        for watcher in progress.items.clone().take(LANES).map(|index| schedule.watcher(index)) {
            let scope = schedule
                .live(watcher.scope)
                .filter(|_| timer.is_none_or(|timer| watcher.is_in_earlier_program(timer)));
            let Some((&ScopeKind::Until(test), target)) = scope.map(|scope| (&scope.kind, scope.target))
            else {
                break;
            };
            if !group
                .function
                .map_or_else(|| self.cx.loaded.code[test.function].is_batchable, |f| f == test.function)
            {
                break;
            }
            group.add(test, target);
        }
        let (gathered, meter) = (group.slots.len(), &self.cx.heap.meter);
        let waiting = group.evaluate(&self.cx, columns).filter(|(value, ..)| !value.is_true());
        let (passed, cost) =
            waiting.map_or((0, 0), |(_, lanes, cost)| (lanes.trailing_ones() as usize, cost));
        meter.set_fuel(meter.fuel() - cost * passed as i64);
        progress.items.start += passed;
        group.clear();
        if passed < MIN_LANES { (gathered - passed).clamp(1, LANES / 4) } else { usize::from(passed < LANES) }
    }
}

/// Empties a group, and gives the number of its actions that it read. A plain `force` is the only action
/// with a shortcut, and so the only one that can be batched.
fn read_forces(cx: &mut Cx, columns: &mut BatchVm, group: &mut CallGroup, read_ahead: &mut [u64]) -> usize {
    let mut read = 0;
    if let Some((forces, lanes, cost)) = group.evaluate(cx, columns) {
        let (next_step, actions) = (cx.scene.clock().step + 1, cx.scene.actions_mut());
        for (lane, place) in group.places.iter().map(|place| *place as usize).enumerate() {
            if let Some(force) = forces.vector(lane).filter(|force| lanes >> lane & 1 == 1 && fits(*force)) {
                let action = &mut actions.pool[actions.order[place]];
                action.effect = Effect::Load(Load::force(force));
                action.stale_at = next_step;
                read_ahead[place / 64] |= 1 << (place % 64);
                read += 1;
            }
        }
        cx.heap.meter.set_fuel(cx.heap.meter.fuel() - cost * read as i64);
    }
    group.clear();
    read
}
