//! The end of a step for bodies that are not dynamic, and so belong to no island.

use super::islands::IslandSearch;
use crate::physics::Screw;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::contacts::touches::RELEASE;

impl RapierWorld {
    /// Catches up with the joints and the contacts that were in no island, since none of their bodies is dynamic.
    pub(super) fn follow_kinematic_bodies(&mut self, search: &mut IslandSearch) {
        self.begin_pass(search);
        for &(id, reading) in &search.readings {
            if self.contains_joint(id) {
                let joint = self.joint_mut(id);
                (joint.memory.reading, joint.impact) = (reading, Screw::default());
            }
        }
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            if self.state(body).is_dynamic() {
                continue;
            }
            // A character touches what is within its skin, so its boxes must reach that far from where it now is.
            self.broad_phase.sweep(body, &self.states[body.index as usize], 0.0);
            self.broad_phase.update_tree();
            for place in 0..self.body(body).joints.len() {
                let id = self.body(body).joints[place];
                let is_solved = self.joint(id).bodies().any(|body| self.state(body).is_dynamic());
                if !is_solved
                    && std::mem::replace(&mut self.joint_mut(id).visited_in, search.pass) != search.pass
                {
                    let shaft = self.joint_shaft(self.joint(id));
                    self.joint_mut(id).memory.reading =
                        self.measure(self.joint(id), shaft.angle + shaft.speed * self.dt);
                }
            }
            for place in (0..self.pairs.indices_of(body).len()).rev() {
                let index = self.pairs.indices_of(body)[place];
                let slot = self.pairs.slot(index);
                let other = self.state(slot.across(body));
                if other.is_dynamic() && !other.awake && slot.near_at != 0 && slot.near_at != self.steps {
                    // It stands still under a sleeping body, and they touch as they did.
                    search.near.push(index);
                } else if !other.is_dynamic() && self.is_near(search, index) {
                    let slot = self.pairs.slot_mut(index);
                    let parts = slot.parts.map(|part| self.broad_phase.part(part));
                    let states = slot.bodies.map(|body| &self.states[body.index as usize]);
                    let margin = RELEASE + states[0].slack + states[1].slack;
                    let motions = states.map(|state| &state.motion);
                    slot.pair_mut().update(parts, motions, margin, &mut search.island.narrow_phase);
                }
            }
        }
    }
}
