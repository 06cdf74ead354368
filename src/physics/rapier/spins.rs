//! Shafts that turn exactly as they are told, whatever is in their way.
//!
//! For one step the body is given endless inertia, so that it pushes all it meets as a kinematic body would.
//! Afterwards it is put where it should be, which takes out what Rapier's turns lag by.

use glam::DVec3;
use rapier3d::prelude::{LockedAxes, Pose};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::balance::Pace;
use super::contacts::Pressure;
use super::motion::rotation_by;
use crate::physics::{Axis, BodyId, Effort, JointId, Load, Shaft, ShaftRef, World};

/// A shaft that is this near to its angle, in radians, and its speed, in rad/s, is left alone.
const NEAR: f64 = 1e-5;
/// A step may begin this far from its angle without the shaft's being put there first.
const CAUGHT_UP: f64 = 1e-3;

/// A shaft that is held for one step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Grip {
    shaft: ShaftRef,
    before: Shaft,
    goal: Shaft,
    /// Whether the body has been given endless inertia.
    is_rigid: bool,
    /// How the body moved before it was given its speed.
    pace: Pace,
}

impl Grip {
    /// Whether it holds the shaft by a motor, or holds one that takes no effort.
    pub fn is_by_motor(&self) -> bool {
        !self.is_rigid
    }
}

impl RapierWorld {
    /// Makes a shaft turn from the angle `from` to that of `goal` in the coming step. Call
    /// [`Self::let_go`] after the step. The axis is a hinge or a vector.
    pub fn grip(&mut self, shaft: ShaftRef, from: f64, goal: Shaft, dt: f64) -> Grip {
        let (body, hinge) = (shaft.body, hinge_of(shaft));
        let speed = (goal.angle - from) / dt;
        if (self.read_shaft(shaft).angle - from).abs() > CAUGHT_UP {
            self.put_shaft(shaft, Shaft { angle: from, ..self.read_shaft(shaft) });
        }
        let before = self.read_shaft(shaft);
        let mut grip = Grip { shaft, before, goal, is_rigid: false, pace: self.motion(body).pace() };
        // One that stands still may sleep.
        let moves = speed != 0.0 || before.speed.abs() > NEAR;
        if self.rides(shaft) {
            // What carries it must feel the reaction, which only a motor gives.
            if moves {
                let endless = f64::INFINITY;
                self.apply(
                    body,
                    &Load::Motor { axis: shaft.axis, speed, gain: endless, max_effort: endless },
                    1.0,
                );
            }
            return grip;
        }
        if moves {
            self.mark_loaded(body);
            self.set_shaft_speed(shaft, speed, Some(dt));
        }
        if self.motion(body).is_dynamic() {
            let locks = self.own_locks(body);
            let held = if hinge.is_some() { LockedAxes::all() } else { LockedAxes::ROTATION_LOCKED };
            self.rigid_mut(body).set_locked_axes(locks | held, false);
            grip.is_rigid = true;
        }
        grip
    }

    /// Ends a [`Self::grip`], and gives what it took.
    pub fn let_go(&mut self, grip: Grip) -> Effort {
        let Grip { shaft, before, goal, .. } = grip;
        let mut effort =
            self.drive_effort(shaft.body, shaft.axis).filter(|_| self.rides(shaft)).unwrap_or_default();
        if grip.is_rigid {
            let (inertia, resisting) = (self.inertia_about(shaft), self.torque_against(&grip));
            effort.size = resisting + inertia * (goal.speed - before.speed) / self.dt;
            effort.work = resisting * (goal.angle - before.angle)
                + inertia * (goal.speed * goal.speed - before.speed * before.speed) / 2.0;
            let locks = self.own_locks(shaft.body);
            self.rigid_mut(shaft.body).set_locked_axes(locks, false);
            if self.motion(shaft.body).awake {
                self.credit(shaft.body, effort.work);
            }
        }
        // A body that ran away has been frozen, and a hinge may have broken.
        if !self.is_fixed(shaft.body) && hinge_of(shaft).is_none_or(|hinge| self.contains_joint(hinge)) {
            let now = self.read_shaft(shaft);
            if goal.speed != 0.0 || (now.angle - goal.angle).abs() > NEAR || now.speed.abs() > NEAR {
                // A change of speed with no reaction would give a carrier momentum from nowhere.
                self.put_shaft(
                    shaft,
                    if self.rides(shaft) { Shaft { speed: now.speed, ..goal } } else { goal },
                );
            }
        }
        if grip.is_rigid {
            let motion = self.motion_mut(shaft.body);
            motion.stride = [grip.pace, motion.pace()];
        }
        effort
    }

    /// Adds to the work that loads did on a body in the step just taken.
    pub fn credit(&mut self, body: BodyId, work: f64) {
        let dt = self.dt;
        let motion = self.motion_mut(body);
        motion.work += work;
        motion.power += work / dt;
        // That is what takes the power back to zero in the next step.
        self.were_loaded.push(body);
    }

    /// Puts a shaft at an angle and a speed, at once.
    pub fn put_shaft(&mut self, shaft: ShaftRef, goal: Shaft) {
        let body = shaft.body;
        let (at, rotation, turn) = match hinge_of(shaft) {
            Some(id) => {
                let joint = self.joint(id);
                let ([base, _], own) = (self.frames(joint), joint.frames[1]);
                let start = joint.settings.kind.freedom().map_or(0.0, |freedom| freedom.start);
                let rotation =
                    base.rotation * rotation_by(DVec3::X * (goal.angle - start)) * own.rotation.conjugate();
                (base.origin - rotation * own.origin, rotation, base.axis() * (goal.angle - joint.reading))
            }
            None => {
                let (center, axis) = self.line_of(shaft);
                let turn = axis * (goal.angle - self.read_shaft(shaft).angle);
                let by = rotation_by(turn);
                (center + by * (self.position(body) - center), by * self.rotation(body), turn)
            }
        };
        let pose = Pose::from_parts(at.as_vec3(), rotation.normalize().as_quat());
        self.rigid_mut(body).set_position(pose, true);
        self.show_to_queries(body);
        let motion = &mut self.motions[body.index as usize];
        motion.follow(&self.engine.world.bodies[motion.handle], turn.as_vec3());
        for index in 0..self.body(body).joints.len() {
            let id = self.body(body).joints[index];
            let near = if Some(id) == hinge_of(shaft) { goal.angle } else { self.joint(id).reading };
            self.joint_mut(id).reading = self.measure(self.joint(id), near);
        }
        self.set_shaft_speed(shaft, goal.speed, None);
    }

    /// With a `dt`, the centre of mass is sent along the chord of that step, and otherwise along the tangent.
    fn set_shaft_speed(&mut self, shaft: ShaftRef, speed: f64, dt: Option<f64>) {
        let (body, (pivot, axis)) = (shaft.body, self.line_of(shaft));
        let (mut velocity, mut spin) = (self.velocity(body), axis * speed);
        if let Some(hinge) = hinge_of(shaft) {
            let carrier = self.joint_settings(hinge).other.map(|other| self.motion(other));
            spin += carrier.map_or(DVec3::ZERO, |carrier| carrier.spin.as_dvec3());
            let arm = self.center_of_mass(body) - pivot;
            velocity = carrier.map_or(DVec3::ZERO, |carrier| carrier.velocity_at(pivot))
                + dt.map_or(spin.cross(arm), |dt| (rotation_by(spin * dt) * arm - arm) / dt);
        }
        self.rigid_mut(body).set_linvel(velocity.as_vec3(), true);
        self.rigid_mut(body).set_angvel(spin.as_vec3(), true);
        self.catch_up(body);
    }

    /// Whether the shaft is hinged to a dynamic body.
    fn rides(&self, shaft: ShaftRef) -> bool {
        let hinge = hinge_of(shaft).filter(|&hinge| self.contains_joint(hinge));
        let carrier = hinge.and_then(|hinge| self.joint_settings(hinge).other);
        self.motion(shaft.body).is_dynamic()
            && carrier.is_some_and(|carrier| self.motion(carrier).is_dynamic())
    }

    /// A point on the line about which a shaft turns, and its direction.
    fn line_of(&self, ShaftRef { body, axis }: ShaftRef) -> (DVec3, DVec3) {
        let direction = match axis {
            Axis::Joint(hinge) if self.contains_joint(hinge) => {
                let [base, _] = self.frames(self.joint(hinge));
                return (base.origin, base.axis());
            }
            Axis::World(axis) => axis.as_dvec3(),
            Axis::Local(axis) => self.rotation(body) * axis.as_dvec3(),
            Axis::Own | Axis::Joint(_) => self.rotation(body) * DVec3::Z,
        };
        (self.center_of_mass(body), direction.normalize())
    }

    fn inertia_about(&self, shaft: ShaftRef) -> f64 {
        let (body, (pivot, axis)) = (shaft.body, self.line_of(shaft));
        let arm = (self.center_of_mass(body) - pivot).cross(axis);
        self.moment_about(body, axis) + self.mass_of(body) * arm.length_squared()
    }

    /// The torque with which loads, gravity, damping, joints and blows held the shaft back in the last step.
    /// The friction of contacts is left out.
    fn torque_against(&self, grip: &Grip) -> f64 {
        let (body, (pivot, axis)) = (grip.shaft.body, self.line_of(grip.shaft));
        let moment = |point: DVec3, force: DVec3| axis.dot((point - pivot).cross(force));
        let (settings, turn) = (self.settings(body), grip.goal.angle - grip.before.angle);
        let speed = turn / self.dt;
        // Forces are taken at the middle of the step's arc.
        let center = pivot + rotation_by(axis * (-turn / 2.0)) * (self.center_of_mass(body) - pivot);
        let (rigid, weight) = (self.rigid(body), self.gravity * settings.gravity_scale * self.mass_of(body));
        let mut helping = axis.dot(rigid.user_torque().as_dvec3())
            + moment(center, weight + rigid.user_force().as_dvec3())
            - settings.angular_damping * self.moment_about(body, axis) * speed;
        for &id in &self.body(body).joints {
            let joint = self.joint(id);
            // The wound part of a spring is among the loads too.
            let wound = axis.dot(self.joint_axis(id)) * joint.wound_torque;
            helping -= if joint.settings.body == body { wound } else { -wound };
            if let Some(own) = joint.settings.kind.freedom().filter(|_| Some(id) == hinge_of(grip.shaft)) {
                let stretch = grip.before.angle + turn / 2.0 - own.spring.rest;
                helping -= own.spring.stiffness * stretch + own.spring.damping * speed;
                helping -= if speed == 0.0 { 0.0 } else { own.friction.copysign(speed) };
            } else {
                let load = self.joint_load(id);
                let torque = axis.dot(load.torque) + moment(self.frames(joint)[1].origin, load.force);
                helping += if joint.settings.body == body { torque } else { -torque };
            }
        }
        for pair in self.pairs_of(body) {
            if let (Some((first, _)), Some(pressure)) =
                (self.bodies_of(pair), Pressure::of(pair, &self.engine.world.bodies))
            {
                let force = pressure.normal.as_dvec3() * f64::from(pressure.impulse) / self.dt;
                helping += moment(pressure.point.as_dvec3(), if first == body { -force } else { force });
            }
        }
        if helping.is_finite() { -helping } else { 0.0 }
    }
}

fn hinge_of(shaft: ShaftRef) -> Option<JointId> {
    match shaft.axis {
        Axis::Joint(hinge) => Some(hinge),
        _ => None,
    }
}
