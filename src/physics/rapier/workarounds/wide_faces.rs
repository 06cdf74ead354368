//! Parry takes only the first four corners of a hull's face. What lands on the rest of a face with more is held at a
//! single point, and is thrown aside. So such faces are clipped against each other here, whole (Sutherland–Hodgman).

use glam::Vec3;
use rapier3d::parry::query::details::clip_halfspace_polygon;
use rapier3d::parry::query::{self, TrackedContact};
use rapier3d::parry::shape::{PackedFeatureId, PolygonalFeature, Shape};
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::narrow_phase::{Convex, Manifold};

/// Parry joins the triangles of a curved surface into faces too. A flat one bends by less than this part of its width.
const FLATNESS: f32 = 1e-3;
/// A face whose cosine with the normal is below this is seen edge on, and gives no depths.
const MIN_COSINE: f32 = 0.1;
/// As in Parry: where a mesh has bent the normal, a point this many times deeper than the overlap is a false one.
const MAX_DEPTH_RATIO: f32 = 5.0;

/// Twice a polygon's area, along its normal.
fn area(corners: &[Vec3]) -> Vec3 {
    corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum()
}

/// The corners of a hull's face that looks along `direction`, if it is flat and has more than four.
fn wide_face(shape: &dyn Shape, direction: Vec3) -> Option<Vec<Vec3>> {
    let hull = shape.as_convex_polyhedron()?;
    let faces = hull.faces().iter();
    let face = faces.max_by(|a, b| a.normal.dot(direction).total_cmp(&b.normal.dot(direction)))?;
    let count = Some(face.num_vertices_or_edges as usize).filter(|&count| count > 4)?;
    let indices = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..][..count];
    let corners: Vec<_> = indices.iter().map(|&index| hull.points()[index as usize]).collect();
    let area = area(&corners);
    let (normal, max_bend) = (area.try_normalize()?, FLATNESS * area.length().sqrt());
    corners.iter().all(|corner| (*corner - corners[0]).dot(normal).abs() <= max_bend).then_some(corners)
}

/// The part of `incident` that lies over `reference`, as seen along `normal`.
fn clip(mut incident: Vec<Vec3>, reference: &[Vec3], normal: Vec3) -> Vec<Vec3> {
    let up = normal * area(reference).dot(normal).signum();
    let mut clipped = Vec::new();
    for (&from, &to) in reference.iter().zip(reference.iter().cycle().skip(1)) {
        clip_halfspace_polygon(from, (to - from).cross(up).normalize_or_zero(), &incident, &mut clipped);
        std::mem::swap(&mut incident, &mut clipped);
    }
    incident
}

/// Replaces the points of a manifold in which a face with more than four corners takes part.
pub fn clip_wide_faces(pose: &Pose, pieces: [Convex; 2], range: f32, manifold: &mut Manifold) -> Option<()> {
    let (shapes, normals) = (pieces.map(|piece| piece.shape), [manifold.local_n1, manifold.local_n2]);
    let maps = [shapes[0].as_polygonal_feature_map()?, shapes[1].as_polygonal_feature_map()?];
    // Parry leaves the second normal at zero for shapes that are out of range.
    normals[1].try_normalize()?;
    let mut wide = [0, 1].map(|side| wide_face(shapes[side], normals[side]));
    wide.iter().flatten().next()?;

    let deepest = manifold.points.iter().min_by(|a, b| a.dist.total_cmp(&b.dist)).copied();
    let hints = deepest.map_or([Vec3::ZERO; 2], |point| [point.local_p1, point.local_p2]);
    let mut faces = [0, 1].map(|side| {
        wide[side].take().unwrap_or_else(|| {
            let mut feature = PolygonalFeature::default();
            maps[side].0.local_support_feature_toward(normals[side], hints[side], &mut feature);
            feature.vertices[..feature.num_vertices].to_vec()
        })
    });
    faces[1].iter_mut().for_each(|corner| *corner = *pose * *corner);

    let normal = normals[0];
    let planes = faces.each_ref().map(|face| area(face).normalize_or_zero());
    let side = usize::from(planes[1].dot(normal).abs() > planes[0].dot(normal).abs());
    let cosine = Some(planes[side].dot(normal)).filter(|cosine| cosine.abs() >= MIN_COSINE)?;
    let rounding = 1e-5 * faces[side][0].distance(faces[side][1]);
    let mut min_gap = f32::MIN;
    if pieces.iter().any(|piece| piece.normals.is_some()) {
        let contact = query::contact(&Pose::IDENTITY, shapes[0], pose, shapes[1], range).ok()??;
        if contact.dist < 0.0 {
            min_gap = MAX_DEPTH_RATIO * contact.dist - rounding;
        }
    }

    manifold.points.clear();
    for corner in clip(std::mem::take(&mut faces[1 - side]), &faces[side], normal) {
        let mut on = [corner; 2];
        on[side] += normal * (faces[side][0] - corner).dot(planes[side]) / cosine;
        let on = [on[0] + normal * maps[0].1, on[1] - normal * maps[1].1];
        let (gap, unknown) = ((on[1] - on[0]).dot(normal), PackedFeatureId::UNKNOWN);
        if gap >= min_gap {
            let second = pose.inverse_transform_point(on[1]);
            manifold.points.push(TrackedContact::new(on[0], second, unknown, unknown, gap));
        }
    }
    // Two edges may touch where their faces do not overlap.
    let is_missed = |deepest: &TrackedContact<()>| {
        manifold.points.iter().all(|point| point.dist > deepest.dist + 10.0 * rounding)
    };
    let missed = deepest.filter(is_missed);
    manifold.points.extend(missed);
    Some(())
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::{ConvexPolyhedron, Cuboid};

    use super::super::plain_manifold;
    use super::*;

    #[test]
    fn parry_holds_a_cube_on_an_octagon_at_a_single_point() {
        let around = |index: i32| {
            let (sine, cosine) = libm::sincosf(index as f32 * std::f32::consts::TAU / 8.0);
            Vec3::new(cosine, 0.0, sine)
        };
        let corners: Vec<_> = (0..16).map(|index| around(index / 2) - Vec3::Y * (index % 2) as f32).collect();
        let (table, cube) =
            (ConvexPolyhedron::from_convex_hull(&corners).unwrap(), Cuboid::new(Vec3::splat(0.1)));
        let shapes: [&dyn Shape; 2] = [&table, &cube];
        let mut fewest = usize::MAX;
        for index in 0..8 {
            let pose = Pose::from_translation(around(index) * 0.6 + Vec3::Y * 0.101);
            let mut manifold = plain_manifold(&pose, shapes, 0.01);
            fewest = fewest.min(manifold.points.len());
            clip_wide_faces(&pose, shapes.map(|shape| Convex { shape, normals: None }), 0.01, &mut manifold);
            assert_eq!(manifold.points.len(), 4);
            assert!(manifold.points.iter().all(|point| (point.dist - 0.001).abs() < 1e-5));
        }
        assert_eq!(fewest, 1);
    }
}
