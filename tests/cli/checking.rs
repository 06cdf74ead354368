//! `check`.

use serde_json::{Value, json};

use crate::Folder;

const SIDE_BY_SIDE: &str = "(seq (wait 1s))\n(seq (wait 2s))";

#[test]
fn a_sound_file_is_not_run_and_gets_no_word() {
    assert_eq!(Folder::with(&[("a.jnc", "(println 1) (throw 2)")]).run(&["check", "a.jnc"]).output(), "");
}

#[test]
fn every_problem_of_every_file_is_shown_once() {
    let files = [("a.jnc", "(oops)\n(seq (wait 1m))"), ("b.jnc", SIDE_BY_SIDE), ("c.jnc", "(use \"a.jnc\")")];
    let phrases = ["[a.jnc:1:2]", "[a.jnc:2:12]", "[b.jnc:2:1]", "2 errors and 1 warning in 3 files"];
    Folder::with(&files).run(&["check", "."]).ends(1, &phrases);
}

#[test]
fn a_warning_alone_does_not_fail() {
    Folder::with(&[]).feed(&["check", "-"], SIDE_BY_SIDE).ends(0, &["side by side", "1 warning in 1 file"]);
}

#[test]
fn json_gives_each_problem_with_its_place() {
    let folder = Folder::with(&[("a.jnc", "\n(seq (wait 90°))"), ("b.jnc", "")]);
    let run = folder.run(&["check", "--format", "json", "a.jnc"]).ends(1, &[]);
    let problems: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    let fields = ["file", "line", "column", "end_line", "end_column", "severity", "message"];
    let found: Vec<Value> =
        problems.iter().map(|problem| fields.iter().map(|key| problem[key].clone()).collect()).collect();
    assert_eq!(found, [json!(["a.jnc", 2, 12, 2, 15, "error", "`wait` takes a time, but this is an angle"])]);
    assert!(problems[0]["hint"].is_string() && run.stderr.is_empty());
    assert_eq!(folder.run(&["check", "--format", "json", "b.jnc"]).output(), "[]\n");
}

#[test]
fn there_must_be_something_to_check() {
    Folder::with(&[]).run(&["check", "."]).ends(2, &["there are no scripts to check"]);
    Folder::with(&[]).run(&["check", "a.jnc"]).ends(2, &["cannot read `a.jnc`"]);
}
