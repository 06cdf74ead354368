//! `--video`, with shell scripts in place of Chromium and ffmpeg. Real videos are tested in `tests/browser/`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::{Folder, Run};

const SCENE: &str = r#"(scene :for 0.1s) (println "ran")"#;
const ENCODERS: &str = "libx264 libvpx-vp9 gif ffv1";
/// It starts a process of its own, notes both ids, and never ends.
const HANG: &str =
    r#"sleep 600 & echo $$ $! >> "$MOCKS/ids"; echo "$@" > "$MOCKS/$(basename "$0").args"; wait"#;

/// A scene and an earlier video, with the two programs in a folder of their own.
struct Studio {
    folder: Folder,
    mocks: Folder,
}

impl Studio {
    fn new(chromium: &str, encoders: &str, ffmpeg: &str) -> Self {
        let listing =
            format!(r#"case "$*" in *-encoders*) printf ' V..... %s about\n' {encoders}; exit;; esac"#);
        let scripts = [format!("#!/bin/sh\n{chromium}\n"), format!("#!/bin/sh\n{listing}\n{ffmpeg}\n")];
        let mocks = Folder::with(&[("chromium.txt", &scripts[0]), ("ffmpeg.txt", &scripts[1])]);
        for name in ["chromium", "ffmpeg"] {
            // A file that this process had open for writing could be busy, while another test forks.
            let copy =
                Command::new("cp").arg(mocks.path(&format!("{name}.txt"))).arg(mocks.path(name)).status();
            assert!(copy.unwrap().success());
            fs::set_permissions(mocks.path(name), Permissions::from_mode(0o755)).unwrap();
        }
        fs::create_dir(mocks.path("tmp")).unwrap();
        Self { folder: Folder::with(&[("a.jnc", SCENE), ("a.mp4", "old")]), mocks }
    }

    fn command(&self, flags: &[&str]) -> Command {
        let mut command = self.folder.command(&[&["run", "a.jnc"], flags].concat());
        let paths = [("CHROMIUM", "chromium"), ("FFMPEG", "ffmpeg"), ("TMPDIR", "tmp"), ("MOCKS", "")];
        command.envs(paths.map(|(variable, name)| (variable, self.mocks.path(name))));
        command
    }

    fn run(&self, flags: &[&str]) -> Run {
        Run::of(self.command(flags), "")
    }

    fn ids(&self) -> String {
        fs::read_to_string(self.mocks.path("ids")).unwrap_or_default()
    }

    /// Checks that the earlier video stands, and that no file or process is left.
    #[track_caller]
    fn assert_tidy(&self) {
        assert_eq!(self.folder.names(), ["a.jnc", "a.mp4"]);
        assert_eq!(self.folder.read("a.mp4"), "old");
        assert_eq!(fs::read_dir(self.mocks.path("tmp")).unwrap().count(), 0);
        // A killed process takes a moment to go, and stays a zombie until it is reaped.
        let is_alive = |id: &str| {
            fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
        };
        wait_until(|| !self.ids().split_whitespace().any(is_alive));
    }
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    for _ in (0..3000).take_while(|_| !is_done()) {
        sleep(Duration::from_millis(20));
    }
    assert!(is_done(), "it never happened");
}

#[test]
fn bad_flags_are_refused_before_the_run() {
    let studio = Studio::new(HANG, ENCODERS, HANG);
    let cases: [(&[&str], &str); 13] = [
        (&["--video", "b.avi"], "end it with `.mp4`, `.webm` or `.gif`"),
        (&["--video", "-"], "cannot tell a format"),
        (&["--video", "no/b.mp4"], "its folder does not exist"),
        (&["--video", "b.mp4", "--html", "b.mp4"], "two outputs go to"),
        (&["--video", "b.gif", "--fps", "60"], "at most 50 frames in a second"),
        (&["--video", "b.mp4", "--fps", "0"], "from 0.01 to 1000"),
        (&["--video", "b.mp4", "--fps", "0/0"], "from 0.01 to 1000"),
        (&["--video", "b.mp4", "--fps", "-30"], "from 0.01 to 1000"),
        (&["--video", "b.mp4", "--fps", "29.97002997"], "give it as a fraction"),
        (&["--video", "b.mp4", "--size", "640"], "such as `1920x1080`"),
        (&["--video", "b.mp4", "--size", "0x360"], "such as `1920x1080`"),
        (&["--video", "b.mp4", "--size", "8000x8000"], "the area that of `7680x4320`"),
        (&["--fps", "30"], "--video"),
    ];
    for (flags, phrase) in cases {
        assert_eq!(studio.run(flags).ends(2, &[phrase]).stdout, "");
    }
    studio.assert_tidy();
}

#[test]
fn what_is_missing_is_named_before_the_run() {
    let studio = Studio::new(HANG, "libvpx-vp9 gif", HANG);
    let run = |video: &str, variables: &[(&str, &str)]| {
        let mut command = studio.command(&["--video", video]);
        command.envs(variables.iter().copied());
        let run = Run::of(command, "");
        assert_eq!((run.code, run.stdout.as_str()), (1, ""), "{run:?}");
        run
    };
    run("a.mp4", &[]).ends(1, &["`libx264`"]);
    run("b.gif", &[]).ends(1, &["`ffv1`"]);
    assert!(
        !run("b.webm", &[("CHROMIUM", "a.jnc")])
            .ends(1, &["`CHROMIUM` is `a.jnc`"])
            .stderr
            .contains("ffmpeg")
    );
    run("b.webm", &[("CHROMIUM", "none"), ("FFMPEG", ""), ("PATH", "")])
        .ends(1, &["`CHROMIUM` is `none`", "`--video` needs ffmpeg"]);
    studio.assert_tidy();
}

#[test]
fn a_program_that_dies_is_named_with_its_last_words() {
    let die = "echo out of luck >&2; exit 3";
    for (studio, name) in
        [(Studio::new(die, ENCODERS, HANG), "Chromium"), (Studio::new(HANG, ENCODERS, die), "ffmpeg")]
    {
        studio.run(&["--video", "a.mp4"]).ends(1, &[&format!("{name} stopped early"), "out of luck"]);
        studio.assert_tidy();
    }
}

#[test]
fn a_program_that_stalls_is_killed_and_other_outputs_are_kept() {
    let studio = Studio::new(HANG, ENCODERS, HANG);
    let mut command = studio.command(&["--video", "a.mp4", "--csv", "a.csv"]);
    command.env("JOUNCE_STALL_TIMEOUT", "2");
    Run::of(command, "").ends(1, &["Chromium did nothing for 2 s"]);
    fs::remove_file(studio.folder.path("a.csv")).unwrap();
    studio.assert_tidy();
}

#[test]
fn a_signal_leaves_nothing_behind_and_no_command_line_has_the_name_or_the_token() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let studio = Studio::new(HANG, ENCODERS, HANG);
        let mut command = studio.command(&["--video", "a.mp4"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let arguments = |name| fs::read_to_string(studio.mocks.path(name)).unwrap_or_default();
        wait_until(|| {
            ["chromium.args", "ffmpeg.args"].map(arguments).iter().all(|line| line.ends_with('\n'))
        });
        let line = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(code));
        studio.assert_tidy();
        let (chromium, ffmpeg) = (arguments("chromium.args"), arguments("ffmpeg.args"));
        assert!(
            chromium.contains("--disable-background-networking") && !chromium.contains("token"),
            "{chromium}"
        );
        assert!(!ffmpeg.contains("a.mp4"), "{ffmpeg}");
    }
}

#[test]
fn a_run_that_fails_makes_no_video() {
    let studio = Studio::new(HANG, ENCODERS, HANG);
    fs::write(studio.folder.path("a.jnc"), r#"(after 0.1s (position "Nothing"))"#).unwrap();
    studio.run(&["--video", "a.mp4"]).ends(1, &["`a.mp4` was not written, since the run failed"]);
    assert_eq!(studio.ids(), "");
    studio.assert_tidy();
}
