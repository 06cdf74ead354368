//! Events, inputs, words and errors, between the game and its scripts.

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy_jounce::prelude::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Score(f64);

fn add_score(world: &mut World, points: f64) -> f64 {
    let mut score = world.get_resource_or_init::<Score>();
    score.0 += points;
    score.0
}

fn take<M: Message>(game: &mut Game) -> Vec<M> {
    game.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn key(game: &mut Game, logical_key: Key, state: ButtonState) {
    let (key_code, window) = (KeyCode::F1, Entity::PLACEHOLDER);
    game.world_mut().write_message(KeyboardInput {
        key_code,
        logical_key,
        state,
        text: None,
        repeat: false,
        window,
    });
}

#[test]
fn events_go_both_ways() {
    let mut game = Game::new();
    let door = game.scripted("(on :knock [e] (emit :opened {:door (self) :for (:who e)}))", ());
    game.run(DT);
    game.jounce().emit("knock", Value::record([("who", "Ada".into())])).unwrap();
    game.run(DT);
    let [event] = &take::<ScriptEvent>(&mut game)[..] else { panic!("there is not one event") };
    assert_eq!((&*event.kind, event.data.get("for"), event.scene), ("opened", Some(&"Ada".into()), None));
    let name: String = event.data.get("door").unwrap().clone().try_into().unwrap();
    assert_eq!(game.named(&name), Some(door));
}

#[test]
fn inputs_go_both_ways() {
    let mut game = Game::new();
    game.scripted(r#"(each-step (set-input "rumble" (* 2 (input "throttle"))))"#, ());
    game.jounce().set_input("throttle", 0.25).unwrap();
    game.run(2.0 * DT);
    assert_eq!(game.jounce().input("rumble"), 0.5.into());
}

#[test]
fn controls_follow_the_keyboard_and_a_tap_between_steps_counts() {
    let mut game = Game::new();
    let text =
        r#"(controls {"run" ["left" "right"] "fire" "x"}) (whenever (just-pressed "fire") (println "bang"))"#;
    game.scripted(text, ());
    game.run(DT);
    key(&mut game, Key::ArrowLeft, ButtonState::Pressed);
    key(&mut game, Key::Character("X".into()), ButtonState::Pressed);
    key(&mut game, Key::Character("X".into()), ButtonState::Released);
    game.frame(0.0);
    game.run(0.1);
    assert_eq!(game.printed(), ["bang"]);
    assert_eq!(game.eval(r#"[(input "run") (input "fire")]"#).to_string(), "[-1 0]");
    key(&mut game, Key::ArrowRight, ButtonState::Pressed);
    game.run(DT);
    assert_eq!(game.jounce().input("run"), 0.into());
}

#[test]
fn a_word_reads_and_changes_the_world_from_a_script_and_from_a_scene() {
    let mut game = Game::with(|app| {
        app.add_script_word(HostWord::new("add-score"), add_score);
    });
    game.scripted("(println (add-score 2))", ());
    let scene = game.asset("(println (add-score 10)) (after 0.1s (add-score 100))");
    game.spawn(JounceScene::new(scene));
    game.run(0.25);
    assert_eq!(game.printed(), ["2", "12"]);
    assert_eq!(game.world().resource::<Score>().0, 112.0);
}

#[test]
fn a_word_may_despawn_a_body_that_scripts_are_moving() {
    let zap = |world: &mut World, name: String| {
        world.resource::<BodyNames>().entity(&name).is_some_and(|entity| world.despawn(entity))
    };
    let mut game = Game::with(|app| {
        app.add_script_word(HostWord::new("zap"), zap);
    });
    game.scripted("(move-to [1 0 0] 1s)", Name::new("Prey"));
    game.scripted(r#"(wait 0.1s) (println (zap "Prey") (exists "Prey"))"#, ());
    game.run(0.25);
    assert_eq!(game.printed(), ["true false"]);
    assert!(game.jounce().programs().is_empty());
}

#[test]
fn an_error_is_logged_with_its_file_and_line_and_ends_no_other_script() {
    let mut game = Game::new();
    let broken = game.save("doors/stuck.jnc", "(wait 0.1s)\n(println (position \"Nobody\"))");
    game.spawn((Name::new("Door"), Script::new(broken)));
    let other = game.scripted("(move-to [1 0 0] 0.5s)", ());
    game.run(7.0 * DT);
    let [ScriptProblem { problem, .. }] = &take(&mut game)[..] else { panic!("there is not one problem") };
    assert_eq!(problem.target.as_deref(), Some("Door"));
    let log = game.take_log();
    assert!(log.contains("ERROR jounce: doors/stuck.jnc:2:20: error: "), "{log}");
    assert!(
        log.contains("    2 | (println (position \"Nobody\"))\n      |                    ^^^^^^^^"),
        "{log}"
    );
    game.run(0.5);
    assert_eq!(game.position(other).x, 1.0);
}

#[test]
fn a_script_that_does_not_load_is_reported_once_for_a_crowd() {
    let mut game = Game::new();
    let script = Script::new(game.asset("(wait 90deg)"));
    for _ in 0..20 {
        game.spawn(script.clone());
        game.run(DT);
    }
    assert_eq!(game.take_log().matches("test.jnc:1:7: error").count(), 1);
}
