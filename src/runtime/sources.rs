//! Loading, replacing and removing sources.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::journal::{Edit, Outside};
use super::{Error, MotionRuntime, Problem, Script};
use crate::lang::compile::{Compiled, Findings, Mode, TopForm, compile};
use crate::lang::read::decode;
use crate::lang::value::Value;
use crate::schedule::{Launch, Owner, ProgramRef, Role, Stream};

/// What a top-level form's error does to the forms after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnError {
    Stop,
    KeepGoing,
}

#[derive(Clone)]
pub struct Sources {
    /// Used files too, in the order loaded, each with an owner for each of its top-level forms.
    loaded: IndexMap<Arc<str>, Range<u32>, FxBuildHasher>,
    next_owner: u32,
}

impl Default for Sources {
    fn default() -> Self {
        Self { loaded: IndexMap::default(), next_owner: Owner::PROMPT.0 + 1 }
    }
}

impl MotionRuntime {
    /// Loads a script and starts its top-level forms. A source of the same name is replaced: its programs
    /// stop, and what it made goes.
    ///
    /// # Errors
    /// If the script does not load, or a top-level form fails before it first waits. Nothing has changed then.
    pub fn set_source(&mut self, name: &str, script: &(impl Script + ?Sized)) -> Result<(), Error> {
        let (text, before) = (&script.text()?, self.clone());
        let earlier_errors = self.pending.errors.len();
        let compiled = self.compile(name, text, &Mode::File)?;
        self.start(compiled, OnError::Stop);
        if self.pending.errors.len() > earlier_errors {
            let errors = self.pending.errors.split_off(earlier_errors);
            *self = before;
            return Err(Error::from_problems(errors));
        }
        self.note(|journal| Edit::SetSource { name: name.into(), text: journal.share(text) });
        Ok(())
    }

    /// Stops a source's programs, and removes what it made and defined. Gives whether there was one.
    pub fn remove_source(&mut self, name: &str) -> bool {
        let was_loaded = self.sources.loaded.contains_key(name);
        self.unload(name);
        self.library.withdraw(name);
        self.forget_texts();
        self.forget_withdrawn();
        self.note(|_| Edit::RemoveSource(name.into()));
        was_loaded
    }

    /// The names of the sources, and of the files that they use, in the order loaded.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.loaded.keys().map(|name| &**name)
    }

    /// A file's bytes as text, or an error that names their encoding.
    pub(crate) fn decode(&mut self, name: &str, bytes: &[u8]) -> Result<String, Error> {
        decode(bytes).map_err(|error| {
            let (source, diagnostic) = self.library.undecodable(name, error);
            let findings = Findings { diagnostics: vec![diagnostic], sources: vec![source] };
            Error::from_problems(Problem::from_findings(findings, &self.library))
        })
    }

    /// Compiles a text without running it. Warnings go in the next report.
    pub(crate) fn compile(&mut self, name: &str, text: &str, mode: &Mode) -> Result<Compiled, Error> {
        self.heap.meter.refill();
        let (source, outside) =
            (self.library.new_source(name, text), Outside::new(&self.journal, &self.additions));
        let mut files = outside.files(self.loader.files(self.limits()));
        let (compiled, findings) = compile(&mut self.library, &mut self.heap, &mut files, &source, mode);
        drop(files);
        self.note_findings(self.scene.schedule.clock.start, outside.findings());
        let problems = Problem::from_findings(findings, &self.library);
        let Some(compiled) = compiled else { return Err(Error::from_problems(problems)) };
        self.pending.warnings.extend(problems);
        self.hosted.has_new_code = true;
        self.scene.globals.resize(self.library.global_count(), None);
        if !compiled.files.is_empty() || compiled.forms.iter().any(|form| !form.defines.is_empty()) {
            self.forget_texts();
        }
        Ok(compiled)
    }

    /// Loads a file and starts its forms, whose errors go in the next report.
    pub(crate) fn load(&mut self, name: &str, text: &str, on_error: OnError) -> Result<(), Error> {
        let compiled = self.compile(name, text, &Mode::File)?;
        self.start(compiled, on_error);
        self.note(|_| Edit::load([(name, text)], on_error == OnError::KeepGoing));
        Ok(())
    }

    /// The second half of `load`. No script may run between the two, as that could collect the code.
    pub(crate) fn start(&mut self, compiled: Compiled, on_error: OnError) {
        self.install(compiled, Owner::HOST, &[]);
        self.launch_waiting(on_error);
    }

    /// Replaces the files that were compiled, and lines up all the forms to start. The forms that are of
    /// no file belong to `owner`, get `args`, and are given back.
    pub(super) fn install(&mut self, compiled: Compiled, owner: Owner, args: &[Value]) -> Vec<ProgramRef> {
        // The old programs' cleanup may collect garbage, and the new code is not in the scene yet.
        let kept = self.scene.kept.len();
        self.scene
            .kept
            .extend(compiled.forms.iter().map(|form| Value::Function(form.code)).chain(args.iter().copied()));
        for file in compiled.files.iter().rev() {
            self.unload(&file.name);
        }
        self.scene.kept.truncate(kept);
        self.forget_withdrawn();

        let mut next_owners = BTreeMap::new();
        for source in compiled.files {
            let count = compiled.forms.iter().filter(|form| form.span.source == source.id).count() as u32;
            let owners = self.sources.next_owner..self.sources.next_owner + count;
            self.sources.next_owner = owners.end;
            next_owners.insert(source.id, owners.clone());
            self.sources.loaded.insert(source.name.clone(), owners);
        }
        let (mut asked, mut twins) = (Vec::new(), BTreeMap::new());
        for form in &compiled.forms {
            match next_owners.get_mut(&form.span.source).and_then(Iterator::next) {
                Some(owner) => {
                    // A form's random stream follows from its text, so that editing others leaves it alone.
                    let twin: &mut u64 = twins.entry(form.fingerprint).or_default();
                    *twin += 1;
                    self.line_up(
                        form,
                        Role::TopLevel,
                        Owner(owner),
                        Stream::new(form.fingerprint ^ *twin),
                        &[],
                    );
                }
                None => {
                    let stream = self.scene.asked_streams.child();
                    asked.push(self.line_up(form, Role::Asked, owner, stream, args));
                }
            }
        }
        asked
    }

    pub(super) fn line_up(
        &mut self,
        form: &TopForm,
        role: Role,
        owner: Owner,
        stream: Stream,
        args: &[Value],
    ) -> ProgramRef {
        let schedule = &mut self.scene.schedule;
        let program = schedule.add_program(role, owner, form.span, stream);
        schedule.launches.push_back(Launch { program, code: form.code, args: args.to_vec(), target: None });
        program
    }

    pub(super) fn launch_waiting(&mut self, on_error: OnError) {
        if !self.is_hosted {
            self.execute(None, |executor| executor.launch_waiting(on_error == OnError::Stop));
        }
    }

    fn unload(&mut self, name: &str) {
        let Some(owners) = self.sources.loaded.shift_remove(name) else { return };
        self.scene.files.clear();
        self.scene.inputs.controls.retain(|_, (_, owner)| !owners.contains(&owner.0));
        if self.is_hosted {
            return self.hosted.unloaded.push(owners);
        }
        self.execute(None, |executor| {
            executor.stop_owned(|owner| owners.contains(&owner.0));
            executor.remove_owned(|owner| owners.contains(&owner.0));
        });
    }

    pub(super) fn forget_withdrawn(&mut self) {
        // Cleanup that waits for the host's world may still need them.
        if !self.hosted.unloaded.is_empty() {
            return;
        }
        let globals = self.scene.globals.iter_mut().zip(0..);
        for (value, _) in
            globals.filter(|(_, id)| self.library.global(crate::lang::value::GlobalId(*id)).source.is_none())
        {
            *value = None;
        }
    }

    /// Ends the run: cuts every program, and runs the top-level `defer`s.
    pub(crate) fn finish(&mut self) {
        self.execute(None, |executor| executor.stop_owned(|_| true));
        self.note(|_| Edit::Finish {});
    }
}
