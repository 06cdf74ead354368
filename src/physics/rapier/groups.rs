//! Finds the bodies that act on each other in a step.

use indexmap::IndexSet;
use rapier3d::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle};
use rustc_hash::FxBuildHasher;

pub(super) type Group = IndexSet<RigidBodyHandle, FxBuildHasher>;

/// Each soft body's root with each body that it is tied to, both ways round.
pub(super) fn ties(world: &PhysicsWorld) -> Vec<(RigidBodyHandle, RigidBodyHandle)> {
    let mut ties: Vec<_> = (world.soft_bodies.iter())
        .flat_map(|(_, piece)| piece.particle_attachments().iter().map(|tie| (piece.root_body(), tie.body)))
        .collect();
    ties.dedup();
    ties.into_iter().flat_map(|(root, body)| [(root, body), (body, root)]).collect()
}

/// Adds each body that `counts`, and that joints, ties or contacts link to the bodies from `next` on.
pub(super) fn gather(
    world: &PhysicsWorld,
    ties: &[(RigidBodyHandle, RigidBodyHandle)],
    found: &mut Group,
    mut next: usize,
    counts: fn(&RigidBody) -> bool,
) {
    while let Some(&body) = found.get_index(next) {
        let joined = world.impulse_joints.attached_joints(body).flat_map(|(one, two, ..)| [one, two]);
        let tied = ties.iter().filter(|tie| tie.0 == body).map(|tie| tie.1);
        let touched = (world.bodies[body].colliders().iter())
            .flat_map(|&collider| world.narrow_phase.contact_pairs_with(collider))
            .filter(|pair| pair.has_any_active_contact())
            .flat_map(|pair| [pair.collider1, pair.collider2])
            .filter_map(|collider| world.colliders.get(collider)?.parent());
        found.extend(
            joined.chain(tied).chain(touched).filter(|&other| world.bodies.get(other).is_some_and(counts)),
        );
        next += 1;
    }
}
