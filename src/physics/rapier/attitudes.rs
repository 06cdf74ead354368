//! The inertia with which a turning body takes a blow that lands late in its step.
//!
//! Rapier's contacts use the inertia of the step's start. A rod that has turned since would be given a fast spin
//! about where its length was, and with it energy from nowhere.

use glam::Quat;

use super::RapierWorld;
use crate::physics::BodyId;

/// Loose bodies, each with the rotation that it has at its blow.
pub(super) struct Attitudes(Vec<(BodyId, Quat)>);

impl RapierWorld {
    /// Picks the bodies whose inertia changes as they turn, and which nothing holds.
    pub(super) fn attitudes(&self, mut rotations: Vec<(BodyId, Quat)>) -> Attitudes {
        rotations.retain(|&(body, rotation)| {
            let (motion, rigid) = (self.motion(body), self.rigid(body));
            motion.is_loose()
                && rotation != motion.rotation
                && rigid.gyroscopic_forces_enabled()
                && rigid.locked_axes().is_empty()
        });
        Attitudes(rotations)
    }

    /// Gives each the inertia that it has at its blow, as the world sees it. Call again when they have turned.
    pub(super) fn hold_attitudes(&mut self, attitudes: &Attitudes) {
        for &(body, rotation) in &attitudes.0 {
            let (mut mass, handle) = (self.body(body).mass, self.motion(body).handle);
            let world = &mut self.engine.world;
            let rigid = &mut world.bodies[handle];
            mass.principal_inertia_local_frame =
                (rigid.rotation().conjugate() * rotation * mass.principal_inertia_local_frame).normalize();
            rigid.enable_gyroscopic_forces(false);
            rigid.set_additional_mass_properties(mass, false);
            rigid.recompute_mass_properties_from_colliders(&world.colliders);
        }
    }

    /// Gives each its own inertia back. Its spin turns as it has turned since the blow, which keeps its energy.
    pub(super) fn release_attitudes(&mut self, attitudes: Attitudes) {
        for (body, rotation) in attitudes.0 {
            self.apply_mass_and_locks(body);
            let motion = self.motion(body);
            if motion.is_dynamic() {
                let spin = motion.rotation * (rotation.conjugate() * motion.spin);
                self.amend_step(body, (motion.velocity.as_dvec3(), spin.as_dvec3()));
            }
        }
    }
}
