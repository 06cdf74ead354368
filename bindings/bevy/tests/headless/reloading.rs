//! Files on disk, and Bevy's watcher.

use bevy::prelude::*;
use bevy_jounce::prelude::*;

use crate::support::*;

#[test]
fn a_save_replaces_the_script_unless_it_is_broken() {
    let mut game = Game::new();
    let text =
        |x| format!(r#"(zone "Porch" (ball 1)) (spawn (defer (println "end" {x})) (spring-to [{x} 0 0]))"#);
    let script = game.save("door.jnc", text(1));
    let door = game.spawn(Script::new(script));
    game.run(0.1);

    game.save("door.jnc", "(spring-to [2 0 0]");
    game.run(3.0);
    assert!(game.take_log().contains("door.jnc:1:1: error"));
    assert_near(game.position(door), [1.0, 0.0, 0.0], 1e-3);

    game.save("door.jnc", text(3));
    game.run(3.0);
    assert_eq!(game.printed(), ["end 1"]);
    assert_near(game.position(door), [3.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_script_that_was_broken_from_the_start_runs_once_it_is_fixed() {
    let mut game = Game::new();
    let script = game.save("door.jnc", "(prnitln 1)");
    game.spawn(Script::new(script));
    game.run(0.1);
    assert!(game.take_log().contains("println"));
    game.save("door.jnc", "(println 1)");
    game.run(0.1);
    assert_eq!(game.printed(), ["1"]);
}

#[test]
fn files_that_scripts_and_scenes_use_and_read_are_found_beside_them_and_watched() {
    for is_scene in [false, true] {
        let mut game = Game::new();
        // The handles are dropped, so it is the plugin that keeps these watched.
        game.write("shared.jnc", "(defn boost [x] (* 2 x))");
        game.write("stats.json", r#"{"hp": 10}"#);
        let text =
            r#"(use "shared.jnc") (def hp (boost (:hp (read-data "stats.json")))) (every 1s (println hp))"#;
        let script = game.save("main.jnc", text);
        if is_scene {
            game.spawn(JounceScene::new(script))
        } else {
            game.spawn(Script::new(script))
        };
        let last_printed = |game: &mut Game| {
            game.run(1.25);
            game.printed().pop().unwrap()
        };
        assert_eq!(last_printed(&mut game), "20");
        game.save("stats.json", r#"{"hp": 7}"#);
        assert_eq!(last_printed(&mut game), "14");
        game.save("shared.jnc", "(defn boost [x] (* 3 x))");
        assert_eq!(last_printed(&mut game), "21");
    }
}

#[test]
fn a_path_is_relative_to_its_script_and_stays_within_the_assets() {
    let mut game = Game::new();
    game.write("stats.json", "5");
    let inside = game.save("enemies/inside.jnc", r#"(println (read-data "../stats.json"))"#);
    game.spawn(Script::new(inside));
    game.run(DT);
    assert_eq!(game.printed(), ["5"]);
    let outside = game.save("outside.jnc", r#"(read-data "../stats.json")"#);
    game.spawn(Script::new(outside));
    game.run(DT);
    assert!(game.take_log().contains("cannot read `../stats.json`: it is outside the game's assets"));
}

#[test]
fn files_as_windows_saves_them_give_the_same_result_and_other_encodings_an_error() {
    let mut game = Game::new();
    let text = "\u{feff};; door\r\n(println \"é\")\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (path, bytes) in [("marked.jnc", text.as_bytes()), ("wide.jnc", &wide)] {
        let script = game.save(path, bytes);
        game.spawn(Script::new(script));
    }
    game.run(DT);
    assert_eq!(game.printed(), ["é", "é"]);
    let latin = game.save("latin.jnc", b"(println \"\xe9\")");
    game.spawn(Script::new(latin));
    game.run(DT);
    assert!(game.take_log().contains("latin.jnc:1:11: error: this file is not in UTF-8"));
}
