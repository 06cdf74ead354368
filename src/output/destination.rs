//! A file that is written whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf, is_separator};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::lang::compile::MAX_LINKS;

/// The files that are being written under a hidden name.
static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// By its canonical path. It is written under another name, which then takes its place.
    File(PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Stream(PathBuf),
}

impl Destination {
    /// Fails now if writing is sure to fail later, and leaves nothing behind.
    pub fn new(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Ok(Self::Stream(path.to_owned())),
            // Renaming would get round a file's being read-only.
            Ok(_) => drop(File::options().append(true).open(path)?),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        let path = resolved(path)?;
        draft_of(&path)?;
        Ok(Self::File(path))
    }

    /// Where there should be room for as much again.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::File(path) => path.parent(),
            Self::Stream(_) => None,
        }
    }

    /// Whether writing would replace the file at `other`, however that path is spelled.
    pub fn replaces(&self, other: &Path) -> bool {
        matches!(self, Self::File(path) if fs::canonicalize(other).is_ok_and(|other| other == *path))
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Stream(path) => match fill(&mut File::options().write(true).open(path)?) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
                outcome => outcome,
            },
            Self::File(path) => {
                let mut draft = draft_of(path)?;
                if let Ok(old) = fs::metadata(path) {
                    // Only root may give a file away, and anyone else keeps it.
                    #[cfg(unix)]
                    let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
                    draft.as_file().set_permissions(old.permissions())?;
                }
                fill(draft.as_file_mut())?;
                draft.as_file().sync_all()?;
                draft.persist(path)?;
                Ok(())
            }
        }
    }

    /// For a `fill` that takes long, and gives whether to keep its work. That waits in a nameless file, of which
    /// even a kill leaves nothing.
    pub fn write_slowly(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<bool>) -> io::Result<()> {
        let Some(folder) = self.folder() else { return self.write(|out| fill(out).map(drop)) };
        let mut waiting = tempfile::tempfile_in(folder)?;
        if !fill(&mut waiting)? {
            return Ok(());
        }
        waiting.rewind()?;
        self.write(|out| io::copy(&mut waiting, out).map(drop))
    }

    pub fn is_existing_file(&self) -> bool {
        matches!(self, Self::File(path) if path.exists())
    }

    /// Removes every draft, and lets no other begin while `exit` ends the process, which runs no destructor.
    pub fn without_drafts(exit: impl FnOnce()) {
        let drafts = drafts();
        drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
        exit();
    }
}

fn drafts() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The canonical path of a file that need not exist, so that a link to it stays a link.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    if path.to_string_lossy().ends_with(is_separator) {
        return Err(ErrorKind::IsADirectory.into());
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
    Ok(fs::canonicalize(folder)?.join(name))
}

/// An empty file beside `path`, with the permissions of any new file, which goes when it is dropped.
fn draft_of(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    let mut drafts = drafts();
    let draft =
        tempfile::Builder::new().prefix(".jounce-").make_in(folder, |draft| File::create_new(draft))?;
    drafts.retain(|earlier| earlier.exists());
    drafts.insert(draft.path().to_owned());
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data.csv");
        fs::write(&path, "old").unwrap();
        let fail = |out: &mut dyn Write| out.write_all(b"half").and(Err(ErrorKind::StorageFull.into()));
        assert!(Destination::new(&path).unwrap().write(fail).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
