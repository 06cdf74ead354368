//! Output, errors, events and results that wait for the host's next report.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lang::diagnostic::Severity;
use crate::lang::fault::Fault;
use crate::lang::source::Span;
use crate::lang::value::Value;
use crate::lang::vm::Locals;
use crate::schedule::{ProgramRef, Tick};

/// When a million tasks fail in one step, the first of them say all there is to say.
const MAX_FAULTS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outbox {
    /// What scripts have printed.
    pub output: String,
    /// How many of the heap's `changes` only printed or drew a random number.
    #[serde(skip)]
    pub harmless_changes: u64,
    pub faults: Vec<FaultReport>,
    /// How many checks have passed, so that a test that makes none can fail.
    pub checks: u64,
    /// All the errors there have been, kept or not.
    pub error_count: u64,
    /// The programs that were asked for and have ended, each with its value unless it failed.
    pub finished: Vec<(ProgramRef, Option<Value>)>,
    pub emitted: Vec<Emitted>,
    /// The first that was reached in the last step, or in the latest edit since then to reach any.
    pub breakpoint: Option<Breakpoint>,
    /// The latest value other than `nil` that the journal's entries at a prompt gave, with that entry's index.
    pub last_entered: Option<(u64, Value)>,
    /// The places that have been warned of.
    warned: BTreeSet<Span>,
    /// The same in data files, whose spans do not tell one file from another: each file's name, a place and a message.
    warned_in_files: BTreeSet<(Arc<str>, Span, String)>,
}

/// An error that nothing caught, or a warning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FaultReport {
    pub severity: Severity,
    pub fault: Fault,
    pub time: Tick,
    pub target: Option<String>,
    pub program: Option<ProgramRef>,
}

/// An event that a script has sent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Emitted {
    /// With its `:type`.
    pub map: Value,
    pub time: Tick,
    pub span: Span,
}

/// A `(breakpoint)` that a script has reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakpoint {
    pub span: Span,
    pub time: Tick,
    pub program: Option<ProgramRef>,
    pub target: Option<String>,
    /// As they were then.
    pub locals: Locals,
    /// How often this or another was reached again in the same step or edit.
    pub later_hits: u64,
    /// Whether that step or edit is still under way.
    pub is_new: bool,
}

impl Outbox {
    /// A place is warned of only once.
    pub fn add(&mut self, report: FaultReport) {
        self.error_count += u64::from(report.severity == Severity::Error);
        let fault = &report.fault;
        let is_new = report.severity == Severity::Error
            || fault.span.is_none_or(|at| match &fault.file {
                Some(file) => self.warned_in_files.insert((file.name.clone(), at, fault.message.clone())),
                None => self.warned.insert(at),
            });
        if is_new && self.faults.len() < MAX_FAULTS {
            self.faults.push(report);
        }
    }

    pub fn forget_warnings(&mut self, is_gone: impl Fn(Span) -> bool) {
        self.warned.retain(|span| !is_gone(*span));
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        let results = self.finished.iter().filter_map(|(_, value)| *value);
        let locals =
            self.breakpoint.iter().flat_map(|breakpoint| &breakpoint.locals).map(|(_, value)| *value);
        let for_prompt = locals.chain(self.last_entered.map(|(_, value)| value));
        results.chain(self.emitted.iter().map(|event| event.map)).chain(for_prompt).for_each(keep);
    }
}
