//! Motors and servos. Each step, the set-points on a shaft become one speed for the solver to hold, or
//! else one [`DriveLaw`].

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::{
    Axis, BodyId, BodyKind, DriveLaw, Effort, EffortLog, JointId, Load, MAX_LOAD, SetPoint, Shaft, ShaftRef,
    World, Wrench, rotation_by,
};

/// A coupled joint stops this many radians or metres short of a limit. Its partner often has the same limit, as a
/// gripper's other finger does, and the motor would be left pressing on that one.
const COUPLED_MARGIN: f64 = 1e-6;

/// What is driven: a joint, or a body about an axis of the world, given by its bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum DriveTarget {
    Joint(JointId),
    Axis([u32; 3]),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct DriveRequest {
    shaft: (BodyId, DriveTarget),
    order: usize,
    load: Load,
    share: f64,
    /// For a shaft override, the speed with which it is to end the step.
    unstoppable: Option<f64>,
}

/// What the solver is to hold a shaft to.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct MotorTarget {
    /// The mean over the step, and that at its end.
    speed: f64,
    end_speed: f64,
    /// Each of these may be infinite.
    pub gain: f64,
    pub max_effort: f64,
    /// Whether it is a shaft override, which goes on even against what cannot move.
    pub is_unstoppable: bool,
    /// What it gives, in place of holding a speed.
    pub law: Option<DriveLaw>,
    /// Its place among the drives.
    index: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct MotorOutput {
    pub impulse: f64,
    pub work: f64,
    /// The part of that impulse which only pressed on a limit.
    pub redundant: f64,
    /// Whether it ended the step saturated, at its maximum effort.
    pub is_at_bound: bool,
}

/// All that is asked of one shaft in one step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ShaftDrive {
    shaft: (BodyId, DriveTarget),
    set: SetPoint,
    /// `None` where no dynamic body is driven.
    motor: Option<MotorTarget>,
    pub effort: Effort,
    /// The part of that effort which only pressed on a limit. A motor that has stopped at a limit and that limit hold
    /// the same thing, so the solver may leave any stress between them.
    redundant: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drives {
    requests: Vec<DriveRequest>,
    /// Those of this step and of the last, sorted by shaft.
    engaged: Vec<ShaftDrive>,
    previous: Vec<ShaftDrive>,
    pushes: EffortLog<JointId>,
    dt: f64,
}

fn direction(bits: [u32; 3]) -> DVec3 {
    Vec3::from(bits.map(f32::from_bits)).as_dvec3().normalize_or(DVec3::Z)
}

impl DriveTarget {
    fn axis(self) -> Axis {
        match self {
            Self::Joint(joint) => Axis::Joint(joint),
            Self::Axis(bits) => Axis::World(Vec3::from(bits.map(f32::from_bits))),
        }
    }
}

impl MotorTarget {
    /// At a fraction of the step, from 0 to 1.
    pub fn speed_at(&self, part: f64) -> f64 {
        self.speed + (self.end_speed - self.speed) * (2.0 * part - 1.0)
    }

    /// Whether it stops at its joint's limits, rather than press on them.
    pub fn stops_at_limits(&self) -> bool {
        self.law.is_none() && !self.is_unstoppable
    }

    pub fn is_unlimited(&self) -> bool {
        self.gain.is_infinite() && self.max_effort.is_infinite()
    }
}

fn find(drives: &[ShaftDrive], shaft: (BodyId, DriveTarget)) -> Option<&ShaftDrive> {
    drives.binary_search_by_key(&shaft, |drive| drive.shaft).ok().map(|index| &drives[index])
}

/// The law of a shaft's drive, unless it holds a speed for any of the step. `set` is the blend of the requests, and
/// `zero` the reading about a servo's axis at which the solver's coordinate is zero.
fn law_of(
    requests: &[DriveRequest],
    set: &SetPoint,
    shaft: Shaft,
    zero: impl Fn(Axis) -> f64,
) -> Option<DriveLaw> {
    let as_law = |request: &DriveRequest| match request.load {
        Load::Law { law, .. } => Some((law, request.share)),
        _ => None,
    };
    match requests.iter().rfind(|request| as_law(request).is_none()) {
        None => Some(DriveLaw::sum(requests.iter().filter_map(as_law), shaft)),
        Some(&DriveRequest {
            load: Load::Pd { axis, stiffness, damping, max_effort, .. },
            share: 1.0,
            ..
        }) => {
            let law = DriveLaw {
                bias: stiffness * (set.rest? - zero(axis)),
                stiffness,
                damping,
                bounds: [-max_effort, max_effort],
            };
            set.is_engaged().then_some(law)
        }
        Some(_) => None,
    }
}

impl Drives {
    /// `body` is the one that the joint names.
    pub fn joint_motor(&self, body: BodyId, joint: JointId) -> Option<MotorTarget> {
        find(&self.engaged, (body, DriveTarget::Joint(joint)))?.motor
    }

    /// The motors that turn a body about axes of the world.
    pub fn axis_motors(&self, body: BodyId) -> impl Iterator<Item = (DVec3, MotorTarget)> {
        let first = self.engaged.partition_point(|drive| drive.shaft.0 < body);
        self.engaged[first..].iter().take_while(move |drive| drive.shaft.0 == body).filter_map(|drive| {
            let DriveTarget::Axis(bits) = drive.shaft.1 else { return None };
            Some((direction(bits), drive.motor?))
        })
    }

    pub fn request_count(&self) -> usize {
        self.requests.len()
    }

    /// The load of the request that has this place among those of the coming step.
    pub fn requested(&mut self, place: usize) -> &mut Load {
        &mut self.requests[place].load
    }

    /// The place of the newest motor or servo on each joint.
    pub fn newest_requests(&self) -> BTreeMap<JointId, usize> {
        let mut newest = BTreeMap::new();
        for request in self.requests.iter().filter(|request| !matches!(request.load, Load::Law { .. })) {
            if let DriveTarget::Joint(joint) = request.shaft.1 {
                newest.insert(joint, request.order);
            }
        }
        newest
    }

    /// Makes the servos of a body that has been posed start from where it is.
    pub fn forget_history(&mut self, body: BodyId) {
        let first = self.engaged.partition_point(|drive| drive.shaft.0 < body);
        let own = self.engaged[first..].iter_mut().take_while(|drive| drive.shaft.0 == body);
        own.for_each(|drive| drive.set = SetPoint::default());
    }

    /// Records an effort that reaches a joint's bodies as a plain load.
    pub fn note_push(&mut self, joint: JointId, effort: f64) {
        self.pushes.note(joint, effort);
    }

    pub fn note_output(&mut self, motor: &MotorTarget, output: MotorOutput) {
        if output.work.is_finite() {
            let drive = &mut self.engaged[motor.index];
            drive.effort = Effort { size: output.impulse / self.dt, work: output.work };
            drive.redundant = output.redundant / self.dt;
        }
    }
}

impl RapierWorld {
    fn target_of(&self, body: BodyId, axis: Axis) -> DriveTarget {
        let about = |axis: Vec3| DriveTarget::Axis((axis + Vec3::ZERO).to_array().map(f32::to_bits));
        let rotation = self.rotation(body).as_quat();
        match axis {
            Axis::Own => self.own_joint(body).map_or_else(|| about(rotation * Vec3::Z), DriveTarget::Joint),
            Axis::Joint(joint) => DriveTarget::Joint(joint),
            Axis::Local(axis) => about(rotation * axis),
            Axis::World(axis) => about(axis),
        }
    }

    /// The joint or the axis of the world that `axis` stands for now.
    pub fn driven_axis(&self, body: BodyId, axis: Axis) -> Axis {
        self.target_of(body, axis).axis()
    }

    pub(in crate::physics::rapier) fn last_drive(&self, body: BodyId, axis: Axis) -> Option<&ShaftDrive> {
        find(&self.drives.engaged, (body, self.target_of(body, axis)))
    }

    /// The mean effort of all that drove a joint in the last step.
    pub fn joint_effort(&self, joint: JointId) -> f64 {
        let Some(record) = self.joints.get(joint.key()) else { return 0.0 };
        let drive = self.last_drive(record.item.settings.body, Axis::Joint(joint));
        self.drives.pushes.last(joint) + drive.map_or(0.0, |drive| drive.effort.size - drive.redundant)
    }

    /// The default limits of a drive on a shaft: its effort and its speed.
    pub fn drive_limits(&self, axis: Axis) -> (f64, f64) {
        let dof = match axis {
            Axis::Joint(joint) if self.contains_joint(joint) => self.joint_settings(joint).kind.dof(),
            _ => None,
        };
        dof.map_or((f64::INFINITY, f64::INFINITY), |dof| (dof.max_effort, dof.max_speed))
    }

    /// The mean load of a shaft's motors in the last step, on the body, and on the other of its joint.
    pub fn drive_on_ends(&self, body: BodyId, axis: Axis) -> [Option<(BodyId, Wrench)>; 2] {
        let drive = self.contains(body).then(|| self.last_drive(body, axis)).flatten();
        drive.map_or([None; 2], |drive| match drive.shaft.1 {
            DriveTarget::Joint(joint) => self.effort_on_ends(joint, drive.effort.size - drive.redundant),
            DriveTarget::Axis(bits) => {
                [Some((body, Wrench::new(DVec3::ZERO, direction(bits) * drive.effort.size))), None]
            }
        })
    }

    pub(in crate::physics::rapier) fn request_drive(
        &mut self,
        body: BodyId,
        axis: Axis,
        load: &Load,
        share: f64,
    ) {
        let (shaft, order) = ((body, self.target_of(body, axis)), self.drives.requests.len());
        self.drives.requests.push(DriveRequest { shaft, order, load: *load, share, unstoppable: None });
    }

    /// Holds a shaft to a mean speed and a final one, whatever is in its way. That alone does not wake it.
    pub(super) fn request_unstoppable(&mut self, body: BodyId, axis: Axis, speed: f64, end_speed: f64) {
        let load = Load::Motor { axis, speed, gain: f64::INFINITY, max_effort: f64::INFINITY };
        self.request_drive(body, axis, &load, 1.0);
        self.drives.requests.last_mut().expect("it has just been pushed").unstoppable = Some(end_speed);
    }

    fn exists(&self, (body, target): (BodyId, DriveTarget)) -> bool {
        self.contains(body) && !matches!(target, DriveTarget::Joint(joint) if !self.contains_joint(joint))
    }

    /// Blends the requests on each shaft into its set-point for the coming step.
    pub(in crate::physics::rapier) fn engage_drives(&mut self) {
        let mut drives = std::mem::take(&mut self.drives);
        std::mem::swap(&mut drives.engaged, &mut drives.previous);
        drives.engaged.clear();
        drives.dt = self.dt;
        drives.pushes.finish_step();
        drives.requests.retain(|request| self.exists(request.shaft));
        drives.requests.sort_unstable_by_key(|request| (request.shaft, request.order));
        for requests in drives.requests.chunk_by(|a, b| a.shaft == b.shaft) {
            let last = find(&drives.previous, requests[0].shaft);
            drives.engaged.extend(self.engage(requests, last, drives.engaged.len()));
        }
        // A shaft that was held while it slept may now turn.
        for drive in
            drives.previous.iter().filter(|drive| drive.motor.is_some_and(|motor| motor.is_unstoppable))
        {
            if self.contains(drive.shaft.0) && find(&drives.engaged, drive.shaft).is_none() {
                self.wake(drive.shaft.0);
            }
        }
        drives.requests.clear();
        self.drives = drives;
    }

    fn engage(
        &mut self,
        requests: &[DriveRequest],
        last: Option<&ShaftDrive>,
        index: usize,
    ) -> Option<ShaftDrive> {
        let shaft @ (body, target) = requests[0].shaft;
        let before = self.read_shaft(ShaftRef { body, axis: target.axis() });
        let inertia = || match target {
            DriveTarget::Joint(joint) => self.driven_inertia(joint),
            DriveTarget::Axis(bits) => self.moment_about(body, direction(bits)),
        };
        let mut set = SetPoint::blend(
            requests.iter().map(|request| (request.load, request.share)),
            |axis| self.read_shaft(ShaftRef { body, axis }).angle,
            || self.state(body).is_dynamic().then(inertia),
            before.speed,
            last.map(|last| &last.set),
            self.dt,
        );
        // With no joint, the solver measures the turn from the start of the step.
        let zero = |axis| match target {
            DriveTarget::Joint(_) => 0.0,
            DriveTarget::Axis(_) => self.read_shaft(ShaftRef { body, axis }).angle,
        };
        let law = law_of(requests, &set, before, zero);
        if let Some(law) = law {
            (set.speed, set.gain) = law.as_damper(before.angle - zero(target.axis()), self.dt);
            set.max_effort = law.bounds[0].abs().max(law.bounds[1].abs());
        } else if !set.is_engaged() {
            return None;
        }
        let unstoppable = requests.last()?.unstoppable;
        let mut has_dynamic_end = self.state(body).is_dynamic();
        if let DriveTarget::Joint(id) = target {
            has_dynamic_end = self.joint(id).bodies().any(|end| self.state(end).is_dynamic());
            // A motor that drove into a limit would only stall there, with all its strength.
            if let Some([low, high]) = self.joint_settings(id).kind.dof().and_then(|free| free.limits)
                && unstoppable.is_none()
            {
                let room = |limit: f64| (limit - before.angle) / self.dt;
                let is_coupled = !self.couplings_of(id).is_empty();
                let margin = if is_coupled { COUPLED_MARGIN.min((high - low) / 4.0) } else { 0.0 };
                let back = margin / self.dt;
                set.speed =
                    set.speed.clamp(room(low + margin).min(back), room(high - margin).max(0.0 - back));
            }
            if self.state(body).loaded {
                self.wake_joint(id);
            }
        }
        if !has_dynamic_end {
            self.drive_kinematic(shaft, set.speed - before.speed);
        }
        let unless_huge = |bound: f64| if bound > MAX_LOAD { f64::INFINITY } else { bound };
        let motor = has_dynamic_end.then_some(MotorTarget {
            speed: set.speed,
            end_speed: unstoppable.unwrap_or(set.speed),
            gain: law.map_or(unless_huge(set.gain), |law| law.damping),
            max_effort: unless_huge(set.max_effort),
            is_unstoppable: unstoppable.is_some(),
            law,
            index,
        });
        // A sleeping shaft keeps its last effort.
        let effort =
            Effort { size: last.filter(|_| has_dynamic_end).map_or(0.0, |last| last.effort.size), work: 0.0 };
        Some(ShaftDrive { shaft, set, motor, effort, redundant: 0.0 })
    }

    /// Nothing resists a kinematic body, so its shaft changes speed at once.
    fn drive_kinematic(&mut self, (body, target): (BodyId, DriveTarget), change: f64) {
        if self.state(body).kind != BodyKind::Kinematic {
            return;
        }
        let (mut velocity, mut spin) = (self.velocity(body), self.angular_velocity(body));
        match target {
            DriveTarget::Axis(bits) => spin += direction(bits) * change,
            DriveTarget::Joint(id) => {
                let [base, _] = self.frames(self.joint(id));
                if self.joint_settings(id).kind.is_hinge() {
                    spin += base.axis() * change;
                    // Its centre goes along a chord of its circle.
                    let arm = self.center_of_mass(body) - base.origin;
                    let other = self.joint_settings(id).other;
                    let carried =
                        other.map_or(DVec3::ZERO, |other| self.state(other).motion.velocity_at(base.origin));
                    velocity = carried + (rotation_by(spin * self.dt) * arm - arm) / self.dt;
                } else {
                    velocity += base.axis() * change;
                }
            }
        }
        self.set_velocities(body, velocity, spin);
    }

    /// Credits each motor's body with the work of the step just taken.
    pub(in crate::physics::rapier) fn credit_drives(&mut self) {
        for index in 0..self.drives.engaged.len() {
            let ShaftDrive { shaft: (body, _), effort, .. } = self.drives.engaged[index];
            if effort.work != 0.0 {
                self.add_work(body, effort.work);
            }
        }
    }

    pub(in crate::physics::rapier) fn read_shaft(&self, ShaftRef { body, axis }: ShaftRef) -> Shaft {
        let state = self.state(body);
        let about = |turned: DVec3, spin: DVec3, axis: Vec3| {
            let axis = axis.as_dvec3().normalize_or_zero();
            Shaft { angle: turned.dot(axis), speed: spin.dot(axis) }
        };
        match axis {
            Axis::Own => {
                let axis = self.own_joint(body).map_or(Axis::Local(Vec3::Z), Axis::Joint);
                self.read_shaft(ShaftRef { body, axis })
            }
            Axis::Joint(joint) if self.contains_joint(joint) => self.joint_shaft(self.joint(joint)),
            Axis::Joint(_) => Shaft::default(),
            Axis::Local(axis) => {
                about(state.turned[0], state.motion.rotation.conjugate() * state.motion.spin, axis)
            }
            Axis::World(axis) => about(state.turned[1], state.motion.spin, axis),
        }
    }
}
