//! The examples' own source, and the README's script, with stand-ins for the renderer's components.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_jounce::prelude::*;

use crate::support::*;

mod renderer {
    use bevy::prelude::Component;

    pub mod engine {
        pub use bevy::*;

        pub mod core_pipeline {
            pub mod tonemapping {
                #[derive(bevy::prelude::Component)]
                pub enum Tonemapping {
                    None,
                }
            }
        }
    }

    #[derive(Component, Default)]
    pub struct Camera3d {}

    #[derive(Component, Default)]
    #[expect(dead_code, reason = "only a renderer reads them")]
    pub struct DirectionalLight {
        pub illuminance: f32,
        pub shadow_maps_enabled: bool,
        pub color: (),
    }
}

#[expect(dead_code, reason = "its `main` runs until the window closes")]
mod game {
    use super::renderer::{Camera3d, DirectionalLight, engine as bevy};
    include!("../../examples/game.rs");

    pub fn start(world: &mut World) {
        super::RunSystemOnce::run_system_once(world, setup).unwrap();
    }
}

#[expect(dead_code, reason = "it takes the process's arguments, so it is only compiled")]
mod scene {
    use super::renderer::{Camera3d, DirectionalLight, engine as bevy};
    include!("../../examples/scene.rs");
}

#[test]
fn in_the_game_the_door_lets_the_enemy_through_to_the_player_while_the_lift_runs() {
    assert!(include_str!("../../examples/game.rs").lines().count() < 40);
    let mut game = Game::with_rapier();
    let _scripts = ["door.jnc", "lift.jnc", "enemy.jnc", "player.jnc"].map(|file| game.save_shipped(file));
    game::start(game.world_mut());
    game.run(1.0);
    let [door, lift, enemy, player] =
        ["Door", "Lift", "Enemy", "Player"].map(|name| game.named(name).unwrap());
    assert_eq!(game.position(door).x, 0.0);
    game.run(2.0);
    assert_eq!(game.position(door).x, 2.0);
    assert_near(game.position(lift), [4.5, 1.91, 4.0], 1e-4);
    assert_near(game.position(enemy), [0.0, 0.6, 0.0], 0.1);
    game.run(3.0);
    assert_eq!(game.position(door).x, 0.0);
    assert!(game.position(enemy).xz().distance(game.position(player).xz()) < 1.3);
    game.jounce().set_input("across", -1).unwrap();
    game.run(1.0);
    assert_near(game.position(player), [-4.0, 0.8, 5.0], 0.1);
}

#[test]
fn the_playground_has_a_mesh_for_everything() {
    let mut game = Game::new();
    let script = game.save_shipped("playground.jnc");
    let root = game.spawn(JounceScene::new(script));
    game.run(2.0 * DT);
    let has_mesh = |entity| game.world().get::<Mesh3d>(entity).is_some();
    assert!(
        game.get::<Children>(root)
            .iter()
            .all(|part| has_mesh(part) || has_mesh(game.get::<Children>(part)[0]))
    );
}

#[test]
fn the_readmes_door_opens_when_the_player_comes_near() {
    let (_, rest) = include_str!("../../README.md").split_once("```clojure").unwrap();
    let mut game = Game::new();
    let door = game.scripted(rest.split_once("```").unwrap().0, ());
    let player = game.spawn((Name::new("Player"), ScriptBody::default(), Transform::from_xyz(0.0, 0.0, 9.0)));
    game.run(0.25);
    assert_eq!(game.position(door), Vec3::ZERO);
    game.world_mut().entity_mut(player).insert(Transform::from_xyz(0.0, 0.0, 2.0));
    game.run(1.0);
    assert_eq!(game.position(door), Vec3::Y * 2.0);
}
