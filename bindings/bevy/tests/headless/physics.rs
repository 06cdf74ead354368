//! The game's own `bevy_rapier3d` bodies.

use bevy::prelude::*;
use bevy_jounce::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::support::*;

/// A dynamic ball of 2 kg and half a metre's radius.
fn ball(at: [f32; 3]) -> impl Bundle {
    let pose = Transform::from_translation(at.into());
    (RigidBody::Dynamic, Collider::ball(0.5), ColliderMassProperties::Mass(2.0), Velocity::zero(), pose)
}

pub fn floor() -> impl Bundle {
    (Name::new("Floor"), Collider::cuboid(20.0, 0.5, 20.0), Transform::from_xyz(0.0, -0.5, 0.0))
}

fn number(game: &mut Game, script: &str) -> f32 {
    game.eval(script).try_into().unwrap()
}

#[test]
fn a_force_adds_to_the_games_own_and_leaves_it_as_it_was() {
    let mut game = Game::with_rapier();
    let own = ExternalForce { force: Vec3::new(2.0, 0.0, 0.0), torque: Vec3::ZERO };
    let body = game.scripted("(during 0.5s (force [4N 0 0]) (force [0 0 8N]))", (ball([0.0; 3]), own));
    game.run(1.0);
    assert_near(game.get::<Velocity>(body).linear, [2.0, -9.81, 2.0], 1e-3);
    assert_eq!(*game.get::<ExternalForce>(body), own);
}

#[test]
fn an_impulse_in_the_first_step_meets_all_the_mass() {
    let mut game = Game::with_rapier();
    let parts = (ball([0.0; 3]), AdditionalMassProperties::Mass(3.0), GravityScale(0.0));
    let body = game.scripted("(impulse [10 0 0])", parts);
    game.run(0.25);
    assert_near(game.get::<Velocity>(body).linear, [2.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_spring_holds_a_dynamic_body_against_its_weight() {
    let mut game = Game::with_rapier();
    let body = game.scripted("(spring-to [1 2 3])", ball([0.0; 3]));
    game.run(3.0);
    assert_near(game.position(body), [1.0, 2.0, 3.0], 2e-3);
}

#[test]
fn a_motor_spins_up_a_hinge_at_its_torque_and_then_lets_it_coast() {
    let mut game = Game::with_rapier();
    let frame = game.spawn(RigidBody::Fixed);
    let hinge = ImpulseJoint::new(frame, RevoluteJointBuilder::new(Vec3::Y));
    let text = "(during 1s (motor 5rad/s :max-torque 0.4Nm)) (during 0.5s (torque [0 -0.2Nm 0]))";
    let wheel = game.scripted(text, (ball([0.0; 3]), hinge));
    // Its moment of inertia is 2mr²/5 = 0.2 kg·m².
    game.run(1.0);
    assert_near(game.get::<Velocity>(wheel).angular, [0.0, 2.0, 0.0], 0.01);
    game.run(1.0);
    assert_near(game.get::<Velocity>(wheel).angular, [0.0, 1.5, 0.0], 0.01);
}

#[test]
fn a_servo_swings_a_door_about_its_edge() {
    let mut game = Game::with_rapier();
    let frame = game.spawn(RigidBody::Fixed);
    let hinge = ImpulseJoint::new(frame, RevoluteJointBuilder::new(Vec3::Y).local_anchor2(Vec3::NEG_X));
    let door = game.scripted("(servo 90deg :max-torque 50Nm)", (ball([1.0, 0.0, 0.0]), hinge));
    game.run(2.0);
    assert_near(game.position(door), [0.0, 0.0, -1.0], 0.01);
}

#[test]
fn a_lift_of_either_kind_carries_a_ball_and_stops() {
    for kind in [RigidBody::KinematicPositionBased, RigidBody::KinematicVelocityBased] {
        let mut game = Game::with_rapier();
        let lift =
            game.scripted("(move-to [0 2 0] 2s :ease :ease-in-out)", (kind, Collider::cuboid(1.0, 0.1, 1.0)));
        let load = game.spawn(ball([0.0, 0.6, 0.0]));
        game.run(1.0);
        assert_near(game.position(lift), [0.0, 1.0, 0.0], 1e-4);
        game.run(1.5);
        assert_near(game.position(lift), [0.0, 2.0, 0.0], 1e-4);
        assert_near(game.position(load), [0.0, 2.6, 0.0], 0.01);
    }
}

#[test]
fn a_falling_ball_crosses_a_zone_and_lands_when_it_should() {
    let mut game = Game::with_rapier();
    game.spawn(floor());
    let text = r#"(zone (box [2 2 2]) :at [0 3 0])
                  (on :enter (println (time)))
                  (on :contact {:other "Floor"} (println (time)))"#;
    game.scripted(text, ball([0.0, 6.5, 0.0]));
    game.run(1.5);
    let times: Vec<f32> = game.printed().iter().map(|line| line.parse().unwrap()).collect();
    assert_eq!(times.len(), 2);
    for (time, drop) in times.into_iter().zip([2.0_f32, 6.0]) {
        assert!((time - (2.0 * drop / 9.81).sqrt()).abs() < 3.0 * DT, "{time} s for {drop} m");
    }
}

#[test]
fn queries_see_colliders_as_their_bodies_and_points_but_no_sensors() {
    let mut game = Game::with_rapier();
    game.spawn(floor());
    game.spawn((Collider::ball(1.0), Sensor, Transform::from_xyz(0.0, 2.0, 0.0)));
    game.spawn((Name::new("Marker"), ScriptBody::default(), Transform::from_xyz(5.0, 7.0, 0.0)));
    let arm = (Collider::ball(1.0), Transform::from_xyz(5.0, 5.0, 0.0));
    game.spawn((Name::new("Crane"), RigidBody::Fixed, children![arm]));
    game.run(2.0 * DT);
    assert!((number(&mut game, "(:distance (ray [0 5 0] [0 -1 0]))") - 5.0).abs() < 1e-4);
    assert!((number(&mut game, "(:distance (cast (ball 0.5) [0 5 0] [1 0 0]))") - 3.5).abs() < 1e-3);
    assert_eq!(game.eval("(name-of (:body (ray [0 5 0] [1 0 0])))"), "Crane".into());
    assert_eq!(game.eval("(map name-of (nearby [5 6.5 0] 1m))"), Value::from(["Marker", "Crane"]));
}

#[test]
fn a_script_makes_a_body_that_it_can_use_at_once_and_the_game_can_see() {
    let mut game = Game::with_rapier();
    let text = r#"(ground)
                  (body "Crate" (box [1 1 1]) :at [0 0.5 0] :mass 4kg :friction 0.2 :tags [:loot])
                  (impulse "Crate" [8 0 0])"#;
    game.scripted(text, ());
    game.run(2.0);
    let made = game.named("Crate").unwrap();
    // It slides v²/2μg.
    assert_near(game.position(made), [4.0 / (2.0 * 0.2 * 9.81), 0.5, 0.0], 0.03);
    assert!((number(&mut game, r#"(mass "Crate")"#) - 4.0).abs() < 1e-4);
    assert_eq!(game.get::<ScriptBody>(made).tags, ["loot"]);
    assert!(game.world().get::<Mesh3d>(game.get::<Children>(made)[0]).is_some());
}

#[test]
fn set_body_changes_rapier_and_the_components_alike() {
    let mut game = Game::with_rapier();
    let text = "(set-body :at [0 9 0] :velocity [1 0 0] :gravity-scale 0 :mass 5kg) (impulse [5 0 0])
                (wait 1s)
                (set-body :type :fixed)";
    let body = game.scripted(text, ball([0.0; 3]));
    game.run(2.0);
    assert_near(game.position(body), [2.0, 9.0, 0.0], 1e-3);
    assert_eq!((game.get::<GravityScale>(body).0, *game.get::<RigidBody>(body)), (0.0, RigidBody::Fixed));
}

#[test]
fn rapier_in_another_schedule_or_with_another_timestep_is_an_error() {
    let mut game = Game::with(|app| {
        app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    });
    assert!(game.take_log().contains("Rapier steps in `PostUpdate` but scripts in `FixedUpdate`"));
    drop(game);
    let mut game = Game::with_rapier();
    game.insert_resource(TimestepMode::Fixed { dt: 0.02, substeps: 1 });
    game.run(0.1);
    assert_eq!(game.take_log().matches("Rapier steps by 0.02 s but `Time<Fixed>` by 0.015625 s").count(), 1);
}

const MOVABLE: [RigidBody; 3] =
    [RigidBody::KinematicPositionBased, RigidBody::KinematicVelocityBased, RigidBody::Dynamic];

#[test]
fn a_body_reaches_its_place_in_the_world_under_a_turned_and_scaled_parent() {
    for kind in MOVABLE {
        let mut game = Game::with_rapier();
        let frame = Transform::from_xyz(1.0, 9.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
        let parent = game.spawn(frame.with_scale(Vec3::splat(2.0)));
        let parts = (kind, Collider::ball(0.5), GravityScale(0.0), ChildOf(parent));
        let body = game.scripted("(move-to [1 2 3] 1s)", parts);
        game.run(1.5);
        assert_near(game.position(body), [1.0, 2.0, 3.0], 1e-3);
    }
}

#[test]
fn a_transform_reaches_its_place_in_the_world_under_a_moving_body() {
    for kind in MOVABLE {
        let mut game = Game::with_rapier();
        let parent = game.scripted("(move-to [64 0 0] 2s :ease :linear)", (kind, Collider::ball(0.5)));
        let child = game.scripted("(move-to [1 2 3] 1s)", ChildOf(parent));
        game.run(1.0);
        assert_near(game.position(child), [1.0, 2.0, 3.0], 1e-4);
    }
}

#[test]
fn a_body_that_is_let_go_after_a_move_starts_from_rest() {
    // One move ends with a step, and one within a step.
    for (kind, seconds) in MOVABLE[..2].iter().flat_map(|kind| [(*kind, 0.5), (*kind, 0.3)]) {
        let mut game = Game::with_rapier();
        let text =
            format!("(move-to [2 0 0] {seconds}s :ease :linear) (set-body :type :dynamic :gravity-scale 0)");
        let body = game.scripted(&text, (kind, Collider::ball(0.5), Velocity::zero()));
        game.run(1.0);
        assert_near(game.get::<Velocity>(body).linear, [0.0; 3], 1e-4);
    }
}

#[test]
fn scripts_read_the_velocity_of_a_body_that_the_game_has_made_dynamic() {
    let mut game = Game::with_rapier();
    let parts = (RigidBody::KinematicPositionBased, Collider::ball(0.5), Name::new("Crate"));
    let body = game.scripted("(set-body :velocity [0 1 0])", parts);
    game.run(0.25);
    game.world_mut().entity_mut(body).insert(RigidBody::Dynamic);
    game.run(1.0);
    assert!((number(&mut game, r#"(speed "Crate")"#) - 8.81).abs() < 0.01);
}

#[test]
fn a_script_makes_a_body_with_no_shape() {
    let mut game = Game::with_rapier();
    game.scripted(r#"(body "Aim" :type :kinematic) (move-to "Aim" [1 0 0] 0.25s)"#, ());
    game.run(0.5);
    assert_near(game.position(game.named("Aim").unwrap()), [1.0, 0.0, 0.0], 1e-5);
}

#[test]
fn an_option_that_rapiers_bodies_lack_is_an_error_and_makes_no_body() {
    let mut game = Game::with_rapier();
    for option in [
        ":inertia [1 1 1]",
        ":center-of-mass [0.1 0 0]",
        ":surface-velocity [1 0 0]",
        ":one-way [0 1 0]",
        ":layer :loot",
        ":hits [:loot]",
        ":group :loot",
    ] {
        game.scripted(&format!(r#"(body "Crate" (ball 1) {option})"#), ());
        game.run(DT);
        let (log, name) = (game.take_log(), option.split(' ').next().unwrap());
        assert!(log.contains(&format!("does not support `{name}`")) && log.contains("README"), "{log}");
        assert!(game.named("Crate").is_none());
    }
}
