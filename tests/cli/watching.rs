use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::*;

/// `jounce run a.jnc --watch`, with all that it prints as one stream of lines.
struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(folder: &Folder) -> Self {
        Self::of(folder.command(&["run", "a.jnc", "--watch"]))
    }

    fn of(mut command: Command) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let child =
            command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    #[track_caller]
    fn says(&self, phrase: &str) {
        let mut seen = String::new();
        while !seen.contains(phrase) {
            let Ok(line) = self.lines.recv_timeout(Duration::from_secs(60)) else {
                panic!("no `{phrase}` in:\n{seen}")
            };
            seen += &(line + "\n");
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn each_save_is_reloaded_whether_written_in_place_or_renamed_and_mistakes_are_survived() {
    let folder = Folder::with(&[("a.jnc", "(def k 1)")]);
    let watch = Watch::start(&folder);
    watch.says("watching for changes");
    for k in [2, 3] {
        fs::write(folder.path("a.jnc~"), format!("(def k {k})")).unwrap();
        fs::rename(folder.path("a.jnc~"), folder.path("a.jnc")).unwrap();
        watch.says(": changed `def k`");
    }
    for (text, phrase) in [
        ("(def k", "the scene carries on as it was"),
        ("(def k 3) ; mended", "nothing changed"),
        (r#"(def k 3) (after 0.1s (throw "late"))"#, "late"),
        ("(def k 3) (println (* k 111))", "333"),
    ] {
        fs::write(folder.path("a.jnc"), text).unwrap();
        watch.says(phrase);
    }
}

#[test]
fn a_scene_waits_for_a_missing_used_file_and_then_follows_it() {
    let folder = Folder::with(&[("a.jnc", r#"(use "lib/b.jnc") (body "B" (ball r))"#), ("lib/other", "")]);
    let watch = Watch::start(&folder);
    watch.says("will start once this is corrected");
    fs::write(folder.path("lib/b.jnc"), "(def r 1)").unwrap();
    watch.says("watching for changes");
    fs::write(folder.path("lib/b.jnc"), "(def r 2)").unwrap();
    watch.says(r#"changed `def r`, `body "B"`"#);
}

#[test]
fn a_watched_run_ends_at_its_length_and_needs_a_file() {
    assert_eq!(script("(after 0.05s (println 1))", &["--watch", "--for", "0.1s"]).ends(0, &[]).stdout, "1\n");
    jounce(&["run", "-", "--watch"]).ends(2, &["cannot watch standard input"]);
    jounce(&["run", "missing.jnc", "--watch"]).ends(2, &["there is no such file"]);
}

#[test]
fn a_take_is_neither_watched_nor_loaded_at_the_prompt() {
    let folder = Folder::with(&[("a.json", include_str!("../data/take-1.json"))]);
    folder.run(&["run", "a.json", "--watch"]).ends(2, &["is a take, which cannot be watched"]);
    assert!(folder.feed(&["repl"], ":load a.json\n").stderr.contains("is a take, not a script"));
}

#[test]
fn saves_are_seen_after_the_folder_is_removed_or_moved_and_made_again() {
    // Windows refuses to remove a process's current folder.
    let places = [("", "top/in/a.jnc"), ("top/in", "a.jnc")];
    for (current, script) in places.into_iter().take(if cfg!(windows) { 1 } else { 2 }) {
        let folder = Folder::with(&[("top/in/a.jnc", "(println 100)")]);
        let mut command = folder.command(&["run", script, "--watch"]);
        command.current_dir(folder.path(current));
        let watch = Watch::of(command);
        watch.says("watching for changes");
        let save = |number: u32| {
            fs::create_dir_all(folder.path("top/in")).unwrap();
            fs::write(folder.path("top/in/a.jnc"), format!("(println :saved {number})")).unwrap();
            watch.says(&format!(":saved {number}"));
        };
        fs::remove_dir_all(folder.path("top")).unwrap();
        watch.says("was not reloaded");
        [1, 2].into_iter().for_each(save);
        fs::rename(folder.path("top"), folder.path("aside")).unwrap();
        [3, 4].into_iter().for_each(save);
    }
}
