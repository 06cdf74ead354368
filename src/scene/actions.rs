//! The actions that are running.
//!
//! An action, such as `force`, lasts as long as the scope in which it began. The actions of a scope form a linked list,
//! so that they can end with it.

use serde::{Deserialize, Serialize};

use super::{Scene, StateOwner};
use crate::lang::fast_paths;
use crate::lang::source::Span;
use crate::lang::value::{Closure, Value, Variable};
use crate::physics::{ActiveWorld, BodyId, JointId, Key, Ledger, Load, Timing, World, Wrench};
use crate::schedule::{Clock, Id, NEVER, Pool, Scope, ScopeId, Tick};

pub type ActionId = Id<Action>;

/// What an action acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub body: BodyId,
    /// Given if a joint was named in the body's place.
    pub joint: Option<JointId>,
}

/// What an action does in a step: the result of its word. The executor applies it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Effect {
    /// It has not been read yet.
    Nothing,
    /// On its subject, for its share of the step.
    Load(Load),
    /// It ramps the gain of a flow.
    RampFlow(Key),
    /// It runs one of the scene's [emitters](super::emitters).
    Emit,
    /// It drives one of the scene's [movers](super::movers), which stores its goal.
    MoveVariable(Variable),
    /// The same, for some properties of a body.
    MoveBody(BodyId),
    /// The horizontal velocity of its subject, a character, for its share of the step.
    Walk(glam::DVec3),
}

const _: () = assert!(size_of::<Effect>() == size_of::<Load>(), "box what is larger than a load");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// Evaluates the arguments and calls the word with them, which gives `effect`.
    pub arguments: Closure,
    /// `None` if its word takes none.
    pub subject: Option<Subject>,
    pub target: Option<BodyId>,
    pub effect: Effect,
    /// Where the user's text started it.
    pub span: Span,
    pub started: Tick,
    /// [`NEVER`](crate::schedule::NEVER) while it runs.
    pub ended: Tick,
    /// The first step for which `effect` must be read again.
    pub stale_at: u64,
    /// Whether `effect` acted for the whole of the last step, and is in no [ledger](super::Ledgers).
    pub is_held: bool,
    /// Whether `each-step` began it, so that its load holds through the step.
    pub is_sampled: bool,
    /// Whether it acted as a continuous law through all of the last step.
    pub has_acted: bool,
    /// `None` once it has ended.
    pub scope: Option<ScopeId>,
    /// Its neighbours in that scope.
    pub earlier: Option<ActionId>,
    pub later: Option<ActionId>,
    place: u32,
}

/// The fields of an [`Action`] that its starter chooses.
pub struct ActionStart {
    pub arguments: Closure,
    pub subject: Option<Subject>,
    pub target: Option<BodyId>,
    pub span: Span,
    pub started: Tick,
    pub stale_at: u64,
    pub is_sampled: bool,
}

impl Action {
    fn blank(arguments: Closure) -> Self {
        Self {
            arguments,
            subject: None,
            target: None,
            effect: Effect::Nothing,
            span: Span::default(),
            started: 0,
            ended: NEVER,
            stale_at: 0,
            is_held: false,
            is_sampled: false,
            has_acted: false,
            scope: None,
            earlier: None,
            later: None,
            place: u32::MAX,
        }
    }

    /// Its index in the starting order.
    pub fn place(&self) -> usize {
        self.place as usize
    }

    #[inline]
    pub fn body(&self) -> Option<BodyId> {
        self.subject.map(|subject| subject.body)
    }

    #[inline(always)]
    pub fn acts_on(&self, body: Option<BodyId>) -> bool {
        matches!((self.subject, body), (Some(subject), Some(body)) if subject.body == body)
    }

    /// Its load in the last step, unless a ledger has recorded that.
    pub(super) fn held_load(&self) -> Option<(BodyId, Wrench)> {
        let Effect::Load(Load::Wrench { arm, force, torque }) = self.effect else { return None };
        Some((self.body().filter(|_| self.is_held)?, Wrench { force, torque, arm }))
    }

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
            Effect::Walk(velocity) => world.own.walk(body, *velocity * share),
            Effect::RampFlow(_)
            | Effect::Emit
            | Effect::Nothing
            | Effect::MoveVariable(_)
            | Effect::MoveBody(_) => {}
        }
    }

    /// Whether the body that it acts on has been removed.
    #[inline]
    pub fn is_orphan(&self, world: &dyn World) -> bool {
        self.body().is_some_and(|body| !world.contains(body))
    }
}

/// An action that ends stays until the step is over, for the part of the step that it covered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Actions {
    /// The last step in which the arguments of one read the clock.
    pub clock_read_in: Option<u64>,
    pub pool: Pool<Action>,
    /// In starting order. One that has started again leaves a gap, until the step is over.
    pub order: Vec<Option<ActionId>>,
    /// None of them need be read before this step.
    pub stale_at: u64,
    /// Whether a body has been removed since they were last read.
    pub may_have_orphans: bool,
}

impl Actions {
    /// `ended` is an action whose room it takes. That must have covered none of this step.
    #[inline(always)]
    fn start(
        &mut self,
        start: ActionStart,
        scope: (ScopeId, &mut Scope),
        ended: Option<ActionId>,
    ) -> ActionId {
        let id = ended.unwrap_or_else(|| self.pool.insert(Action::blank(start.arguments)));
        let earlier = scope.1.last_action.replace(id.cast()).map(Id::cast);
        let action = self.restart(id, start);
        (action.scope, action.ended, action.earlier, action.later) = (Some(scope.0), NEVER, earlier, None);
        action.effect = Effect::Nothing;
        if let Some(earlier) = earlier {
            self.pool[earlier].later = Some(id);
        }
        id
    }

    /// Makes an action a new one, the last in the starting order. Its place in its scope stays as it is.
    #[inline(always)]
    fn restart(&mut self, id: ActionId, start: ActionStart) -> &mut Action {
        let action = &mut self.pool[id];
        ActionStart {
            arguments: action.arguments,
            subject: action.subject,
            target: action.target,
            span: action.span,
            started: action.started,
            stale_at: action.stale_at,
            is_sampled: action.is_sampled,
        } = start;
        (action.is_held, action.has_acted) = (false, false);
        if let Some(gap) = self.order.get_mut(action.place as usize) {
            *gap = None;
        }
        action.place = self.order.len() as u32;
        self.order.push(Some(id));
        action
    }

    /// The earliest of the actions running in a scope.
    #[inline(always)]
    fn first_of(&self, scope: &Scope) -> Option<ActionId> {
        std::iter::successors(scope.last_action.map(Id::cast), |id| self.pool[*id].earlier).last()
    }

    /// Has an action read again in this step.
    pub fn invalidate(&mut self, id: ActionId) -> &mut Action {
        let action = &mut self.pool[id];
        (self.stale_at, action.stale_at) = (0, 0);
        action
    }

    /// In starting order.
    pub fn ids(&self) -> impl Iterator<Item = ActionId> {
        self.order.iter().copied().flatten()
    }

    fn end(&mut self, id: ActionId, at: Tick, scope: &mut Scope) {
        let action = &mut self.pool[id];
        (action.scope, action.ended) = (None, at);
        let (earlier, later) = (action.earlier, action.later);
        if let Some(earlier) = earlier {
            self.pool[earlier].later = later;
        }
        match later {
            Some(later) => self.pool[later].earlier = earlier,
            None => scope.last_action = earlier.map(Id::cast),
        }
    }

    /// The actions running in a scope, latest first.
    pub fn of(&self, scope: &Scope) -> impl Iterator<Item = &Action> {
        let at = |id: Option<ActionId>| id.map(|id| &self.pool[id]);
        std::iter::successors(at(scope.last_action.map(Id::cast)), move |action| at(action.earlier))
    }

    pub(super) fn bytes(&self) -> usize {
        self.pool.bytes()
    }

    pub(super) fn trace(&self, keep: &mut impl FnMut(Value)) {
        self.pool.values().for_each(|action| keep(Value::Function(action.arguments)));
    }
}

/// A pass over the starting order that closes its gaps.
struct OrderSweep<'a> {
    order: &'a mut [Option<ActionId>],
    next: usize,
    kept: usize,
    /// The least of those kept.
    stale_at: u64,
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
        (self.kept, self.stale_at) = (self.kept + 1, self.stale_at.min(action.stale_at));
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
        (self.next, self.kept, self.stale_at) = (sweep.next, sweep.kept, sweep.stale_at);
    }
}

/// Replaces the actions of a pass, one by one.
pub struct PassWriter<'a> {
    actions: &'a mut Actions,
    id: ScopeId,
    scope: &'a mut Scope,
    /// The first that has not been replaced.
    next: Option<ActionId>,
}

impl PassWriter<'_> {
    /// Its effect is yet to be set.
    #[inline(always)]
    pub fn start(&mut self, start: ActionStart) -> &mut Action {
        let Some(id) = self.next else { return self.add(start) };
        let action = self.actions.restart(id, start);
        self.next = action.later;
        action
    }

    #[inline(always)]
    fn add(&mut self, start: ActionStart) -> &mut Action {
        std::hint::cold_path();
        let id = self.actions.start(start, (self.id, self.scope), None);
        &mut self.actions.pool[id]
    }

    /// Ends those that are left.
    #[inline(always)]
    pub fn finish(mut self) {
        while let Some(id) = self.next {
            self.next = self.actions.pool[id].later;
            self.actions.end(id, self.scope.started, self.scope);
        }
    }
}

impl Scene {
    /// Takes the room of the first of `ended`, if there is one, and moves that on to the next.
    #[inline(always)]
    pub fn start_action(
        &mut self,
        start: ActionStart,
        scope: ScopeId,
        ended: &mut Option<ActionId>,
    ) -> ActionId {
        let reused = *ended;
        *ended = reused.and_then(|id| self.actions.pool[id].later);
        self.actions.start(start, (scope, &mut self.schedule.scopes[scope]), reused)
    }

    /// Begins the scope of an `each-step`'s pass anew, at a step's start. Its loads end, and the first is given, so that
    /// those of the new pass can take their room.
    #[inline(always)]
    pub fn renew_pass(&mut self, pass: ScopeId) -> Option<ActionId> {
        let (now, scope) = (self.schedule.clock.now, &mut self.schedule.scopes[pass]);
        scope.started = now;
        let mut id: ActionId = scope.last_action.take()?.cast();
        loop {
            let action = &mut self.actions.pool[id];
            (action.scope, action.ended) = (None, now);
            let Some(earlier) = action.earlier else { return Some(id) };
            id = earlier;
        }
    }

    /// The same for a pass whose loads are all known, which are written over the last pass's.
    #[inline(always)]
    pub fn overwrite_pass(&mut self, id: ScopeId) -> PassWriter<'_> {
        let (now, scope) = (self.schedule.clock.now, &mut self.schedule.scopes[id]);
        scope.started = now;
        PassWriter { next: self.actions.first_of(scope), actions: &mut self.actions, id, scope }
    }

    #[inline]
    pub fn end_action(&mut self, id: ActionId, at: Tick) {
        if let Some(scope) = self.actions.pool[id].scope {
            self.actions.end(id, at, &mut self.schedule.scopes[scope]);
        }
    }

    /// Applies the effects in starting order, and forgets the actions that have ended.
    pub fn apply_actions(&mut self, world: &mut ActiveWorld) {
        self.emitters.cover(&self.actions, &self.schedule.clock);
        let (Actions { pool, order, .. }, clock) = (&mut self.actions, self.schedule.clock);
        let ownership = &self.actuators.ownership;
        let mut sweep = OrderSweep { order, next: 0, kept: 0, stale_at: u64::MAX };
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
        let OrderSweep { kept, stale_at, .. } = sweep;
        self.actions.order.truncate(kept);
        self.actions.stale_at = stale_at;
    }

    /// Call when a `param` has changed. An action that started since the last step has already been evaluated for
    /// the next, with the old value.
    pub fn reread_new_actions(&mut self) {
        for place in 0..self.actions.order.len() {
            let Some(id) = self.actions.order[place] else { continue };
            let (action, clock) = (&self.actions.pool[id], &self.schedule.clock);
            if action.started == clock.start && action.stale_at == clock.step + 1 && !action.is_sampled {
                self.actions.invalidate(id);
                self.memories.forget(StateOwner::Action(id));
            }
        }
    }

    /// Copies into the ledger the loads that actions hold themselves, before a step overwrites them.
    pub fn record_held_loads(&mut self) {
        for id in self.actions.order.iter().flatten() {
            let action = &mut self.actions.pool[*id];
            action
                .held_load()
                .inspect(|&(body, load)| self.ledgers.actions.note_late(&action.span, body, load));
            action.is_held = false;
        }
    }
}
