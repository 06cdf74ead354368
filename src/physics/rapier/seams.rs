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

/// Drops a contact that Parry has just found, if it would only trip a shape that glides over a box.
pub(super) fn smooth_over<M, C: Default + Copy>(
    pos12: &Pose,
    [first, second]: [&dyn Shape; 2],
    manifold: &mut ContactManifold<M, C>,
) {
    let Some(gap) = manifold.points.iter().map(|point| point.dist).reduce(f32::min) else { return };
    if first.as_cuboid().is_some_and(|tile| trips(tile, second, pos12, manifold.local_n1, gap))
        || second.as_cuboid().is_some_and(|tile| trips(tile, first, &pos12.inverse(), manifold.local_n2, gap))
    {
        manifold.points.clear();
    }
}

/// `pose` and `normal` are in the tile's frame.
fn trips(tile: &Cuboid, shape: &dyn Shape, pose: &Pose, normal: Vec3, gap: f32) -> bool {
    let Some(outline) = shape.as_support_map() else { return false };
    let flush = FLUSH.1.min(FLUSH.0 * 2.0 * shape.ccd_thickness().min(tile.half_extents.min_element()));
    (0..3).any(|axis| {
        let up = Vec3::AXES[axis] * pose.translation[axis].signum();
        let slant = normal.dot(up);
        // A round shape that truly touches the edge is borne by it, as a ball in a groove is.
        let is_obstacle = slant < SIDEWAYS || (slant < OWN && gap > 0.0);
        is_obstacle && (outline.support_point(pose, -up).dot(up) - tile.half_extents[axis]).abs() < flush
    })
}
