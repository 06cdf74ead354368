//! Warnings about when a value is read: a sensor only once, or `random` in every step.
//!
//! Both are fine inside a form that runs again in each step, and a function cannot tell whether
//! its caller is such a form. So each starts as a [`PendingWarning`], which an enclosing form may dismiss or
//! a function may pass to its callers. Those left at the end of a top-level form become warnings.

use serde::{Deserialize, Serialize};

use super::{CheckRule, Walk};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::value::WordId;
use crate::lang::word::Word;

/// A call to a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SensorReading {
    sensor: WordId,
    span: Span,
    /// The walk's count of readings before this one, which tells what forms it lies inside.
    order: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PendingWarning {
    /// A local in an action's argument, and the earlier reading that it holds.
    Stale(Span, SensorReading),
    /// `(random)` in an action's argument.
    Redrawn(Span),
}

/// The state of the walk that these warnings need.
#[derive(Default)]
pub struct Readings {
    count: u32,
    pending: Vec<PendingWarning>,
    argument: Option<Argument>,
}

/// The arguments of the action being walked.
struct Argument {
    start: WalkPoint,
    fresh: Vec<WordId>,
}

/// A point in the walk.
#[derive(Clone, Copy)]
pub struct WalkPoint {
    readings: u32,
    pending: usize,
}

impl Readings {
    pub fn mark(&self) -> WalkPoint {
        WalkPoint { readings: self.count, pending: self.pending.len() }
    }

    pub fn sensor(&mut self, sensor: WordId, word: &Word, span: Span) -> Option<SensorReading> {
        if word.checks.iter().any(|rule| matches!(rule, CheckRule::Steady)) {
            return None;
        }
        if let Some(argument) = self.argument.as_mut().filter(|argument| !argument.fresh.contains(&sensor)) {
            argument.fresh.push(sensor);
        }
        Some(self.number(SensorReading { sensor, span, order: 0 }))
    }

    fn number(&mut self, reading: SensorReading) -> SensorReading {
        self.count += 1;
        SensorReading { order: self.count - 1, ..reading }
    }

    pub fn local_used(&mut self, span: Span, reading: SensorReading) {
        if self.argument.as_ref().is_some_and(|argument| reading.order < argument.start.readings) {
            self.pending.push(PendingWarning::Stale(span, reading));
        }
    }

    pub fn random_drawn(&mut self, span: Span) {
        if self.argument.is_some() {
            self.pending.push(PendingWarning::Redrawn(span));
        }
    }

    /// Takes out the warnings since `start` that are `settled`, and gives the first of them.
    fn dismiss(
        &mut self,
        start: WalkPoint,
        settled: impl Fn(PendingWarning) -> bool,
    ) -> Option<PendingWarning> {
        let dismissed: Vec<PendingWarning> =
            self.pending.extract_if(start.pending.., |warning| settled(*warning)).collect();
        dismissed.first().copied()
    }

    /// The forms since `start` run again and again, so the readings among them are renewed.
    pub fn sampled_since(&mut self, start: WalkPoint) {
        self.dismiss(
            start,
            |warning| matches!(warning, PendingWarning::Stale(_, reading) if reading.order >= start.readings),
        );
    }

    /// Takes out the warnings that would be none if the forms since `start` ran once in each step.
    pub fn take_if_each_step(&mut self, start: WalkPoint) -> Option<PendingWarning> {
        self.dismiss(
            start,
            |warning| !matches!(warning, PendingWarning::Stale(_, reading) if reading.order < start.readings),
        )
    }

    /// A function with this warning in it is called here.
    pub fn called(&mut self, warning: PendingWarning) {
        let here = match warning {
            PendingWarning::Stale(span, reading) => PendingWarning::Stale(span, self.number(reading)),
            PendingWarning::Redrawn(_) => warning,
        };
        self.pending.push(here);
    }
}

impl Walk<'_> {
    /// Walks arguments that an action reads again in each step.
    pub fn in_action<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.readings.mark();
        let outer = self.readings.argument.replace(Argument { start, fresh: Vec::new() });
        let result = walk(self);
        if let Some(Argument { fresh, .. }) = std::mem::replace(&mut self.readings.argument, outer) {
            // In `(- (angle) start)` the old reading is plainly meant as a mark to measure from.
            self.readings.dismiss(
                start,
                |warning| matches!(warning, PendingWarning::Stale(_, old) if fresh.contains(&old.sensor)),
            );
        }
        result
    }

    /// Walks a part of an action's arguments that is read at its start only.
    pub fn read_once<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.readings.argument.take();
        let result = walk(self);
        self.readings.argument = outer;
        result
    }

    pub fn report_pending_warnings(&mut self) {
        for warning in std::mem::take(&mut self.readings.pending) {
            let warning = match warning {
                PendingWarning::Stale(span, reading) => {
                    let (name, sensor) = (self.quote(span), self.quote(reading.span));
                    let message = format!("`{name}` does not follow `{sensor}`, which is read only once");
                    Diagnostic::warning(span, message).related(reading.span, "read once, here").hint(format!(
                        "put the `let` in `(each-step …)` to follow it, or write `(once {name})` to say so"
                    ))
                }
                PendingWarning::Redrawn(span) => {
                    let draw = self.quote(span);
                    Diagnostic::warning(span, "this random number is drawn again in each step").hint(format!(
                        "write `(once {draw})` for one draw, or `(noise (time))` for a smooth wander"
                    ))
                }
            };
            self.report(warning);
        }
    }
}
