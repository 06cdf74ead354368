//! Where a skinned mesh is. glTF places it by its joints, and not by its node. The two differ in a character from
//! Blender whose armature is scaled or turned.

use glam::DAffine3;
use serde_json::Value as Json;

use super::accessor::Buffers;
use super::index;
use crate::physics::mesh::file::MeshError;
use crate::physics::mesh::file::builder::Builder;
use crate::physics::mesh::file::graph::Node;

pub(super) struct Skeleton<'a> {
    nodes: &'a [Node<'a>],
    parents: Vec<Option<usize>>,
}

impl<'a> Skeleton<'a> {
    pub fn of(nodes: &'a [Node<'a>]) -> Self {
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| parents[child] = Some(parent));
        }
        Self { nodes, parents }
    }

    /// The transform of a mesh that goes rigidly with its skin's first joint. `None` if it has no joints.
    pub fn place(
        &self,
        skin: &Json,
        buffers: &mut Buffers,
        builder: &mut Builder,
    ) -> Result<Option<DAffine3>, MeshError> {
        let Some(joint) = index(&skin["joints"][0]).filter(|&joint| joint < self.nodes.len()) else {
            return Ok(None);
        };
        let mut transform = match index(&skin["inverseBindMatrices"]) {
            Some(accessor) => buffers.first_matrix(accessor, builder)?,
            None => DAffine3::IDENTITY,
        };
        for node in std::iter::successors(Some(joint), |&node| self.parents[node]) {
            builder.spend_instances(1)?;
            transform = self.nodes[node].transform * transform;
        }
        Ok(Some(transform))
    }
}
