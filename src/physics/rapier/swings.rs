//! Looks ahead along a turn. Rapier does so only along a line, so a bat would pass through its ball.
//!
//! A contact skin has Rapier find a contact that is still far off. The skin is worn for one step, and is taken
//! out of each contact again before the solver sees it.

use glam::{Quat, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{
    ContactManifold, DefaultQueryDispatcher, NonlinearRigidMotion, PersistentQueryDispatcher,
    cast_shapes_nonlinear,
};
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::{ModifiableContacts, ModifiableManifold};
use rapier3d::prelude::{Collider, ColliderHandle, ContactModificationContext, Pose, ShapeType};

use super::RapierWorld;
use super::motion::{Motion, SIGHT, rotation_by};
use super::queries::Sieve;
use super::soft::is_soft;
use crate::physics::{BodyId, World};

/// A contact has one normal for its whole step, which cannot stand for more radians than this.
const MOST_TURN: f32 = 1.1;
/// Points that are no farther apart than the nearest by this many metres land together.
const FLUSH: f32 = 1e-3;

/// A blow that a turning body will strike in the coming step.
pub(super) struct Swing {
    /// The body that strikes and the one that is struck, and the shapes with which they meet.
    bodies: [BodyId; 2],
    colliders: [ColliderHandle; 2],
    /// The seconds until then.
    delay: f32,
    /// How the striker moves until then.
    path: Pose,
    /// The normal out of the striker where they meet.
    normal: Vec3,
    /// The points that meet, and then those that may follow: the striker's as it lands, and the other's as it is now.
    points: Vec<[Vec3; 2]>,
    /// How far the turn takes the striker along the normal in a substep.
    stride: f32,
}

impl Motion {
    /// Whether its turn alone could take it into another body unseen.
    #[inline]
    pub fn swings(&self, dt: f32) -> bool {
        self.turning && self.spin.length() * self.reach * dt > self.safe_travel.max(SIGHT)
    }

    /// How fast its turn can move the outline of one of its shapes. Spin about a round shape's axis does not.
    fn sweep_speed(&self, collider: &Collider) -> f32 {
        let (shape, pose) = (collider.shape(), self.course_of(collider).start);
        let at_most = self.spin.length() * self.reach;
        let tumble = match shape.shape_type() {
            ShapeType::Ball => 0.0,
            ShapeType::Capsule | ShapeType::Cone | ShapeType::Cylinder => {
                self.spin.cross(pose.rotation * Vec3::Y).length() * shape.compute_local_aabb().maxs.length()
            }
            _ => return at_most,
        };
        at_most.min(self.spin.cross(pose.translation - self.center).length() + tumble)
    }

    fn course_of(&self, collider: &Collider) -> NonlinearRigidMotion {
        let pose = self.pose() * collider.position_wrt_parent().copied().unwrap_or_default();
        NonlinearRigidMotion::new(pose, pose.inverse_transform_point(self.center), self.velocity, self.spin)
    }
}

impl RapierWorld {
    /// Finds the blows that these bodies will strike, and puts on the skins. They are sorted by their colliders.
    pub(super) fn begin_swings(&mut self, strikers: &[BodyId]) -> Vec<Swing> {
        let mut swings = Vec::new();
        for &striker in strikers {
            let (motion, before) = (self.motion(striker), swings.len());
            let skin = motion.surface_speed() * self.dt as f32;
            let bounds = Aabb::from_half_extents(motion.center, Vec3::splat(motion.reach + skin));
            for other in self.candidates(&Sieve::default(), |near| near.intersects(&bounds)) {
                if self.may_be_struck(striker, other) {
                    swings.extend(self.swings_at(striker, other));
                }
            }
            // A soft body's contacts would keep the skin.
            if swings.len() > before && !self.is_soft_within(bounds) {
                self.set_skin(striker, skin);
                self.show_to_queries(striker);
            } else {
                swings.truncate(before);
            }
        }
        swings.iter().for_each(|swing| self.wake(swing.bodies[1]));
        swings.sort_by_key(|swing| key(swing.colliders));
        swings
    }

    pub(super) fn end_swings(&mut self, swings: &[Swing]) {
        swings.iter().for_each(|swing| self.set_skin(swing.bodies[0], 0.0));
    }

    /// Each body in these swings, with its rotation when its first blow lands.
    pub(super) fn rotations_at_blows(&self, swings: &[Swing]) -> Vec<(BodyId, Quat)> {
        let mut blows: Vec<_> =
            swings.iter().flat_map(|swing| swing.bodies.map(|body| (body, swing.delay))).collect();
        blows.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        blows.dedup_by_key(|blow| blow.0);
        let rotation = |motion: &Motion, delay: f32| {
            rotation_by((motion.spin * delay).as_dvec3()).as_quat() * motion.rotation
        };
        blows.into_iter().map(|(body, delay)| (body, rotation(self.motion(body), delay))).collect()
    }

    fn set_skin(&mut self, body: BodyId, skin: f32) {
        self.change_colliders(body, |collider| collider.set_contact_skin(skin));
    }

    fn is_soft_within(&self, bounds: Aabb) -> bool {
        let query = self.engine.world.query_pipeline();
        query.intersect_aabb_conservative(bounds).any(|(_, collider)| is_soft(collider))
    }

    /// Rapier's own sweeps guard fixed bodies.
    fn may_be_struck(&self, striker: BodyId, other: BodyId) -> bool {
        (self.motion(striker).is_dynamic() || self.motion(other).is_dynamic())
            && !self.is_fixed(other)
            && self.may_collide(striker, other)
    }

    fn swings_at(&self, striker: BodyId, other: BodyId) -> impl Iterator<Item = Swing> {
        let [own, others] = [striker, other].map(|body| self.rigid(body).colliders());
        let pairs = own.iter().flat_map(move |&one| others.iter().map(move |&two| [one, two]));
        pairs.filter_map(move |colliders| self.swing(striker, other, colliders))
    }

    /// The blow between two convex shapes, if the turn would take one well into the other.
    fn swing(&self, striker: BodyId, other: BodyId, colliders: [ColliderHandle; 2]) -> Option<Swing> {
        let [one, two] = colliders.map(|handle| &self.engine.world.colliders[handle]);
        let (motion, dt) = (self.motion(striker), self.dt as f32);
        let safe_speed = (motion.safe_travel + two.shape().ccd_thickness()) / dt;
        if motion.sweep_speed(one) <= safe_speed {
            return None;
        }
        one.shape().as_support_map().and(two.shape().as_support_map())?;
        let (first, second) = (motion.course_of(one), self.motion(other).course_of(two));
        let until = dt.min(MOST_TURN / motion.spin.length());
        let hit =
            cast_shapes_nonlinear(&first, one.shape(), &second, two.shape(), 0.0, until, true).ok()??;
        // Parry calls a sweep failed if it ends in a touch, so its status is no guide.
        if hit.time_of_impact == 0.0 {
            return None;
        }
        let delay = hit.time_of_impact;
        let [then, there] = [first, second].map(|course| course.position_at_time(delay));
        let points = facing_points(&then.inv_mul(&there), one.shape(), two.shape(), motion.reach)
            .unwrap_or_else(|| vec![[hit.witness1, hit.witness2]]);
        let points: Vec<_> = points.into_iter().map(|[own, its]| [then * own, second.start * its]).collect();
        let (path, normal) = (then * first.start.inverse(), then.rotation * hit.normal1);
        let speed = motion.spin.cross(points[0][0] - path * motion.center).dot(normal);
        let (bodies, stride) = ([striker, other], speed * dt / self.substeps as f32);
        (speed > safe_speed).then_some(Swing { bodies, colliders, delay, path, normal, points, stride })
    }
}

/// The points at which two touching shapes face each other, each in its own frame, the nearest first. Those that
/// land together are given as their middle, since a contact may have room for only one.
fn facing_points(between: &Pose, one: &dyn Shape, two: &dyn Shape, within: f32) -> Option<Vec<[Vec3; 2]>> {
    let mut manifold = ContactManifold::<(), ()>::new();
    DefaultQueryDispatcher
        .contact_manifold_convex_convex(between, one, two, None, None, within, &mut manifold)
        .ok()?;
    manifold.points.sort_by(|a, b| a.dist.total_cmp(&b.dist));
    let least = manifold.points.first()?.dist;
    let count = manifold.points.partition_point(|point| point.dist <= least + FLUSH);
    let mut points = manifold.points.iter().map(|point| [point.local_p1, point.local_p2]);
    let sum = points.by_ref().take(count).reduce(|[a, b], [c, d]| [a + c, b + d])?;
    Some(std::iter::once(sum.map(|sum| sum / count as f32)).chain(points).collect())
}

fn key(colliders: [ColliderHandle; 2]) -> [(u32, u32); 2] {
    colliders.map(|handle| handle.into_raw_parts())
}

/// Takes the skins out of a contact. Of what they alone brought into sight, only a swing's blow is kept.
pub(super) fn shed_skins(pair: &mut ContactModificationContext, swings: &[Swing], dt: f32) {
    let handles @ [first, second] = [pair.collider1, pair.collider2];
    let skins: f32 = handles.iter().map(|&handle| pair.colliders[handle].contact_skin()).sum();
    let (Some(one), Some(two)) = (pair.rigid_body1, pair.rigid_body2) else { return };
    let ModifiableContacts::Rigid(manifold) = &mut pair.contacts else { return };
    let find = |colliders| swings.binary_search_by_key(&key(colliders), |swing| key(swing.colliders)).ok();
    if let Some(place) = find(handles).or_else(|| find([second, first])) {
        return swings[place].aim(manifold, swings[place].colliders == handles);
    }
    if skins > 0.0 && !handles.iter().any(|&handle| is_soft(&pair.colliders[handle])) {
        let (one, two) = (&pair.bodies[one], &pair.bodies[two]);
        let looks_ahead = one.soft_ccd_prediction() > 0.0 || two.soft_ccd_prediction() > 0.0;
        let closing = if looks_ahead { (one.linvel() - two.linvel()).dot(*manifold.normal) } else { 0.0 };
        manifold.solver_contacts.iter_mut().for_each(|contact| contact.dist += skins);
        manifold.solver_contacts.retain(|contact| contact.dist < SIGHT + closing.max(0.0) * dt);
    }
}

impl Swing {
    /// Gives a contact the normal and the points of the blow, and gaps that close just as it lands.
    fn aim(&self, manifold: &mut ModifiableManifold, strikes_first: bool) {
        *manifold.normal = if strikes_first { self.normal } else { -self.normal };
        let slant = self.normal.dot(self.path.rotation * self.normal).max(libm::cosf(MOST_TURN));
        // The gap closes faster than the solver expects, by 1 / slant, so it would notice a substep late.
        let lead = self.stride * (slant.recip() - 1.0);
        // The points that face each other now need not be those that will meet.
        manifold.solver_contacts.truncate(self.points.len());
        for (contact, &[landing, target]) in manifold.solver_contacts.iter_mut().zip(&self.points) {
            contact.dist = self.normal.dot(self.path * target - landing) / slant - lead;
            let facing = target - self.normal * contact.dist;
            (contact.anchor1, contact.anchor2) =
                if strikes_first { (facing, target) } else { (target, facing) };
        }
    }
}
