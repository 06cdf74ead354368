//! Where one output goes, which is a file or standard output, and the files that a run has read, which no output may
//! replace.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cli::setup::{is_standard_stream, read_for_script, resolve};
use crate::cli::streams;
use crate::ide::items;
use crate::lang::read::read;
use crate::output::Destination;
use crate::runtime::{Error, MotionRuntime, Take};

/// The words that read a file at run time, and not at load.
const READERS: [&str; 5] = ["mesh", "model", "heightfield", "load-actuators", "read-data"];

#[derive(Clone)]
pub struct OutputFile {
    /// As the user wrote it.
    pub path: PathBuf,
    /// `None` for standard output.
    pub destination: Option<Destination>,
}

impl OutputFile {
    /// Fails now, and not after the run, if it cannot be written, or is among those `taken` by other outputs, which
    /// it then joins.
    pub fn new(path: &Path, taken: &mut Vec<Self>) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension == "jnc") {
            let message = format!("`{}` is a script's name, and not an output's", path.display());
            return Err(Error::new(
                message,
                "give the output a name of its own, such as `data.csv` or `take.json`",
            ));
        }
        let destination = (!is_standard_stream(path)).then(|| Destination::new(path)).transpose();
        let destination = destination.map_err(|error| unwritable(path, &error))?;
        // A device can take any number of outputs.
        let is_exclusive = destination.as_ref().is_none_or(|file| file.folder().is_some());
        if is_exclusive && taken.iter().any(|other| other.destination == destination) {
            let message = format!("two outputs go to `{}`", path.display());
            return Err(Error::new(message, "give each a file of its own"));
        }
        let file = Self { path: path.to_owned(), destination };
        taken.push(file.clone());
        Ok(file)
    }

    pub fn is_stdout(&self) -> bool {
        self.destination.is_none()
    }

    pub fn check_not_read(&self, inputs: &ReadFiles) -> Result<(), Error> {
        if self.destination.iter().any(|file| inputs.is_replaced_by(file)) {
            let message = format!("cannot write `{}`: the run reads it", self.path.display());
            return Err(Error::new(message, "give the output another name"));
        }
        Ok(())
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let written = match &self.destination {
            Some(destination) => destination.write(fill),
            None => fill(&mut streams::Data::new()),
        };
        written.map_err(|error| unwritable(&self.path, &error))
    }

    /// For a `fill` that takes long. If it gives false, a file stays as it was.
    pub fn write_slowly(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<bool>) -> Result<(), Error> {
        match &self.destination {
            Some(destination) => {
                destination.write_slowly(fill).map_err(|error| unwritable(&self.path, &error))
            }
            None => self.write(|out| fill(out).map(drop)),
        }
    }

    /// Gives a note of the files that have gone into it, which are the take's own and its table of `inputs`.
    pub fn write_take(&self, take: &Take, inputs: Option<&Path>) -> Result<Option<String>, Error> {
        self.write(|out| out.write_all(take.without_absolute_paths().to_json().as_bytes()))?;
        let inputs = inputs.map(Path::to_string_lossy);
        let names = Vec::from_iter(take.files().chain(inputs.as_deref()));
        Ok((!names.is_empty()).then(|| format!("the take holds `{}`", names.join("`, `"))))
    }
}

/// The notes of several outputs, or all their errors. One output's failure is no reason to lose another.
pub fn write_all(outputs: impl Iterator<Item = Result<Vec<String>, Error>>) -> Result<Vec<String>, Error> {
    let (mut notes, mut problems) = (Vec::new(), Vec::new());
    for outcome in outputs {
        match outcome {
            Ok(own) => notes.extend(own),
            Err(error) => problems.extend_from_slice(error.problems()),
        }
    }
    if problems.is_empty() { Ok(notes) } else { Err(Error::from_problems(problems)) }
}

/// Whatever its case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    let (cause, hint) = match error.kind() {
        ErrorKind::NotFound => ("its folder does not exist".into(), "make the folder, or choose another"),
        ErrorKind::IsADirectory => ("it is a folder".into(), "name a file in it"),
        _ => (error.to_string(), "check the path, its permissions and the space left"),
    };
    Error::new(format!("cannot write `{}`: {cause}", path.display()), hint)
}

/// The files that a run has read. Its clones share one list.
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
            while let Some(form) = forms.pop() {
                self.paths().named.extend(form.string().map(|text| resolve(&source.name, text).into()));
                forms.extend_from_slice(items(&form).unwrap_or_default());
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
