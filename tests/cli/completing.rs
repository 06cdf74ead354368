//! `completions`.

use crate::{Folder, jounce};

#[test]
fn each_shell_gets_a_script_with_the_commands_and_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = jounce(&["completions", shell]).output();
        assert!(script.contains("examples") && script.contains("keep-going"), "{shell}");
    }
    jounce(&["completions", "csh"]).ends(2, &["bash", "zsh"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Folder::with(&[]).command(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

/// Types each line at an interactive bash, in which `jounce` only shows its arguments.
#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_flags_values_and_files() {
    let folder = Folder::with(&[("work/my scene.jnc", "")]);
    let script = jounce(&["completions", "bash"]).output();
    let start = format!("{script}\njounce() {{ printf '<%s>' \"$@\"; echo; }}\ncd work\nPS1='ready '\n");
    std::fs::write(folder.path("start"), start).unwrap();
    let mut bash = std::process::Command::new("bash");
    bash.args(["--rcfile", "start", "-i"]).current_dir(folder.path(""));
    bash.env("INPUTRC", "/dev/null").env("HISTFILE", "").env("TERM", "dumb");
    let mut terminal = rexpect::session::spawn_command(bash, Some(60_000)).unwrap();
    for (typed, given) in [
        ("exa\t", "<examples>"),
        ("fmt --ch\t", "<fmt><--check>"),
        ("check --format j\t", "<check><--format><json>"),
        ("completions z\t", "<completions><zsh>"),
        ("my\t", "<my scene.jnc>"),
        ("run \t", "<run><my scene.jnc>"),
        ("run a --csv \t", "<run><a><--csv><my scene.jnc>"),
    ] {
        terminal.exp_string("ready ").unwrap();
        terminal.send_line(&format!("jounce {typed}")).unwrap();
        assert_eq!(terminal.exp_regex("<.*>\r").unwrap().1.trim_end(), given);
    }
    terminal.send_line("exit").unwrap();
    terminal.exp_eof().unwrap();
}
