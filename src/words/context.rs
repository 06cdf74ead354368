//! What a word can reach: the heap, the world, the scene, and the place of the running code in it.
//!
//! A [`Cx`] borrows all of these from the runtime for as long as scripts run. It is also the VM's environment: see
//! `environment.rs`.

use std::any::Any;

use super::fast_forms::FastForms;
use super::prelude::*;
use super::{EventKeys, built_in};
use crate::actuators::run::Host;
use crate::lang::compile::{Files, LEFT_OUT};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::source::Span;
use crate::lang::value::{FunctionId, Ref};
use crate::lang::vm::Site;
use crate::physics::ActiveWorld;
use crate::scene::{FaultReport, MemoryCell, Scene, StateOwner};
use crate::schedule::{Owner, ProgramId, ScopeId, ScopeKind};

/// How the message ends when an impure word is called in `imagine`.
pub const IMPURE_IN_IMAGINE: &str = "asks the host, which `imagine` cannot do";

/// What calls a host's impure words, or repeats their results.
pub trait ImpureWords {
    fn call(
        &self,
        function: &dyn Any,
        heap: &mut Heap,
        world: &mut dyn World,
        caller: Owner,
        args: &Args,
    ) -> Result<Value>;
}

pub struct Cx<'a> {
    pub heap: &'a mut Heap,
    pub world: ActiveWorld<'a>,
    /// What the host has added for actuators.
    pub host: &'a dyn Host,
    /// `None` in the copy that `imagine` makes.
    pub impure_words: Option<&'a dyn ImpureWords>,
    pub scene: &'a mut Scene,
    pub loaded: &'a LoadedCode,
    pub here: CallContext,
    pub files: &'a mut dyn Files,
    /// What the suspended code has asked for.
    pub request: Option<Request>,
    /// The action whose arguments were read last, or are being read.
    pub action: Option<ActionId>,
    /// The fuel when the scheduler last gave something a turn.
    pub turn_began: i64,
    /// The targets outside each `bind` that is open in code which only reads.
    pub(super) outer_targets: Vec<Option<BodyId>>,
    pub keys: EventKeys,
    moment: Option<Moment>,
    pub(super) runs: &'static [Run],
    pub(super) fast_forms: &'static [FastForms],
}

/// The running code's place in the scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallContext {
    pub scope: Option<ScopeId>,
    pub target: Option<BodyId>,
    pub time: Tick,
    pub permissions: Permissions,
    pub memory: Option<Memory>,
}

/// Where `once` and the words with memory keep their state.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub owner: StateOwner,
    /// Differs from one evaluation of the owner's code to the next.
    pub reading: u64,
    /// A hash of the calls that led to this code, if they are not on the VM's stack.
    pub salt: u64,
}

/// A time in seconds, and the number and the length of its step.
#[derive(Clone, Copy)]
pub struct Moment {
    ticks: (Tick, u32),
    pub time: f64,
    pub step: f64,
    pub dt: f64,
}

impl<'a> Cx<'a> {
    pub fn new(
        heap: &'a mut Heap,
        world: ActiveWorld<'a>,
        host: &'a dyn Host,
        scene: &'a mut Scene,
        loaded: &'a LoadedCode,
        files: &'a mut dyn Files,
    ) -> Self {
        Self {
            here: CallContext { time: scene.clock().now, ..CallContext::default() },
            turn_began: heap.meter.fuel(),
            heap,
            world,
            host,
            impure_words: None,
            scene,
            loaded,
            files,
            request: None,
            action: None,
            outer_targets: Vec::new(),
            keys: built_in().keys,
            moment: None,
            runs: &built_in().runs,
            fast_forms: &built_in().fast_forms,
        }
    }

    pub fn now(&self) -> f64 {
        seconds(self.here.time)
    }

    pub fn dt(&self) -> f64 {
        self.scene.clock().dt()
    }

    /// The running code's time. It is cached, since its three divisions would cost as much as the rest of a `pid`.
    #[inline(always)]
    pub fn moment(&mut self) -> Moment {
        let ticks = (self.here.time, self.scene.clock().rate());
        self.moment.filter(|moment| moment.ticks == ticks).unwrap_or_else(|| {
            std::hint::cold_path();
            let (time, dt) = (self.now(), self.dt());
            *self.moment.insert(Moment { ticks, time, dt, step: (time / dt + 1e-6) as i64 as f64 })
        })
    }

    pub fn seed(&self) -> u64 {
        self.scene.seed()
    }

    pub fn program(&self) -> Option<ProgramId> {
        let id = self.scene.schedule().scopes.get(self.here.scope?)?.program;
        self.scene.schedule().programs.get(id).map(|_| id)
    }

    pub fn owner(&self) -> Owner {
        self.program().map_or(Owner::HOST, |id| self.scene.schedule().programs[id].owner)
    }

    pub fn stream(&mut self) -> &mut RngStream {
        self.heap.changes += 1;
        match self.program() {
            Some(id) => &mut self.scene.schedule_mut().programs[id].stream,
            None => &mut self.scene.streams_mut().spare,
        }
    }

    /// In [0, 1).
    pub fn random(&mut self) -> f64 {
        let seed = self.seed();
        self.scene.outbox_mut().harmless_changes += 1;
        self.stream().draw(seed)
    }

    /// Fails in a host's world. `#[word(own_world)]` calls this, so the body may use `world.own` freely.
    #[inline]
    pub fn require_own_world(&self, call: &Args) -> Result<()> {
        if self.world.is_own() { Ok(()) } else { Err(unsupported(call)) }
    }

    pub fn origin_of(&self, thing: Thing) -> Option<Origin> {
        self.scene.provenance().origin(thing.key()).copied()
    }

    pub fn set_origin(&mut self, thing: Thing, origin: Origin) {
        self.scene.provenance_mut().record(thing.key(), origin);
    }

    /// The provenance of a thing that this call makes: its place in the source, and its owner for reloads.
    pub fn origin(&mut self, call: &Args) -> Origin {
        self.scene.form_effects_mut().note_making();
        let owner = self.owner();
        Origin { span: call.site.span(), owner, replaces: owner == Owner::PROMPT }
    }

    /// The state of this call to a word with memory, which goes by its `:key` or else by the order of the calls.
    #[inline(always)]
    pub fn memory(&mut self, call: &Args, key: Option<Arg>) -> Result<&mut MemoryCell> {
        let Some(memory @ Memory { owner, reading, salt }) = self.here.memory else {
            return Err(Fault::new(format!("`{}` has nowhere to keep its memory here", call.word.name))
                .hint(
                    "use it in an action's argument, `each-step` or `record`, which are read in every step",
                ));
        };
        if let Some(key) = key {
            return self.keyed_memory(memory, call.site.key(salt), key);
        }
        let (word, site) = (call.word, call.site);
        self.scene.memories_mut().next_cell(owner, site.key(salt), reading, move || loop_caller(word, site))
    }

    #[inline(never)]
    fn keyed_memory(&mut self, memory: Memory, site: u64, key: Arg) -> Result<&mut MemoryCell> {
        if let Value::Function(_) | Value::Word(_) = key.value {
            return Err(key.mismatch("data").hint("use a keyword, a number, a body or a vector of them"));
        }
        let (hash, heap) = (self.heap.hash_of(key.value)?, &*self.heap);
        let cell =
            self.scene.memories_mut().keyed_cell(memory.owner, (site, hash), memory.reading, self.here.time);
        cell.ok_or_else(|| {
            key.error(format!("this call has had the key {} already in this step", heap.brief(key.value)))
                .hint("give each turn of the loop a key of its own, such as `[car wheel]` in nested loops")
        })
    }

    /// What `parse` makes of the name and bytes of the file that `path` names, relative to the calling source.
    /// It is read once.
    pub fn read_file<T>(
        &mut self,
        call: &Args,
        path: Arg,
        parse: impl FnOnce(&mut Self, &str, &[u8]) -> Result<T>,
    ) -> Result<T> {
        let name = self.resolve_path(call, path)?;
        let bytes = self.file_bytes(&name).map_err(|fault| path.blame(fault))?;
        parse(self, &name, &bytes).inspect(|_| self.files.accept(&name, &bytes))
    }

    /// The name of the file that `path` leads to from the calling source.
    pub fn resolve_path(&mut self, call: &Args, path: Arg) -> Result<String> {
        let from = self.loaded.code.source(call.site.span().source).map_or("", |source| &source.name);
        Ok(self.files.resolve(from, path.text(self.heap)?))
    }

    /// Reads a file once, and notes it for reloads. A take leaves it out unless the caller then accepts it.
    pub fn file_bytes(&mut self, name: &str) -> Result<Arc<[u8]>> {
        let owner = self.owner();
        if let Some(form) = self.scene.form_effects_mut().of(owner) {
            form.files.insert(name.into());
        }
        if !self.scene.files().contains_key(name) {
            let bytes = self.files.read(name)?;
            self.heap.changes += 1;
            self.scene.files_mut().insert(name.into(), bytes);
        }
        let bytes = Arc::clone(&self.scene.files()[name]);
        if bytes.starts_with(LEFT_OUT.as_bytes()) {
            let fault = Fault::new(format!("cannot read `{name}`: the recorded run could not use it"));
            return Err(fault.hint("a take leaves such a file out; run its scripts to see why"));
        }
        Ok(bytes)
    }

    /// Each place is warned of once.
    pub fn warn(&mut self, call: &Args, warning: Fault) {
        self.report(Severity::Warning, call.site.locate(warning, self.heap));
    }

    /// Tells the host of a fault that has its place.
    pub fn report(&mut self, severity: Severity, fault: Fault) {
        let target = self.here.target.and_then(|body| self.name_of(body)).map(str::to_owned);
        let report = FaultReport { severity, fault, time: self.here.time, target, program: None };
        self.scene.outbox_mut().add(report);
    }

    /// Reports a fault at the form that made a thing.
    pub fn report_at_origin(&mut self, severity: Severity, thing: Thing, mut fault: Fault) {
        fault.span = self.origin_of(thing).map(|origin| origin.span);
        self.report(severity, fault);
    }

    /// Follows a body's removal: the forms bound to it will be cut, its actuators and sensors go, and its data
    /// stays only with its handles.
    pub fn body_removed(&mut self, body: BodyId) {
        self.scene.removed_mut().push(body);
        let (step, name) = (self.scene.clock().step, self.scene.body_name(body));
        self.scene.removed_bodies_mut().add(body, step, name);
        self.retire_data(body, name);
        self.remove_carried(body);
    }
}

/// The word that a loop calls, and where. A kernel knows no place, so this fails there, and the scalar VM takes over.
#[cold]
fn loop_caller(word: &Word, site: Site) -> Result<Option<(String, Span)>> {
    match site.span() {
        span if span == Span::default() => Err(Fault::new("this call has no place")),
        span => Ok(Some((word.name.to_string(), span))),
    }
}

/// What a word can ask of the scheduler. The task is suspended until that is done.
#[derive(Debug)]
pub enum Request {
    /// Go on with this value, once what has been removed is cut.
    Continue(Value),
    /// The word waits, but is over already with this value.
    Skip(Value),
    /// Wait in a new scope, which may have a timer.
    Wait(ScopeKind, Option<Tick>),
    /// The same, and run the word's forms in it.
    Enter(ScopeKind, Option<Tick>),
    Bind(BodyId),
    Start(Option<Subject>, FunctionId),
    Stand(Box<StandingForm>),
    Defer(Closure),
    /// With the program's name, if it has one.
    Spawn(Closure, Option<Ref>),
    SpawnOn(BodyId, Closure),
    Stop(ProgramRef),
    Halt,
    Imagine(Closure),
}
