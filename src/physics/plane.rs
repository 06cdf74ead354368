//! Oriented planes, by which fracture, convex decomposition and buoyancy all clip solids.
//!
//! Each has its own Sutherland–Hodgman loop, since each needs another rule where an edge meets the plane. Fracture
//! needs both faces of an edge to find the same point, decomposition snaps to a thick plane, and buoyancy must cap
//! concave solids.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// The points x with normal · x = offset, for a unit normal. Clipping keeps what is behind it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn below(level: f64) -> Self {
        Self { normal: DVec3::Y, offset: level }
    }

    pub fn above(level: f64) -> Self {
        Self { normal: DVec3::NEG_Y, offset: -level }
    }

    /// The signed distance to a point, which is positive in front.
    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// The same plane in the frame of something placed at `at` and turned by `rotation`.
    pub fn seen_from(self, at: DVec3, rotation: DQuat) -> Self {
        Self { normal: rotation.conjugate() * self.normal, offset: -self.height(at) }
    }
}

pub fn polygon_edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..corners.len()).map(|index| (corners[index], corners[(index + 1) % corners.len()]))
}
