//! What scripts made of the files that they asked for, which decides what a take holds.

use super::{FileContent, Resolution};
use crate::lang::compile::{LEFT_OUT, is_absolute, relative_path, short_names};
use crate::runtime::prelude::*;

/// Which paths scripts wrote, and which files they could use. A replay finds these again, so no edit holds them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reads {
    /// Each is a source's name, and a path as it wrote it.
    pub(super) written: BTreeSet<(String, String)>,
    /// The path and checksum of each file that turned out to be the script, mesh, rig or data that was asked for.
    pub(super) accepted: BTreeSet<(String, u32)>,
}

impl Reads {
    pub(super) fn add(known: &mut Arc<Self>, new: Self) {
        if !(new.written.is_subset(&known.written) && new.accepted.is_subset(&known.accepted)) {
            let known = Arc::make_mut(known);
            known.written.extend(new.written);
            known.accepted.extend(new.accepted);
        }
    }
}

impl Journal {
    /// The same edits after `first`, each as `change` leaves it.
    pub fn rewritten(&self, first: Vec<Edit>, mut change: impl FnMut(&mut Edit)) -> Self {
        let mut journal = Self { reads: self.reads.clone(), ..Self::default() };
        first.into_iter().for_each(|edit| journal.push(Entry { time: 0, edit: Arc::new(edit) }));
        for Entry { time, edit } in self.entries() {
            let mut edit = Edit::clone(edit);
            change(&mut edit);
            journal.push(Entry { time: *time, edit: Arc::new(edit) });
        }
        journal
    }

    /// With a placeholder for each file that scripts could not use, since it may be anything, a secret too.
    pub(in crate::runtime) fn without_unused_files(&self) -> Self {
        // A reload tells an edited file by its bytes, so each version has a placeholder of its own.
        let mut versions = BTreeMap::<String, usize>::new();
        self.rewritten(Vec::new(), |edit| {
            if let Edit::File { path, content } = edit
                && let Some(bytes) = content.bytes()
                && !self.reads.accepted.contains(&(path.clone(), crc32fast::hash(bytes)))
            {
                let version = versions.entry(path.clone()).or_default();
                *version += 1;
                *content = FileContent::new(Ok(format!("{LEFT_OUT}{version}").into_bytes().into()));
            }
        })
    }

    /// With short names in place of absolute paths, which tell of their user's folders.
    pub fn without_absolute_paths(&self) -> Self {
        let names: Vec<&str> = self.entries().flat_map(|entry| entry.edit.file_names()).collect();
        // A source that failed to load may have asked for files all the same.
        let askers = self.reads.written.iter().map(|(from, _)| &**from);
        let resolved = self.entries().flat_map(|entry| match &*entry.edit {
            Edit::Path(Resolution { from, path, .. }) => vec![&**from, &**path],
            _ => Vec::new(),
        });
        let short = short_names(names.iter().copied().chain(askers).chain(resolved));
        let renamed = |name: &str| short.get(name).map_or(name, String::as_str).to_owned();
        let new_names: BTreeSet<String> = names.iter().map(|name| renamed(name)).collect();
        let resolution = |(from, written): &(String, String)| {
            let path = self.known.joined(from, written);
            // An absolute path that led to nothing of use may be in no text that the take holds.
            let is_used = self.reads.accepted.iter().any(|(accepted, _)| *accepted == path);
            let is_read = names.contains(&&*path) && (is_used || !is_absolute(written));
            let (from, path) = (renamed(from), if is_read { renamed(&path) } else { String::new() });
            let by_default = relative_path(&from, written);
            // A path that led nowhere must not lead to another file, whose short name it happens to be.
            let is_needed = if is_read { by_default != path } else { new_names.contains(&by_default) };
            is_needed.then(|| Edit::Path(Resolution { from, written: written.clone(), path }))
        };
        self.rewritten(self.reads.written.iter().filter_map(resolution).collect(), |edit| match edit {
            Edit::File { path, content } => {
                content.rename(path, &renamed(path));
                *path = renamed(path);
            }
            Edit::Path(Resolution { from, path, .. }) => (*from, *path) = (renamed(from), renamed(path)),
            Edit::SetSource { name, .. } | Edit::RemoveSource(name) => *name = renamed(name),
            Edit::Run { file: Some(name), .. } => *name = renamed(name),
            Edit::Load { sources, .. } | Edit::SetSources(sources) => {
                sources.iter_mut().for_each(|(name, _)| *name = renamed(name));
            }
            _ => {}
        })
    }

    /// Whether a replay without absolute paths words an error about a file otherwise than the run did.
    pub fn rewords_errors(&self) -> bool {
        self.entries().any(|entry| match &*entry.edit {
            Edit::File { path, content } => content.bytes().map_or(is_absolute(path), is_placeholder),
            _ => false,
        })
    }

    /// The sources and files whose contents it holds, each once.
    pub fn embedded_files(&self) -> BTreeSet<&str> {
        let is_embedded = |entry: &&Entry| match &*entry.edit {
            Edit::File { content, .. } => content.bytes().is_some_and(|bytes| !is_placeholder(bytes)),
            _ => true,
        };
        self.entries().filter(is_embedded).flat_map(|entry| entry.edit.file_names()).collect()
    }
}

fn is_placeholder(bytes: &[u8]) -> bool {
    bytes.starts_with(LEFT_OUT.as_bytes())
}
