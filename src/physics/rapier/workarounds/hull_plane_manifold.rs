//! For a hull on a plane, Parry takes the first four corners of one face. A hull with a face of more would tip over
//! those and sink.

use rapier3d::parry::query::TrackedContact;
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::Manifold;

/// Gives every corner within `range`, if the shapes are a plane and a hull.
pub fn hull_on_plane(
    pose: &Pose,
    [first, second]: [&dyn Shape; 2],
    range: f32,
    manifold: &mut Manifold,
) -> Option<()> {
    let (up, hull) = (first.as_halfspace()?.normal, second.as_convex_polyhedron()?);
    for &corner in hull.points() {
        let (placed, unknown) = (*pose * corner, PackedFeatureId::UNKNOWN);
        let gap = up.dot(placed);
        if gap <= range {
            manifold.points.push(TrackedContact::new(placed - up * gap, corner, unknown, unknown, gap));
        }
    }
    (manifold.local_n1, manifold.local_n2) = (up, pose.rotation.inverse() * -up);
    Some(())
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::parry::shape::{ConvexPolyhedron, HalfSpace};

    use super::super::plain_manifold;
    use super::*;

    #[test]
    fn parry_stands_a_prism_of_twelve_sides_on_corners_that_are_all_to_one_side() {
        let corner = |index: i32| {
            let (sine, cosine) = libm::sincosf((index / 2) as f32 * std::f32::consts::TAU / 12.0);
            Vec3::new(cosine, (index % 2) as f32, sine)
        };
        let prism = ConvexPolyhedron::from_convex_hull(&(0..24).map(corner).collect::<Vec<_>>()).unwrap();
        let shapes: [&dyn Shape; 2] = [&HalfSpace::new(Vec3::Y), &prism];
        let middle = |manifold: &Manifold| {
            manifold.points.iter().map(|point| point.local_p1).sum::<Vec3>() / manifold.points.len() as f32
        };
        assert!(middle(&plain_manifold(&Pose::IDENTITY, shapes, 0.01)).length() > 0.5);

        let mut manifold = Manifold::new();
        hull_on_plane(&Pose::IDENTITY, shapes, 0.01, &mut manifold);
        assert!(middle(&manifold).length() < 1e-5);
    }
}
