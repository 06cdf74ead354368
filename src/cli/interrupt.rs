//! Ctrl-C, SIGTERM and SIGHUP, as a flag that scripts and runs look at.

use std::io::{self, Write, stderr};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::{Duration, Instant};

use crate::output::Destination;

/// A step of the physics cannot look at the flag. After this long, a further Ctrl-C offers to quit.
const WARNING_DELAY: Duration = Duration::from_secs(1);
/// Nobody may be there to repeat a SIGTERM, so a process that has not heeded one by then quits.
const GRACE_PERIOD: Duration = Duration::from_secs(30);

const SIGINT: u8 = 2;

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static IS_BLOCKED: AtomicBool = AtomicBool::new(false);
/// SIGINT, until a signal comes that no command may outlast.
static SIGNAL: AtomicU8 = AtomicU8::new(SIGINT);

/// The flag that a signal sets from now on. Whoever deals with it and goes on must clear it.
pub fn flag() -> Arc<AtomicBool> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let (mut since, mut has_warned) = (Instant::now(), false);
        // Without a handler a signal still ends the process, and no file is left half written.
        let _ = on_signals(move |signal| {
            if signal != SIGINT && SIGNAL.swap(signal, Ordering::Relaxed) == SIGINT {
                thread::spawn(|| {
                    thread::sleep(GRACE_PERIOD);
                    is_set().then(quit);
                });
            }
            if !FLAG.swap(true, Ordering::Relaxed) {
                (since, has_warned) = (Instant::now(), false);
            }
            if has_warned || IS_BLOCKED.load(Ordering::Relaxed) {
                quit();
            }
            has_warned = since.elapsed() > WARNING_DELAY;
            if has_warned {
                let _ = writeln!(stderr(), "\nnote: still busy; Ctrl-C once more quits, and saves nothing");
            }
        });
    });
    FLAG.clone()
}

#[cfg(unix)]
fn on_signals(mut handle: impl FnMut(u8) + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM};

    let wanted = [SIGINT.into(), SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    thread::Builder::new().spawn(move || signals.forever().for_each(|signal| handle(signal as u8))).map(drop)
}

#[cfg(not(unix))]
fn on_signals(mut handle: impl FnMut(u8) + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(move || handle(SIGINT)).map_err(io::Error::other)
}

/// Safe Rust can ask only Linux whether SIGHUP is ignored. Elsewhere the sign is that `nohup` leaves no terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.map_or_else(|| !io::IsTerminal::is_terminal(&stderr()), |ignored| ignored & 1 == 1)
}

fn quit() {
    Destination::without_drafts(|| std::process::exit(exit_code().into()));
}

/// What a shell gives for a command that the signal has ended.
pub fn exit_code() -> u8 {
    128 + SIGNAL.load(Ordering::Relaxed)
}

pub fn is_set() -> bool {
    FLAG.load(Ordering::Relaxed)
}

/// Whether SIGTERM or SIGHUP has come, which clearing the flag does not undo.
pub fn is_terminated() -> bool {
    SIGNAL.load(Ordering::Relaxed) != SIGINT
}

/// Dies of SIGTERM or SIGHUP if one has come, since only then does a shell restore the terminal's modes.
pub fn raise_again() {
    #[cfg(unix)]
    if is_terminated() {
        let _ = signal_hook::low_level::emulate_default_handler(SIGNAL.load(Ordering::Relaxed).into());
    }
}

pub fn clear() {
    FLAG.store(false, Ordering::Relaxed);
}

/// Waits for something that cannot look at the flag. Meanwhile, a signal ends the process.
pub fn while_blocked<T>(wait: impl FnOnce() -> T) -> T {
    IS_BLOCKED.store(true, Ordering::Relaxed);
    if is_terminated() {
        quit();
    }
    let result = wait();
    IS_BLOCKED.store(false, Ordering::Relaxed);
    result
}
