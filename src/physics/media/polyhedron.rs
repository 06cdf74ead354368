//! Closed polyhedra, and clipping them by planes. Each face remembers whether a cut made it, since those faces are
//! the waterplane.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::plane::{Plane, polygon_edges};

/// It need not be convex.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Polyhedron {
    /// The corners of each face in turn, anticlockwise from outside.
    corners: Vec<DVec3>,
    /// Where each face's corners end, and whether a cut made it.
    ends: Vec<(usize, bool)>,
}

#[derive(Clone, Copy)]
pub struct Face<'a> {
    pub corners: &'a [DVec3],
    pub is_cut: bool,
}

impl Face<'_> {
    /// Its area along its outward normal, and its centroid. `None` if it has no area.
    pub fn measure(self) -> Option<(DVec3, DVec3)> {
        let first = self.corners[0];
        let fan = || self.corners[1..].windows(2).map(|pair| (pair[0] - first, pair[1] - first));
        let twice: DVec3 = fan().map(|(a, b)| a.cross(b)).sum();
        let moment: DVec3 = fan().map(|(a, b)| (a + b) * a.cross(b).dot(twice)).sum();
        let centroid = first + moment / (3.0 * twice.length_squared());
        centroid.is_finite().then_some((twice / 2.0, centroid))
    }
}

impl Polyhedron {
    pub fn of_triangles(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mut whole = Self::default();
        for triangle in triangles {
            whole.add(triangle.map(|index| vertices[index as usize]), false);
        }
        if whole.moments().0 < 0.0 {
            whole.corners.reverse();
        }
        whole
    }

    pub fn cuboid(size: DVec3) -> Self {
        let mut whole = Self::default();
        for axis in 0..3 {
            let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * size / 2.0);
            whole.add([out + u + v, out - u + v, out - u - v, out + u - v], false);
            whole.add([u + v - out, u - v - out, -u - v - out, v - u - out], false);
        }
        whole
    }

    /// Revolves a profile of radii and heights, from the bottom up, about y. Each ring has its circle's area.
    pub fn lathe(outline: &[(f64, f64)], sides: u32) -> Self {
        let step = TAU / f64::from(sides);
        let widening = (step / libm::sin(step)).sqrt();
        let spokes: Vec<_> = (0..sides).map(|side| libm::sincos(step * f64::from(side))).collect();
        let corner = |(radius, y): (f64, f64), side: usize| {
            let (sine, cosine) = spokes[side % spokes.len()];
            DVec3::new(sine * radius * widening, y, cosine * radius * widening)
        };
        let mut whole = Self::default();
        for pair in outline.windows(2) {
            for side in 0..spokes.len() {
                let [low, high] = [pair[0], pair[1]].map(|ring| [corner(ring, side), corner(ring, side + 1)]);
                whole.add([low[0], low[1], high[1], high[0]], false);
            }
        }
        if let [bottom, .., top] = *outline {
            whole.add((0..spokes.len()).rev().map(|side| corner(bottom, side)), false);
            whole.add((0..spokes.len()).map(|side| corner(top, side)), false);
        }
        whole
    }

    pub fn placed(mut self, at: DVec3, rotation: DQuat) -> Self {
        self.corners.iter_mut().for_each(|corner| *corner = at + rotation * *corner);
        self
    }

    fn add(&mut self, corners: impl IntoIterator<Item = DVec3>, is_cut: bool) {
        self.corners.extend(corners);
        self.end_face(is_cut);
    }

    /// Makes a face of the corners added since the last, if they are enough.
    fn end_face(&mut self, is_cut: bool) {
        let start = self.ends.last().map_or(0, |&(end, _)| end);
        if self.corners.len() < start + 3 {
            self.corners.truncate(start);
        } else {
            self.ends.push((self.corners.len(), is_cut));
        }
    }

    pub fn faces(&self) -> impl Iterator<Item = Face<'_>> {
        self.ends.iter().scan(0, |start, &(end, is_cut)| {
            Some(Face { corners: &self.corners[std::mem::replace(start, end)..end], is_cut })
        })
    }

    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        self.faces()
            .filter_map(Face::measure)
            .filter_map(|(area, centroid)| Some(Plane::through(centroid, area.try_normalize()?)))
    }

    /// The least and the greatest height of its corners.
    pub fn span(&self, plane: Plane) -> (f64, f64) {
        let heights = self.corners.iter().map(|&corner| plane.height(corner));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)))
    }

    /// Its volume and first moment: the sums over the pyramids from one corner to each face.
    pub fn moments(&self) -> (f64, DVec3) {
        let apex = self.corners.first().copied().unwrap_or_default();
        self.faces().filter_map(Face::measure).fold((0.0, DVec3::ZERO), |(sum, moment), (area, centroid)| {
            let volume = area.dot(centroid - apex) / 3.0;
            (sum + volume, moment + apex.lerp(centroid, 0.75) * volume)
        })
    }

    /// What is behind a plane, with the cut capped.
    pub fn cut(&self, plane: Plane) -> Self {
        let mut kept = Self {
            corners: Vec::with_capacity(self.corners.len()),
            ends: Vec::with_capacity(self.ends.len()),
        };
        let mut rim = Vec::new();
        for face in self.faces() {
            // The face goes straight from where it leaves to where it next enters, and the cap the other way.
            let (mut left, mut first_entry) = (None, None);
            for (from, to) in polygon_edges(face.corners) {
                let (start, end) = (plane.height(from), plane.height(to));
                if start < 0.0 {
                    kept.corners.push(from);
                }
                if (start < 0.0) != (end < 0.0) {
                    let crossing = (from * end - to * start) / (end - start);
                    kept.corners.push(crossing);
                    match left.take() {
                        Some(exit) => rim.push((crossing, exit)),
                        None if start < 0.0 => left = Some(crossing),
                        None => first_entry = Some(crossing),
                    }
                }
            }
            rim.extend(first_entry.zip(left));
            kept.end_face(face.is_cut);
        }
        kept.close(rim);
        kept
    }

    /// Chains edges, end to start, into the faces that cap a cut.
    fn close(&mut self, mut rim: Vec<(DVec3, DVec3)>) {
        while let Some((first, mut end)) = rim.pop() {
            self.corners.push(first);
            loop {
                let gaps = rim.iter().map(|(start, _)| start.distance_squared(end)).enumerate();
                match gaps.min_by(|a, b| a.1.total_cmp(&b.1)) {
                    Some((index, gap)) if gap <= first.distance_squared(end) => {
                        self.corners.push(end);
                        end = rim.swap_remove(index).1;
                    }
                    _ => break,
                }
            }
            self.end_face(true);
        }
    }
}
