//! The points at which bodies pressed on each other in the last step.

use glam::DVec3;
use rapier3d::prelude::ContactPair;

use super::RapierWorld;
use crate::physics::BodyId;

/// A point that bore nothing takes part if it ended this near, in metres.
const NEAR: f32 = 1e-3;

/// A point at which two bodies are together.
pub(super) struct Point {
    pub bodies: [BodyId; 2],
    /// From each one's centre of mass.
    pub arms: [DVec3; 2],
    /// From the first to the second.
    pub normal: DVec3,
    pub friction: f64,
    /// What it bore in the step just taken.
    pub impulse: f64,
}

impl RapierWorld {
    pub(super) fn contact_points(&self, body: BodyId) -> impl Iterator<Item = Point> {
        self.pairs_of(body).flat_map(|pair| self.points_of_pair(pair))
    }

    fn points_of_pair(&self, pair: &ContactPair) -> impl Iterator<Item = Point> {
        let bodies = self.bodies_of(pair);
        pair.solver_manifolds().iter().flat_map(move |manifold| {
            manifold.data.solver_contacts.iter().filter_map(move |point| {
                let (normal, data) =
                    (manifold.data.normal, &manifold.points[point.contact_indices()[0] as usize].data);
                let (one, two) = manifold.data.solver_contact_world_points(point, &self.engine.world.bodies);
                (data.impulse > 0.0 || (two - one).dot(normal) < NEAR).then_some(Point {
                    bodies: bodies?.into(),
                    arms: [data.solver_dp1, data.solver_dp2].map(|arm| arm.as_dvec3()),
                    normal: normal.as_dvec3(),
                    friction: manifold.data.friction.into(),
                    impulse: data.impulse.into(),
                })
            })
        })
    }
}
