//! Ctrl-C, as a flag that scripts and runs look at.

use std::io::{Write, stderr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, Instant};

/// A step of the physics cannot look at the flag. After this long, a further Ctrl-C offers to quit.
const PATIENCE: Duration = Duration::from_secs(1);

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static IS_BLOCKED: AtomicBool = AtomicBool::new(false);

/// The flag that Ctrl-C sets from now on. Whoever deals with it and goes on must clear it.
pub fn flag() -> Arc<AtomicBool> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler Ctrl-C still ends the process, and no file is left half written.
        let (mut since, mut has_warned) = (Instant::now(), false);
        let _ = ctrlc::set_handler(move || {
            if !FLAG.swap(true, Ordering::Relaxed) {
                (since, has_warned) = (Instant::now(), false);
            }
            if has_warned || IS_BLOCKED.load(Ordering::Relaxed) {
                std::process::exit(130);
            }
            has_warned = since.elapsed() > PATIENCE;
            if has_warned {
                let _ = writeln!(stderr(), "\nnote: still busy; Ctrl-C once more quits, and saves nothing");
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
