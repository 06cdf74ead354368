//! Renewing an `each-step`'s pass in place. A pass that left nothing but loads has nothing to cancel, so its scope and
//! its actions serve the next.

use super::{Action, ActionId, ActionStart, Actions, Effect};
use crate::lang::source::Span;
use crate::lang::value::Closure;
use crate::physics::BodyId;
use crate::scene::Scene;
use crate::schedule::{Id, Pass, Schedule, Scope, ScopeId, ScopeKind};

/// An `each-step`'s pass of an earlier step, which left nothing but loads.
pub struct RenewablePass<'a> {
    pub id: ScopeId,
    pub forms: Closure,
    pub target: Option<BodyId>,
    pub first_action: Option<(ActionId, &'a Action)>,
}

impl Scene {
    #[inline(always)]
    pub fn renewable_pass(&self, each_step: &Scope) -> Option<RenewablePass<'_>> {
        let id = each_step.last_child()?;
        let pass = &self.schedule.scopes[id];
        let ScopeKind::Pass(Pass::OneStep(forms)) = pass.kind else { return None };
        if pass.started == self.schedule.clock.now || pass.task.is_some() || pass.has_children() {
            return None;
        }
        let (mut next, mut first_action) = (pass.last_action.map(Id::cast), None);
        while let Some(id) = next {
            let action: &Action = &self.actions.pool[id];
            let Effect::Load(_) = action.effect else { return None };
            (next, first_action) = (action.earlier, Some((id, action)));
        }
        Some(RenewablePass { id, forms, target: pass.target, first_action })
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

    /// The same for a pass whose loads are all known, which are written over the last pass's, from its `first`.
    #[inline(always)]
    pub fn overwrite_pass(&mut self, id: ScopeId, first: Option<ActionId>) -> PassWriter<'_> {
        PassWriter { next: first, actions: &mut self.actions, id, schedule: &mut self.schedule }
    }
}

/// Replaces the actions of a pass, one by one.
pub struct PassWriter<'a> {
    actions: &'a mut Actions,
    id: ScopeId,
    schedule: &'a mut Schedule,
    /// The first that has not been replaced.
    next: Option<ActionId>,
}

impl PassWriter<'_> {
    /// The quick way to start an action on the target where a batch started the same in the last pass.
    #[inline(always)]
    pub fn repeat(&mut self, arguments: Closure, span: Span) -> Option<&mut Action> {
        let id = self.next?;
        let action = &mut self.actions.pool[id];
        if !(action.is_batched && action.is_on_target && action.arguments == arguments && action.span == span)
        {
            return None;
        }
        (self.next, action.started, action.is_held) = (action.later, self.schedule.clock.now, false);
        Some(self.actions.move_to_end(id))
    }

    /// Its effect is yet to be set.
    #[inline(always)]
    pub fn start(&mut self, start: ActionStart) -> &mut Action {
        let id = self.next.unwrap_or_else(|| {
            self.actions.add_to(self.id, &mut self.schedule.scopes[self.id], start.arguments)
        });
        let action = self.actions.restart(id, start);
        self.next = action.later;
        action
    }

    /// Ends those that are left.
    #[inline(always)]
    pub fn finish(mut self) {
        while let Some(id) = self.next {
            self.next = self.actions.pool[id].later;
            self.actions.end(id, self.schedule.clock.now, &mut self.schedule.scopes[self.id]);
        }
    }
}
