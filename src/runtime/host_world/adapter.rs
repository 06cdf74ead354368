//! A host's world, presented to words as a `World`.
//!
//! If a body's pose there has become NaN, so would a load in its frame. Such loads are dropped, so that the NaN spreads
//! to no other body.

use std::any::Any;
use std::cell::{OnceCell, RefCell};

use glam::{DMat3, DQuat, DVec3};

use super::HostWorld;
use super::derived_sensors::{BodyHistory, HingeState};
use super::step::Hosted;
use super::touches::{HostContacts, list_contacts};
use crate::physics::{
    Axis, BodyId, Contact, Effort, JointId, Load, Shaft, ShaftRef, StepReport, Unsupported, World,
};

/// A body rests when it is slower than this, in m/s and rad/s, and gains speed more slowly than this, in m/s².
const RESTING: (f64, f64, f64) = (0.01, 0.05, 0.5);

/// It is generic, so that a sensor costs one dynamic call and not two.
pub struct Adapter<'a, W: ?Sized> {
    pub(super) state: &'a mut Hosted,
    pub(super) world: &'a mut W,
    /// Bodies that are not followed, but whose past has been asked for.
    wanted: RefCell<Vec<BodyId>>,
    /// What touches, if it has been asked while nobody listens for contacts.
    touches: OnceCell<Result<HostContacts, Unsupported>>,
    /// Where they touch, if that has been asked.
    contacts: OnceCell<Result<Vec<Contact>, Unsupported>>,
}

impl<'a, W: HostWorld + ?Sized> Adapter<'a, W> {
    pub fn new(state: &'a mut Hosted, world: &'a mut W) -> Self {
        Self { state, world, wanted: RefCell::default(), touches: OnceCell::new(), contacts: OnceCell::new() }
    }

    pub fn follow_wanted(&mut self) {
        for body in self.wanted.get_mut().drain(..).filter(|&body| self.state.registry.key(body).is_some()) {
            self.state.histories.follow(body);
        }
    }

    /// Reads a body's history. If it has none, it is tracked from now on.
    fn history<T>(&self, body: BodyId, read: impl FnOnce(&BodyHistory, u64) -> T) -> Result<T, Unsupported> {
        let key = self.key(body)?;
        Ok(match self.state.histories.get(body) {
            Some(history) => read(history, key),
            None => {
                let mut wanted = self.wanted.borrow_mut();
                if wanted.last() != Some(&body) {
                    wanted.push(body);
                }
                read(&BodyHistory::default(), key)
            }
        })
    }

    pub(super) fn key(&self, body: BodyId) -> Result<u64, Unsupported> {
        self.state.registry.key(body).ok_or(Unsupported)
    }

    pub(super) fn tensor(&self, body: BodyId) -> Result<DMat3, Unsupported> {
        Ok(DMat3::from_cols_array_2d(&self.world.inertia(self.key(body)?)?))
    }

    /// Drops all that is kept of bodies that have gone while scripts run.
    pub(super) fn drop_bodies(&mut self, bodies: &[BodyId]) {
        self.forget(bodies);
        self.touches.take();
        self.contacts.take();
        if let Some([now, _]) = &mut self.state.touches {
            bodies.iter().for_each(|&body| now.forget(body));
        }
    }

    #[inline(never)]
    fn apply_to_shaft(&mut self, body: BodyId, key: u64, load: &Load, share: f64) {
        match *load {
            Load::Motor { axis, .. } | Load::Servo { axis, .. } | Load::Pd { axis, .. } => {
                self.request_drive(body, axis, load, share)
            }
            Load::JointEffort { effort, .. } => {
                let Some(pivot) = HingeState::of(self.world, key) else { return };
                self.twist(key, pivot.carrier, pivot.axis * effort * share);
                self.state.motors.pushes.note(body, effort * share);
                self.state
                    .histories
                    .get_mut(body)
                    .into_iter()
                    .for_each(|history| history.effort += effort * share);
            }
            Load::Wrench { .. } | Load::Law { .. } => {}
        }
    }

    #[inline]
    fn read(&self, body: BodyId, sense: impl FnOnce(&W, u64) -> [f64; 3]) -> DVec3 {
        self.state.registry.key(body).map_or(DVec3::ZERO, |key| sense(self.world, key).into())
    }
}

impl<W: HostWorld + ?Sized> World for Adapter<'_, W> {
    fn find(&self, name: &str) -> Option<BodyId> {
        self.state.registry.find(name)
    }

    fn contains(&self, body: BodyId) -> bool {
        self.state.registry.key(body).is_some()
    }

    fn name(&self, body: BodyId) -> &str {
        self.state.registry.name(body).unwrap_or_default()
    }

    fn has_tag(&self, body: BodyId, tag: &str) -> bool {
        match self.state.made.tags(body) {
            Some(tags) => tags.iter().any(|own| own == tag),
            None => self.state.registry.key(body).is_some_and(|key| self.world.has_tag(key, tag)),
        }
    }

    fn tags(&self, body: BodyId) -> Result<Vec<String>, Unsupported> {
        if let Some(tags) = self.state.made.tags(body) {
            return Ok(tags.to_vec());
        }
        let mut tags = Vec::new();
        let answer = self.world.tags(self.key(body)?, &mut |tag| tags.push(tag.to_owned()));
        (answer.is_ok() || self.state.made.is_made_by_script(body)).then_some(tags).ok_or(Unsupported)
    }

    fn is_named(&self, body: BodyId) -> bool {
        self.state.registry.is_named(body) == Some(true)
    }

    fn bodies(&self) -> Vec<BodyId> {
        self.state.registry.bodies()
    }

    fn body_count(&self) -> usize {
        self.state.registry.count()
    }

    #[inline(always)]
    fn position(&self, body: BodyId) -> DVec3 {
        self.read(body, W::position)
    }

    fn rotation(&self, body: BodyId) -> DQuat {
        self.state
            .registry
            .key(body)
            .map_or(DQuat::IDENTITY, |key| DQuat::from_array(self.world.rotation(key)))
    }

    #[inline(always)]
    fn velocity(&self, body: BodyId) -> DVec3 {
        self.state.moves.velocity(body).unwrap_or_else(|| self.read(body, W::velocity))
    }

    fn angular_velocity(&self, body: BodyId) -> DVec3 {
        self.state.moves.spin(body).unwrap_or_else(|| self.read(body, W::angular_velocity))
    }

    fn center_of_mass(&self, body: BodyId) -> DVec3 {
        self.read(body, W::center_of_mass)
    }

    fn is_fixed(&self, body: BodyId) -> bool {
        self.key(body).is_ok_and(|key| self.world.is_fixed(key))
    }

    fn mass(&self, body: BodyId) -> Result<f64, Unsupported> {
        self.world.mass(self.key(body)?)
    }

    fn inertia(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        self.tensor(body).map(|tensor| DVec3::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z))
    }

    fn inertia_tensor(&self, body: BodyId) -> Result<DMat3, Unsupported> {
        self.tensor(body)
    }

    fn kinetic_energy(&self, body: BodyId) -> Result<f64, Unsupported> {
        let spin = self.rotation(body).conjugate() * self.angular_velocity(body);
        let turning = if spin == DVec3::ZERO { 0.0 } else { spin.dot(self.tensor(body)? * spin) };
        Ok((self.mass(body)? * self.velocity(body).length_squared() + turning) / 2.0)
    }

    fn acceleration(&self, body: BodyId) -> Result<DVec3, Unsupported> {
        self.history(body, |history, _| history.acceleration.unwrap_or_default())
    }

    fn work(&self, body: BodyId) -> Result<f64, Unsupported> {
        self.history(body, |history, _| history.work)
    }

    fn power(&self, body: BodyId) -> Result<f64, Unsupported> {
        self.history(body, |history, _| history.power)
    }

    fn shaft(&self, ShaftRef { body, axis }: ShaftRef) -> Result<Shaft, Unsupported> {
        self.history(body, |history, key| history.shaft(self.world, key, axis))
    }

    fn touching(&self, body: BodyId, other: Option<BodyId>) -> Result<bool, Unsupported> {
        match &self.state.touches {
            Some([now, _]) => Ok(now.has(body, other)),
            None => {
                let now = self.touches.get_or_init(|| HostContacts::read(self.world, &self.state.registry));
                now.as_ref().map(|now| now.has(body, other)).map_err(|_| Unsupported)
            }
        }
    }

    fn contacts(&self, body: BodyId) -> Result<Vec<Contact>, Unsupported> {
        let all = self.contacts.get_or_init(|| list_contacts(self.world, &self.state.registry));
        let all = all.as_deref().map_err(|_| Unsupported)?;
        let own = &all[all.partition_point(|contact| contact.body < body)..];
        Ok(own.iter().take_while(|contact| contact.body == body).copied().collect())
    }

    /// A body that has yet to be followed through a step may be about to fall.
    fn is_resting(&self, body: BodyId) -> bool {
        let is_steady =
            |history: &BodyHistory, _| history.acceleration.is_some_and(|gain| gain.length() < RESTING.2);
        self.is_fixed(body)
            || (self.history(body, is_steady) == Ok(true)
                && self.velocity(body).length() < RESTING.0
                && self.angular_velocity(body).length() < RESTING.1)
    }

    fn has_motors(&self, body: BodyId) -> bool {
        self.tensor(body).is_ok()
    }

    /// A body has one hinge at most, which goes by the body's id.
    fn own_hinge(&self, body: BodyId) -> Option<(JointId, DVec3)> {
        let pivot = HingeState::of(self.world, self.key(body).ok()?)?;
        Some((JointId::from_key(body.key()), pivot.axis))
    }

    fn drive_effort(&self, body: BodyId, axis: Axis) -> f64 {
        self.measured_effort(body, axis)
    }

    fn motor_effort(&self, body: BodyId, axis: Axis) -> Option<Effort> {
        self.last_effort(body, axis)
    }

    fn add_work(&mut self, body: BodyId, work: f64) {
        self.state.credits.push((body, work));
    }

    fn impulse(&mut self, body: BodyId, linear: DVec3, angular: DVec3) -> Result<(), Unsupported> {
        let key = self.key(body)?;
        if !(linear + angular).is_finite() {
            return Ok(());
        }
        self.world.apply_impulse(key, linear.into(), angular.into())?;
        self.state
            .histories
            .get_mut(body)
            .into_iter()
            .for_each(|history| history.note_impulse(self.world, key));
        Ok(())
    }

    fn remove(&mut self, body: BodyId) -> Result<(), Unsupported> {
        self.world.remove(self.key(body)?)?;
        self.state.registry.forget(body);
        self.drop_bodies(&[body]);
        Ok(())
    }

    fn host_state(&mut self) -> Option<&mut dyn Any> {
        self.world.state()
    }

    /// The schedule learns of the removals when the step ends.
    fn review_host_state(&mut self) {
        let known = self.state.registry.departed.len();
        self.find_removed();
        let gone = self.state.registry.departed[known..].to_vec();
        if !gone.is_empty() {
            self.drop_bodies(&gone);
        }
    }

    #[inline(always)]
    fn apply(&mut self, body: BodyId, load: &Load, share: f64) {
        let Some(key) = self.state.registry.key(body) else { return };
        let Load::Wrench { force, torque, .. } = *load else {
            return self.apply_to_shaft(body, key, load, share);
        };
        let (force, torque) = (force * share, torque * share);
        // Zero times an infinity is NaN, and this is the quickest test for either.
        if ((force + torque).element_sum() * 0.0).is_nan() {
            return;
        }
        self.world.add_load(key, force.into(), torque.into());
        if let Some(history) = self.state.histories.get_mut(body) {
            history.force += force;
            history.torque += torque;
        }
    }

    /// The host steps its world itself, afterwards. What comes of that is measured when it is next lent.
    fn step(&mut self, dt: f64, report: &mut StepReport) {
        report.clear();
        self.engage_motors(dt);
        self.follow_wanted();
        let Hosted { registry, histories, zones, unmeasured, has_found_changes, .. } = &mut *self.state;
        for (body, history) in histories.iter_mut() {
            registry.key(body).inspect(|&key| history.begin_step(self.world, key));
        }
        report.crossings.append(&mut zones.crossings);
        report.removed.append(&mut registry.departed);
        (*unmeasured, *has_found_changes) = (Some(dt), false);
        // This comes after the samples, since a host with no physics moves its bodies at once.
        self.send_moves();
    }

    fn is_still(&self) -> bool {
        self.bodies().into_iter().all(|body| self.is_resting(body))
    }
}
