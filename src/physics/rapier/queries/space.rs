//! Zones and queries: [`RapierWorld`] as a [`Space`].

use glam::{DQuat, DVec3, Vec3};
use rapier3d::parry::shape::{Ball, Shape as ParryShape, ShapeType};
use rapier3d::prelude::Pose;

use super::swept_box::{CastHit, SweptBox};
use super::zones::ZoneRecord;
use crate::physics::invalid::{self, InvalidField};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::workarounds::convex_cast::{self, CastShape};
use crate::physics::rapier::workarounds::triangle_ray;
use crate::physics::{BodyId, MAX_QUERY_LENGTH, QueryFilter, QueryHit, Shape, Space, World, ZoneId};

impl Space for RapierWorld {
    fn add_zone(
        &mut self,
        name: Option<&str>,
        shape: Shape,
        at: DVec3,
        carrier: Option<BodyId>,
        layers: Option<Vec<String>>,
    ) -> Result<ZoneId, InvalidField> {
        invalid::place("at", at)?;
        self.zones.all.check_free(name)?;
        let offset = carrier.map_or(at, |body| self.rotation(body).conjugate() * (at - self.position(body)));
        let pose = Pose::from_translation(offset.as_vec3()) * shape.pose();
        let filter = QueryFilter { layers, ignored: carrier.into_iter().collect(), ..QueryFilter::default() };
        self.zones.made += 1;
        let serial = self.zones.made;
        let (inside, softs) = Default::default();
        let zone = ZoneRecord { serial, shape, pose, carrier, filter, inside, softs };
        let id = ZoneId::from_key(self.zones.all.insert(name, "zone", zone));
        self.zones.order.push(id);
        self.zones.carried.extend(carrier.map(|body| ((body, serial), id)));
        self.review_zone(id);
        Ok(id)
    }

    fn remove_zone(&mut self, id: ZoneId) {
        if self.zone_name(id).is_some() {
            for body in std::mem::take(&mut self.zone_mut(id).inside) {
                self.cross(id, body, false);
            }
            for soft in std::mem::take(&mut self.zone_mut(id).softs) {
                self.cross_soft(id, soft, false);
            }
            let ZoneRecord { serial, carrier, .. } = *self.zone(id);
            let place = self.zones.order.partition_point(|&other| self.zone(other).serial < serial);
            self.zones.order.remove(place);
            self.zones.carried.remove(&(carrier.unwrap_or(BodyId::NONE), serial));
            self.zones.regions.remove(id.index);
            self.zones.all.remove(id.key());
        }
    }

    fn find_zone(&self, name: &str) -> Option<ZoneId> {
        self.zones.all.find(name).map(ZoneId::from_key)
    }

    fn zone_name(&self, id: ZoneId) -> Option<&str> {
        self.zones.all.get(id.key()).map(|entry| &*entry.name)
    }

    fn zones(&self) -> &[ZoneId] {
        &self.zones.order
    }

    fn bodies_in(&self, id: ZoneId) -> Vec<BodyId> {
        self.zone_bodies(id).collect()
    }

    fn in_zone(&self, body: BodyId, id: ZoneId) -> bool {
        self.zone(id).inside.contains(&body)
    }

    fn ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField> {
        invalid::place("origin", origin)?;
        let length = max.min(MAX_QUERY_LENGTH);
        let path = SweptBox { center: origin, half_extents: DVec3::ZERO, direction, length };
        let hit = self.first_hit(path, filter, |part, at, inverse, limit| {
            cast_ray(inverse * (origin - at), inverse * direction, limit, &*part.collider)
        });
        Ok(hit.map(|hit| QueryHit { point: origin + direction * hit.distance, ..hit }))
    }

    fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField> {
        invalid::place("origin", origin)?;
        let moving =
            CastShape { shape: &*shape.collider, at: origin + shape.at(), rotation: shape.rotation() };
        let path = swept_box(moving, direction, max.min(MAX_QUERY_LENGTH));
        Ok(self.first_hit(path, filter, |part, at, inverse, limit| {
            let moving =
                CastShape { at: inverse * (moving.at - at), rotation: inverse * moving.rotation, ..moving };
            cast_shape(moving, inverse * direction, limit, &*part.collider)
        }))
    }

    fn nearby(&self, p: DVec3, radius: f64, filter: &QueryFilter) -> Result<Vec<BodyId>, InvalidField> {
        invalid::place("p", p)?;
        let (p, radius) = (p.as_vec3(), radius as f32);
        let near = self.candidates(filter, |bounds| p.clamp(bounds.mins, bounds.maxs).distance(p) <= radius);
        let mut found: Vec<(f32, BodyId)> = near
            .into_iter()
            .map(|body| (self.gap_to(body, p), body))
            .filter(|(gap, _)| *gap <= radius)
            .collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().map(|(_, body)| body).collect())
    }
}

impl RapierWorld {
    /// The distance from a point to the nearest part of a body.
    pub(super) fn gap_to(&self, body: BodyId, p: Vec3) -> f32 {
        let pose = self.state(body).pose();
        let to = |part: &Shape| part.collider.distance_to_point(&(pose * part.pose()), p, true);
        self.shapes(body).iter().map(to).fold(f32::INFINITY, f32::min)
    }
}

fn is_surface(shape: &dyn ParryShape) -> bool {
    matches!(shape.shape_type(), ShapeType::TriMesh | ShapeType::HeightField)
}

/// This and [`cast_shape`] work in the frame of `target`.
pub(super) fn cast_ray(
    origin: DVec3,
    direction: DVec3,
    length: f64,
    target: &dyn ParryShape,
) -> Option<CastHit> {
    let path = SweptBox { center: origin, half_extents: DVec3::ZERO, direction, length };
    if is_surface(target) {
        return triangle_ray::cast(path, target);
    }
    let point = CastShape { shape: &Ball::new(0.0), at: origin, rotation: DQuat::IDENTITY };
    // A half-space has no bounds to speak of.
    let is_near = target.as_halfspace().is_some() || path.meets(target.compute_local_aabb());
    is_near.then(|| convex_cast::cast(point, direction, length, target))?
}

fn cast_shape(moving: CastShape, direction: DVec3, length: f64, target: &dyn ParryShape) -> Option<CastHit> {
    if is_surface(target) {
        let on_triangle =
            |triangle: &_, limit| convex_cast::cast(moving, direction, limit, triangle as &dyn ParryShape);
        return swept_box(moving, direction, length).first_on_triangles(target, on_triangle);
    }
    convex_cast::cast(moving, direction, length, target)
}

pub(super) fn swept_box(moving: CastShape, direction: DVec3, length: f64) -> SweptBox {
    let [low, high] = [-1.0, 1.0]
        .map(|sign| DVec3::from_array([0, 1, 2].map(|axis| moving.support(DVec3::AXES[axis] * sign)[axis])));
    SweptBox { center: low.midpoint(high), half_extents: (high - low) / 2.0, direction, length }
}
