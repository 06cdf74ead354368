//! Making a run's edits again in another scene, such as one with other sources or parameters.
//!
//! A replay repeats a journal exactly, and reads nothing from outside. Here some edits are chosen from it and made
//! afresh, each at its time, so files are read again and an edit that no longer fits is skipped.

use std::collections::VecDeque;

use crate::runtime::Value;
use crate::runtime::prelude::*;

/// Edits that wait for their times, the earliest first.
#[derive(Default)]
pub struct EditQueue(VecDeque<Entry>);

impl EditQueue {
    /// The edits of `run` that a scene which has been set up as `fresh` lacks.
    #[cfg(feature = "cli")]
    pub fn of_session(run: &MotionRuntime, fresh: &MotionRuntime) -> Self {
        // The new run finds these for itself.
        let is_kept = |entry: &&Entry| !matches!(*entry.edit, Edit::HaltedStep {} | Edit::File { .. });
        Self(run.journal.entries().skip(fresh.journal.len()).filter(is_kept).cloned().collect())
    }

    /// What a user has done in `run` with sliders, keys, drags and the prompt, followed by `later`.
    pub fn of_user(run: &MotionRuntime, later: &Self) -> Self {
        use Edit::{Enter, Input, Param, Run, SetSource, SetSources, Stop};
        // What comes before the sources is the command line's, or a preset.
        let sets_sources = |entry: &Entry| matches!(*entry.edit, SetSource { .. } | SetSources(_));
        let made = run.journal.entries().skip_while(|entry| !sets_sources(entry));
        let is_kept = |entry: &&Entry| {
            matches!(*entry.edit, Param { .. } | Enter { .. } | Input { .. } | Run { .. } | Stop { .. })
        };
        Self(made.chain(&later.0).filter(is_kept).cloned().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sets_param(&self, param: &str) -> bool {
        self.0.iter().any(|entry| matches!(&*entry.edit, Edit::Param { name, .. } if name == param))
    }

    pub fn without_params(mut self, is_dropped: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|entry| !matches!(&*entry.edit, Edit::Param { name, .. } if is_dropped(name)));
        self
    }

    /// Drops the prompt's entries by their text, and those that would replace a part of `scene`.
    pub fn without_entries(mut self, scene: &MotionRuntime, is_dropped: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|Entry { edit, .. }| match &**edit {
            Edit::Enter { text, .. } => !is_dropped(text) && !replaces_part_of(edit, scene),
            _ => true,
        });
        self
    }

    /// Makes the edits that are due. Only a source that does not load is an error.
    pub fn redo_due(&mut self, runtime: &mut MotionRuntime) -> Result<(), Error> {
        while let Some(entry) = self.0.pop_front_if(|entry| entry.time <= runtime.scene.clock().start) {
            match &*entry.edit {
                Edit::Run { target: Some(body), .. } if runtime.body(body).is_none() => {}
                edit @ (Edit::SetSource { .. } | Edit::SetSources(_)) => runtime.apply(edit)?,
                edit => drop(runtime.apply(edit)),
            }
        }
        Ok(())
    }

    /// Takes a step, and makes the edits that are then due.
    pub fn step(&mut self, runtime: &mut MotionRuntime) -> Report {
        let mut report = runtime.step();
        if let Err(error) = self.redo_due(runtime) {
            error.problems().iter().for_each(|problem| report.add(problem.clone()));
        }
        // What the edits print belongs to this step, and not to the next.
        let of_edits = runtime.take_report();
        report.output += of_edits.output();
        report.has_halted |= of_edits.has_halted();
        of_edits.errors.into_iter().chain(of_edits.warnings).for_each(|problem| report.add(problem));
        runtime.take_finished();
        report
    }
}

/// Whether an entry would replace a definition or a thing of a scene that has just loaded, and so hide a save.
fn replaces_part_of(entry: &Edit, scene: &MotionRuntime) -> bool {
    let mut trial = scene.without_history();
    if trial.apply(entry).is_err() {
        return false;
    }
    let mut globals = scene.loaded.user_globals();
    let (before, after) = (scene.scene.provenance(), trial.scene.provenance());
    let is_gone = |thing| after.origin(thing).is_none_or(|origin| origin.owner == Owner::PROMPT);
    globals.any(|(id, global)| trial.loaded.global(id).span != global.span)
        || (before.iter().any(|(thing, _)| is_gone(thing))
            && after.iter().any(|(_, origin)| origin.owner == Owner::PROMPT))
}

impl MotionRuntime {
    /// The length of the journal, which grows with each edit.
    pub(crate) fn edit_count(&self) -> usize {
        self.journal.len()
    }

    /// The values that parameters had been given by a step, in order.
    pub(crate) fn params_set_by(&self, step: u64) -> Vec<(String, Value)> {
        let so_far =
            self.journal.entries().take_while(|entry| self.nearest_step(seconds(entry.time)) <= step);
        let settings = so_far.filter_map(|entry| match &*entry.edit {
            Edit::Param { name, value } => Some((name.clone(), value.0.clone())),
            _ => None,
        });
        settings.collect()
    }
}
