//! The actuators of MJCF models: a control, its activation dynamics, an affine force law, and a transmission.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::actuator::Actuator;
use super::loads::checked;
use super::node::Blocker;
use super::step::StepContext;
use super::work::AppliedLoad;
use crate::actuators::{Activation, ActuatorType, General, Transmission};
use crate::physics::{Axis, DriveLaw, JointId, RapierWorld, Shaft, ShaftRef, World, Wrench};

/// What a transmission was given for a step, from which its work is found.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stroke {
    law: DriveLaw,
    length: f64,
}

fn clamp(value: f64, [low, high]: [f64; 2]) -> f64 {
    value.max(low).min(high)
}

fn force_at(law: &DriveLaw, Shaft { angle, speed }: Shaft) -> f64 {
    clamp(law.bias - law.stiffness * angle - law.damping * speed, law.bounds)
}

fn find_joint(world: &RapierWorld, name: &str) -> Result<JointId, Blocker> {
    let joint = world.find_joint(name).filter(|&joint| world.joint_settings(joint).kind.dof().is_some());
    joint.ok_or_else(|| Blocker::missing("hinge or slider", name))
}

/// The length of a transmission through joints, and its rate.
fn read_joints(world: &RapierWorld, terms: &[(String, f64)]) -> Result<Shaft, Blocker> {
    terms.iter().try_fold(Shaft::default(), |sum, (name, weight)| {
        let joint = find_joint(world, name)?;
        let shaft = ShaftRef { body: world.joint_settings(joint).body, axis: Axis::Joint(joint) };
        let Shaft { angle, speed } = world.shaft(shaft).unwrap_or_default();
        Ok(Shaft { angle: sum.angle + weight * angle, speed: sum.speed + weight * speed })
    })
}

impl General {
    /// The law for a step of which it is on for `share`. A gain that destabilises cannot be solved implicitly, so it
    /// acts on the state `now`.
    fn law(&self, input: f64, now: Shaft, share: f64) -> Result<DriveLaw, Blocker> {
        let [constant, by_length, by_speed] = self.bias;
        let bias =
            self.gain * input + constant + by_length.max(0.0) * now.angle + by_speed.max(0.0) * now.speed;
        Ok(DriveLaw {
            bias: checked(DVec3::X * bias)?.x * share,
            stiffness: (-by_length).max(0.0) * share,
            damping: (-by_speed).max(0.0) * share,
            bounds: self.force_range.map(|bound| bound * share),
        })
    }
}

impl Actuator {
    /// Moves the activation on, and gives the mean input and the part of the step for which it is on.
    fn activate(&mut self, general: &General, dt: f64) -> Option<(f64, f64)> {
        let (mut sum, mut share) = (0.0, 0.0);
        for segment in self.control.segments.iter().filter(|segment| segment.setting.on) {
            let (control, before) = (clamp(segment.setting.command, general.control_range), self.activation);
            let time = segment.share() * dt;
            let mean = match general.activation {
                Activation::Direct => control,
                Activation::Integrator(range) => {
                    self.activation = clamp(before + control * time, range);
                    before.midpoint(self.activation)
                }
                Activation::Filter(lag, range) => {
                    let rise = -libm::expm1(-time / lag);
                    self.activation = clamp(before + (control - before) * rise, range);
                    clamp(control + (before - control) * rise * lag / time, range)
                }
            };
            (sum, share) = (sum + mean * segment.share(), share + segment.share());
        }
        (share > 0.0).then_some((sum / share, share))
    }

    pub(super) fn transmit(&mut self, context: &mut StepContext, general: &General) -> Result<(), Blocker> {
        let Some((input, share)) = self.activate(general, context.clock.dt()) else { return Ok(()) };
        self.output.value = input * share;
        match &general.transmission {
            Transmission::Joints(terms) => {
                let now = read_joints(context.world.own, terms)?;
                let law = general.law(input, now, share)?;
                // A load of zero must not keep the body awake.
                if law.stiffness == 0.0 && law.damping == 0.0 && force_at(&law, now) == 0.0 {
                    return Ok(());
                }
                for (name, weight) in terms {
                    let joint = find_joint(context.world.own, name)?;
                    let [one, other] = law.bounds.map(|bound| bound * weight);
                    let geared = DriveLaw {
                        bias: law.bias * weight,
                        stiffness: law.stiffness * weight * weight,
                        damping: law.damping * weight * weight,
                        bounds: [one.min(other), one.max(other)],
                    };
                    let body = context.world.own.joint_settings(joint).body;
                    context.apply(&self.name, body, geared.on(joint));
                }
                self.applied = Some(AppliedLoad::Stroke(Stroke { law, length: now.angle }));
            }
            Transmission::Coupling(name) => {
                let world = &mut *context.world.own;
                let coupling = world.find_coupling(name).ok_or_else(|| Blocker::missing("coupling", name))?;
                let now = world.read_coupling(coupling);
                let law = general.law(input, now, share)?;
                world.drive_coupling(coupling, law);
                self.applied = Some(AppliedLoad::Stroke(Stroke { law, length: now.angle }));
            }
            Transmission::Site { at, force, torque } => {
                let node = context.resolver().node(&self.definition.node)?;
                let motion = &node.motion;
                let (at, force, torque) = (
                    motion.position + motion.rotation * *at,
                    motion.rotation * *force,
                    motion.rotation * *torque,
                );
                let now =
                    Shaft { angle: 0.0, speed: force.dot(motion.velocity_at(at)) + torque.dot(motion.spin) };
                let size = force_at(&general.law(input, now, share)?, now);
                let (force, torque) = (checked(force * size)?, checked(torque * size)?);
                (self.output.force, self.output.torque, self.output.at) = (force, torque, at);
                if let Some(body) = node.body.filter(|_| size != 0.0) {
                    let wrench = Wrench::at(force, at - motion.center).plus(Wrench::new(DVec3::ZERO, torque));
                    context.apply(&self.name, body, wrench.into());
                    self.applied = Some(AppliedLoad::wrench(&context.world, &node, force, wrench.torque));
                }
            }
        }
        Ok(())
    }

    /// After the world's step: the work of a stroke, by the midpoint rule. Its load is told as it acted on its first
    /// joint.
    pub(super) fn measure_stroke(&mut self, world: &RapierWorld, stroke: Stroke, dt: f64) -> Option<f64> {
        let ActuatorType::General(general) = &self.definition.kind else { return None };
        let (joint, weight, length) = match &general.transmission {
            Transmission::Joints(terms) => {
                let (name, weight) = terms.first()?;
                (world.find_joint(name)?, *weight, read_joints(world, terms).ok()?.angle)
            }
            Transmission::Coupling(name) => {
                return Some(world.coupling_effort(world.find_coupling(name)?).work);
            }
            Transmission::Site { .. } => return None,
        };
        let change = length - stroke.length;
        let force =
            force_at(&stroke.law, Shaft { angle: length.midpoint(stroke.length), speed: change / dt });
        let settings = world.joint_settings(joint);
        let load = if settings.kind.is_hinge() { &mut self.output.torque } else { &mut self.output.force };
        *load = world.joint_axis(joint) * force * weight;
        self.output.at = world.center_of_mass(settings.body);
        Some(force * change)
    }
}
