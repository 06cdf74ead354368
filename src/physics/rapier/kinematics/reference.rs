//! The path that a [reach](super::reach) plans: the coordinates that an arm would have if nothing were in its way.
//!
//! In each step the tip moves a little along the straight line to the goal, and inverse kinematics turns that into new
//! coordinates. Where that line is blocked, it takes a detour through joint space. Motions are measured from the arm's
//! base, so a base that moves is the same as a goal that moves.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Transform;
use super::inverse::{Solver, Task};
use super::reach::Reach;
use super::search::better_posture;
use crate::physics::set_point::coming_change;
use crate::physics::{JointId, Screw};

const ITERATIONS: usize = 12;
/// These are distances, as fractions of the arm's size. An arm that is nearer than the first to its goal is not stuck.
/// A goal that moves by the second is a new one.
const ARRIVED: f64 = 1e-4;
const NEW_GOAL: f64 = 0.05;
/// The seconds between two searches for a goal that keeps moving.
const SEARCH_INTERVAL: f64 = 0.25;
/// A detour ends when every joint is within this many radians of its end.
const DETOUR_END: f64 = 0.02;

/// What a reach passes on to the next step's reach of the same body, which may be another action's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reference {
    /// All of the tree's joints. The next three have a number for each.
    pub joints: Vec<JointId>,
    pub coordinates: Vec<f64>,
    /// In the last step.
    pub changes: Vec<f64>,
    pub detour: Option<Vec<f64>>,
    /// The goal as the base sees it, its last three moves, and the move that was expected of it.
    pub goal: Option<Transform>,
    pub goal_moves: [Screw; 3],
    pub expected: Screw,
    /// The goal of the last search, and the time since.
    pub searched: Option<(Transform, f64)>,
}

impl Reference {
    /// Notes where the goal is now, and works out how far it will move in this step.
    fn follow(&mut self, goal: Transform) {
        let [last, before, _] = self.goal_moves;
        self.goal_moves =
            [self.goal.replace(goal).map_or(Screw::default(), |old| old.step_to(goal)), last, before];
        let coming = |part: fn(&Screw) -> DVec3| {
            DVec3::from_array(
                [0, 1, 2].map(|axis| coming_change(self.goal_moves.map(|each| part(&each)[axis]))),
            )
        };
        self.expected = Screw { linear: coming(|each| each.linear), angular: coming(|each| each.angular) };
    }

    /// The coordinates that it is to have after this step, but for the speed limits. `start` is the present ones, with
    /// the joints that others drive moved on by a step. `task` is the goal itself.
    pub fn advance(
        &mut self,
        reach: &Reach,
        solver: &Solver,
        task: &Task,
        base: Transform,
        start: &[f64],
        dt: f64,
    ) -> Vec<f64> {
        let seen = |pose: Transform| base.inverse().then(pose);
        let tip_at = |coordinates: &[f64]| task.tip(&solver.tree.poses(coordinates));
        let aimed = |goal: Transform| Task { goal: base.then(goal), ..*task };
        let (goal, was_expected) = (seen(task.goal), self.expected);
        let last_goal = self.goal;
        // A goal with no rotation would otherwise seem to turn as the base does.
        self.follow(if task.has_rotation { goal } else { Transform { rotation: DQuat::IDENTITY, ..goal } });
        if last_goal
            .is_some_and(|last| solver.distance(task, base.then(last.stepped(was_expected))) > NEW_GOAL)
        {
            (self.detour, self.searched) = (None, None);
        }
        self.searched.iter_mut().for_each(|(_, since)| *since += dt);
        let (ahead, mut next) = (aimed(goal.stepped(self.expected)), start.to_vec());

        if self.detour.is_none() {
            let earlier: Vec<f64> =
                self.coordinates.iter().zip(&self.changes).map(|(at, change)| at - change).collect();
            let now = tip_at(&self.coordinates);
            let own_move = seen(tip_at(&earlier)).step_to(seen(now)) - was_expected;
            let step = self.expected + seen(now).step_to(goal) * reach.pull + own_move * reach.carry;
            let wanted =
                aimed(seen(now).stepped(step * (reach.max_speed * dt / step.linear.length()).min(1.0)));
            solver.solve_task(&mut next, &wanted, ITERATIONS);

            let is_stuck = solver.distance(task, now) > ARRIVED
                && solver.distance(&wanted, tip_at(&next)) > solver.distance(&wanted, now) / 2.0;
            let is_news = self.searched.is_none_or(|(old, since)| {
                since >= SEARCH_INTERVAL && solver.distance(task, base.then(old)) > ARRIVED
            });
            // Another posture of a loop might be one that it cannot get to without coming apart.
            if is_stuck && is_news && !solver.tree.has_loops() {
                (self.searched, self.detour) = (Some((goal, 0.0)), better_posture(solver, start, task));
            }
        }
        let Some(end) = self.detour.take() else { return next };
        let free = (0..end.len()).filter(|&joint| solver.is_free[joint]);
        let mut moved_end = start.to_vec();
        free.clone().for_each(|joint| moved_end[joint] = end[joint]);
        solver.solve_task(&mut moved_end, &ahead, ITERATIONS);
        for joint in free.clone() {
            let (drift, left) = (moved_end[joint] - end[joint], end[joint] - start[joint]);
            next[joint] =
                start[joint] + drift + reach.pull * left + reach.carry * (self.changes[joint] - drift);
        }
        solver.solve(&mut next, None, ITERATIONS);
        if free
            .into_iter()
            .any(|joint| (moved_end[joint] - next[joint]).abs() > DETOUR_END * solver.unit(joint))
        {
            self.detour = Some(moved_end);
        }
        next
    }
}
