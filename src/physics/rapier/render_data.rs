//! What is read of the world only to draw it.

use glam::DVec3;

use super::RapierWorld;
use crate::physics::{BodyId, Extent, JointId};

impl RapierWorld {
    /// A number that counts up in the order made, and is never reused.
    pub fn serial(&self, body: BodyId) -> u64 {
        self.bodies.get(body.key()).map_or(0, |entry| entry.serial)
    }

    /// Every body, in the order of their slots. Unlike `World::bodies`, it allocates nothing.
    pub fn unordered_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().map(|(key, _)| BodyId::from_key(key)).filter(|&body| !self.is_camera(body))
    }

    /// The corners of an axis-aligned box round each of a body's colliders, its planes apart.
    pub fn shape_bounds(&self, body: BodyId) -> impl Iterator<Item = [DVec3; 2]> {
        let parts = self.broad_phase.parts_of(body).iter().map(|&part| self.broad_phase.part(part));
        let bounds = parts.filter(|part| part.radius.is_finite()).map(|part| part.bounds);
        bounds.map(|bounds| [bounds.mins.as_dvec3(), bounds.maxs.as_dvec3()])
    }

    /// Where a joint holds the body that it names and the other, each in its own frame. With them comes the
    /// axis of a hinge or a slider, in the other's frame.
    pub fn joint_ends(&self, id: JointId) -> ([(Option<BodyId>, DVec3); 2], Option<DVec3>) {
        let (settings, [other, own]) = (self.joint(id).settings, self.joint(id).frames);
        let ends = [(Some(settings.body), own.origin), (settings.other, other.origin)];
        (ends, settings.kind.dof().map(|_| other.axis()))
    }

    /// Each medium's name and what it fills, in the order made.
    pub fn extents(&self) -> impl Iterator<Item = (&str, &Extent)> {
        let entries = self.media().into_iter().filter_map(|key| self.media.table.get(key));
        entries.map(|entry| (&*entry.name, &entry.item.extent))
    }
}
