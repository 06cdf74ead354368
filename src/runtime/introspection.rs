//! What editors and the readers of files may know of a runtime, beyond the public API: its loaded code, and how to
//! report problems in a text that is never compiled.

use super::prelude::*;
use crate::lang::compile::CompileReport;
// What it takes to build the argument of `MotionRuntime::play`.
pub use crate::scene::inputs::{InputChange, InputTrack, normalize_name};
pub use crate::schedule::ticks;

impl MotionRuntime {
    pub(crate) fn loaded_code(&self) -> &LoadedCode {
        &self.loaded
    }

    /// Leaves out the names that were made up for anonymous bodies.
    pub(crate) fn given_body_names(&self) -> Vec<String> {
        let named = self.physics.bodies().into_iter().filter(|body| self.physics.is_named(*body));
        named.map(|body| self.physics.name(body).to_owned()).collect()
    }

    /// The names of the inputs that scripts and bindings have asked for.
    pub(crate) fn inputs_read(&self) -> impl Iterator<Item = &str> {
        self.scene.inputs().names_used()
    }

    /// Gives a text a source id, so that diagnostics can point into it.
    pub(crate) fn new_source(&mut self, name: &str, text: &str) -> Arc<Source> {
        self.loaded.new_source(name, text)
    }

    pub(crate) fn problems_in(&self, source: &Arc<Source>, diagnostics: Vec<Diagnostic>) -> Vec<Problem> {
        Problem::from_findings(CompileReport { diagnostics, sources: vec![source.clone()] }, &self.loaded)
    }
}
