//! Spatial vectors: a linear part and an angular one.

use std::ops::{Add, Mul, Sub};

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// A twist (velocity and angular velocity), a wrench (force and torque), or a momentum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Screw {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Screw {
    pub fn force_at(force: DVec3, arm: DVec3) -> Self {
        Self { linear: force, angular: arm.cross(force) }
    }
}

impl Add for Screw {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Screw {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Screw {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}
