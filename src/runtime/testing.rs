//! Running a file's `test` forms. The file is compiled once, and each test gets a clone of that runtime, in which
//! the file's other forms start afresh beside it.

use super::{Error, MotionRuntime, OnError, Place, Problem, Report};
use crate::lang::compile::{Compiled, Mode, Test};

/// How long a run or a test may last, in seconds, when nothing says otherwise.
pub const DEFAULT_LENGTH: f64 = 60.0;

/// The `test` forms of a script, which has been compiled but not started.
pub struct TestSuite {
    runtime: MotionRuntime,
    compiled: Compiled,
    warnings: Vec<Problem>,
}

/// One `test` form of a [`TestSuite`].
#[derive(Clone, Copy)]
pub struct TestCase<'a> {
    suite: &'a TestSuite,
    test: &'a Test,
}

impl TestCase<'_> {
    /// The name that the script gives it.
    pub fn name(&self) -> &str {
        &self.test.name
    }

    /// Runs it to its end in a fresh scene. It has passed if the report has no errors.
    pub fn run(&self) -> Report {
        let Self { suite, test } = *self;
        let mut runtime = suite.runtime.clone();
        let verdict = |message: String, hint: &str| Problem {
            place: Place::new(&suite.runtime.loaded, test.span, None),
            ..Problem::plain(message, Some(hint.to_owned()))
        };
        runtime.scene.variables_mut().kept.push(crate::lang::value::Value::Function(test.code));
        runtime.start(suite.compiled.clone(), OnError::Stop);
        // What the file checks as it loads does not make up for a test that checks nothing.
        runtime.scene.outbox_mut().checks = 0;
        let has_stopped =
            |runtime: &MotionRuntime| !runtime.pending.errors.is_empty() || runtime.scene.is_halted();
        let program = (!has_stopped(&runtime)).then(|| runtime.start_test(test));
        let mut failure = None;
        while program.is_some_and(|program| runtime.is_running(program)) && !has_stopped(&runtime) {
            let length = runtime.scene.length().unwrap_or(DEFAULT_LENGTH);
            if runtime.time() > length {
                let hint = "see what it waits for, or give it longer with `(scene :for …)`";
                failure = Some(verdict(format!("this test was still running after {length} s"), hint));
                break;
            }
            if let Err(fault) = runtime.heap.meter.poll_interrupt() {
                failure = Some(verdict(fault.message.clone(), "the test was stopped before it ended"));
                break;
            }
            runtime.execute(None, |executor| executor.step());
        }
        if runtime.scene.is_halted() {
            failure = Some(verdict(
                "the run was halted before this test ended".into(),
                "take `(halt)` out of its way",
            ));
        }
        runtime.finish();
        let has_checked = runtime.scene.outbox().checks > 0;
        let mut report = runtime.take_report();
        if report.errors.is_empty() {
            let unchecked =
                || verdict("this test checked nothing".into(), "add an `expect`, or one of its kin");
            report.errors.extend(failure.or_else(|| (!has_checked).then(unchecked)));
        }
        report
    }
}

impl std::fmt::Debug for TestCase<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().fmt(formatter)
    }
}

impl std::fmt::Debug for TestSuite {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.tests()).finish()
    }
}

impl TestSuite {
    /// Compiles a script. Each test starts from a clone of `runtime`, with its loader, limits and words.
    ///
    /// # Errors
    /// If the script does not load, or the runtime is for a host's world.
    pub fn new(mut runtime: MotionRuntime, name: &str, text: &str) -> Result<Self, Error> {
        if runtime.is_hosted {
            return Err(Error::new("tests run in a world of Jounce's own", "make the runtime with `new`"));
        }
        let compiled = runtime.compile(name, text, &Mode::File)?;
        Ok(Self { warnings: runtime.take_report().warnings, runtime, compiled })
    }

    /// Those that were found as it loaded.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The script's own tests, without those of the files that it uses.
    pub fn tests(&self) -> impl Iterator<Item = TestCase<'_>> {
        let file = self.compiled.files.last().map(|file| file.id);
        let own = self.compiled.tests.iter().filter(move |test| Some(test.span.source) == file);
        own.map(|test| TestCase { suite: self, test })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn runtime(&self) -> &MotionRuntime {
        &self.runtime
    }
}
