//! Rapier solves bodies with different counts of iterations apart, and moves a kinematic body with only one of those
//! groups. A soft body, which has more than the default, would find what tows it standing still through the step.

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};

/// Gives a kinematic body the iterations that the soft bodies have.
pub fn match_soft_iterations(world: &mut PhysicsWorld, body: RigidBodyHandle) {
    let Some((_, piece)) = world.soft_bodies.iter().next() else { return };
    let settings = piece.particle_settings();
    let (substeps, passes) = (settings.additional_solver_iterations, settings.additional_pgs_iterations);
    world.bodies[body].set_additional_solver_iterations(substeps);
    world.bodies[body].set_additional_pgs_iterations(passes);
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use rapier3d::prelude::{RigidBodyBuilder, SoftBodyBuilder};

    use super::*;

    /// How far the tied end of a rope is left behind by a body that tows it at 5 m/s.
    fn lag(is_matched: bool) -> f32 {
        let mut world = PhysicsWorld::new();
        let tug = world.insert_body(RigidBodyBuilder::kinematic_velocity_based().linvel(Vec3::X * 5.0));
        let rope =
            world.insert_soft_body(SoftBodyBuilder::new(vec![Vec3::ZERO, Vec3::NEG_X]).edges(vec![[0, 1]]));
        world.soft_bodies[rope].attach_particle(0, tug, &world.bodies);
        if is_matched {
            match_soft_iterations(&mut world, tug);
        }
        (0..60).for_each(|_| world.step());
        world.soft_bodies[rope].particle_position(0).distance(world.bodies[tug].translation())
    }

    #[test]
    fn rapier_leaves_a_rope_behind_the_kinematic_body_that_tows_it() {
        assert!(lag(false) > 0.02 && lag(true) < 0.003, "{}, {}", lag(false), lag(true));
    }
}
