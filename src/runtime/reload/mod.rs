//! Hot reload: replacing sources in a running scene, form by form.
//!
//! Each new top-level form is paired with an old one. One that has not changed carries on. The others
//! are stopped and what they made is removed (`retiring`), and their new versions start in order (`revision`). If
//! any fails, the runtime goes back to a clone from before.

mod retiring;
mod revision;

use std::fmt;
use std::ops::Deref;

use self::revision::Failed;
use super::prelude::*;
use super::replay::journal::ExternalReader;
use super::sources::LoadedForm;
use crate::lang::compile::Files;
use crate::lang::span_remap::SpanRemap;

/// A summary names this many forms of each sort.
const MAX_NAMED: usize = 4;

/// What a reload did. Each form is given by its head and name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    pub changed: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Unchanged forms that had failed, or had lost something to the change.
    pub retried: Vec<String>,
}

impl fmt::Display for Changes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { changed, added, removed, retried } = self;
        let sorts = [("changed", changed), ("added", added), ("removed", removed), ("retried", retried)];
        let parts = sorts.iter().filter(|(_, forms)| !forms.is_empty()).map(|(verb, forms)| {
            let (named, others) = forms.split_at(forms.len().min(MAX_NAMED));
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            format!("{verb} `{}`{more}", named.join("`, `"))
        });
        let parts: Vec<String> = parts.collect();
        if parts.is_empty() { out.write_str("nothing changed") } else { out.write_str(&parts.join("; ")) }
    }
}

impl MotionRuntime {
    /// Loads sources, each a name and a text, in place of their earlier versions. The files that scripts have
    /// read are read again. If it fails, nothing has changed.
    pub(crate) fn reload(
        &mut self,
        sources: &[(impl Deref<Target = str>, impl Deref<Target = str>)],
    ) -> Result<Changes, Error> {
        let sources = &sources.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>()[..];
        // Compiling changes little else, so a text that does not load costs no copy of the scene.
        let (loaded, warnings) = (self.loaded.clone(), self.pending.warnings.len());
        let restore = |runtime: &mut Self| {
            runtime.scene.variables_mut().globals.truncate(loaded.global_count());
            runtime.pending.warnings.truncate(warnings);
            runtime.loaded = loaded;
        };
        let is_reload = sources.iter().any(|(name, _)| self.sources.loaded.contains_key(*name));
        let edited = if is_reload { self.edited_files() } else { BTreeSet::new() };
        let compiled = match self.recompile(sources, &edited) {
            Ok(compiled) => compiled,
            Err(error) => {
                restore(self);
                return Err(error);
            }
        };
        let mut before = self.clone();
        let earlier_errors = self.pending.errors.len();
        let outcome = if self.sources.has_any(&compiled.files) {
            self.revise(compiled, &edited, OnError::Stop)
        } else {
            let added = compiled.forms.iter().map(|form| form.outline.label.clone()).collect();
            self.start(compiled, OnError::Stop);
            let has_failed = self.pending.errors.len() > earlier_errors;
            if has_failed { Err(Failed) } else { Ok(Changes { added, ..Changes::default() }) }
        };
        let changes = outcome.map_err(|Failed| {
            let errors = self.pending.errors.split_off(earlier_errors);
            restore(&mut before);
            before.port = std::mem::take(&mut self.port);
            *self = before;
            Error::from_problems(errors)
        })?;
        self.note(|journal| match *sources {
            [(name, text)] => Edit::SetSource { name: name.into(), text: journal.share(text) },
            _ => Edit::SetSources(
                sources.iter().map(|&(name, text)| (name.into(), journal.share(text))).collect(),
            ),
        });
        Ok(changes)
    }

    /// The meshes and rigs that are no longer as scripts read them, or failed to.
    fn edited_files(&mut self) -> BTreeSet<String> {
        let asked_for = self.scene.form_effects().forms.values().flat_map(|form| &form.files);
        let paths: BTreeSet<&String> = asked_for.chain(self.scene.files().keys()).collect();
        let outside = ExternalReader::new(&self.journal, &self.additions);
        let mut files = outside.files(self.loader.files(self.limits()));
        let is_edited = |path: &&String| files.read(path).ok().as_ref() != self.scene.files().get(*path);
        let edited = paths.into_iter().filter(is_edited).cloned().collect();
        drop(files);
        self.note_external(self.scene.clock().start, outside.changes());
        edited
    }

    /// Compiles the given sources, and then the others that may change with them.
    fn recompile(&mut self, sources: &[(&str, &str)], edited: &BTreeSet<String>) -> Result<Compiled, Error> {
        let is_stale = |form: &LoadedForm| {
            let form_effects = self.scene.form_effects().forms.get(&form.owner);
            form_effects.is_some_and(|form_effects| {
                form_effects.has_failed || !form_effects.files.is_disjoint(edited)
            })
        };
        let is_reload = sources.iter().any(|(name, _)| self.sources.loaded.contains_key(*name));
        let stale =
            self.sources.loaded.iter().filter(|(_, file)| is_reload && file.forms.iter().any(is_stale));
        let stale: BTreeSet<Arc<str>> = stale.map(|(name, _)| name.clone()).collect();
        stale.iter().for_each(|name| self.loaded.mark_outdated(name));

        let mut all = Compiled::default();
        for (name, text) in sources {
            all.append(self.compile(name, text, &Mode::File)?);
        }
        let others: Vec<_> = self.sources.loaded.values().map(|file| file.source.clone()).collect();
        for other in others.iter().filter(|other| !self.loaded.is_used(&other.name)).collect::<Vec<_>>() {
            let is_compiled = |name: &Arc<str>| all.files.iter().any(|file| file.name == *name);
            let forms = &self.sources.loaded[&other.name].forms;
            let mut mentions = forms.iter().flat_map(|form| &form.outline.mentions);
            let is_affected = stale.contains(&other.name)
                || mentions.any(|id| self.loaded.global(*id).source.as_ref().is_some_and(is_compiled));
            // One that no longer loads carries on as it is, since its own new version may come next.
            let warnings = self.pending.warnings.len();
            if is_affected
                && !is_compiled(&other.name)
                && let Ok(compiled) = self.compile(&other.name, &other.text, &Mode::File)
            {
                all.append(compiled);
            }
            self.pending.warnings.truncate(warnings);
        }
        Ok(all)
    }

    /// Brings up to date all that follows from which forms are loaded.
    pub(super) fn settle_sources(&mut self) {
        let mut span_remap = SpanRemap::default();
        for file in self.sources.loaded.values() {
            for form in &file.forms {
                span_remap.add(&form.running.spans, &form.outline.spans, &file.source);
            }
        }
        self.loaded.span_remap = Arc::new(span_remap);
        let code = &self.loaded.code;
        self.loaded.recorded.retain(|span, _| code.source(span.source).is_some());
        self.scene.outbox_mut().forget_warnings(|span| code.source(span.source).is_none());
        self.scene.forget_unused_files();
        self.forget_withdrawn();
    }
}
