//! Ending and cancelling scopes.
//!
//! When a scope ends, its subtree is cancelled and its cleanup (`defer`, `finally`) runs. Only then does its value or
//! error reach the parent, so an error unwinds one scope at a time.

use crate::lang::fast_paths;
use crate::lang::value::Value;
use crate::lang::vm::caught_value;
use crate::runtime::prelude::*;
use crate::scene::StateOwner;
use crate::schedule::{Cleanup, Closing, Pass, ProgramRole, Scope, ScopeRef, Unwind};
use crate::schedule::{Id, OnExit, ResumeToken};

impl Executor<'_> {
    /// Handles the end of the forms in the task's innermost scope. Gives a value if the task can continue at once.
    pub(super) fn forms_done(&mut self, task: TaskId, value: Value) -> Option<Value> {
        let id = self.schedule().tasks[task].innermost;
        let is_imagined = self.is_imagined_forms(id);
        let schedule = self.schedule();
        let scope = &schedule.scopes[id];
        let role = || schedule.programs[scope.program].role;
        let holds = scope.has_trailing_action && !schedule.is_empty(id) && !is_imagined;
        match scope.kind {
            ScopeKind::Bind | ScopeKind::Catch => {
                schedule.tasks[task].innermost = schedule.remove(id).parent?;
                return Some(value);
            }
            ScopeKind::Timed(_) | ScopeKind::Until(_) => {}
            ScopeKind::Pass(Pass::Lasts) => schedule.end_task(id),
            ScopeKind::Pass(Pass::OneStep(_)) => {
                let (each_step, reading) = (StateOwner::Scope(scope.parent?), schedule.clock.step + 1);
                match self.cx.scene.memories_mut().finish_reading(each_step, reading) {
                    Ok(()) => self.schedule().end_task(id),
                    Err(fault) => self.fail(id, fault),
                }
            }
            ScopeKind::Program if role() == ProgramRole::Test => self.end(id, Ok(value)),
            ScopeKind::Seq if holds => schedule.scopes[id].is_holding = true,
            ScopeKind::Program | ScopeKind::Branch(_) | ScopeKind::Pass(_) if holds => {
                schedule.scopes[id].is_holding = true;
                schedule.end_task(id);
            }
            ScopeKind::Program
                if !matches!(role(), ProgramRole::Spawned(_) | ProgramRole::Run(_))
                    && !schedule.tasks[task].has_waited =>
            {
                self.hand_defers_to_source(id);
                self.end(id, Ok(value));
            }
            _ => self.end(id, Ok(value)),
        }
        None
    }

    /// Ends a hold that has nothing left to hold, as when the body of its action has been removed.
    pub(super) fn release(&mut self, id: ScopeId) {
        let schedule = self.schedule();
        if schedule.scopes[id].is_holding && schedule.is_empty(id) {
            self.end(id, Ok(Value::Nil));
        }
    }

    /// Removes a scope with all that is under it, and puts the rest of its ending on the agenda.
    pub(super) fn end(&mut self, id: ScopeId, outcome: Result<Value, Unwind>) {
        if self.is_imagined_forms(id) {
            return self.conclude(outcome);
        }
        if self.is_spared(id) {
            return self.spare(id, outcome);
        }
        let outcome = match outcome {
            Err(failure) if self.is_cut_by(id, &failure) => Ok(Value::Nil),
            outcome => outcome,
        };
        let then = self.detach(id, outcome.is_err());
        let scope = &self.cx.scene.schedule().scopes[id];
        let is_bare = !scope.has_children() && scope.last_action.is_none() && scope.kind.cleanup().is_none();
        match (then, outcome) {
            (OnExit::Resume(token), Ok(value)) if is_bare && fast_paths::are_on() => {
                self.remove_scope(id);
                self.push(Job::Resume(token, value));
            }
            // A standing form takes no notice of its passes' ends.
            (OnExit::Parent(_), Ok(_)) if is_bare && fast_paths::are_on() && self.is_pass_of_a_form(id) => {
                drop(self.remove_scope(id))
            }
            (_, outcome) => self.close(id, outcome, then),
        }
    }

    fn is_pass_of_a_form(&self, id: ScopeId) -> bool {
        let scopes = &self.cx.scene.schedule().scopes;
        scopes[id].parent.is_some_and(|parent| scopes[parent].kind.standing().is_some())
    }

    #[inline(always)]
    fn remove_scope(&mut self, id: ScopeId) -> Scope {
        self.cx.scene.memories_mut().forget(StateOwner::Scope(id));
        self.schedule().remove(id)
    }

    fn close(&mut self, id: ScopeId, outcome: Result<Value, Unwind>, then: OnExit) {
        let mut doomed = std::mem::take(&mut self.scratch.closing);
        self.cx.scene.schedule().cancellation_order(id, &mut doomed, &mut self.scratch.unvisited);

        // The job goes on the agenda first, as reading an action's arguments may collect garbage.
        let job = self.schedule().agenda.len();
        self.push(Job::Close(Closing { cleanups: Vec::new(), outcome, then }));
        for id in &doomed {
            if let Err(failure) = self.end_actions(*id)
                && let Job::Close(closing) = &mut self.schedule().agenda[job]
            {
                closing.fail(failure);
            }
        }
        let mut cleanups = Vec::new();
        for id in &doomed {
            let scope = self.remove_scope(*id);
            if let Some(code) = scope.kind.cleanup() {
                cleanups.push(Cleanup { code, program: Some(scope.program), target: scope.target });
            }
        }
        if let Job::Close(closing) = &mut self.schedule().agenda[job] {
            cleanups.reverse();
            closing.cleanups = cleanups;
        }
        self.scratch.closing = doomed;
    }

    /// Decides who will learn how a scope ended, and takes its task out of it.
    fn detach(&mut self, id: ScopeId, has_failed: bool) -> OnExit {
        let schedule = self.schedule();
        let scope = &schedule.scopes[id];
        match (&scope.kind, scope.parent, scope.task) {
            (ScopeKind::Program, ..) => OnExit::Program(self.retire_program(id)),
            (ScopeKind::Branch(index), Some(parent), _) => OnExit::Join(schedule.reference(parent), *index),
            (kind, Some(parent), Some(task)) if kind.is_inline() => {
                let (catches, resume_point) =
                    (has_failed && matches!(kind, ScopeKind::Catch), scope.resume_point);
                schedule.tasks[task].innermost = parent;
                schedule.tasks[task].fiber.unwind(resume_point);
                let token = schedule.issue_token(task);
                if catches { OnExit::Catch(token) } else { OnExit::Resume(token) }
            }
            (_, Some(parent), _) => OnExit::Parent(schedule.reference(parent)),
            (_, None, _) => OnExit::Closing,
        }
    }

    pub(super) fn continue_closing(&mut self, mut closing: Closing) {
        if let Some(Cleanup { code, program, target }) = closing.cleanups.pop() {
            self.push(Job::Close(closing));
            let scope = self.schedule().add_root(ScopeKind::Cleanup, program.unwrap_or(Id::NONE), target);
            return self.start_task(scope, Permissions::Instants, code, &[]);
        }
        match (closing.then, closing.outcome) {
            (OnExit::Program(program), outcome) => self.program_ended(program, outcome),
            (OnExit::Resume(token), Ok(value)) => self.push(Job::Resume(token, value)),
            (OnExit::Catch(token), Err(failure)) if failure.fault.can_be_caught() => {
                let caught = caught_value(self.cx.heap, &failure.fault);
                self.push(Job::Resume(token, caught));
            }
            (OnExit::Resume(token) | OnExit::Catch(token), Err(failure)) => self.fail_task(token, failure),
            (OnExit::Join(join, index), Ok(value)) => self.branch_ended(join, index, value),
            (OnExit::Parent(parent), Ok(_)) if self.schedule().live(parent).is_some() => {
                self.release(parent.id)
            }
            (OnExit::Join(parent, _) | OnExit::Parent(parent), Err(failure)) => {
                self.fail_above(parent, failure)
            }
            // A cleanup that needs a removed target ends there, and takes nothing else with it.
            (OnExit::Closing, Err(failure)) if matches!(failure.fault.kind, FaultKind::TargetGone) => {}
            (OnExit::Closing, Err(failure)) => {
                // A cleanup that has removed its own target has left the cuts for that on the agenda.
                match self.schedule().agenda.iter_mut().rfind(|job| !matches!(job, Job::Cancel(_))) {
                    Some(Job::Close(outer)) => outer.fail(failure),
                    _ => self.report(failure, None),
                }
            }
            (OnExit::Nobody, Err(failure)) => self.report(failure, None),
            (OnExit::Catch(_) | OnExit::Parent(_) | OnExit::Closing | OnExit::Nobody, Ok(_)) => {}
        }
    }

    fn fail_task(&mut self, token: ResumeToken, mut failure: Unwind) {
        if !self.schedule().is_valid(token) {
            return self.report(failure, None);
        }
        if std::mem::take(&mut failure.has_left_task) {
            failure.fault = self.locate(token.task, failure.fault);
        }
        let innermost = self.schedule().tasks[token.task].innermost;
        self.end(innermost, Err(failure));
    }

    /// Passes an error from another task, or from an action, to a scope.
    pub(super) fn fail_above(&mut self, scope: ScopeRef, failure: Unwind) {
        match self.schedule().live(scope) {
            Some(_) => self.end(scope.id, Err(Unwind { has_left_task: true, ..failure })),
            None => self.report(failure, None),
        }
    }

    fn branch_ended(&mut self, join: ScopeRef, index: u32, value: Value) {
        let schedule = self.cx.scene.schedule_mut();
        if schedule.live(join).is_some()
            && let ScopeKind::Join(state) = &mut schedule.scopes[join.id].kind
        {
            state.branches[index as usize] = value;
            state.unfinished -= 1;
            if state.is_race {
                self.end(join.id, Ok(value));
            } else if state.unfinished == 0 {
                let values = self.cx.heap.vector(&state.branches);
                self.end(join.id, Ok(values));
            }
        }
    }
}
