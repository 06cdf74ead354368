//! What the removal of a body does to running programs.
//!
//! The scopes that are bound to it are cut, but a program that removes its own target goes on until it next waits or
//! uses the target. And as a test is read only at a step's start, one that guards an action is read again before the
//! action may fail.

use crate::lang::value::Value;
use crate::runtime::prelude::*;
use crate::schedule::{ScopeRef, Unwind};

impl Executor<'_> {
    /// Cuts what is bound to the bodies that have been removed, and then resumes the task that removed them, if any.
    pub(super) fn cut_removed(&mut self, remover: Option<(TaskId, Value)>) {
        let scene = &mut *self.cx.scene;
        self.has_orphans |= !scene.removed().is_empty();
        scene.actions_mut().may_have_orphans |= self.has_orphans;
        let mut cuts = Vec::new();
        while let Some(body) = self.cx.scene.removed_mut().pop() {
            let schedule = self.cx.scene.schedule_mut();
            let own_program = remover
                .map(|(task, _)| schedule.tasks[task].innermost)
                .filter(|scope| schedule.is_inside_bound(*scope, body))
                .map(|scope| schedule.scopes[scope].program);
            for scope in schedule.bound_to(body).rev().collect::<Vec<_>>() {
                // The agenda is a stack, so what lies under the task's job is done when the task next waits.
                match Some(schedule.scopes[scope.id].program) == own_program {
                    true => schedule.agenda.push(Job::Cancel(scope)),
                    false => cuts.push(Job::Cancel(scope)),
                }
            }
        }
        if let Some((task, value)) = remover {
            self.resume_later(task, value);
        }
        self.schedule().agenda.extend(cuts);
    }

    /// A host removes a body without notice, and `(self)` then needs the name that only a handle keeps.
    pub(super) fn keep_name(&mut self, target: BodyId) {
        if !self.cx.world.is_own() {
            self.cx.body_handle(target);
        }
    }

    /// Makes a standing form that a task has begun end with its target. If the task has just removed that, the form
    /// goes when the task next waits.
    pub(super) fn bind_standing(&mut self, task: TaskId, standing: ScopeRef) {
        let schedule = self.cx.scene.schedule_mut();
        let Some(body) = schedule.scopes[standing.id].target else { return };
        if self.cx.world.contains(body) {
            schedule.bind(standing.id);
        } else if schedule.is_inside_bound(schedule.tasks[task].innermost, body) {
            schedule.bind(standing.id);
            schedule.agenda.push(Job::Cancel(standing));
        }
    }

    /// Whether a failure only tells of the removal that is about to cut this scope anyway.
    pub(super) fn is_cut_by(&self, id: ScopeId, failure: &Unwind) -> bool {
        let body = self.cx.scene.schedule().scopes[id].bound_body();
        matches!(failure.fault.kind, FaultKind::TargetGone)
            && body.is_some_and(|body| !self.cx.world.contains(body))
    }

    /// The outermost `until` or `whenever` around a scope that would now end its forms, if a removal may be the cause
    /// of a fault there.
    #[cold]
    pub(super) fn lapsed_guard(&mut self, scope: ScopeId, fault: &Fault) -> Option<ScopeId> {
        if !(fault.can_be_caught() && self.cx.scene.removed_bodies().are_any_recent()) {
            return None;
        }
        let around = self.cx.scene.schedule().ancestors(scope).filter(|(id, _)| !self.is_spared(*id));
        let guards: Vec<_> = around
            .filter_map(|(id, scope)| {
                Some((id, scope.kind.test()?, matches!(scope.kind, ScopeKind::Until(_))))
            })
            .collect();
        // Reading may collect garbage.
        self.cx.scene.variables_mut().kept.push(fault.thrown());
        let lapsed = guards.into_iter().rev().find(|&(id, test, ends_when)| {
            self.read_in(id, test).is_ok_and(|value| value.is_true() == ends_when)
        });
        self.cx.scene.variables_mut().kept.pop();
        lapsed.map(|(id, ..)| id)
    }

    /// Ends the forms of such a guard in place of the fault. Gives whether there was one.
    pub(super) fn end_by_guard(&mut self, scope: ScopeId, fault: &Fault) -> bool {
        let Some(guard) = self.lapsed_guard(scope, fault) else { return false };
        match self.schedule().scopes[guard].kind {
            ScopeKind::Until(_) => self.end(guard, Ok(Value::Bool(true))),
            _ => self.replace_pass(guard, None),
        }
        true
    }
}
