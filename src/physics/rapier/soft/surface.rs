//! The surfaces of soft bodies, as they are drawn and as queries see them.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::shape::{Capsule, Shape, Triangle};
use rapier3d::prelude::SoftBody;

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Mesh, SoftForm, SoftId};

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

    pub(super) fn measure_soft(&mut self, id: SoftId) {
        let (mut bounds, dt) = (Aabb::new_invalid(), self.dt as f32);
        for piece in self.softs.pieces(id) {
            let path =
                piece.particles().iter().flat_map(|at| [at.position(), at.position() - at.velocity() * dt]);
            bounds.merge(&Aabb::from_points(path).loosened(piece.particle_radius()));
        }
        self.softs.get_mut(id).bounds = bounds;
    }

    /// The box that holds it, and where it has been in the last step.
    pub(in crate::physics::rapier) fn soft_bounds(&self, id: SoftId) -> Aabb {
        self.softs.get(id).bounds
    }

    pub(in crate::physics::rapier) fn is_soft_awake(&self, id: SoftId) -> bool {
        !self.softs.pieces(id).all(SoftBody::is_sleeping)
    }

    pub(in crate::physics::rapier) fn is_attached_to(&self, id: SoftId, body: BodyId) -> bool {
        self.softs.get(id).attachments.iter().any(|tie| tie.body == body)
    }

    /// Whether `test` takes any element of its surface: a capsule for a rope's segment, or else a triangle. Each is in
    /// the world's frame, and comes with its mean velocity.
    pub(in crate::physics::rapier) fn any_element(
        &self,
        id: SoftId,
        mut test: impl FnMut(&dyn Shape, Vec3) -> bool,
    ) -> bool {
        let is_rope = matches!(self.soft_settings(id).form, SoftForm::Rope { .. });
        self.softs.pieces(id).any(|piece| {
            let at = |vertex: u32| piece.particle_position(vertex as usize);
            let velocity = |vertices: &[u32]| {
                let sum: Vec3 = vertices.iter().map(|&vertex| piece.particle_velocity(vertex as usize)).sum();
                sum / vertices.len() as f32
            };
            if is_rope {
                let mut segments = piece.edges().iter().map(|edge| edge.vertices);
                segments.any(|[a, b]| {
                    test(&Capsule::new(at(a), at(b), piece.particle_radius()), velocity(&[a, b]))
                })
            } else {
                let mut faces = piece.boundary().iter();
                faces.any(|&[a, b, c]| test(&Triangle::new(at(a), at(b), at(c)), velocity(&[a, b, c])))
            }
        })
    }

    /// Whether a point is in one of a solid's cells.
    pub(in crate::physics::rapier) fn soft_encloses(&self, id: SoftId, point: Vec3) -> bool {
        let encloses = |piece: &SoftBody| {
            piece.cells().iter().any(|cell| {
                let [a, b, c, d] =
                    cell.vertices.map(|vertex| (piece.particle_position(vertex as usize) - point).as_dvec3());
                // The point parts a tetrahedron into four, whose volumes have one sign if it is inside.
                let volumes = [b.dot(c.cross(d)), -a.dot(c.cross(d)), a.dot(b.cross(d)), -a.dot(b.cross(c))];
                let whole: f64 = volumes.iter().sum();
                whole != 0.0 && volumes.iter().all(|volume| volume / whole >= -1e-9)
            })
        };
        self.soft_bounds(id).contains_local_point(point) && self.softs.pieces(id).any(encloses)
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
