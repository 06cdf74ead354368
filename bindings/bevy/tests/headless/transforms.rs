//! Entities that are only a `Transform`.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_jounce::prelude::*;

use crate::support::*;

#[test]
fn a_move_is_half_done_at_half_time_and_keeps_the_scale() {
    let mut game = Game::new();
    let start = Transform::from_xyz(1.0, 0.0, 0.0).with_scale(Vec3::splat(2.0));
    let door = game.scripted("(move-to [3 4 0] 1s :ease :linear)", start);
    game.run(0.5);
    assert_near(game.position(door), [2.0, 2.0, 0.0], 1e-5);
    game.run(1.0);
    assert_eq!(*game.get::<Transform>(door), start.with_translation(Vec3::new(3.0, 4.0, 0.0)));
}

#[test]
fn a_critically_damped_spring_follows_its_closed_form() {
    let mut game = Game::new();
    let body = game.scripted("(spring-to [1 0 0] :spring (spring :response 1s :ratio 1))", ());
    game.run(0.25);
    let turns = TAU * 0.25;
    assert_near(game.position(body), [1.0 - (1.0 + turns) * (-turns).exp(), 0.0, 0.0], 1e-4);
}

#[test]
fn a_child_reaches_its_place_in_the_world_under_a_turned_scaled_and_moving_parent() {
    let mut game = Game::new();
    let child = game.scripted("(move-to [1 2 3] 1s)", Transform::from_xyz(1.0, 0.0, 0.0));
    let frame =
        Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::new(2.0, 3.0, 4.0));
    let parent = game.scripted("(move-to [10 0 0] 1s :ease :linear)", frame);
    game.world_mut().entity_mut(parent).add_child(child);
    game.run(1.0);
    assert_near(game.position(parent), [10.0, 0.0, 0.0], 1e-5);
    assert_near(game.position(child), [1.0, 2.0, 3.0], 1e-5);
}

#[test]
fn a_child_that_only_turns_rides_on_its_parent() {
    let mut game = Game::new();
    let parent = game.scripted("(move-to [4 0 0] 1s)", ());
    let child = game.scripted("(motor 90deg/s)", (Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(parent)));
    game.run(1.0);
    assert_near(game.position(child), [4.0, 1.0, 0.0], 1e-5);
    assert_near(game.get::<Transform>(child).rotation * Vec3::X, [0.0, 1.0, 0.0], 1e-4);
}

#[test]
fn walks_add_up_and_a_set_velocity_holds() {
    let mut game = Game::new();
    let walker = game.scripted("(during 1s (walk [1 0 0]) (walk [0 0 2]))", ());
    let drifter = game.scripted("(set-body :at [0 5 0] :velocity [0 1 0])", ());
    game.run(2.0);
    assert_near(game.position(walker), [1.0, 0.0, 2.0], 1e-5);
    assert_near(game.position(drifter), [0.0, 7.0, 0.0], 1e-5);
}

#[test]
fn scripts_sense_what_the_game_moves() {
    let mut game = Game::with(|app| {
        app.add_systems(FixedPreUpdate, |mut player: Single<&mut Transform, With<Name>>| {
            player.translation.x += 2.0 * DT;
        });
    });
    game.spawn((Name::new("Player"), ScriptBody::tagged(["hero"])));
    let text = r#"(zone (ball 1) :at [3 0 0])
                  (on :enter {:body "tag:hero"} [e] (println (name-of (:body e)) (round (time)) (speed (:body e))))"#;
    game.scripted(text, ());
    game.run(3.0);
    assert_eq!(game.printed(), ["Player 1 2"]);
}

#[test]
fn keyframes_scale_and_paint_an_entity() {
    let mut game = Game::new();
    let body = game.scripted("(keyframes [[1s {:scale 3 :color :red :opacity 0}]])", Paint(Color::WHITE));
    game.run(0.5);
    assert_near(game.get::<Transform>(body).scale, [2.0; 3], 0.04);
    assert!((game.get::<Paint>(body).0.alpha() - 0.5).abs() < 0.02);
}

#[test]
fn each_entity_has_its_own_parameters_and_a_name_of_its_own() {
    let mut game = Game::new();
    let lift = game.save_shipped("lift.jnc");
    let low = game.spawn((Name::new("Lift"), Script::new(lift.clone())));
    let high = game.spawn((Name::new("Lift"), Script::new(lift).param("rise", 5)));
    game.run(3.5);
    assert_eq!([game.position(low).y, game.position(high).y], [2.0, 5.0]);
    assert_eq!([game.named("Lift"), game.named(&format!("Lift#{high}"))], [Some(low), Some(high)]);
}

#[test]
fn a_script_and_all_that_it_spawned_and_made_end_with_its_entity() {
    let mut game = Game::new();
    let text = r#"(body "Prop" (ball 1) :type :kinematic)
                  (spawn (defer (println "cut")) (every 0.1s (println "tick")))"#;
    let endings: [fn(EntityWorldMut); 2] = [
        |it| it.despawn(),
        |mut it| {
            it.remove::<Script>();
        },
    ];
    for end in endings {
        let owner = game.scripted(text, Name::new("Owner"));
        game.run(0.25);
        assert!(game.named("Prop").is_some() && !game.printed().is_empty());
        end(game.world_mut().entity_mut(owner));
        // `RemovedComponents` would have forgotten it by the next step.
        (0..5).for_each(|_| game.frame(0.0));
        game.run(0.5);
        assert_eq!(game.printed(), ["cut"]);
        assert!(game.named("Prop").is_none() && game.jounce().programs().is_empty());
    }
}

#[test]
fn a_script_despawns_its_entity_and_the_name_passes_to_the_next() {
    let mut game = Game::new();
    let first = game.scripted("(remove (self))", Name::new("Door"));
    game.run(DT);
    assert!(game.world().get_entity(first).is_err());
    let second = game.scripted("(move-to [1 0 0] 0.1s)", Name::new("Door"));
    game.run(0.25);
    assert_eq!((game.named("Door"), game.position(second).x), (Some(second), 1.0));
}

#[test]
fn removing_a_parent_ends_its_childs_script_with_no_error() {
    let mut game = Game::new();
    let parent = game.scripted("(wait 0.1s) (remove (self))", ());
    game.scripted("(spring-to [1 0 0])", ChildOf(parent));
    game.run(0.25);
    assert!(game.jounce().programs().is_empty());
}

#[test]
fn scripts_keep_time_at_any_whole_rate_and_another_is_an_error() {
    let mut game = Game::with(|app| {
        app.insert_resource(Time::<Fixed>::from_hz(50.0));
    });
    let body = game.scripted("(move-to [2 0 0] 2s :ease :linear)", ());
    game.run(1.0 + DT);
    assert_near(game.position(body), [1.0, 0.0, 0.0], 1e-5);
    game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(30.0);
    game.run(0.5);
    assert_eq!(
        game.take_log().matches("scripts take 50 steps a second but `Time<Fixed>` takes 30").count(),
        1
    );
}

#[test]
fn a_velocity_that_is_set_as_a_move_ends_holds() {
    let mut game = Game::new();
    let body = game.scripted("(move-to [0 1 0] 0.5s) (set-body :velocity [1 0 0])", ());
    game.run(2.0);
    assert_near(game.position(body), [1.5, 1.0, 0.0], 1e-4);
}

#[test]
fn an_entity_stops_when_its_script_is_removed() {
    let mut game = Game::new();
    let fan = game.scripted("(set-body :velocity [1 0 0]) (motor 90deg/s)", ());
    game.run(0.5);
    let before = *game.world_mut().entity_mut(fan).remove::<Script>().get::<Transform>().unwrap();
    game.run(0.5);
    assert_eq!(*game.get::<Transform>(fan), before);
}

#[test]
fn a_pooled_entity_runs_its_script_only_while_it_is_enabled() {
    let mut game = Game::new();
    let shot = game.scripted("(walk [1 0 0])", (Name::new("Shot"), Disabled));
    for flights in [1.0, 2.0] {
        game.run(0.5);
        assert!(game.named("Shot").is_none() && game.jounce().programs().is_empty());
        game.world_mut().entity_mut(shot).remove::<Disabled>();
        game.run(1.0);
        assert_near(game.position(shot), [flights, 0.0, 0.0], 1e-4);
        game.world_mut().entity_mut(shot).insert(Disabled);
    }
}

#[test]
fn nearby_sees_what_scripts_have_placed_made_and_removed_in_the_same_step() {
    let mut game = Game::new();
    let at = |name, x| (Name::new(name), ScriptBody::default(), Transform::from_xyz(x, 0.0, 0.0));
    game.spawn((at("Cart", 20.0), children![at("Load", 0.5)]));
    game.spawn(at("Old", -10.0));
    let text = r#"(defn look [] (println (map name-of (nearby [-10 0 0] 2m))))
                  (look)
                  (set-body "Cart" :at [-9.5 0 0])
                  (set-body "Cart" :at [-10 0 0])
                  (body "New" :type :kinematic :at [-11 0 0])
                  (remove "Old")
                  (look)"#;
    game.scripted(text, ());
    game.run(DT);
    assert_eq!(game.printed(), ["[Old]", "[Cart Load New]"]);
}
