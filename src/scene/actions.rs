//! The actions that are running.
//!
//! An action, such as `force`, lasts as long as the scope in which it began. The actions of a scope form a linked list,
//! so that they can end with it.

use serde::{Deserialize, Serialize};

use super::{Scene, StateOwner};
use crate::lang::fast_paths;
use crate::lang::source::Span;
use crate::lang::value::{Closure, Value, Variable};
use crate::physics::{ActiveWorld, BodyId, JointId, Key, Load, Timing, World, Wrench};
use crate::schedule::{Id, Pool, Scope, ScopeId, Tick};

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
}

impl Action {
    #[inline]
    pub fn body(&self) -> Option<BodyId> {
        self.subject.map(|subject| subject.body)
    }

    /// Its load in the last step, unless a ledger has recorded that.
    pub(super) fn held_load(&self) -> Option<(BodyId, Wrench)> {
        let Effect::Load(Load::Wrench { arm, force, torque }) = self.effect else { return None };
        Some((self.body().filter(|_| self.is_held)?, Wrench { force, torque, arm }))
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
    /// In starting order.
    pub order: Vec<ActionId>,
    /// Whether a body has been removed since they were last read.
    pub may_have_orphans: bool,
}

impl Actions {
    fn start(&mut self, action: Action, scope: &mut Scope) -> ActionId {
        let earlier = scope.last_action.map(Id::cast);
        let id = self.pool.insert(Action { earlier, ..action });
        if let Some(earlier) = earlier {
            self.pool[earlier].later = Some(id);
        }
        scope.last_action = Some(id.cast());
        self.order.push(id);
        id
    }

    fn end(&mut self, id: ActionId, at: Tick, scopes: &mut Pool<Scope>) {
        let action = &mut self.pool[id];
        let Some(scope) = action.scope.take() else { return };
        action.ended = at;
        let (earlier, later) = (action.earlier, action.later);
        if let Some(earlier) = earlier {
            self.pool[earlier].later = later;
        }
        match later {
            Some(later) => self.pool[later].earlier = earlier,
            None => scopes[scope].last_action = earlier.map(Id::cast),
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

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        self.pool.values().for_each(|action| keep(Value::Function(action.arguments)));
    }
}

impl Scene {
    #[inline]
    pub fn start_action(&mut self, action: Action, scope: ScopeId) -> ActionId {
        self.actions.start(action, &mut self.schedule.scopes[scope])
    }

    #[inline]
    pub fn end_action(&mut self, id: ActionId, at: Tick) {
        self.actions.end(id, at, &mut self.schedule.scopes);
    }

    /// Applies the effects in starting order, and forgets the actions that have ended.
    pub fn apply_actions(&mut self, world: &mut ActiveWorld) {
        self.emitters.cover(&self.actions, &self.schedule.clock);
        let (pool, clock) = (&mut self.actions.pool, self.schedule.clock);
        let ownership = &self.actuators.ownership;
        self.actions.order.retain(|id| {
            let action = &mut pool[*id];
            let (share, is_running) = (clock.share(action.started, action.ended), action.scope.is_some());
            let is_owned = action.body().is_none_or(|body| ownership.owns_body(world, body));
            action.is_held = false;
            // An action's argument is a continuous law, but `each-step` is a controller whose output holds for its step.
            let is_law = share == 1.0 && !action.is_sampled;
            let is_new = !std::mem::replace(&mut action.has_acted, is_law && is_owned);
            if share > 0.0 && is_owned && (is_running || !action.is_orphan(&**world)) {
                match (&action.effect, action.body()) {
                    (Effect::Load(load), Some(body)) => {
                        let from = || clock.share(clock.start, action.started);
                        let timing = if is_law {
                            Timing::Law { is_new }
                        } else {
                            Timing::Held { from: from(), share }
                        };
                        world.apply_timed(body, load, timing);
                        action.is_held = matches!(load, Load::Wrench { .. })
                            && share == 1.0
                            && is_running
                            && fast_paths::are_on();
                        if !action.is_held {
                            self.ledgers.actions.note_load(world, &action.span, body, load, share);
                        }
                    }
                    (Effect::Walk(velocity), Some(body)) => world.own.walk(body, *velocity * share),
                    (
                        Effect::Load(_)
                        | Effect::Walk(_)
                        | Effect::RampFlow(_)
                        | Effect::Emit
                        | Effect::Nothing
                        | Effect::MoveVariable(_)
                        | Effect::MoveBody(_),
                        _,
                    ) => {}
                }
            }
            if !is_running {
                pool.remove(*id);
                self.memories.forget(StateOwner::Action(*id));
            }
            is_running
        });
    }

    /// Call when a `param` has changed. An action that started since the last step has already been evaluated for
    /// the next, with the old value.
    pub fn reread_new_actions(&mut self) {
        for &id in &self.actions.order {
            let (action, clock) = (&mut self.actions.pool[id], &self.schedule.clock);
            if action.started == clock.start && action.stale_at == clock.step + 1 && !action.is_sampled {
                action.stale_at = 0;
                self.memories.forget(StateOwner::Action(id));
            }
        }
    }

    /// Copies into the ledger the loads that actions hold themselves, before a step overwrites them.
    pub fn record_held_loads(&mut self) {
        for id in &self.actions.order {
            let action = &mut self.actions.pool[*id];
            action
                .held_load()
                .inspect(|&(body, load)| self.ledgers.actions.note_late(&action.span, body, load));
            action.is_held = false;
        }
    }
}
