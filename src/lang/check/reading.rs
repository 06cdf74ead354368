//! Warnings about when a value is read: a sensor only once, or `random` in every step.
//!
//! Both are fine inside a form that runs again in each step, and a function cannot tell whether
//! its caller is such a form. So each starts as a [`Doubt`], which an enclosing form may dismiss or
//! a function may pass to its callers. Those left at the end of a top-level form become warnings.

use serde::{Deserialize, Serialize};

use super::walk::Walk;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::value::WordId;

/// Sensors whose values are not expected to change from step to step.
const STEADY_SENSORS: &[&str] = &["mass", "inertia", "dt", "self", "name-of", "bodies", "exists"];

/// A call to a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    sensor: WordId,
    span: Span,
    /// The walk's count of readings before this one, which tells what forms it lies inside.
    order: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Doubt {
    /// A local in an action's argument, and the earlier reading that it holds.
    Stale(Span, Reading),
    /// `(random)` in an action's argument.
    Redrawn(Span),
}

/// The state of the walk that these warnings need.
#[derive(Default)]
pub struct Readings {
    count: u32,
    doubts: Vec<Doubt>,
    argument: Option<Argument>,
}

/// The arguments of the action being walked.
struct Argument {
    start: Mark,
    fresh: Vec<WordId>,
}

/// A point in the walk.
#[derive(Clone, Copy)]
pub struct Mark {
    readings: u32,
    doubts: usize,
}

impl Readings {
    pub fn mark(&self) -> Mark {
        Mark { readings: self.count, doubts: self.doubts.len() }
    }

    pub fn sensor(&mut self, sensor: WordId, name: &str, span: Span) -> Option<Reading> {
        if STEADY_SENSORS.contains(&name) {
            return None;
        }
        if let Some(argument) = self.argument.as_mut().filter(|argument| !argument.fresh.contains(&sensor)) {
            argument.fresh.push(sensor);
        }
        Some(self.number(Reading { sensor, span, order: 0 }))
    }

    fn number(&mut self, reading: Reading) -> Reading {
        self.count += 1;
        Reading { order: self.count - 1, ..reading }
    }

    pub fn local_used(&mut self, span: Span, reading: Reading) {
        if self.argument.as_ref().is_some_and(|argument| reading.order < argument.start.readings) {
            self.doubts.push(Doubt::Stale(span, reading));
        }
    }

    pub fn random_drawn(&mut self, span: Span) {
        if self.argument.is_some() {
            self.doubts.push(Doubt::Redrawn(span));
        }
    }

    /// Takes out the doubts since `start` that are `settled`, and gives the first of them.
    fn dismiss(&mut self, start: Mark, settled: impl Fn(Doubt) -> bool) -> Option<Doubt> {
        let dismissed: Vec<Doubt> = self.doubts.extract_if(start.doubts.., |doubt| settled(*doubt)).collect();
        dismissed.first().copied()
    }

    /// The forms since `start` run again and again, so the readings among them are renewed.
    pub fn sampled_since(&mut self, start: Mark) {
        self.dismiss(
            start,
            |doubt| matches!(doubt, Doubt::Stale(_, reading) if reading.order >= start.readings),
        );
    }

    /// Takes out the doubts that would be none if the forms since `start` ran once in each step.
    pub fn take_if_each_step(&mut self, start: Mark) -> Option<Doubt> {
        self.dismiss(
            start,
            |doubt| !matches!(doubt, Doubt::Stale(_, reading) if reading.order < start.readings),
        )
    }

    /// A function with this doubt in it is called here.
    pub fn called(&mut self, doubt: Doubt) {
        let here = match doubt {
            Doubt::Stale(span, reading) => Doubt::Stale(span, self.number(reading)),
            Doubt::Redrawn(_) => doubt,
        };
        self.doubts.push(here);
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
            self.readings
                .dismiss(start, |doubt| matches!(doubt, Doubt::Stale(_, old) if fresh.contains(&old.sensor)));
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

    pub fn warn_of_doubts(&mut self) {
        for doubt in std::mem::take(&mut self.readings.doubts) {
            let warning = match doubt {
                Doubt::Stale(span, reading) => {
                    let (name, sensor) = (self.quote(span), self.quote(reading.span));
                    Diagnostic::warning(
                        span,
                        format!("`{name}` does not follow `{sensor}`, which is read only once"),
                    )
                    .related(reading.span, "read once, here")
                    .hint(format!(
                        "put the `let` in `(each-step …)` to follow it, or write `(once {name})` to say so"
                    ))
                }
                Doubt::Redrawn(span) => {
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
