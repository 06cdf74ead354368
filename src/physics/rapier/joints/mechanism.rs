//! Mechanisms: the connected components of the graph whose nodes are bodies and whose edges are joints. Bodies of one
//! mechanism that overlap when they are joined do not collide with each other. If they overlap only slightly, as
//! fingers that are built closed do, they collide once they go deeper than that.

use glam::DVec3;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, JointId, JointKind, JointSettings, MassSpec};

/// Bodies that are deeper in each other than this, in metres, overlap.
const OVERLAP: f64 = 1e-4;
/// An overlap is slight up to this fraction of the thinner body's thickness, and at most this many metres.
const SLIGHT_OVERLAP: (f64, f64) = (0.1, 5e-3);
/// The maximum number of bodies that are visited on one side of a joint, in each step.
const MAX_SIDE_BODIES: usize = 32;
/// The maximum number of massless links in a row that are looked past.
const MAX_MASSLESS_LINKS: usize = 6;

/// The bodies that hang from one end of a joint, and from nothing else. It is found in each step, so it does not
/// allocate.
pub(in crate::physics::rapier) struct JointSide {
    bodies: [BodyId; MAX_SIDE_BODIES],
    count: usize,
}

impl JointSide {
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies[..self.count]
    }
}

/// The bodies that a search has reached, in order, each with the seed that it was reached from.
type Reached = IndexMap<BodyId, BodyId, FxBuildHasher>;

pub(in crate::physics::rapier) fn breadth_first<I: Iterator<Item = BodyId>>(
    seeds: impl IntoIterator<Item = BodyId>,
    neighbours: impl Fn(BodyId) -> I,
) -> Reached {
    let (mut reached, mut next) = (Reached::from_iter(seeds.into_iter().map(|seed| (seed, seed))), 0);
    while let Some((&body, &seed)) = reached.get_index(next) {
        neighbours(body).for_each(|neighbour| _ = reached.entry(neighbour).or_insert(seed));
        next += 1;
    }
    reached
}

impl RapierWorld {
    fn mechanism_of(&self, start: BodyId) -> Reached {
        breadth_first([start], |body| {
            self.joints_of(body).iter().filter_map(move |&id| self.joint(id).across(body))
        })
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

    /// The other body of a joint, unless that is the world or both are links of one model. A model's overlaps are
    /// found all at once, by [`Self::allow_overlaps_among`].
    fn other_to_pass(&self, joint: &JointSettings) -> Option<BodyId> {
        joint.other.filter(|&other| self.settings(joint.body).fellow_links(self.settings(other)).is_none())
    }

    /// The cost of adding this joint: how many joints and pairs of bodies must be visited.
    pub fn join_cost(&self, joint: &JointSettings) -> usize {
        let Some(other) = self.other_to_pass(joint) else { return self.body(joint.body).joints.len() };
        let [near, far] = [joint.body, other].map(|end| self.mechanism_of(end));
        let joints = |bodies: &Reached| bodies.keys().map(|&body| self.joints_of(body).len()).sum::<usize>();
        joints(&near) + if near.contains_key(&other) { 0 } else { joints(&far) + near.len() * far.len() }
    }

    /// Keeps from colliding those bodies that a new joint is about to link, and that overlap now.
    pub(in crate::physics::rapier) fn pass_through_overlaps(&mut self, joint: &JointSettings) {
        let Some(other) = self.other_to_pass(joint) else { return };
        let near_side = self.mechanism_of(joint.body);
        if near_side.contains_key(&other) {
            return;
        }
        for far in self.mechanism_of(other).into_keys() {
            for &near in near_side.keys() {
                // The joint's own setting decides for the two that it joins.
                if (near, far) != (joint.body, other) {
                    self.allow_any_overlap(near, far);
                }
            }
        }
    }

    /// The same for all the mechanisms of these bodies, by way of the broad phase. `pay` is asked before each pair of
    /// shapes is looked at, and may stop it.
    pub fn allow_overlaps_among<E>(
        &mut self,
        bodies: &[BodyId],
        mut pay: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let mut roots = Reached::default();
        for &body in bodies {
            if !roots.contains_key(&body) {
                roots.extend(self.mechanism_of(body));
            }
        }
        self.broad_phase.update_tree();
        for &body in bodies {
            let mut near = Vec::new();
            for (other, _) in self.parts_around(body) {
                pay()?;
                near.extend((body < other && roots.get(&other) == roots.get(&body)).then_some(other));
            }
            near.sort_unstable();
            near.dedup();
            near.retain(|&other| {
                self.may_collide(body, other) && self.body(body).allowed_overlap(other) == 0.0
            });
            near.into_iter().for_each(|other| self.allow_any_overlap(body, other));
        }
        Ok(())
    }

    fn allow_any_overlap(&mut self, a: BodyId, b: BodyId) {
        let depth = self.overlap_depth(a, b);
        if depth > OVERLAP {
            let depth = self.depth_to_allow(a, b, depth);
            self.body_mut(a).overlaps.push((b, depth));
            self.body_mut(b).overlaps.push((a, depth));
            self.refilter(a);
        }
    }

    /// A little more than a slight overlap, so that parts which only rub feel nothing. For any other, infinity.
    fn depth_to_allow(&self, a: BodyId, b: BodyId, depth: f64) -> f64 {
        let thickness = 2.0 * self.state(a).thickness.min(self.state(b).thickness);
        let is_slight = depth <= (SLIGHT_OVERLAP.0 * thickness).min(SLIGHT_OVERLAP.1) + OVERLAP;
        if is_slight { depth + OVERLAP } else { f64::INFINITY }
    }

    /// Lets the bodies of a mechanism collide again with those that are no longer part of it.
    pub(in crate::physics::rapier) fn collide_with_unlinked(&mut self, start: BodyId) {
        let mechanism = self.mechanism_of(start);
        for &body in mechanism.keys() {
            if self.body(body).overlaps.iter().any(|(other, _)| !mechanism.contains_key(other)) {
                self.body_mut(body).overlaps.retain(|(other, _)| mechanism.contains_key(other));
                self.refilter(body);
            }
        }
    }

    /// What hangs from a joint at its end on `start`, unless something else holds that too, or it is large.
    pub(in crate::physics::rapier) fn side(&self, joint: JointId, start: BodyId) -> Option<JointSide> {
        let far = self.joint(joint).across(start);
        let mut side = JointSide { bodies: [start; MAX_SIDE_BODIES], count: 1 };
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

    /// An estimate of the effective mass, or for a hinge the effective inertia, along a joint's coordinate.
    pub(in crate::physics::rapier) fn driven_inertia(&self, id: JointId) -> f64 {
        self.own_inertia(id) + self.reflected_inertia(id)
    }

    /// The same without its couplings: that of its two sides, each taken as rigid, in series.
    pub(super) fn own_inertia(&self, id: JointId) -> f64 {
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
        let kind = &joint.settings.kind;
        let about = |axis: DVec3| self.inertia_of_sides(id, Some((pivot.origin, pivot.rotation * axis)));
        kind.armature()
            + match kind {
                JointKind::Hinge(_) => about(DVec3::X),
                JointKind::BallLimits(_) => DVec3::AXES.map(about).into_iter().fold(f64::INFINITY, f64::min),
                _ => self.inertia_of_sides(id, None),
            }
    }

    /// The mass of a joint's two sides in series, or their moment about a line through a point.
    fn inertia_of_sides(&self, id: JointId, line: Option<(DVec3, DVec3)>) -> f64 {
        let of_body = |body: BodyId| {
            let Some((pivot, axis)) = line else { return self.mass_of(body) };
            let arm: DVec3 = (self.state(body).motion.center - pivot).cross(axis);
            self.moment_about(body, axis) + self.mass_of(body) * arm.length_squared()
        };
        let moving = || self.joint(id).bodies().filter(|&end| self.state(end).is_dynamic());
        let of_side = |end| Some(self.side(id, end)?.bodies().iter().copied().map(of_body).sum::<f64>());
        // Beside a side that hangs free, one that is held elsewhere counts as immovable.
        let inverse_mass: f64 = match moving().filter_map(of_side).map(f64::recip).sum() {
            0.0 => moving().map(|end| self.inertia_past_massless(end, id, &of_body, 0)).map(f64::recip).sum(),
            free => free,
        };
        inverse_mass.recip()
    }

    /// A body's inertia, or for a massless link that of what it leads to, away from the joint `from`.
    fn inertia_past_massless(
        &self,
        body: BodyId,
        from: JointId,
        of: &dyn Fn(BodyId) -> f64,
        depth: usize,
    ) -> f64 {
        if self.settings(body).mass != MassSpec::Massless || depth == MAX_MASSLESS_LINKS {
            return of(body);
        }
        let beyond = |&joint: &JointId| match self.joint(joint).across(body) {
            Some(next) if self.state(next).is_dynamic() => {
                self.inertia_past_massless(next, joint, of, depth + 1)
            }
            _ => f64::from(f32::MAX),
        };
        of(body) + self.joints_of(body).iter().filter(|&&joint| joint != from).map(beyond).sum::<f64>()
    }
}
