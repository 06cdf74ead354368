//! Contact modification: surfaces that slide, as a conveyor's does, and one-way platforms.
//!
//! A one-way body keeps only the contact points whose normals face its way. That alone would throw out on top whatever
//! had got halfway through. So a pair remembers whether it was held, and an overlap that began unheld stays so. Nor
//! is a shape held while another of its body is still to come through, or a jumper would hang by its head.

use glam::{DVec3, Vec3};
use rapier3d::parry::query::{ShapeCastOptions, cast_shapes};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};

use super::broad_phase::{BodyPart, BroadPhase};
use super::pair::ContactPoint;
use crate::physics::BodySettings;
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::joints::equations::turn_x_to;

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
    /// Whether the body that passes has another shape in the one-way shape, or behind it.
    has_trailing_shape: bool,
}

impl Surfaces {
    /// `None` if both are plain.
    pub fn between(bodies: [&BodySettings; 2]) -> Option<Box<Self>> {
        let (velocities, one_way) =
            (bodies.map(|body| body.surface_velocity), bodies.map(|body| body.one_way));
        (velocities != [DVec3::ZERO; 2] || one_way != [None; 2]).then(|| {
            Box::new(Self { velocities, one_way, crossing: Crossing::Apart, has_trailing_shape: false })
        })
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

    pub fn is_one_way(&self) -> bool {
        self.one_way != [None; 2]
    }

    pub fn forget_crossing(&mut self) {
        self.crossing = Crossing::Apart;
    }

    /// Notes whether the body that may be passing has another shape that has yet to come through.
    pub fn look_for_trailing_shapes(
        &mut self,
        parts: [u32; 2],
        motions: [&BodyMotion; 2],
        size: f64,
        shapes: &BroadPhase,
    ) {
        let trails = |side: usize| {
            let (platform, leader) = (shapes.part(parts[side]), shapes.part(parts[1 - side]));
            let siblings = shapes.parts_of(leader.body);
            let Some(way) = self.one_way[side].filter(|_| siblings.len() > 1) else { return false };
            // In this frame the one-way body is at the origin, and is passed through along x.
            let into = (motions[side].rotation * turn_x_to(way)).conjugate();
            let pose = |part: &BodyPart, motion: &BodyMotion| {
                let at = into * (motion.center + motion.rotation * part.offset - motions[side].center);
                Pose::from_parts(at.as_vec3(), (into * motion.rotation * part.rotation).as_quat())
            };
            let back = |part: &BodyPart| part.shape.compute_aabb(&pose(part, motions[1 - side])).mins.x;
            let (slop, platform_pose, level) =
                (slop(size) as f32, pose(platform, motions[side]), back(leader));
            siblings.iter().map(|&part| shapes.part(part)).any(|part| {
                let (behind, mut start) = (level - back(part) - slop, pose(part, motions[1 - side]));
                start.translation.x += slop;
                let options = ShapeCastOptions {
                    max_time_of_impact: behind,
                    stop_at_penetration: true,
                    ..Default::default()
                };
                behind > 0.0
                    && cast_shapes(
                        &platform_pose,
                        Vec3::ZERO,
                        &*platform.shape,
                        &start,
                        Vec3::X,
                        &*part.shape,
                        options,
                    )
                    .is_ok_and(|hit| hit.is_some())
            })
        };
        self.has_trailing_shape = self.crossing != Crossing::Held && (trails(0) || trails(1));
    }

    /// Removes the points at which a one-way body lets the other through. `size` is the pair's, and `closed_by` tells
    /// how far the shapes have closed at a point since they were last filtered.
    pub fn filter(
        &mut self,
        points: &mut Vec<ContactPoint>,
        [first, second]: [&BodyMotion; 2],
        size: f64,
        closed_by: impl Fn(&ContactPoint) -> f64,
    ) {
        if !self.is_one_way() || points.is_empty() {
            return self.forget_crossing();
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
            Crossing::Passing => slop(size),
        };
        if self.has_trailing_shape || points.iter().any(|point| point.gap + closed_by(point) < -max_overlap) {
            points.clear();
        }
        self.crossing = if points.is_empty() { Crossing::Passing } else { Crossing::Held };
    }
}

/// The overlap within which a shape counts as through.
fn slop(size: f64) -> f64 {
    (THROUGH.0 * size).min(THROUGH.1)
}
