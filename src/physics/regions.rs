//! A spatial index of zones, media or flows, so that a body looks only at those near it.

use glam::DVec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::Bvh;
use serde::{Deserialize, Serialize};

/// A bounding volume hierarchy (BVH) whose leaves are the slots of a [`SlotTable`](super::SlotTable).
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Regions(Bvh);

impl Regions {
    pub fn set(&mut self, slot: u32, bounds: Aabb) {
        self.0.remove(slot);
        self.0.insert(bounds, slot);
    }

    pub fn remove(&mut self, slot: u32) {
        self.0.remove(slot);
    }

    /// In no particular order, but the same in every run.
    pub fn intersecting<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.0.intersect_aabb(bounds)
    }
}

/// The box around a ball, with room for rounding to single precision.
pub fn bounds_of_ball(center: DVec3, radius: f64) -> Aabb {
    let half = radius + 1e-6 * (radius + center.abs().max_element());
    Aabb::new((center - half).as_vec3(), (center + half).as_vec3())
}
