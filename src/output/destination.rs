//! A file that is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf, is_separator};

use tempfile::NamedTempFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Debug, PartialEq, Eq)]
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
        self.write_or_refuse(|out| fill(out).map(Ok))?
    }

    /// If `fill` gives an error of its own, a file stays as it was.
    pub fn write_or_refuse<E>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<Result<(), E>>,
    ) -> io::Result<Result<(), E>> {
        match self {
            Self::Stream(path) => match fill(&mut File::options().write(true).open(path)?) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Ok(())),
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
                let verdict = fill(draft.as_file_mut())?;
                if verdict.is_ok() {
                    draft.as_file().sync_all()?;
                    draft.persist(path)?;
                }
                Ok(verdict)
            }
        }
    }
}

/// The canonical path of a file that need not exist, so that a link to it stays a link.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    if path.to_string_lossy().ends_with(is_separator) {
        return Err(ErrorKind::IsADirectory.into());
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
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
    tempfile::Builder::new().prefix(".jounce-").make_in(folder, |draft| File::create_new(draft))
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
