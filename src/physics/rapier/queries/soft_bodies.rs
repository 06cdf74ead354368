//! Ropes, cloth and soft solids as rays, casts and zones see them. They are not in the broad phase, since their shapes
//! change in every step. A query tests each one's box, and then the elements of its surface.

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::Shape as ParryShape;
use rapier3d::prelude::Pose;

use super::overlap::{sweep, within};
use super::space::{cast_ray, swept_box};
use super::swept_box::{CastHit, SweptBox};
use super::zones::{Occupant, RELEASE, ZoneCrossing};
use super::{QueryFilter, QueryHit};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::broad_phase::along;
use crate::physics::rapier::workarounds::convex_cast::{self, CastShape};
use crate::physics::rapier::workarounds::triangle_ray;
use crate::physics::{BodyId, MAX_QUERY_LENGTH, Shape, SoftId, ZoneId, orient_normal};

/// An element that has moved farther than this in a step, in metres, is swept against zones.
const MIN_SWEEP: f32 = 5e-3;

impl RapierWorld {
    /// A soft body is on the default layer. It is skipped with a body that it is attached to, which it may well begin
    /// inside.
    fn sees_soft(&self, filter: &QueryFilter, soft: SoftId) -> bool {
        filter.layers.as_ref().is_none_or(|layers| layers.iter().any(|layer| layer == "default"))
            && !filter.ignored_softs.contains(&soft)
            && !filter.ignored.iter().any(|&body| self.is_attached_to(soft, body))
    }

    /// As [`Space::ray`](crate::physics::Space::ray), for soft bodies.
    pub fn ray_at_softs(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Option<QueryHit<SoftId>> {
        let length = max.min(MAX_QUERY_LENGTH);
        let path = SweptBox { center: origin, half_extents: DVec3::ZERO, direction, length };
        let hit = self.first_soft_hit(path, filter, |element, limit| match element.as_triangle() {
            Some(triangle) => triangle_ray::on_triangle(path, triangle, limit),
            None => cast_ray(origin, direction, limit, element),
        });
        hit.map(|hit| QueryHit { point: origin + direction * hit.distance, ..hit })
    }

    /// As [`Space::cast`](crate::physics::Space::cast), for soft bodies.
    pub fn cast_at_softs(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Option<QueryHit<SoftId>> {
        let moving =
            CastShape { shape: &*shape.collider, at: origin + shape.at(), rotation: shape.rotation() };
        let path = swept_box(moving, direction, max.min(MAX_QUERY_LENGTH));
        self.first_soft_hit(path, filter, |element, limit| {
            convex_cast::cast(moving, direction, limit, element)
        })
    }

    fn first_soft_hit(
        &self,
        mut path: SweptBox,
        filter: &QueryFilter,
        test: impl Fn(&dyn ParryShape, f64) -> Option<CastHit>,
    ) -> Option<QueryHit<SoftId>> {
        let mut first = None::<QueryHit<SoftId>>;
        for &body in self.softs() {
            if !path.meets(self.soft_bounds(body)) || !self.sees_soft(filter, body) {
                continue;
            } else if self.soft_encloses(body, path.center.as_vec3()) {
                let normal = DVec3::ZERO - path.direction;
                return Some(QueryHit { body, point: path.center, normal, distance: 0.0 });
            }
            self.any_element(body, |element, _| {
                if path.meets(element.compute_local_aabb())
                    && let Some(CastHit { distance, point, normal }) = test(element, path.length)
                    && first.is_none_or(|first| distance < first.distance)
                {
                    let normal = orient_normal(normal, path.direction, distance);
                    (first, path.length) = (Some(QueryHit { body, point, normal, distance }), distance);
                }
                first.is_some_and(|first| first.distance == 0.0)
            });
        }
        first
    }

    /// Adds the soft bodies within `radius` of `p` to the rigid `bodies` that are, and keeps the nearest first.
    pub fn with_softs_nearby(
        &self,
        bodies: Vec<BodyId>,
        p: DVec3,
        radius: f64,
        filter: &QueryFilter,
    ) -> Vec<Occupant> {
        let (p, radius) = (p.as_vec3(), radius as f32);
        let gap_to_soft = |soft: SoftId| {
            let mut gap = if self.soft_encloses(soft, p) { 0.0 } else { f32::INFINITY };
            self.any_element(soft, |element, _| {
                gap = gap.min(element.distance_to_local_point(p, true));
                gap == 0.0
            });
            (gap <= radius).then_some((gap, Occupant::Soft(soft)))
        };
        let is_near = |&soft: &SoftId| {
            let bounds = self.soft_bounds(soft);
            p.clamp(bounds.mins, bounds.maxs).distance(p) <= radius && self.sees_soft(filter, soft)
        };
        let softs: Vec<_> = self.softs().iter().copied().filter(is_near).filter_map(gap_to_soft).collect();
        // Without any, the bodies may be a host's.
        if softs.is_empty() {
            return bodies.into_iter().map(Occupant::Body).collect();
        }
        let bodies = bodies.into_iter().map(|body| (self.gap_to(body, p), Occupant::Body(body)));
        let mut found: Vec<_> = bodies.chain(softs).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, occupant)| occupant).collect()
    }

    /// In the order in which they entered. A host's zone has none.
    pub fn softs_in(&self, zone: ZoneId) -> impl Iterator<Item = SoftId> {
        self.zones.all.get(zone.key()).into_iter().flat_map(|entry| entry.item.softs.iter().copied())
    }

    pub(super) fn cross_soft(&mut self, zone: ZoneId, soft: SoftId, enters: bool) {
        let key = (soft, self.zone(zone).serial);
        if enters {
            self.zone_mut(zone).softs.insert(soft);
            self.zones.entered_by_softs.insert(key, zone);
        } else {
            self.zone_mut(zone).softs.shift_remove(&soft);
            self.zones.entered_by_softs.remove(&key);
        }
        if let (Some(region), Some(name)) = (self.zones.all.get(zone.key()), self.soft_name(soft)) {
            let (zone_name, body, body_name) = (region.name.clone(), Occupant::Soft(soft), name.into());
            self.zones.pending.push(ZoneCrossing { zone, zone_name, body, body_name, enters });
        }
    }

    /// With `has_moved`, one that has passed right through the zone in the step just taken enters and exits.
    fn review_soft(&mut self, id: ZoneId, soft: SoftId, has_moved: bool) {
        let zone = self.zone(id);
        let (was_inside, counts) = (zone.softs.contains(&soft), self.sees_soft(&zone.filter, soft));
        let (region, dt) = ((&*zone.shape.collider as &dyn ParryShape, self.zone_pose(zone)), self.dt as f32);
        let gap = if was_inside { RELEASE } else { 0.0 };
        let is_inside = counts
            && (self.any_element(soft, |element, _| within(region, (element, Pose::IDENTITY), gap))
                || self.soft_encloses(soft, region.1 * zone.shape.centroid().as_vec3()));
        let bounds = region.0.compute_aabb(&region.1);
        let has_passed = |element: &dyn ParryShape, velocity: Vec3| {
            velocity.length() * dt > MIN_SWEEP
                && along(element.compute_local_aabb(), -velocity * dt).intersects(&bounds)
                && sweep((element, Pose::IDENTITY), -velocity, dt, region, 0.0).is_some()
        };
        let enters =
            !was_inside && (is_inside || (has_moved && counts && self.any_element(soft, has_passed)));
        let has_entered = enters && self.may_enter(id, self.zones.entered_by_softs.len());
        if has_entered {
            self.cross_soft(id, soft, true);
        }
        if (was_inside || has_entered) && !is_inside {
            self.cross_soft(id, soft, false);
        }
    }

    fn zones_holding(&self, soft: SoftId) -> impl Iterator<Item = ZoneId> {
        self.zones.entered_by_softs.range((soft, 0)..=(soft, u64::MAX)).map(|(_, &zone)| zone)
    }

    /// Updates the zones of a soft body that has been made, or `has_moved` through a step.
    pub(in crate::physics::rapier) fn review_zones_of_soft(&mut self, soft: SoftId, has_moved: bool) {
        let (bounds, is_awake) = (self.soft_bounds(soft), !has_moved || self.is_soft_awake(soft));
        let may_differ =
            |&id: &ZoneId| is_awake || self.zone(id).carrier.is_some_and(|carrier| self.state(carrier).awake);
        let mut zones: Vec<ZoneId> =
            self.zones_holding(soft).chain(self.zones.near(&bounds)).filter(may_differ).collect();
        zones.sort_unstable_by_key(|&id| self.zone(id).serial);
        zones.dedup();
        zones.into_iter().for_each(|id| self.review_soft(id, soft, has_moved));
    }

    /// Updates a zone that has been made or placed, and now lies within `bounds`.
    pub(super) fn review_softs_in(&mut self, id: ZoneId, bounds: Aabb) {
        for place in 0..self.softs().len() {
            let soft = self.softs()[place];
            if self.soft_bounds(soft).intersects(&bounds) || self.zone(id).softs.contains(&soft) {
                self.review_soft(id, soft, false);
            }
        }
    }

    pub(super) fn follow_softs_through_zones(&mut self, runaways: &[SoftId]) {
        for place in 0..self.softs().len() {
            let soft = self.softs()[place];
            if !self.zones.order.is_empty() && !runaways.contains(&soft) {
                self.review_zones_of_soft(soft, true);
            }
        }
    }

    pub(in crate::physics::rapier) fn take_soft_out_of_zones(&mut self, soft: SoftId) {
        for zone in self.zones_holding(soft).collect::<Vec<_>>() {
            self.cross_soft(zone, soft, false);
        }
    }
}
