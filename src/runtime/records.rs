//! A run's data: the `record`s of its scripts, and those that are added from outside.

use super::prelude::*;
use crate::lang::compile::CompileReport;
use crate::lang::read::read;
use crate::lang::units::Dimension;
use crate::lang::value::Value;
use crate::schedule::ScopeRef;

/// Owns the records that are added from outside.
pub(super) const OBSERVER: Owner = Owner(u32::MAX);

/// A longer vector is one cell of text.
const MAX_PARTS: usize = 256;

/// One entry of a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// The record was not running, or gave `nil`.
    #[default]
    Empty,
    /// In SI units.
    Number(f64),
    /// `true` or `false`.
    Bool(bool),
    /// Anything else, as `println` shows it.
    Text(String),
}

impl Cell {
    /// For a plot: a finite number, or a boolean as 0 or 1.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => number.is_finite().then_some(number),
            Self::Bool(truth) => Some(truth.into()),
            Self::Empty | Self::Text(_) => None,
        }
    }
}

/// Tells a running record from others of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordId(ScopeRef);

/// A `record` that is running, as it was read after the last step.
pub struct Record<'a> {
    pub id: RecordId,
    pub name: &'a str,
    pub dimension: Option<Dimension>,
    value: Value,
    heap: &'a Heap,
}

impl Record<'_> {
    /// A value that passes a limit when printed is shown as errors show it.
    pub fn cell(&self) -> Cell {
        match self.value {
            Value::Nil => Cell::Empty,
            Value::Bool(truth) => Cell::Bool(truth),
            value if let Some(number) = value.number() => Cell::Number(number),
            value => {
                self.heap.meter.refill();
                Cell::Text(self.heap.display(value).unwrap_or_else(|_| self.heap.brief(value)))
            }
        }
    }

    pub fn is_rotation(&self) -> bool {
        matches!(self.value, Value::Rotation(_))
    }

    /// Its parts, if it is a rotation or a sequence of numbers that gets a column for each.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        if let Some(rotation) = self.heap.as_rotation(self.value) {
            return Some(rotation.to_array().map(|part| part + 0.0).into());
        }
        self.heap.length(self.value).filter(|length| (1..=MAX_PARTS).contains(length))?;
        self.heap.items(self.value)?.map(|item| item.number()).collect()
    }
}

impl MotionRuntime {
    /// Adds a column to every [`Table`](crate::Table) and page: a `record` of one form, which no script can notice
    /// and no take holds. Like any edit, it drops the future that a seek has left.
    ///
    /// # Errors
    /// If `form` is not one form that loads. Errors in reading it come in later reports.
    pub fn add_record(&mut self, name: &str, form: &str) -> Result<(), Error> {
        self.observe("add_record", name, form)
    }

    /// In starting order.
    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let schedule = self.scene.schedule();
        schedule.records().iter().filter_map(|&scope| match *schedule.live(scope)?.kind.standing()? {
            StandingForm::Record { name, dimension, value, .. } => Some(Record {
                id: RecordId(scope),
                name: self.heap.str(name),
                dimension,
                value,
                heap: &self.heap,
            }),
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
        let source = self.loaded.new_source(source_name, expr);
        let (forms, diagnostics) = read(&source, self.limits().nesting);
        if diagnostics.iter().any(Diagnostic::is_error) {
            let findings = CompileReport { diagnostics, sources: vec![source] };
            return Err(Error::from_problems(Problem::from_findings(findings, &self.loaded)));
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
        let count = self.scene.schedule().programs_made;
        let compiled = self.compile_record(source_name, name, expr)?;
        self.install(compiled, OBSERVER, &[]);
        self.scene.schedule_mut().programs_made = count;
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
