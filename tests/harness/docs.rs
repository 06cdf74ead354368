//! Each block fenced as `clojure` in the manual is a whole script. It is checked as a [case](crate::cases),
//! so it must say what it prints and which problems it has, and any tests in it must pass. A block fenced as
//! `clojure fragment` is not run.

use libtest_mimic::Trial;

use crate::{Verdict, cases, files_under, passing_tests, read};

pub fn trials() -> Vec<Trial> {
    // The reference is made from the words' declarations, whose examples are run already.
    let pages = files_under("docs", ".md").into_iter().filter(|path| !path.starts_with("docs/reference/"));
    ["README.md".to_owned()].into_iter().chain(pages).flat_map(|path| blocks(&path)).collect()
}

fn blocks(path: &str) -> Vec<Trial> {
    let text = read(path);
    let lines: Vec<&str> = text.lines().collect();
    let trial = |start: usize| {
        let length = lines[start..].iter().take_while(|line| line.trim() != "```").count();
        let (path, script) = (path.to_owned(), cases::excerpt(&lines[start..start + length], start));
        Trial::test(format!("{path}:{start}"), move || check(&path, &script))
    };
    (1..=lines.len()).filter(|&start| lines[start - 1].trim() == "```clojure").map(trial).collect()
}

fn check(path: &str, script: &str) -> Verdict {
    cases::check(path, script)?;
    if script.lines().any(|line| line.trim_start().starts_with("(test ")) {
        passing_tests(path, script)?;
    }
    Ok(())
}
