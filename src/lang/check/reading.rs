//! Warnings about when a value is read: a sensor only once, or `random` in every step.
//!
//! Both are fine inside a form that runs again in each step, and a function cannot tell whether
//! its caller is such a form. So each starts as a [`PendingWarning`], which an enclosing form may dismiss or
//! a function may pass to its callers. Those left at the end of a top-level form become warnings.

use serde::{Deserialize, Serialize};

use super::fact::{Fact, Identity, ValueKind};
use super::{CheckRule, Walk};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::source::Span;
use crate::lang::value::WordId;
use crate::lang::word::Word;

/// How many of the sensors that a function reads are remembered.
const MAX_SENSORS: usize = 16;

/// A call to a sensor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SensorReading {
    sensor: WordId,
    subject: Identity,
    span: Span,
    /// The walk's count of readings before this one, which tells what forms it lies inside.
    order: u32,
    /// In a warning: whether the action that uses it is cut after a time.
    #[serde(skip)]
    is_bounded: bool,
}

impl SensorReading {
    /// As a function sees it, whose call has these bodies for its target and arguments.
    pub(super) fn passed(self, bodies: &[Identity]) -> Self {
        Self { subject: self.subject.among(bodies), span: Span::default(), order: 0, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PendingWarning {
    /// A local in an action's argument, and the earlier reading that it holds.
    Stale(Span, SensorReading),
    /// The same for an argument that a function uses in an action's.
    Passed(Span, SensorReading),
    /// `(random)` in an action's argument.
    Redrawn(Span),
}

impl PendingWarning {
    fn reading(self) -> Option<SensorReading> {
        match self {
            Self::Stale(_, reading) | Self::Passed(_, reading) => Some(reading),
            Self::Redrawn(_) => None,
        }
    }
}

/// The state of the walk that these warnings need.
#[derive(Default)]
pub struct Readings {
    count: u32,
    pending: Vec<PendingWarning>,
    argument: Option<Argument>,
}

/// The arguments of the action being walked, or the body of a function that may be called in such.
struct Argument {
    start: WalkPoint,
    is_function: bool,
    /// The sensors that are read in it, with their subjects.
    fresh: Vec<(WordId, Identity)>,
    draws: bool,
}

/// A point in the walk.
#[derive(Clone, Copy)]
pub struct WalkPoint {
    readings: u32,
    pending: usize,
}

/// The state of the walk around a call that is being followed.
pub struct CallStart {
    point: WalkPoint,
    arguments: u32,
    outer: Option<Argument>,
}

/// What a function does with readings, for its summary.
#[derive(Default)]
pub struct CallReadings {
    /// The arguments that an action reads again and again, each with whether that action is cut after a time.
    held: Vec<(usize, bool)>,
    /// The first of its own warnings.
    warning: Option<PendingWarning>,
    fresh: Vec<(WordId, Identity)>,
    draws: bool,
    /// The reading that its result was worked out from: that of an argument, or its own.
    from_argument: Option<usize>,
    own: Option<SensorReading>,
}

impl Readings {
    pub fn mark(&self) -> WalkPoint {
        WalkPoint { readings: self.count, pending: self.pending.len() }
    }

    /// Forgets the warnings since `start`.
    pub fn rewind(&mut self, start: WalkPoint) {
        self.pending.truncate(start.pending);
    }

    pub(super) fn sensor(
        &mut self,
        sensor: WordId,
        word: &Word,
        subject: Identity,
        span: Span,
    ) -> Option<SensorReading> {
        if word.checks.iter().any(|rule| matches!(rule, CheckRule::Steady)) {
            return None;
        }
        self.note_fresh((sensor, subject));
        Some(self.number(SensorReading { sensor, subject, span, order: 0, is_bounded: false }))
    }

    fn note_fresh(&mut self, read: (WordId, Identity)) {
        if let Some(Argument { fresh, .. }) = &mut self.argument
            && fresh.len() < MAX_SENSORS
            && !fresh.contains(&read)
        {
            fresh.push(read);
        }
    }

    fn number(&mut self, reading: SensorReading) -> SensorReading {
        self.count += 1;
        SensorReading { order: self.count - 1, ..reading }
    }

    pub fn local_used(&mut self, span: Span, reading: SensorReading) {
        let is_earlier =
            |argument: &Argument| !argument.is_function && reading.order < argument.start.readings;
        if self.argument.as_ref().is_some_and(is_earlier) {
            self.pending.push(PendingWarning::Stale(span, reading));
        }
    }

    pub fn random_drawn(&mut self, span: Span) {
        match &mut self.argument {
            Some(Argument { is_function: true, draws, .. }) => *draws = true,
            Some(_) => self.pending.push(PendingWarning::Redrawn(span)),
            None => {}
        }
    }

    /// Takes out the warnings since `start` that are `settled`, and gives the first of them. One whose action is
    /// not bounded goes before the others, since less can excuse it.
    fn dismiss(
        &mut self,
        start: WalkPoint,
        settled: impl Fn(Option<SensorReading>) -> bool,
    ) -> Option<PendingWarning> {
        let dismissed: Vec<PendingWarning> =
            self.pending.extract_if(start.pending.., |warning| settled(warning.reading())).collect();
        dismissed
            .into_iter()
            .min_by_key(|warning| warning.reading().is_some_and(|reading| reading.is_bounded))
    }

    /// Says whether the actions since `start` are cut after a time.
    pub fn set_bounded(&mut self, start: WalkPoint, is_bounded: bool) {
        for warning in self.pending.iter_mut().skip(start.pending) {
            if let PendingWarning::Stale(_, reading) | PendingWarning::Passed(_, reading) = warning {
                reading.is_bounded = is_bounded;
            }
        }
    }

    /// The forms since `start` are a pass of a handler or a loop. A reading that it takes for a bounded action, such
    /// as the direction of a knockback, is meant. An earlier reading is used for as long as there are passes.
    pub fn end_pass(&mut self, start: WalkPoint, is_endless: bool) {
        self.dismiss(start, |reading| {
            reading.is_some_and(|reading| reading.is_bounded && reading.order >= start.readings)
        });
        if is_endless {
            self.set_bounded(start, false);
        }
    }

    /// The forms since `start` run again and again, so the readings among them are renewed.
    pub fn sampled_since(&mut self, start: WalkPoint) {
        self.dismiss(start, |reading| reading.is_some_and(|reading| reading.order >= start.readings));
    }

    /// Takes out the warnings that would be none if the forms since `start` ran once in each step.
    pub fn take_if_each_step(&mut self, start: WalkPoint) -> Option<PendingWarning> {
        self.dismiss(start, |reading| reading.is_none_or(|reading| reading.order >= start.readings))
    }

    /// A function with this warning in it is called here.
    pub fn called(&mut self, warning: PendingWarning) {
        let here = match warning {
            PendingWarning::Stale(span, reading) => PendingWarning::Stale(span, self.number(reading)),
            PendingWarning::Passed(span, reading) => PendingWarning::Passed(span, self.number(reading)),
            PendingWarning::Redrawn(_) => warning,
        };
        self.pending.push(here);
    }

    /// Starts the body of a function. Also gives the reading of each parameter, numbered by its index.
    pub fn enter_call(&mut self, args: &[Fact]) -> (CallStart, Vec<Option<SensorReading>>) {
        let (point, arguments) = (self.mark(), args.len() as u32);
        let number =
            |(arg, order): (&Fact, u32)| arg.reading.map(|reading| SensorReading { order, ..reading });
        let readings = args.iter().zip(self.count..).map(number).collect();
        self.count += arguments;
        let body = Argument { start: point, is_function: true, fresh: Vec::new(), draws: false };
        (CallStart { point, arguments, outer: self.argument.replace(body) }, readings)
    }

    pub fn leave_call(&mut self, start: CallStart, result: Option<SensorReading>) -> CallReadings {
        let (first, own) = (start.point.readings, start.point.readings + start.arguments);
        let argument = |reading: SensorReading| {
            (first..own).contains(&reading.order).then(|| (reading.order - first) as usize)
        };
        let warning = self.take_if_each_step(WalkPoint { readings: own, ..start.point });
        let left = self.pending.drain(start.point.pending..);
        let used = |reading: SensorReading| Some((argument(reading)?, reading.is_bounded));
        let mut held: Vec<_> = left.filter_map(|warning| used(warning.reading()?)).collect();
        held.sort_unstable();
        held.dedup_by_key(|(index, _)| *index);
        let body = std::mem::replace(&mut self.argument, start.outer);
        let (fresh, draws) = body.map(|body| (body.fresh, body.draws)).unwrap_or_default();
        let (from_argument, own) = (result.and_then(argument), result.filter(|reading| reading.order >= own));
        CallReadings { held, warning, fresh, draws, from_argument, own }
    }

    /// Does at a call what its summary says, given the places and facts of its arguments. Gives its result's reading.
    pub(super) fn replay(
        &mut self,
        summary: &CallReadings,
        places: &[Span],
        args: &[Fact],
        bodies: &[Identity],
        call: Span,
    ) -> Option<SensorReading> {
        let held = summary.held.iter().filter_map(|&(index, is_bounded)| {
            Some((places.get(index)?, SensorReading { is_bounded, ..args[index].reading? }))
        });
        self.pending.extend(held.map(|(place, reading)| PendingWarning::Passed(*place, reading)));
        summary.warning.into_iter().for_each(|warning| self.called(warning));
        summary
            .fresh
            .iter()
            .for_each(|(sensor, subject)| self.note_fresh((*sensor, subject.outside(bodies))));
        if summary.draws {
            self.random_drawn(call);
        }
        match summary.own {
            Some(own) => {
                Some(self.number(SensorReading { subject: own.subject.outside(bodies), span: call, ..own }))
            }
            None => args.get(summary.from_argument?)?.reading,
        }
    }
}

impl Walk<'_> {
    /// Walks arguments that an action reads again in each step.
    pub fn in_action<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.readings.mark();
        let own = Argument { start, is_function: false, fresh: Vec::new(), draws: false };
        let outer = self.readings.argument.replace(own);
        let result = walk(self);
        if let Some(Argument { fresh, .. }) = std::mem::replace(&mut self.readings.argument, outer) {
            // In `(- (angle) start)` the old reading of the same body is plainly meant as a mark to measure from.
            self.readings
                .dismiss(start, |old| old.is_some_and(|old| fresh.contains(&(old.sensor, old.subject))));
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

    /// A part of a value that holds this `reading`, and was walked since `start`. A body, such as that of a hit,
    /// is meant to be chosen once.
    pub(super) fn read_from(&mut self, part: Fact, reading: Option<SensorReading>, start: WalkPoint) -> Fact {
        if part.shape == ValueKind::Name {
            self.readings.dismiss(start, |stale| stale.is_some() && stale == reading);
            return part;
        }
        Fact { reading, ..part }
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
                PendingWarning::Passed(span, reading) => {
                    let (argument, sensor) = (self.quote(span), self.quote(reading.span));
                    let message = format!(
                        "the action in this function does not follow `{sensor}`, which is read only once"
                    );
                    Diagnostic::warning(span, message).hint(format!(
                        "read it in the action's own argument to follow it, or write `(once {argument})` to say so"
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
