//! Moving the clock: as fast as it goes, in real time, or while a form is plotted.

use std::time::{Duration, Instant};

use super::Outcome;
use super::console::{abridged, seconds};
use super::programs::whereabouts;
use super::session::Repl;
use crate::cli::run::chart_text;
use crate::lang::form::{Form, FormKind};
use crate::output::plot::Chart;
use crate::output::{Table, TableError};
use crate::runtime::front_end::ticks;
use crate::runtime::{Error, MotionRuntime};
use crate::viewer::{RealTimeClock, SceneOwner, wall_time};

/// The time spent stepping between two snapshots, which bounds the cost of an undo. A scene that is slow to copy
/// gets longer.
const WORK_BETWEEN_COPIES: Duration = Duration::from_millis(250);

/// The means to take back a step that Ctrl-C has cut into, so that it costs no program its life. Runs repeat
/// exactly, so an earlier copy of the scene and a count of steps stand for a copy before every step.
struct Undo {
    copy: MotionRuntime,
    steps: u64,
    /// How much more work may be done before the next copy.
    allowance: Duration,
}

impl Undo {
    fn new(runtime: &MotionRuntime) -> Self {
        let began = Instant::now();
        let copy = runtime.clone();
        Self { copy, steps: 0, allowance: WORK_BETWEEN_COPIES.max(began.elapsed() * 20) }
    }

    fn count_step(&mut self, runtime: &MotionRuntime, work: Duration) {
        match self.allowance.checked_sub(work) {
            Some(left) => (self.steps, self.allowance) = (self.steps + 1, left),
            None => *self = Self::new(runtime),
        }
    }

    /// The scene after the last step that was counted.
    fn scene(&self) -> MotionRuntime {
        let mut runtime = self.copy.clone();
        runtime.set_interrupt(None);
        for _ in 0..self.steps {
            runtime.step();
            runtime.take_finished();
        }
        runtime.set_interrupt(Some(crate::cli::interrupt::flag()));
        runtime
    }
}

/// The clock playing in real time. It is made anew after anything but a step has changed the scene.
pub struct Playback {
    wall_clock: RealTimeClock,
    undo: Undo,
}

impl Playback {
    pub fn new(runtime: &MotionRuntime) -> Self {
        Self { undo: Undo::new(runtime), wall_clock: RealTimeClock::new(runtime, wall_time) }
    }

    /// Call when a page may have changed the scene, which it does too often for the pace to start afresh.
    pub fn follow(&mut self, runtime: &MotionRuntime) {
        self.undo = Undo::new(runtime);
        self.wall_clock.follow(runtime);
    }
}

impl Repl<'_> {
    /// Does nothing if the clock is paused already.
    pub fn pause(&mut self) {
        if self.playback.take().is_some() {
            self.tell_time();
        }
    }

    pub fn tell_time(&mut self) {
        let state = if self.is_playing() { "playing on from" } else { "paused at" };
        self.console.note(format!("{state} {}", seconds(self.runtime.time())));
    }

    pub fn tell_how_to_run(&mut self) {
        if !self.is_playing() {
            self.console.note("the clock is paused: `:run 1s` advances it, and `:play` lets it run");
        }
    }

    /// Runs the steps that real time has made due.
    pub fn keep_playing(&mut self) {
        let Some(mut playback) = self.playback.take() else { return };
        let began = wall_time();
        while playback.wall_clock.is_step_due(&self.runtime, began) {
            if !self.step(&mut playback.undo) {
                return self.tell_time();
            }
        }
        self.playback = Some(playback);
    }

    /// Runs the fewest steps that cover a time.
    pub fn run_for(&mut self, time: f64) {
        self.run_watched(time, |_| {});
    }

    /// The same, and `see` is shown the scene as it is now and after each step.
    pub fn run_watched(&mut self, time: f64, mut see: impl FnMut(&MotionRuntime)) {
        let end = self.runtime.time_in_ticks().saturating_add(ticks(time));
        self.prompt.resume();
        self.run_while(|runtime| {
            see(runtime);
            runtime.time_in_ticks() < end
        });
    }

    pub fn run_steps(&mut self, count: u64) {
        let end = self.runtime.step_count().saturating_add(count);
        self.run_while(|runtime| runtime.step_count() < end);
    }

    fn run_while(&mut self, mut is_due: impl FnMut(&MotionRuntime) -> bool) {
        let mut undo = Undo::new(&self.runtime);
        while is_due(&self.runtime) {
            if !self.step(&mut undo) {
                self.playback = None;
                break;
            }
        }
        self.tell_time();
    }

    /// Gives whether the clock may go on.
    fn step(&mut self, undo: &mut Undo) -> bool {
        if self.is_interrupted() {
            return false;
        }
        let began = Instant::now();
        let report = self.runtime.step();
        if self.is_interrupted()
            && let Some(error) = report.errors().first()
        {
            self.runtime = undo.scene();
            let place =
                error.place.as_ref().map(|at| format!(" in {}{}", abridged(at.text(), 50), whereabouts(at)));
            self.console.note(format!("interrupted{}; that step is undone", place.unwrap_or_default()));
            return false;
        }
        let (work, finished) = (began.elapsed(), self.runtime.take_finished());
        self.film();
        self.show(&report);
        self.tell_of_ended(&finished);
        if self.fork.is_some() {
            self.follow_future();
        }
        undo.count_step(&self.runtime, work);
        !report.has_halted() && !report.has_reached_breakpoint && !self.is_over()
    }

    pub fn plot(&mut self, expr: &str, time: f64) -> Outcome {
        let bound = self.target.as_deref().map(|target| {
            let target = Form { kind: FormKind::Str(target.into()), span: Default::default() };
            format!("(bind {target}\n{expr}\n)")
        });
        self.runtime.observe(":plot", expr, bound.as_deref().unwrap_or(expr))?;
        self.forget_dropped_future();
        let report = self.runtime.take_report();
        self.show(&report);
        let record = self.runtime.records().last().filter(|_| report.errors().is_empty());
        let table = record.map(|record| Table::in_folder(&std::env::temp_dir()).only(record.id));
        let drawn = table.map_or(Ok(()), |table| self.run_and_draw(table, time));
        self.runtime.stop_observing();
        self.runtime.take_finished();
        drawn.map_err(|error| match error {
            TableError::Columns { message, .. } => {
                Error::new(message, "plot a number or a vector, such as `(height \"Ball\")`")
            }
            TableError::Io(error) => {
                Error::new(format!("cannot keep the plot's rows on disk: {error}"), "make room")
            }
        })
    }

    fn run_and_draw(&mut self, mut table: Table, time: f64) -> Result<(), TableError> {
        let mut failure = None;
        self.run_watched(time, |runtime| failure = failure.take().or_else(|| table.add_row(runtime).err()));
        failure.map_or(Ok(()), Err)?;
        let (chart, notes) = Chart::of_table(&mut table, None)?;
        self.console.styled_line(&chart_text(&chart));
        notes.iter().for_each(|note| self.console.note(note));
        Ok(())
    }
}
