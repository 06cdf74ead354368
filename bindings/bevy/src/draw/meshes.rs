//! Bevy's meshes for Jounce's geometry.

use std::f32::consts::TAU;
use std::mem::{Discriminant, discriminant};

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use jounce::Geometry;

use crate::convert::vector;

/// The side in metres of the square that stands for an infinite plane.
const PLANE_SIZE: f32 = 1000.0;
const TUBE_SIDES: u32 = 8;

/// One mesh of size 1 for each geometry that scaling can resize, so that all its instances are drawn in a batch.
#[derive(Resource, Default)]
pub(crate) struct UnitMeshes(HashMap<Discriminant<Geometry>, Handle<Mesh>>);

/// A mesh and the scale to draw it at, unless the app has no meshes.
pub(super) fn of(world: &mut World, geometry: &Geometry) -> Option<(Handle<Mesh>, Vec3)> {
    let mut add = |mesh: Mesh| Some((world.get_resource_mut::<Assets<Mesh>>()?.add(mesh), Vec3::ONE));
    let (unit, scale): (fn() -> Mesh, _) = match *geometry {
        Geometry::Ball { radius } => (|| Sphere::new(1.0).mesh().uv(32, 16), vector([radius; 3])),
        Geometry::Box { size } => (|| Cuboid::from_length(1.0).into(), vector(size)),
        Geometry::Cylinder { radius, height } => {
            (|| Cylinder::new(1.0, 1.0).into(), vector([radius, height, radius]))
        }
        Geometry::Cone { radius, height } => {
            (|| Cone::new(1.0, 1.0).into(), vector([radius, height, radius]))
        }
        Geometry::Plane => (|| Plane3d::default().into(), Vec3::new(PLANE_SIZE, 1.0, PLANE_SIZE)),
        Geometry::Capsule { radius, height } => {
            return add(Capsule3d::new(radius as f32, (height - 2.0 * radius) as f32).into());
        }
        Geometry::Mesh(ref mesh) => {
            let vertices = mesh.vertices.iter().copied().map(Vec3::from).collect();
            let plain = indexed(vertices, &mesh.triangles);
            return add(if mesh.normals.is_empty() {
                plain.with_duplicated_vertices().with_computed_flat_normals()
            } else {
                plain.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, mesh.normals.clone())
            });
        }
        _ => return None,
    };
    let known = world.resource::<UnitMeshes>().0.get(&discriminant(geometry)).cloned();
    let handle = known.or_else(|| Some(world.get_resource_mut::<Assets<Mesh>>()?.add(unit())))?;
    world.resource_mut::<UnitMeshes>().0.insert(discriminant(geometry), handle.clone());
    Some((handle, scale))
}

fn indexed(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices)
        .with_inserted_indices(Indices::U32(triangles.as_flattened().to_vec()))
}

/// A smooth surface.
pub(crate) fn surface(vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Mesh {
    indexed(vertices, triangles).with_computed_area_weighted_normals()
}

/// A tube around a line of points. Each ring's frame is parallel-transported from the last, so it does not twist.
pub(crate) fn tube(points: &[Vec3], radius: f32) -> Mesh {
    let (mut vertices, mut triangles, mut frame) = (Vec::new(), Vec::new(), Quat::IDENTITY);
    for (index, point) in points.iter().enumerate() {
        let along = points[(index + 1).min(points.len() - 1)] - points[index.saturating_sub(1)];
        let tangent = frame * Vec3::Z;
        frame = (Quat::from_rotation_arc(tangent, along.normalize_or(tangent)) * frame).normalize();
        for side in 0..TUBE_SIDES {
            let around = Vec2::from_angle(TAU * side as f32 / TUBE_SIDES as f32) * radius;
            vertices.push(point + frame * around.extend(0.0));
            if index > 0 {
                let [this, next] =
                    [side, (side + 1) % TUBE_SIDES].map(|side| index as u32 * TUBE_SIDES + side);
                triangles
                    .extend([[this - TUBE_SIDES, next - TUBE_SIDES, next], [this - TUBE_SIDES, next, this]]);
            }
        }
    }
    surface(vertices, &triangles)
}
