//! Convex polytopes, and clipping them by planes.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::physics::plane::{Plane, polygon_edges};

const SIDES: usize = 32;

/// Each face lists its corners in order round it, either way.
#[derive(Clone, Debug)]
pub struct Polytope {
    faces: Vec<Vec<DVec3>>,
}

impl Polytope {
    pub fn cuboid(low: DVec3, high: DVec3) -> Self {
        let face = |axis: usize, side: DVec3| {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            let corner = |(along_u, along_v): (DVec3, DVec3)| {
                let mut corner = side;
                (corner[u], corner[v]) = (along_u[u], along_v[v]);
                corner
            };
            [(low, low), (high, low), (high, high), (low, high)].map(corner).to_vec()
        };
        Self { faces: (0..3).flat_map(|axis| [face(axis, low), face(axis, high)]).collect() }
    }

    /// Revolves a profile of radii and heights about y, and widens the result to have this volume.
    pub fn revolved(outline: &[(f64, f64)], volume: f64) -> Self {
        let at = |(radius, y): (f64, f64), side: usize| {
            let (sin, cos) = libm::sincos(TAU * (side % SIDES) as f64 / SIDES as f64);
            DVec3::new(radius * cos, y, radius * sin)
        };
        let mut faces = Vec::new();
        for band in outline.windows(2) {
            let (a, b) = (band[0], band[1]);
            faces.extend(
                (0..SIDES).map(|side| vec![at(a, side), at(a, side + 1), at(b, side + 1), at(b, side)]),
            );
        }
        for &end in [outline.first(), outline.last()].into_iter().flatten().filter(|end| end.0 > 0.0) {
            faces.push((0..SIDES).map(|side| at(end, side)).collect());
        }
        let solid = Self { faces };
        let wider = (volume / solid.measure().0).sqrt();
        solid.map(|corner| corner * DVec3::new(wider, 1.0, wider))
    }

    pub fn map(mut self, change: impl Fn(DVec3) -> DVec3) -> Self {
        self.faces.iter_mut().flatten().for_each(|corner| *corner = change(*corner));
        self
    }

    /// Each comes once for each face that it is on.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.faces.iter().flatten().copied()
    }

    /// Clips off what is in front of a plane and caps the cut, unless all of that is within `slack`.
    pub fn cut(&mut self, plane: Plane, slack: f64) {
        let height = |corner: DVec3| plane.height(corner);
        if self.corners().all(|corner| height(corner) <= slack) {
            return;
        }
        let mut cap = Vec::new();
        self.faces.retain_mut(|face| {
            if face.iter().all(|&corner| height(corner) <= 0.0) {
                return true;
            }
            let mut kept = Vec::new();
            for (from, to) in polygon_edges(face) {
                if height(from) <= 0.0 {
                    kept.push(from);
                }
                if (height(from) <= 0.0) != (height(to) <= 0.0) {
                    // From the inner end, so that both faces of an edge find the very same point.
                    let (inner, outer) = if height(from) <= 0.0 { (from, to) } else { (to, from) };
                    let crossing = inner.lerp(outer, height(inner) / (height(inner) - height(outer)));
                    kept.push(crossing);
                    cap.push(crossing);
                }
            }
            *face = kept;
            face.len() > 2
        });
        let (middle, (u, v)) = (mean(cap.iter().copied()), plane.normal.any_orthonormal_pair());
        let angle = |corner: &DVec3| libm::atan2(v.dot(*corner - middle), u.dot(*corner - middle));
        cap.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        cap.dedup();
        if cap.len() > 2 {
            self.faces.push(cap);
        }
    }

    /// Tetrahedra that fill it, each with its volume.
    pub fn tetrahedra(&self) -> impl Iterator<Item = (f64, [DVec3; 4])> {
        let apex = mean(self.corners());
        self.faces.iter().flat_map(move |face| {
            face[1..].windows(2).map(move |edge| {
                let [a, b, c] = [face[0], edge[0], edge[1]];
                ((a - apex).dot((b - apex).cross(c - apex)).abs() / 6.0, [apex, a, b, c])
            })
        })
    }

    /// Its volume and its centroid.
    pub fn measure(&self) -> (f64, DVec3) {
        let (volume, moment) =
            self.tetrahedra().fold((0.0, DVec3::ZERO), |(volume, moment), (part, corners)| {
                (volume + part, moment + mean(corners.into_iter()) * part)
            });
        (volume, moment / volume)
    }
}

fn mean(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let (sum, count) = points.fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    sum / count
}
