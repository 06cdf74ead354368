//! `--inputs`.

use crate::{Folder, Run};

const CLEAN: &str = include_str!("files/drive.csv");

/// Prints the inputs whenever they change.
const ECHO: &str = r#"
(var last nil)
(each-step
  (let [now [(input "throttle") (input "stick") (pressed "jump")]]
    (when (not (= now last)) (println (time) now))
    (set! last now)))"#;

const ECHOED: &str =
    "0 [0.25 0 false]\n0.5 [1 [0.5 -1] true]\n1.25 [1 [0.5 0.75] false]\n2 [-0.5 [0 0.75] false]\n";

fn play(script: &str, table: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    let folder = Folder::with(&[("a.jnc", script)]);
    std::fs::write(folder.path("in.csv"), table).unwrap();
    folder.run(&[&["run", "a.jnc", "--inputs", "in.csv"], flags].concat())
}

fn echo(table: impl AsRef<[u8]>) -> String {
    play(ECHO, table, &["--for", "3s", "--hash"]).output()
}

#[test]
fn a_value_holds_until_the_next_and_an_empty_cell_changes_nothing() {
    assert_eq!(play(ECHO, CLEAN, &["--for", "3s"]).output(), ECHOED);
}

#[test]
fn files_as_people_save_them_give_the_same_run() {
    let continental = CLEAN.replace(',', ";").replace("0.", "0,").replace("1.", "1,");
    let tabs = CLEAN.replace(',', "\t");
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("sep=;\n{continental}"),
        continental.replace(';', "\t"),
        CLEAN.replace('\n', ",\n\n,,,,\n"),
        format!("Time, and what was pressed\nExported,2024\n\n{CLEAN}# the end\n"),
        CLEAN.replace("t,throttle,stick.x,stick.y,jump", " Time , THROTTLE ,Stick.X, \"stick.y\",Jump"),
        CLEAN.replacen("t,", "when,", 1),
        format!("# {CLEAN}"),
        "JUMP,Throttle (%),t [ms],stick.y,stick.x\n,25,0\nTRUE,100 %,500,-1,\"0,5\"\nno,,1.25s,75%\n,-50,2000,,0".into(),
    ];
    let expected = echo(CLEAN);
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(echo(&bytes), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_first_column_with_no_name_numbers_the_rows() {
    let expected = echo("t,throttle\n0,0.25\n0.5,1\n");
    assert_eq!(echo(",t,throttle\n0,0,0.25\n1,0.5,1\n"), expected);
    assert_eq!(echo("\"\",\"t\",\"throttle\"\n\"1\",0,0.25\n\"2\",0.5,1\n"), expected);
}

#[test]
fn a_column_matches_the_name_that_the_script_uses() {
    let script = r#"(println (input "leftFlap") (input "fire-button"))"#;
    assert_eq!(play(script, "t,LEFTFLAP,Fire Button\n0,90deg,1", &[]).output(), "1.5707963267948966 1\n");
}

#[test]
fn a_press_between_two_steps_lasts_one_step() {
    let script = r#"(each-step (when (pressed "jump") (println (time) (input "jump"))))"#;
    assert_eq!(play(script, "t,jump\n0.51,1\n0.52,0", &["--rate", "10", "--for", "1s"]).output(), "0.6 0\n");
}

#[test]
fn a_run_is_not_idle_before_its_last_row() {
    let script = r#"(defer (println (time) (input "a")))"#;
    assert_eq!(play(script, "t,a\n0,1\n5,", &["--rate", "10"]).output(), "5 1\n");
    // The step that sees the last change is taken.
    assert_eq!(play(script, "t,a\n5,2", &["--rate", "10"]).output(), "5.1 2\n");
    assert_eq!(play(script, "t,a\n90,1", &["--rate", "1"]).output(), "91 1\n");
}

#[test]
fn what_a_run_has_recorded_plays_back() {
    let record = r#"(record "a" (input "a")) (record "b" (input "b"))"#;
    let make = format!(r#"(each-step (set-input "a" (sin (time))) (set-input "b" [(time) -1])) {record}"#);
    let recorded = crate::script(&make, &["--for", "0.25s", "--csv", "-"]).output();
    assert_eq!(play(record, &recorded, &["--for", "0.25s", "--csv", "-"]).output(), recorded);
}

#[test]
fn eval_and_each_test_play_the_file_from_its_start() {
    let test = r#"(expect (= (input "throttle") 0.25)) (wait 1s) (expect (= (input "throttle") 1))"#;
    let folder =
        Folder::with(&[("in.csv", CLEAN), ("a.jnc", &format!("(test \"a\" {test}) (test \"b\" {test})"))]);
    assert!(folder.run(&["test", "--inputs", "in.csv"]).output().ends_with("2 passed, 0 failed\n"));
    let eval = folder.feed(&["eval", r#"(until (pressed "go")) (time)"#, "--inputs", "-"], "t,go\n1.5,1");
    assert_eq!(eval.output(), "1.5\n");
    folder.feed(&["eval", "-", "--inputs", "-"], CLEAN).ends(2, &["cannot hold both"]);
    folder.feed(&["run", "-", "--inputs", "-"], CLEAN).ends(2, &["`-` is given twice"]);
}

#[test]
fn an_output_never_replaces_the_file() {
    let folder = Folder::with(&[("in.csv", CLEAN), ("a.jnc", ECHO)]);
    folder.run(&["run", "a.jnc", "--inputs", "in.csv", "--csv", "./in.csv"]).ends(2, &["the run reads it"]);
    assert_eq!(folder.read("in.csv"), CLEAN);
}

#[test]
fn a_column_that_nothing_reads_is_warned_of() {
    play(r#"(input "throttle")"#, "t,trottle\n0,1", &[]).ends(
        0,
        &["nothing in this run has read the input `trottle`", "in.csv:1:3", "did you mean `throttle`?"],
    );
}

#[test]
fn a_column_of_notes_is_left_out_with_a_warning() {
    let run = play(r#"(println (input "a"))"#, "t,note,a\n0,\"go, now\",1\n1,,0", &[]);
    assert_eq!(run.ends(0, &["in.csv:1:3", "holds only words"]).stdout, "1\n");
}

#[test]
fn a_mistake_is_named_at_its_place_and_nothing_runs() {
    let mistakes: [(&[u8], &str, &str); 20] = [
        (b"", "1:1", "this file is empty"),
        (b"0,1\n1,0", "1:1", "no header that names the time and an input"),
        (b"t,a\n", "1:1", "no rows below this header"),
        (b"t,a\n2,1\n\n1,0", "4:1", "the times are out of order: 1 s comes after 2 s"),
        (b"t,a\n-1,1", "2:1", "a time cannot be negative"),
        (b"t,a\n0,1\n,1", "3:1", "this row has no time"),
        (b"t,a\n1:30,1", "2:1", "`1:30` is not a time"),
        (b"t,a\n3kg,1", "2:1", "`3kg` is not a time"),
        (b"t (kg),a\n3,1", "1:1", "its unit is for a mass"),
        (b"t,a (furlongs)\n3,1", "1:3", "unknown unit `furlongs`"),
        (b"t,a,b\n0,\"0,5\", fast\n1,,1", "2:10", "`fast` is not a number"),
        (b"t,a\n0,1\n#N/A,0", "3:1", "`#N/A` is not a time"),
        (b"t,a\n0,NaN", "2:3", "`NaN` is not a number"),
        (b"t,a\n0,0,5", "2:5", "decimal commas need semicolons"),
        (b"t,a, A\n0,1,1", "1:6", "the input `a` already has a column"),
        (b"t,a.x,a\n0,1,1", "1:7", "the input `a` already has a column"),
        (b"t,a\n0,1deg\n1,1N", "3:3", "this is a force, but its column holds an angle"),
        (b"t\ta\n0\t1,250", "2:3", "for decimals or for thousands"),
        (b"t;a\n0,5;1.250", "2:5", "for decimals or for thousands"),
        (b"t,a\n0,30\xb0", "2:5", "not in UTF-8"),
    ];
    for (table, place, message) in mistakes {
        let run = play("(println 1)", table, &[]).ends(1, &[&format!("in.csv:{place}"), message]);
        assert_eq!(run.stdout, "");
    }
    play("", b"PK\x03\x04\0\0", &[]).ends(2, &["is a workbook", "save the sheet as CSV"]);
    crate::script("", &["--inputs", "none.csv"]).ends(2, &["cannot read `none.csv`: there is no such file"]);
}

#[test]
fn a_table_plays_the_platformer_to_its_flag() {
    let file = |name: &str| format!("{}/tests/cli/files/platformer/{name}", env!("CARGO_MANIFEST_DIR"));
    let run = crate::jounce(&["test", &file("win.jnc"), "--inputs", &file("win.csv")]);
    assert!(run.output().ends_with("5 passed, 0 failed\n"));
}
