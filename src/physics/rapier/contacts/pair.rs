//! The persistent contact manifold of two shapes. Its points are anchored in the bodies, so they can follow a small
//! motion without running the narrow phase again. When they are regenerated, each old point hands its force to the
//! nearest new one, for warm starting.

use glam::{DQuat, DVec3};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};

use super::broad_phase::{BodyPart, BroadPhase, Symmetry};
use super::narrow_phase::NarrowPhase;
use super::surfaces::Surfaces;
use crate::physics::BodyId;
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::bodies::state::BodyState;
use crate::physics::rapier::character::contact::CharacterContact;

/// Points are reused until the shapes have moved by this fraction of the pair's size, or turned by this many radians.
const REUSE: (f64, f64) = (0.01, 0.004);
/// Surfaces count as closed within this fraction of the pair's size, and at most this many metres.
const CLOSED: (f64, f64) = (1e-3, 1e-4);
/// A point of a wheel is on its tread if its direction from the axis has this cosine with the normal.
const ON_TREAD: f64 = 0.999;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ContactPoint {
    /// Where it is fixed in each body, from the centre of mass and in the body's frame. On a round shape that is the
    /// centre of the curve, and the surface lies `radii` farther, so the point stays right while the shape rolls.
    anchors: [DVec3; 2],
    radii: [f64; 2],
    /// In the first body's frame.
    local_normal: DVec3,

    /// From the first shape to the second.
    pub normal: DVec3,
    /// On the second shape.
    pub at: DVec3,
    /// The second anchor in the world. The point travels as this does.
    pub pivot: DVec3,
    pub gap: f64,
    /// The recent force on the second body, friction included. It is kept for warm starting.
    pub force: DVec3,
    /// The impulse that it gave in the first half of this inner step.
    pub applied: DVec3,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ContactLoad {
    /// On the second body, and its moment about each body's centre of mass.
    pub impulse: DVec3,
    pub moments: [DVec3; 2],
    /// The sum of the normal impulses, and the sums of their points and normals as weighted by them.
    pub pressed: f64,
    points: DVec3,
    normals: DVec3,
}

impl ContactLoad {
    #[inline]
    pub fn add(&mut self, point: &ContactPoint, impulse: DVec3, centers: [DVec3; 2]) {
        let pressed = impulse.dot(point.normal);
        self.impulse += impulse;
        self.moments[0] += (point.at - centers[0]).cross(impulse);
        self.moments[1] += (point.at - centers[1]).cross(impulse);
        self.pressed += pressed;
        self.points += point.at * pressed;
        self.normals += point.normal * pressed;
    }

    /// The centre of pressure and its normal, if there was any pressure.
    pub fn center(&self) -> Option<(DVec3, DVec3)> {
        let normal = self.normals.try_normalize().filter(|_| self.pressed > 1e-9 * self.impulse.length())?;
        Some((self.points / self.pressed, normal))
    }
}

/// A pair's resistance to rolling and to twisting.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Rolling {
    /// The greatest torque for each newton of normal force.
    pub length: f64,
    /// The axis of twisting in the last solve.
    pub normal: DVec3,
    /// As a point's `force` and `applied`.
    pub torque: DVec3,
    pub applied: DVec3,
}

/// The relative pose at which the narrow phase last ran.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct CachedPose {
    /// The second body in the frame of the first.
    center: DVec3,
    rotation: DQuat,
    /// The prediction distance that was used, and the least gap. With no point, the gap is that distance.
    range: f64,
    gap: f64,
}

/// The first shape is the flatter or the larger, and carries the normals.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pair {
    pub parts: [u32; 2],
    pub bodies: [BodyId; 2],
    pub friction: f64,
    pub restitution: f64,
    pub rolling: Option<Box<Rolling>>,
    pub surfaces: Option<Box<Surfaces>>,
    /// The length against which its gaps count as small or large: about the thinner shape's half thickness.
    pub size: f64,
    pub points: Vec<ContactPoint>,
    /// A lower bound on the distance between the shapes.
    pub gap: f64,
    pub load: ContactLoad,
    /// How deep its shapes may go into each other before they touch. It is added to every gap.
    allowed_overlap: f64,
    found: Option<CachedPose>,
    /// The bodies' poses for which the points are up to date.
    poses: [(DVec3, DQuat); 2],
    /// Only within a step in which the solver moves a character.
    pub character: Option<Box<CharacterContact>>,
}

impl Pair {
    pub fn new(indices: [u32; 2], parts: [&BodyPart; 2], friction: f64, restitution: f64) -> Self {
        let is_flipped = match parts.map(|part| part.symmetry != Symmetry::None) {
            [true, false] => true,
            [false, true] => false,
            _ => (parts[0].radius, indices[1]) < (parts[1].radius, indices[0]),
        };
        let order = if is_flipped { [1, 0] } else { [0, 1] };
        let radius = parts[0].radius.min(parts[1].radius);
        Self {
            parts: order.map(|side| indices[side]),
            bodies: order.map(|side| parts[side].body),
            friction,
            restitution,
            rolling: None,
            surfaces: None,
            size: parts[0].thickness.min(parts[1].thickness).min(radius / 2.0).max(radius / 50.0),
            points: Vec::new(),
            gap: f64::INFINITY,
            load: ContactLoad::default(),
            allowed_overlap: 0.0,
            found: None,
            poses: Default::default(),
            character: None,
        }
    }

    /// The gap within which its surfaces are taken to touch.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        (CLOSED.0 * self.size).min(CLOSED.1)
    }

    /// Whether one shape is on its way through the other, which is one-way.
    #[inline]
    pub fn is_passing(&self) -> bool {
        self.surfaces.as_ref().is_some_and(|surfaces| surfaces.is_passing())
    }

    /// Whether a sliding surface has pressed on the other in this step.
    #[inline]
    pub fn is_conveying(&self) -> bool {
        self.surfaces.as_ref().is_some_and(|surfaces| surfaces.slides() && self.load.pressed > 0.0)
    }

    /// Shapes that may overlap without end are filtered out, and need no allowance.
    pub fn allow_overlap(&mut self, depth: f64) {
        let depth = if depth.is_finite() { depth } else { 0.0 };
        if std::mem::replace(&mut self.allowed_overlap, depth) != depth {
            self.forget_pose();
        }
    }

    /// Makes the next update find its points anew.
    pub fn forget_pose(&mut self) {
        self.found = None;
    }

    /// Brings its points up to date, for all that are within `margin` of closing.
    pub fn update(
        &mut self,
        parts: [&BodyPart; 2],
        motions: [&BodyMotion; 2],
        margin: f64,
        narrow: &mut NarrowPhase,
    ) {
        if let Some(contact) = self.character.take() {
            return contact.update(self, parts, motions, margin, narrow);
        }
        let poses = motions.map(|motion| (motion.center, motion.rotation));
        let inverse = motions[0].rotation.conjugate();
        let (center, rotation) =
            (inverse * (motions[1].center - motions[0].center), inverse * motions[1].rotation);
        if let Some(found) = self.found {
            let turned = 2.0 * (found.rotation.conjugate() * rotation).xyz().length();
            let moved = center.distance(found.center) + turned * parts[1].reach();
            if found.gap - moved > margin {
                self.points.clear();
                return self.gap = found.gap - moved;
            }
            // Between two round shapes, the normal belongs to neither.
            let may_move = parts[0].symmetry == Symmetry::None;
            let is_near_enough =
                moved < 1e-6 * self.size || (may_move && moved < REUSE.0 * self.size && turned < REUSE.1);
            if is_near_enough && found.range - moved >= margin && !self.points.is_empty() {
                if poses != self.poses {
                    self.place_points(parts, motions);
                }
                return;
            }
        }
        let range = 1.25 * margin + 2.0 * REUSE.0 * self.size;
        let velocity = inverse * (motions[1].velocity - motions[0].velocity_at(motions[1].center));
        self.find_points(parts, (center, rotation, velocity), range, narrow);
        self.place_points(parts, motions);
        self.gap = self.gap.min(range);
        let before = self.found.replace(CachedPose { center, rotation, range, gap: self.gap });
        // The gap stays that of the shapes, so that the pair is in its island when one comes out of the other.
        if let Some(surfaces) = &mut self.surfaces {
            let closed_by = |point: &ContactPoint| {
                let anchor = point.anchors[1];
                let back = |before: CachedPose| {
                    before.center + before.rotation * anchor - center - rotation * anchor
                };
                before.map_or(0.0, |before| back(before).dot(point.local_normal).max(0.0))
            };
            surfaces.filter(&mut self.points, motions, self.size, closed_by);
        }
    }

    /// Tells a pair with a one-way body what it cannot see from its two shapes. Call it before a step's first update.
    #[inline]
    pub fn review_crossing(&mut self, states: [&BodyState; 2], shapes: &BroadPhase, dt: f64) {
        let Some(surfaces) = self.surfaces.as_mut().filter(|surfaces| surfaces.is_one_way()) else { return };
        if states.iter().any(|state| state.placed) {
            surfaces.forget_crossing();
            self.found = None;
        } else if self.found.is_none() {
            // Without CCD, a shape may be well in before it is first seen. This tells where it came from.
            let [first, second] = states.map(|state| &state.motion);
            let inverse = first.rotation.conjugate();
            let center = inverse * (second.center - first.center - (second.velocity - first.velocity) * dt);
            self.found =
                Some(CachedPose { center, rotation: inverse * second.rotation, range: 0.0, gap: 0.0 });
        }
        surfaces.look_for_trailing_shapes(self.parts, states.map(|state| &state.motion), self.size, shapes);
    }

    fn find_points(
        &mut self,
        parts: [&BodyPart; 2],
        (center, rotation, velocity): (DVec3, DQuat, DVec3),
        range: f64,
        narrow: &mut NarrowPhase,
    ) {
        let inverse = parts[0].rotation.conjugate();
        let mut offset = inverse * (center + rotation * parts[1].offset - parts[0].offset);
        // Parry works in single precision, so a plane is taken about the point that lies under the other shape.
        let shift = if parts[0].radius.is_finite() { DVec3::ZERO } else { offset.with_y(0.0) };
        offset -= shift;
        let turn = inverse * rotation * parts[1].rotation;
        let pose = Pose::from_parts(offset.as_vec3(), turn.as_quat());
        let shapes = parts.map(|part| &*part.shape as _);

        let old = self.points.len();
        let (velocity, is_fast) = ((inverse * velocity).as_vec3(), range > self.size / 4.0);
        for found in narrow.collide(&pose, velocity, shapes, range as f32, is_fast) {
            let normal = found.normal.as_dvec3().normalize();
            let (first, first_radius) = anchor(parts[0], found.on[0].as_dvec3() + shift, normal);
            let (second, second_radius) =
                anchor(parts[1], found.on[1].as_dvec3(), turn.conjugate() * -normal);
            self.points.push(ContactPoint {
                anchors: [first, second],
                radii: [first_radius, second_radius],
                local_normal: parts[0].rotation * normal,
                ..ContactPoint::default()
            });
        }
        let (before, now) = self.points.split_at_mut(old);
        before.iter().for_each(|point| transfer_warm_start(point, now, self.size));
        self.points.drain(..old);
    }

    fn place_points(&mut self, parts: [&BodyPart; 2], motions: [&BodyMotion; 2]) {
        self.poses = motions.map(|motion| (motion.center, motion.rotation));
        self.gap = f64::INFINITY;
        for point in &mut self.points {
            point.normal = motions[0].rotation * point.local_normal;
            let surface = |side: usize, outward: DVec3| {
                let (part, motion, radius) = (parts[side], motions[side], point.radii[side]);
                let anchor = motion.center + motion.rotation * point.anchors[side];
                if radius >= 0.0 {
                    return (anchor, anchor + outward * radius);
                }
                let axis = motion.rotation * (part.rotation * DVec3::Y);
                (anchor, anchor - outward.reject_from_normalized(axis).normalize_or_zero() * radius)
            };
            let ((_, first), (pivot, second)) = (surface(0, point.normal), surface(1, -point.normal));
            (point.at, point.pivot, point.gap) = (second, pivot, (second - first).dot(point.normal));
            point.gap += self.allowed_overlap;
            self.gap = self.gap.min(point.gap);
        }
    }
}

/// Where a point of a shape's surface is anchored in its body, and how far beyond that the surface lies. A negative
/// radius is that of a circle about the shape's axis, and a positive one that of a sphere.
fn anchor(part: &BodyPart, point: DVec3, outward: DVec3) -> (DVec3, f64) {
    let (center, radius) = if part.symmetry == Symmetry::None {
        (point, 0.0)
    } else if let Some(ball) = part.shape.as_ball() {
        (DVec3::ZERO, ball.radius.into())
    } else if let Some(capsule) = part.shape.as_capsule() {
        let radius = f64::from(capsule.radius);
        (DVec3::Y * (point.y - outward.y * radius), radius)
    } else {
        let (radial, sideways) = (point.with_y(0.0), outward.with_y(0.0));
        let is_on_tread =
            sideways.length() > 0.1 && radial.dot(sideways) > ON_TREAD * radial.length() * sideways.length();
        let radius = part.shape.as_cylinder().map(|wheel| f64::from(wheel.radius));
        let radius = radius
            .filter(|radius| (radius - radial.length()).abs() < 1e-4 * radius)
            .unwrap_or(radial.length());
        if is_on_tread { (DVec3::Y * point.y, -radius) } else { (point, 0.0) }
    };
    (part.offset + part.rotation * center, radius)
}

/// Passes an old point's force to the new point that is nearest to it, on either body.
fn transfer_warm_start(old: &ContactPoint, points: &mut [ContactPoint], size: f64) {
    if old.force == DVec3::ZERO && old.applied == DVec3::ZERO {
        return;
    }
    let distance = |point: &ContactPoint| {
        let apart = |side: usize| point.anchors[side].distance_squared(old.anchors[side]);
        let turned = point.local_normal.distance_squared(old.local_normal);
        // Both count, since all points of a ball have one anchor.
        apart(0).min(apart(1)) + 1e-3 * apart(0).max(apart(1)) + turned * size * size
    };
    let aligned = points.iter_mut().filter(|point| point.local_normal.dot(old.local_normal) > 0.8);
    let scored = aligned.map(|point| (distance(point), point));
    if let Some((square, point)) = scored.reduce(|best, next| if next.0 < best.0 { next } else { best }) {
        point.force += old.force;
        if square < 0.1 * size * size {
            point.applied += old.applied;
        }
    }
}
