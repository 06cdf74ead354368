//! Every public word has a doc, and an example that runs without an error or a warning. A last line
//! `;=> value` pins what the example gives. The files that examples name are in `tests/scripts/files`.

use jounce::{Limits, Problem};
use libtest_mimic::Trial;

use crate::{Verdict, harness, none_of, problems, same};

/// Scene seconds in which an example must give its value, or after which one that holds is cut.
const PATIENCE: f64 = 20.0;

pub fn trials() -> Vec<Trial> {
    let trial = |[name, doc, example]: [String; 3]| {
        Trial::test(format!("words: {name}"), move || check(&doc, &example))
    };
    harness(Limits::default()).words().into_iter().map(trial).collect()
}

fn check(doc: &str, example: &str) -> Verdict {
    if doc.trim().is_empty() || example.trim().is_empty() {
        return Err("a word needs a doc and an example".into());
    }
    let (report, value) =
        harness(Limits::default()).eval("tests/scripts/files/example", example, PATIENCE)?;
    none_of(&problems(&report).map(Problem::to_string).collect::<Vec<_>>())?;
    match example.lines().last().and_then(|line| line.strip_prefix(";=> ")) {
        Some(expected) => same(&format!("{expected}\n"), &(value.ok_or("it gave no value")? + "\n")),
        None => Ok(()),
    }
}
