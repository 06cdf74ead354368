//! Which bodies touch. Rapier's own events tell of contacts that it only foresees, metres ahead at speed.

use glam::{DVec3, Vec3};
use indexmap::IndexMap;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rapier3d::prelude::{ContactPair, RigidBodySet};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::bodies::Body;
use super::motion::Motion;
use super::shoves::Kick;
use crate::physics::{BodyId, BodyKind, Contact, Geometry, StepReport, World};

/// Bodies touch when one pushes the other, or they are this near, in metres.
const TOUCH: f32 = 1e-4;
/// They go on touching until they are this far apart, so that a tremble is not a stream of events.
const RELEASE: f32 = 1e-3;
/// A body that is made or moved onto another is set down if they close no faster than this, in m/s.
const SET_DOWN: f64 = 1e-3;

/// The pairs that touch, the lesser id first.
pub(super) type Touches = IndexMap<(BodyId, BodyId), Touch, FxBuildHasher>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Touch {
    /// The last step in which they touched.
    seen_at: u64,
    /// Its place in the report of the step in which it began.
    news: Option<usize>,
    /// The impulse between them in that last step, and in the one before.
    borne: f32,
    borne_before: f32,
}

/// What two shapes did to each other in a step.
pub(super) struct Pressure {
    gap: f32,
    pub point: Vec3,
    /// Points from the first shape to the second.
    pub normal: Vec3,
    pub impulse: f32,
}

impl Pressure {
    pub fn of(pair: &ContactPair, bodies: &RigidBodySet) -> Option<Self> {
        let mut nearest: Option<Self> = None;
        let (mut impulse, mut moment, mut push) = (0.0, Vec3::ZERO, Vec3::ZERO);
        for manifold in pair.solver_manifolds() {
            let normal = manifold.data.normal;
            for contact in &manifold.data.solver_contacts {
                let (on_first, on_second) = manifold.data.solver_contact_world_points(contact, bodies);
                let gap = (on_second - on_first).dot(normal);
                // A side that cannot move keeps the point that it had when the step began.
                let point =
                    if manifold.data.relative_dominance > 0 { on_second - normal * gap } else { on_first };
                let part = manifold.points[contact.contact_indices()[0] as usize].data.impulse;
                impulse += part;
                moment += point * part;
                push += normal * part;
                if nearest.as_ref().is_none_or(|nearest| gap < nearest.gap) {
                    nearest = Some(Self { gap, point, normal, impulse: 0.0 });
                }
            }
        }
        let nearest = nearest?;
        Some(match push.try_normalize() {
            Some(normal) => Self { gap: nearest.gap, point: moment / impulse, normal, impulse },
            None => nearest,
        })
    }
}

fn ordered(a: BodyId, b: BodyId) -> (BodyId, BodyId) {
    (a.min(b), a.max(b))
}

/// Notes a touch that began in step `seen_at`. It takes the world in parts, since Rapier's pairs are being read.
fn begin(
    touches: &mut Touches,
    motions: &mut [Motion],
    seen_at: u64,
    borne: f32,
    contact: Contact,
    report: &mut StepReport,
) {
    let news = Some(report.contacts.len());
    touches.insert(ordered(contact.body, contact.other), Touch { seen_at, news, borne, borne_before: 0.0 });
    motions[contact.body.index as usize].contacts += 1;
    motions[contact.other.index as usize].contacts += 1;
    report.contacts.push(contact);
}

impl RapierWorld {
    /// The bodies of a pair of Rapier's, unless one has been removed.
    pub(super) fn bodies_of(&self, pair: &ContactPair) -> Option<(BodyId, BodyId)> {
        let body = |collider| self.motions[self.engine.world.colliders.get(collider)?.user_data as usize].id;
        body(pair.collider1).zip(body(pair.collider2))
    }

    /// Rapier's pairs in which a body was near another when the last step began.
    pub(super) fn pairs_of(&self, body: BodyId) -> impl Iterator<Item = &ContactPair> {
        let narrow_phase = &self.engine.world.narrow_phase;
        self.rigid(body).colliders().iter().flat_map(|&collider| narrow_phase.contact_pairs_with(collider))
    }

    /// Reports the contacts that began and ended in the step just taken.
    pub(super) fn update_touches(&mut self, kicks: &[Kick], report: &mut StepReport) {
        let mut seen = 0;
        for &Kick { character, shove, impulse } in kicks {
            if !self.touches.contains_key(&ordered(character, shove.other)) {
                let (point, normal) = (shove.point.as_vec3(), shove.direction.as_vec3());
                let pressure = Pressure { gap: 0.0, point, normal, impulse: impulse as f32 };
                let contact = self.describe(character, shove.other, &pressure);
                begin(&mut self.touches, &mut self.motions, self.steps, pressure.impulse, contact, report);
                seen += 1;
            }
        }
        for pair in
            self.engine.world.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact())
        {
            let Some((first, second)) = self.bodies_of(pair) else { continue };
            let Some(pressure) = Pressure::of(pair, &self.engine.world.bodies) else { continue };
            let key = ordered(first, second);
            let skin = self.skin_between(first, second);
            let within = |gap: f32| pressure.impulse > 0.0 || pressure.gap <= gap + skin;
            match self.touches.get_mut(&key) {
                Some(touch) if within(RELEASE) => {
                    if std::mem::replace(&mut touch.seen_at, self.steps) != self.steps {
                        touch.news = None;
                        touch.borne_before = std::mem::take(&mut touch.borne);
                        seen += 1;
                    }
                    touch.borne += pressure.impulse;
                    let rise = touch.borne - touch.borne_before;
                    if let Some(index) = touch.news {
                        report.contacts[index].impulse += f64::from(pressure.impulse);
                    } else if rise > 0.0
                        && [first, second].iter().any(|&body| self.settings(body).fragile.is_some())
                    {
                        report.blows.push(self.describe(
                            first,
                            second,
                            &Pressure { impulse: rise, ..pressure },
                        ));
                    }
                }
                None if within(TOUCH) => {
                    let contact = self.describe(first, second, &pressure);
                    begin(
                        &mut self.touches,
                        &mut self.motions,
                        self.steps,
                        pressure.impulse,
                        contact,
                        report,
                    );
                    seen += 1;
                }
                _ => {}
            }
        }
        if seen < self.touches.len() {
            self.touches.retain(|&(a, b), touch| {
                if touch.seen_at != self.steps {
                    self.motions[a.index as usize].contacts -= 1;
                    self.motions[b.index as usize].contacts -= 1;
                    let a_leads = self.motions[a.index as usize].kind != BodyKind::Fixed;
                    report.separations.push(if a_leads { (a, b) } else { (b, a) });
                }
                touch.seen_at == self.steps
            });
        }
    }

    /// Counts each new contact of a fragile body as a blow, unless one of the two was only set down there.
    pub(super) fn note_first_blows(&self, report: &mut StepReport) {
        let is_blow = |contact: &&Contact| {
            let bodies = [contact.other, contact.body];
            let closing = || {
                let arms = bodies.map(|body| contact.point - self.motion(body).center.as_dvec3());
                self.closing(bodies, arms, contact.normal)
            };
            bodies.iter().any(|&body| self.settings(body).fragile.is_some())
                && (bodies.iter().all(|&body| !self.motion(body).placed) || closing() > SET_DOWN)
        };
        report.blows.extend(report.contacts.iter().filter(is_blow));
    }

    /// A contact is told of the body that was made first, unless that one is fixed.
    fn describe(&self, first: BodyId, second: BodyId, pressure: &Pressure) -> Contact {
        let (point, normal) = (pressure.point.as_dvec3(), pressure.normal.as_dvec3());
        // A blow that lands at the very end of a step is finished in the next; count all of it.
        let closing =
            (self.motion(first).velocity_at(point) - self.motion(second).velocity_at(point)).dot(normal);
        let mobility = self.mobility(first, point, normal) + self.mobility(second, point, normal);
        let to_come = if closing > 0.0 && mobility > 0.0 { closing / mobility } else { 0.0 };
        let impulse = f64::from(pressure.impulse) + to_come;
        let rank = |body: BodyId| (self.is_fixed(body), body);
        if rank(first) < rank(second) {
            Contact { body: first, other: second, point, normal: DVec3::ZERO - normal, impulse }
        } else {
            Contact { body: second, other: first, point, normal, impulse }
        }
    }

    /// The speed along `direction` that a unit impulse along it at `point` gives that point.
    pub(super) fn mobility(&self, body: BodyId, point: DVec3, direction: DVec3) -> f64 {
        let lever = (point - self.motion(body).center.as_dvec3()).cross(direction);
        let (linear, angular) = self.response(Some(body), direction, lever);
        direction.dot(linear) + lever.dot(angular)
    }

    /// The changes of velocity and angular velocity that an impulse gives a body alone.
    pub(super) fn response(&self, body: Option<BodyId>, linear: DVec3, angular: DVec3) -> (DVec3, DVec3) {
        let Some(body) = body else { return Default::default() };
        let mass = self.rigid(body).mass_properties();
        let turn = mass.effective_world_inv_inertia * angular.as_vec3();
        (mass.effective_inv_mass.as_dvec3() * linear, turn.as_dvec3())
    }

    pub(super) fn forget_touches(&mut self, body: BodyId) {
        let pairs: Vec<_> = match self.motion(body) {
            // If it was given new shapes, Rapier's pairs went with the old.
            motion if motion.placed && motion.contacts > 0 => {
                self.touches.keys().copied().filter(|&(a, b)| a == body || b == body).collect()
            }
            _ => self.pairs_of(body).filter_map(|pair| self.bodies_of(pair)).collect(),
        };
        for (a, b) in pairs {
            if self.touches.swap_remove(&ordered(a, b)).is_some() {
                self.motion_mut(a).contacts -= 1;
                self.motion_mut(b).contacts -= 1;
                let other = if a == body { b } else { a };
                self.motion_mut(other).let_go_at = Some(self.steps);
                self.wake(other);
            }
        }
    }

    /// Whether two bodies touch. Those made or moved since the last step are measured afresh.
    pub(super) fn touch(&self, a: BodyId, b: BodyId) -> bool {
        if self.motion(a).placed || self.motion(b).placed {
            self.may_collide(a, b) && self.nearer_than(a, b, TOUCH + self.skin_between(a, b))
        } else {
            self.touches.contains_key(&ordered(a, b))
        }
    }

    /// Whether two bodies touch, and did before the last step.
    pub(super) fn have_touched_before(&self, [a, b]: [BodyId; 2]) -> bool {
        self.touches.get(&ordered(a, b)).is_some_and(|touch| touch.news.is_none())
    }

    pub(super) fn touches_anything(&self, body: BodyId) -> bool {
        if self.motion(body).placed {
            return self.motions.iter().filter_map(|motion| motion.id).any(|other| self.touch(body, other));
        }
        let placed = || self.placed.iter().copied().filter(|&other| self.contains(other));
        let stale = placed().filter(|&other| self.touches.contains_key(&ordered(body, other))).count();
        self.motion(body).contacts as usize > stale || placed().any(|other| self.touch(body, other))
    }

    pub(super) fn may_collide(&self, a: BodyId, b: BodyId) -> bool {
        let (first, second) = (self.body(a), self.body(b));
        a != b
            && !(self.is_fixed(a) && self.is_fixed(b))
            && first.groups.test(second.groups)
            && !Body::pass((a, first), (b, second))
            && !first.is_parted(a, b, &self.joints)
    }

    /// Whether the gap between two bodies is less than `gap`, which is negative for an overlap.
    pub(super) fn nearer_than(&self, a: BodyId, b: BodyId, gap: f32) -> bool {
        let margin = gap.max(RELEASE);
        let (first, second) = (self.motion(a), self.motion(b));
        if first.center.distance(second.center) > first.reach + second.reach + margin {
            return false;
        }
        self.shapes(a).iter().any(|one| {
            self.shapes(b).iter().any(|two| {
                let mut sides = [(one, first.pose() * one.pose()), (two, second.pose() * two.pose())];
                // Parry's query is wrong for a plane that comes second.
                sides.sort_by_key(|(shape, _)| *shape.geometry() != Geometry::Plane);
                let [(one, here), (two, there)] = sides;
                let bounds = one.collider.compute_aabb(&here).loosened(margin);
                bounds.intersects(&two.collider.compute_aabb(&there))
                    && contact(&here, &*one.collider, &there, &*two.collider, margin)
                        .is_ok_and(|contact| contact.is_some_and(|contact| contact.dist < gap))
            })
        })
    }
}
