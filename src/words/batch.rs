//! The scene as a batch sees it. Words are called as they are for one task, with each lane's place in the scene in
//! turn.

use super::context::Memory;
use super::lanes::BatchLanes;
use super::prelude::*;
use crate::lang::fault::ArgSlot;
use crate::lang::value::{FunctionId, Ref};
use crate::lang::vm::{BatchCall, BatchEnvironment, Column, Mask, Site, each_lane};
use crate::lang::word::Native;

/// The most actions that a handler may start in a batch.
const MAX_ACTIONS: usize = 16;

pub struct BatchCx<'b, 'a> {
    pub cx: &'b mut Cx<'a>,
    pub lanes: &'b mut BatchLanes,
    /// Whether the running code is a handler's own, which may do more than read.
    pub is_handler: bool,
}

impl BatchEnvironment for BatchCx<'_, '_> {
    #[inline(always)]
    fn heap(&mut self) -> &mut Heap {
        self.cx.heap
    }

    fn closures(&self) -> (&Heap, impl ExactSizeIterator<Item = Ref>) {
        (self.cx.heap, self.lanes.all().iter().map(|lane| lane.slots))
    }

    fn globals(&self) -> &[Option<Value>] {
        &self.cx.scene.variables().globals
    }

    fn allows_effects(&self) -> bool {
        self.is_handler
    }

    fn call(&mut self, call: &BatchCall, out: &mut Column) -> Mask {
        let word = &self.cx.loaded.dictionary[call.word];
        self.lanes.has_remembered |= word.kind == Kind::Memory;
        let is_same = |index| call.operand(index).uniform().is_some();
        if (word.is_pure() || word.is_uniform) && (0..call.operands.len()).all(is_same) {
            let first = call.lanes.trailing_zeros() as usize;
            if self.call_each(call, 1 << first, out) == 0 {
                return 0;
            }
            out.fill(out.get(first));
            return call.lanes;
        }
        match self.cx.fast_forms[usize::from(call.word.0)].kernel(word, call) {
            Some(kernel) => kernel(self.cx, self.lanes, call, out),
            None => self.call_each(call, call.lanes, out),
        }
    }

    fn recall(&mut self, site: Site, lanes: Mask, out: &mut Column) -> Mask {
        let Some(Memory { reading, salt, .. }) = self.cx.here.memory else { return 0 };
        let (key, memories) = (site.key(salt), self.cx.scene.memories_mut());
        self.lanes.has_remembered = true;
        out.collect(lanes, |lane| memories.recall(self.lanes.owner(lane), key, reading))
    }

    fn begin_action(&mut self, call: &BatchCall, function: FunctionId) -> Mask {
        if !self.is_handler || self.lanes.started().len() == MAX_ACTIONS {
            return 0;
        }
        let (cx, word) = (&mut *self.cx, &call.site.loaded.dictionary[call.word]);
        let mut lanes =
            if call.operands.is_empty() { self.lanes.with_live_targets(cx, call.lanes) } else { call.lanes };
        let action = self.lanes.start(cx.loaded.code.bare_closure(function), call.site.span(), call.lanes);
        action.is_on_targets = call.operands.is_empty();
        if !action.is_on_targets {
            for lane in each_lane(lanes) {
                let given = Arg::new(call.operand(0).get(lane), word, ArgSlot::Positional(0));
                match cx.subject_of(call.word, Some(given)) {
                    // An action on a joint is read again if a reload replaces the joint, which needs its closure.
                    Ok(Some(Subject { body, joint: None })) => action.bodies[lane] = body,
                    _ => lanes &= !(1 << lane),
                }
            }
        }
        if lanes != 0 {
            self.set_action_salt(Some(call.site.key(0)));
        }
        lanes
    }

    fn end_action(&mut self) {
        self.set_action_salt(None);
    }
}

impl BatchCx<'_, '_> {
    /// Enters an action's function, whose memory goes by where the action starts, or leaves it.
    fn set_action_salt(&mut self, salt: Option<u64>) {
        self.is_handler = salt.is_none();
        if let Some(memory) = &mut self.cx.here.memory {
            memory.salt = salt.unwrap_or(0);
        }
    }

    /// Calls the word's general glue for each lane.
    fn call_each(&mut self, call: &BatchCall, lanes: Mask, out: &mut Column) -> Mask {
        let (cx, batch) = (&mut *self.cx, &mut *self.lanes);
        let (word, run) = (&cx.loaded.dictionary[call.word], cx.runs[usize::from(call.word.0)]);
        let (mut all, mut varying) = ([Value::Nil; BatchCall::MAX_OPERANDS], 0);
        let values = &mut all[..call.operands.len()];
        for (index, value) in values.iter_mut().enumerate() {
            match call.operand(index).uniform() {
                Some(uniform) => *value = uniform,
                None => varying |= 1 << index,
            }
        }
        out.collect(lanes, |lane| {
            each_lane(varying).for_each(|index| values[index] = call.operand(index).get(lane));
            let (positional, options) = values.split_at(call.positional);
            let args = Args::new(word, positional, options, call.site);
            batch.enter(cx, lane);
            match (run, &word.native) {
                (Run::World(run), _) => run(cx, &args).ok(),
                (Run::Load { run, .. }, _) => {
                    let done = batch.set_loads(cx, 1 << lane, |cx, _, subject| run(cx, &args, subject).ok());
                    (done != 0).then_some(Value::Nil)
                }
                (_, Native::Pure(run)) => run(cx.heap, &args).ok(),
                _ => None,
            }
        })
    }
}
