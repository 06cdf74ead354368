//! Contact events: which bodies touch, and when they begin and cease to. Touching is tracked for each pair of bodies,
//! whatever their shapes, and has hysteresis.

use glam::DVec3;
use indexmap::IndexMap;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::contact;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::pair::Pair;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::character::Kick;
use crate::physics::{BodyId, Contact, Geometry, StepReport, World};

/// Bodies touch when one pushes the other, or they are this near, in metres.
const TOUCH: f64 = 1e-4;
/// They go on touching until they are this far apart, so that jitter is not a stream of events.
pub const RELEASE: f64 = 1e-3;
/// A body that is made or moved onto another is set down if they close no faster than this, in m/s.
const MAX_SET_DOWN_SPEED: f64 = 1e-3;

/// The pairs of bodies that touch, the lesser id first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TouchingPairs(IndexMap<(BodyId, BodyId), TouchRecord, FxBuildHasher>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct TouchRecord {
    /// The last step in which they touched.
    seen_at: u64,
    /// Its place in the report of the step in which it began.
    report_index: Option<usize>,
    /// The impulse between them in that last step, and in the one before.
    impulse_now: f64,
    impulse_before: f64,
}

/// Where two shapes pressed on each other in a step, or else where they are nearest.
struct Pressure {
    point: DVec3,
    /// Points from the first shape to the second.
    normal: DVec3,
    impulse: f64,
}

impl Pressure {
    fn of(pair: &Pair) -> Option<Self> {
        if let Some((point, normal)) = pair.load.center() {
            return Some(Self { point, normal, impulse: pair.load.pressed });
        }
        let nearest = pair.points.iter().min_by(|a, b| a.gap.total_cmp(&b.gap))?;
        Some(Self { point: nearest.at, normal: nearest.normal, impulse: 0.0 })
    }
}

pub fn ordered(a: BodyId, b: BodyId) -> (BodyId, BodyId) {
    (a.min(b), a.max(b))
}

impl RapierWorld {
    /// Reports the contacts that began and ended in the step just taken, in which `near` were the pairs that
    /// came near enough.
    pub(in crate::physics::rapier) fn update_touches(
        &mut self,
        near: &[u32],
        kicks: &[Kick],
        report: &mut StepReport,
    ) {
        for &Kick { character, push, impulse } in kicks {
            if !self.touches.0.contains_key(&ordered(character, push.other)) {
                let pressure = Pressure { point: push.point, normal: push.direction, impulse };
                self.begin_touch([character, push.other], &pressure, report);
            }
        }
        for &index in near {
            self.note_touch(index, report);
        }

        let (states, steps) = (&mut self.states, self.steps);
        self.touches.0.retain(|&(a, b), touch| {
            let has_changed = |body: BodyId| {
                states[body.index as usize].moved_at == steps || states[body.index as usize].placed
            };
            let has_ended = touch.seen_at != steps && (has_changed(a) || has_changed(b));
            if has_ended {
                states[a.index as usize].contacts -= 1;
                states[b.index as usize].contacts -= 1;
                report.separations.push(if states[a.index as usize].is_fixed() { (b, a) } else { (a, b) });
            }
            !has_ended
        });
        self.note_first_impacts(report);
        self.note_character_impacts(report);
    }

    fn note_touch(&mut self, index: u32, report: &mut StepReport) {
        let pair = self.pairs.slot(index).pair();
        let (bodies @ [first, second], impulse) = (pair.bodies, pair.load.pressed.max(0.0));
        let skin = self.skin_between(first, second);
        let is_within = |gap: f64| impulse > 0.0 || (pair.gap <= gap + skin && !pair.is_passing());
        if !is_within(RELEASE) {
            return;
        }
        let Some(touch) = self.touches.0.get_mut(&ordered(first, second)) else {
            if let Some(pressure) = Pressure::of(pair).filter(|_| is_within(TOUCH)) {
                self.begin_touch(bodies, &pressure, report);
            }
            return;
        };
        if std::mem::replace(&mut touch.seen_at, self.steps) != self.steps {
            (touch.report_index, touch.impulse_before) = (None, std::mem::take(&mut touch.impulse_now));
        }
        touch.impulse_now += impulse;
        let rise = touch.impulse_now - touch.impulse_before;
        if let Some(index) = touch.report_index {
            report.contacts[index].impulse += impulse;
        } else if rise > 0.0
            && bodies.iter().any(|&body| self.settings(body).fragile.is_some())
            && let Some(pressure) = Pressure::of(pair)
        {
            report.impacts.push(self.describe(bodies, &Pressure { impulse: rise, ..pressure }));
        }
    }

    fn begin_touch(&mut self, bodies: [BodyId; 2], pressure: &Pressure, report: &mut StepReport) {
        let report_index = Some(report.contacts.len());
        let touch = TouchRecord {
            seen_at: self.steps,
            report_index,
            impulse_now: pressure.impulse,
            impulse_before: 0.0,
        };
        self.touches.0.insert(ordered(bodies[0], bodies[1]), touch);
        bodies.into_iter().for_each(|body| self.state_mut(body).contacts += 1);
        let mut contact = self.describe(bodies, pressure);
        if bodies.iter().all(|&body| !self.state(body).is_dynamic()) {
            contact.impulse = contact.impulse.max(self.first_reaction(&contact));
        }
        report.contacts.push(contact);
    }

    /// Counts each new contact of a fragile body as an impact, unless one of the two was only set down there. A
    /// character's impacts on what is not dynamic are counted apart.
    fn note_first_impacts(&self, report: &mut StepReport) {
        let is_impact = |contact: &&Contact| {
            let bodies = [contact.other, contact.body];
            let closing = || {
                let [other, own] = bodies.map(|body| self.state(body).before.velocity_at(contact.point));
                (other - own).dot(contact.normal)
            };
            bodies.iter().any(|&body| self.settings(body).fragile.is_some())
                && bodies.iter().any(|&body| self.state(body).is_dynamic())
                && (bodies.iter().all(|&body| !self.state(body).placed) || closing() > MAX_SET_DOWN_SPEED)
        };
        report.impacts.extend(report.contacts.iter().filter(is_impact));
    }

    /// A contact's `body` is the one that was made first, unless that one is fixed.
    fn describe(&self, [first, second]: [BodyId; 2], pressure: &Pressure) -> Contact {
        let &Pressure { point, normal, impulse } = pressure;
        // An impact at the very end of a step is finished in the next; count all of it.
        let [one, two] = [first, second].map(|body| self.state(body));
        let closing = (one.motion.velocity_at(point) - two.motion.velocity_at(point)).dot(normal);
        let inverse_mass =
            one.inverse_effective_mass(point, normal) + two.inverse_effective_mass(point, normal);
        let to_come = if closing > 0.0 && inverse_mass > 0.0 { closing / inverse_mass } else { 0.0 };
        let impulse = impulse + to_come * (1.0 + self.restitution_between([first, second]));
        let rank = |body: BodyId| (self.is_fixed(body), body);
        if rank(first) < rank(second) {
            Contact { body: first, other: second, point, normal: DVec3::ZERO - normal, impulse }
        } else {
            Contact { body: second, other: first, point, normal: DVec3::ZERO + normal, impulse }
        }
    }

    /// That of their nearest two shapes, or if none are near, of their first two.
    pub(in crate::physics::rapier) fn restitution_between(&self, bodies: [BodyId; 2]) -> f64 {
        let [first, second] = bodies.map(|body| self.shapes(body));
        let of = |body: BodyId| {
            let settings = self.settings(body);
            self.shapes(body).first().map_or(settings.restitution, |shape| shape.coefficients(settings).1)
        };
        let of_first_shapes = of(bodies[0]).max(of(bodies[1]));
        if first.len() == 1 && second.len() == 1 {
            return of_first_shapes;
        }
        let [a, b] = bodies.map(|body| self.pairs.indices_of(body).len());
        let [own, other] = if a <= b { bodies } else { [bodies[1], bodies[0]] };
        let pairs = self.pairs.of(own).filter(|slot| slot.across(own) == other).map(|slot| slot.pair());
        pairs.min_by(|a, b| a.gap.total_cmp(&b.gap)).map_or(of_first_shapes, |pair| pair.restitution)
    }

    /// Ends a body's touches without events.
    pub(in crate::physics::rapier) fn forget_touches(&mut self, body: BodyId) {
        for place in 0..self.pairs.indices_of(body).len() {
            self.forget_touch(body, self.pairs.slot(self.pairs.indices_of(body)[place]).across(body));
        }
        // If it has just been changed, its pairs are gone already.
        if self.state(body).contacts > 0 {
            let touches: Vec<_> =
                self.touches.0.keys().copied().filter(|&(a, b)| a == body || b == body).collect();
            touches.into_iter().for_each(|(a, b)| self.forget_touch(body, if a == body { b } else { a }));
        }
    }

    fn forget_touch(&mut self, body: BodyId, other: BodyId) {
        if self.touches.0.swap_remove(&ordered(body, other)).is_some() {
            self.state_mut(body).contacts -= 1;
            self.state_mut(other).contacts -= 1;
            self.wake(other);
        }
    }

    /// Whether two bodies touch. Those made or moved since the last step are measured afresh.
    pub(in crate::physics::rapier) fn touch(&self, a: BodyId, b: BodyId) -> bool {
        if self.state(a).placed || self.state(b).placed {
            self.may_collide(a, b)
                && self.nearer_than(a, b, TOUCH + self.skin_between(a, b))
                && !self.is_let_through(a, b)
        } else {
            self.touches.0.contains_key(&ordered(a, b))
        }
    }

    pub(in crate::physics::rapier) fn touches_anything(&self, body: BodyId) -> bool {
        if self.state(body).placed {
            return self.states.iter().filter_map(|state| state.id).any(|other| self.touch(body, other));
        }
        let placed = || self.placed.iter().copied().filter(|&other| self.contains(other));
        let stale = placed().filter(|&other| self.touches.0.contains_key(&ordered(body, other))).count();
        self.state(body).contacts as usize > stale || placed().any(|other| self.touch(body, other))
    }

    /// Whether the gap between two bodies is less than `gap`, which is negative for an overlap.
    pub(in crate::physics::rapier) fn nearer_than(&self, a: BodyId, b: BodyId, gap: f64) -> bool {
        self.gaps(a, b, gap).any(|found| found < gap)
    }

    /// The gaps between two bodies' shapes, at least where they are less than `margin`.
    pub(in crate::physics::rapier) fn gaps(
        &self,
        a: BodyId,
        b: BodyId,
        margin: f64,
    ) -> impl Iterator<Item = f64> {
        let margin = margin.max(RELEASE);
        let (first, second) = (self.state(a), self.state(b));
        let is_far = first.motion.center.distance(second.motion.center) > first.reach + second.reach + margin;
        let shapes = if is_far { &[] } else { self.shapes(a) };
        shapes.iter().flat_map(move |one| {
            self.shapes(b).iter().filter_map(move |two| {
                let mut sides = [(one, first.pose() * one.pose()), (two, second.pose() * two.pose())];
                // Parry's query is wrong for a plane that comes second.
                sides.sort_by_key(|(shape, _)| *shape.geometry() != Geometry::Plane);
                let [(one, here), (two, there)] = sides;
                let bounds = one.collider.compute_aabb(&here).loosened(margin as f32);
                if !bounds.intersects(&two.collider.compute_aabb(&there)) {
                    return None;
                }
                let found = contact(&here, &*one.collider, &there, &*two.collider, margin as f32);
                Some(found.ok()??.dist.into())
            })
        })
    }
}
