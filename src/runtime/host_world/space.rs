//! Zones, rays and casts in a host's world. The host lists what overlaps a zone, and entries and exits follow by
//! comparison.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::adapter::Adapter;
use super::exchange::StoredRegion;
use super::{HostWorld, Ray, Region};
use crate::physics::{
    InvalidField, MAX_QUERY_LENGTH, Occupant, QueryFilter, QueryHit, Shape, SlotTable, Space, Unsupported,
    Violation, ZoneCrossing, ZoneId, check_place, orient_normal,
};
use crate::runtime::prelude::*;

/// Stands in a hit for a body that scripts do not know.
const UNKNOWN_BODY: BodyId = BodyId::NONE;

#[derive(Clone, Serialize, Deserialize)]
struct HostZone {
    #[serde(with = "StoredRegion")]
    region: Region,
    /// The carrier, and the region's place in its frame.
    mount: Option<(BodyId, DVec3, DQuat)>,
    filter: QueryFilter,
    /// In the order in which they entered, with the names that their exits will need.
    inside: IndexMap<BodyId, Arc<str>, FxBuildHasher>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HostZones {
    all: SlotTable<HostZone>,
    /// In the order made.
    order: Vec<ZoneId>,
    /// What the coming report will tell.
    pub crossings: Vec<ZoneCrossing>,
    /// Those that went with their carriers, which the scene has yet to forget.
    pub dropped: Vec<ZoneId>,
}

fn unsupported(_: Unsupported) -> InvalidField {
    Violation::Unsupported.of("world")
}

impl HostZones {
    /// Makes every body leave for which `stay` is false.
    fn expel(&mut self, zone: ZoneId, stay: impl Fn(BodyId) -> bool) {
        let Some(entry) = self.all.get_mut(zone.key()) else { return };
        entry.item.inside.retain(|&body, name| {
            let stays = stay(body);
            if !stays {
                let (zone_name, body_name) = (entry.name.clone(), name.clone());
                self.crossings.push(ZoneCrossing {
                    zone,
                    zone_name,
                    body: Occupant::Body(body),
                    body_name,
                    enters: false,
                });
            }
            stays
        });
    }

    fn remove(&mut self, zone: ZoneId) {
        self.expel(zone, |_| false);
        self.all.remove(zone.key());
        self.order.retain(|&other| other != zone);
    }

    /// Bodies that have gone leave their zones, and the zones that they carried go with them.
    pub fn forget(&mut self, exists: impl Fn(BodyId) -> bool) {
        for zone in self.order.clone() {
            let mount = self.all.get(zone.key()).and_then(|entry| entry.item.mount);
            if mount.is_some_and(|(carrier, ..)| !exists(carrier)) {
                self.remove(zone);
                self.dropped.push(zone);
            } else {
                self.expel(zone, &exists);
            }
        }
    }
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    fn passes(&self, filter: &QueryFilter, key: u64) -> bool {
        !filter.ignored.iter().any(|&body| self.state.registry.key(body) == Some(key))
            && filter
                .layers
                .as_ref()
                .is_none_or(|layers| layers.iter().any(|layer| self.world.is_on_layer(key, layer)))
    }

    /// The known bodies in a region, each once, by id.
    fn within(&self, region: &Region, counts: impl Fn(u64) -> bool) -> Result<Vec<BodyId>, Unsupported> {
        let mut found = Vec::new();
        self.world.overlaps(region, &mut |key| {
            found.extend(self.state.registry.find_key(key).filter(|_| counts(key)))
        })?;
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn occupants(&self, zone: &HostZone) -> Result<Vec<BodyId>, Unsupported> {
        self.within(&zone.region, |key| !self.world.is_fixed(key) && self.passes(&zone.filter, key))
    }

    fn admit(&mut self, zone: ZoneId, occupants: &[BodyId]) {
        let (zones, registry) = (&mut self.state.zones, &self.state.registry);
        zones.expel(zone, |body| occupants.binary_search(&body).is_ok());
        let Some(entry) = zones.all.get_mut(zone.key()) else { return };
        for &body in occupants {
            entry.item.inside.entry(body).or_insert_with(|| {
                let (zone_name, name) =
                    (entry.name.clone(), Arc::<str>::from(registry.name(body).unwrap_or_default()));
                zones.crossings.push(ZoneCrossing {
                    zone,
                    zone_name,
                    body: Occupant::Body(body),
                    body_name: name.clone(),
                    enters: true,
                });
                name
            });
        }
    }

    /// Call when the host has stepped.
    pub(super) fn review_zones(&mut self) {
        for index in 0..self.state.zones.order.len() {
            let zone = self.state.zones.order[index];
            if let Some((carrier, offset, turn)) = self.zone(zone).and_then(|zone| zone.mount) {
                let (position, rotation) = (self.position(carrier), self.rotation(carrier));
                if let Some(entry) = self.state.zones.all.get_mut(zone.key()) {
                    entry.item.region.position = (position + rotation * offset).into();
                    entry.item.region.rotation = (rotation * turn).to_array();
                }
            }
            if let Some(Ok(occupants)) = self.zone(zone).map(|zone| self.occupants(zone)) {
                self.admit(zone, &occupants);
            }
        }
    }

    fn zone(&self, zone: ZoneId) -> Option<&HostZone> {
        self.state.zones.all.get(zone.key()).map(|entry| &entry.item)
    }

    fn known(&self, hit: super::Hit, direction: DVec3) -> QueryHit {
        let body = self.state.registry.find_key(hit.body).unwrap_or(UNKNOWN_BODY);
        let normal = orient_normal(hit.normal.into(), direction, hit.distance);
        QueryHit { body, point: hit.point.into(), normal, distance: hit.distance }
    }
}

impl<W: HostWorld + ?Sized> Space for Adapter<'_, W> {
    fn add_zone(
        &mut self,
        name: Option<&str>,
        shape: Shape,
        at: DVec3,
        carrier: Option<BodyId>,
        layers: Option<Vec<String>>,
    ) -> Result<ZoneId, InvalidField> {
        check_place("at", at)?;
        let mut region = Region::of(&shape, at).ok_or(unsupported(Unsupported))?;
        let mount = carrier.map(|body| {
            let rotation = self.rotation(body);
            region.position = (at + rotation * shape.at()).into();
            region.rotation = (rotation * shape.rotation()).to_array();
            (body, rotation.conjugate() * (at - self.position(body)) + shape.at(), shape.rotation())
        });
        let filter = QueryFilter { layers, ignored: carrier.into_iter().collect(), ..QueryFilter::default() };
        let zone = HostZone { region, mount, filter, inside: IndexMap::default() };
        let occupants = self.occupants(&zone).map_err(unsupported)?;
        let zones = &mut self.state.zones;
        zones.all.check_free(name)?;
        let zone = ZoneId::from_key(zones.all.insert(name, "zone", zone));
        zones.order.push(zone);
        self.admit(zone, &occupants);
        Ok(zone)
    }

    fn remove_zone(&mut self, zone: ZoneId) {
        self.state.zones.remove(zone);
    }

    fn find_zone(&self, name: &str) -> Option<ZoneId> {
        self.state.zones.all.find(name).map(ZoneId::from_key)
    }

    fn zone_name(&self, zone: ZoneId) -> Option<&str> {
        self.state.zones.all.get(zone.key()).map(|entry| &*entry.name)
    }

    fn zones(&self) -> &[ZoneId] {
        &self.state.zones.order
    }

    fn bodies_in(&self, zone: ZoneId) -> Vec<BodyId> {
        self.zone(zone).iter().flat_map(|zone| zone.inside.keys().copied()).collect()
    }

    fn in_zone(&self, body: BodyId, zone: ZoneId) -> bool {
        self.zone(zone).is_some_and(|zone| zone.inside.contains_key(&body))
    }

    fn ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField> {
        check_place("origin", origin)?;
        let ray =
            Ray { origin: origin.into(), direction: direction.into(), length: max.min(MAX_QUERY_LENGTH) };
        let hit = self.world.ray(&ray, &|key| self.passes(filter, key)).map_err(unsupported)?;
        Ok(hit.map(|hit| self.known(hit, direction)))
    }

    fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField> {
        check_place("origin", origin)?;
        let region = Region::of(shape, origin).ok_or(unsupported(Unsupported))?;
        let ray =
            Ray { origin: region.position, direction: direction.into(), length: max.min(MAX_QUERY_LENGTH) };
        let hit = self.world.cast(&region, &ray, &|key| self.passes(filter, key)).map_err(unsupported)?;
        Ok(hit.map(|hit| self.known(hit, direction)))
    }

    /// Only the host knows the bodies' shapes, so they are sorted by their centres.
    fn nearby(&self, p: DVec3, radius: f64, filter: &QueryFilter) -> Result<Vec<BodyId>, InvalidField> {
        check_place("p", p)?;
        let ball = Region::ball(p, radius.min(MAX_QUERY_LENGTH));
        let mut found = Vec::with_capacity(32);
        let mut add = |key| {
            if let Some(body) = self.state.registry.find_key(key).filter(|_| self.passes(filter, key)) {
                // The bits of numbers that are not negative are in the numbers' order.
                found.push((DVec3::from(self.world.center_of_mass(key)).distance_squared(p).to_bits(), body));
            }
        };
        self.world.overlaps(&ball, &mut add).map_err(unsupported)?;
        found.sort_unstable();
        found.dedup();
        Ok(found.into_iter().map(|(_, body)| body).collect())
    }
}
