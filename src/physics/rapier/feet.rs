//! A hull on a plane. Parry takes the first four corners of one face, so a hull with a face of more would tip over
//! those and sink.

use glam::Vec3;
use rapier3d::parry::query::{ContactManifold, TrackedContact, Unsupported};
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use rapier3d::prelude::Pose;

/// In choosing corners to stand on, how much width a unit of height above the ground outweighs.
const HEIGHT_COST: f32 = 20.0;

/// Of the corners within `prediction` of the plane, the lowest and up to three that stand widest with it.
fn feet(corners: &[Vec3], height: impl Fn(Vec3) -> f32, up: Vec3, prediction: f32) -> Vec<usize> {
    let mut feet = Vec::with_capacity(4);
    let mut choose = |width: &dyn Fn(Vec3) -> f32| {
        let score = |index: &usize| width(corners[*index]) - HEIGHT_COST * height(corners[*index]);
        let free =
            (0..corners.len()).filter(|index| height(corners[*index]) <= prediction && !feet.contains(index));
        let best = free.max_by(|a, b| score(a).total_cmp(&score(b)))?;
        feet.push(best);
        Some(corners[best])
    };
    if let Some(lowest) = choose(&|_| 0.0)
        && let Some(farthest) = choose(&|corner| corner.distance(lowest))
    {
        let across = up.cross(farthest - lowest).normalize_or_zero();
        choose(&|corner| across.dot(corner));
        choose(&|corner| -across.dot(corner));
    }
    feet
}

/// Finds the contact of two shapes, if they are a hull and a plane.
pub(super) fn stand_on_plane<M: Default, C: Default + Copy>(
    pos12: &Pose,
    [first, second]: [&dyn Shape; 2],
    prediction: f32,
    manifolds: &mut Vec<ContactManifold<M, C>>,
) -> Result<(), Unsupported> {
    let (plane, hull, pose, flipped) = match (first.as_halfspace(), second.as_halfspace()) {
        (Some(plane), _) => (plane, second, *pos12, false),
        (_, Some(plane)) => (plane, first, pos12.inverse(), true),
        _ => return Err(Unsupported),
    };
    let corners = hull.as_convex_polyhedron().ok_or(Unsupported)?.points();
    let up = pose.rotation.inverse() * plane.normal;
    let height = |corner: Vec3| up.dot(corner) + plane.normal.dot(pose.translation);
    if manifolds.is_empty() {
        manifolds.push(ContactManifold::new());
    }
    let manifold = &mut manifolds[0];
    let before = std::mem::take(&mut manifold.points);
    for index in feet(corners, height, up, prediction) {
        let (corner, gap) = (corners[index], height(corners[index]));
        let (face, vertex) = (PackedFeatureId::face(0), PackedFeatureId::vertex(index as u32));
        let below = pose * corner - plane.normal * gap;
        manifold.points.push(TrackedContact::flipped(below, corner, face, vertex, gap, flipped));
    }
    (manifold.local_n1, manifold.local_n2) = if flipped { (-up, plane.normal) } else { (plane.normal, -up) };
    manifold.match_contacts(&before);
    Ok(())
}
