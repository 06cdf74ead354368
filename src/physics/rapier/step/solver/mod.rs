//! The constraint solver: it finds the impulses that make an island's velocities meet its constraints.
//!
//! Every joint, limit, motor, spring and contact becomes rows of one problem. A row has a Jacobian J, so that J·v is
//! the speed that it constrains, and bounds on its impulse. Velocities are scaled by the square root of mass (see
//! [`MassScale`]), so that the answer is simply the nearest velocity u that meets all rows.
//!
//! [`newton`] solves it to convergence, whatever the ratios of mass. A large pile would cost too much that way, so
//! its contacts go to [`gauss_seidel`] instead. The rows of a gear or a pulley span more than two bodies, and are
//! [`wide`].

mod cholesky;
mod friction_bounds;
mod gauss_seidel;
mod linearized;
mod newton;
mod wide;

use std::ops::Range;

use glam::DVec3;

pub use self::gauss_seidel::SUBSTEPS;
use self::gauss_seidel::Substepper;
use self::newton::Newton;
use self::wide::WideRows;
use crate::physics::rapier::bodies::rigid::{BodyMotion, MassScale};

pub type Vec6 = [f64; 6];

/// The maximum ratio of a row's penalty to its effective mass. The factorisation loses that many of its 16 digits.
const MAX_PENALTY_RATIO: f64 = 1e12;
/// The sweeps of Gauss–Seidel that stand in where Newton's method would cost too much.
const SWEEPS: usize = 24;
/// A heap has more bodies than this, and no contact whose force over its effective mass is above this many m/s².
const HEAP: (usize, f64) = (12, 2000.0);

#[inline(always)]
fn dot(a: &Vec6, b: &Vec6) -> f64 {
    // Two separate sums let the compiler use SIMD without changing the result.
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline(always)]
pub fn add_scaled(sum: &mut Vec6, factor: f64, a: &Vec6) {
    *sum = [
        sum[0] + factor * a[0],
        sum[1] + factor * a[1],
        sum[2] + factor * a[2],
        sum[3] + factor * a[3],
        sum[4] + factor * a[4],
        sum[5] + factor * a[5],
    ];
}

/// One row of the constraint Jacobian, for the second body. The first gets the opposite sign.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jacobian {
    pub linear: DVec3,
    /// About each body's centre of mass.
    pub angular: [DVec3; 2],
}

impl Jacobian {
    /// Along `direction`, at the ends of two arms from the centres of mass.
    #[inline]
    pub fn along(direction: DVec3, arms: [DVec3; 2]) -> Self {
        Self { linear: direction, angular: [arms[0].cross(direction), arms[1].cross(direction)] }
    }

    #[inline]
    pub fn about(axis: DVec3) -> Self {
        Self { linear: DVec3::ZERO, angular: [axis; 2] }
    }

    #[inline]
    pub fn speed(&self, [first, second]: [&BodyMotion; 2]) -> f64 {
        self.linear.dot(second.velocity - first.velocity) + self.angular[1].dot(second.spin)
            - self.angular[0].dot(first.spin)
    }
}

/// Within its bounds, a row's impulse λ makes speed + bias + J·u + compliance·λ zero.
#[derive(Clone, Copy, Default)]
pub struct Row {
    jacobian: [Vec6; 2],
    /// The effective mass 1/(J·M⁻¹·Jᵀ), which in scaled velocities is 1/|J|². It is 0 if the row can move nothing.
    effective_mass: f64,
    /// Its speed at the velocities that the bodies have now.
    pub speed: f64,
    pub bias: f64,
    pub compliance: f64,
    pub bounds: [f64; 2],
    /// Its augmented Lagrangian penalty: a mass far above any that it has to carry.
    penalty: f64,
    /// The warm start going in, and the solution coming out.
    pub impulse: f64,
    /// The part of the impulse that the bodies have had already.
    pub applied: f64,
    /// How far apart a contact's surfaces are.
    pub gap: f64,
}

impl Row {
    #[inline]
    pub fn new(jacobian: &Jacobian, scales: [&MassScale; 2], speed: f64, penalty: f64) -> Self {
        let jacobian = [
            scales[0].scale(-jacobian.linear, -jacobian.angular[0]),
            scales[1].scale(jacobian.linear, jacobian.angular[1]),
        ];
        let inverse_mass = dot(&jacobian[0], &jacobian[0]) + dot(&jacobian[1], &jacobian[1]);
        Self::with_inverse_mass(jacobian, inverse_mass, speed, penalty)
    }

    #[inline(always)]
    fn with_inverse_mass(jacobian: [Vec6; 2], inverse_mass: f64, speed: f64, penalty: f64) -> Self {
        // Locked axes can leave a row nothing but rounding errors to move.
        let effective_mass = if inverse_mass * penalty > 1e-9 { inverse_mass.recip() } else { 0.0 };
        let penalty = penalty.min(MAX_PENALTY_RATIO * effective_mass);
        let bounds = [f64::NEG_INFINITY, f64::INFINITY];
        Self { jacobian, effective_mass, speed, bounds, penalty, ..Self::default() }
    }

    /// J·u.
    #[inline(always)]
    fn rate(&self, [first, second]: &[Vec6; 2]) -> f64 {
        dot(&self.jacobian[0], first) + dot(&self.jacobian[1], second)
    }

    /// Adds Jᵀ·`impulse`.
    #[inline(always)]
    fn push(&self, impulse: f64, [first, second]: &mut [Vec6; 2]) {
        add_scaled(first, impulse, &self.jacobian[0]);
        add_scaled(second, impulse, &self.jacobian[1]);
    }

    #[inline(always)]
    fn clamp(&self, impulse: f64) -> f64 {
        if impulse < self.bounds[0] {
            self.bounds[0]
        } else if impulse > self.bounds[1] {
            self.bounds[1]
        } else {
            impulse
        }
    }
}

/// The rows between two bodies. Body 0 stands for every body that is not dynamic.
#[derive(Clone)]
pub struct Block {
    pub bodies: [usize; 2],
    pub rows: Range<usize>,
    pub is_contact: bool,
    /// If this is above zero, each normal row is followed by two rows of Coulomb friction.
    pub friction: f64,
    /// Whether it is the rolling resistance of the block before it. The bound on its first row, and on the two after
    /// it, is then `friction` times that block's normal impulse.
    pub is_rolling: bool,
    /// Whether its Jacobian is among the wide ones, where `source` is its index. It then has no bodies of its own.
    pub is_wide: bool,
    /// Whether Newton's method solves it.
    pub is_direct: bool,
    /// Which of the island's joints or pairs it comes from.
    pub source: usize,
}

impl Block {
    /// The rows of each contact point, or 1 for a joint.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        if self.friction > 0.0 { 3 } else { 1 }
    }

    /// The sum of the normal impulses of a contact's points.
    fn pressure(&self, rows: &[Row]) -> f64 {
        rows[self.rows.clone()].iter().step_by(self.stride()).map(|row| row.impulse.max(0.0)).sum()
    }

    #[inline(always)]
    fn read(&self, vectors: &[Vec6]) -> [Vec6; 2] {
        [vectors[self.bodies[0]], vectors[self.bodies[1]]]
    }

    #[inline(always)]
    fn write(&self, [first, second]: [Vec6; 2], vectors: &mut [Vec6]) {
        (vectors[self.bodies[0]], vectors[self.bodies[1]]) = (first, second);
    }
}

/// Renews the bound of a block of rolling resistance from the contact before it, and returns it.
fn rolling_bound(blocks: &[Block], index: usize, rows: &mut [Row]) -> f64 {
    let bound = blocks[index].friction * blocks[index - 1].pressure(rows);
    rows[blocks[index].rows.start].bounds = [-bound, bound];
    bound
}

#[derive(Default)]
pub struct ConstraintProblem {
    pub rows: Vec<Row>,
    pub blocks: Vec<Block>,
    wide: WideRows,
    /// By body: the change of scaled velocity if no row gave any impulse, and the change that is found.
    pub unconstrained: Vec<Vec6>,
    pub change: Vec<Vec6>,
    /// By body, to tell a small change of velocity from a large one.
    pub inverse_masses: Vec<f64>,
    /// Whether Newton's method may cost more, for light links or armature, which Gauss–Seidel is slow to load.
    pub needs_newton: bool,
}

impl ConstraintProblem {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.blocks.clear();
        self.wide.clear();
        for vectors in [&mut self.unconstrained, &mut self.change] {
            vectors.clear();
            vectors.resize(self.inverse_masses.len(), Vec6::default());
        }
    }

    /// Makes a block of the rows that have been pushed since the last, if there are any.
    pub fn end_block(&mut self, bodies: [usize; 2], friction: Option<f64>, source: usize) {
        let rows = self.blocks.last().map_or(0, |last| last.rows.end)..self.rows.len();
        if !rows.is_empty() {
            let (is_contact, friction) = (friction.is_some(), friction.unwrap_or(0.0));
            let (is_rolling, is_wide, is_direct) = (false, false, true);
            self.blocks.push(Block {
                bodies,
                rows,
                is_contact,
                friction,
                is_rolling,
                is_wide,
                is_direct,
                source,
            });
        }
    }

    /// Makes a block of the three rows of rolling resistance that have just been pushed.
    pub fn end_rolling_block(&mut self, bodies: [usize; 2], length: f64, source: usize) {
        self.end_block(bodies, Some(length), source);
        self.blocks.last_mut().expect("it has rows").is_rolling = true;
    }

    /// Whether it is a heap of loose bodies, for which Gauss–Seidel does well enough at a fraction of the cost. A
    /// single stack, with one contact for each body, is none. Nor is one in which a light body bears a heavy load.
    fn is_heap(&self, h: f64) -> bool {
        let bodies = self.inverse_masses.iter().filter(|&&inverse| inverse > 0.0).count();
        bodies > HEAP.0
            && self.blocks.iter().filter(|block| !block.is_rolling).count() > bodies
            && self.blocks.iter().all(|block| block.is_contact)
            && self.rows.iter().all(|row| row.impulse <= HEAP.1 * row.effective_mass * h / 2.0)
    }

    /// Makes the same rows ready to be solved again, once the bodies have been given the solution.
    pub fn start_from_solution(&mut self) {
        for block in &self.blocks {
            let change = block.read(&self.change);
            self.rows[block.rows.clone()].iter_mut().for_each(|row| row.speed += row.rate(&change));
        }
        for (index, block) in self.wide.blocks.iter().enumerate() {
            let rate = self.wide.rate(index, &self.change);
            self.rows[block.rows.clone()].iter_mut().for_each(|row| row.speed += rate);
        }
    }

    /// Subtracts the impulses that are applied already, so that each row solves for its total impulse.
    pub fn take_back_applied(&mut self) {
        for block in self.blocks.iter().filter(|block| block.is_direct) {
            let mut unconstrained = block.read(&self.unconstrained);
            self.rows[block.rows.clone()].iter().for_each(|row| row.push(-row.applied, &mut unconstrained));
            block.write(unconstrained, &mut self.unconstrained);
        }
        self.wide.push_all(|row| -self.rows[row].applied, &mut self.unconstrained);
    }
}

#[derive(Default)]
pub struct ConstraintSolver {
    newton: Newton,
    pub substepper: Substepper,
}

impl ConstraintSolver {
    /// Whether Newton's method can take the direct blocks at a cost in proportion to their bodies.
    pub fn is_affordable(&mut self, problem: &ConstraintProblem, h: f64) -> bool {
        !problem.is_heap(h) && self.newton.plan(problem)
    }

    /// Solves the direct blocks, until an iteration changes the velocities by less than the part `tolerance`.
    /// `relinearize` may change the rows' biases to suit the velocities so far. Returns whether it converged.
    pub fn solve(
        &mut self,
        problem: &mut ConstraintProblem,
        tolerance: f64,
        mut relinearize: impl FnMut(&[Vec6], &mut [Row]),
    ) -> bool {
        if self.newton.plan(problem) {
            return self.newton.solve(problem, tolerance, &mut relinearize);
        }
        gauss_seidel::solve(problem, SWEEPS);
        true
    }
}
