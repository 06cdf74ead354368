//! Mechanisms in joint space. The solver keeps each body's own pose, and so has no use for reduced coordinates, but
//! placing a mechanism and steering its tip do.
//!
//! [`tree`] finds a mechanism's spanning tree and does the forward kinematics, and [`inverse`] the inverse kinematics.
//! [`posing`] teleports a mechanism to given joint values. [`reach`] drives it along a [`reference`], which asks
//! [`search`] for another posture when it is stuck.

mod inverse;
pub mod posing;
pub mod reach;
mod reference;
mod search;
mod tree;

use glam::DVec3;

use super::joints::equations::JointFrame;
use crate::physics::{Screw, rotation_by, turn_of};

/// A position and a rotation.
type Transform = JointFrame;

impl Transform {
    /// Where `inner`, which is given in this frame, is in the frame around this one.
    fn then(self, inner: Self) -> Self {
        Self { origin: self.origin + self.rotation * inner.origin, rotation: self.rotation * inner.rotation }
    }

    fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { origin: -(rotation * self.origin), rotation }
    }

    /// The shift and the shortest turn that lead to `to`.
    fn step_to(self, to: Self) -> Screw {
        let angular = turn_of(to.rotation * self.rotation.conjugate(), DVec3::ZERO);
        Screw { linear: to.origin - self.origin, angular }
    }

    fn stepped(self, step: Screw) -> Self {
        Self { origin: self.origin + step.linear, rotation: rotation_by(step.angular) * self.rotation }
    }
}
