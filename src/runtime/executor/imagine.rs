//! `imagine`: a second executor takes over a copy of the scene at the instant of the call.
//!
//! The forms run as a task under the caller's innermost scope, so they have its target, its random stream
//! and its place in the order of turns. The scopes above them are *spared*: nothing ends those.

use crate::actuators::Definition;
use crate::actuators::run::{Addition, Host, KindCall, Kinematics, TargetLoad};
use crate::lang::fault::Result;
use crate::lang::value::Value;
use crate::physics::ActiveWorld;
use crate::runtime::prelude::*;
use crate::schedule::{Pass, Unwind};

/// Seconds of imagined time.
const MAX_SECONDS: f64 = 60.0;

/// What stepping or copying a world costs in instructions, and what each body or vertex adds.
const WORLD_WORK: usize = 2000;
const BODY_WORK: usize = 200;
const BYTES_COPIED_PER_INSTRUCTION: usize = 32;

const NESTED: &str = "`imagine` cannot run inside another `imagine`";

/// The extra state of an executor that runs a copy.
pub struct ImaginedRun {
    /// The scope in which the forms' task began.
    forms: ScopeId,
    /// The scopes above it, sorted.
    spared: Vec<ScopeId>,
    outcome: Option<Result<Value>>,
}

impl Executor<'_> {
    pub(super) fn imagine(&mut self, task: TaskId, forms: Closure) -> Result<Value> {
        if self.imagining.is_some() {
            return Err(Fault::new(NESTED).hint("the forms are in a copy already: run them as they are"));
        }
        if !self.cx.world.is_own() || !self.cx.host.names(Addition::Target).is_empty() {
            return Err(Fault::new("`imagine` cannot copy bodies that the host moves")
                .hint("it needs a scene with no `HostWorld` and no `ForceTarget`"));
        }
        let bytes = self.cx.heap.bytes() + self.cx.scene.bytes();
        self.cx.heap.meter.charge(self.world_work() + bytes / BYTES_COPIED_PER_INSTRUCTION)?;

        // A handle that comes back must hold the real scene's name, by which a removed body's tags are found.
        self.cx.body_handles(self.cx.world.bodies());
        let (mut heap, mut scene, mut world) =
            (self.cx.heap.clone(), self.cx.scene.clone(), self.cx.world.own.clone());
        let (host, mut scratch) = (ReadOnlyHost(self.cx.host), self.scratch.clone());
        scene.outbox_mut().faults.clear();
        let active = ActiveWorld::new(&mut world, None);
        let cx = Cx::new(&mut heap, active, &host, &mut scene, self.cx.loaded, self.cx.files);
        let mut copy = Executor::with_fuel_left(cx, &mut scratch);
        copy.has_orphans = self.has_orphans;
        let outcome = copy.run_imagined(task, forms);
        let fuel = if copy.overruns > 0 { -1 } else { heap.meter.fuel() };
        self.cx.heap.meter.set_fuel(fuel);
        self.scratch.vm.reset_fuel(fuel);

        if let Some(nested) = scene.outbox().faults.iter().find(|found| found.fault.message == NESTED) {
            self.warn_of_nesting(task, &nested.fault);
        }
        match outcome {
            Ok(value) => self.adopt_result(&heap, value),
            Err(mut fault) => {
                if let FaultKind::Thrown(value) = &mut fault.kind {
                    *value = self.adopt_result(&heap, *value)?;
                }
                Err(fault)
            }
        }
    }

    fn run_imagined(&mut self, caller: TaskId, code: Closure) -> Result<Value> {
        let schedule = self.cx.scene.schedule_mut();
        let (began, parent) = (schedule.clock.now, schedule.tasks[caller].innermost);
        let mut spared: Vec<ScopeId> = schedule.ancestors(parent).map(|(id, _)| id).collect();
        spared.sort_unstable();
        let forms = schedule.open(parent, ScopeKind::Pass(Pass::Ends), schedule.scopes[parent].target);
        self.imagining = Some(Box::new(ImaginedRun { forms, spared, outcome: None }));
        let was_halted = self.cx.scene.is_halted();

        self.start_task(forms, Permissions::Anything, code, &[]);
        self.drain();
        self.finish_step();
        self.launch_waiting(false);
        loop {
            let (meter, now) = (&self.cx.heap.meter, self.cx.scene.clock().now);
            match self.imagining.as_mut().and_then(|imagining| imagining.outcome.take()) {
                Some(Err(fault)) if matches!(fault.kind, FaultKind::Limit) => return Err(fault),
                // A limit has stopped some program, so the copy no longer shows what would happen.
                _ if self.overruns > 0 => return Err(meter.limits.passed(Limit::Instructions)),
                _ if let Err(fault) = meter.poll_interrupt() => return Err(fault),
                // As in `bind`. The real target is still there, so the caller must go on.
                Some(Err(fault)) if matches!(fault.kind, FaultKind::TargetGone) => return Ok(Value::Nil),
                Some(outcome) => return outcome,
                None if self.cx.scene.is_halted() => return Err(halted(was_halted)),
                None if seconds(now - began) > MAX_SECONDS => return Err(too_long()),
                None => self.step_imagined()?,
            }
        }
    }

    /// Takes one step of the copy, with no new fuel and no report.
    fn step_imagined(&mut self) -> Result<()> {
        self.cx.heap.meter.charge(self.world_work())?;
        let Cx { heap, scene, loaded, .. } = &mut self.cx;
        scene.outbox_mut().output.clear();
        scene.outbox_mut().emitted.clear();
        scene.tidy(heap, loaded, &self.scratch.vm)?;
        self.has_orphans = false;
        self.step();
        Ok(())
    }

    fn world_work(&self) -> usize {
        WORLD_WORK + BODY_WORK * (self.cx.world.body_count() + self.cx.world.own.vertex_count())
    }

    /// Whether this is a copy whose forms have ended, so that nothing more need run.
    #[inline]
    pub(super) fn has_imagined(&self) -> bool {
        self.imagining.as_ref().is_some_and(|imagining| imagining.outcome.is_some())
    }

    #[inline]
    pub(super) fn is_imagined_forms(&self, id: ScopeId) -> bool {
        self.imagining.as_ref().is_some_and(|imagining| imagining.forms == id)
    }

    #[inline]
    pub(super) fn is_spared(&self, id: ScopeId) -> bool {
        self.imagining.as_ref().is_some_and(|imagining| imagining.spared.binary_search(&id).is_ok())
    }

    /// Takes the place of `end` for the forms' own scope.
    #[cold]
    pub(super) fn conclude(&mut self, outcome: Result<Value, Unwind>) {
        let outcome = outcome.map_err(|failure| failure.fault);
        self.cx.scene.variables_mut().kept.push(outcome.as_ref().map_or_else(Fault::thrown, |value| *value));
        self.schedule().agenda.clear();
        if let Some(imagining) = &mut self.imagining {
            imagining.outcome.get_or_insert(outcome);
        }
    }

    /// Takes the place of `end` for a scope above the forms.
    #[cold]
    pub(super) fn spare(&mut self, id: ScopeId, outcome: Result<Value, Unwind>) {
        // A program that replaces this one is waiting for its name.
        if matches!(self.schedule().scopes[id].kind, ScopeKind::Program) {
            let program = self.schedule().scopes[id].program;
            self.schedule().named.retain(|_, named| *named != program);
        }
        if let Err(failure) = outcome {
            self.report(failure, None);
        }
    }

    fn adopt_result(&mut self, copy: &Heap, value: Value) -> Result<Value> {
        let mut heap = std::mem::take(self.cx.heap);
        let adopted = heap.adopt(copy, &self.cx.loaded.code, value, &|value| match value {
            Value::Handle(handle) if self.cx.is_in_scene(handle) => None,
            Value::Handle(handle) => {
                let (noun, name) = (handle.kind.noun(), copy.str(handle.name));
                let message =
                    format!("`imagine` cannot give the {noun} \"{name}\", which is not in the real scene");
                Some(Fault::new(message).hint("give what you need to know of it, such as its position"))
            }
            _ => Some(
                Fault::new("`imagine` cannot give a function that it made and that uses a local `var`")
                    .hint("give the variable's value, and make the function outside"),
            ),
        });
        *self.cx.heap = heap;
        adopted
    }

    /// A program that fails only in the copy makes the copy differ from what will happen.
    fn warn_of_nesting(&mut self, task: TaskId, nested: &Fault) {
        let mut warning = Fault::new("this `imagine` may be wrong, as another task failed in its copy")
            .hint("give the other `imagine` a stand-in, with `(try (imagine …) (catch _ …))`");
        warning.related.extend(nested.span.map(|span| (span, NESTED.to_owned())));
        let warning = self.locate(task, warning);
        self.cx.report(Severity::Warning, warning);
    }
}

fn too_long() -> Fault {
    Fault::new(format!("the forms of this `imagine` have not ended after {MAX_SECONDS} s of imagined time"))
        .hint("give what they wait for an end, as in `(until test :timeout 5s)`")
}

fn halted(was_halted: bool) -> Fault {
    let run = if was_halted { "the run" } else { "the imagined run" };
    Fault::new(format!("{run} halted before the forms of this `imagine` ended"))
        .hint("no time passes after `halt`: imagine a shorter time")
}

/// The host as a copy sees it: reads are answered, and writes are dropped.
struct ReadOnlyHost<'a>(&'a dyn Host);

impl Host for ReadOnlyHost<'_> {
    fn has(&self, addition: Addition, name: &str) -> bool {
        self.0.has(addition, name)
    }

    fn names(&self, addition: Addition) -> Vec<&str> {
        self.0.names(addition)
    }

    fn validate(&self, definition: &Definition) -> Vec<(String, String)> {
        self.0.validate(definition)
    }

    fn run_kind(&self, call: &KindCall) -> Option<(DVec3, DVec3)> {
        self.0.run_kind(call)
    }

    fn target(&self, _: &str) -> Option<Kinematics> {
        None
    }

    fn load_target(&self, _: &str, _: TargetLoad) {}

    fn set_sink_speed(&self, _: &str, _: f64, _: f64) {}

    fn sense(&self, name: &str) -> Option<f64> {
        self.0.sense(name)
    }
}
