//! The tasks of a batch: each one's place in the scene, and the loads that it gives.

use super::prelude::*;
use crate::lang::source::Span;
use crate::lang::value::Ref;
use crate::lang::vm::{LANES, Mask, each_lane};
use crate::scene::StateOwner;
use crate::schedule::{Id, ScopeId};

/// What the lanes of a batch evaluate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaneKind {
    /// An action's arguments. The load goes straight into the action, which nothing looks at before it is read.
    Action,
    Test,
    /// An `each-step`'s forms. The actions that they start wait until the executor commits them.
    Handler,
}

/// One task's place in the scene.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub slots: Ref,
    pub scope: ScopeId,
    pub target: Option<BodyId>,
    /// The action or the watching scope, which owns the code's memory.
    pub owner: Id<()>,
    /// For a handler, the first action of its last pass.
    pub first_action: Option<ActionId>,
}

impl Lane {
    pub const UNUSED: Self =
        Self { slots: Ref::NONE, scope: Id::NONE, target: None, owner: Id::NONE, first_action: None };
}

#[derive(Debug)]
pub struct BatchLanes {
    kind: LaneKind,
    lanes: [Lane; LANES],
    /// Side by side, as a world reads them.
    targets: [Option<BodyId>; LANES],
    count: usize,
    /// The lanes whose targets are known to exist, and those that are known either way.
    live_targets: Mask,
    checked_targets: Mask,
    /// By [`BodyState`]: the targets' vectors, and the lanes that have been read.
    states: [([DVec3; LANES], Mask); 2],
    /// Whether a word with memory has been reached.
    pub(super) has_remembered: bool,
    /// The first `started_count` are in use, in starting order.
    started: Vec<BatchAction>,
    started_count: usize,
}

impl Default for BatchLanes {
    fn default() -> Self {
        Self {
            kind: LaneKind::Test,
            lanes: [Lane::UNUSED; LANES],
            targets: [None; LANES],
            count: 0,
            live_targets: 0,
            checked_targets: 0,
            states: [([DVec3::ZERO; LANES], 0); 2],
            has_remembered: false,
            started: Vec::new(),
            started_count: 0,
        }
    }
}

/// An action that a handler has started in some lanes.
#[derive(Debug)]
pub struct BatchAction {
    /// It has no captures, and only keeps the code alive.
    pub code: Closure,
    pub span: Span,
    pub lanes: Mask,
    pub is_on_targets: bool,
    pub bodies: [BodyId; LANES],
    pub loads: [Load; LANES],
}

impl BatchLanes {
    /// Begins a batch.
    pub fn fill(&mut self, kind: LaneKind, lanes: &[Lane], has_live_targets: bool) {
        self.lanes[..lanes.len()].copy_from_slice(lanes);
        self.targets.iter_mut().zip(lanes).for_each(|(target, lane)| *target = lane.target);
        self.live_targets = if has_live_targets { Mask::MAX } else { 0 };
        (self.kind, self.count, self.checked_targets) = (kind, lanes.len(), 0);
        (self.has_remembered, self.started_count) = (false, 0);
        self.states.iter_mut().for_each(|(_, read)| *read = 0);
    }

    pub fn kind(&self) -> LaneKind {
        self.kind
    }

    #[inline(always)]
    pub fn all(&self) -> &[Lane] {
        &self.lanes[..self.count.min(LANES)]
    }

    #[inline(always)]
    pub(super) fn target(&self, lane: usize) -> Option<BodyId> {
        self.targets[lane]
    }

    #[inline(always)]
    pub fn owner(&self, lane: usize) -> StateOwner {
        match self.kind {
            LaneKind::Action => StateOwner::Action(self.lanes[lane].owner.cast()),
            LaneKind::Test | LaneKind::Handler => StateOwner::Scope(self.lanes[lane].owner.cast()),
        }
    }

    pub fn started(&self) -> &[BatchAction] {
        &self.started[..self.started_count]
    }

    /// It acts on the targets, unless its bodies are changed.
    pub(super) fn start(&mut self, code: Closure, span: Span, lanes: Mask) -> &mut BatchAction {
        if self.started.len() == self.started_count {
            let (bodies, loads) = ([BodyId::NONE; LANES], [Load::force(DVec3::ZERO); LANES]);
            self.started.reserve_exact(1);
            self.started.push(BatchAction { code, span, lanes, is_on_targets: true, bodies, loads });
        }
        let action = &mut self.started[self.started_count];
        (action.code, action.span, action.lanes) = (code, span, lanes);
        action
            .bodies
            .iter_mut()
            .zip(self.targets)
            .for_each(|(body, target)| *body = target.unwrap_or_default());
        self.started_count += 1;
        action
    }

    /// Gives the running action its load in each of some lanes, and returns those that had one.
    #[inline(always)]
    pub(super) fn set_loads(
        &mut self,
        cx: &mut Cx,
        lanes: Mask,
        mut load: impl FnMut(&mut Cx, usize, Subject) -> Option<Load>,
    ) -> Mask {
        let mut done = lanes;
        if self.kind == LaneKind::Action {
            let next_step = cx.scene.clock().step + 1;
            for lane in each_lane(lanes) {
                let id: ActionId = self.lanes[lane].owner.cast();
                match cx.scene.actions().pool[id].subject.and_then(|subject| load(cx, lane, subject)) {
                    Some(load) => {
                        let action = &mut cx.scene.actions_mut().pool[id];
                        (action.effect, action.stale_at) = (Effect::Load(load), next_step);
                    }
                    None => done &= !(1 << lane),
                }
            }
            return done;
        }
        let Some(action) = self.started[..self.started_count].last_mut() else { return 0 };
        for lane in each_lane(lanes) {
            match load(cx, lane, Subject { body: action.bodies[lane], joint: None }) {
                Some(load) => action.loads[lane] = load,
                None => done &= !(1 << lane),
            }
        }
        done
    }

    /// Undoes what words with memory did in lanes whose results will not be used.
    pub fn rewind(&self, cx: &mut Cx, lanes: Mask, reading: u64) {
        if self.has_remembered || cx.scene.memories().has_loops() {
            let lanes = each_lane(lanes).take_while(|lane| *lane < self.count);
            lanes.for_each(|lane| cx.scene.memories_mut().rewind(self.owner(lane), reading));
        }
    }

    /// Those of some lanes whose targets exist.
    pub(super) fn with_live_targets(&mut self, cx: &Cx, lanes: Mask) -> Mask {
        for lane in each_lane(lanes & !self.live_targets & !self.checked_targets) {
            self.live_targets |=
                Mask::from(self.target(lane).is_some_and(|body| cx.world.contains(body))) << lane;
        }
        self.checked_targets |= lanes;
        lanes & self.live_targets
    }

    /// Reads a vector of each target that is known to exist. The world stands still while a batch runs.
    pub(super) fn read_states(&mut self, cx: &Cx, state: BodyState) {
        let (vectors, read) = &mut self.states[state as usize];
        let unread = self.live_targets & !*read;
        if unread != 0 {
            let mut bodies = self.targets;
            each_lane(!unread).for_each(|lane| bodies[lane] = None);
            cx.world.read_all(state, &bodies[..self.count], vectors);
            *read |= unread;
        }
    }

    #[inline(always)]
    pub(super) fn state(&self, state: BodyState, lane: usize) -> DVec3 {
        self.states[state as usize].0[lane]
    }

    /// Puts the running code at a lane's place. All else in its context is the same for every lane.
    #[inline(always)]
    pub(super) fn enter(&self, cx: &mut Cx, lane: usize) {
        (cx.here.target, cx.here.scope) = (self.lanes[lane].target, Some(self.lanes[lane].scope));
        if let Some(memory) = &mut cx.here.memory {
            memory.owner = self.owner(lane);
        }
    }
}
