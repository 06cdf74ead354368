//! Noticing that files have been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::runtime::Error;

/// An editor may save in several writes, so files are read only once they have been left alone this long.
const QUIET: Duration = Duration::from_millis(100);

/// Holds back writes until there has been none for [`QUIET`].
#[derive(Default)]
struct Debouncer {
    written: BTreeSet<PathBuf>,
    last_write: Option<Instant>,
}

impl Debouncer {
    fn note(&mut self, path: PathBuf, time: Instant) {
        self.written.insert(path);
        self.last_write = self.last_write.max(Some(time));
    }

    fn take_settled(&mut self, now: Instant) -> BTreeSet<PathBuf> {
        match self.last_write.take_if(|last| now.saturating_duration_since(*last) >= QUIET) {
            Some(_) => std::mem::take(&mut self.written),
            None => BTreeSet::new(),
        }
    }
}

/// Watches files through their folders, so a file may be replaced by renaming, or may not exist yet.
pub struct FileWatcher {
    watcher: RecommendedWatcher,
    events: Receiver<(Event, Instant)>,
    folders: BTreeSet<PathBuf>,
    /// From each path that the system may report to the file as it was given.
    files: BTreeMap<PathBuf, PathBuf>,
    debouncer: Debouncer,
}

impl FileWatcher {
    pub fn new() -> Result<Self, Error> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading a file is an event too.
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                let _ = sender.send((event, Instant::now()));
            }
        });
        let (folders, files, debouncer) = Default::default();
        Ok(Self { watcher: watcher.map_err(refusal)?, events, folders, files, debouncer })
    }

    /// Watches a file, and what it leads to if it is a link. One whose folder does not exist is left out.
    pub fn add(&mut self, file: &Path) -> Result<(), Error> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let entry =
            fs::canonicalize(folder).ok().zip(file.file_name()).map(|(folder, name)| folder.join(name));
        for path in entry.into_iter().chain(fs::canonicalize(file)) {
            if let Some(folder) = path.parent().filter(|folder| !self.folders.contains(*folder)) {
                self.watcher.watch(folder, RecursiveMode::NonRecursive).map_err(refusal)?;
                self.folders.insert(folder.to_owned());
            }
            self.files.insert(path, file.to_owned());
        }
        Ok(())
    }

    /// The files that have been written since it last gave any, once all writing has stopped. It never waits.
    pub fn saved(&mut self) -> BTreeSet<PathBuf> {
        for (event, time) in self.events.try_iter() {
            let is_touched = |path: &PathBuf| event.need_rescan() || event.paths.contains(path);
            for (_, file) in self.files.iter().filter(|(path, _)| is_touched(path)) {
                self.debouncer.note(file.clone(), time);
            }
        }
        self.debouncer.take_settled(Instant::now())
    }
}

fn refusal(error: notify::Error) -> Error {
    Error::new(format!("cannot watch files: {error}"), "check the system's limit on watched folders")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_given_once_and_only_after_100_ms_without_a_write_to_any() {
        let (mut debouncer, start) = (Debouncer::default(), Instant::now());
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        for (file, time) in [("a", 0), ("a", 99), ("b", 198)] {
            debouncer.note(file.into(), at(time));
            assert!(debouncer.take_settled(at(time + 99)).is_empty());
        }
        assert_eq!(debouncer.take_settled(at(298)), BTreeSet::from(["a".into(), "b".into()]));
        assert!(debouncer.take_settled(at(1000)).is_empty());
    }

    #[test]
    fn a_real_file_is_given_no_sooner_than_100_ms_after_its_last_write() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut watcher) = (folder.path().join("a.jnc"), FileWatcher::new().unwrap());
        watcher.add(&file).unwrap();
        let written = Instant::now();
        fs::write(&file, "1").unwrap();
        fs::write(folder.path().join("other"), "1").unwrap();
        let mut polls = (0..30_000).map(|_| std::thread::sleep(Duration::from_millis(1)));
        let saved = polls.find_map(|()| Some(watcher.saved()).filter(|saved| !saved.is_empty()));
        assert!(written.elapsed() >= QUIET);
        assert_eq!(saved, Some(BTreeSet::from([file])));
    }
}
