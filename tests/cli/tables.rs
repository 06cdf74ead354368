//! `--csv`, `--json`, `--record` and `--every`.

use serde_json::json;

use crate::{Folder, PUCK, script};

/// At four steps a second, for one second.
fn csv(text: &str, flags: &[&str]) -> String {
    let folder = Folder::with(&[("a.jnc", text)]);
    let run = |file| {
        folder.run(&[&["a.jnc", "--rate", "4", "--for", "1s", "--csv", file], flags].concat()).output()
    };
    assert_eq!(run("a.csv"), "");
    assert_eq!(folder.names(), ["a.csv", "a.jnc"]);
    assert_eq!(run("-"), folder.read("a.csv"));
    folder.read("a.csv")
}

#[test]
fn without_records_the_columns_are_the_named_moving_bodies() {
    let text =
        format!("{PUCK} (body (ball 1) :at [0 9 0]) (body \"Post\" (ball 1) :at [0 5 0] :type :fixed)");
    assert_eq!(csv(&text, &["--every", "0.5s"]), "t,Puck.x,Puck.y,Puck.z\n0,0,0,0\n0.5,1,0,0\n1,2,0,0\n");
}

#[test]
fn records_come_in_order_and_then_the_flags() {
    let flags = ["--every", "1s", "--record", "(speed \"Puck\")", "--record", "late=(= (time) 1)"];
    let table = csv(&format!("{PUCK} (record \"v\" (velocity \"Puck\")) (record :n [1 2 3 4])"), &flags);
    let header = "t,v.x,v.y,v.z,n.0,n.1,n.2,n.3,\"(speed \"\"Puck\"\")\",late";
    assert_eq!(table, format!("{header}\n0,2,0,0,1,2,3,4,2,false\n1,2,0,0,1,2,3,4,2,true\n"));
}

#[test]
fn a_rotation_is_the_four_numbers_of_its_quaternion() {
    let table = csv("(record \"r\" (quat 1 -1 1 1))", &[]);
    assert!(table.starts_with("t,r.x,r.y,r.z,r.w\n0,0.5,-0.5,0.5,0.5\n"), "{table}");
}

#[test]
fn a_record_that_starts_late_or_ends_early_has_empty_cells() {
    let text =
        format!("{PUCK} (after 0.3s (during 0.3s (record \"a\" 1)) (record \"b\" 2) (record \"c\" nil))");
    assert_eq!(csv(&text, &[]), "t,a,b,c\n0,,,\n0.25,,,\n0.5,1,,\n0.75,,2,\n1,,2,\n");
}

#[test]
fn records_of_one_name_share_a_column_only_in_turn() {
    let text = "(par (seq (during 0.3s (record \"a\" 1)) (wait 0.3s) (record \"a\" 3)) (record \"a\" 2) (record \"t\" 4))";
    assert_eq!(csv(text, &[]), "t,a,a#2,t#2\n0,1,2,4\n0.25,1,2,4\n0.5,,2,4\n0.75,3,2,4\n1,3,2,4\n");
}

#[test]
fn every_takes_the_first_step_at_or_after_each_multiple() {
    assert_eq!(csv("", &["--every", "0.3s"]), "t\n0\n0.5\n0.75\n1\n");
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let text = r#"(record "=1+1" "@SUM(A1)") (record "n" -1) (record "s" "a,\"b\"")"#;
    assert_eq!(csv(text, &["--every", "2s"]), "t,'=1+1,n,s\n0,'@SUM(A1),-1,\"a,\"\"b\"\"\"\n");
}

#[test]
fn json_is_an_object_for_each_row() {
    let folder =
        Folder::with(&[("a.jnc", r#"(record "=s" "=1") (record "i" inf) (after 0.5s (record "b" true))"#)]);
    folder.run(&["a.jnc", "--rate", "1", "--for", "1s", "--json", "a.json", "--csv", "a.csv"]).output();
    let rows =
        json!([{"t": 0, "=s": "=1", "i": null, "b": null}, {"t": 1, "=s": "=1", "i": null, "b": true}]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&folder.read("a.json")).unwrap(), rows);
    assert_eq!(folder.read("a.csv"), "t,'=s,i,b\n0,'=1,inf,\n1,'=1,inf,true\n");
}

#[test]
fn recording_does_not_change_the_hash() {
    let text = format!("{PUCK} (var p nil) (after 0.1s (set! p (spawn (random) (wait 9s))))");
    let hash = |flags: &[&str]| {
        let output = script(&text, &[&["--hash", "--for", "0.5s"], flags].concat()).output();
        output.lines().last().unwrap().to_owned()
    };
    assert_eq!(hash(&[]), hash(&["--csv", "a.csv", "--record", "(random)", "--record", "(integral 1)"]));
}

#[test]
fn a_table_on_standard_output_has_it_to_itself() {
    assert_eq!(script("(println \"hi\")", &["--csv", "-"]).ends(0, &["hi\n"]).stdout, "t\n0\n");
}

#[test]
fn a_file_keeps_a_column_that_comes_too_late_for_standard_output() {
    let folder = Folder::with(&[("a.jnc", "(record \"a\" 1) (after 11s (record \"b\" 2))")]);
    let run = folder.run(&["a.jnc", "--rate", "1000", "--for", "12s", "--csv", "-", "--json", "a.json"]);
    let table = run.ends(0, &["`b` began after the header was printed"]).stdout;
    assert_eq!((table.lines().count(), table.lines().last()), (12_002, Some("12,1")));
    assert!(folder.read("a.json").ends_with("{\"t\":12,\"a\":1,\"b\":2}\n]\n"));
}

#[test]
fn a_failed_run_writes_its_rows_unless_it_never_began() {
    let files = [
        ("a.csv", "old"),
        ("load.jnc", "(oops)"),
        ("start.jnc", "(throw 1)"),
        ("late.jnc", "(after 1.5s (throw 1))"),
    ];
    let folder = Folder::with(&files);
    for (file, table) in [("load.jnc", "old"), ("start.jnc", "old"), ("late.jnc", "t\n0\n1\n2\n")] {
        folder.run(&[file, "--rate", "1", "--csv", "a.csv"]).ends(1, &[]);
        assert_eq!(folder.read("a.csv"), table);
    }
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_run() {
    let cases = [
        (&["--csv", "none/a.csv"][..], "cannot write `none/a.csv`: its folder does not exist"),
        (&["--json", "."], "cannot write `.`: it is a folder"),
        (&["--csv", "a.csv", "--json", "./a.csv"], "two outputs go to `./a.csv`"),
        (&["--csv", "-", "--json", "-"], "two outputs go to `-`"),
        (&["--csv", "other.jnc"], "`other.jnc` is a script's name"),
        (&["--csv", "a.csv", "--record", "height 1"], "`--record` takes one form"),
    ];
    for (flags, message) in cases {
        assert_eq!(script("(println 1)", flags).ends(2, &[message]).stdout, "");
    }
    script("", &["--csv", "a.csv", "--record", "(hieght)"]).ends(1, &["(hieght)", "`height`"]);
    script("", &["--csv", "a.csv", "--record", "(time"]).ends(1, &["never closed", "[--record:1:1]"]);
}

#[test]
fn an_output_never_replaces_a_file_that_the_run_ends_before_reading() {
    let script = "(param n 1) (def rig \"rig.json\") (after 5s (load-actuators rig))";
    let folder = Folder::with(&[("a.jnc", script), ("rig.json", "[]")]);
    for flag in ["--json", "--save"] {
        folder.run(&["run", "a.jnc", "--for", "0.1s", flag, "rig.json"]).ends(2, &["the run reads it"]);
    }
    let sweep =
        ["sweep", "a.jnc", "--for", "0.1s", "--vary", "n=1,2", "--measure", "m=n", "--csv", "rig.json"];
    folder.run(&sweep).ends(2, &["the run reads it"]);
    assert_eq!(folder.read("rig.json"), "[]");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = Folder::with(&[("main", "(use \"part\")"), ("part", "(def n 1)")]);
    for file in ["main", "./part"] {
        folder
            .run(&["run", "main", "--csv", file])
            .ends(2, &[&format!("cannot write `{file}`: the run reads it")]);
    }
    assert_eq!([folder.read("main"), folder.read("part")], ["(use \"part\")", "(def n 1)"]);
}

#[test]
fn only_a_hundred_bodies_that_are_made_after_the_start_get_columns() {
    let shots = r#"(dotimes [i 120] (body (str "old" i) (ball 0.1) :at [0 0 (inc i)]))
                   (var fired 0)
                   (every 0.1 (set! fired (inc fired))
                     (let [shot (body (str "shot" fired) (ball 0.1) :velocity [9 0 0])]
                       (spawn (after 0.5 (remove shot)))))"#;
    let run = |flags: &[&str]| script(shots, &[&["--rate", "10", "--csv", "-", "--for"], flags].concat());
    let table = run(&["30s"]).ends(0, &["first 100 bodies made after the start", "`--record`"]).stdout;
    let header = table.lines().next().unwrap();
    assert_eq!(header.matches("old").count(), 3 * 120);
    let at_start = run(&["0"]).output().matches("shot").count();
    assert_eq!(header.matches("shot").count(), at_start + 3 * 100);
    run(&["9s"]).output();
    assert!(run(&["30s", "--record", "fired"]).output().starts_with("t,fired\n"));
}

#[test]
fn json_on_standard_output_gains_a_column_that_comes_late() {
    let text = "(record \"a\" 1) (after 11s (record \"b\" 2))";
    let rows = script(text, &["--rate", "1000", "--for", "12s", "--json", "-"]).output();
    assert!(rows.ends_with("{\"t\":12,\"a\":1,\"b\":2}\n]\n"));
}
