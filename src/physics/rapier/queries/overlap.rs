//! Overlap tests, and the time of impact of a convex shape with another shape.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{NonlinearRigidMotion, ShapeCastHit, ShapeCastOptions, cast_shapes, distance};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::Pose;

use crate::physics::rapier::contacts::broad_phase::along;

/// A sweep is straight if turning takes no point farther than this, in metres.
const STRAIGHT: f32 = 1e-3;
/// The minimum fraction of a step into which a turning sweep is cut.
const MIN_SPAN: f32 = 1.0 / 256.0;

pub(in crate::physics::rapier) type PosedShape<'a> = (&'a dyn Shape, Pose);

/// A shape's motion through one step, which lasts from time 0 to 1.
#[derive(Clone, Copy)]
pub(in crate::physics::rapier) struct SweptShape<'a> {
    pub shape: &'a dyn Shape,
    pub path: NonlinearRigidMotion,
}

impl<'a> SweptShape<'a> {
    fn at(&self, time: f32) -> PosedShape<'a> {
        (self.shape, self.path.position_at_time(time))
    }

    /// The most by which turning moves its surface in the whole step.
    fn swing(&self) -> f32 {
        let arm = if self.shape.as_ball().is_some() { self.path.local_center.length() } else { self.reach() };
        self.path.angvel.length() * arm
    }

    /// The distance from what it turns about to its farthest point.
    fn reach(&self) -> f32 {
        let sphere = self.shape.compute_local_bounding_sphere();
        sphere.center.distance(self.path.local_center) + sphere.radius
    }

    /// Its swept AABB.
    pub fn bounds(&self) -> Aabb {
        let path = &self.path;
        let start = match path.angvel == Vec3::ZERO {
            true => self.shape.compute_aabb(&path.start),
            false => Aabb::from_half_extents(path.start * path.local_center, Vec3::splat(self.reach())),
        };
        along(start, path.linvel)
    }

    /// The part of its motion between two times, shifted at each by an offset.
    pub fn between(self, [(from, first), (to, last)]: [(f32, Vec3); 2]) -> Self {
        let NonlinearRigidMotion { local_center, linvel, angvel, .. } = self.path;
        let start = Pose::from_translation(first) * self.path.position_at_time(from);
        let (travel, turn) = (linvel * (to - from) + last - first, angvel * (to - from));
        Self { path: NonlinearRigidMotion::new(start, local_center, travel, turn), ..self }
    }

    pub fn reversed(self) -> Self {
        let NonlinearRigidMotion { local_center, linvel, angvel, .. } = self.path;
        let path = NonlinearRigidMotion::new(self.path.position_at_time(1.0), local_center, -linvel, -angvel);
        Self { path, ..self }
    }
}

/// Visits a shape, or for a heightfield its triangles within the world's `bounds`. Parry lacks some queries
/// on a heightfield, and in others visits cells far beyond its edge.
fn each_part((shape, pose): PosedShape, bounds: Aabb, mut visit: impl FnMut(&dyn Shape)) {
    let Some(field) = shape.as_heightfield() else { return visit(shape) };
    let own = field.local_aabb().loosened(STRAIGHT);
    if let Some(within) = bounds.transform_by(&pose.inverse()).intersection(&own) {
        field.map_elements_in_local_aabb(&within, &mut |_, triangle| visit(triangle));
    }
}

/// Whether the gap between `convex` and `other` is at most `gap`.
pub(in crate::physics::rapier) fn within((convex, here): PosedShape, other: PosedShape, gap: f32) -> bool {
    let (bounds, mut found) = (convex.compute_aabb(&here).loosened(gap), false);
    if bounds.intersects(&other.0.compute_aabb(&other.1)) {
        each_part(other, bounds, |part| {
            found = found || distance(&other.1, part, &here, convex).is_ok_and(|apart| apart.distance <= gap);
        });
    }
    found
}

/// Where `convex`, moving at `velocity` for `time`, first comes within `gap` of `other`, which is the hit's
/// first shape.
pub(in crate::physics::rapier) fn sweep(
    (convex, here): PosedShape,
    velocity: Vec3,
    time: f32,
    other: PosedShape,
    gap: f32,
) -> Option<ShapeCastHit> {
    let mut first: Option<ShapeCastHit> = None;
    each_part(other, along(convex.compute_aabb(&here).loosened(gap), velocity * time), |part| {
        let max_time_of_impact = first.map_or(time, |hit| hit.time_of_impact);
        let options = ShapeCastOptions { max_time_of_impact, target_distance: gap, ..Default::default() };
        if let Ok(Some(hit)) = cast_shapes(&other.1, Vec3::ZERO, part, &here, velocity, convex, options) {
            first = Some(hit);
        }
    });
    first
}

/// The time of impact of two moving shapes. Parry's own nonlinear cast misses some fast ones.
///
/// Over a span of time, rotation takes no point farther than swing × span from its straight path. So a linear cast
/// with that margin proves the span clear, or else the span is halved.
pub(in crate::physics::rapier) fn time_of_impact(convex: SweptShape, other: SweptShape) -> Option<f32> {
    if !convex.bounds().intersects(&other.bounds()) {
        return None;
    }
    let (swing, velocity) = (convex.swing() + other.swing(), convex.path.linvel - other.path.linvel);
    let (mut time, mut span) = (0.0, 1.0);
    while time < 1.0 {
        let is_fine = swing * span < STRAIGHT || span <= MIN_SPAN;
        let margin = if is_fine { 0.0 } else { swing * span };
        let (one, two) = (convex.at(time), other.at(time));
        let delay = match within(one, two, margin) {
            true => Some(0.0),
            false => sweep(one, velocity, span.min(1.0 - time), two, margin).map(|hit| hit.time_of_impact),
        };
        (time, span) = match delay {
            Some(delay) if is_fine => return Some(time + delay),
            Some(delay) => (time + delay, span / 2.0),
            None => (time + span, span * 2.0),
        };
    }
    None
}
