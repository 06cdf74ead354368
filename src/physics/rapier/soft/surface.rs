//! Soft bodies as they are drawn.

use rapier3d::prelude::SoftBody;

use crate::physics::rapier::RapierWorld;
use crate::physics::{Mesh, SoftForm, SoftId};

impl RapierWorld {
    /// Counts the soft bodies in the order made.
    pub fn soft_serial(&self, id: SoftId) -> u64 {
        self.softs.table.get(id.key()).map_or(0, |entry| entry.serial)
    }

    /// One mesh for a cloth or a solid. A rope has one for each unbroken length, with its vertices in order
    /// and no triangles.
    pub fn soft_surfaces(&self, id: SoftId) -> Vec<Mesh> {
        if matches!(self.soft_settings(id).form, SoftForm::Rope { .. }) {
            return self.softs.pieces(id).flat_map(strands).collect();
        }
        let mut mesh = Mesh::default();
        for piece in self.softs.pieces(id) {
            let first = mesh.vertices.len() as u32;
            mesh.triangles
                .extend(piece.boundary().iter().map(|corners| corners.map(|corner| first + corner)));
            mesh.vertices.extend(piece.particle_positions());
        }
        vec![mesh]
    }
}

/// A tear numbers the vertices anew, so only the edges tell their order.
fn strands(piece: &SoftBody) -> Vec<Mesh> {
    let mut neighbours = vec![Vec::new(); piece.num_particles()];
    for [a, b] in piece.edges().iter().map(|edge| edge.vertices.map(|vertex| vertex as usize)) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let (mut strands, mut is_taken) = (Vec::new(), vec![false; neighbours.len()]);
    for end in (0..neighbours.len()).filter(|&vertex| neighbours[vertex].len() == 1) {
        let (mut vertices, mut next) = (Vec::new(), Some(end).filter(|&end| !is_taken[end]));
        while let Some(vertex) = next {
            is_taken[vertex] = true;
            vertices.push(piece.particle_position(vertex));
            next = neighbours[vertex].iter().copied().find(|&other| !is_taken[other]);
        }
        strands.extend((!vertices.is_empty()).then_some(Mesh { vertices, triangles: Vec::new() }));
    }
    strands
}
