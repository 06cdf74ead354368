//! Real-time playback: taking the steps that the wall clock has made due, while still answering the user.

use crate::runtime::MotionRuntime;

/// Seconds. A scene that cannot keep up with real time slows down, and still answers its user this often.
const MAX_FRAME: f64 = 0.05;
/// Seconds. A greater lag, as after the process was suspended, is not made up.
const MAX_LAG: f64 = 0.25;

/// Gives the seconds since some fixed moment. It is passed in, since `Instant` panics in a browser.
pub type WallClock = fn() -> f64;

/// The system's [`WallClock`].
#[cfg(feature = "server")]
pub fn wall_time() -> f64 {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    START.get_or_init(std::time::Instant::now).elapsed().as_secs_f64()
}

pub struct RealTimeClock {
    now: WallClock,
    /// The wall time at which a scene that has kept up was at time 0.
    origin: f64,
}

impl RealTimeClock {
    pub fn new(runtime: &MotionRuntime, now: WallClock) -> Self {
        Self { now, origin: now() - runtime.time() }
    }

    /// Whether to take another step in the frame that `began` then.
    pub fn is_step_due(&mut self, runtime: &MotionRuntime, began: f64) -> bool {
        let is_due = self.lag(runtime) >= runtime.dt() && (self.now)() - began < MAX_FRAME;
        if !is_due {
            self.follow(runtime);
        }
        is_due
    }

    /// Starts afresh if the scene is too far behind, as it is after going back in time.
    pub fn follow(&mut self, runtime: &MotionRuntime) {
        if self.lag(runtime) > MAX_LAG + runtime.dt() {
            *self = Self::new(runtime, self.now);
        }
    }

    fn lag(&self, runtime: &MotionRuntime) -> f64 {
        (self.now)() - self.origin - runtime.time()
    }
}
