//! Mechanisms: the sets of bodies that joints link.

use glam::DVec3;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::physics::rapier::RapierWorld;

use crate::physics::{BodyId, JointId, JointSettings};

/// Bodies that are deeper in each other than this, in metres, overlap.
const OVERLAP: f64 = 1e-4;
/// The most bodies that are looked at on one side of a joint, in each step.
const LARGEST_SIDE: usize = 32;

/// The bodies that hang from one end of a joint, and from nothing else.
pub(in crate::physics::rapier) struct Side {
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

    /// The bodies that a body's joints hold rigidly in some way, with `None` for the world. A tether or a spring does
    /// not.
    pub(in crate::physics::rapier) fn rigid_neighbours(
        &self,
        body: BodyId,
    ) -> impl Iterator<Item = Option<BodyId>> {
        let joints = self.body(body).joints.iter().map(|&joint| self.joint(joint));
        joints.filter(|joint| joint.settings.kind.anchor().is_none()).map(move |joint| joint.across(body))
    }

    /// The dynamic bodies that are linked to `start` in that way, as far as any that `is_end` takes, and whether
    /// nothing else holds them.
    pub(in crate::physics::rapier) fn rigidly_linked(
        &self,
        start: BodyId,
        is_end: impl Fn(BodyId) -> bool,
    ) -> (IndexSet<BodyId, FxBuildHasher>, bool) {
        let (mut found, mut next, mut is_free) = (IndexSet::from_iter([start]), 0, true);
        while let Some(&body) = found.get_index(next) {
            for neighbour in self.rigid_neighbours(body).filter(|neighbour| !neighbour.is_some_and(&is_end)) {
                let neighbour = neighbour.filter(|&neighbour| self.state(neighbour).is_dynamic());
                is_free &= neighbour.is_some();
                found.extend(neighbour);
            }
            next += 1;
        }
        (found, is_free)
    }

    /// How many joints and pairs of bodies must be looked at to add this joint.
    pub fn looks_to_join(&self, joint: &JointSettings) -> usize {
        let Some(other) = joint.other else { return self.body(joint.body).joints.len() };
        let [near, far] = [joint.body, other].map(|end| self.linked(end, |_| true));
        let joints: usize = near.union(&far).map(|&body| self.body(body).joints.len()).sum();
        joints + if near.contains(&other) { 0 } else { near.len() * far.len() }
    }

    /// Keeps from colliding those bodies that a new joint is about to link, and that overlap now.
    pub(in crate::physics::rapier) fn pass_through_overlaps(&mut self, joint: &JointSettings) {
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
                        self.refilter(body);
                    }
                }
            }
        }
    }

    /// Lets the bodies of a mechanism collide again with those that are no longer part of it.
    pub(in crate::physics::rapier) fn collide_with_unlinked(&mut self, start: BodyId) {
        let mechanism = self.linked(start, |_| true);
        for &body in &mechanism {
            if self.body(body).passes.iter().any(|other| !mechanism.contains(other)) {
                self.body_mut(body).passes.retain(|other| mechanism.contains(other));
                self.refilter(body);
            }
        }
    }

    /// What hangs from a joint at its end on `start`, unless something else holds that too, or it is large.
    pub(in crate::physics::rapier) fn side(&self, joint: JointId, start: BodyId) -> Option<Side> {
        let far = self.joint(joint).across(start);
        let mut side = Side { bodies: [start; LARGEST_SIDE], count: 1 };
        let mut next = 0;
        while let Some(&body) = side.bodies().get(next) {
            if !self.state(body).is_dynamic() || Some(body) == far {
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
    pub(in crate::physics::rapier) fn driven_inertia(&self, id: JointId) -> f64 {
        let joint = self.joint(id);
        let [pivot, own] = self.frames(joint);
        if joint.settings.kind.anchor().is_some() {
            let along = (own.origin - pivot.origin).normalize_or(DVec3::Y);
            let ends = joint.bodies().zip([own.origin, pivot.origin]);
            return ends
                .map(|(body, at)| self.state(body).inverse_effective_mass(at, along))
                .sum::<f64>()
                .recip();
        }
        let of_body = |body: BodyId| {
            if !joint.settings.kind.is_hinge() {
                return self.mass_of(body);
            }
            let arm: DVec3 = (self.state(body).motion.center - pivot.origin).cross(pivot.axis());
            self.moment_about(body, pivot.axis()) + self.mass_of(body) * arm.length_squared()
        };
        let moving = || joint.bodies().filter(|&end| self.state(end).is_dynamic());
        let of_side = |end| Some(self.side(id, end)?.bodies().iter().copied().map(of_body).sum::<f64>());
        // Beside a side that hangs free, one that is held elsewhere counts as immovable.
        let mobility: f64 = match moving().filter_map(of_side).map(f64::recip).sum() {
            0.0 => moving().map(of_body).map(f64::recip).sum(),
            free => free,
        };
        mobility.recip()
    }
}
