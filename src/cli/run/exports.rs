//! The outputs that show a whole scene, such as `--html`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;

use super::drive::Watcher;
use super::html::Html;
use super::inputs::Inputs;
use super::tables::{shared, unwritable};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::setup::is_standard_stream;
use crate::cli::streams;
use crate::output::Destination;
use crate::runtime::{Error, MotionRuntime, Report};

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
#[group(skip)]
pub struct Flags {
    /// Write the viewer with the run inside it: one file that needs no network
    #[arg(long, value_name = "FILE", group = "table")]
    html: Option<PathBuf>,
}

impl Flags {
    fn formats(&self) -> Vec<(&Option<PathBuf>, Box<dyn Format>)> {
        vec![(&self.html, Box::new(Html::default()))]
    }
}

pub trait Format {
    /// Called at time 0 and after each step.
    fn add(&mut self, runtime: &MotionRuntime);
    fn write(&mut self, out: &mut dyn Write) -> io::Result<()>;
    /// What the user should know of the file that was written.
    fn note(&self) -> Option<String> {
        None
    }
}

struct Export {
    /// As the user wrote it.
    path: PathBuf,
    /// `None` for standard output.
    destination: Option<Destination>,
    format: Box<dyn Format>,
}

pub struct Exports(Vec<Export>);

impl Exports {
    /// Fails now, and not after the run, if a file cannot be written, or `is_taken` by another output.
    pub fn new(flags: &Flags, is_taken: impl Fn(Option<&Destination>) -> bool) -> Outcome<Self> {
        let mut exports = Self(Vec::new());
        for (path, format) in flags.formats() {
            let Some(path) = path.clone() else { continue };
            if path.extension().is_some_and(|extension| extension == "jnc") {
                let message = format!("`{}` is a script's name, and not an output's", path.display());
                return Err(Failure::usage(
                    message,
                    "name the output first, as in `--html run.html scene.jnc`",
                ));
            }
            let destination = (!is_standard_stream(&path)).then(|| Destination::new(&path)).transpose();
            let destination = destination.map_err(|error| unwritable(&path, &error))?;
            if is_taken(destination.as_ref()) || exports.writes_to(destination.as_ref()) {
                return Err(shared(&path));
            }
            exports.0.push(Export { path, destination, format });
        }
        Ok(exports)
    }

    pub fn has_files(&self) -> bool {
        self.0.iter().any(|export| export.destination.is_some())
    }

    /// Whether one goes to this file, or for `None` to standard output.
    pub fn writes_to(&self, destination: Option<&Destination>) -> bool {
        destination.is_none_or(|file| file.folder().is_some())
            && self.0.iter().any(|export| export.destination.as_ref() == destination)
    }

    pub fn spare(&self, inputs: &Inputs) -> Outcome {
        let is_read = |export: &&Export| export.destination.iter().any(|file| inputs.would_lose_to(file));
        let Some(export) = self.0.iter().find(is_read) else { return Ok(()) };
        let message = format!("cannot write `{}`: the run reads it", export.path.display());
        Err(Failure::usage(message, "give the output another name"))
    }

    /// Writes all that can be written, and gives their notes.
    pub fn write(&mut self) -> Result<Vec<String>, Error> {
        let (mut notes, mut problems) = (Vec::new(), Vec::new());
        for Export { path, destination, format } in &mut self.0 {
            let written = match destination {
                Some(destination) => destination.write(|out| format.write(out)),
                None => format.write(&mut streams::Results),
            };
            match written {
                Ok(()) => notes.extend(format.note()),
                Err(error) => problems.extend_from_slice(unwritable(path, &error).problems()),
            }
        }
        if problems.is_empty() { Ok(notes) } else { Err(Error::from_problems(problems)) }
    }
}

impl Watcher for Exports {
    fn see(&mut self, runtime: &MotionRuntime, _: &Report) -> ControlFlow<()> {
        self.0.iter_mut().for_each(|export| export.format.add(runtime));
        ControlFlow::Continue(())
    }
}
