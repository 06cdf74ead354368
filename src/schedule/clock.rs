//! Exact time, as a whole number of ticks, so that no sum of durations drifts.

use serde::{Deserialize, Serialize};

/// A flick, 1/705,600,000 s: a whole number of them makes a millisecond, and a frame at every common rate.
pub type Tick = u64;

const TICKS_PER_SECOND: Tick = 705_600_000;

/// Later than any run lasts.
pub const NEVER: Tick = Tick::MAX;

pub const MAX_RATE: u32 = 100_000;

/// The nearest tick. An infinite time is [`NEVER`].
pub fn ticks(seconds: f64) -> Tick {
    (seconds * TICKS_PER_SECOND as f64).round() as Tick
}

pub fn seconds(ticks: Tick) -> f64 {
    ticks as f64 / TICKS_PER_SECOND as f64
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Clock {
    rate: u32,
    /// The step that is being run, or between steps the next.
    pub step: u64,
    /// The step covers the ticks from `start` up to, but not including, `end`.
    pub start: Tick,
    pub end: Tick,
    /// The time of whatever is running.
    pub now: Tick,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(120)
    }
}

impl Clock {
    pub fn new(rate: u32) -> Self {
        Self { rate, step: 0, start: 0, end: TICKS_PER_SECOND / Tick::from(rate), now: 0 }
    }

    /// At the start of a step, if the rate and the step are possible.
    pub fn at(rate: u32, step: u64) -> Option<Self> {
        let rate = Some(rate).filter(|rate| (1..=MAX_RATE).contains(rate))?;
        let start_of =
            |step: u128| Tick::try_from(step * u128::from(TICKS_PER_SECOND) / u128::from(rate)).ok();
        let (start, end) = (start_of(step.into())?, start_of(u128::from(step) + 1)?);
        Some(Self { rate, step, start, end, now: start })
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn dt(&self) -> f64 {
        1.0 / f64::from(self.rate)
    }

    pub fn advance(&mut self) {
        self.step += 1;
        (self.start, self.now) = (self.end, self.end);
        self.end = (u128::from(self.step + 1) * u128::from(TICKS_PER_SECOND) / u128::from(self.rate)) as Tick;
    }

    /// The last start of a step that is not after `time`.
    pub fn boundary_before(&self, time: Tick) -> Tick {
        let (rate, second) = (u128::from(self.rate), u128::from(TICKS_PER_SECOND));
        let step = ((u128::from(time) + 1) * rate - 1) / second;
        (step * second / rate) as Tick
    }

    /// The fraction of this step, 0 to 1, that lies between two ticks.
    #[inline]
    pub fn share(&self, from: Tick, to: Tick) -> f64 {
        if from <= self.start && to >= self.end {
            return 1.0;
        }
        to.min(self.end).saturating_sub(from.max(self.start)) as f64 / (self.end - self.start) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_that_does_not_divide_a_second_still_meets_every_second() {
        let mut clock = Clock::new(97);
        (0..97 * 3).for_each(|_| clock.advance());
        assert_eq!(clock.start, 3 * 705_600_000);
    }

    #[test]
    fn shares_of_the_steps_add_up_to_the_duration() {
        let (mut clock, mut covered) = (Clock::new(120), 0.0);
        for _ in 0..30 {
            covered += clock.share(ticks(0.003), ticks(0.108)) * clock.dt();
            clock.advance();
        }
        assert!((covered - 0.105).abs() < 1e-15);
    }
}
