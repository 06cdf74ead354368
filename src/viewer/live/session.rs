//! A viewed scene: its clock, and making its run again when a file is saved or a slider moves.

use super::real_time::{RealTimeClock, WallClock};
use super::supplier::{ParamValues, SceneSupplier, SourceTexts};
use super::{Replay, SceneOwner, Viewer};
use crate::lang::read::tokens;
use crate::runtime::prompt::Prompt;
use crate::runtime::{EditQueue, Error, MotionRuntime, Report, Value};

/// The name of the source of what is typed in the page.
const ENTRY: &str = "entry";

pub struct ViewedScene<S> {
    pub supplier: S,
    now: WallClock,
    viewer: Viewer,
    runtime: MotionRuntime,
    prompt: Prompt,
    /// The latest that loaded. Until some have, the scene is empty and its clock stands.
    sources: Option<SourceTexts>,
    /// As the sources and flags give them.
    defaults: ParamValues,
    /// The sliders' values with which the run began.
    presets: ParamValues,
    /// What the user did later in the run that this one replaces. It comes again, unless they do something else.
    to_repeat: EditQueue,
    /// The length of the journal when the user's last edit had been noticed.
    edits: usize,
    /// `None` while paused.
    wall_clock: Option<RealTimeClock>,
    has_been_seen: bool,
    /// When a save last carried on. An edit before that time drops the save with the rest of the run.
    saved_at: f64,
    /// The time that was on show before a replay halted short of it, and the time at which it halted.
    cut_short: Option<(f64, f64)>,
}

impl<S: SceneSupplier> ViewedScene<S> {
    /// `runtime` is an empty scene, which stands until sources have loaded.
    pub fn new(supplier: S, runtime: MotionRuntime, viewer: Viewer, now: WallClock) -> Self {
        let (defaults, presets, to_repeat) = Default::default();
        Self {
            supplier,
            now,
            viewer,
            runtime,
            prompt: Prompt::default(),
            sources: None,
            defaults,
            presets,
            to_repeat,
            edits: 0,
            wall_clock: None,
            has_been_seen: false,
            saved_at: 0.0,
            cut_short: None,
        }
    }

    /// Whether any sources have loaded.
    #[cfg(feature = "cli")]
    pub fn has_loaded(&self) -> bool {
        self.sources.is_some()
    }

    /// Runs the steps that real time has made due.
    pub fn keep_playing(&mut self) {
        let Some(mut wall_clock) = self.wall_clock.take() else { return };
        let began = (self.now)();
        while wall_clock.is_step_due(&self.runtime, began) {
            if !self.step() {
                return;
            }
        }
        self.wall_clock = Some(wall_clock);
    }

    /// Gives whether the clock may go on.
    fn step(&mut self) -> bool {
        let was_over = self.runtime.has_reached_length();
        let report = self.to_repeat.step(&mut self.runtime);
        if self.supplier.is_interrupted() {
            return false;
        }
        self.viewer.film(&self.runtime);
        self.show(&report);
        let has_ended = report.has_halted() || !was_over && self.runtime.has_reached_length();
        !has_ended && !report.has_reached_breakpoint
    }

    fn show(&mut self, report: &Report) {
        self.supplier.log(report.warnings());
        self.supplier.log(report.errors());
        self.viewer.report(self.runtime.step_count(), report);
        self.edits = self.runtime.edit_count();
        if report.has_reached_breakpoint {
            self.pause_at_breakpoint();
        }
    }

    /// Does nothing unless the scene has just reached one.
    fn pause_at_breakpoint(&mut self) {
        if let Some(pause) = self.prompt.pause(&self.runtime) {
            self.wall_clock = None;
            pause.notes(None, None).iter().for_each(|note| self.viewer.note(self.runtime.step_count(), note));
        }
    }

    /// Plays a scene that has just been loaded and seen, unless it has reached a breakpoint in starting.
    fn start(&mut self) {
        if self.has_been_seen && self.prompt.locals(&self.runtime).is_none() {
            self.set_playing(true);
        }
    }

    pub fn show_load_error(&mut self, error: &Error) {
        self.supplier.log(error.problems());
        self.viewer.set_load_errors(error.problems());
    }

    /// Takes up new versions of the sources. If it fails, nothing has changed.
    pub fn load(&mut self, sources: SourceTexts) -> Result<(), Error> {
        if self.viewer.carries_on && self.sources.is_some() {
            self.carry_on(&sources)?;
        } else {
            self.replay(&sources)?;
        }
        self.viewer.set_load_errors(&[]);
        if self.sources.replace(sources).is_none() {
            self.start();
        }
        Ok(())
    }

    fn carry_on(&mut self, sources: &SourceTexts) -> Result<(), Error> {
        self.runtime.reload(sources)?;
        self.saved_at = self.runtime.time();
        // A later save tells by these whether it has edited a default.
        if let Ok(plain) = self.supplier.build(sources, &ParamValues::new()) {
            self.defaults = param_values(&plain);
        }
        self.viewer.clear_problems();
        self.viewer.film(&self.runtime);
        // A save is no reason to drop what is yet to be repeated.
        self.edits = self.runtime.edit_count();
        self.notice_edit();
        Ok(())
    }

    fn replay(&mut self, sources: &SourceTexts) -> Result<(), Error> {
        let plain = self.supplier.build(sources, &ParamValues::new())?;
        let (defaults, latest) = (param_values(&plain), param_values(&self.runtime));
        // A default that has been edited overrules its slider, and so does a range that now leaves it out.
        let stands = |name: &str| {
            let range = plain.parameters().find(|param| param.name() == name).and_then(|param| param.range());
            defaults.get(name).is_some_and(|default| self.defaults.get(name) == Some(default))
                && match (range, latest.get(name)) {
                    (Some([low, high]), Some(Value::Number(value))) => (low..=high).contains(value),
                    _ => true,
                }
        };
        let has_moved =
            |text: &str| self.sources.as_ref().is_some_and(|old| has_moved_into(text, old, sources));
        let edits =
            self.users_edits().without_params(|name| !stands(name)).without_entries(&plain, has_moved);
        let mut presets = self.presets.clone();
        presets.retain(|name, _| stands(name));
        let runtime = if presets.is_empty() { plain } else { self.supplier.build(sources, &presets)? };
        self.rerun(runtime, edits, self.moment(), true)?;
        (self.defaults, self.presets) = (defaults, presets);
        Ok(())
    }

    /// The time that a replay should reach: the one on show, unless that is only where the last replay halted.
    fn moment(&self) -> f64 {
        let shown = self.viewer.moment() as f64 * self.runtime.dt();
        self.cut_short.filter(|(_, halted_at)| *halted_at == shown).map_or(shown, |(wanted, _)| wanted)
    }

    /// Takes up the latest sources again if an edit in the past has cut the run before their save.
    fn restore_save(&mut self) {
        if self.runtime.time() < self.saved_at
            && !self.runtime.has_future()
            && let Some(sources) = &self.sources
        {
            self.saved_at = self.runtime.time();
            match self.runtime.reload(sources) {
                Ok(_) => self.viewer.film(&self.runtime),
                Err(error) => self.show_load_error(&error),
            }
        }
    }

    fn users_edits(&self) -> EditQueue {
        EditQueue::of_user(&self.runtime, &self.to_repeat)
    }

    /// Brings a new scene up to a time, with the user's edits, and shows it in place of the old.
    fn rerun(
        &mut self,
        runtime: MotionRuntime,
        edits: EditQueue,
        time: f64,
        leaves_ghost: bool,
    ) -> Result<(), Error> {
        let mut replay = Replay::new(runtime, edits)?;
        let deadline = (self.now)() + self.supplier.longest_replay();
        replay.run_to(time, |replay| {
            !replay.has_halted && !self.supplier.is_interrupted() && (self.now)() < deadline
        });
        self.viewer.show_replay(&mut replay, leaves_ghost);
        for (_, report) in &replay.reports {
            self.supplier.log(report.warnings());
            self.supplier.log(report.errors());
        }
        (self.edits, self.runtime, self.to_repeat) =
            (replay.runtime.edit_count(), replay.runtime, replay.edits);
        self.saved_at = 0.0;
        self.cut_short = replay.has_halted.then(|| (time, self.viewer.moment() as f64 * self.runtime.dt()));
        self.set_playing(self.is_playing() && !replay.has_halted);
        self.pause_at_breakpoint();
        Ok(())
    }
}

impl<S: SceneSupplier> SceneOwner for ViewedScene<S> {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime) {
        (&mut self.viewer, &mut self.runtime)
    }

    fn is_playing(&self) -> bool {
        self.wall_clock.is_some()
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.wall_clock =
            (is_playing && self.sources.is_some()).then(|| RealTimeClock::new(&self.runtime, self.now));
        if is_playing {
            self.prompt.resume();
        }
    }

    fn step_once(&mut self) {
        self.wall_clock = None;
        if self.sources.is_some() {
            self.step();
        }
    }

    fn restart(&mut self) -> Result<(), Error> {
        let Some(sources) = &self.sources else { return Ok(()) };
        let mut presets: ParamValues = self.viewer.settings_on_show(&self.runtime).into_iter().collect();
        // The rest are the command line's, which a save does not reset.
        let edits = self.users_edits();
        presets.retain(|name, _| self.presets.contains_key(name) || edits.sets_param(name));
        self.rerun(self.supplier.build(sources, &presets)?, EditQueue::default(), 0.0, false)?;
        self.presets = presets;
        Ok(())
    }

    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error> {
        let (entry, target) =
            (self.prompt.entry(&self.runtime, ENTRY, text)?, self.prompt.target(&self.runtime));
        let asked = self.runtime.enter_or_undo(&entry, target.as_deref())?;
        let (finished, mut report) = (self.runtime.take_finished(), self.runtime.take_report());
        let errors = std::mem::take(&mut report.errors);
        self.viewer.report(self.runtime.step_count(), &report);
        if report.has_halted() {
            self.wall_clock = None;
        }
        if report.has_reached_breakpoint {
            self.pause_at_breakpoint();
        }
        if !errors.is_empty() {
            return Err(Error::from_problems(errors));
        }
        match finished.into_iter().find(|(program, _)| Some(program) == asked.last()) {
            Some((_, Some(value))) => {
                self.prompt.remember(&self.runtime, &entry, value);
                self.runtime.print(value).map_err(Error::from_fault)
            }
            _ if asked.iter().any(|program| self.runtime.is_running(*program)) => Ok("; running".into()),
            _ => Ok(String::new()),
        }
    }

    fn notice_edit(&mut self) {
        if self.runtime.edit_count() != self.edits && !std::mem::take(&mut self.to_repeat).is_empty() {
            self.viewer.take_over(&mut self.runtime);
        }
        self.restore_save();
        let report = self.runtime.take_report();
        self.show(&report);
        if let Some(wall_clock) = &mut self.wall_clock {
            wall_clock.follow(&self.runtime);
        }
    }

    fn notice_tab(&mut self) {
        if !std::mem::replace(&mut self.has_been_seen, true) {
            self.start();
        }
    }

    fn replay_with(&mut self, name: &str, value: Value, leaves_ghost: bool) -> Result<(), Error> {
        let Some(sources) = &self.sources else { return Ok(()) };
        let mut presets = self.presets.clone();
        presets.insert(name.to_owned(), value);
        let edits = self.users_edits().without_params(|own| own == name);
        self.rerun(self.supplier.build(sources, &presets)?, edits, self.moment(), leaves_ghost)?;
        self.presets = presets;
        Ok(())
    }
}

fn param_values(runtime: &MotionRuntime) -> ParamValues {
    runtime.parameters().filter_map(|param| Some((param.name().to_owned(), param.simple_value()?))).collect()
}

/// Whether a save has copied an entry into the files, where it would otherwise act twice.
fn has_moved_into(text: &str, old: &SourceTexts, new: &SourceTexts) -> bool {
    fn words(text: &str) -> Vec<&str> {
        tokens(text).map(|token| text[token.range()].trim()).filter(|word| !word.is_empty()).collect()
    }
    let entry = words(text);
    let count = |sources: &SourceTexts| -> usize {
        let count_in = |text| words(text).windows(entry.len()).filter(|run| *run == entry).count();
        sources.iter().map(|(_, text)| count_in(text)).sum()
    };
    !entry.is_empty() && count(new) > count(old)
}
