//! Standard materials for painted meshes. Those of one colour share a material, so that they are drawn in a batch.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::Paint;

type Material = MeshMaterial3d<StandardMaterial>;

/// By the material that was recoloured, and the colour. It holds ids, so that it keeps no material alive.
type Palette = HashMap<(Option<AssetId<StandardMaterial>>, [u8; 4]), AssetId<StandardMaterial>>;

/// The material that an entity had before it was first painted.
#[derive(Component)]
pub(crate) struct Unpainted(Option<Handle<StandardMaterial>>);

type Painted<'a> = (Entity, &'a Paint, Option<&'a Material>, Option<&'a Unpainted>);

pub(crate) fn give_materials(
    mut commands: Commands,
    painted: Query<Painted, Changed<Paint>>,
    materials: Option<ResMut<Assets<StandardMaterial>>>,
    mut palette: Local<Palette>,
) {
    let Some(mut materials) = materials.filter(|_| !painted.is_empty()) else { return };
    palette.retain(|_, id| materials.contains(*id));
    for (entity, &Paint(color), present, unpainted) in &painted {
        let base = unpainted.map_or_else(|| present.map(|it| it.0.clone()), |it| it.0.clone());
        let key = (base.as_ref().map(Handle::id), color.to_srgba().to_u8_array());
        let known = palette.get(&key).and_then(|id| materials.get_strong_handle(*id));
        let handle = known.unwrap_or_else(|| {
            let mut material =
                base.as_ref().and_then(|base| materials.get(base)).cloned().unwrap_or_else(plain);
            material.base_color = color;
            if color.alpha() < 1.0 {
                material.alpha_mode = AlphaMode::Blend;
            }
            materials.add(material)
        });
        palette.insert(key, handle.id());
        commands.entity(entity).try_insert((MeshMaterial3d(handle), Unpainted(base)));
    }
}

/// Cloth and terrain are seen from both sides.
fn plain() -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 0.8, double_sided: true, cull_mode: None, ..default() }
}

pub(super) fn base_color(world: &World, entity: Entity) -> Option<Color> {
    let materials = world.get_resource::<Assets<StandardMaterial>>()?;
    Some(materials.get(&world.get::<Material>(entity)?.0)?.base_color)
}
