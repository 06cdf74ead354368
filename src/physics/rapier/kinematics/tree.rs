//! A mechanism as a kinematic tree. Its bodies are *links*, and each hangs from a parent by one joint. The joints that
//! are left over close loops, and like couplings they are constraints on the tree's coordinates.
//!
//! A list of coordinates has a number for every joint, which is unused unless that is a hinge or a slider.

use glam::DVec3;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Transform;
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::joints::equations::Equations;
use crate::physics::rapier::joints::mechanism::breadth_first;
use crate::physics::{
    BodyId, BodyKind, CoupledSum, CouplingId, CouplingLaw, JointId, JointKind, World, rotation_by,
};

pub struct TreeJoint {
    pub id: JointId,
    pub kind: JointKind,
    /// The links of the other body and of the named one, and its frame in each.
    pub ends: [usize; 2],
    pub frames: [Transform; 2],
    /// The second frame in the first, for a joint that has no single coordinate.
    pub offset: Transform,
}

pub struct Link {
    /// `None` for the world.
    pub body: Option<BodyId>,
    /// Whether no joint can move it.
    pub is_anchored: bool,
    /// The joint that it hangs from, and the link at that joint's other end.
    pub parent: Option<(usize, usize)>,
    /// As it lies now.
    pose: Transform,
}

pub enum Constraint {
    /// This joint closes a loop.
    Loop(usize),
    /// A weighted sum of coordinates has this value.
    Sum(Vec<(usize, f64)>, f64),
}

pub struct KinematicTree {
    /// The world is the first.
    pub links: Vec<Link>,
    /// Sorted by id.
    pub joints: Vec<TreeJoint>,
    pub constraints: Vec<Constraint>,
    /// The links, each after its parent.
    order: Vec<usize>,
}

impl TreeJoint {
    pub fn limits(&self) -> [f64; 2] {
        self.kind.dof().and_then(|dof| dof.limits).unwrap_or([f64::NEG_INFINITY, f64::INFINITY])
    }

    /// Its second frame in its first.
    fn motion(&self, coordinate: f64) -> Transform {
        let Some(dof) = self.kind.dof() else { return self.offset };
        let along = DVec3::X * (coordinate - dof.start);
        match self.kind.is_hinge() {
            true => Transform { rotation: rotation_by(along), ..Transform::default() },
            false => Transform { origin: along, ..Transform::default() },
        }
    }

    /// Its constraint equations, with the Jacobians about the links' origins.
    pub fn equations(&self, poses: &[Transform], near: f64) -> Equations {
        let motions = self.ends.map(|link| BodyMotion {
            center: poses[link].origin,
            rotation: poses[link].rotation,
            ..BodyMotion::default()
        });
        Equations::new(&self.kind, &self.frames, motions.each_ref(), near)
    }
}

impl KinematicTree {
    pub fn link_of(&self, body: BodyId) -> Option<usize> {
        self.links.iter().position(|link| link.body == Some(body))
    }

    pub fn index_of(&self, joint: JointId) -> Option<usize> {
        self.joints.binary_search_by_key(&joint, |joint| joint.id).ok()
    }

    /// The joints from a link up to its root, each with the link above it.
    pub fn above(&self, link: usize) -> impl Iterator<Item = (usize, usize)> {
        std::iter::successors(self.links[link].parent, |&(_, parent)| self.links[parent].parent)
    }

    /// Forward kinematics: the pose of each link. The roots stay where they are.
    pub fn poses(&self, coordinates: &[f64]) -> Vec<Transform> {
        let mut poses: Vec<Transform> = self.links.iter().map(|link| link.pose).collect();
        for &link in &self.order {
            let Some((index, parent)) = self.links[link].parent else { continue };
            let joint = &self.joints[index];
            let across =
                joint.frames[0].then(joint.motion(coordinates[index])).then(joint.frames[1].inverse());
            poses[link] = poses[parent].then(if joint.ends[0] == parent { across } else { across.inverse() });
        }
        poses
    }

    /// The columns of a link's Jacobian: each hinge and slider above it, with the velocity of `point` and the angular
    /// velocity that a unit of its speed gives.
    pub fn jacobian(
        &self,
        poses: &[Transform],
        link: usize,
        point: DVec3,
    ) -> impl Iterator<Item = (usize, DVec3, DVec3)> {
        self.above(link).filter_map(move |(index, parent)| {
            let joint = &self.joints[index];
            joint.kind.dof()?;
            let frame = poses[joint.ends[0]].then(joint.frames[0]);
            let axis = if joint.ends[0] == parent { frame.axis() } else { -frame.axis() };
            Some(match joint.kind.is_hinge() {
                true => (index, axis.cross(point - frame.origin), axis),
                false => (index, axis, DVec3::ZERO),
            })
        })
    }

    /// The joints on which a constraint depends.
    fn joints_in(&self, constraint: &Constraint) -> Vec<usize> {
        match constraint {
            Constraint::Sum(terms, _) => terms.iter().map(|(joint, _)| *joint).collect(),
            &Constraint::Loop(closing) => {
                let [mut first, mut second] = self.joints[closing]
                    .ends
                    .map(|end| self.above(end).map(|(joint, _)| joint).collect::<Vec<_>>());
                while !first.is_empty() && first.last() == second.last() {
                    first.pop();
                    second.pop();
                }
                first.into_iter().chain(second).chain([closing]).collect()
            }
        }
    }

    /// Adds to the `moving` joints all that constraints tie to them, and drops the other constraints.
    pub fn spread(&mut self, moving: &mut [bool]) {
        let tied: Vec<Vec<usize>> = self.constraints.iter().map(|each| self.joints_in(each)).collect();
        let mut of_joint = vec![Vec::new(); moving.len()];
        for (constraint, joints) in tied.iter().enumerate() {
            joints.iter().for_each(|&joint| of_joint[joint].push(constraint));
        }
        let mut is_reached = vec![false; tied.len()];
        let mut waiting: Vec<usize> = (0..moving.len()).filter(|&joint| moving[joint]).collect();
        while let Some(joint) = waiting.pop() {
            for &constraint in &of_joint[joint] {
                if !std::mem::replace(&mut is_reached[constraint], true) {
                    waiting.extend(
                        tied[constraint]
                            .iter()
                            .filter(|&&other| !std::mem::replace(&mut moving[other], true)),
                    );
                }
            }
        }
        let mut is_reached = is_reached.into_iter();
        self.constraints.retain(|_| is_reached.next() == Some(true));
    }

    pub fn has_loops(&self) -> bool {
        self.constraints.iter().any(|constraint| matches!(constraint, Constraint::Loop(_)))
    }

    /// Chooses the tree's joints by Kruskal's algorithm, and hangs the links from the anchored ones. A part that
    /// floats hangs from its oldest body that no joint names first.
    fn span(&mut self) {
        let mut sets: Vec<usize> = self
            .links
            .iter()
            .enumerate()
            .map(|(index, link)| if link.is_anchored { 0 } else { index })
            .collect();
        let mut neighbours = vec![Vec::new(); self.links.len()];
        let mut is_child = vec![false; self.links.len()];
        // A ball joint in the tree would have to keep its rotation, so it had better be the one that closes a loop.
        let mut joints: Vec<usize> = (0..self.joints.len()).collect();
        joints.sort_by_key(|&index| {
            let kind = &self.joints[index].kind;
            kind.dof().is_none() && *kind != JointKind::Weld
        });
        for index in joints {
            let [other, named] = self.joints[index].ends;
            let [first, second] = [other, named].map(|link| representative(&mut sets, link));
            if first == second {
                self.constraints.push(Constraint::Loop(index));
                continue;
            }
            sets[first.max(second)] = first.min(second);
            neighbours[other].push((index, named));
            neighbours[named].push((index, other));
            is_child[named] = true;
        }
        let mut roots: Vec<usize> = (0..self.links.len()).collect();
        roots.sort_by_key(|&link| (!self.links[link].is_anchored, is_child[link], self.links[link].body));
        let mut is_hung = vec![false; self.links.len()];
        for root in roots {
            if std::mem::replace(&mut is_hung[root], true) {
                continue;
            }
            let mut next = self.order.len();
            self.order.push(root);
            while let Some(&parent) = self.order.get(next) {
                for &(joint, child) in &neighbours[parent] {
                    if !std::mem::replace(&mut is_hung[child], true) {
                        self.links[child].parent = Some((joint, parent));
                        self.order.push(child);
                    }
                }
                next += 1;
            }
        }
    }
}

/// The root of an item in a union-find forest, whose path it halves.
fn representative(sets: &mut [usize], mut item: usize) -> usize {
    while sets[item] != item {
        sets[item] = sets[sets[item]];
        item = sets[item];
    }
    item
}

impl RapierWorld {
    /// A tether or a spring does not fix where its bodies are.
    fn rigid_joints(&self, body: BodyId) -> impl Iterator<Item = JointId> {
        self.joints_of(body)
            .iter()
            .copied()
            .filter(|&joint| self.joint_settings(joint).kind.anchor().is_none())
    }

    fn is_fixed_base(&self, body: BodyId) -> bool {
        match self.state(body).kind {
            BodyKind::Dynamic => false,
            BodyKind::Fixed => true,
            BodyKind::Kinematic => {
                self.rigid_joints(body).all(|joint| self.joint_settings(joint).body != body)
            }
        }
    }

    /// The couplings that hold a sum of this joint and others at a value.
    fn held_sums(&self, joint: JointId) -> impl Iterator<Item = (CouplingId, &[(JointId, f64)], f64)> {
        self.couplings_of(joint).iter().filter_map(|&id| {
            let settings = self.coupling_settings(id);
            match (&settings.sum, &settings.law) {
                (CoupledSum::Joints(terms), &CouplingLaw::Held(Some(value))) => Some((id, &terms[..], value)),
                _ => None,
            }
        })
    }

    /// The joints, sorted, of all that joints and couplings tie to `seeds`. Two mechanisms that only stand on the same
    /// anchored body are not tied.
    pub(super) fn tied_joints(&self, seeds: &[BodyId]) -> Vec<JointId> {
        let bodies = breadth_first(seeds.iter().copied(), |body| {
            let coupled =
                |joint| self.held_sums(joint).flat_map(|(_, terms, _)| terms).map(|(joint, _)| *joint);
            let joints = self.rigid_joints(body).flat_map(move |joint| coupled(joint).chain([joint]));
            joints.flat_map(|joint| self.joint(joint).bodies()).filter(|&end| !self.is_fixed_base(end))
        });
        let mut joints: Vec<JointId> = bodies.keys().flat_map(|&body| self.rigid_joints(body)).collect();
        joints.sort_unstable();
        joints.dedup();
        joints
    }

    /// The tree of `joints`, which are sorted, and its coordinates now.
    pub(super) fn kinematic_tree(&self, joints: &[JointId]) -> (KinematicTree, Vec<f64>) {
        let mut bodies = IndexSet::<Option<BodyId>, FxBuildHasher>::from_iter([None]);
        let tree_joint = |&id: &JointId| {
            let (joint, kind) = (self.joint(id), self.joint_settings(id).kind);
            let [base, moving] = self.frames(joint);
            let measured = base.inverse().then(moving);
            let offset = match kind {
                JointKind::Weld => Transform::default(),
                JointKind::Ball | JointKind::BallLimits(_) => Transform { origin: DVec3::ZERO, ..measured },
                _ => measured,
            };
            let ends = [joint.settings.other, Some(joint.settings.body)].map(|end| bodies.insert_full(end).0);
            TreeJoint { id, kind, ends, frames: joint.frames, offset }
        };
        let tree_joints = joints.iter().map(tree_joint).collect();
        let link = |body: Option<BodyId>| Link {
            body,
            is_anchored: body.is_none_or(|body| self.is_fixed_base(body)),
            parent: None,
            pose: body.map_or_else(Transform::default, |body| Transform {
                origin: self.position(body),
                rotation: self.rotation(body),
            }),
        };
        let links = bodies.into_iter().map(link).collect();
        let mut tree =
            KinematicTree { links, joints: tree_joints, constraints: Vec::new(), order: Vec::new() };
        tree.span();
        let mut seen = IndexSet::<CouplingId, FxBuildHasher>::default();
        for (_, terms, mut value) in
            joints.iter().flat_map(|&joint| self.held_sums(joint)).filter(|(id, ..)| seen.insert(*id))
        {
            let mut inside = Vec::new();
            for &(joint, weight) in terms {
                match tree.index_of(joint) {
                    Some(index) => inside.push((index, weight)),
                    None => value -= weight * self.joint(joint).memory.reading,
                }
            }
            tree.constraints.push(Constraint::Sum(inside, value));
        }
        (tree, joints.iter().map(|&joint| self.joint(joint).memory.reading).collect())
    }
}
