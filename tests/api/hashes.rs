//! The examples reach their pinned hashes. `bindings/web` checks the same file on wasm32.

use std::fs;

use jounce::MotionRuntime;
use similar::TextDiff;

use super::examples::paths;

const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/hashes.txt");
const REWRITE: &str = "JOUNCE_BLESS=1 cargo test --test api pinned";

/// Rapier's soft bodies call the platform's `exp`, `pow` and `acos`, whose last bits vary.
const UNPINNED: [&str; 1] = ["rope-cloth"];

/// Seconds: long enough for things in the examples to land, collide and break.
const LENGTH: f64 = 3.0;

/// An example's name and its hash after a short run.
fn hash_line(example: &str) -> String {
    let read = |name: &str| fs::read(format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")));
    let (mut runtime, file) = (MotionRuntime::new(), format!("{example}.jnc"));
    runtime.set_loader(read);
    runtime.set_source(&file, str::from_utf8(&read(&file).unwrap()).unwrap()).unwrap();
    while runtime.time() < LENGTH {
        let report = runtime.step();
        assert!(report.errors().is_empty(), "{}", report.errors()[0]);
    }
    format!("{example} {:016x}", runtime.state_hash())
}

#[test]
#[cfg_attr(not(feature = "deterministic"), ignore = "without it, each platform has its own bits")]
fn the_examples_reach_their_pinned_hashes() {
    let mut found = format!("# Made by `{REWRITE}`.\n");
    for path in paths() {
        let example = path.file_stem().unwrap().to_str().unwrap();
        if !UNPINNED.contains(&example) {
            found += &(hash_line(example) + "\n");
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
