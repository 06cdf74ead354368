//! Threads: for many runs at once, and for the steps of one.

use std::num::NonZeroUsize;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::runtime::Error;

const MAX_THREADS: usize = 1024;

/// That of a main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

pub fn count(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MAX_THREADS);
    count.ok_or_else(|| format!("give a whole number from 1 to {MAX_THREADS}"))
}

pub fn pool(threads: NonZeroUsize) -> Result<ThreadPool, Error> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.get()).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::new(format!("cannot start {threads} threads: {error}"), "ask for fewer"))
}

/// Has the physics in `work` use so many threads.
pub fn within<T: Send>(threads: NonZeroUsize, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    if cfg!(feature = "parallel") {
        // The physics uses the pool that it is called in. A thread of another pool would take up more runs as it waited.
        let pool = pool(threads)?;
        let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    } else if threads == NonZeroUsize::MIN {
        Ok(work())
    } else {
        Err(Error::new(
            "this build of Jounce steps the physics on one thread",
            "for more, install it with `--features parallel`",
        ))
    }
}
