//! Projected Gauss–Seidel (sequential impulses) with warm starting, for islands that are too large for Newton's
//! method.
//!
//! It solves one row at a time, so a load travels through a pile only a few bodies in each sweep. Many short substeps
//! with one sweep each converge far better than one step with many sweeps. The rows keep their Jacobians through the
//! substeps, and a contact is a stiff, heavily damped spring. A second sweep in each substep, without the spring,
//! takes back the speed with which overlaps were pushed apart.

use std::f64::consts::TAU;

use glam::DVec2;

use super::wide::WideRows;
use super::{Block, ConstraintProblem, Row, Vec6, add_scaled, rolling_bound};

pub const SUBSTEPS: usize = 8;
/// A contact's natural frequency, as a fraction of the rate of substeps. At a half, piles jitter.
const CONTACT_FREQUENCY: f64 = 0.25;
const CONTACT_DAMPING_RATIO: f64 = 5.0;
/// The fastest that an overlap is pushed apart, in m/s.
const MAX_PUSH_SPEED: f64 = 3.0;

#[inline(always)]
fn set_impulse(row: &mut Row, impulse: f64, velocities: &mut [Vec6; 2]) {
    if impulse != row.impulse {
        row.push(impulse - row.impulse, velocities);
        row.impulse = impulse;
    }
}

#[inline(always)]
fn solve_row(row: &mut Row, velocities: &mut [Vec6; 2]) {
    let error = row.speed + row.bias + row.rate(velocities) + row.compliance * row.impulse;
    let mass = row.effective_mass / (1.0 + row.effective_mass * row.compliance);
    set_impulse(row, row.clamp(row.impulse - error * mass), velocities);
}

#[inline(always)]
fn solve_friction(rows: &mut [Row], bound: f64, velocities: &mut [Vec6; 2]) {
    let [first, second] = rows else { return };
    let mut impulse = DVec2::ZERO;
    if bound > 0.0 {
        let slip = |row: &Row| row.speed + row.bias + row.rate(velocities);
        // One mass for both rows keeps sliding friction opposite to the slip.
        let (a, b) = (first.effective_mass, second.effective_mass);
        let mass = if a == 0.0 || (b > 0.0 && b < a) { b } else { a };
        impulse = DVec2::new(first.impulse, second.impulse) - mass * DVec2::new(slip(first), slip(second));
        if impulse.length_squared() > bound * bound {
            impulse *= bound / impulse.length();
        }
    }
    set_impulse(first, impulse.x, velocities);
    set_impulse(second, impulse.y, velocities);
}

fn solve_wide(block: &Block, wide: &WideRows, rows: &mut [Row], velocities: &mut [Vec6]) {
    for row in &mut rows[block.rows.clone()] {
        let error = row.speed + row.bias + wide.rate(block.source, velocities) + row.compliance * row.impulse;
        let mass = row.effective_mass / (1.0 + row.effective_mass * row.compliance);
        let impulse = row.clamp(row.impulse - error * mass);
        wide.push(block.source, impulse - std::mem::replace(&mut row.impulse, impulse), velocities);
    }
}

fn solve_rolling(blocks: &[Block], index: usize, rows: &mut [Row], velocities: &mut [Vec6]) {
    let (block, bound) = (&blocks[index], rolling_bound(blocks, index, rows));
    let (rows, mut pair) = (&mut rows[block.rows.clone()], block.read(velocities));
    solve_row(&mut rows[0], &mut pair);
    solve_friction(&mut rows[1..], bound, &mut pair);
    block.write(pair, velocities);
}

/// Solves a block if it is wide or of rolling resistance, and returns whether it is.
#[inline(always)]
fn solve_special(
    blocks: &[Block],
    index: usize,
    wide: &WideRows,
    rows: &mut [Row],
    velocities: &mut [Vec6],
) -> bool {
    let block = &blocks[index];
    if block.is_wide {
        solve_wide(block, wide, rows, velocities);
    } else if block.is_rolling {
        solve_rolling(blocks, index, rows, velocities);
    }
    block.is_wide || block.is_rolling
}

fn warm_start<'a>(blocks: impl Iterator<Item = &'a Block>, rows: &[Row], velocities: &mut [Vec6]) {
    for block in blocks {
        let mut pair = block.read(velocities);
        for row in rows[block.rows.clone()].iter().filter(|row| row.impulse != 0.0) {
            row.push(row.impulse, &mut pair);
        }
        block.write(pair, velocities);
    }
}

/// Sweeps over the direct blocks, with no substeps.
pub fn solve(problem: &mut ConstraintProblem, sweeps: usize) {
    let ConstraintProblem { rows, blocks, wide, unconstrained, change, .. } = problem;
    let direct = || blocks.iter().enumerate().filter(|(_, block)| block.is_direct);
    change.copy_from_slice(unconstrained);
    warm_start(direct().map(|(_, block)| block), rows, change);
    wide.push_all(|row| rows[row].impulse, change);
    for (index, block) in (0..sweeps).flat_map(|_| direct()) {
        if solve_special(blocks, index, wide, rows, change) {
            continue;
        }
        let mut velocities = block.read(change);
        for rows in rows[block.rows.clone()].chunks_exact_mut(block.stride()) {
            solve_row(&mut rows[0], &mut velocities);
            let bound = block.friction * rows[0].impulse;
            solve_friction(&mut rows[1..], bound, &mut velocities);
        }
        block.write(velocities, change);
    }
}

#[derive(Default)]
pub struct Substepper {
    /// By body: the scaled impulse of its loads over half of the step.
    pub half_kicks: Vec<Vec6>,
    /// By body: what the blocks that are not direct add to its scaled velocity after it has moved.
    pub late_changes: Vec<Vec6>,
    /// By row: its impulse over the whole step.
    pub totals: Vec<f64>,

    velocities: Vec<Vec6>,
    /// The velocities as the last substep began.
    earlier: Vec<Vec6>,
    displacements: Vec<Vec6>,
    /// The rows as they were given, for the direct blocks.
    given: Vec<Row>,
}

impl Substepper {
    /// Takes all rows through a step of `h`. They come as for its first half, with the first half kick given.
    ///
    /// What the blocks that are not direct did to the bodies' travel is left in `problem.unconstrained`, and each of
    /// their rows is left with the impulse of the last substep. The direct blocks take part only so that the others
    /// feel them, and are left to be solved exactly.
    pub fn run(&mut self, problem: &mut ConstraintProblem, h: f64) {
        let (count, substep) = (SUBSTEPS as f64, h / SUBSTEPS as f64);
        let ConstraintProblem { rows, blocks, wide, unconstrained, .. } = problem;
        self.given.clear();
        for block in blocks.iter().filter(|block| block.is_direct) {
            self.given.extend_from_slice(&rows[block.rows.clone()]);
        }
        for row in rows.iter_mut() {
            row.impulse *= 2.0 / count;
            row.bounds = row.bounds.map(|bound| bound * 2.0 / count);
            row.compliance *= count / 2.0;
        }
        self.totals.clear();
        self.totals.resize(rows.len(), 0.0);
        self.displacements.clear();
        self.displacements.resize(unconstrained.len(), Vec6::default());
        self.earlier.clear();
        self.earlier.extend(self.half_kicks.iter().map(|kick| kick.map(|part| -part)));
        self.velocities.clone_from(&self.earlier);
        self.velocities
            .iter_mut()
            .zip(&self.half_kicks)
            .for_each(|(u, kick)| add_scaled(u, 2.0 / count, kick));
        warm_start(blocks.iter(), rows, &mut self.velocities);
        wide.push_all(|row| rows[row].impulse, &mut self.velocities);

        for index in 0..SUBSTEPS {
            if index > 0 {
                // To repeat the last substep's whole change gives the loads and the warm start at once.
                for (now, earlier) in self.velocities.iter_mut().zip(&mut self.earlier) {
                    let before = std::mem::replace(earlier, *now);
                    *now = std::array::from_fn(|axis| 2.0 * now[axis] - before[axis]);
                }
            }
            self.push_apart(blocks, wide, rows, index as f64 * substep, substep);
            self.displacements.iter_mut().zip(&self.velocities).for_each(|(x, u)| add_scaled(x, substep, u));
            self.note_direct_share(blocks, rows, 1.0 / count);
            self.relax(blocks, wide, rows, (index + 1) as f64 * substep, substep);
            self.note_direct_share(blocks, rows, (count - 1.0 - index as f64) / count);
        }
        self.split(problem, h);
    }

    fn push_apart(&mut self, blocks: &[Block], wide: &WideRows, rows: &mut [Row], time: f64, substep: f64) {
        let turn = TAU * CONTACT_FREQUENCY;
        let damped = 2.0 * CONTACT_DAMPING_RATIO + turn;
        let (push_rate, give) = (turn / (damped * substep), (1.0 + turn * damped).recip());
        let rate = substep.recip();
        // Rolling resistance waits for the second sweep, as friction does.
        for block in blocks.iter().filter(|block| !block.is_rolling) {
            if block.is_wide {
                solve_wide(block, wide, rows, &mut self.velocities);
                continue;
            }
            let (mut velocities, moved) = (block.read(&self.velocities), block.read(&self.displacements));
            for row in rows[block.rows.clone()].iter_mut().step_by(block.stride()) {
                if !block.is_contact {
                    solve_row(row, &mut velocities);
                    continue;
                }
                let speed = row.speed + row.rate(&velocities);
                let gap = row.gap + row.speed * time + row.rate(&moved);
                let impulse = if gap > 0.0 {
                    row.impulse - row.effective_mass * (speed + gap * rate)
                } else {
                    let push =
                        if gap * push_rate < -MAX_PUSH_SPEED { -MAX_PUSH_SPEED } else { gap * push_rate };
                    (row.impulse - row.effective_mass * (speed + push)) * (1.0 - give)
                };
                set_impulse(row, if impulse > 0.0 { impulse } else { 0.0 }, &mut velocities);
            }
            block.write(velocities, &mut self.velocities);
        }
    }

    fn relax(&mut self, blocks: &[Block], wide: &WideRows, rows: &mut [Row], time: f64, substep: f64) {
        let rate = substep.recip();
        for (index, block) in blocks.iter().enumerate() {
            if solve_special(blocks, index, wide, rows, &mut self.velocities) {
                block.rows.clone().for_each(|row| self.totals[row] += rows[row].impulse);
                continue;
            }
            let (mut velocities, moved) = (block.read(&self.velocities), block.read(&self.displacements));
            let (rows, totals) = (&mut rows[block.rows.clone()], &mut self.totals[block.rows.clone()]);
            let stride = block.stride();
            for row in rows.iter_mut().step_by(stride) {
                if !block.is_contact {
                    solve_row(row, &mut velocities);
                } else if row.impulse > 0.0 {
                    let gap = row.gap + row.speed * time + row.rate(&moved);
                    let speed = row.speed + row.rate(&velocities) + if gap > 0.0 { gap * rate } else { 0.0 };
                    let impulse = row.impulse - row.effective_mass * speed;
                    set_impulse(row, if impulse > 0.0 { impulse } else { 0.0 }, &mut velocities);
                }
            }
            if stride == 3 {
                for rows in rows.chunks_exact_mut(3) {
                    let bound = block.friction * rows[0].impulse;
                    solve_friction(&mut rows[1..], bound, &mut velocities);
                }
            }
            totals.iter_mut().zip(rows).for_each(|(total, row)| *total += row.impulse);
            block.write(velocities, &mut self.velocities);
        }
    }

    /// Notes how much of a direct row's impulse comes early enough to move its bodies.
    fn note_direct_share(&mut self, blocks: &[Block], rows: &[Row], share: f64) {
        if !self.given.is_empty() {
            let direct =
                blocks.iter().filter(|block| block.is_direct).flat_map(|block| &rows[block.rows.clone()]);
            self.given.iter_mut().zip(direct).for_each(|(given, row)| given.applied += share * row.impulse);
        }
    }

    /// Splits each body's change of velocity into a part before it moves and a part after.
    fn split(&mut self, problem: &mut ConstraintProblem, h: f64) {
        let ConstraintProblem { rows, blocks, wide, unconstrained, .. } = problem;
        // Each substep moves a body at its final velocity, which would take one in free fall too far.
        unconstrained.fill(Vec6::default());
        for block in blocks.iter().filter(|block| self.totals[block.rows.clone()].iter().any(|it| *it != 0.0))
        {
            if block.is_wide {
                for (body, _) in wide.terms(block.source) {
                    unconstrained[*body] = self.displacements[*body].map(|part| part / h);
                }
            }
            block.write(
                block.read(&self.displacements).map(|moved| moved.map(|part| part / h)),
                unconstrained,
            );
        }
        self.late_changes.clone_from(&self.velocities);
        self.late_changes
            .iter_mut()
            .zip(&self.half_kicks)
            .for_each(|(late, kick)| add_scaled(late, -1.0, kick));

        let mut given = self.given.iter();
        for block in blocks.iter().filter(|block| block.is_direct) {
            let (mut early, mut whole) = (block.read(unconstrained), block.read(&self.late_changes));
            for (index, given) in block.rows.clone().zip(&mut given) {
                given.push(-given.applied, &mut early);
                given.push(-self.totals[index], &mut whole);
                if block.is_wide {
                    wide.push(block.source, -given.applied, unconstrained);
                    wide.push(block.source, -self.totals[index], &mut self.late_changes);
                }
                rows[index] = Row { applied: 0.0, ..*given };
            }
            block.write(early, unconstrained);
            block.write(whole, &mut self.late_changes);
        }
        self.late_changes
            .iter_mut()
            .zip(&*unconstrained)
            .for_each(|(late, early)| add_scaled(late, -1.0, early));
    }
}
