//! The narrow phase: the contact manifold of two shapes that touch, or are about to. Each shape is split into convex
//! pieces, and Parry finds a manifold for each pair of those. The points are then grouped by normal, and each group
//! is reduced to at most four.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use rapier3d::parry::shape::{Shape, TrianglePseudoNormals};
use rapier3d::prelude::Pose;

use crate::physics::rapier::workarounds::{
    add_closest_points, clip_wide_faces, correct_normal, hull_on_plane, look_past_concave_edge,
    smooth_internal_edge, two_sided_normals, with_small_shapes_enlarged,
};

pub type Manifold = rapier3d::parry::query::ContactManifold<(), ()>;

/// Points whose normals' cosine is above this lie in one patch.
const SAME_NORMAL: f32 = 0.9999;
/// In choosing the points of a patch, how much width a unit of gap outweighs.
const GAP_COST: f32 = 20.0;

/// A point of contact, with each vector in the frame of its own shape.
#[derive(Clone, Copy)]
pub struct LocalPoint {
    pub on: [Vec3; 2],
    /// Out of the first shape.
    pub normal: Vec3,
    pub gap: f32,
}

/// A convex piece of a shape. A mesh's triangle has pseudo-normals, which rule out contacts with internal edges.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub shape: &'a dyn Shape,
    pub normals: Option<&'a TrianglePseudoNormals>,
}

impl<'a> Convex<'a> {
    pub fn constraints(&self) -> Option<&'a dyn NormalConstraints> {
        self.normals.map(|normals| normals as _)
    }
}

#[derive(Default)]
pub struct NarrowPhase {
    manifold: Manifold,
    found: Vec<LocalPoint>,
    patch: Vec<LocalPoint>,
    kept: Vec<LocalPoint>,
}

impl NarrowPhase {
    /// The points at which two shapes are within `range`, at most four for each normal. `pose` and `velocity` are the
    /// second shape's, in the frame of the first. `is_fast` asks for a speculative contact even where no two features
    /// face each other yet.
    pub fn collide(
        &mut self,
        pose: &Pose,
        velocity: Vec3,
        shapes: [&dyn Shape; 2],
        range: f32,
        is_fast: bool,
    ) -> &[LocalPoint] {
        self.found.clear();
        let [first, second] = shapes;
        each_piece(first, || second.compute_aabb(pose).loosened(range), &mut |within_first, one| {
            let pose = within_first.map_or(*pose, |within| within.inv_mul(pose));
            let velocity = within_first.map_or(velocity, |within| within.rotation.inverse() * velocity);
            let bounds = || one.shape.compute_aabb(&pose.inverse()).loosened(range);
            each_piece(second, bounds, &mut |within_second, two| {
                let pose = within_second.map_or(pose, |within| pose * *within);
                self.manifold =
                    Manifold { points: std::mem::take(&mut self.manifold.points), ..Manifold::new() };
                self.manifold.clear();
                collide_convex(&pose, [one, two], range, is_fast, &mut self.manifold);
                smooth_internal_edge(&pose, [one.shape, two.shape], velocity, &mut self.manifold);

                let place =
                    |within: Option<&Pose>, point: Vec3| within.map_or(point, |within| *within * point);
                let normal = self.manifold.local_n1;
                let normal = within_first.map_or(normal, |within| within.rotation * normal);
                for point in self.manifold.points.iter().filter(|point| point.dist <= range) {
                    let on = [place(within_first, point.local_p1), place(within_second, point.local_p2)];
                    if normal.is_normalized() && on[0].is_finite() && on[1].is_finite() {
                        self.found.push(LocalPoint { on, normal, gap: point.dist });
                    }
                }
            });
        });
        if self.found.len() < 2 {
            return &self.found;
        }

        self.kept.clear();
        while let Some(&LocalPoint { normal, .. }) = self.found.first() {
            self.patch.clear();
            self.patch.extend(self.found.extract_if(.., |point| point.normal.dot(normal) > SAME_NORMAL));
            keep_widest(&self.patch, &mut self.kept);
        }
        &self.kept
    }
}

/// Visits the convex pieces of a shape that lie within some bounds, each with its pose in the shape.
fn each_piece(shape: &dyn Shape, bounds: impl Fn() -> Aabb, visit: &mut dyn FnMut(Option<&Pose>, Convex)) {
    if let Some(mesh) = shape.as_trimesh() {
        for index in mesh.bvh().intersect_aabb(&bounds()) {
            let normals = mesh.triangle_normal_constraints(index);
            visit(None, Convex { shape: &mesh.triangle(index), normals: normals.as_ref() });
        }
    } else if let Some(composite) = shape.as_composite_shape() {
        for index in composite.bvh().intersect_aabb(&bounds()) {
            composite.map_part_at(index, &mut |pose, shape, _| visit(pose, Convex { shape, normals: None }));
        }
    } else if let Some(field) = shape.as_heightfield() {
        // Parry would visit every cell that the bounds span, even far beyond the field's edge.
        let Some(bounds) = bounds().intersection(&field.local_aabb().loosened(1e-3)) else { return };
        field.map_elements_in_local_aabb(&bounds, &mut |index, triangle| {
            let normals = two_sided_normals(field, index);
            visit(None, Convex { shape: triangle, normals: normals.as_ref() });
        });
    } else {
        visit(None, Convex { shape, normals: None });
    }
}

/// Parry's manifold, with no workaround.
pub fn parry_manifold(pose: &Pose, [first, second]: [Convex; 2], range: f32, manifold: &mut Manifold) {
    // Only two planes are unsupported, and those are both fixed.
    let _ = DefaultQueryDispatcher.contact_manifold_convex_convex(
        pose,
        first.shape,
        second.shape,
        first.constraints(),
        second.constraints(),
        range,
        manifold,
    );
}

fn collide_convex(pose: &Pose, pieces: [Convex; 2], range: f32, is_fast: bool, manifold: &mut Manifold) {
    let shapes = pieces.map(|piece| piece.shape);
    if hull_on_plane(pose, shapes, range, manifold).is_some() {
        return;
    }
    with_small_shapes_enlarged(pose, pieces, range, manifold, |pose, pieces, range, manifold| {
        parry_manifold(pose, pieces, range, manifold);
        correct_normal(pose, pieces, range, manifold);
        clip_wide_faces(pose, pieces, range, manifold);
    });
    if is_fast {
        add_closest_points(pose, shapes, range, manifold);
        look_past_concave_edge(pose, pieces, range, manifold);
    }
}

/// Manifold reduction: keeps the deepest point of a patch, and up to three more that span the widest area.
fn keep_widest(patch: &[LocalPoint], kept: &mut Vec<LocalPoint>) {
    let best = |width: &dyn Fn(Vec3) -> f32, cost: f32| {
        let scored = patch.iter().map(|point| (point, width(point.on[0]) - cost * point.gap));
        *scored.reduce(|best, next| if next.1 > best.1 { next } else { best }).expect("a patch has a point").0
    };
    let deepest = best(&|_| 0.0, 1.0);
    let start = deepest.on[0];
    let farthest = best(&|point| point.distance_squared(start), 0.0);
    let min = 1e-3 * farthest.on[0].distance(start);
    let first = kept.len();
    kept.push(deepest);
    if patch.len() <= 4 {
        for point in patch {
            if kept[first..].iter().all(|other| other.on[0].distance_squared(point.on[0]) > min * min) {
                kept.push(*point);
            }
        }
        return;
    }
    // Each further point is the one that is farthest from those so far, where a gap counts against it.
    for _ in 1..4 {
        let chosen = &kept[first..];
        let width = |point: Vec3| {
            let nearest =
                chosen.iter().map(|other| other.on[0].distance_squared(point)).fold(f32::MAX, f32::min);
            let width = match chosen {
                [a, b] => (point - a.on[0]).cross((b.on[0] - a.on[0]).normalize_or_zero()).length(),
                _ => nearest.sqrt(),
            };
            if width > min { width } else { f32::MIN }
        };
        let next = best(&width, GAP_COST);
        if width(next.on[0]) < 0.0 {
            break;
        }
        kept.push(next);
    }
}
