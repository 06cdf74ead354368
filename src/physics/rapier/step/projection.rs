//! Position correction. A teleport, or a jump of a limit, leaves constraints open. They are closed before the step by
//! Newton's method on the poses, which changes no velocity.

use super::island::{Island, RowPhase};
use super::joint_rows::SMALL_ERROR;
use crate::physics::rapier::bodies::rigid::{BodyMotion, MassScale};

const MAX_PROJECTIONS: usize = 32;
/// The maximum radians by which one projection turns a body.
const MAX_TURN: f64 = 0.3;
/// The fast end of a gear train may have many turns to go. It gets this many more projections, divided by the number
/// of bodies.
const WINDING_BUDGET: usize = 1 << 16;

impl Island {
    pub(super) fn correct_positions(&mut self) {
        if self.coupling_errors().any(|error| error > SMALL_ERROR) {
            self.follow_pinned_bodies();
        }
        self.close_constraints();
    }

    fn coupling_errors(&self) -> impl Iterator<Item = f64> {
        self.couplings.iter().map(|coupling| coupling.error(&self.joints, self.size()))
    }

    /// Brings the others into mesh with the bodies that a script has placed, as far as they can go.
    fn follow_pinned_bodies(&mut self) {
        if self.dynamic_bodies().all(|body| !body.is_pinned) {
            return;
        }
        for body in self.bodies.iter_mut().filter(|body| body.is_pinned) {
            (body.is_dynamic, body.scale) = (false, MassScale::default());
        }
        self.close_constraints();
        for body in self.bodies.iter_mut().filter(|body| body.is_pinned) {
            (body.is_dynamic, body.scale) = (true, body.inertia.scale(body.motion.rotation));
        }
    }

    fn close_constraints(&mut self) {
        let (mut last, mut windings) = (f64::INFINITY, WINDING_BUDGET / self.bodies.len());
        for _ in 0..MAX_PROJECTIONS {
            let size = self.size();
            let joints = self.joints.iter().map(|joint| joint.error(size));
            let error = joints.chain(self.coupling_errors()).fold(0.0, f64::max);
            if error <= SMALL_ERROR || (error > 0.999 * last && error < 1.001 * last) {
                break;
            }
            last = error;
            let mut out_of_mesh: f64 = self.coupling_errors().sum();
            while self.project() && windings > 0 {
                let before = std::mem::replace(&mut out_of_mesh, self.coupling_errors().sum());
                if out_of_mesh >= before {
                    break;
                }
                windings -= 1;
            }
        }
    }

    /// Moves the bodies by the least that closes the linearised constraints. Returns whether that was cut short.
    fn project(&mut self) -> bool {
        self.build_rows(RowPhase::Projection, 1.0);
        self.solver.solve(&mut self.problem, 1e-3, |_, _| {});
        let moves =
            || self.bodies.iter().zip(&self.problem.change).map(|(body, change)| body.scale.velocity(change));
        let turn = moves().map(|by| by.angular.length()).fold(0.0, f64::max);
        let share = (MAX_TURN / turn).min(1.0);
        for (body, change) in
            self.bodies.iter_mut().zip(&self.problem.change).filter(|(body, _)| body.is_dynamic)
        {
            let by = body.scale.velocity(change) * share;
            let mut moved = BodyMotion { velocity: by.linear, spin: by.angular, ..body.motion };
            moved.coast(1.0);
            body.turned =
                [body.turned[0] + moved.rotation.conjugate() * by.angular, body.turned[1] + by.angular];
            (body.motion.center, body.motion.rotation) = (moved.center, moved.rotation);
            body.scale = body.inertia.scale(moved.rotation);
        }
        self.update_joints(0.0);
        share < 1.0
    }
}
