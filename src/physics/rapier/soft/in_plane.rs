//! Keeping soft bodies in the scene's plane. Rapier cannot lock an axis of a vertex, so after each of its steps every
//! vertex is put back at its depth.

use glam::DVec3;
use rapier3d::prelude::SoftBody;
use serde::{Deserialize, Serialize};

use super::{STILL, SoftBodies};
use crate::physics::rapier::RapierWorld;
use crate::physics::{ScenePlane, SoftForm};

/// A vertex that is this many metres from its depth is left alone, since to move it would keep its body awake.
const MAX_DRIFT: f32 = 5e-6;

/// The coordinates of a piece's vertices across the plane.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Depths {
    /// The plane and the version of the piece that they are of. A tear makes a new version.
    of: Option<(ScenePlane, u32)>,
    vertices: Vec<f32>,
}

impl Depths {
    fn hold(&mut self, piece: &mut SoftBody, plane: ScenePlane) {
        let (axis, of) = (plane.normal_axis(), Some((plane, piece.topology_version())));
        if self.of != of || self.vertices.len() != piece.num_particles() {
            *self =
                Self { of, vertices: piece.particle_positions().map(|position| position[axis]).collect() };
        }
        for (index, &depth) in self.vertices.iter().enumerate() {
            let (mut position, mut velocity) =
                (piece.particle_position(index), piece.particle_velocity(index));
            if (position[axis] - depth).abs() > MAX_DRIFT || velocity[axis].abs() > STILL {
                (position[axis], velocity[axis]) = (depth, 0.0);
                piece.set_particle_position(index, position);
                piece.set_particle_velocity(index, velocity);
            }
        }
    }
}

impl SoftBodies {
    /// Puts each vertex back at the depth that it had when this first saw it.
    pub(super) fn hold_in(&mut self, plane: Option<ScenePlane>) {
        for id in &self.order {
            let Some(soft) = self.table.get_mut(id.key()).map(|entry| &mut entry.item) else { continue };
            let Some(plane) = plane else {
                soft.depths.clear();
                continue;
            };
            soft.depths.resize_with(soft.pieces.len(), Depths::default);
            for (depths, &piece) in soft.depths.iter_mut().zip(&soft.pieces) {
                depths.hold(&mut self.engine.world.soft_bodies[piece], plane);
            }
        }
    }
}

impl RapierWorld {
    /// The part of gravity that can move a soft body.
    pub(super) fn soft_gravity(&self) -> DVec3 {
        self.plane.map_or(self.gravity, |plane| plane.project(self.gravity))
    }

    /// The way in which a slack rope starts to sag.
    pub(super) fn sag(&self, form: &SoftForm) -> DVec3 {
        let (Some(plane), SoftForm::Rope { from, to, .. }) = (self.plane, form) else { return self.gravity };
        let sideways = plane.normal().cross((*to - *from).try_normalize().unwrap_or(DVec3::X));
        if sideways.dot(self.gravity) < 0.0 { -sideways } else { sideways }
    }
}
