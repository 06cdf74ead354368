//! The viewer's page, with a film of a run inside it.

use std::io::{self, Write};
use std::path::Path;

use super::page;
use super::problems::{MAX_PROBLEMS, ProblemView};
use crate::output::film::Encoder;
use crate::runtime::{MotionRuntime, Problem, Report, scene_time};

/// What a browser opens without trouble: the bytes of a film, and those of its frames in memory.
const MAX_PACKED: usize = 64 << 20;
const MAX_UNPACKED: usize = 400 << 20;

/// A run as one HTML file that needs no network, as `--html` writes it. It holds the scripts' text.
pub struct HtmlPage {
    encoder: Encoder,
    /// What has been taken from the encoder so far.
    film: Vec<u8>,
    /// The time of the last frame.
    end: f64,
    is_cut_short: bool,
    problems: Vec<ProblemView>,
}

impl Default for HtmlPage {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for HtmlPage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("HtmlPage").field("end", &self.end).finish_non_exhaustive()
    }
}

impl HtmlPage {
    /// One with no frames yet.
    pub fn new() -> Self {
        let encoder = Encoder::for_export();
        Self { encoder, film: Vec::new(), end: 0.0, is_cut_short: false, problems: Vec::new() }
    }

    /// Adds the scene as it is now, and the errors that led up to it. Call it at time 0, and after each step.
    pub fn add_frame(&mut self, runtime: &MotionRuntime, report: &Report) {
        self.is_cut_short = self.film.len() + self.encoder.bytes_waiting() > MAX_PACKED
            || self.encoder.bytes_unpacked() > MAX_UNPACKED;
        if !self.is_cut_short {
            self.encoder.add(runtime);
            self.end = runtime.time();
        }
        for error in report.errors().iter().take(MAX_PROBLEMS - self.problems.len()) {
            let time = scene_time(error.time.unwrap_or(runtime.time()));
            let message = format!("the run failed at {time}: {}", error.message);
            let folders = runtime.sources().filter_map(|name| Path::new(name).parent());
            let folders: Vec<_> =
                folders.filter(|folder| folder.is_absolute() && folder.parent().is_some()).collect();
            self.problems.push(ProblemView::without_folders(&Problem { message, ..error.clone() }, &folders));
        }
    }

    /// Writes the page with the frames so far.
    pub fn write(&mut self, mut out: impl Write) -> io::Result<()> {
        self.film.extend(self.encoder.chunk());
        let warning = |note| ProblemView::new(&Problem { is_warning: true, ..Problem::plain(note, None) });
        let problems = [self.problems.clone(), self.notes().into_iter().map(warning).collect()].concat();
        out.write_all(page::exported(&self.film, &problems).as_bytes())
    }

    /// A sentence for each thing that the page cannot show.
    pub fn notes(&self) -> Vec<String> {
        Vec::from_iter(self.is_cut_short.then(|| {
            let end = scene_time(self.end);
            format!("the run is too long for a page, which ends at {end}; to fit more, lower `--rate`")
        }))
    }
}
