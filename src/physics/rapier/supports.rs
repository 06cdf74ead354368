//! What contacts and joints did to a body in the last step, as far as Rapier tells.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use rapier3d::prelude::ContactPair;

use super::RapierWorld;
use crate::physics::{Axis, BodyId, JointId, World, Wrench};

/// Rapier solves a manifold's points in groups of this many, each with one friction.
const GROUP: usize = 4;

impl RapierWorld {
    /// The load of each body that pressed on this one, friction included.
    pub(super) fn contact_loads(&self, body: BodyId) -> BTreeMap<BodyId, Wrench> {
        let mut loads = BTreeMap::<BodyId, Wrench>::new();
        for pair in self.pairs_of(body) {
            let Some((first, second)) = self.bodies_of(pair) else { continue };
            let load =
                self.impulse_of(pair, [first, second], usize::from(body == second)).times(self.dt.recip());
            if !load.is_zero() {
                let sum = loads.entry(if body == first { second } else { first }).or_default();
                *sum = sum.plus(load);
            }
        }
        loads
    }

    /// Rapier sums the normal impulses over the step, but keeps only the last substep's friction. That is
    /// taken to have been the same part of the normal impulse throughout.
    fn impulse_of(&self, pair: &ContactPair, bodies: [BodyId; 2], side: usize) -> Wrench {
        // The solver has a lever arm only for a body that it moves.
        let known = if self.motion(bodies[side]).is_dynamic() { side } else { 1 - side };
        let offset = self.center_of_mass(bodies[known]) - self.center_of_mass(bodies[side]);
        let (mut total, mut center, mut pressed) = (Wrench::default(), DVec3::ZERO, 0.0);
        for manifold in pair.solver_manifolds() {
            let push = -manifold.data.normal.as_dvec3();
            for group in manifold.data.solver_contacts.chunks(GROUP) {
                let (mut whole, mut last, mut middle) = (0.0, 0.0, DVec3::ZERO);
                let (mut friction, mut twist) = (Vec3::ZERO, 0.0);
                for contact in group {
                    let data = &manifold.points[contact.contact_indices()[0] as usize].data;
                    let arm = offset + [data.solver_dp1, data.solver_dp2][known].as_dvec3();
                    let impulse = f64::from(data.impulse);
                    total = total.plus(Wrench::at(push * impulse, arm));
                    (whole, last) = (whole + impulse, last + f64::from(data.warmstart_impulse));
                    center += arm * impulse;
                    middle += arm / group.len() as f64;
                    (friction, twist) = (data.warmstart_tangent_world, data.warmstart_twist_impulse);
                }
                pressed += whole;
                if last > 0.0 {
                    let mut rubbing = Wrench::at(friction.as_dvec3(), middle);
                    rubbing.torque += push * f64::from(twist);
                    total = total.plus(rubbing.times(whole / last));
                }
            }
        }
        if pressed > 0.0 {
            total.arm = (center / pressed).as_vec3();
        }
        total.times(if side == 0 { 1.0 } else { -1.0 })
    }

    /// The load of a joint on one of its bodies at the end of the last step, without its motor's.
    pub(super) fn joint_load_on(&self, id: JointId, body: BodyId) -> Wrench {
        let (joint, load) = (self.joint(id), self.joint_load(id));
        let ([base, moving], is_named) = (self.frames(joint), joint.settings.body == body);
        let center = self.center_of_mass(body);
        let mut whole = Wrench::at(load.force, moving.origin - center);
        whole.torque += load.torque;
        if !is_named {
            whole = whole.times(-1.0);
            if joint.settings.kind.anchor().is_some() {
                whole.arm = (base.origin - center).as_vec3();
            }
        }
        let effort = self.drive_effort(joint.settings.body, Axis::Joint(id)).unwrap_or_default().size;
        let motor = self.effort_on_ends(id, -effort)[usize::from(!is_named)];
        Wrench { arm: whole.arm, ..motor.map_or(whole, |(_, motor)| whole.plus(motor)) }
    }
}
