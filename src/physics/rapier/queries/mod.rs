//! Spatial queries: ray casts, shape casts, overlaps and trigger zones. Each takes its candidates from the broad
//! phase's tree, and then tests their shapes exactly. [`space`] has the entry points, and [`soft_bodies`] those for
//! ropes, cloth and soft solids.

pub mod overlap;
mod soft_bodies;
mod space;
pub mod swept_box;
pub mod zones;

use glam::{DQuat, DVec3};
use rapier3d::parry::bounding_volume::Aabb;
use serde::{Deserialize, Serialize};

use self::swept_box::{CastHit, SweptBox};
use super::RapierWorld;
use crate::physics::{BodyId, Shape, SoftId, World, orient_normal};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct QueryFilter {
    /// `None` for every layer.
    pub layers: Option<Vec<String>>,
    pub ignored: Vec<BodyId>,
    pub ignored_softs: Vec<SoftId>,
}

#[derive(Clone, Copy, Debug)]
pub struct QueryHit<Id = BodyId> {
    pub body: Id,
    pub point: DVec3,
    /// Points out of the body.
    pub normal: DVec3,
    pub distance: f64,
}

impl RapierWorld {
    pub(super) fn passes(&self, filter: &QueryFilter, body: BodyId) -> bool {
        !filter.ignored.contains(&body)
            && filter.layers.as_ref().is_none_or(|layers| layers.contains(&self.settings(body).layer))
    }

    /// The bodies whose bounds `is_near` takes, each once, by id. It must take whatever holds those too.
    pub(super) fn candidates(&self, filter: &QueryFilter, is_near: impl Fn(Aabb) -> bool) -> Vec<BodyId> {
        let near = self.broad_phase.parts_near(is_near).map(|(_, part)| part.body);
        let mut bodies: Vec<BodyId> = near.filter(|&body| self.passes(filter, body)).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Tries the shapes near a path. `test` is given each with its position, the inverse of its rotation and
    /// the distance to beat, and answers in that shape's frame.
    fn first_hit(
        &self,
        mut path: SweptBox,
        filter: &QueryFilter,
        test: impl Fn(&Shape, DVec3, DQuat, f64) -> Option<CastHit>,
    ) -> Option<QueryHit> {
        let mut first = None::<QueryHit>;
        // An early hit shortens the path, so that the bounds of most other shapes rule them out.
        let mut bodies = self.candidates(filter, |bounds| path.meets(bounds));
        let ahead = |body: BodyId| self.position(body).dot(path.direction);
        bodies.sort_by(|&a, &b| ahead(a).total_cmp(&ahead(b)));
        for body in bodies {
            let (origin, turn) = (self.position(body), self.rotation(body).normalize());
            for part in self.shapes(body) {
                let (at, rotation) = (origin + turn * part.at(), turn * part.rotation());
                if let Some(CastHit { distance, point, normal }) =
                    test(part, at, rotation.conjugate(), path.length)
                    && first.is_none_or(|first| (distance, body) < (first.distance, first.body))
                {
                    let normal = orient_normal(rotation * normal, path.direction, distance);
                    first = Some(QueryHit { body, point: at + rotation * point, normal, distance });
                    path.length = distance;
                }
            }
        }
        first
    }
}
