//! An island: bodies that joints and contacts link, which are solved together and apart from all others.
//!
//! It crosses a step in inner steps of its own, each by RATTLE, the form of velocity Verlet that has constraints:
//!
//! 1. Give the bodies half of their loads, and the impulses with which the constraints will hold once they have moved.
//! 2. Move them as free bodies.
//! 3. Give them the other half, and the impulses that make their velocities meet the constraints where they now are.
//!
//! That is of second order and symplectic, so a mechanism keeps its energy with nothing done to make it so.

use glam::{DVec3, Vec3};

use super::contact_rows::IslandPair;
use super::coupling_rows::{CouplingRow, IslandCoupling, add_coupling_curvature};
use super::joint_rows::{IslandJoint, JointRow, add_curvature};
use super::light_links::LinkSearch;
use super::solver::{ConstraintProblem, ConstraintSolver};
use crate::physics::rapier::bodies::loads::{LoadRamp, Pulse};
use crate::physics::rapier::bodies::rigid::{BodyMotion, Inertia, MassScale};
use crate::physics::rapier::contacts::broad_phase::BroadPhase;
use crate::physics::rapier::contacts::narrow_phase::NarrowPhase;
use crate::physics::{BodyId, Screw};

/// How nearly the solver converges, as a fraction of the change of velocity: with joints alone, and with contacts.
const JOINT_TOLERANCE: f64 = 1e-6;
const CONTACT_TOLERANCE: f64 = 1e-3;

/// Which solve of an inner step a set of rows is for.
#[derive(Clone, Copy, PartialEq)]
pub enum RowPhase {
    /// The first half of an inner step, which holds the constraints at the poses to come.
    Position,
    /// The second half. Its impulses stand for those of the whole inner step.
    Velocity,
    /// An impact, which takes no time.
    Impact,
    /// Position correction: a move that closes joints, with no change of velocity.
    Projection,
}

/// A copy of a body, as its island moves it.
#[derive(Clone, Default)]
pub struct IslandBody {
    pub id: BodyId,
    pub is_dynamic: bool,
    pub motion: BodyMotion,
    /// As the inner step began, or its second half.
    pub before: BodyMotion,
    pub inertia: Inertia,
    pub scale: MassScale,
    /// For a [light link](super::light_links), the mass and the moment that move with it. Otherwise 0.
    pub backing: [f64; 2],
    /// As much of that moment as it can never turn without.
    pub bracing: f64,
    pub damping: [f64; 2],
    /// Every load but damping, through the interval that is being crossed.
    pub load: LoadRamp,
    /// An impulse that comes with the next half kick.
    pub correction: Screw,
    /// What its pulses add to that kick, and the work that they have done.
    pulse: Screw,
    pub pulse_work: f64,
    pub slack: f64,
    pub has_ccd: bool,
    pub is_jointed: bool,
    /// Whether it is dynamic, and is to stay where it has just been placed.
    pub is_pinned: bool,
    /// About the mass that its couplings add at its rim.
    pub geared_mass: f64,
    /// Whether a contact gave it an impulse in the last inner step.
    pub is_supported: bool,

    /// Sums over the step: its turns in its own frame and the world's, and the impulses of its loads and damping.
    pub turned: [DVec3; 2],
    pub loaded: Screw,
    pub damped: Screw,
    /// The box that its centre has moved in, from where it began.
    pub start: DVec3,
    pub path: [DVec3; 2],
    /// As [`StepOutcome::bounce`](crate::physics::rapier::bodies::state::StepOutcome::bounce).
    pub bounce: Option<(f32, Vec3)>,
    /// Its greatest speed and spin after any inner step.
    pub fastest: BodyMotion,
}

impl IslandBody {
    pub fn new(id: BodyId, motion: BodyMotion) -> Self {
        let start = motion.center;
        Self { id, motion, before: motion, fastest: motion, start, has_ccd: true, ..Self::default() }
    }

    /// Where it would be after `time` at these velocities.
    #[inline]
    pub fn drifted(&self, mut motion: BodyMotion, time: f64) -> BodyMotion {
        match self.is_dynamic {
            true => self.inertia.drift(&mut motion, time),
            false => motion.coast(time),
        }
        motion
    }

    /// The impulses of its loads and of its damping over `time`, with the loads as they are at a fraction of the
    /// interval. Damping is exact: it takes the part 1 − e^(−ct) of the momentum, and its share of what is added.
    #[inline]
    fn kick(&self, part: f64, time: f64) -> [Screw; 2] {
        let load = self.load.at(part) * time + self.correction + self.pulse;
        if self.damping == [0.0; 2] {
            return [load, Screw::default()];
        }
        let momentum = self.inertia.momentum(&self.motion);
        let damp = |rate: f64, momentum: DVec3, load: DVec3| match rate * time {
            0.0 => DVec3::ZERO,
            decay => {
                let lost = libm::expm1(-decay);
                momentum * lost - load * (1.0 + lost / decay)
            }
        };
        let linear = damp(self.damping[0], momentum.linear, load.linear);
        [load, Screw { linear, angular: damp(self.damping[1], momentum.angular, load.angular) }]
    }
}

#[derive(Default)]
pub struct Island {
    /// The first is the world itself.
    pub bodies: Vec<IslandBody>,
    pub joints: Vec<IslandJoint>,
    pub couplings: Vec<IslandCoupling>,
    pub pairs: Vec<IslandPair>,
    /// Each with the place of its body.
    pub pulses: Vec<(usize, Pulse)>,
    /// The length of the whole step, and how much of it has passed.
    pub dt: f64,
    pub time: f64,
    /// When the interval began over which the bodies' loads are given, and its length.
    interval: (f64, f64),
    /// How many inner steps it takes in a whole step, and the most that its motion has asked for.
    pub inner_steps: f64,
    pub needed_steps: f64,
    /// How many more inner steps may be cut short at an impact.
    pub cuts_left: usize,
    /// Whether the impact that is being taken is a bounce, and not a motor's jump.
    pub is_bouncing: bool,
    /// The mass of all its bodies, their moment of inertia about their common centre, and that centre.
    pub mass: f64,
    pub moment: f64,
    pub center: DVec3,
    /// The sums of the sizes of the forces on its bodies, and of the torques.
    pub loads: (f64, f64),
    /// That of its joints' locks and limits, in N/m.
    pub joint_stiffness: f64,

    pub problem: ConstraintProblem,
    pub solver: ConstraintSolver,
    /// What each row stands for. Those of joints come first.
    pub joint_rows: Vec<JointRow>,
    pub coupling_rows: Vec<CouplingRow>,
    /// For each normal row, the index of its point in its pair.
    pub contact_rows: Vec<usize>,
    pub narrow_phase: NarrowPhase,
    pub stiffnesses: Vec<DVec3>,
    /// Whether a taut link has just been given more inertia, so that what was solved without it is void.
    pub has_new_inertia: bool,
    pub link_search: LinkSearch,
    /// By body, the impulses of its loads and of its damping in the last half kick.
    pub kicks: Vec<[Screw; 2]>,
    predicted: Vec<BodyMotion>,
}

impl Island {
    pub fn clear(&mut self, dt: f64) {
        self.bodies.clear();
        self.bodies.push(IslandBody::new(BodyId::NONE, BodyMotion::default()));
        self.joints.clear();
        self.couplings.clear();
        self.pulses.clear();
        self.problem.needs_newton = false;
        (self.dt, self.time, self.inner_steps, self.needed_steps) = (dt, 0.0, 1.0, 1.0);
    }

    pub fn dynamic_bodies(&self) -> impl Iterator<Item = &IslandBody> {
        self.bodies.iter().filter(|body| body.is_dynamic)
    }

    pub fn is_unconstrained(&self) -> bool {
        self.joints.is_empty() && self.pairs.is_empty()
    }

    /// Sums what the rows need and corrects the joints, once it has all its bodies, joints and pairs.
    pub fn prepare(&mut self) {
        if self.is_unconstrained() {
            return;
        }
        self.mass = self.dynamic_bodies().map(|body| body.inertia.mass).sum();
        self.center = self.dynamic_bodies().map(|body| body.motion.center * body.inertia.mass).sum::<DVec3>()
            / self.mass;
        let moment = |body: &IslandBody| {
            body.inertia.moments.max_element()
                + body.inertia.mass * body.motion.center.distance_squared(self.center)
        };
        self.moment = self.dynamic_bodies().map(moment).sum();
        let loads = self.dynamic_bodies().map(|body| body.load.mean);
        self.loads =
            loads.fold((0.0, 0.0), |sum, load| (sum.0 + load.linear.length(), sum.1 + load.angular.length()));
        self.problem.inverse_masses.clear();
        self.problem.inverse_masses.extend(
            self.bodies.iter().map(|body| if body.is_dynamic { body.inertia.mass.recip() } else { 0.0 }),
        );
        self.cuts_left = super::impacts::CUT_BUDGET / self.bodies.len();
        self.prepare_joints();
        self.jump_to_speeds();
    }

    /// Moves on to the time `until` of the step.
    pub fn advance(&mut self, until: f64, shapes: &BroadPhase) {
        self.interval = (self.time, until - self.time);
        while self.time < until {
            let left = until - self.time;
            let mut h = self.choose_inner_step(left, shapes);
            if !self.pairs.is_empty() {
                self.find_contacts(h, shapes);
                if self.resolve_impacts(h) {
                    h = self.choose_inner_step(left, shapes);
                    self.find_contacts(h, shapes);
                }
                h = self.cut_at_impact(h, shapes);
            }
            let is_iterative = loop {
                match self.first_half(h) {
                    Some(is_iterative) => break is_iterative,
                    None => h /= 2.0,
                }
            };
            self.drift(h, is_iterative);
            self.find_contacts(h, shapes);
            self.second_half(h);
            self.time = if h < left { self.time + h } else { until };
        }
    }

    /// Gives each body half of its loads. Taking them at a third and at two thirds of the inner step makes both
    /// velocity and position exact for a load that changes evenly.
    fn kick(&mut self, h: f64, when: f64) {
        let part = (self.time + when * h - self.interval.0) / self.interval.1;
        self.pulses.iter().for_each(|&(body, _)| self.bodies[body].pulse = Screw::default());
        for &(body, pulse) in &self.pulses {
            let [early, late] = pulse.kicks(self.time / self.dt, h / self.dt);
            self.bodies[body].pulse =
                self.bodies[body].pulse + if when < 0.5 { early } else { late } * self.dt;
        }
        self.kicks.clear();
        for body in &mut self.bodies {
            body.before = body.motion;
            let kick @ [load, damping] =
                if body.is_dynamic { body.kick(part, h / 2.0) } else { Default::default() };
            body.motion.add(body.scale.response(body.own_share(load + damping)));
            self.kicks.push(kick);
        }
    }

    /// Accumulates the impulses and the work of the last kick, once the constraints are solved.
    fn note_kicks(&mut self) {
        for &(body, _) in &self.pulses {
            let body = &mut self.bodies[body];
            let (pulse, before, after) = (std::mem::take(&mut body.pulse), &body.before, &body.motion);
            body.pulse_work += pulse.linear.dot(before.velocity.midpoint(after.velocity))
                + pulse.angular.dot(before.spin.midpoint(after.spin));
        }
        for (body, &[load, damping]) in self.bodies.iter_mut().zip(&self.kicks) {
            (body.loaded, body.damped, body.correction) =
                (body.loaded + load, body.damped + damping, Screw::default());
        }
    }

    pub fn build_rows(&mut self, phase: RowPhase, h: f64) {
        self.problem.clear();
        self.push_joint_rows(phase, h);
        self.push_coupling_rows(phase, h);
        self.push_contact_rows(phase, h);
    }

    pub fn tolerance(&self) -> f64 {
        if self.contact_rows.is_empty() { JOINT_TOLERANCE } else { CONTACT_TOLERANCE }
    }

    pub fn apply_solution(&mut self) {
        for (body, change) in self.bodies.iter_mut().zip(&self.problem.change) {
            body.motion.add(body.scale.velocity(change));
        }
    }

    /// Returns whether contacts were left to Gauss–Seidel, or `None` if `h` has proved too long and nothing has
    /// changed.
    fn first_half(&mut self, h: f64) -> Option<bool> {
        self.kick(h, 1.0 / 3.0);
        if self.is_unconstrained() {
            self.note_kicks();
            return Some(false);
        }
        self.note_rotor_speeds();
        self.build_rows(RowPhase::Position, h);
        let tolerance = self.tolerance();
        let Self { bodies, joints, joint_rows, couplings, coupling_rows, predicted, .. } = self;
        // A joint's equations are not linear, so each row's bias gets what the coming move adds beyond its Jacobian.
        add_curvature(bodies, joints, joint_rows, None, h, predicted, &mut self.problem.rows);
        add_coupling_curvature(bodies, joints, (couplings, coupling_rows), None, h, &mut self.problem.rows);

        let is_costly = self.is_mechanism_in_heap() || !self.solver.is_affordable(&self.problem, h);
        let is_iterative = is_costly && self.leave_contacts_to_substeps(h);
        self.add_withheld_kicks();
        let Self { bodies, joints, joint_rows, couplings, coupling_rows, predicted, .. } = self;
        let has_converged = self.solver.solve(&mut self.problem, tolerance, |change, rows| {
            add_curvature(bodies, joints, joint_rows, Some(change), h, predicted, rows);
            add_coupling_curvature(bodies, joints, (couplings, coupling_rows), Some(change), h, rows);
        });
        self.apply_solution();
        if self.is_too_long(h, has_converged) {
            self.bodies.iter_mut().for_each(|body| body.motion = body.before);
            return None;
        }
        self.note_kicks();
        self.note_joint_impulses(RowPhase::Position, h);
        self.note_coupling_impulses(RowPhase::Position, h);
        self.note_contact_impulses(RowPhase::Position, h);
        Some(is_iterative)
    }

    /// Solves by substeps the contacts that Newton's method cannot afford. Returns whether there were any.
    fn leave_contacts_to_substeps(&mut self, h: f64) -> bool {
        self.choose_direct_contacts();
        if self.problem.blocks.iter().all(|block| block.is_direct) {
            return false;
        }
        let substepper = &mut self.solver.substepper;
        substepper.half_kicks.clear();
        substepper.half_kicks.extend(self.bodies.iter().zip(&self.kicks).map(|(body, &[load, damping])| {
            let kick = body.own_share(load + damping);
            body.scale.scale(kick.linear, kick.angular)
        }));
        substepper.run(&mut self.problem, h);
        true
    }

    fn drift(&mut self, h: f64, is_iterative: bool) {
        for (index, body) in
            self.bodies.iter_mut().enumerate().filter(|(_, body)| body.is_dynamic || body.motion.is_moving())
        {
            let before = body.motion;
            body.motion = body.drifted(before, h);
            let after = &body.motion;
            if before.spin != DVec3::ZERO {
                let local =
                    before.rotation.conjugate() * before.spin + after.rotation.conjugate() * after.spin;
                body.turned[0] += local * (h / 2.0);
                body.turned[1] += (before.spin + after.spin) * (h / 2.0);
            }
            let moved = after.center - body.start;
            body.path = [body.path[0].min(moved), body.path[1].max(moved)];
            if before.velocity.length_squared() > body.fastest.velocity.length_squared() {
                body.fastest.velocity = before.velocity;
            }
            if before.spin.length_squared() > body.fastest.spin.length_squared() {
                (body.fastest.spin, body.fastest.rotation) = (before.spin, before.rotation);
            }
            if is_iterative {
                body.motion.add(body.scale.velocity(&self.solver.substepper.late_changes[index]));
            }
            if body.is_dynamic && before.spin != DVec3::ZERO {
                body.scale = body.inertia.scale(body.motion.rotation);
            }
        }
        self.update_joints(h);
    }

    fn second_half(&mut self, h: f64) {
        self.kick(h, 2.0 / 3.0);
        if self.is_unconstrained() {
            return self.note_kicks();
        }
        self.build_rows(RowPhase::Velocity, h);
        self.problem.take_back_applied();
        self.add_withheld_kicks();
        let tolerance = self.tolerance();
        self.solver.solve(&mut self.problem, tolerance, |_, _| {});
        self.apply_solution();
        self.note_kicks();
        self.note_joint_impulses(RowPhase::Velocity, h);
        self.note_coupling_impulses(RowPhase::Velocity, h);
        self.note_contact_impulses(RowPhase::Velocity, h);
    }

    /// The length of its inner steps, where none is cut short.
    pub fn usual_step(&self) -> f64 {
        self.dt / self.inner_steps
    }
}
