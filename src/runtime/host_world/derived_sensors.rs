//! Sensors that need a body's past: unwrapped angles, acceleration, work and power.
//!
//! A host tells only the present, so they are derived from samples before and after each of its steps.

use super::HostWorld;
use crate::physics::{Axis, Shaft, turn_of};
use crate::runtime::prelude::*;

/// A host's hinge, as it is now.
#[derive(Clone, Copy)]
pub struct HingeState {
    /// Unit vectors in the body's frame and in the world's.
    local: DVec3,
    pub axis: DVec3,
    pub carrier: Option<u64>,
    /// A point of the pin in the body's frame, if the host tells one.
    pub anchor: Option<DVec3>,
    /// The body's rotation and speed, relative to the carrier.
    rotation: DQuat,
    speed: f64,
}

impl HingeState {
    pub fn of(world: &(impl HostWorld + ?Sized), key: u64) -> Option<Self> {
        let hinge = world.hinge(key)?;
        let (local, carrier) = (DVec3::from(hinge.axis).try_normalize()?, hinge.carrier);
        let (mut rotation, mut spin) = turning(world, key);
        let axis = rotation * local;
        if let Some((base, carried)) = carrier.map(|carrier| turning(world, carrier)) {
            (rotation, spin) = (base.conjugate() * rotation, spin - carried);
        }
        let anchor = hinge.anchor.map(DVec3::from);
        Some(Self { local, axis, carrier, anchor, rotation, speed: spin.dot(axis) })
    }
}

fn turning(world: &(impl HostWorld + ?Sized), key: u64) -> (DQuat, DVec3) {
    (DQuat::from_array(world.rotation(key)), world.angular_velocity(key).into())
}

/// A body at one end of a step.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct BodySample {
    center: DVec3,
    rotation: DQuat,
    velocity: DVec3,
    spin: DVec3,
    /// The rotation and the speed on its hinge.
    hinged: Option<(DQuat, f64)>,
}

impl BodySample {
    fn of(world: &(impl HostWorld + ?Sized), key: u64, pivot: Option<HingeState>) -> Self {
        let (rotation, spin) = turning(world, key);
        let (center, velocity) = (world.center_of_mass(key).into(), world.velocity(key).into());
        Self { center, rotation, velocity, spin, hinged: pivot.map(|pivot| (pivot.rotation, pivot.speed)) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BodyHistory {
    /// The body as the host's step began, until that step has been measured.
    start: Option<BodySample>,
    /// The sums of its loads in that step. `effort` is the torque on its hinge.
    pub force: DVec3,
    pub torque: DVec3,
    pub effort: f64,
    /// The sums of its small turns: in its own frame, in the world's, and on its hinge.
    turned_local: DVec3,
    turned_world: DVec3,
    angle: f64,
    /// `None` until it has been followed through a step.
    pub acceleration: Option<DVec3>,
    pub work: f64,
    pub power: f64,
}

impl BodyHistory {
    /// Call when scripts have had their turn, so that their impulses are not taken for an acceleration.
    pub fn begin_step(&mut self, world: &(impl HostWorld + ?Sized), key: u64) {
        self.start = Some(BodySample::of(world, key, HingeState::of(world, key)));
    }

    /// Samples again after an impulse or a placing from `eval_with`, for the same reason.
    pub fn note_impulse(&mut self, world: &(impl HostWorld + ?Sized), key: u64) {
        if self.start.is_some() {
            self.begin_step(world, key);
        }
    }

    /// Counts the shortest turn by which a script has placed the body.
    pub fn note_turn(&mut self, from: DQuat, to: DQuat, pivot: Option<HingeState>) {
        let turn = turn_of(to * from.conjugate(), DVec3::ZERO);
        self.turned_world += turn;
        self.turned_local += from.conjugate() * turn;
        self.angle += pivot.map_or(0.0, |pivot| turn.dot(pivot.axis));
    }

    /// Whether the body is otherwise than as the host's step began.
    pub fn has_moved(&self, world: &(impl HostWorld + ?Sized), key: u64) -> bool {
        self.start
            .is_some_and(|start| BodySample { hinged: None, ..start } != BodySample::of(world, key, None))
    }

    pub fn end_step(&mut self, world: &(impl HostWorld + ?Sized), key: u64, dt: f64) {
        let Some(start) = self.start.take() else { return };
        let pivot = HingeState::of(world, key);
        let end = BodySample::of(world, key, pivot);
        let turn = turn_of(end.rotation * start.rotation.conjugate(), start.spin.midpoint(end.spin) * dt);
        let swing = start.hinged.zip(pivot).map_or(0.0, |((rotation, speed), pivot)| {
            let expected = pivot.local * speed.midpoint(pivot.speed) * dt;
            turn_of(rotation.conjugate() * pivot.rotation, expected).dot(pivot.local)
        });
        self.turned_world += turn;
        self.turned_local += start.rotation.conjugate() * turn;
        self.angle += swing;
        self.acceleration = Some((end.velocity - start.velocity) / dt);
        let work = self.force.dot(end.center - start.center) + self.torque.dot(turn) + self.effort * swing;
        (self.force, self.torque, self.effort, self.power) = Default::default();
        self.credit(work, dt);
    }

    pub fn credit(&mut self, work: f64, dt: f64) {
        self.work += work;
        self.power += work / dt;
    }

    /// A host's body has one joint at most, so any joint stands for that.
    pub fn shaft(&self, world: &(impl HostWorld + ?Sized), key: u64, axis: Axis) -> Shaft {
        let about = |turned: DVec3, spin: DVec3, axis: DVec3| Shaft {
            angle: turned.dot(axis),
            speed: spin.dot(axis),
        };
        let (rotation, spin) = turning(world, key);
        let local = |axis| about(self.turned_local, rotation.conjugate() * spin, axis);
        match axis {
            Axis::Own | Axis::Joint(_) => match HingeState::of(world, key) {
                Some(pivot) => Shaft { angle: self.angle, speed: pivot.speed },
                None => local(DVec3::Z),
            },
            Axis::Local(axis) => local(axis.as_dvec3().normalize_or_zero()),
            Axis::World(axis) => about(self.turned_world, spin, axis.as_dvec3().normalize_or_zero()),
        }
    }
}

/// The histories of the bodies that are tracked. The others cost nothing in a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DerivedSensors {
    followed: Vec<(BodyId, BodyHistory)>,
    /// Each body's place in `followed`, by its index.
    places: Vec<Option<u32>>,
}

impl DerivedSensors {
    #[inline]
    fn place(&self, body: BodyId) -> Option<usize> {
        let place = (*self.places.get(body.index as usize)?)? as usize;
        (self.followed[place].0 == body).then_some(place)
    }

    pub fn get(&self, body: BodyId) -> Option<&BodyHistory> {
        self.place(body).map(|place| &self.followed[place].1)
    }

    #[inline]
    pub fn get_mut(&mut self, body: BodyId) -> Option<&mut BodyHistory> {
        self.place(body).map(|place| &mut self.followed[place].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (BodyId, &BodyHistory)> {
        self.followed.iter().map(|(body, history)| (*body, history))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (BodyId, &mut BodyHistory)> {
        self.followed.iter_mut().map(|(body, history)| (*body, history))
    }

    /// Follows a body from now on, if it is not followed yet.
    pub fn follow(&mut self, body: BodyId) {
        if self.place(body).is_none() {
            let index = body.index as usize;
            self.places.resize(self.places.len().max(index + 1), None);
            self.places[index] = Some(self.followed.len() as u32);
            self.followed.push((body, BodyHistory::default()));
        }
    }

    /// Call before another body with its index is followed.
    pub fn forget(&mut self, body: BodyId) {
        let Some(place) = self.place(body) else { return };
        self.followed.swap_remove(place);
        self.places[body.index as usize] = None;
        if let Some((moved, _)) = self.followed.get(place) {
            self.places[moved.index as usize] = Some(place as u32);
        }
    }
}
