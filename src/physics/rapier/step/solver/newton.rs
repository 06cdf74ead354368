//! The augmented Lagrangian method, with a semi-smooth Newton iteration inside it.
//!
//! Each row is given a stiff penalty about its last impulse λ₀, so that its impulse is a function of the velocities:
//! λ(u) = clamp(λ₀ − penalty × residual). The balance u = Jᵀλ(u) is then the minimum of a convex function, which
//! Newton's method finds with a line search. Its Hessian, 1 + Jᵀ·K·J, has the sparsity of the graph of bodies, and
//! redundant rows do it no harm. Taking the result as the next λ₀ removes what the penalty gave. The bound on
//! friction is renewed at the same time, from the normal impulse.

use glam::DVec2;

use super::cholesky::{Blocks, Cholesky, add_outer, add_outer_lower};
use super::friction_bounds::FrictionBounds;
use super::linearized::{BoundState, Linearized, friction_penalty, friction_trial, set_friction};
use super::wide::WideHessian;
use super::{Block, ConstraintProblem, Row, Vec6, add_scaled, dot, rolling_bound};

const MAX_MULTIPLIER_UPDATES: usize = 10;
const MAX_NEWTON_STEPS: usize = 24;
const MAX_LINE_SEARCH_STEPS: usize = 24;
/// The products of blocks that a factorisation may take for each body, with joints alone and with contacts.
const JOINT_BUDGET: usize = 64;
const CONTACT_BUDGET: usize = 6;
/// The maximum number of contacts between dynamic bodies. Beyond it, finding the active set takes too many steps.
const MAX_CONTACT_EDGES: usize = 48;
/// The same, where Gauss–Seidel would do badly.
const MAX_NEEDED_CONTACT_EDGES: usize = 256;
/// A change of velocity, in m/s, that is nothing.
const NEGLIGIBLE: f64 = 1e-11;

#[derive(Default)]
pub struct Newton {
    cholesky: Cholesky,
    wide: WideHessian,
    /// The graph that was last analysed, with its budget, and whether it kept to that.
    graph: Graph,
    is_affordable: bool,
    candidate: Graph,
    is_listed: Vec<bool>,

    rows: Vec<Linearized>,
    friction_bounds: FrictionBounds,
    /// Those of the joints' rows, when their part of the Hessian was last summed in this solve.
    saved_stiffnesses: Vec<f64>,
    step: Vec<Vec6>,
    previous: Vec<Vec6>,
    /// Whether a row has reached or left a bound since the factorisation.
    is_stale: bool,
    is_sliding: bool,
}

#[derive(Default, PartialEq)]
struct Graph {
    count: usize,
    nodes: Vec<usize>,
    edges: Vec<[usize; 2]>,
    budget: usize,
}

fn direct(blocks: &[Block]) -> impl Iterator<Item = &Block> {
    blocks.iter().filter(|block| block.is_direct)
}

impl Newton {
    /// Orders the bodies of the direct blocks, unless that has been done. Returns whether they are affordable.
    pub fn plan(&mut self, problem: &ConstraintProblem) -> bool {
        let graph = &mut self.candidate;
        graph.count = problem.change.len();
        graph.nodes.clear();
        graph.edges.clear();
        self.is_listed.clear();
        self.is_listed.resize(graph.count, false);
        let mut contacts = 0;
        for block in direct(&problem.blocks) {
            let is_new = |&body: &usize| body != 0 && !std::mem::replace(&mut self.is_listed[body], true);
            graph.nodes.extend(block.bodies.into_iter().filter(is_new));
            if !block.bodies.contains(&0) && graph.edges.last() != Some(&block.bodies) {
                graph.edges.push(block.bodies);
                contacts += usize::from(block.is_contact);
            }
        }
        if contacts > if problem.needs_newton { MAX_NEEDED_CONTACT_EDGES } else { MAX_CONTACT_EDGES } {
            return false;
        }
        graph.nodes.extend(
            problem.wide.bodies().filter(|&body| !std::mem::replace(&mut self.is_listed[body], true)),
        );
        let is_thrifty = contacts > 0 && !problem.needs_newton;
        graph.budget = (graph.nodes.len() + 16) * if is_thrifty { CONTACT_BUDGET } else { JOINT_BUDGET };
        graph.budget += problem.wide.link(&mut graph.edges);
        if self.graph != *graph {
            std::mem::swap(&mut self.graph, graph);
            let Graph { count, nodes, edges, budget } = &self.graph;
            self.is_affordable = self.cholesky.analyze(*count, nodes, edges, *budget);
        }
        self.is_affordable
    }

    pub fn solve(
        &mut self,
        problem: &mut ConstraintProblem,
        tolerance: f64,
        relinearize: &mut dyn FnMut(&[Vec6], &mut [Row]),
    ) -> bool {
        problem.change.copy_from_slice(&problem.unconstrained);
        if self.cholesky.nodes().is_empty() {
            return true;
        }
        // The velocities that the bodies have now are the nearest guess.
        self.cholesky.nodes().iter().for_each(|&body| problem.change[body] = Vec6::default());
        self.rows.clear();
        self.rows.resize(problem.rows.len(), Linearized::default());
        for vectors in [&mut self.step, &mut self.previous] {
            vectors.clear();
            vectors.resize(problem.change.len(), Vec6::default());
        }
        self.friction_bounds.reset(if problem.needs_newton { problem.rows.len() } else { 0 });
        self.saved_stiffnesses.clear();
        self.is_stale = true;
        for update in 0..MAX_MULTIPLIER_UPDATES {
            self.cholesky.nodes().iter().for_each(|&body| self.previous[body] = problem.change[body]);
            self.guess_active_set(problem);
            self.find_step(problem);
            self.advance(problem, 1.0);
            let small = NEGLIGIBLE.max(tolerance * self.largest(problem, |body| problem.change[body]));
            self.minimize(problem, small);
            let has_new_friction = self.update_multipliers(problem);

            let moved = self.largest(problem, |body| {
                let mut difference = problem.change[body];
                add_scaled(&mut difference, -1.0, &self.previous[body]);
                difference
            });
            if update > 0 && moved <= small && !has_new_friction {
                return true;
            }
            relinearize(&problem.change, &mut problem.rows);
        }
        false
    }

    /// The greatest of the bodies' scaled vectors, as a speed.
    fn largest(&self, problem: &ConstraintProblem, vector: impl Fn(usize) -> Vec6) -> f64 {
        let size = |&body: &usize| {
            let vector = vector(body);
            dot(&vector, &vector) * problem.inverse_masses[body]
        };
        self.cholesky.nodes().iter().map(size).fold(0.0, f64::max).sqrt()
    }

    /// Takes Newton steps until the impulses balance.
    fn minimize(&mut self, problem: &mut ConstraintProblem, small: f64) {
        for taken in 0..MAX_NEWTON_STEPS {
            let was_sliding = self.is_sliding;
            self.evaluate(problem);
            // The function is quadratic while no row changes its state, so a whole step has found its minimum.
            if taken == 0 && !self.is_stale && !self.is_sliding && !was_sliding {
                return;
            }
            self.is_stale |= taken > 0 && self.is_sliding;
            self.find_step(problem);
            let is_last =
                taken + 1 == MAX_NEWTON_STEPS || self.largest(problem, |body| self.step[body]) <= small;
            if is_last {
                self.extrapolate_impulses(problem);
            }
            let length = self.search_line(problem);
            self.advance(problem, length);
            if is_last {
                return;
            }
        }
    }

    /// Warm starting: decides from the last impulses which rows lie within their bounds. The penalties would decide
    /// by the sign of residuals that are next to nothing.
    fn guess_active_set(&mut self, problem: &mut ConstraintProblem) {
        self.is_sliding = false;
        for (index, block) in problem.blocks.iter().enumerate().filter(|(_, block)| block.is_direct) {
            let change = block.read(&problem.change);
            let rolling = block.is_rolling.then(|| rolling_bound(&problem.blocks, index, &mut problem.rows));
            let (rows, linear) = (&mut problem.rows[block.rows.clone()], &mut self.rows[block.rows.clone()]);
            for (row, linear) in rows.iter().zip(&mut *linear) {
                linear.residual = row.speed + row.bias + row.rate(&change);
            }
            if block.is_wide {
                let rate = problem.wide.rate(block.source, &problem.change);
                linear.iter_mut().for_each(|linear| linear.residual += rate);
            }
            let stride = block.stride();
            let points = rows.chunks_exact_mut(stride).zip(linear.chunks_exact_mut(stride));
            for (point, (rows, linear)) in points.enumerate() {
                let (row, residual) = (&rows[0], linear[0].residual);
                let error = residual + row.compliance * row.impulse;
                let guess =
                    row.impulse - error * row.effective_mass / (1.0 + row.effective_mass * row.compliance);
                let state = row.state(guess);
                let impulse =
                    if state == BoundState::WithinBounds { row.trial(residual) } else { row.clamp(guess) };
                self.is_stale |= linear[0].set(impulse, row.stiffness(), state);
                if stride == 3 {
                    let (first, coulomb) =
                        (block.rows.start + 3 * point, block.friction * row.impulse.max(0.0));
                    let bound = rolling.unwrap_or_else(|| self.friction_bounds.next(first, coulomb));
                    let (rows, linear) = (&mut rows[1..], &mut linear[1..]);
                    rows[0].bounds[1] = bound;
                    let (penalty, slip) =
                        (friction_penalty(rows), DVec2::new(linear[0].residual, linear[1].residual));
                    let guess =
                        friction_trial(rows, rows[0].effective_mass.min(rows[1].effective_mass), slip);
                    let trial = friction_trial(rows, penalty, slip);
                    let sticks = guess.length_squared() < bound * bound;
                    self.is_stale |= set_friction(
                        linear,
                        if sticks { trial } else { guess.normalize_or_zero() * trial.length() },
                        bound,
                        penalty,
                        sticks,
                    );
                    self.is_sliding |= !sticks && bound > 0.0;
                }
            }
        }
    }

    /// Finds each row's impulse and its derivative at the present velocities.
    fn evaluate(&mut self, problem: &ConstraintProblem) {
        self.is_sliding = false;
        for block in direct(&problem.blocks) {
            let (rows, linear) = (&problem.rows[block.rows.clone()], &mut self.rows[block.rows.clone()]);
            let stride = block.stride();
            for (rows, linear) in rows.chunks_exact(stride).zip(linear.chunks_exact_mut(stride)) {
                let (row, trial) = (&rows[0], rows[0].trial(linear[0].residual));

                self.is_stale |= linear[0].set(row.clamp(trial), row.stiffness(), row.state(trial));
                if stride == 3 {
                    let (rows, linear) = (&rows[1..], &mut linear[1..]);
                    let (bound, penalty) = (rows[0].bounds[1], friction_penalty(rows));
                    let trial =
                        friction_trial(rows, penalty, DVec2::new(linear[0].residual, linear[1].residual));
                    let sticks = trial.length_squared() < bound * bound;
                    self.is_stale |= set_friction(linear, trial, bound, penalty, sticks);
                    self.is_sliding |= !sticks && bound > 0.0;
                }
            }
        }
    }

    /// Friction changes the Hessian in every Newton step, but the joints' part of it seldom changes, and is kept.
    fn factor(&mut self, problem: &ConstraintProblem) {
        let first_contact = problem.blocks.iter().position(|block| block.is_contact);
        let (joints, rest) = problem.blocks.split_at(first_contact.unwrap_or(0));
        let joint_rows = 0..joints.last().map_or(0, |last| last.rows.end);
        let stiffnesses = self.rows[joint_rows.clone()].iter().map(|row| row.stiffness);
        if joints.is_empty() {
            self.cholesky.set_identity();
        } else if stiffnesses.eq(self.saved_stiffnesses.iter().copied()) {
            self.cholesky.restore();
        } else {
            self.cholesky.set_identity();
            self.add_to_hessian(problem, joints);
            self.cholesky.save();
            self.saved_stiffnesses.clear();
            self.saved_stiffnesses.extend(self.rows[joint_rows].iter().map(|row| row.stiffness));
        }
        self.add_to_hessian(problem, rest);
        self.wide.factor(&mut self.cholesky, problem, |row| self.rows[row].stiffness);
    }

    fn add_to_hessian(&mut self, problem: &ConstraintProblem, blocks: &[Block]) {
        for block in direct(blocks) {
            let (rows, linear) = (&problem.rows[block.rows.clone()], &self.rows[block.rows.clone()]);
            let Blocks { diagonals: [mut own, mut other], mut between, first } =
                self.cholesky.blocks_mut(block.bodies);
            for (index, (row, linear)) in rows.iter().zip(linear).enumerate() {
                if linear.stiffness == 0.0 {
                    continue;
                }
                let mut weighted = row.jacobian.map(|side| side.map(|part| part * linear.stiffness));
                if linear.coupling != 0.0 {
                    rows[if index % 3 == 1 { index + 1 } else { index - 1 }]
                        .push(linear.coupling, &mut weighted);
                }
                if let Some(own) = &mut own {
                    add_outer_lower(own, &row.jacobian[0], &weighted[0]);
                }
                if let Some(other) = &mut other {
                    add_outer_lower(other, &row.jacobian[1], &weighted[1]);
                }
                if let Some(between) = &mut between {
                    add_outer(between, &row.jacobian[first], &weighted[1 - first]);
                }
            }
        }
    }

    fn find_step(&mut self, problem: &ConstraintProblem) {
        if std::mem::take(&mut self.is_stale) {
            self.factor(problem);
        }
        for &body in self.cholesky.nodes() {
            self.step[body] = problem.unconstrained[body];
            add_scaled(&mut self.step[body], -1.0, &problem.change[body]);
        }
        for block in direct(&problem.blocks) {
            let mut imbalance = block.read(&self.step);
            for (row, linear) in problem.rows[block.rows.clone()].iter().zip(&self.rows[block.rows.clone()]) {
                if linear.impulse != 0.0 {
                    row.push(linear.impulse, &mut imbalance);
                }
            }
            block.write(imbalance, &mut self.step);
        }
        problem.wide.push_all(|row| self.rows[row].impulse, &mut self.step);
        self.wide.solve(&self.cholesky, &problem.wide, &mut self.step);
        for block in direct(&problem.blocks) {
            let step = block.read(&self.step);
            for (row, linear) in
                problem.rows[block.rows.clone()].iter().zip(&mut self.rows[block.rows.clone()])
            {
                linear.slope = row.rate(&step);
            }
        }
        for (index, block) in problem.wide.blocks.iter().enumerate() {
            let slope = problem.wide.rate(index, &self.step);
            self.rows[block.rows.clone()].iter_mut().for_each(|linear| linear.slope = slope);
        }
    }

    fn advance(&mut self, problem: &mut ConstraintProblem, length: f64) {
        for &body in self.cholesky.nodes() {
            add_scaled(&mut problem.change[body], length, &self.step[body]);
        }
        for block in direct(&problem.blocks) {
            self.rows[block.rows.clone()].iter_mut().for_each(|row| row.residual += length * row.slope);
        }
    }

    /// The fraction of the step at which the function is least. Its derivative rises along the step, so Newton's
    /// method within a bracket finds where that is zero.
    fn search_line(&self, problem: &ConstraintProblem) -> f64 {
        let (mut offset, mut size) = (0.0, 0.0);
        for &body in self.cholesky.nodes() {
            let step = &self.step[body];
            offset += dot(&problem.change[body], step) - dot(&problem.unconstrained[body], step);
            size += dot(step, step);
        }
        let (mut low, mut high, mut length) = (0.0, 1.0, 1.0);
        for _ in 0..MAX_LINE_SEARCH_STEPS {
            let (first, second) = self.derivatives(problem, length);
            let (first, second) = (first + offset + length * size, second + size);
            if (length == 1.0 && first <= 0.0) || first.abs() <= 1e-3 * size * length {
                return length;
            }
            *(if first < 0.0 { &mut low } else { &mut high }) = length;
            let next = length - first / second;
            if (next - length).abs() <= 1e-12 * length {
                return length;
            }
            length = if low < next && next < high { next } else { low.midpoint(high) };
        }
        length
    }

    /// The rows' part of the function's first two derivatives, at a fraction of the step.
    fn derivatives(&self, problem: &ConstraintProblem, length: f64) -> (f64, f64) {
        let (mut first, mut second) = (0.0, 0.0);
        for block in direct(&problem.blocks) {
            let (rows, linear) = (&problem.rows[block.rows.clone()], &self.rows[block.rows.clone()]);
            let stride = block.stride();
            for (rows, linear) in rows.chunks_exact(stride).zip(linear.chunks_exact(stride)) {
                let (row, slope) = (&rows[0], linear[0].slope);
                let trial = row.trial(linear[0].residual + length * slope);
                let impulse = row.clamp(trial);
                first -= impulse * slope;
                if impulse == trial {
                    second += row.stiffness() * slope * slope;
                }
                if stride == 3 && rows[1].bounds[1] > 0.0 {
                    let (bound, penalty) = (rows[1].bounds[1], friction_penalty(&rows[1..]));
                    let slope = DVec2::new(linear[1].slope, linear[2].slope);
                    let slip = DVec2::new(linear[1].residual, linear[2].residual) + length * slope;
                    let trial = friction_trial(&rows[1..], penalty, slip);
                    let square = trial.length_squared();
                    if square < bound * bound {
                        first -= trial.dot(slope);
                        second += penalty * slope.length_squared();
                    } else {
                        let (part, across) = (bound / square.sqrt(), trial.perp_dot(slope));
                        first -= part * trial.dot(slope);
                        second += penalty * part * across * across / square;
                    }
                }
            }
        }
        (first, second)
    }

    /// Takes the impulses to the end of the step, where they balance. At the present velocities, a residual that is
    /// too small to matter still makes a large error in them, through its penalty.
    fn extrapolate_impulses(&mut self, problem: &ConstraintProblem) {
        for block in direct(&problem.blocks) {
            for index in block.rows.clone() {
                let Linearized { slope, stiffness, coupling, .. } = self.rows[index];
                let mut change = stiffness * slope;
                if coupling != 0.0 {
                    let is_first = (index - block.rows.start) % 3 == 1;
                    change += coupling * self.rows[if is_first { index + 1 } else { index - 1 }].slope;
                }
                self.rows[index].impulse -= change;
            }
        }
    }

    /// Returns whether a contact has begun to bear a load, and so has had no friction yet.
    fn update_multipliers(&self, problem: &mut ConstraintProblem) -> bool {
        let mut has_new_friction = false;
        for block in direct(&problem.blocks) {
            let (rows, linear) = (&mut problem.rows[block.rows.clone()], &self.rows[block.rows.clone()]);
            let stride = block.stride();
            let mut bounds = (0.0, 0.0);
            for (rows, linear) in rows.chunks_exact_mut(stride).zip(linear.chunks_exact(stride)) {
                rows[0].impulse = rows[0].clamp(linear[0].impulse);
                if stride == 3 {
                    (rows[1].impulse, rows[2].impulse) = (linear[1].impulse, linear[2].impulse);
                    bounds = (bounds.0 + rows[1].bounds[1], bounds.1 + rows[0].impulse);
                }
            }
            has_new_friction |= bounds.0 == 0.0 && bounds.1 > 0.0;
        }
        has_new_friction
    }
}
