//! How many threads a step of the physics may use.

use std::num::NonZeroUsize;

use super::failure::{Failure, Outcome};

const MOST_THREADS: usize = 1024;

pub fn count(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MOST_THREADS);
    count.ok_or_else(|| format!("give a whole number from 1 to {MOST_THREADS}"))
}

/// That of a main thread on Linux.
#[cfg(feature = "parallel")]
const STACK_BYTES: usize = 8 << 20;

/// Rapier spreads a step over the pool that it is called in, and outside any over all cores.
#[cfg(feature = "parallel")]
pub fn within<T: Send>(threads: NonZeroUsize, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).stack_size(STACK_BYTES).build();
    let refusal = |error| Failure::usage(format!("cannot start {threads} threads: {error}"), "ask for fewer");
    pool.map_err(refusal)?.install(work)
}

#[cfg(not(feature = "parallel"))]
pub fn within<T: Send>(threads: NonZeroUsize, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    if threads > NonZeroUsize::MIN {
        return Err(Failure::usage(
            "this build of Jounce steps the physics on one thread",
            "for more, install it with `--features parallel`",
        ));
    }
    work()
}
