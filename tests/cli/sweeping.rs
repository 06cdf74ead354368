//! `sweep`.

use std::f64::consts::PI;

use crate::{Folder, PUCK, Run};

/// A throw at 10 m/s in a vacuum. `reach` is where it comes back to the height that it left, between two steps.
pub const THROW: &str = r#"
(param aim 20deg :range [0deg 90deg])
(param pace 10m/s)
(body "Ball" (ball 10cm) :velocity (* pace [(cos aim) (sin aim) 0]))
(var reach 0m)
(bind "Ball"
  (until (< (height) 0))
  (let [p (position) v (velocity)]
    (set! reach (- (x p) (* (y p) (/ (x v) (y v))))))
  (halt))"#;

const DICE: &str = r#"(param n 1) (var roll (random)) (during (* 0.5 roll)) (when (= n 3) (throw "three"))"#;

fn sweep(script: &str, flags: &str) -> Run {
    let folder = Folder::with(&[("a.jnc", script)]);
    folder.run(&["sweep", "a.jnc"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

fn numbers(row: &str) -> Vec<f64> {
    row.split(',').filter(|cell| !cell.is_empty()).map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn a_row_for_each_combination_has_the_range_of_a_throw() {
    let table = sweep(THROW, "--vary aim=15deg:75deg:5 --vary pace=5,36km/h --measure reach").output();
    assert_eq!(table.lines().next(), Some("aim,pace,reach,error"));
    let rows: Vec<_> = table.lines().skip(1).map(numbers).collect();
    assert_eq!(rows.len(), 10);
    for (index, row) in rows.iter().enumerate() {
        let (aim, pace) = ((index / 2 + 1) as f64 * PI / 12.0, [5.0, 10.0][index % 2]);
        assert!((row[0] - aim).abs() < 1e-15 && row[1] == pace, "{row:?}");
        assert!((row[2] - pace * pace * libm::sin(2.0 * aim) / 9.81).abs() < 0.03, "{row:?}");
    }
}

#[test]
fn any_number_of_jobs_or_of_shards_gives_the_same_bytes() {
    let table =
        |flags: &str| sweep(DICE, &format!("--vary n=1:3:3 --vary seed=1:7:7 --measure roll {flags}")).stdout;
    let whole = table("--jobs 1");
    assert_eq!(whole.lines().count(), 22);
    assert_eq!([table("--jobs 2"), table("--jobs 9")], [whole.clone(), whole.clone()]);
    let (header, rows) = whole.split_once('\n').unwrap();
    for shards in [4, 23] {
        let shard = |number| {
            table(&format!("--shard {number}/{shards}")).strip_prefix(header).unwrap()[1..].to_owned()
        };
        assert_eq!((1..=shards).map(shard).collect::<String>(), rows);
    }
}

#[test]
fn a_row_is_what_run_gives_with_those_flags() {
    let table = sweep(DICE, "--vary seed=4,5 --measure roll").output();
    let alone = crate::script(&format!("{DICE} (println roll)"), &["--seed", "5"]).output();
    assert_eq!(table.lines().last().unwrap(), format!("5,{},", alone.trim()));
    assert!(!table.lines().nth(1).unwrap().contains(alone.trim()));
}

#[test]
fn a_failed_run_is_a_row_with_its_error() {
    let run = sweep(DICE, "--vary n=2:4:3 --measure twice=n").ends(0, &["1 of 3 runs failed", "--set n=3"]);
    assert_eq!(run.stdout, "n,twice,error\n2,2,\n3,,three (a.jnc:1:69)\n4,4,\n");
    sweep(DICE, "--vary n=3 --measure n2=n").ends(1, &["1 of 1 run failed"]);
    let outside = sweep(THROW, "--vary aim=2,1 --measure reach").ends(0, &[]);
    assert!(outside.stdout.contains("2,,\"`aim` is 2, which is outside its range"), "{outside:?}");
}

#[test]
fn mistakes_are_found_before_any_run() {
    for (flags, code, phrase) in [
        ("--vary aimm=1,2 --measure reach", 2, "did you mean `aim`?"),
        ("--vary aim=1s:2s:3 --measure reach", 2, "`aim` is an angle"),
        ("--vary aim=1,2 --measure raech", 1, "did you mean `reach`?"),
        ("--vary aim=1,2 --measure raech", 1, "--measure:1:1"),
        ("--vary aim=1,2 --measure aim", 2, "two columns"),
        ("--vary aim=1,2 --set aim=1 --measure reach", 2, "given twice"),
        ("--vary seed=0:1:3 --measure reach", 2, "`seed` cannot be `0.5`"),
        ("--vary aim=1,2 --measure reach --shard 0/2", 2, "counts from 1"),
        ("--vary aim=1 --measure reach --plot a.svg", 2, "one or two parameters"),
        ("--vary aim=1,2 --measure reach --csv a.png --plot a.png", 2, "two outputs"),
    ] {
        assert_eq!(sweep(THROW, flags).ends(code, &[phrase]).stdout, "", "{flags}");
    }
    let folder = Folder::with(&[("scene", PUCK)]);
    folder
        .run(&["sweep", "scene", "--vary", "seed=1", "--measure", "1", "--csv", "scene"])
        .ends(2, &["reads it"]);
    assert_eq!(folder.read("scene"), PUCK);
}

#[test]
fn one_parameter_makes_a_curve_and_two_a_heat_map() {
    let script = "(param a 1m) (param b 1) (def both (* a b))";
    let curve = sweep(script, "--vary a=0:50cm:6 --vary seed=1,2 --measure both --plot -").output();
    assert!(curve.contains("a (cm)") && curve.contains("━ both") && !curve.contains("error"), "{curve}");
    let map = sweep(script, "--vary a=0,1 --vary b=1,2 --measure both --plot -").output();
    assert!(map.contains("both: 0 ·░▒▓█ 2\n2 ┤········████████\n1 ┤········▒▒▒▒▒▒▒▒\n"), "{map}");
    let close = sweep(script, "--vary a=1,2 --vary b=1000.1,1000.2 --measure x=b --plot -").output();
    assert!(close.contains("x: 1000.1 ·░▒▓█ 1000.2\n1000.2 ┤█"), "{close}");

    let folder = Folder::with(&[("a.jnc", script)]);
    let flags = ["--vary", "a=0,1,2", "--vary", "b=1,2", "--measure", "both", "--plot", "map.svg"];
    assert_eq!(folder.run(&[&["sweep", "a.jnc"], &flags[..]].concat()).output().lines().count(), 7);
    assert!(folder.read("map.svg").contains("both"));
}

/// Its commands need GNU parallel, which `.ci/run` installs.
#[cfg(unix)]
#[test]
#[ignore = "needs GNU parallel"]
fn the_manuals_commands_run_and_its_shards_merge_to_the_whole() {
    let manual = include_str!("../../docs/tuning.md");
    let blocks =
        |fence: &'static str| manual.split(fence).skip(1).map(|block| block.split("```").next().unwrap());
    let folder = Folder::with(&[("shot.jnc", blocks("```clojure\n").next().unwrap())]);
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_jounce")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let shell = |script: &str| {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-ec", script]).current_dir(folder.path("")).env("PATH", &path);
        let output = shell.env("SLURM_CPUS_PER_TASK", "2").env("SLURM_ARRAY_TASK_ID", "5").output().unwrap();
        assert!(output.status.success(), "{script}\n{output:?}");
    };
    blocks("```sh\n").for_each(shell);
    let whole =
        folder.run(&["sweep", "shot.jnc", "--vary", "aim=10deg:80deg:71", "--measure", "reach"]).output();
    assert_eq!((folder.read("all.csv"), whole.lines().count()), (whole.clone(), 72));

    let part = folder.read("part-5.csv");
    std::fs::remove_file(folder.path("part-5.csv")).unwrap();
    blocks("```bash\n").for_each(shell);
    assert_eq!(folder.read("part-5.csv"), part);
}

#[test]
fn a_sweep_in_which_every_run_fails_leaves_an_older_table_alone() {
    let folder = Folder::with(&[("a.jnc", PUCK), ("old.csv", "old")]);
    let sweep = |measure, file| {
        folder.run(&[
            "sweep",
            "a.jnc",
            "--for",
            "0",
            "--vary",
            "seed=1,2",
            "--measure",
            measure,
            "--csv",
            file,
        ])
    };
    sweep(r#"v=(speed "Pukc")"#, "old.csv").ends(1, &["2 of 2 runs failed", "`old.csv` is left as it was"]);
    assert_eq!(folder.read("old.csv"), "old");
    sweep("h=(:heigt {:height 1})", "old.csv").ends(0, &["no run gave a result"]);
    assert_eq!(folder.read("old.csv"), "old");
    sweep(r#"v=(speed "Pukc")"#, "new.csv").ends(1, &[]);
    assert_eq!(folder.read("new.csv").matches("Pukc").count(), 2);
    sweep(r#"v=(speed "Puck")"#, "old.csv").output();
    assert_eq!(folder.read("old.csv"), "seed,v,error\n1,2,\n2,2,\n");
}
