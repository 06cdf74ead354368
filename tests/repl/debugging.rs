//! `*1`, `:locals`, the filter of `:programs`, and breakpoints.

use std::fs;

use crate::{PUCK, Transcript, folder_with, jounce};

/// The puck gains 1 m/s in each second, and each lap takes one.
const LAPS: &str = r#"(scene :gravity [0 0 0] :rate 10hz)
(body "Puck" (ball 10cm) :mass 2kg)
(defn lap [number push]
  (var phase :pushing)
  (during 1s (force [push 0 0]))
  (when (= number 1) (breakpoint))
  (set! phase :done))
(bind "Puck" (let [laps 5] (dotimes [i laps] (lap i 2N))))"#;

fn laps(input: &str) -> Transcript {
    Transcript::with(&[("a.jnc", LAPS)], &["repl", "a.jnc"], input)
}

#[test]
fn the_last_value_is_the_value_itself() {
    Transcript::of("*1\n(+ 1 2)\n(def a 5)\n(* *1 a)\n(inc *1)").ends_well(&["nil", "3", "15", "16"]);
    Transcript::of("(fn [n] (* n n))\n(def square *1)\n(*1 (square 2))").ends_well(&["16"]);
    Transcript::of("(ball 1)\n(body *1 :mass 3kg)\n(mass *1)").ends_well(&["3"]);
    Transcript::of("(def *1 7)\n2\n*1").ends_well(&["7"]);
}

#[test]
fn the_last_value_outlasts_a_seek_and_a_reset() {
    Transcript::of(":run 2s\n(time)\n:rewind 0.5s\n(- *1 (time))\n(def a *1)\n9\n:reset\na")
        .ends_well(&["0.5"]);
    Transcript::of(":run 2s\n(fn [] 1)\n:rewind 1s\n(*1)").fails(&["`*1` is gone"]);
}

#[test]
fn programs_are_filtered_by_body_by_text_and_by_number() {
    let scene = format!("{PUCK}(force \"Puck\" [1 0 0])\n(on :lap (println 1))\n");
    let listed = |filter: &str| Transcript::of(format!("{scene}:programs {filter}"));
    let force = ["1  (force \"Puck\" [1 0 0])", "     holds, driving \"Puck\""];
    listed("puck").ends_well(&[force[0], force[1], "; `puck` matches 1 of 2 programs"]);
    listed("1").ends_well(&[force[0], force[1], "; `1` matches 1 of 2 programs"]);
    listed(":lap").ends_well(&["     waits for :lap", "; `:lap` matches 1 of 2 programs"]);
    listed("boat").ends_well(&["; `boat` matches 0 of 2 programs"]);
}

#[test]
fn locals_are_listed_for_each_call_in_progress() {
    laps(":run 0.5s\n:locals 1").ends_well(&[
        "in (lap i 2N) at a.jnc:8",
        "  laps = 5",
        "  i = 0",
        "in (during 1s (force [push 0 0])) at a.jnc:5",
        "  number = 0",
        "  push = 2",
        "  phase = :pushing",
    ]);
    laps(":locals 7\n:locals").fails(&["there is no program 7", "not at a breakpoint"]);
}

#[test]
fn only_the_locals_in_scope_are_listed() {
    let program = "(let [a 1 same a] (let [gone 2] gone) (let [a (+ a 10) [b] [3]] (wait 1s)) (let [later 4] (wait 1s)))";
    Transcript::of(format!("{program}\n:locals 1")).ends_well(&[
        "in (wait 1s)",
        "  a = 11",
        "  same = 1",
        "  b = 3",
    ]);
    let handler = "(let [gain 2] (var steps 0) (each-step (set! steps (+ steps gain))))\n:step 3\n:locals 1";
    Transcript::of(handler).ends_well(&["  gain = 2", "  steps = 6"]);
}

#[test]
fn a_breakpoint_stops_the_run_with_its_locals_as_they_were_and_its_target() {
    laps(":run 10s\n[number phase (mass)]").ends_well(&[
        "; breakpoint at a.jnc:6, reached at 2 s by program 1, with the target \"Puck\"",
        ";   number = 1",
        ";   push = 2",
        ";   phase = :pushing",
        "; paused at 2.1 s",
        "[1 :pushing 2]",
    ]);
}

#[test]
fn a_paused_local_hides_a_word_in_a_call_only_if_it_can_be_called() {
    Transcript::of("(let [x 2 y inc] (breakpoint))\n(defn px [] (x [7 8 9]))\n[(px) x (y x)]")
        .ends_well(&["[7 2 3]"]);
}

#[test]
fn stepping_and_rewinding_follow_the_program_until_the_scene_runs_on() {
    laps(":run 10s\n:step\n[number i]").ends_well(&["[2 2]"]);
    laps(":run 10s\n:rewind 1.5s\n[number laps]").ends_well(&["[0 5]"]);
    laps(":run 10s\n:rewind 1.5s\nnumber\n:run 10s\nnumber").ends_well(&["; paused at 2.1 s", "1"]);
    laps(":run 10s\n:run 0.1s\nnumber").fails(&["`number` is not defined"]);
    laps(":run 10s\n(set! phase :done)").fails(&["a copy for the prompt to read"]);
}

#[test]
fn a_handler_shows_the_locals_that_it_does_not_use() {
    let input = "(dotimes [i 3] (spawn (let [twice (* 2 i)] (each-step (when (> (time) 1s) (breakpoint))))))\n\
                 :run 5s\n:locals";
    let transcript = Transcript::of(input);
    transcript.ends_well(&["i = 0", "twice = 0"]);
    assert!(transcript.out.contains("the first of 3 times"), "{transcript:?}");
}

#[test]
fn a_run_has_the_same_bits_whether_or_not_it_paused() {
    let ask = "(println (position \"Puck\") (velocity \"Puck\"))";
    let paused = laps(&format!(":run 10s\npush\n:step 3\n:rewind 1s\n:run 10s\n:seek 4s\n{ask}"));
    let straight = Transcript::with(
        &[("a.jnc", &format!("{LAPS}\n(after 4s {ask})"))],
        &["run", "a.jnc", "--for", "5s"],
        "",
    );
    paused.ends_well(&[straight.out.lines().next().unwrap()]);
}

#[test]
fn entries_that_use_locals_and_the_last_value_are_replayed() {
    let folder = folder_with(&[("a.jnc", LAPS)]);
    let input = ":run 10s\n(def kept push)\n(* 3 number)\n(impulse [0 *1 0])\n:step\n(println \"saw\" kept i (y (velocity)))\n\
                 :step\n:save take.json\n:reset\nkept";
    let session = assert_cmd::Command::from_std(jounce(folder.path()))
        .args(["repl", "a.jnc"])
        .write_stdin(input)
        .unwrap();
    assert!(session.stdout.ends_with(b"\n2\n"), "{session:?}");
    fs::remove_file(folder.path().join("a.jnc")).unwrap();
    let replay = jounce(folder.path()).args(["run", "take.json"]).output().unwrap();
    assert!(replay.status.success() && replay.stdout.starts_with(b"saw 2 2 1.5\n"), "{replay:?}");
}
