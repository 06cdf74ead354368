//! The outputs that show a whole scene, such as `--html`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;

use super::output_file::{OutputFile, has_extension, write_all};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::setup::is_standard_stream;
use crate::output::Gltf;
use crate::runtime::{Error, MotionRuntime, Report};
use crate::viewer::HtmlPage;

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
    /// Animate the glTF camera's field of view, by `KHR_animation_pointer`, which some readers refuse
    #[arg(long, requires = "gltf")]
    gltf_zoom: bool,
}

#[derive(Default)]
pub struct Exports {
    page: Option<(OutputFile, HtmlPage)>,
    gltf: Option<(OutputFile, Gltf)>,
}

impl Exports {
    /// Fails now, and not after the run, if a file cannot be written.
    pub fn new(flags: &Flags, taken: &mut Vec<OutputFile>) -> Outcome<Self> {
        let mut exports = Self::default();
        if let Some(path) = &flags.html {
            exports.page = Some((OutputFile::new(path, taken)?, HtmlPage::new()));
        }
        if let Some(path) = &flags.gltf {
            check_takes_binary(path)?;
            exports.gltf = Some((OutputFile::new(path, taken)?, Gltf::new().with_zoom(flags.gltf_zoom)));
        }
        Ok(exports)
    }

    pub fn add_frame(&mut self, runtime: &MotionRuntime, report: &Report) {
        self.page.iter_mut().for_each(|(_, page)| page.add_frame(runtime, report));
        self.gltf.iter_mut().for_each(|(_, gltf)| gltf.add_frame(runtime));
    }

    /// Writes all that can be written, and gives their notes.
    pub fn write(&mut self) -> Result<Vec<String>, Error> {
        let joined = |notes: Vec<String>| Vec::from_iter((!notes.is_empty()).then(|| notes.join("; ")));
        let page =
            self.page.iter_mut().map(|(file, page)| file.write(|out| page.write(out)).map(|()| page.notes()));
        let gltf =
            self.gltf.iter().map(|(file, gltf)| file.write(|out| gltf.write(out)).map(|()| gltf.notes()));
        write_all(page.chain(gltf).map(|notes| notes.map(joined)))
    }
}

fn check_takes_binary(path: &Path) -> Outcome {
    let place = match path {
        _ if is_standard_stream(path) && io::stdout().is_terminal() => "a terminal",
        _ if has_extension(path, "gltf") => "a `.gltf` file",
        _ => return Ok(()),
    };
    Err(CommandError::usage(format!("`--gltf` writes binary, and {place} is for text"), "name a `.glb` file"))
}
