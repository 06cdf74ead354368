//! Winds and currents, as velocity fields that add up. A flow is a uniform velocity, a swirl and a source, everywhere
//! or within a shape. A script may add an arbitrary field, which it samples before each step at the points where the
//! physics will read it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::sync::Arc;

use glam::DVec3;
use rapier3d::parry::bounding_volume::Aabb;
use serde::{Deserialize, Serialize};

use super::invalid::{self, InvalidField};
use super::regions::{Regions, bounds_of_ball};
use super::{BodyId, Key, Shape, SlotTable, hash_numbers};

/// Where a flow's field was sampled for the coming step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FieldSample {
    /// At the body's centre of mass.
    Body(BodyId),
    /// At exactly this point, by the bits of its coordinates.
    Point([u64; 3]),
}

impl FieldSample {
    pub fn at(point: DVec3) -> Self {
        Self::Point(point.to_array().map(f64::to_bits))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flow {
    /// The name of the medium that it moves; `None` is the air.
    pub medium: Option<Arc<str>>,
    pub velocity: DVec3,
    /// The angular velocity with which the medium turns about `at`, as a solid would.
    pub swirl: DVec3,
    /// The speed away from `at`.
    pub outward: f64,
    pub at: DVec3,
    /// The region that it fills, placed at `at`; `None` is everywhere.
    pub shape: Option<Shape>,
    /// What the whole flow is multiplied by in the coming step: 0 while it is off.
    pub gain: f64,
    /// Samples of the script's field, before the gain. The physics cannot evaluate that field itself.
    pub samples: BTreeMap<FieldSample, DVec3>,
}

impl Flow {
    pub fn check(&self) -> Result<(), InvalidField> {
        invalid::speed("velocity", self.velocity)?;
        invalid::speed("swirl", self.swirl)?;
        invalid::speed("outward", DVec3::X * self.outward)?;
        invalid::place("at", self.at)
    }

    pub fn covers(&self, point: DVec3) -> bool {
        let inside =
            |shape: &Shape| shape.collider.contains_point(&shape.pose(), (point - self.at).as_vec3());
        self.shape.as_ref().is_none_or(inside)
    }

    /// Whether it is unbounded or convex, so that `covers` can tell what is inside.
    pub fn is_solid(&self) -> bool {
        self.shape.as_ref().is_none_or(|shape| shape.collider.is_convex())
    }

    /// The velocity at a point, without the field and before the gain.
    pub fn pattern(&self, point: DVec3) -> DVec3 {
        if !self.covers(point) {
            return DVec3::ZERO;
        }
        let arm = point - self.at;
        self.velocity + self.swirl.cross(arm) + arm.normalize_or_zero() * self.outward
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flows {
    table: SlotTable<Flow>,
    /// The slots of the unbounded flows, and a BVH of the others.
    everywhere: BTreeSet<u32>,
    regions: Regions,
    /// How many are in the air.
    winds: usize,
}

impl Flows {
    /// The sum of a medium's flows at a point; `None` is the air. A field counts if it was sampled at
    /// exactly this point.
    pub fn velocity(&self, medium: Option<&str>, point: DVec3) -> DVec3 {
        self.sum(medium, point, None)
    }

    /// The same at a point of a body, where a field that was not sampled is as at its centre of mass.
    pub fn velocity_for(&self, body: BodyId, medium: Option<&str>, point: DVec3) -> DVec3 {
        self.sum(medium, point, Some(body))
    }

    fn sum(&self, medium: Option<&str>, point: DVec3, body: Option<BodyId>) -> DVec3 {
        let bounds = bounds_of_ball(point, 0.0);
        let felt =
            self.near(&bounds).filter(|(_, flow)| flow.gain != 0.0 && flow.medium.as_deref() == medium);
        felt.map(|(_, flow)| {
            let of_body = || flow.samples.get(&FieldSample::Body(body?)).filter(|_| flow.covers(point));
            let sample =
                flow.samples.get(&FieldSample::at(point)).or_else(of_body).copied().unwrap_or_default();
            (flow.pattern(point) + sample) * flow.gain
        })
        .sum()
    }

    fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = (Key, &'a Flow)> {
        let slots = self.everywhere.iter().copied().chain(self.regions.intersecting(bounds));
        slots.filter_map(|slot| self.table.key_at(slot)).filter_map(|key| Some((key, self.get(key)?)))
    }

    pub fn each_at(&self, point: DVec3, visit: impl FnMut(Key)) {
        let bounds = bounds_of_ball(point, 0.0);
        self.near(&bounds).filter(|(_, flow)| flow.covers(point)).map(|(key, _)| key).for_each(visit);
    }

    /// Whether there is a flow in the air, on or off. If so, there is air.
    pub fn has_wind(&self) -> bool {
        self.winds > 0
    }

    /// Whether any medium may move in the coming step.
    pub fn is_flowing(&self) -> bool {
        self.iter().any(|(_, flow)| flow.gain != 0.0)
    }

    /// Whether anything is in a scripted field, which may start to move it at any time.
    pub fn is_field_felt(&self) -> bool {
        self.iter().any(|(_, flow)| !flow.samples.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &Flow)> {
        self.table.iter().map(|(key, entry)| (key, &entry.item))
    }

    pub fn find(&self, name: &str) -> Option<Key> {
        self.table.find(name)
    }

    pub fn name(&self, key: Key) -> Option<&str> {
        self.table.get(key).map(|entry| &*entry.name)
    }

    pub fn get(&self, key: Key) -> Option<&Flow> {
        self.table.get(key).map(|entry| &entry.item)
    }

    /// Sets a flow's gain and field samples for the coming step.
    pub fn prepare(&mut self, key: Key, gain: f64, samples: BTreeMap<FieldSample, DVec3>) {
        if let Some(entry) = self.table.get_mut(key) {
            (entry.item.gain, entry.item.samples) = (gain, samples);
        }
    }

    pub fn shift(&mut self, key: Key, at: DVec3) {
        if let Some(entry) = self.table.get_mut(key) {
            entry.item.at = at;
            self.index(key);
        }
    }

    /// Adds a flow, or replaces the one of that name and keeps its key.
    pub fn set(&mut self, name: Option<&str>, flow: Flow) -> Key {
        self.winds += usize::from(flow.medium.is_none());
        let key = name.and_then(|name| self.find(name));
        let key = match key.and_then(|key| Some((key, self.table.get_mut(key)?))) {
            Some((key, old)) => {
                self.winds -= usize::from(std::mem::replace(&mut old.item, flow).medium.is_none());
                key
            }
            None => self.table.insert(name, "flow", flow),
        };
        self.index(key);
        key
    }

    fn index(&mut self, key @ (slot, _): Key) {
        let Some(Flow { shape, at, .. }) = self.table.get(key).map(|entry| &entry.item) else { return };
        if let Some(shape) = shape {
            let sphere = shape.collider.compute_bounding_sphere(&shape.pose());
            self.regions.set(slot, bounds_of_ball(*at + sphere.center.as_dvec3(), sphere.radius.into()));
            self.everywhere.remove(&slot);
        } else {
            self.regions.remove(slot);
            self.everywhere.insert(slot);
        }
    }

    pub fn remove(&mut self, key @ (slot, _): Key) {
        if let Some(entry) = self.table.remove(key) {
            self.winds -= usize::from(entry.item.medium.is_none());
            self.everywhere.remove(&slot);
            self.regions.remove(slot);
        }
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for (_, flow) in self.iter() {
            hasher.write(flow.medium.as_deref().unwrap_or_default().as_bytes());
            let vectors = [flow.velocity, flow.swirl, flow.at];
            hash_numbers(hasher, vectors.iter().flat_map(DVec3::to_array).chain([flow.outward, flow.gain]));
        }
    }
}
