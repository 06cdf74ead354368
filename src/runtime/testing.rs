//! Running a file's `test` forms, each in a fresh world.

use super::{Error, MotionRuntime, OnError, Place, Problem, Report};
use crate::lang::compile::{Compiled, Mode, Test};

/// How long a run or a test may last, in seconds, when nothing says otherwise.
pub const DEFAULT_LENGTH: f64 = 60.0;

/// A file that has been compiled, but not started.
pub struct Suite {
    runtime: MotionRuntime,
    compiled: Compiled,
    pub warnings: Vec<Problem>,
}

impl Suite {
    /// `runtime` is a new one, with the loader, limits and overrides for every test.
    pub fn new(mut runtime: MotionRuntime, name: &str, text: &str) -> Result<Self, Error> {
        let compiled = runtime.compile(name, text, &Mode::File)?;
        Ok(Self { warnings: runtime.take_report().warnings, runtime, compiled })
    }

    pub fn library(&self) -> &crate::lang::loaded_code::LoadedCode {
        &self.runtime.library
    }

    /// The file's own tests, without those of the files that it uses.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let file = self.compiled.files.last().map(|file| file.id);
        self.compiled.tests.iter().filter(move |test| Some(test.span.source) == file)
    }

    /// The test has passed if the report has no errors.
    pub fn run(&self, test: &Test) -> Report {
        let mut runtime = self.runtime.clone();
        let verdict = |message: String, hint: &str| Problem {
            place: Place::new(&self.runtime.library, test.span, None),
            ..Problem::plain(message, Some(hint.to_owned()))
        };
        runtime.scene.kept.push(crate::lang::value::Value::Function(test.code));
        runtime.start(self.compiled.clone(), OnError::Stop);
        // What the file checks as it loads does not make up for a test that checks nothing.
        runtime.scene.checks = 0;
        let has_stopped =
            |runtime: &MotionRuntime| !runtime.pending.errors.is_empty() || runtime.scene.is_halted;
        let program = (!has_stopped(&runtime)).then(|| runtime.start_test(test));
        let mut failure = None;
        while program.is_some_and(|program| runtime.is_running(program)) && !has_stopped(&runtime) {
            let length = runtime.scene.length().unwrap_or(DEFAULT_LENGTH);
            if runtime.time() > length {
                let hint = "see what it waits for, or give it longer with `(scene :for …)`";
                failure = Some(verdict(format!("this test was still running after {length} s"), hint));
                break;
            }
            if let Err(fault) = runtime.heap.meter.check_interrupt() {
                failure = Some(verdict(fault.message.clone(), "the test was stopped before it ended"));
                break;
            }
            runtime.execute(None, |executor| executor.step());
        }
        if runtime.scene.is_halted {
            failure = Some(verdict(
                "the run was halted before this test ended".into(),
                "take `(halt)` out of its way",
            ));
        }
        runtime.finish();
        let has_checked = runtime.scene.checks > 0;
        let mut report = runtime.take_report();
        if report.errors.is_empty() {
            let unchecked =
                || verdict("this test checked nothing".into(), "add an `expect`, or one of its kin");
            report.errors.extend(failure.or_else(|| (!has_checked).then(unchecked)));
        }
        report
    }
}
