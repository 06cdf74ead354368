//! The narrow interface through which every load and sensor passes.

use std::any::Any;
use std::hash::Hasher;

use glam::{DMat3, DQuat, DVec3};

use super::{
    Axis, BodyControl, BodyId, Contact, Effort, JointId, Load, Shaft, ShaftRef, Space, StepReport, Timing,
};

/// The world cannot do or tell what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsupported;

/// A vector that can be read for many bodies at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyState {
    Position,
    Velocity,
}

/// A world of bodies. Callers check [`World::contains`] before they read or load a body.
///
/// Vectors are in the world's frame. What has a default here is what a host's world may lack.
pub trait World: Space + BodyControl {
    fn find(&self, name: &str) -> Option<BodyId>;
    fn contains(&self, body: BodyId) -> bool;
    fn name(&self, body: BodyId) -> &str;
    fn has_tag(&self, body: BodyId, tag: &str) -> bool;
    /// Every body, in the order made, apart from cameras.
    fn bodies(&self) -> Vec<BodyId>;

    /// Where the body's origin is.
    fn position(&self, body: BodyId) -> DVec3;
    fn rotation(&self, body: BodyId) -> DQuat;
    /// The velocity of the centre of mass.
    fn velocity(&self, body: BodyId) -> DVec3;
    fn angular_velocity(&self, body: BodyId) -> DVec3;

    /// Spares each body a dynamic call.
    fn read_all(&self, state: BodyState, bodies: &[Option<BodyId>], vectors: &mut [DVec3]) {
        let each = bodies.iter().zip(vectors).filter_map(|(body, vector)| Some(((*body)?, vector)));
        match state {
            BodyState::Position => each.for_each(|(body, vector)| *vector = self.position(body)),
            BodyState::Velocity => each.for_each(|(body, vector)| *vector = self.velocity(body)),
        }
    }

    /// Applies `load` for `share`, 0 to 1, of the coming step. Calls come in starting order.
    ///
    /// Forces and torques add up. Of two set-points on one shaft the later holds for its share, and the
    /// earlier gets what is left of the step.
    fn apply(&mut self, body: BodyId, load: &Load, share: f64);
    /// The same, with its timing within the step. A world that has no inner steps can ignore that.
    fn apply_timed(&mut self, body: BodyId, load: &Load, timing: Timing) {
        self.apply(body, load, timing.share());
    }

    /// Advances by `dt`, consuming the applied loads, and replaces the contents of `report`.
    fn step(&mut self, dt: f64, report: &mut StepReport);
    /// Whether nothing moves, so that a run with no programs left can end.
    fn is_still(&self) -> bool;

    fn body_count(&self) -> usize {
        self.bodies().len()
    }

    /// Whether the body's name was given, and not made up for it.
    fn is_named(&self, _body: BodyId) -> bool {
        true
    }

    fn tags(&self, _body: BodyId) -> Result<Vec<String>, Unsupported> {
        Err(Unsupported)
    }

    fn is_fixed(&self, _body: BodyId) -> bool {
        false
    }

    fn center_of_mass(&self, body: BodyId) -> DVec3 {
        self.position(body)
    }

    fn mass(&self, _body: BodyId) -> Result<f64, Unsupported> {
        Err(Unsupported)
    }

    /// The moments of inertia about the body's own axes, through its centre of mass.
    fn inertia(&self, _body: BodyId) -> Result<DVec3, Unsupported> {
        Err(Unsupported)
    }

    /// The same, with the products of inertia.
    fn inertia_tensor(&self, _body: BodyId) -> Result<DMat3, Unsupported> {
        Err(Unsupported)
    }

    fn kinetic_energy(&self, _body: BodyId) -> Result<f64, Unsupported> {
        Err(Unsupported)
    }

    /// The mean acceleration of the centre of mass over the last step.
    fn acceleration(&self, _body: BodyId) -> Result<DVec3, Unsupported> {
        Err(Unsupported)
    }

    /// The work that applied loads have done on the body.
    fn work(&self, _body: BodyId) -> Result<f64, Unsupported> {
        Err(Unsupported)
    }

    /// The mean power of the loads applied to the body in the last step.
    fn power(&self, _body: BodyId) -> Result<f64, Unsupported> {
        Err(Unsupported)
    }

    fn shaft(&self, _shaft: ShaftRef) -> Result<Shaft, Unsupported> {
        Err(Unsupported)
    }

    /// Whether the body touches `other`, or with `None` anything at all.
    fn touching(&self, _body: BodyId, _other: Option<BodyId>) -> Result<bool, Unsupported> {
        Err(Unsupported)
    }

    /// One for each body that this one touches, with the impulse of the last step.
    fn contacts(&self, _body: BodyId) -> Result<Vec<Contact>, Unsupported> {
        Err(Unsupported)
    }

    fn is_resting(&self, body: BodyId) -> bool {
        self.velocity(body).length() < 0.01 && self.angular_velocity(body).length() < 0.05
    }

    /// Whether [`World::apply`] supports motors and servos on a body. Every world takes a [`Load::Wrench`].
    fn has_motors(&self, body: BodyId) -> bool;

    /// The body's own joint, if that is a hinge, and its direction.
    fn own_hinge(&self, body: BodyId) -> Option<(JointId, DVec3)>;

    /// What the motors on a shaft gave in the last step that the world has taken.
    fn motor_effort(&self, body: BodyId, axis: Axis) -> Option<Effort>;

    /// The mean torque or force with which a shaft was driven in the last step, as a script sees it before the next.
    fn drive_effort(&self, body: BodyId, axis: Axis) -> f64;

    /// Adds to the work that loads did on a body in this step.
    fn add_work(&mut self, body: BodyId, work: f64);

    /// Changes the body's momentum and its angular momentum about the centre of mass, at once.
    fn impulse(&mut self, _body: BodyId, _linear: DVec3, _angular: DVec3) -> Result<(), Unsupported> {
        Err(Unsupported)
    }

    /// Removes a body, with its joints.
    fn remove(&mut self, _body: BodyId) -> Result<(), Unsupported> {
        Err(Unsupported)
    }

    /// What a host's world lends to the host's stateful words.
    fn host_state(&mut self) -> Option<&mut dyn Any> {
        None
    }

    /// Call when a word has had that state, by which it may have removed bodies.
    fn review_host_state(&mut self) {}

    /// Feeds every body's pose and velocities to `hasher`, the same on every platform.
    fn hash_state(&self, hasher: &mut dyn Hasher) {
        for body in self.bodies() {
            let vectors = [self.position(body), self.velocity(body), self.angular_velocity(body)];
            let numbers = vectors.iter().flat_map(DVec3::to_array).chain(self.rotation(body).to_array());
            hash_numbers(hasher, numbers);
        }
    }
}

/// Feeds numbers to `hasher`, the same on every platform. Adding zero makes -0.0 into 0.0.
pub fn hash_numbers(hasher: &mut dyn Hasher, numbers: impl IntoIterator<Item = f64>) {
    numbers.into_iter().for_each(|number| hasher.write(&(number + 0.0).to_le_bytes()));
}
