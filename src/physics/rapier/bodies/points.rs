//! Named points, each of which follows a body.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::invalid::{self, InvalidField};
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, PointId, World};

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::physics::rapier) struct NamedPoint {
    body: BodyId,
    /// In the body's frame.
    at: DVec3,
}

impl RapierWorld {
    /// Names the point `at` of a body, given in its frame. It goes when the body does.
    pub fn add_point(&mut self, name: &str, body: BodyId, at: DVec3) -> Result<PointId, InvalidField> {
        invalid::place("point", at)?;
        self.points.check_free(Some(name))?;
        let id = PointId::from_key(self.points.insert(Some(name), "point", NamedPoint { body, at }));
        self.body_mut(body).points.push(id);
        Ok(id)
    }

    /// Removes a point, if it is still there.
    pub fn remove_point(&mut self, id: PointId) {
        if let Some(entry) = self.points.remove(id.key()) {
            self.body_mut(entry.item.body).points.retain(|&point| point != id);
        }
    }

    pub fn find_point(&self, name: &str) -> Option<PointId> {
        self.points.find(name).map(PointId::from_key)
    }

    /// `None` once the point is gone.
    pub fn point_name(&self, id: PointId) -> Option<&str> {
        self.points.get(id.key()).map(|entry| &*entry.name)
    }

    /// Where a point is now, in the world.
    pub fn point(&self, id: PointId) -> DVec3 {
        let NamedPoint { body, at } =
            self.points.get(id.key()).expect("callers check that a point exists").item;
        self.position(body) + self.rotation(body) * at
    }

    /// A point's body, and where it is in that body's frame.
    pub fn point_on_body(&self, id: PointId) -> (BodyId, DVec3) {
        let point = &self.points.get(id.key()).expect("callers check that a point exists").item;
        (point.body, point.at)
    }

    /// Every point, in the order made.
    pub fn points(&self) -> Vec<PointId> {
        self.points.keys().into_iter().map(PointId::from_key).collect()
    }

    pub fn points_of(&self, body: BodyId) -> &[PointId] {
        &self.body(body).points
    }
}
