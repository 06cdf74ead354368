//! `--html`: the viewer's page, with a film of the run inside it.

use std::io::{self, Write};
use std::path::Path;

use super::exports::Format;
use crate::cli::report::scene_time;
use crate::output::film::Encoder;
use crate::runtime::{MotionRuntime, Problem, Report};
use crate::viewer::page;
use crate::viewer::problems::{MAX_PROBLEMS, ProblemView};

/// What a browser opens without trouble: the bytes of a film, and those of its frames in memory.
const MAX_PACKED: usize = 64 << 20;
const MAX_UNPACKED: usize = 400 << 20;

#[derive(Default)]
pub struct Html {
    encoder: Encoder,
    /// The time of the last frame.
    end: f64,
    is_cut_short: bool,
    problems: Vec<ProblemView>,
}

impl Html {
    pub fn new() -> Self {
        Self { encoder: Encoder::for_export(), ..Self::default() }
    }
}

impl Format for Html {
    fn add(&mut self, runtime: &MotionRuntime) {
        self.is_cut_short =
            self.encoder.bytes_waiting() > MAX_PACKED || self.encoder.bytes_unpacked() > MAX_UNPACKED;
        if !self.is_cut_short {
            self.encoder.add(runtime);
            self.end = runtime.time();
        }
    }

    fn add_report(&mut self, runtime: &MotionRuntime, report: &Report) {
        for error in report.errors().iter().take(MAX_PROBLEMS - self.problems.len()) {
            let time = scene_time(error.time.unwrap_or(runtime.time()));
            let message = format!("the run failed at {time}: {}", error.message);
            let folders = runtime.sources().filter_map(|name| Path::new(name).parent());
            let folders: Vec<_> =
                folders.filter(|folder| folder.is_absolute() && folder.parent().is_some()).collect();
            self.problems.push(ProblemView::without_folders(&Problem { message, ..error.clone() }, &folders));
        }
    }

    fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let cut = self.note().map(|note| Problem { is_warning: true, ..Problem::plain(note, None) });
        self.problems.extend(cut.as_ref().map(ProblemView::new));
        out.write_all(page::exported(&self.encoder.chunk(), &self.problems).as_bytes())
    }

    fn note(&self) -> Option<String> {
        self.is_cut_short.then(|| {
            let end = scene_time(self.end);
            format!("the run is too long for a page, which ends at {end}; to fit more, lower `--rate`")
        })
    }
}
