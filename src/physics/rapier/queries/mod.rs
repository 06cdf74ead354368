//! Rays, shape casts, and the bodies near a point.

pub mod overlap;
mod space;
pub mod zones;

use glam::DVec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::RayCast;
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter, Ray};
use serde::{Deserialize, Serialize};

use self::overlap::sweep;
use super::RapierWorld;
use super::contacts::broad_phase::owner;
use crate::physics::invalid::{self, Invalid};
use crate::physics::{BodyId, LONGEST, Shape, facing};

/// Which bodies a query sees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sieve {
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
    pub(super) fn passes(&self, sieve: &Sieve, body: BodyId) -> bool {
        !sieve.ignored.contains(&body)
            && sieve.layers.as_ref().is_none_or(|layers| layers.contains(&self.settings(body).layer))
    }

    /// The body of a collider, if it passes the sieve.
    fn seen(&self, sieve: &Sieve, collider: &Collider) -> Option<BodyId> {
        Some(owner(collider)).filter(|&body| self.passes(sieve, body))
    }

    /// The bodies whose bounds `is_near` takes, each once, by id. It must take whatever holds those too.
    pub(super) fn candidates(&self, sieve: &Sieve, is_near: impl Fn(Aabb) -> bool) -> Vec<BodyId> {
        let near = self.broad_phase.parts_near(is_near).map(|(_, part)| part.body);
        let mut bodies: Vec<BodyId> = near.filter(|&body| self.passes(sieve, body)).collect();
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
        sieve: &Sieve,
    ) -> Result<Option<Hit>, Invalid> {
        invalid::place("origin", origin)?;

        let is_seen = |_: ColliderHandle, collider: &Collider| self.seen(sieve, collider).is_some();
        let pipeline = self.broad_phase.query(QueryFilter::new().predicate(&is_seen));
        let ray = Ray::new(origin.as_vec3(), direction.as_vec3());
        // Parry leaves out a hit at the very end of a ray.
        let found = pipeline.cast_ray_and_get_normal(&ray, (max.min(LONGEST) as f32).next_up(), true);
        Ok(found.and_then(|(collider, hit)| {
            let (body, distance) =
                (self.seen(sieve, self.broad_phase.collider(collider))?, hit.time_of_impact.into());
            let normal = facing(hit.normal.as_dvec3(), direction, distance);
            Some(Hit { body, point: origin + direction * distance, normal, distance })
        }))
    }

    /// Moves a convex shape along the unit vector `direction`. The distance is how far it gets.
    pub fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        sieve: &Sieve,
    ) -> Result<Option<Hit>, Invalid> {
        invalid::place("origin", origin)?;
        let start = Pose::from_translation(origin.as_vec3()) * shape.pose();
        let own = shape.collider.compute_aabb(&start);
        let (path, half) = (Ray::new(own.center(), direction.as_vec3()), own.half_extents());
        let (mut limit, mut first) = (max.min(LONGEST) as f32, None::<Hit>);
        let is_near = |bounds: Aabb| {
            Aabb::new(bounds.mins - half, bounds.maxs + half).intersects_local_ray(&path, limit.next_up())
        };
        for body in self.candidates(sieve, is_near) {
            for part in self.shapes(body) {
                let pose = self.state(body).pose() * part.pose();
                let Some(hit) =
                    sweep((&*shape.collider, start), path.dir, limit, (&*part.collider, pose), 0.0)
                else {
                    continue;
                };
                let distance = f64::from(hit.time_of_impact);
                if first.is_none_or(|first| distance < first.distance) {
                    let normal = facing((pose.rotation * hit.normal1).as_dvec3(), direction, distance);
                    let point = Some((pose * hit.witness1).as_dvec3()).filter(|point| point.is_finite());
                    first = Some(Hit { body, point: point.unwrap_or(origin), normal, distance });
                    limit = hit.time_of_impact;
                }
            }
        }
        Ok(first)
    }

    /// The bodies with any part within `radius` of `p`, the nearest first.
    pub fn nearby(&self, p: DVec3, radius: f64, sieve: &Sieve) -> Result<Vec<BodyId>, Invalid> {
        invalid::place("p", p)?;
        let (p, radius) = (p.as_vec3(), radius as f32);
        let gap = |body: BodyId| {
            let pose = self.state(body).pose();
            let to = |part: &Shape| part.collider.distance_to_point(&(pose * part.pose()), p, true);
            self.shapes(body).iter().map(to).fold(f32::INFINITY, f32::min)
        };
        let near = self.candidates(sieve, |bounds| p.clamp(bounds.mins, bounds.maxs).distance(p) <= radius);
        let mut found: Vec<(f32, BodyId)> =
            near.into_iter().map(|body| (gap(body), body)).filter(|(gap, _)| *gap <= radius).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().map(|(_, body)| body).collect())
    }
}
