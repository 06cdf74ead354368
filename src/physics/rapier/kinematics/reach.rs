//! Steering the tip of an arm after a goal, by resolved-rate control.
//!
//! A reach moves its [`Reference`] on in each step, and a servo on each joint follows that within its limits. So loads
//! and contacts act on the arm as on any other, and never disturb the plan.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Transform;
use super::inverse::{MAX_CONSTRAINTS, Solver, Task};
use super::reference::Reference;
use super::tree::KinematicTree;
use crate::physics::rapier::RapierWorld;
use crate::physics::set_point::closing_speed;
use crate::physics::{Axis, BodyId, JointId, Load, World};

/// The rad/s of a hinge that has no speed limit. Near a singularity, a slow tip may ask for any speed.
const MAX_TURN_RATE: f64 = 30.0;
/// A joint is held this many radians short of a limit, so that its motor and the limit do not press on each other.
const LIMIT_MARGIN: f64 = 5e-6;

/// What is asked of an arm in one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reach {
    pub body: BodyId,
    /// The tip, in the body's frame.
    pub point: DVec3,
    /// The body above which no joint is used.
    pub base: Option<BodyId>,
    pub goal: DVec3,
    pub rotation: Option<DQuat>,
    /// Beside following the goal, the tip moves by `pull` times its error and `carry` times its last such move.
    pub pull: f64,
    pub carry: f64,
    /// That of the tip.
    pub max_speed: f64,
    /// In place of the joints' own.
    pub max_torque: Option<f64>,
    pub max_force: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReachError {
    NoJoints,
    BaseNotAbove,
    TooManyConstraints { max: usize },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reaches {
    /// Those of the coming step, each with the drive request that it has made for each of its joints.
    requests: Vec<(Reach, Vec<(JointId, usize)>)>,
    references: BTreeMap<BodyId, Reference>,
}

impl Reaches {
    pub(super) fn forget(&mut self, body: BodyId) {
        self.references.remove(&body);
    }
}

/// The part of a mechanism that moves a body.
struct Arm {
    tree: KinematicTree,
    measured: Vec<f64>,
    tip: usize,
    base: usize,
    /// The hinges and sliders between those two links.
    chain: Vec<usize>,
    /// Those, and all that constraints tie to them.
    is_used: Vec<bool>,
}

impl Arm {
    /// Roughly its length when stretched out.
    fn size(&self, point: DVec3) -> f64 {
        let (poses, mut size) = (self.tree.poses(&self.measured), 0.0);
        let mut last = poses[self.tip].origin + poses[self.tip].rotation * point;
        for joint in self.chain.iter().map(|&joint| &self.tree.joints[joint]) {
            let at = poses[joint.ends[0]].then(joint.frames[0]).origin;
            size += at.distance(std::mem::replace(&mut last, at));
            let [low, high] = joint.limits();
            size +=
                if joint.kind.is_hinge() || (high - low).is_infinite() { 0.0 } else { (high - low) / 2.0 };
        }
        if size > 1e-3 { size } else { 1.0 }
    }

    /// Which of the free joints to drive. Each constraint makes one joint follow the others, and a motor on that one too
    /// would only fight them. Gaussian elimination finds these, and prefers joints that have no drive of their own.
    fn driven(&self, solver: &Solver, coordinates: &[f64]) -> Vec<bool> {
        let mut is_driven = solver.is_free.clone();
        let mut rows: Vec<Vec<f64>> =
            solver.rows(coordinates, None).into_iter().map(|row| row.gradient).collect();
        while let Some(row) = rows.pop() {
            let size = |joint: usize| (row[joint] * solver.unit(joint)).abs();
            let candidates = (0..row.len()).filter(|&joint| is_driven[joint]);
            let least = candidates.clone().map(size).fold(1e-3, f64::max) * 1e-3;
            let follower = candidates.filter(|&joint| size(joint) > least).max_by_key(|joint| {
                let effort = self.tree.joints[*joint].kind.dof().map_or(0.0, |dof| dof.max_effort);
                (effort == 0.0, effort.is_infinite(), !self.chain.contains(joint))
            });
            let Some(follower) = follower else { continue };
            is_driven[follower] = false;
            for other in &mut rows {
                let factor = other[follower] / row[follower];
                other.iter_mut().zip(&row).for_each(|(part, own)| *part -= factor * own);
            }
        }
        is_driven
    }
}

impl RapierWorld {
    fn arm(&self, reach: &Reach) -> Result<Arm, ReachError> {
        let (mut tree, measured) = self.kinematic_tree(&self.tied_joints(&[reach.body]));
        let tip = tree.link_of(reach.body).ok_or(ReachError::NoJoints)?;
        let (mut base, mut chain) = (tip, Vec::new());
        let is_base = |link: usize| reach.base.is_some() && tree.links[link].body == reach.base;
        for (joint, parent) in tree.above(tip) {
            if is_base(base) {
                break;
            }
            chain.extend(tree.joints[joint].kind.dof().map(|_| joint));
            base = parent;
        }
        if reach.base.is_some() && !is_base(base) {
            return Err(ReachError::BaseNotAbove);
        }
        let mut is_used = vec![false; measured.len()];
        chain.iter().for_each(|&joint| is_used[joint] = true);
        tree.spread(&mut is_used);
        is_used
            .iter_mut()
            .zip(&tree.joints)
            .for_each(|(is_used, joint)| *is_used &= joint.kind.dof().is_some());
        match (chain.len(), tree.constraints.len()) {
            (0, _) => Err(ReachError::NoJoints),
            (_, count) if count > MAX_CONSTRAINTS => {
                Err(ReachError::TooManyConstraints { max: MAX_CONSTRAINTS })
            }
            _ => Ok(Arm { tree, measured, tip, base, chain, is_used }),
        }
    }

    /// The joints that a reach would use.
    pub fn reach_joints(&self, reach: &Reach) -> Result<Vec<JointId>, ReachError> {
        let arm = self.arm(reach)?;
        Ok(arm
            .tree
            .joints
            .iter()
            .zip(arm.is_used)
            .filter(|(_, is_used)| *is_used)
            .map(|(joint, _)| joint.id)
            .collect())
    }

    /// Takes a place among the drives of each of `joints`. Their speeds are planned once all drives are known.
    pub fn request_reach(&mut self, reach: &Reach, joints: &[JointId], share: f64) {
        let mut places = Vec::new();
        for &joint in joints {
            let idle = Load::Motor { axis: Axis::Joint(joint), speed: 0.0, gain: 0.0, max_effort: 0.0 };
            places.push((joint, self.drives.request_count()));
            self.apply(self.joint_settings(joint).body, &idle, share);
        }
        self.reaches.requests.push((reach.clone(), places));
    }

    /// Turns the reaches into motors. Each does without the joints that newer drives have taken from it.
    pub(in crate::physics::rapier) fn plan_reaches(&mut self) {
        if self.reaches.requests.is_empty() && self.reaches.references.is_empty() {
            return;
        }
        let Reaches { requests, mut references } = std::mem::take(&mut self.reaches);
        let newest = self.drives.newest_requests();
        for (reach, places) in requests.iter().rev() {
            let own: BTreeMap<JointId, usize> =
                places.iter().copied().filter(|(joint, place)| newest.get(joint) == Some(place)).collect();
            if !own.is_empty()
                && self.contains(reach.body)
                && let Ok(arm) = self.arm(reach)
            {
                let reference = self.plan(reach, &arm, &own, references.remove(&reach.body));
                self.reaches.references.entry(reach.body).or_insert(reference);
            }
        }
        // A newer drive may last for only part of the step, and then does the same for the rest of it.
        for (joint, place) in requests.iter().flat_map(|(_, places)| places) {
            *self.drives.requested(*place) = *self.drives.requested(newest[joint]);
        }
    }

    fn plan(
        &mut self,
        reach: &Reach,
        arm: &Arm,
        own: &BTreeMap<JointId, usize>,
        last: Option<Reference>,
    ) -> Reference {
        let (tree, dt, count) = (&arm.tree, self.dt, arm.measured.len());
        let dof = |joint: usize| tree.joints[joint].kind.dof();
        let max_effort = |joint: usize| {
            let given = if tree.joints[joint].kind.is_hinge() { reach.max_torque } else { reach.max_force };
            given.or(dof(joint).map(|dof| dof.max_effort)).unwrap_or(0.0)
        };
        let is_free = (0..count).map(|joint| arm.is_used[joint] && own.contains_key(&tree.joints[joint].id));
        let mut solver =
            Solver { tree, is_free: is_free.collect(), size: arm.size(reach.point), margin: LIMIT_MARGIN };
        let is_driven = arm.driven(&solver, &arm.measured);
        // A joint with no strength, which follows no other, goes its own way.
        (0..count).for_each(|joint| solver.is_free[joint] &= !is_driven[joint] || max_effort(joint) > 0.0);

        let mut last = last.unwrap_or_default();
        let joints: Vec<JointId> = tree.joints.iter().map(|joint| joint.id).collect();
        let (mut coordinates, mut changes, mut start) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, &id) in joints.iter().enumerate() {
            let kept = last.joints.binary_search(&id).ok().filter(|_| solver.is_free[joint]);
            let speed = if arm.is_used[joint] { self.joint_shaft(self.joint(id)).speed } else { 0.0 };
            let (at, change) = kept.map_or((arm.measured[joint], speed * dt), |kept| {
                (last.coordinates[kept], last.changes[kept])
            });
            coordinates.push(at);
            changes.push(change);
            start.push(if solver.is_free[joint] { at } else { at + change });
        }
        if last.joints != joints {
            (last.detour, last.searched) = (None, None);
        }
        let mut reference = Reference { joints, coordinates, changes, ..last };

        let poses = tree.poses(&reference.coordinates);
        let goal = Transform { origin: reach.goal, rotation: reach.rotation.unwrap_or_default() };
        let task = Task { link: arm.tip, point: reach.point, goal, has_rotation: reach.rotation.is_some() };
        let next = reference.advance(reach, &solver, &task, poses[arm.base], &start, dt);

        // All the joints slow down together, which keeps the tip on its line.
        let max_speed = |joint: usize| match dof(joint).map_or(f64::INFINITY, |dof| dof.max_speed) {
            f64::INFINITY if tree.joints[joint].kind.is_hinge() && arm.chain.contains(&joint) => {
                MAX_TURN_RATE
            }
            max => max,
        };
        let free = (0..count).filter(|&joint| solver.is_free[joint]);
        let travel = task.tip(&tree.poses(&next)).origin.distance(task.tip(&poses).origin);
        let shares = free.clone().map(|joint| max_speed(joint) * dt / (next[joint] - start[joint]).abs());
        let share = shares.fold((reach.max_speed * dt / travel).min(1.0), f64::min);
        reference.coordinates.clone_from(&start);
        for joint in free {
            let (id, change) = (tree.joints[joint].id, share * (next[joint] - start[joint]));
            (reference.coordinates[joint], reference.changes[joint]) = (start[joint] + change, change);
            if is_driven[joint] {
                let error = start[joint] - arm.measured[joint];
                let (max_effort, max) = (max_effort(joint), max_speed(joint));
                let closing = closing_speed(error, max_effort, || Some(self.driven_inertia(id)), dt);
                let speed = (change / dt + closing).clamp(-max, max);
                *self.drives.requested(own[&id]) =
                    Load::Motor { axis: Axis::Joint(id), speed, gain: f64::INFINITY, max_effort };
            }
        }
        reference
    }
}
