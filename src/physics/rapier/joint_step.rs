//! What joints need before and after each step: limits, springs, turns counted, breaks and strain.

use glam::DVec3;
use rapier3d::prelude::{JointAxis, SpringCoefficients};

use super::RapierWorld;
use super::joints::{Frame, Joint};
use super::motion::rotation_by;
use super::substeps::{JOINTED_TURN, MOST_UNASKED};
use crate::physics::{
    Break, Freedom, JointId, JointKind, JointSpring, LARGEST, Socket, StepReport, Strain, World,
};

/// Rapier ignores limits that span a turn. This span, in radians, leaves it room to tell which was passed.
const WIDEST_LIMITS: f64 = 5.0;
/// A limit acts only once it is passed: by at most this much, in radians and in metres.
const OVERSHOOT: [f64; 2] = [0.005, 0.001];
/// The part of its error that a joint at a limit mends in each substep. Under a half, no rounding takes it clear.
const MENDED_AT_LIMIT: f32 = 0.3;
/// The slip that friction takes back, in radians and in metres.
const PLAY: [f64; 2] = [5e-4, 1e-4];
/// The most of a spring's cycle, in radians, that a substep may cover for the spring to keep its energy.
const SPRING_TURN: f64 = 0.25;
/// Rapier's springs wrap at half a turn, so it is left to handle only this many radians.
const SPRING_SPAN: f64 = 1.5;
/// A joint is apart when its gap passes this many metres, and this part of its larger body's reach.
const APART: (f64, f64) = (0.002, 0.02);

impl RapierWorld {
    fn awake_joint_at(&self, index: u32) -> Option<JointId> {
        let id = JointId::from_key(self.joints.key_at(index)?);
        self.joint(id).bodies().any(|body| self.motion(body).awake).then_some(id)
    }

    /// Sets limits, and asks for the substeps that limits and springs need.
    pub(super) fn plan_joints(&mut self) {
        for index in 0..self.joints.slot_count() {
            let Some(id) = self.awake_joint_at(index) else { continue };
            let joint = self.joint(id);
            let mut substeps = joint.spring.map_or(0.0, |(_, spring)| {
                (spring.stiffness * self.free_mobility(joint)).sqrt() * self.dt / SPRING_TURN
            });
            if let Some(&freedom) = joint.settings.kind.freedom() {
                if joint.driven_at != self.steps {
                    self.joint_mut(id).speed = self.joint_shaft(joint).speed;
                }
                substeps = substeps.max(self.set_limits(id, &freedom));
                self.set_friction(id, freedom.friction);
            }
            if let JointKind::Socket(socket) = self.joint(id).settings.kind {
                substeps = substeps.max(self.substeps_for_cone(id, socket));
            }
            if let Some((_, spring)) = self.joint(id).spring {
                self.want_passes_for_spring(id, spring);
            }
            for body in self.joint(id).bodies() {
                if self.motion(body).is_dynamic() {
                    self.want_substeps(body, substeps);
                }
            }
        }
    }

    /// Rapier heeds a cone only once it is passed, and a load that comes through other joints presses far
    /// beyond it. Both errors shrink with the substep.
    fn substeps_for_cone(&self, id: JointId, socket: Socket) -> f64 {
        const AT_THE_SIDE: f64 = 32.0;
        let joint = self.joint(id);
        let [base, moving] = self.frames(joint);
        let other = joint.settings.other.map(|other| self.angular_velocity(other)).unwrap_or_default();
        let turn = (self.angular_velocity(joint.settings.body) - other).length() * self.dt;
        let past = |cone| libm::acos(base.axis().dot(moving.axis()).clamp(-1.0, 1.0)) + 2.0 * turn - cone;
        if socket.cone.is_some_and(|cone| past(cone) > 0.005) { AT_THE_SIDE } else { 0.0 }
    }

    /// Gives the substeps needed to stop at a limit that is near.
    fn set_limits(&mut self, id: JointId, freedom: &Freedom) -> f64 {
        let Some([low, high]) = freedom.limits else { return 0.0 };
        let joint = self.joint(id);
        let (handle, axis, reading, travel) =
            (joint.handle, joint.free_axis(), joint.reading, joint.speed * self.dt);
        let is_hinge = axis == JointAxis::AngX;
        // Of a wide range, Rapier is shown only the end that is near.
        let window = if !is_hinge || high - low <= WIDEST_LIMITS {
            Some([low, high])
        } else if reading - low < (high - reading).min(WIDEST_LIMITS / 2.0) {
            let from = low.min(reading + 0.3);
            Some([from, from + WIDEST_LIMITS])
        } else if high - reading < WIDEST_LIMITS / 2.0 {
            let to = high.max(reading - 0.3);
            Some([to - WIDEST_LIMITS, to])
        } else {
            None
        };
        let window = window.map(|ends| ends.map(|end| (end - freedom.start).clamp(-LARGEST, LARGEST) as f32));
        let current = self.engine.world.impulse_joints.get(handle).and_then(|joint| joint.data.limits(axis));
        if current.map(|limits| [limits.min, limits.max]) != window {
            let data = self.rapier_joint(handle);
            data.set_limits(axis, window.unwrap_or_default()).limit_axes.set(axis.into(), window.is_some());
        }
        let arrives = !(low..=high).contains(&(reading + 1.5 * travel));
        if arrives { travel.abs() / OVERSHOOT[usize::from(!is_hinge)] } else { 0.0 }
    }

    /// Friction is a motor that aims at rest, with no more than the friction's strength. What the solver leaves
    /// unmended would let a load creep, so the motor also takes back a slip too small to see.
    fn set_friction(&mut self, id: JointId, strength: f64) {
        let dt = self.dt;
        let joint = self.joint_mut(id);
        let Some(handle) = joint.friction else { return };
        let (axis, play) = (joint.free_axis(), PLAY[usize::from(!joint.settings.kind.is_hinge())]);
        let slip = (joint.reading - joint.gripped_at).clamp(-play, play);
        joint.gripped_at = joint.reading - slip;
        let brake = self.rapier_joint(handle).set_motor_velocity(axis, (-0.5 * slip / dt) as f32, 0.0);
        brake.set_motor_max_force(axis, strength as f32);
        self.want_passes_for_motor(id, f64::INFINITY);
    }

    /// The acceleration that a unit effort along a joint would give it, were its bodies held by nothing.
    pub(super) fn free_mobility(&self, joint: &Joint) -> f64 {
        let [base, moving] = self.frames(joint);
        let along = match joint.settings.kind {
            JointKind::Spring { .. } => (moving.origin - base.origin).try_normalize().unwrap_or(DVec3::Y),
            _ => base.axis(),
        };
        let mobility = |(body, frame): (_, Frame)| match joint.settings.kind {
            JointKind::Hinge(_) => along.dot(self.response(Some(body), DVec3::ZERO, along).1),
            _ => self.mobility(body, frame.origin, along),
        };
        joint.bodies().zip([moving, base]).map(mobility).sum()
    }

    /// Fits each awake joint to the length of its substeps, now that they are known.
    pub(super) fn tune_joints(&mut self) {
        for index in 0..self.joints.slot_count() {
            let Some(id) = self.awake_joint_at(index) else { continue };
            let substep = self.dt / f64::from(self.joint_substeps(id));
            self.joint_mut(id).substep = substep;
            if let Some((_, spring)) = self.joint(id).spring {
                self.tune_spring(id, spring);
            }
            self.tune_limits(id);
        }
    }

    /// Rapier mends all of an error at once, which can leave a joint just clear of its limit. It then falls back in
    /// the next substep, and so never rests, and its load swings between none and double.
    fn tune_limits(&mut self, id: JointId) {
        let joint = self.joint(id);
        let Some([low, high]) = joint.settings.kind.freedom().and_then(|freedom| freedom.limits) else {
            return;
        };
        let near = OVERSHOOT[usize::from(!joint.settings.kind.is_hinge())];
        let mut softness = SpringCoefficients::<f32>::joint_defaults();
        if (joint.reading - low).min(high - joint.reading) < near && (joint.speed * self.dt).abs() < near {
            // The part mended is hω / (hω + 2ζ).
            let turn = joint.substep as f32 * softness.angular_frequency();
            softness.damping_ratio = turn * (MENDED_AT_LIMIT.recip() - 1.0) / 2.0;
        }
        let handle = joint.handle;
        if self.engine.world.impulse_joints.get(handle).is_some_and(|joint| joint.data.softness != softness) {
            self.rapier_joint(handle).softness = softness;
        }
    }

    /// Rapier's spring pulls with −k(x + hv) − cv, so it has a damping kh that nobody asked for. That is
    /// taken off c, except where the spring is so stiff that it needs it to be stable.
    fn tune_spring(&mut self, id: JointId, JointSpring { stiffness, damping, rest }: JointSpring) {
        let joint = self.joint(id);
        let Some((handle, _)) = joint.spring else { return };
        let (axis, h) = (joint.free_axis(), joint.substep);
        let resolved = (stiffness * self.free_mobility(joint)).sqrt() * h <= 2.0 * SPRING_TURN;
        let damping = if resolved { damping - 0.999 * stiffness * h } else { damping };
        let start = joint.settings.kind.freedom().map_or(0.0, |freedom| freedom.start);
        let (mut frame, mut target) = (joint.frames[0], rest - start);
        if joint.settings.kind.is_hinge() {
            // A spring wound far is held about its present angle, and the rest of its torque is constant.
            let center = if (joint.reading - rest).abs() < SPRING_SPAN { rest } else { joint.reading };
            frame.rotation *= rotation_by(DVec3::X * (center - start));
            target = 0.0;
            self.wind(id, stiffness * (rest - center));
        }
        let data = self.rapier_joint(handle).set_local_frame1(frame.pose());
        data.set_motor_position(axis, target as f32, stiffness as f32, damping as f32);
    }

    /// This is no load: it does no work on a body's account, and does not keep it awake.
    fn wind(&mut self, id: JointId, torque: f64) {
        self.joint_mut(id).wound_torque = torque;
        if torque != 0.0 {
            let torque = (self.joint_axis(id) * torque.clamp(-LARGEST, LARGEST)).as_vec3();
            for (body, torque) in self.joint(id).bodies().zip([torque, -torque]) {
                self.rigid_mut(body).add_torque(torque, false);
                self.were_loaded.push(body);
            }
        }
    }

    /// Counts the turns of the step just taken.
    pub(super) fn follow_joints(&mut self) {
        for index in 0..self.joints.slot_count() {
            let Some(id) = self.awake_joint_at(index) else { continue };
            let joint = self.joint(id);
            if joint.settings.kind.freedom().is_some() {
                let mean_speed = (joint.speed + self.joint_shaft(joint).speed) / 2.0;
                self.joint_mut(id).reading = self.measure(joint, joint.reading + mean_speed * self.dt);
            }
        }
    }

    /// Breaks the joints that bore too much, and reports the first that comes apart.
    pub(super) fn inspect_joints(&mut self, report: &mut StepReport) {
        for index in 0..self.joints.slot_count() {
            let Some(id) = self.awake_joint_at(index) else { continue };
            if let Some(strength) = self.joint(id).settings.strength {
                let blow = self.mean_force_above(id, strength, |_| DVec3::ZERO);
                let force = self.joint_load(id).force.length().max(blow.unwrap_or(0.0));
                if force > strength {
                    report.breaks.push(self.break_of(id, force));
                    continue;
                }
            }
            if !self.strain_reported {
                report.strain = self.check_strain(id);
                self.strain_reported = report.strain.is_some();
            }
        }
        for broken in &report.breaks {
            self.remove_joint(broken.joint);
        }
    }

    pub(super) fn break_of(&self, joint: JointId, force: f64) -> Break {
        let settings = &self.joint(joint).settings;
        Break {
            joint,
            name: self.joint_name(joint).to_string(),
            body: settings.body,
            other: settings.other,
            force,
        }
    }

    fn check_strain(&mut self, id: JointId) -> Option<Strain> {
        let joint = self.joint(id);
        let [base, moving] = self.frames(joint);
        let offset = moving.origin - base.origin;
        let gap = match joint.settings.kind {
            JointKind::Slider(_) => offset.cross(base.axis()).length(),
            JointKind::Tether { length, .. } => offset.length() - length,
            JointKind::Spring { .. } => 0.0,
            _ => offset.length(),
        };
        let movers = || joint.bodies().map(|body| self.motion(body)).filter(|motion| motion.is_dynamic());
        let reach = movers().map(|motion| motion.reach).reduce(f32::max)?;
        let spin = movers().map(|motion| motion.spin.length()).fold(0.0, f32::max);
        let allowed = APART.0.max(APART.1 * f64::from(reach));
        // One bad step is only a body put somewhere new.
        let strain = &mut self.joint_mut(id).strain;
        *strain = if gap > allowed { *strain + 4 } else { strain.saturating_sub(1) };
        if *strain <= 12 {
            return None;
        }
        // The gap goes as the square of the step; aim well within what is allowed.
        let for_gap = (4.0 * gap / allowed).sqrt() / self.dt;
        let for_spin = f64::from(spin / (JOINTED_TURN * MOST_UNASKED));
        let rate = (for_gap.max(for_spin) / 60.0).ceil() * 60.0;
        Some(Strain { joint: id, rate: rate.min(100_000.0) as u32 })
    }
}
