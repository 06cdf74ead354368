//! The scene as a batch sees it. Words are called as they are for one task, with each lane's place in the scene in
//! turn. The loads that they give wait here until the executor commits them.

use super::context::Memory;
use super::prelude::*;
use crate::lang::code::Code;
use crate::lang::fault::ArgSlot;
use crate::lang::source::Span;
use crate::lang::value::{FunctionId, Ref};
use crate::lang::vm::{BatchCall, BatchEnvironment, Column, LANES, Mask, Site, each_lane};
use crate::lang::word::Native;
use crate::scene::StateOwner;
use crate::schedule::ScopeId;

/// The most actions that a handler may start in a batch.
const MAX_ACTIONS: usize = 16;

/// One task's place in the scene.
pub struct Lane {
    pub slots: Ref,
    pub target: Option<BodyId>,
    /// False if that is not known.
    pub has_live_target: bool,
    pub scope: ScopeId,
    pub owner: StateOwner,
}

/// The [`Lane`]s of a batch, and the actions that they have started.
#[derive(Debug)]
pub struct BatchLanes {
    pub count: usize,
    slots: [Ref; LANES],
    pub targets: [Option<BodyId>; LANES],
    pub scopes: [ScopeId; LANES],
    pub owners: [StateOwner; LANES],
    /// The lanes whose targets are known to exist, and those that are known either way.
    live_targets: Mask,
    checked_targets: Mask,
    /// Whether a word with memory has been reached.
    has_remembered: bool,
    /// The first `action_count` are in use, in starting order.
    pub actions: Vec<BatchAction>,
    pub action_count: usize,
}

impl Default for BatchLanes {
    fn default() -> Self {
        Self {
            count: 0,
            slots: [Ref::NONE; LANES],
            targets: [None; LANES],
            scopes: [ScopeId::NONE; LANES],
            owners: [StateOwner::Scope(ScopeId::NONE); LANES],
            live_targets: 0,
            checked_targets: 0,
            has_remembered: false,
            actions: Vec::new(),
            action_count: 0,
        }
    }
}

/// One action in some lanes.
#[derive(Debug)]
pub struct BatchAction {
    /// It has no captures, and only keeps the code alive.
    pub code: Closure,
    pub span: Span,
    pub lanes: Mask,
    pub subjects: [Subject; LANES],
    pub loads: [Load; LANES],
}

impl BatchLanes {
    pub fn clear(&mut self) {
        (self.count, self.live_targets, self.checked_targets, self.has_remembered, self.action_count) =
            (0, 0, 0, false, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, Lane { slots, target, has_live_target, scope, owner }: Lane) {
        let lane = self.count % LANES;
        (self.slots[lane], self.targets[lane], self.scopes[lane], self.owners[lane]) =
            (slots, target, scope, owner);
        self.live_targets |= Mask::from(has_live_target) << lane;
        self.count += 1;
    }

    /// Its subjects are yet to be set.
    pub fn add_action(
        &mut self,
        code: &Code,
        function: FunctionId,
        span: Span,
        lanes: Mask,
    ) -> &mut BatchAction {
        let code = code.bare_closure(function);
        if self.actions.len() == self.action_count {
            let (subjects, loads) =
                ([Subject { body: BodyId::NONE, joint: None }; LANES], [Load::force(DVec3::ZERO); LANES]);
            self.actions.reserve_exact(1);
            self.actions.push(BatchAction { code, span, lanes, subjects, loads });
        }
        let action = &mut self.actions[self.action_count];
        (action.code, action.span, action.lanes) = (code, span, lanes);
        self.action_count += 1;
        action
    }

    /// Undoes what words with memory did in lanes whose results will not be used.
    pub fn rewind(&self, cx: &mut Cx, lanes: Mask, reading: u64) {
        if self.has_remembered {
            let owners = each_lane(lanes).map_while(|lane| self.owners[..self.count].get(lane));
            owners.for_each(|owner| cx.scene.memories_mut().rewind(*owner, reading));
        }
    }

    /// Those of some lanes whose targets exist.
    pub(super) fn with_live_targets(&mut self, cx: &Cx, lanes: Mask) -> Mask {
        for lane in each_lane(lanes & !self.live_targets & !self.checked_targets) {
            self.live_targets |=
                Mask::from(self.targets[lane].is_some_and(|body| cx.world.contains(body))) << lane;
        }
        self.checked_targets |= lanes;
        lanes & self.live_targets
    }

    /// Puts the running code at a lane's place. All else in its context is the same for every lane.
    #[inline(always)]
    pub(super) fn enter(&self, cx: &mut Cx, lane: usize) {
        (cx.here.target, cx.here.scope) = (self.targets[lane], Some(self.scopes[lane]));
        if let Some(memory) = &mut cx.here.memory {
            memory.owner = self.owners[lane];
        }
    }
}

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

    fn closures(&self) -> (&Heap, &[Ref]) {
        (self.cx.heap, &self.lanes.slots[..self.lanes.count])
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
        out.collect(lanes, |lane| memories.next_cell(self.lanes.owners[lane], key, reading).once)
    }

    fn begin_action(&mut self, call: &BatchCall, function: FunctionId) -> Mask {
        if !self.is_handler || self.lanes.action_count == MAX_ACTIONS {
            return 0;
        }
        let (cx, word) = (&mut *self.cx, &call.site.loaded.dictionary[call.word]);
        let mut lanes =
            if call.operands.is_empty() { self.lanes.with_live_targets(cx, call.lanes) } else { call.lanes };
        self.lanes.add_action(&cx.loaded.code, function, call.site.span(), call.lanes);
        let action = &mut self.lanes.actions[self.lanes.action_count - 1];
        if call.operands.is_empty() {
            let targets = self
                .lanes
                .targets
                .iter()
                .map(|target| Subject { body: target.unwrap_or_default(), joint: None });
            action.subjects[..self.lanes.count]
                .iter_mut()
                .zip(targets)
                .for_each(|(subject, target)| *subject = target);
        } else {
            for lane in each_lane(lanes) {
                let given = Arg::new(call.operand(0).get(lane), word, ArgSlot::Positional(0));
                match cx.subject_of(call.word, Some(given)) {
                    // An action on a joint is read again if a reload replaces the joint, which needs its closure.
                    Ok(Some(subject @ Subject { joint: None, .. })) => action.subjects[lane] = subject,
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
                    let action = batch.actions[..batch.action_count].last_mut()?;
                    action.loads[lane] = run(cx, &args, action.subjects[lane]).ok()?;
                    Some(Value::Nil)
                }
                (_, Native::Pure(run)) => run(cx.heap, &args).ok(),
                _ => None,
            }
        })
    }
}
