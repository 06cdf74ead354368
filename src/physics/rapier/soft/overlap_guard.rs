//! Refuses soft bodies that are made one upon another, since every two of them would collide at every vertex.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::physics::invalid::{InvalidField, Violation};

const MAX_OVERLAPPING: u8 = 8;

/// How many of the soft bodies made since the last step have a vertex in each cell of a grid. A cell is as wide as a
/// vertex, so each radius has a grid of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OverlapGuard(BTreeMap<(u32, [i64; 3]), u8>);

impl OverlapGuard {
    /// Counts a new soft body in, unless most of it lies in cells that are full. Ropes may share an anchor.
    pub fn admit(&mut self, vertices: &[Vec3], radius: f32) -> Result<(), InvalidField> {
        let cell =
            |vertex: &Vec3| (radius.to_bits(), (vertex / (2.0 * radius)).round().as_i64vec3().to_array());
        let cells: BTreeSet<_> = vertices.iter().map(cell).collect();
        let full = cells.iter().filter(|cell| self.0.get(cell) == Some(&MAX_OVERLAPPING)).count();
        if 2 * full > cells.len() {
            return Err(Violation::Overlapping { max: MAX_OVERLAPPING }.of("at"));
        }
        for cell in cells {
            let count = self.0.entry(cell).or_default();
            *count = MAX_OVERLAPPING.min(*count + 1);
        }
        Ok(())
    }
}
