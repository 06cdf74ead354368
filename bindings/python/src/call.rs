//! One call from Python into Jounce. Scripts run without the GIL, and reach back through the thread's current call
//! for the host's words and files, and to learn of Ctrl-C.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use jounce::{Error, HostWord, MotionRuntime, Problem, Report, Value};
use pyo3::exceptions::{PyException, PyOSError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::lock::locked;
use crate::{problems, values};

/// How often Python's signal handlers get to run, which takes the GIL.
pub const POLL_PERIOD: Duration = Duration::from_millis(50);
/// How long a step may go on after Ctrl-C. One that ends in this time leaves the scene whole.
const GRACE_PERIOD: Duration = Duration::from_millis(500);
/// Scripts may catch any number of exceptions, so only the latest are kept as causes.
const MAX_CAUSES: usize = 16;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Call>>> = const { RefCell::new(None) };
}

pub struct Call {
    /// A `jounce._host.Host`.
    host: Py<PyAny>,
    /// Python runs signal handlers on its own thread, so only that one polls.
    caller: ThreadId,
    next_poll: Mutex<Instant>,
    is_stopping: AtomicBool,
    /// The exception that ends the call, and the time from which scripts are cut short for it.
    stop: Mutex<Option<(PyErr, Instant)>>,
    /// What words have raised, each with the text that the script got.
    causes: Mutex<VecDeque<(String, PyErr)>>,
}

/// Puts back the call that a thread was in, also after a panic.
struct Entered(Option<Arc<Call>>);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Call {
    pub fn new(host: &Bound<PyAny>) -> Arc<Self> {
        Arc::new(Self {
            host: host.clone().unbind(),
            caller: thread::current().id(),
            next_poll: Mutex::new(Instant::now() + POLL_PERIOD),
            is_stopping: AtomicBool::new(false),
            stop: Mutex::default(),
            causes: Mutex::default(),
        })
    }

    /// Does `work` without the GIL, and raises whatever stopped it.
    pub fn make<T: Send>(host: &Bound<PyAny>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
        let (py, call) = (host.py(), Self::new(host));
        let result = call.detached(py, work);
        call.conclude(py, result)
    }

    pub fn detached<T: Send>(self: &Arc<Self>, py: Python, work: impl FnOnce() -> T + Send) -> T {
        py.detach(|| self.enter(work))
    }

    /// Makes this the current call of a thread that does some of its work.
    pub fn enter<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> T {
        let _outer = Entered(CURRENT.replace(Some(self.clone())));
        work()
    }

    /// Whether to start no further step.
    pub fn should_stop(&self) -> bool {
        if !self.is_stopping.load(Ordering::Relaxed) && self.is_poll_due() {
            Python::attach(|py| {
                let polled =
                    py.check_signals().and_then(|()| self.host.call_method0(py, intern!(py, "poll")));
                if let Err(error) = polled {
                    self.stop_with(error, GRACE_PERIOD);
                }
            });
        }
        self.is_stopping.load(Ordering::Relaxed)
    }

    fn is_poll_due(&self) -> bool {
        if thread::current().id() != self.caller {
            return false;
        }
        let (now, mut next) = (Instant::now(), locked(&self.next_poll));
        (now >= *next).then(|| *next = now + POLL_PERIOD).is_some()
    }

    fn should_cut(&self) -> bool {
        self.should_stop() && locked(&self.stop).as_ref().is_some_and(|(_, from)| Instant::now() >= *from)
    }

    fn stop_with(&self, error: PyErr, grace: Duration) {
        if !self.is_stopping.swap(true, Ordering::Relaxed) {
            *locked(&self.stop) = Some((error, Instant::now() + grace));
        }
    }

    /// Gives the host what scripts have printed, sent and warned of.
    pub fn deliver(&self, py: Python, report: &Report) -> PyResult<()> {
        if is_empty(report) {
            return Ok(());
        }
        // One event that Python cannot hold must not lose the rest of the report. Converting runs Python, so Ctrl-C
        // may be raised there too, and is kept for `check`.
        let data = |value| {
            values::to_python(py, value).or_else(|error| {
                if !error.is_instance_of::<PyException>(py) {
                    self.stop_with(error, Duration::ZERO);
                }
                values::opaque(py, value)
            })
        };
        let events = report.events().iter().map(|event| Ok((&event.kind, data(&event.data)?, event.time)));
        let events: Vec<_> = events.collect::<PyResult<_>>()?;
        let warnings = problems::to_python(py, report.warnings())?;
        self.host.call_method1(py, "receive", (report.output(), events, warnings, report.has_halted()))?;
        Ok(())
    }

    pub fn warn(&self, py: Python, warnings: &[Problem]) -> PyResult<()> {
        if !warnings.is_empty() {
            self.host.call_method1(py, "warn", (problems::to_python(py, warnings)?,))?;
        }
        Ok(())
    }

    /// Raises what stopped the call, or else these problems, from the exception of the word that caused them.
    pub fn check(&self, py: Python, problems: &[Problem]) -> PyResult<()> {
        if let Some((stop, _)) = locked(&self.stop).take() {
            return Err(stop);
        }
        if problems.is_empty() {
            return Ok(());
        }
        let (error, causes) = (problems::exception(py, problems), std::mem::take(&mut *locked(&self.causes)));
        let cause_of = |problem: &Problem| causes.iter().rfind(|(text, _)| problem.message.ends_with(text));
        if let Some((_, cause)) = problems.iter().find_map(cause_of) {
            error.set_cause(py, Some(cause.clone_ref(py)));
        }
        Err(error)
    }

    pub fn conclude<T>(&self, py: Python, result: Result<T, Error>) -> PyResult<T> {
        self.check(py, result.as_ref().err().map_or(&[], Error::problems))?;
        problems::OrRaise::or_raise(result, py)
    }

    /// Runs Python for a script. An exception such as `KeyboardInterrupt`, which scripts must not swallow, also ends
    /// the call.
    fn ask<T>(&self, question: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> PyResult<T> {
        Python::attach(|py| {
            question(self.host.bind(py)).inspect_err(|error| {
                if !error.is_instance_of::<PyException>(py) {
                    self.stop_with(error.clone_ref(py), Duration::ZERO);
                }
            })
        })
    }

    fn call_word(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        if self.should_cut() {
            return Err("interrupted".into());
        }
        let answer = self.ask(|host| {
            let py = host.py();
            let arguments = PyTuple::new(py, values::each(py, arguments, values::to_python)?)?;
            values::from_python(&host.getattr(intern!(py, "words"))?.get_item(name)?.call1(arguments)?)
        });
        answer.map_err(|error| {
            let (text, mut causes) = (error.to_string(), locked(&self.causes));
            let forgotten = (causes.len() == MAX_CAUSES).then(|| causes.pop_front());
            causes.push_back((text.clone(), error));
            drop((causes, forgotten));
            text
        })
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let read = |host: &Bound<PyAny>| {
            let data = host.getattr("files")?.call_method1("read", (path,))?;
            Ok(data.cast::<PyBytes>()?.as_bytes().to_vec())
        };
        self.ask(read).map_err(|error| Python::attach(|py| io_error(py, error)))
    }

    fn read_link(&self, path: &str) -> Option<String> {
        self.ask(|host| host.getattr("files")?.call_method1("read_link", (path,))?.extract()).ok()?
    }
}

/// Worded as the command would word it, where Python's numbers are the system's own.
fn io_error(py: Python, error: PyErr) -> io::Error {
    let is_systems = cfg!(unix) && error.is_instance_of::<PyOSError>(py);
    let number = error.value(py).getattr("errno").and_then(|number| number.extract());
    number.ok().filter(|_| is_systems).map_or_else(|| error.into(), io::Error::from_raw_os_error)
}

pub fn is_empty(report: &Report) -> bool {
    report.errors().is_empty()
        && report.warnings().is_empty()
        && report.output().is_empty()
        && !report.has_halted()
        && report.events().is_empty()
}

fn current() -> Option<Arc<Call>> {
    CURRENT.with_borrow(Clone::clone)
}

/// An empty scene whose scripts get their files, these words and Ctrl-C from whichever call runs them.
pub fn new_runtime(words: &[String]) -> Result<MotionRuntime, Error> {
    let mut runtime = MotionRuntime::new();
    runtime.set_loader(|path| current().ok_or(io::ErrorKind::Unsupported)?.read(path));
    runtime.follow_links(|path| current()?.read_link(path));
    runtime.set_interrupt_check(|| current().is_some_and(|call| call.should_cut()));
    words.iter().try_for_each(|name| register(&mut runtime, name))?;
    Ok(runtime)
}

pub fn register(runtime: &mut MotionRuntime, name: &str) -> Result<(), Error> {
    let own_name = name.to_owned();
    runtime.register_impure(HostWord::new(name), move |arguments: &[Value]| -> Result<Value, String> {
        current().ok_or("no call from Python is in progress")?.call_word(&own_name, arguments)
    })
}
