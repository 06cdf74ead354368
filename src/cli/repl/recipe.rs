//! What built the scene, so that `:reset` can build it again.

use std::any::Any;
use std::sync::Arc;

use super::Outcome;
use super::programs::Roster;
use super::session::{PROMPT, Session};
use crate::lang::compile::Mode;

use crate::runtime::{Error, MotionRuntime, OnError};
use crate::schedule::Owner;

/// Each entry is with the number of edits that the runtime had had once it was made.
#[derive(Default)]
pub struct Recipe(Vec<(usize, Entry)>);

enum Entry {
    File { name: String, text: String },
    Form { text: String, target: Option<String> },
}

/// What a form must change to be kept: the definitions, or the things that exist.
pub struct Mark {
    definitions: Arc<dyn Any>,
    things: (usize, u64),
}

impl Recipe {
    pub fn mark(runtime: &MotionRuntime) -> Mark {
        Mark { definitions: runtime.library.definitions(), things: runtime.scene.provenance.digest() }
    }

    /// Keeps a form that has just been evaluated, if it helped to build the scene.
    pub fn note_form(&mut self, text: &str, target: Option<&str>, before: &Mark, runtime: &MotionRuntime) {
        // These may leave no mark.
        let head = crate::lang::read::tokens(text).nth(1).map(|token| &text[token.range()]);
        let now = Self::mark(runtime);
        let has_built = !Arc::ptr_eq(&before.definitions, &now.definitions) || before.things != now.things;
        if matches!(head, Some("scene" | "use")) || has_built {
            let form = Entry::Form { text: text.to_owned(), target: target.map(str::to_owned) };
            self.0.push((runtime.journal.len(), form));
        }
    }

    pub fn note_file(&mut self, name: &str, text: &str, runtime: &MotionRuntime) {
        self.0.push((runtime.journal.len(), Entry::File { name: name.to_owned(), text: text.to_owned() }));
    }

    /// Drops what was entered after so many edits.
    pub fn forget_after(&mut self, edits: usize) {
        self.0.retain(|(made_after, _)| *made_after <= edits);
    }

    /// Call when the edits have been made again, with what each count of them has become.
    pub fn recount(&mut self, count: impl Fn(usize) -> usize) {
        self.0.iter_mut().for_each(|(edits, _)| *edits = count(*edits));
    }

    fn is_latest_load(&self, index: usize) -> bool {
        let Entry::File { name: loaded, .. } = &self.0[index].1 else { return false };
        !self.0[index + 1..]
            .iter()
            .any(|(_, later)| matches!(later, Entry::File { name, .. } if name == loaded))
    }
}

impl Session<'_> {
    /// Builds the scene afresh at time 0. The files' programs start again, and typed ones do not.
    pub fn reset(&mut self) -> Outcome {
        let mut runtime = self.setup.runtime()?;
        for (index, (_, entry)) in self.recipe.0.iter().enumerate() {
            let outcome = match entry {
                Entry::File { name, text } => runtime.load(name, text, OnError::Stop),
                Entry::Form { text, target } => {
                    runtime.ask(PROMPT, text, &Mode::Prompt, Owner::PROMPT, target.as_deref()).map(drop)
                }
            };
            if self.is_interrupted() {
                return Err(Error::new("the reset was interrupted", "the scene is as it was before"));
            }
            let report = runtime.take_report();
            if self.recipe.is_latest_load(index) {
                self.console.print(report.output());
            }
            self.console.problems(report.errors());
            outcome.unwrap_or_else(|error| self.console.error(&error));
        }
        for program in runtime.programs() {
            if runtime.describe(program).is_some_and(|program| program.owner == Owner::PROMPT) {
                runtime.stop(program);
            }
        }
        runtime.take_finished();
        runtime.take_report();
        runtime.keep_history(crate::cli::setup::HISTORY);
        self.recipe.0.iter_mut().for_each(|(edits, _)| *edits = 0);
        self.fork = None;
        (self.runtime, self.roster, self.playback) = (runtime, Roster::default(), None);
        self.tell_of_scene("back at 0 s");
        Ok(())
    }
}
