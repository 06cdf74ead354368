//! The slowest step of a script that allocates in every step, while much else stays alive.

use common::meter::{bytes_held, timed};
use common::trial::WARM_UP;
use jounce::MotionRuntime;

use crate::measure::succeeded;
use crate::peers::Result;

const LIVE_BYTES: f64 = 100e6;
/// How many times all that is live is replaced, so that the collector must run.
const TURNOVERS: usize = 4;
const RUNS: usize = 3;

pub fn run() -> Result<()> {
    // Runs repeat exactly, so a pause of Jounce's falls on the same step in each, and one of the machine's does not.
    let mut times = step_times()?;
    for _ in 1..RUNS {
        times.iter_mut().zip(step_times()?).for_each(|(least, time)| *least = least.min(time));
    }
    times.sort_by(f64::total_cmp);
    let (steps, median, slowest) = (times.len(), times[times.len() / 2], times[times.len() - 1]);
    println!("pauses  steps  median µs  slowest µs   ratio");
    println!("100 MB {steps:>6} {:>10.1} {:>11.1} {:>7.2}", median * 1e6, slowest * 1e6, slowest / median);
    Ok(())
}

fn step_times() -> Result<Vec<f64>> {
    let mut runtime = MotionRuntime::new();
    runtime.set_source("pauses", include_str!("../../scripts/pauses.jnc"))?;
    let (before, mut batches) = (bytes_held(), 0);
    while bytes_held() - before < LIVE_BYTES {
        runtime.call("grow", &[])?;
        batches += 1;
    }
    (0..WARM_UP).try_for_each(|_| succeeded(&runtime.step()))?;
    (0..TURNOVERS * batches).map(|_| Ok(timed(|| succeeded(&runtime.step()))?.0)).collect()
}
