// Shows a whole scene in Jounce's own world: `assets/playground.jnc`, or the asset that the first argument names.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_jounce::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, JouncePlugin::default())).add_systems(Startup, setup).run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let file = std::env::args().nth(1).unwrap_or_else(|| "playground.jnc".into());
    commands.spawn(JounceScene::new(assets.load(file)));

    let from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, from(1.5, 3.5, 8.0)));
    let sun = DirectionalLight { illuminance: 3e3, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, from(-2.0, 6.0, 4.0)));
}
