//! Couplings in the search for islands. A coupling links all of its bodies, so they are solved together and sleep
//! together.
//!
//! Each of its terms is one of the island's joints. A term that the search would not have found is added as a
//! *gauge*, a joint that is there to be measured: a leg of rope, or a joint with no dynamic body.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::coupling_rows::{CouplingTerm, IslandCoupling};
use super::island::Island;
use super::islands::{IslandSearch, island_joint};
use super::joint_rows::IslandJoint;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::joints::equations::JointFrame;
use crate::physics::rapier::joints::gearing::RENEWAL_STEPS;
use crate::physics::rapier::joints::ropes::Leg;
use crate::physics::{
    BodyId, CouplingId, CouplingLaw, DriveLaw, Effort, JointId, JointKind, JointSpring, Wrench,
};

impl RapierWorld {
    /// Adds the bodies of the couplings that `list` gives to the island, unless this pass has met them.
    #[inline]
    pub(super) fn follow_couplings(
        &mut self,
        search: &mut IslandSearch,
        list: impl Fn(&Self) -> &[CouplingId],
    ) {
        for index in 0..list(self).len() {
            let id = list(self)[index];
            if std::mem::replace(&mut self.couplings.get_mut(id).visited_in, search.pass) != search.pass {
                self.coupled_bodies(id).into_iter().for_each(|body| _ = self.admit(search, body));
                search.couplings.push(id);
            }
        }
    }

    /// Adds the couplings that the search has met, once the island has all its bodies and joints.
    pub(super) fn gather_couplings(&mut self, search: &mut IslandSearch) {
        if search.couplings.is_empty() {
            return;
        }
        let joints = search.island.joints.iter().enumerate();
        let mut places: FxHashMap<JointId, usize> =
            joints.filter_map(|(place, joint)| Some((joint.joint?.0, place))).collect();
        for id in std::mem::take(&mut search.couplings) {
            let mut terms = Vec::new();
            let mut add = |joint, weight, is_leg| {
                terms.push(CouplingTerm { joint, weight, is_leg, impulses: Default::default() });
            };
            for (joint, weight) in self.coupling_settings(id).sum.joints().to_vec() {
                let place = *places.entry(joint).or_insert_with(|| {
                    let gauge = self.joint_gauge(search, joint);
                    search.island.joints.push(gauge);
                    search.island.joints.len() - 1
                });
                add(place, weight, false);
            }
            for (index, leg) in self.legs(id).enumerate().collect::<Vec<_>>() {
                let memory = self.couplings.get(id).legs[index];
                let gauge = IslandJoint { memory, ..self.leg_gauge(search, &leg) };
                add(search.island.joints.len(), leg.weight, true);
                search.island.joints.push(gauge);
            }

            let record = self.couplings.get(id);
            let (law, memory) = (record.settings.law, record.memory);
            let (friction, spring) = match law {
                CouplingLaw::Held(_) => (0.0, JointSpring::default()),
                CouplingLaw::Free { friction, spring, .. } => (friction, spring),
            };
            let mut limits = law.range();
            let limit_speeds = memory.reel.rewind(&mut limits, self.steps, self.dt);
            search.island.couplings.push(IslandCoupling {
                id,
                terms,
                is_held: matches!(law, CouplingLaw::Held(_)),
                limits,
                limit_speeds,
                friction,
                spring,
                drive: self
                    .couplings
                    .drives
                    .get(&id)
                    .map(|laws| DriveLaw::sum(laws.iter().map(|&law| (law, 1.0)), self.read_coupling(id))),
                inverse_inertia: record.inverse_inertia,
                memory,
                applied: Default::default(),
                output: Default::default(),
                winch_work: 0.0,
            });
        }
        // What strikes a geared body meets all that it turns.
        let Island { joints, bodies, .. } = &mut search.island;
        for joint in joints.iter().filter(|joint| joint.geared_inertia > 0.0) {
            let body = &mut bodies[joint.bodies[1]];
            let turns = joint.joint.is_some_and(|(_, kind)| kind.is_hinge());
            let lever = if turns { self.state(body.id).reach.max(1e-3) } else { 1.0 };
            body.geared_mass += joint.geared_inertia / (lever * lever);
        }
    }

    fn joint_gauge(&mut self, search: &mut IslandSearch, id: JointId) -> IslandJoint {
        let settings = self.joint(id).settings;
        let bodies =
            [settings.other, Some(settings.body)].map(|end| end.map_or(0, |end| self.admit(search, end)));
        let joint = self.joint(id);
        let gauge = island_joint(Some((id, settings.kind)), bodies, self.frames_from_centers(joint), None);
        IslandJoint { memory: joint.memory, is_gauge: true, ..gauge }
    }

    /// A leg is a tether with no length of its own. Its one limit is the stop at its sheave.
    fn leg_gauge(&mut self, search: &mut IslandSearch, leg: &Leg) -> IslandJoint {
        let ends = [leg.ends[1], leg.ends[0]];
        let bodies = ends.map(|(body, _)| body.map_or(0, |body| self.admit(search, body)));
        let frames = ends.map(|(body, at)| JointFrame {
            origin: at - body.map_or(DVec3::ZERO, |body| self.state(body).local_center),
            rotation: DQuat::IDENTITY,
        });
        let kind = JointKind::Tether { anchor: DVec3::ZERO, length: f64::INFINITY };
        let mut gauge = island_joint(Some((JointId::NONE, kind)), bodies, frames, None);
        if bodies[0] != bodies[1] && bodies.iter().any(|&body| search.island.bodies[body].is_dynamic) {
            gauge.limits[0][0] = leg.stop;
        }
        IslandJoint { is_gauge: true, ..gauge }
    }

    pub(super) fn keep_coupling_outcomes(&mut self, island: &Island) {
        for coupling in &island.couplings {
            self.couplings.is_stale |= self.steps.is_multiple_of(RENEWAL_STEPS);
            let (impulse, work) = coupling.output;
            if coupling.drive.is_some() && work.is_finite() {
                self.couplings.efforts.insert(coupling.id, Effort { size: impulse / self.dt, work });
            }
            if coupling.winch_work != 0.0 {
                self.credit_winch(self.driven_body(coupling.id), coupling.winch_work);
            }
            let record = self.couplings.get_mut(coupling.id);
            record.memory = coupling.memory;
            record.loads.clear();
            for (index, term) in coupling.terms.iter().enumerate() {
                let joint = &island.joints[term.joint];
                if term.is_leg {
                    record.legs[index] = joint.memory;
                }
                for side in [1, 0].into_iter().filter(|&side| joint.bodies[side] != 0) {
                    let mut impulse = term.impulses[side];
                    if term.is_leg {
                        impulse = impulse + joint.impulses.passive()[side];
                    }
                    let arm = joint.equations.arms[side].as_vec3();
                    let load = Wrench { force: impulse.linear, torque: impulse.angular, arm };
                    record.loads.push((island.bodies[joint.bodies[side]].id, load.times(self.dt.recip())));
                }
            }
        }
    }

    /// The bodies of all that is coupled to a joint.
    pub(super) fn bodies_coupled_to(&self, joint: JointId) -> impl Iterator<Item = BodyId> {
        self.couplings_of(joint).iter().flat_map(|&id| self.coupled_bodies(id))
    }
}
