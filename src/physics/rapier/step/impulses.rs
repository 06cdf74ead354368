//! Impulses between steps, on a body whose own inertia is not what meets them: one with armature, or with no mass.
//! They are taken as an impact on its whole mechanism. Any other body takes one alone, and its joints follow in the
//! next step.

use super::island::{IslandBody, RowPhase};
use super::islands::IslandSearch;
use super::solver::add_scaled;
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, JointId, MassSpec, Screw};

impl RapierWorld {
    pub(in crate::physics::rapier) fn shares_impulses(&self, body: BodyId) -> bool {
        let has_armature = |&joint: &JointId| self.joint_settings(joint).kind.armature() > 0.0;
        let state = self.state(body);
        state.is_dynamic()
            && state.jointed
            && (self.settings(body).mass == MassSpec::Massless
                || self.joints_of(body).iter().any(has_armature))
    }

    pub(in crate::physics::rapier) fn strike_mechanism(&mut self, body: BodyId, impulse: Screw) {
        self.carry_mechanisms();
        let mut search = self.scratch.0.take().unwrap_or_default();
        self.gather_mechanism(&mut search, body);
        let island = &mut search.island;
        island.build_rows(RowPhase::Impact, island.dt);
        let scaled = island.bodies[1].scale.scale(impulse.linear, impulse.angular);
        add_scaled(&mut island.problem.unconstrained[1], 1.0, &scaled);
        island.take_impact(island.dt);
        for body in island.dynamic_bodies() {
            self.set_velocities(body.id, body.motion.velocity, body.motion.spin);
        }
        for solved in &island.joints {
            if let Some((id, _)) = solved.joint.filter(|&(id, _)| self.contains_joint(id)) {
                self.joint_mut(id).impact = solved.impulses.sum();
            }
        }
        self.scratch.0 = Some(search);
    }

    /// Makes an island of a body and what joints link to it, with no contacts and no motors. The body is its first.
    fn gather_mechanism(&mut self, search: &mut IslandSearch, body: BodyId) {
        self.begin_pass(search);
        self.searches += 1;
        search.island.clear(1.0);
        let mut next = self.admit(search, body);
        while let Some(&IslandBody { id: body, is_dynamic, .. }) = search.island.bodies.get(next) {
            if is_dynamic {
                self.gather_joints(search, body, next);
            }
            next += 1;
        }
        self.gather_couplings(search);
        search.island.joints.iter_mut().for_each(|joint| joint.motor = None);
        search.island.prepare();
    }
}
