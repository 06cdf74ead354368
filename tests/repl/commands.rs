//! The commands that show the scene, load it and end it.

use crate::{PAUSED, PUCK, Transcript};

#[test]
fn plot_advances_the_clock_and_draws_only_its_form() {
    let transcript = Transcript::of("(record \"other\" 1)\n:plot (* 10 (time)) 0.5s\n(time)\n");
    transcript.ends_well(&["0.5"]);
    let out = &transcript.out;
    assert!(out.contains("━ (* 10 (time))\n5 ┤") && !out.contains("━ other"), "{out}");
}

#[test]
fn going_back_into_a_plot_leaves_no_program_of_it() {
    let plotted = "(body \"Puck\" (ball 1))\n:plot (height \"Puck\") 0.2s\n:rewind 0.1s\n:programs\n";
    let transcript = Transcript::of(format!("{plotted}(def a 1)\n(remove \"Puck\")\n:run 0.2s\n:programs"));
    transcript.ends_well(&["; no program is running"]);
    assert_eq!(transcript.out.matches("no program is running").count(), 2, "{}", transcript.out);
}

#[test]
fn actuators_lists_what_each_is_doing() {
    let jet = r#"(actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :on false)"#;
    let out = Transcript::of(format!(":actuators\n(body \"Puck\" (ball 1))\n{jet}\n:actuators")).out;
    assert!(out.starts_with("; there are no actuators\n"), "{out}");
    let row: Vec<&str> = out.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(row, ["Jet", "force", "Puck", "1.000", "0.000", "0.000", "0.000", "off"], "{out}");
}

#[test]
fn why_lists_the_loads_with_their_places() {
    let scene = "(body \"Drone\" (ball 1) :mass 2kg)\n(force \"Drone\" [3 19.62 0])";
    let typed = ":load hover.jnc\n:why Drone\n:step\n:why Drone";
    let out = Transcript::with(&[("hover.jnc", scene)], &[], typed).out;
    let table = r#"
source   force x (N)        y      z  torque x (Nm)      y      z  from
gravity        0.000  -19.620  0.000          0.000  0.000  0.000
action         3.000   19.620  0.000          0.000  0.000  0.000  (force "Drone" [3 19.62 0]) at hover.jnc:2
total          3.000    0.000  0.000          0.000  0.000  0.000
"#;
    assert!(out.contains("; no step has been taken yet") && out.ends_with(table), "{out}");
}

#[test]
fn bodies_lists_where_they_are() {
    let out = Transcript::of(":bodies\n(def b (body \"Puck\" (ball 1) :at [7 8 9]))\n:bodies").out;
    assert!(out.starts_with("; there are no bodies\n"), "{out}");
    let row = out.lines().last().unwrap().split_whitespace();
    let numbers: Vec<f64> = row.filter_map(|cell| cell.parse().ok()).collect();
    assert_eq!(numbers[..3], [7.0, 8.0, 9.0], "{out}");
}

#[test]
fn the_target_lasts_until_it_is_cleared_or_removed() {
    let input =
        format!("{PUCK}:target \"Puck\"\n(mass)\n:target\n(mass)\n:target Puck\n(remove \"Puck\")\n1");
    let transcript = Transcript::of(input);
    assert!(transcript.out.contains("; the target is \"Puck\"\n1\n; there is no target\n"), "{transcript:?}");
    transcript.fails(&["target"]).ends(&["; \"Puck\" has gone, so there is no target", "1"]);
}

#[test]
fn the_target_can_be_made_again() {
    let input =
        format!("{PUCK}:target Puck\n(def puck (body \"Puck\" (ball 1) :mass 3kg))\n[(mass) (mass puck)]");
    Transcript::of(input).ends_well(&["[3 3]"]);
}

#[test]
fn doc_explains_words_definitions_and_commands() {
    let out =
        Transcript::of("(defn twice \"Doubles it.\" [x] (* 2 x))\n:doc twice\n:doc during\n:doc :run").out;
    for text in ["(twice x)", "Doubles it.", "(during t forms…)", ":run T"] {
        assert!(out.contains(text), "no `{text}` in {out}");
    }
}

#[test]
fn loading_a_file_again_leaves_what_is_unchanged_running() {
    let file = format!("{PUCK}(force \"Puck\" [2N 0 0])");
    let input = ":load my file.jnc\n:run 1s\n:load \"my file.jnc\"\n:run 1s\n(round (speed \"Puck\"))";
    let reloaded = "; reloaded my file.jnc (nothing changed): the scene has 1 body and 1 program";
    Transcript::with(&[("my file.jnc", &file)], &[], input).ends_well(&[
        reloaded,
        PAUSED,
        "; paused at 2 s",
        "4",
    ]);
}

#[test]
fn a_file_that_fails_changes_nothing() {
    let file = format!("{PUCK}(throw \"boom\")");
    let transcript = Transcript::with(&[("a.jnc", &file)], &["repl", "a.jnc"], ":bodies");
    transcript.fails(&["boom"]).ends(&["; there are no bodies"]);
}

#[test]
fn reset_keeps_definitions_files_and_bodies_but_no_typed_program() {
    let file = format!("{PUCK}(force \"Puck\" [2N 0 0])");
    let input = "(defn twice [x] (* 2 x))\n(var n 1)\n(set! n 9)\n(body \"Gone\" (ball 1) :at [0 9 0])
        (remove \"Gone\")\n(bind (body \"Kept\" (ball 1) :at [0 5 0]) (force [0 900N 0]))
        (force \"Puck\" [50N 0 0])\n:run 3s\n:reset\n:run 1s
        [(time) (twice n) (round (speed \"Puck\")) (height \"Kept\")]";
    let reset = "; back at 0 s: the scene has 2 bodies and 1 program";
    let transcript = Transcript::with(&[("a.jnc", &file)], &["repl", "a.jnc"], input);
    transcript.ends_well(&[reset, PAUSED, "; paused at 1 s", "[1 2 2 5]"]);
}

#[test]
fn reset_keeps_the_scenes_settings_and_the_flags() {
    let input = "(scene :rate 50)\n(param k 1)\n:run 1s\n:reset\n[(dt) k]";
    Transcript::with(&[], &["repl", "--set", "k=4"], input).ends_well(&["[0.02 4]"]);
}

#[test]
fn quit_runs_what_was_deferred_and_reads_no_more() {
    Transcript::of("(defer (println \"bye\"))\n:play\n:quit\n(nonesuch)").ends_well(&["bye"]);
}

#[test]
fn each_misused_command_says_what_to_do() {
    let cases = [
        (":paly", "there is no command `:paly`", "did you mean `:play`?"),
        (":q", "there is no command `:q`", "did you mean `:quit`?"),
        (":xyzzy", "there is no command `:xyzzy`", "`:help` lists the commands"),
        (":run", "`:run` needs an argument", "write `:run T` to advance"),
        (":run 2m", "`:run` takes a time of zero or more, but this is `2m`", "write `:run 2s`"),
        (":run -1s", "`:run` takes a time of zero or more, but this is `-1s`", "write `:run 2s`"),
        (":step 1.5", "`:step` takes a number of steps, but this is `1.5`", "write `:step 10`"),
        (":play 2s", "`:play` takes no argument", "write `:play` to let"),
        (":stop 7", "there is no program 7", "`:programs` lists their numbers"),
        (":target Pcuk", "there is no body named \"Pcuk\"", "did you mean \"Puck\"?"),
        (":doc durign", "`durign`", "`during`"),
        (":load absent.jnc", "cannot read `absent.jnc`", "there is no such file"),
        (":load -", "the REPL cannot load standard input", "name a file"),
    ];
    let input = cases.map(|(command, ..)| command).join("\n");
    let transcript = Transcript::of(format!("{PUCK}{input}\n(time)"));
    transcript.fails(&cases.map(|(_, message, hint)| [message, hint]).concat()).ends(&["0"]);
}
