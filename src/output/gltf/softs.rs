//! Ropes, cloth and soft solids, as skins with a joint for each vertex. Morph targets would need a weight
//! for every frame in every frame, and players limit their number.

use glam::{Mat4, Quat, Vec3};
use gltf_json::{Index, Node};

use super::document::{GltfBuilder, Paint};
use super::surface::Surface;
use super::track::NodeAnimation;
use crate::output::film::{SoftDesc, SoftFrame};

/// Loose, since a joint's rotation only changes a normal, or tilts one ring of a rope.
const TURN_TOLERANCE: f64 = 0.005;
/// A joint's number has 16 bits.
const MAX_JOINTS: usize = 1 << 16;

#[derive(Default)]
pub struct Softs {
    living: Vec<AnimatedSoft>,
    gone: Vec<AnimatedSoft>,
    /// How far from the y axis any vertex has been, along x or z.
    pub reach: f64,
    pub has_left_out: bool,
}

/// A soft body, until it tears.
struct AnimatedSoft {
    desc: SoftDesc,
    /// The joints as they began.
    rest: Vec<(Vec3, Quat)>,
    /// Each joint's y axis runs along a rope, or out of a surface.
    turns: Vec<Quat>,
    joints: Vec<NodeAnimation>,
    /// Of the joints' parent, which only shows and hides them.
    presence: NodeAnimation,
}

impl Softs {
    pub fn add(&mut self, time: f64, softs: &[SoftFrame]) {
        let mut gone = std::mem::take(&mut self.living);
        for soft in softs {
            if soft.positions.len() > MAX_JOINTS {
                self.has_left_out = true;
                continue;
            }
            let known = gone.iter().position(|actor| actor.desc == soft.desc);
            let mut actor = known.map_or_else(|| AnimatedSoft::new(&soft.desc), |index| gone.remove(index));
            actor.add(time, &soft.positions);
            self.living.push(actor);
            let reaches = soft.positions.iter().map(|at| f64::from(at.x.abs().max(at.z.abs())));
            self.reach = reaches.fold(self.reach, f64::max);
        }
        gone.iter_mut().for_each(|actor| actor.presence.hide(time));
        self.gone.append(&mut gone);
    }

    pub fn keys(&self) -> usize {
        self.gone.iter().chain(&self.living).flat_map(|actor| &actor.joints).map(NodeAnimation::keys).sum()
    }

    pub fn write(&self, document: &mut GltfBuilder) -> Vec<Index<Node>> {
        self.gone.iter().chain(&self.living).filter_map(|actor| actor.write(document)).flatten().collect()
    }
}

impl AnimatedSoft {
    fn new(desc: &SoftDesc) -> Self {
        Self {
            desc: desc.clone(),
            rest: Vec::new(),
            turns: vec![Quat::IDENTITY; desc.vertex_count],
            joints: (0..desc.vertex_count).map(|_| NodeAnimation::new(TURN_TOLERANCE)).collect(),
            presence: NodeAnimation::new(TURN_TOLERANCE),
        }
    }

    fn is_rope(&self) -> bool {
        self.desc.triangles.is_empty()
    }

    fn add(&mut self, time: f64, positions: &[Vec3]) {
        for (index, direction) in self.directions(positions).into_iter().enumerate() {
            // Each ring of a rope follows the one before it, so that the tube never twists.
            let from = self.turns[if self.is_rope() { index.saturating_sub(1) } else { index }];
            let arc =
                direction.try_normalize().map(|to| Quat::from_rotation_arc((from * Vec3::Y).normalize(), to));
            self.turns[index] = (arc.unwrap_or_default() * from).normalize();
            self.joints[index].place(time, positions[index].as_dvec3(), self.turns[index].as_dquat(), false);
        }
        if self.rest.is_empty() {
            self.rest = positions.iter().copied().zip(self.turns.iter().copied()).collect();
        }
        self.presence.show(time, glam::DVec3::ONE);
    }

    fn directions(&self, positions: &[Vec3]) -> Vec<Vec3> {
        if self.is_rope() {
            let along =
                |i: usize| positions[(i + 1).min(positions.len() - 1)] - positions[i.saturating_sub(1)];
            return (0..positions.len()).map(along).collect();
        }
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in &self.desc.triangles {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            triangle.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        normals
    }

    /// Gives the skinned mesh and the joints' parent.
    fn write(&self, document: &mut GltfBuilder) -> Option<[Index<Node>; 2]> {
        let SoftDesc { name, kind, color, radius, triangles, .. } = &self.desc;
        let surface = match self.is_rope() {
            true => Surface::tube(&self.rest, *radius as f32),
            false => Surface::sheet(&self.rest, triangles),
        };
        let name = if name.is_empty() { *kind } else { name.as_str() };
        let named = |name: String| Node { name: Some(name), ..Node::default() };
        let primitive = document.primitive(&surface)?;
        let material = document.material(Paint { color: *color, opacity: 1.0 }, true);
        let mesh = document.mesh(name, primitive, material);

        let joint =
            |(index, joint): (usize, &NodeAnimation)| joint.write(document, named(format!("{name} {index}")));
        let joints: Vec<_> = self.joints.iter().enumerate().map(joint).collect();
        let parent = Node { children: Some(joints.clone()), ..named(format!("{name} joints")) };
        let parent = self.presence.write(document, parent);
        let unbind = |&(at, turn): &(Vec3, Quat)| {
            Mat4::from_rotation_translation(turn.inverse(), turn.inverse() * -at)
        };
        let skin = document.skin(parent, joints, self.rest.iter().map(unbind));
        Some([document.node(Node { mesh: Some(mesh), skin: Some(skin), ..named(name.into()) }), parent])
    }
}
