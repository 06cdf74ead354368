//! What a blade needs to know of a point on a body: the fluid there, and how readily it gives way.

use glam::{DMat3, DVec3};

use super::RapierWorld;
use crate::physics::{BodyId, Fluid, World};

impl RapierWorld {
    /// The fluid at a point, with any field as the body feels it.
    pub fn fluid_on(&self, body: BodyId, point: DVec3) -> Option<Fluid> {
        let density = self.fluid_at(point)?.density;
        Some(Fluid { density, velocity: self.flows.velocity_for(body, self.medium_at(point), point) })
    }

    /// The matrix that takes an impulse at `point` to that point's change of velocity, were the body free of
    /// joints and contacts: 1/m + R·I⁻¹·Rᵀ, where R takes the cross product with the arm.
    pub fn mobility_at(&self, body: BodyId, point: DVec3) -> DMat3 {
        if !self.motion(body).is_dynamic() {
            return DMat3::ZERO;
        }
        let free = self.settings(body).locks.map(|locked| f64::from(!locked));
        let [travel, turn] = [0, 3].map(|first| DMat3::from_diagonal(DVec3::from_slice(&free[first..])));
        let arm = point - self.center_of_mass(body);
        let cross = DMat3::from_cols(arm.cross(DVec3::X), arm.cross(DVec3::Y), arm.cross(DVec3::Z));
        let lever = cross * turn * DMat3::from_quat(self.rotation(body));
        travel / self.mass_of(body) + lever * self.local_inertia(body).inverse() * lever.transpose()
    }
}
