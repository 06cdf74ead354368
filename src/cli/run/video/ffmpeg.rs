//! Finding ffmpeg and an encoder in it, and what it is told to do.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::format::{Container, VideoFormat};
use super::process::{Installed, Process, WorkFolder};
use crate::cli::failure::{CommandError, Outcome};
use crate::runtime::Error;

const FFMPEG: Installed = Installed {
    title: "ffmpeg",
    variable: "FFMPEG",
    names: &["ffmpeg"],
    how_to_install: "install it, as with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`",
};

/// sRGB has the primaries of BT.709 and a transfer curve of its own. Left alone, ffmpeg would convert by BT.601 and
/// tag nothing, and players would then shift the colours.
const TO_YUV: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int";
const COLOR_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
/// Newer releases take the tags from the frames, and older ones from the options.
const FRAME_TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

/// A GIF's palette is made from all its frames. They wait for it on disk, losslessly, since a filter would keep them
/// in memory.
const GIF_FIRST_PASS: &str = "-filter_complex vflip,format=bgr0,split[frames][copy];[copy]palettegen[palette] \
    -map [frames] -c:v ffv1 -f nut frames.nut -map [palette] -c:v rawvideo -f nut palette.nut";
/// Ordered dithering stays still from frame to frame, and so neither shimmers nor swells the file.
const GIF_SECOND_PASS: &str = "-i frames.nut -i palette.nut \
    -filter_complex paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle -loop 0";

/// No version or random number goes into the file. Each packet is written at once, as a sign of progress.
const OUTPUT: &str = "-fflags +bitexact -flags:v +bitexact -flush_packets 1";

/// An encoder's name, and its options.
type Encoder = (&'static str, &'static str);

/// The best first.
fn encoders(format: VideoFormat) -> &'static [Encoder] {
    const X264: Encoder = ("libx264", "-preset fast -crf 17");
    match format.container {
        Container::Mp4 if format.size.is_even() => &[X264, ("libopenh264", "-b:v 20M")],
        Container::Mp4 => &[X264],
        Container::WebM => &[
            ("libvpx-vp9", "-crf 22 -b:v 0 -cpu-used 4 -row-mt 1"),
            ("libvpx", "-crf 8 -b:v 20M -cpu-used 2"),
        ],
        Container::Gif => &[("gif", "")],
    }
}

pub struct Ffmpeg {
    path: PathBuf,
    encoder: Encoder,
    format: VideoFormat,
}

impl Ffmpeg {
    /// Fails unless it runs, and can encode this format.
    pub fn find(format: VideoFormat) -> Outcome<Self> {
        let places = ["/opt/homebrew/bin/ffmpeg", "/usr/local/bin/ffmpeg"].map(PathBuf::from);
        let places = places.into_iter().filter(|_| cfg!(target_os = "macos"));
        let path = FFMPEG.find(places).map_err(CommandError::Failed)?;
        let (folder, mut command) = (WorkFolder::new(env::temp_dir())?, Command::new(&path));
        command.args(["-hide_banner", "-encoders"]);
        let mut process = Process::start(FFMPEG.title, command, folder.path())?;
        process.finish(|| 0)?;
        let listing = process.log();
        let has = |name: &str| listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
        let missing = match encoders(format).iter().find(|(name, _)| has(name)) {
            Some(_) if format.container == Container::Gif && !has("ffv1") => "ffv1",
            Some(&encoder) => return Ok(Self { path, encoder, format }),
            None => encoders(format)[0].0,
        };
        let extension = format.container.extension();
        Err(CommandError::Failed(Error::new(
            format!("`{}` lacks the encoder `{missing}`, which a `.{extension}` file needs", path.display()),
            "install a full build of ffmpeg, or choose another format",
        )))
    }

    /// Starts it on frames from its standard input.
    pub fn start(&self, folder: &Path) -> Outcome<Process> {
        let VideoFormat { container, rate, size } = self.format;
        let (width, height) = (size.width, size.height);
        let input =
            format!("-f rawvideo -pix_fmt rgb0 -video_size {width}x{height} -framerate {rate} -i pipe:0");
        // H.264 can halve the resolution of colour only if both sides are even.
        let pixels = if container == Container::Mp4 && !size.is_even() { "yuv444p" } else { "yuv420p" };
        let convert = format!("-vf vflip,{TO_YUV},format={pixels},{FRAME_TAGS} {COLOR_TAGS}");
        let arguments = match container {
            Container::Mp4 => format!("{input} {convert} -movflags +faststart {}", self.output()),
            Container::WebM => format!("{input} {convert} {}", self.output()),
            Container::Gif => format!("{input} {GIF_FIRST_PASS}"),
        };
        self.run(&arguments, folder)
    }

    /// Waits for a process whose input has ended, and gives the video's path. `tick` is called meanwhile.
    pub fn finish(&self, mut process: Process, folder: &Path, tick: impl Fn()) -> Outcome<PathBuf> {
        let video = folder.join(self.file_name());
        let written = || {
            tick();
            fs::metadata(&video).map_or(0, |file| file.len())
        };
        process.finish(written)?;
        if self.format.container == Container::Gif {
            drop(process);
            process = self.run(&format!("{GIF_SECOND_PASS} {}", self.output()), folder)?;
            process.finish(written)?;
        }
        if written() == 0 { Err(process.failure("wrote nothing")) } else { Ok(video) }
    }

    fn file_name(&self) -> String {
        format!("video.{}", self.format.container.extension())
    }

    fn output(&self) -> String {
        let (name, options) = self.encoder;
        format!("-c:v {name} {options} {OUTPUT} {}", self.file_name())
    }

    /// No text of the user's is among the arguments.
    fn run(&self, arguments: &str, folder: &Path) -> Outcome<Process> {
        let mut command = Command::new(&self.path);
        command.args(["-nostdin", "-loglevel", "error", "-xerror"]).args(arguments.split_whitespace());
        Process::start(FFMPEG.title, command, folder)
    }
}
