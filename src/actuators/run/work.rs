//! The work that an actuator does.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::actuator::Actuator;
use super::general::Stroke;
use super::host::Kinematics;
use super::node::Node;
use super::step::StepContext;
use crate::physics::{ActiveWorld, Axis, BodyId, ShaftRef};

/// A load that has been applied, and where its body was then.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum AppliedLoad {
    /// On a body of Jounce's own world. The torque is taken about a shaft along it.
    Wrench { force: DVec3, center: DVec3, shaft: ShaftRef, effort: f64, angle: f64 },
    /// On something that the host moves, which can only be seen at the next step.
    Foreign { force: DVec3, torque: DVec3, power: f64 },
    /// Along the transmission of a model's actuator.
    Stroke(Stroke),
    /// An impulse's, which takes no time.
    Done { body: Option<BodyId>, work: f64 },
}

impl AppliedLoad {
    pub fn wrench(world: &ActiveWorld, node: &Node, force: DVec3, torque: DVec3) -> Self {
        let own = node.body.filter(|_| world.is_own()).and_then(|body| {
            let shaft = ShaftRef { body, axis: Axis::World(torque.normalize_or_zero().as_vec3()) };
            let angle = world.shaft(shaft).ok()?.angle;
            Some(Self::Wrench { force, center: node.motion.center, shaft, effort: torque.length(), angle })
        });
        own.unwrap_or(Self::Foreign { force, torque, power: power(force, torque, &node.motion) })
    }

    pub fn shaft(world: &ActiveWorld, shaft: ShaftRef, effort: f64) -> Option<Self> {
        if !world.is_own() {
            let torque = world.own_hinge(shaft.body)?.1 * effort;
            let power = torque.dot(world.angular_velocity(shaft.body));
            return Some(Self::Foreign { force: DVec3::ZERO, torque, power });
        }
        let angle = world.shaft(shaft).ok()?.angle;
        Some(Self::Wrench { force: DVec3::ZERO, center: DVec3::ZERO, shaft, effort, angle })
    }
}

fn power(force: DVec3, torque: DVec3, motion: &Kinematics) -> f64 {
    force.dot(motion.velocity) + torque.dot(motion.spin)
}

/// The change of kinetic energy: the impulse times the mean of its point's velocities before and after.
pub(super) fn impulse_work(impulse: DVec3, at: DVec3, before: &Kinematics, after: &Kinematics) -> f64 {
    impulse.dot(before.velocity_at(at) + after.velocity_at(at)) / 2.0
}

impl Actuator {
    pub(super) fn add_work(&mut self, work: f64, dt: f64) {
        let work = if work.is_finite() { work } else { 0.0 };
        self.work += work;
        self.output.power = work / dt;
    }

    /// After the world's step.
    pub(super) fn measure(&mut self, world: &mut ActiveWorld, dt: f64) {
        let work = match self.applied {
            Some(AppliedLoad::Foreign { .. }) => return,
            Some(AppliedLoad::Wrench { force, center, shaft, effort, angle }) => {
                let has_broken = matches!(shaft.axis, Axis::Joint(joint)
                    if !world.own.contains_joint(joint));
                let turn =
                    world.shaft(shaft).ok().filter(|_| !has_broken).map_or(0.0, |now| now.angle - angle);
                force.dot(world.center_of_mass(shaft.body) - center) + effort * turn
            }
            Some(AppliedLoad::Stroke(stroke)) => self.measure_stroke(world.own, stroke, dt).unwrap_or(0.0),
            Some(AppliedLoad::Done { body, work }) => {
                if let Some(body) = body {
                    world.add_work(body, work);
                }
                work
            }
            None => 0.0,
        };
        self.applied = None;
        self.add_work(work, dt);
    }

    /// At the next step, for what the host has moved meanwhile: the mean of the powers at the step's ends.
    pub(super) fn measure_late(&mut self, context: &StepContext) {
        if let Some(AppliedLoad::Foreign { force, torque, power: before }) = self.applied.take() {
            let now = context.resolver().kinematics(&self.definition.node);
            let (after, dt) = (now.map_or(before, |now| power(force, torque, &now)), context.clock.dt());
            self.add_work(before.midpoint(after) * dt, dt);
        }
    }
}
