//! Event detection for `over-angle`: when a shaft enters and leaves an angle window.
//!
//! The unwrapped angle is cut into numbered cells: 2k is the window in cycle k, and 2k + 1 the gap after
//! it. The window's state is the cell that the shaft is taken to be in. Crossings within a step are
//! predicted from its speed, and each step's start corrects the prediction by walking to the true cell.
//! As no cell is skipped, no pass is missed, however narrow the window.

use serde::{Deserialize, Serialize};

use super::Tick;
use crate::physics::{JointId, Shaft, ShaftRef};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AngleWindow {
    pub shaft: ShaftRef,
    /// The joint by which the shaft was last measured.
    pub joint: Option<JointId>,
    from: f64,
    width: f64,
    cycle: f64,
    pub cell: i64,
    /// When in this step the next crossing is due, and into which cell. An earlier timer is void.
    pub predicted: Option<(Tick, i64)>,
    /// At the start of this step.
    reading: Shaft,
}

/// The next boundary that the shaft will cross.
#[derive(Clone, Copy, Debug)]
pub struct NextCrossing {
    /// Seconds from the step's start.
    pub after: f64,
    pub cell: i64,
}

impl AngleWindow {
    /// The width of `[from, to)`, which may wrap. Ends that are whole cycles apart, either way, span the cycle.
    pub fn width(from: f64, to: f64, cycle: f64) -> f64 {
        let (span, wrapped) = (to - from, (to - from).rem_euclid(cycle));
        // Ends that are whole cycles apart may not quite be so in binary.
        let is_whole = span.abs() > cycle / 2.0 && wrapped.min(cycle - wrapped) < cycle * 1e-12;
        if span >= cycle || is_whole { cycle } else { wrapped }
    }

    /// `width` is above zero and at most `cycle`.
    pub fn new(shaft: ShaftRef, from: f64, width: f64, cycle: f64) -> Self {
        Self { shaft, joint: None, from, width, cycle, cell: 0, predicted: None, reading: Shaft::default() }
    }

    /// Puts the window in the cell where the shaft is, `after` seconds into the step.
    pub fn begin(&mut self, reading: Shaft, after: f64) {
        self.reading = reading;
        self.cell = self.cell_of(self.angle(after));
    }

    pub fn is_inside(&self) -> bool {
        self.cell % 2 == 0
    }

    /// Takes the reading at a step's start, and returns the cell to go to.
    pub fn observe(&mut self, reading: Shaft, dt: f64) -> i64 {
        self.reading = reading;
        let measured = self.cell_of(reading.angle);
        // A crossing predicted a little early stands. Undoing it would start its pass twice.
        let boundary =
            if measured < self.cell { self.lower(self.cell) } else { self.lower(self.toward(i64::MAX)) };
        let is_about_to_happen = (0.0..=2.0 * dt).contains(&((boundary - reading.angle) / reading.speed));
        if is_about_to_happen { self.cell } else { measured }
    }

    /// The cell beside this one, on the side of `goal`. A window that is the whole cycle has no gaps.
    pub fn toward(&self, goal: i64) -> i64 {
        let stride = if self.width < self.cycle { 1 } else { 2 };
        if goal > self.cell { self.cell.saturating_add(stride) } else { self.cell.saturating_sub(stride) }
    }

    pub fn next_crossing(&self) -> Option<NextCrossing> {
        let Shaft { angle, speed } = self.reading;
        let cell = self.toward(if speed > 0.0 { i64::MAX } else { i64::MIN });
        let after = (self.lower(cell.max(self.cell)) - angle) / speed;
        after.is_finite().then_some(NextCrossing { after, cell })
    }

    /// 0 at the window's first angle and 1 at its second, `after` seconds into the step.
    pub fn progress(&self, after: f64) -> f64 {
        ((self.angle(after) - self.lower(self.cell & !1)) / self.width).clamp(0.0, 1.0)
    }

    fn angle(&self, after: f64) -> f64 {
        self.reading.angle + self.reading.speed * after
    }

    fn cell_of(&self, angle: f64) -> i64 {
        let window = (((angle - self.from) / self.cycle).floor() as i64).saturating_mul(2);
        window.saturating_add(i64::from(self.width < self.cycle && angle - self.lower(window) >= self.width))
    }

    /// The least angle in a cell.
    fn lower(&self, cell: i64) -> f64 {
        self.from + cell.div_euclid(2) as f64 * self.cycle + cell.rem_euclid(2) as f64 * self.width
    }
}
