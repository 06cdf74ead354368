//! `jounce test`: the `test` forms of files and folders, each in a fresh world.

use std::io;
use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::{CommandError, Outcome};
use super::input_file::InputFile;
use super::report::{self, harmless};
use super::setup::{Setup, find_scripts};
use super::streams::{self, GREEN, RED, paint, print};
use super::{interrupt, quantities};
use crate::lang::wording::counted;
use crate::runtime::{Error, MotionRuntime, TestSuite};

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// Scripts, folders of them, or built-in examples
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests with this text in their names
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// The scene time that a test may take, whatever the script says [default: 60s]
    #[arg(long = "for", value_name = "TIME", value_parser = quantities::length, allow_hyphen_values = true)]
    length: Option<f64>,
    /// Set input actions from a table, from its start in each test
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

#[derive(Default)]
struct TestCounts {
    passed: usize,
    failed: usize,
    filtered_out: usize,
}

pub fn run(options: &Options) -> Outcome {
    let mut runtime = options.setup.runtime()?;
    runtime.override_length(options.length);
    InputFile::play(options.inputs.as_deref(), &options.setup, &mut runtime)?;
    let paths = find_scripts(&options.paths)?;
    let suites: Vec<_> = paths.iter().map(|path| load(&options.setup, runtime.clone(), path)).collect();
    // A file that does not load may be the one with the parameter.
    if suites.iter().all(Result::is_ok) {
        let globals: Vec<_> = suites.iter().flatten().flat_map(|suite| suite.runtime().globals()).collect();
        options.setup.check_params_among(&globals)?;
    }

    let mut counts = TestCounts::default();
    for (path, suite) in paths.iter().zip(suites).take_while(|_| !interrupt::is_set()) {
        let file = path.to_string_lossy();
        match suite {
            Ok(suite) => counts.run_suite(&file, &suite, options.filter.as_deref().unwrap_or_default()),
            Err(error) => {
                counts.count(false, &format!("{file} does not load"));
                report::show(error.problems());
            }
        }
    }
    let TestCounts { passed, failed, filtered_out } = counts;
    if passed + failed == 0 && !interrupt::is_set() {
        report::show(none_found(options, filtered_out).problems());
    }
    print(&format!("{passed} passed, {failed} failed\n"));
    match (passed, failed) {
        _ if interrupt::is_set() => Err(CommandError::Interrupted),
        (1.., 0) => Ok(()),
        _ => Err(CommandError::Reported),
    }
}

fn load(setup: &Setup, mut runtime: MotionRuntime, path: &Path) -> Result<TestSuite, Error> {
    let (name, text) = setup.read_source(&mut runtime, path)?;
    TestSuite::new(runtime, &name, &text)
}

fn none_found(options: &Options, filtered_out: usize) -> Error {
    match &options.filter {
        Some(filter) if filtered_out > 0 => Error::new(
            format!("no test has `{filter}` in its name"),
            format!("leave out `--filter` to run {}", counted(filtered_out, "test")),
        ),
        _ => Error::new("no tests were found", "write one as `(test \"name\" (expect …))` in a `.jnc` file"),
    }
}

impl TestCounts {
    fn run_suite(&mut self, file: &str, suite: &TestSuite, filter: &str) {
        report::show(suite.warnings());
        // The file's other forms run beside every test, and would give their warnings each time.
        let mut warned = Vec::new();
        for test in suite.tests().take_while(|_| !interrupt::is_set()) {
            if !test.name().contains(filter) {
                self.filtered_out += 1;
                continue;
            }
            let report = test.run();
            self.count(report.errors.is_empty(), &format!("{file}: {}", test.name()));
            for warning in report.warnings {
                let key = (warning.place.as_ref().map(ToString::to_string), warning.message.clone());
                if !warned.contains(&key) {
                    warned.push(key);
                    report::show(&[warning]);
                }
            }
            // What a test has printed is shown only if it fails.
            if !report.errors.is_empty() {
                report.output.lines().for_each(|line| print(&format!("     {}\n", harmless(line))));
                report::show(&report.errors);
            }
        }
    }

    fn count(&mut self, has_passed: bool, title: &str) {
        let (count, verdict, style) = match has_passed {
            true => (&mut self.passed, "ok  ", GREEN),
            false => (&mut self.failed, "FAIL", RED),
        };
        *count += 1;
        let verdict = paint(verdict, style, streams::takes_colour(&io::stdout()));
        print(&format!("{verdict} {}\n", harmless(title)));
    }
}
