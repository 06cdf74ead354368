//! `--html`: the viewer's page, with a film of the run inside it.

use std::io::{self, Write};

use super::exports::Format;
use crate::cli::report::scene_time;
use crate::output::film::Encoder;
use crate::runtime::MotionRuntime;
use crate::viewer::page;

/// What a browser opens without trouble: the bytes of a film, and those of its frames in memory.
const MOST_PACKED: usize = 64 << 20;
const MOST_UNPACKED: usize = 400 << 20;

#[derive(Default)]
pub struct Html {
    encoder: Encoder,
    /// The time of the last frame.
    end: f64,
    is_cut_short: bool,
}

impl Html {
    pub fn new() -> Self {
        Self { encoder: Encoder::for_export(), ..Self::default() }
    }
}

impl Format for Html {
    fn add(&mut self, runtime: &MotionRuntime) {
        self.is_cut_short =
            self.encoder.bytes_waiting() > MOST_PACKED || self.encoder.bytes_unpacked() > MOST_UNPACKED;
        if !self.is_cut_short {
            self.encoder.add(runtime);
            self.end = runtime.time();
        }
    }

    fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(page::html(Some(&self.encoder.chunk())).as_bytes())
    }

    fn note(&self) -> Option<String> {
        self.is_cut_short.then(|| {
            let end = scene_time(self.end);
            format!("the run is too long for a page, which ends at {end}; to fit more, lower `--rate`")
        })
    }
}
