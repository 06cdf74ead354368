//! A run's data: the `record`s of its scripts, and those that are added from outside.

use super::replay::journal::Edit;
use super::{Error, MotionRuntime, Problem};
use crate::lang::compile::{Compiled, Findings, Mode};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::read::read;
use crate::lang::units::Dimension;
use crate::lang::value::Value;
use crate::schedule::{Owner, ScopeRef, Standing};

/// Owns the records that are added from outside.
pub(super) const OBSERVER: Owner = Owner(u32::MAX);

/// A `record` that is running.
pub struct Record<'a> {
    /// Tells it from others of its name.
    pub scope: ScopeRef,
    pub name: &'a str,
    pub dimension: Option<Dimension>,
    /// As read after the last step.
    pub value: Value,
}

impl MotionRuntime {
    /// In starting order.
    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let schedule = &self.scene.schedule;
        schedule.records().iter().filter_map(|&scope| match *schedule.live(scope)?.kind.standing()? {
            Standing::Record { name, dimension, value, .. } => {
                Some(Record { scope, name: self.heap.str(name), dimension, value })
            }
            _ => None,
        })
    }

    /// Compiles a record of the one form in `expr`.
    pub(crate) fn compile_record(
        &mut self,
        source_name: &str,
        name: &str,
        expr: &str,
    ) -> Result<Compiled, Error> {
        let source = self.library.new_source(source_name, expr);
        let (forms, diagnostics) = read(&source, self.limits().nesting);
        if diagnostics.iter().any(Diagnostic::is_error) {
            let findings = Findings { diagnostics, sources: vec![source] };
            return Err(Error::from_problems(Problem::from_findings(findings, &self.library)));
        }
        if forms.len() != 1 {
            let message = format!("`{source_name}` takes one form, but `{expr}` is {}", forms.len());
            return Err(Error::new(message, "write a call in brackets, as in `(height \"Ball\")`"));
        }
        self.compile(source_name, expr, &Mode::Record(name.into()))
    }

    /// Starts that record, in a way that no script can notice.
    pub(crate) fn observe(&mut self, source_name: &str, name: &str, expr: &str) -> Result<(), Error> {
        // Spawned programs are named by their count, and a script can keep such a name.
        let count = self.scene.schedule.programs_made;
        let compiled = self.compile_record(source_name, name, expr)?;
        self.install(compiled, OBSERVER, &[]);
        self.scene.schedule.programs_made = count;
        self.launch_waiting(super::OnError::KeepGoing);
        self.note(|_| Edit::Observe { source: source_name.into(), name: name.into(), expr: expr.into() });
        Ok(())
    }

    /// Ends what `observe` has started, whose random streams would otherwise count in the hash.
    pub(crate) fn stop_observing(&mut self) {
        self.execute_edit(|executor| executor.stop_owned(|owner| owner == OBSERVER));
        self.note(|_| Edit::StopObserving {});
    }
}
