//! Real-time playback: taking the steps that the wall clock has made due, while still answering the user.

use std::time::{Duration, Instant};

use crate::runtime::MotionRuntime;

/// A scene that cannot keep up with real time slows down, and still answers its user this often.
const MAX_FRAME: Duration = Duration::from_millis(50);
/// Seconds. A greater lag, as after the process was suspended, is not made up.
const MAX_LAG: f64 = 0.25;

/// An instant on the wall clock, and the scene time at that instant.
pub struct RealTimeClock(Instant, f64);

impl RealTimeClock {
    pub fn new(runtime: &MotionRuntime) -> Self {
        Self(Instant::now(), runtime.time())
    }

    /// Whether to take another step in the frame that `began` then.
    pub fn is_step_due(&mut self, runtime: &MotionRuntime, began: Instant) -> bool {
        let is_due = self.lag(runtime) >= runtime.dt() && began.elapsed() < MAX_FRAME;
        if !is_due {
            self.follow(runtime);
        }
        is_due
    }

    /// Starts afresh if the scene is too far behind, as it is after going back in time.
    pub fn follow(&mut self, runtime: &MotionRuntime) {
        if self.lag(runtime) > MAX_LAG + runtime.dt() {
            *self = Self::new(runtime);
        }
    }

    fn lag(&self, runtime: &MotionRuntime) -> f64 {
        self.1 + self.0.elapsed().as_secs_f64() - runtime.time()
    }
}
