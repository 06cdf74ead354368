//! `--save` and `:save`: writing a run as a take.

use std::path::{Path, PathBuf};

use super::run::unwritable;
use super::setup::is_standard_stream;
use super::streams;
use crate::output::Destination;
use crate::runtime::Error;
use crate::runtime::journal::Edit;
use crate::runtime::take::Take;

pub struct Save {
    /// As the user wrote it.
    pub path: PathBuf,
    /// `None` for standard output.
    pub destination: Option<Destination>,
}

impl Save {
    /// Fails now, and not after the run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self, Error> {
        if path.extension().is_some_and(|extension| extension == "jnc") {
            let message = format!("`{}` is a script's name, and not a take's", path.display());
            return Err(Error::new(message, "give the take a name such as `take.json`"));
        }
        let destination = (!is_standard_stream(path)).then(|| Destination::new(path)).transpose();
        Ok(Self {
            path: path.to_owned(),
            destination: destination.map_err(|error| unwritable(path, &error))?,
        })
    }

    /// Fails if the take would replace a file that `is_read`.
    pub fn spare(&self, is_read: impl FnOnce(&Destination) -> bool) -> Result<(), Error> {
        if self.destination.as_ref().is_some_and(is_read) {
            let message = format!("cannot write `{}`: the run reads it", self.path.display());
            return Err(Error::new(message, "give the take another name"));
        }
        Ok(())
    }

    pub fn write(&self, take: &Take) -> Result<(), Error> {
        let Some(destination) = &self.destination else {
            streams::print(&take.to_json());
            return Ok(());
        };
        let json = take.to_json();
        destination
            .write(|out| out.write_all(json.as_bytes()))
            .map_err(|error| unwritable(&self.path, &error))
    }
}

/// Whether writing would replace one of the sources or files that a take holds.
pub fn is_in_take(take: &Take, destination: &Destination) -> bool {
    let is_replaced = |path: &str| destination.replaces(Path::new(path));
    take.journal.entries().any(|entry| match &*entry.edit {
        Edit::File { path, .. } | Edit::SetSource { name: path, .. } => is_replaced(path),
        Edit::Load { sources, .. } | Edit::SetSources(sources) => {
            sources.iter().any(|(path, _)| is_replaced(path))
        }
        _ => false,
    })
}
