//! Fluids in the world: adding and removing media, and finding the fluid at a point. The geometry and the laws of
//! buoyancy and drag are in `physics::media`, and [`fluid_forces`] applies them in each step.

mod fluid_forces;

use std::hash::Hasher;

use glam::{DMat3, DVec3};
use rapier3d::parry::bounding_volume::BoundingVolume;

pub use self::fluid_forces::FluidForces;
use super::{QueryFilter, RapierWorld};
use crate::physics::media::{ShapeVolume, check_density};
use crate::physics::{AIR_DENSITY, BodyId, Extent, Fluid, InvalidField, Key, Medium, World};

impl RapierWorld {
    /// Makes a medium. Without a name, it gets one such as `medium-1`.
    pub fn add_medium(&mut self, name: Option<&str>, medium: Medium) -> Result<Key, InvalidField> {
        let key = self.media.add(name, medium)?;
        self.wake_in_medium(key);
        Ok(key)
    }

    /// Removes a medium, if it is still there.
    pub fn remove_medium(&mut self, key: Key) {
        self.wake_in_medium(key);
        self.media.remove(key);
    }

    fn wake_in_medium(&mut self, key: Key) {
        match self.media.table.get(key).map(|entry| &entry.item.extent) {
            Some(Extent::Within(shape)) => {
                let bounds = shape.collider.compute_aabb(&shape.pose());
                self.softs.wake_all();
                self.candidates(&QueryFilter::default(), |other| other.intersects(&bounds))
                    .into_iter()
                    .for_each(|body| self.wake(body));
            }
            Some(Extent::Below(_)) => self.wake_all(),
            None => {}
        }
    }

    /// Fills with air whatever no medium fills.
    pub fn set_air(&mut self, density: f64) -> Result<(), InvalidField> {
        check_density(density)?;
        if self.media.air.replace(density) != Some(density) {
            self.wake_all();
        }
        Ok(())
    }

    pub fn find_medium(&self, name: &str) -> Option<Key> {
        self.media.table.find(name)
    }

    /// `None` once the medium is gone.
    pub fn medium_name(&self, key: Key) -> Option<&str> {
        self.media.table.get(key).map(|entry| &*entry.name)
    }

    /// Every medium, in the order made.
    pub fn media(&self) -> Vec<Key> {
        self.media.table.keys()
    }

    /// The name of the medium at a point, or `None` where there is only air or nothing.
    pub fn medium_at(&self, point: DVec3) -> Option<&str> {
        self.media.at(point).map(|(name, _)| name)
    }

    /// Whether any part of a body is in a medium.
    pub fn is_in_medium(&self, body: BodyId, key: Key) -> bool {
        let (name, pose) = (self.medium_name(key), self.pose_of(body));
        self.shapes(body).iter().any(|shape| {
            if let Some(solid) = ShapeVolume::of(shape) {
                let mut found = false;
                self.media.each_submerged(&solid, pose, None, |submerged| {
                    found |= submerged.medium.map(|name| &**name) == name
                });
                return found;
            }
            // A mere surface is in it if a vertex is.
            let terrain = shape.collider.as_heightfield().map(|terrain| terrain.to_trimesh().0);
            let vertices = terrain.as_deref().or(shape.collider.as_trimesh().map(|sheet| sheet.vertices()));
            vertices.unwrap_or_default().iter().any(|vertex| {
                let own = shape.at() + shape.rotation() * vertex.as_dvec3();
                self.medium_at(pose.at + pose.rotation * own) == name
            })
        })
    }

    pub fn hash_media(&self, hasher: &mut dyn Hasher) {
        self.media.hash_state(hasher);
    }

    /// `None` if there is no air.
    pub(super) fn air_density(&self) -> Option<f64> {
        self.media.air.or(self.flows.has_wind().then_some(AIR_DENSITY))
    }

    /// The medium or the air at a point, or `None` in a vacuum.
    pub fn fluid_at(&self, point: DVec3) -> Option<Fluid> {
        let (name, density) = match self.media.at(point) {
            Some((name, medium)) => (Some(name), medium.density),
            None => (None, self.air_density()?),
        };
        Some(Fluid { density, velocity: self.flows.velocity(name, point) })
    }

    /// The fluid at a point, with any field as the body feels it.
    pub fn fluid_on(&self, body: BodyId, point: DVec3) -> Option<Fluid> {
        let density = self.fluid_at(point)?.density;
        Some(Fluid { density, velocity: self.flows.velocity_for(body, self.medium_at(point), point) })
    }

    /// The matrices that take an impulse and an angular impulse to the changes of velocity and of spin, were
    /// the body free of joints and contacts.
    pub fn inverse_masses(&self, body: BodyId) -> [DMat3; 2] {
        if !self.state(body).is_dynamic() {
            return [DMat3::ZERO; 2];
        }
        let free = self.state(body).inertia.free;
        let [travel, turn] = [free.linear, free.angular].map(DMat3::from_diagonal);
        let axes = turn * DMat3::from_quat(self.rotation(body));
        [travel / self.mass_of(body), axes * self.local_inertia(body).inverse() * axes.transpose()]
    }
}
