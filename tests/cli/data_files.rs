//! Data files and height maps are inputs of a run, as meshes are.

use super::*;

const SCENE: &str = r#"(body "Hill" (heightfield "hill.png" [4 4] :height 10m) :type :fixed)
(println (read-data "crates.csv") (round (y (:point (ray [0 20 0] [0 -1 0])))))"#;

fn folder(table: &str) -> Folder {
    let folder = Folder::with(&[("a.jnc", SCENE), ("crates.csv", table)]);
    fs::write(folder.path("hill.png"), include_bytes!("../scripts/data-files/files/grey8.png")).unwrap();
    folder
}

#[test]
fn a_take_holds_them_and_no_output_replaces_them() {
    let folder = folder("mass\n2\n");
    folder.run(&["run", "a.jnc", "--for", "0.1s", "--csv", "crates.csv"]).ends(2, &["the run reads it"]);
    folder
        .run(&["run", "a.jnc", "--for", "0.1s", "--save", "take.json"])
        .ends(0, &["crates.csv", "hill.png"]);
    ["crates.csv", "hill.png"].iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    assert!(folder.run(&["run", "take.json"]).ends(0, &[]).stdout.starts_with("[{:mass 2}] 5\n"));
}

#[test]
fn a_mistake_is_shown_in_its_file_with_the_call_that_read_it() {
    folder("name,mass\ncrate,2,5\n").run(&["run", "a.jnc"]).ends(1, &["crates.csv:2:9", "a.jnc:2"]);
}

#[test]
fn they_count_towards_the_limits() {
    let folder = folder(&format!("a,b\n{}", "1,2\n".repeat(20_000)));
    for (flag, limit) in
        [("--max-file-size", "50000"), ("--max-instructions", "100000"), ("--max-memory", "1500000")]
    {
        folder.run(&["run", "a.jnc", flag, limit]).ends(1, &[flag]);
    }
}
