//! What the user sees of many runs: a bar while they last, and what went wrong in them.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{Measurement, RunResult};
use crate::cli::report;
use crate::cli::streams;
use crate::lang::wording::counted;
use crate::runtime::{Cell, Problem};

/// Runs tend to give the same warnings, with other numbers in them.
const MAX_WARNINGS: usize = 10;

#[derive(Default)]
pub struct RunStats {
    pub runs: usize,
    failed: usize,
    /// How many gave a value for some measure.
    measured: usize,
    out_of_time: usize,
    /// With its rank, and the flags of its run.
    first_failure: Option<(f64, String, Problem)>,
    warnings: Vec<Problem>,
}

/// It draws nothing unless standard error is a terminal, nor if another program may be printing there.
pub fn progress_bar(runs: usize, prints_meanwhile: bool) -> ProgressBar {
    let is_piped = !io::stdout().is_terminal() && !streams::is_output_a_file();
    let target = match streams::is_screen(&io::stderr()) && !(prints_meanwhile && is_piped) {
        true => ProgressDrawTarget::stderr(),
        false => ProgressDrawTarget::hidden(),
    };
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} runs, {eta} left {msg}");
    let bar = ProgressBar::with_draw_target(Some(runs as u64), target);
    let bar = bar.with_style(style.unwrap_or(ProgressStyle::default_bar()));
    bar.tick();
    bar
}

impl RunStats {
    /// Of the failures, the one of least `rank` is shown, in whatever order they come.
    pub fn add(&mut self, run_result: &RunResult, rank: f64, flags: impl FnOnce() -> String) {
        self.runs += 1;
        self.out_of_time += usize::from(run_result.is_out_of_time);
        let has_value = |measurements: &Vec<Measurement>| {
            measurements.is_empty() || measurements.iter().any(|measurement| measurement.cell != Cell::Empty)
        };
        self.measured += usize::from(run_result.measurements.as_ref().is_ok_and(has_value));
        if let Err(problem) = &run_result.measurements {
            self.failed += 1;
            if self.first_failure.as_ref().is_none_or(|(least, ..)| rank < *least) {
                self.first_failure = Some((rank, flags(), (**problem).clone()));
            }
        }
        let place = |problem: &Problem| problem.place.as_ref().map(ToString::to_string);
        for warning in &run_result.warnings {
            if self.warnings.len() < MAX_WARNINGS
                && self.warnings.iter().all(|seen| place(seen) != place(warning))
            {
                self.warnings.push(warning.clone());
            }
        }
    }

    pub fn has_results(&self) -> bool {
        self.measured > 0
    }

    pub fn have_all_failed(&self) -> bool {
        self.runs > 0 && self.failed == self.runs
    }

    pub fn show(&self) {
        report::show(&self.warnings);
        let all = counted(self.runs, "run");
        if self.out_of_time > 0 {
            let count = self.out_of_time;
            streams::note(&format!("{count} of {all} stopped at 60 s; give a length with `--for`"));
        }
        if let Some((_, flags, problem)) = &self.first_failure {
            streams::note(&format!("{} of {all} failed, as with `{flags}`:", self.failed));
            report::show(std::slice::from_ref(problem));
        }
    }
}
