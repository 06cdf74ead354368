//! Whole scenes in Jounce's own world.

use bevy::prelude::*;
use bevy_jounce::jounce::MotionRuntime;
use bevy_jounce::prelude::*;

use crate::support::*;

fn scene(game: &mut Game, root: Entity) -> &mut JounceScene {
    game.world_mut().get_mut::<JounceScene>(root).unwrap().into_inner()
}

fn start(game: &mut Game, text: &str) -> Entity {
    let script = game.asset(text);
    let root = game.spawn(JounceScene::new(script));
    game.run(DT);
    root
}

/// The least and the greatest corner of an entity's mesh, in the world.
fn bounds(game: &Game, entity: Entity) -> [Vec3; 2] {
    let mesh = game.world().resource::<Assets<Mesh>>().get(game.get::<Mesh3d>(entity)).unwrap();
    let vertices = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let points =
        vertices.iter().map(|vertex| game.get::<GlobalTransform>(entity).transform_point((*vertex).into()));
    points.fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

#[test]
fn a_body_moves_the_same_way_in_each_frame_of_a_faster_display() {
    let mut game = Game::new();
    let root = start(&mut game, r#"(scene :gravity [0 0 0]) (body "Puck" (ball 1) :velocity [3 0 0])"#);
    let puck = scene(&mut game, root).entity("Puck").unwrap();
    game.run(0.1);
    for _ in 0..50 {
        let before = game.position(puck);
        game.frame(1.0 / 144.0);
        assert_near(game.position(puck) - before, [3.0 / 144.0, 0.0, 0.0], 1e-5);
    }
}

#[test]
fn a_scene_ends_on_the_bits_that_it_has_outside_bevy() {
    let text = r#"(ground) (body "Ball" (ball 0.2) :at [0 1 0] :restitution 0.5 :velocity [(random) 0 0])"#;
    let mut alone = MotionRuntime::new();
    alone.set_seed(7);
    let mut game = Game::new();
    let component = JounceScene::with_runtime(game.asset(text), alone.clone());
    let root = game.spawn(component);
    game.run(1.0);
    alone.set_source("test.jnc", text).unwrap();
    alone.seek(1.0).unwrap();
    assert_eq!(scene(&mut game, root).runtime().state_hash(), alone.state_hash());
}

#[test]
fn each_shape_has_a_mesh_of_its_size_in_its_place_and_colour() {
    let mut game = Game::new();
    let root = start(
        &mut game,
        r#"(body "Kit" (box [2 4 6]) (ball 1 :color [1 0 0]) (cylinder 1 4) (cone 1 4) (capsule 1 4)
                 (hull [[-1 -2 -3] [1 -2 -3] [0 2 0] [0 -2 3]])
                 :type :fixed :at [0 10 0] :color [0 0 1])"#,
    );
    game.world_mut().entity_mut(root).insert(Transform::from_xyz(5.0, 0.0, 0.0));
    game.run(DT);
    let kit = scene(&mut game, root).entity("Kit").unwrap();
    let parts = game.get::<Children>(kit);
    let halves =
        [[1.0, 2.0, 3.0], [1.0; 3], [1.0, 2.0, 1.0], [1.0, 2.0, 1.0], [1.0, 2.0, 1.0], [1.0, 2.0, 3.0]];
    assert_eq!(parts.len(), halves.len());
    for (part, half) in parts.iter().zip(halves) {
        let [low, high] = bounds(&game, part);
        assert_near(low.midpoint(high), [5.0, 10.0, 0.0], 0.02);
        assert_near((high - low) / 2.0, half, 0.02);
    }
    let colors = [0, 1].map(|index| game.get::<Paint>(parts[index]).0);
    assert_eq!(colors, [Color::srgb(0.0, 0.0, 1.0), Color::srgb(1.0, 0.0, 0.0)]);
}

#[test]
fn a_rope_is_a_tube_of_its_radius() {
    let mut game = Game::new();
    let root = start(&mut game, "(scene :gravity [0 0 0]) (rope :from [0 1 0] :to [2 1 0] :radius 5cm)");
    let [low, high] = bounds(&game, game.get::<Children>(root)[0]);
    assert_near(low, [0.0, 0.95, -0.05], 1e-3);
    assert_near(high, [2.0, 1.05, 0.05], 1e-3);
}

#[test]
fn entities_come_and_go_with_their_bodies_and_with_the_scene() {
    let mut game = Game::new();
    let root = start(
        &mut game,
        r#"(ground) (on :drop (body "Ball" (ball 1) :at [0 9 0]) (wait 0.25s) (remove "Ball"))"#,
    );
    let ground = game.get::<Children>(root)[0];
    scene(&mut game, root).runtime().emit("drop", ()).unwrap();
    game.run(0.125);
    let ball = scene(&mut game, root).entity("Ball").unwrap();
    assert_eq!(game.get::<Name>(ball).as_str(), "Ball");
    game.run(0.25);
    assert!(game.world().get_entity(ball).is_err());
    game.world_mut().entity_mut(root).remove::<JounceScene>();
    game.run(DT);
    assert!(game.world().get_entity(ground).is_err());
}

#[test]
fn a_save_resizes_a_body_which_keeps_its_entity_and_its_motion() {
    let mut game = Game::new();
    let text = |size| format!(r#"(body "Crate" (box [{size} 1 1]))"#);
    let script = game.save("scene.jnc", text(1));
    let root = game.spawn(JounceScene::new(script));
    game.run(0.5);
    let body = scene(&mut game, root).entity("Crate").unwrap();
    game.save("scene.jnc", text(3));
    game.run(0.5);
    let [low, high] = bounds(&game, game.get::<Children>(body)[0]);
    assert_near(high - low, [3.0, 1.0, 1.0], 1e-5);
    // It is drawn one of Bevy's steps and one of its own behind.
    let seconds = 1.0 - DT - 1.0 / 120.0;
    assert_near(game.position(body), [0.0, -9.81 * seconds * seconds / 2.0, 0.0], 1e-3);
}

#[test]
fn a_scene_that_does_not_load_logs_why_and_starts_when_it_is_fixed() {
    let mut game = Game::new();
    let script = game.save("scene.jnc", "(body (ball 1s))");
    let root = game.spawn(JounceScene::new(script));
    game.run(0.25);
    assert_eq!(game.take_log().matches("scene.jnc:1:13: error").count(), 1);
    game.save("scene.jnc", "(scene :rate 64) (body (ball 1m))");
    game.run(0.25);
    assert_eq!(scene(&mut game, root).runtime().time(), 0.25);
}
