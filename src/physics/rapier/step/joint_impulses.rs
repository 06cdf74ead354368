//! What a solve gave each joint's rows, kept for warm starting and summed into its load and its motor's work.

use glam::DVec3;

use super::island::{Island, RowPhase};
use super::joint_rows::{JointRow, RowRole};

/// The part of a motor's impulse that a limit's cancels.
fn cancelled(motor: f64, limit: f64) -> f64 {
    (-limit).max(motor.min(0.0)).min(motor.max(0.0))
}

impl Island {
    pub(super) fn note_joint_impulses(&mut self, phase: RowPhase, h: f64) {
        let usual = self.usual_step().max(h);
        let mut rows = self.problem.rows.iter();
        for joint in &mut self.joints {
            match phase {
                RowPhase::Position => (joint.applied, joint.early) = Default::default(),
                // A row that has been left out carries nothing.
                RowPhase::Velocity => {
                    joint.memory.forces.iter_mut().for_each(|force| *force *= 1.0 - h / usual)
                }
                RowPhase::Impact | RowPhase::Projection => {}
            }
        }
        for meanings in self.joint_rows.chunk_by(|a, b| a.joint == b.joint) {
            let joint = &mut self.joints[meanings[0].joint];
            let bodies = joint.bodies.map(|body| &self.bodies[body]);
            let (mut linear, mut torque) = (DVec3::ZERO, DVec3::ZERO);
            // The impulses of its motor and of its limits in this inner step, after this solve and before it.
            let (mut motor, mut limit) = ([0.0; 2], [0.0; 2]);
            for (&JointRow { role, .. }, row) in meanings.iter().zip(&mut rows) {
                let (jacobian, impulse) =
                    (role.equation(&joint.equations).jacobian, row.impulse - row.applied);
                match phase {
                    RowPhase::Position => joint.applied[role.slot()] = impulse,
                    RowPhase::Velocity => joint.memory.forces[role.slot()] += row.impulse / usual,
                    RowPhase::Impact | RowPhase::Projection => {}
                }
                linear += jacobian.linear * impulse;
                if jacobian.linear == DVec3::ZERO {
                    torque += jacobian.angular[1] * impulse;
                }
                if role == RowRole::Motor {
                    // An impulse's work is its size times the mean of the speeds before and after it.
                    let speeds = [bodies.map(|body| &body.before), bodies.map(|body| &body.motion)];
                    joint.output.work +=
                        impulse * (jacobian.speed(speeds[0]) + jacobian.speed(speeds[1])) / 2.0;
                    joint.output.impulse += impulse;
                    joint.output.is_at_bound = row.bounds.contains(&row.impulse);
                    motor = [row.impulse, row.applied];
                } else {
                    joint.impulses.add_passive(&jacobian, impulse);
                }
                if let RowRole::Limit(0, end) = role {
                    limit = [limit[0] + row.impulse, limit[1] + row.applied];
                    joint.winch_work += impulse * joint.limit_speeds[end];
                }
            }
            if limit != [0.0; 2] && joint.motor.is_some_and(|motor| motor.stops_at_limits()) {
                let redundant = cancelled(motor[0], limit[0]) - cancelled(motor[1], limit[1]);
                joint.output.redundant += redundant;
                joint.impulses.add_passive(&RowRole::Motor.equation(&joint.equations).jacobian, redundant);
            }
            joint.impulses.add(linear, torque, phase != RowPhase::Position);
            match phase {
                RowPhase::Position => joint.early = linear,
                // An impact or a jump of speed comes in only one of the two halves.
                RowPhase::Velocity if h > usual / 2.0 => {
                    joint.memory.tension = 2.0 * joint.early.length().min(linear.length()) / h;
                }
                _ => {}
            }
        }
    }
}
