//! Compiles a script for an editor, and never runs it. The compiler goes on from the reader's best guess after a
//! syntax error, so that half-typed code still has its globals and declarations.

use super::prelude::*;
use crate::lang::compile::{Files, compile_tolerantly};
use crate::lang::fault::Result;
use crate::lang::form::Form;

pub struct CompiledScript {
    pub loaded: LoadedCode,
    /// The script, and then the files that it uses.
    pub files: Vec<(Arc<Source>, Vec<Form>)>,
    /// The paths that it asked for, whether or not they could be read.
    pub asked_for: BTreeSet<String>,
    pub problems: Vec<Problem>,
}

impl MotionRuntime {
    /// Consumes the runtime, which is left with code that must not run.
    pub(crate) fn survey(mut self, name: &str, text: &str) -> CompiledScript {
        self.heap.meter.refill();
        let source = self.loaded.new_source(name, text);
        let mut files =
            RecordingLoader { loader: self.loader.files(self.limits()), asked_for: BTreeSet::new() };
        let (findings, forms) = compile_tolerantly(&mut self.loaded, &mut self.heap, &mut files, &source);
        let asked_for = files.asked_for;
        let files = findings.sources.iter().cloned().zip(forms).collect();
        let problems = Problem::from_findings(findings, &self.loaded);
        CompiledScript { loaded: self.loaded, files, asked_for, problems }
    }
}

/// Records which paths are asked for.
struct RecordingLoader<F> {
    loader: F,
    asked_for: BTreeSet<String>,
}

impl<F: Files> Files for RecordingLoader<F> {
    fn read(&mut self, path: &str) -> Result<Arc<[u8]>> {
        self.asked_for.insert(path.to_owned());
        self.loader.read(path)
    }

    fn resolve(&mut self, from: &str, written: &str) -> String {
        self.loader.resolve(from, written)
    }
}
