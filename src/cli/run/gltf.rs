//! `--gltf`: the scene's shapes, with the run as their animation.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::exports::Format;
use super::outlet::has_extension;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::setup::is_standard_stream;
use crate::output::Gltf;
use crate::runtime::MotionRuntime;

impl Format for Gltf {
    fn check(&self, path: &Path) -> Outcome {
        let place = match path {
            _ if is_standard_stream(path) && io::stdout().is_terminal() => "a terminal",
            _ if has_extension(path, "gltf") => "a `.gltf` file",
            _ => return Ok(()),
        };
        Err(Failure::usage(format!("`--gltf` writes binary, and {place} is for text"), "name a `.glb` file"))
    }

    fn add(&mut self, runtime: &MotionRuntime) {
        self.add_moment(runtime);
    }

    fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_glb(out)
    }

    fn note(&self) -> Option<String> {
        Some(self.losses().join("; ")).filter(|note| !note.is_empty())
    }
}
