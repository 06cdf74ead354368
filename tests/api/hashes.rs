//! The examples reach their pinned hashes. `tests/wasm/run` checks the same file on a second target.

use std::fs;

use similar::TextDiff;

use super::examples::paths;
use super::hash_line::hash_line;

const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/hashes.txt");
const REWRITE: &str = "JOUNCE_BLESS=1 cargo test --test api pinned";

/// Rapier's soft bodies call the platform's `exp`, `pow` and `acos`, whose last bits vary.
const UNPINNED: [&str; 1] = ["rope-cloth"];

#[test]
#[cfg_attr(not(feature = "deterministic"), ignore = "without it, each platform has its own bits")]
fn the_examples_reach_their_pinned_hashes() {
    let read = |name: &str| fs::read(format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")));
    let mut found = format!("# Made by `{REWRITE}`.\n");
    for path in paths() {
        let example = path.file_stem().unwrap().to_str().unwrap();
        if !UNPINNED.contains(&example) {
            found += &(hash_line(example, read) + "\n");
        }
    }
    if std::env::var_os("JOUNCE_BLESS").is_some_and(|value| value == "1") {
        fs::write(PINNED, &found).unwrap();
    }
    // Git may check text out with either ending of line.
    let pinned = fs::read_to_string(PINNED).unwrap().replace('\r', "");
    let changes = TextDiff::from_lines(&pinned, &found).unified_diff().context_radius(0).to_string();
    assert!(pinned == found, "{changes}If motion was meant to change, run `{REWRITE}`.");
}
