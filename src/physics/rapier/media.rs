//! The world's media, and the fluid at a point.

use glam::DVec3;

use super::RapierWorld;
use crate::physics::media::check_density;
use crate::physics::{AIR_DENSITY, Fluid, Invalid, Key, Medium};

impl RapierWorld {
    /// Makes a medium. Without a name, it gets one such as `medium-1`.
    pub fn add_medium(&mut self, name: Option<&str>, medium: Medium) -> Result<Key, Invalid> {
        let key = self.media.add(name, medium)?;
        self.wake_all();
        Ok(key)
    }

    /// Takes a medium away, if it is still there.
    pub fn remove_medium(&mut self, key: Key) {
        self.media.remove(key);
        self.wake_all();
    }

    /// Fills with air whatever no medium fills.
    pub fn set_air(&mut self, density: f64) -> Result<(), Invalid> {
        check_density(density)?;
        if self.media.air.replace(density) != Some(density) {
            self.wake_all();
        }
        Ok(())
    }

    pub fn find_medium(&self, name: &str) -> Option<Key> {
        self.media.table.find(name)
    }

    /// `None` once the medium is gone.
    pub fn medium_name(&self, key: Key) -> Option<&str> {
        self.media.table.get(key).map(|entry| &*entry.name)
    }

    /// Every medium, in the order made.
    pub fn media(&self) -> Vec<Key> {
        self.media.table.keys()
    }

    /// The name of the medium at a point, or `None` where there is only air or nothing.
    pub fn medium_at(&self, point: DVec3) -> Option<&str> {
        self.media.at(point).map(|(name, _)| name)
    }

    /// `None` if there is no air.
    pub(super) fn air_density(&self) -> Option<f64> {
        self.media.air.or(self.flows.has_wind().then_some(AIR_DENSITY))
    }

    /// The medium or the air at a point, or `None` in a vacuum.
    pub fn fluid_at(&self, point: DVec3) -> Option<Fluid> {
        let (name, density) = match self.media.at(point) {
            Some((name, medium)) => (Some(name), medium.density),
            None => (None, self.air_density()?),
        };
        Some(Fluid { density, velocity: self.flows.velocity(name, point) })
    }
}
