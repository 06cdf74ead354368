//! Motors and servos. Each step, the set-points on a shaft become one speed for one of Rapier's motors.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{GenericJoint, ImpulseJointHandle, JointAxis, MotorModel};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::joints::turn_x_to;
use super::motion::rotation_by;
use super::substeps::JOINTED_TURN;
use crate::physics::{
    Axis, BodyId, BodyKind, Effort, JointId, LARGEST, Load, SetPoint, Shaft, ShaftRef, World, Wrench,
};

/// What is driven: a joint, or a body about an axis of the world, given by its bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Target {
    Joint(JointId),
    Axis([u32; 3]),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Request {
    shaft: (BodyId, Target),
    order: usize,
    load: Load,
    share: f64,
}

/// All that is asked of one shaft in one step.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Drive {
    shaft: (BodyId, Target),
    set: SetPoint,
    before: Shaft,
    motor: Option<(ImpulseJointHandle, JointAxis)>,
    effort: Effort,
    /// The effort over the whole step, with what it took to change the speed.
    mean_effort: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Drives {
    requests: Vec<Request>,
    /// Those of this step and of the last, sorted by shaft.
    engaged: Vec<Drive>,
    previous: Vec<Drive>,
    efforts: Vec<(JointId, f64)>,
}

fn direction(bits: [u32; 3]) -> DVec3 {
    Vec3::from(bits.map(f32::from_bits)).as_dvec3()
}

impl Target {
    fn axis(self) -> Axis {
        match self {
            Self::Joint(joint) => Axis::Joint(joint),
            Self::Axis(bits) => Axis::World(direction(bits).as_vec3()),
        }
    }
}

impl RapierWorld {
    fn target_of(&self, body: BodyId, axis: Axis) -> Target {
        let about = |axis: Vec3| Target::Axis((axis + Vec3::ZERO).to_array().map(f32::to_bits));
        let rotation = self.motion(body).rotation;
        match axis {
            Axis::Own => self.own_joint(body).map_or_else(|| about(rotation * Vec3::Z), Target::Joint),
            Axis::Joint(joint) => Target::Joint(joint),
            Axis::Local(axis) => about(rotation * axis),
            Axis::World(axis) => about(axis),
        }
    }

    /// The joint or the axis of the world that `axis` stands for now.
    pub fn driven_axis(&self, body: BodyId, axis: Axis) -> Axis {
        self.target_of(body, axis).axis()
    }

    fn last_drive(&self, body: BodyId, axis: Axis) -> Option<&Drive> {
        let (shaft, engaged) = ((body, self.target_of(body, axis)), &self.drives.engaged);
        engaged.binary_search_by_key(&shaft, |drive| drive.shaft).ok().map(|index| &engaged[index])
    }

    /// What the motors on a joint, or about an axis of the world, gave in the last step.
    pub fn drive_effort(&self, body: BodyId, axis: Axis) -> Option<Effort> {
        self.last_drive(body, axis).map(|drive| drive.effort)
    }

    /// The same as a mean load on the body, and on the other of its joint.
    pub fn drive_on_ends(&self, body: BodyId, axis: Axis) -> [Option<(BodyId, Wrench)>; 2] {
        let drive = self.contains(body).then(|| self.last_drive(body, axis)).flatten();
        drive.map_or([None; 2], |drive| match drive.shaft.1 {
            Target::Joint(joint) => self.effort_on_ends(joint, drive.mean_effort),
            Target::Axis(bits) => {
                [Some((body, Wrench::new(DVec3::ZERO, direction(bits) * drive.mean_effort))), None]
            }
        })
    }

    pub(super) fn request_drive(&mut self, body: BodyId, axis: Axis, load: &Load, share: f64) {
        let (target, order) = (self.target_of(body, axis), self.drives.requests.len());
        self.drives.requests.push(Request { shaft: (body, target), order, load: *load, share });
    }

    pub(super) fn request_effort(&mut self, joint: JointId, effort: f64) {
        self.drives.efforts.push((joint, effort));
    }

    fn exists(&self, (body, target): (BodyId, Target)) -> bool {
        self.contains(body) && !matches!(target, Target::Joint(joint) if !self.contains_joint(joint))
    }

    /// Sets Rapier's motors for the coming step, and releases those that are no longer wanted.
    pub(super) fn engage_drives(&mut self) {
        let mut drives = std::mem::take(&mut self.drives);
        for (joint, effort) in drives.efforts.drain(..) {
            for (body, load) in self.effort_on_ends(joint, effort).into_iter().flatten() {
                let motion = self.mark_loaded(body);
                motion.force += load.force;
                motion.torque += load.torque;
            }
        }
        std::mem::swap(&mut drives.engaged, &mut drives.previous);
        drives.engaged.clear();
        drives.requests.retain(|request| self.exists(request.shaft));
        drives.requests.sort_unstable_by_key(|request| (request.shaft, request.order));
        for of_body in drives.requests.chunk_by(|a, b| a.shaft.0 == b.shaft.0) {
            let mut axis_motors = 0;
            for requests in of_body.chunk_by(|a, b| a.shaft == b.shaft) {
                let last = drives.previous.binary_search_by_key(&requests[0].shaft, |drive| drive.shaft);
                let mut drive =
                    self.blend(requests, last.map_or(0.0, |index| drives.previous[index].set.lead));
                if drive.set.is_engaged() {
                    self.engage(&mut drive, &mut axis_motors);
                    drives.engaged.push(drive);
                }
            }
        }
        for drive in drives.previous.iter().filter(|drive| drive.motor.is_some()) {
            self.release(drive, &drives.engaged);
        }
        drives.requests.clear();
        self.drives = drives;
    }

    /// The loads that push a joint's two bodies opposite ways, along or about its axis. One that is gone has none.
    pub fn effort_on_ends(&self, id: JointId, effort: f64) -> [Option<(BodyId, Wrench)>; 2] {
        if !self.contains_joint(id) {
            return [None; 2];
        }
        let joint = self.joint(id);
        let ([base, moving], settings) = (self.frames(joint), &joint.settings);
        let on = |body, effort: f64| match settings.kind.is_hinge() {
            true => (body, Wrench::new(DVec3::ZERO, base.axis() * effort)),
            false => (body, Wrench::at(base.axis() * effort, moving.origin - self.center_of_mass(body))),
        };
        [Some(on(settings.body, effort)), settings.other.map(|other| on(other, -effort))]
    }

    fn read(&self, (body, target): (BodyId, Target)) -> Shaft {
        self.read_shaft(ShaftRef { body, axis: target.axis() })
    }

    fn inertia_of(&self, (body, target): (BodyId, Target)) -> f64 {
        match target {
            Target::Joint(joint) => self.driven_inertia(joint),
            Target::Axis(bits) => self.moment_about(body, direction(bits)),
        }
    }

    fn blend(&self, requests: &[Request], lead: f64) -> Drive {
        let shaft @ (body, _) = requests[0].shaft;
        let before = self.read(shaft);
        let set = SetPoint::blend(
            requests.iter().map(|request| (request.load, request.share)),
            |axis| self.read_shaft(ShaftRef { body, axis }).angle,
            || self.motion(body).is_dynamic().then(|| self.inertia_of(shaft)),
            before.speed + lead,
            self.dt,
        );
        let mut drive =
            Drive { shaft, set, before, motor: None, effort: Effort::default(), mean_effort: 0.0 };
        // Were it to drive into a limit, a motor of endless strength would go through.
        if let Target::Joint(joint) = shaft.1
            && let Some([low, high]) = self.joint_settings(joint).kind.freedom().and_then(|free| free.limits)
        {
            let room = |limit: f64| (limit - before.angle) / self.dt;
            drive.set.speed = drive.set.speed.clamp(room(low).min(0.0), room(high).max(0.0));
        }
        drive
    }

    fn engage(&mut self, drive: &mut Drive, axis_motors: &mut usize) {
        let (body, target) = drive.shaft;
        let has_dynamic_end = match target {
            Target::Joint(joint) => self.joint(joint).bodies().any(|end| self.motion(end).is_dynamic()),
            Target::Axis(_) => self.motion(body).is_dynamic(),
        };
        if !has_dynamic_end {
            return self.drive_kinematic(drive);
        }
        let inertia = self.inertia_of(drive.shaft);
        let change = drive.set.speed - drive.before.speed;
        let most = drive.set.max_effort.min(drive.set.gain * change.abs()) * self.dt / inertia;
        let reached = drive.before.speed + change.signum() * change.abs().min(most);
        let (handle, axis) = match target {
            Target::Joint(id) => {
                self.wake_joint(id);
                self.want_passes_for_motor(id, drive.set.gain);

                let steps = self.steps;
                let joint = self.joint_mut(id);
                joint.driven_at = steps;
                joint.speed = if most.is_infinite() { reached } else { drive.before.speed };
                (joint.handle, joint.free_axis())
            }
            Target::Axis(bits) => (self.axis_motor(body, axis_motors, direction(bits)), JointAxis::AngX),
        };
        if axis == JointAxis::AngX {
            self.want_substeps(body, reached.abs() * self.dt / f64::from(JOINTED_TURN));
        }
        let gain = if drive.set.gain > LARGEST { 0.0 } else { drive.set.gain as f32 };
        let motor = self.rapier_joint(handle).set_motor_velocity(axis, drive.set.speed as f32, gain);
        motor.set_motor_max_force(axis, drive.set.max_effort.min(LARGEST) as f32);
        drive.motor = Some((handle, axis));
    }

    /// The body's next joint to the world that has nothing but a motor, aimed along `axis`.
    fn axis_motor(&mut self, body: BodyId, used: &mut usize, axis: DVec3) -> ImpulseJointHandle {
        if *used == self.body(body).axis_motors.len() {
            let data = *GenericJoint::default().set_motor_model(JointAxis::AngX, MotorModel::ForceBased);
            let ends = (self.engine.anchor, self.motion(body).handle);
            let handle = self.engine.world.insert_impulse_joint(ends.0, ends.1, data);
            self.body_mut(body).axis_motors.push(handle);
        }
        let handle = self.body(body).axis_motors[*used];
        *used += 1;
        self.rapier_joint(handle).local_frame1.rotation = turn_x_to(axis.normalize()).as_quat();
        handle
    }

    /// Nothing resists a kinematic body, so it takes the speed at once.
    fn drive_kinematic(&mut self, drive: &Drive) {
        let (body, target) = drive.shaft;
        if self.motion(body).kind != BodyKind::Kinematic {
            return;
        }
        let (mut velocity, mut spin) = (self.velocity(body), self.angular_velocity(body));
        let change = drive.set.speed - drive.before.speed;
        match target {
            Target::Axis(bits) => spin += direction(bits) * change,
            Target::Joint(id) => {
                let [base, _] = self.frames(self.joint(id));
                if self.joint_settings(id).kind.is_hinge() {
                    spin += base.axis() * change;
                    // Its centre goes along a chord of its circle.
                    let arm = self.center_of_mass(body) - base.origin;
                    let other = self.joint_settings(id).other;
                    let carried =
                        other.map_or(DVec3::ZERO, |other| self.motion(other).velocity_at(base.origin));
                    velocity = carried + (rotation_by(spin * self.dt) * arm - arm) / self.dt;
                } else {
                    velocity += base.axis() * change;
                }
            }
        }
        self.set_velocities(body, velocity, spin);
    }

    fn release(&mut self, drive: &Drive, engaged: &[Drive]) {
        let (body, target) = drive.shaft;
        let Some((handle, axis)) = drive.motor.filter(|_| self.exists(drive.shaft)) else { return };
        let of_body = &engaged[engaged.partition_point(|other| other.shaft.0 < body)..];
        if of_body.iter().take_while(|other| other.shaft.0 == body).any(|other| other.motor == drive.motor) {
            return;
        }
        if let Target::Joint(_) = target {
            self.rapier_joint(handle).motor_axes.remove(axis.into());
        } else {
            self.body_mut(body).axis_motors.retain(|&motor| motor != handle);
            self.engine.world.remove_impulse_joint(handle);
        }
    }

    /// Credits each motor's body with the work of the step just taken.
    ///
    /// Rapier tells only the last substep's effort. A motor within its strength has made any change of
    /// speed before then, so the energy of that change is added.
    pub(super) fn credit_drives(&mut self) {
        for index in 0..self.drives.engaged.len() {
            let drive = self.drives.engaged[index];
            let Some((handle, axis)) = drive.motor else { continue };
            let Some(joint) = self.engine.world.impulse_joints.get(handle) else { continue };
            let substeps = match drive.shaft.1 {
                Target::Joint(id) => self.dt / self.joint(id).substep,
                Target::Axis(_) => self.motion(drive.shaft.0).substeps.count.into(),
            };
            let effort = -f64::from(joint.data.motors[axis as usize].impulse) * substeps / self.dt;
            let (before, after) = (drive.before, self.read(drive.shaft));
            let (mut work, mut mean_effort) = (effort * (after.angle - before.angle), effort);
            if drive.set.gain > LARGEST && effort.abs() < 0.999 * drive.set.max_effort {
                let inertia = self.inertia_of(drive.shaft);
                work += 0.5 * inertia * (after.speed * after.speed - before.speed * before.speed);
                mean_effort += inertia * (after.speed - before.speed) / self.dt;
            }
            if work.is_finite() {
                self.drives.engaged[index].effort = Effort { size: effort, work };
                self.drives.engaged[index].mean_effort = mean_effort;
                let motion = &mut self.motions[drive.shaft.0.index as usize];
                motion.work += work;
                motion.power += work / self.dt;
            }
        }
    }
}
