//! The dynamics of one free rigid body: its inertia, its response to an impulse, and its torque-free motion. Rotation
//! is integrated by a symplectic splitting, so a tumbling body keeps its angular momentum and its energy does not
//! drift.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::{MassProperties, Screw};

/// The maximum radians of tumbling in one piece of a free rotation, and the maximum number of pieces.
const MAX_TUMBLE: f64 = 0.02;
const MAX_PIECES: f64 = 256.0;

/// A body's pose and velocities at its centre of mass, in the world's frame. `spin` is the angular velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyMotion {
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl BodyMotion {
    #[inline]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.center)
    }

    pub fn is_moving(&self) -> bool {
        self.velocity != DVec3::ZERO || self.spin != DVec3::ZERO
    }

    #[inline]
    pub fn add(&mut self, change: Screw) {
        self.velocity += change.linear;
        self.spin += change.angular;
    }

    /// Moves on for `time` at constant velocities.
    #[inline]
    pub fn coast(&mut self, time: f64) {
        self.center += self.velocity * time;
        if self.spin != DVec3::ZERO {
            self.rotation = (rotation_by(self.spin * time) * self.rotation).normalize();
        }
    }
}

/// The mass matrix of a dynamic body, with its locked axes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Inertia {
    pub mass: f64,
    /// The principal moments, and the rotation from their axes to the body's.
    pub moments: DVec3,
    pub axes: DQuat,
    /// 1 for each of the world's axes along or about which it may move, and 0 for each that is locked.
    pub free: Screw,
}

/// A square root S of a body's inverse mass matrix: S·Sᵀ = M⁻¹.
///
/// The solver works on velocities u for which v = S·u. In those, every body's mass matrix is the identity, and a
/// locked axis is simply a column of zeros.
#[derive(Clone, Copy, Debug)]
pub struct MassScale {
    pub linear: DVec3,
    pub angular: DMat3,
}

impl Default for MassScale {
    /// That of a body with infinite mass.
    fn default() -> Self {
        Self { linear: DVec3::ZERO, angular: DMat3::ZERO }
    }
}

impl MassScale {
    /// Sᵀ times an impulse.
    #[inline]
    pub fn scale(&self, linear: DVec3, angular: DVec3) -> [f64; 6] {
        let (linear, turn) = (self.linear * linear, &self.angular);
        [
            linear.x,
            linear.y,
            linear.z,
            turn.x_axis.dot(angular),
            turn.y_axis.dot(angular),
            turn.z_axis.dot(angular),
        ]
    }

    /// S times a scaled velocity.
    #[inline]
    pub fn velocity(&self, u: &[f64; 6]) -> Screw {
        let (linear, angular) = (DVec3::new(u[0], u[1], u[2]), DVec3::new(u[3], u[4], u[5]));
        Screw { linear: self.linear * linear, angular: self.angular * angular }
    }

    /// The change of velocities that an impulse makes.
    pub fn response(&self, impulse: Screw) -> Screw {
        self.velocity(&self.scale(impulse.linear, impulse.angular))
    }
}

impl Inertia {
    pub fn new(mass: &MassProperties, locks: [bool; 6]) -> Self {
        let (moments, axes) = mass.principal_axes();
        let free = locks.map(|locked| f64::from(!locked));
        let free = Screw { linear: DVec3::from_slice(&free[..3]), angular: DVec3::from_slice(&free[3..]) };
        Self { mass: mass.mass, moments, axes, free }
    }

    #[inline]
    fn is_isotropic(&self) -> bool {
        self.moments.max_element() - self.moments.min_element() <= 1e-12 * self.moments.x
    }

    /// From 0 for a ball to 1 for a disc or a rod: about how fast it wobbles, as a fraction of its spin.
    pub fn anisotropy(&self) -> f64 {
        (self.moments.max_element() / self.moments.min_element() - 1.0).min(1.0)
    }

    #[inline]
    pub fn angular_momentum(&self, rotation: DQuat, spin: DVec3) -> DVec3 {
        if self.is_isotropic() {
            return spin * self.moments.x;
        }
        let frame = rotation * self.axes;
        frame * (self.moments * (frame.conjugate() * spin))
    }

    #[inline]
    pub fn momentum(&self, motion: &BodyMotion) -> Screw {
        let angular = self.angular_momentum(motion.rotation, motion.spin);
        Screw { linear: motion.velocity * self.mass, angular }
    }

    /// The change of velocities that an impulse makes. It takes no square root where it can, so that round numbers
    /// stay round.
    pub fn response(&self, rotation: DQuat, impulse: Screw) -> Screw {
        let (frame, linear) = (rotation * self.axes, impulse.linear * self.free.linear / self.mass);
        let angular = match self.free.angular == DVec3::ONE {
            true => frame * (frame.conjugate() * impulse.angular / self.moments),
            false => self.scale(rotation).response(impulse).angular,
        };
        Screw { linear, angular }
    }

    /// The angular acceleration of a free body, by Euler's equation: −I⁻¹(ω × Iω).
    pub fn gyroscopic_acceleration(&self, motion: &BodyMotion, scale: &MassScale) -> DVec3 {
        if self.is_isotropic() {
            return DVec3::ZERO;
        }
        let torque = self.angular_momentum(motion.rotation, motion.spin).cross(motion.spin);
        scale.angular * (scale.angular.transpose() * torque)
    }

    pub fn scale(&self, rotation: DQuat) -> MassScale {
        let linear = self.free.linear / self.mass.sqrt();
        if self.is_isotropic() {
            let angular = DMat3::from_diagonal(self.free.angular / self.moments.x.sqrt());
            return MassScale { linear, angular };
        }
        let frame = DMat3::from_quat(rotation * self.axes);
        if self.free.angular == DVec3::ONE {
            let angular = frame.mul_diagonal_scale(self.moments.map(f64::sqrt).recip());
            return MassScale { linear, angular };
        }
        // Gram–Schmidt makes the free axes orthonormal, with the inertia tensor as the metric.
        let tensor = frame.mul_diagonal_scale(self.moments) * frame.transpose();
        let mut columns = [DVec3::ZERO; 3];
        for axis in (0..3).filter(|&axis| self.free.angular[axis] > 0.0) {
            let unit = DVec3::AXES[axis];
            let column = columns.iter().fold(unit, |column, done| column - *done * done.dot(tensor * unit));
            columns[axis] = column / column.dot(tensor * column).sqrt();
        }
        MassScale { linear, angular: DMat3::from_cols(columns[0], columns[1], columns[2]) }
    }

    /// Moves a body on for `time` with no load on it.
    #[inline]
    pub fn drift(&self, motion: &mut BodyMotion, time: f64) {
        if self.is_isotropic() || motion.spin == DVec3::ZERO || self.free.angular.element_sum() < 2.0 {
            motion.coast(time);
        } else if self.free.angular == DVec3::ONE {
            motion.center += motion.velocity * time;
            self.tumble(motion, time);
        } else {
            self.drift_with_one_lock(motion, time);
        }
    }

    /// Turns a free body so that its angular momentum L stays exactly as it is.
    ///
    /// With the middle moment I as a reference, the energy is L²/2I plus a term Lᵢ²(1/Iᵢ − 1/I)/2 for each of the
    /// other two axes. Each term alone gives a steady turn, about L or about its own axis. Taking them in turn
    /// (Strang splitting) is symplectic, and exact where two moments are equal.
    fn tumble(&self, motion: &mut BodyMotion, time: f64) {
        let mut order = [0, 1, 2];
        order.sort_unstable_by(|&a, &b| self.moments[a].total_cmp(&self.moments[b]).then(a.cmp(&b)));
        let [least, middle, greatest] = order;
        let excess = self.moments.recip() - self.moments[middle].recip();

        let mut frame = motion.rotation * self.axes;
        let mut local = self.moments * (frame.conjugate() * motion.spin);
        let momentum = frame * local;
        let rate = local.length() * (excess[least] * excess[greatest]).abs().sqrt();
        let pieces = (rate * time / MAX_TUMBLE).ceil().clamp(1.0, MAX_PIECES);
        let mut turn_about = |axis: usize, share: f64| {
            let angle = excess[axis] * local[axis] * share * time / pieces;
            if angle != 0.0 {
                let turn = rotation_about(DVec3::AXES[axis], angle);
                (frame, local) = (frame * turn, turn.conjugate() * local);
            }
        };
        for piece in 0..pieces as u32 {
            turn_about(greatest, if piece == 0 { 0.5 } else { 1.0 });
            turn_about(least, 1.0);
        }
        turn_about(greatest, 0.5);

        frame = (rotation_by(momentum * (time / self.moments[middle])) * frame).normalize();
        motion.rotation = frame * self.axes.conjugate();
        motion.spin = frame * (local / self.moments);
    }

    /// The lock takes angular momentum but does no work, so it is the energy that is kept.
    fn drift_with_one_lock(&self, motion: &mut BodyMotion, time: f64) {
        let energy = |motion: &BodyMotion| motion.spin.dot(self.momentum(motion).angular);
        let precess = |motion: &mut BodyMotion| {
            motion.spin += self.gyroscopic_acceleration(motion, &self.scale(motion.rotation)) * (time / 2.0);
        };
        let before = energy(motion);
        precess(motion);
        motion.coast(time);
        precess(motion);
        motion.spin *= (before / energy(motion).max(f64::MIN_POSITIVE)).sqrt();
    }
}

fn rotation_about(axis: DVec3, angle: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(angle / 2.0);
    let part = axis * sine;
    DQuat::from_xyzw(part.x, part.y, part.z, cosine)
}

/// The rotation by the length of `turn` about its direction.
pub fn rotation_by(turn: DVec3) -> DQuat {
    let angle = turn.length();
    if angle == 0.0 { DQuat::IDENTITY } else { rotation_about(turn / angle, angle) }
}

/// The rotation vector of `change` that is nearest to `expected`.
pub fn turn_of(change: DQuat, expected: DVec3) -> DVec3 {
    let size = expected.length();
    if size > 1.0 {
        let axis = expected / size;
        return axis * nearest_branch(2.0 * libm::atan2(change.xyz().dot(axis), change.w), size);
    }
    let change = if change.w < 0.0 { -change } else { change };
    let sine = change.xyz().length();
    if sine == 0.0 { DVec3::ZERO } else { change.xyz() * (2.0 * libm::atan2(sine, change.w) / sine) }
}

/// `angle` plus the whole turns that bring it nearest to `near`.
pub fn nearest_branch(angle: f64, near: f64) -> f64 {
    angle + TAU * ((near - angle) / TAU).round()
}
