//! A video's container, frame rate and size.

use std::fmt;
use std::path::Path;

use super::super::output_file::has_extension;
use crate::runtime::Error;

/// WebM counts time in milliseconds.
const FPS_RANGE: std::ops::RangeInclusive<f64> = 0.01..=1000.0;
/// GIF counts time in hundredths of a second, and browsers show a delay of one hundredth as ten.
const MAX_GIF_FPS: f64 = 50.0;
/// ffmpeg rounds a rate whose terms are larger.
const MAX_TERM: u64 = 1_001_000;
/// The largest canvas that Chromium draws on without a GPU.
const MAX_SIDE: u32 = 8192;
const MAX_AREA: u32 = 7680 * 4320;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Mp4,
    WebM,
    Gif,
}

impl Container {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::WebM => "webm",
            Self::Gif => "gif",
        }
    }
}

/// So many frames in so many seconds, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRate {
    frames: u64,
    seconds: u64,
}

impl FrameRate {
    /// Reads a decimal exactly, or a fraction. An error is a phrase for clap to show.
    pub fn parse(text: &str) -> Result<Self, String> {
        let terms = || {
            if let Some((frames, seconds)) = text.split_once('/') {
                return frames.parse().ok().zip(seconds.parse().ok());
            }
            let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
            format!("{whole}{decimals}").parse().ok().zip(10u64.checked_pow(decimals.len() as u32))
        };
        let rate = terms().map(|(frames, seconds)| Self { frames, seconds });
        let Self { frames, seconds } = rate
            .filter(|rate| FPS_RANGE.contains(&rate.fps()))
            .ok_or("this takes a rate from 0.01 to 1000, such as `60`, `29.97` or `30000/1001`")?;
        let divisor = greatest_common_divisor(frames, seconds);
        Some(Self { frames: frames / divisor, seconds: seconds / divisor })
            .filter(|rate| rate.frames.max(rate.seconds) <= MAX_TERM)
            .ok_or_else(|| "this has too many digits; give it as a fraction, such as `30000/1001`".into())
    }

    pub fn fps(self) -> f64 {
        self.frames as f64 / self.seconds as f64
    }

    /// The number of frames that begin before `time`, so that the video lasts as long as the run. It is at least one.
    pub fn frames_within(self, time: f64) -> u64 {
        ((time * self.fps() - 1e-6).ceil() as u64).max(1)
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.frames, self.seconds)
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSize {
    pub width: u32,
    pub height: u32,
}

impl FrameSize {
    pub fn parse(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse::<u32>().ok().filter(|side| *side > 0);
        match text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height))) {
            None => Err("this takes a width and a height in pixels, such as `1920x1080`".into()),
            Some((width, height)) if width.max(height) > MAX_SIDE || width * height > MAX_AREA => {
                Err(format!("a side can be at most {MAX_SIDE} pixels, and the area that of `7680x4320`"))
            }
            Some((width, height)) => Ok(Self { width, height }),
        }
    }

    pub fn is_even(self) -> bool {
        self.width.is_multiple_of(2) && self.height.is_multiple_of(2)
    }
}

#[derive(Clone, Copy)]
pub struct VideoFormat {
    pub container: Container,
    pub rate: FrameRate,
    pub size: FrameSize,
}

impl VideoFormat {
    pub fn new(path: &Path, rate: Option<FrameRate>, size: Option<FrameSize>) -> Result<Self, Error> {
        let mut all = [Container::Mp4, Container::WebM, Container::Gif].into_iter();
        let container =
            all.find(|container| has_extension(path, container.extension())).ok_or_else(|| {
                let message = format!("`--video` cannot tell a format from the name `{}`", path.display());
                Error::new(message, "end it with `.mp4`, `.webm` or `.gif`")
            })?;
        let (frames, width, height) =
            if container == Container::Gif { (25, 640, 360) } else { (30, 1280, 720) };
        let rate = rate.unwrap_or(FrameRate { frames, seconds: 1 });
        if container == Container::Gif && rate.fps() > MAX_GIF_FPS {
            return Err(Error::new(
                "a GIF can have at most 50 frames in a second, since browsers play a faster one slowly",
                "use `--fps 50`, or write `.mp4` or `.webm`",
            ));
        }
        Ok(Self { container, rate, size: size.unwrap_or(FrameSize { width, height }) })
    }

    /// What the format costs, if it cannot hold this rate or size in its usual way.
    pub fn note(self) -> Option<String> {
        match self.container {
            Container::Gif if !(100 * self.rate.seconds).is_multiple_of(self.rate.frames) => Some(
                "a GIF's delays are whole hundredths of a second, so its frames appear up to 5 ms early or late; \
                 at `--fps` 10, 20, 25 or 50 they are even"
                    .into(),
            ),
            Container::Mp4 if !self.size.is_even() => Some(
                "an MP4 with an odd side needs 4:4:4 colour, which some players lack; \
                 an even `--size` plays everywhere"
                    .into(),
            ),
            _ => None,
        }
    }
}
