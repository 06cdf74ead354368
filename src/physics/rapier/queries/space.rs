//! Zones and queries: [`RapierWorld`] as a [`Space`].

use glam::DVec3;

use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Hit, InvalidField, QueryFilter, Shape, Space, ZoneId};

impl Space for RapierWorld {
    fn add_zone(
        &mut self,
        name: Option<&str>,
        shape: Shape,
        at: DVec3,
        carrier: Option<BodyId>,
        layers: Option<Vec<String>>,
    ) -> Result<ZoneId, InvalidField> {
        self.add_zone(name, shape, at, carrier, layers)
    }

    fn remove_zone(&mut self, zone: ZoneId) {
        self.remove_zone(zone);
    }

    fn find_zone(&self, name: &str) -> Option<ZoneId> {
        self.find_zone(name)
    }

    fn zone_name(&self, zone: ZoneId) -> Option<&str> {
        self.zone_name(zone)
    }

    fn zones(&self) -> &[ZoneId] {
        self.zones()
    }

    fn bodies_in(&self, zone: ZoneId) -> Vec<BodyId> {
        self.zone_bodies(zone).collect()
    }

    fn in_zone(&self, body: BodyId, zone: ZoneId) -> bool {
        self.in_zone(body, zone)
    }

    fn ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<Hit>, InvalidField> {
        self.ray(origin, direction, max, filter)
    }

    fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<Hit>, InvalidField> {
        self.cast(shape, origin, direction, max, filter)
    }

    fn nearby(&self, p: DVec3, radius: f64, filter: &QueryFilter) -> Result<Vec<BodyId>, InvalidField> {
        self.nearby(p, radius, filter)
    }
}
