//! A host's world, as words see one.

use glam::{DQuat, DVec3};

use super::HostWorld;
use super::roster::Roster;
use crate::physics::{BodyId, Load, StepReport, Unsupported, World};

/// It is generic, so that a sensor costs one dynamic call and not two.
pub struct Adapter<'a, W: ?Sized> {
    pub roster: &'a Roster,
    pub world: &'a mut W,
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    #[inline]
    fn read(&self, body: BodyId, sense: impl FnOnce(&W, u64) -> [f64; 3]) -> DVec3 {
        self.roster.key(body).map_or(DVec3::ZERO, |key| sense(self.world, key).into())
    }
}

impl<W: HostWorld + ?Sized> World for Adapter<'_, W> {
    fn find(&self, name: &str) -> Option<BodyId> {
        self.roster.find(name)
    }

    fn contains(&self, body: BodyId) -> bool {
        self.roster.key(body).is_some()
    }

    fn name(&self, body: BodyId) -> &str {
        self.roster.name(body).unwrap_or_default()
    }

    fn has_tag(&self, body: BodyId, tag: &str) -> bool {
        self.roster.key(body).is_some_and(|key| self.world.has_tag(key, tag))
    }

    fn bodies(&self) -> Vec<BodyId> {
        self.roster.bodies()
    }

    fn body_count(&self) -> usize {
        self.roster.count()
    }

    fn position(&self, body: BodyId) -> DVec3 {
        self.read(body, W::position)
    }

    fn rotation(&self, body: BodyId) -> DQuat {
        self.roster.key(body).map_or(DQuat::IDENTITY, |key| DQuat::from_array(self.world.rotation(key)))
    }

    fn velocity(&self, body: BodyId) -> DVec3 {
        self.read(body, W::velocity)
    }

    fn angular_velocity(&self, body: BodyId) -> DVec3 {
        self.read(body, W::angular_velocity)
    }

    fn center_of_mass(&self, body: BodyId) -> DVec3 {
        self.read(body, W::center_of_mass)
    }

    fn mass(&self, body: BodyId) -> Result<f64, Unsupported> {
        self.world.mass(self.roster.key(body).ok_or(Unsupported)?)
    }

    fn impulse(&mut self, body: BodyId, linear: DVec3, angular: DVec3) -> Result<(), Unsupported> {
        self.world.apply_impulse(self.roster.key(body).ok_or(Unsupported)?, linear.into(), angular.into())
    }

    /// The words for the other loads refuse a world that has no joints and no motors.
    fn apply(&mut self, body: BodyId, load: &Load, share: f64) {
        if let (Some(key), Load::Wrench { force, torque }) = (self.roster.key(body), load) {
            self.world.add_load(key, (force * share).into(), (torque * share).into());
        }
    }

    /// The host steps its world itself, afterwards.
    fn step(&mut self, _dt: f64, report: &mut StepReport) {
        report.clear();
    }

    fn is_still(&self) -> bool {
        self.bodies().into_iter().all(|body| self.is_resting(body))
    }
}
