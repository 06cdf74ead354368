//! Sharing a runtime between Python's threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

/// For a lock that is never held while its holder waits for the GIL.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A lock for which other threads wait without the GIL, and which refuses the thread that already holds it.
pub struct Exclusive<T> {
    value: Mutex<T>,
    holder: Mutex<Option<ThreadId>>,
}

/// Forgets the holder, also after a panic.
struct Held<'a>(&'a Mutex<Option<ThreadId>>);

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *locked(self.0) = None;
    }
}

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), holder: Mutex::default() }
    }

    pub fn with<R>(&self, py: Python, work: impl FnOnce(&mut T) -> R) -> PyResult<R> {
        let this_thread = Some(thread::current().id());
        if *locked(&self.holder) == this_thread {
            return Err(PyRuntimeError::new_err(
                "a word cannot use the scene that is calling it: have the script pass it what it needs",
            ));
        }
        let mut value = self.value.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        *locked(&self.holder) = this_thread;
        let _held = Held(&self.holder);
        Ok(work(&mut value))
    }
}
