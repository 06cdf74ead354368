//! The polygons and notches (reflex edges) of a mesh's surface, and clipping them by planes.

use glam::DVec3;

use crate::physics::plane::{Plane, polygon_edges};

/// A convex polygon of the surface. With only two corners it is a rim: a boundary edge of an open mesh.
#[derive(Clone)]
pub struct Facet {
    pub corners: Vec<DVec3>,
    /// For a rim, this points away from its triangle, in that triangle's plane.
    pub normal: DVec3,
}

/// An edge at which the surface is not convex, with the normals on its two sides.
#[derive(Clone, Copy)]
pub struct Notch {
    pub ends: [DVec3; 2],
    pub normals: [DVec3; 2],
}

/// The signed distance from a plane. Within `snap` it is zero, so rounding cuts off no slivers.
pub fn height(plane: Plane, point: DVec3, snap: f64) -> f64 {
    let height = plane.height(point);
    if height.abs() <= snap { 0.0 } else { height }
}

impl Facet {
    pub fn is_rim(&self) -> bool {
        self.corners.len() == 2
    }

    pub fn center(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / self.corners.len() as f64
    }

    /// A rim counts as a strip of this width.
    pub fn area(&self, rim_width: f64) -> f64 {
        let first = self.corners[0];
        if self.is_rim() {
            return first.distance(self.corners[1]) * rim_width;
        }
        self.corners[1..].windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first).length() / 2.0).sum()
    }

    /// The part behind a plane. A facet in the plane belongs to the side that its solid is on.
    pub fn behind(&self, plane: Plane, snap: f64) -> Option<Self> {
        let height = |corner: &DVec3| height(plane, *corner, snap);
        let has_side = |sign: f64| self.corners.iter().any(|corner| height(corner) * sign > 0.0);
        match (has_side(-1.0), has_side(1.0)) {
            (false, false) => return (self.normal.dot(plane.normal) >= 0.0).then(|| self.clone()),
            (false, true) => return None,
            (true, false) => return Some(self.clone()),
            (true, true) => {}
        }
        let mut corners = Vec::with_capacity(self.corners.len() + 1);
        for (from, to) in polygon_edges(&self.corners) {
            let (start, end) = (height(&from), height(&to));
            if start <= 0.0 {
                corners.push(from);
            }
            if start * end < 0.0 {
                corners.push(from.lerp(to, start / (start - end)));
            }
        }
        // A rim crosses the plane going and coming.
        corners.truncate(if self.is_rim() { 2 } else { usize::MAX });
        Some(Self { corners, normal: self.normal })
    }
}

impl Notch {
    pub fn center(&self) -> DVec3 {
        self.ends[0].midpoint(self.ends[1])
    }

    /// About its length times its dihedral angle.
    pub fn weight(&self) -> f64 {
        self.ends[0].distance(self.ends[1]) * self.normals[0].distance(self.normals[1])
    }

    /// The part behind a plane. A plane through a notch resolves it, and leaves it on neither side.
    pub fn behind(&self, plane: Plane, snap: f64) -> Option<Self> {
        let [start, end] = self.ends.map(|end| height(plane, end, snap));
        let crossing = self.ends[0].lerp(self.ends[1], start / (start - end));
        let ends = [(self.ends[0], start), (self.ends[1], end)]
            .map(|(at, height)| if height > 0.0 { crossing } else { at });
        (start < 0.0 || end < 0.0).then_some(Self { ends, ..*self })
    }
}
