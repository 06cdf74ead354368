//! Couplings as rows of the solver.
//!
//! A coupling's equation is C = Σ wᵢqᵢ, where each qᵢ is the coordinate of a joint or the length of a leg of rope. Its
//! Jacobian is the same sum of theirs, so an impulse λ acts as wᵢλ between the two bodies of each. That does no work
//! while C holds, and puts each reaction on the body that carries the joint, so it conserves energy and momentum.
//! The rows are those of a joint's coordinate, and as stiff: see [`joint_rows`](super::joint_rows).

use glam::DVec3;

use super::island::{Island, IslandBody, RowPhase};
use super::joint_rows::{BOUNDED_PENALTY, IslandJoint, LOCK_PENALTY, SMALL_ERROR, STRETCH, WARM_START};
use super::solver::{Row, Vec6};
use crate::physics::rapier::bodies::rigid::BodyMotion;
use crate::physics::rapier::joints::couplings::CouplingMemory;
use crate::physics::rapier::joints::equations::Equation;
use crate::physics::{CouplingId, DriveLaw, JointSpring, Screw};

pub struct IslandCoupling {
    pub id: CouplingId,
    pub terms: Vec<CouplingTerm>,
    /// Whether it is held at its limits, which are then equal.
    pub is_held: bool,
    pub limits: [f64; 2],
    pub limit_speeds: [f64; 2],
    pub friction: f64,
    pub spring: JointSpring,
    pub drive: Option<DriveLaw>,
    pub inverse_inertia: f64,
    pub memory: CouplingMemory,

    /// By role: the impulse in the first half of this inner step.
    pub applied: [f64; 6],
    /// The impulse and the work of its drive, so far.
    pub output: (f64, f64),
    /// The work of its moving limits.
    pub winch_work: f64,
}

pub struct CouplingTerm {
    /// Its place among the island's joints.
    pub joint: usize,
    pub weight: f64,
    pub is_leg: bool,
    /// The impulses so far on that joint's two bodies, each about its centre of mass.
    pub impulses: [Screw; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Lock,
    Lower,
    Upper,
    Friction,
    Spring,
    Drive,
}

#[derive(Clone, Copy)]
pub struct CouplingRow {
    coupling: usize,
    role: Role,
    /// Its index in the problem, and its bias without the curvature.
    row: usize,
    bias: f64,
}

/// What a coupling's rows share in one solve.
struct RowContext {
    phase: RowPhase,
    h: f64,
    value: f64,
    /// The size of the sum that counts as one radian, or as the island's size.
    unit: f64,
    /// That of its lock and its limits.
    stiffness: f64,
}

impl CouplingTerm {
    fn equation<'a>(&self, joints: &'a [IslandJoint]) -> &'a Equation {
        &joints[self.joint].equations.coordinates()[0]
    }
}

impl IslandCoupling {
    fn sum(&self, of: impl Fn(&CouplingTerm) -> f64) -> f64 {
        self.terms.iter().map(|term| term.weight * of(term)).sum()
    }

    fn value(&self, joints: &[IslandJoint]) -> f64 {
        self.sum(|term| term.equation(joints).value)
    }

    fn speed(&self, joints: &[IslandJoint], motion: impl Fn(usize) -> BodyMotion) -> f64 {
        self.sum(|term| {
            term.equation(joints).jacobian.speed(joints[term.joint].bodies.map(&motion).each_ref())
        })
    }

    fn unit(&self, joints: &[IslandJoint], size: f64) -> f64 {
        let unit = |term: &CouplingTerm| if term.equation(joints).is_angular() { 1.0 } else { size };
        self.terms.iter().map(|term| term.weight.abs() * unit(term)).sum()
    }

    /// By how much it is beyond its limits.
    fn violation(&self, value: f64) -> f64 {
        (value - self.limits[0]).min(0.0) + (value - self.limits[1]).max(0.0)
    }

    /// Its constraint error beyond its deflection, in the units of [`IslandJoint::error`].
    pub fn error(&self, joints: &[IslandJoint], size: f64) -> f64 {
        match self.violation(self.value(joints)) {
            0.0 => 0.0,
            violation => (violation - self.memory.stretch).abs() / self.unit(joints, size),
        }
    }

    /// Its spring and its drive as one: the stiffness and the damping.
    pub fn gains(&self) -> (f64, f64) {
        let drive = self.drive.unwrap_or_default();
        (self.spring.stiffness + drive.stiffness, self.spring.damping + drive.damping)
    }

    fn row(&self, role: Role, mut row: Row, context: &RowContext) -> Option<Row> {
        let &RowContext { phase, h, value, unit, stiffness } = context;
        let time = match phase {
            RowPhase::Position => h / 2.0,
            RowPhase::Velocity => h,
            RowPhase::Impact | RowPhase::Projection => 0.0,
        };
        let applied = if phase == RowPhase::Velocity { self.applied[role as usize] } else { 0.0 };
        let warm = if role == Role::Lock { WARM_START } else { 1.0 };
        (row.applied, row.impulse) = (applied, self.memory.forces[role as usize] * time * warm);
        match role {
            Role::Lock | Role::Lower | Role::Upper => {
                let end = usize::from(role == Role::Upper);
                let offset = value - self.limits[end];
                let violation = match role {
                    Role::Lower => offset.min(0.0),
                    Role::Upper => offset.max(0.0),
                    _ => offset,
                };
                // An open limit may close by its gap.
                let (room, max) = (offset - violation, STRETCH.1 * unit);
                let is_open = room.abs() > SMALL_ERROR * unit && applied == 0.0;
                if !offset.is_finite() || (is_open && matches!(phase, RowPhase::Velocity | RowPhase::Impact))
                {
                    return None;
                }
                if role != Role::Lock {
                    row.bounds[end] = 0.0;
                }
                if time > 0.0 {
                    row.compliance = 2.0 / (stiffness * h * h);
                    row.bias = violation.clamp(-max, max) / h - row.compliance * applied;
                }
                match phase {
                    RowPhase::Position => row.bias += room / h - self.limit_speeds[end],
                    RowPhase::Velocity | RowPhase::Impact => row.bias -= self.limit_speeds[end],
                    RowPhase::Projection if violation == 0.0 => row.bias = room,
                    RowPhase::Projection => row.bias = violation - self.memory.stretch,
                }
            }
            _ if time == 0.0 => return None,
            Role::Friction if self.friction == 0.0 => return None,
            Role::Friction => row.bounds = [-self.friction * time, self.friction * time],
            Role::Spring | Role::Drive => {
                let JointSpring { stiffness, damping, rest } = self.spring;
                let spring = DriveLaw { bias: stiffness * rest, stiffness, damping, bounds: row.bounds };
                let law =
                    if role == Role::Drive { self.drive } else { self.spring.acts().then_some(spring) }?;
                let is_stiff = (law.stiffness * h + law.damping) * h * self.inverse_inertia > 1.0;
                // The force is b − k(x + θhv) − cv, which is that of a damper about another speed.
                let resistance = law.damping + law.stiffness * h * if is_stiff { 1.0 } else { 0.5 };
                row.bounds = law.bounds.map(|bound| bound * time);
                if resistance > 0.0 {
                    row.bias = (law.stiffness * value - law.bias) / resistance;
                    row.compliance = (resistance * time).recip();
                } else {
                    row.bounds = [(law.bias * time).max(row.bounds[0]).min(row.bounds[1]); 2];
                }
                if phase == RowPhase::Velocity && !is_stiff {
                    row.bounds = [2.0 * applied; 2];
                }
            }
        }
        row.impulse = row.impulse.max(row.bounds[0]).min(row.bounds[1]);
        Some(row)
    }
}

/// As [`add_curvature`](super::joint_rows::add_curvature), for the rows of couplings.
pub fn add_coupling_curvature(
    bodies: &[IslandBody],
    joints: &[IslandJoint],
    (couplings, meanings): (&[IslandCoupling], &[CouplingRow]),
    change: Option<&[Vec6]>,
    h: f64,
    rows: &mut [Row],
) {
    let moving = |index: usize| {
        let Some(change) = change else { return bodies[index].before };
        let mut motion = bodies[index].motion;
        motion.add(bodies[index].scale.velocity(&change[index]));
        motion
    };
    for meanings in meanings.chunk_by(|a, b| a.coupling == b.coupling) {
        let curvature = couplings[meanings[0].coupling].sum(|term| {
            let (joint, now) = (&joints[term.joint], term.equation(joints));
            let motions = joint.bodies.map(moving);
            let speed = now.jacobian.speed(motions.each_ref());
            // A leg that would be carried through its sheave is stopped there, and does not grow again beyond.
            if term.is_leg && now.value + speed * h < joint.limits[0][0] {
                return 0.0;
            }
            let later = [0, 1].map(|side| bodies[joint.bodies[side]].drifted(motions[side], h));
            let later = joint.equations_at(later.each_ref(), now.value + speed * h);
            (later.coordinates()[0].value - now.value) / h - speed
        });
        meanings.iter().for_each(|meaning| rows[meaning.row].bias = meaning.bias + curvature);
    }
}

impl Island {
    /// Counts the couplings' springs and drives among the island's loads.
    pub(super) fn add_coupling_loads(&mut self) {
        for coupling in &self.couplings {
            let (value, spring) = (coupling.value(&self.joints), coupling.spring);
            let effort = (spring.stiffness * (value - spring.rest)).abs()
                + coupling.memory.forces[Role::Drive as usize].abs();
            for term in &coupling.terms {
                let is_angular = term.equation(&self.joints).is_angular();
                *(if is_angular { &mut self.loads.1 } else { &mut self.loads.0 }) +=
                    effort * term.weight.abs();
            }
        }
    }

    pub(super) fn push_coupling_rows(&mut self, phase: RowPhase, h: f64) {
        self.coupling_rows.clear();
        for (index, coupling) in self.couplings.iter().enumerate() {
            // Each term adds to the coupling's give as a lock of its own joint would.
            let (mut inverse_inertia, mut give) = (0.0, 0.0);
            for term in &coupling.terms {
                let (joint, equation) = (&self.joints[term.joint], term.equation(&self.joints));
                let (jacobian, square) = (equation.jacobian, term.weight * term.weight);
                let mut moves = false;
                for (side, weight) in [(0, -term.weight), (1, term.weight)] {
                    let body = &self.bodies[joint.bodies[side]];
                    if body.is_dynamic {
                        let scaled =
                            body.scale.scale(jacobian.linear * weight, jacobian.angular[side] * weight);
                        self.problem.add_wide_term(joint.bodies[side], scaled);
                        moves = true;
                    }
                }
                let (inertia, lever) = match equation.is_angular() {
                    true => {
                        let pivot = self.bodies[joint.bodies[1]].motion.center + joint.equations.arms[1];
                        (
                            self.moment + self.mass * pivot.distance_squared(self.center),
                            self.moment / self.mass,
                        )
                    }
                    false => (self.mass, 1.0),
                };
                inverse_inertia += if moves { square / (inertia + joint.geared_inertia) } else { 0.0 };
                give += square / lever;
            }
            let speed = match phase {
                RowPhase::Projection => 0.0,
                _ => coupling.speed(&self.joints, |body| self.bodies[body].motion),
            };
            let penalty = if coupling.is_held { LOCK_PENALTY } else { BOUNDED_PENALTY };
            let base = self.problem.wide_row(speed, penalty / inverse_inertia);
            let (value, unit) = (coupling.value(&self.joints), coupling.unit(&self.joints, self.size()));
            let context = RowContext { phase, h, value, unit, stiffness: self.joint_stiffness / give };
            let holds: &[Role] = if coupling.is_held { &[Role::Lock] } else { &[Role::Lower, Role::Upper] };
            for &role in holds.iter().chain(&[Role::Friction, Role::Spring, Role::Drive]) {
                if let Some(row) = coupling.row(role, base, &context) {
                    let place = self.problem.rows.len();
                    self.coupling_rows.push(CouplingRow {
                        coupling: index,
                        role,
                        row: place,
                        bias: row.bias,
                    });
                    self.problem.rows.push(row);
                }
            }
            self.problem.end_wide_block();
        }
    }

    pub(super) fn note_coupling_impulses(&mut self, phase: RowPhase, h: f64) {
        let usual = self.usual_step().max(h);
        let mut meanings = self.coupling_rows.iter().peekable();
        for (index, coupling) in self.couplings.iter_mut().enumerate() {
            match phase {
                RowPhase::Position => coupling.applied = Default::default(),
                RowPhase::Velocity => coupling.memory.forces.iter_mut().for_each(|it| *it *= 1.0 - h / usual),
                RowPhase::Impact | RowPhase::Projection => {}
            }
            let mut total = 0.0;
            while let Some(&CouplingRow { role, row, .. }) = meanings.next_if(|it| it.coupling == index) {
                let row = &self.problem.rows[row];
                let impulse = row.impulse - row.applied;
                match phase {
                    RowPhase::Position => coupling.applied[role as usize] = impulse,
                    RowPhase::Velocity => coupling.memory.forces[role as usize] += row.impulse / usual,
                    RowPhase::Impact | RowPhase::Projection => {}
                }
                if role == Role::Drive {
                    let before = coupling.speed(&self.joints, |body| self.bodies[body].before);
                    let after = coupling.speed(&self.joints, |body| self.bodies[body].motion);
                    coupling.output.0 += impulse;
                    coupling.output.1 += impulse * before.midpoint(after);
                }
                if matches!(role, Role::Lock | Role::Lower | Role::Upper) {
                    coupling.winch_work += impulse * coupling.limit_speeds[usize::from(role == Role::Upper)];
                }
                total += impulse;
            }
            // An impact comes in only one of the two halves.
            let steady = 2.0 * coupling.applied.iter().sum::<f64>().abs().min(total.abs()) / h;
            for term in &mut coupling.terms {
                let (jacobian, impulse) = (term.equation(&self.joints).jacobian, total * term.weight);
                for (side, impulse) in [(0, -impulse), (1, impulse)] {
                    let along = Screw { linear: jacobian.linear, angular: jacobian.angular[side] };
                    term.impulses[side] = term.impulses[side] + along * impulse;
                }
                // Inner steps follow a leg by its tension, as they do a tether.
                if term.is_leg && phase == RowPhase::Velocity && h > usual / 2.0 {
                    let leg = &mut self.joints[term.joint];
                    (leg.memory.tension, leg.early) = (steady * term.weight, DVec3::ZERO);
                }
            }
        }
    }

    /// Moves the couplings' limits on by `h`.
    pub(super) fn update_couplings(&mut self, h: f64) {
        for coupling in &mut self.couplings {
            coupling.limits = [0, 1].map(|end| coupling.limits[end] + coupling.limit_speeds[end] * h);
        }
    }

    /// Records each coupling's elastic deflection, once the step is over.
    pub(super) fn note_coupling_stretches(&mut self) {
        let size = self.size();
        for coupling in &mut self.couplings {
            let max = STRETCH.1 * coupling.unit(&self.joints, size);
            coupling.memory.stretch = coupling.violation(coupling.value(&self.joints)).clamp(-max, max);
        }
    }
}
