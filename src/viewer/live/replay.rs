//! Making a run again from time 0, with other sources or parameters and the same edits.

use std::collections::VecDeque;

use super::frame_buffer::FrameBuffer;
use super::step_of;
use crate::runtime::replay::journal::{Edit, Entry};
use crate::runtime::{Error, MotionRuntime, Report};

/// The latest so many reports of a replay are shown.
const MAX_REPORTS: usize = 1000;

/// A run that is not yet on show.
pub struct Replay {
    pub runtime: MotionRuntime,
    /// Those that are not yet due.
    pub edits: VecDeque<Entry>,
    /// Each with its step.
    pub reports: VecDeque<(u64, Report)>,
    /// Whether the last step has halted.
    pub has_halted: bool,
    pub(super) reel: FrameBuffer,
}

impl Replay {
    /// Makes the edits of time 0, and fails if a source among them does not load.
    pub fn new(mut runtime: MotionRuntime, mut edits: VecDeque<Entry>) -> Result<Self, Error> {
        repeat_due(&mut runtime, &mut edits)?;
        let (report, reports) = (runtime.take_report(), VecDeque::new());
        runtime.take_finished();
        let mut replay = Self { runtime, edits, reports, has_halted: false, reel: FrameBuffer::default() };
        replay.film(report);
        Ok(replay)
    }

    /// Steps up to a time, for as long as it `may_go_on`.
    pub fn run_to(&mut self, time: f64, may_go_on: impl Fn(&Self) -> bool) {
        while step_of(&self.runtime) < self.runtime.nearest_step(time) && may_go_on(self) {
            let report = step_repeating(&mut self.runtime, &mut self.edits);
            self.film(report);
        }
    }

    fn film(&mut self, report: Report) {
        self.reel.reach(&self.runtime);
        self.has_halted = report.has_halted();
        if !(report.output().is_empty() && report.errors().is_empty() && report.warnings().is_empty()) {
            let is_full = self.reports.len() >= MAX_REPORTS;
            self.reports.pop_front_if(|(_, report)| is_full && report.errors().is_empty());
            if self.reports.len() < MAX_REPORTS {
                self.reports.push_back((step_of(&self.runtime), report));
            }
        }
    }
}

/// Takes a step, and makes the edits that are then due.
pub fn step_repeating(runtime: &mut MotionRuntime, edits: &mut VecDeque<Entry>) -> Report {
    let mut report = runtime.step();
    if let Err(error) = repeat_due(runtime, edits) {
        error.problems().iter().for_each(|problem| report.add(problem.clone()));
    }
    // What the edits print belongs to this step, and not to the next.
    let of_edits = runtime.take_report();
    report.output += of_edits.output();
    report.has_halted |= of_edits.has_halted();
    of_edits.errors.into_iter().chain(of_edits.warnings).for_each(|problem| report.add(problem));
    runtime.take_finished();
    report
}

/// An edit that no longer fits the scene is left out, and only a source that does not load is an error.
fn repeat_due(runtime: &mut MotionRuntime, edits: &mut VecDeque<Entry>) -> Result<(), Error> {
    while let Some(entry) = edits.pop_front_if(|entry| entry.time <= runtime.scene.schedule.clock.start) {
        match &*entry.edit {
            Edit::Run { target: Some(body), .. } if runtime.body(body).is_none() => {}
            edit @ (Edit::SetSource { .. } | Edit::SetSources(_)) => runtime.apply(edit)?,
            edit => drop(runtime.apply(edit)),
        }
    }
    Ok(())
}
