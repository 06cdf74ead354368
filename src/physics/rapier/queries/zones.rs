//! Zones: trigger volumes that report the bodies that enter and leave. Rapier's sensors test only the poses at the
//! ends of steps, and would miss a body that tunnels through. So each body is swept against each nearby zone, and the
//! crossings are reported in the order of their times.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use indexmap::IndexSet;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::NonlinearRigidMotion;
use rapier3d::prelude::Pose;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::QueryFilter;
use super::overlap::{SweptShape, sweep, time_of_impact, within};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::contacts::broad_phase::along;
use crate::physics::regions::{Regions, bounds_of_ball};
use crate::physics::{BodyId, MAX_QUERY_LENGTH, Shape, SlotTable, SoftId, Space, StepReport, World, ZoneId};

/// A body stays inside until it is this far out, in metres, so that jitter is not a stream of events.
pub(super) const RELEASE: f32 = 1e-3;

/// What a query finds, or a zone holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occupant {
    Body(BodyId),
    Soft(SoftId),
}

/// A body that entered or left a zone. Either may be gone by now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ZoneCrossing {
    pub zone: ZoneId,
    pub zone_name: Arc<str>,
    pub body: Occupant,
    pub body_name: Arc<str>,
    pub enters: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ZoneRecord {
    /// Counts the zones in the order made.
    pub serial: u64,
    pub shape: Shape,
    /// The shape's place in the carrier's frame, or with none in the world's.
    pub pose: Pose,
    pub carrier: Option<BodyId>,
    pub filter: QueryFilter,
    /// In the order in which they entered.
    pub inside: IndexSet<BodyId, FxBuildHasher>,
    pub softs: IndexSet<SoftId, FxBuildHasher>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct ZoneSet {
    pub(super) all: SlotTable<ZoneRecord>,
    /// In the order made.
    pub(super) order: Vec<ZoneId>,
    pub(super) made: u64,
    /// Each zone's box, which for one on a moving carrier covers its path through the last step.
    pub(super) regions: Regions,
    /// The zones that each body carries, and those that it is in, by their serials.
    pub(super) carried: BTreeMap<(BodyId, u64), ZoneId>,
    entered: BTreeMap<(BodyId, u64), ZoneId>,
    pub(super) entered_by_softs: BTreeMap<(SoftId, u64), ZoneId>,
    /// The zones that were closed for passing the limit on pairs, for the caller to remove.
    overfull: Vec<ZoneId>,
    /// The crossings for the coming report.
    pub(super) pending: Vec<ZoneCrossing>,
}

impl ZoneSet {
    pub fn is_quiet(&self) -> bool {
        self.pending.is_empty()
    }

    pub(super) fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = ZoneId> + 'a {
        self.regions.intersecting(bounds).filter_map(|slot| self.all.key_at(slot)).map(ZoneId::from_key)
    }
}

fn zones_of(index: &BTreeMap<(BodyId, u64), ZoneId>, body: BodyId) -> impl Iterator<Item = ZoneId> {
    index.range((body, 0)..=(body, u64::MAX)).map(|(_, id)| *id)
}

/// A crossing that is yet to be made, with its time within the step, from 0 to 1.
type PendingCrossing = (f32, ZoneId, BodyId, bool);

impl RapierWorld {
    /// Each zone's name and shape, and where that shape is in the world, its own placement included.
    pub fn placed_zones(&self) -> impl Iterator<Item = (&str, &Shape, DVec3, DQuat)> {
        self.zones.order.iter().filter_map(|id| self.zones.all.get(id.key())).map(|entry| {
            let pose = self.zone_pose(&entry.item);
            (&*entry.name, &entry.item.shape, pose.translation.as_dvec3(), pose.rotation.as_dquat())
        })
    }

    pub fn zones_on(&self, body: BodyId) -> impl Iterator<Item = ZoneId> {
        zones_of(&self.zones.carried, body)
    }

    /// In the order in which they entered.
    pub fn zone_bodies(&self, id: ZoneId) -> impl Iterator<Item = BodyId> {
        self.zone(id).inside.iter().copied()
    }

    pub fn hash_zones(&self, hasher: &mut dyn Hasher) {
        for &id in self.zones() {
            let ZoneRecord { pose, inside, .. } = self.zone(id);
            pose.translation.to_array().iter().for_each(|part| hasher.write(&part.to_le_bytes()));
            hasher.write(&(inside.len() as u64).to_le_bytes());
            inside.iter().for_each(|body| hasher.write(&body.index.to_le_bytes()));
        }
    }

    pub(super) fn zone(&self, id: ZoneId) -> &ZoneRecord {
        &self.zones.all.get(id.key()).expect("callers check that a zone exists").item
    }

    pub(super) fn zone_mut(&mut self, id: ZoneId) -> &mut ZoneRecord {
        &mut self.zones.all.get_mut(id.key()).expect("callers check that a zone exists").item
    }

    /// The only way in or out, so that enters and exits alternate.
    pub(super) fn cross(&mut self, zone: ZoneId, body: BodyId, enters: bool) {
        let key = (body, self.zone(zone).serial);
        if enters {
            self.zone_mut(zone).inside.insert(body);
            self.zones.entered.insert(key, zone);
        } else {
            self.zone_mut(zone).inside.shift_remove(&body);
            self.zones.entered.remove(&key);
        }
        if let (Some(region), Some(member)) = (self.zones.all.get(zone.key()), self.bodies.get(body.key())) {
            let (zone_name, body_name) = (region.name.clone(), member.name.clone());
            let body = Occupant::Body(body);
            self.zones.pending.push(ZoneCrossing { zone, zone_name, body, body_name, enters });
        }
    }

    fn counts(&self, zone: &ZoneRecord, body: BodyId) -> bool {
        !self.is_fixed(body) && self.passes(&zone.filter, body)
    }

    pub(super) fn zone_pose(&self, zone: &ZoneRecord) -> Pose {
        zone.carrier.map_or(zone.pose, |carrier| self.state(carrier).pose() * zone.pose)
    }

    fn holds(&self, zone: &ZoneRecord, body: BodyId, gap: f32) -> bool {
        let (region, pose) = ((&*zone.shape.collider as _, self.zone_pose(zone)), self.state(body).pose());
        self.counts(zone, body)
            && self.shapes(body).iter().any(|part| within(region, (&*part.collider, pose * part.pose()), gap))
    }

    fn review(&mut self, id: ZoneId, body: BodyId) {
        let was_inside = self.in_zone(body, id);
        let is_inside = self.holds(self.zone(id), body, if was_inside { RELEASE } else { 0.0 });
        if is_inside != was_inside && (was_inside || self.may_enter(id, 0)) {
            self.cross(id, body, is_inside);
        }
    }

    /// Whether a body may enter a zone, after `waiting` other entries. If not, the zone is closed: thousands of zones
    /// that each hold thousands of bodies are a mistake, and would use up all memory.
    pub(super) fn may_enter(&mut self, id: ZoneId, waiting: usize) -> bool {
        let limit = self.pairs.limit(self.bodies.len() + self.zones.order.len());
        // Closing a zone makes room, which the rest of the same mistake must not fill again and again.
        let has_room = self.zones.overfull.is_empty() && self.zones.entered.len() + waiting < limit;
        if !has_room {
            self.close(id);
        }
        has_room
    }

    /// Empties a zone without any exits, and lets nobody else in.
    fn close(&mut self, id: ZoneId) {
        let zone = self.zone_mut(id);
        let (serial, inside) = (zone.serial, std::mem::take(&mut zone.inside));
        if zone.filter.layers.replace(Vec::new()).is_none_or(|layers| !layers.is_empty()) {
            self.zones.overfull.push(id);
        }
        for body in inside {
            self.zones.entered.remove(&(body, serial));
        }
        self.zones.regions.remove(id.index);
    }

    pub(super) fn review_zone(&mut self, id: ZoneId) {
        let zone = self.zone(id);
        let bounds = zone.shape.collider.compute_aabb(&self.zone_pose(zone));
        let near = self.candidates(&zone.filter, |other| other.intersects(&bounds));
        self.zones.regions.set(id.index, bounds.loosened(2.0 * RELEASE));
        for body in self.zone_bodies(id).chain(near).collect::<Vec<_>>() {
            self.review(id, body);
            if self.zones.overfull.last() == Some(&id) {
                break;
            }
        }
        self.review_softs_in(id, bounds);
    }

    /// The zones that a body carries, is in, or may have come by on its last `travel`, in the order made.
    fn zones_about(&self, body: BodyId, travel: Vec3) -> Vec<ZoneId> {
        let bounds = along(self.bounds_of(body), -travel);
        let near = (!self.is_fixed(body)).then(|| self.zones.near(&bounds)).into_iter().flatten();
        let mut zones: Vec<ZoneId> =
            self.zones_on(body).chain(zones_of(&self.zones.entered, body)).chain(near).collect();
        zones.sort_unstable_by_key(|&id| self.zone(id).serial);
        zones.dedup();
        zones
    }

    fn bounds_of(&self, body: BodyId) -> Aabb {
        bounds_of_ball(self.state(body).motion.center, self.state(body).reach.min(MAX_QUERY_LENGTH))
    }

    /// Updates the zones of a body that has been made, placed or changed. It crosses nothing on the way.
    pub(in crate::physics::rapier) fn review_zones(&mut self, body: BodyId) {
        for id in self.zones_about(body, Vec3::ZERO) {
            match self.zone(id).carrier == Some(body) {
                true => self.review_zone(id),
                false => self.review(id, body),
            }
        }
    }

    /// Lets nobody else into the zones of a body that is about to be removed.
    pub(in crate::physics::rapier) fn close_zones_on(&mut self, body: BodyId) {
        for id in self.zones_on(body).collect::<Vec<_>>() {
            self.zone_mut(id).filter.layers = Some(Vec::new());
        }
    }

    /// Crosses the zones that a particle has passed, when it is spawned `travel` along its path.
    pub(in crate::physics::rapier) fn cross_zones_behind(&mut self, body: BodyId, travel: Vec3) {
        let (part, end) = (&self.shapes(body)[0], self.state(body).pose());
        let start = Pose::from_translation(-travel) * end * part.pose();
        let passed = |&id: &ZoneId| {
            let zone = self.zone(id);
            if !self.counts(zone, body) || zone.inside.contains(&body) || !part.is_convex() {
                return None;
            }
            let region = (&*zone.shape.collider as _, self.zone_pose(zone));
            sweep((&*part.collider, start), travel, 1.0, region, 0.0).map(|hit| (hit.time_of_impact, id))
        };
        let mut passed: Vec<(f32, ZoneId)> =
            self.zones_about(body, travel).iter().filter_map(passed).collect();
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        // These came before it entered the zones that it is now in.
        let is_arrival = |crossing: &&ZoneCrossing| crossing.body == Occupant::Body(body);
        let arrivals = self.zones.pending.iter().rev().take_while(is_arrival).count();
        let first = self.zones.pending.len() - arrivals;
        for (_, id) in passed {
            self.cross(id, body, true);
            self.cross(id, body, false);
        }
        self.zones.pending[first..].rotate_left(arrivals);
    }

    /// Takes a body that is about to be removed out of its zones. The zones that it carries go with it.
    pub(in crate::physics::rapier) fn leave_zones(&mut self, body: BodyId) {
        for id in self.zones_about(body, Vec3::ZERO) {
            if self.zone(id).carrier == Some(body) {
                self.remove_zone(id);
            } else if self.in_zone(body, id) {
                self.cross(id, body, false);
            }
        }
    }

    /// Reports the crossings since the last step: those between the steps, and then this one's by their time.
    pub(in crate::physics::rapier) fn update_zones(&mut self, report: &mut StepReport) {
        let mut changes = self.find_crossings();
        if !self.zones.overfull.is_empty() {
            self.zones.overfull.sort_unstable_by_key(|id| id.index);
            let closed = &self.zones.overfull;
            let is_open = |zone: ZoneId| closed.binary_search_by_key(&zone.index, |id| id.index).is_err();
            changes.retain(|&(_, zone, ..)| is_open(zone));
            self.zones.pending.retain(|pending| is_open(pending.zone));
            report.overfull_zones.append(&mut self.zones.overfull);
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0).then(self.zone(a.1).serial.cmp(&self.zone(b.1).serial)));
        changes.into_iter().for_each(|(_, zone, body, enters)| self.cross(zone, body, enters));
        self.follow_softs_through_zones(&report.soft_runaways);
        report.crossings.append(&mut self.zones.pending);
    }

    /// The crossings of the step just taken. Zones move first, so that bodies are swept against their new boxes.
    fn find_crossings(&mut self) -> Vec<PendingCrossing> {
        let (mut changes, mut entries) = (Vec::new(), 0);
        if self.zones.order.is_empty() {
            return changes;
        }
        for moves_zones in [true, false] {
            for place in 0..self.awake.len() {
                let (body, known) = (self.awake[place], changes.len());
                match moves_zones {
                    true => self.move_zones_on(body, &mut changes),
                    false => self.find_changes(body, &mut changes),
                }
                for &(_, zone, _, enters) in &changes[known..] {
                    entries += usize::from(enters && self.may_enter(zone, entries));
                }
            }
        }
        changes
    }

    /// Sweeps the zones of an awake carrier against the bodies that are not awake.
    fn move_zones_on(&mut self, carrier: BodyId, changes: &mut Vec<PendingCrossing>) {
        let mut regions = std::mem::take(&mut self.zones.regions);
        for id in self.zones_on(carrier) {
            let (zone, bounds) = (self.zone(id), self.path_of(id).bounds().loosened(2.0 * RELEASE));
            regions.set(id.index, bounds);
            let near = self.candidates(&zone.filter, |other| other.intersects(&bounds));
            let outside = near.into_iter().filter(|body| !zone.inside.contains(body));
            for body in self.zone_bodies(id).chain(outside).filter(|&body| !self.state(body).awake) {
                self.follow_through(id, body, changes);
            }
        }
        self.zones.regions = regions;
    }

    /// Sweeps an awake body against the zones on its path.
    fn find_changes(&self, body: BodyId, changes: &mut Vec<PendingCrossing>) {
        let back = self.last_move(body).0.center - self.state(body).motion.center;
        let path = along(self.bounds_of(body), back.as_vec3());
        let path = along(path, self.detour(body).map_or(Vec3::ZERO, |(_, offset)| offset));
        let outside = self.zones.near(&path).filter(|&id| !self.in_zone(body, id));
        zones_of(&self.zones.entered, body)
            .chain(outside)
            .for_each(|id| self.follow_through(id, body, changes));
    }

    fn path_of(&self, id: ZoneId) -> SweptShape<'_> {
        let zone = self.zone(id);
        self.moving(zone.carrier, &zone.shape, zone.pose)
    }

    /// Finds when one body entered and left one zone in the step. Its path has two legs if it bounced.
    fn follow_through(&self, id: ZoneId, body: BodyId, changes: &mut Vec<PendingCrossing>) {
        let (zone, region) = (self.zone(id), self.path_of(id));
        let (start, end) = ((0.0, Vec3::ZERO), (1.0, Vec3::ZERO));
        let legs = match self.detour(body) {
            Some(bounce) => [Some([start, bounce]), Some([bounce, end])],
            None => [Some([start, end]), None],
        };
        // When the two meet first on a leg, or with `is_reversed` last.
        let meet = |leg: [(f32, Vec3); 2], is_reversed: bool| {
            let region = region.between(leg.map(|(time, _)| (time, Vec3::ZERO)));
            let parts =
                self.shapes(body).iter().map(|part| self.moving(Some(body), part, part.pose()).between(leg));
            let delays = parts.filter_map(|part| match is_reversed {
                true => time_of_impact(region.reversed(), part.reversed()),
                false => time_of_impact(region, part),
            });
            let delay = delays.reduce(f32::min)? * (leg[1].0 - leg[0].0);
            Some(if is_reversed { leg[1].0 - delay } else { leg[0].0 + delay })
        };
        let mut entered = 0.0;
        if !zone.inside.contains(&body) {
            if !self.counts(zone, body) {
                return;
            }
            let first = legs.into_iter().flatten().find_map(|leg| meet(leg, false));
            let Some(time) = first.or_else(|| self.holds(zone, body, 0.0).then_some(1.0)) else { return };
            entered = time;
            changes.push((entered, id, body, true));
        }
        if !self.holds(zone, body, RELEASE) {
            let last = legs.into_iter().rev().flatten().find_map(|leg| meet(leg, true));
            changes.push((last.unwrap_or(0.0).max(entered), id, body, false));
        }
    }

    /// When a body bounced in the step just taken, and how far it then was from its straight path.
    fn detour(&self, body: BodyId) -> Option<(f32, Vec3)> {
        let state = self.state(body);
        let (time, center) = state.outcome.bounce.filter(|_| state.moved_at == self.steps)?;
        Some((time, center - state.before.center.lerp(state.motion.center, time.into()).as_vec3()))
    }

    /// How a body began the step just taken, and the rotation vector by which it turned.
    fn last_move(&self, body: BodyId) -> (BodyMotion, DVec3) {
        let state = self.state(body);
        if state.moved_at == self.steps {
            (state.before, state.outcome.turned[1])
        } else {
            (state.motion, DVec3::ZERO)
        }
    }

    /// The path of a shape that lies at `pose` in a body, or in the world: the body's centre goes straight, and it
    /// turns evenly.
    fn moving<'a>(&self, body: Option<BodyId>, shape: &'a Shape, pose: Pose) -> SweptShape<'a> {
        let shape = &*shape.collider;
        let Some(body) = body else {
            return SweptShape { shape, path: NonlinearRigidMotion::constant_position(pose) };
        };
        let (state, (before, turn)) = (self.state(body), self.last_move(body));
        let origin = before.center - before.rotation * state.local_center;
        let start = Pose::from_parts(origin.as_vec3(), before.rotation.as_quat());
        let (center, travel, turn) =
            (state.local_center.as_vec3(), (state.motion.center - before.center).as_vec3(), turn.as_vec3());
        let path = NonlinearRigidMotion::new(start * pose, pose.inverse() * center, travel, turn);
        SweptShape { shape, path }
    }
}
