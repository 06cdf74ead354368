//! Making a run again from time 0, with other sources or parameters and the same edits.

use std::collections::VecDeque;

use super::frame_buffer::FrameBuffer;
use crate::runtime::{EditQueue, Error, MotionRuntime, Report};

/// The latest so many reports of a replay are shown.
const MAX_REPORTS: usize = 1000;

/// A run that is not yet on show.
pub struct Replay {
    pub runtime: MotionRuntime,
    /// Those that are not yet due.
    pub edits: EditQueue,
    /// Each with its step.
    pub reports: VecDeque<(u64, Report)>,
    /// Whether the last step has halted.
    pub has_halted: bool,
    pub(super) buffer: FrameBuffer,
}

impl Replay {
    /// Makes the edits of time 0, and fails if a source among them does not load.
    pub fn new(mut runtime: MotionRuntime, mut edits: EditQueue) -> Result<Self, Error> {
        edits.redo_due(&mut runtime)?;
        let (report, reports) = (runtime.take_report(), VecDeque::new());
        runtime.take_finished();
        let mut replay = Self { runtime, edits, reports, has_halted: false, buffer: FrameBuffer::default() };
        replay.film(report);
        Ok(replay)
    }

    /// Steps up to a time, for as long as it `may_go_on`.
    pub fn run_to(&mut self, time: f64, may_go_on: impl Fn(&Self) -> bool) {
        while self.runtime.step_count() < self.runtime.nearest_step(time) && may_go_on(self) {
            let report = self.edits.step(&mut self.runtime);
            self.film(report);
        }
    }

    fn film(&mut self, report: Report) {
        self.buffer.reach(&self.runtime);
        self.has_halted = report.has_halted();
        if !(report.output().is_empty() && report.errors().is_empty() && report.warnings().is_empty()) {
            let is_full = self.reports.len() >= MAX_REPORTS;
            self.reports.pop_front_if(|(_, report)| is_full && report.errors().is_empty());
            if self.reports.len() < MAX_REPORTS {
                self.reports.push_back((self.runtime.step_count(), report));
            }
        }
    }
}
