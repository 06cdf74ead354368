//! Each kind of joint as constraint equations C(poses) = 0, with their Jacobians. A joint locks some degrees of
//! freedom, and measures the rest as coordinates on which limits, springs and motors act. This is all that the solver
//! knows of a [`JointKind`].

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::rapier::bodies::rigid::{BodyMotion, nearest_branch, turn_of};
use crate::physics::rapier::step::solver::Jacobian;
use crate::physics::{BallLimits, FreeAxes, JointKind, rotation_by};

const UNLIMITED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
/// Where [`Equations::axes`] begin: after a hinge's locks, and after a ball joint's coordinates.
pub const FIRST_AXIS: usize = 5;

/// A joint's frame: a hinge turns about its x, and a slider slides along it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct JointFrame {
    pub origin: DVec3,
    pub rotation: DQuat,
}

impl JointFrame {
    pub fn axis(&self) -> DVec3 {
        self.rotation * DVec3::X
    }
}

/// A function of two poses, and the Jacobian that gives its rate from the velocities.
#[derive(Clone, Copy, Default)]
pub struct Equation {
    pub value: f64,
    pub jacobian: Jacobian,
}

impl Equation {
    pub fn is_angular(&self) -> bool {
        self.jacobian.linear == DVec3::ZERO
    }
}

/// First the locks, which the joint holds at zero, and then its coordinates.
#[derive(Clone, Copy, Default)]
pub struct Equations {
    pub all: [Equation; FIRST_AXIS + 3],
    pub locks: usize,
    pub count: usize,
    /// From each body's centre of mass to where the joint holds it.
    pub arms: [DVec3; 2],
    /// For a ball joint with armature or a spring, the rotation from its frame in the other body to that in the named.
    pub turn: Option<DQuat>,
}

/// How a joint passes load between its bodies, which decides the inner steps that it needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    /// It allows no relative rotation.
    Rigid,
    /// The bodies can rotate about it, so tension makes them vibrate.
    Pivot,
    /// Likewise, and it has a fixed length that can swing.
    Cable,
    /// It stretches, so it never stops a body dead.
    Elastic,
}

impl JointKind {
    pub(in crate::physics::rapier) fn linkage(&self) -> Linkage {
        match self {
            Self::Weld | Self::Slider(_) => Linkage::Rigid,
            Self::Hinge(_) | Self::Ball | Self::BallLimits(_) => Linkage::Pivot,
            Self::Generic(axes) if axes.turning().next().is_none() => Linkage::Rigid,
            Self::Generic(_) => Linkage::Pivot,
            Self::Tether { .. } => Linkage::Cable,
            Self::Spring { .. } => Linkage::Elastic,
        }
    }

    /// How a new joint's frames are turned in the world: that in the other body, and that in the named one.
    pub(super) fn frame_rotations(&self) -> [DQuat; 2] {
        match *self {
            Self::Hinge(dof) | Self::Slider(dof) => [turn_x_to(dof.axis.normalize()); 2],
            // The two differ by a swing, with no twist.
            Self::BallLimits(BallLimits { axis, toward, .. }) => {
                let (own, normal) = (turn_x_to(axis), axis.cross(toward));
                let angle = libm::atan2(normal.length(), axis.dot(toward));
                [rotation_by(normal.normalize_or(own * DVec3::Y) * angle) * own, own]
            }
            Self::Generic(axes) => [axes.rotation.normalize(); 2],
            Self::Weld | Self::Ball | Self::Tether { .. } | Self::Spring { .. } => [DQuat::IDENTITY; 2],
        }
    }

    /// The range of each of its coordinates.
    pub(in crate::physics::rapier) fn limits(&self) -> [[f64; 2]; 2] {
        match *self {
            Self::Hinge(dof) | Self::Slider(dof) => [dof.limits.unwrap_or(UNLIMITED), UNLIMITED],
            Self::Tether { length, .. } => [[f64::NEG_INFINITY, length], UNLIMITED],
            Self::BallLimits(ball) => {
                [[f64::NEG_INFINITY, ball.cone.unwrap_or(f64::INFINITY)], ball.twist.unwrap_or(UNLIMITED)]
            }
            Self::Weld | Self::Ball | Self::Generic(_) | Self::Spring { .. } => [UNLIMITED; 2],
        }
    }
}

impl Equations {
    /// `frames` are from the centres of mass: that in the other body, and that in the named one. A hinge's angle
    /// gets the whole turns that bring it nearest to `near`.
    pub fn new(kind: &JointKind, frames: &[JointFrame; 2], motions: [&BodyMotion; 2], near: f64) -> Self {
        let arms = [motions[0].rotation * frames[0].origin, motions[1].rotation * frames[1].origin];
        let offset = (motions[1].center - motions[0].center) + (arms[1] - arms[0]);
        let rotations =
            || [motions[0].rotation * frames[0].rotation, motions[1].rotation * frames[1].rotation];
        let mut equations = Self { arms, ..Self::default() };
        match kind {
            JointKind::Ball => equations.lock_point(offset),
            JointKind::Weld => {
                equations.lock_point(offset);
                equations.lock_rotation(rotations());
            }
            JointKind::Hinge(dof) => {
                let [base, moving] = rotations();
                equations.lock_point(offset);
                let axis = moving * DVec3::X;
                for across in [base * DVec3::Y, base * DVec3::Z] {
                    equations.lock(axis.dot(across), Jacobian::about(axis.cross(across)));
                }
                let angle = nearest_branch(dof.start + twist(base.conjugate() * moving), near);
                equations.push(angle, Jacobian::about(base * DVec3::X));
            }
            JointKind::Slider(dof) => {
                let rotations @ [base, _] = rotations();
                // The other body is held at the point where the named one is now.
                let along = |direction| Jacobian::along(direction, [arms[0] + offset, arms[1]]);
                for across in [base * DVec3::Y, base * DVec3::Z] {
                    equations.lock(offset.dot(across), along(across));
                }
                equations.lock_rotation(rotations);
                equations.push(dof.start + offset.dot(base * DVec3::X), along(base * DVec3::X));
            }
            JointKind::BallLimits(ball) => {
                let [base, moving] = rotations();
                equations.lock_point(offset);
                let (middle, axis) = (base * DVec3::X, moving * DVec3::X);
                let (normal, cosine) = (middle.cross(axis), middle.dot(axis));
                let swing = libm::atan2(normal.length(), cosine);
                equations.push(swing, Jacobian::about(normal.normalize_or(base * DVec3::Y)));
                let about = (middle + axis) / (1.0 + cosine).max(0.01);
                equations.push(nearest_branch(twist(base.conjugate() * moving), 0.0), Jacobian::about(about));
                if ball.armature > 0.0 || ball.spring.acts() {
                    equations.measure_rotation(base, base.conjugate() * moving);
                }
            }
            JointKind::Generic(axes) => equations.lock_all_but(axes, offset, rotations()),
            JointKind::Tether { .. } | JointKind::Spring { .. } => {
                equations.push(offset.length(), Jacobian::along(offset.normalize_or(DVec3::Y), arms));
            }
        }
        equations
    }

    /// One coordinate, of which only the rate is known: a body's turn about an axis of the world. `angle` is that
    /// rate's integral.
    pub fn about(axis: DVec3, angle: f64) -> Self {
        let mut equations = Self::default();
        equations.push(angle, Jacobian::about(axis));
        equations
    }

    pub fn coordinates(&self) -> &[Equation] {
        &self.all[self.locks..self.count]
    }

    /// What its armature moves along or about: a hinge's or a slider's coordinate, or the three parts of a ball
    /// joint's rotation vector.
    pub fn axes(&self) -> &[Equation] {
        if self.turn.is_some() { &self.all[FIRST_AXIS..] } else { self.coordinates() }
    }

    fn measure_rotation(&mut self, base: DQuat, turn: DQuat) {
        let vector = turn_of(turn, DVec3::ZERO);
        for (equation, axis) in self.all[FIRST_AXIS..].iter_mut().zip(DVec3::AXES) {
            *equation = Equation { value: vector.dot(axis), jacobian: Jacobian::about(base * axis) };
        }
        self.turn = Some(turn);
    }

    /// It slides along the other body's axes. Of two axes to turn about, the first is the other body's and the
    /// second the named one's, and they stay perpendicular, as the arms of a universal joint's cross do.
    fn lock_all_but(&mut self, axes: &FreeAxes, offset: DVec3, [base, moving]: [DQuat; 2]) {
        let arms = [self.arms[0] + offset, self.arms[1]];
        for axis in (0..3).filter(|&axis| !axes.free[axis]) {
            let across = base * DVec3::AXES[axis];
            self.lock(offset.dot(across), Jacobian::along(across, arms));
        }
        let mut keep_perpendicular = |other: usize, own: usize| {
            let (other, own) = (base * DVec3::AXES[other], moving * DVec3::AXES[own]);
            self.lock(own.dot(other), Jacobian::about(own.cross(other)));
        };
        let mut turning = axes.turning();
        match [turning.next(), turning.next(), turning.next()] {
            [None, ..] => self.lock_rotation([base, moving]),
            [Some(axis), None, _] => (1..3).for_each(|next| keep_perpendicular((axis + next) % 3, axis)),
            [Some(first), Some(second), None] => keep_perpendicular(first, second),
            [Some(_), Some(_), Some(_)] => {}
        }
    }

    #[inline]
    fn push(&mut self, value: f64, jacobian: Jacobian) {
        self.all[self.count] = Equation { value, jacobian };
        self.count += 1;
    }

    #[inline]
    fn lock(&mut self, value: f64, jacobian: Jacobian) {
        self.push(value, jacobian);
        self.locks += 1;
    }

    fn lock_point(&mut self, offset: DVec3) {
        DVec3::AXES
            .into_iter()
            .for_each(|axis| self.lock(offset.dot(axis), Jacobian::along(axis, self.arms)));
    }

    /// Holds the vector part v of the relative quaternion (w, v) at zero. Its rate is ½(wω + ω × v).
    fn lock_rotation(&mut self, [base, moving]: [DQuat; 2]) {
        let turn = base.conjugate() * moving;
        let turn = if turn.w < 0.0 { -turn } else { turn };
        for axis in DVec3::AXES {
            let about = base * (axis * turn.w + turn.xyz().cross(axis));
            self.lock(2.0 * turn.xyz().dot(axis), Jacobian::about(about));
        }
    }
}

/// The angle of a rotation about x.
fn twist(turn: DQuat) -> f64 {
    2.0 * libm::atan2(turn.x, turn.w)
}

/// A rotation that takes x to the unit vector `axis`.
pub fn turn_x_to(axis: DVec3) -> DQuat {
    let side = axis.any_orthonormal_vector();
    DQuat::from_mat3(&glam::DMat3::from_cols(axis, side, axis.cross(side))).normalize()
}
