//! Parry finds most normals by iteration (GJK and EPA), and stops a little short, above all where shapes just touch
//! or one is curved. A wheel is then supported ahead of its axle or behind it, and a puck leaves another at a wrong
//! angle.
//!
//! The true normal is the direction in which the shapes are farthest apart. So the exact directions that their
//! nearest features offer are tried, as in a separating axis test, and the best is kept.

use glam::Vec3;
use rapier3d::parry::query::details::NormalConstraintsPair;
use rapier3d::parry::shape::{PolygonalFeature, ShapeType};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::{Convex, Manifold};

/// An exact direction wins unless it is worse by this fraction of the shapes' size, which is about rounding.
const ROUNDING: f32 = 2e-6;

fn face_normal(corners: &[Vec3]) -> Option<Vec3> {
    let [a, b, c, ..] = *corners else { return None };
    Some((b - a).cross(c - a))
}

fn edges(corners: &[Vec3]) -> impl Iterator<Item = Vec3> {
    let count = if corners.len() > 2 { corners.len() } else { corners.len() - 1 };
    (0..count).map(|index| corners[(index + 1) % corners.len()] - corners[index])
}

/// Gives a manifold that Parry has just found the best normal, and the points that go with it.
pub fn correct_normal(pose: &Pose, pieces: [Convex; 2], range: f32, manifold: &mut Manifold) -> Option<()> {
    let kinds = pieces.map(|piece| piece.shape.shape_type());
    // Two boxes get a separating axis test already, and a capsule's core is never near enough to be in doubt.
    let [(first, 0.0), (second, 0.0)] =
        [pieces[0].shape.as_polygonal_feature_map()?, pieces[1].shape.as_polygonal_feature_map()?]
    else {
        return None;
    };
    if kinds == [ShapeType::Cuboid; 2] || manifold.points.is_empty() {
        return None;
    }
    let (supports, inverse) =
        ([pieces[0].shape.as_support_map()?, pieces[1].shape.as_support_map()?], pose.inverse());
    let separation = |normal: Vec3| {
        (supports[1].support_point(pose, -normal) - supports[0].local_support_point(normal)).dot(normal)
    };
    let deepest = *manifold.points.iter().min_by(|a, b| a.dist.total_cmp(&b.dist))?;
    let features = |normal: Vec3| {
        let mut features = <[PolygonalFeature; 2]>::default();
        first.local_support_feature_toward(normal, deepest.local_p1, &mut features[0]);
        second.local_support_feature_toward(inverse.rotation * -normal, deepest.local_p2, &mut features[1]);
        features
    };

    let rough = manifold.local_n1;
    let tolerance = ROUNDING * (deepest.local_p1.length() + deepest.local_p2.length());
    let (mut best, to_beat) = (None, separation(rough) - tolerance);
    let mut offer = |direction: Vec3| {
        let mut normal = direction.try_normalize()? * direction.dot(rough).signum();
        let mut opposite = inverse.rotation * -normal;
        (pieces[0].constraints(), pieces[1].constraints())
            .project_local_normals(pose, &mut normal, &mut opposite)
            .then_some(())?;
        let gap = separation(normal);
        // Faces are offered first, and win a tie.
        (gap > best.map_or(to_beat, |(_, best)| best + tolerance)).then(|| best = Some((normal, gap)))
    };
    let [one, mut two] = features(rough);
    two.transform_by(pose);
    let corners = [&one.vertices[..one.num_vertices], &two.vertices[..two.num_vertices]];
    corners.into_iter().filter_map(face_normal).for_each(|normal| _ = offer(normal));
    // A round side's normal points from its axis to what it touches.
    let axes = [(Vec3::ZERO, Vec3::Y), (pose.translation, pose.rotation * Vec3::Y)];
    for side in (0..2).filter(|&side| kinds[side] == ShapeType::Cylinder) {
        let (center, axis) = axes[side];
        for &toward in corners[1 - side].iter().chain([&axes[1 - side].0]) {
            offer((toward - center).reject_from_normalized(axis));
        }
    }
    for edge in edges(corners[0]) {
        edges(corners[1]).for_each(|other| _ = offer(edge.cross(other)));
    }

    let (normal, gap) = best.filter(|(normal, _)| normal.distance_squared(rough) > 1e-13)?;
    let ([one, two], opposite) = (features(normal), inverse.rotation * -normal);
    manifold.clear();
    PolygonalFeature::contacts(pose, &inverse, normal, opposite, &one, &two, manifold, false);
    // A cap is taken for a square, which may miss the point where it touches.
    if gap <= range
        && manifold.points.iter().all(|point| point.dist > deepest.dist.max(gap) + 100.0 * tolerance)
    {
        manifold.points.push(deepest);
    }
    (manifold.local_n1, manifold.local_n2) = (normal, opposite);
    Some(())
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rapier3d::parry::shape::{Cuboid, Cylinder, Shape};

    use super::super::plain_manifold;
    use super::*;
    use crate::physics::rotation_by;

    #[test]
    fn parry_tilts_the_normal_under_a_wheel() {
        let shapes: [&dyn Shape; 2] = [&Cuboid::new(Vec3::new(4.0, 0.5, 4.0)), &Cylinder::new(0.1, 0.3)];
        let (mut plain, mut corrected) = (0.0f32, 0.0f32);
        for step in 0..100 {
            let turn =
                rotation_by(DVec3::Z * f64::from(step)) * rotation_by(DVec3::X * std::f64::consts::FRAC_PI_2);
            let pose = Pose::from_parts(Vec3::new(0.03 * step as f32, 0.8, -1.0), turn.as_quat());
            let mut manifold = plain_manifold(&pose, shapes, 0.01);
            plain = plain.max(manifold.local_n1.distance(Vec3::Y));
            correct_normal(&pose, shapes.map(|shape| Convex { shape, normals: None }), 0.01, &mut manifold);
            corrected = corrected.max(manifold.local_n1.distance(Vec3::Y));
        }
        assert!(plain > 1e-4 && corrected < 1e-6, "{plain}, {corrected}");
    }
}
