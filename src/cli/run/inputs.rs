//! The files that a run has read, which none of its outputs may replace.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cli::setup::{is_standard_stream, read_for_script};
use crate::output::Destination;
use crate::runtime::MotionRuntime;

#[derive(Clone, Default)]
pub struct Inputs(Arc<Mutex<Paths>>);

#[derive(Default)]
struct Paths {
    /// By canonical path, where there is one.
    read: BTreeSet<PathBuf>,
    /// As scripts gave them, whether or not they could be read.
    asked_for: BTreeSet<PathBuf>,
}

impl Inputs {
    /// Notes every file that scripts read from now on.
    pub fn watch(&self, runtime: &mut MotionRuntime) {
        let (inputs, limits) = (self.clone(), runtime.limits());
        runtime.set_loader(move |path| {
            inputs.paths().asked_for.insert(path.into());
            read_for_script(path, limits).inspect(|_| inputs.add(Path::new(path)))
        });
    }

    /// The files that scripts have asked for since the last call.
    pub fn take_asked_for(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.paths().asked_for)
    }

    pub fn add(&self, path: &Path) {
        self.paths().read.insert(identity(path));
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.paths().read.contains(&identity(path))
    }

    pub fn would_lose_to(&self, destination: &Destination) -> bool {
        self.paths().read.iter().any(|path| destination.replaces(path))
    }

    fn paths(&self) -> MutexGuard<'_, Paths> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn identity(path: &Path) -> PathBuf {
    // Where the system has this link, it leads to a file that the shell has redirected.
    let path = if is_standard_stream(path) { Path::new("/dev/stdin") } else { path };
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
