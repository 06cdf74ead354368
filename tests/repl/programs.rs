//! The clock, and the programs that it runs.

use crate::{PAUSED, PUCK, Transcript};

#[test]
fn programs_keep_their_numbers_across_a_seek_and_an_edit_drops_the_future() {
    let run = ":run 1s\n(during 1s (force \"Puck\" [1 0 0]))\n:run 2s\n(def late 1)\n:rewind 2.5s\n";
    let again = Transcript::of(format!("{PUCK}{run}(speed \"Puck\")\n:run 2s\n"));
    again.ends_well(&[
        "; paused at 0.5 s; the run to 3 s repeats, unless you change something",
        "0",
        "; program 1 has ended",
        "; paused at 2.5 s",
    ]);
    let edited = Transcript::of(format!("{PUCK}{run}(after 1s 7)\n:seek 4s\n(speed \"Puck\")\n"));
    edited.ends_well(&["; program 2 has ended, and gave 7", "; paused at 4 s", "0"]);
    assert!(edited.out.contains("; what was run after 0.5 s is dropped"));
    Transcript::of(format!("{PUCK}{run}(def early 1)\n:reset\nlate\n")).fails(&["`late`"]);
    Transcript::of(":seek -1s\n").fails(&["`:seek` takes a time of zero or more"]);
}

#[test]
fn run_step_and_wait_advance_by_whole_steps() {
    let input =
        "(time)\n:step\n:step 4\n:run 250ms\n:run 1 ms ; one step\n(wait)\n(wait (* 2 340ms)) (time)\n:pause";
    let times = ["0.01", "0.05", "0.3", "0.31", "0.32", "1"].map(|time| format!("; paused at {time} s\n"));
    let transcript = Transcript::with(&[], &["repl", "--rate", "100"], input);
    assert_eq!(transcript.out, format!("0\n{}1\n; paused at 1 s\n", times.concat()));
}

#[test]
fn programs_say_what_they_wait_for_and_where() {
    let file = "(defn nap [] (wait 3s))\n(par (nap)\n  (until (> (time) 9))\n  (wait-for :go)\n  (every 2s nil)\n  (record \"x\" (time)))";
    Transcript::with(&[("a.jnc", file)], &["repl", "a.jnc"], ":run 1s\n:programs").ends_well(&[
        "1  (par (nap) (until (> (time) 9)) (wait-for :go) (every 2s nil) (… at a.jnc:2",
        "     waits 2 s more in (wait 3s) at a.jnc:1",
        "     waits for its test in (until (> (time) 9)) at a.jnc:3",
        "     waits for :go in (wait-for :go) at a.jnc:4",
        "     repeats every 2 s in (every 2s nil) at a.jnc:5",
        "     records \"x\" as (time) at a.jnc:6",
    ]);
}

#[test]
fn a_program_that_fails_ends_alone() {
    let transcript = Transcript::of("(after 1s (throw \"boom\"))\n(after 2s :done)\n:run 3s");
    let notes = ["; program 1 has failed", "; program 2 has ended, and gave :done", "; paused at 3 s"];
    transcript.fails(&["boom"]).ends(&notes);
}

#[test]
fn stop_cuts_programs_and_their_actions() {
    let programs = "(seq (defer (println \"cut\")) (force \"Puck\" [5N 0 0]))\n(force \"Puck\" [2N 0 0])";
    let input = format!(
        "{PUCK}{programs}\n:stop 1\n:run 1s\n:stop all\n:run 1s\n(round (speed \"Puck\"))\n:programs"
    );
    let stops = ["cut", "; stopped program 1", "; paused at 1 s", "; stopped 1 program", "; paused at 2 s"];
    Transcript::of(input).ends_well(&[&stops[..], &["2", "; no program is running"]].concat());
}

#[test]
fn a_programs_name_entered_again_replaces_it() {
    let push = |newtons| format!("(program \"push\" (force \"Puck\" [{newtons} 0 0]))\n");
    let transcript = Transcript::of(format!("{PUCK}{}{}:run 1s\n(round (speed \"Puck\"))", push(5), push(2)));
    let started = "; program 2 \"push\" has started, and drives \"Puck\"";
    transcript.ends_well(&["; program 1 has ended", started, PAUSED, "; paused at 1 s", "2"]);
}

#[test]
fn a_chain_entered_again_with_fewer_links_leaves_none_over() {
    let chain = |links| format!("(count (chain \"K\" :from [0 3 0] :to [0 2 0] :links {links}))\n");
    let names = "(sort (map name-of (bodies)))";
    Transcript::of(format!("{}{}{names}", chain(4), chain(2))).ends_well(&[r#"["K-1" "K-2"]"#]);
}

#[test]
fn many_programs_get_one_note() {
    let transcript = Transcript::of("(dotimes [i 50] (spawn (wait 1s)))");
    transcript.ends_well(&["nil", "; programs 1 to 50 have started", PAUSED]);
}

#[test]
fn halt_stops_the_clock_but_not_the_session() {
    let transcript = Transcript::of("(after 1s (halt))\n:run 5s\n:run 1s");
    transcript.ends_well(&["; `halt` has stopped every program", "; paused at 1 s", "; paused at 2 s"]);
}

#[test]
fn no_listing_passes_on_a_control_character() {
    let script = "(def n \"a\x1b[2J\") (body n (ball 1)) (defn f \"b\x1b[2J\" [] 1)
                  (program \"p\x1b[2J\" (force \"a\x1b[2J\" [1 0 0])) (record \"r\x1b[2J\" 1) (wait-for (keyword n))";
    let typed = [
        ":programs",
        ":bodies",
        ":doc f",
        ":target a\x1b[2J",
        "(force [1 0 0])",
        "(keyword n)",
        ":step\n:why",
    ];
    for entry in typed {
        let transcript =
            Transcript::with(&[("a.jnc", script)], &["repl", "a.jnc"], format!(":target a\x1b[2J\n{entry}"));
        let answer = transcript.out.split_once("the target is \"a␛[2J\"").unwrap().1;
        assert!(answer.contains("␛[2J") && !transcript.out.contains('\x1b'), "{entry}: {transcript:?}");
    }
}
