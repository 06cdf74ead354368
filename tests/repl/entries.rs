//! What is entered, and what becomes of its output and its errors.

use std::fs;
use std::process::Stdio;

use crate::{PUCK, Transcript, folder_with, jounce};

#[test]
fn output_is_plain_and_in_order() {
    let transcript =
        Transcript::of("\u{feff}(+ 1\r\n 2) \"a\" ; note\r\n\r\n(println 4) (print 5) nil\n\"b\n:c\"");
    assert_eq!(transcript.out, "3\n\"a\"\n4\n5\nnil\n\"b\\n:c\"\n");
    transcript.ends_well(&[]);
}

#[test]
fn a_definition_prints_nothing_and_a_test_says_where_it_runs() {
    let out = Transcript::of("(def a nil)\n(defn f [])\na\n(test \"t\" (expect a))").out;
    assert_eq!(out, "nil\n; a test does not run here: put it in a file, for `jounce test`\n");
}

#[test]
fn a_closed_pipe_ends_an_endless_run_quietly() {
    let folder = folder_with(&[("input", "(each-step (println (time)))\n:run 1e9")]);
    let mut command = jounce(folder.path());
    command.stdin(fs::File::open(folder.path().join("input")).unwrap());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn an_error_drops_only_the_rest_of_its_entry() {
    let transcript =
        Transcript::of("(def a 1)\n(def a (throw \"boom\")) (def a 3)\n(def a (nonesuch))\n)\n[a]");
    transcript.fails(&["boom", "nonesuch"]).ends(&["[1]"]);
}

#[test]
fn a_form_left_open_at_the_end_is_an_error() {
    Transcript::of("1\n(+ 1\n").fails(&["never closed"]).ends(&["1"]);
}

#[test]
fn a_line_that_is_not_text_is_refused() {
    Transcript::of(&b"\"caf\xe9\"\n2"[..]).fails(&["not UTF-8"]).ends(&["2"]);
}

#[test]
fn functions_entered_together_may_call_each_other() {
    let input = "(defn a [n] (if (= n 0) :a (b (dec n)))) (defn b [n] (if (= n 0) :b (a (dec n))))\n(a 3)";
    Transcript::of(input).ends_well(&[":b"]);
}

#[test]
fn the_scene_outlives_runaway_input() {
    let runaways = [
        ("(loop [] (recur))".to_owned(), "instructions"),
        ("(defn f [n] (inc (f n))) (f 0)".to_owned(), "calls in progress"),
        ("(range 1e12)".to_owned(), "passes the limit"),
        ("(".repeat(100_000), "nesting"),
        ("(reduce (fn [v _] [v]) [] (range 9000))".to_owned(), "nesting"),
    ];
    for (runaway, cause) in runaways {
        let input = format!("{PUCK}(force \"Puck\" [2N 0 0])\n{runaway}\n:run 1s\n(round (speed \"Puck\"))");
        Transcript::with(&[], &["repl", "--max-instructions", "3000000"], input).fails(&[cause]).ends(&["2"]);
    }
}
