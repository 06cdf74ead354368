//! Adaptive time stepping: how many inner steps an island takes in a step.
//!
//! The error of an inner step goes as the square of the angle through which anything swings in it: an arm about its
//! joint, a spring through its cycle, or a shape against what it touches. Each has a limit on that angle.

use glam::DVec3;

use super::island::Island;
use super::joint_rows::{IslandJoint, JointRow};
use super::solver::Row;
use crate::physics::rapier::contacts::broad_phase::BroadPhase;
use crate::physics::rapier::joints::equations::Linkage;
use crate::physics::{FreeAxes, JointKind};

/// The maximum radians in an inner step. Of each pair, the second is for an island whose contacts bear a load:
/// friction and impacts are good to about 1 %, where a free mechanism is good to 0.1 %.
const ARM_TURN: [f64; 2] = [0.02, 0.1];
/// For an arm in a mechanism that a motor drives. It has no energy to keep through thousands of turns.
const DRIVEN_ARM_TURN: f64 = 0.04;
const SPRING_TURN: [f64; 2] = [0.04, 0.2];
/// For a spring in a mechanism with a damped rotor. Its frequency is then good to 0.05 %.
const DAMPED_SPRING_TURN: f64 = 0.1;
/// For a jointed body that spins in place, and for the wobble of any that touches another.
const SPIN_TURN: f64 = 0.25;
/// For a shape against another: if they bounce, and if not.
const SHAPE_TURN: [f64; 2] = [0.1, 0.2];
/// For the sideways vibration of a link under tension. Above 2, it would grow.
const TENSION_TURN: f64 = 1.0;

/// The maximum inner steps in a step, and the most for all of an island's bodies together.
const MAX_INNER_STEPS: f64 = 1024.0;
const MAX_BODY_STEPS: f64 = 4096.0;
/// The maximum inner steps that turning shapes may ask for, for all bodies together.
const MAX_SHAPE_STEPS: f64 = 256.0;
/// A spring or a taut link that would need more inner steps than this is far too fast to see, and is not followed.
const MAX_VIBRATION_STEPS: f64 = 64.0;

impl Island {
    fn max_inner_steps(&self) -> f64 {
        (MAX_BODY_STEPS / self.bodies.len() as f64).clamp(4.0, MAX_INNER_STEPS)
    }

    pub fn is_in_contact(&self) -> bool {
        self.bodies.iter().any(|body| body.is_supported)
    }

    /// Whether it is a free mechanism, which has to keep its energy through any number of cycles. One with a damped
    /// rotor, which is how a model says that a joint has a geared motor, does not.
    pub fn is_free_mechanism(&self) -> bool {
        !self.joints.is_empty() && !self.is_in_contact() && !self.joints.iter().any(has_damped_rotor)
    }

    /// The length of the next inner step, where `left` is the time to cross.
    pub(super) fn choose_inner_step(&mut self, left: f64, shapes: &BroadPhase) -> f64 {
        if !self.is_unconstrained() {
            let tension = self.tension_rate(|joint| joint.memory.tension) / TENSION_TURN;
            let for_joints = self.turning_rate().max(self.spring_rate()).max(tension) * self.dt;
            let for_shapes =
                (self.shape_rate(shapes) * self.dt).min(MAX_SHAPE_STEPS / self.bodies.len() as f64);
            let needed = for_joints.max(for_shapes).min(self.max_inner_steps());
            self.needed_steps = self.needed_steps.max(needed);
            // Each change of length shifts the energy a little, so a free mechanism's go by doublings.
            let count = needed.max(self.inner_steps).ceil();
            let is_free = self.is_free_mechanism();
            self.inner_steps = if is_free { f64::from((count as u32).next_power_of_two()) } else { count };
        }
        left / (left / self.usual_step() - 1e-6).ceil().max(1.0)
    }

    /// Whether the first half of an inner step has shown that it needs to be shorter. If so, those after it will be.
    pub(super) fn is_too_long(&mut self, h: f64, has_converged: bool) -> bool {
        if self.joints.is_empty() || h * self.max_inner_steps() < 1.5 * self.dt {
            return false;
        }
        let mut rows = self.problem.rows.iter();
        for meanings in self.joint_rows.chunk_by(|a, b| a.joint == b.joint) {
            let joint = &mut self.joints[meanings[0].joint];
            let along = |(meaning, row): (&JointRow, &Row)| {
                meaning.role.equation(&joint.equations).jacobian.linear * row.impulse
            };
            joint.early = meanings.iter().zip(&mut rows).map(along).sum();
        }
        self.has_new_inertia = false;
        let turn = self.turning_rate() * h;
        let is_too_long = turn > 2.0
            || (!has_converged && self.contact_rows.is_empty() && turn > 0.5)
            || self.tension_rate(|joint| 2.0 * joint.early.length() / h) * h > 1.8 * TENSION_TURN;
        if is_too_long {
            self.inner_steps = self.inner_steps.max(2.0 * self.dt / h).min(self.max_inner_steps());
        }
        is_too_long || self.has_new_inertia
    }

    /// The inner steps in a second that the turning of jointed bodies needs.
    fn turning_rate(&self) -> f64 {
        let is_driven = self.joints.iter().any(|joint| joint.motor.is_some() || has_damped_rotor(joint));
        let arm_turn =
            ARM_TURN[usize::from(self.is_in_contact())].max(if is_driven { DRIVEN_ARM_TURN } else { 0.0 });
        let mut rate: f64 = 0.0;
        for joint in &self.joints {
            let Some((_, kind)) = &joint.joint else { continue };
            let free = joint.equations.coordinates().first().map(|free| free.jacobian).unwrap_or_default();
            let motions = joint.bodies.map(|body| &self.bodies[body].motion);
            for (side, body) in joint.bodies.map(|body| &self.bodies[body]).into_iter().enumerate() {
                let (spin, arm) = (body.motion.spin, joint.equations.arms[side]);
                let gyration = if body.is_dynamic {
                    body.inertia.moments.max_element() / body.inertia.mass
                } else {
                    0.0
                };
                let mut swing =
                    spin.cross(arm).length_squared() / (arm.length_squared() + gyration).max(1e-30);
                let axis = if kind.is_hinge() { free.angular[1] } else { free.linear };
                swing = swing.max(kind.dof().map_or(0.0, |_| spin.cross(axis).length_squared()));
                if let JointKind::Generic(axes) = kind {
                    let frame = body.motion.rotation * joint.frames[side].rotation;
                    swing = swing.max(swing_of_locks(axes, side, frame.conjugate() * spin));
                }
                rate = rate.max(swing.sqrt() / arm_turn).max(spin.length() / SPIN_TURN);
            }
            if kind.anchor().is_some() && joint.memory.tension > 0.0 {
                let [first, second] = [0, 1].map(|side| {
                    motions[side].velocity + motions[side].spin.cross(joint.equations.arms[side])
                });
                let length = joint.memory.reading.max(joint.spring.rest);
                // A spring of no length pulls in proportion to its offset, whichever way that points.
                let is_linear = joint.spring.stiffness > 0.0 && joint.spring.rest == 0.0;
                if !is_linear && length > 0.0 {
                    rate = rate.max((second - first).cross(free.linear).length() / length / arm_turn);
                }
            }
        }
        rate
    }

    fn spring_rate(&self) -> f64 {
        let least = if self.joints.iter().any(has_damped_rotor) { DAMPED_SPRING_TURN } else { 0.0 };
        let turn = SPRING_TURN[usize::from(self.is_in_contact())].max(least);
        let rate = |(stiffness, damping): (f64, f64), inverse_inertia: f64| {
            let (frequency, decay) = ((stiffness * inverse_inertia).sqrt(), damping * inverse_inertia);
            let follow = |rate: f64, turn: f64| match rate * self.dt > MAX_VIBRATION_STEPS / 2.0 {
                true => 0.0,
                false => (rate / turn).min(MAX_VIBRATION_STEPS / self.dt),
            };
            // A heavy damper leaves nothing to vibrate.
            if decay > 4.0 * frequency && decay * self.dt > 2.0 {
                0.0
            } else {
                follow(frequency, turn).max(follow(decay, 4.0 * turn))
            }
        };
        let of = |joint: &IslandJoint| {
            let gain = joint.motor.map(|motor| motor.gain).filter(|gain| gain.is_finite()).unwrap_or(0.0);
            let driven = joint.motor.and_then(|motor| motor.law).map_or(0.0, |law| law.stiffness);
            rate((joint.spring.stiffness + driven, joint.spring.damping + gain), joint.inverse_inertia)
        };
        let couplings =
            self.couplings.iter().map(|coupling| rate(coupling.gains(), coupling.inverse_inertia));
        self.joints.iter().map(of).chain(couplings).fold(0.0, f64::max)
    }

    fn shape_rate(&self, shapes: &BroadPhase) -> f64 {
        let mut rate: f64 = 0.0;
        for entry in &self.pairs {
            let turn = SHAPE_TURN[usize::from(entry.pair.restitution == 0.0)];
            for side in 0..2 {
                let body = &self.bodies[entry.bodies[side]];
                let spin = body.motion.spin.length_squared();
                if spin > (turn * rate) * (turn * rate) && spin * self.dt * self.dt > turn * turn {
                    let part = shapes.part(entry.pair.parts[side]);
                    let wobble = if body.is_dynamic { spin.sqrt() * body.inertia.anisotropy() } else { 0.0 };
                    rate = rate.max(part.swing(&body.motion) / part.reach() / turn).max(wobble / SPIN_TURN);
                }
            }
        }
        rate
    }

    /// The highest frequency at which a link vibrates sideways under its joints' tension, in rad/s.
    ///
    /// A tension T at an arm r is a spring of stiffness T·r against turning: its geometric stiffness. A link that is
    /// so light that this would be too fast is given just enough rotational inertia for this step. Beside the load
    /// that pulls on it, that is next to nothing. The link keeps its angular momentum, so this adds no energy.
    fn tension_rate(&mut self, tension: impl Fn(&IslandJoint) -> f64) -> f64 {
        if self.joints.is_empty() {
            return 0.0;
        }
        let mut rate: f64 = 0.0;
        self.stiffnesses.clear();
        self.stiffnesses.resize(self.bodies.len(), DVec3::ZERO);
        for joint in &self.joints {
            let (Some((_, kind)), tension) = (&joint.joint, tension(joint)) else { continue };
            if kind.linkage() == Linkage::Rigid || tension == 0.0 {
                continue;
            }
            for (&index, arm) in joint.bodies.iter().zip(joint.equations.arms) {
                let body = &self.bodies[index];
                if body.is_dynamic && arm != DVec3::ZERO {
                    let (arm, length) =
                        ((body.motion.rotation * body.inertia.axes).conjugate() * arm, arm.length());
                    self.stiffnesses[index] +=
                        (length * length - arm * arm).max(DVec3::ZERO) * (tension / length);
                }
                if body.is_dynamic && kind.linkage() == Linkage::Cable {
                    rate = rate.max(4.0 * tension / (body.inertia.mass * joint.memory.reading));
                }
            }
        }
        let highest = MAX_VIBRATION_STEPS.min(self.max_inner_steps()) * TENSION_TURN / self.dt;
        for (body, stiffness) in
            self.bodies.iter_mut().zip(&self.stiffnesses).filter(|(body, _)| body.is_dynamic)
        {
            let min = *stiffness / (highest * highest);
            if min.cmpgt(body.inertia.moments + body.bracing).any() {
                let moments = body.inertia.moments.max(2.0 * min);
                for motion in [&mut body.motion, &mut body.before] {
                    let frame = motion.rotation * body.inertia.axes;
                    motion.spin = frame
                        * (frame.conjugate() * motion.spin * body.inertia.moments / moments)
                        * body.inertia.free.angular;
                }
                body.inertia.moments = moments;
                body.scale = body.inertia.scale(body.motion.rotation);
                self.has_new_inertia = true;
            }
            rate = rate.max((*stiffness / (body.inertia.moments + body.bracing)).max_element());
        }
        rate.sqrt()
    }
}

fn has_damped_rotor(joint: &IslandJoint) -> bool {
    joint.armature > 0.0 && joint.spring.damping > 0.0
}

/// The square of how fast one of a joint's bodies turns the directions that it locks. `spin` is in the joint's frame.
fn swing_of_locks(axes: &FreeAxes, side: usize, spin: DVec3) -> f64 {
    let mut turning = axes.turning();
    match (side, turning.next(), turning.count()) {
        (1, Some(axis), 0) => spin.cross(DVec3::AXES[axis]).length_squared(),
        (1, _, 2) => 0.0,
        _ => spin.length_squared(),
    }
}
