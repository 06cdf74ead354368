//! A box on a straight path, and the triangles of a mesh or a heightfield that it can meet.

use glam::DVec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::shape::{Shape, Triangle};

/// How far `f32` may have moved a point, as a fraction of its largest coordinate.
pub const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

#[derive(Clone, Copy)]
pub struct SweptBox {
    pub center: DVec3,
    /// Zero for a ray.
    pub half_extents: DVec3,
    /// Of unit length.
    pub direction: DVec3,
    pub length: f64,
}

#[derive(Clone, Copy)]
pub struct CastHit {
    pub distance: f64,
    pub point: DVec3,
    /// Of either sign, and meaningless at a distance of 0.
    pub normal: DVec3,
}

impl SweptBox {
    /// The slab test. It errs towards a hit, so that a path along a face of the bounds is not lost.
    pub fn meets(&self, bounds: Aabb) -> bool {
        let (low, high) = (bounds.mins.as_dvec3(), bounds.maxs.as_dvec3());
        let margin = self.half_extents + 2.0 * ROUNDING * low.abs().max(high.abs()).max_element();
        let (low, high) = (low - margin - self.center, high + margin - self.center);
        let (mut entry, mut exit) = (0.0, self.length);
        for axis in 0..3 {
            if self.direction[axis] != 0.0 {
                let [a, b] = [low, high].map(|side| side[axis] / self.direction[axis]);
                (entry, exit) = (a.min(b).max(entry), a.max(b).min(exit));
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return false;
            }
        }
        entry <= exit
    }

    /// The first hit on a mesh or a heightfield. `test` is given each triangle near the path, and the distance to
    /// beat.
    pub fn first_on_triangles(
        mut self,
        shape: &dyn Shape,
        test: impl Fn(&Triangle, f64) -> Option<CastHit>,
    ) -> Option<CastHit> {
        let (mut first, whole) = (None, self);
        let mut visit = |path: &mut Self, triangle: Triangle| {
            if path.meets(triangle.local_aabb())
                && let Some(impact) = test(&triangle, path.length)
            {
                (first, path.length) = (Some(impact), impact.distance);
            }
        };
        if let Some(mesh) = shape.as_trimesh() {
            let leaves = mesh.bvh().leaves(|node| whole.meets(node.aabb()));
            leaves.for_each(|leaf| visit(&mut self, mesh.triangle(leaf)));
        } else if let Some(field) = shape.as_heightfield() {
            // Blocks of cells are halved, and the nearer half is searched first.
            let mut blocks = vec![(0..field.nrows(), 0..field.ncols())];
            while let Some((rows, columns)) = blocks.pop() {
                let mut bounds = field.local_aabb();
                (bounds.mins.x, bounds.maxs.x) = (field.x_at(columns.start), field.x_at(columns.end));
                (bounds.mins.z, bounds.maxs.z) = (field.z_at(rows.start), field.z_at(rows.end));
                let halves = |range: std::ops::Range<usize>, heading: f64| {
                    let middle = range.start.midpoint(range.end);
                    let (lower, upper) = (range.start..middle, middle..range.end);
                    if heading > 0.0 { [upper, lower] } else { [lower, upper] }
                };
                if !self.meets(bounds) {
                    continue;
                } else if rows.len() > columns.len() {
                    blocks.extend(halves(rows, self.direction.z).map(|rows| (rows, columns.clone())));
                } else if columns.len() > 1 {
                    blocks.extend(halves(columns, self.direction.x).map(|columns| (rows.clone(), columns)));
                } else {
                    let (left, right) = field.triangles_at(rows.start, columns.start);
                    left.into_iter().chain(right).for_each(|triangle| visit(&mut self, triangle));
                }
            }
        }
        first
    }
}
