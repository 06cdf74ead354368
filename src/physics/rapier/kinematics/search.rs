//! Finding another posture for an arm that is stuck. Damped least squares only goes downhill, so it stops at a joint
//! limit that another posture would avoid, and at a singularity where no joint moves the tip the right way. Restarting
//! it from other coordinates gets past both.

use std::f64::consts::{PI, TAU};

use super::inverse::{Solver, Task};
use super::tree::Constraint;

const RESTARTS: u32 = 24;
const ITERATIONS: usize = 40;
/// A posture within this distance of its goal has reached it. Distances are fractions of the arm's size.
const REACHED: f64 = 5e-5;
/// One that has not is worth going to only if it comes this much nearer than going downhill does.
const MIN_GAIN: f64 = 0.02;

/// The posture nearest to `from` that reaches the goal. Failing that, one that comes much nearer than any close by.
pub fn better_posture(solver: &Solver, from: &[f64], task: &Task) -> Option<Vec<f64>> {
    let mut best: Option<((f64, f64), Vec<f64>)> = None;
    let mut downhill = f64::INFINITY;
    for restart in 0..=RESTARTS {
        let mut posture = seed(solver, from, restart);
        solver.solve_task(&mut posture, task, ITERATIONS);
        unwind(solver, from, &mut posture);
        let tip = task.tip(&solver.tree.poses(&posture));
        // The point counts for more than the rotation.
        let miss = solver.distance(task, tip) + solver.distance(&Task { has_rotation: false, ..*task }, tip);
        if restart == 0 {
            if miss < REACHED {
                return Some(posture);
            }
            downhill = miss;
        }
        let moves = (0..from.len()).map(|joint| (posture[joint] - from[joint]) / solver.unit(joint));
        let grade = if miss < REACHED { 0.0 } else { (miss / MIN_GAIN).ceil() };
        let rank = (grade, moves.map(|part| part * part).sum::<f64>());
        if (miss < REACHED || miss < downhill - MIN_GAIN)
            && best.as_ref().is_none_or(|(other, _)| rank < *other)
        {
            best = Some((rank, posture));
        }
    }
    best.map(|(_, posture)| posture)
}

/// Each restart strays further from `from`, until they are spread over the joints' whole ranges.
fn seed(solver: &Solver, from: &[f64], restart: u32) -> Vec<f64> {
    let spread = (3.0 * f64::from(restart) / f64::from(RESTARTS)).min(1.0);
    let mut seed = from.to_vec();
    let free = (0..from.len()).filter(|&joint| solver.is_free[joint]);
    for (place, joint) in free.enumerate() {
        let ([low, high], reach) = (solver.limits(joint), PI * solver.unit(joint));
        let low = low.max(from[joint].min(high - reach) - reach);
        let high = high.min(low + 2.0 * reach);
        // A Weyl sequence, with another irrational step for each joint, needs no state and is the same everywhere.
        let fraction = (f64::from(restart) * (PI + place as f64).sqrt()).fract();
        seed[joint] += spread * (low + fraction * (high - low) - from[joint]);
    }
    seed
}

/// Takes whole turns off each hinge that can do without them.
fn unwind(solver: &Solver, from: &[f64], posture: &mut [f64]) {
    let is_coupled = |joint: usize| {
        let has = |each: &Constraint| matches!(each, Constraint::Sum(terms, _) if terms.iter().any(|term| term.0 == joint));
        solver.tree.constraints.iter().any(has)
    };
    for (index, joint) in solver.tree.joints.iter().enumerate() {
        let nearest = posture[index] + TAU * ((from[index] - posture[index]) / TAU).round();
        let [low, high] = solver.limits(index);
        if joint.kind.is_hinge() && (low..=high).contains(&nearest) && !is_coupled(index) {
            posture[index] = nearest;
        }
    }
}
