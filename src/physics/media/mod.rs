//! Water, air and other fluids: where each is, and what it does to a body.

use glam::DVec3;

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
#[derive(Clone, Debug)]
pub enum Extent {
    /// Everything below this y.
    Below(f64),
    /// A convex shape, placed in the world.
    Within(Box<Shape>),
}

#[derive(Clone, Debug)]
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
#[derive(Clone, Default)]
pub(super) struct Media {
    pub table: Table<Medium>,
    /// Where media overlap, the first of these is there: shapes from the newest, then levels from the lowest.
    order: Vec<Key>,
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
        let place = self.ranked().take_while(|(_, other)| height(other) < height(&medium)).count();
        let key = self.table.insert(name, "medium", medium);
        self.order.insert(place, key);
        Ok(key)
    }

    pub fn remove(&mut self, key: Key) {
        self.table.remove(key);
        self.order.retain(|&other| other != key);
    }

    /// Each medium with its name, those that displace others first.
    fn ranked(&self) -> impl Iterator<Item = (&str, &Medium)> {
        self.order.iter().filter_map(|&key| self.table.get(key)).map(|entry| (&*entry.name, &entry.item))
    }

    pub fn at(&self, point: DVec3) -> Option<(&str, &Medium)> {
        self.ranked().find(|(_, medium)| medium.contains(point))
    }
}
