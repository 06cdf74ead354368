//! Batched evaluation of actions, tests and `each-step` handlers.
//!
//! Thousands of tasks often run the same function on different bodies. Their calls are evaluated together, a lane for
//! each (see `lang/vm/batch`). That happens ahead of their turns, so it is speculative.
//!
//! Gathering a batch's lanes costs as much as evaluating it, so they are kept for the next step. They are used again
//! only if gathering would give the same, which keeps a run independent of where it was saved or restored.

mod actions;
mod watchers;

pub use watchers::BatchOutcome;

use self::actions::ActionGroups;
use self::watchers::HandlerBatches;
use crate::lang::value::FunctionId;
use crate::lang::vm::{BatchVm, Captures, Mask, each_lane};
use crate::runtime::prelude::*;
use crate::scene::{ActionId, StateOwner};
use crate::words::{BatchCx, BatchLanes, LaneKind, Memory};

/// Fewer lanes than this are quicker one at a time.
const MIN_LANES: usize = 8;

/// A clone does without it, but for the actions that have been read ahead.
#[derive(Debug, Default)]
pub struct BatchScratch {
    vm: BatchVm,
    lanes: Option<Box<BatchLanes>>,
    groups: ActionGroups,
    handlers: HandlerBatches,
    /// For tests, whose lanes are not kept.
    captures: Captures,
    /// The actions that were read before their turns.
    read_ahead: Vec<ActionId>,
}

impl Clone for BatchScratch {
    fn clone(&self) -> Self {
        Self { read_ahead: self.read_ahead.clone(), ..Self::default() }
    }
}

impl Executor<'_> {
    /// Runs the lanes that have been gathered. Gives those that returned, and the fuel for each.
    fn evaluate(
        &mut self,
        lanes: &mut BatchLanes,
        function: FunctionId,
        captures: &mut Captures,
        reading: u64,
    ) -> (Mask, i64) {
        let (loaded, owner, is_handler) = (self.cx.loaded, lanes.owner(0), lanes.kind() == LaneKind::Handler);
        let memory = Some(Memory { owner, reading, salt: 0 });
        let (time, permissions) = (self.cx.scene.clock().start, Permissions::Reading);
        self.cx.here = CallContext { scope: None, target: None, time, permissions, memory };
        let form = |this: &Self| match owner {
            StateOwner::Action(id) => Some(this.cx.scene.actions().pool[id].span),
            _ => Some(loaded.code[function].span),
        };
        let (mut done, fuel) = self.in_form(form, |this| {
            let mut env = BatchCx { cx: &mut this.cx, lanes, is_handler };
            this.scratch.batches.vm.evaluate(loaded, &mut env, function, captures)
        });
        let memories = self.cx.scene.memories_mut();
        if memories.has_loops() {
            for lane in each_lane(done) {
                done &= !(Mask::from(memories.finish_reading(lanes.owner(lane), reading).is_err()) << lane);
            }
        }
        (done, fuel)
    }

    /// Forgets the lanes that were kept, if the scene is not the one that they were gathered from.
    fn check_kept_lanes(&mut self) {
        if !self.cx.scene.actions_mut().changes.take_completeness() {
            let batches = &mut self.scratch.batches;
            (batches.groups.read_in, batches.handlers.step) = (None, None);
        }
    }

    fn spend(&mut self, fuel: i64, lanes: Mask) {
        let meter = &self.cx.heap.meter;
        meter.set_fuel(meter.fuel() - fuel * i64::from(lanes.count_ones()));
    }
}
