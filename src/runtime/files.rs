//! The only way in which a script reads a file: through a function that the host supplies.

use std::io;

use super::prelude::*;
use crate::lang::compile::{Files, path_through_links};

type Read = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;
type ReadLink = dyn Fn(&str) -> Option<String> + Send + Sync;

#[derive(Clone, Default)]
pub struct Loader {
    read: Option<Arc<Read>>,
    read_link: Option<Arc<ReadLink>>,
}

impl Loader {
    pub fn files(&self, limits: Limits) -> impl Files + use<> {
        Limited { loader: self.clone(), limits }
    }
}

struct Limited {
    loader: Loader,
    limits: Limits,
}

impl Files for Limited {
    fn read(&mut self, path: &str) -> Result<Arc<[u8]>, Fault> {
        let refusal = |cause: &str, hint| Fault::new(format!("cannot read `{path}`: {cause}")).hint(hint);
        let Some(read) = &self.loader.read else {
            return Err(refusal(
                "this host gives scripts no files",
                "the host can supply them with `set_loader`",
            ));
        };
        let hint = "a path is relative to the file in which it is written";
        match read(path) {
            Ok(bytes) if bytes.len() > self.limits.file_size => Err(self.limits.passed(Limit::FileSize)),
            Ok(bytes) => Ok(bytes.into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(refusal("there is no such file", hint))
            }
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => Err(refusal("it is a folder", hint)),
            Err(error) => Err(refusal(&error.to_string(), hint)),
        }
    }

    fn resolve(&mut self, from: &str, written: &str) -> String {
        path_through_links(from, written, |folder| self.loader.read_link.as_ref()?(folder))
    }
}

impl MotionRuntime {
    /// Lets scripts read files, as `use` and `mesh` do. Without a loader they can read none.
    ///
    /// `read` is given the path as the script wrote it, joined to the folder in its source's name and with
    /// `.` and `..` resolved as far as they can be. It may be absolute or start with `..`, so a host that
    /// runs others' scripts should check it.
    pub fn set_loader(&mut self, read: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static) {
        self.loader.read = Some(Arc::new(read));
    }

    /// For a [loader](Self::set_loader) that reads a file system, in which `..` after a symbolic link leaves the
    /// link's target. `read_link` gives the target of a path that is such a link.
    pub fn follow_links(&mut self, read_link: impl Fn(&str) -> Option<String> + Send + Sync + 'static) {
        self.loader.read_link = Some(Arc::new(read_link));
    }
}
