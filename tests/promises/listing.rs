//! Compares what the code promises with a listing in this folder. A line is one thing that a user may rely on, so a
//! compatible change only adds lines.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const ADD: &str = "JOUNCE_BLESS=1 cargo test --lib --test promises promises";

pub fn check(file: &str, made: Vec<String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises").join(file);
    let may_add = std::env::var_os("JOUNCE_BLESS").is_some_and(|value| value == "1");
    if let Err(complaint) = compare(&path, &made, may_add) {
        panic!("{complaint}");
    }
}

fn compare(listing: &Path, made: &[String], may_add: bool) -> Result<(), String> {
    let (text, file) = (fs::read_to_string(listing).unwrap(), listing.display());
    let listed: BTreeSet<&str> = text.lines().collect();
    let made: BTreeSet<&str> = made.iter().map(String::as_str).collect();
    let broken: String = listed.difference(&made).map(|line| format!("- {line}\n")).collect();
    let new: String = made.difference(&listed).map(|line| format!("+ {line}\n")).collect();
    if !broken.is_empty() {
        return Err(format!(
            "this breaks promises in {file}:\n{broken}{new}\
             Put them back. Edit a line yourself only if all that relied on it still works."
        ));
    }
    match (new.is_empty(), may_add) {
        (true, _) => Ok(()),
        (false, true) => {
            fs::write(listing, Vec::from_iter(made).join("\n") + "\n").map_err(|error| error.to_string())
        }
        (false, false) => Err(format!("{file} lacks these:\n{new}To promise them for good, run `{ADD}`.")),
    }
}

#[test]
fn blessing_adds_lines_and_never_removes_one() {
    let folder = tempfile::tempdir().unwrap();
    let listing = folder.path().join("listing.txt");
    fs::write(&listing, "b\r\n").unwrap();
    let compare = |made: [&str; 2], may_add| compare(&listing, &made.map(String::from), may_add);

    assert!(compare(["b", "a"], false).unwrap_err().contains("+ a\n"));
    assert_eq!(compare(["b", "a"], true), Ok(()));
    assert_eq!(compare(["b", "a"], false), Ok(()));
    assert!(compare(["a", "c"], true).unwrap_err().contains("- b\n+ c\n"));
    assert_eq!(fs::read_to_string(&listing).unwrap(), "a\nb\n");
}
