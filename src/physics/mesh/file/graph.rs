//! The scene graph of a glTF or Collada file, flattened without recursion.

use glam::DAffine3;

use super::builder::Builder;
use super::{MeshError, no_such_node};

/// A longer name makes no point.
const MAX_NAME: usize = 256;

pub(super) struct Node<'a> {
    pub name: Option<&'a str>,
    /// Relative to its parent.
    pub transform: DAffine3,
    pub meshes: Vec<usize>,
    pub children: Vec<usize>,
    /// Whether it is no mesh, camera, light or bone.
    pub is_empty: bool,
}

/// Every index in it is valid.
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub roots: Vec<usize>,
    pub mesh_names: Vec<Option<&'a str>>,
}

impl Graph<'_> {
    /// Gives each mesh's transforms, and adds the named empty nodes to the builder's points. `base` is above the roots.
    pub fn flatten(&self, base: DAffine3, builder: &mut Builder) -> Result<Vec<Vec<DAffine3>>, MeshError> {
        let wanted = builder.options.node.as_deref();
        let is_wanted = |name: Option<&str>| wanted.is_none() || name == wanted;
        let names_node = self.nodes.iter().any(|node| is_wanted(node.name));
        let is_wanted_mesh = |mesh: usize| !names_node && is_wanted(self.mesh_names[mesh]);
        if let Some(wanted) =
            wanted.filter(|_| !names_node && !(0..self.mesh_names.len()).any(is_wanted_mesh))
        {
            let names = self.nodes.iter().map(|node| node.name).chain(self.mesh_names.iter().copied());
            return Err(no_such_node(wanted, names.flatten()));
        }

        let mut instances = vec![Vec::new(); self.mesh_names.len()];
        let mut pending: Vec<_> = self.roots.iter().rev().map(|&root| (root, base, false, 0)).collect();
        while let Some((index, parent, is_within, depth)) = pending.pop() {
            let node = &self.nodes[index];
            if depth >= self.nodes.len() {
                return Err("one of its nodes is inside itself".into());
            }
            builder.spend_instances(1 + node.children.len() + node.meshes.len())?;
            let (transform, is_within) = (parent * node.transform, is_within || is_wanted(node.name));
            for &mesh in node.meshes.iter().filter(|&&mesh| is_within || is_wanted_mesh(mesh)) {
                instances[mesh].push(transform);
            }
            if let Some(name) = node.name.filter(|name| (1..=MAX_NAME).contains(&name.len()))
                && is_within
                && node.is_empty
                && transform.translation.is_finite()
                && !builder.points.contains_key(name)
            {
                builder.points.insert(name.into(), transform.translation);
            }
            pending.extend(node.children.iter().rev().map(|&child| (child, transform, is_within, depth + 1)));
        }
        // A file may be a library of meshes, which no node places.
        if instances.iter().all(Vec::is_empty) {
            (0..instances.len())
                .filter(|&mesh| is_wanted_mesh(mesh))
                .for_each(|mesh| instances[mesh].push(base));
        }
        Ok(instances)
    }
}
