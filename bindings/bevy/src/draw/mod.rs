//! How the bodies that scripts make are drawn: a child entity with a mesh for each shape.

#[cfg(feature = "pbr")]
mod materials;
mod meshes;

use bevy::prelude::*;
use jounce::{Appearance, Shape};

#[cfg(feature = "pbr")]
pub(crate) use self::materials::give_materials;
pub(crate) use self::meshes::{UnitMeshes, surface, tube};
use crate::convert::{array, transform, vector};

/// The colour of what a script has given none.
const GREY: [f64; 3] = [0.62, 0.65, 0.69];

/// The colour and opacity in which an entity's mesh is drawn.
///
/// With the feature `pbr` it becomes a `StandardMaterial`, or recolours a copy of the one that the entity had.
/// A game with its own materials reads it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Paint(pub Color);

impl Paint {
    pub(crate) fn new(color: Option<[f64; 3]>, opacity: f64) -> Self {
        let [red, green, blue] = color.unwrap_or(GREY).map(|part| part as f32);
        Self(Color::srgba(red, green, blue, opacity as f32))
    }
}

/// A body that is drawn from its shapes.
#[derive(Component)]
#[cfg_attr(feature = "pbr", require(Visibility))]
struct Drawing {
    parts: Vec<(Entity, Look)>,
    appearance: Appearance,
}

/// A shape's own colour and opacity, and the colour that its mesh file gives it.
#[derive(Clone, Copy)]
struct Look {
    color: Option<[f64; 3]>,
    file_color: Option<[f64; 3]>,
    opacity: f64,
}

impl Look {
    const PLAIN: Self = Self { color: None, file_color: None, opacity: 1.0 };

    fn paint(self, body: Appearance) -> Paint {
        Paint::new(self.color.or(body.color).or(self.file_color), body.opacity * self.opacity)
    }
}

/// Draws a body as these shapes, in place of any earlier ones.
pub(crate) fn set_shapes(world: &mut World, body: Entity, shapes: &[Shape]) {
    let appearance = appearance(world, body);
    let Ok(mut entity) = world.get_entity_mut(body) else { return };
    for (part, _) in entity.take::<Drawing>().into_iter().flat_map(|drawing| drawing.parts) {
        world.despawn(part);
    }
    world.entity_mut(body).insert(Drawing { parts: Vec::new(), appearance });
    let mut parts = Vec::new();
    for shape in shapes {
        let Some((mesh, scale)) = meshes::of(world, &shape.geometry) else { continue };
        let file_color = shape.material.as_ref().and_then(|material| material.color);
        let look = Look { color: shape.color, file_color, opacity: shape.opacity };
        let paint = look.paint(appearance);
        let part = (Mesh3d(mesh), paint, transform(shape.pose).with_scale(scale), ChildOf(body));
        parts.push((world.spawn(part).id(), look));
    }
    world.entity_mut(body).insert(Drawing { parts, appearance });
}

/// How a body is drawn, whether a script made it or the game did.
pub(crate) fn appearance(world: &World, body: Entity) -> Appearance {
    let scale = array(world.get::<Transform>(body).map_or(Vec3::ONE, |transform| transform.scale));
    if let Some(Drawing { appearance, .. }) = world.get(body) {
        return Appearance::new(appearance.color, appearance.opacity, scale);
    }
    let color = world.get::<Paint>(body).map(|paint| paint.0);
    #[cfg(feature = "pbr")]
    let color = color.or_else(|| materials::base_color(world, body));
    let rgb = color.map(|color| color.to_srgba().to_f32_array_no_alpha().map(f64::from));
    Appearance::new(rgb, color.map_or(1.0, |color| color.alpha().into()), scale)
}

pub(crate) fn set_appearance(world: &mut World, body: Entity, new: Appearance) {
    let old = appearance(world, body);
    let Ok(mut entity) = world.get_entity_mut(body) else { return };
    if let Some(mut transform) = entity.get_mut::<Transform>() {
        transform.reborrow().map_unchanged(|it| &mut it.scale).set_if_neq(vector(new.scale));
    }
    if (old.color, old.opacity) == (new.color, new.opacity) {
        return;
    }
    let parts = entity.get_mut::<Drawing>().map_or(vec![(body, Look::PLAIN)], |mut drawing| {
        drawing.appearance = new;
        drawing.parts.clone()
    });
    for (part, look) in parts {
        if let Ok(mut part) = world.get_entity_mut(part) {
            part.insert(look.paint(new));
        }
    }
}
