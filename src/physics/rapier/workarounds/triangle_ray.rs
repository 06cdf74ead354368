//! Watertight rays on meshes and heightfields.
//!
//! Parry tests each triangle with no tolerance, and only one of the cells beside a grid line, so a ray at an
//! edge can slip between two triangles. Here each triangle is widened by what `f32` may have moved it.

use glam::DVec3;
use rapier3d::parry::shape::{Shape, Triangle};

use crate::physics::rapier::queries::swept_box::{CastHit, ROUNDING, SweptBox};

/// The ray is in the frame of the shape, and hits it from either side.
pub fn cast(ray: SweptBox, shape: &dyn Shape) -> Option<CastHit> {
    ray.first_on_triangles(shape, |triangle, limit| on_triangle(ray, triangle, limit))
}

pub fn on_triangle(ray: SweptBox, triangle: &Triangle, limit: f64) -> Option<CastHit> {
    let [a, b, c] = triangle.vertices().map(|corner| corner.as_dvec3());
    let slack = ROUNDING * a.abs().max(b.abs()).max(c.abs()).max_element();
    let normal = (b - a).cross(c - a).try_normalize()?;
    let distance = normal.dot(a - ray.center) / normal.dot(ray.direction);
    let point = ray.center + ray.direction * distance;
    let is_within = |(from, to): (DVec3, DVec3)| {
        (to - from).cross(point - from).dot(normal) >= -slack * from.distance(to)
    };
    let is_hit =
        (-slack..=limit + slack).contains(&distance) && [(a, b), (b, c), (c, a)].into_iter().all(is_within);
    is_hit.then(|| CastHit { distance: distance.min(limit).max(0.0), point, normal })
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::parry::query::{Ray, RayCast};
    use rapier3d::parry::shape::{HeightField, TriMesh};
    use rapier3d::parry::utils::Array2;

    use super::*;
    use crate::physics::testing::Random;

    /// Rough terrain, and steep rays at its inner vertices and edges from above and below.
    fn terrain() -> (HeightField, Vec<Ray>) {
        let mut random = Random::new(10);
        let heights = (0..121).map(|_| 0.2 * random.unit() as f32).collect();
        let field = HeightField::new(Array2::new(11, 11, heights), Vec3::new(10.0, 1.0, 10.0));
        let mut rays = Vec::new();
        for triangle in field.triangles() {
            for target in [triangle.a, triangle.a.lerp(triangle.b, 0.3), triangle.b.lerp(triangle.c, 0.5)] {
                let slanted = (Vec3::Y + 0.3 * random.vector().as_vec3()).normalize();
                if target.abs().max_element() < 4.9 {
                    rays.extend([Vec3::NEG_Y, Vec3::Y, slanted].map(|dir| Ray::new(target - dir * 3.0, dir)));
                }
            }
        }
        (field, rays)
    }

    fn as_mesh(field: &HeightField) -> TriMesh {
        let (vertices, triangles) = field.to_trimesh();
        TriMesh::new(vertices, triangles).unwrap()
    }

    #[test]
    fn parry_still_lets_rays_slip_between_triangles() {
        let (field, rays) = terrain();
        for shape in [&field as &dyn RayCast, &as_mesh(&field)] {
            assert!(rays.iter().any(|ray| shape.cast_local_ray(ray, 9.0, true).is_none()));
        }
    }

    #[test]
    fn every_ray_at_an_edge_hits() {
        let (field, rays) = terrain();
        for shape in [&field as &dyn Shape, &as_mesh(&field)] {
            for ray in &rays {
                let (center, direction) = (ray.origin.as_dvec3(), ray.dir.as_dvec3());
                let impact =
                    cast(SweptBox { center, half_extents: DVec3::ZERO, direction, length: 9.0 }, shape);
                assert!((impact.unwrap().distance - 3.0).abs() < 1e-5);
            }
        }
    }
}
