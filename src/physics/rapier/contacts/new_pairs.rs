//! The broad phase's pair finding, within a limit.
//!
//! Shapes that do not overlap have few neighbours each. Thousands that do, as after a mistake in units, would make
//! millions of pairs. So candidates are counted before any pair is made, and past the limit those bodies are frozen.

use super::pair::{Pair, Rolling};
use super::surfaces::Surfaces;
use super::{Pairs, key};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::BodyRecord;
use crate::physics::{BodyId, PairOverflow, StepReport};

/// The pairs that are allowed for each shape, beside the world's spare ones. A tight pile has about 13.
const PAIRS_PER_SHAPE: usize = 32;
/// Two shapes of one body make no pair, and so many of them count as one.
const SIBLINGS_PER_PAIR: usize = 64;
/// Once the limit is passed, a shape with more neighbours than this is frozen with its body.
const MAX_NEIGHBOURS: usize = 2 * PAIRS_PER_SHAPE;
/// When more fixed shapes than this have been placed, their pairs are found from the other side.
const MAX_FIXED_QUERIES: usize = 256;

impl Pairs {
    /// The maximum pairs that so many shapes may make.
    pub fn limit(&self, shapes: usize) -> usize {
        self.spare.unwrap_or(usize::MAX).saturating_add(PAIRS_PER_SHAPE * shapes)
    }
}

impl RapierWorld {
    /// Allows so many pairs of shapes beyond each shape's share.
    pub fn set_spare_pairs(&mut self, count: usize) {
        self.pairs.spare = Some(count);
    }

    /// Makes a pair for each two shapes that have come near each other, unless layers or groups keep them apart.
    pub(in crate::physics::rapier) fn find_new_pairs(&mut self, report: &mut StepReport) {
        let mut moved = self.broad_phase.take_moved();
        // Fixed shapes may overlap each other at no cost, as long as none of them looks for its neighbours.
        if moved.iter().filter(|&&part| self.is_fixed_part(part)).count() > MAX_FIXED_QUERIES {
            moved.clear();
            moved.extend(self.broad_phase.part_indices().filter(|&part| !self.is_fixed_part(part)));
        }
        moved.sort_unstable();
        let limit = self.pairs.limit(self.broad_phase.len());
        let mut found = std::mem::take(&mut self.pairs.candidates);
        if self.find_candidates(&moved, limit, &mut found).is_none() {
            self.freeze_overlapping(&mut moved, limit, report);
            found = Vec::new();
            self.find_candidates(&moved, usize::MAX, &mut found);
        }
        for indices in found.drain(..) {
            self.pairs.insert(self.new_pair(indices));
        }
        self.pairs.candidates = found;
        self.broad_phase.recycle(moved);
    }

    pub(super) fn new_pair(&self, indices: [u32; 2]) -> Pair {
        let parts = indices.map(|index| self.broad_phase.part(index));
        let [first, second] = parts.map(|part| {
            let body = self.body(part.body);
            body.shapes[part.shape_index as usize].coefficients(&body.settings)
        });
        let links = self.settings(parts[0].body).fellow_links(self.settings(parts[1].body));
        let shapes = parts.map(|part| part.shape_index);
        let by_rule = links.and_then(|[link, other]| link.friction(other, shapes, [first.0, second.0]));
        let friction = by_rule.unwrap_or(first.0.min(second.0));
        let mut pair = Pair::new(indices, parts, friction, first.1.max(second.1));
        let [first, second] = parts.map(|part| {
            let body = self.body(part.body);
            body.shapes[part.shape_index as usize]
                .material()
                .rolling_friction
                .unwrap_or(body.settings.rolling_friction)
        });
        let length = first.max(second);
        pair.rolling = (length > 0.0).then(|| Box::new(Rolling { length, ..Rolling::default() }));
        pair.surfaces = Surfaces::between(pair.bodies.map(|body| self.settings(body)));
        pair.allow_overlap(self.body(pair.bodies[0]).allowed_overlap(pair.bodies[1]));
        pair
    }

    fn is_fixed_part(&self, part: u32) -> bool {
        self.state(self.broad_phase.part(part).body).is_fixed()
    }

    /// The parts whose fat boxes meet this one's, and which it may collide with or shares a body with.
    fn neighbours(&self, index: u32) -> impl Iterator<Item = (u32, BodyId)> {
        let (body, is_fixed) = (self.broad_phase.part(index).body, self.is_fixed_part(index));
        let (groups, settings) = (self.body(body).groups, self.settings(body));
        let meets =
            move |other: &BodyRecord| groups.test(other.groups) && !settings.passes_through(&other.settings);
        let near =
            (!groups.filter.is_empty()).then(|| self.broad_phase.neighbours(index)).into_iter().flatten();
        let own_shape = self.broad_phase.part(index).shape_index;
        let near = near.filter(move |(_, part)| {
            let links = settings.link.as_ref().and_then(|_| settings.fellow_links(self.settings(part.body)));
            links.is_none_or(|[own, others]| own.shapes_meet(others, [own_shape, part.shape_index]))
        });
        near.map(|(other, part)| (other, part.body)).filter(move |&(_, other)| {
            !(is_fixed && self.state(other).is_fixed()) && (other == body || meets(self.body(other)))
        })
    }

    /// Lists the pairs that the `moved` parts, which are sorted, do not have yet. Returns `None` past the limit.
    fn find_candidates(&self, moved: &[u32], limit: usize, found: &mut Vec<[u32; 2]>) -> Option<()> {
        let (room, mut siblings) = (limit.saturating_sub(self.pairs.by_parts.len()), 0);
        for &index in moved {
            let (body, before) = (self.broad_phase.part(index).body, found.len());
            for (other, owner) in self.neighbours(index) {
                if owner == body {
                    siblings += 1;
                } else if (index < other || moved.binary_search(&other).is_err())
                    && !self.pairs.by_parts.contains_key(&key([index, other]))
                {
                    found.push([index, other]);
                }
            }
            if (found.len() > room && found.len() > before) || siblings / SIBLINGS_PER_PAIR > limit {
                return None;
            }
        }
        Some(())
    }

    /// Freezes the bodies whose parts have too many neighbours, and takes those parts out of `moved`.
    fn freeze_overlapping(&mut self, moved: &mut Vec<u32>, limit: usize, report: &mut StepReport) {
        let is_crowded =
            |&part: &u32| !self.is_fixed_part(part) && self.neighbours(part).nth(MAX_NEIGHBOURS).is_some();
        let crowded: Vec<u32> = moved.iter().copied().filter(is_crowded).collect();
        let Some(&first) = crowded.first() else { return };
        let body = self.broad_phase.part(first).body;
        let bounds = self.broad_phase.part(first).bounds;
        let gap =
            |(part, _)| f64::from(self.broad_phase.part(part).bounds.center().distance(bounds.center()));
        let spacing = self.neighbours(first).take(MAX_NEIGHBOURS).map(gap).fold(f64::INFINITY, f64::min);
        let mut overflow =
            PairOverflow { body, count: 0, limit, spacing, width: bounds.extents().max_element().into() };
        for part in crowded {
            let body = self.broad_phase.part(part).body;
            if !self.state(body).is_fixed() {
                self.remove_pairs(body);
                self.freeze(body);
                overflow.count += 1;
            }
        }
        // What is not frozen finds its pairs with what is.
        moved.clear();
        moved.extend(self.broad_phase.part_indices().filter(|&part| !self.is_fixed_part(part)));
        report.pair_overflow.get_or_insert(overflow);
    }
}
