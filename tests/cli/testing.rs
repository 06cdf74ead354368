//! `test`.

use crate::{Folder, jounce};

const MIXED: &str = r#"
(param n 1)
(test "sums" (println "unseen") (expect (= (+ n 1) 2)))
(test "waits" (println "seen") (wait 2s) (expect (= n 2)))"#;

#[test]
fn each_test_gets_a_line_and_a_failure_shows_its_output() {
    let run = Folder::with(&[("a.jnc", MIXED)]).run(&["test", "a.jnc"]).ends(1, &["[a.jnc:4:", "at 2 s"]);
    assert_eq!(run.stdout, "ok   a.jnc: sums\nFAIL a.jnc: waits\n     seen\n1 passed, 1 failed\n");
}

#[test]
fn folders_are_searched_in_order() {
    let test = "(test \"t\" (expect true))";
    let files =
        [("b.jnc", test), ("a/z.jnc", test), (".hidden/a.jnc", test), ("notes.txt", test), ("lib.jnc", "")];
    assert_eq!(
        Folder::with(&files).run(&["test"]).output(),
        "ok   a/z.jnc: t\nok   b.jnc: t\n2 passed, 0 failed\n"
    );
}

#[test]
fn flags_choose_the_tests_and_set_them_up() {
    let folder = Folder::with(&[("a.jnc", MIXED), ("b.jnc", "")]);
    let flags = ["test", "--filter", "wait", "--set", "n=2"];
    assert_eq!(folder.run(&flags).output(), "ok   a.jnc: waits\n1 passed, 0 failed\n");
    folder.run(&[&flags[..], &["--for", "1s"]].concat()).ends(1, &["still running after 1 s"]);
}

#[test]
fn a_file_that_does_not_load_fails_and_the_others_still_run() {
    let folder = Folder::with(&[("a.jnc", "(oops"), ("b.jnc", "(test \"t\" (expect true))")]);
    let output = "FAIL a.jnc does not load\nok   b.jnc: t\n1 passed, 1 failed\n";
    assert_eq!(folder.run(&["test", "."]).ends(1, &["never closed"]).stdout, output);
}

#[test]
fn a_test_that_checks_nothing_fails_whatever_its_file_checks_as_it_loads() {
    let folder = Folder::with(&[("a.jnc", "(expect true) (test \"idle\" (wait 1s))")]);
    folder.run(&["test", "a.jnc"]).ends(1, &["this test checked nothing"]);
}

#[test]
fn finding_no_test_is_a_failure() {
    assert_eq!(jounce(&["test"]).ends(1, &["no tests were found"]).stdout, "0 passed, 0 failed\n");
    let folder = Folder::with(&[("a.jnc", MIXED)]);
    folder.run(&["test", "--filter", "zz"]).ends(1, &["no test has `zz` in its name", "to run 2 tests"]);
    folder.run(&["test", "b.jnc"]).ends(2, &["cannot read `b.jnc`"]);
}

#[test]
fn an_example_is_tested_by_name() {
    assert!(jounce(&["test", "gravity"]).output().ends_with("2 passed, 0 failed\n"));
}

#[test]
fn what_a_failed_test_printed_cannot_control_the_terminal() {
    let folder = crate::Folder::with(&[("a.jnc", r#"(test "t" (println "a\u001b[2J") (throw 1))"#)]);
    assert!(folder.run(&["test"]).ends(1, &[]).stdout.contains("a␛[2J"));
}
