//! Keeps a load with the body that carries it.

use rapier3d::pipeline::ModifiableContacts;
use rapier3d::prelude::{ContactModificationContext, RigidBody, RigidBodyHandle};

use super::RapierWorld;
use super::groups::{Group, gather, ties};

/// Two bodies turn together if their angular velocities differ by less than this part.
const TOGETHER: f32 = 0.1;

/// Rapier's friction follows the tangent of a turn for a whole step, so a load would spiral outward. This has it
/// follow the chord.
pub(super) fn follow_turn(pair: &mut ContactModificationContext, dt: f32) {
    let (Some(first), Some(second)) = (pair.rigid_body1, pair.rigid_body2) else { return };
    let (first, second) = (&pair.bodies[first], &pair.bodies[second]);
    let ModifiableContacts::Rigid(manifold) = &mut pair.contacts else { return };
    let spin = first.angvel().midpoint(second.angvel());
    if first.angvel().distance(second.angvel()) < TOGETHER * spin.length() {
        let inward = spin.cross(spin.cross(second.center_of_mass() - first.center_of_mass()));
        for contact in manifold.solver_contacts.iter_mut() {
            contact.tangent_velocity = inward * dt / 2.0;
        }
    }
}

impl RapierWorld {
    /// Gives all that a moving kinematic body carries the same substeps. Call once every body has its own.
    ///
    /// Rapier solves each count of substeps and passes apart, and a kinematic body moves with only one of them. The
    /// others would find it standing where the step began or where it ends, and be up to a step's travel out.
    pub(super) fn level_with_carriers(&mut self) {
        let ties = ties(&self.engine.world);
        let mut found = Group::default();
        for place in 0..self.awake.len() {
            let (motion, first) = (self.motion(self.awake[place]), found.len());
            if motion.is_carrier() && found.insert(motion.handle) {
                gather(&self.engine.world, &ties, &mut found, first, moves);
                self.level(found[first..].iter().copied());
            }
        }
    }

    fn level(&mut self, group: impl Iterator<Item = RigidBodyHandle> + Clone) {
        let bodies = &mut self.engine.world.bodies;
        let extras =
            |rigid: &RigidBody| (rigid.additional_solver_iterations(), rigid.additional_pgs_iterations());
        let each = group.clone().map(|handle| extras(&bodies[handle]));
        let (substeps, passes) = each.fold((0, 0), |most, own| (own.0.max(most.0), own.1.max(most.1)));
        for handle in group {
            if extras(&bodies[handle]) == (substeps, passes) {
                continue;
            }
            let rigid = &mut bodies[handle];
            rigid.set_additional_solver_iterations(substeps);
            rigid.set_additional_pgs_iterations(passes);
            // Rapier gives a soft body its own back after the step, and no motion stands for one.
            let own = &mut self.motions[rigid.user_data as usize].substeps;
            (own.extra, own.extra_passes) = (substeps as u32, passes as u32);
            own.count = self.substeps + own.extra;
        }
    }
}

fn moves(rigid: &RigidBody) -> bool {
    if rigid.is_kinematic() { rigid.is_moving() } else { !rigid.is_fixed() }
}
