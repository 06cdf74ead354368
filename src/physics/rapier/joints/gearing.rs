//! Reflected inertia: what a joint has to move through its couplings. A gear of ratio n shows n² times the inertia
//! of all that is beyond it, so a slow shaft may carry far more than the whole mechanism's own. Servos brake by this
//! estimate, and the solver sizes its penalties by it.
//!
//! A held coupling Σ wᵢqᵢ adds to one of its joints wⱼ² / Σ (wᵢ² / Iᵢ) over the others, where Iᵢ is a joint's
//! inertia with all that its other couplings add. One sweep inward and one outward give that exactly for a train
//! with no loops.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, CouplingId, CouplingLaw, JointId, World};

/// While couplings move, the estimates are renewed once in so many steps, since inertias change with the pose.
pub const RENEWAL_STEPS: u64 = 16;

impl RapierWorld {
    /// The inertia that couplings add along a hinge's or a slider's coordinate.
    #[inline]
    pub(in crate::physics::rapier) fn reflected_inertia(&self, joint: JointId) -> f64 {
        self.couplings.reflected.get(&joint).copied().unwrap_or(0.0)
    }

    /// Brings the estimates up to date, if anything has changed.
    pub(in crate::physics::rapier) fn reflect_inertias(&mut self) {
        if !std::mem::take(&mut self.couplings.is_stale) {
            return;
        }
        let joints = self.couplings.of_joint.keys();
        // Each joint's own inertia, and what has been added to it so far.
        let mut inertias: BTreeMap<JointId, (f64, f64)> =
            joints.map(|&joint| (joint, (self.own_inertia(joint), 0.0))).collect();
        let order = self.couplings_outward();
        let mut added: Vec<Vec<f64>> =
            order.iter().map(|&id| vec![0.0; self.coupling_settings(id).sum.joints().len()]).collect();
        for place in (0..order.len()).rev().chain(0..order.len()) {
            let record = self.couplings.get_mut(order[place]);
            let (terms, added) = (record.settings.sum.joints(), &mut added[place]);
            let share = |(&(joint, weight), added): (&(JointId, f64), &f64)| {
                let (own, reflected) = inertias[&joint];
                weight * weight / (own + (reflected - added).max(0.0))
            };
            let shares: Vec<f64> = terms.iter().zip(&*added).map(share).collect();
            record.inverse_inertia = shares.iter().sum();
            // One that is free between its limits carries nothing along.
            if !matches!(record.settings.law, CouplingLaw::Held(_)) {
                continue;
            }
            for ((&(joint, weight), added), share) in terms.iter().zip(added).zip(shares) {
                let others = record.inverse_inertia - share;
                let now = if others > 0.0 { weight * weight / others } else { 0.0 };
                inertias.entry(joint).and_modify(|(_, sum)| *sum = (*sum - *added).max(0.0) + now);
                *added = now;
            }
        }
        self.couplings.reflected = inertias.into_iter().map(|(joint, (_, added))| (joint, added)).collect();
        for id in order {
            self.reflect_through_rope(id);
        }
    }

    /// Every coupling, each train in breadth-first order.
    fn couplings_outward(&self) -> Vec<CouplingId> {
        let (mut order, mut listed, mut crossed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for start in self.couplings() {
            let mut next = order.len();
            order.extend(listed.insert(start).then_some(start));
            while let Some(&id) = order.get(next) {
                for &(joint, _) in self.coupling_settings(id).sum.joints() {
                    if crossed.insert(joint) {
                        order.extend(self.couplings_of(joint).iter().filter(|&&other| listed.insert(other)));
                    }
                }
                next += 1;
            }
        }
        order
    }

    /// Takes a rope as taut, and each of its bodies as free. The own joint of each then has to move the others.
    fn reflect_through_rope(&mut self, id: CouplingId) {
        let mut pulls: Vec<(BodyId, DVec3, DVec3)> = Vec::new();
        for leg in self.legs(id) {
            let places = self.place_leg(&leg);
            let along = (places[1] - places[0]).normalize_or_zero() * leg.weight;
            for ((body, _), at, pull) in [(leg.ends[0], places[0], along), (leg.ends[1], places[1], -along)] {
                match (body.filter(|&body| self.state(body).is_dynamic()), pulls.last_mut()) {
                    (Some(body), Some(last)) if (last.0, last.1) == (body, at) => last.2 += pull,
                    (Some(body), _) => pulls.push((body, at, pull)),
                    (None, _) => {}
                }
            }
        }
        if pulls.is_empty() {
            return;
        }
        let shares: Vec<f64> =
            pulls.iter().map(|&(body, at, pull)| self.state(body).inverse_effective_mass(at, pull)).collect();
        let total: f64 = shares.iter().sum();
        self.couplings.get_mut(id).inverse_inertia = total;
        for ((body, at, pull), share) in pulls.into_iter().zip(shares) {
            let Some(joint) = self.own_joint(body).filter(|_| total > share) else { continue };
            let [pivot, _] = self.frames(self.joint(joint));
            let way = match self.own_hinge(body) {
                Some(_) => pivot.axis().cross(at - pivot.origin),
                None => pivot.axis(),
            };
            let weight = way.dot(pull);
            *self.couplings.reflected.entry(joint).or_default() += weight * weight / (total - share);
        }
    }
}
