//! Measuring time and memory.

use std::alloc::System;
use std::time::Instant;

use cpu_time::ThreadTime;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::Result;

#[global_allocator]
pub static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The seconds of this thread's time that `work` takes, and what it gives.
///
/// Both clocks err only upwards, so the lesser counts: the wall's includes other threads' turns, and the thread's
/// includes a system call to read it, which is longer than some steps.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let thread = ThreadTime::try_now()?;
    let wall = Instant::now();
    let result = work();
    let on_wall = wall.elapsed();
    Ok((on_wall.min(thread.try_elapsed()?).as_secs_f64(), result?))
}

/// The bytes that are allocated now, spare capacity included.
pub fn bytes_held() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

/// How many times memory has been asked for.
pub fn allocations() -> usize {
    let stats = ALLOCATOR.stats();
    stats.allocations + stats.reallocations
}
