//! `--save`, `:save`, and running what they write.

use std::fs;

use super::{Folder, PUCK, Run, jounce};

/// It must open for ever. Its hash may change with the physics, so its motion is checked instead.
const SAMPLE: &str = include_str!("../data/take-1.json");

/// Release 0.1.0 wrote it. It has joints, motors, contacts and soft bodies.
const WORKSHOP: &str = include_str!("../data/take-1-workshop.json");

fn replay(take: &str, flags: &[&str]) -> Run {
    Folder::with(&[("take.json", take)]).run(&[&["take.json"], flags].concat())
}

/// Saves a run, and checks that the take alone gives the same table and hash.
#[track_caller]
fn saved(folder: &Folder, args: &[&str]) -> String {
    let outputs = ["--csv", "-", "--hash"];
    let first = folder.run(&[args, &outputs, &["--save", "take.json"]].concat()).ends(0, &[]);
    let take = folder.read("take.json");
    assert_eq!(replay(&take, &outputs).ends(0, &[]).stdout, first.stdout, "{args:?}");
    take
}

fn puck() -> String {
    saved(&Folder::with(&[("a.jnc", PUCK)]), &["a.jnc", "--for", "0.1s"])
}

#[test]
fn every_example_replays_with_its_sources_gone() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    let paths = fs::read_dir(examples).unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "jnc")).collect();
    assert!(scripts.len() > 20);
    for script in scripts {
        let folder = Folder::with(&[("data/a.jnc", &fs::read_to_string(script).unwrap())]);
        for entry in fs::read_dir(examples).unwrap().map(Result::unwrap) {
            if entry.file_name().to_str().and_then(jounce::Example::file).is_some() {
                fs::copy(entry.path(), folder.path("data").join(entry.file_name())).unwrap();
            }
        }
        saved(&folder, &["data/a.jnc", "--for", "0.2s"]);
    }
}

#[test]
fn settings_inputs_used_files_and_binary_meshes_are_kept() {
    let scene = r#"(use "lib.jnc") (param push 1N) (body "Rock" (mesh "rock.stl"))
                   (bind "Rock" (force [(* push (twice (input "go"))) (random) 0]))"#;
    let folder = Folder::with(&[
        ("a.jnc", scene),
        ("lib.jnc", "(defn twice [x] (* 2 x))"),
        ("in.csv", "t,go\n0,0.25\n0.05,1\n"),
    ]);
    let corners = [[0f32, 0., 0.], [1., 0., 0.], [0., 1., 0.], [0., 0., 1.]];
    let mut stl = [&[0; 80][..], &4u32.to_le_bytes()].concat();
    for face in [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]] {
        stl.extend([0; 12]);
        stl.extend(face.iter().flat_map(|corner: &usize| corners[*corner]).flat_map(f32::to_le_bytes));
        stl.extend([0; 2]);
    }
    fs::write(folder.path("rock.stl"), stl).unwrap();
    let flags = "a.jnc --for 0.1s --set push=3kN --seed 7 --rate 90 --inputs in.csv --max-tasks 99";
    let take = saved(&folder, &flags.split(' ').collect::<Vec<_>>());
    for field in [r#""push": 3000.0"#, r#""seed": 7"#, r#""rate": 90"#, r#""base64""#, r#""tasks": 99"#] {
        assert!(take.contains(field), "{field} is not in {take}");
    }
}

#[test]
fn a_run_that_halts_replays_to_its_last_row() {
    for halt in ["(halt)", "(do (wait 0.1s) (halt))", "(do (wait 0.104s) (halt))"] {
        saved(&Folder::with(&[("a.jnc", &format!(r#"{PUCK} (record "t2" (time)) {halt}"#))]), &["a.jnc"]);
    }
}

#[test]
fn eval_saves_and_a_take_may_pass_through_a_pipe() {
    let take = jounce(&["eval", PUCK, "(wait 1s) (println (time))", "--save", "-"]).ends(0, &[]).stdout;
    assert_eq!(Folder::with(&[]).feed(&["run", "-"], take).output(), "1\n");
}

#[test]
fn a_session_replays_with_its_typed_edits() {
    let folder = Folder::with(&[("a.jnc", PUCK)]);
    let typed = ":load a.jnc\n:run 0.1s\n:target Puck\n(force [(once (random)) 0 0])\n(+ 1 2)\n:run 0.2s\n:stop all\n\
                 (wait 0.1s)\n(println (position \"Puck\"))\n:save take.json\n";
    let session = folder.feed(&["repl"], typed).ends(0, &[]);
    let printed = replay(&folder.read("take.json"), &[]).output();
    assert!(printed.starts_with('[') && session.stdout.contains(&printed), "{printed} {session:?}");
}

#[test]
fn the_first_format_still_opens() {
    // 2 N for the half second that the input is on gives 1 kg 1 m/s, and the impulse adds 3.
    assert_eq!(replay(SAMPLE, &[]).ends(0, &[]).stdout, "4\n");
}

#[test]
fn a_take_of_the_first_release_replays_to_its_end_and_can_be_saved_as_one_of_this() {
    let (folder, printed) =
        (Folder::with(&[("old.json", WORKSHOP)]), "1 at 50 rpm\n2 at 50 rpm\n3 at 50 rpm\n");
    assert_eq!(folder.run(&["old.json", "--save", "new.json"]).ends(0, &[]).stdout, printed);
    assert_eq!(folder.run(&["new.json"]).output(), printed);
}

#[test]
fn a_take_of_another_release_may_end_otherwise_with_a_note() {
    let earlier = puck().replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    replay(&earlier, &[]).output();
    let moved = earlier.replace("[2 0 0]", "[5 0 0]");
    replay(&moved, &[]).ends(0, &["note: `take.json` is from Jounce 0.0.1", "moves things differently"]);
    replay(&moved, &["--for", "0.05s"]).ends(0, &["may move things differently"]);
    let failing = earlier.replace("[2 0 0]", "[5 0]");
    replay(&failing, &[]).ends(1, &[]);
    replay(&moved.replace(r#""0.0.1""#, "null"), &[]).ends(1, &["hash differs"]);
}

#[test]
fn what_is_not_a_whole_take_is_refused_with_the_cause() {
    let take = puck();
    let with_edit = |edit: &str| take.replace(r#""edits": []"#, &format!(r#""edits": [{edit}]"#));
    for (text, cause) in [
        (take[..take.len() / 2].to_owned(), "is cut short"),
        (r#"{"actuators": []}"#.into(), "not a take"),
        (take.replace(r#""format": 1"#, r#""format": 2, "new": 0"#), "format 2"),
        (take.replace(r#""seed""#, r#""sead""#), "`sead`"),
        (take.replace(',', ";"), "not valid JSON"),
        (with_edit(r#"{"t": 0, "jump": 1}"#), "in edit 1"),
        (with_edit(r#"{"t": -1, "seed": 1}"#), "`t` must be"),
    ] {
        assert_eq!(replay(&text, &[]).ends(1, &[cause]).stdout, "");
    }
    replay(&take, &["--seed", "1"]).ends(2, &["its own rate, seed"]);
}

#[test]
fn an_edited_take_replays_and_says_that_the_hash_differs() {
    let edited = puck().replace("[2 0 0]", "[5 0 0]");
    let run = replay(&edited, &["--csv", "-"]).ends(1, &["hash differs"]);
    let x: f64 = run.stdout.lines().last().unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!((x - 0.5).abs() < 1e-5, "{x}");
    replay(&edited, &["--for", "0.05s"]).output();
}

#[test]
fn a_take_never_replaces_what_the_run_reads() {
    let take = puck();
    let files =
        [("a.jnc", r#"(use "lib.txt")"#), ("lib.txt", PUCK), ("in.csv", "t,a\n0,1\n"), ("t.json", &take)];
    let folder = Folder::with(&files);
    folder.run(&["a.jnc", "--save", "a.jnc"]).ends(2, &["a script's name"]);
    folder.run(&["a.jnc", "--save", "./lib.txt"]).ends(2, &["the run reads it"]);
    folder.run(&["a.jnc", "--inputs", "in.csv", "--save", "in.csv"]).ends(2, &["the run reads it"]);
    folder.run(&["t.json", "--save", "t.json"]).ends(2, &["the run reads it"]);
    folder.run(&["a.jnc", "--json", "x.json", "--save", "x.json"]).ends(2, &["two outputs"]);
    folder.feed(&["repl", "a.jnc"], ":save lib.txt\n");
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

/// The system kills a process at the moment that a file of its passes `ulimit -f`.
#[cfg(unix)]
#[test]
fn a_kill_half_way_through_the_writing_leaves_the_old_take_whole() {
    let old = puck();
    let folder = Folder::with(&[("a.jnc", &"; padding\n".repeat(1000)), ("take.json", &old)]);
    let line = r#"ulimit -c 0; ulimit -f 2; exec "$0" a.jnc --save take.json"#;
    let mut shell = std::process::Command::new("sh");
    let run = shell.args(["-c", line, env!("CARGO_BIN_EXE_jounce")]).current_dir(folder.path("")).output();
    assert!(!run.unwrap().status.success());
    assert_eq!(folder.read("take.json"), old);
}
