//! The compiler, from source text to bytecode: read, resolve, check, emit.
//!
//! Top-level forms go through all four stages one at a time, since a macro may call whatever was defined
//! before it. A load that fails leaves every name as it was.

mod emit;
mod macros;
mod modules;
mod outline;
mod paths;
mod quoting;
mod resolve;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use macros::macroexpand;
pub use modules::{Files, LEFT_OUT};
pub use outline::Outline;
#[cfg(feature = "cli")]
pub use paths::MAX_LINKS;
pub use paths::{is_absolute, path_through_links, relative_path, short_names};

use super::check::{Checker, Followed, Host};
use super::diagnostic::Diagnostic;
use super::fault::Fault;
use super::form::{Form, FormKind, ModuleId, SyntaxContext};
use super::heap::Heap;
use super::limits::Limit;
use super::loaded_code::{GlobalKind, LoadedCode, STANDARD, USER};
use super::portable_hash::PortableHasher;
use super::read::read;
use super::source::{Source, Span};
use super::tree::{Expr, ExprKind, Tree};
use super::value::{Closure, GlobalId, Value};
use macros::MacroVm;
use resolve::Resolver;

/// How the forms of a text relate to each other.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    /// Each is a program. The text replaces what a source of its name defined.
    File,
    /// Each is a program, and adds to what has been defined.
    Prompt,
    /// The same, and each is a function of these parameters, such as the locals at a breakpoint.
    /// Each name comes with whether its value can be called.
    PromptWith(Vec<(Arc<str>, bool)>),
    /// They make one program, and add to what has been defined.
    Sequence,
    /// They are the body of a function with these parameters, and what they define is local.
    Function(Vec<String>),
    /// They are the expression of a `record` of this name, in a function with no parameters.
    Record(String),
}

/// What a load gives the runtime to do.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// The files that were loaded whole, used ones first.
    pub files: Vec<Arc<Source>>,
    /// In the order to start them. Where the forms make one program or function, that is last.
    pub forms: Vec<TopForm>,
    pub tests: Vec<Test>,
}

impl Compiled {
    /// Adds another file's forms, to start after these.
    pub fn append(&mut self, other: Self) {
        self.files.extend(other.files);
        self.forms.extend(other.forms);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TopForm {
    pub code: Closure,
    pub span: Span,
    pub defines: Vec<GlobalId>,
    /// The same for the same forms, whatever their layout and comments.
    pub fingerprint: u64,
    /// Empty unless the form is of a user's file.
    pub outline: Arc<Outline>,
}

impl TopForm {
    /// One that defines nothing, and is of no file.
    pub fn plain(code: Closure, span: Span) -> Self {
        Self { code, span, defines: Vec::new(), fingerprint: 0, outline: Arc::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Test {
    pub name: Arc<str>,
    pub code: Closure,
    pub span: Span,
}

/// Errors and warnings, with the texts that they point into.
#[derive(Debug, Default)]
pub struct CompileReport {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Vec<Arc<Source>>,
}

impl CompileReport {
    fn put_in_order(&mut self) {
        self.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.source, diagnostic.span.start));
        self.diagnostics.dedup();
    }

    fn error_count(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }
}

impl std::fmt::Display for CompileReport {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        for Diagnostic { span, message, .. } in &self.diagnostics {
            for source in self.sources.iter().filter(|source| source.id == span.source) {
                let (line, _) = source.line_and_column(span.start as usize);
                writeln!(formatter, "{}:{line}: {message}", source.name)?;
            }
        }
        Ok(())
    }
}

/// Returns no code if there is an error. When a file is reloaded, those of its variables for which `keep_value`
/// holds are not initialised again.
pub fn compile(
    loaded: &mut LoadedCode,
    heap: &mut Heap,
    files: &mut dyn Files,
    source: &Arc<Source>,
    mode: &Mode,
    host: Host,
    keep_value: &dyn Fn(GlobalId) -> bool,
) -> (Option<Compiled>, CompileReport) {
    let names = loaded.names.clone();
    let mut compiler = Compiler { host, keep_value, ..Compiler::new(loaded, heap, files) };
    compiler.with_deep_stack(|compiler| compiler.source(source, USER, mode));
    let Compiler { compiled, mut reported, .. } = compiler;
    reported.put_in_order();
    if reported.error_count() > 0 {
        loaded.names = names;
        return (None, reported);
    }
    (Some(compiled), reported)
}

/// Compiles and runs the standard library, given as each file's name, chapter and text.
pub fn install_standard(
    loaded: &mut LoadedCode,
    heap: &mut Heap,
    texts: &[(&str, &'static str, &str)],
) -> CompileReport {
    let mut no_files = |_: &str| Err(Fault::new("the standard library is built in"));
    let mut compiler = Compiler::new(loaded, heap, &mut no_files);
    compiler.with_deep_stack(|compiler| {
        for (name, chapter, text) in texts {
            let source = compiler.loaded.new_source(name, text);
            compiler.chapter = chapter;
            compiler.source(&source, STANDARD, &Mode::File);
        }
        for form in std::mem::take(&mut compiler.compiled.forms) {
            if let Err(fault) = compiler.macros.evaluate(compiler.loaded, compiler.heap, form.code, &[]) {
                compiler.report_fault(fault, form.span);
            }
        }
    });
    let Compiler { macros, reported, .. } = compiler;
    loaded.standard_values = macros.into_values(loaded);
    loaded.standard_sources = texts.len() as u32;
    reported
}

struct Compiler<'a> {
    loaded: &'a mut LoadedCode,
    heap: &'a mut Heap,
    files: &'a mut dyn Files,
    macros: MacroVm,
    host: Host,
    keep_value: &'a dyn Fn(GlobalId) -> bool,
    /// The macros that have been expanded in the current top-level form.
    expanded: BTreeSet<GlobalId>,
    /// The files being loaded, outermost first.
    loading: Vec<Arc<str>>,
    chapter: &'static str,
    compiled: Compiled,
    reported: CompileReport,
    /// Whether an error has been found since this was last cleared.
    has_failed: bool,
    /// Whether to go on after a syntax error, with the forms that the reader recovered.
    recovers: bool,
}

/// One source, while it is compiled.
struct FileState {
    source: Arc<Source>,
    module: ModuleId,
    mode: Mode,
    /// Forward declarations: names that a later form of this source defines.
    forward: FxHashSet<GlobalId>,
    /// Calls to functions by name, to be checked once all are known.
    calls: Vec<(GlobalId, Form)>,
    /// Names with more than one definition, whose calls cannot be checked.
    redefined: FxHashSet<GlobalId>,
    checker: Checker,
    /// The names that the previous version of this source defined, and the variables that keep their values.
    held: BTreeSet<GlobalId>,
    preserved: BTreeSet<GlobalId>,
}

impl<'a> Compiler<'a> {
    fn new(loaded: &'a mut LoadedCode, heap: &'a mut Heap, files: &'a mut dyn Files) -> Self {
        Self {
            macros: MacroVm::default(),
            host: Host::Absent,
            keep_value: &|_| false,
            expanded: BTreeSet::new(),
            loaded,
            heap,
            files,
            loading: Vec::new(),
            chapter: "",
            compiled: Compiled::default(),
            reported: CompileReport::default(),
            has_failed: false,
            recovers: false,
        }
    }

    /// Every stage recurses as deeply as the source nests, whatever thread the host calls from.
    fn with_deep_stack(&mut self, work: impl FnOnce(&mut Self)) {
        self.heap.meter.limits.with_stack_for_source(|| work(self));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.has_failed |= diagnostic.is_error();
        self.reported.diagnostics.push(diagnostic);
    }

    fn report_fault(&mut self, fault: Fault, otherwise: Span) {
        self.report(fault.into_diagnostic(otherwise));
    }

    fn source(&mut self, source: &Arc<Source>, module: ModuleId, mode: &Mode) {
        self.reported.sources.push(source.clone());
        let limits = self.heap.meter.limits;
        let start = Span { source: source.id, start: 0, end: 0 };
        if source.text.len() > limits.file_size.min(u32::MAX as usize) {
            return self.report_fault(limits.passed(Limit::FileSize), start);
        }
        let (forms, diagnostics) = read(source, limits.nesting);
        let is_readable = !diagnostics.iter().any(Diagnostic::is_error);
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
        if !is_readable && !self.recovers {
            return;
        }
        let certain = self.reported.diagnostics.len();
        let held = if *mode == Mode::File { self.loaded.withdraw(&source.name) } else { BTreeSet::new() };
        let lasts =
            |id: &GlobalId| self.loaded.global(*id).kind == GlobalKind::Variable && (self.keep_value)(*id);
        let mut file = FileState {
            source: source.clone(),
            module,
            mode: mode.clone(),
            forward: FxHashSet::default(),
            calls: Vec::new(),
            redefined: FxHashSet::default(),
            checker: Checker::new(*mode == Mode::File, self.host),
            preserved: held.iter().copied().filter(lasts).collect(),
            held,
        };
        self.loading.push(source.name.clone());
        let whole = Span { end: source.text.len() as u32, ..start };
        match mode {
            Mode::File | Mode::Prompt | Mode::PromptWith(_) => self.programs(&mut file, &forms),
            Mode::Sequence => self.sequence(&mut file, &forms, whole),
            Mode::Function(params) => self.function(&mut file, params, &forms, whole),
            Mode::Record(name) => {
                let form = |kind| Form { kind, span: whole };
                let head = [
                    FormKind::Symbol("record".into(), SyntaxContext::BUILT_IN),
                    FormKind::Str((**name).into()),
                ];
                let record = form(FormKind::List(head.map(form).into_iter().chain(forms).collect()));
                file.mode = Mode::Function(Vec::new());
                self.function(&mut file, &[], &[record], whole);
            }
        }
        Resolver::new(self, &mut file).check_calls();
        if module != STANDARD {
            self.reported.diagnostics.extend(file.checker.follow(self.loaded, self.heap));
        }
        self.loading.pop();
        if !is_readable {
            // What is wrong with a guess need not be wrong with what the user meant.
            self.reported.diagnostics.truncate(certain);
        }
        if *mode == Mode::File {
            self.compiled.files.push(source.clone());
        }
    }

    fn programs(&mut self, file: &mut FileState, forms: &[Form]) {
        Resolver::new(self, file).forward_declare(forms);
        for form in forms {
            let top_form = self.top_form(file, form);
            self.compiled.forms.push(top_form);
        }
    }

    fn function(&mut self, file: &mut FileState, params: &[String], forms: &[Form], whole: Span) {
        let tree = Resolver::new(self, file).function_body(params, forms, whole);
        let code = self.finish(file, &Arc::new(tree));
        self.compiled.forms.push(TopForm::plain(code, whole));
    }

    fn sequence(&mut self, file: &mut FileState, forms: &[Form], whole: Span) {
        Resolver::new(self, file).forward_declare(forms);
        let parts: Vec<TopForm> = forms.iter().map(|form| self.top_form(file, form)).collect();
        let call = |part: &TopForm| {
            let callee = Expr { kind: ExprKind::Constant(Value::Function(part.code)), span: part.span };
            Expr { kind: ExprKind::Call(Box::new(callee), Vec::new()), span: part.span }
        };
        let root = Expr { kind: ExprKind::Block(parts.iter().map(call).collect()), span: whole };
        let code = self.emit(&file.source, &Tree { root, locals: Vec::new(), is_function: false }, true);
        let fingerprint = parts.iter().fold(0, |sum: u64, part| sum.rotate_left(7) ^ part.fingerprint);
        let defines = parts.into_iter().flat_map(|part| part.defines).collect();
        self.compiled.forms.push(TopForm { defines, fingerprint, ..TopForm::plain(code, whole) });
    }

    fn top_form(&mut self, file: &mut FileState, form: &Form) -> TopForm {
        self.has_failed = false;
        let (tree, defines) = Resolver::new(self, file).top_form(form);
        let mut tree = Arc::new(tree);
        let code = self.finish(file, &tree);
        for id in &defines {
            self.loaded.global_mut(*id).code = (!self.has_failed).then_some(code);
            self.macros.forget(*id);
            if file.module == STANDARD && self.loaded.global(*id).kind == GlobalKind::Function {
                self.loaded.global_mut(*id).followed = Followed::function(&tree);
            }
        }
        let (mut outline, mut code) = (Outline::default(), code);
        if file.mode == Mode::File && file.module != STANDARD {
            outline = Outline::new(form, &tree, self.loaded, self.heap);
            outline.mentions.append(&mut self.expanded);
            outline.defines_new_name = defines.iter().any(|id| !file.held.contains(id));
        }
        // Macros have variables of their own, so the global keeps the code with its initialiser.
        let is_variable = |id: &GlobalId| self.loaded.global(*id).kind == GlobalKind::Variable;
        let spared: BTreeSet<_> =
            defines.iter().copied().filter(|id| file.preserved.contains(id) && is_variable(id)).collect();
        if !spared.is_empty() {
            outline::skip_assignments(&mut Arc::make_mut(&mut tree).root, &spared);
            code = self.emit(&file.source, &tree, false);
        }
        let mut hasher = PortableHasher::default();
        form.to_string().bytes().for_each(|byte| byte.hash(&mut hasher));
        TopForm { code, span: form.span, defines, fingerprint: hasher.finish(), outline: Arc::new(outline) }
    }

    fn finish(&mut self, file: &mut FileState, tree: &Arc<Tree>) -> Closure {
        let code = self.emit(&file.source, tree, file.module == STANDARD);
        // The standard library is checked by its tests, so that each start need not pay for it.
        if file.module != STANDARD || cfg!(debug_assertions) {
            for diagnostic in file.checker.check(tree, self.loaded, self.heap) {
                self.report(diagnostic);
            }
        }
        code
    }

    fn emit(&mut self, source: &Arc<Source>, tree: &Tree, is_stdlib: bool) -> Closure {
        let (code, error) = emit::emit(self.loaded, self.heap, source, tree, is_stdlib);
        error.into_iter().for_each(|error| self.report(error));
        code
    }
}

/// Error-tolerant compilation, for a file that is still being typed. It leaves in `loaded` every name that the file
/// defines or uses, whatever its errors, so none of its code may be run. Also returns the forms of each source.
#[cfg(feature = "ide")]
pub fn compile_tolerantly(
    loaded: &mut LoadedCode,
    heap: &mut Heap,
    files: &mut dyn Files,
    source: &Arc<Source>,
) -> (CompileReport, Vec<Vec<Form>>) {
    let (nesting, mut forms) = (heap.meter.limits.nesting, Vec::new());
    let mut compiler = Compiler { recovers: true, ..Compiler::new(loaded, heap, files) };
    compiler.with_deep_stack(|compiler| {
        compiler.source(source, USER, &Mode::File);
        forms.extend(compiler.reported.sources.iter().map(|source| read(source, nesting).0));
    });
    compiler.reported.put_in_order();
    (compiler.reported, forms)
}
