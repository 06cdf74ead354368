//! Parry finds the points of two boxes where their faces overlap. Boxes that close corner to corner can get none,
//! and a fast one would tunnel.

use rapier3d::parry::query::{TrackedContact, contact};
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::Manifold;

/// Gives two boxes their closest points, if they have none within `range`.
pub fn add_closest_points(
    pose: &Pose,
    [first, second]: [&dyn Shape; 2],
    range: f32,
    manifold: &mut Manifold,
) {
    let is_box = |shape: &dyn Shape| shape.as_cuboid().is_some();
    // Parry leaves the normal alone where an axis separates them by more than the range.
    if is_box(first)
        && is_box(second)
        && manifold.local_n1.is_normalized()
        && manifold.points.iter().all(|point| point.dist > range)
        && let Ok(Some(found)) = contact(&Pose::IDENTITY, first, pose, second, range)
        // Where they touch, the normal is undefined.
        && found.dist > 1e-3 * range
    {
        let (on_second, unknown) = (pose.inverse_transform_point(found.point2), PackedFeatureId::UNKNOWN);
        manifold.clear();
        manifold.points.push(TrackedContact::new(found.point1, on_second, unknown, unknown, found.dist));
        (manifold.local_n1, manifold.local_n2) = (found.normal1, pose.rotation.inverse() * found.normal2);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::parry::query::distance;
    use rapier3d::parry::shape::Cuboid;

    use super::super::plain_manifold;
    use super::*;
    use crate::physics::testing::Random;

    #[test]
    fn parry_gives_no_point_to_some_boxes_that_lie_corner_to_corner() {
        let (cube, mut random, mut missed) = (Cuboid::new(Vec3::ONE), Random::new(1), 0);
        for _ in 0..500 {
            let offset = random.vector().normalize() * (2.5 + random.unit());
            let pose = Pose::from_parts(offset.as_vec3(), random.rotation().as_quat());
            let gap = distance(&Pose::IDENTITY, &cube, &pose, &cube).unwrap().distance;
            if gap > 0.01 {
                let range = 1.1 * gap;
                let has_point = |manifold: &Manifold| manifold.points.iter().any(|point| point.dist <= range);
                let mut manifold = plain_manifold(&pose, [&cube, &cube], range);
                missed += u32::from(!has_point(&manifold));
                add_closest_points(&pose, [&cube, &cube], range, &mut manifold);
                assert!(has_point(&manifold), "{pose:?}");
            }
        }
        assert!(missed > 0);
    }
}
