//! What a propeller's or a wing's blade needs of its body: the fluid about it, and its inverse mass matrix.

use glam::{DMat3, DVec3};

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Fluid, World};

impl RapierWorld {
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
