//! Rapier's contact clustering is turned off.
//!
//! It merges the manifolds of a mesh or a compound that share a normal, and keeps four of their points. Those
//! need not be the ones that bear the body, so a pipe sinks into the ground by a quarter of its radius.

use rapier3d::prelude::IntegrationParameters;

pub fn disable(parameters: &mut IntegrationParameters) {
    parameters.contact_clustering = false;
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use glam::{Quat, Vec3};
    use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, SharedShape};

    use super::*;

    /// How far a twelve-sided pipe of 6 cm to its corners ends up below where it should lie.
    fn sinking(configure: fn(&mut IntegrationParameters)) -> f32 {
        let stave = |side: u8| {
            let corner = |bits: u8| {
                let (sine, cosine) = libm::sincosf(f32::from(side + bits % 2) * PI / 6.0);
                let radius = if bits & 2 == 0 { 0.04 } else { 0.06 };
                Vec3::new(radius * cosine, if bits & 4 == 0 { -0.5 } else { 0.5 }, radius * sine)
            };
            (Pose::IDENTITY, SharedShape::convex_hull(&(0..8).map(corner).collect::<Vec<_>>()).unwrap())
        };
        let mut world = PhysicsWorld::new();
        configure(&mut world.integration_parameters);
        world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)), None);
        let rotation = Quat::from_rotation_z(PI * 4.0 / 9.0) * Quat::from_rotation_y(PI / 12.0);
        let pipe =
            world.insert_body(RigidBodyBuilder::dynamic().pose(Pose::from_parts(Vec3::Y * 0.3, rotation)));
        world.insert_collider(ColliderBuilder::compound((0..12).map(stave).collect()), Some(pipe));
        (0..600).for_each(|_| world.step());
        0.06 * libm::cosf(PI / 12.0) - world.bodies[pipe].translation().y
    }

    #[test]
    fn clustering_still_lets_a_pipe_sink() {
        assert!(sinking(|_| {}) > 5e-3);
        assert!(sinking(disable).abs() < 5e-4);
    }
}
