//! Parry clips faces with absolute tolerances that suit shapes of about a metre. It takes any two edges of under
//! about 2 cm for parallel, and so finds no point where they cross.

use glam::Vec3;
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::{Convex, Manifold};

/// Shapes are enlarged until the smaller is at least this many metres across.
const MIN_WIDTH: f32 = 0.125;

/// Has `collide` work on larger copies of small shapes. The factor is a power of two, so it rounds nothing.
pub fn with_small_shapes_enlarged(
    pose: &Pose,
    pieces: [Convex; 2],
    range: f32,
    manifold: &mut Manifold,
    collide: impl Fn(&Pose, [Convex; 2], f32, &mut Manifold),
) {
    let has_edges = |piece: &Convex| piece.shape.as_ball().is_none() && piece.shape.as_halfspace().is_none();
    let width = |shape: &dyn Shape| shape.compute_local_aabb().extents().element_sum() / 3.0;
    let mut factor = 1.0;
    if pieces.iter().all(has_edges) {
        let width = width(pieces[0].shape).min(width(pieces[1].shape)).max(1e-6);
        while width * factor < MIN_WIDTH {
            factor *= 2.0;
        }
    }
    let enlarge =
        |piece: Convex| (factor > 1.0).then(|| piece.shape.scale_dyn(Vec3::splat(factor), 1)).flatten();
    let [Some(first), Some(second)] = pieces.map(enlarge) else {
        return collide(pose, pieces, range, manifold);
    };

    let pose = Pose::from_parts(pose.translation * factor, pose.rotation);
    let pieces = [Convex { shape: &*first, ..pieces[0] }, Convex { shape: &*second, ..pieces[1] }];
    collide(&pose, pieces, range * factor, manifold);
    for point in &mut manifold.points {
        (point.local_p1, point.local_p2, point.dist) =
            (point.local_p1 / factor, point.local_p2 / factor, point.dist / factor);
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::Cuboid;

    use super::super::plain_manifold;
    use super::*;
    use crate::physics::rapier::contacts::narrow_phase::parry_manifold;
    use crate::physics::rotation_by;

    /// Two squares, one turned by 45°, overlap in an octagon whose corners are all crossings of edges.
    #[test]
    fn parry_finds_no_crossing_edges_on_cubes_of_a_centimetre() {
        let cube = Cuboid::new(Vec3::splat(0.005));
        let pose = Pose::from_parts(
            Vec3::Y * 0.01,
            rotation_by(glam::DVec3::Y * std::f64::consts::FRAC_PI_4).as_quat(),
        );
        assert!(plain_manifold(&pose, [&cube, &cube], 1e-3).points.len() < 8);

        let (mut manifold, piece) = (Manifold::new(), Convex { shape: &cube, normals: None });
        with_small_shapes_enlarged(&pose, [piece; 2], 1e-3, &mut manifold, parry_manifold);
        assert_eq!(manifold.points.len(), 8);
    }
}
