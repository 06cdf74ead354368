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

fn interrupt(child: &Child) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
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
fn ctrl_c_ends_a_run_with_its_outputs_written() {
    for rest in ["(wait 1e9)", "(wait) (loop [] (recur))"] {
        let folder = Folder::with(&[("a.jnc", &format!("(record \"a\" 1) (after 1s (println 1) {rest})"))]);
        let child =
            start(&folder, &["a.jnc", "--for", "1e9", "--json", "a.json", "--max-instructions", "1e15"]);
        interrupt(&child);
        let (code, told) = end(child);
        assert!(code == Some(130) && told.contains("note: interrupted at "), "{told}");
        let rows: Vec<serde_json::Value> = serde_json::from_str(&folder.read("a.json")).unwrap();
        assert!(rows.len() > 120);
        assert_eq!(folder.names(), ["a.jnc", "a.json"]);
    }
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

/// The first run ends at once. The second reads a pipe, which tells that it has begun, and never ends.
#[test]
fn ctrl_c_keeps_what_a_sweep_or_a_tuning_has_found() {
    let script = r#"(param a 1 :range [1 9])
                    (if (= a 1) (halt) (try (load-actuators "gate") (catch _ nil)))"#;
    let sweep = ["sweep", "--vary", "a=1,2", "--measure", "m=a", "--csv", "a.csv"];
    for (command, found) in
        [(&sweep[..], "a,m,error\n1,1,\n"), (&["tune", "--vary", "a", "--minimize", "a"], "--set a=1\n")]
    {
        let folder = Folder::with(&[("a.jnc", script)]);
        assert!(Command::new("mkfifo").arg(folder.path("gate")).status().unwrap().success());
        let args = [command, &["a.jnc", "--jobs", "1", "--for", "1e9"]].concat();
        let child = folder.command(&args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        fs::write(folder.path("gate"), "").unwrap();
        interrupt(&child);
        let output = child.wait_with_output().unwrap();
        let written = fs::read(folder.path("a.csv")).unwrap_or(output.stdout);
        assert_eq!((output.status.code(), String::from_utf8(written).unwrap().as_str()), (Some(130), found));
    }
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
            interrupt(&child);
            std::thread::sleep(std::time::Duration::from_millis(300));
        }
    }
    drop(unread);
    let (code, told) = end(child);
    assert!(code == Some(130) && told.contains("Ctrl-C once more quits"), "{told}");
}
