//! Contacts, rays, shape casts and overlaps. Sensors are no part of a body.

use bevy::prelude::*;
use bevy_rapier3d::parry::query::{DefaultQueryDispatcher, Ray as RawRay};
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::geometry::{Collider as RawCollider, ColliderHandle};
use bevy_rapier3d::rapier::math::Pose;
use bevy_rapier3d::rapier::pipeline::{QueryFilter as RawFilter, QueryPipeline};
use jounce::{Hit, Ray, Region, Touch};

use super::{Physics, shapes};
use crate::BodyName;
use crate::convert::{array, entity, quat, vector};

/// Bodies touch when one pushes the other, or they are this near, in metres.
const TOUCHING: f32 = 1e-3;

pub(super) struct Space<'a> {
    world: &'a World,
    simulation: &'a RapierContextSimulation,
    bodies: &'a RapierRigidBodySet,
    colliders: &'a RapierContextColliders,
}

impl Physics<'_> {
    pub(super) fn space(&self) -> Option<Space<'_>> {
        let world = self.entities.world();
        let context = world.get_entity(self.context).ok()?;
        Some(Space { world, simulation: context.get()?, bodies: context.get()?, colliders: context.get()? })
    }
}

pub(super) fn placed(region: &Region) -> Option<(Pose, Collider)> {
    Some((Pose::from_parts(vector(region.position), quat(region.rotation)), shapes::of_solid(&region.solid)?))
}

impl Space<'_> {
    /// The key of a collider's body, or its own if it has none. Rapier keeps a removed one until its next step.
    fn owner(&self, collider: ColliderHandle) -> Option<u64> {
        let collider = self.colliders.colliders.get(collider)?;
        let body = collider.parent().and_then(|body| self.bodies.bodies.get(body));
        let key = body.map_or(collider.user_data, |body| body.user_data) as u64;
        self.world.get::<BodyName>(entity(key)).map(|_| key)
    }

    fn query<T>(&self, sees: &dyn Fn(u64) -> bool, work: impl FnOnce(QueryPipeline) -> T) -> T {
        let is_seen = |collider, _: &RawCollider| self.owner(collider).is_some_and(sees);
        let filter = RawFilter::new().exclude_sensors().predicate(&is_seen);
        let (bodies, colliders) = (&self.bodies.bodies, &self.colliders.colliders);
        work(self.simulation.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            bodies,
            colliders,
            filter,
        ))
    }

    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        let pairs = self.simulation.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact());
        pairs.filter_map(|pair| {
            let ((manifold, contact), impulse) =
                (pair.find_deepest_contact()?, pair.total_impulse_magnitude());
            let bodies = [self.owner(pair.collider1)?, self.owner(pair.collider2)?];
            let in_collider =
                manifold.subshape_pos1().map_or(contact.local_p1, |part| *part * contact.local_p1);
            let point = *self.colliders.colliders.get(pair.collider1)?.position() * in_collider;
            // Rapier also lists the contacts that it only predicts.
            (impulse > 0.0 || contact.dist <= TOUCHING)
                .then(|| Touch::new(bodies, array(point), array(manifold.data.normal), impulse.into()))
        })
    }

    pub fn overlaps(&self, (pose, shape): &(Pose, Collider), each: &mut dyn FnMut(u64)) {
        self.query(&|_| true, |query| {
            query
                .intersect_shape(*pose, &*shape.raw)
                .filter_map(|(collider, _)| self.owner(collider))
                .for_each(each);
        });
    }

    pub fn ray(&self, ray: &Ray, sees: &dyn Fn(u64) -> bool) -> Option<Hit> {
        let line = RawRay::new(vector(ray.origin), vector(ray.direction));
        let (collider, hit) =
            self.query(sees, |query| query.cast_ray_and_get_normal(&line, ray.length as f32, true))?;
        let distance = hit.time_of_impact;
        Some(Hit::new(
            self.owner(collider)?,
            distance.into(),
            array(line.point_at(distance)),
            array(hit.normal),
        ))
    }

    pub fn cast(
        &self,
        (pose, shape): &(Pose, Collider),
        ray: &Ray,
        sees: &dyn Fn(u64) -> bool,
    ) -> Option<Hit> {
        let options = ShapeCastOptions::with_max_time_of_impact(ray.length as f32);
        let (collider, hit) =
            self.query(sees, |query| query.cast_shape(pose, vector(ray.direction), &*shape.raw, options))?;
        Some(Hit::new(
            self.owner(collider)?,
            hit.time_of_impact.into(),
            array(hit.witness1),
            array(hit.normal1),
        ))
    }
}
