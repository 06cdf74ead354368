//! Giving the world the actions' effects, once in each step.

use super::{Action, ActionId, Actions, Effect, Subject};
use crate::lang::fast_paths;
use crate::lang::source::Span;
use crate::physics::{ActiveWorld, Ledger, Load, Timing, World};
use crate::scene::{Scene, StateOwner};
use crate::schedule::{Clock, Pool, Tick};

impl Scene {
    /// Applies the effects in starting order, and forgets the actions that have ended.
    pub fn apply_actions(&mut self, world: &mut ActiveWorld) {
        self.emitters.cover(&self.actions, &self.schedule.clock);
        let (Actions { pool, order, .. }, clock) = (&mut self.actions, self.schedule.clock);
        let ownership = &self.actuators.ownership;
        let mut sweep = OrderSweep { order, next: 0, kept: 0, stale_count: 0 };
        let may_hold = ownership.owns_all() && fast_paths::are_on();
        loop {
            if may_hold {
                sweep.apply_whole_wrenches(pool, &mut **world, clock.start);
            }
            let Some(id) = sweep.take() else { break };
            let action = &mut pool[id];
            let is_owned = action.body().is_none_or(|body| ownership.owns_body(world, body));
            action.apply(world, &clock, is_owned, &mut self.ledgers.actions);
            if action.scope.is_some() {
                sweep.keep(id, action);
            } else {
                pool.remove(id);
                self.memories.forget(StateOwner::Action(id));
            }
        }
        let OrderSweep { kept, stale_count, .. } = sweep;
        self.actions.order.truncate(kept);
        self.actions.stale_count = stale_count;
    }
}

impl Action {
    /// Gives the world its effect, for the share of the step that it covers.
    #[inline(never)]
    fn apply(&mut self, world: &mut ActiveWorld, clock: &Clock, is_owned: bool, ledger: &mut Ledger<Span>) {
        let (share, is_running) = (clock.share(self.started, self.ended), self.scope.is_some());
        self.is_held = false;
        // An action's argument is a continuous law, but `each-step` is a controller whose output holds for its step.
        let is_law = share == 1.0 && !self.is_sampled;
        let is_new = !std::mem::replace(&mut self.has_acted, is_law && is_owned);
        let acts = share > 0.0 && is_owned && (is_running || !self.is_orphan(&**world));
        let Some(body) = self.body().filter(|_| acts) else { return };
        match &self.effect {
            Effect::Load(load) => {
                let from = || clock.share(clock.start, self.started);
                let timing =
                    if is_law { Timing::Law { is_new } } else { Timing::Held { from: from(), share } };
                world.apply_timed(body, load, timing);
                self.is_held =
                    matches!(load, Load::Wrench { .. }) && share == 1.0 && is_running && fast_paths::are_on();
                if !self.is_held {
                    ledger.note_load(world, &self.span, body, load, share);
                }
            }
            // The word has made sure that the body can walk.
            Effect::Walk(velocity) => _ = world.add_walk(body, *velocity * share),
            Effect::DriveJoints => {
                self.joint_goals.iter_mut().for_each(|goals| goals.apply(world, ledger, &self.span, share))
            }
            Effect::RampFlow(_)
            | Effect::Emit
            | Effect::Nothing
            | Effect::MoveVariable(_)
            | Effect::MoveBody(_) => {}
        }
    }
}

/// A pass over the starting order that closes its gaps.
struct OrderSweep<'a> {
    order: &'a mut [Option<ActionId>],
    next: usize,
    kept: usize,
    /// How many of those kept must be read again.
    stale_count: usize,
}

impl OrderSweep<'_> {
    #[inline(always)]
    fn take(&mut self) -> Option<ActionId> {
        loop {
            let entry = *self.order.get(self.next)?;
            self.next += 1;
            if entry.is_some() {
                return entry;
            }
        }
    }

    #[inline(always)]
    fn keep(&mut self, id: ActionId, action: &mut Action) {
        (self.order[self.kept], action.place) = (Some(id), self.kept as u32);
        self.kept += 1;
        self.stale_count += usize::from(action.stale_at != u64::MAX);
    }

    /// The fast path of [`Action::apply`], for as long as the actions are wrenches that act for the whole step.
    #[inline(never)]
    fn apply_whole_wrenches(&mut self, pool: &mut Pool<Action>, world: &mut dyn World, start: Tick) {
        let mut sweep = OrderSweep { order: self.order, ..*self };
        while let Some(id) = sweep.take() {
            let action = &mut pool[id];
            let (Effect::Load(Load::Wrench { .. }), Some(Subject { body, .. }), Some(_), true) =
                (&action.effect, action.subject, action.scope, action.started <= start)
            else {
                sweep.next -= 1;
                break;
            };
            sweep.keep(id, action);
            let is_new = !std::mem::replace(&mut action.has_acted, !action.is_sampled);
            let timing = if action.is_sampled {
                Timing::Held { from: 0.0, share: 1.0 }
            } else {
                Timing::Law { is_new }
            };
            action.is_held = true;
            if let Effect::Load(load) = &action.effect {
                world.apply_timed(body, load, timing);
            }
        }
        (self.next, self.kept, self.stale_count) = (sweep.next, sweep.kept, sweep.stale_count);
    }
}
