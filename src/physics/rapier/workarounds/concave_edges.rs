//! Parry gives a triangle no contact with a shape that has yet to cross its edge. So what rolls towards a concave
//! crease gets no speculative contact with the slope ahead, and a fast one would tunnel through it.

use glam::Vec3;
use rapier3d::parry::query::TrackedContact;
use rapier3d::parry::shape::{PackedFeatureId, Triangle, TrianglePseudoNormals};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::{Convex, Manifold};

/// An edge is flat if its normal leans from the face's by less than this many radians.
const FLAT: f32 = 1e-4;

/// Gives a shape that lies beyond a triangle's concave edge a point against the triangle's plane. There, that plane
/// runs under the neighbouring triangle, so it is in nobody's way.
pub fn look_past_concave_edge(
    pos12: &Pose,
    pieces: [Convex; 2],
    range: f32,
    manifold: &mut Manifold,
) -> Option<()> {
    let side = pieces.iter().position(|piece| piece.normals.is_some())?;
    let (triangle, normals) = (pieces[side].shape.as_triangle()?, pieces[side].normals?);
    let pose = if side == 0 { *pos12 } else { pos12.inverse() };
    let shape = pieces[1 - side].shape;
    let center = pose * shape.compute_local_aabb().center();
    let facing = normals.face.dot(center - triangle.a).signum();
    let up = normals.face * facing;
    let nearest = shape.as_support_map()?.support_point(&pose, -up);
    let gap = up.dot(nearest - triangle.a);

    let own_normal = [manifold.local_n1, manifold.local_n2][side];
    let is_known =
        own_normal.dot(up) > 0.999 && manifold.points.iter().any(|point| point.dist <= gap + 0.01 * range);
    if is_known
        || !(0.0..=range).contains(&gap)
        || !lies_past_concave_edge(triangle, normals, facing, nearest)
    {
        return None;
    }
    let mut points = [nearest - up * gap, pose.inverse_transform_point(nearest)];
    let mut directions = [up, pose.rotation.inverse() * -up];
    points.rotate_left(side);
    directions.rotate_left(side);
    manifold.clear();
    let unknown = PackedFeatureId::UNKNOWN;
    manifold.points.push(TrackedContact::new(points[0], points[1], unknown, unknown, gap));
    [manifold.local_n1, manifold.local_n2] = directions;
    Some(())
}

/// Whether `point` is beyond an edge that is concave on the side `facing`, and beyond none that is convex.
fn lies_past_concave_edge(
    triangle: &Triangle,
    normals: &TrianglePseudoNormals,
    facing: f32,
    point: Vec3,
) -> bool {
    let (corners, mut is_past) = (triangle.vertices(), false);
    let along = |edge: usize| (corners[(edge + 1) % 3] - corners[edge]).normalize_or_zero();
    for lean in normals.edges.map(|edge| edge.reject_from_normalized(normals.face)) {
        // Parry lists them in no fixed order, but each leans perpendicular to its own edge.
        let slant = |edge: &usize| along(*edge).dot(lean).abs();
        let edge = (0..3).min_by(|a, b| slant(a).total_cmp(&slant(b))).unwrap_or(0);
        let outward = (corners[edge] - corners[(edge + 2) % 3]).reject_from_normalized(along(edge));
        if lean.length() > FLAT && outward.dot(point - corners[edge]) > 0.0 {
            if facing * lean.dot(outward) > 0.0 {
                return false;
            }
            is_past = true;
        }
    }
    is_past
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::Ball;

    use super::*;
    use crate::physics::rapier::contacts::narrow_phase::parry_manifold;

    #[test]
    fn parry_does_not_show_a_ball_the_slope_ahead() {
        // The slope rises from the z axis towards +x, and a level floor lies before it.
        let (slope, face) = (
            Triangle::new(-Vec3::Z, Vec3::Z, Vec3::new(1.0, 0.5, 0.0)),
            Vec3::new(-1.0, 2.0, 0.0).normalize(),
        );
        let normals = TrianglePseudoNormals {
            face,
            edges: [(face + Vec3::Y).normalize(), face, face],
            two_sided: true,
        };
        let pieces = [
            Convex { shape: &slope, normals: Some(&normals) },
            Convex { shape: &Ball::new(0.01), normals: None },
        ];
        let (pose, mut manifold) = (Pose::from_translation(Vec3::new(-0.1, 0.01, 0.0)), Manifold::new());
        parry_manifold(&pose, pieces, 0.2, &mut manifold);
        assert!(manifold.points.is_empty());
        look_past_concave_edge(&pose, pieces, 0.2, &mut manifold);
        assert!((manifold.points[0].dist - (0.12 / 5.0f32.sqrt() - 0.01)).abs() < 1e-6);
    }
}
