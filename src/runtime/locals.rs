//! The locals of running programs and of breakpoints, and the values that an entry at a prompt is given.
//!
//! All of these are part of the scene, so an entry that uses them is replayed as exactly as any other.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::prelude::*;
use super::replay::journal::{Given, LocalsOf};
use crate::lang::value::Value;
use crate::lang::vm::{Locals, captured_locals};

/// The name of the last value that a prompt has shown.
pub(super) const LAST_VALUE: &str = "*1";

impl MotionRuntime {
    /// The locals of each call in progress and of each standing form and action, outer forms first.
    pub(super) fn locals_by_form(&self, program: ProgramRef) -> Vec<(Span, Locals)> {
        let (schedule, loaded, heap) = (self.scene.schedule(), &self.loaded, &self.heap);
        let mut unseen: Vec<_> =
            schedule.program(program).and_then(|program| program.root).into_iter().collect();
        let mut forms = Vec::new();
        while let Some(id) = unseen.pop() {
            let scope = &schedule.scopes[id];
            // The fiber of a task that has returned, and only holds its actions, is out of date.
            let task =
                scope.task.filter(|_| scope.kind.begins_task()).and_then(|task| schedule.tasks.get(task));
            if let Some(task) = task.filter(|task| task.innermost != id) {
                forms.extend(task.fiber.locals(loaded, heap));
            }
            let actions = self.scene.actions().of(scope).map(|action| action.arguments);
            let functions =
                scope.kind.test().into_iter().chain(scope.kind.standing().map(StandingForm::code));
            forms.extend(functions.chain(actions).map(|function| captured_locals(loaded, heap, function)));
            unseen.extend(schedule.children(id));
        }
        forms.retain(|(_, locals)| !locals.is_empty());
        forms
    }

    /// Each name once, with its innermost value.
    pub(super) fn locals_of(&self, owner: &LocalsOf) -> Locals {
        match owner {
            LocalsOf::Breakpoint => {
                self.scene.outbox().breakpoint.iter().flat_map(|reached| reached.locals.clone()).collect()
            }
            LocalsOf::Program { form, number } => {
                let forms =
                    self.program_started_by(form, *number).map(|program| self.locals_by_form(program));
                without_shadowed(forms.into_iter().flatten().flat_map(|(_, locals)| locals))
            }
        }
    }

    /// Those that a text may use. They are valid until script next runs.
    pub(super) fn given_values(&mut self, given: Option<&Given>, text: &str) -> Result<Locals, Error> {
        let Some(Given { locals, last_value, values }) = given else { return Ok(Locals::new()) };
        let mut all: Locals = locals.iter().flat_map(|owner| self.locals_of(owner)).collect();
        let last = self.scene.outbox().last_entered.filter(|_| *last_value);
        all.extend(last.map(|(_, value)| (LAST_VALUE.into(), value)));
        for (name, Data(value)) in values {
            all.push((name.as_str().into(), self.import(value)?));
        }
        all.retain(|(name, _)| text.contains(&**name));
        Ok(all)
    }

    /// Keeps the value of an entry that is about to go into the journal, if it has ended.
    pub(super) fn keep_last_value(&mut self, entry: Option<ProgramRef>) {
        let (index, outbox) = (self.journal.len() as u64, self.scene.outbox_mut());
        let value =
            outbox.finished.iter().rfind(|(program, _)| Some(*program) == entry).and_then(|end| end.1);
        if let Some(value) = value.filter(|value| !matches!(value, Value::Nil)) {
            outbox.last_entered = Some((index, value));
        }
    }

    /// Call when script has run.
    pub(super) fn report_breakpoint(&mut self) {
        if let Some(reached) = &mut self.scene.outbox_mut().breakpoint {
            #[cfg(feature = "viewer")]
            {
                self.pending.has_reached_breakpoint |= reached.is_new;
            }
            reached.is_new = false;
        }
    }
}

pub(super) fn without_shadowed(locals: impl IntoIterator<Item = (Arc<str>, Value)>) -> Locals {
    locals.into_iter().collect::<IndexMap<_, _, FxBuildHasher>>().into_iter().collect()
}

pub(super) fn is_callable(value: Value) -> bool {
    matches!(value, Value::Function(_) | Value::Word(_) | Value::Keyword(_) | Value::Map(_) | Value::Set(_))
}
