//! Spatial queries: trigger zones, ray casts, shape casts, and the bodies near a point.

use glam::DVec3;

use super::{BodyId, InvalidField, MAX_DISTANCE, QueryFilter, QueryHit, Shape, ZoneId};

/// No two places at which things can be made are farther apart than this.
pub const MAX_QUERY_LENGTH: f64 = 4.0 * MAX_DISTANCE;

/// The part of a [`World`](super::World) that knows of shapes. Shapes are convex, and directions of unit length.
pub trait Space {
    /// Makes a zone at the world's point `at`, turned as its carrier is.
    fn add_zone(
        &mut self,
        name: Option<&str>,
        shape: Shape,
        at: DVec3,
        carrier: Option<BodyId>,
        layers: Option<Vec<String>>,
    ) -> Result<ZoneId, InvalidField>;
    /// Removes a zone, if it is still there. Every body inside it leaves.
    fn remove_zone(&mut self, zone: ZoneId);
    fn find_zone(&self, name: &str) -> Option<ZoneId>;
    /// `None` once the zone is gone.
    fn zone_name(&self, zone: ZoneId) -> Option<&str>;
    /// Every zone, in the order made.
    fn zones(&self) -> &[ZoneId];
    /// In the order in which they entered.
    fn bodies_in(&self, zone: ZoneId) -> Vec<BodyId>;
    fn in_zone(&self, body: BodyId, zone: ZoneId) -> bool;

    /// From within a solid, the hit is at the origin. In a host's world, the body that is hit may be one that the
    /// world does not contain.
    fn ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField>;
    /// A shape cast. The distance is how far the shape gets.
    fn cast(
        &self,
        shape: &Shape,
        origin: DVec3,
        direction: DVec3,
        max: f64,
        filter: &QueryFilter,
    ) -> Result<Option<QueryHit>, InvalidField>;
    /// The bodies with any part within `radius` of `p`, the nearest first.
    fn nearby(&self, p: DVec3, radius: f64, filter: &QueryFilter) -> Result<Vec<BodyId>, InvalidField>;
}

/// Orients a hit's normal against the direction of travel. A query that starts inside a body meets no surface.
pub fn orient_normal(normal: DVec3, direction: DVec3, distance: f64) -> DVec3 {
    match normal.try_normalize().filter(|_| distance > 0.0) {
        Some(normal) if normal.dot(direction) > 0.0 => DVec3::ZERO - normal,
        Some(normal) => normal + DVec3::ZERO,
        None => DVec3::ZERO - direction,
    }
}
