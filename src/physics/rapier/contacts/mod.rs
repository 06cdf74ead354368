//! Collision detection. The [`broad_phase`] finds pairs of shapes whose bounding boxes overlap. The [`narrow_phase`]
//! generates their contact points, which each [`pair`] keeps from step to step as a persistent manifold. [`surfaces`]
//! modifies them for conveyors and one-way platforms. [`touches`] turns them into the contact events that scripts see,
//! and [`listing`] tells a body's contacts when asked.

pub mod broad_phase;
pub mod layers;
mod listing;
pub mod narrow_phase;
mod new_pairs;
pub mod pair;
mod surfaces;
pub mod touches;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::pair::Pair;
use super::RapierWorld;
use super::bodies::BodyRecord;
use crate::physics::{BodyId, World};

/// The pair cache: every pair of shapes whose fat boxes overlap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pairs {
    slots: Vec<PairSlot>,
    free: Vec<u32>,
    /// By their parts, the lesser first.
    by_parts: FxHashMap<[u32; 2], u32>,
    /// By the index of the body.
    of_body: Vec<Vec<u32>>,
    /// How many are allowed beyond each shape's share; `None` for any number.
    spare: Option<usize>,
    /// Kept only for its capacity.
    candidates: Vec<[u32; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PairSlot {
    /// `None` while an island has it, and once it is gone.
    pair: Option<Box<Pair>>,
    pub parts: [u32; 2],
    pub bodies: [BodyId; 2],
    /// Its place in each body's list.
    places: [u32; 2],
    /// Whether its bodies may collide, once that has been asked.
    pub collides: Option<bool>,
    /// The last step in which its shapes came near enough to touch.
    pub near_at: u64,
    /// The last island search that visited it.
    pub visited_in: u64,
}

fn key([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl PairSlot {
    /// The body at the side away from `body`.
    pub fn across(&self, body: BodyId) -> BodyId {
        self.bodies[usize::from(self.bodies[0] == body)]
    }

    pub fn pair(&self) -> &Pair {
        self.pair.as_deref().expect("an island gives its pairs back")
    }

    pub fn pair_mut(&mut self) -> &mut Pair {
        self.pair.as_deref_mut().expect("an island gives its pairs back")
    }

    pub fn lend(&mut self) -> Box<Pair> {
        self.pair.take().expect("a pair is in one island at a time")
    }

    pub fn give_back(&mut self, pair: Box<Pair>) {
        self.pair = Some(pair);
    }
}

impl Pairs {
    pub fn slot(&self, index: u32) -> &PairSlot {
        &self.slots[index as usize]
    }

    pub fn slot_mut(&mut self, index: u32) -> &mut PairSlot {
        &mut self.slots[index as usize]
    }

    pub fn indices_of(&self, body: BodyId) -> &[u32] {
        self.of_body.get(body.index as usize).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, body: BodyId) -> impl Iterator<Item = &PairSlot> {
        self.indices_of(body).iter().map(|&index| self.slot(index))
    }

    /// Whether a slot holds a pair that has come near enough to touch in this step.
    pub fn is_near_in(&self, index: u32, step: u64) -> bool {
        self.slot(index).pair.is_some() && self.slot(index).near_at == step
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pair> {
        self.slots.iter().filter_map(|slot| slot.pair.as_deref())
    }

    fn insert(&mut self, pair: Pair) {
        let index = self.free.pop().unwrap_or(self.slots.len() as u32);
        let (parts, bodies) = (pair.parts, pair.bodies);
        let places = bodies.map(|body| {
            self.of_body.resize_with(self.of_body.len().max(body.index as usize + 1), Vec::new);
            let list = &mut self.of_body[body.index as usize];
            list.push(index);
            list.len() as u32 - 1
        });
        self.by_parts.insert(key(parts), index);
        let pair = Some(Box::new(pair));
        let slot = PairSlot { pair, parts, bodies, places, collides: None, near_at: 0, visited_in: 0 };
        match self.slots.get_mut(index as usize) {
            Some(free) => *free = slot,
            None => self.slots.push(slot),
        }
    }

    pub fn remove(&mut self, index: u32) {
        let PairSlot { parts, bodies, places, .. } = *self.slot(index);
        for (body, place) in bodies.into_iter().zip(places) {
            let list = &mut self.of_body[body.index as usize];
            list.swap_remove(place as usize);
            if let Some(&moved) = list.get(place as usize) {
                let moved = &mut self.slots[moved as usize];
                moved.places[usize::from(moved.bodies[1] == body)] = place;
            }
        }
        self.by_parts.remove(&key(parts));
        self.slots[index as usize].pair = None;
        self.free.push(index);
    }
}

impl RapierWorld {
    /// Wakes whatever may be resting on a body, or be held up by it.
    pub(super) fn wake_neighbours(&mut self, body: BodyId) {
        for place in 0..self.pairs.indices_of(body).len() {
            let slot = self.pairs.slot(self.pairs.indices_of(body)[place]);
            if !slot.pair().points.is_empty() {
                self.wake(slot.across(body));
            }
        }
    }

    pub(super) fn remove_pairs(&mut self, body: BodyId) {
        self.wake_neighbours(body);
        while let Some(&index) = self.pairs.indices_of(body).last() {
            self.pairs.remove(index);
        }
    }

    /// Clears the cached collision filtering of a body's pairs.
    pub(super) fn refilter(&mut self, body: BodyId) {
        for place in 0..self.pairs.indices_of(body).len() {
            let index = self.pairs.indices_of(body)[place];
            let depth = self.body(body).allowed_overlap(self.pairs.slot(index).across(body));
            let slot = self.pairs.slot_mut(index);
            slot.collides = None;
            slot.pair_mut().allow_overlap(depth);
        }
    }

    pub(super) fn may_collide(&self, a: BodyId, b: BodyId) -> bool {
        let (first, second) = (self.body(a), self.body(b));
        // The body with fewer joints is quicker to look through.
        let joint_excludes = match first.joints.len() <= second.joints.len() {
            true => first.joint_excludes(a, b, &self.joints),
            false => second.joint_excludes(b, a, &self.joints),
        };
        a != b
            && !(self.is_fixed(a) && self.is_fixed(b))
            && first.groups.test(second.groups)
            && !BodyRecord::pass((a, first), (b, second))
            && !joint_excludes
    }
}
