//! Seeded tests on scripts that nobody would write. `JOUNCE_EFFORT=20` tries twenty times as many.

mod arguments;
mod odd_values;
pub mod scopes;

use super::prelude::*;

fn effort() -> u32 {
    std::env::var("JOUNCE_EFFORT").map_or(1, |effort| effort.parse().expect("the effort is a whole number"))
}

/// Its limits are low, so that a script which asks for too much is soon refused.
fn frugal_runtime() -> MotionRuntime {
    let mut runtime = MotionRuntime::new();
    runtime.set_limits(Limits { instructions: 100_000, memory: 16 << 20, bodies: 1000, ..Limits::default() });
    runtime
}
