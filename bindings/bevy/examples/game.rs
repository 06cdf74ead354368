// A door, a lift and an enemy, each moved by a script in `assets/`. The arrow keys move the player.

use bevy::{color::palettes::css::*, core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_jounce::prelude::*;
use bevy_rapier3d::prelude::{RigidBody::KinematicPositionBased as Kinematic, *};

fn main() {
    App::new()
        .insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
        .add_plugins((DefaultPlugins, JouncePlugin::default()))
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>) {
    let view = Transform::from_xyz(4.0, 9.0, 13.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, view));
    commands.spawn((DirectionalLight { illuminance: 3e3, ..default() }, view));
    let mut block = |name: &'static str, [x, y, z]: [f32; 3], at: [f32; 3], color: Srgba| {
        let look = (Mesh3d(meshes.add(Cuboid::new(x, y, z))), Paint(color.into()));
        let collider = Collider::cuboid(x / 2.0, y / 2.0, z / 2.0);
        (Name::new(name), Transform::from_translation(at.into()), collider, look)
    };
    let script = |file: &'static str| (Script::new(assets.load(file)), Kinematic);
    let walker = |file| (script(file), KinematicCharacterController::default());
    commands.spawn(block("Floor", [14.0, 1.0, 14.0], [0.0, -0.5, 0.0], SILVER));
    commands.spawn(block("Left wall", [6.0, 2.0, 0.5], [-4.0, 1.0, 0.0], SLATE_GRAY));
    commands.spawn(block("Right wall", [6.0, 2.0, 0.5], [4.0, 1.0, 0.0], SLATE_GRAY));
    commands.spawn((block("Door", [2.0, 1.9, 0.2], [0.0, 0.95, 0.0], SADDLE_BROWN), script("door.jnc")));
    commands.spawn((block("Lift", [2.5, 0.2, 2.5], [4.5, -0.09, 4.0], TEAL), script("lift.jnc")));
    commands.spawn((block("Enemy", [0.8, 1.2, 0.8], [0.0, 0.7, -6.0], CRIMSON), walker("enemy.jnc")));
    commands.spawn((block("Player", [0.6, 1.6, 0.6], [0.0, 0.9, 5.0], GOLD), walker("player.jnc")));
}
