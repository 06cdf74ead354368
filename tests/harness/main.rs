//! Runs everything in the repository that is written in Jounce: `cargo test --test scripts -- FILTER`.
//!
//! | found in | one trial for each |
//! |---|---|
//! | `tests/scripts/**/*.jnc`, `examples/*.jnc` | file of `test` forms; what is under `files/` is only data |
//! | `tests/scripts/**/*.cases.jnc` | case: see [`cases`] |
//! | the words' declarations | example: see [`words`] |
//! | `README.md`, `docs/*.md` | block of Jounce: see [`docs`] |

mod cases;
mod docs;
mod layers;
mod words;

use std::fs;
use std::path::Path;

use jounce::internal::Harness;
use jounce::{Limits, MotionRuntime, Problem, Report};
use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;

type Verdict = Result<(), Failed>;

fn main() {
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR")).expect("the repository is there");
    let mut trials = Vec::new();
    for path in ["tests/scripts", "examples"].into_iter().flat_map(|folder| files_under(folder, ".jnc")) {
        if path.contains("/files/") {
            continue;
        } else if path.ends_with(".cases.jnc") {
            trials.extend(cases::trials(&path));
        } else {
            trials.push(Trial::test(path.clone(), move || test_file(&path)));
        }
    }
    trials.extend(words::trials());
    trials.extend(docs::trials());
    trials.push(Trial::test("layers", layers::check));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn test_file(path: &str) -> Verdict {
    match passing_tests(path, &read(path))? {
        0 => Err("it has no tests; a file that is only data belongs in a folder named `files`".into()),
        _ => Ok(()),
    }
}

/// How many tests a script has, if it loads without warnings and they all pass.
fn passing_tests(path: &str, text: &str) -> Result<usize, Failed> {
    let suite = jounce::TestSuite::new(harness(Limits::default()).0, path, text)?;
    let mut failures: Vec<String> = suite.warnings().iter().map(Problem::to_string).collect();
    for test in suite.tests() {
        let (name, report) = (test.name(), test.run());
        let output = report.output();
        failures.extend(problems(&report).map(|problem| format!("test \"{name}\"\n{output}{problem}")));
    }
    none_of(&failures).map(|()| suite.tests().count())
}

fn harness(limits: Limits) -> Harness {
    let mut runtime = MotionRuntime::new();
    runtime.set_limits(limits);
    runtime.set_loader(|path| fs::read(path));
    Harness(runtime)
}

fn problems(report: &Report) -> impl Iterator<Item = &Problem> {
    report.warnings().iter().chain(report.errors())
}

fn none_of(failures: &[String]) -> Verdict {
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n\n").into()) }
}

fn same(expected: &str, actual: &str) -> Verdict {
    if expected == actual {
        return Ok(());
    }
    Err(TextDiff::from_lines(expected, actual).unified_diff().header("expected", "actual").into())
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// In order, at any depth, and with `/` between folders on every platform.
fn files_under(folder: &str, ending: &str) -> Vec<String> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = format!("{folder}/{}", entry.expect("the folder can be read").file_name().display());
        if Path::new(&path).is_dir() {
            found.extend(files_under(&path, ending));
        } else if path.ends_with(ending) {
            found.push(path);
        }
    }
    found.sort();
    found
}
