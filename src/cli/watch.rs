//! Noticing that files have been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// Some file systems keep times to the second or worse, so files of up to this many bytes are compared too.
const MAX_COMPARED: u64 = 256 << 10;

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

/// What tells one version of a file from the next.
#[derive(PartialEq)]
struct Version {
    target: PathBuf,
    modified: Option<SystemTime>,
    size: u64,
    checksum: Option<u32>,
}

impl Version {
    fn of(file: &Path) -> Option<Self> {
        let found = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
        let bytes = (found.len() <= MAX_COMPARED).then(|| fs::read(file).ok()).flatten();
        Some(Self {
            target: fs::canonicalize(file).unwrap_or_default(),
            modified: found.modified().ok(),
            size: found.len(),
            checksum: bytes.as_deref().map(crc32fast::hash),
        })
    }
}

/// Polls files by their paths. The system's notices follow a folder and not its name, and so end when it is
/// removed or moved, as by a change of git branch.
pub struct FileWatcher {
    files: BTreeMap<PathBuf, Option<Version>>,
    current_folder: Option<PathBuf>,
    last_poll: Instant,
    debouncer: Debouncer,
}

impl FileWatcher {
    pub fn new() -> Self {
        let (files, debouncer) = Default::default();
        Self { files, current_folder: env::current_dir().ok(), last_poll: Instant::now(), debouncer }
    }

    /// Neither the file nor its folder need exist yet.
    pub fn add(&mut self, file: &Path) {
        self.files.entry(file.to_owned()).or_insert_with(|| Version::of(file));
    }

    /// The files that have been written since it last gave any, once all writing has stopped. It never waits.
    pub fn saved(&mut self) -> BTreeSet<PathBuf> {
        let now = Instant::now();
        if now - self.last_poll < POLL_INTERVAL {
            return BTreeSet::new();
        }
        self.last_poll = now;
        // Relative paths lead nowhere once the current folder has been made again, until it is entered again.
        if let Some(folder) = &self.current_folder
            && env::current_dir().ok().as_ref() != Some(folder)
        {
            let _ = env::set_current_dir(folder);
        }
        for (file, known) in &mut self.files {
            let version = Version::of(file);
            if version != *known {
                *known = version;
                self.debouncer.note(file.clone(), Instant::now());
            }
        }
        self.debouncer.take_settled(now)
    }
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
        let (file, mut watcher) = (folder.path().join("a.jnc"), FileWatcher::new());
        watcher.add(&file);
        let written = Instant::now();
        fs::write(&file, "1").unwrap();
        fs::write(folder.path().join("other"), "1").unwrap();
        let mut polls = (0..30_000).map(|_| std::thread::sleep(Duration::from_millis(1)));
        let saved = polls.find_map(|()| Some(watcher.saved()).filter(|saved| !saved.is_empty()));
        assert!(written.elapsed() >= QUIET);
        assert_eq!(saved, Some(BTreeSet::from([file])));
    }
}
