//! The edits that built a scene at the prompt, from which the REPL's `:reset` builds it again at time 0.
//!
//! They are the files that were loaded, and the forms that defined or made something. The journal cannot tell those
//! from the forms that only moved things, so each is noted here as it is entered.

use std::any::Any;

use super::journal::{Given, Text};
use crate::lang::read::tokens;
use crate::runtime::prelude::*;
use crate::runtime::prompt::PromptEntry;

/// Each edit comes with the journal's length after it, so that it can be dropped when the journal is cut back.
#[derive(Default)]
pub struct BuildLog(Vec<(usize, Edit)>);

/// What a form must change to be kept: the definitions, or the things that exist.
pub struct BuildMark {
    definitions: Arc<dyn Any>,
    things: (usize, u64),
    /// The form's locals and `*1`, which a scene at time 0 does not have.
    given: Option<Given>,
}

impl BuildLog {
    pub fn mark(runtime: &mut MotionRuntime, entry: &PromptEntry) -> BuildMark {
        let given = entry.given_as_data(runtime);
        BuildMark {
            definitions: runtime.loaded.definitions(),
            things: runtime.scene.provenance().digest(),
            given,
        }
    }

    /// Keeps a form that has just been entered, if it helped to build the scene.
    pub fn note_form(
        &mut self,
        &PromptEntry { source, text, .. }: &PromptEntry,
        target: Option<String>,
        before: BuildMark,
        runtime: &MotionRuntime,
    ) {
        let head = tokens(text).nth(1).map(|token| &text[token.range()]);
        let has_built = !Arc::ptr_eq(&before.definitions, &runtime.loaded.definitions())
            || before.things != runtime.scene.provenance().digest();
        // `scene` and `use` may leave no mark.
        if has_built || matches!(head, Some("scene" | "use")) {
            let (source, text) = (Text(source.into()), Text(text.into()));
            let edit = Edit::Enter {
                source,
                text,
                target,
                in_sequence: false,
                at_prompt: true,
                given: before.given,
            };
            self.0.push((runtime.edit_count(), edit));
        }
    }

    pub fn note_file(&mut self, name: &str, text: &str, runtime: &MotionRuntime) {
        let sources = vec![(name.to_owned(), Text(text.into()))];
        self.0.push((runtime.edit_count(), Edit::Load { sources, keep_going: false }));
    }

    /// Drops what was entered after so many edits.
    pub fn forget_after(&mut self, edits: usize) {
        self.0.retain(|(made_after, _)| *made_after <= edits);
    }

    /// Call when the edits of `former` have been made again in `runtime`, whose journal has other lengths.
    pub fn follow(&mut self, former: &MotionRuntime, runtime: &MotionRuntime) {
        for (count, _) in &mut self.0 {
            let time = count.checked_sub(1).and_then(|last| former.journal.get(last)).map(|entry| entry.time);
            *count = runtime.journal.entries().take_while(|entry| Some(entry.time) <= time).count();
        }
    }

    /// Makes the edits in an empty scene, and stops the programs that were typed. `show` is given what comes of
    /// each edit, and whether that is the latest load of a file. Its error ends the rebuild.
    pub fn rebuild(
        &mut self,
        runtime: &mut MotionRuntime,
        mut show: impl FnMut(Result<(), Error>, Report, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for (index, (_, edit)) in self.0.iter().enumerate() {
            let files = edit.file_names();
            let is_reloaded = self.0[index + 1..].iter().any(|(_, later)| later.file_names() == files);
            show(runtime.apply(edit), runtime.take_report(), !files.is_empty() && !is_reloaded)?;
        }
        runtime.stop_programs_of(Owner::PROMPT);
        runtime.take_finished();
        runtime.take_report();
        self.0.iter_mut().for_each(|(edits, _)| *edits = 0);
        Ok(())
    }
}
