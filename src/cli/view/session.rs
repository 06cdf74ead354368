//! A viewed scene: its clock, and making its run again when a file is saved or a slider moves.

use std::time::Instant;

use super::{ParamValues, SceneFiles, SourceTexts, has_moved_into, note, param_values};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::interrupt;
use crate::cli::real_time::RealTimeClock;
use crate::cli::repl::pause_notes;
use crate::cli::report::{self, scene_time};
use crate::runtime::front_end::ticks;
use crate::runtime::prompt::Prompt;
use crate::runtime::{EditQueue, Error, MotionRuntime, Report, Value};
use crate::viewer::{Replay, SceneOwner, Viewer};

/// The name of the source of what is typed in the page.
const ENTRY: &str = "entry";

pub struct ViewedScene<'a> {
    script: SceneFiles<'a>,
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

impl<'a> ViewedScene<'a> {
    pub(super) fn new(script: SceneFiles<'a>, viewer: Viewer) -> Outcome<Self> {
        let (runtime, (defaults, presets, to_repeat)) = (script.blank()?, Default::default());
        let mut session = Self {
            script,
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
        };
        match session.load().map_err(CommandError::from) {
            Err(CommandError::Failed(error)) => session.show_load_error(&error),
            outcome => outcome?,
        }
        Ok(session)
    }

    pub fn follow_files(&mut self) {
        if !self.script.scripts.saved().is_empty() {
            match self.load() {
                Ok(()) => note(&format!("reloaded at {}", scene_time(self.runtime.time()))),
                Err(error) => self.show_load_error(&error),
            }
        }
    }

    /// Runs the steps that real time has made due.
    pub fn keep_playing(&mut self) {
        let Some(mut wall_clock) = self.wall_clock.take() else { return };
        let began = Instant::now();
        while wall_clock.is_step_due(&self.runtime, began) {
            if !self.step() {
                return;
            }
        }
        self.wall_clock = Some(wall_clock);
    }

    /// Gives whether the clock may go on.
    fn step(&mut self) -> bool {
        let before = self.runtime.time_in_ticks();
        let report = self.to_repeat.step(&mut self.runtime);
        if interrupt::is_set() {
            return false;
        }
        self.viewer.film(&self.runtime);
        self.show(&report);
        let is_crossed = |end| before < end && end <= self.runtime.time_in_ticks();
        let has_ended = report.has_halted() || self.runtime.length().map(ticks).is_some_and(is_crossed);
        !has_ended && !report.has_reached_breakpoint
    }

    fn show(&mut self, report: &Report) {
        report::show(report.warnings());
        report::show(report.errors());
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
            pause_notes(&pause, None)
                .iter()
                .for_each(|note| self.viewer.note(self.runtime.step_count(), note));
        }
    }

    /// Plays a scene that has just been loaded and seen, unless it has reached a breakpoint in starting.
    fn start(&mut self) {
        if self.has_been_seen && self.prompt.locals(&self.runtime).is_none() {
            self.set_playing(true);
        }
    }

    fn show_load_error(&mut self, error: &Error) {
        report::show(error.problems());
        self.viewer.set_load_errors(error.problems());
        note(match self.sources {
            Some(_) => "the scene carries on as it was",
            None => "the scene will start once this is corrected",
        });
    }

    /// Takes up the files as they are now. If it fails, nothing has changed.
    fn load(&mut self) -> Result<(), Error> {
        let sources = self.script.scripts.read(&mut self.script.blank()?)?;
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
        if let Ok(plain) = self.script.build(sources, &ParamValues::new()) {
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
        let plain = self.script.build(sources, &ParamValues::new())?;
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
        let runtime = if presets.is_empty() { plain } else { self.script.build(sources, &presets)? };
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
        replay.run_to(time, |replay| !replay.has_halted && !interrupt::is_set());
        self.viewer.show_replay(&mut replay, leaves_ghost);
        for (_, report) in &replay.reports {
            report::show(report.warnings());
            report::show(report.errors());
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

impl SceneOwner for ViewedScene<'_> {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime) {
        (&mut self.viewer, &mut self.runtime)
    }

    fn is_playing(&self) -> bool {
        self.wall_clock.is_some()
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.wall_clock = (is_playing && self.sources.is_some()).then(|| RealTimeClock::new(&self.runtime));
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
        self.rerun(self.script.build(sources, &presets)?, EditQueue::default(), 0.0, false)?;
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
        self.rerun(self.script.build(sources, &presets)?, edits, self.moment(), leaves_ghost)?;
        self.presets = presets;
        Ok(())
    }
}
