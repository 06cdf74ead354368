//! Rapier's colliders for Jounce's shapes.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use jounce::{Geometry, Shape, Solid};

use crate::convert::{transform, vector};

pub(super) fn of_solid(solid: &Solid) -> Option<Collider> {
    let half = |length: f64| length as f32 / 2.0;
    Some(match *solid {
        Solid::Ball { radius } => Collider::ball(radius as f32),
        Solid::Box { size: [x, y, z] } => Collider::cuboid(half(x), half(y), half(z)),
        Solid::Capsule { radius, height } => Collider::capsule_y(half(height) - radius as f32, radius as f32),
        Solid::Cylinder { radius, height } => Collider::cylinder(half(height), radius as f32),
        Solid::Cone { radius, height } => Collider::cone(half(height), radius as f32),
        Solid::Hull { ref points } => {
            Collider::convex_hull(&points.iter().copied().map(vector).collect::<Vec<_>>())?
        }
        _ => return None,
    })
}

/// One collider for all of a body's shapes. A compound can hold neither a plane nor a concave mesh.
pub(super) fn of_body(shapes: &[Shape]) -> Option<Collider> {
    if let [shape] = shapes {
        let pose = transform(shape.pose);
        match &shape.geometry {
            Geometry::Plane if pose.translation == Vec3::ZERO => return Collider::halfspace(*pose.up()),
            Geometry::Mesh(mesh) if !shape.is_convex => {
                let vertices = mesh.vertices.iter().map(|vertex| pose * Vec3::from(*vertex)).collect();
                return Collider::trimesh(vertices, mesh.triangles.clone()).ok();
            }
            _ if pose == Transform::IDENTITY => return convex(shape),
            _ => {}
        }
    }
    let part = |shape: &Shape| {
        let pose = transform(shape.pose);
        Some((pose.translation, pose.rotation, convex(shape)?))
    };
    let parts: Vec<_> = shapes.iter().map(part).collect::<Option<_>>()?;
    (!parts.is_empty()).then(|| Collider::compound(parts))
}

fn convex(shape: &Shape) -> Option<Collider> {
    of_solid(&match shape.geometry {
        Geometry::Ball { radius } => Solid::Ball { radius },
        Geometry::Box { size } => Solid::Box { size },
        Geometry::Capsule { radius, height } => Solid::Capsule { radius, height },
        Geometry::Cylinder { radius, height } => Solid::Cylinder { radius, height },
        Geometry::Cone { radius, height } => Solid::Cone { radius, height },
        Geometry::Mesh(ref mesh) if shape.is_convex => {
            Solid::Hull { points: mesh.vertices.iter().map(|vertex| vertex.map(f64::from)).collect() }
        }
        _ => return None,
    })
}
