//! The contacts that a body has now. They are read from the pair cache, and found afresh for a body that has been
//! made, moved or changed since the last step.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::DVec3;
use rapier3d::parry::bounding_volume::BoundingVolume;

use super::narrow_phase::NarrowPhase;
use super::pair::Pair;
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Contact};

/// How far to look for the shapes that a body touches, in metres. It is more than the gap that a character keeps.
const REACH: f64 = 0.05;

impl RapierWorld {
    /// One for each body that this one touches, in the order in which those were made.
    pub(in crate::physics::rapier) fn contacts_of(&self, body: BodyId) -> Vec<Contact> {
        let mut pairs = BTreeMap::<BodyId, Vec<Cow<Pair>>>::new();
        for slot in self.pairs.of(body).filter(|slot| slot.near_at != 0) {
            if slot.bodies.iter().all(|&body| !self.state(body).placed) {
                pairs.entry(slot.across(body)).or_default().push(Cow::Borrowed(slot.pair()));
            }
        }
        let mut near: Vec<_> =
            self.parts_around(body).filter(|(other, _)| !pairs.contains_key(other)).collect();
        // The tree's order depends on its history.
        near.sort_unstable();
        for group in near.chunk_by(|a, b| a.0 == b.0).filter(|group| self.touch(body, group[0].0)) {
            pairs.insert(
                group[0].0,
                group.iter().map(|&(_, parts)| Cow::Owned(self.fresh_pair(parts))).collect(),
            );
        }
        pairs.retain(|&other, _| self.touch(body, other));
        let mut contacts: Vec<_> =
            pairs.iter().filter_map(|(&other, pairs)| merge(body, other, pairs)).collect();
        for contact in &mut contacts {
            contact.impulse += self.reaction_between(body, contact.other);
        }
        contacts.sort_by_key(|contact| self.serial(contact.other));
        contacts
    }

    /// Whether two bodies that are near each other would be let through, because one of them is one-way.
    pub(super) fn is_let_through(&self, a: BodyId, b: BodyId) -> bool {
        // The smaller body has fewer neighbours to look through.
        let (a, b) = if self.state(a).reach <= self.state(b).reach { (a, b) } else { (b, a) };
        [a, b].iter().any(|&body| self.settings(body).one_way.is_some())
            && self
                .parts_around(a)
                .all(|(other, parts)| other != b || self.fresh_pair(parts).points.is_empty())
    }

    /// Each part of a body with each part of another that is near it, and that other body.
    pub(in crate::physics::rapier) fn parts_around(
        &self,
        body: BodyId,
    ) -> impl Iterator<Item = (BodyId, [u32; 2])> {
        self.broad_phase.parts_of(body).iter().flat_map(move |&own| {
            let bounds = self.broad_phase.part(own).bounds.loosened(REACH as f32);
            let near = self.broad_phase.parts_near(move |other| other.intersects(&bounds));
            near.filter(move |(_, part)| part.body != body)
                .map(move |(index, part)| (part.body, [own, index]))
        })
    }

    /// How deep two bodies are in each other, or 0. Parry's query misses some overlaps that the narrow phase finds,
    /// such as that of two capsules in line, and the narrow phase misses a body that is right inside a mesh.
    pub(in crate::physics::rapier) fn overlap_depth(&self, a: BodyId, b: BodyId) -> f64 {
        let (first, second) = (self.state(a), self.state(b));
        if first.motion.center.distance(second.motion.center) > first.reach + second.reach {
            return 0.0;
        }
        let (own, others) = (self.broad_phase.parts_of(a), self.broad_phase.parts_of(b));
        let bounds = |part: u32| &self.broad_phase.part(part).bounds;
        let pairs = own.iter().flat_map(|&one| others.iter().map(move |&two| [one, two]));
        let near = pairs.filter(|&[one, two]| bounds(one).intersects(bounds(two)));
        -near.map(|parts| self.fresh_pair(parts).gap).chain(self.gaps(a, b, 0.0)).fold(0.0, f64::min)
    }

    fn fresh_pair(&self, parts: [u32; 2]) -> Pair {
        let mut pair = self.new_pair(parts);
        let (parts, states) =
            (pair.parts.map(|part| self.broad_phase.part(part)), pair.bodies.map(|body| self.state(body)));
        pair.review_crossing(states, &self.broad_phase, self.dt);
        pair.update(parts, states.map(|state| &state.motion), REACH, &mut NarrowPhase::default());
        pair
    }
}

/// The centre of pressure of all the pairs of two bodies, or with no pressure the mean of their nearest points.
fn merge(body: BodyId, other: BodyId, pairs: &[Cow<Pair>]) -> Option<Contact> {
    let towards_body = |pair: &Pair, normal: DVec3| if pair.bodies[1] == body { normal } else { -normal };
    let pressed = pairs.iter().filter_map(|pair| {
        let (point, normal) = pair.load.center()?;
        Some((point, towards_body(pair, normal), pair.load.pressed))
    });
    let mut places: Vec<_> = pressed.collect();
    let impulse = places.iter().fold(0.0, |sum, place| sum + place.2);
    if places.is_empty() {
        let least = pairs.iter().flat_map(|pair| &pair.points).map(|point| point.gap).reduce(f64::min)?;
        for pair in pairs {
            let nearest = pair.points.iter().filter(|point| point.gap <= least + pair.tolerance());
            places.extend(nearest.map(|point| (point.at, towards_body(pair, point.normal), 1.0)));
        }
    }
    let weight: f64 = places.iter().map(|place| place.2).sum();
    let point = places.iter().map(|&(point, _, share)| point * share).sum::<DVec3>() / weight;
    let normal = places.iter().map(|&(_, normal, share)| normal * share).sum::<DVec3>();
    // The normals of a body that is wedged cancel.
    let normal = if normal.length() > 1e-6 * weight { normal.normalize() } else { places.first()?.1 };
    Some(Contact { body, other, point, normal: DVec3::ZERO + normal, impulse })
}
