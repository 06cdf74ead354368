//! Rays and shape casts on one shape, in that shape's frame.

use glam::{DQuat, DVec3};
use rapier3d::parry::shape::{Ball, Shape, ShapeType};

use super::swept_box::{CastHit, SweptBox};
use crate::physics::rapier::workarounds::convex_cast::{self, CastShape};
use crate::physics::rapier::workarounds::triangle_ray;

fn is_surface(shape: &dyn Shape) -> bool {
    matches!(shape.shape_type(), ShapeType::TriMesh | ShapeType::HeightField)
}

pub fn ray(origin: DVec3, direction: DVec3, length: f64, target: &dyn Shape) -> Option<CastHit> {
    let path = SweptBox { center: origin, half_extents: DVec3::ZERO, direction, length };
    if is_surface(target) {
        return triangle_ray::cast(path, target);
    }
    let point = CastShape { shape: &Ball::new(0.0), at: origin, rotation: DQuat::IDENTITY };
    // A half-space has no bounds to speak of.
    let is_near = target.as_halfspace().is_some() || path.meets(target.compute_local_aabb());
    is_near.then(|| convex_cast::cast(point, direction, length, target))?
}

pub fn shape(moving: CastShape, direction: DVec3, length: f64, target: &dyn Shape) -> Option<CastHit> {
    if is_surface(target) {
        let on_triangle =
            |triangle: &_, limit| convex_cast::cast(moving, direction, limit, triangle as &dyn Shape);
        return swept_box(moving, direction, length).first_on_triangles(target, on_triangle);
    }
    convex_cast::cast(moving, direction, length, target)
}

pub fn swept_box(moving: CastShape, direction: DVec3, length: f64) -> SweptBox {
    let [low, high] = [-1.0, 1.0]
        .map(|sign| DVec3::from_array([0, 1, 2].map(|axis| moving.support(DVec3::AXES[axis] * sign)[axis])));
    SweptBox { center: low.midpoint(high), half_extents: (high - low) / 2.0, direction, length }
}
