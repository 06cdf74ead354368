//! The actions that are running.
//!
//! An action, such as `force`, lasts as long as the scope in which it began. The actions of a scope form a linked list,
//! so that they can end with it.

mod apply;
mod changes;
mod joint_goals;
mod passes;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::changes::ActionChanges;
pub use self::joint_goals::JointGoals;
use super::{Scene, StateOwner};
use crate::lang::source::Span;
use crate::lang::value::{Closure, Value, Variable};
use crate::physics::{BodyId, JointId, Key, Load, World, Wrench};
use crate::schedule::{Id, NEVER, Pool, Scope, ScopeId, Tick};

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
    /// It drives several joints, as its action's `joint_goals` say.
    DriveJoints,
}

const _: () = assert!(size_of::<Effect>() == size_of::<Load>(), "box what is larger than a load");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// Evaluates the arguments and calls the word with them, which gives `effect`.
    pub arguments: Closure,
    /// `None` if its word takes none.
    pub subject: Option<Subject>,
    pub target: Option<BodyId>,
    /// If so, its target exists for as long as it runs.
    pub is_on_target: bool,
    pub effect: Effect,
    pub joint_goals: Option<Box<JointGoals>>,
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
    /// Whether a batch began it. The next pass then takes its place, so it is never read.
    pub is_batched: bool,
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
    pub is_on_target: bool,
    pub span: Span,
    pub started: Tick,
    pub is_sampled: bool,
    pub is_batched: bool,
}

impl Action {
    fn blank(arguments: Closure) -> Self {
        Self {
            arguments,
            subject: None,
            target: None,
            is_on_target: false,
            effect: Effect::Nothing,
            joint_goals: None,
            span: Span::default(),
            started: 0,
            ended: NEVER,
            stale_at: 0,
            is_held: false,
            is_sampled: false,
            is_batched: false,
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
    /// In starting order. One that has started again leaves a gap, until the step is over.
    pub order: Vec<Option<ActionId>>,
    /// A run of places whose actions have started again, and so count as the last. In a steady step it grows until it
    /// reaches the end, and then nothing has to move.
    #[serde(skip)]
    rotated: Range<usize>,
    /// No more than this many need be read for the coming step.
    pub stale_count: usize,
    #[serde(skip)]
    pub changes: ActionChanges,
    /// Whether a body has been removed since they were last read.
    pub may_have_orphans: bool,
    /// When the newest started, unless it is already to be read again.
    newest: Option<Tick>,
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
        self.link(id, scope);
        self.newest = Some(start.started);
        self.restart(id, start).effect = Effect::Nothing;
        id
    }

    /// Adds to a scope an action that has yet to start.
    #[cold]
    fn add_to(&mut self, scope_id: ScopeId, scope: &mut Scope, arguments: Closure) -> ActionId {
        let id = self.pool.insert(Action::blank(arguments));
        self.link(id, (scope_id, scope));
        id
    }

    /// Makes an action the last of a scope's.
    #[inline(always)]
    fn link(&mut self, id: ActionId, scope: (ScopeId, &mut Scope)) {
        let (earlier, action) = (scope.1.last_action.replace(id.cast()).map(Id::cast), &mut self.pool[id]);
        (action.scope, action.ended, action.earlier, action.later) = (Some(scope.0), NEVER, earlier, None);
        if let Some(earlier) = earlier {
            self.pool[earlier].later = Some(id);
        }
    }

    /// Makes an action a new one, the last in the starting order. Its place in its scope stays as it is.
    #[inline(always)]
    fn restart(&mut self, id: ActionId, start: ActionStart) -> &mut Action {
        let action = &mut self.pool[id];
        ActionStart {
            arguments: action.arguments,
            subject: action.subject,
            target: action.target,
            is_on_target: action.is_on_target,
            span: action.span,
            started: action.started,
            is_sampled: action.is_sampled,
            is_batched: action.is_batched,
        } = start;
        action.stale_at = if action.is_batched { u64::MAX } else { 0 };
        self.changes.note(action);
        (action.is_held, action.has_acted) = (false, false);
        self.move_to_end(id)
    }

    #[inline(always)]
    fn move_to_end(&mut self, id: ActionId) -> &mut Action {
        if self.pool[id].place() == self.rotated.end {
            self.rotated.end += 1;
        } else {
            self.begin_rotation(id);
        }
        &mut self.pool[id]
    }

    fn begin_rotation(&mut self, id: ActionId) {
        self.finish_rotation();
        let action = &mut self.pool[id];
        if action.place() < self.order.len() {
            self.rotated = action.place()..action.place() + 1;
        } else {
            action.place = self.order.len() as u32;
            self.order.push(Some(id));
        }
    }

    /// Call after the `each-step`s have had their turns, before anything goes by places in the order.
    pub fn finish_rotation(&mut self) {
        let rotated = std::mem::take(&mut self.rotated);
        if rotated.end == self.order.len() {
            return;
        }
        for place in rotated {
            if let Some(id) = self.order[place].take() {
                self.pool[id].place = self.order.len() as u32;
                self.order.push(Some(id));
            }
        }
    }

    /// Has an action read again in this step.
    pub fn invalidate(&mut self, id: ActionId) -> &mut Action {
        let action = &mut self.pool[id];
        (self.stale_count, action.stale_at) = (usize::MAX, 0);
        self.changes.note(action);
        action
    }

    /// For an action whose effect cannot change, which is then never read again.
    pub fn keep_effect(&mut self, id: ActionId) {
        self.changes.note(&self.pool[id]);
        self.pool[id].stale_at = u64::MAX;
    }

    /// In starting order.
    pub fn ids(&self) -> impl Iterator<Item = ActionId> {
        let Range { start, end } = self.rotated;
        self.order[..start].iter().chain(&self.order[end..]).chain(&self.order[start..end]).copied().flatten()
    }

    fn end(&mut self, id: ActionId, at: Tick, scope: &mut Scope) {
        let action = &mut self.pool[id];
        (action.scope, action.ended) = (None, at);
        self.changes.note(action);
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

    #[inline]
    pub fn end_action(&mut self, id: ActionId, at: Tick) {
        if let Some(scope) = self.actions.pool[id].scope {
            self.actions.end(id, at, &mut self.schedule.scopes[scope]);
        }
    }

    /// Call when a `param` or an input has changed. An action that started since the last step has already been
    /// evaluated for the next, with the old value.
    pub fn reread_new_actions(&mut self) {
        if self.actions.newest.take() != Some(self.schedule.clock.start) {
            return;
        }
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
