//! Rays, shape casts, and the bodies near a point.

mod casts;
pub mod overlap;
mod space;
pub mod swept_box;
pub mod zones;

use glam::{DQuat, DVec3};
use rapier3d::parry::bounding_volume::Aabb;

use serde::{Deserialize, Serialize};

use self::swept_box::{Impact, SweptBox};
use super::RapierWorld;
use super::workarounds::convex_cast::Mover;
use crate::physics::invalid::{self, InvalidField};
use crate::physics::{BodyId, MAX_QUERY_LENGTH, Shape, World, facing};

/// Which bodies a query sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueryFilter {
    /// `None` for every layer.
    pub layers: Option<Vec<String>>,
    pub ignored: Vec<BodyId>,
}

/// The first body in the way.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub body: BodyId,
    pub point: DVec3,
    /// Points out of the body.
    pub normal: DVec3,
    pub distance: f64,
}

impl RapierWorld {
    pub(super) fn passes(&self, filter: &QueryFilter, body: BodyId) -> bool {
        !filter.ignored.contains(&body)
            && filter.layers.as_ref().is_none_or(|layers| layers.contains(&self.settings(body).layer))
    }

    /// The bodies whose bounds `is_near` takes, each once, by id. It must take whatever holds those too.
    pub(super) fn candidates(&self, filter: &QueryFilter, is_near: impl Fn(Aabb) -> bool) -> Vec<BodyId> {
        let near = self.broad_phase.parts_near(is_near).map(|(_, part)| part.body);
        let mut bodies: Vec<BodyId> = near.filter(|&body| self.passes(filter, body)).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Follows the unit vector `direction`. From within a solid, the hit is at the origin.
    pub fn ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<Hit>, InvalidField> {
        invalid::place("origin", origin)?;
        let path = SweptBox {
            center: origin,
            half_extents: DVec3::ZERO,
            direction,
            length: max.min(MAX_QUERY_LENGTH),
        };
        let hit = self.first_hit(path, filter, |part, at, inverse, limit| {
            casts::ray(inverse * (origin - at), inverse * direction, limit, &*part.collider)
        });
        Ok(hit.map(|hit| Hit { point: origin + direction * hit.distance, ..hit }))
    }

    /// Moves a convex shape along the unit vector `direction`. The distance is how far it gets.
    pub fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<Hit>, InvalidField> {
        invalid::place("origin", origin)?;
        let mover = Mover { shape: &*shape.collider, at: origin + shape.at(), rotation: shape.rotation() };
        let path = casts::swept_box(mover, direction, max.min(MAX_QUERY_LENGTH));
        Ok(self.first_hit(path, filter, |part, at, inverse, limit| {
            let mover = Mover { at: inverse * (mover.at - at), rotation: inverse * mover.rotation, ..mover };
            casts::shape(mover, inverse * direction, limit, &*part.collider)
        }))
    }

    /// Tries the shapes near a path. `test` is given each with its position, the inverse of its rotation and
    /// the distance to beat, and answers in that shape's frame.
    fn first_hit(
        &self,
        mut path: SweptBox,
        filter: &QueryFilter,
        test: impl Fn(&Shape, DVec3, DQuat, f64) -> Option<Impact>,
    ) -> Option<Hit> {
        let mut first = None::<Hit>;
        // An early hit shortens the path, so that the bounds of most other shapes rule them out.
        let mut bodies = self.candidates(filter, |bounds| path.meets(bounds));
        let ahead = |body: BodyId| self.position(body).dot(path.direction);
        bodies.sort_by(|&a, &b| ahead(a).total_cmp(&ahead(b)));
        for body in bodies {
            let (origin, turn) = (self.position(body), self.rotation(body).normalize());
            for part in self.shapes(body) {
                let (at, rotation) = (origin + turn * part.at(), turn * part.rotation());
                if let Some(Impact { distance, point, normal }) =
                    test(part, at, rotation.conjugate(), path.length)
                    && first.is_none_or(|first| (distance, body) < (first.distance, first.body))
                {
                    let normal = facing(rotation * normal, path.direction, distance);
                    first = Some(Hit { body, point: at + rotation * point, normal, distance });
                    path.length = distance;
                }
            }
        }
        first
    }

    /// The bodies with any part within `radius` of `p`, the nearest first.
    pub fn nearby(&self, p: DVec3, radius: f64, filter: &QueryFilter) -> Result<Vec<BodyId>, InvalidField> {
        invalid::place("p", p)?;
        let (p, radius) = (p.as_vec3(), radius as f32);
        let gap = |body: BodyId| {
            let pose = self.state(body).pose();
            let to = |part: &Shape| part.collider.distance_to_point(&(pose * part.pose()), p, true);
            self.shapes(body).iter().map(to).fold(f32::INFINITY, f32::min)
        };
        let near = self.candidates(filter, |bounds| p.clamp(bounds.mins, bounds.maxs).distance(p) <= radius);
        let mut found: Vec<(f32, BodyId)> =
            near.into_iter().map(|body| (gap(body), body)).filter(|(gap, _)| *gap <= radius).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().map(|(_, body)| body).collect())
    }
}
