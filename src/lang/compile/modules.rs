//! Modules: `use` imports another file, which has a namespace of its own.

use std::sync::Arc;

use super::{Compiler, FileState, Mode, relative_path};
use crate::lang::diagnostic::Diagnostic;
use crate::lang::fault::{FaultKind, Result};
use crate::lang::form::ModuleId;
use crate::lang::loaded_code::{Import, Module};
use crate::lang::read::decode;
use crate::lang::source::{Source, Span};

/// Each file in a chain of `use` takes Rust's stack.
const MAX_USE_DEPTH: usize = 100;

/// The start of the placeholder that a take stores for a file that its run could not use. No parser accepts it.
pub const LEFT_OUT: &str = "(left out, since the run could not use it: version ";

/// Reads the files that scripts name.
pub trait Files {
    fn read(&mut self, path: &str) -> Result<Arc<[u8]>>;

    /// For a search among several places. A file that is too large to read is there all the same.
    fn exists(&mut self, path: &str) -> bool {
        self.read(path).map_or_else(|fault| matches!(fault.kind, FaultKind::Limit), |_| true)
    }

    /// The path to read for one that the source named `from` has written.
    fn resolve(&mut self, from: &str, written: &str) -> String {
        relative_path(from, written)
    }

    /// Reports that a file has parsed as the kind of file that it was read for.
    fn accept(&mut self, _path: &str, _bytes: &[u8]) {}

    /// Whether reads are answered from a recording.
    fn is_replay(&self) -> bool {
        false
    }
}

impl<F: FnMut(&str) -> Result<Arc<[u8]>>> Files for F {
    fn read(&mut self, path: &str) -> Result<Arc<[u8]>> {
        self(path)
    }
}

impl Compiler<'_> {
    pub(super) fn import(&mut self, file: &FileState, path: &str, alias: Option<&str>, span: Span) {
        let path = self.files.resolve(&file.source.name, path);
        let Some(module) = self.load_module(&path, span) else { return };
        let import = Import { module, alias: alias.map(Arc::from), by: file.source.name.clone() };
        let imports = &mut self.loaded.module_mut(file.module).imports;
        imports.retain(|earlier| *earlier != import);
        imports.push(import);
    }

    fn load_module(&mut self, path: &str, span: Span) -> Option<ModuleId> {
        if let Some(start) = self.loading.iter().position(|name| relative_path("", name) == path) {
            let cycle: Vec<&str> = self.loading[start..].iter().map(|name| &**name).chain([path]).collect();
            let error = Diagnostic::error(span, format!("these files use each other: {}", cycle.join(" → ")));
            self.report(error.hint("move what they share into a file of its own"));
            return None;
        }
        let modules = &self.loaded.names.modules;
        if self.loading.len() > MAX_USE_DEPTH || modules.len() > usize::from(u16::MAX) {
            self.report(Diagnostic::error(span, "too many files are used").hint("join some of them"));
            return None;
        }
        let known = self.loaded.module_of(path);
        if known.is_some() && self.compiled.files.iter().any(|file| &*file.name == path) {
            return known;
        }
        let source = self.read_source(path, span)?;
        if known.is_some_and(|module| self.is_current(module, &source, 0)) {
            return known;
        }
        let module = known.unwrap_or_else(|| {
            let modules = &mut Arc::make_mut(&mut self.loaded.names).modules;
            modules.push(Module::default());
            ModuleId(modules.len() as u16 - 1)
        });
        let entry = self.loaded.module_mut(module);
        (entry.file, entry.is_outdated, entry.is_withdrawn) = (Some(source.clone()), false, false);
        let had_failed = self.has_failed;
        self.source(&source, module, &Mode::File);
        self.has_failed |= had_failed;
        Some(module)
    }

    fn read_source(&mut self, path: &str, span: Span) -> Option<Arc<Source>> {
        let bytes = self.files.read(path).map_err(|fault| self.report_fault(fault, span)).ok()?;
        match decode(&bytes) {
            Ok(text) => Some(self.loaded.new_source(path, &text)),
            Err(error) => {
                let (source, diagnostic) = self.loaded.undecodable(path, error);
                self.reported.sources.push(source);
                self.report(diagnostic);
                None
            }
        }
    }

    /// Whether a module, and all that it uses, were loaded from the texts that their files have now.
    fn is_current(&mut self, module: ModuleId, now: &Source, depth: usize) -> bool {
        let Module { file, imports, is_outdated, .. } = self.loaded.module(module).clone();
        depth < MAX_USE_DEPTH
            && !is_outdated
            && file.is_some_and(|file| file.text == now.text)
            && imports.iter().all(|import| {
                let Some(file) = self.loaded.module(import.module).file.clone() else { return false };
                let text = self.files.read(&file.name).ok().and_then(|bytes| decode(&bytes).ok());
                text.is_some_and(|text| {
                    self.is_current(import.module, &Source::new(file.id, "", &text), depth + 1)
                })
            })
    }
}
