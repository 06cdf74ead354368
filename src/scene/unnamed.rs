//! Which unnamed body of a form's last version a new one succeeds, in a reload.

use std::collections::{BTreeMap, VecDeque};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::physics::BodyId;

/// Bodies are known by where they were made. Their order would shift with each one that an edit adds or drops.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnnamedBodies {
    /// Each with the text of the call that made it.
    by_place: BTreeMap<[u64; 3], VecDeque<(BodyId, String)>>,
    count: usize,
}

fn key(at: Option<DVec3>) -> [u64; 3] {
    (at.unwrap_or_default() + 0.0).to_array().map(f64::to_bits)
}

impl UnnamedBodies {
    pub fn add(&mut self, body: BodyId, at: Option<DVec3>, call: &str) {
        self.by_place.entry(key(at)).or_default().push_back((body, call.into()));
        self.count += 1;
    }

    /// Whether the form made just one, which is then succeeded wherever the new one is put.
    pub fn is_single(&self) -> bool {
        self.count == 1
    }

    /// Takes the first that was made at this place, and that `is_alike` accepts.
    pub fn take(&mut self, at: Option<DVec3>, is_alike: impl Fn(BodyId, &str) -> bool) -> Option<BodyId> {
        let place = if self.is_single() { *self.by_place.keys().next()? } else { key(at) };
        let there = self.by_place.get_mut(&place)?;
        let index = there.iter().position(|(body, call)| is_alike(*body, call))?;
        there.remove(index).map(|(body, _)| body)
    }
}
