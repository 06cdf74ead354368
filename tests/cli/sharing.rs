//! What a take or a page tells of its author's files, and what a take may do to whoever runs it.

use std::fs;
use std::io::Read;

use base64::Engine;

use crate::{Folder, PUCK, Run};

const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn replay(take: &str, flags: &[&str]) -> Run {
    Folder::with(&[("take.json", take)]).run(&[&["take.json"], flags].concat())
}

/// The random part of the folder's absolute path, which any spelling of that has.
fn own_name(folder: &Folder) -> &str {
    folder.0.path().file_name().unwrap().to_str().unwrap()
}

#[test]
fn a_take_holds_only_the_files_that_were_what_they_were_read_as_and_names_them() {
    let scene = r#"(body "Rock" (mesh "rock.obj"))
                   (for [file ["../secret.env" "../secret.obj" "../secret.json"]]
                     (println (try (mesh file) (catch e :no)) (try (load-actuators file) (catch e :no))))"#;
    let folder = Folder::with(&[
        ("in/a.jnc", scene),
        ("in/rock.obj", TETRAHEDRON),
        ("in.csv", "t,go\n0,1\n"),
        ("secret.env", "KEY=hunter2"),
        ("secret.obj", "v hunter2"),
        ("secret.json", r#"{"hunter2": "hunter2"}"#),
    ]);
    let run = folder
        .run(&["in/a.jnc", "--for", "0.1s", "--inputs", "in.csv", "--save", "take.json"])
        .ends(0, &["note: the take holds `in/a.jnc`, `in/rock.obj`, `in.csv`\n"]);
    let take = folder.read("take.json");
    assert!(take.contains("f 1 3 2") && !take.contains("hunter2"), "{take}");
    assert_eq!([replay(&take, &[]).output(), run.stdout], [":no :no\n".repeat(3), ":no :no\n".repeat(3)]);
}

#[test]
fn a_session_saves_no_file_that_failed_to_load() {
    let folder = Folder::with(&[("secret.env", "KEY=hunter2"), ("lib.jnc", "(def n 7)")]);
    let typed = "(use \"secret.env\")\n(use \"lib.jnc\")\n(println n)\n:save take.json\n";
    assert!(folder.feed(&["repl"], typed).stdout.ends_with("; the take holds `lib.jnc`\n"));
    assert!(!folder.read("take.json").contains("hunter2"));
    assert_eq!(folder.run(&["take.json"]).output(), "7\n");
}

#[test]
fn an_older_take_loses_its_unused_files_and_absolute_paths_when_it_is_saved_again() {
    let old = r#"{"format": 1, "length": 0,
        "sources": {"//home/me/a.jnc": "(use \"../lib.jnc\") (println (try (mesh \"key\") (catch e n)))"},
        "files": {"/home/lib.jnc": {"text": "(def n 7)"}, "/home/me/key": {"text": "hunter2"}}}"#;
    for old in
        [old.replace("//home", "/home"), old.replace("../lib", "lib").replace("/home/lib", "/home/me/lib")]
    {
        let new = replay(&old, &["--save", "-"]).ends(0, &["7\n"]).stdout;
        assert!(!new.contains("hunter2") && !new.contains("home"), "{new}");
        assert_eq!(replay(&new, &[]).output(), "7\n");
    }
}

#[test]
fn a_take_holds_no_absolute_path() {
    let scene = r#"(use "lib.jnc" :as own) (use "../lib.jnc" :as up) (body "Rock" (mesh "../in/art/rock.obj"))
                   (println own/n up/n (random))"#;
    let folder = Folder::with(&[
        ("in/a.jnc", scene),
        ("in/bad.jnc", r#"(use "lib.jnc") (oops)"#),
        ("in/lib.jnc", "(def n 1)"),
        ("lib.jnc", "(def n 2)"),
        ("in/art/rock.obj", TETRAHEDRON),
    ]);
    let [good, bad] = ["in/a.jnc", "in/bad.jnc"].map(|name| folder.path(name).display().to_string());
    let printed = folder.run(&[&good, "--for", "0.1s", "--save", "run.json"]).ends(0, &[]).stdout;
    folder.feed(&["repl"], format!(":load {bad}\n:load {good}\n:run 0.1s\n:save repl.json\n"));
    assert!(printed.starts_with("1 2 "), "{printed}");
    for take in ["run.json", "repl.json"].map(|name| folder.read(name)) {
        assert!(!take.contains(r#""hash": null"#), "{take}");
        assert!(!take.contains(own_name(&folder)), "{take}");
        assert_eq!(replay(&take, &[]).output(), printed);
    }
}

#[test]
fn a_take_replays_though_its_script_keeps_an_error_about_a_file() {
    for file in ["missing.obj", "secret.obj"] {
        let scene = format!("(var problem (try (mesh {file:?}) (catch e e))) (println :done)");
        let folder = Folder::with(&[("a.jnc", &scene), ("secret.obj", "v hunter2")]);
        let take = folder.run(&[folder.path("a.jnc").to_str().unwrap(), "--save", "-"]).ends(0, &[]).stdout;
        assert!(!take.contains(own_name(&folder)) && !take.contains("hunter2"), "{take}");
        assert_eq!(replay(&take, &[]).output(), ":done\n");
    }
}

#[test]
fn a_page_holds_no_absolute_path() {
    let folder = Folder::with(&[("a.jnc", r#"(use "lib.jnc")"#), ("lib.jnc", PUCK)]);
    let page = folder.run(&[folder.path("a.jnc").to_str().unwrap(), "--for", "0.1s", "--html", "-"]).output();
    let (_, film) = page.split_once(r#"<script id="film" type="application/octet-stream">"#).unwrap();
    let film = base64::engine::general_purpose::STANDARD.decode(film.split_once('<').unwrap().0).unwrap();
    let mut block = Vec::new();
    flate2::read::ZlibDecoder::new(&film[4..]).read_to_end(&mut block).unwrap();
    let block = String::from_utf8_lossy(&block);
    assert!(block.contains(r#""name":"a.jnc""#) && block.contains(r#""name":"lib.jnc""#), "{block}");
    assert!(!block.contains(own_name(&folder)) && !page.contains(own_name(&folder)));
}

#[test]
fn a_take_may_lower_limits_and_only_flags_raise_them() {
    let huge = r#"{"memory": 100000000000, "instructions": 1000000000000000, "call-depth": 1000000}"#;
    let in_field = |limits: &str, text: &str| {
        format!(r#"{{"format": 1, "length": 0.1, "limits": {limits}, "sources": {{"x.jnc": "{text}"}}}}"#)
    };
    let in_edit = |limits: &str, text: &str| {
        let edits = format!(r#"[{{"t": 0.05, "limits": {limits}}}]"#);
        format!(
            r#"{{"format": 1, "length": 0.1, "edits": {edits}, "sources": {{"x.jnc": "(after 0.07s {text})"}}}}"#
        )
    };
    let deep = "((fn f [n] (if (= n 0) 0 (inc (f (dec n))))) 150000)";
    for take in [&in_field as &dyn Fn(&str, &str) -> String, &in_edit] {
        replay(&take(huge, "(range 1e9)"), &[]).ends(1, &["asks for higher limits", "1 GiB", "[x.jnc:1:"]);
        replay(&take(huge, deep), &["--max-tasks", "9"]).ends(1, &["100,000 calls"]);
        replay(&take(huge, deep), &["--max-call-depth", "200000"]).ends(0, &[]);
        let low = take(r#"{"memory": 2097152}"#, "(range 200000)");
        replay(&low, &[]).ends(1, &["2 MiB"]);
        replay(&low, &["--max-memory", "1GiB"]).output();
    }
}

#[test]
fn a_take_that_fails_to_start_leaves_an_older_table_alone() {
    let folder = Folder::with(&[("a.csv", "old")]);
    fs::write(folder.path("t.json"), r#"{"format": 1, "length": 1, "sources": {"a": "(throw 1)"}}"#).unwrap();
    folder.run(&["t.json", "--csv", "a.csv"]).ends(1, &["[a:1:1]"]);
    assert_eq!(folder.read("a.csv"), "old");
}

#[cfg(unix)]
#[test]
fn two_dots_leave_the_folder_that_a_link_leads_to_and_a_take_remembers_where() {
    let folder = Folder::with(&[
        ("real/scenes/a.jnc", r#"(use "../lib.jnc") (body (mesh "../rock.obj")) (println n)"#),
        ("real/lib.jnc", "(def n :right)"),
        ("real/rock.obj", TETRAHEDRON),
        ("lib.jnc", "(def n :wrong)"),
    ]);
    std::os::unix::fs::symlink("real/scenes", folder.path("near")).unwrap();
    std::os::unix::fs::symlink(folder.path("real/scenes"), folder.path("far")).unwrap();
    for script in ["near/a.jnc", "far/a.jnc"] {
        assert_eq!(folder.run(&[script, "--for", "0", "--save", "t.json"]).ends(0, &[]).stdout, ":right\n");
        assert!(!folder.read("t.json").contains(own_name(&folder)));
        assert_eq!(replay(&folder.read("t.json"), &[]).output(), ":right\n");
        folder.run(&[script, "--csv", "real/rock.obj"]).ends(2, &["the run reads it"]);
    }
}

#[test]
fn no_absolute_path_reaches_a_take_through_a_failed_entry_or_through_why() {
    let scene =
        r#"(body "B" (ball 1)) (force "B" [1 0 0]) (var w nil) (after 0.1s (set! w (map :file (why "B"))))"#;
    let folder = Folder::with(&[("secret.env", "KEY=hunter2"), ("a.jnc", scene)]);
    let absolute = |name| folder.0.path().join(name).to_str().unwrap().to_owned();
    folder.feed(&["repl"], format!("(use {:?})\n:save typed.json\n", absolute("secret.env")));
    assert!(!folder.read("typed.json").contains(own_name(&folder)));
    folder.run(&[&absolute("a.jnc"), "--for", "0.2s", "--save", "take.json"]).ends(0, &[]);
    replay(&folder.read("take.json"), &[]).ends(0, &[]);
}
