//! The files that a run has read, which none of its outputs may replace.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cli::setup::{is_standard_stream, read_for_script, resolve};
use crate::lang::form::{Form, FormKind};
use crate::lang::read::read;
use crate::output::Destination;
use crate::runtime::MotionRuntime;

/// The words that read a file only when their turn comes.
const READERS: [&str; 2] = ["mesh", "load-actuators"];

#[derive(Clone, Default)]
pub struct ReadFiles(Arc<Mutex<Paths>>);

#[derive(Default)]
struct Paths {
    /// By canonical path, where there is one.
    read: BTreeSet<PathBuf>,
    /// As scripts gave them, whether or not they could be read.
    asked_for: BTreeSet<PathBuf>,
    /// Strings that may yet be read as paths.
    named: BTreeSet<PathBuf>,
}

impl ReadFiles {
    /// Those of a runtime that was not watched, from its journal.
    pub fn so_far(runtime: &MotionRuntime) -> Self {
        let inputs = Self::default();
        runtime.files_read().for_each(|name| inputs.add(Path::new(name)));
        inputs.add_named_by(runtime);
        inputs
    }

    /// A run may end before the form that would read a file, so the strings of scripts that read any count too.
    pub fn add_named_by(&self, runtime: &MotionRuntime) {
        let loaded = runtime.loaded_code();
        if !READERS
            .iter()
            .filter_map(|name| loaded.dictionary.find(name))
            .any(|word| loaded.code.mentions(word))
        {
            return;
        }
        for source in loaded.code.sources() {
            let mut forms = read(source, runtime.limits().nesting).0;
            while let Some(Form { kind, .. }) = forms.pop() {
                match kind {
                    FormKind::Str(text) => self.paths().named.extend([resolve(&source.name, &text).into()]),
                    FormKind::List(parts) | FormKind::Vector(parts) | FormKind::Map(parts) => {
                        forms.extend_from_slice(&parts)
                    }
                    _ => {}
                }
            }
        }
    }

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

    pub fn is_replaced_by(&self, destination: &Destination) -> bool {
        let paths = self.paths();
        paths.read.iter().chain(&paths.named).any(|path| destination.replaces(path))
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
