//! How a mesh's triangles are joined, and what they enclose.

use glam::{DVec3, Vec3};
use rapier3d::parry::query::PointQuery;
use rapier3d::parry::shape::TriMesh;
use rustc_hash::FxHashMap;

use super::Mesh;
use crate::physics::hull::compact;
pub(super) use crate::physics::hull::edges;

pub(super) fn undirected((from, to): (u32, u32)) -> (u32, u32) {
    (from.min(to), from.max(to))
}

/// An edge as one of its triangles runs along it.
#[derive(Clone, Copy)]
pub struct HalfEdge {
    pub ends: (u32, u32),
    pub triangle: usize,
}

impl Mesh {
    /// Whether it encloses a volume: every edge is run along as often one way as the other.
    pub(in crate::physics) fn is_closed(&self) -> bool {
        let mut balance: FxHashMap<(u32, u32), i32> = FxHashMap::default();
        for (from, to) in self.triangles.iter().copied().flat_map(edges) {
            *balance.entry(undirected((from, to))).or_default() += if from < to { 1 } else { -1 };
        }
        balance.values().all(|&count| count == 0)
    }

    /// Negative for a closed mesh that faces inwards.
    pub(in crate::physics) fn signed_volume(&self) -> f64 {
        let arm = |corner: u32| self.vertices[corner as usize].as_dvec3() - self.vertices[0].as_dvec3();
        self.triangles.iter().map(|&[a, b, c]| arm(a).dot(arm(b).cross(arm(c))) / 6.0).sum()
    }

    /// Visits each edge, with all the triangles that share it.
    pub(in crate::physics) fn each_edge(&self, visit: impl FnMut(&[HalfEdge])) {
        let halves = |(triangle, &corners)| edges(corners).map(|ends| HalfEdge { ends, triangle });
        let mut all: Vec<HalfEdge> = self.triangles.iter().enumerate().flat_map(halves).collect();
        all.sort_by_key(|half| undirected(half.ends));
        all.chunk_by(|a, b| undirected(a.ends) == undirected(b.ends)).for_each(visit);
    }

    /// The groups of triangles that are joined by edges of just two. Each triangle comes with whether it is
    /// wound against the first of its group.
    pub(super) fn patches(&self) -> Vec<Vec<(usize, bool)>> {
        let mut neighbours = vec![Vec::new(); self.triangles.len()];
        self.each_edge(|halves| {
            if let [one, other] = halves {
                neighbours[one.triangle].push((other.triangle, one.ends == other.ends));
                neighbours[other.triangle].push((one.triangle, one.ends == other.ends));
            }
        });
        let (mut patches, mut is_seen) = (Vec::new(), vec![false; self.triangles.len()]);
        for first in 0..self.triangles.len() {
            if std::mem::replace(&mut is_seen[first], true) {
                continue;
            }
            let (mut patch, mut next) = (vec![(first, false)], 0);
            while let Some(&(triangle, is_flipped)) = patch.get(next) {
                for &(neighbour, is_against) in &neighbours[triangle] {
                    if !std::mem::replace(&mut is_seen[neighbour], true) {
                        patch.push((neighbour, is_flipped != is_against));
                    }
                }
                next += 1;
            }
            patches.push(patch);
        }
        patches
    }

    /// The triangles of each connected part.
    pub(in crate::physics) fn shells(&self) -> Vec<Vec<usize>> {
        let triangles = |patch: Vec<(usize, bool)>| patch.into_iter().map(|(triangle, _)| triangle).collect();
        self.patches().into_iter().map(triangles).collect()
    }

    /// A mesh of some of the triangles, and only their vertices.
    pub(in crate::physics) fn part(&self, triangles: impl Iterator<Item = usize>) -> Self {
        let triangles = triangles.map(|triangle| self.triangles[triangle].map(|corner| corner as usize));
        let (vertices, triangles) = compact(&self.vertices, triangles);
        Self { vertices, triangles }
    }
}

/// A mesh in a bounding volume hierarchy.
pub struct MeshBvh(TriMesh);

impl MeshBvh {
    /// `None` if it has no triangles.
    pub fn new(mesh: &Mesh) -> Option<Self> {
        TriMesh::new(mesh.vertices.clone(), mesh.triangles.clone()).ok().map(Self)
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.0.distance_to_local_point(point.as_vec3(), false).into()
    }

    /// Whether a closed mesh winds round the point: a ray from it along x leaves more often than it enters.
    pub fn encloses(&self, point: DVec3) -> bool {
        let (low, high) = (point.as_vec3().map(f32::next_down), point.as_vec3().map(f32::next_up));
        let leaves = self
            .0
            .bvh()
            .leaves(|node| node.maxs().cmpge(low).all() && node.mins().cmple(high.with_x(f32::MAX)).all());
        // The side of an edge that the ray passes on. A tie is broken as if the ray were nudged, so that just
        // one of the edge's two triangles is crossed.
        let side = |from: DVec3, to: DVec3| {
            let tests = [from.y * to.z - from.z * to.y, from.z - to.z, to.y - from.y];
            tests.into_iter().find(|&test| test != 0.0).map_or(0, |test| test.signum() as i32)
        };
        let crossing = |leaf: u32| {
            let [a, b, c] = self.0.triangle(leaf).vertices().map(|corner: Vec3| corner.as_dvec3() - point);
            let turn = side(a, b);
            let is_crossed = side(b, c) == turn && side(c, a) == turn;
            if is_crossed && a.dot(b.cross(c)) * f64::from(turn) > 0.0 { turn } else { 0 }
        };
        leaves.map(crossing).sum::<i32>() > 0
    }
}
