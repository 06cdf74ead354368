//! Keeping a scene's clock in step with the one on the wall, while its user is answered.

use std::time::{Duration, Instant};

use crate::runtime::MotionRuntime;

/// A scene that cannot keep up with real time slows down, and still answers its user this often.
const LONGEST_FRAME: Duration = Duration::from_millis(50);
/// Seconds. A greater lag, as after the process was suspended, is not made up.
const GREATEST_LAG: f64 = 0.25;

/// A moment, and the scene time that goes with it.
pub struct Pace(Instant, f64);

/// One turn at catching up.
pub struct Frame<'a> {
    pace: &'a mut Pace,
    began: Instant,
}

impl Pace {
    pub fn new(runtime: &MotionRuntime) -> Self {
        Self(Instant::now(), runtime.time())
    }

    pub fn frame(&mut self) -> Frame<'_> {
        Frame { pace: self, began: Instant::now() }
    }

    /// Starts afresh if the scene is too far behind, as it is after going back in time.
    pub fn follow(&mut self, runtime: &MotionRuntime) {
        if self.lag(runtime) > GREATEST_LAG + runtime.dt() {
            *self = Self::new(runtime);
        }
    }

    fn lag(&self, runtime: &MotionRuntime) -> f64 {
        self.1 + self.0.elapsed().as_secs_f64() - runtime.time()
    }
}

impl Frame<'_> {
    pub fn is_step_due(&mut self, runtime: &MotionRuntime) -> bool {
        let is_due = self.pace.lag(runtime) >= runtime.dt() && self.began.elapsed() < LONGEST_FRAME;
        if !is_due {
            self.pace.follow(runtime);
        }
        is_due
    }
}
