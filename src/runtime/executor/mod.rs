//! The executor, which runs a scene's tasks and steps.
//!
//! A task is a coroutine. The executor resumes it in the VM until it makes a request, such as to wait or to start an
//! action, and serves that by changing the tree of scopes. Whatever follows from it is pushed on the agenda as a job,
//! so Rust's stack stays flat however deeply scripts nest. `step` has the order of a step.

mod actions;
mod actuators;
mod batches;
mod bindings;
mod closing;
mod events;
mod flows;
mod imagine;
mod profile;
mod programs;
mod removals;
mod requests;
mod step;
mod watchers;

use self::imagine::ImaginedRun;
use self::step::StepProgress;
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::limits::Limit;
use crate::lang::source::Span;
use crate::lang::value::{Closure, Value};
use crate::lang::vm::{Exit, Vm};
use crate::physics::StepReport;
use crate::scene::{ActionId, StateOwner};
use crate::schedule::{Job, Permissions, Schedule, ScopeId, ScopeKind, TaskId, Unwind};
use crate::words::{CallContext, Cx, Memory, Request};

/// What starting a task, or serving a request, costs in instructions.
const SCHEDULING: usize = 40;

/// Up to this many programs may run out of fuel in one step, and each still leaves the others a full allowance.
const FEW_OVERRUNS: u32 = 16;

/// After this many overruns in one step no more fuel is given, so that even a fork bomb ends.
const MAX_OVERRUNS: u32 = 2000;

/// What an executor reuses from step to step. None of it is part of the scene's state.
#[derive(Clone, Debug, Default)]
pub struct ExecutorScratch {
    pub vm: Vm,
    batches: batches::BatchScratch,
    report: StepReport,
    progress: StepProgress,
    closing: Vec<ScopeId>,
    unvisited: Vec<ScopeId>,
}

pub struct Executor<'a> {
    pub cx: Cx<'a>,
    scratch: &'a mut ExecutorScratch,
    overruns: u32,
    has_passed_a_limit: bool,
    /// Whether some actions may have lost their bodies.
    has_orphans: bool,
    /// The actions of an `each-step`'s last pass, whose room those of the running pass take.
    ended_actions: Option<ActionId>,
    /// Set if the scene is a copy, made by `imagine`.
    imagining: Option<Box<ImaginedRun>>,
}

impl<'a> Executor<'a> {
    /// Each executor has one step's worth of fuel.
    pub fn new(cx: Cx<'a>, scratch: &'a mut ExecutorScratch) -> Self {
        cx.heap.meter.refill();
        let mut executor = Self::with_fuel_left(cx, scratch);
        executor.switch_account(|_| Some(profile::SCHEDULER));
        executor
    }

    fn with_fuel_left(mut cx: Cx<'a>, scratch: &'a mut ExecutorScratch) -> Self {
        cx.turn_began = cx.heap.meter.fuel();
        scratch.vm.reset_fuel(cx.turn_began);
        Self {
            cx,
            scratch,
            overruns: 0,
            has_passed_a_limit: false,
            has_orphans: false,
            ended_actions: None,
            imagining: None,
        }
    }

    /// Collects garbage, once the executor has done its work.
    pub fn tidy(mut self) {
        self.switch_account(|_| Some(profile::COLLECTOR));
        let Cx { heap, scene, loaded, .. } = &mut self.cx;
        self.scratch.vm.shrink();
        if self.has_passed_a_limit {
            scene.collect_all(heap, loaded, &self.scratch.vm);
        } else if heap.wants_collection() || heap.is_collecting() {
            // A scene that is over its limit fails when it next asks for something, and that has a place.
            let _ = scene.tidy(heap, loaded, &self.scratch.vm);
        }
        self.switch_account(|_| None);
    }

    #[inline(always)]
    fn schedule(&mut self) -> &mut Schedule {
        self.cx.scene.schedule_mut()
    }

    fn push(&mut self, job: Job) {
        self.schedule().agenda.push(job);
    }

    /// Does all that is to be done at this instant.
    #[inline]
    fn drain(&mut self) {
        if !self.schedule().agenda.is_empty() {
            self.do_jobs();
        }
    }

    fn do_jobs(&mut self) {
        if self.has_imagined() {
            return self.schedule().agenda.clear();
        }
        self.cx.turn_began = self.cx.heap.meter.fuel();
        while let Some(job) = self.schedule().agenda.pop() {
            match job {
                Job::Resume(token, value) if self.schedule().is_valid(token) => {
                    self.resume(token.task, value)
                }
                Job::Cancel(scope) if self.schedule().live(scope).is_some() => {
                    self.end(scope.id, Ok(Value::Nil))
                }
                Job::Resume(..) | Job::Cancel(_) => {}
                Job::Close(closing) => self.continue_closing(closing),
                Job::Launch(launch) => self.launch(*launch),
                Job::Spawn { program, code, target, is_bound } => {
                    self.start_program(program, code, &[], target, is_bound)
                }
                Job::Branch(join, index) => self.start_branch(join, index),
                Job::Pass(standing, event) => self.start_pass(standing, event),
                Job::Cross(standing, cell) => self.cross(standing, cell),
            }
        }
    }

    /// Begins a task in a new scope, and runs it until it waits.
    fn start_task(&mut self, scope: ScopeId, permissions: Permissions, code: Closure, args: &[Value]) {
        let task = self.schedule().begin_task(scope, permissions);
        let (limits, loaded) = (self.cx.heap.meter.limits, self.cx.loaded);
        let entered = match self.schedule().task_count() > limits.tasks {
            true => Err(limits.passed(Limit::Tasks)),
            false => self.pay().and_then(|()| self.scratch.vm.enter(loaded, self.cx.heap, code, args)),
        };
        match entered {
            Ok(_) => self.run(task),
            Err(mut fault) => {
                fault.span.get_or_insert(loaded.code[code.function].span);
                self.fail(scope, fault);
            }
        }
    }

    fn resume(&mut self, task: TaskId, value: Value) {
        self.load(task, value);
        self.run(task);
    }

    fn load(&mut self, task: TaskId, value: Value) {
        let schedule = self.cx.scene.schedule_mut();
        let fiber = &mut schedule.tasks[task].fiber;
        schedule.fiber_bytes -= fiber.bytes();
        self.scratch.vm.resume(fiber, value);
    }

    /// Runs the task that is in the VM.
    fn run(&mut self, task: TaskId) {
        loop {
            let exit = self
                .in_form(|this| this.scratch.vm.site(this.cx.loaded).turn_span(), |this| this.run_on(task));
            self.ended_actions = None;
            let (schedule, vm) = (self.cx.scene.schedule_mut(), &mut self.scratch.vm);
            let value = if exit.is_ok() { *vm.result() } else { Value::Nil };
            let innermost = schedule.tasks[task].innermost;
            let (scope, fiber) = (&schedule.scopes[innermost], &mut schedule.tasks[task].fiber);
            match exit {
                Err(_) if scope.kind.is_inline() => {
                    vm.unwind(scope.resume_point);
                    vm.park(fiber);
                }
                Err(_) | Ok(Exit::Returned) => vm.abandon(),
                Ok(_) => vm.park(fiber),
            }
            schedule.fiber_bytes += fiber.bytes();
            let next = match exit {
                Ok(Exit::Returned | Exit::ScopeEnded) => Ok(self.forms_done(task, value)),
                Ok(Exit::Catch) => Ok(self.enter(task, ScopeKind::Catch)),
                Ok(Exit::Finally) if let Value::Function(cleanup) = value => {
                    Ok(self.enter(task, ScopeKind::Finally(cleanup)))
                }
                Ok(Exit::Suspended | Exit::Finally) => self.serve(task),
                Err(fault) => Err(fault),
            };
            match next {
                Ok(Some(value)) => self.load(task, value),
                Ok(None) => return,
                Err(fault) => {
                    let innermost = self.schedule().tasks[task].innermost;
                    return self.fail(innermost, fault);
                }
            }
        }
    }

    /// Runs the task until it makes a request that may run another task. Starting an action is served in place.
    fn run_on(&mut self, task: TaskId) -> Result<Exit> {
        let here = self.here_in(task);
        loop {
            self.cx.here = here;
            let exit = self.scratch.vm.run(self.cx.loaded, &mut self.cx, 0)?;
            let Some(Request::Start(subject, function)) = self.cx.request else { return Ok(exit) };
            self.cx.request = None;
            let awaited = self.scratch.vm.awaited();
            self.start_action(task, subject, function)
                .map_err(|fault| self.locate_running(fault.guardable()))?;
            self.scratch.vm.supply(awaited, Value::Nil);
        }
    }

    fn here_in(&self, task: TaskId) -> CallContext {
        let schedule = self.cx.scene.schedule();
        let (scope, permissions) = (schedule.tasks[task].innermost, schedule.tasks[task].permissions);
        let memory = match permissions {
            Permissions::OneStep(each_step) => Some(Memory {
                owner: StateOwner::Scope(each_step),
                reading: schedule.clock.step + 1,
                salt: 0,
            }),
            _ => None,
        };
        CallContext {
            scope: Some(scope),
            target: schedule.scopes[scope].target,
            time: schedule.clock.now,
            permissions,
            memory,
        }
    }

    /// Evaluates code that may only read.
    #[inline(always)]
    fn read(&mut self, here: CallContext, code: Closure) -> Result<&Value> {
        self.read_for(|this| Some(this.cx.loaded.code[code.function].span), here, code)?;
        if let Some(Memory { owner, reading, .. }) = here.memory {
            self.cx.scene.memories_mut().finish_reading(owner, reading)?;
        }
        Ok(self.scratch.vm.result())
    }

    /// The same for what may be only a part of a reading, with the form that the profiler is to name.
    #[inline(always)]
    fn read_for(
        &mut self,
        form: impl FnOnce(&Self) -> Option<Span>,
        here: CallContext,
        code: Closure,
    ) -> Result<()> {
        self.cx.here = here;
        self.in_form(form, |this| this.scratch.vm.evaluate(this.cx.loaded, &mut this.cx, code, &[]).map(drop))
    }

    /// Evaluates the test or the expression of a scope, which keeps its memory.
    #[inline(always)]
    fn read_in(&mut self, scope: ScopeId, code: Closure) -> Result<&Value> {
        let schedule = self.schedule();
        let memory = Some(Memory { owner: StateOwner::Scope(scope), reading: schedule.serial(), salt: 0 });
        let (target, time) = (schedule.scopes[scope].target, schedule.clock.now);
        let here =
            CallContext { scope: Some(scope), target, time, permissions: Permissions::Reading, memory };
        self.read(here, code)
    }

    fn pay(&mut self) -> Result<()> {
        self.cx.heap.meter.charge(SCHEDULING)
    }

    /// Ends a scope with an error that arose in it.
    fn fail(&mut self, scope: ScopeId, fault: Fault) {
        if matches!(fault.kind, FaultKind::Guardable) && self.end_by_guard(scope, &fault) {
            return;
        }
        let failure = self.failure(scope, fault);
        self.end(scope, Err(failure));
    }

    #[cold]
    fn failure(&mut self, scope: ScopeId, fault: Fault) -> Unwind {
        self.has_passed_a_limit |= matches!(fault.kind, FaultKind::Limit);
        self.refuel_after_overrun();
        Unwind { fault, target: self.schedule().scopes[scope].target, has_left_task: false }
    }

    /// Gives more fuel after a program has run out, since its cleanup and the other programs must still run. Each
    /// further overrun gets less.
    fn refuel_after_overrun(&mut self) {
        let meter = &self.cx.heap.meter;
        if meter.fuel() < 0 && self.overruns < MAX_OVERRUNS {
            self.overruns += 1;
            let limit = meter.limits.instructions;
            // All the allowances of a step together stay in proportion to the limit.
            let least = if self.overruns <= FEW_OVERRUNS { limit } else { limit / u64::from(MAX_OVERRUNS) };
            let share = limit.checked_shr(3 * self.overruns).unwrap_or(0).max(least.min(100_000));
            meter.set_fuel(share as i64);
            self.scratch.vm.reset_fuel(meter.fuel());
        }
        self.cx.turn_began = meter.fuel();
    }
}
