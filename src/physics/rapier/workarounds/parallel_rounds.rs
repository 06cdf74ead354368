//! Casts and contacts between capsules and cylinders, by GJK in `f64`.
//!
//! Two that stand upright are nearest along a whole line. Parry's GJK then gives a normal that is far off, or no hit
//! at all, so one character would be thrown aside by another, or walk into it.

use glam::{DQuat, DVec3, Vec3};
use rapier3d::parry::query::{
    ClosestPoints, Contact, DefaultQueryDispatcher, NonlinearRigidMotion, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeCastStatus, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{Shape, ShapeType};
use rapier3d::prelude::Pose;

use super::convex_cast::{CastShape, MAX_ADVANCES, margin};
use crate::physics::gjk::{self, SupportPoint};

/// In metres: how nearly GJK converges, and how near a cast comes to its target distance.
const TOLERANCE: (f64, f64) = (1e-12, 1e-7);
/// A cast that closes more slowly than this fraction of its speed goes alongside.
const ALONGSIDE: f64 = 1e-6;

/// Parry's own dispatcher, but for those pairs.
pub struct ParallelRounds;

/// As Parry's function of this name, by way of [`ParallelRounds`].
pub fn contact(
    here: &Pose,
    first: &dyn Shape,
    there: &Pose,
    second: &dyn Shape,
    range: f32,
) -> Option<Contact> {
    let mut found = ParallelRounds.contact(&here.inv_mul(there), first, second, range).ok()??;
    found.transform_by_mut(here, there);
    Some(found)
}

/// The gap, and the normal and the point on the first shape, once the second has gone on by `travel`. It is `None` for
/// other kinds of shape, and for an overlap that GJK cannot measure.
fn separation(pose: &Pose, travel: DVec3, shapes: [&dyn Shape; 2]) -> Option<(f64, DVec3, DVec3)> {
    if !shapes.iter().all(|shape| matches!(shape.shape_type(), ShapeType::Capsule | ShapeType::Cylinder)) {
        return None;
    }
    let first = CastShape { shape: shapes[0], at: DVec3::ZERO, rotation: DQuat::IDENTITY };
    let (at, rotation) = (pose.translation.as_dvec3() + travel, pose.rotation.as_dquat().normalize());
    let second = CastShape { shape: shapes[1], at, rotation };
    let support = |towards: DVec3| {
        let on_second = first.core_support(-towards);
        SupportPoint { difference: second.core_support(towards) - on_second, on_second }
    };
    let nearest = gjk::closest(support, at.normalize_or(DVec3::X), TOLERANCE.0);
    let (normal, length) = nearest.difference.normalize_and_length();
    let gap = length - margin(shapes[0]) - margin(shapes[1]);
    (length > TOLERANCE.1).then(|| (gap, normal, nearest.on_second + normal * margin(shapes[0])))
}

fn contact_at(pose: &Pose, travel: DVec3, (gap, normal, point): (f64, DVec3, DVec3)) -> Contact {
    let on_second = pose.inverse_transform_point((point + normal * gap - travel).as_vec3());
    let normal = normal.as_vec3();
    Contact::new(point.as_vec3(), on_second, normal, pose.rotation.inverse() * -normal, gap as f32)
}

macro_rules! delegate {
    ($($query:ident($($name:ident: $argument:ty),*) -> $answer:ty;)*) => {$(
        fn $query(&self, $($name: $argument),*) -> Result<$answer, Unsupported> {
            DefaultQueryDispatcher.$query($($name),*)
        }
    )*};
}

impl QueryDispatcher for ParallelRounds {
    fn contact(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        range: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        match separation(pose, DVec3::ZERO, [first, second]) {
            Some(found) => Ok(Some(contact_at(pose, DVec3::ZERO, found)).filter(|found| found.dist <= range)),
            None => DefaultQueryDispatcher.contact(pose, first, second, range),
        }
    }

    /// Conservative advancement.
    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vec3,
        first: &dyn Shape,
        second: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        let (speed, mut time) = (velocity.as_dvec3(), 0.0);
        for _ in 0..MAX_ADVANCES {
            let Some(found @ (gap, normal, _)) = separation(pose, speed * time, [first, second]) else {
                break;
            };
            let (room, closing) = (gap - f64::from(options.target_distance), -normal.dot(speed));
            let (is_met, is_closing) = (room <= TOLERANCE.1, closing > ALONGSIDE * speed.length());
            if is_met && (is_closing || options.stop_at_penetration) {
                let found = contact_at(pose, speed * time, found);
                return Ok(Some(ShapeCastHit {
                    time_of_impact: time as f32,
                    witness1: found.point1,
                    witness2: found.point2,
                    normal1: found.normal1,
                    normal2: found.normal2,
                    status: ShapeCastStatus::Converged,
                    subshape1: 0,
                    subshape2: 0,
                }));
            }
            time += room / closing;
            if !is_closing || time > options.max_time_of_impact.into() {
                return Ok(None);
            }
        }
        DefaultQueryDispatcher.cast_shapes(pose, velocity, first, second, options)
    }

    delegate! {
        intersection_test(pose: &Pose, first: &dyn Shape, second: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, first: &dyn Shape, second: &dyn Shape) -> ShapeDistance;
        closest_points(pose: &Pose, first: &dyn Shape, second: &dyn Shape, range: f32) -> ClosestPoints;
        cast_shapes_nonlinear(
            here: &NonlinearRigidMotion, first: &dyn Shape, there: &NonlinearRigidMotion, second: &dyn Shape,
            start: f32, end: f32, stops: bool
        ) -> Option<ShapeCastHit>;
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::Capsule;

    use super::*;

    /// How many casts between two upright capsules, 4 mm apart, miss or have a normal that is off by over a milliradian.
    fn faults(dispatcher: &dyn QueryDispatcher) -> usize {
        let capsule = Capsule::new_y(0.5, 0.3);
        let options = ShapeCastOptions {
            max_time_of_impact: 0.02,
            target_distance: 0.004,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let is_wrong = |&index: &u16| {
            let (sine, cosine) = libm::sincosf(f32::from(index) * 1e-3);
            let normal = Vec3::new(cosine, 0.0, sine);
            let pose = Pose::from_translation(normal * 0.604);
            let hit = dispatcher.cast_shapes(&pose, Vec3::NEG_X, &capsule, &capsule, options).unwrap();
            hit.is_none_or(|hit| hit.normal1.distance(normal) > 1e-3)
        };
        (0..1000).filter(is_wrong).count()
    }

    #[test]
    fn parry_still_misjudges_upright_capsules() {
        assert!(faults(&DefaultQueryDispatcher) > 0);
        assert_eq!(faults(&ParallelRounds), 0);
    }
}
