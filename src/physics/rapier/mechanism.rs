//! Mechanisms: the sets of bodies that joints link.

use glam::DVec3;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::RapierWorld;
use super::substeps::multiple_for_mass_ratio;
use crate::physics::{BodyId, JointId, JointKind, JointSettings};

/// Bodies that are deeper in each other than this, in metres, overlap.
const OVERLAP: f32 = 1e-4;
/// How many links of a chain the world's own substeps hold together. A pull travels a link in each pass.
const LINKS_SOLVED: f32 = 8.0;
/// The most bodies that are looked at on one side of a joint, in each step.
const LARGEST_SIDE: usize = 32;

/// The bodies that hang from one end of a joint, and from nothing else.
pub(super) struct Side {
    bodies: [BodyId; LARGEST_SIDE],
    count: usize,
}

impl Side {
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies[..self.count]
    }
}

impl RapierWorld {
    /// `start`, and the bodies reached from it through joints by way of those that `admit` lets in.
    fn linked(&self, start: BodyId, admit: impl Fn(BodyId) -> bool) -> IndexSet<BodyId, FxBuildHasher> {
        let mut found = IndexSet::from_iter([start]);
        let mut next = 0;
        while let Some(&body) = found.get_index(next) {
            let neighbours =
                self.body(body).joints.iter().filter_map(|&joint| self.joint(joint).across(body));
            found.extend(neighbours.filter(|&neighbour| admit(neighbour)));
            next += 1;
        }
        found
    }

    /// How many joints and pairs of bodies must be looked at to add this joint.
    pub fn looks_to_join(&self, joint: &JointSettings) -> usize {
        let Some(other) = joint.other else { return self.body(joint.body).joints.len() };
        let [near, far] = [joint.body, other].map(|end| self.linked(end, |_| true));
        let joints: usize = near.union(&far).map(|&body| self.body(body).joints.len()).sum();
        joints + if near.contains(&other) { 0 } else { near.len() * far.len() }
    }

    /// Keeps from colliding those bodies that a new joint is about to link, and that overlap now.
    pub(super) fn pass_through_overlaps(&mut self, joint: &JointSettings) {
        let Some(other) = joint.other else { return };
        let near_side = self.linked(joint.body, |_| true);
        if near_side.contains(&other) {
            return;
        }
        for far in self.linked(other, |_| true) {
            for &near in &near_side {
                // The joint's own setting decides for the two that it joins.
                if (near, far) != (joint.body, other) && self.nearer_than(near, far, -OVERLAP) {
                    for (body, through) in [(near, far), (far, near)] {
                        self.body_mut(body).passes.push(through);
                        self.update_hooks(body);
                    }
                }
            }
        }
    }

    /// Lets the bodies of a mechanism collide again with those that are no longer part of it.
    pub(super) fn collide_with_unlinked(&mut self, start: BodyId) {
        let mechanism = self.linked(start, |_| true);
        for &body in &mechanism {
            if self.body(body).passes.iter().any(|other| !mechanism.contains(other)) {
                self.body_mut(body).passes.retain(|other| mechanism.contains(other));
                self.update_hooks(body);
            }
        }
    }

    /// Notes for each jointed body how many substeps the spread of masses in its mechanism needs.
    pub(super) fn weigh_mechanisms(&mut self) {
        let mut weighed = vec![false; self.motions.len()];
        for index in 0..self.motions.len() {
            let motion = &self.motions[index];
            let Some(start) = motion.id.filter(|_| motion.jointed && motion.is_dynamic() && !weighed[index])
            else {
                continue;
            };
            let mechanism = self.linked(start, |body| self.motion(body).is_dynamic());
            let masses = || mechanism.iter().map(|&body| self.mass_of(body));
            let multiple =
                multiple_for_mass_ratio(masses().fold(0.0, f64::max) / masses().fold(f64::MAX, f64::min));
            let links = mechanism.iter().filter(|&&body| self.hangs_in_socket(body)).count();
            let multiple = multiple.max(links as f32 / LINKS_SOLVED);
            for &body in &mechanism {
                weighed[body.index as usize] = true;
                self.motion_mut(body).substeps.for_masses = multiple;
            }
        }
    }

    fn hangs_in_socket(&self, body: BodyId) -> bool {
        let mut joints = self.body(body).joints.iter().map(|&joint| &self.joint(joint).settings);
        joints.any(|joint| joint.body == body && matches!(joint.kind, JointKind::Socket(_)))
    }

    /// What hangs from a joint at its end on `start`, unless something else holds that too, or it is large.
    pub(super) fn side(&self, joint: JointId, start: BodyId) -> Option<Side> {
        let far = self.joint(joint).across(start);
        let mut side = Side { bodies: [start; LARGEST_SIDE], count: 1 };
        let mut next = 0;
        while let Some(&body) = side.bodies().get(next) {
            if !self.motion(body).is_dynamic() || Some(body) == far {
                return None;
            }
            for &link in self.body(body).joints.iter().filter(|&&link| link != joint) {
                let neighbour = self.joint(link).across(body)?;
                if !side.bodies().contains(&neighbour) {
                    *side.bodies.get_mut(side.count)? = neighbour;
                    side.count += 1;
                }
            }
            next += 1;
        }
        Some(side)
    }

    /// An estimate of the inertia that a hinge's motor must turn, or the mass that a slider's must move:
    /// that of its two sides, each taken as rigid, in series.
    pub(super) fn driven_inertia(&self, id: JointId) -> f64 {
        let joint = self.joint(id);
        let [pivot, _] = self.frames(joint);
        let of_body = |body: BodyId| {
            if !joint.settings.kind.is_hinge() {
                return self.mass_of(body);
            }
            let arm: DVec3 = (self.motion(body).center.as_dvec3() - pivot.origin).cross(pivot.axis());
            self.moment_about(body, pivot.axis()) + self.mass_of(body) * arm.length_squared()
        };
        let moving = || joint.bodies().filter(|&end| self.motion(end).is_dynamic());
        let of_side = |end| Some(self.side(id, end)?.bodies().iter().copied().map(of_body).sum::<f64>());
        // Beside a side that hangs free, one that is held elsewhere counts as immovable.
        let mobility: f64 = match moving().filter_map(of_side).map(f64::recip).sum() {
            0.0 => moving().map(of_body).map(f64::recip).sum(),
            free => free,
        };
        mobility.recip()
    }
}
