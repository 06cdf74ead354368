//! Pipes, signals, links and terminals.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};

use crate::Folder;

/// Starts a run, and closes its standard output after the first line.
fn start(folder: &Folder, args: &[&str]) -> Child {
    let mut child = folder.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

/// Each with its exit code.
const SIGNALS: [(&str, i32); 3] = [("INT", 130), ("TERM", 143), ("HUP", 129)];

fn send(signal: &str, child: &Child) {
    let line = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
}

/// Those that this platform lets a command heed without a terminal.
fn signals() -> impl Iterator<Item = (&'static str, i32)> {
    SIGNALS.into_iter().filter(|(signal, _)| *signal != "HUP" || cfg!(target_os = "linux"))
}

fn end(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_ends_a_run_quietly_unless_it_has_files_to_write() {
    let folder = Folder::with(&[("talk.jnc", "(each-step (println (range 99)))"), ("mute.jnc", "")]);
    assert_eq!(end(start(&folder, &["talk.jnc", "--for", "1e9"])), (Some(0), String::new()));
    assert_eq!(end(start(&folder, &["mute.jnc", "--for", "1e9", "--csv", "-"])), (Some(0), String::new()));
    assert_eq!(end(start(&folder, &["talk.jnc", "--for", "9", "--csv", "a.csv"])), (Some(0), String::new()));
    assert!(folder.read("a.csv").ends_with("\n9\n"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::with(&[]);
    let printers: [&[&str]; 8] = [
        &["eval", "1"],
        &["--help"],
        &["--version"],
        &["help", "run"],
        &["a.jnc", "--help"],
        &["doc", "force"],
        &["examples"],
        &["completions", "bash"],
    ];
    for arguments in printers {
        let full = fs::File::create("/dev/full").unwrap();
        let (code, told) =
            end(folder.command(arguments).stdout(full).stderr(Stdio::piped()).spawn().unwrap());
        assert!(code == Some(1) && told.contains("cannot write to standard output"), "{arguments:?}: {told}");
    }
    folder.run(&["eval", "1", "--csv", "/dev/full"]).ends(1, &["cannot write `/dev/full`"]);
}

#[test]
fn a_signal_ends_a_run_with_its_outputs_written() {
    for (signal, expected) in signals() {
        for rest in ["(wait 1e9)", "(wait) (loop [] (recur))"] {
            let folder =
                Folder::with(&[("a.jnc", &format!("(record \"a\" 1) (after 1s (println 1) {rest})"))]);
            let flags = "a.jnc --for 1e9 --json a.json --save take.json --max-instructions 1e15";
            let child = start(&folder, &flags.split(' ').collect::<Vec<_>>());
            send(signal, &child);
            let (code, told) = end(child);
            assert!(code == Some(expected) && told.contains("note: interrupted at "), "{signal}: {told}");
            let rows: Vec<serde_json::Value> = serde_json::from_str(&folder.read("a.json")).unwrap();
            assert!(rows.len() > 120 && rows.iter().all(|row| row["a"] == 1));
            assert_eq!(folder.names(), ["a.jnc", "a.json", "take.json"]);
            // The take stops short of a step that the signal cut into, so it replays to the same rows.
            assert_eq!(folder.run(&["take.json", "--json", "-"]).ends(0, &[]).stdout, folder.read("a.json"));
        }
    }
}

#[test]
fn a_run_under_nohup_outlasts_a_hangup() {
    let folder = Folder::with(&[(
        "a.jnc",
        r#"(seq (println 1) (wait 0.1s) (load-actuators "gate") (wait 0.5s) (println 2))"#,
    )]);
    assert!(Command::new("mkfifo").arg(folder.path("gate")).status().unwrap().success());
    let mut command = Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_jounce"), "a.jnc", "--realtime"]).current_dir(folder.path(""));
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "1");
    send("HUP", &child);
    fs::write(folder.path("gate"), "[]").unwrap();
    assert_eq!((lines.next().as_deref(), child.wait().unwrap().code()), (Some("2"), Some(0)));
}

#[test]
fn a_terminal_gets_no_control_character_from_a_table_or_a_value() {
    let commands: [&[&str]; 4] = [
        &["eval", r#"(record "a\u001b[2J" "b\u001b[2J") (wait)"#, "--csv", "-"],
        &["eval", r#"(record "a" "b\u009b[2J") (wait)"#, "--json", "-"],
        &["eval", r#"(keyword "a\u001b[2J")"#],
        &["sweep", "silent.jnc", "--for", "0", "--vary", "seed=1", "--measure", r#"m="a\u001b[2J""#],
    ];
    for args in commands {
        // It has a character for each byte of UTF-8.
        let shown = on_a_terminal(args, "1");
        assert!(
            shown.contains("[2J") && !shown.contains("\x1b[2J") && !shown.contains("\u{c2}\u{9b}"),
            "{shown:?}"
        );
    }
    assert!(crate::jounce(commands[0]).stdout.contains("b\x1b[2J"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_on_standard_output_gets_the_columns_that_come_late() {
    let folder = Folder::with(&[("a.jnc", "(record \"a\" 1) (after 11s (record \"b\" 2))")]);
    let mut command = folder.command(&["a.jnc", "--rate", "1000", "--for", "12s", "--csv", "-"]);
    assert!(command.stdout(fs::File::create(folder.path("a.csv")).unwrap()).status().unwrap().success());
    assert!(folder.read("a.csv").starts_with("t,a,b\n") && folder.read("a.csv").ends_with("\n12,1,2\n"));
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let folder = Folder::with(&[("real.csv", "old"), ("scene", "")]);
    fs::set_permissions(folder.path("real.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", folder.path("link.csv")).unwrap();
    folder.run(&["run", "scene", "--csv", "link.csv"]).output();
    assert_eq!(folder.read("real.csv"), "t\n0\n");
    assert_eq!(fs::metadata(folder.path("real.csv")).unwrap().permissions().mode() & 0o777, 0o640);

    symlink("scene", folder.path("trap.csv")).unwrap();
    folder.run(&["run", "scene", "--csv", "trap.csv"]).ends(2, &["the run reads it"]);
}

fn on_a_terminal(args: &[&str], no_colour: &str) -> String {
    let folder = Folder::with(&[("silent.jnc", "(body (ball 1))")]);
    let mut command = folder.command(args);
    command.env("TERM", "xterm").env("NO_COLOR", no_colour);
    rexpect::session::spawn_command(command, Some(60_000)).unwrap().exp_eof().unwrap()
}

#[test]
fn colour_is_for_a_terminal_that_has_not_refused_it() {
    for args in [["eval", "(oops)"], ["test", "gravity"], ["doc", "wait"]] {
        assert!(on_a_terminal(&args, "").contains("\x1b["));
        assert!(!on_a_terminal(&args, "1").contains('\x1b'));
        let piped = Folder::with(&[]).run(&args);
        assert!(!(piped.stdout + &piped.stderr).contains('\x1b'));
    }
}

#[test]
fn a_slow_run_shows_its_progress_on_a_terminal() {
    assert!(on_a_terminal(&["run", "silent.jnc", "--realtime", "--for", "1.5s"], "").contains(" s of 1.5 s"));
}

#[test]
fn a_closed_pipe_ends_a_sweep() {
    let folder = Folder::with(&[("a.jnc", "")]);
    let child = start(&folder, &["sweep", "a.jnc", "--vary", "seed=0:1e12:1000000000001", "--measure", "1"]);
    assert_eq!(end(child), (Some(0), String::new()));
}

#[test]
fn a_signal_keeps_what_a_sweep_or_a_tuning_has_found() {
    let sweep = ["sweep", "--vary", "a=1,2", "--measure", "m=a", "--csv", "a.csv"];
    for (signal, code) in signals() {
        for (command, found) in
            [(&sweep[..], "a,m,error\n1,1,\n"), (&["tune", "--vary", "a", "--minimize", "a"], "--set a=1\n")]
        {
            let folder = Folder::with(&[]);
            let output = signalled(&folder, command, signal);
            let written = fs::read(folder.path("a.csv")).unwrap_or(output.stdout);
            assert_eq!(
                (output.status.code(), String::from_utf8(written).unwrap().as_str()),
                (Some(code), found)
            );
            assert!(folder.names().iter().all(|name| !name.starts_with('.')));
        }
    }
}

#[test]
fn a_sweep_that_is_killed_or_has_no_row_yet_leaves_the_old_table_and_no_draft() {
    for (values, signal) in [("a=1,2", "KILL"), ("a=2,1", "TERM")] {
        let folder = Folder::with(&[("a.csv", "old")]);
        signalled(&folder, &["sweep", "--vary", values, "--measure", "m=a", "--csv", "a.csv"], signal);
        assert_eq!(folder.read("a.csv"), "old");
        assert_eq!(folder.names(), ["a.csv", "a.jnc", "gate"]);
    }
}

/// A run in which `a` is 1 ends at once. Any other reads a pipe, which tells that it has begun, and never ends.
fn signalled(folder: &Folder, command: &[&str], signal: &str) -> std::process::Output {
    let script = r#"(param a 1 :range [1 9])
                    (if (= a 1) (halt) (try (load-actuators "gate") (catch _ nil)))"#;
    fs::write(folder.path("a.jnc"), script).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("gate")).status().unwrap().success());
    let args = [command, &["a.jnc", "--jobs", "1", "--for", "1e9"]].concat();
    let child = folder.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    fs::write(folder.path("gate"), "").unwrap();
    send(signal, &child);
    child.wait_with_output().unwrap()
}

#[test]
fn ctrl_c_can_end_a_run_that_is_too_busy_to_heed_it() {
    // It is stuck in writing, to a pipe that nobody reads.
    let folder = Folder::with(&[("talk.jnc", "(println 1) (println (range 1e5)) (after 9s nil)")]);
    let mut child =
        folder.command(&["talk.jnc"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut unread = BufReader::new(child.stdout.take().unwrap());
    unread.read_line(&mut String::new()).unwrap();
    for _ in 0..100 {
        if child.try_wait().unwrap().is_none() {
            send("INT", &child);
            std::thread::sleep(std::time::Duration::from_millis(300));
        }
    }
    drop(unread);
    let (code, told) = end(child);
    assert!(code == Some(130) && told.contains("Ctrl-C once more quits"), "{told}");
}
