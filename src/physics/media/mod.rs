//! Water, air and other fluids: where each is, and what it does to a body.

mod immersion;
mod loads;
mod polyhedron;
mod revolution;
mod solid;

use std::hash::Hasher;
use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(super) use self::immersion::Stance;
pub(super) use self::loads::{Loads, Swimmer, usual_drag};
use self::polyhedron::Plane;
pub(super) use self::solid::Solid;
use super::invalid::{self, FARTHEST, Invalid, Problem};
use super::{Key, Shape, Table};

/// The density of air at sea level, in kg/m³.
pub const AIR_DENSITY: f64 = 1.225;

/// What is at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    pub density: f64,
    pub velocity: DVec3,
}

/// What a medium fills.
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

impl Medium {
    fn contains(&self, point: DVec3) -> bool {
        match &self.extent {
            Extent::Below(level) => point.y < *level,
            Extent::Within(shape) => shape.collider.contains_point(&shape.pose(), point.as_vec3()),
        }
    }
}

/// Every medium of a world.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Media {
    pub table: Table<Medium>,
    /// Where media overlap, the first of these is there: shapes from the newest, then levels from the lowest.
    /// With each shape are the planes of its faces.
    order: Vec<(Key, Arc<[Plane]>)>,
    /// The density of the air, if one was given.
    pub air: Option<f64>,
}

pub(super) fn check_density(density: f64) -> Result<(), Invalid> {
    invalid::positive("density", density, 1e-9, 1e9)
}

impl Media {
    pub fn add(&mut self, name: Option<&str>, medium: Medium) -> Result<Key, Invalid> {
        check_density(medium.density)?;
        match &medium.extent {
            Extent::Below(level) => invalid::at_most("level", *level, FARTHEST)?,
            Extent::Within(shape) if shape.collider.is_convex() => {}
            Extent::Within(_) => return Err(Problem::HollowMedium.of("shape")),
        }
        self.table.check_free(name)?;
        let height = |medium: &Medium| match medium.extent {
            Extent::Below(level) => level,
            Extent::Within(_) => f64::NEG_INFINITY,
        };
        let place = self.ranked().take_while(|(_, other, _)| height(other) < height(&medium)).count();
        let walls = match &medium.extent {
            Extent::Below(_) => Arc::default(),
            Extent::Within(shape) => {
                solid::faceted(shape).ok_or(Problem::HollowMedium.of("shape"))?.planes().collect()
            }
        };
        let key = self.table.insert(name, "medium", medium);
        self.order.insert(place, (key, walls));
        Ok(key)
    }

    pub fn remove(&mut self, key: Key) {
        self.table.remove(key);
        self.order.retain(|(other, _)| *other != key);
    }

    /// Each medium with its name and its walls, those that displace others first.
    fn ranked(&self) -> impl Iterator<Item = (&Arc<str>, &Medium, &[Plane])> {
        self.order
            .iter()
            .filter_map(|(key, walls)| self.table.get(*key).map(|entry| (&entry.name, &entry.item, &**walls)))
    }

    /// 0 if there is no medium.
    pub fn greatest_density(&self) -> f64 {
        self.ranked().map(|(_, medium, _)| medium.density).fold(0.0, f64::max)
    }

    pub fn at(&self, point: DVec3) -> Option<(&str, &Medium)> {
        self.ranked().find(|(_, medium, _)| medium.contains(point)).map(|(name, medium, _)| (&**name, medium))
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        let mut write = |number: f64| hasher.write(&(number + 0.0).to_le_bytes());
        self.air.into_iter().for_each(&mut write);
        for (_, medium, walls) in self.ranked() {
            write(medium.density);
            match medium.extent {
                Extent::Below(level) => write(level),
                Extent::Within(_) => walls.iter().for_each(|wall| write(wall.offset)),
            }
        }
    }
}
