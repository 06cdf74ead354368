//! `walk`, `jump` and `grounded`, on Rapier's character controller.

use bevy::prelude::*;
use bevy_jounce::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::physics::floor;
use crate::support::*;

/// It is 2 m tall, so the controller keeps a gap of 2 cm around it.
fn character() -> impl Bundle {
    let controller = KinematicCharacterController::default();
    (
        RigidBody::KinematicPositionBased,
        Collider::capsule_y(0.5, 0.5),
        controller,
        Transform::from_xyz(0.0, 1.02, 0.0),
    )
}

#[test]
fn a_character_walks_at_its_pace_until_a_wall_stops_it() {
    let mut game = Game::with_rapier();
    game.spawn(floor());
    game.spawn((Collider::cuboid(0.5, 2.0, 5.0), Transform::from_xyz(4.0, 2.0, 0.0)));
    let hero = game.scripted("(walk [2 0 0])", character());
    game.run(1.0);
    assert_near(game.position(hero), [2.0, 1.02, 0.0], 0.02);
    game.run(1.0);
    assert_near(game.position(hero), [2.98, 1.02, 0.0], 0.02);
}

#[test]
fn a_character_keeps_its_pace_on_a_rising_lift() {
    let mut game = Game::with_rapier();
    let lift = (
        RigidBody::KinematicPositionBased,
        Collider::cuboid(5.0, 0.5, 5.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    );
    game.scripted("(move-to [0 1.5 0] 2s :ease :ease-in-out)", lift);
    let hero = game.scripted("(during 2s (walk [1 0 0]))", character());
    game.run(2.5);
    assert_near(game.position(hero), [2.0, 3.02, 0.0], 0.05);
}

#[test]
fn a_jump_rises_by_its_speed_squared_over_twice_gravity_and_lands() {
    let mut game = Game::with_rapier();
    game.spawn(floor());
    let hero = game.scripted(
        "(wait 0.25s) (jump 4.905m/s) (until (grounded)) (println (round (* 4 (time))))",
        character(),
    );
    game.run(0.75);
    assert_near(game.position(hero), [0.0, 1.02 + 4.905 / 4.0, 0.0], 0.01);
    game.run(1.0);
    assert_eq!(game.printed(), ["5"]);
}

#[test]
fn a_walk_adds_to_the_games_own_move() {
    let mut game = Game::with(|app| {
        add_rapier(app);
        app.add_systems(FixedPreUpdate, |mut controller: Single<&mut KinematicCharacterController>| {
            controller.translation = Some(Vec3::Z * DT);
        });
    });
    let hero = game.scripted("(walk [2 0 0])", character());
    game.run(1.0);
    assert_near(game.position(hero), [2.0, 1.02, 1.0], 0.04);
}

#[test]
fn a_script_makes_a_character_that_climbs_a_step_and_rides_a_lift() {
    let mut game = Game::with_rapier();
    game.spawn(floor());
    let text = r#"(body "Lift" (box [2 0.2 2]) :type :kinematic :at [2 0.1 0])
                  (bind (character "Hero" (capsule 0.3 1.8) :at [0 0.95 0])
                    (until (> (x (position)) 2) (walk [2 0 0])))
                  (move-to "Lift" [2 2.1 0] 2s :ease :ease-in-out)"#;
    game.scripted(text, ());
    game.run(4.0);
    assert_near(game.position(game.named("Hero").unwrap()), [2.0, 3.1, 0.0], 0.1);
}

#[test]
fn a_character_with_no_rigid_body_is_moved_and_placed() {
    for text in ["(move-to [3 1.02 0] 0.25s)", "(wait 0.25s) (set-body :at [3 1.02 0])"] {
        let mut game = Game::with_rapier();
        game.spawn(floor());
        let hero = game.scripted(text, character());
        game.world_mut().entity_mut(hero).remove::<RigidBody>();
        game.run(0.5);
        assert_near(game.position(hero), [3.0, 1.02, 0.0], 0.02);
    }
}

#[test]
fn a_character_falls_only_while_it_has_a_script() {
    let mut game = Game::with_rapier();
    let hero = game.scripted("(walk [1 0 0])", character());
    game.run(0.25);
    let before = game.position(hero);
    game.world_mut().entity_mut(hero).remove::<Script>();
    game.run(0.25);
    assert_near(game.position(hero), before.into(), 1e-5);
}
