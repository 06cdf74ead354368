//! Starting and stopping programs.

use crate::lang::fault::Result;
use crate::lang::value::{Handle, Ref, Value};
use crate::runtime::prelude::*;
use crate::scene::FaultReport;
use crate::schedule::OnExit;
use crate::schedule::{Cleanup, Closing, Launch, Program, ProgramRole, Unwind};

impl Executor<'_> {
    /// Starts the programs that are waiting to, in order. With `stop_at_error`, an error drops the rest.
    pub fn launch_waiting(&mut self, stop_at_error: bool) {
        let errors = self.cx.scene.outbox().error_count;
        while let Some(launch) = self.schedule().launches.pop_front() {
            let owner = self.schedule().program(launch.program).map(|program| program.owner);
            if stop_at_error && self.cx.scene.outbox().error_count > errors {
                owner.inspect(|owner| self.cx.scene.form_effects_mut().note_failure(*owner));
                self.program_ended(launch.program, Ok(Value::Nil));
            } else {
                self.cx.scene.form_effects_mut().starting = owner;
                self.push(Job::Launch(Box::new(launch)));
                self.drain();
                self.cx.scene.form_effects_mut().starting = None;
                self.claim_saved_values();
            }
        }
        self.schedule().launches.shrink_to(16);
        self.claim_saved_data();
    }

    fn claim_saved_data(&mut self) {
        for (body, saved) in std::mem::take(&mut self.cx.scene.variables_mut().unclaimed_data) {
            let entries = self.cx.heap.entries(saved).into_iter().flatten();
            let items: Vec<Value> = entries.flat_map(<[Value; 2]>::from).collect();
            if self.cx.world.contains(body) {
                let merged = self.cx.heap.assoc_all(self.cx.data_of(body).unwrap_or_default(), &items);
                self.cx.replace_data(body, merged.unwrap_or(saved));
            }
        }
    }

    fn claim_saved_values(&mut self) {
        let variables = self.cx.scene.variables_mut();
        if variables.unclaimed.is_empty() {
            return;
        }
        for (id, global) in self.cx.loaded.user_globals() {
            if let (Some(value), Some(source)) = (&mut variables.globals[id.0 as usize], &global.source) {
                *value = variables.unclaimed.remove(&(source.clone(), global.name.clone())).unwrap_or(*value);
            }
        }
    }

    pub(super) fn launch(&mut self, Launch { program, code, args, target }: Launch) {
        let body = target.as_ref().and_then(|name| self.cx.world.find(name));
        if let (Some(name), None) = (&target, body) {
            let failure = Unwind { fault: self.cx.unknown_body(name), target: None, has_left_task: false };
            return self.program_ended(program, Err(failure));
        }
        self.start_program(program, code, &args, body, true);
    }

    pub(super) fn start_program(
        &mut self,
        program: ProgramRef,
        code: Closure,
        args: &[Value],
        target: Option<BodyId>,
        is_bound: bool,
    ) {
        let schedule = self.cx.scene.schedule_mut();
        let Some(name) = schedule.program(program).map(Program::name) else { return };
        let key = name.map(|name| (self.cx.heap.str(name).to_owned(), target));
        // The cleanup of a program with the same name may start yet another, so this is retried afterwards.
        if let Some(same_name) = key.as_ref().and_then(|key| schedule.named.get(key)) {
            let same_name = schedule.program_reference(*same_name);
            self.push(Job::Spawn { program, code, target, is_bound });
            return self.cut_program(same_name);
        }
        let root = schedule.add_root(ScopeKind::Program, program.id, target);
        schedule.programs[program.id].root = Some(root);
        if let Some(key) = key {
            schedule.named.insert(key, program.id);
        }
        if is_bound {
            schedule.bind(root);
        }
        self.start_task(root, Permissions::Anything, code, args);
    }

    /// A program `on` a body ends with it. Any other inherits the target.
    pub(super) fn spawn(
        &mut self,
        task: TaskId,
        code: Closure,
        name: Option<Ref>,
        on: Option<BodyId>,
    ) -> Result<()> {
        self.check_room_for(name).map_err(|fault| self.locate(task, fault))?;
        let (owner, stream, target) = (self.cx.owner(), self.cx.stream().child(), on.or(self.cx.here.target));
        let schedule = self.cx.scene.schedule_mut();
        let span = schedule.tasks[task].fiber.site(self.cx.loaded).span();
        let program = schedule.add_program(ProgramRole::Spawned(name), owner, span, stream);

        let name = name.unwrap_or_else(|| self.cx.heap.new_string(&format!("program-{}", program.serial)));
        let handle = Handle { kind: HandleKind::Program, id: program.to_bits(), name };
        self.resume_later(task, Value::Handle(handle));
        self.push(Job::Spawn { program, code, target, is_bound: on.is_some() });
        Ok(())
    }

    /// Checks the limit on tasks in the spawning task. If only the new program failed, a loop would go on spawning.
    fn check_room_for(&self, name: Option<Ref>) -> Result<()> {
        let (schedule, limits) = (self.cx.scene.schedule(), self.cx.heap.meter.limits);
        let has_namesake =
            |name| schedule.named.contains_key(&(self.cx.heap.str(name).to_owned(), self.cx.here.target));
        match schedule.task_count() < limits.tasks || name.is_some_and(has_namesake) {
            true => Ok(()),
            false => Err(limits.passed(Limit::Tasks)),
        }
    }

    pub(super) fn cut_program(&mut self, program: ProgramRef) {
        let schedule = self.schedule();
        match schedule.program(program).map(|program| program.root) {
            Some(Some(root)) => schedule.agenda.push(Job::Cancel(schedule.reference(root))),
            // It has not started, or its cleanup is running. The pending job will find that it has gone.
            Some(None) => self.program_ended(program, Ok(Value::Nil)),
            None => {}
        }
    }

    /// Later programs are cut before earlier ones.
    pub(super) fn cut_programs(&mut self, is_chosen: impl Fn(&Program) -> bool) {
        for program in self.schedule().programs_in_order() {
            if self.schedule().program(program).is_some_and(&is_chosen) {
                self.cut_program(program);
            }
        }
    }

    pub fn stop(&mut self, program: ProgramRef) {
        self.cut_program(program);
        self.drain();
    }

    /// Stops the programs of some owners, and runs their top-level `defer`s.
    pub fn stop_owned(&mut self, is_chosen: impl Fn(Owner) -> bool) {
        let deferred = self.cx.scene.deferred_mut();
        let cleanups: Vec<Cleanup> =
            deferred.extract_if(.., |(owner, _)| is_chosen(*owner)).map(|(_, cleanup)| cleanup).collect();
        // Each is a job of its own, so that one that fails hides no other's error.
        for cleanup in cleanups {
            let closing = Closing { cleanups: vec![cleanup], outcome: Ok(Value::Nil), then: OnExit::Nobody };
            self.push(Job::Close(closing));
        }
        self.cut_programs(|program| is_chosen(program.owner));
        self.drain();
    }

    /// Cuts what was bound to the bodies that the runtime itself has removed.
    pub fn notice_removals(&mut self) {
        self.cut_removed(None);
        self.drain();
        self.end_orphans();
    }

    pub(super) fn hand_defers_to_source(&mut self, root: ScopeId) {
        let scene = &mut *self.cx.scene;
        let owner = scene.schedule().programs[scene.schedule().scopes[root].program].owner;
        let children: Vec<ScopeId> = scene.schedule().children(root).collect();
        for child in children.into_iter().rev() {
            if let ScopeKind::Defer(code) = scene.schedule().scopes[child].kind {
                let scope = scene.schedule_mut().remove(child);
                scene.deferred_mut().push((owner, Cleanup { code, program: None, target: scope.target }));
            }
        }
    }

    /// A program whose root is about to go can no longer be found, though its cleanup has yet to run.
    pub(super) fn retire_program(&mut self, root: ScopeId) -> ProgramRef {
        let schedule = self.cx.scene.schedule_mut();
        let (id, target) = (schedule.scopes[root].program, schedule.scopes[root].target);
        schedule.programs[id].root = None;
        if let Some(name) = schedule.programs[id].name() {
            schedule.named.remove(&(self.cx.heap.str(name).to_owned(), target));
        }
        schedule.program_reference(id)
    }

    pub(super) fn program_ended(&mut self, program: ProgramRef, outcome: Result<Value, Unwind>) {
        let value = match outcome {
            Err(failure) if !matches!(failure.fault.kind, FaultKind::TargetGone) => {
                let owner = self.schedule().program(program).map(|program| program.owner);
                owner.inspect(|owner| self.cx.scene.form_effects_mut().note_failure(*owner));
                self.report(failure, Some(program));
                None
            }
            outcome => Some(outcome.unwrap_or_default()),
        };
        let scene = &mut *self.cx.scene;
        if scene.schedule().program(program).is_some()
            && matches!(
                scene.schedule_mut().programs.remove(program.id).role,
                ProgramRole::Asked | ProgramRole::Test
            )
        {
            scene.outbox_mut().finished.push((program, value));
        }
    }

    /// Tells the host of an error that nothing caught.
    pub(super) fn report(&mut self, Unwind { mut fault, target, .. }: Unwind, program: Option<ProgramRef>) {
        if matches!(fault.kind, FaultKind::TargetGone) {
            return;
        }
        // Code of the standard library may fail with none of the user's under it.
        if !fault.span.is_some_and(|span| self.cx.loaded.is_users(span)) {
            let started_at = program
                .and_then(|program| self.cx.scene.schedule().program(program))
                .map(|program| program.span);
            fault.span = fault.calls.first().map(|call| call.span).or(started_at).or(fault.span);
        }
        let target = target.and_then(|body| self.cx.name_of(body)).map(str::to_owned);
        let time = self.schedule().clock.now;
        let report = FaultReport { severity: Severity::Error, fault, time, target, program };
        self.cx.scene.outbox_mut().add(report);
    }
}
