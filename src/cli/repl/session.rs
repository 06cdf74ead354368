//! A session: its scene, and what becomes of each entry.

use std::path::Path;

use super::clock::Playback;
use super::console::ReplConsole;
use super::programs::ProgramNumbers;
use super::seek::Fork;
use super::{Outcome, commands, entries};
use crate::cli::setup::{Setup, is_standard_stream};
use crate::cli::{interrupt, streams};
use crate::lang::compile::Mode;
use crate::lang::form::Form;
use crate::lang::read::{read, tokens};
use crate::lang::source::{Source, SourceId};
use crate::lang::wording::{counted, counted_as};
use crate::runtime::prompt::Prompt;
use crate::runtime::{ActivityState, BuildLog, Error, MotionRuntime, ProgramHandle, Report, Returned};
use crate::viewer::{HISTORY, Viewer};

/// The name of the source of all that is typed.
pub const PROMPT: &str = "repl";

/// The `nil` that these give is not shown, nor that of a form which has printed.
const DECLARING: [&str; 9] = ["def", "defn", "defn-", "defmacro", "var", "param", "use", "scene", "test"];

/// A terminal shows this many bytes of a value.
const MAX_VALUE_BYTES: usize = 4000;

pub struct Repl<'a> {
    pub setup: &'a Setup,
    pub runtime: MotionRuntime,
    pub console: ReplConsole,
    pub numbering: ProgramNumbers,
    pub build_log: BuildLog,
    pub prompt: Prompt,
    /// The body to which each form is bound.
    pub target: Option<String>,
    /// `None` while the clock is paused.
    pub playback: Option<Playback>,
    /// `None` unless steps will repeat what was run before a seek.
    pub fork: Option<Fork>,
    /// `None` until `:view`.
    pub viewer: Option<Viewer>,
    pub has_quit: bool,
}

impl<'a> Repl<'a> {
    pub fn new(setup: &'a Setup) -> Result<Self, Error> {
        let mut runtime = setup.runtime()?;
        runtime.keep_history(HISTORY);
        Ok(Self {
            setup,
            runtime,
            console: ReplConsole::default(),
            numbering: ProgramNumbers::default(),
            build_log: BuildLog::default(),
            prompt: Prompt::default(),
            target: None,
            playback: None,
            fork: None,
            viewer: None,
            has_quit: false,
        })
    }

    pub fn is_over(&self) -> bool {
        self.has_quit || interrupt::is_terminated() || streams::is_output_closed()
    }

    pub fn is_interrupted(&self) -> bool {
        interrupt::is_set() || interrupt::is_terminated()
    }

    /// Carries out a command, or evaluates forms up to the first that fails.
    pub fn enter(&mut self, entry: &str) {
        let outcome =
            if entries::is_command(entry) { commands::obey(self, entry) } else { self.evaluate(entry) };
        if let Err(error) = outcome {
            self.console.error(&error);
        }
        self.notice_dropped_future();
        self.film();
        self.playback = self.playback.take().map(|_| Playback::new(&self.runtime));
    }

    pub fn evaluate(&mut self, entry: &str) -> Outcome {
        let source = Source::new(SourceId::default(), PROMPT, entry);
        let (forms, mistakes) = read(&source, self.runtime.limits().nesting);
        if mistakes.iter().any(|mistake| mistake.is_error()) {
            return self.runtime.compile(PROMPT, entry, &Mode::Prompt).map(drop);
        }
        // Functions that are entered together are compiled together, so that they can call each other.
        let is_function = |form: &Form| matches!(form.head(), Some("defn" | "defn-"));
        for group in forms.chunk_by(|a, b| is_function(a) && is_function(b)) {
            let text = &source.text[group[0].span.range().start..group[group.len() - 1].span.range().end];
            if self.is_interrupted() || !self.evaluate_group(text, group[0].head().unwrap_or_default())? {
                break;
            }
        }
        Ok(())
    }

    /// Gives whether it went well.
    fn evaluate_group(&mut self, text: &str, head: &str) -> Result<bool, Error> {
        self.drop_lost_target();
        let entry = self.prompt.entry(&self.runtime, PROMPT, text)?;
        let before = BuildLog::mark(&mut self.runtime, &entry);
        // A form that was bound to the body that it replaces would be cut half way.
        let is_spared = |target: &String| !makes_body(text, target);
        let bound = self.target.clone().or_else(|| self.prompt.target(&self.runtime)).filter(is_spared);
        let target = self.target.clone().filter(is_spared);
        let asked = self.runtime.enter(&entry, bound.as_deref())?;
        self.notice_dropped_future();
        let (mut finished, report) = (self.runtime.take_finished(), self.runtime.take_report());
        self.show(&report);
        let own: Vec<_> = finished.extract_if(.., |(program, _)| asked.contains(program)).collect();
        let has_failed = own.iter().any(|(_, value)| value.is_none());
        if !has_failed {
            self.build_log.note_form(&entry, target, before, &self.runtime);
        }
        if head == "test" {
            self.console.note("a test does not run here: put it in a file, for `jounce test`");
        }
        let is_nil_noise = DECLARING.contains(&head) || !report.output().is_empty();
        for value in own.into_iter().filter_map(|(_, value)| value) {
            if !(is_nil_noise && value.is_nil()) {
                self.prompt.remember(&self.runtime, &entry, value);
                self.show_value(value)?;
            }
        }
        self.tell_of_ended(&finished);
        if let ("wait", [program]) = (head, &asked[..])
            && let Some(time) = self.time_awaited(*program)
        {
            self.runtime.stop(*program);
            self.run_for(time);
        } else {
            self.tell_of_started(asked.first().copied());
        }
        Ok(!has_failed)
    }

    fn time_awaited(&self, program: ProgramHandle) -> Option<f64> {
        match self.runtime.describe(program)?.activities.first()?.state {
            ActivityState::Timed(time) => Some(time),
            ActivityState::NextStep => Some(crate::runtime::front_end::seconds(1)),
            _ => None,
        }
    }

    fn show_value(&mut self, value: Returned) -> Outcome {
        let text = self.runtime.print(value).map_err(|fault| {
            let hint = "name the value with `def`, and look at parts of it";
            Error::new(format!("the value cannot be shown: {}", fault.message), hint)
        })?;
        if text.len() > MAX_VALUE_BYTES && self.console.is_terminal {
            self.console.line(&format!("{}…", &text[..text.floor_char_boundary(MAX_VALUE_BYTES)]));
            self.console.note("the value is cut short; `println` shows all of it");
        } else {
            self.console.line(&text);
        }
        Ok(())
    }

    fn drop_lost_target(&mut self) {
        if let Some(name) = self.target.take_if(|name| self.runtime.body(name).is_none()) {
            self.console.note(format!("\"{name}\" has gone, so there is no target"));
        }
    }

    /// Loads a file, in place of an earlier version. If it fails, nothing has changed.
    pub fn load(&mut self, path: &Path) -> Outcome {
        if is_standard_stream(path) {
            return Err(Error::new("the REPL cannot load standard input", "name a file"));
        }
        let (name, text) = self.setup.read_source(&mut self.runtime, path)?;
        if crate::cli::run::is_take(&name, &text) {
            return Err(Error::new(
                format!("`{name}` is a take, not a script"),
                "replay it with `jounce run`",
            ));
        }
        let is_reload = self.runtime.sources().any(|known| known == name);
        let changes = self.runtime.reload(&[(&*name, &*text)])?;
        self.notice_dropped_future();
        self.viewer.iter_mut().for_each(Viewer::clear_problems);
        self.build_log.note_file(&name, &text, &self.runtime);
        self.show_pending();
        self.tell_of_scene(&if is_reload {
            format!("reloaded {name} ({changes})")
        } else {
            format!("loaded {name}")
        });
        Ok(())
    }

    /// Sums up a scene whose programs are too many, or too familiar, to be announced one by one.
    pub fn tell_of_scene(&mut self, occasion: &str) {
        self.numbering.number_new(&self.runtime);
        let programs = self.runtime.programs().len();
        let bodies = counted_as(self.runtime.bodies().len(), "body", "bodies");
        self.console.note(format!("{occasion}: the scene has {bodies} and {}", counted(programs, "program")));
        self.drop_lost_target();
        if programs > 0 {
            self.tell_how_to_run();
        }
    }

    /// Shows what scripts have done outside a step.
    pub fn show_pending(&mut self) {
        let (finished, report) = (self.runtime.take_finished(), self.runtime.take_report());
        self.show(&report);
        self.tell_of_ended(&finished);
    }

    pub fn show(&mut self, report: &Report) {
        self.console.report(report);
        if let Some(viewer) = &mut self.viewer {
            viewer.report(self.runtime.step_count(), report);
        }
        if report.has_halted() {
            self.numbering.watched.clear();
            self.playback = None;
            self.console.note("`halt` has stopped every program");
        }
        if report.has_reached_breakpoint {
            self.pause_at_breakpoint();
        }
    }

    /// Cuts the programs and runs what they deferred.
    pub fn finish(&mut self) {
        interrupt::clear();
        self.runtime.finish();
        self.console.report(&self.runtime.take_report());
        self.console.end_line();
    }
}

fn makes_body(form: &str, name: &str) -> bool {
    let words: Vec<&str> = tokens(form).map(|token| &form[token.range()]).collect();
    words.windows(3).any(|call| call[..2] == ["(", "body"] && call[2].trim_matches('"') == name)
}
