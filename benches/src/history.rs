//! What keeping history costs a scene of 1,000 bodies, and how quick it makes a seek.

use std::time::Instant;

use jounce::MotionRuntime;
use stats_alloc::Region;

use crate::measure::ALLOCATOR;
use crate::peers::Result;

const BUDGET: usize = 256 << 20;
/// Seconds of scene time, so that some history is older than a minute.
const LENGTH: u32 = 72;
/// Seconds before the end. Snapshots fall on these times.
const AGES: [u32; 4] = [0, 21, 39, 57];
const TRIES: usize = 3;

const SCENES: [(&str, &str); 2] =
    [("free", include_str!("../scripts/free.jnc")), ("pile", include_str!("../scripts/pile.jnc"))];

pub fn run() -> Result<()> {
    println!("scene  time added (at most 10 %)  MiB kept (256)  worst seek / 2 s simulated (1)");
    for (name, text) in SCENES {
        let (added, kept, seek) = measure(name, text)?;
        println!("{name:<6} {:>23.1} % {:>15.1} {seek:>31.2}", 100.0 * added, kept / f64::from(1 << 20));
    }
    Ok(())
}

fn measure(name: &str, text: &str) -> Result<(f64, f64, f64)> {
    let (mut plain, mut keeping) = (MotionRuntime::new(), MotionRuntime::new());
    keeping.keep_history(BUDGET);
    plain.set_source(name, text)?;
    keeping.set_source(name, text)?;

    // The two take turns, so that a change in the machine's speed falls on both.
    let (mut without, mut with) = (0.0, 0.0);
    for second in 1..=LENGTH {
        without += timed_seek(&mut plain, second.into())?;
        with += timed_seek(&mut keeping, second.into())?;
    }
    if let Some(error) = keeping.take_report().errors().first() {
        return Err(error.clone().into());
    }
    let end = plain.state_hash();

    // The step before a snapshot is the farthest from the one before it.
    let mut worst: f64 = 0.0;
    for age in AGES {
        let mut ratios = [0.0; TRIES];
        for ratio in &mut ratios {
            keeping.seek(LENGTH.into())?;
            let (then, later) = (f64::from(LENGTH - age) - keeping.dt(), plain.time() + 2.0);
            *ratio = timed_seek(&mut keeping, then)? / timed_seek(&mut plain, later)?;
        }
        ratios.sort_by(f64::total_cmp);
        worst = worst.max(ratios[TRIES / 2]);
    }
    keeping.seek(LENGTH.into())?;
    if keeping.state_hash() != end {
        return Err(format!("{name} ends in another state after seeking").into());
    }

    let dropping = Region::new(ALLOCATOR);
    keeping.keep_history(0);
    let freed = dropping.change().bytes_deallocated as f64;
    Ok((with / without - 1.0, freed, worst))
}

fn timed_seek(runtime: &mut MotionRuntime, time: f64) -> Result<f64> {
    let began = Instant::now();
    runtime.seek(time)?;
    Ok(began.elapsed().as_secs_f64())
}
