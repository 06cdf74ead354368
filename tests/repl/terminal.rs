//! Editing and Ctrl-C, in a pseudo-terminal.

use std::process::Command;
use std::time::Duration;

use rexpect::session::{PtySession, spawn_command};
use tempfile::TempDir;

use crate::{PATIENCE, PUCK, folder_with, jounce};

// The editor turns bracketed paste on once it has the keyboard, and off once it has given it back.
const EDITING: &str = "\x1b[?2004h";
const ENTERED: &str = "\x1b[?2004l";
const CTRL_C: &str = "\x03";
const UP: &str = "\x1b[A";

struct Terminal(PtySession);

impl Terminal {
    fn open(folder: &TempDir) -> Self {
        Self::start(jounce(folder.path()), "1")
    }

    fn start(mut command: Command, no_color: &str) -> Self {
        // No limit is to end a loop before Ctrl-C does.
        command.args(["repl", "--max-instructions", "1000000000000000"]);
        command.env("TERM", "xterm").env("NO_COLOR", no_color);
        let mut terminal = Self(spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap());
        terminal.sees(":help").sees(EDITING);
        terminal
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.0.send(keys).and_then(|_| self.0.flush()).unwrap();
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        self.0.exp_string(text).unwrap();
        self
    }

    /// What is shown before the next prompt.
    #[track_caller]
    fn answer(&mut self) -> String {
        self.0.exp_string(EDITING).unwrap().replace('\r', "").trim().to_owned()
    }

    #[track_caller]
    fn enters(&mut self, keys: &str) -> String {
        self.types(keys).types("\r").sees(ENTERED).answer()
    }

    fn pastes(&mut self, text: &str) -> String {
        self.enters(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// A body that gains 2 m/s in each second.
    fn with_pushed_puck(mut self) -> Self {
        self.pastes(&format!("{PUCK}(force \"Puck\" [2N 0 0])"));
        self
    }

    #[track_caller]
    fn checks_the_puck(&mut self) {
        self.enters(":run 1s");
        assert_eq!(self.enters("(round (/ (speed \"Puck\") (time)))"), "2");
    }
}

#[test]
fn an_entry_goes_on_over_lines_until_its_brackets_close() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.types("(+ 20\r").sees("(+ 20\r\n          ");
    assert_eq!(terminal.enters("(count \"a\rb\")\r)"), "23");
    assert_eq!(terminal.enters(UP), "23");
}

#[test]
fn lines_typed_ahead_are_all_read() {
    let folder = folder_with(&[]);
    Terminal::open(&folder).types("(+ 1000 234)\r(+ 4000 321)\r").sees("1234").sees("4321");
}

#[test]
fn a_paste_may_mix_forms_and_commands() {
    let folder = folder_with(&[]);
    assert_eq!(Terminal::open(&folder).pastes("(+ 1\n 2)\n:run 2s\n(time)"), "3\n; paused at 2 s\n2");
}

#[test]
fn tab_completes_words_options_bodies_commands_and_files() {
    let folder = folder_with(&[("answer.jnc", "(def the-answer 42)")]);
    let mut terminal = Terminal::open(&folder);
    assert!(terminal.enters(":loa\t an\t").starts_with("; loaded answer.jnc"));
    assert_eq!(terminal.enters("(sqr\t (+ 7 the-a\t))"), "7");
    terminal.enters("(body \"Anvil\" (ball 1) :mas\t 9kg)");
    assert_eq!(terminal.enters("(mass \"An\t)"), "9");
    assert_eq!(terminal.enters("(let [clearance 4] clearan\t)"), "4");
    assert_eq!(terminal.enters(":tar\t \"A\t"), "; the target is \"Anvil\"");
    assert_eq!(terminal.enters(":tar\t A\t"), "; the target is \"Anvil\"");
    terminal.sees("jounce Anvil> ").types(":p\t").sees(":pause").sees(":play").sees(":programs");
}

#[test]
fn the_signature_is_hinted_and_never_entered() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(defn area [width depth] (* width depth))");
    terminal.types("(area 2 ").sees("; (area width depth)");
    assert_eq!(terminal.enters("\x1b[C3)"), "6");
}

#[test]
fn text_is_coloured_and_brackets_are_matched() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::start(jounce(folder.path()), "");
    terminal.types("[\"(\" 1]").sees("\x1b[1;4m[\x1b[0m\x1b[32m\"(\"\x1b[0m \x1b[33m1\x1b[0m]");
    terminal.types(")").sees("\x1b[31m)");
}

#[test]
fn history_outlasts_the_session() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(* 6\r7)");
    terminal.types("\x04").0.exp_eof().unwrap();
    assert_eq!(Terminal::open(&folder).enters(UP), "42");
}

#[test]
fn ctrl_c_drops_what_is_being_typed() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.types("(+ 1\r").types(CTRL_C).sees(EDITING);
    assert_eq!(terminal.enters("(count (range 100000))"), "100000");
}

#[test]
fn ctrl_c_ends_an_endless_form_and_nothing_else() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder).with_pushed_puck();
    // Ctrl-C may come before the form starts, which then has no error to show.
    let stop =
        |terminal: &mut Terminal| terminal.types("(loop [] (recur))\r").sees(ENTERED).types(CTRL_C).answer();
    assert!((0..100).any(|_| stop(&mut terminal).contains("interrupted")));
    terminal.checks_the_puck();
}

#[test]
fn ctrl_c_pauses_a_long_run_with_every_program_intact() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder).with_pushed_puck();
    terminal.enters("(each-step (count (map inc (range 20000))))");
    terminal.enters("(after 50ms (println \"under way\"))");
    let answer = terminal.types(":run 1e9\r").sees(ENTERED).sees("under way").types(CTRL_C).answer();
    assert!(answer.contains("; paused at"), "{answer}");
    assert_eq!(terminal.enters(":stop 2"), "; stopped program 2");
    terminal.checks_the_puck();
}

#[test]
fn ctrl_c_frees_a_clock_that_is_stuck_in_a_loop() {
    for start in [":run 1s\r", ":play\r"] {
        let folder = folder_with(&[]);
        let mut terminal = Terminal::open(&folder).with_pushed_puck();
        terminal.enters("(seq (wait 100ms) (println \"stuck\") (wait) (loop [] (recur)))");
        terminal.types(start).sees(ENTERED);
        if start == ":play\r" {
            terminal.sees(EDITING);
        } else {
            terminal.sees("stuck");
        }
        terminal.types(CTRL_C).sees(EDITING);
        assert_eq!(terminal.enters(":stop 2"), "; stopped program 2");
        terminal.checks_the_puck();
    }
}

#[test]
fn output_appears_above_what_is_typed_during_play() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(every 50ms (println (str \"ti\" \"ck\")))");
    terminal.enters("(on :ping (println (str \"po\" \"ng\")))");
    assert!(terminal.enters(":play").starts_with("; playing from 0 s"));
    terminal.types("(emit :pi").sees("(emit :pi").sees("tick\r\n").sees("jounce> (emit :pi");
    terminal.types("ng)\r").sees(ENTERED).sees(EDITING).sees("pong");
    assert!(terminal.enters(":pause").contains("; paused at"));
    terminal.enters("(def paused-at (time))");
    // A last tick may still be on its way to the screen.
    assert!(terminal.enters("[(>= paused-at 50ms) (= paused-at (time))]").contains("[true true]"));
}

#[test]
fn play_does_not_outrun_real_time() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(after 500ms :rung)");
    let began = std::time::Instant::now();
    terminal.types(":play\r").sees("gave :rung");
    assert!(began.elapsed() >= Duration::from_millis(500));
}

#[test]
fn the_scene_outlives_runaway_input() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder).with_pushed_puck();
    assert!(terminal.enters("(defn f [n] (inc (f n))) (f 0)").contains("calls in progress"));
    assert!(terminal.enters("(range 1e12)").contains("passes the limit"));
    assert!(terminal.pastes(&"(".repeat(100_000)).contains("nesting"));
    terminal.checks_the_puck();
}

#[test]
fn sigterm_ends_a_session_after_its_cleanup() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(defer (println (* 111 7)))");
    terminal.0.process_mut().signal(rexpect::process::Signal::SIGTERM).unwrap();
    terminal.sees("777").0.exp_eof().unwrap();
}

#[test]
fn a_breakpoint_pauses_a_playing_scene_and_its_locals_are_completed() {
    let folder = folder_with(&[]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("(let [zigzags 41] (wait 0.3s) (breakpoint) (wait 1000s))");
    terminal.enters(":play");
    terminal.sees("zigzags = 41").sees("paused at");
    terminal.enters("(time)");
    assert_eq!(terminal.enters("(inc zigz\t)"), "42");
}
