//! Water, air and other fluids, which give bodies buoyancy and drag. A medium fills all that is below a level, or a
//! convex shape; the fluid itself is not simulated. Each shape of a body is clipped to the media that it is in
//! ([`immersion`]), and [`loads`] turns the submerged volumes and surfaces into a force and a torque.

mod immersion;
mod loads;
mod polyhedron;
mod revolution;
mod solid;

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use serde::{Deserialize, Serialize};

pub(super) use self::immersion::BodyPose;
pub(super) use self::loads::{FluidLoads, ImmersedBody, default_drag};
pub(super) use self::solid::ShapeVolume;
use super::invalid::{self, InvalidField, MAX_DISTANCE, Violation};
use super::plane::Plane;
use super::regions::{Regions, bounds_of_ball};
use super::{Key, Shape, SlotTable, hash_numbers};

/// The density of air at sea level, in kg/m³.
pub const AIR_DENSITY: f64 = 1.225;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    pub density: f64,
    pub velocity: DVec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Extent {
    /// Everything below this y.
    Below(f64),
    /// A convex shape, placed in the world.
    Within(Box<Shape>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Medium {
    pub density: f64,
    pub extent: Extent,
}

/// A medium with its name and its bounding planes.
type Ranked<'a> = (&'a Arc<str>, &'a Medium, &'a [Plane]);

impl Medium {
    fn level(&self) -> Option<f64> {
        if let Extent::Below(level) = self.extent { Some(level) } else { None }
    }

    fn contains(&self, point: DVec3) -> bool {
        match &self.extent {
            Extent::Below(level) => point.y < *level,
            Extent::Within(shape) => shape.collider.contains_point(&shape.pose(), point.as_vec3()),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Media {
    pub table: SlotTable<Medium>,
    /// The levels, from the lowest.
    levels: Vec<Key>,
    /// The shaped media by their slots, each with its number in the order made and the planes of its faces.
    shaped: BTreeMap<u32, (u64, Arc<[Plane]>)>,
    regions: Regions,
    made: u64,
    /// The density of the air, if one was given.
    pub air: Option<f64>,
}

pub(super) fn check_density(density: f64) -> Result<(), InvalidField> {
    invalid::positive("density", density, 1e-9, 1e9)
}

impl Media {
    pub fn add(&mut self, name: Option<&str>, medium: Medium) -> Result<Key, InvalidField> {
        check_density(medium.density)?;
        match &medium.extent {
            Extent::Below(level) => invalid::at_most("level", *level, MAX_DISTANCE)?,
            Extent::Within(shape) if shape.collider.is_convex() => {}
            Extent::Within(_) => return Err(Violation::HollowMedium.of("shape")),
        }
        self.table.check_free(name)?;
        let Extent::Within(shape) = &medium.extent else {
            let place = self.levels().take_while(|(_, other, _)| other.level() < medium.level()).count();
            let key = self.table.insert(name, "medium", medium);
            self.levels.insert(place, key);
            return Ok(key);
        };
        let walls = solid::faceted(shape).ok_or(Violation::HollowMedium.of("shape"))?.planes().collect();
        // The walls of a round shape stand a little outside it.
        let bounds = shape.collider.compute_aabb(&shape.pose()).scaled_wrt_center(Vec3::splat(1.1));
        let key @ (slot, _) = self.table.insert(name, "medium", medium);
        self.made += 1;
        self.shaped.insert(slot, (self.made, walls));
        self.regions.set(slot, bounds);
        Ok(key)
    }

    pub fn remove(&mut self, key @ (slot, _): Key) {
        if self.table.remove(key).is_some() {
            self.levels.retain(|other| *other != key);
            self.shaped.remove(&slot);
            self.regions.remove(slot);
        }
    }

    fn levels(&self) -> impl Iterator<Item = Ranked<'_>> {
        self.levels
            .iter()
            .filter_map(|key| self.table.get(*key))
            .map(|entry| (&entry.name, &entry.item, &[][..]))
    }

    /// The media that may reach into a box, those that displace others first: shapes from the newest, then levels
    /// from the lowest.
    fn ranked(&self, bounds: Aabb) -> impl Iterator<Item = Ranked<'_>> {
        self.rank(self.regions.intersecting(&bounds).collect())
    }

    fn rank(&self, mut slots: Vec<u32>) -> impl Iterator<Item = Ranked<'_>> {
        slots.sort_unstable_by_key(|slot| std::cmp::Reverse(self.shaped[slot].0));
        let shaped = slots.into_iter().filter_map(|slot| {
            let entry = self.table.get(self.table.key_at(slot)?)?;
            Some((&entry.name, &entry.item, &*self.shaped[&slot].1))
        });
        shaped.chain(self.levels())
    }

    /// 0 if there is no medium.
    pub fn greatest_density(&self) -> f64 {
        self.table.iter().map(|(_, entry)| entry.item.density).fold(0.0, f64::max)
    }

    pub fn at(&self, point: DVec3) -> Option<(&str, &Medium)> {
        self.ranked(bounds_of_ball(point, 0.0))
            .find(|(_, medium, _)| medium.contains(point))
            .map(|(name, medium, _)| (&**name, medium))
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        hash_numbers(hasher, self.air);
        for (_, medium, walls) in self.rank(self.shaped.keys().copied().collect()) {
            // A level has no walls.
            let offsets = walls.iter().map(|wall| wall.offset);
            hash_numbers(hasher, [medium.density].into_iter().chain(medium.level()).chain(offsets));
        }
    }
}
