//! Going through the new forms in order, and starting those that count as changed.
//!
//! Whether a value has changed is known only once its form has run, so each form is judged in its turn.

use std::collections::VecDeque;

use super::Changes;
use crate::lang::compile::{Outline, TopForm};
use crate::lang::value::Value;
use crate::runtime::prelude::*;
use crate::runtime::sources::{LoadedFile, LoadedForm, streams};
use crate::scene::form_effects::{SceneSetup, UnnamedBodies};

/// A form has failed as it started. Its errors are in the next report.
pub struct Failed;

struct RevisedForm {
    new: TopForm,
    stream: RngStream,
    /// The version of it that has been started, if any.
    loaded: Option<LoadedForm>,
    is_edited: bool,
}

struct Revision<'a> {
    runtime: &'a mut MotionRuntime,
    edited_files: &'a BTreeSet<String>,
    /// The globals whose values have changed.
    changed: BTreeSet<GlobalId>,
    /// The globals that were redefined or lost a definition. Any later form that defines one must run again too.
    disturbed: BTreeSet<GlobalId>,
    /// The form that defines each function.
    functions: BTreeMap<GlobalId, Arc<Outline>>,
    unnamed: BTreeMap<Owner, UnnamedBodies>,
    /// The forms that still wait for a host's world. They are queued again, to stay in order with the rest.
    unstarted: BTreeSet<Owner>,
    setup: SceneSetup,
    changes: Changes,
    /// Whether a form has failed as it started. An old form's cleanup does not count, or no form could be corrected.
    has_failed: bool,
}

impl MotionRuntime {
    /// Replaces the compiled files, all of whose forms must be in them, and starts what is new or has changed.
    pub(in crate::runtime) fn revise(
        &mut self,
        compiled: Compiled,
        edited_files: &BTreeSet<String>,
        on_error: OnError,
    ) -> Result<Changes, Failed> {
        // Scripts may collect garbage, and the new code is not in the scene yet.
        let (kept, setup) = (self.scene.variables().kept.len(), self.scene_setup());
        self.scene.variables_mut().kept.extend(compiled.forms.iter().map(|form| Value::Function(form.code)));
        self.scene.files_mut().retain(|path, _| !edited_files.contains(path));

        let driven = self.driven_joints();
        let (mut entries, deleted) = self.pair_forms(&compiled);
        let mut revision = Revision::new(self, edited_files, &entries, &deleted);
        let outcome = revision.run(&mut entries, &deleted, on_error);
        let Revision { changes, setup: was_set, .. } = revision;

        // A file that is newly used goes before its users.
        let mut place = self.sources.loaded.len();
        for source in compiled.files.into_iter().rev() {
            let own = entries.iter_mut().filter(|entry| entry.new.span.source == source.id);
            let forms = own.filter_map(|entry| {
                Some(LoadedForm { outline: entry.new.outline.clone(), ..entry.loaded.take()? })
            });
            let (name, file) = (source.name.clone(), LoadedFile { forms: forms.collect(), source });
            match self.sources.loaded.get_full_mut(&name) {
                Some((index, _, old)) => (place, *old) = (place.min(index), file),
                None => drop(self.sources.loaded.shift_insert(place, name, file)),
            }
        }
        self.scene.variables_mut().kept.truncate(kept);
        if changes != Changes::default() {
            self.follow_joints(&driven);
        }
        self.settle_scene(setup, was_set);
        self.settle_sources();
        outcome.map(|()| changes)
    }

    /// Also gives the old forms that have no successor, with those of files that nothing uses any more.
    fn pair_forms(&mut self, compiled: &Compiled) -> (Vec<RevisedForm>, Vec<LoadedForm>) {
        let entry = |(form, stream): (&TopForm, _)| RevisedForm {
            new: form.clone(),
            stream,
            loaded: None,
            is_edited: true,
        };
        let mut entries: Vec<RevisedForm> =
            compiled.forms.iter().zip(streams(&compiled.forms)).map(entry).collect();
        let mut deleted = Vec::new();
        for source in &compiled.files {
            let Some(file) = self.sources.loaded.get_mut(&source.name) else { continue };
            let own: Vec<_> = entries.iter_mut().filter(|entry| entry.new.span.source == source.id).collect();
            let pairs = pair(
                &file.forms.iter().map(|form| &*form.outline).collect::<Vec<_>>(),
                &own.iter().map(|entry| &*entry.new.outline).collect::<Vec<_>>(),
            );
            let mut old: Vec<_> = file.forms.drain(..).map(Some).collect();
            for (entry, pair) in own.into_iter().zip(pairs) {
                entry.loaded = pair.and_then(|index| old[index].take());
                let Outline { digest, defines_new_name, .. } = *entry.new.outline;
                entry.is_edited =
                    defines_new_name || entry.loaded.as_ref().is_none_or(|old| old.outline.digest != digest);
            }
            deleted.extend(old.into_iter().flatten());
        }
        deleted.extend(self.unload_unused());
        (entries, deleted)
    }
}

impl<'a> Revision<'a> {
    fn new(
        runtime: &'a mut MotionRuntime,
        edited_files: &'a BTreeSet<String>,
        entries: &[RevisedForm],
        deleted: &[LoadedForm],
    ) -> Self {
        let others = runtime.sources.forms().map(|form| (&form.defines, &form.outline));
        let all = others.chain(entries.iter().map(|entry| (&entry.new.defines, &entry.new.outline)));
        let functions = all
            .flat_map(|(defines, outline)| defines.iter().map(|id| (*id, outline.clone())))
            .filter(|(id, _)| runtime.loaded.global(*id).kind == GlobalKind::Function)
            .collect();
        let removed = deleted.iter().map(|form| form.outline.label.clone()).collect();
        let schedule = runtime.scene.schedule();
        let waiting = schedule.launches.iter().filter_map(|launch| schedule.program(launch.program));
        Self {
            unstarted: waiting.map(|program| program.owner).collect(),
            runtime,
            edited_files,
            changed: BTreeSet::new(),
            disturbed: deleted.iter().flat_map(|form| form.defines.iter().copied()).collect(),
            functions,
            unnamed: BTreeMap::new(),
            setup: SceneSetup::default(),
            changes: Changes { removed, ..Changes::default() },
            has_failed: false,
        }
    }

    fn run(
        &mut self,
        entries: &mut [RevisedForm],
        deleted: &[LoadedForm],
        on_error: OnError,
    ) -> Result<(), Failed> {
        // All stop before any starts, so that cleanup sees the old definitions, and names are free.
        let edited = entries.iter().filter(|entry| entry.is_edited).filter_map(|entry| entry.loaded.as_ref());
        self.unnamed = self.runtime.retire(&edited.chain(deleted).map(|form| form.owner).collect());
        for entry in entries.iter_mut() {
            let sort = match &entry.loaded {
                None => &mut self.changes.added,
                Some(old) if entry.is_edited || self.is_outdated(old) => &mut self.changes.changed,
                Some(_) => continue,
            };
            sort.push(entry.new.outline.label.clone());
            self.start(entry);
            if self.has_failed && on_error == OnError::Stop {
                return Err(Failed);
            }
        }
        let invalidated = self.runtime.remove_unclaimed_bodies();
        if self.changes != Changes::default() || !self.edited_files.is_empty() {
            self.retry(entries, &invalidated);
        }
        Ok(())
    }

    /// The edit may have fixed these forms. If not, it is no reason to refuse it, and their errors are reported.
    fn retry(&mut self, entries: &mut [RevisedForm], invalidated: &BTreeSet<Owner>) {
        for entry in entries {
            let Some(old) = &entry.loaded else { continue };
            let record = self.runtime.scene.form_effects().forms.get(&old.owner);
            let has_failed = record.is_some_and(|record| record.has_failed);
            let is_running =
                || self.runtime.scene.schedule().programs.values().any(|program| program.owner == old.owner);
            // A form that is retried takes with it the couplings that later forms have put on its joints.
            let has_lost = self.runtime.scene.form_effects().carryover.invalidated.contains(&old.owner);
            if invalidated.contains(&old.owner) || has_lost || has_failed && !is_running() {
                self.changes.retried.push(entry.new.outline.label.clone());
                self.start(entry);
            }
        }
        self.runtime.remove_unclaimed_bodies();
    }

    /// Whether a form whose text is the same must start again.
    fn is_outdated(&self, form: &LoadedForm) -> bool {
        let all = self.runtime.scene.form_effects();
        let Some(form_effects) = all.forms.get(&form.owner) else { return true };
        // A function reads the values that it uses when it is called.
        let holds_values =
            form_effects.has_made || form.defines.iter().any(|id| !self.functions.contains_key(id));
        let is_only_variables = !form_effects.has_made
            && !form_effects.has_failed
            && form.defines.iter().all(|id| self.runtime.loaded.global(*id).kind == GlobalKind::Variable);
        self.unstarted.contains(&form.owner)
            || all.carryover.invalidated.contains(&form.owner)
            || form.defines.iter().any(|id| self.disturbed.contains(id))
            || (holds_values && !is_only_variables)
                && (!form_effects.files.is_disjoint(self.edited_files) || self.uses_a_change(&form.outline))
    }

    /// Whether a form uses a value that has changed, itself or through the functions that it calls.
    fn uses_a_change(&self, form: &Outline) -> bool {
        let (mut seen, mut unseen) = (BTreeSet::new(), vec![form]);
        while let Some(form) = unseen.pop() {
            if !form.uses.is_disjoint(&self.changed) {
                return true;
            }
            let called = form.uses.iter().filter(|id| seen.insert(**id));
            unseen.extend(called.filter_map(|id| self.functions.get(id)).map(|function| &**function));
        }
        false
    }

    fn start(&mut self, entry: &mut RevisedForm) {
        let runtime = &mut *self.runtime;
        let former = entry.loaded.as_ref().map(|old| old.owner);
        if let Some(owner) = former.filter(|owner| runtime.scene.form_effects().forms.contains_key(owner)) {
            self.unnamed.append(&mut runtime.retire(&BTreeSet::from([owner])));
        }
        runtime.scene.form_effects_mut().carryover.unnamed =
            former.and_then(|owner| self.unnamed.remove(&owner)).unwrap_or_default();
        let value = |runtime: &MotionRuntime, id: &GlobalId| runtime.scene.variables().globals[id.0 as usize];
        let before: Vec<Option<Value>> = entry.new.defines.iter().map(|id| value(runtime, id)).collect();
        runtime.scene.variables_mut().kept.extend(before.iter().flatten());

        let loaded = entry.loaded.insert(runtime.line_up_loaded(&entry.new, entry.stream));
        if runtime.is_hosted {
            let carryover = &mut runtime.scene.form_effects_mut().carryover;
            carryover.unnamed_of_waiting.insert(loaded.owner, std::mem::take(&mut carryover.unnamed));
        }
        let errors = runtime.pending.errors.len();
        runtime.launch_waiting(OnError::KeepGoing);
        self.has_failed |= runtime.pending.errors.len() > errors;

        self.setup = self.setup.then(runtime.scene.form_effects().forms[&loaded.owner].setup);
        for (id, before) in entry.new.defines.iter().zip(before) {
            // With a host's world the form has yet to run, so only a variable is known to stay as it is.
            let is_known = !runtime.is_hosted || runtime.loaded.global(*id).kind == GlobalKind::Variable;
            let values = before.zip(value(runtime, id)).filter(|_| is_known);
            let is_same =
                |(a, b)| runtime.limits().with_stack_for_data(|| runtime.heap.equal(a, b).unwrap_or(false));
            if !values.is_some_and(is_same) {
                self.changed.insert(*id);
            }
            self.disturbed.insert(*id);
        }
    }
}

/// For each new form, the index of an old one: one that is the same, or else one of the same head and name.
/// Duplicates pair up in order.
fn pair(old: &[&Outline], new: &[&Outline]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    pair_by(old, new, &mut pairs, |form| Some(form.digest));
    pair_by(old, new, &mut pairs, |form| form.is_named.then_some(&form.label));
    pairs
}

fn pair_by<'a, K: Ord>(
    old: &[&'a Outline],
    new: &[&'a Outline],
    pairs: &mut [Option<usize>],
    key: impl Fn(&'a Outline) -> Option<K>,
) {
    let mut is_taken = vec![false; old.len()];
    pairs.iter().flatten().for_each(|index| is_taken[*index] = true);
    let mut free: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
    for (index, form) in old.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
        if let Some(key) = key(form) {
            free.entry(key).or_default().push_back(index);
        }
    }
    for (form, pair) in new.iter().zip(pairs).filter(|(_, pair)| pair.is_none()) {
        *pair = key(form).and_then(|key| free.get_mut(&key)?.pop_front());
    }
}
