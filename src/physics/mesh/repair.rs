//! Closes the cracks that exporters leave in a solid, and winds its triangles alike.
//!
//! Only vertices on an open edge are moved, so a mesh that is already closed keeps its finest detail.

use glam::DVec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mesh, MeshBvh, edges, undirected};
use crate::physics::hull::bounds;

/// The widest crack, as a fraction of the mesh's size. Six decimals round a part of 5 cm by about this much.
const CRACK: f64 = 2e-5;
/// The widest crack beside an edge, as a fraction of its length. This keeps the small holes of a large level open.
const CRACK_PER_EDGE: f64 = 1e-2;
/// The maximum vertices that are looked at for one edge, which bounds the time that a tangle takes.
const MAX_NEIGHBOURS: usize = 1024;

impl Mesh {
    pub(super) fn repair(&mut self) {
        let (low, high) = bounds(self.vertices.iter().map(|vertex| vertex.as_dvec3()));
        let rounding = 2.0 * f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
        let crack = CRACK * low.distance(high) + rounding;
        self.drop_repeats();
        self.weld_cracks(crack);
        self.drop_slivers(crack);
        self.split_t_junctions(crack);
        self.drop_repeats();
        self.orient();
        *self = self.part(0..self.triangles.len());
    }

    fn point(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].as_dvec3()
    }

    /// Drops the triangles that repeat a corner, or another triangle.
    fn drop_repeats(&mut self) {
        let mut seen = FxHashSet::default();
        self.triangles.retain(|&[a, b, c]| {
            a != b && b != c && c != a && seen.insert([a, b, c].min([b, c, a]).min([c, a, b]))
        });
    }

    /// The edges of an odd number of triangles, in order.
    fn open_edges(&self) -> Vec<(u32, u32)> {
        let mut all: Vec<_> = self.triangles.iter().copied().flat_map(edges).map(undirected).collect();
        all.sort_unstable();
        all.chunk_by(|a, b| a == b).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
    }

    /// A tree whose leaves are the ends of these edges.
    fn tree_of_ends(&self, edges: &[(u32, u32)]) -> Bvh {
        let mut ends: Vec<usize> = edges.iter().flat_map(|&(a, b)| [a as usize, b as usize]).collect();
        ends.sort_unstable();
        ends.dedup();
        let leaves = ends.into_iter().map(|end| (end, Aabb::new(self.vertices[end], self.vertices[end])));
        Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
    }

    /// Merges the vertices of open edges that differ only by rounding.
    fn weld_cracks(&mut self, crack: f64) {
        let open = self.open_edges();
        let tree = self.tree_of_ends(&open);
        let mut reach = vec![0.0f64; self.vertices.len()];
        for &(a, b) in &open {
            let gap = crack.min(CRACK_PER_EDGE * self.point(a).distance(self.point(b)));
            [a, b].into_iter().for_each(|end| reach[end as usize] = reach[end as usize].max(gap));
        }
        let mut merged: Vec<u32> = (0..self.vertices.len() as u32).collect();
        for (index, &at) in self.vertices.iter().enumerate().filter(|(index, _)| reach[*index] > 0.0) {
            let around = Aabb::new(at, at).loosened(reach[index] as f32);
            let near = tree.intersect_aabb(&around).take(MAX_NEIGHBOURS);
            merged[index] = near.min().map_or(merged[index], |first| merged[first as usize]);
        }
        self.triangles.iter_mut().flatten().for_each(|corner| *corner = merged[*corner as usize]);
        self.drop_repeats();
    }

    /// Drops the triangles of an open mesh that are no wider than a crack. Each leaves a T-junction, where it
    /// could otherwise overlap another.
    fn drop_slivers(&mut self, crack: f64) {
        if self.open_edges().is_empty() {
            return;
        }
        let is_wide = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.point(corner));
            let sides = DVec3::new(a.distance(b), b.distance(c), c.distance(a));
            (b - a).cross(c - a).length() / sides.max_element()
                > crack.min(CRACK_PER_EDGE * sides.min_element())
        };
        self.triangles = self.triangles.iter().copied().filter(is_wide).collect();
    }

    /// Splits each open edge at the vertices of other open edges that lie on it.
    fn split_t_junctions(&mut self, crack: f64) {
        let open = self.open_edges();
        let tree = self.tree_of_ends(&open);
        let mut stops: FxHashMap<(u32, u32), Vec<u32>> = FxHashMap::default();
        for (from, to) in open {
            let (start, along) = (self.point(from), self.point(to) - self.point(from));
            let gap = crack.min(CRACK_PER_EDGE * along.length());
            let around =
                Aabb::from_points([from, to].map(|end| self.vertices[end as usize])).loosened(gap as f32);
            let share = |vertex: u32| (self.point(vertex) - start).dot(along) / along.length_squared();
            let is_on_edge = |&vertex: &u32| {
                let share = share(vertex);
                share > 0.0 && share < 1.0 && self.point(vertex).distance(start + along * share) <= gap
            };
            let near = tree.intersect_aabb(&around).take(MAX_NEIGHBOURS);
            let mut between: Vec<u32> = near.filter(|&vertex| vertex != to).filter(is_on_edge).collect();
            between.sort_by(|&a, &b| share(a).total_cmp(&share(b)));
            if !between.is_empty() {
                stops.insert((from, to), between);
            }
        }
        let mut index = 0;
        while index < self.triangles.len() && !stops.is_empty() {
            let [a, b, c] = self.triangles[index];
            let split = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find_map(|[from, to, apex]| {
                // A sliver's own apex lies on its long edge, and is no junction.
                let mut between = stops.remove(&undirected((from, to))).filter(|all| !all.contains(&apex))?;
                if from > to {
                    between.reverse();
                }
                Some(([&[from], &between[..], &[to]].concat(), apex))
            });
            match split {
                Some((chain, apex)) => {
                    self.triangles[index] = [chain[0], chain[1], apex];
                    self.triangles.extend(chain[1..].windows(2).map(|pair| [pair[0], pair[1], apex]));
                }
                None => index += 1,
            }
        }
    }

    /// Winds each patch of triangles as most of its area is, and each solid to face outwards.
    fn orient(&mut self) {
        let patches = self.patches();
        for patch in &patches {
            let area = |&(triangle, is_flipped): &(usize, bool)| {
                let [a, b, c] = self.triangles[triangle].map(|corner| self.point(corner));
                (b - a).cross(c - a).length() * if is_flipped { -1.0 } else { 1.0 }
            };
            let minority = patch.iter().map(area).sum::<f64>() >= 0.0;
            self.flip(patch.iter().filter(|member| member.1 == minority).map(|member| member.0));
        }
        if !self.is_closed() {
            return;
        }
        if self.signed_volume() < 0.0 {
            self.flip(0..self.triangles.len());
        }
        // A shell that faces inwards is a cavity if it is within the rest, and otherwise a mirrored part.
        let (inward, rest): (Vec<_>, Vec<_>) = self.shells().into_iter().partition(|shell| {
            let part = self.part(shell.iter().copied());
            part.is_closed() && part.signed_volume() < 0.0
        });
        if inward.is_empty() {
            return;
        }
        let Some(rest) = MeshBvh::new(&self.part(rest.into_iter().flatten())) else { return };
        for shell in inward {
            let mut samples = shell.iter().step_by(shell.len().div_ceil(16));
            if !samples.all(|&triangle| rest.encloses(self.point(self.triangles[triangle][0]))) {
                self.flip(shell.into_iter());
            }
        }
    }

    fn flip(&mut self, triangles: impl Iterator<Item = usize>) {
        triangles.for_each(|triangle| self.triangles[triangle].swap(1, 2));
    }
}
