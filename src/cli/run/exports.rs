//! The outputs that show a whole scene, such as `--html`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;

use super::drive::{Watcher, is_cut};
use super::html::Html;
use super::inputs::Inputs;
use super::outlet::Outlet;
use crate::cli::failure::Outcome;
use crate::output::{Destination, Gltf};
use crate::runtime::{Error, MotionRuntime, Report};

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
#[group(skip)]
pub struct Flags {
    /// Write the viewer with the run inside it: one file that needs no network
    #[arg(long, value_name = "FILE", group = "table")]
    html: Option<PathBuf>,
    /// Write the shapes and their animation as binary glTF (`.glb`), for Blender or a game engine
    #[arg(long, value_name = "FILE")]
    gltf: Option<PathBuf>,
}

impl Flags {
    fn formats(&self) -> Vec<(&Option<PathBuf>, Box<dyn Format>)> {
        vec![(&self.html, Box::new(Html::new())), (&self.gltf, Box::new(Gltf::default()))]
    }
}

pub trait Format {
    /// Refuses a path that does not suit it.
    fn check(&self, _: &Path) -> Outcome {
        Ok(())
    }
    /// Called at time 0 and after each step.
    fn add(&mut self, runtime: &MotionRuntime);
    /// Called after `add`, with what scripts have done in that step.
    fn add_report(&mut self, _: &MotionRuntime, _: &Report) {}
    fn write(&mut self, out: &mut dyn Write) -> io::Result<()>;
    /// What the user should know of the file that was written.
    fn note(&self) -> Option<String> {
        None
    }
}

struct Export {
    outlet: Outlet,
    format: Box<dyn Format>,
}

pub struct Exports(Vec<Export>);

impl Exports {
    /// Fails now, and not after the run, if a file cannot be written, or `is_taken` by another output.
    pub fn new(flags: &Flags, is_taken: impl Fn(Option<&Destination>) -> bool) -> Outcome<Self> {
        let mut exports = Self(Vec::new());
        for (path, format) in flags.formats() {
            let Some(path) = path else { continue };
            format.check(path)?;
            let outlet =
                Outlet::new(path, |destination| is_taken(destination) || exports.writes_to(destination))?;
            exports.0.push(Export { outlet, format });
        }
        Ok(exports)
    }

    pub fn has_files(&self) -> bool {
        self.0.iter().any(|export| export.outlet.destination.is_some())
    }

    /// Whether one goes to this file, or for `None` to standard output.
    pub fn writes_to(&self, destination: Option<&Destination>) -> bool {
        self.0.iter().any(|export| export.outlet.is(destination))
    }

    pub fn spare(&self, inputs: &Inputs) -> Result<(), Error> {
        self.0.iter().try_for_each(|export| export.outlet.spare(inputs))
    }

    /// Writes all that can be written, and gives their notes.
    pub fn write(&mut self) -> Result<Vec<String>, Error> {
        let (mut notes, mut problems) = (Vec::new(), Vec::new());
        for Export { outlet, format } in &mut self.0 {
            match outlet.write(|out| format.write(out)) {
                Ok(()) => notes.extend(format.note()),
                Err(error) => problems.extend_from_slice(error.problems()),
            }
        }
        if problems.is_empty() { Ok(notes) } else { Err(Error::from_problems(problems)) }
    }
}

impl Watcher for Exports {
    fn see(&mut self, runtime: &MotionRuntime, report: &Report) -> ControlFlow<()> {
        if !is_cut(report) {
            for Export { format, .. } in &mut self.0 {
                format.add(runtime);
                format.add_report(runtime, report);
            }
        }
        ControlFlow::Continue(())
    }
}
