//! Seams between boxes whose faces are flush. What rests on one has sunk into it a little, and would strike the
//! side of the next.

use glam::Vec3;
use rapier3d::parry::query::ContactManifold;
use rapier3d::parry::shape::{Cuboid, Shape};
use rapier3d::prelude::Pose;

/// How near a shape must be to a face's plane to be gliding over it: this part of the thinner one's thickness, and
/// at most this many metres.
const FLUSH: (f32, f32) = (0.01, 1e-3);
/// The cosines between a contact's normal and a face's, above which it is that face's, and below which it is a side's.
const OWN: f32 = 0.999_99;
const SIDEWAYS: f32 = 0.5;

/// Mends a contact that Parry has just found, if it would only trip a shape that glides over a box.
pub(super) fn smooth_over<M, C: Default + Copy>(
    pos12: &Pose,
    [first, second]: [&dyn Shape; 2],
    manifold: &mut ContactManifold<M, C>,
) {
    let Some(gap) = manifold.points.iter().map(|point| point.dist).reduce(f32::min) else { return };
    for (tile, shape, flipped) in [(first, second, false), (second, first, true)] {
        let Some(tile) = tile.as_cuboid() else { continue };
        let (pose, normal) =
            if flipped { (pos12.inverse(), manifold.local_n2) } else { (*pos12, manifold.local_n1) };
        let Some((up, lowest)) = flush_face(tile, shape, &pose, normal) else { continue };
        if normal.dot(up) < SIDEWAYS {
            return manifold.points.clear();
        }
        // A round shape that truly touches the edge is borne by it, as a ball in a groove is. One that only nears it
        // keeps its gap, straight down: Rapier would not look again at a pair with no contact until it had sunk.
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

/// The normal of a face, other than the contact's own, with whose plane the shape is flush, and the shape's nearest
/// point. All is in the tile's frame.
fn flush_face(tile: &Cuboid, shape: &dyn Shape, pose: &Pose, normal: Vec3) -> Option<(Vec3, Vec3)> {
    let outline = shape.as_support_map()?;
    let flush = FLUSH.1.min(FLUSH.0 * 2.0 * shape.ccd_thickness().min(tile.half_extents.min_element()));
    (0..3).find_map(|axis| {
        let up =
            Some(Vec3::AXES[axis] * pose.translation[axis].signum()).filter(|&up| normal.dot(up) < OWN)?;
        let lowest = outline.support_point(pose, -up);
        ((lowest.dot(up) - tile.half_extents[axis]).abs() < flush).then_some((up, lowest))
    })
}
