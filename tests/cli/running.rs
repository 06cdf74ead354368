//! `run` and `eval`: what is run, for how long, and what is shown.

use std::time::{Duration, Instant};

use crate::{Folder, PUCK, jounce, script};

const CLOCK: &str = "(defer (println (time)))";

#[test]
fn a_file_runs_with_or_without_the_command() {
    let folder = Folder::with(&[("a.jnc", "(println 1 2)")]);
    for args in [&["run", "a.jnc"][..], &["a.jnc"], &["--for", "1s", "a.jnc"], &["--seed", "1", "a.jnc"]] {
        assert_eq!(folder.run(args).output(), "1 2\n");
    }
}

#[test]
fn a_dash_is_standard_input_in_any_encoding_that_a_file_may_have() {
    let utf16: Vec<u8> = "\u{feff}(println \"é\")\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Folder::with(&[]).feed(&["run", "-"], utf16).output(), "é\n");
    assert_eq!(Folder::with(&[]).feed(&["eval", "-"], "(+ 1 2)").output(), "3\n");
    Folder::with(&[]).feed(&["-"], b"(println \"\xe9\")".to_vec()).ends(1, &["[<stdin>:1:11]", "UTF-8"]);
}

#[test]
fn several_files_make_one_scene_and_none_starts_unless_all_load() {
    let folder =
        Folder::with(&[("a.jnc", "(def n 2) (println 1)"), ("b.jnc", "(println n)"), ("c.jnc", "(oops)")]);
    assert_eq!(folder.run(&["a.jnc", "b.jnc"]).output(), "1\n2\n");
    assert_eq!(folder.run(&["a.jnc", "c.jnc"]).ends(1, &["[c.jnc:1:2]"]).stdout, "");
    folder.run(&["a.jnc", "./a.jnc"]).ends(2, &["`./a.jnc` is given twice"]);
}

#[test]
fn a_used_file_is_relative_to_its_user() {
    let folder = Folder::with(&[("in/a.jnc", "(use \"b.jnc\") (println n)"), ("in/b.jnc", "(def n 7)")]);
    assert_eq!(folder.run(&["in/a.jnc"]).output(), "7\n");
}

#[test]
fn an_example_runs_by_name_unless_a_file_has_it() {
    assert!(jounce(&["run", "gravity"]).output().contains("Ball"));
    assert_eq!(Folder::with(&[("gravity", "(println 1)")]).run(&["gravity"]).output(), "1\n");
}

#[test]
fn an_example_finds_its_data_from_any_folder_unless_a_file_has_the_name() {
    assert!(Folder::with(&[]).run(&["engine-rig", "--for", "0.1s"]).output().contains("rpm"));
    let folder = Folder::with(&[("engine-rig.json", "[1,\n 2]")]);
    folder.run(&["engine-rig"]).ends(1, &["`actuators[0]` must be an object", "engine-rig.json:2:2"]);
    let folder = Folder::with(&[("mine.jnc", include_str!("../../examples/engine-rig.jnc"))]);
    folder
        .run(&["mine.jnc", "--for", "0.1s"])
        .ends(0, &["no `engine-rig.json` here, so the built-in one is read"]);
}

#[test]
fn what_cannot_be_read_is_wrong_usage() {
    let folder = Folder::with(&[("scene.jnc", ""), ("in/a.jnc", "")]);
    folder.run(&["run", "none.jnc"]).ends(2, &["cannot read `none.jnc`: there is no such file"]);
    folder.run(&["run", "scene"]).ends(2, &["did you mean `scene.jnc`?"]);
    folder.run(&["run", "rockit"]).ends(2, &["did you mean the built-in example `rocket`?"]);
    folder.run(&["run", "in"]).ends(2, &["cannot read `in`: it is a folder"]);
    folder.run(&["tset"]).ends(2, &["there is no command or file `tset`", "did you mean `test`?"]);
}

#[test]
fn a_run_lasts_for_the_flag_or_else_for_the_scene() {
    let text = format!("(scene :for 2s) {CLOCK}");
    assert_eq!(script(&text, &[]).output(), "2\n");
    assert_eq!(script(&text, &["--for", "250ms"]).output(), "0.25\n");
    assert_eq!(script(&text, &["--for", "0"]).output(), "0\n");
}

#[test]
fn halt_ends_a_run_early() {
    assert_eq!(script(&format!("{CLOCK} (after 1s (halt))"), &["--for", "5s"]).output(), "1\n");
}

#[test]
fn with_no_length_a_run_ends_when_nothing_is_left_to_do() {
    let text = format!("(scene :rate 10) {CLOCK} (record \"a\" 1) (always true) (seq (wait 1.95s))");
    assert_eq!(script(&text, &[]).output(), "2\n");
}

#[test]
fn with_no_length_a_run_stops_after_a_minute_and_says_how_to_go_on() {
    let run = script(&format!("{PUCK} {CLOCK}"), &["--rate", "10"]);
    assert_eq!(run.ends(0, &["stopped after 60 s", "--for 5min"]).stdout, "60\n");
}

#[test]
fn a_silent_run_shows_where_the_bodies_ended_up() {
    let text = format!("(body \"Post\" (ball 1cm) :at [0 5 0] :type :fixed) {PUCK}");
    let table = "\
after 1.5 s:
body  x (m)  y (m)  z (m)  speed (m/s)  spin (rad/s)
Puck  3.000  0.000  0.000        2.000         0.000
Post  0.000  5.000  0.000        fixed
";
    assert_eq!(script(&text, &["--for", "1.5s"]).output(), table);
    assert_eq!(script(&text, &["--for", "1.5s", "--csv", "a.csv"]).output(), "");
    assert!(
        script("(dotimes [i 45] (body (ball 1)))", &["--for", "0"]).output().ends_with("… and 5 others\n")
    );
}

#[test]
fn the_first_error_ends_a_run_unless_it_keeps_going() {
    let text = "(spawn (after 1s (throw \"boom\")))\n(spawn (after 2s (println \"late\")))";
    assert_eq!(script(text, &[]).ends(1, &["boom", "at 1 s"]).stdout, "");
    assert_eq!(script(text, &["--keep-going"]).ends(1, &["boom"]).stdout, "late\n");
    assert_eq!(script("(throw 1) (println 2)", &[]).ends(1, &[]).stdout, "");
    assert_eq!(script("(throw 1) (println 2)", &["--keep-going"]).ends(1, &[]).stdout, "2\n");
}

#[test]
fn rate_and_seed_override_the_script() {
    assert_eq!(script("(scene :rate 10) (println (dt))", &["--rate", "50hz"]).output(), "0.02\n");
    let draw = |seed: u32, flags| script(&format!("(scene :seed {seed}) (println (random))"), flags).output();
    assert_eq!(draw(1, &["--seed", "2"]), draw(2, &[]));
    assert_ne!(draw(1, &[]), draw(2, &[]));
}

#[test]
fn the_hash_is_a_last_line_that_follows_the_state() {
    let run =
        |length| script(&format!("{PUCK} (print \"no line end\")"), &["--hash", "--for", length]).output();
    let output = run("1s");
    let hash = output.strip_prefix("no line end\n").unwrap().strip_suffix('\n').unwrap();
    assert!(hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok(), "{hash}");
    assert_eq!(output, run("1s"));
    assert_ne!(output, run("2s"));
}

#[test]
fn a_run_in_real_time_is_never_ahead_of_the_wall() {
    let started = Instant::now();
    assert_eq!(script(CLOCK, &["--realtime", "--for", "1.5s"]).output(), "1.5\n");
    assert!(started.elapsed() >= Duration::from_millis(1500));
}

#[test]
fn eval_runs_forms_in_turn_and_prints_the_last_value() {
    assert_eq!(jounce(&["eval", "(print 1) (wait 2s)", "[(time) \"a\"]"]).output(), "1\n[2 \"a\"]\n");
    assert_eq!(jounce(&["eval", "-2.5"]).output(), "-2.5\n");
    assert_eq!(
        jounce(&["eval", &format!("{PUCK} (wait 1s) (round (x (position \"Puck\")))")]).output(),
        "2\n"
    );
}

#[test]
fn eval_prints_no_value_when_the_forms_fail_or_do_not_end() {
    assert_eq!(
        jounce(&["eval", "(wait 1s) (throw \"boom\")"]).ends(1, &["boom", "[<eval>:1:11]"]).stdout,
        ""
    );
    assert_eq!(
        jounce(&["eval", "(wait 2s) 1", "--for", "1s"]).ends(1, &["still running after 1 s"]).stdout,
        ""
    );
    jounce(&["eval", "(reduce (fn [a _] [a]) [] (range 600))"])
        .ends(1, &["cannot print the value", "--max-nesting"]);
}

#[test]
fn threads_change_nothing_or_are_refused() {
    let run = |threads| jounce(&["run", "destruction", "--for", "0.5s", "--hash", "--threads", threads]);
    run("0").ends(2, &["from 1 to 1024"]);
    if cfg!(feature = "parallel") {
        assert_eq!(run("2").output(), run("1").output());
    } else {
        run("2").ends(2, &["one thread", "--features parallel"]);
    }
}

#[test]
fn a_run_waits_for_a_goal_that_reads_the_clock_and_for_late_inputs() {
    let follower = "(var x 0) (follow x (if (> (time) 5s) 1 0)) (defer (println (round x)))";
    let listener = r#"(seq (until (> (input "go") 0)) (println (round (time))))"#;
    let folder = Folder::with(&[("a.jnc", follower), ("b.jnc", listener), ("in.csv", "t,go\n0,0\n90,1\n")]);
    assert_eq!(folder.run(&["a.jnc"]).stdout, "1\n");
    assert_eq!(folder.run(&["b.jnc", "--inputs", "in.csv"]).output(), "90\n");
}

#[test]
fn a_profile_names_the_physics_and_the_costly_form_and_changes_no_result() {
    let scene = "(body \"Ball\" (ball 0.1))
(defn toil [n] (loop [i 0 sum 0] (if (< i n) (recur (inc i) (+ sum (sqrt i))) sum)))
(force \"Ball\" [(* 1e-9 (toil 500000)) 0 0])";
    let folder = Folder::with(&[("a.jnc", scene)]);
    let run = |flags: &[&str]| folder.run(&[&["run", "a.jnc", "--for", "0.1s", "--hash"], flags].concat());
    let profiled = run(&["--profile"]).ends(0, &["physics", "in all, over 12 steps"]);
    assert_eq!(profiled.stdout, run(&[]).output());
    let costliest = profiled.stderr.lines().nth(1).unwrap();
    assert!(costliest.contains("a.jnc:2:1") && costliest.contains("(defn toil [n]"), "{}", profiled.stderr);
}

#[test]
fn a_profile_names_an_imagine_and_the_forms_of_eval_and_follows_an_error() {
    let folder =
        Folder::with(&[("a.jnc", "(ground) (body (ball 1) :at [0 3 0])\n(every 0.1s (imagine (wait 1s)))")]);
    folder.run(&["run", "a.jnc", "--for", "0.5s", "--profile"]).ends(0, &["a.jnc:2:13"]);
    folder.run(&["eval", "--profile", "(count (str (range 100000)))"]).ends(0, &["<eval>:1:1"]);
    let runaway = folder.run(&["eval", "--profile", "--max-instructions", "1e6", "(loop [] (recur))"]);
    runaway.ends(1, &["in all, over 0 steps"]);
}
