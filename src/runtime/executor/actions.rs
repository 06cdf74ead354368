//! Starting, evaluating, applying and ending actions.
//!
//! An action's arguments are compiled as a function. That is called when the action starts and once in each later step,
//! and gives an effect, such as a load. An action may start or end within a step, so its effect is applied for the
//! fraction of the step that it covers.

use crate::lang::fast_paths;
use crate::lang::fault::Result;
use crate::lang::value::FunctionId;
use crate::runtime::prelude::*;
use crate::scene::movers::{Channel, Property};
use crate::scene::{Action, ActionId, ActionStart, Effect, StateOwner, Subject};
use crate::schedule::{Id, Unwind};
use crate::words::Memory;

/// How many of a scope's actions are searched for a duplicate, to warn of a loop that starts one in each pass.
const MAX_DUPLICATE_SEARCH: usize = 32;

impl Executor<'_> {
    /// Starts an action for the task that is running.
    pub(super) fn start_action(
        &mut self,
        task: TaskId,
        subject: Option<Subject>,
        function: FunctionId,
    ) -> Result<()> {
        self.pay()?;
        let (scope, here) = (self.scope_of(task), self.cx.here);
        self.warn_of_duplicate(scope, subject, function);
        let (scene, vm) = (&mut *self.cx.scene, &self.scratch.vm);
        let old = self.ended_actions.map(|id| scene.actions().pool[id].arguments);
        let site = vm.site(self.cx.loaded);
        let start = ActionStart {
            arguments: vm.close_over(self.cx.loaded, self.cx.heap, function, old),
            subject,
            target: here.target,
            is_on_target: subject.is_some_and(|subject| Some(subject.body) == here.target),
            span: site.span(),
            started: here.time,
            is_sampled: here.memory.is_some(),
            is_batched: false,
        };
        let id = scene.start_action(start, scope, &mut self.ended_actions);
        // Inside `each-step` the action lasts one step, so its memory must be the `each-step`'s.
        let shared = here.memory.map(|memory| Memory { salt: site.key(0), ..memory });
        self.read_action(id, shared)?;
        self.schedule().scopes[scope].has_trailing_action = true;
        Ok(())
    }

    fn warn_of_duplicate(&mut self, scope: ScopeId, subject: Option<Subject>, function: FunctionId) {
        let (scene, now) = (&*self.cx.scene, self.cx.here.time);
        let is_same = |action: &Action| {
            action.arguments.function == function && action.subject == subject && action.started < now
        };
        if scene.actions().of(&scene.schedule().scopes[scope]).take(MAX_DUPLICATE_SEARCH).any(is_same) {
            let warning = Fault::new("this action starts again while its last start still runs, so they pile up")
                .hint("an action lasts as long as its scope: write `(until test (force …))`, or put each turn in `(seq …)`");
            let warning = self.locate_running(warning);
            self.cx.report(Severity::Warning, warning);
        }
    }

    /// An action that fails is over, and counts for none of this step.
    #[inline(always)]
    fn read_action(&mut self, id: ActionId, shared: Option<Memory>) -> Result<()> {
        let scene = &mut *self.cx.scene;
        let (clock, action) = (scene.clock(), &mut scene.actions_mut().pool[id]);
        action.stale_at = clock.step + 1;
        let here = CallContext {
            scope: action.scope,
            target: action.target,
            time: action.started.max(clock.start),
            permissions: Permissions::Reading,
            memory: shared.or(Some(Memory {
                owner: StateOwner::Action(id),
                reading: clock.step + 1,
                salt: 0,
            })),
        };
        let arguments = action.arguments;
        self.cx.action = Some(id);
        let form = |this: &Self| Some(this.cx.scene.actions().pool[id].span);
        let outcome = self.read_for(form, here, arguments).and_then(|()| match shared {
            Some(_) => Ok(()),
            None => self.cx.scene.memories_mut().finish_reading(StateOwner::Action(id), clock.step + 1),
        });
        outcome.inspect_err(|_| self.end_action(id, 0))
    }

    /// Advances whatever the action animates to the time `at` and releases it, so that the next form starts from there.
    fn end_action(&mut self, id: ActionId, at: Tick) {
        let scene = &mut *self.cx.scene;
        scene.end_action(id, at);
        let effect = scene.actions().pool[id].effect;
        let (movers, mut context) = self.cx.movers();
        let mut release = |channel| movers.release(&mut context, channel, id, at);
        match effect {
            Effect::RampFlow(flow) => self.cx.scene.flow_states_mut().release(flow, id, at),
            Effect::MoveVariable(variable) => release(Channel::Variable(variable)),
            Effect::MoveBody(body) => {
                Property::ALL.into_iter().for_each(|part| release(Channel::Body(body, part)))
            }
            Effect::Nothing | Effect::Emit | Effect::Walk(_) | Effect::Load(_) | Effect::DriveJoints => {}
        }
    }

    /// Ends the actions of a scope that is about to go. Those that covered part of this step are read first.
    pub(super) fn end_actions(&mut self, scope: ScopeId) -> Result<(), Unwind> {
        let (clock, mut outcome) = (self.schedule().clock, Ok(()));
        while let Some(id) = self.schedule().scopes[scope].last_action.map(Id::cast) {
            let action = &self.cx.scene.actions().pool[id];
            let is_due = action.stale_at <= clock.step && clock.now > clock.start;
            if is_due
                && !action.is_orphan(&*self.cx.world)
                && let Err(fault) = self.read_action(id, None)
                && !matches!(fault.kind, FaultKind::TargetGone)
                && self.lapsed_guard(scope, &fault).is_none()
            {
                outcome = Err(self.action_failure(id, scope, fault));
            }
            self.end_action(id, clock.now);
        }
        outcome
    }

    fn action_failure(&mut self, id: ActionId, scope: ScopeId, fault: Fault) -> Unwind {
        let target = self.cx.scene.actions().pool[id].target;
        Unwind { target, has_left_task: true, ..self.failure(scope, fault) }
    }

    /// Reads every action that has not been read for this step.
    pub(super) fn read_actions(&mut self) {
        let (step, changes) = (self.schedule().clock.step, self.visible_changes());
        // A copy made by `imagine` may resume this stage half-way.
        if self.scratch.progress.items.start == 0 && fast_paths::are_on() {
            let may_have_orphans = std::mem::take(&mut self.cx.scene.actions_mut().may_have_orphans)
                || !self.cx.scene.removed().is_empty();
            if self.read_actions_ahead(may_have_orphans) && !may_have_orphans {
                return;
            }
        }
        while let Some(index) = self.scratch.progress.items.next() {
            let Some(id) = self.cx.scene.actions().order[index] else { continue };
            let action = &self.cx.scene.actions().pool[id];
            let Some(scope) = action.scope else { continue };
            let outcome = match action.is_orphan(&*self.cx.world) {
                true => Err(None),
                false if action.stale_at > step => continue,
                false => self.read_action(id, None).map_err(Some),
            };
            if outcome.is_err() || self.visible_changes() != changes {
                self.unread_actions();
            }
            if let Err(fault) = outcome {
                self.scratch.progress.has_woken = true;
                let fault = fault.filter(|fault| !matches!(fault.kind, FaultKind::TargetGone));
                self.abort_action(id, scope, fault);
            }
        }
    }

    /// A count of the side effects that other code could notice.
    fn visible_changes(&self) -> u64 {
        self.cx.heap.changes.wrapping_sub(self.cx.scene.outbox().harmless_changes)
    }

    /// Ends an action early: with an error, or silently if its body or target has been removed.
    #[cold]
    pub(super) fn abort_action(&mut self, id: ActionId, scope: ScopeId, fault: Option<Fault>) {
        self.end_action(id, 0);
        match fault {
            Some(fault) if self.end_by_guard(scope, &fault) => {}
            Some(fault) => {
                let failure = self.action_failure(id, scope, fault);
                self.end(scope, Err(failure));
            }
            None => self.release(scope),
        }
        self.drain();
    }

    /// Applies the actions' loads, and advances what they animate to the end of the step.
    pub(super) fn apply_actions(&mut self) {
        self.cx.scene.apply_actions(&mut self.cx.world);
        if !self.cx.scene.movers().is_empty() {
            let (movers, mut context) = self.cx.movers();
            movers.finish_step(&mut context);
        }
    }
}
