//! Inverse kinematics by damped least squares (Levenberg–Marquardt), within the joints' limits.
//!
//! Each row asks for g·Δq = e. An iteration takes Δq = W Jᵀ(J W Jᵀ + λ)⁻¹ e, which costs in proportion to the number of
//! joints, and keeps it only if the error has fallen. The damping λ grows with the error, so a singularity or a goal
//! that is out of reach gives small steps towards the nearest pose, and it vanishes with the error, so a goal in reach
//! is met exactly.

use glam::DVec3;

use super::Transform;
use super::tree::{Constraint, KinematicTree};

/// The most loops and couplings that may tie the joints that are solved for. The cost goes as the cube of this.
pub const MAX_CONSTRAINTS: usize = 64;
/// The weights of the rows. A length is counted as a fraction of the mechanism's size, with a weight of 1.
const ROTATION_WEIGHT: f64 = 0.3;
pub const CONSTRAINT_WEIGHT: f64 = 30.0;
/// An error below this is none.
const SOLVED: f64 = 1e-10;
/// The most radians by which one iteration turns a link.
const MAX_TURN: f64 = 0.5;

/// A frame that is fixed in a link, and where it is to be.
#[derive(Clone, Copy)]
pub struct Task {
    pub link: usize,
    pub point: DVec3,
    pub goal: Transform,
    pub has_rotation: bool,
}

pub struct Row {
    pub error: f64,
    pub gradient: Vec<f64>,
    /// The constraint that it comes from.
    pub constraint: Option<usize>,
}

pub struct Solver<'a> {
    pub tree: &'a KinematicTree,
    /// Which coordinates may change.
    pub is_free: Vec<bool>,
    /// The length that counts as much as a radian.
    pub size: f64,
    /// How far the coordinates are to stay from their limits, in their units.
    pub margin: f64,
}

fn norm(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.error * row.error).sum::<f64>().sqrt()
}

impl Task {
    pub fn tip(&self, poses: &[Transform]) -> Transform {
        poses[self.link].then(Transform { origin: self.point, ..Transform::default() })
    }
}

impl Solver<'_> {
    /// What counts as 1 of a coordinate.
    pub fn unit(&self, joint: usize) -> f64 {
        if self.tree.joints[joint].kind.is_hinge() { 1.0 } else { self.size }
    }

    /// How far a frame is from the task's goal, as the rows weigh it.
    pub fn distance(&self, task: &Task, from: Transform) -> f64 {
        let step = from.step_to(task.goal);
        let turn = if task.has_rotation { ROTATION_WEIGHT * step.angular.length() } else { 0.0 };
        libm::hypot(step.linear.length() / self.size, turn)
    }

    pub fn limits(&self, joint: usize) -> [f64; 2] {
        let [low, high] = self.tree.joints[joint].limits();
        let (margin, middle) = (self.margin * self.unit(joint), low.midpoint(high));
        if high - low > 4.0 * margin { [low + margin, high - margin] } else { [middle; 2] }
    }

    fn clamp(&self, coordinates: &mut [f64]) {
        for (joint, coordinate) in
            coordinates.iter_mut().enumerate().filter(|(joint, _)| self.is_free[*joint])
        {
            let [low, high] = self.limits(joint);
            *coordinate = coordinate.max(low).min(high);
        }
    }

    pub fn rows(&self, coordinates: &[f64], task: Option<&Task>) -> Vec<Row> {
        let (tree, mut rows) = (self.tree, Vec::new());
        let poses = tree.poses(coordinates);
        let blank = |error, constraint| Row { error, gradient: vec![0.0; coordinates.len()], constraint };
        if let Some(task) = task {
            let tip = task.tip(&poses);
            let parts = |linear: DVec3, angular: DVec3| {
                let all = [linear / self.size, angular * ROTATION_WEIGHT].map(|part| part.to_array());
                all.into_iter().flatten().take(if task.has_rotation { 6 } else { 3 })
            };
            let error = tip.step_to(task.goal);
            rows.extend(parts(error.linear, error.angular).map(|error| blank(error, None)));
            for (joint, linear, angular) in tree.jacobian(&poses, task.link, tip.origin) {
                rows.iter_mut()
                    .zip(parts(linear, angular))
                    .for_each(|(row, part)| row.gradient[joint] = part);
            }
        }
        for (index, constraint) in tree.constraints.iter().enumerate() {
            match constraint {
                Constraint::Sum(terms, value) => {
                    let largest = terms.iter().map(|&(joint, weight)| (weight * self.unit(joint)).abs());
                    let scale = CONSTRAINT_WEIGHT / largest.fold(f64::MIN_POSITIVE.sqrt(), f64::max);
                    let mut row = blank(scale * value, Some(index));
                    for &(joint, weight) in terms {
                        row.error -= scale * weight * coordinates[joint];
                        row.gradient[joint] += scale * weight;
                    }
                    rows.push(row);
                }
                &Constraint::Loop(closing) => {
                    let joint = &tree.joints[closing];
                    let equations = joint.equations(&poses, coordinates[closing]);
                    let count = equations.locks + usize::from(joint.kind.dof().is_some());
                    for (place, equation) in equations.all[..count].iter().enumerate() {
                        let scale = CONSTRAINT_WEIGHT / if equation.is_angular() { 1.0 } else { self.size };
                        let (mut row, jacobian) =
                            (blank(-scale * equation.value, Some(index)), equation.jacobian);
                        for (side, scale) in [(0, -scale), (1, scale)] {
                            let link = joint.ends[side];
                            for (above, linear, angular) in tree.jacobian(&poses, link, poses[link].origin) {
                                row.gradient[above] += scale
                                    * (jacobian.linear.dot(linear) + jacobian.angular[side].dot(angular));
                            }
                        }
                        if place == equations.locks {
                            row.error += scale * coordinates[closing];
                            row.gradient[closing] = -scale;
                        }
                        rows.push(row);
                    }
                }
            }
        }
        rows
    }

    /// Like [`Self::solve`], but with priorities for when not all can be met: the constraints, the point, the rotation.
    pub fn solve_task(&self, coordinates: &mut Vec<f64>, task: &Task, iterations: usize) {
        if self.solve(coordinates, Some(task), iterations) <= SOLVED {
            return;
        }
        if task.has_rotation {
            self.solve(coordinates, Some(&Task { has_rotation: false, ..*task }), iterations);
        }
        self.solve(coordinates, None, iterations);
    }

    /// Moves the coordinates towards the nearest that meet the task and the constraints. Returns the error that is left.
    pub fn solve(&self, coordinates: &mut Vec<f64>, task: Option<&Task>, iterations: usize) -> f64 {
        self.clamp(coordinates);
        let mut rows = self.rows(coordinates, task);
        let (mut error, mut caution) = (norm(&rows), 0.1);
        let is_linear = task.is_none() && !self.tree.has_loops();
        for _ in 0..iterations {
            if error <= SOLVED {
                break;
            }
            let step = self.bounded_step(coordinates, &rows, caution * error.min(1.0));
            let turns = step.iter().zip(&self.tree.joints).filter(|(_, joint)| joint.kind.is_hinge());
            let turn = turns.fold(0.0, |most: f64, (change, _)| most.max(change.abs()));
            let share = if is_linear { 1.0 } else { (MAX_TURN / turn).min(1.0) };
            let mut tried: Vec<f64> =
                coordinates.iter().zip(&step).map(|(at, change)| at + share * change).collect();
            self.clamp(&mut tried);
            let tried_rows = self.rows(&tried, task);
            let before = error;
            if norm(&tried_rows) <= error {
                (error, caution) = (norm(&tried_rows), caution / 3.0);
                (*coordinates, rows) = (tried, tried_rows);
                if before - error <= 1e-9 * before {
                    break;
                }
            } else {
                caution *= 8.0;
            }
        }
        error
    }

    /// An active set method: the joint that would meet a limit first stops there, and the others make up for it.
    fn bounded_step(&self, coordinates: &[f64], rows: &[Row], damping: f64) -> Vec<f64> {
        let mut free: Vec<usize> = (0..coordinates.len()).filter(|&joint| self.is_free[joint]).collect();
        let mut errors: Vec<f64> = rows.iter().map(|row| row.error).collect();
        let mut step = vec![0.0; coordinates.len()];
        loop {
            let weight = |joint: usize| self.unit(joint) * self.unit(joint);
            let entry = |a: usize, b: usize| {
                free.iter()
                    .map(|&joint| rows[a].gradient[joint] * weight(joint) * rows[b].gradient[joint])
                    .sum()
            };
            let multipliers = solve_damped(entry, damping, errors.clone());
            let mut first: Option<(f64, usize, f64)> = None;
            for (place, &joint) in free.iter().enumerate() {
                let pull: f64 = rows.iter().zip(&multipliers).map(|(row, by)| row.gradient[joint] * by).sum();
                step[joint] = weight(joint) * pull;
                let [low, high] = self.limits(joint).map(|limit| limit - coordinates[joint]);
                let allowed = step[joint].max(low).min(high);
                if allowed != step[joint] && first.is_none_or(|(share, ..)| allowed / step[joint] < share) {
                    first = Some((allowed / step[joint], place, allowed));
                }
            }
            let Some((_, place, allowed)) = first else { return step };
            let joint = free.remove(place);
            step[joint] = allowed;
            errors.iter_mut().zip(rows).for_each(|(error, row)| *error -= row.gradient[joint] * allowed);
        }
    }
}

/// Solves (A + `damping`)x = b by Cholesky factorisation, for a symmetric A that is positive semidefinite.
fn solve_damped(entry: impl Fn(usize, usize) -> f64, damping: f64, mut b: Vec<f64>) -> Vec<f64> {
    let count = b.len();
    let mut lower = vec![0.0; count * count];
    for row in 0..count {
        for column in 0..=row {
            let known: f64 = (0..column).map(|k| lower[row * count + k] * lower[column * count + k]).sum();
            let own = entry(row, column);
            lower[row * count + column] = match row == column {
                // Redundant rows leave nothing but rounding errors here.
                true => ((own - known).max(1e-14 * own) + damping).sqrt(),
                false => (own - known) / lower[column * count + column],
            };
        }
        b[row] = (b[row] - (0..row).map(|k| lower[row * count + k] * b[k]).sum::<f64>())
            / lower[row * count + row];
    }
    for row in (0..count).rev() {
        let known: f64 = (row + 1..count).map(|k| lower[k * count + row] * b[k]).sum();
        b[row] = (b[row] - known) / lower[row * count + row];
    }
    b
}
