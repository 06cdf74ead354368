//! Serving the requests with which tasks leave the VM. A method gives `Some` value if the task can continue at once.

use crate::lang::fault::Result;
use crate::lang::value::Value;
use crate::lang::vm::Site;
use crate::runtime::prelude::*;
use crate::schedule::{Pass, ScopeRef};
use crate::words::Request;

impl Executor<'_> {
    pub(super) fn serve(&mut self, task: TaskId) -> Result<Option<Value>> {
        let Some(request) = self.cx.request.take() else { return Ok(Some(Value::Nil)) };
        self.pay().map_err(|fault| self.locate(task, fault))?;
        let next = match request {
            Request::Continue(value) => {
                self.cut_removed(Some((task, value)));
                None
            }
            Request::Skip(value) => {
                self.note_waiting_form(task);
                Some(value)
            }
            Request::Wait(kind, timer) => self.wait(task, kind, timer),
            Request::Enter(kind, timer) => self.enter_timed(task, kind, timer)?,
            Request::Bind(body) => {
                self.keep_name(body);
                self.bind(task, body)
            }
            Request::Start(..) => unreachable!("an action starts before its task is parked"),
            Request::Stand(standing) => self.stand(task, standing),
            Request::Defer(code) => {
                self.attach(task, ScopeKind::Defer(code));
                Some(Value::Nil)
            }
            Request::Spawn(code, name) => {
                self.spawn(task, code, name, None)?;
                None
            }
            Request::SpawnOn(body, code) => {
                self.keep_name(body);
                self.spawn(task, code, None, Some(body))?;
                None
            }
            Request::Stop(program) => {
                self.resume_later(task, Value::Nil);
                self.cut_program(program);
                None
            }
            Request::Imagine(forms) => {
                let form = |this: &Self| {
                    Some(this.cx.scene.schedule().tasks[task].fiber.site(this.cx.loaded).span())
                };
                let value = self.in_form(form, |this| this.imagine(task, forms));
                Some(value.map_err(|fault| self.locate(task, fault))?)
            }
            Request::Halt => {
                self.resume_later(task, Value::Nil);
                self.cx.scene.set_halted(true);
                self.cut_programs(|_| true);
                None
            }
        };
        Ok(next)
    }

    /// Gives a fault the place at which a suspended task waits.
    pub(super) fn locate(&mut self, task: TaskId, fault: Fault) -> Fault {
        self.locate_at(self.cx.scene.schedule().tasks[task].fiber.site(self.cx.loaded), fault)
    }

    /// The same for the task that is in the VM.
    pub(super) fn locate_running(&self, fault: Fault) -> Fault {
        self.locate_at(self.scratch.vm.site(self.cx.loaded), fault)
    }

    #[cold]
    fn locate_at(&self, site: Site, fault: Fault) -> Fault {
        let mut fault = site.locate(fault, self.cx.heap);
        if self.cx.heap.meter.fuel() < 0 {
            fault.span = self.scratch.vm.runaway().or(fault.span);
        }
        fault
    }

    /// The task goes on when the jobs pushed after this are done, unless they end it.
    pub(super) fn resume_later(&mut self, task: TaskId, value: Value) {
        let token = self.schedule().issue_token(task);
        self.push(Job::Resume(token, value));
    }

    /// The scope to which the task's actions belong.
    pub(super) fn scope_of(&mut self, task: TaskId) -> ScopeId {
        let schedule = self.schedule();
        schedule.nearest_scope(schedule.tasks[task].innermost)
    }

    fn note_waiting_form(&mut self, task: TaskId) {
        let scope = self.scope_of(task);
        self.schedule().scopes[scope].has_trailing_action = false;
    }

    /// Moves a task into a new scope.
    fn open(&mut self, task: TaskId, kind: ScopeKind) -> ScopeId {
        if !kind.is_transparent() {
            self.note_waiting_form(task);
            self.schedule().tasks[task].has_waited = true;
        }
        let schedule = self.schedule();
        let outer = schedule.tasks[task].innermost;
        let id = schedule.open(outer, kind, schedule.scopes[outer].target);
        (schedule.scopes[id].task, schedule.scopes[id].resume_point) =
            (Some(task), schedule.tasks[task].fiber.resume_point());
        schedule.tasks[task].innermost = id;
        id
    }

    /// Adds a child scope that the task does not enter.
    fn attach(&mut self, task: TaskId, kind: ScopeKind) -> ScopeId {
        let (parent, target) = (self.scope_of(task), self.cx.here.target);
        self.schedule().open(parent, kind, target)
    }

    fn wait(&mut self, task: TaskId, kind: ScopeKind, timer: Option<Tick>) -> Option<Value> {
        let is_join = matches!(kind, ScopeKind::Join(_));
        let id = self.open(task, kind);
        if let Some(at) = timer {
            self.schedule().set_timer(id, at);
        }
        if is_join {
            let join = self.schedule().reference(id);
            self.push(Job::Branch(join, 0));
        }
        None
    }

    pub(super) fn enter(&mut self, task: TaskId, kind: ScopeKind) -> Option<Value> {
        self.open(task, kind);
        self.schedule().tasks[task].fiber.step_inside();
        Some(Value::Nil)
    }

    fn enter_timed(&mut self, task: TaskId, kind: ScopeKind, timer: Option<Tick>) -> Result<Option<Value>> {
        let next = self.enter(task, kind);
        let id = self.schedule().tasks[task].innermost;
        if let ScopeKind::Until(test) = self.schedule().scopes[id].kind {
            let has_held =
                self.read_in(id, test).map(Value::is_true).map_err(|fault| self.locate(task, fault))?;
            if has_held || timer == Some(self.schedule().clock.now) {
                self.end(id, Ok(has_held.into()));
                return Ok(None);
            }
        }
        if let Some(at) = timer {
            self.schedule().set_timer(id, at);
        }
        Ok(next)
    }

    fn bind(&mut self, task: TaskId, body: BodyId) -> Option<Value> {
        let next = self.enter(task, ScopeKind::Bind);
        let schedule = self.schedule();
        let id = schedule.tasks[task].innermost;
        schedule.scopes[id].target = Some(body);
        schedule.bind(id);
        next
    }

    fn stand(&mut self, task: TaskId, standing: Box<StandingForm>) -> Option<Value> {
        let id = self.attach(task, ScopeKind::StandingForm(standing));
        let parent = self.scope_of(task);
        self.schedule().scopes[parent].has_trailing_action = true;
        let reference = self.schedule().reference(id);
        self.bind_standing(task, reference);
        self.resume_later(task, Value::Nil);
        // An error on entry arises in the task, where a `try` around the form can catch it.
        if let Err(fault) = self.begin_standing(id) {
            let innermost = self.schedule().tasks[task].innermost;
            self.schedule().remove(id);
            self.cx.scene.memories_mut().forget(crate::scene::StateOwner::Scope(id));
            let fault = self.locate(task, fault);
            self.fail(innermost, fault);
        }
        None
    }

    pub(super) fn start_branch(&mut self, join: ScopeRef, index: u32) {
        let Some((ScopeKind::Join(state), target)) =
            self.schedule().live(join).map(|scope| (&scope.kind, scope.target))
        else {
            return;
        };
        let Some(Value::Function(code)) = state.branches.get(index as usize).copied() else { return };
        self.push(Job::Branch(join, index + 1));
        let scope = self.schedule().open(join.id, ScopeKind::Branch(index), target);
        self.start_task(scope, Permissions::Anything, code, &[]);
    }

    pub(super) fn start_pass(&mut self, parent: ScopeRef, event: Option<Value>) {
        let Some(scope) = self.cx.scene.schedule().live(parent) else { return };
        let Some(standing) = scope.kind.standing() else { return };
        let (pass, permissions) = match standing {
            &StandingForm::EachStep(forms) => (Pass::OneStep(forms), Permissions::OneStep(parent.id)),
            StandingForm::Whenever { .. } | StandingForm::OverAngle { .. } => {
                (Pass::Lasts, Permissions::Anything)
            }
            _ => (Pass::Ends, Permissions::Anything),
        };
        let (code, target) = (standing.code(), scope.target);
        let scope = self.schedule().open(parent.id, ScopeKind::Pass(pass), target);
        self.start_task(scope, permissions, code, event.as_slice());
    }
}
