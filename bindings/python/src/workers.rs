//! Threads that share the scenes of a batch with the thread that Python called on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::call::{Call, POLL_PERIOD};
use crate::lock::locked;

/// That of a main thread on Linux.
const STACK_BYTES: usize = 8 << 20;

pub struct Workers {
    helpers: usize,
    /// With the id of the process that started it.
    pool: Option<(ThreadPool, u32)>,
}

impl Workers {
    pub fn new(threads: usize) -> Self {
        Self { helpers: threads.saturating_sub(1), pool: None }
    }

    /// Does `work` for each item, without the GIL. Once the call is to stop, the rest are left out.
    pub fn for_each<T>(
        &mut self,
        py: Python,
        call: &Arc<Call>,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
    ) -> PyResult<()> {
        let queue = Mutex::new(items);
        let next = || locked(&queue).next();
        let drain = || std::iter::from_fn(next).take_while(|_| !call.should_stop()).for_each(&work);
        let Some(pool) = self.pool()? else {
            call.detached(py, drain);
            return Ok(());
        };
        call.detached(py, || {
            pool.in_place_scope(|scope| {
                // Nothing is sent: the channel closes when the last helper is done.
                let (working, done) = mpsc::channel::<()>();
                for working in vec![working; pool.current_num_threads()] {
                    let drain = &drain;
                    scope.spawn(move |_| {
                        call.enter(drain);
                        drop(working);
                    });
                }
                drain();
                // Only this thread can learn of Ctrl-C, so it must not sleep until the others end.
                while done.recv_timeout(POLL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    call.should_stop();
                }
            });
        });
        Ok(())
    }

    fn pool(&mut self) -> PyResult<Option<&ThreadPool>> {
        if self.helpers == 0 {
            return Ok(None);
        }
        self.forget_parents_pool();
        if self.pool.is_none() {
            let pool = ThreadPoolBuilder::new().num_threads(self.helpers).stack_size(STACK_BYTES).build();
            let pool =
                pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
            self.pool = Some((pool, std::process::id()));
        }
        Ok(self.pool.as_ref().map(|(pool, _)| pool))
    }

    /// A forked process has none of its parent's threads, and would wait for them for ever.
    fn forget_parents_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(_, process)| *process != std::process::id()));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.forget_parents_pool();
    }
}
