//! The scene as the VM sees it: how words are called, and what is allowed where.
//!
//! A sensor returns at once. An action's word runs again in each step, and stores its effect in the action. A word
//! that needs the scheduler leaves a [`Request`] and returns no value, which suspends the calling coroutine.

use super::context::Memory;
use super::prelude::*;
use crate::lang::op::FastCall;
use crate::lang::value::{FunctionId, GlobalId, WordId};
use crate::lang::vm::{Environment, Site, Vm, WINDOW};

/// Ctrl-C stops only code that has run this long in one turn, and so spares its neighbours.
const LONG_TURN: i64 = 1 << 22;

impl Environment for Cx<'_> {
    #[inline(always)]
    fn heap(&mut self) -> &mut Heap {
        self.heap
    }

    #[inline(always)]
    fn globals(&mut self) -> &mut [Option<Value>] {
        &mut self.scene.variables_mut().globals
    }

    #[inline(always)]
    fn readable(&self) -> (&Heap, &[Option<Value>]) {
        (self.heap, &self.scene.variables().globals)
    }

    fn missing_global(&mut self, id: GlobalId) -> Result<Value> {
        let global = self.loaded.global(id);
        Err(match global.source {
            Some(_) => Fault::new(format!("`{}` has no value yet", global.name))
                .related(global.span, "defined here")
                .hint("top-level forms start in order: define it above its first use, by a form that does not wait"),
            None => Fault::new(format!("`{}` is no longer defined", global.name))
                .hint("the source that defined it has been replaced or removed"),
        })
    }

    #[inline]
    fn call(&mut self, word: WordId, call: &Args) -> Result<Option<Value>> {
        match self.runs[usize::from(word.0)] {
            Run::World(run) if call.word.kind != Kind::Instant => run(self, call).map(Some),
            Run::Load { run, .. } if let Some((action, subject)) = self.running_load() => {
                self.scene.actions_mut().pool[action].effect = Effect::Load(run(self, call, subject)?);
                Ok(Some(Value::Nil))
            }
            Run::Effect(run) if let Some(action) = self.action => {
                self.scene.actions_mut().pool[action].effect = run(self, call, action)?;
                Ok(Some(Value::Nil))
            }
            run => self.change(run, call),
        }
    }

    #[inline(always)]
    fn fast_call(&mut self, call: &FastCall, registers: &mut [Value; WINDOW]) -> Result<()> {
        let forms = self.fast_forms;
        forms[usize::from(call.word.0)].call(self, call, registers)
    }

    fn start(&mut self, word: WordId, subject: Option<Arg>, function: FunctionId) -> Result<()> {
        self.permit(&self.loaded.dictionary[word])?;
        self.heap.changes += 1;
        self.request = Some(Request::Start(self.subject_of(word, subject)?, function));
        Ok(())
    }

    fn leave(&mut self) {
        self.here.target = self.outer_targets.pop().flatten();
    }

    fn recall(&mut self, site: Site) -> Option<Value> {
        let Memory { owner, reading, salt } = self.here.memory?;
        self.scene.memories_mut().recall(owner, site.key(salt), reading)
    }

    fn remember(&mut self, site: Site, value: Value) {
        if let Some(Memory { owner, salt, .. }) = self.here.memory
            && let Some(cell) = self.scene.memories_mut().last_cell(owner, site.key(salt))
        {
            cell.once = Some(value);
        }
    }

    fn pause(&mut self, vm: &Vm) -> Result<()> {
        if self.turn_began - self.heap.meter.fuel() > LONG_TURN {
            self.heap.meter.poll_interrupt()?;
        }
        self.scene.tidy(self.heap, self.loaded, vm)
    }

    fn reclaim(&mut self, vm: &Vm) -> bool {
        let before = self.heap.bytes();
        self.scene.collect_all(self.heap, self.loaded, vm);
        self.heap.bytes() < before
    }
}

impl Cx<'_> {
    /// What an action that starts now acts on, if its word takes a subject.
    #[inline]
    pub(super) fn subject_of(&mut self, word: WordId, given: Option<Arg>) -> Result<Option<Subject>> {
        Ok(match self.runs[usize::from(word.0)] {
            Run::Load { takes_joint: true, .. } => Some(self.body_or_joint(given)?),
            _ if self.loaded.dictionary[word].has_subject() => {
                Some(Subject { body: self.body(given)?, joint: None })
            }
            _ => None,
        })
    }

    /// The action whose function is running, and its subject.
    #[inline(always)]
    pub(super) fn running_load(&self) -> Option<(ActionId, Subject)> {
        let action = self.action?;
        Some((action, self.scene.actions().pool[action].subject?))
    }

    /// Calls a word that may change something.
    #[inline(never)]
    fn change(&mut self, run: Run, call: &Args) -> Result<Option<Value>> {
        self.permit(call.word)?;
        // `imagine` asks the scheduler for something, but changes nothing.
        self.heap.changes += u64::from(call.word.kind != Kind::Sensor);
        let request = match run {
            Run::World(run) => match run(self, call)? {
                value if self.scene.removed().is_empty() => return Ok(Some(value)),
                value => Request::Continue(value),
            },
            Run::Request(run) => run(self, call)?,
            Run::Load { .. } | Run::Effect(_) | Run::InLanguage => {
                return Err(Fault::new(format!("`{}` must be called by name", call.word.name)));
            }
        };
        match request {
            Request::Continue(value) if self.scene.removed().is_empty() => return Ok(Some(value)),
            Request::Bind(body) if self.here.permissions == Permissions::Reading => {
                self.outer_targets.push(self.here.target.replace(body));
            }
            request => self.request = Some(request),
        }
        Ok(None)
    }

    #[inline]
    fn permit(&self, word: &Word) -> Result<()> {
        let (place, hint) = match (self.here.permissions, word.kind) {
            (Permissions::OneStep(_), Kind::Waits) => (
                "inside `each-step`",
                "use `(forever …)`, `(whenever …)` or `(spawn …)` for forms that take time",
            ),
            (Permissions::Instants, Kind::Waits | Kind::Action | Kind::StandingForm) => {
                ("inside `defer` or `finally`", "cleanup takes no time: use `(spawn …)` for forms that go on")
            }
            (Permissions::Reading, Kind::Waits | Kind::Action | Kind::StandingForm | Kind::Instant) => (
                "in an action's argument, a watched test or a record",
                "those are read again in each step, and may only read: use `each-step` for more",
            ),
            _ => return Ok(()),
        };
        let verb = match word.kind {
            Kind::Waits => "waits",
            Kind::Instant => "changes the world",
            _ => "lasts as long as its scope",
        };
        Err(Fault::new(format!("`{}` {verb}, which is not allowed {place}", word.shown_name())).hint(hint))
    }
}
