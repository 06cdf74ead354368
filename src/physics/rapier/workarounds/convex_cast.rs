//! Casts of one convex shape at another, by conservative advancement in `f64`.
//!
//! Parry's GJK ray cast works in `f32`, and gives up when rounding stops its progress. At a shallow angle it
//! then stops far short of the surface, or misses it. Its rays on hulls and round shapes take the same path.

use glam::{DQuat, DVec3};
use rapier3d::parry::shape::{Shape, TypedShape};

use crate::physics::gjk::{self, SupportPoint};
use crate::physics::rapier::queries::swept_box::{CastHit, ROUNDING};

/// Advancement is Newton's method on the distance. It is slowest for a path that only grazes a curve.
pub(super) const MAX_ADVANCES: usize = 64;
/// The gap at which shapes touch, as a fraction of their size.
const TOUCH: f64 = 1e-10;

/// A bounded convex shape, placed in the frame of the shape that it is cast at.
#[derive(Clone, Copy)]
pub struct CastShape<'a> {
    pub shape: &'a dyn Shape,
    pub at: DVec3,
    pub rotation: DQuat,
}

impl CastShape<'_> {
    pub(super) fn core_support(&self, direction: DVec3) -> DVec3 {
        self.at + self.rotation * core_support(self.shape, self.rotation.conjugate() * direction)
    }

    /// Its farthest point along a unit vector.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.core_support(direction) + direction * margin(self.shape)
    }
}

/// A ball is a point and a capsule a segment, with a margin round it.
pub(super) fn margin(shape: &dyn Shape) -> f64 {
    let radius = shape.as_ball().map(|ball| ball.radius).or(shape.as_capsule().map(|capsule| capsule.radius));
    radius.unwrap_or_default().into()
}

/// The farthest point along a direction, without the margin.
fn core_support(shape: &dyn Shape, direction: DVec3) -> DVec3 {
    let farthest = |points: &[glam::Vec3]| {
        let reaches = points.iter().map(|point| (point.as_dvec3().dot(direction), point));
        reaches.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec3::ZERO, |(_, point)| point.as_dvec3())
    };
    let on_rim = |radius: f32, y: f32| {
        (direction.with_y(0.0).normalize_or_zero() * f64::from(radius)).with_y(y.into())
    };
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.half_extents.as_dvec3().copysign(direction),
        TypedShape::Capsule(capsule) => farthest(&[capsule.segment.a, capsule.segment.b]),
        TypedShape::Triangle(triangle) => farthest(triangle.vertices()),
        TypedShape::ConvexPolyhedron(hull) => farthest(hull.points()),
        TypedShape::Cylinder(cylinder) => {
            on_rim(cylinder.radius, cylinder.half_height.copysign(direction.y as f32))
        }
        TypedShape::Cone(cone) => {
            let (rim, tip) = (on_rim(cone.radius, -cone.half_height), DVec3::Y * f64::from(cone.half_height));
            if rim.dot(direction) > tip.dot(direction) { rim } else { tip }
        }
        _ => DVec3::ZERO,
    }
}

/// Moves `moving` along the unit vector `direction` until it touches a convex shape or the ground's half-space.
pub fn cast(moving: CastShape, direction: DVec3, limit: f64, target: &dyn Shape) -> Option<CastHit> {
    if let Some(ground) = target.as_halfspace() {
        let normal = ground.normal.as_dvec3();
        let lowest = moving.support(-normal);
        let distance =
            if normal.dot(lowest) <= 0.0 { 0.0 } else { -normal.dot(lowest) / normal.dot(direction) };
        let point = lowest + direction * distance;
        let is_reached = (0.0..=limit * (1.0 + ROUNDING)).contains(&distance);
        return is_reached.then_some(CastHit { distance, point, normal });
    }
    let reach = |shape: &dyn Shape| {
        let bounds = shape.compute_local_aabb();
        f64::from(bounds.mins.abs().max(bounds.maxs.abs()).max_element())
    };
    let size = reach(moving.shape) + reach(target);
    let (touch, margins) = (TOUCH * size, margin(moving.shape) + margin(target));
    let (mut distance, mut normal) = (0.0, -direction);
    for _ in 0..MAX_ADVANCES {
        let support = |towards: DVec3| {
            let on_second = core_support(target, -towards);
            SupportPoint {
                difference: moving.core_support(towards) + direction * distance - on_second,
                on_second,
            }
        };
        let nearest = gjk::closest(support, normal, touch);
        let (apart, length) = nearest.difference.normalize_and_length();
        // The mover is clear until it reaches the plane across `apart` that supports the target.
        let clearance = apart.dot(support(-apart).difference) - margins;
        if length - margins <= touch || clearance <= touch {
            // With no margin the closest points coincide, and the last plane has the normal.
            let normal = if length > ROUNDING * size { apart } else { normal };
            let point = nearest.on_second + normal * margin(target);
            return Some(CastHit { distance: distance.min(limit), point, normal });
        }
        let closing = -apart.dot(direction);
        let next = distance + clearance / closing;
        // Sizes are rounded to `f32`. That must lose no hit at the very end, nor at the seam of two solids.
        if closing <= 0.0 || next > limit + ROUNDING * size {
            let is_grazed = distance > 0.0 && clearance <= ROUNDING * size;
            let point = nearest.on_second + apart * margin(target);
            return is_grazed.then_some(CastHit { distance: distance.min(limit), point, normal });
        }
        (distance, normal) = (next, apart);
    }
    None
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
    use rapier3d::prelude::{Pose, SharedShape};

    use super::*;
    use crate::physics::testing::Random;

    /// The worst error, as a fraction of the distance, of casts at a wall from 1 cm away and at 0.5° to 90°.
    fn worst_error(cast: impl Fn(CastShape, DVec3, &dyn Shape) -> Option<f64>) -> f64 {
        let (mut random, mut worst) = (Random::new(11), 0.0f64);
        let wall = SharedShape::cuboid(20.0, 2.5, 0.0625);
        for shape in [
            SharedShape::cylinder(0.9, 0.25),
            SharedShape::cone(0.9, 0.25),
            SharedShape::capsule_y(0.6, 0.25),
            SharedShape::cuboid(0.25, 0.9, 0.25),
            SharedShape::ball(0.25),
        ] {
            for _ in 0..200 {
                let (sine, cosine) = libm::sincos(random.scale(0.5, 90.0).to_radians());
                let at = (random.vector() * DVec3::new(15.0, 1.0, 0.0)).with_z(0.3225);
                let moving = CastShape { shape: &*shape, at, rotation: DQuat::IDENTITY };
                let distance = cast(moving, DVec3::new(cosine, 0.0, -sine), &*wall).unwrap_or(f64::INFINITY);
                worst = worst.max((distance * sine / 0.01 - 1.0).abs());
            }
        }
        worst
    }

    #[test]
    fn parry_still_stops_short_at_a_shallow_angle() {
        let error = worst_error(|moving, direction, wall| {
            let (start, options) = (Pose::from_translation(moving.at.as_vec3()), ShapeCastOptions::default());
            let hit = cast_shapes(
                &Pose::IDENTITY,
                Vec3::ZERO,
                wall,
                &start,
                direction.as_vec3(),
                moving.shape,
                options,
            );
            hit.unwrap().map(|hit| hit.time_of_impact.into())
        });
        assert!(error > 0.1, "{error}");
    }

    #[test]
    fn a_cast_goes_as_far_as_the_wall_at_any_angle() {
        let error =
            worst_error(|moving, direction, wall| Some(cast(moving, direction, 100.0, wall)?.distance));
        assert!(error < 1e-4, "{error}");
    }

    #[test]
    fn any_shape_turned_any_way_stops_on_the_face_of_a_box() {
        let mut random = Random::new(12);
        for _ in 0..300 {
            let size = random.scale(0.01, 100.0);
            let half = size as f32;
            let floor = SharedShape::cuboid(50.0 * half, half, 50.0 * half);
            for shape in
                [SharedShape::cylinder(half, half), SharedShape::cone(half, half), SharedShape::ball(0.0)]
            {
                let at = (random.vector() + DVec3::Y * 5.0) * size;
                let moving = CastShape { shape: &*shape, at, rotation: random.rotation() };
                let direction = random.vector().with_y(-0.3).normalize();
                let impact = cast(moving, direction, 1e5, &*floor).unwrap();
                let drop = moving.support(DVec3::NEG_Y).y - f64::from(half);
                assert!((impact.distance * -direction.y - drop).abs() < 1e-5 * size);
                assert!(impact.normal.distance(DVec3::Y) < 1e-4, "{}", impact.normal);
            }
        }
    }
}
