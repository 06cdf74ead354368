//! Rolling resistance as rows of the solver: a torque of at most a length times the normal force, which opposes the
//! relative spin of two shapes. Like dry friction, it holds them still while less than that is asked of it.
//!
//! A pair has one such block, just after that of its points: a row for twisting about the normal, and two for rolling.

use glam::DVec3;

use super::contact_rows::{PENALTY, directions};
use super::island::{Island, RowPhase};
use super::solver::{Block, Jacobian, Row, SUBSTEPS};

impl Island {
    /// Follows the block of a pair's points, which has just been ended.
    pub(super) fn push_rolling_rows(&mut self, index: usize, phase: RowPhase, h: f64) {
        let entry = &mut self.pairs[index];
        let pair = &mut *entry.pair;
        let has_points = |block: &&Block| block.is_contact && block.source == index;
        let (Some(rolling), Some(points), Some(&last)) =
            (&mut pair.rolling, self.problem.blocks.last().filter(has_points), self.contact_rows.last())
        else {
            return;
        };
        let (solved, point) = (points.bodies, &pair.points[last]);
        let bodies = entry.bodies.map(|body| &self.bodies[body]);
        let arm = |side: usize| match bodies[side].is_dynamic {
            true => point.at.distance_squared(bodies[side].motion.center),
            false => 0.0,
        };
        let penalty = PENALTY * (self.moment + self.mass * arm(0).max(arm(1)));
        let spin = bodies[1].motion.spin - bodies[0].motion.spin;
        let (guess, applied) = match phase {
            RowPhase::Position => (rolling.torque * (h / 2.0), DVec3::ZERO),
            RowPhase::Velocity => (rolling.torque * h, rolling.applied),
            RowPhase::Impact | RowPhase::Projection => Default::default(),
        };
        rolling.normal = point.normal;
        for axis in directions(point.normal) {
            let mut row =
                Row::new(&Jacobian::about(axis), bodies.map(|body| &body.scale), axis.dot(spin), penalty);
            (row.impulse, row.applied) = (axis.dot(guess), axis.dot(applied));
            self.problem.rows.push(row);
        }
        self.problem.end_rolling_block(solved, rolling.length, index);
    }

    pub(super) fn note_rolling_impulses(&mut self, block: usize, phase: RowPhase, h: f64) {
        let (usual, block) = (self.usual_step().max(h), &self.problem.blocks[block]);
        let pair = &mut *self.pairs[block.source].pair;
        let Some(rolling) = &mut pair.rolling else { return };
        let axes = directions(rolling.normal);
        let sum = |of: &dyn Fn(usize) -> f64| {
            axes.into_iter().zip(block.rows.clone()).map(|(axis, row)| axis * of(row)).sum::<DVec3>()
        };
        let mut impulse = sum(&|row| self.problem.rows[row].impulse);
        if !block.is_direct {
            rolling.torque = impulse * (SUBSTEPS as f64 / h);
            impulse = sum(&|row| self.solver.substepper.totals[row]);
        } else if phase == RowPhase::Position {
            rolling.applied = impulse;
        } else if phase == RowPhase::Velocity {
            rolling.torque += (impulse - rolling.torque * h) / usual;
            impulse -= rolling.applied;
        }
        pair.load.moments = pair.load.moments.map(|moment| moment + impulse);
    }
}
