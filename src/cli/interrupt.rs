//! Ctrl-C, as a flag that scripts and runs look at.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static IS_BLOCKED: AtomicBool = AtomicBool::new(false);

/// The flag that Ctrl-C sets from now on. Whoever deals with it and goes on must clear it.
pub fn flag() -> Arc<AtomicBool> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler Ctrl-C still ends the process, and no file is left half written.
        let _ = ctrlc::set_handler(|| {
            FLAG.store(true, Ordering::Relaxed);
            if IS_BLOCKED.load(Ordering::Relaxed) {
                std::process::exit(130);
            }
        });
    });
    FLAG.clone()
}

pub fn is_set() -> bool {
    FLAG.load(Ordering::Relaxed)
}

pub fn clear() {
    FLAG.store(false, Ordering::Relaxed);
}

/// Waits for something that cannot look at the flag. Meanwhile, Ctrl-C ends the process.
pub fn while_blocked<T>(wait: impl FnOnce() -> T) -> T {
    IS_BLOCKED.store(true, Ordering::Relaxed);
    let result = wait();
    IS_BLOCKED.store(false, Ordering::Relaxed);
    result
}
