//! Loading, replacing and removing sources.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Script;
use super::prelude::*;
use super::replay::journal::{ExternalReader, Text};
use crate::lang::check::Host;
use crate::lang::compile::{CompileReport, Outline, TopForm, compile};
use crate::lang::read::decode;
use crate::lang::value::Value;
use crate::scene::form_effects::{FormRecord, SceneSetup};
use crate::schedule::{Launch, ProgramRole};

/// What a top-level form's error does to the forms after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnError {
    Stop,
    KeepGoing,
}

/// Files that have been compiled, and are to start together. No script may run meanwhile, since the collector does
/// not know of their code.
#[derive(Clone, Default)]
pub(crate) struct PendingLoad {
    compiled: Compiled,
    sources: Vec<(String, Text)>,
}

impl PendingLoad {
    pub(super) fn has(&self, name: &str) -> bool {
        self.sources.iter().any(|(own, _)| own == name)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sources {
    /// Used files too, in the order first loaded.
    pub(super) loaded: IndexMap<Arc<str>, LoadedFile, FxBuildHasher>,
    next_owner: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LoadedFile {
    pub source: Arc<Source>,
    pub forms: Vec<LoadedForm>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LoadedForm {
    pub owner: Owner,
    pub defines: Vec<GlobalId>,
    /// As it stands in the latest text.
    pub outline: Arc<Outline>,
    /// As it stood in the text from which it was started.
    pub running: Arc<Outline>,
}

impl Sources {
    pub(super) fn forms(&self) -> impl Iterator<Item = &LoadedForm> {
        self.loaded.values().flat_map(|file| &file.forms)
    }

    pub(super) fn has_any(&self, files: &[Arc<Source>]) -> bool {
        files.iter().any(|file| self.loaded.contains_key(&file.name))
    }
}

/// A form's random stream is seeded by its text, so that editing others leaves it alone. Identical forms are numbered.
pub(super) fn streams(forms: &[TopForm]) -> impl Iterator<Item = RngStream> {
    let mut twins = BTreeMap::new();
    forms.iter().map(move |form| {
        let twin: &mut u64 = twins.entry(form.fingerprint).or_default();
        *twin += 1;
        RngStream::new(form.fingerprint ^ *twin)
    })
}

impl Default for Sources {
    fn default() -> Self {
        Self { loaded: IndexMap::default(), next_owner: Owner::PROMPT.0 + 1 }
    }
}

impl MotionRuntime {
    /// Loads a script and starts its top-level forms. A source of the same name is reloaded: forms that have
    /// not changed carry on, deleted ones stop and what they made goes, and changed ones start again. Variables
    /// keep their values, and bodies their motion.
    ///
    /// # Errors
    /// If the script does not load, or a top-level form fails before it first waits. Nothing has changed then.
    /// In a host's world forms start at the next step, so their errors are in its report.
    pub fn set_source(&mut self, name: &str, script: &(impl Script + ?Sized)) -> Result<(), Error> {
        self.reload(&[(name, script.text()?)]).map(drop)
    }

    /// Stops a source's programs, and removes what it made and defined, with the files that only it used. Gives
    /// whether there was one.
    pub fn remove_source(&mut self, name: &str) -> bool {
        let setup = self.scene_setup();
        let Some(file) = self.sources.loaded.shift_remove(name) else { return false };
        self.retire(&file.forms.iter().map(|form| form.owner).collect());
        self.loaded.withdraw(name);
        self.loaded.mark_outdated(name);
        let unused = self.unload_unused();
        self.retire(&unused.iter().map(|form| form.owner).collect());
        self.remove_unclaimed_bodies();
        self.forget_texts();
        self.settle_scene(setup, SceneSetup::default());
        self.settle_sources();
        self.note(|_| Edit::RemoveSource(name.into()));
        true
    }

    /// Takes out the files that were used and no longer are, and gives their forms, which have yet to be stopped.
    pub(super) fn unload_unused(&mut self) -> Vec<LoadedForm> {
        let unused = std::iter::from_fn(|| self.loaded.withdraw_unused());
        let files = unused.filter_map(|name| self.sources.loaded.shift_remove(&name));
        files.flat_map(|file| file.forms).collect()
    }

    /// The names of the sources, and of the files that they use, in the order loaded.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.loaded.keys().map(|name| &**name)
    }

    /// The latest text of one of the [`sources`](Self::sources).
    pub fn source_text(&self, name: &str) -> Option<&str> {
        Some(&self.sources.loaded.get(name)?.source.text)
    }

    /// Says that no host will send events, so that the check of scripts loaded afterwards may warn of an event
    /// that nothing sends.
    pub fn set_standalone(&mut self) {
        self.additions.is_standalone = true;
    }

    /// The text of the file `name`, from its bytes: UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// # Errors
    /// If they are in another encoding, or are not text. The place is that of the first bad byte.
    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Result<String, Error> {
        decode(bytes).map_err(|error| {
            let (source, diagnostic) = self.loaded.undecodable(name, error);
            let findings = CompileReport { diagnostics: vec![diagnostic], sources: vec![source] };
            Error::from_problems(Problem::from_findings(findings, &self.loaded))
        })
    }

    /// Compiles a text without running it. Warnings go in the next report.
    pub(crate) fn compile(&mut self, name: &str, text: &str, mode: &Mode) -> Result<Compiled, Error> {
        self.heap.meter.refill();
        let (source, outside) =
            (self.loaded.new_source(name, text), ExternalReader::new(&self.journal, &self.additions));
        let mut files = outside.files(self.loader.files(self.limits()));
        let (scene, sources) = (&self.scene, &self.sources);
        let keep_value = |id: GlobalId| match scene.variables().global(id) {
            // What the variable's own form made goes if that form starts again.
            Some(Value::Handle(handle)) => {
                scene.provenance().origin((handle.kind, handle.id)).is_none_or(|origin| {
                    !sources.forms().any(|form| form.owner == origin.owner && form.defines.contains(&id))
                })
            }
            value => value.is_some(),
        };
        let host = match (self.is_hosted, self.additions.is_standalone) {
            (true, _) => Host::OwnsWorld,
            (false, true) => Host::Absent,
            (false, false) => Host::SendsEvents,
        };
        let (compiled, findings) =
            compile(&mut self.loaded, &mut self.heap, &mut files, &source, mode, host, &keep_value);
        drop(files);
        if compiled.is_some() {
            outside.accept_all();
        }
        self.note_external(self.scene.clock().start, outside.changes());
        let problems = Problem::from_findings(findings, &self.loaded);
        let Some(compiled) = compiled else { return Err(Error::from_problems(problems)) };
        self.pending.warnings.extend(problems);
        self.hosted.has_new_code = true;
        self.scene.variables_mut().globals.resize(self.loaded.global_count(), None);
        if !compiled.files.is_empty() || compiled.forms.iter().any(|form| !form.defines.is_empty()) {
            self.forget_texts();
        }
        Ok(compiled)
    }

    /// Loads a file and starts its forms, whose errors go in the next report.
    pub(crate) fn load(&mut self, name: &str, text: &str, on_error: OnError) -> Result<(), Error> {
        let mut load = PendingLoad::default();
        self.add_to_load(&mut load, name, text)?;
        self.start_load(load, on_error);
        Ok(())
    }

    pub(crate) fn add_to_load(
        &mut self,
        load: &mut PendingLoad,
        name: &str,
        text: &str,
    ) -> Result<(), Error> {
        load.compiled.append(self.compile(name, text, &Mode::File)?);
        load.sources.push((name.to_owned(), Text(text.into())));
        Ok(())
    }

    pub(crate) fn start_load(&mut self, PendingLoad { compiled, sources }: PendingLoad, on_error: OnError) {
        self.start(compiled, on_error);
        self.note(|_| Edit::Load { sources, keep_going: on_error == OnError::KeepGoing });
    }

    /// Starts the forms of files, and notes nothing in the journal.
    pub(super) fn start(&mut self, compiled: Compiled, on_error: OnError) {
        self.install(compiled, Owner::HOST, &[]);
        self.launch_waiting(on_error);
    }

    /// Queues all the forms to start, except that files which were loaded before are reloaded at once. The
    /// forms that are of no file belong to `owner`, get `args`, and are given back.
    pub(super) fn install(
        &mut self,
        mut compiled: Compiled,
        owner: Owner,
        args: &[Value],
    ) -> Vec<ProgramRef> {
        let is_of_file = |form: &mut TopForm| compiled.files.iter().any(|file| file.id == form.span.source);
        let asked: Vec<TopForm> = compiled.forms.extract_if(.., |form| !is_of_file(form)).collect();
        if self.sources.has_any(&compiled.files) {
            let kept = self.scene.variables().kept.len();
            let code = asked.iter().map(|form| Value::Function(form.code));
            self.scene.variables_mut().kept.extend(code.chain(args.iter().copied()));
            // Any errors are in the next report.
            let _ = self.revise(compiled, &BTreeSet::new(), OnError::KeepGoing);
            self.scene.variables_mut().kept.truncate(kept);
        } else {
            let mut forms: BTreeMap<_, Vec<LoadedForm>> = BTreeMap::new();
            for (form, stream) in compiled.forms.iter().zip(streams(&compiled.forms)) {
                forms.entry(form.span.source).or_default().push(self.line_up_loaded(form, stream));
            }
            for source in compiled.files {
                let forms = forms.remove(&source.id).unwrap_or_default();
                self.sources.loaded.insert(source.name.clone(), LoadedFile { source, forms });
            }
        }
        let line_up = |form| {
            let stream = self.scene.streams_mut().asked.child();
            self.line_up(form, ProgramRole::Asked, owner, stream, args)
        };
        asked.iter().map(line_up).collect()
    }

    /// Queues a form of a file, under an owner of its own.
    pub(super) fn line_up_loaded(&mut self, form: &TopForm, stream: RngStream) -> LoadedForm {
        let owner = Owner(self.sources.next_owner);
        self.sources.next_owner += 1;
        self.scene.form_effects_mut().forms.insert(owner, FormRecord::default());
        self.line_up(form, ProgramRole::TopLevel, owner, stream, &[]);
        LoadedForm {
            owner,
            defines: form.defines.clone(),
            outline: form.outline.clone(),
            running: form.outline.clone(),
        }
    }

    /// Makes a program of a form, and queues it for `launch_waiting`.
    pub(super) fn line_up(
        &mut self,
        form: &TopForm,
        role: ProgramRole,
        owner: Owner,
        stream: RngStream,
        args: &[Value],
    ) -> ProgramRef {
        let schedule = self.scene.schedule_mut();
        let program = schedule.add_program(role, owner, form.span, stream);
        schedule.launches.push_back(Launch { program, code: form.code, args: args.to_vec(), target: None });
        program
    }

    pub(super) fn launch_waiting(&mut self, on_error: OnError) {
        if !self.is_hosted {
            self.execute_edit(|executor| executor.launch_waiting(on_error == OnError::Stop));
        }
    }

    /// Clears the globals that no source defines any more.
    pub(super) fn forget_withdrawn(&mut self) {
        // Cleanup that waits for the host's world may still need them.
        if !self.hosted.unloaded.is_empty() {
            return;
        }
        let globals = self.scene.variables_mut().globals.iter_mut().zip(0..);
        for (value, _) in globals.filter(|(_, id)| self.loaded.global(GlobalId(*id)).source.is_none()) {
            *value = None;
        }
    }

    /// Ends the run: cuts every program, and runs the top-level `defer`s. What they do is in the next report.
    pub(crate) fn finish(&mut self) {
        self.execute_edit(|executor| executor.stop_owned(|_| true));
        self.note(|_| Edit::Finish {});
    }
}
