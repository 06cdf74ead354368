//! `--video`. The run is filmed as it is for `--html`. Then an installed Chromium draws each frame with the viewer's
//! renderer, and an installed ffmpeg encodes them. Both work in a temporary folder, under names of our own, so the
//! user's file is touched only once the video is whole, and its name means nothing to either program.

mod chromium;
mod ffmpeg;
mod format;
mod process;
mod render;

use std::fs::File;
use std::io;
use std::path::PathBuf;

use clap::Args;

use self::chromium::Chromium;
use self::ffmpeg::Ffmpeg;
use self::format::{FrameRate, FrameSize, VideoFormat};
use super::output_file::OutputFile;
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::report::scene_time;
use crate::runtime::{Error, MotionRuntime};
use crate::viewer::Footage;

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
#[group(skip)]
pub struct Flags {
    /// Write a video: `.mp4`, `.webm` or `.gif`. It needs Chromium, Chrome or Edge, and ffmpeg
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    video: Option<PathBuf>,
    /// The video's frames in a second, such as 60, 29.97 or 30000/1001 [default: 30, and 25 for a GIF]
    #[arg(long, value_name = "RATE", value_parser = FrameRate::parse, allow_hyphen_values = true, requires = "video")]
    fps: Option<FrameRate>,
    /// The video's size in pixels [default: 1280x720, and 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = FrameSize::parse, allow_hyphen_values = true, requires = "video")]
    size: Option<FrameSize>,
}

pub struct Video {
    pub file: OutputFile,
    format: VideoFormat,
    chromium: Chromium,
    ffmpeg: Ffmpeg,
    footage: Footage,
}

impl Video {
    /// Fails now, and not after the run, if the file cannot be written or a program is missing.
    pub fn new(flags: &Flags, taken: &mut Vec<OutputFile>) -> Outcome<Option<Self>> {
        let Some(path) = &flags.video else { return Ok(None) };
        let format = VideoFormat::new(path, flags.fps, flags.size)?;
        let file = OutputFile::new(path, taken)?;
        match (Chromium::find(), Ffmpeg::find(format)) {
            (Ok(chromium), Ok(ffmpeg)) => {
                Ok(Some(Self { file, format, chromium, ffmpeg, footage: Footage::default() }))
            }
            (Err(first), Err(CommandError::Failed(second))) => Err(CommandError::Failed(
                Error::from_problems([first.problems(), second.problems()].concat()),
            )),
            (_, Err(error)) => Err(error),
            (Err(error), _) => Err(CommandError::Failed(error)),
        }
    }

    pub fn add_frame(&mut self, runtime: &MotionRuntime) {
        self.footage.add_frame(runtime);
    }

    /// Draws, encodes and writes it, and gives its notes.
    pub fn write(self) -> Outcome<Vec<String>> {
        let Self { file, format, chromium, ffmpeg, footage } = self;
        let mut notes = Vec::from_iter(format.note());
        notes.extend(footage.is_cut_short.then(|| {
            let end = scene_time(footage.end);
            format!("the run is too long for one video, which ends at {end}; to fit more, lower `--rate`")
        }));
        let folder = process::WorkFolder::new(chromium.temporary_folder())?;
        let encoded = render::render(footage, format, &chromium, &ffmpeg, folder.path())?;
        file.write(|out| io::copy(&mut File::open(encoded)?, out).map(drop)).map_err(CommandError::Failed)?;
        Ok(notes)
    }
}
