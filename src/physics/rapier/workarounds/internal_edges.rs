//! Internal edges between boxes whose faces are flush. Parry knows nothing of a box's neighbours, so what slides from
//! one onto the next would strike its side: a ghost collision.

use glam::Vec3;
use rapier3d::parry::shape::{Cuboid, Shape};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::Manifold;

/// How near a shape must be to a face's plane to be gliding over it: this fraction of the thinner one's thickness,
/// and at most this many metres.
const FLUSH: (f32, f32) = (0.01, 1e-3);
/// The cosines between a contact's normal and a face's, above which it is that face's, and below which it is a side's.
const OWN: f32 = 0.999_99;
const SIDEWAYS: f32 = 0.5;
/// A round shape that is flush with a face, and touches its edge, does so with a cosine above this.
const ROUND: f32 = 0.9;
/// A shape glides over a face if it nears it by less than this fraction of its speed, plus this many m/s.
const GLIDING: (f32, f32) = (0.2, 0.05);

/// Corrects a contact that Parry has just found, if it would only trip a shape that glides over a box. `velocity`
/// is that of the second shape in the frame of the first.
pub fn smooth_internal_edge(
    pos12: &Pose,
    [first, second]: [&dyn Shape; 2],
    velocity: Vec3,
    manifold: &mut Manifold,
) {
    let Some(gap) = manifold.points.iter().map(|point| point.dist).reduce(f32::min) else { return };
    for (tile, shape, flipped) in [(first, second, false), (second, first, true)] {
        let Some(tile) = tile.as_cuboid() else { continue };
        let (pose, normal, velocity) = match flipped {
            true => (pos12.inverse(), manifold.local_n2, pos12.rotation.inverse() * -velocity),
            false => (*pos12, manifold.local_n1, velocity),
        };
        // A wheel that rolls towards a tile is for a moment flush with its side too.
        let glides = |up: Vec3| -velocity.dot(up) < GLIDING.0 * velocity.length() + GLIDING.1;
        let mut faces = flush_faces(tile, shape, &pose, normal);
        let Some((up, lowest)) = faces.find(|&(up, _)| normal.dot(up) < SIDEWAYS || glides(up)) else {
            continue;
        };
        if normal.dot(up) < if gap > 0.0 { SIDEWAYS } else { ROUND } {
            return manifold.points.clear();
        }
        // A round shape that truly touches the edge is supported by it, as a ball in a groove is. One that only nears
        // it keeps its gap, straight down.
        if gap > 0.0 {
            let ahead = normal.reject_from_normalized(up).normalize();
            for point in &mut manifold.points {
                let (on_tile, on_shape) = match flipped {
                    true => (&mut point.local_p2, &mut point.local_p1),
                    false => (&mut point.local_p1, &mut point.local_p2),
                };
                let (near, shift) = (pose * *on_shape, lowest - pose * *on_shape);
                let foot = near + shift.project_onto_normalized(ahead) + shift.project_onto_normalized(up);
                (*on_tile, *on_shape) = (foot - up * point.dist, pose.inverse_transform_point(foot));
            }
            let down = pose.rotation.inverse() * -up;
            (manifold.local_n1, manifold.local_n2) = if flipped { (down, up) } else { (up, down) };
            return;
        }
    }
}

/// The normal of each face, other than the contact's own, with whose plane the shape is flush, and the shape's nearest
/// point. All is in the tile's frame.
fn flush_faces(
    tile: &Cuboid,
    shape: &dyn Shape,
    pose: &Pose,
    normal: Vec3,
) -> impl Iterator<Item = (Vec3, Vec3)> {
    let flush = FLUSH.1.min(FLUSH.0 * 2.0 * shape.ccd_thickness().min(tile.half_extents.min_element()));
    (0..3).filter_map(move |axis| {
        let up =
            Some(Vec3::AXES[axis] * pose.translation[axis].signum()).filter(|&up| normal.dot(up) < OWN)?;
        let lowest = shape.as_support_map()?.support_point(pose, -up);
        ((lowest.dot(up) - tile.half_extents[axis]).abs() < flush).then_some((up, lowest))
    })
}

#[cfg(test)]
mod tests {
    use super::super::plain_manifold;
    use super::*;

    #[test]
    fn parry_puts_the_side_of_the_next_tile_in_the_way() {
        let shapes: [&dyn Shape; 2] = [&Cuboid::new(Vec3::splat(0.5)), &Cuboid::new(Vec3::splat(0.25))];
        let pose = Pose::from_translation(Vec3::new(-0.76, 0.7499, 0.0));
        let mut manifold = plain_manifold(&pose, shapes, 0.02);
        assert!(!manifold.points.is_empty() && manifold.local_n1 == Vec3::NEG_X);
        smooth_internal_edge(&pose, shapes, Vec3::X, &mut manifold);
        assert!(manifold.points.is_empty());
    }
}
