//! Running texts for a host, and following the programs that they become.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::Script;
use super::locals::is_callable;
use super::prelude::*;
use super::replay::journal::Given;
use crate::lang::compile::{Test, TopForm};
use crate::lang::value::Value;
use crate::schedule::{Program, ProgramRole};

/// Bounds the cache of compiled texts, for a host that generates them.
const MAX_TEXTS: usize = 1024;

/// The texts that `run` has compiled, by text and parameter names.
pub type CompiledTexts = BTreeMap<(String, Vec<String>), TopForm>;

/// Names a program that a host has started. It holds in clones of the runtime, and through a seek or a restore.
///
/// In a scene that has not started that program it names nothing, unless the scene has run the same text on the
/// same target at the same time in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProgramHandle(pub(super) ProgramRef, u32);

impl ProgramHandle {
    /// The handle as a number, to keep beside [saved bytes](MotionRuntime::save) or to pass to another language. It
    /// holds in a scene that is restored directly or replayed, within one release.
    pub fn to_bits(self) -> u128 {
        u128::from(self.1) << 64 | u128::from(self.0.to_bits())
    }

    /// The handle that gave these [bits](Self::to_bits).
    pub fn from_bits(bits: u128) -> Self {
        Self(ProgramRef::from_bits(bits as u64), (bits >> 64) as u32)
    }
}

impl Hash for ProgramHandle {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

/// The value with which a program has ended. It is no root for the collector, so it is valid until script next runs.
#[derive(Clone, Copy)]
pub(crate) struct Returned(pub(super) Value);

/// A text whose definitions are global, and how to start it.
pub(super) struct Forms<'a> {
    pub source: &'a str,
    pub text: &'a str,
    pub mode: &'a Mode,
    pub owner: Owner,
    pub target: Option<&'a str>,
    /// Only for the mode `Prompt`.
    pub given: Option<&'a Given>,
}

/// How [`MotionRuntime::run`] starts a text.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunOptions {
    target: Option<String>,
    params: Vec<(String, super::Value)>,
}

impl RunOptions {
    /// No target and no parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Binds the program to the body of this name. It ends when that body is removed.
    pub fn target(self, body: impl Into<String>) -> Self {
        Self { target: Some(body.into()), ..self }
    }

    /// Gives a name a value, for this run alone.
    pub fn param(mut self, name: impl Into<String>, value: impl Into<super::Value>) -> Self {
        let name = name.into();
        self.params.retain(|(earlier, _)| *earlier != name);
        self.params.push((name, value.into()));
        self
    }
}

impl MotionRuntime {
    /// Starts a program that runs the forms of a script one after another. What it defines is its own. A text
    /// is compiled once, however often it is run.
    ///
    /// # Errors
    /// If the script does not load, or a parameter is not one that it could have. Errors in running it, a
    /// target that does not exist among them, come in later reports.
    pub fn run(
        &mut self,
        script: &(impl Script + ?Sized),
        options: RunOptions,
    ) -> Result<ProgramHandle, Error> {
        let (names, values): (Vec<String>, Vec<_>) = options.params.into_iter().unzip();
        let text = script.text()?;
        let (form, args) = self.prepare_text("run", &text, names.clone(), &values)?;
        let stream = self.scene.streams_mut().run.child();
        let mark = FxBuildHasher.hash_one((self.scene.clock().start, &text, &options.target)) as u32 | 1;
        let program = self.line_up(&form, ProgramRole::Run(mark), Owner::HOST, stream, &args);
        if let Some(launch) = self.scene.schedule_mut().launches.back_mut() {
            launch.target.clone_from(&options.target);
        }
        self.launch_waiting(OnError::KeepGoing);
        let (text, target) = (self.journal.share(&text), options.target);
        let params: Vec<_> = names.into_iter().zip(values.into_iter().map(Data)).collect();
        self.journal.setup.learn_run(program, &text, &params, self.scene.schedule());
        self.note(|_| Edit::Run { text, target, params });
        Ok(ProgramHandle(program, mark))
    }

    /// A text as a function of `params`, and its arguments, which are valid until script next runs.
    pub(super) fn prepare_text(
        &mut self,
        name: &str,
        text: &str,
        params: Vec<String>,
        values: &[super::Value],
    ) -> Result<(TopForm, Vec<Value>), Error> {
        // Bad values are refused before compiling, which may load files. That may collect them, so they are imported
        // again afterwards.
        let (key, args) = ((text.to_owned(), params), self.import_all(values)?);
        if let Some(form) = self.texts.get(&key) {
            return Ok((form.clone(), args));
        }
        key.1.iter().try_for_each(|param| super::api::check_name(param))?;
        let mut compiled = self.compile(name, text, &Mode::Function(key.1.clone()))?;
        let form = compiled.forms.pop().expect("a function's text gives a form");
        if self.texts.len() >= MAX_TEXTS {
            self.forget_texts();
        }
        self.scene.variables_mut().kept.push(Value::Function(form.code));
        self.texts.insert(key, form.clone());
        self.install(compiled, Owner::HOST, &[]);
        Ok((form, self.import_all(values)?))
    }

    /// Empties the cache of compiled texts. Call when a name may have come to mean something else.
    pub(super) fn forget_texts(&mut self) {
        self.texts.clear();
        self.scene.variables_mut().kept.clear();
    }

    pub(super) fn handle(&self, program: ProgramRef) -> ProgramHandle {
        ProgramHandle(program, self.scene.schedule().program(program).map_or(0, Program::mark))
    }

    pub(super) fn running(&self, ProgramHandle(program, mark): ProgramHandle) -> Option<&Program> {
        let found = self.scene.schedule().program(program)?;
        (found.mark() == mark && !self.hosted.stopped.contains(&program)).then_some(found)
    }

    /// Whether a program has yet to end.
    pub fn is_running(&self, program: ProgramHandle) -> bool {
        self.running(program).is_some()
    }

    /// Cuts a program, if it is still running.
    pub fn stop(&mut self, program: ProgramHandle) {
        if !self.is_running(program) {
            return;
        }
        if self.is_hosted {
            self.hosted.stopped.insert(program.0);
        } else if let Some(edit) = self.stopping(program.0) {
            self.execute_edit(|executor| executor.stop(program.0));
            self.note(|_| edit);
        }
    }

    /// Stops every program that the host has started, or that one of those has.
    #[cfg(feature = "viewer")]
    pub(crate) fn stop_host_programs(&mut self) {
        self.stop_programs_of(Owner::HOST);
    }

    #[cfg(feature = "viewer")]
    pub(super) fn stop_programs_of(&mut self, owner: Owner) {
        let schedule = self.scene.schedule();
        let mut programs = schedule.programs_in_order();
        programs.retain(|program| schedule.programs[program.id].owner == owner);
        programs.into_iter().for_each(|program| self.stop(self.handle(program)));
    }

    /// The name of the body to which a running program is bound.
    pub fn target_of(&self, program: ProgramHandle) -> Option<&str> {
        let schedule = self.scene.schedule();
        let Some(root) = self.running(program)?.root else {
            return schedule.launches.iter().rfind(|launch| launch.program == program.0)?.target.as_deref();
        };
        let body = schedule.scopes[root].target?;
        let own_name = || self.physics.contains(body).then(|| self.physics.name(body));
        self.hosted.registry.name(body).or_else(own_name)
    }

    /// Starts the forms of a text, whose definitions are global: each as a program if `mode` is `Prompt`, or
    /// all as one if it is `Sequence`. [`MotionRuntime::take_finished`] tells how they end.
    pub(super) fn start_forms(
        &mut self,
        name: &str,
        text: &str,
        mode: &Mode,
        owner: Owner,
        target: Option<&str>,
    ) -> Result<Vec<ProgramHandle>, Error> {
        self.start_undoably(Forms { source: name, text, mode, owner, target, given: None }, self.has_future())
    }

    /// If it `keeps_future`, forms that fail, or only read and print, leave the run and its journal as they were.
    pub(super) fn start_undoably(
        &mut self,
        Forms { source, text, mode, owner, target, given }: Forms,
        keeps_future: bool,
    ) -> Result<Vec<ProgramHandle>, Error> {
        let (programs_made, errors) = (self.scene.schedule().programs_made, self.scene.outbox().error_count);
        let before = self.before_query(keeps_future);
        let values = self.given_values(given, text)?.into_iter();
        let (names, args): (Vec<_>, Vec<_>) =
            values.map(|(name, value)| ((name, is_callable(value)), value)).unzip();
        let with_names = (!names.is_empty()).then_some(Mode::PromptWith(names));
        let compiled = self.compile(source, text, with_names.as_ref().unwrap_or(mode))?;
        let programs = self.install(compiled, owner, &args);
        let launches = &mut self.scene.schedule_mut().launches;
        for launch in launches.iter_mut().filter(|launch| programs.contains(&launch.program)) {
            launch.target = target.map(str::to_owned);
        }
        self.launch_waiting(OnError::Stop);
        let has_failed = self.scene.outbox().error_count > errors;
        if self.leaves_future(&before, has_failed) {
            self.scene.schedule_mut().programs_made = programs_made;
            if has_failed {
                self.scene.outbox_mut().finished = programs.iter().map(|program| (*program, None)).collect();
            }
        } else {
            self.keep_last_value(programs.last().copied().filter(|_| *mode == Mode::Prompt));
            self.note(|journal| Edit::Enter {
                source: journal.share(source),
                text: journal.share(text),
                target: target.map(str::to_owned),
                in_sequence: *mode == Mode::Sequence,
                at_prompt: owner == Owner::PROMPT,
                given: given.cloned(),
            });
        }
        Ok(programs.into_iter().map(|program| self.handle(program)).collect())
    }

    /// Starts a test, whose code the scene has kept.
    pub(super) fn start_test(&mut self, test: &Test) -> ProgramHandle {
        let form = TopForm::plain(test.code, test.span);
        let program = self.line_up(&form, ProgramRole::Test, Owner::HOST, RngStream::new(u64::MAX), &[]);
        self.launch_waiting(OnError::Stop);
        self.handle(program)
    }

    /// The programs of `start_forms` and the tests that have ended, each with its value unless it failed.
    pub(crate) fn take_finished(&mut self) -> Vec<(ProgramHandle, Option<Returned>)> {
        let finished = std::mem::take(&mut self.scene.outbox_mut().finished);
        finished.into_iter().map(|(program, value)| (self.handle(program), value.map(Returned))).collect()
    }
}
