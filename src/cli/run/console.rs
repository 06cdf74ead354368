//! What the user sees of a run: what it prints, its problems, and how far it has come.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::drive;
use crate::cli::{report, streams};
use crate::runtime::{MotionRuntime, Report};

/// A bar appears once the screen has been still for this long, so a quick run shows none.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);
const BAR_STEPS: u64 = 1000;

pub struct Console {
    /// Whether a table has standard output, so that what scripts print must go to standard error.
    pub is_diverted: bool,
    /// Whether the run is for a file's sake too, and so goes on when nobody reads what it prints.
    pub has_files: bool,
    pub shows_progress: bool,
    bar: Option<ProgressBar>,
    last_shown: Instant,
    is_mid_line: bool,
    pub has_printed: bool,
    pub has_errors: bool,
}

impl Console {
    pub fn new(is_diverted: bool, has_files: bool) -> Self {
        Self {
            is_diverted,
            has_files,
            // A bar would be drawn over the rows of a table.
            shows_progress: streams::is_screen(&io::stderr()) && !is_diverted,
            bar: None,
            last_shown: Instant::now(),
            is_mid_line: false,
            has_printed: false,
            has_errors: false,
        }
    }

    pub fn show(&mut self, report: &Report) {
        if !report.output.is_empty() {
            self.clear_bar();
            (self.has_printed, self.is_mid_line) = (true, !report.output.ends_with('\n'));
            self.write(&report.output);
        }
        for problems in [&report.warnings, &report.errors].into_iter().filter(|problems| !problems.is_empty())
        {
            self.make_room();
            report::show(problems);
        }
        self.has_errors |= !report.errors.is_empty();
    }

    pub fn note(&mut self, note: &str) {
        self.make_room();
        streams::note(note);
    }

    /// Prints whole lines on standard output, below whatever scripts have printed.
    pub fn result(&mut self, lines: &str) {
        self.clear_bar();
        self.end_line();
        streams::print_data(lines);
    }

    /// Readies the screen for something on standard error, or for the shell's prompt.
    pub fn make_room(&mut self) {
        self.clear_bar();
        if self.is_diverted || io::stdout().is_terminal() {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            self.write("\n");
        }
    }

    fn write(&self, text: &str) {
        if self.is_diverted { streams::tell(text) } else { streams::print(text) }
    }

    fn clear_bar(&mut self) {
        self.bar.take().inspect(|bar| bar.finish_and_clear());
        self.last_shown = Instant::now();
    }

    fn show_progress(&mut self, time: f64, length: f64) {
        if self.bar.is_none() && (self.is_mid_line || self.last_shown.elapsed() < PROGRESS_DELAY) {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style =
                ProgressStyle::with_template("{bar:40} {msg}").unwrap_or(ProgressStyle::default_bar());
            ProgressBar::with_draw_target(Some(BAR_STEPS), ProgressDrawTarget::stderr()).with_style(style)
        });
        let position = (time / length * BAR_STEPS as f64) as u64;
        if position != bar.position() || self.last_shown.elapsed() > PROGRESS_DELAY / 5 {
            bar.set_position(position);
            bar.set_message(format!("{time:.1} s of {}", report::scene_time(length)));
            self.last_shown = Instant::now();
        }
    }

    /// Gives whether anyone still wants the run.
    pub fn see(&mut self, runtime: &MotionRuntime, report: &Report) -> bool {
        self.show(report);
        if self.shows_progress {
            self.show_progress(runtime.time(), drive::length(runtime));
        }
        self.has_files || !streams::is_output_closed()
    }
}
