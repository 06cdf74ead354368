//! The REPL, with piped input and in a pseudo-terminal.
#![cfg(feature = "cli")]

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::{TempDir, tempdir};

/// Only a hang should reach this, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(120);

const PAUSED: &str = "; the clock is paused: `:run 1s` advances it, and `:play` lets it run";
const PUCK: &str = "(scene :gravity [0 0 0]) (body \"Puck\" (ball 10cm) :mass 1kg)\n";

fn jounce(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jounce"));
    command.current_dir(folder).env("JOUNCE_HISTORY", folder.join("history"));
    command
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[derive(Debug)]
struct Transcript {
    out: String,
    err: String,
    code: Option<i32>,
}

impl Transcript {
    fn of(input: impl Into<Vec<u8>>) -> Self {
        Self::with(&[], &[], input)
    }

    fn with(files: &[(&str, &str)], args: &[&str], input: impl Into<Vec<u8>>) -> Self {
        let folder = folder_with(files);
        let mut command = assert_cmd::Command::from_std(jounce(folder.path()));
        let output = command.args(args).write_stdin(input).timeout(PATIENCE).output().unwrap();
        assert!(!folder.path().join("history").exists(), "piped input is kept out of the history");
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { out, err, code: output.status.code() }
    }

    /// Nothing failed, and the output ends with these lines.
    #[track_caller]
    fn ends_well(&self, lines: &[&str]) {
        assert_eq!((self.code, &*self.err), (Some(0), ""), "{}", self.out);
        self.ends(lines);
    }

    #[track_caller]
    fn ends(&self, lines: &[&str]) {
        let all: Vec<&str> = self.out.lines().collect();
        assert_eq!(&all[all.len().saturating_sub(lines.len())..], lines, "{}{}", self.out, self.err);
    }

    #[track_caller]
    fn fails(&self, texts: &[&str]) -> &Self {
        assert_eq!(self.code, Some(1), "{self:?}");
        texts.iter().for_each(|text| assert!(self.err.contains(text), "no `{text}` in {}", self.err));
        self
    }
}

mod piped {
    use super::*;

    const MANUAL: &str = include_str!("../docs/repl.md");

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
    fn the_manuals_sessions_go_as_shown() {
        let sessions = MANUAL.split("```repl").skip(1).map(|rest| rest.split("```").next().unwrap());
        let sessions: Vec<&str> = sessions.collect();
        assert!(sessions.len() >= 4);
        for session in sessions {
            let (mut input, mut shown, mut is_open) = (String::new(), String::new(), false);
            for line in session.trim().lines() {
                let typed = line.strip_prefix("jounce").and_then(|rest| rest.split_once("> "));
                match typed.map(|(_, typed)| typed).or(is_open.then_some(line)) {
                    Some(typed) => input += &format!("{typed}\n"),
                    None => shown += &format!("{line}\n"),
                }
                is_open = input.matches('(').count() > input.matches(')').count();
            }
            let transcript = Transcript::of(input);
            assert_eq!((transcript.out, &*transcript.err), (shown, ""));
        }
    }

    #[test]
    fn the_manual_lists_each_command_as_help_does() {
        let help = Transcript::of(":help").out;
        let commands = help.lines().filter(|line| line.starts_with(':'));
        let rows: Vec<String> = commands
            .map(|line| line.split_once("  ").unwrap())
            .map(|(usage, summary)| format!("| `{}` | {} |", usage.replace('|', "\\|"), summary.trim()))
            .collect();
        assert!(rows.len() >= 13 && MANUAL.contains(&rows.join("\n")), "{help}");
    }

    #[test]
    fn output_is_plain_and_in_order() {
        let transcript =
            Transcript::of("\u{feff}(+ 1\r\n 2) \"a\" ; note\r\n\r\n(println 4) (print 5) nil\n\"b\n:c\"");
        assert_eq!(transcript.out, "3\n\"a\"\n4\n5\nnil\n\"b\\n:c\"\n");
        transcript.ends_well(&[]);
    }

    #[test]
    fn plot_advances_the_clock_and_draws_only_its_form() {
        let transcript = Transcript::of("(record \"other\" 1)\n:plot (* 10 (time)) 0.5s\n(time)\n");
        transcript.ends_well(&["0.5"]);
        let out = &transcript.out;
        assert!(out.contains("━ (* 10 (time))\n5 ┤") && !out.contains("━ other"), "{out}");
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
        let input =
            "(defn a [n] (if (= n 0) :a (b (dec n)))) (defn b [n] (if (= n 0) :b (a (dec n))))\n(a 3)";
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
            let input =
                format!("{PUCK}(force \"Puck\" [2N 0 0])\n{runaway}\n:run 1s\n(round (speed \"Puck\"))");
            Transcript::with(&[], &["repl", "--max-instructions", "3000000"], input)
                .fails(&[cause])
                .ends(&["2"]);
        }
    }

    #[test]
    fn run_step_and_wait_advance_by_whole_steps() {
        let input = "(time)\n:step\n:step 4\n:run 250ms\n:run 1 ms ; one step\n(wait)\n(wait (* 2 340ms)) (time)\n:pause";
        let times =
            ["0.01", "0.05", "0.3", "0.31", "0.32", "1"].map(|time| format!("; paused at {time} s\n"));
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
        let stops =
            ["cut", "; stopped program 1", "; paused at 1 s", "; stopped 1 program", "; paused at 2 s"];
        Transcript::of(input).ends_well(&[&stops[..], &["2", "; no program is running"]].concat());
    }

    #[test]
    fn a_programs_name_entered_again_replaces_it() {
        let push = |newtons| format!("(program \"push\" (force \"Puck\" [{newtons} 0 0]))\n");
        let transcript =
            Transcript::of(format!("{PUCK}{}{}:run 1s\n(round (speed \"Puck\"))", push(5), push(2)));
        let started = "; program 2 \"push\" has started, and drives \"Puck\"";
        transcript.ends_well(&["; program 1 has ended", started, PAUSED, "; paused at 1 s", "2"]);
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
        assert!(
            transcript.out.contains("; the target is \"Puck\"\n1\n; there is no target\n"),
            "{transcript:?}"
        );
        transcript.fails(&["target"]).ends(&["; \"Puck\" has gone, so there is no target", "1"]);
    }

    #[test]
    fn the_target_can_be_made_again() {
        let input = format!(
            "{PUCK}:target Puck\n(def puck (body \"Puck\" (ball 1) :mass 3kg))\n[(mass) (mass puck)]"
        );
        Transcript::of(input).ends_well(&["[3 3]"]);
    }

    #[test]
    fn doc_explains_words_definitions_and_commands() {
        let out =
            Transcript::of("(defn twice \"Doubles it.\" [x] (* 2 x))\n:doc twice\n:doc during\n:doc :run")
                .out;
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
}

#[cfg(unix)]
mod terminal {
    use rexpect::session::{PtySession, spawn_command};

    use super::*;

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
        assert!(terminal.enters(":lo\t an\t").starts_with("; loaded answer.jnc"));
        assert_eq!(terminal.enters("(sqr\t (+ 7 the-a\t))"), "7");
        terminal.enters("(body \"Anvil\" (ball 1) :mas\t 9kg)");
        assert_eq!(terminal.enters("(mass \"An\t)"), "9");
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
        let stop = |terminal: &mut Terminal| {
            terminal.types("(loop [] (recur))\r").sees(ENTERED).types(CTRL_C).answer()
        };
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
}
