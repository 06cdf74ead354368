//! Motors and servos in a host's world. Each step, the set-points on a shaft become one speed.

use std::mem::take;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::adapter::Adapter;
use super::derived_sensors::HingeState;
use super::{HostWorld, Motor};
use crate::physics::{Axis, BodyId, Effort, EffortLog, Load, SetPoint, Shaft, ShaftRef, World};

/// A shaft that ends a step this near to its speed, in rad/s, was held there.
const HELD: f64 = 1e-3;
/// The cosine above which a shaft is the one of the step before, whose axis has moved with its body.
const SAME: f64 = 0.9;

/// A body's hinge, or else an axis of the world, given by its bits.
type ShaftKey = (BodyId, Option<[u32; 3]>);

/// All that is asked of one shaft in one step.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct HostDrive {
    target: ShaftKey,
    set: SetPoint,
    inertia: f64,
    before: Shaft,
    /// The torque that Jounce applied, if the host's solver did not take the motor.
    torque: Option<f64>,
    /// The rest are known once the host has stepped. This is the torque from everything else.
    disturbance: f64,
    effort: Effort,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Motors {
    requests: Vec<(ShaftKey, Load, f64)>,
    /// Those of this step and of the last, sorted by target.
    engaged: Vec<HostDrive>,
    previous: Vec<HostDrive>,
    pub pushes: EffortLog<BodyId>,
}

fn direction(bits: [u32; 3]) -> glam::Vec3 {
    bits.map(f32::from_bits).into()
}

fn shaft_of((body, bits): ShaftKey) -> ShaftRef {
    ShaftRef { body, axis: bits.map_or(Axis::Own, |bits| Axis::World(direction(bits))) }
}

impl Motors {
    /// The drive of the step before on the same shaft.
    fn last(&self, target: ShaftKey) -> Option<&HostDrive> {
        Self::find(&self.previous, target)
    }

    fn find(drives: &[HostDrive], (body, bits): ShaftKey) -> Option<&HostDrive> {
        let from = drives.partition_point(|drive| drive.target.0 < body);
        let mut of_body = drives[from..].iter().take_while(|drive| drive.target.0 == body);
        of_body.find(|drive| match (drive.target.1, bits) {
            (Some(old), Some(new)) => f64::from(direction(old).dot(direction(new))) > SAME,
            (old, new) => old == new,
        })
    }
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    fn target(&self, body: BodyId, axis: Axis) -> ShaftKey {
        let about = |axis: DVec3| Some((axis + DVec3::ZERO).as_vec3().to_array().map(f32::to_bits));
        let bits = match axis {
            Axis::Own | Axis::Joint(_) if self.own_hinge(body).is_some() => None,
            Axis::Own | Axis::Joint(_) => about(self.rotation(body) * DVec3::Z),
            Axis::Local(axis) => about(self.rotation(body) * axis.as_dvec3()),
            Axis::World(axis) => about(axis.as_dvec3()),
        };
        (body, bits)
    }

    pub(super) fn request_drive(&mut self, body: BodyId, axis: Axis, load: &Load, share: f64) {
        let target = self.target(body, axis);
        self.state.motors.requests.push((target, *load, share));
    }

    /// What a motor gave in the last step that the host has taken.
    pub(super) fn last_effort(&self, body: BodyId, axis: Axis) -> Option<Effort> {
        self.state.motors.last(self.target(body, axis)).map(|drive| drive.effort)
    }

    /// The same before this step's motors are engaged, with the torques that were put on the body's hinge.
    pub(super) fn measured_effort(&self, body: BodyId, axis: Axis) -> f64 {
        let (motors, target) = (&self.state.motors, self.target(body, axis));
        let pushed = if target.1.is_none() { motors.pushes.last(body) } else { 0.0 };
        pushed + Motors::find(&motors.engaged, target).map_or(0.0, |drive| drive.effort.size)
    }

    /// Hands the host the motors for its coming step.
    pub(super) fn engage_motors(&mut self, dt: f64) {
        let Motors { requests, engaged, previous, pushes } = &mut self.state.motors;
        pushes.finish_step();
        std::mem::swap(engaged, previous);
        engaged.clear();
        let mut requests = take(requests);
        requests.sort_by_key(|(target, ..)| *target);
        for of_shaft in requests.chunk_by(|a, b| a.0 == b.0) {
            let drive = self.engage(of_shaft, dt);
            self.state.motors.engaged.extend(drive);
        }
        requests.clear();
        self.state.motors.requests = requests;
    }

    fn engage(&mut self, requests: &[(ShaftKey, Load, f64)], dt: f64) -> Option<HostDrive> {
        let target @ (body, bits) = requests[0].0;
        let key = self.state.registry.key(body)?;
        let (axis, carrier) = match bits {
            Some(bits) => (direction(bits).as_dvec3().normalize(), None),
            None => HingeState::of(self.world, key).map(|pivot| (pivot.axis, pivot.carrier))?,
        };
        let inverse_inertia = self.inverse_inertia(key, axis)
            + carrier.map_or(0.0, |carrier| self.inverse_inertia(carrier, axis));
        let (inertia, before) = (inverse_inertia.recip(), self.shaft(shaft_of(target)).ok()?);
        let last = self.state.motors.last(target);
        let disturbance = last.map_or(0.0, |last| last.disturbance);
        let set = SetPoint::blend(
            requests.iter().map(|(_, load, share)| (*load, *share)),
            |axis| self.shaft(ShaftRef { body, axis }).unwrap_or_default().angle,
            || inertia.is_finite().then_some(inertia),
            before.speed,
            last.map(|last| &last.set),
            dt,
        );
        if !set.is_engaged() || !axis.is_finite() || !set.speed.is_finite() {
            return None;
        }
        let SetPoint { speed, gain, max_effort: max_torque, .. } = set;
        let motor = Motor { axis: axis.into(), on_hinge: bits.is_none(), speed, gain, max_torque };
        let mut torque = None;
        if self.world.drive(key, &motor).is_err() {
            // The gain acts on the error at the step's end, which is stable however high it is.
            let coasting = before.speed + disturbance * inverse_inertia * dt;
            let needed =
                ((speed - coasting) / (gain.recip() + inverse_inertia * dt)).clamp(-max_torque, max_torque);
            let applied = *torque.insert(Some(needed).filter(|needed| needed.is_finite())?);
            self.twist(key, carrier, axis * applied);
        }
        Some(HostDrive { target, set, inertia, before, torque, disturbance: 0.0, effort: Effort::default() })
    }

    /// Applies a torque to a body, and its reaction to the carrier.
    pub(super) fn twist(&mut self, key: u64, carrier: Option<u64>, torque: DVec3) {
        if !torque.is_finite() {
            return;
        }
        self.world.add_load(key, [0.0; 3], torque.into());
        if let Some(carrier) = carrier {
            self.world.add_load(carrier, [0.0; 3], (-torque).into());
        }
    }

    /// The inverse effective inertia about `axis`: the speed that a unit of angular impulse gives a free body.
    pub(super) fn inverse_inertia(&self, key: u64, axis: DVec3) -> f64 {
        let Some(tensor) = self.world.inertia(key).ok().filter(|_| !self.world.is_fixed(key)) else {
            return 0.0;
        };
        let local = DQuat::from_array(self.world.rotation(key)).conjugate() * axis;
        let tensor = DMat3::from_cols_array_2d(&tensor);
        // A tensor with a moment of zero has no inverse, but may still have a moment about this axis.
        let inverse_inertia = match tensor.determinant() > 0.0 {
            true => local.dot(tensor.inverse() * local),
            false => local.dot(tensor * local).recip(),
        };
        if inverse_inertia.is_finite() { inverse_inertia } else { 0.0 }
    }

    /// Works out what each motor gave in the step that the host has taken.
    pub(super) fn measure_motors(&mut self, dt: f64) {
        for index in 0..self.state.motors.engaged.len() {
            let HostDrive { target, set, inertia, before, torque, .. } = self.state.motors.engaged[index];
            let Ok(after) = self.shaft(shaft_of(target)) else { continue };
            let net = if inertia.is_finite() { inertia * (after.speed - before.speed) / dt } else { 0.0 };
            let error = set.speed - after.speed;
            // A host's solver does not report its torque. A motor that missed its speed must have been at its limit.
            let size = torque.unwrap_or_else(|| {
                let most = set.max_effort.min(set.gain * error.abs());
                let is_short = most.is_finite() && (set.gain.is_finite() || error.abs() > HELD);
                if is_short { most.copysign(error) } else { net.clamp(-set.max_effort, set.max_effort) }
            });
            let work = size * before.speed.midpoint(after.speed) * dt;
            let drive = &mut self.state.motors.engaged[index];
            (drive.effort, drive.disturbance) = (Effort { size, work }, torque.map_or(0.0, |own| net - own));
            if let Some(history) = self.state.histories.get_mut(target.0) {
                history.credit(work, dt);
            }
        }
    }
}
