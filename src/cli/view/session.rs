//! A viewed scene: its clock, and making its run again when a file is saved or a slider moves.

use std::collections::VecDeque;

use super::note;
use super::script::{self, Script, Sources, Values};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::interrupt;
use crate::cli::pace::Pace;
use crate::cli::report::{self, scene_time};
use crate::lang::compile::Mode;
use crate::runtime::journal::{Edit, Entry};
use crate::runtime::{Error, MotionRuntime, Report};
use crate::schedule::{Owner, ticks};
use crate::viewer::{Director, Hands, Reel, Viewer};

/// The name of the source of what is typed in the page.
const ENTRY: &str = "entry";
/// The latest so many reports of a replay are shown.
const MOST_REPORTS: usize = 1000;

pub struct Session<'a> {
    script: Script<'a>,
    viewer: Viewer,
    runtime: MotionRuntime,
    /// The latest that loaded. Until some have, the scene is empty and its clock stands.
    sources: Option<Sources>,
    /// As the sources and flags give them.
    defaults: Values,
    /// The sliders' values with which the run began.
    presets: Values,
    /// The slider that has made this run, whose further moves keep the same ghost.
    slider: Option<String>,
    /// What the user did later in the run that this one replaces. It comes again, unless they do something else.
    to_repeat: VecDeque<Entry>,
    /// The length of the journal when the user's last edit had been noticed.
    edits: usize,
    /// `None` while paused.
    pace: Option<Pace>,
    has_been_seen: bool,
}

impl<'a> Session<'a> {
    pub fn new(script: Script<'a>, viewer: Viewer) -> Outcome<Self> {
        let (runtime, (defaults, presets, to_repeat)) = (script.blank()?, Default::default());
        let mut session = Self {
            script,
            viewer,
            runtime,
            sources: None,
            defaults,
            presets,
            slider: None,
            to_repeat,
            edits: 0,
            pace: None,
            has_been_seen: false,
        };
        match session.load().map_err(Failure::from) {
            Err(Failure::Failed(error)) => session.refuse(&error),
            outcome => outcome?,
        }
        Ok(session)
    }

    pub fn follow_files(&mut self) {
        if self.script.is_saved() {
            match self.load() {
                Ok(()) => note(&format!("reloaded at {}", scene_time(self.runtime.time()))),
                Err(error) => self.refuse(&error),
            }
        }
    }

    /// Runs the steps that real time has made due.
    pub fn keep_playing(&mut self) {
        let Some(mut pace) = self.pace.take() else { return };
        let mut frame = pace.frame();
        while frame.is_step_due(&self.runtime) {
            if !self.step() {
                return;
            }
        }
        self.pace = Some(pace);
    }

    /// Gives whether the clock may go on.
    fn step(&mut self) -> bool {
        let before = self.runtime.scene.schedule.clock.start;
        let report = step_repeating(&mut self.runtime, &mut self.to_repeat);
        if interrupt::is_set() {
            return false;
        }
        self.viewer.film(&self.runtime);
        self.show(&report);
        let is_crossed = |end| before < end && end <= self.runtime.scene.schedule.clock.start;
        !report.has_halted() && !self.runtime.scene.length().map(ticks).is_some_and(is_crossed)
    }

    fn show(&mut self, report: &Report) {
        report::show(report.warnings());
        report::show(report.errors());
        self.viewer.report(self.runtime.scene.schedule.clock.step, report);
        self.edits = self.runtime.journal.len();
    }

    fn refuse(&mut self, error: &Error) {
        report::show(error.problems());
        self.viewer.set_refusal(error.problems());
        note(match self.sources {
            Some(_) => "the scene carries on as it was",
            None => "the scene will start once this is mended",
        });
    }

    /// Takes up the files as they are now. If it fails, nothing has changed.
    fn load(&mut self) -> Result<(), Error> {
        let sources = self.script.read()?;
        if self.viewer.carries_on == Some(true) && self.sources.is_some() {
            self.carry_on(&sources)?;
        } else {
            self.replay(&sources)?;
        }
        self.viewer.set_refusal(&[]);
        if self.sources.replace(sources).is_none() {
            self.set_playing(self.has_been_seen);
        }
        self.slider = None;
        Ok(())
    }

    fn carry_on(&mut self, sources: &Sources) -> Result<(), Error> {
        script::reload(&mut self.runtime, sources)?;
        self.viewer.clear_problems();
        self.viewer.film(&self.runtime);
        self.notice_edit();
        Ok(())
    }

    fn replay(&mut self, sources: &Sources) -> Result<(), Error> {
        let plain = self.script.build(sources, &Values::new())?;
        let (defaults, latest) = (script::values(&plain), script::values(&self.runtime));
        // A default that has been edited overrules its slider, and so does a range that now leaves it out.
        let stands = |name: &String| {
            let range = plain.scene.param_ranges.get(name);
            defaults.get(name).is_some_and(|default| self.defaults.get(name) == Some(default))
                && range
                    .zip(latest.get(name))
                    .is_none_or(|([low, high], value)| (low..=high).contains(&value))
        };
        // An entry could hide the very definition that has been saved.
        let edits = self.users_edits(false, stands);
        let mut presets = self.presets.clone();
        presets.retain(|name, _| stands(name));
        let runtime = if presets.is_empty() { plain } else { self.script.build(sources, &presets)? };
        (self.defaults, self.presets) = (defaults, presets);
        self.rerun(runtime, edits, self.moment(), true);
        Ok(())
    }

    /// The time on show.
    fn moment(&self) -> f64 {
        if self.is_playing() { self.runtime.time() } else { self.viewer.moment() as f64 * self.runtime.dt() }
    }

    fn users_edits(&self, with_entries: bool, keeps_param: impl Fn(&String) -> bool) -> VecDeque<Entry> {
        // What comes before the sources is the command line's, or a preset.
        let is_load = |entry: &Entry| matches!(*entry.edit, Edit::SetSource { .. } | Edit::SetSources(_));
        let made = self.runtime.journal.entries().skip_while(|entry| !is_load(entry));
        let is_kept = |entry: &&Entry| match &*entry.edit {
            Edit::Param { name, .. } => keeps_param(name),
            Edit::Enter { .. } => with_entries,
            edit => Hands::could_make(edit),
        };
        made.chain(&self.to_repeat).filter(is_kept).cloned().collect()
    }

    /// Brings a new scene up to a time, with the user's edits, and shows it in place of the old.
    fn rerun(
        &mut self,
        mut runtime: MotionRuntime,
        mut edits: VecDeque<Entry>,
        time: f64,
        leaves_ghost: bool,
    ) {
        let (mut reel, mut reports) = (Reel::default(), VecDeque::new());
        repeat_due(&mut runtime, &mut edits);
        let (mut report, end) = (runtime.take_report(), runtime.nearest_step(time));
        loop {
            reel.reach(&runtime);
            let (step, has_halted) = (runtime.scene.schedule.clock.step, report.has_halted());
            if !(report.output().is_empty() && report.errors().is_empty() && report.warnings().is_empty()) {
                let is_full = reports.len() >= MOST_REPORTS;
                reports.pop_front_if(|(_, report): &mut (_, Report)| is_full && report.errors().is_empty());
                reports.extend((reports.len() < MOST_REPORTS).then_some((step, report)));
            }
            if has_halted {
                self.pace = None;
            }
            if step >= end || has_halted || interrupt::is_set() {
                break;
            }
            report = step_repeating(&mut runtime, &mut edits);
        }
        self.viewer.show(reel, leaves_ghost);
        for (step, report) in &reports {
            report::show(report.warnings());
            report::show(report.errors());
            self.viewer.report(*step, report);
        }
        (self.edits, self.runtime, self.to_repeat) = (runtime.journal.len(), runtime, edits);
        self.set_playing(self.is_playing());
    }
}

impl Director for Session<'_> {
    fn parts(&mut self) -> (&mut Viewer, &mut MotionRuntime) {
        (&mut self.viewer, &mut self.runtime)
    }

    fn is_playing(&self) -> bool {
        self.pace.is_some()
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.pace = (is_playing && self.sources.is_some()).then(|| Pace::new(&self.runtime));
    }

    fn step_once(&mut self) {
        self.pace = None;
        if self.sources.is_some() {
            self.step();
        }
    }

    fn restart(&mut self) -> Result<(), Error> {
        let Some(sources) = &self.sources else { return Ok(()) };
        let mut presets = script::values(&self.runtime);
        presets.retain(|name, value| self.defaults.get(name).is_some_and(|default| default != value));
        let runtime = self.script.build(sources, &presets)?;
        (self.presets, self.slider) = (presets, None);
        self.rerun(runtime, VecDeque::new(), 0.0, false);
        Ok(())
    }

    fn evaluate_for_page(&mut self, text: &str) -> Result<String, Error> {
        let asked = self.runtime.ask(ENTRY, text, &Mode::Prompt, Owner::PROMPT, None)?;
        let (finished, mut report) = (self.runtime.take_finished(), self.runtime.take_report());
        let errors = std::mem::take(&mut report.errors);
        self.viewer.report(self.runtime.scene.schedule.clock.step, &report);
        if report.has_halted() {
            self.pace = None;
        }
        if !errors.is_empty() {
            return Err(Error::from_problems(errors));
        }
        match finished.into_iter().find(|(program, _)| Some(program) == asked.last()) {
            Some((_, Some(value))) => self.runtime.print(value).map_err(Error::from_fault),
            _ if asked.iter().any(|program| self.runtime.is_running(*program)) => Ok("; running".into()),
            _ => Ok(String::new()),
        }
    }

    fn notice_edit(&mut self) {
        if self.runtime.journal.len() != self.edits && !std::mem::take(&mut self.to_repeat).is_empty() {
            self.viewer.take_over(&mut self.runtime);
        }
        let report = self.runtime.take_report();
        self.show(&report);
        if let Some(pace) = &mut self.pace {
            pace.follow(&self.runtime);
        }
    }

    fn notice_tab(&mut self) {
        if !std::mem::replace(&mut self.has_been_seen, true) {
            self.set_playing(true);
        }
    }

    /// A value from which something was made has its effect only on a run that begins with it.
    fn rerun_with(&mut self, name: &str, value: f64) -> Result<bool, Error> {
        let Some(sources) = self.sources.as_ref().filter(|_| self.runtime.holds_on_to_param(name)) else {
            return Ok(false);
        };
        let mut presets = self.presets.clone();
        presets.insert(name.to_owned(), value);
        let runtime = self.script.build(sources, &presets)?;
        self.presets = presets;
        let is_first_move = self.slider.replace(name.to_owned()).is_none_or(|last| last != name);
        self.rerun(runtime, self.users_edits(true, |param| param != name), self.moment(), is_first_move);
        Ok(true)
    }
}

fn step_repeating(runtime: &mut MotionRuntime, edits: &mut VecDeque<Entry>) -> Report {
    let report = runtime.step();
    runtime.take_finished();
    repeat_due(runtime, edits);
    report
}

fn repeat_due(runtime: &mut MotionRuntime, edits: &mut VecDeque<Entry>) {
    while let Some(entry) = edits.pop_front_if(|entry| entry.time <= runtime.scene.schedule.clock.start) {
        let is_of_lost_body =
            matches!(&*entry.edit, Edit::Run { target: Some(body), .. } if runtime.body(body).is_none());
        if !is_of_lost_body {
            // An edit that no longer fits the scene is left out.
            let _ = runtime.apply(&entry.edit);
        }
    }
}
