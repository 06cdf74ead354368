//! Where one output goes: a file, or standard output.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::read_files::ReadFiles;
use crate::cli::setup::is_standard_stream;
use crate::cli::streams;
use crate::output::Destination;
use crate::runtime::{Error, Take};

pub struct OutputFile {
    /// As the user wrote it.
    pub path: PathBuf,
    /// `None` for standard output.
    pub destination: Option<Destination>,
}

impl OutputFile {
    /// Fails now, and not after the run, if it cannot be written, or `is_taken` by another output.
    pub fn new(path: &Path, is_taken: impl Fn(Option<&Destination>) -> bool) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension == "jnc") {
            let message = format!("`{}` is a script's name, and not an output's", path.display());
            return Err(Error::new(
                message,
                "give the output a name of its own, such as `data.csv` or `take.json`",
            ));
        }
        let destination = (!is_standard_stream(path)).then(|| Destination::new(path)).transpose();
        let destination = destination.map_err(|error| unwritable(path, &error))?;
        if is_taken(destination.as_ref()) {
            let message = format!("two outputs go to `{}`", path.display());
            return Err(Error::new(message, "give each a file of its own"));
        }
        Ok(Self { path: path.to_owned(), destination })
    }

    /// Whether it is this file, or for `None` standard output. A device can take any number of outputs.
    pub fn is(&self, destination: Option<&Destination>) -> bool {
        destination.is_none_or(|file| file.folder().is_some()) && self.destination.as_ref() == destination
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
