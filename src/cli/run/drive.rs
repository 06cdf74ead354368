//! The loop that steps a scene to its end, and shows each step to the outputs.

use std::thread;
use std::time::{Duration, Instant};

use crate::cli::interrupt;
use crate::runtime::front_end::ticks;
use crate::runtime::{DEFAULT_LENGTH, MotionRuntime, OnError, Report, Take};

/// The longest that Ctrl-C waits for a run in real time.
const MAX_SLEEP: Duration = Duration::from_millis(20);

/// Why a run has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunEnd {
    /// It had nothing left to do.
    Done,
    /// It has lasted as long as it was told to.
    Length,
    /// It was told no length, and has lasted as long as any such run may.
    OutOfTime,
    Halted,
    Failed,
    Interrupted,
    /// An output has no use for more.
    Abandoned,
}

pub struct RunPolicy<'a> {
    pub is_realtime: bool,
    pub on_error: OnError,
    /// What is being replayed. Its run may have gone on after a `halt`.
    pub replayed: Option<&'a Take>,
    /// Whether a run that has been given no length goes on for ever.
    pub is_unbounded: bool,
}

/// Whether a signal has stopped a script in the middle of the step, which is then no true step of the run.
pub fn is_cut(report: &Report) -> bool {
    interrupt::is_set() && report.errors.iter().any(|error| error.message == "interrupted")
}

/// A run that has been given a length lasts that long, whether or not anything moves.
pub fn is_idle(runtime: &mut MotionRuntime) -> bool {
    runtime.length().is_none() && runtime.is_idle()
}

/// The longest that a run can last, in seconds.
pub fn length(runtime: &MotionRuntime) -> f64 {
    runtime.length().unwrap_or(runtime.input_table_end() + DEFAULT_LENGTH)
}

/// Runs a scene whose programs have started, until `is_done` or another [`RunEnd`]. `see` is called at time 0 and
/// after each step, with what scripts have done since the last call, and gives whether more steps are wanted.
pub fn drive(
    runtime: &mut MotionRuntime,
    policy: &RunPolicy,
    mut see: impl FnMut(&MotionRuntime, &Report) -> bool,
    is_done: &mut dyn FnMut(&mut MotionRuntime) -> bool,
) -> RunEnd {
    let (started, mut report) = (Instant::now(), runtime.take_report());
    loop {
        let is_wanted = see(runtime, &report);
        if interrupt::is_set() {
            return RunEnd::Interrupted;
        } else if policy.on_error == OnError::Stop && !report.errors.is_empty() {
            return RunEnd::Failed;
        } else if report.has_halted && policy.replayed.is_none() {
            return RunEnd::Halted;
        } else if is_done(runtime) {
            return RunEnd::Done;
        } else if !is_wanted {
            return RunEnd::Abandoned;
        } else if runtime.time_in_ticks() >= ticks(length(runtime))
            && !policy.replayed.is_some_and(|take| runtime.is_replay_due(take))
            && (!policy.is_unbounded || runtime.length().is_some())
        {
            return if runtime.length().is_some() { RunEnd::Length } else { RunEnd::OutOfTime };
        }
        report = match policy.replayed {
            Some(take) => runtime.step_replay(take),
            None => runtime.step(),
        };
        if policy.is_realtime {
            sleep_until(started + Duration::from_secs_f64(runtime.time()));
        }
    }
}

fn sleep_until(due: Instant) {
    while let Some(left) = due.checked_duration_since(Instant::now())
        && !interrupt::is_set()
    {
        thread::sleep(left.min(MAX_SLEEP));
    }
}
