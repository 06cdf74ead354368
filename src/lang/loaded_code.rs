//! The symbol table: built-in words, compiled code, and each module's top-level names. A step never changes it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, VectorSync};
use serde::{Deserialize, Serialize};

use super::check::{Fact, Followed};
use super::code::Code;
use super::diagnostic::Diagnostic;
use super::form::ModuleId;
use super::read::DecodeError;
use super::source::{Source, SourceId, Span};
use super::span_remap::SpanRemap;
use super::units::Dimension;
use super::value::{Closure, GlobalId, Value, WordId};
use super::word::{Dictionary, Word};

/// The standard library's module.
pub const STANDARD: ModuleId = ModuleId(0);
/// The module that the user's sources and the REPL share.
pub const USER: ModuleId = ModuleId(1);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LoadedCode {
    #[serde(skip)]
    pub dictionary: Arc<Dictionary>,
    pub code: Code,
    /// The dimension of what each call to `record` reads, where the check knows it.
    pub recorded: BTreeMap<Span, Dimension>,
    pub span_remap: Arc<SpanRemap>,
    /// Copy-on-write, so that rolling back a failed load is free.
    pub(super) names: Arc<Namespaces>,
    /// The values of the standard library's globals, which come first.
    pub(super) standard_values: Arc<[Option<Value>]>,
    pub(super) standard_sources: u32,
    sources_made: u32,
    marks_made: u32,
}

/// Its collections are persistent, so one more definition does not copy all the others.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Namespaces {
    pub modules: Vec<Module>,
    pub globals: VectorSync<Global>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Module {
    pub names: RedBlackTreeMapSync<Arc<str>, GlobalId>,
    pub imports: Vec<Import>,
    /// The text of a used file, to tell whether it has changed.
    pub file: Option<Arc<Source>>,
    pub is_outdated: bool,
    pub is_withdrawn: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Import {
    pub module: ModuleId,
    pub alias: Option<Arc<str>>,
    /// The name of the source that asked for it.
    pub by: Arc<str>,
}

/// A top-level name. Defining it again keeps its id, so that old code sees the new value.
#[derive(Clone, Serialize, Deserialize)]
pub struct Global {
    pub name: Arc<str>,
    pub kind: GlobalKind,
    pub span: Span,
    /// The name of the source that defined it; `None` once that source has gone.
    pub source: Option<Arc<str>>,
    pub fact: Fact,
    /// It only serves warnings, so a restored scene can do without it.
    #[serde(skip)]
    pub(super) followed: Followed,
    /// Whether `use` leaves it out.
    pub is_private: bool,
    /// A function's or macro's parameters, or a parameter's text, as a word would declare them.
    pub declaration: Option<Arc<Word>>,
    /// A macro's function. For the others, the form that defines them, which a macro may need to run.
    pub(super) code: Option<Closure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GlobalKind {
    Constant,
    Variable,
    Parameter,
    Function,
    Macro,
}

/// What a name stands for outside any function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameRef {
    Global(GlobalId),
    Word(WordId),
}

impl LoadedCode {
    /// A version token: while one is held, a later one is the same allocation only if no name was redefined.
    pub fn definitions(&self) -> Arc<dyn std::any::Any> {
        self.names.clone()
    }

    pub fn new(dictionary: Dictionary) -> Self {
        let names = Namespaces { modules: vec![Module::default(); 2], globals: VectorSync::new_sync() };
        Self { dictionary: Arc::new(dictionary), names: Arc::new(names), ..Self::default() }
    }

    /// Restores what serialisation leaves out: the words, and what the check knows of the
    /// standard library. `current` must be of the same release.
    pub fn restore_built_ins(&mut self, current: &Self, dictionary: Dictionary) {
        self.dictionary = Arc::new(dictionary);
        for id in (0..current.standard_values.len() as u32).map(GlobalId) {
            self.global_mut(id).declaration.clone_from(&current.global(id).declaration);
            self.global_mut(id).followed.clone_from(&current.global(id).followed);
        }
    }

    pub fn new_source(&mut self, name: &str, text: &str) -> Arc<Source> {
        self.sources_made = self.sources_made.wrapping_add(1).max(1);
        Arc::new(Source::new(SourceId(self.sources_made), name, text))
    }

    /// The error for a file that is not text, with as much of the text as could be made out.
    pub fn undecodable(&mut self, name: &str, error: DecodeError) -> (Arc<Source>, Diagnostic) {
        let source = self.new_source(name, &error.readable);
        let before = Source::new(source.id, name, error.readable.get(..error.offset).unwrap_or_default());
        let (start, end) = (before.text.len(), source.text.ceil_char_boundary(before.text.len() + 1));
        let span = Span { source: source.id, start: start as u32, end: end as u32 };
        (source, Diagnostic::error(span, error.message).hint(error.hint))
    }

    pub(super) fn new_mark(&mut self) -> u32 {
        self.marks_made = self.marks_made.wrapping_add(1).max(1);
        self.marks_made
    }

    /// Whether a span is in the user's code, and not the standard library's.
    pub fn is_users(&self, span: Span) -> bool {
        span.source.0 > self.standard_sources
    }

    /// The text of a span, or nothing if its source has gone.
    pub fn text(&self, span: Span) -> &str {
        self.code.source(span.source).and_then(|source| source.text.get(span.range())).unwrap_or_default()
    }

    pub fn global(&self, id: GlobalId) -> &Global {
        &self.names.globals[id.0 as usize]
    }

    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut Arc::make_mut(&mut self.names).globals[id.0 as usize]
    }

    pub fn global_count(&self) -> usize {
        self.names.globals.len()
    }

    /// The globals that users' sources define now, in the order first defined.
    pub fn user_globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        let all = (0..).map(GlobalId).zip(self.names.globals.iter());
        all.skip(self.standard_values.len()).filter(|(_, global)| global.source.is_some())
    }

    pub fn standard_values(&self) -> &[Option<Value>] {
        &self.standard_values
    }

    pub(super) fn module(&self, id: ModuleId) -> &Module {
        &self.names.modules[usize::from(id.0)]
    }

    pub(super) fn module_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut Arc::make_mut(&mut self.names).modules[usize::from(id.0)]
    }

    pub(super) fn defined_in(&self, module: ModuleId, name: &str) -> Option<GlobalId> {
        self.module(module).names.get(name).copied().filter(|id| self.global(*id).source.is_some())
    }

    /// What a name means in each file that `module` uses, the latest first.
    fn imported(&self, module: ModuleId, name: &str) -> impl Iterator<Item = GlobalId> {
        self.module(module).imports.iter().rev().filter_map(move |import| match &import.alias {
            Some(alias) => self.defined_in(import.module, name.strip_prefix(&**alias)?.strip_prefix('/')?),
            None => self.defined_in(import.module, name),
        })
    }

    /// The used file that keeps this name to itself, if there is one.
    pub(super) fn private_to(&self, module: ModuleId, name: &str) -> Option<Arc<str>> {
        self.imported(module, name).map(|id| self.global(id)).find(|global| global.is_private)?.source.clone()
    }

    /// A module's own names shadow those that it imports, which shadow the host's, which shadow the built-in ones.
    pub fn find(&self, module: ModuleId, name: &str) -> Option<NameRef> {
        self.defined_in(module, name)
            .or_else(|| self.imported(module, name).find(|id| !self.global(*id).is_private))
            .map(NameRef::Global)
            .or_else(|| if module == STANDARD { self.built_in(name) } else { self.provided(name) })
    }

    /// What a name means in a script that does not define it.
    pub fn provided(&self, name: &str) -> Option<NameRef> {
        let hosts = self.dictionary.find_hosts(name).map(NameRef::Word);
        hosts.or_else(|| self.built_in(name).filter(|meaning| !self.is_hidden(*meaning)))
    }

    /// What a name means to the standard library, from which a host's word hides nothing.
    pub(super) fn built_in(&self, name: &str) -> Option<NameRef> {
        let defined = self.defined_in(STANDARD, name).map(NameRef::Global);
        let hosts = || self.dictionary.find_hosts(name).map(NameRef::Word);
        self.dictionary.find(name).map(NameRef::Word).or(defined).or_else(hosts)
    }

    pub(super) fn is_hidden(&self, meaning: NameRef) -> bool {
        self.declaration(meaning).is_some_and(|word| word.hidden)
    }

    pub fn declaration(&self, meaning: NameRef) -> Option<&Word> {
        match meaning {
            NameRef::Global(id) => self.global(id).declaration.as_deref(),
            NameRef::Word(id) => Some(&self.dictionary[id]),
        }
    }

    /// The public words, whether written in Rust or in Jounce.
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        let standard = self.names.globals.iter().take(self.module(STANDARD).names.size());
        let standard = standard.filter_map(|global| global.declaration.as_deref());
        let is_shadowed = |word: &Word| !word.is_hosts() && self.dictionary.find_hosts(&word.name).is_some();
        self.dictionary.iter().chain(standard).filter(move |word| !word.hidden && !is_shadowed(word))
    }

    /// Every name that code in `module` can use.
    pub fn visible_names(&self, module: ModuleId) -> Vec<String> {
        let defined = |module: ModuleId| {
            self.module(module).names.keys().filter(move |name| self.defined_in(module, name).is_some())
        };
        let mut names: Vec<String> = defined(module).map(|name| name.to_string()).collect();
        for import in &self.module(module).imports {
            let prefix = import.alias.as_ref().map(|alias| format!("{alias}/")).unwrap_or_default();
            let exported = defined(import.module).filter(|name| {
                self.defined_in(import.module, name).is_some_and(|id| !self.global(id).is_private)
            });
            names.extend(exported.map(|name| format!("{prefix}{name}")));
        }
        names.extend(self.words().map(|word| word.name.to_string()));
        names
    }

    /// Unbinds the names that a source defined or imported, and returns those that it defined.
    pub fn withdraw(&mut self, source: &str) -> BTreeSet<GlobalId> {
        let own = self.user_globals().filter(|(_, global)| global.source.as_deref() == Some(source));
        let withdrawn: BTreeSet<GlobalId> = own.map(|(id, _)| id).collect();
        for &id in &withdrawn {
            let global = self.global_mut(id);
            (global.source, global.code) = (None, None);
        }
        for module in &mut Arc::make_mut(&mut self.names).modules {
            module.imports.retain(|import| &*import.by != source);
        }
        withdrawn
    }

    pub(super) fn module_of(&self, file: &str) -> Option<ModuleId> {
        let is_it = |module: &Module| module.file.as_ref().is_some_and(|source| &*source.name == file);
        self.names.modules.iter().position(is_it).map(|index| ModuleId(index as u16))
    }

    /// Whether a file was loaded by `use`.
    pub fn is_used(&self, file: &str) -> bool {
        self.module_of(file).is_some()
    }

    /// Forces the next `use` of a file to recompile it, even if its text is the same.
    pub fn mark_outdated(&mut self, file: &str) {
        if let Some(module) = self.module_of(file) {
            self.module_mut(module).is_outdated = true;
        }
    }

    /// Withdraws one file that was used and no longer is, and returns its name.
    pub fn withdraw_unused(&mut self) -> Option<Arc<str>> {
        let modules = &self.names.modules;
        let used: BTreeSet<ModuleId> =
            modules.iter().flat_map(|module| &module.imports).map(|import| import.module).collect();
        let mut unused = (0..)
            .map(ModuleId)
            .zip(modules)
            .filter(|(id, module)| !used.contains(id) && !module.is_withdrawn);
        let (id, name) = unused.find_map(|(id, module)| Some((id, module.file.as_ref()?.name.clone())))?;
        self.withdraw(&name);
        let module = self.module_mut(id);
        (module.is_outdated, module.is_withdrawn) = (true, true);
        Some(name)
    }

    /// The GC roots in loaded code.
    pub fn roots(&self) -> impl Iterator<Item = Value> {
        // The vector's own iterator would allocate, which a steady step must not.
        let globals = &self.names.globals;
        let code = (0..globals.len()).filter_map(|index| globals[index].code.map(Value::Function));
        code.chain(self.standard_values.iter().flatten().copied())
    }
}
