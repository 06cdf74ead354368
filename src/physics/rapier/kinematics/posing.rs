//! Reading a mechanism's joints, and teleporting it to given values of them.

use glam::{DQuat, DVec3};

use super::Transform;
use super::inverse::{CONSTRAINT_WEIGHT, MAX_CONSTRAINTS, Solver};
use super::tree::{Constraint, KinematicTree};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::joints::JointMemory;
use crate::physics::{BodyId, JointId, JointKind, Placement, check_place};

/// By how much a pose may pass a limit or miss a constraint, in radians and in metres. Joints give a little, and a
/// pose that was read must be accepted back.
const SLACK: (f64, f64) = (2e-3, 1e-4);
/// Loops are closed again after each move of this many radians, so that they keep their assembly mode.
const STAGE: f64 = 0.2;
const MAX_STAGES: f64 = 256.0;
const ITERATIONS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointValue {
    /// A hinge's angle or a slider's travel.
    Number(f64),
    /// How a ball joint has turned its body, in that body's frame.
    Rotation(DQuat),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PoseError {
    OutsideLimits {
        joint: JointId,
        value: f64,
        limits: [f64; 2],
    },
    /// The coupling of these joints cannot be kept.
    Coupled(Vec<JointId>),
    /// The loop that this joint closes would be open.
    OpenLoop(JointId),
    TooFar,
    TooManyConstraints {
        max: usize,
    },
}

impl RapierWorld {
    /// `None` for a joint that a pose leaves out.
    pub fn joint_value(&self, id: JointId) -> Option<JointValue> {
        let joint = self.joint(id);
        if let JointKind::Ball | JointKind::BallLimits(_) = joint.settings.kind {
            let ([base, moving], own) = (self.frames(joint), joint.frames[1].rotation);
            let turn = own * base.rotation.conjugate() * moving.rotation * own.conjugate();
            return Some(JointValue::Rotation(turn.normalize()));
        }
        joint.settings.kind.dof().map(|_| JointValue::Number(joint.memory.reading))
    }

    /// The joints that have a value, in the mechanism that a body is part of.
    pub fn posed_joints(&self, body: BodyId) -> Vec<JointId> {
        self.tied_joints(&[body]).into_iter().filter(|&joint| self.joint_value(joint).is_some()).collect()
    }

    /// Gives joints these values, and leaves their mechanisms at rest. The other joints move only as far as couplings
    /// and loops make them. Nothing changes if it fails. Returns how many joints it has visited.
    pub fn set_pose(&mut self, values: &[(JointId, JointValue)]) -> Result<usize, PoseError> {
        self.carry_mechanisms();
        let seeds: Vec<BodyId> = values.iter().map(|&(joint, _)| self.joint_settings(joint).body).collect();
        let (mut tree, start) = self.kinematic_tree(&self.tied_joints(&seeds));
        let (mut goal, mut is_given) = (start.clone(), vec![false; start.len()]);
        for &(id, value) in values {
            let Some(index) = tree.index_of(id) else { continue };
            let joint = &mut tree.joints[index];
            is_given[index] = true;
            match value {
                JointValue::Number(value) => {
                    let slack = if joint.kind.is_hinge() { SLACK.0 } else { SLACK.1 };
                    goal[index] = within(id, value, joint.limits(), slack)?;
                }
                JointValue::Rotation(turn) => {
                    let own = joint.frames[1].rotation;
                    joint.offset.rotation = own.conjugate() * turn * own;
                }
            }
        }
        let mut moving = is_given.clone();
        tree.spread(&mut moving);
        if tree.constraints.len() > MAX_CONSTRAINTS {
            return Err(PoseError::TooManyConstraints { max: MAX_CONSTRAINTS });
        }
        let coordinates = keep_constraints(&tree, &start, &goal, &is_given, &moving)?;
        let poses = tree.poses(&coordinates);
        for (joint, _) in
            tree.joints.iter().zip(is_given).filter(|(joint, given)| *given && joint.kind.dof().is_none())
        {
            let equations = joint.equations(&poses, 0.0);
            for (coordinate, limits) in equations.coordinates().iter().zip(joint.kind.limits()) {
                within(joint.id, coordinate.value, limits, SLACK.0)?;
            }
            // A ball joint that closes a loop has whatever rotation the other joints leave it.
            let [base, moving] = [0, 1].map(|side| poses[joint.ends[side]].then(joint.frames[side]));
            if base.then(joint.offset).step_to(moving).angular.length() > SLACK.0 {
                return Err(PoseError::OpenLoop(joint.id));
            }
        }
        if poses.iter().any(|pose| check_place("pose", pose.origin).is_err()) {
            return Err(PoseError::TooFar);
        }
        self.place_tree(&tree, &poses, &coordinates);
        for &(id, _) in values {
            for body in self.joint(id).bodies() {
                self.pin(body);
            }
        }
        Ok(tree.joints.len())
    }

    fn place_tree(&mut self, tree: &KinematicTree, poses: &[Transform], coordinates: &[f64]) {
        for (link, pose) in tree.links.iter().zip(poses) {
            let Some(body) = link.body.filter(|_| !link.is_anchored) else { continue };
            let (at, rotation, zero) = (Some(pose.origin), Some(pose.rotation), Some(DVec3::ZERO));
            self.apply_placement(body, Placement { at, rotation, velocity: zero, angular_velocity: zero });
            self.reaches.forget(body);
            self.drives.forget_history(body);
        }
        for (joint, &coordinate) in tree.joints.iter().zip(coordinates) {
            let reading =
                if joint.kind.dof().is_some() { coordinate } else { self.joint(joint.id).memory.reading };
            self.joint_mut(joint.id).memory = JointMemory { reading, ..JointMemory::default() };
        }
    }
}

fn within(joint: JointId, value: f64, limits @ [low, high]: [f64; 2], slack: f64) -> Result<f64, PoseError> {
    match value < low - slack || value > high + slack {
        true => Err(PoseError::OutsideLimits { joint, value, limits }),
        false => Ok(value.clamp(low, high)),
    }
}

/// The coordinates in which the given joints are at `goal`, and the other `moving` ones keep the constraints.
fn keep_constraints(
    tree: &KinematicTree,
    start: &[f64],
    goal: &[f64],
    is_given: &[bool],
    moving: &[bool],
) -> Result<Vec<f64>, PoseError> {
    if tree.constraints.is_empty() {
        return Ok(goal.to_vec());
    }
    let count = start.len();
    let is_movable = |joint: usize| moving[joint] && tree.joints[joint].kind.dof().is_some();
    let arms = tree.joints.iter().map(|joint| joint.frames[1].origin.length());
    let size = Some(arms.fold(0.0, f64::max)).filter(|&arm| arm > 1e-6).unwrap_or(1.0);
    let is_free = (0..count).map(|joint| is_movable(joint) && !is_given[joint]).collect();
    let mut solver = Solver { tree, is_free, size, margin: 0.0 };
    let farthest =
        (0..count).map(|joint| (goal[joint] - start[joint]).abs() / solver.unit(joint)).fold(0.0, f64::max);
    let stages = if tree.has_loops() { (farthest / STAGE).ceil().clamp(1.0, MAX_STAGES) } else { 1.0 };
    let mut coordinates = start.to_vec();
    for left in (0..stages as u32).rev() {
        for joint in (0..count).filter(|&joint| is_given[joint]) {
            coordinates[joint] = goal[joint] + (start[joint] - goal[joint]) * f64::from(left) / stages;
        }
        solver.solve(&mut coordinates, None, if left == 0 { ITERATIONS } else { ITERATIONS / 10 });
    }
    let rows = solver.rows(&coordinates, None);
    let worst = rows.iter().max_by(|a, b| a.error.abs().total_cmp(&b.error.abs()));
    let broken =
        worst.filter(|row| row.error.abs() > SLACK.0 * CONSTRAINT_WEIGHT).and_then(|row| row.constraint);
    match broken.map(|index| &tree.constraints[index]) {
        Some(Constraint::Loop(closing)) => Err(PoseError::OpenLoop(tree.joints[*closing].id)),
        Some(Constraint::Sum(terms, _)) => {
            Err(PoseError::Coupled(terms.iter().map(|(joint, _)| tree.joints[*joint].id).collect()))
        }
        None => {
            // Whatever error is left is shared out, so that the joints start with no stress.
            solver.is_free = (0..count).map(is_movable).collect();
            solver.solve(&mut coordinates, None, ITERATIONS);
            Ok(coordinates)
        }
    }
}
