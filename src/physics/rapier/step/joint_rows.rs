//! Joints, limits, friction, springs and motors as rows of the solver.
//!
//! Locks and limits are springs, far too stiff to be seen. Perfectly rigid ones would leave some problems with no
//! answer: a chain that is stretched level between two posts would need an infinite tension.

use glam::DVec3;

use super::island::{Island, IslandBody, RowPhase};
use super::solver::{Row, Vec6};
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::joints::drives::{MotorOutput, MotorTarget};
use crate::physics::rapier::joints::equations::{Equation, Equations, FIRST_AXIS, JointFrame};
use crate::physics::rapier::joints::{JointImpulses, JointMemory};
use crate::physics::{JointId, JointKind, JointSpring};

/// The penalties of a lock and of a row with bounds, as multiples of the island's mass or moment of inertia.
pub const LOCK_PENALTY: f64 = 1e5;
pub const BOUNDED_PENALTY: f64 = 1e3;
/// The fraction of a lock's last force that is used for warm starting. Dropping the rest lets redundant joints shed
/// any stress that they only put on each other.
pub const WARM_START: f64 = 0.9;
/// A joint's deflection under its island's ordinary loads, and its maximum elastic deflection. Both are in radians,
/// or fractions of the island's size.
pub const STRETCH: (f64, f64) = (1e-7, 2e-3);
/// An error beyond its stretch comes from placing a body. Above this size, in the same units, it is projected out,
/// since a spring would turn it into energy.
pub const SMALL_ERROR: f64 = 1e-6;
/// The acceleration, in m/s², that counts as ordinary for any island, and for one with a motor.
const MIN_ACCELERATION: [f64; 2] = [1.0, 100.0];
/// A motor with no limit is this many times as strong as it takes to bring its whole island to speed at once, or to
/// match the island's loads, and can also accelerate it by this many m/s². So it stalls against what cannot move.
const UNLIMITED: (f64, f64) = (10.0, 1e4);

#[derive(Default)]
pub struct IslandJoint {
    /// `None` for a motor that turns a body about an axis of the world, which is the first frame's.
    pub joint: Option<(JointId, JointKind)>,
    /// The other body, and the named one.
    pub bodies: [usize; 2],
    /// From their centres of mass.
    pub frames: [JointFrame; 2],
    pub limits: [[f64; 2]; 2],
    /// How fast the limits of its first coordinate move.
    pub limit_speeds: [f64; 2],
    pub friction: f64,
    pub spring: JointSpring,
    pub armature: f64,
    /// As the inner step began.
    pub rotor_speeds: [f64; 3],
    /// An estimate of the inverse of the inertia that its spring and motor move.
    pub inverse_inertia: f64,
    /// The part of that inertia which its couplings add.
    pub geared_inertia: f64,
    /// Whether it is there only for a coupling to measure. Such joints come last.
    pub is_gauge: bool,
    pub motor: Option<MotorTarget>,
    pub equations: Equations,
    pub memory: JointMemory,

    /// By role: the impulse in the first half of this inner step.
    pub applied: [f64; RowRole::COUNT],
    /// The linear part of those.
    pub early: DVec3,
    pub impulses: JointImpulses,
    pub output: MotorOutput,
    /// The work of its moving limits.
    pub winch_work: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RowRole {
    /// A lock has the index of its equation, and a limit that of its coordinate and then its end.
    Lock(usize),
    Limit(usize, usize),
    Friction,
    Spring,
    Motor,
    /// Each of these has the index of its axis.
    Armature(usize),
    BallSpring(usize),
}

impl RowRole {
    pub const COUNT: usize = 13;

    pub(super) fn slot(self) -> usize {
        match self {
            Self::Lock(equation) => equation,
            Self::Limit(coordinate, end) => 6 + 2 * coordinate + end,
            Self::Friction => 10,
            Self::Spring => 11,
            Self::Motor => 12,
            // These take the slots of the locks that their joints lack, and of a ball joint's motor and friction.
            Self::Armature(axis) => 5 - axis,
            Self::BallSpring(axis) => 10 + axis,
        }
    }

    pub fn equation(self, equations: &Equations) -> &Equation {
        match self {
            Self::Lock(equation) => &equations.all[equation],
            Self::Limit(coordinate, _) => &equations.all[equations.locks + coordinate],
            Self::Friction | Self::Spring | Self::Motor => &equations.all[equations.locks],
            Self::Armature(axis) | Self::BallSpring(axis) => &equations.all[FIRST_AXIS + axis],
        }
    }
}

#[derive(Clone, Copy)]
pub struct JointRow {
    pub joint: usize,
    pub role: RowRole,
    /// Its bias, without the curvature.
    bias: f64,
}

impl IslandJoint {
    pub fn equations_at(&self, motions: [&BodyMotion; 2], near: f64) -> Equations {
        match &self.joint {
            Some((_, kind)) => Equations::new(kind, &self.frames, motions, near),
            None => Equations::about(self.frames[0].axis(), near),
        }
    }

    /// Whether a spring and a damper would do most of their work within `h`. They are then integrated by backward
    /// Euler, since the midpoint rule would ring.
    pub(super) fn is_stiff(&self, stiffness: f64, damping: f64, h: f64) -> bool {
        (stiffness * h + damping) * h * self.inverse_inertia > 1.0
    }

    /// By how much a lock is open, or a limit passed.
    fn violation(&self, role: RowRole) -> f64 {
        let value = role.equation(&self.equations).value;
        match role {
            RowRole::Limit(coordinate, 0) => (value - self.limits[coordinate][0]).min(0.0),
            RowRole::Limit(coordinate, _) => (value - self.limits[coordinate][1]).max(0.0),
            _ => value,
        }
    }

    fn locks_and_limits(&self) -> impl Iterator<Item = RowRole> + use<> {
        let coordinates = 0..self.equations.coordinates().len();
        let limits =
            coordinates.flat_map(|coordinate| [RowRole::Limit(coordinate, 0), RowRole::Limit(coordinate, 1)]);
        (0..self.equations.locks).map(RowRole::Lock).chain(limits)
    }

    /// Its constraint error beyond its deflection, in radians or as a fraction of `size`.
    pub fn error(&self, size: f64) -> f64 {
        let error = |role: RowRole| match self.violation(role) {
            0.0 => 0.0,
            violation => {
                let unit = if role.equation(&self.equations).is_angular() { 1.0 } else { size };
                (violation - self.memory.stretches[role.slot()]).abs() / unit
            }
        };
        self.locks_and_limits().map(error).fold(0.0, f64::max)
    }
}

/// Corrects each row for the part of its equation's change over `h` that its Jacobian misses. `change` is that of
/// the velocities so far; without it, the velocities before the kick are the guess.
pub fn add_curvature(
    bodies: &[IslandBody],
    joints: &[IslandJoint],
    meanings: &[JointRow],
    change: Option<&[Vec6]>,
    h: f64,
    predicted: &mut Vec<BodyMotion>,
    rows: &mut [Row],
) {
    if meanings.is_empty() {
        return;
    }
    let moving = |index: usize| {
        let Some(change) = change else { return bodies[index].before };
        let mut motion = bodies[index].motion;
        motion.add(bodies[index].scale.velocity(&change[index]));
        motion
    };
    predicted.clear();
    predicted.extend(bodies.iter().enumerate().map(|(index, body)| match body.is_jointed {
        true => body.drifted(moving(index), h),
        false => body.motion,
    }));
    let mut rows = rows.iter_mut();
    for meanings in meanings.chunk_by(|a, b| a.joint == b.joint) {
        let joint = &joints[meanings[0].joint];
        let motions = joint.bodies.map(moving);
        let speed = |equation: &Equation| equation.jacobian.speed(motions.each_ref());
        let near = joint.equations.coordinates().first().map_or(0.0, |free| free.value + speed(free) * h);
        let later = joint.equations_at(joint.bodies.map(|body| &predicted[body]), near);
        for (meaning, row) in
            meanings.iter().zip(&mut rows).filter(|_| joint.joint.is_some() && !joint.is_gauge)
        {
            let now = meaning.role.equation(&joint.equations);
            row.bias = meaning.bias + joint.travel(meaning.role, &later, h) / h - speed(now);
        }
    }
}

impl Island {
    pub(super) fn size(&self) -> f64 {
        (self.moment / self.mass).sqrt()
    }

    pub(super) fn prepare_joints(&mut self) {
        if self.joints.is_empty() {
            return;
        }
        self.update_joints(0.0);
        self.back_light_links();
        self.count_armature();
        self.add_coupling_loads();
        self.joint_stiffness = self.ordinary_force() / (STRETCH.0 * self.size());
        self.correct_positions();
    }

    /// About the most that its loads, motors, springs and motion put on a joint that has no leverage.
    fn ordinary_force(&self) -> f64 {
        let (size, is_driven) = (self.size(), self.joints.iter().any(|joint| joint.motor.is_some()));
        let twice_energy = |body: &IslandBody| {
            let momentum = body.inertia.momentum(&body.motion);
            momentum.linear.dot(body.motion.velocity) + momentum.angular.dot(body.motion.spin)
        };
        let effort = |joint: &IslandJoint| {
            let Some(free) = joint.equations.coordinates().first() else { return 0.0 };
            let spring = joint.spring.stiffness * (free.value - joint.spring.rest);
            (spring.abs() + joint.memory.forces[RowRole::Motor.slot()].abs())
                / if free.is_angular() { size } else { 1.0 }
        };
        self.mass * MIN_ACCELERATION[usize::from(is_driven)]
            + self.loads.0
            + (self.loads.1 + self.dynamic_bodies().map(twice_energy).sum::<f64>()) / size
            + self.joints.iter().map(effort).sum::<f64>()
    }

    /// Records each joint's elastic deflection, once the step is over.
    pub(super) fn note_stretches(&mut self) {
        let size = self.size();
        for joint in &mut self.joints {
            for role in joint.locks_and_limits() {
                let max = STRETCH.1 * if role.equation(&joint.equations).is_angular() { 1.0 } else { size };
                joint.memory.stretches[role.slot()] = joint.violation(role).clamp(-max, max);
            }
        }
    }

    /// A motor with no limit changes its shaft's speed at once. Taking that as an impact keeps its work exact.
    pub(super) fn jump_to_speeds(&mut self) {
        let jumps = |joint: &IslandJoint| {
            let Some(motor) = joint.motor.filter(MotorTarget::is_unlimited) else { return false };
            let motions = joint.bodies.map(|body| &self.bodies[body].motion);
            let (speed, goal) =
                (joint.equations.coordinates()[0].jacobian.speed(motions), motor.speed_at(0.0));
            (speed - goal).abs() > 1e-6 * (1.0 + goal.abs())
        };
        if self.joints.iter().any(jumps) {
            self.bodies.iter_mut().for_each(|body| body.before = body.motion);
            self.is_bouncing = false;
            self.build_rows(RowPhase::Impact, self.dt);
            self.take_impact(self.dt);
        }
    }

    /// Finds the joints' equations anew, once the bodies have moved on by `h`.
    pub(super) fn update_joints(&mut self, h: f64) {
        self.update_couplings(h);
        for joint in &mut self.joints {
            joint.limits[0] = [0, 1].map(|end| joint.limits[0][end] + joint.limit_speeds[end] * h);
            let motions = joint.bodies.map(|body| &self.bodies[body].motion);
            let speed =
                joint.equations.coordinates().first().map_or(0.0, |free| free.jacobian.speed(motions));
            joint.equations = joint.equations_at(motions, joint.memory.reading + speed * h);
            joint.memory.reading = joint.equations.coordinates().first().map_or(0.0, |free| free.value);
        }
    }

    pub(super) fn push_joint_rows(&mut self, phase: RowPhase, h: f64) {
        self.joint_rows.clear();
        for index in 0..self.joints.len() {
            let joint = &self.joints[index];
            let coordinates = joint.equations.coordinates().len();
            let solved = joint.bodies.map(|body| if self.bodies[body].is_dynamic { body } else { 0 });
            let others =
                [RowRole::Friction, RowRole::Spring, RowRole::Motor].into_iter().filter(|_| coordinates > 0);
            for role in joint.locks_and_limits().chain(others).chain(joint.rotor_roles()) {
                if let Some(row) = self.joint_row(&self.joints[index], role, phase, h) {
                    self.joint_rows.push(JointRow { joint: index, role, bias: row.bias });
                    self.problem.rows.push(row);
                }
            }
            self.problem.end_block(solved, None, index);
        }
    }

    #[inline]
    fn joint_row(&self, joint: &IslandJoint, role: RowRole, phase: RowPhase, h: f64) -> Option<Row> {
        let is_timed = matches!(phase, RowPhase::Position | RowPhase::Velocity);
        let has_row = match role {
            RowRole::Lock(_) => true,
            RowRole::Limit(coordinate, end) => joint.limits[coordinate][end].is_finite(),
            RowRole::Friction => is_timed && joint.friction > 0.0,
            RowRole::Spring => is_timed && joint.spring.acts() && joint.equations.turn.is_none(),
            RowRole::BallSpring(_) => is_timed,
            RowRole::Armature(_) => phase != RowPhase::Projection,
            RowRole::Motor => joint
                .motor
                .is_some_and(|motor| is_timed || (phase == RowPhase::Impact && motor.is_unlimited())),
        };
        if !has_row {
            return None;
        }
        let (equation, bodies) =
            (role.equation(&joint.equations), joint.bodies.map(|body| &self.bodies[body]));
        let speed = if phase == RowPhase::Projection {
            0.0
        } else {
            equation.jacobian.speed(bodies.map(|body| &body.motion))
        };
        let (inertia, unit) = match equation.is_angular() {
            true => {
                let pivot = bodies[1].motion.center + joint.equations.arms[1];
                (self.moment + self.mass * pivot.distance_squared(self.center), 1.0)
            }
            false => (self.mass, self.size()),
        };
        let inertia = inertia + if matches!(role, RowRole::Lock(_)) { 0.0 } else { joint.geared_inertia };
        let (applied, small) = (joint.applied[role.slot()], SMALL_ERROR * unit);
        // Seen from either end, a limit's gap is positive while it is open.
        let mut limit = (0.0, 1.0);
        if let RowRole::Limit(coordinate, end) = role {
            let sign = [1.0, -1.0][end];
            limit = (sign * (equation.value - joint.limits[coordinate][end]), sign);
            let is_near = match phase {
                RowPhase::Position => {
                    limit.0 <= 0.2 * unit + 2.0 * speed.abs() * h
                        || joint.limits[coordinate][1 - end].is_infinite()
                        || joint.motor.is_some()
                }
                RowPhase::Velocity => limit.0 <= small || applied != 0.0,
                RowPhase::Impact => limit.0 <= small,
                RowPhase::Projection => true,
            };
            if !is_near {
                return None;
            }
        }

        let is_firm = matches!(role, RowRole::Lock(_) | RowRole::Armature(_))
            || (role == RowRole::Motor && joint.motor?.is_unstoppable);
        let penalty = inertia * if is_firm { LOCK_PENALTY } else { BOUNDED_PENALTY };
        let mut row = Row::new(&equation.jacobian, bodies.map(|body| &body.scale), speed, penalty);
        let time = match phase {
            RowPhase::Position => h / 2.0,
            RowPhase::Velocity => h,
            RowPhase::Impact | RowPhase::Projection => 0.0,
        };
        row.impulse = joint.memory.forces[role.slot()] * time * if is_firm { WARM_START } else { 1.0 };
        if phase == RowPhase::Velocity {
            row.applied = applied;
        }
        let within = |max: f64| [-max, max];
        match role {
            RowRole::Lock(_) | RowRole::Limit(..) => {
                if let RowRole::Limit(_, end) = role {
                    row.bounds[end] = 0.0;
                }
                let (violation, max) = (joint.violation(role), STRETCH.1 * unit);
                // An open limit may close by its gap.
                let room = limit.1 * limit.0.max(0.0);
                if is_timed {
                    // Each half of the inner step gives the force −k(x + hv) for half of the time.
                    let lever = if equation.is_angular() { self.moment / self.mass } else { 1.0 };
                    row.compliance = 2.0 / (self.joint_stiffness * lever * h * h);
                    row.bias = violation.clamp(-max, max) / h;
                }
                match phase {
                    RowPhase::Position => row.bias += room / h,
                    RowPhase::Velocity => row.bias -= row.compliance * applied,
                    RowPhase::Projection if violation == 0.0 => row.bias = room,
                    RowPhase::Projection => row.bias = violation - joint.memory.stretches[role.slot()],
                    RowPhase::Impact => {}
                }
                if let (RowRole::Limit(0, end), false) = (role, phase == RowPhase::Projection) {
                    row.bias -= joint.limit_speeds[end];
                }
            }
            RowRole::Friction => row.bounds = within(joint.friction * time),
            RowRole::Armature(axis) => {
                (row.bias, row.compliance) = (-joint.rotor_speeds[axis], joint.armature.recip());
            }
            RowRole::Spring | RowRole::BallSpring(_) => {
                let JointSpring { stiffness, damping, rest } = joint.spring;
                let is_stiff = joint.is_stiff(stiffness, damping, h);
                // The force is −k(x + θhv) − cv, which is that of a damper about another speed.
                let resistance = damping + stiffness * h * if is_stiff { 1.0 } else { 0.5 };
                (row.bias, row.compliance) =
                    (stiffness * (equation.value - rest) / resistance, (resistance * time).recip());
                if phase == RowPhase::Velocity && !is_stiff {
                    row.bounds = [2.0 * applied; 2];
                }
            }
            RowRole::Motor if phase == RowPhase::Impact => {
                let motor = joint.motor?;
                row.bias = -motor.speed_at(self.time / self.dt);
                if !motor.is_unstoppable {
                    row.bounds =
                        within(self.unlimited_impulse(equation, inertia, row.bias.abs() + speed.abs(), h));
                }
            }
            RowRole::Motor if let Some(law) = joint.motor?.law => {
                let is_stiff = joint.is_stiff(law.stiffness, law.damping, h);
                let (goal, resistance) = law.as_damper(equation.value, if is_stiff { h } else { h / 2.0 });
                (row.bias, row.compliance) = (-goal, (resistance * time).recip());
                row.bounds = match phase == RowPhase::Velocity && !is_stiff {
                    true => [2.0 * applied; 2],
                    false => law.bounds.map(|bound| bound * time),
                };
            }
            RowRole::Motor => {
                let motor = joint.motor?;
                let goal = motor.speed_at((self.time + time) / self.dt);
                (row.bias, row.compliance) = (-goal, (motor.gain * time).recip());
                row.bounds = within(match motor.is_unlimited() && !motor.is_unstoppable {
                    true => self.unlimited_impulse(equation, inertia, goal.abs() + speed.abs(), h) * time / h,
                    false => motor.max_effort * time,
                });
                if phase == RowPhase::Velocity && !joint.is_stiff(0.0, motor.gain, h) {
                    row.bounds = [2.0 * applied; 2];
                }
            }
        }
        row.impulse = row.impulse.max(row.bounds[0]).min(row.bounds[1]);
        Some(row)
    }

    /// The maximum impulse that a motor with no limit gives in an inner step.
    fn unlimited_impulse(&self, equation: &Equation, inertia: f64, speed: f64, h: f64) -> f64 {
        let lever = if equation.is_angular() { (inertia / self.mass).sqrt() } else { 1.0 };
        let loads = self.loads.0 * lever + self.loads.1 * lever / self.size();
        UNLIMITED.0 * (2.0 * inertia * speed + loads * h) + UNLIMITED.1 * inertia / lever * h
    }
}
