//! The snapshots from which a seek starts: when one is taken, and which go to keep within the budget.

use std::sync::{Arc, Mutex, PoisonError};

use crate::runtime::MotionRuntime;
use crate::schedule::Clock;

/// Seconds between snapshots, and so the most that a seek into the recent past simulates.
const SPACING: f64 = 1.5;
/// Seconds for which all are kept, if the budget allows.
const RECENT: f64 = 60.0;
/// Before that, the gap between two may grow by this many seconds for each second of age.
const THINNING: f64 = 0.25;

#[derive(Clone, Default)]
pub(in crate::runtime) struct Snapshots {
    budget: usize,
    /// In the order of time.
    kept: Arc<Vec<Checkpoint>>,
}

#[derive(Clone)]
struct Checkpoint {
    step: u64,
    bytes: usize,
    /// Never changed. The lock is there because a runtime is `Send` but not `Sync`.
    runtime: Arc<Mutex<MotionRuntime>>,
    /// The runtime's world, if it has been taken out to save room.
    packed: Option<Arc<[u8]>>,
}

impl Checkpoint {
    /// A world full of contacts takes half the room as bytes, but longer to keep and to bring back.
    fn new(mut runtime: MotionRuntime, room: usize) -> Self {
        let (mut bytes, world_bytes) = (runtime.bytes_of_clone(), runtime.physics.bytes_of_clone());
        let packed = (bytes > room && runtime.physics.is_stored_exactly())
            .then(|| postcard::to_stdvec(&runtime.physics).ok())
            .flatten()
            .filter(|packed| packed.len() < world_bytes);
        if let Some(packed) = &packed {
            (runtime.physics, bytes) = (Default::default(), bytes - world_bytes + packed.len());
        }
        let step = runtime.scene.clock().step;
        Self { step, bytes, runtime: Arc::new(Mutex::new(runtime)), packed: packed.map(Arc::from) }
    }

    fn runtime(&self) -> Option<MotionRuntime> {
        let mut runtime = self.runtime.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(packed) = &self.packed {
            runtime.physics = postcard::from_bytes(packed).ok()?;
        }
        Some(runtime)
    }
}

fn spacing(clock: &Clock) -> u64 {
    ((SPACING * f64::from(clock.rate())) as u64).max(1)
}

impl Snapshots {
    /// The next step after the clock's at which one is due.
    pub fn next_step(clock: &Clock) -> u64 {
        (clock.step + 1).next_multiple_of(spacing(clock))
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    /// `end` is the latest step reached.
    pub fn set_budget(&mut self, bytes: usize, clock: &Clock, end: u64) {
        self.budget = bytes;
        match bytes {
            0 => self.kept = Arc::default(),
            _ => self.thin(clock, end),
        }
    }

    pub fn wants(&self, clock: &Clock) -> bool {
        self.budget > 0
            && (self.kept.is_empty() || clock.step.is_multiple_of(spacing(clock)))
            && self.step_before(clock.step) != Some(clock.step)
    }

    pub fn add(&mut self, runtime: MotionRuntime, end: u64) {
        let (clock, room) = (runtime.scene.clock(), self.budget / ((RECENT / SPACING) as usize + 4));
        let index = self.count_up_to(clock.step);
        Arc::make_mut(&mut self.kept).insert(index, Checkpoint::new(runtime, room));
        self.thin(&clock, end);
    }

    /// The step of the latest that is not after `step`.
    pub fn step_before(&self, step: u64) -> Option<u64> {
        self.kept[..self.count_up_to(step)].last().map(|snapshot| snapshot.step)
    }

    /// A copy of that one.
    pub fn before(&self, step: u64) -> Option<MotionRuntime> {
        self.kept[..self.count_up_to(step)].last()?.runtime()
    }

    pub fn drop_after(&mut self, step: u64) {
        let count = self.count_up_to(step);
        Arc::make_mut(&mut self.kept).truncate(count);
    }

    fn count_up_to(&self, step: u64) -> usize {
        self.kept.partition_point(|snapshot| snapshot.step <= step)
    }

    /// Drops snapshots until they fit the budget and their spacing grows with their age. The next to go is the one
    /// whose loss leaves the smallest gap for its age, and old ones go before recent ones.
    fn thin(&mut self, clock: &Clock, end: u64) {
        let kept = Arc::make_mut(&mut self.kept);
        let seconds = |steps: u64| steps as f64 * clock.dt();
        loop {
            let worth = |index: usize| {
                let (step, next) = (kept[index].step, kept.get(index + 1).map_or(end, |next| next.step));
                let age = seconds(step.abs_diff(clock.step).min(step.abs_diff(end)));
                let beyond = (age - RECENT - SPACING).max(0.0);
                let gap = seconds(next.max(step + spacing(clock)) - kept[index - 1].step);
                (index, beyond == 0.0, gap / (SPACING + THINNING * beyond))
            };
            let least = (1..kept.len()).map(worth).min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)));
            // The margin is for the error of the estimates.
            let is_over =
                kept.iter().map(|snapshot| snapshot.bytes).sum::<usize>() > self.budget - self.budget / 50;
            match least {
                Some((index, is_recent, gap)) if is_over || (!is_recent && gap <= 1.0) => kept.remove(index),
                _ => return,
            };
        }
    }
}

impl MotionRuntime {
    /// An estimate of what a clone keeps alive. Scripts' data counts in full, though clones may share it.
    fn bytes_of_clone(&self) -> usize {
        /// The tables of code and globals, and the VM's stack.
        const TABLES: usize = 112 << 10;
        TABLES + self.heap.bytes_of_clone() + self.scene.bytes() + self.physics.bytes_of_clone()
    }
}
