//! The `arena` example, played from tables of inputs.

use crate::jounce;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/files/arena");

/// Runs the tests of `NAME.jnc` with the inputs of `NAME.csv`.
fn play(name: &str, flags: &[&str]) {
    let [script, inputs] = ["jnc", "csv"].map(|extension| format!("{FILES}/{name}.{extension}"));
    jounce(&[&["test", &script, "--inputs", &inputs], flags].concat()).output();
}

#[test]
fn the_keys_move_the_hero() {
    play("running", &["--set", "enemies=1"]);
}

#[test]
fn a_missile_wounds_an_enemy_which_flees() {
    play("duel", &["--set", "enemies=1"]);
}

#[test]
fn a_battle_with_the_whole_crowd_keeps_its_count() {
    play("battle", &[]);
}

#[test]
fn killing_the_last_enemy_wins() {
    let inputs = format!("{FILES}/duel.csv");
    let printed = jounce(&["run", "arena", "--set", "enemies=1", "--inputs", &inputs]).output();
    assert!(printed.starts_with("Won") && printed.ends_with("Kills: 1.\n"), "{printed}");
}

#[test]
fn a_hero_who_never_fires_loses() {
    let printed = jounce(&["run", "arena", "--set", "enemies=5"]).output();
    assert!(printed.starts_with("Lost") && printed.ends_with("Kills: 0.\n"), "{printed}");
}
