//! Particles: the bodies that an emitter spawns. They all start at one place, overlapping each other and often the
//! emitter. So each ignores collisions with what it was spawned in, until it is clear of that.

use glam::{BVec3, DVec3};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Collider, ColliderHandle, Pose, QueryFilter};
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::broad_phase::owner;
use crate::physics::{BodyId, BodyKind, BodySettings, InvalidField, Placement, Shape, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ParticleTemplate {
    pub shape: Shape,
    pub settings: BodySettings,
    pub placement: Placement,
}

/// What overlaps the place where an emitter spawns its particles.
#[derive(Default)]
pub struct SpawnOverlaps {
    pub particle_count: usize,
    /// The other bodies, unless they are fixed.
    inside: Vec<BodyId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct Particle {
    /// Until it is first clear of all other particles, it passes through them.
    passes_particles: bool,
    /// The bodies that it was spawned in and has yet to leave.
    inside: Vec<BodyId>,
}

impl Particle {
    pub fn passes_any(&self) -> bool {
        self.passes_particles || !self.inside.is_empty()
    }

    pub fn passes(&self, other: BodyId, is_particle: bool) -> bool {
        (self.passes_particles && is_particle) || self.inside.contains(&other)
    }
}

impl ParticleTemplate {
    fn pose(&self) -> Pose {
        let Placement { at, rotation, .. } = self.placement;
        Pose::from_parts(at.unwrap_or_default().as_vec3(), rotation.unwrap_or_default().as_quat())
            * self.shape.pose()
    }
}

impl RapierWorld {
    /// Validates a template, and finds what its particles would be spawned in.
    pub fn spawn_overlaps(&mut self, template: &ParticleTemplate) -> Result<SpawnOverlaps, InvalidField> {
        template.placement.check()?;
        template.settings.checked_mass(std::slice::from_ref(&template.shape))?;
        self.groups_for(&template.settings)?;
        let (mut spawn_overlaps, query) =
            (SpawnOverlaps::default(), self.broad_phase.query(QueryFilter::default()));
        for (_, collider) in query.intersect_shape(template.pose(), &*template.shape.collider) {
            match owner(collider) {
                body if self.body(body).particle.is_some() => spawn_overlaps.particle_count += 1,
                body if !self.is_fixed(body) => spawn_overlaps.inside.push(body),
                _ => {}
            }
        }
        Ok(spawn_overlaps)
    }

    /// Adds a particle that left at `velocity`, `age` seconds ago. A shape cast finds how far along its arc it has
    /// got.
    pub fn add_particle(
        &mut self,
        template: &ParticleTemplate,
        spawn_overlaps: &SpawnOverlaps,
        velocity: DVec3,
        age: f64,
    ) -> Result<BodyId, InvalidField> {
        let settings = &template.settings;
        let falls = if settings.kind == BodyKind::Dynamic { settings.gravity_scale } else { 0.0 };
        let [x, y, z, ..] = self.plane.map_or(settings.locks, |plane| plane.with_locks(settings.locks));
        let gain = self.gravity * falls * age;
        let travel = DVec3::select(BVec3::new(x, y, z), DVec3::ZERO, (velocity + gain / 2.0) * age);

        let groups = self.groups_for(settings)?;
        let blocks = |_: ColliderHandle, collider: &Collider| {
            let body = owner(collider);
            let other = self.body(body);
            let is_let_through =
                other.settings.one_way.is_some_and(|way| travel.dot(self.rotation(body) * way) >= 0.0);
            other.particle.is_none()
                && !spawn_overlaps.inside.contains(&body)
                && !settings.passes_through(&other.settings)
                && !is_let_through
        };
        let filter = QueryFilter::default().exclude_sensors().groups(groups).predicate(&blocks);
        let options =
            ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..Default::default() };
        let query = self.broad_phase.query(filter);
        let hit = query.cast_shape(&template.pose(), travel.as_vec3(), &*template.shape.collider, options);
        let share = hit.map_or(1.0, |(_, hit)| f64::from(hit.time_of_impact));

        let at = template.placement.at.unwrap_or_default() + travel * share;
        let placement =
            Placement { at: Some(at), velocity: Some(velocity + gain * share), ..template.placement };
        let body = self.add_body(None, vec![template.shape.clone()], settings.clone(), placement)?;
        self.body_mut(body).particle =
            Some(Particle { passes_particles: true, inside: spawn_overlaps.inside.clone() });

        self.cross_zones_behind(body, (travel * share).as_vec3());
        self.passing.push(body);
        Ok(body)
    }

    /// Lets particles collide with whatever they are now clear of.
    pub(in crate::physics::rapier) fn update_particle_filters(&mut self) {
        let mut passing = std::mem::take(&mut self.passing);
        passing.retain(|&body| {
            if !self.contains(body) {
                return false;
            }
            let Some(mut particle) = self.body(body).particle.clone() else { return false };
            particle.passes_particles = particle.passes_particles && self.is_among_particles(body);
            particle.inside.retain(|&other| self.contains(other) && self.nearer_than(body, other, 0.0));
            let passes_any = particle.passes_any();
            self.body_mut(body).particle = Some(particle);
            self.refilter(body);
            passes_any
        });
        self.passing = passing;
    }

    fn is_among_particles(&self, body: BodyId) -> bool {
        self.pairs.of(body).map(|slot| slot.bodies).any(|[a, b]| {
            let (first, second) = (self.state(a), self.state(b));
            self.body(if a == body { b } else { a }).particle.is_some()
                && first.motion.center.distance(second.motion.center) < first.reach + second.reach
        })
    }
}
