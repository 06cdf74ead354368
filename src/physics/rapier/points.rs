//! Named points, each of which follows a body.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::RapierWorld;
use crate::physics::invalid::{self, Invalid, Problem};
use crate::physics::{BodyId, World};

/// Each point's body, and its place in that body's frame.
pub(super) type Points = FxHashMap<String, (BodyId, DVec3)>;

impl RapierWorld {
    /// Names the point `at` of a body, given in its frame. The name goes when the body does.
    pub fn add_point(&mut self, name: &str, body: BodyId, at: DVec3) -> Result<(), Invalid> {
        invalid::place("point", at)?;
        if self.points.contains_key(name) {
            return Err(Problem::NameTaken.of("name"));
        }
        self.points.insert(name.into(), (body, at));
        self.body_mut(body).points.push(name.into());
        Ok(())
    }

    pub fn remove_point(&mut self, name: &str) {
        if let Some((body, _)) = self.points.remove(name) {
            self.body_mut(body).points.retain(|point| point != name);
        }
    }

    /// Where a named point is now, in the world.
    pub fn point(&self, name: &str) -> Option<DVec3> {
        self.points.get(name).map(|&(body, at)| self.position(body) + self.rotation(body) * at)
    }

    /// The name of every point, sorted.
    pub fn point_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.points.keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }
}
