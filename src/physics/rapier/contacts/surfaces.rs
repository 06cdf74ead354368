//! Contact modification: surfaces that slide, as a conveyor's does, and one-way platforms.
//!
//! A one-way body keeps only the contact points whose normals face its way. That alone would throw out on top whatever
//! had got halfway through. So a pair remembers whether it was held, and an overlap that began unheld stays so.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::pair::ContactPoint;
use crate::physics::BodySettings;
use crate::physics::rapier::bodies::rigid::BodyMotion;

/// A one-way body stops what meets it with a normal whose cosine with its direction is above this: within 60°.
const FACING: f64 = 0.5;
/// A shape is through once it overlaps by less than this fraction of the pair's size, and at most this many metres.
/// So one that slides from one platform onto the next is held.
const THROUGH: (f64, f64) = (0.05, 2e-3);
/// A shape that is made or placed in a one-way body is held if it overlaps by less than this fraction of that size.
const SET_DOWN: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Crossing {
    /// The shapes have had no contact points.
    Apart,
    Held,
    Passing,
}

/// What is unusual about the surfaces of a pair. Each vector is in the frame of its own body.
#[derive(Clone, Serialize, Deserialize)]
pub struct Surfaces {
    velocities: [DVec3; 2],
    one_way: [Option<DVec3>; 2],
    crossing: Crossing,
}

impl Surfaces {
    /// `None` if both are plain.
    pub fn between(bodies: [&BodySettings; 2]) -> Option<Box<Self>> {
        let (velocities, one_way) =
            (bodies.map(|body| body.surface_velocity), bodies.map(|body| body.one_way));
        (velocities != [DVec3::ZERO; 2] || one_way != [None; 2])
            .then(|| Box::new(Self { velocities, one_way, crossing: Crossing::Apart }))
    }

    pub fn slides(&self) -> bool {
        self.velocities != [DVec3::ZERO; 2]
    }

    pub fn is_passing(&self) -> bool {
        self.crossing == Crossing::Passing
    }

    /// What the surfaces add to the second body's velocity relative to the first's, at a contact with this normal.
    pub fn slip(&self, [first, second]: [&BodyMotion; 2], normal: DVec3) -> DVec3 {
        let slip = second.rotation * self.velocities[1] - first.rotation * self.velocities[0];
        slip.reject_from_normalized(normal)
    }

    /// Removes the points at which a one-way body lets the other through. `size` is the pair's.
    pub fn filter(&mut self, points: &mut Vec<ContactPoint>, [first, second]: [&BodyMotion; 2], size: f64) {
        if self.one_way == [None; 2] || points.is_empty() {
            self.crossing = Crossing::Apart;
            return;
        }
        // A normal points out of the first body, and into the second.
        let ways = [
            self.one_way[0].map(|way| first.rotation * way),
            self.one_way[1].map(|way| second.rotation * -way),
        ];
        points.retain(|point| ways.iter().flatten().all(|way| way.dot(point.normal) > FACING));
        let max_overlap = match self.crossing {
            Crossing::Apart => SET_DOWN * size,
            Crossing::Held => f64::INFINITY,
            Crossing::Passing => (THROUGH.0 * size).min(THROUGH.1),
        };
        if points.iter().any(|point| point.gap < -max_overlap) {
            points.clear();
        }
        self.crossing = if points.is_empty() { Crossing::Passing } else { Crossing::Held };
    }
}
