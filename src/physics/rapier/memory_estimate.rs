//! How much memory a clone of the world takes. A test compares this with the allocator's count.

use rapier3d::prelude::Collider;

use super::RapierWorld;
use super::bodies::state::BodyState;
use super::contacts::broad_phase::BodyPart;
use super::contacts::pair::{ContactPoint, Pair};
use super::joints::JointRecord;

/// What is kept beside the main structures: names, settings, tables, trees and lists.
const BESIDE_BODY: usize = 900;
const BESIDE_PART: usize = 100;
const BESIDE_PAIR: usize = 100;
const BESIDE_JOINT: usize = 120;
/// With its terms and their loads.
const COUPLING: usize = 900;
/// With its share of the edges, the cells and the surface.
const SOFT_VERTEX: usize = 1500;

impl RapierWorld {
    /// Rapier does not serialise all that a soft body's contacts carry from step to step.
    pub fn is_stored_exactly(&self) -> bool {
        self.softs.is_empty()
    }

    /// An estimate. Shapes are shared with the original, and do not count.
    pub fn bytes_of_clone(&self) -> usize {
        let pair = |pair: &Pair| size_of::<Pair>() + pair.points.len() * size_of::<ContactPoint>();
        // The slots of what has been removed are copied too.
        self.states.len() * (size_of::<BodyState>() + BESIDE_BODY)
            + self.broad_phase.part_count() * (size_of::<BodyPart>() + size_of::<Collider>() + BESIDE_PART)
            + self.pairs.slot_count() * BESIDE_PAIR
            + self.pairs.iter().map(pair).sum::<usize>()
            + self.joints.len() * (size_of::<JointRecord>() + BESIDE_JOINT)
            + self.couplings.len() * COUPLING
            + self.vertex_count() * SOFT_VERTEX
    }
}
