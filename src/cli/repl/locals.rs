//! Pausing at a breakpoint, and `:locals`.

use super::Outcome;
use super::console::abridged;
use super::programs::whereabouts;
use super::session::{PROMPT, Repl};
use crate::lang::wording::counted;
use crate::runtime::Error;
use crate::runtime::prompt::ShownLocals;

/// A deep recursion has locals at every level, and the innermost matter most.
const MAX_FORMS: usize = 20;

impl Repl<'_> {
    /// Does nothing unless the scene has just reached one.
    pub fn pause_at_breakpoint(&mut self) {
        let Some(pause) = self.prompt.pause(&self.runtime) else { return };
        self.playback = None;
        let number = pause.program.and_then(|program| self.numbering.number_of(program));
        for note in pause.notes(number, Some(PROMPT)) {
            self.console.note(&note);
            if let Some(viewer) = self.viewer.as_mut().filter(|_| self.console.transcript.is_none()) {
                viewer.note(self.runtime.step_count(), &note);
            }
        }
    }

    pub fn list_locals(&mut self, which: &str) -> Outcome {
        if which.is_empty() {
            let locals = self.prompt.locals(&self.runtime).ok_or_else(|| {
                let hint = "write `:locals N` for a program's; `:programs` lists their numbers";
                Error::new("the scene is not at a breakpoint", hint)
            })?;
            if locals.is_empty() {
                self.console.note("there are no locals");
            }
            lines(&locals, "").for_each(|line| self.console.line(&line));
            return Ok(());
        }
        self.numbering.number_new(&self.runtime);
        let program = self.numbering.find(&self.runtime, which).ok_or_else(|| {
            Error::new(
                format!("there is no program {}", abridged(which, 40)),
                "`:programs` lists their numbers",
            )
        })?;
        let forms = self.runtime.program_locals(program);
        let left_out = forms.len().saturating_sub(MAX_FORMS);
        if forms.is_empty() {
            self.console.note(format!("program {which} has no locals"));
        } else if left_out > 0 {
            self.console.note(format!("left out: {}", counted(left_out, "outer form")));
        }
        for (place, locals) in &forms[left_out..] {
            if let Some(place) = place {
                self.console.line(&format!("in {}{}", abridged(place.text(), 64), whereabouts(place)));
            }
            lines(locals, "  ").for_each(|line| self.console.line(&line));
        }
        Ok(())
    }
}

fn lines(locals: &ShownLocals, indent: &str) -> impl Iterator<Item = String> {
    locals.iter().map(move |(name, value)| format!("{indent}{name} = {value}"))
}
