//! Convex hulls, by Quickhull with an exact orientation test.
//!
//! Parry's hull starts from the eigenvectors of the points' covariance. Those come from the platform's libm,
//! and make it take a thin solid for a flat one.

use std::collections::BinaryHeap;

use glam::DVec3;
use indexmap::IndexSet;
use rapier3d::prelude::SharedShape;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::mass::MassProperties;
use super::plane::Plane;

/// A point nearer to the hull than this fraction of its size adds nothing that `f32` could keep.
const RESOLUTION: f64 = 5e-7;
/// [`Hull::simplified`] leaves out no vertex of a hull that has only this many.
const FEW_VERTICES: usize = 48;
const MAX_REBUILDS: usize = 3;

/// A convex solid, whose triangles run anticlockwise from outside.
#[derive(Clone, Debug)]
pub struct Hull {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Hull {
    /// `None` if the points lie in a plane.
    pub fn of(points: &[DVec3]) -> Option<Self> {
        Self::simplified(points, 0.0)
    }

    /// A hull of fewer vertices, which leaves no point farther outside than about `slack`.
    pub fn simplified(points: &[DVec3], slack: f64) -> Option<Self> {
        let (low, high) = bounds(points.iter().copied());
        let resolution = RESOLUTION * low.distance(high);
        let mut hull = Quickhull::start(points, resolution)?.finish(resolution, slack);
        // A vertex in the middle of an edge leaves a sliver, whose normal is noise in `f32`.
        for _ in 0..MAX_REBUILDS {
            let corners = hull.without_mid_edge_vertices(resolution);
            if corners.len() == hull.vertices.len() {
                break;
            }
            let Some(again) = Quickhull::start(&corners, resolution) else { break };
            hull = again.finish(resolution, 0.0);
        }
        Some(hull)
    }

    fn without_mid_edge_vertices(&self, resolution: f64) -> Vec<DVec3> {
        let (mut dropped, mut needed) = (vec![false; self.vertices.len()], vec![false; self.vertices.len()]);
        for triangle in &self.triangles {
            for turn in 0..3 {
                let [from, middle, to] = [0, 1, 2].map(|step| triangle[(turn + step) % 3] as usize);
                let [back, on] = [from, to].map(|end| self.vertices[end] - self.vertices[middle]);
                let is_between =
                    back.dot(on) <= 0.0 && back.cross(on).length() < resolution * back.distance(on);
                // Of two vertices that nearly coincide, each can seem to be the spare one.
                if is_between && !needed[middle] && !dropped[from] && !dropped[to] {
                    (dropped[middle], needed[from], needed[to]) = (true, true, true);
                }
            }
        }
        self.vertices.iter().zip(dropped).filter(|(_, dropped)| !dropped).map(|(vertex, _)| *vertex).collect()
    }

    /// The plane of each triangle, facing outwards.
    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        self.triangles.iter().filter_map(|triangle| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize]);
            (b - a).cross(c - a).try_normalize().map(|normal| Plane::through(a, normal))
        })
    }

    pub fn mass_properties(&self) -> MassProperties {
        MassProperties::polyhedron(&self.vertices, &self.triangles)
    }

    pub fn collider(&self) -> Option<SharedShape> {
        let vertices = self.vertices.iter().map(|vertex| vertex.as_vec3()).collect();
        let collider = SharedShape::convex_mesh(vertices, &self.triangles)?;
        if collider.as_convex_polyhedron()?.faces().is_empty() {
            // Parry makes one face of triangles within 1.5° of each other. This hull is so smooth that no edge
            // is left, and a contact needs a face.
            return Self::of(&self.vertices.iter().copied().step_by(4).collect::<Vec<_>>())?.collider();
        }
        Some(collider)
    }
}

/// The minimum and maximum corners of the points' axis-aligned bounding box (AABB).
pub fn bounds(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)))
}

pub fn edges<T: Copy>([a, b, c]: [T; 3]) -> [(T, T); 3] {
    [(a, b), (b, c), (c, a)]
}

/// Keeps only the points that some triangles use, and renumbers their corners.
pub fn compact<V: Copy>(
    points: &[V],
    triangles: impl Iterator<Item = [usize; 3]>,
) -> (Vec<V>, Vec<[u32; 3]>) {
    let mut used = IndexSet::<usize, FxBuildHasher>::default();
    let triangles =
        triangles.map(|corners| corners.map(|corner| used.insert_full(corner).0 as u32)).collect();
    (used.into_iter().map(|index| points[index]).collect(), triangles)
}

/// Four points far apart, each the farthest from the span of those before, and the height of the last.
pub fn widest_tetrahedron(points: &[DVec3]) -> Option<([usize; 4], f64)> {
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        points.iter().map(|&point| distance(point)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let (a, _) = farthest(&|point| point.distance_squared(points[0]))?;
    let (b, _) = farthest(&|point| point.distance_squared(points[a]))?;
    let across = |point: DVec3| (points[b] - points[a]).cross(point - points[a]);
    let (c, _) = farthest(&|point| across(point).length_squared())?;
    let normal = across(points[c]).try_normalize()?;
    let (d, height) = farthest(&|point| normal.dot(point - points[a]).abs())?;
    Some((if normal.dot(points[d] - points[a]) < 0.0 { [a, b, c, d] } else { [a, c, b, d] }, height))
}

struct HullFace {
    corners: [usize; 3],
    normal: DVec3,
    /// Its conflict list, which is the outside points that are farthest above this face, and their greatest height.
    outside: Vec<usize>,
    height: f64,
    is_removed: bool,
}

struct Quickhull<'a> {
    points: &'a [DVec3],
    faces: Vec<HullFace>,
    /// The face on the left of each directed edge.
    left_of: FxHashMap<(usize, usize), usize>,
    /// The farthest point first: the bits of its height, which sort as the height does, its face and its index.
    queue: BinaryHeap<(u64, usize, usize)>,
}

impl<'a> Quickhull<'a> {
    fn start(points: &'a [DVec3], resolution: f64) -> Option<Self> {
        let ([a, b, c, d], _) = widest_tetrahedron(points).filter(|(_, height)| *height > resolution)?;
        let mut hull = Self { points, faces: Vec::new(), left_of: Default::default(), queue: [].into() };
        let faces = [[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|corners| hull.add_face(corners));
        (0..points.len()).for_each(|point| hull.assign(point, &faces));
        Some(hull)
    }

    fn add_face(&mut self, corners: [usize; 3]) -> usize {
        let ([a, b, c], index) = (corners.map(|corner| self.points[corner]), self.faces.len());
        // A sliver's normal is noise, so it is given no points. Whatever is above it is above a neighbour too.
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let normal =
            if area > 1e-10 * (a.distance_squared(b) + a.distance_squared(c)) { normal } else { DVec3::ZERO };
        self.faces.push(HullFace { corners, normal, outside: Vec::new(), height: 0.0, is_removed: false });
        self.left_of.extend(edges(corners).map(|edge| (edge, index)));
        index
    }

    fn assign(&mut self, point: usize, faces: &[usize]) {
        let height = |face: &HullFace| face.normal.dot(self.points[point] - self.points[face.corners[0]]);
        let heights = faces.iter().map(|&index| (height(&self.faces[index]), index));
        let Some((height, index)) = heights.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let face = &mut self.faces[index];
        if height > 0.0 {
            face.outside.push(point);
        }
        if height > face.height {
            face.height = height;
            self.queue.push((height.to_bits(), index, point));
        }
    }

    /// Whether a face is visible from a point. The predicate is exact, so the visible faces have a single horizon.
    fn is_visible(&self, face: usize, point: usize) -> bool {
        let [a, b, c] = self.faces[face].corners;
        let [a, b, c, d] = [a, b, c, point].map(|index| {
            let DVec3 { x, y, z } = self.points[index];
            robust::Coord3D { x, y, z }
        });
        robust::orient3d(a, b, c, d) < 0.0
    }

    /// Replaces the faces visible from a point, of which `first` is one, with a cone from it to their horizon.
    fn add_vertex(&mut self, point: usize, first: usize) {
        let (mut pending, mut horizon, mut orphans) = (vec![first], Vec::new(), Vec::new());
        // An orphan may be level with a new face and yet far above one beyond the horizon.
        let mut candidates = Vec::new();
        self.faces[first].is_removed = true;
        while let Some(face) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.faces[face].outside));
            for (from, to) in edges(self.faces[face].corners) {
                let neighbour = self.left_of[&(to, from)];
                if self.faces[neighbour].is_removed {
                    continue;
                }
                if self.is_visible(neighbour, point) {
                    self.faces[neighbour].is_removed = true;
                    pending.push(neighbour);
                } else {
                    horizon.push([from, to, point]);
                    candidates.push(neighbour);
                }
            }
        }
        candidates.extend(horizon.into_iter().map(|corners| self.add_face(corners)));
        orphans
            .into_iter()
            .filter(|&orphan| orphan != point)
            .for_each(|orphan| self.assign(orphan, &candidates));
    }

    fn finish(mut self, resolution: f64, slack: f64) -> Hull {
        let mut count = 4;
        while let Some((height, face, point)) = self.queue.pop() {
            if f64::from_bits(height) <= if count < FEW_VERTICES { resolution } else { resolution.max(slack) }
            {
                break;
            }
            if !self.faces[face].is_removed && self.is_visible(face, point) {
                self.add_vertex(point, face);
                count += 1;
            }
        }
        let faces = self.faces.iter().filter(|face| !face.is_removed);
        let (vertices, triangles) = compact(self.points, faces.map(|face| face.corners));
        Hull { vertices, triangles }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::physics::testing::Random;

    #[test]
    fn a_turned_lattice_gives_its_box_however_thin() {
        let mut random = Random::new(3);
        for _ in 0..200 {
            let size = DVec3::new(1.0, random.scale(1e-2, 1.0), random.scale(1e-3, 1.0));
            let (size, rotation) = (size * random.scale(0.01, 100.0), random.rotation());
            let cell = |index: u32| glam::uvec3(index % 5, index / 5 % 5, index / 25).as_dvec3() / 4.0;
            let points: Vec<_> = (0..125).map(|index| rotation * (cell(index * 38 % 125) * size)).collect();
            let hull = Hull::of(&points).unwrap();
            assert!((hull.mass_properties().mass / size.element_product() - 1.0).abs() < 1e-9);
            assert!(hull.collider().is_some());
        }
    }

    #[test]
    fn no_point_is_left_outside() {
        let mut random = Random::new(4);
        let points: Vec<_> = (0..1000).map(|_| random.vector().normalize()).collect();
        let hull = Hull::of(&points).unwrap();
        assert_eq!(hull.triangles.len(), 2 * points.len() - 4);
        assert!(
            hull.planes()
                .all(|Plane { normal, offset }| points.iter().all(|p| normal.dot(*p) < offset + 1e-9))
        );
    }
}
