//! The entities of a scene's ropes, cloth and soft solids, whose meshes are made again in each frame.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use bevy::prelude::*;
use jounce::MotionRuntime;

use super::ScenePart;
use super::bodies::despawn;
use crate::draw::{Paint, surface, tube};

/// One piece of a soft body.
#[derive(Component, Default)]
pub(crate) struct Piece {
    /// At the last two fixed steps.
    vertices: [Vec<Vec3>; 2],
    /// A rope has none.
    triangles: Vec<[u32; 3]>,
    radius: f32,
}

/// By the soft body's id and the piece's index.
#[derive(Default)]
pub(super) struct SoftBodies(BTreeMap<(u64, usize), Entity>);

impl SoftBodies {
    pub fn sync(&mut self, world: &mut World, root: Entity, runtime: &MotionRuntime) {
        let mut gone = take(&mut self.0);
        for body in runtime.soft_bodies() {
            for (index, mesh) in
                body.meshes.into_iter().enumerate().filter(|(_, mesh)| mesh.vertices.len() > 1)
            {
                let entity = gone.remove(&(body.id, index)).unwrap_or_else(|| {
                    let looks =
                        (Name::new(body.name.clone()), Paint::new(body.color, 1.0), Transform::IDENTITY);
                    world.spawn((looks, Piece::default(), ScenePart, ChildOf(root))).id()
                });
                self.0.insert((body.id, index), entity);
                let Some(mut piece) = world.get_mut::<Piece>(entity) else { continue };
                let now: Vec<Vec3> = mesh.vertices.into_iter().map(Vec3::from).collect();
                let before = replace(&mut piece.vertices[1], now.clone());
                // A tear changes the vertices, so there is nothing to interpolate from.
                piece.vertices[0] = if before.len() == now.len() { before } else { now };
                (piece.triangles, piece.radius) = (mesh.triangles, body.radius as f32);
            }
        }
        despawn(world, gone.into_values());
    }
}

pub(crate) fn interpolate_soft_bodies(
    mut commands: Commands,
    time: Res<Time<Fixed>>,
    pieces: Query<(Entity, &Piece, Option<&Mesh3d>)>,
    meshes: Option<ResMut<Assets<Mesh>>>,
) {
    let Some(mut meshes) = meshes else { return };
    for (entity, Piece { vertices: [from, to], triangles, radius }, handle) in &pieces {
        let vertices = from.iter().zip(to).map(|(from, to)| from.lerp(*to, time.overstep_fraction()));
        let vertices: Vec<Vec3> = vertices.collect();
        let mesh = if triangles.is_empty() { tube(&vertices, *radius) } else { surface(vertices, triangles) };
        if let Some(mut earlier) = handle.and_then(|handle| meshes.get_mut(handle)) {
            *earlier = mesh;
            continue;
        }
        commands.entity(entity).insert(Mesh3d(meshes.add(mesh)));
    }
}
